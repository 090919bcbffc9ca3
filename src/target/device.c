// device.c: the presets, and facts in words.
#include "target/device.h"

#include <inttypes.h>
#include <string.h>

#include "target/target_env.h"

#define GRANT(id) [FEATURE_##id] = {KNOWN_TRUE, PRESET, 0}
#define DENY(id) [FEATURE_##id] = {KNOWN_FALSE, PRESET, 0}
#define DENY_ATOMICS(id) DENY(STORAGE_BUFFER_##id), DENY(WORKGROUP_##id)

#define PRESET "preset:vulkan1.3-bda"
const Device vulkan_bda_preset = {
    .identifier = "vulkan1.3+bda",
    .facts = {GRANT(VULKAN_SHADER), GRANT(PHYSICAL_STORAGE_BUFFER), GRANT(INT64)},
};
#undef PRESET

#define PRESET "preset:webgpu"
const Device webgpu_preset = {
    .identifier = "webgpu",
    .facts = {GRANT(VULKAN_SHADER), DENY(PHYSICAL_STORAGE_BUFFER), DENY(FLOAT64), DENY(INT8),
              DENY(INT16), DENY(INT64), DENY(STORAGE_BUFFER_8BIT_ACCESS),
              DENY(COOPERATIVE_VECTOR_NV), DENY(COOPERATIVE_MATRIX_KHR), DENY(BFLOAT16_TYPE_KHR),
              DENY(VULKAN_MEMORY_MODEL_DEVICE_SCOPE), DENY_ATOMICS(FLOAT16_ATOMICS),
              DENY_ATOMICS(FLOAT16_ATOMIC_ADD), DENY_ATOMICS(FLOAT32_ATOMICS),
              DENY_ATOMICS(FLOAT32_ATOMIC_ADD), DENY(GROUP_NON_UNIFORM_CLUSTERED),
              [FACT_MAX_SPIRV_VERSION] = {KNOWN_TRUE, PRESET, SPIRV_VERSION_1(3)}},
};

uint32_t device_subgroup_size(const Device *device) {
  uint64_t least = device_limit(device, LIMIT_MIN_SUBGROUP_SIZE, 0);
  bool fixed = least == device_limit(device, LIMIT_MAX_SUBGROUP_SIZE, 0);
  return (uint32_t)device_limit(device, LIMIT_SUBGROUP_SIZE, fixed ? least : 0);
}

const char *fact_name(FactId id) {
  const char *name = "\0"
#define FEATURE(id, name, ...) #name "\0"
#define LIMIT(id, name, ...) #name "\0"
#define OTHER(id, name) #name "\0"
#include "target/device.def"
      ;
  for (; id; id--) name += strlen(name) + 1;
  return name;
}

const char *describe_fact(Arena *arena, const Device *device, FactId id) {
  DeviceFact fact = device->facts[id];
  Text text = {.arena = arena};
  text_format(&text, "%s is ", fact_name(id));
  if (fact.state == NOT_KNOWN) {
    text_format(&text, "unknown in the profile '%s'", device->identifier);
    return text_string(&text);
  }
  if (id < FIRST_LIMIT) {
    text_put(&text, fact.state == KNOWN_TRUE ? "true" : "false");
  } else if (fact.state == KNOWN_FALSE) {
    text_put(&text, "not applicable");
  } else if (id == FACT_MAX_SPIRV_VERSION) {
    text_format(&text, "%u.%u", (unsigned)(fact.value >> 16), (unsigned)(fact.value >> 8 & 255));
  } else {
    text_format(&text, "%" PRIu64, fact.value);
  }
  text_format(&text, " (from %s)", fact.provenance);
  return text_string(&text);
}

bool require_feature(Diagnostics *log, Span span, const Device *device, FactId feature,
                     const char *user) {
  if (device_has(device, feature)) return true;
  report_error(log, span, "TARGET/FEATURE", "%s needs the feature %s, but %s", user,
               fact_name(feature), describe_fact(log->arena, device, feature));
  return false;
}

bool require_limit(Diagnostics *log, Span span, const Device *device, FactId limit, uint64_t needed,
                   const char *unit) {
  if (needed <= device_limit(device, limit, UINT64_MAX)) return true;
  report_error(log, span, "TARGET/LIMIT", "the kernel needs %" PRIu64 " %s, but %s", needed, unit,
               describe_fact(log->arena, device, limit));
  return false;
}
