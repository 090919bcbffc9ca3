// profile.h: what passes may ask about the device that they compile for.
#ifndef LOOMC_TARGET_PROFILE_H
#define LOOMC_TARGET_PROFILE_H

#include "ir/ir.h"
#include "target/device.h"

enum { USUAL_SUBGROUP_SIZE = 32, MAX_SUBGROUP_SIZE = 64, MAX_DEVICE_SUBGROUP_SIZE = 128 };

// The limits of a Profile that has no reason for others.
#define USUAL_LIMITS                                                                             \
  .subgroup_size = USUAL_SUBGROUP_SIZE, .max_invocations = 1024, .max_workgroup_bytes = 1 << 20, \
  .max_private_bytes = 1 << 16

// Immutable, and shared between threads.
typedef struct Profile {
  const char *family, *name;  // as in wasm:simd128
  uint32_t subgroup_size;     // unless the kernel requires another
  uint32_t max_invocations;   // of a workgroup
  uint32_t max_workgroup_bytes, max_private_bytes;
  uint32_t lanes;  // invocations per vector on a CPU; 1 runs one at a time
  bool unchecked;  // leave out bounds checks
  // Of a CPU that runs machine code: its buffers have no padding, and it has a fused multiply-add.
  bool is_native;
  // Of a GPU: it keeps NaN and the sign of zero, and its one subgroup op is a shuffle of all lanes.
  bool has_warps;
  bool emits_matrices;  // the core.matrix ops, for a device that has cooperative matrices
  bool is_relaxed;      // of wasm: it may use relaxed SIMD
  bool links_imports;   // a call of an imported func.decl stays a call
  bool explains_templates;
  // The Check bits that the target can make and that are asked for, and the Reporting.
  uint8_t can_check, checks, reporting;
  // Of a GPU, and NULL on a CPU. A named profile has a preset here, and a compile adds to that
  // what it is told. The fields above hold for the target on any device.
  const Device *device;
  // Whether the emitter takes this lanewise op on vectors; `from` is the last operand's element.
  bool (*has_vector_op)(Op op, Type from, Type to);
} Profile;

// False on a CPU.
static inline bool gpu_has(const Profile *profile, FactId feature) {
  return profile->device && device_has(profile->device, feature);
}

// Whether buffers are reached by address. Any other GPU is held to WebGPU's rules.
static inline bool uses_addresses(const Profile *profile) {
  return gpu_has(profile, FEATURE_PHYSICAL_STORAGE_BUFFER);
}

// Gives a new core def, or NULL when there is nothing to change. Errors go to the module's log.
typedef Def *PassFunction(const Def *def, const Profile *profile);

typedef struct Pass {
  const char *name;
  PassFunction *run;
} Pass;

#define PASS(function) \
  { #function, function }

#endif
