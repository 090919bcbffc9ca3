// device.h: what is known about a GPU, and who said so.
//
// A feature that is unknown counts as missing, since code can do without it. A limit that is
// unknown binds nothing, since code cannot: the reflection then says what the kernel needs.
#ifndef LOOMC_TARGET_DEVICE_H
#define LOOMC_TARGET_DEVICE_H

#include "base/diagnostics.h"

typedef enum FactId {
  NO_FACT,
#define FEATURE(id, ...) FEATURE_##id,
#define LIMIT(id, ...) LIMIT_##id,
#define OTHER(id, ...) FACT_##id,
#include "target/device.def"
  FACT_COUNT,
  FIRST_LIMIT = LIMIT_MAX_WORKGROUP_SIZE_X,
  FIRST_OTHER_FACT = FACT_MAX_SPIRV_VERSION,
} FactId;

// Of a number, KNOWN_FALSE says that it does not apply to the device.
typedef enum Knowledge { NOT_KNOWN, KNOWN_FALSE, KNOWN_TRUE } Knowledge;

typedef struct DeviceFact {
  Knowledge state;
  const char *provenance;  // as in "vulkaninfo:shaderFloat16"; set unless NOT_KNOWN
  uint64_t value;          // of a number that is KNOWN_TRUE, and else 0
} DeviceFact;

// Immutable once it is part of a profile.
typedef struct Device {
  const char *identifier;
  DeviceFact facts[FACT_COUNT];
  const struct CooperativeRow *rows;  // those that were stated, without the built-in ones
  uint32_t row_count;
} Device;

// Shaders with buffer device addresses and i64. It sets no limits and denies nothing.
extern const Device vulkan_bda_preset;
// Shaders in SPIR-V 1.3, denied all that WebGPU cannot express. It sets no limits.
extern const Device webgpu_preset;

static inline bool device_has(const Device *device, FactId feature) {
  return device->facts[feature].state == KNOWN_TRUE;
}

static inline uint64_t device_limit(const Device *device, FactId limit, uint64_t otherwise) {
  return device_has(device, limit) ? device->facts[limit].value : otherwise;
}

// The size of every subgroup, or 0 if it is unknown or may vary.
uint32_t device_subgroup_size(const Device *device);

// As saved profiles spell it.
const char *fact_name(FactId id);
// As in "float64 is false (from preset:webgpu)" or "subgroupSize is unknown in the profile 'x'".
const char *describe_fact(Arena *arena, const Device *device, FactId id);

// Reports TARGET/FEATURE unless the feature is known to be there. `user` is as in "f64 arithmetic".
bool require_feature(Diagnostics *log, Span span, const Device *device, FactId feature,
                     const char *user);
// Reports TARGET/LIMIT if the limit is known to be lower. `unit` is as in "bytes of workgroup
// memory".
bool require_limit(Diagnostics *log, Span span, const Device *device, FactId limit, uint64_t needed,
                   const char *unit);

#endif
