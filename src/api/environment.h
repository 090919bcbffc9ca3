// environment.h: target environments and profile handles from the inside.
#ifndef LOOMC_API_ENVIRONMENT_H
#define LOOMC_API_ENVIRONMENT_H

#include "api/handle.h"
#include "loomc/target.h"
#include "target/target.h"

struct loomc_target_environment_t {
  Handle handle;
  loomc_target_environment_t **inputs;  // retained; the list ends in NULL, and may be absent
  size_t count;
  const Target *targets[];
};

struct loomc_target_profile_t {
  Handle handle;  // its parent is the environment
  // Both are NULL while the profile holds only facts, and leaves the choice to a compile.
  const Target *target;
  const Profile *named;
  const Device *device;  // NULL for a CPU that was told nothing
};

// Sets `target`, `named` and `device`, or gives the statuses of loomc_target_profile_select.
loomc_status_t find_named_profile(const loomc_target_environment_t *environment,
                                  loomc_string_view_t specification, loomc_target_profile_t *out);
// INVALID_ARGUMENT unless the profile was made against this very environment.
loomc_status_t check_domain(const loomc_target_profile_t *profile,
                            const loomc_target_environment_t *environment);
// The target that writes SPIR-V, or NULL.
const Target *spirv_target_in(const loomc_target_environment_t *environment);

// A profile that holds only facts is taken for SPIR-V.
const Profile *named_profile_of(const loomc_target_profile_t *profile);

// The body of each loomc_target_environment_create_<family>. The record must be static.
loomc_status_t environment_of(const Target *target, loomc_allocator_t allocator,
                              loomc_target_environment_t **out_environment);

#endif
