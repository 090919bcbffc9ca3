// target_env.h: what a device's features let a SPIR-V module declare and use.
#ifndef LOOMC_TARGET_TARGET_ENV_H
#define LOOMC_TARGET_TARGET_ENV_H

#include "target/device.h"

#define SPIRV_VERSION_1(minor) (0x10000U | (uint32_t)(minor) << 8)
#define FEATURE_BIT(feature) ((uint64_t)1 << (feature))

// The bits of the features that are known to be there.
uint64_t device_features(const Device *device);
// The bits of the features that this one builds on directly.
uint64_t feature_prerequisites(FactId feature);
// The version word that the given features need.
uint32_t minimum_spirv_version(uint64_t features);

// The newest version that the device is known to take: its cap, or else what its features need.
uint32_t device_spirv_version(const Device *device);
// These count what the version or another capability implies. A capability is SPIR-V's number,
// and an extension is as in "SPV_KHR_8bit_storage".
bool device_allows_capability(const Device *device, uint32_t capability);
bool device_allows_extension(const Device *device, const char *extension);
// Whether the version includes the extension, so that a module need not declare it.
bool spirv_version_implies(uint32_t version, const char *extension);

typedef enum GrantKind {
  GRANT_CAPABILITY,
  GRANT_OPCODE,
  GRANT_STORAGE_CLASS,
  GRANT_DECORATION,
  GRANT_KIND_COUNT
} GrantKind;

enum { MAX_GRANTS = 48 };

// What features bring, in their order and without repeats.
typedef struct Grants {
  uint32_t addressing_model, memory_model;
  const char *extensions[MAX_GRANTS];
  uint32_t extension_count;
  uint16_t numbers[GRANT_KIND_COUNT][MAX_GRANTS];
  uint32_t counts[GRANT_KIND_COUNT];
} Grants;

void list_grants(const Device *device, Grants *out);
// The same, followed by what is implied.
void list_allowed(const Device *device, Grants *out);

#endif
