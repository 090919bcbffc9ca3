// target_env.c: from features to SPIR-V's versions, extensions and capabilities.
#include "target/target_env.h"

#include <string.h>

typedef struct FeatureRow {
  uint64_t prerequisites;
  const char *extension;
  uint16_t capability;
  uint8_t minor_version;
} FeatureRow;

static const FeatureRow FEATURES[FIRST_LIMIT] = {
#define F(id) FEATURE_BIT(FEATURE_##id)
#define FEATURE(id, name, minor, prerequisites, extension, capability) \
  [FEATURE_##                                                          \
      id] = {prerequisites, sizeof(extension) > 1 ? "SPV_" extension : NULL, capability, minor},
#include "target/device.def"
};

// What a feature brings beyond its row, as runs of numbers.
static const struct {
  uint8_t feature, kind;
  uint16_t first, last;
} EXTRAS[] = {
    {FEATURE_VULKAN_SHADER, GRANT_CAPABILITY, 5345, 5345},
    {FEATURE_PHYSICAL_STORAGE_BUFFER, GRANT_CAPABILITY, 11, 11},
    {FEATURE_PHYSICAL_STORAGE_BUFFER, GRANT_STORAGE_CLASS, 5349, 5349},
    {FEATURE_PHYSICAL_STORAGE_BUFFER, GRANT_DECORATION, 5355, 5356},
    {FEATURE_COOPERATIVE_VECTOR_NV, GRANT_OPCODE, 5288, 5289},
    {FEATURE_COOPERATIVE_VECTOR_NV, GRANT_OPCODE, 5292, 5292},
    {FEATURE_COOPERATIVE_VECTOR_NV, GRANT_OPCODE, 5302, 5303},
    {FEATURE_COOPERATIVE_VECTOR_TRAINING_NV, GRANT_OPCODE, 5290, 5291},
    {FEATURE_COOPERATIVE_MATRIX_KHR, GRANT_OPCODE, 4456, 4460},
};

enum { ADDRESSING_LOGICAL = 0, ADDRESSING_PHYSICAL = 5348, MEMORY_GLSL450 = 1, MEMORY_VULKAN = 3 };
enum { CAPABILITY_MATRIX = 0, CAPABILITY_SHADER = 1, CAPABILITY_ATOMIC_FLOAT16_ADD = 6095 };

// The extensions that each version of SPIR-V took in.
static const struct {
  uint8_t minor_version;
  char name[40];
} INCORPORATED[] = {
    {3, "SPV_KHR_shader_draw_parameters"},
    {3, "SPV_KHR_16bit_storage"},
    {3, "SPV_KHR_device_group"},
    {3, "SPV_KHR_multiview"},
    {3, "SPV_KHR_storage_buffer_storage_class"},
    {3, "SPV_KHR_variable_pointers"},
    {4, "SPV_KHR_no_integer_wrap_decoration"},
    {4, "SPV_GOOGLE_decorate_string"},
    {4, "SPV_GOOGLE_hlsl_functionality1"},
    {4, "SPV_KHR_float_controls"},
    {5, "SPV_KHR_8bit_storage"},
    {5, "SPV_EXT_descriptor_indexing"},
    {5, "SPV_EXT_shader_viewport_index_layer"},
    {5, "SPV_EXT_physical_storage_buffer"},
    {5, "SPV_KHR_physical_storage_buffer"},
    {5, "SPV_KHR_vulkan_memory_model"},
    {6, "SPV_KHR_non_semantic_info"},
    {6, "SPV_KHR_integer_dot_product"},
    {6, "SPV_KHR_terminate_invocation"},
    {6, "SPV_EXT_demote_to_helper_invocation"},
};

uint64_t device_features(const Device *device) {
  uint64_t bits = 0;
  for (FactId id = 1; id < FIRST_LIMIT; id++) bits |= device_has(device, id) ? FEATURE_BIT(id) : 0;
  return bits;
}

uint64_t feature_prerequisites(FactId feature) { return FEATURES[feature].prerequisites; }

uint32_t minimum_spirv_version(uint64_t features) {
  uint32_t minor = 0;
  for (FactId id = 1; id < FIRST_LIMIT; id++) {
    if (features & FEATURE_BIT(id) && FEATURES[id].minor_version > minor)
      minor = FEATURES[id].minor_version;
  }
  return SPIRV_VERSION_1(minor);
}

uint32_t device_spirv_version(const Device *device) {
  uint32_t least = minimum_spirv_version(device_features(device));
  return (uint32_t)device_limit(device, FACT_MAX_SPIRV_VERSION, least);
}

static bool has_number(const Grants *grants, GrantKind kind, uint32_t number) {
  for (uint32_t i = 0; i < grants->counts[kind]; i++) {
    if (grants->numbers[kind][i] == number) return true;
  }
  return false;
}

static bool has_extension(const Grants *grants, const char *name) {
  for (uint32_t i = 0; i < grants->extension_count; i++) {
    if (!strcmp(grants->extensions[i], name)) return true;
  }
  return false;
}

static void grant_number(Grants *grants, GrantKind kind, uint16_t number) {
  if (!has_number(grants, kind, number)) grants->numbers[kind][grants->counts[kind]++] = number;
}

static void grant_extension(Grants *grants, const char *name) {
  if (name && !has_extension(grants, name)) grants->extensions[grants->extension_count++] = name;
}

void list_grants(const Device *device, Grants *out) {
  bool addresses = device_has(device, FEATURE_PHYSICAL_STORAGE_BUFFER);
  *out = (Grants){
      .addressing_model = addresses ? ADDRESSING_PHYSICAL : ADDRESSING_LOGICAL,
      .memory_model = device_has(device, FEATURE_VULKAN_SHADER) ? MEMORY_VULKAN : MEMORY_GLSL450};
  for (FactId id = 1; id < FIRST_LIMIT; id++) {
    if (!device_has(device, id)) continue;
    grant_extension(out, FEATURES[id].extension);
    if (FEATURES[id].capability) grant_number(out, GRANT_CAPABILITY, FEATURES[id].capability);
    if (FEATURES[id].capability == CAPABILITY_ATOMIC_FLOAT16_ADD)
      grant_extension(out, "SPV_EXT_shader_atomic_float16_add");
    for (size_t i = 0; i < COUNT_OF(EXTRAS); i++) {
      if (EXTRAS[i].feature != id) continue;
      for (uint16_t number = EXTRAS[i].first; number <= EXTRAS[i].last; number++)
        grant_number(out, EXTRAS[i].kind, number);
    }
  }
}

// Every other capability that one of ours implies is a prerequisite, and so is listed already.
void list_allowed(const Device *device, Grants *out) {
  list_grants(device, out);
  if (has_number(out, GRANT_CAPABILITY, CAPABILITY_SHADER))
    grant_number(out, GRANT_CAPABILITY, CAPABILITY_MATRIX);
  uint32_t version = device_spirv_version(device);
  for (size_t i = 0; i < COUNT_OF(INCORPORATED); i++) {
    if (version >= SPIRV_VERSION_1(INCORPORATED[i].minor_version))
      grant_extension(out, INCORPORATED[i].name);
  }
}

bool device_allows_capability(const Device *device, uint32_t capability) {
  Grants grants;
  list_allowed(device, &grants);
  return has_number(&grants, GRANT_CAPABILITY, capability);
}

bool spirv_version_implies(uint32_t version, const char *extension) {
  for (size_t i = 0; i < COUNT_OF(INCORPORATED); i++) {
    if (!strcmp(INCORPORATED[i].name, extension))
      return version >= SPIRV_VERSION_1(INCORPORATED[i].minor_version);
  }
  return false;
}

bool device_allows_extension(const Device *device, const char *extension) {
  Grants grants;
  list_allowed(device, &grants);
  return has_extension(&grants, extension);
}
