// features.h: the questions that lowerings ask of a profile.
#ifndef LOOMC_LEGALIZE_FEATURES_H
#define LOOMC_LEGALIZE_FEATURES_H

#include "target/profile.h"

// False on a CPU.
static inline bool gpu_has(const Profile *profile, FactId feature) {
  return profile->device && device_has(profile->device, feature);
}

// Whether buffers are reached by address. Any other GPU is held to WebGPU's rules.
static inline bool uses_addresses(const Profile *profile) {
  return gpu_has(profile, FEATURE_PHYSICAL_STORAGE_BUFFER);
}

// The size of the device's subgroups, if the kernel's own fit into them, and else 0.
uint32_t fitting_subgroup_size(const Def *def, const Profile *profile);

// Whether a buffer is sure to be one of the entry's arguments.
static inline bool is_global(const Def *def, Value buffer) {
  return !(facts_of(def, buffer).roots & ~ROOTS_GLOBAL);
}

// The type that a load, store or atomic moves.
static inline Type accessed_type(const Def *def, const Inst *access) {
  return type_of(def, access->result_count ? access->results[0] : access->operands[2]);
}

#endif
