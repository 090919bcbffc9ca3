// environment.h: target environments and profile handles from the inside.
#ifndef LOOMC_API_ENVIRONMENT_H
#define LOOMC_API_ENVIRONMENT_H

#include "api/handle.h"
#include "loomc/target.h"
#include "target/target.h"

struct loomc_target_environment_t {
  Handle handle;
  size_t count;
  const Target *targets[];
};

struct loomc_target_profile_t {
  Handle handle;  // its parent is the environment
  const Target *target;
  const Profile *profile;
};

// The body of each loomc_target_environment_create_<family>. The record must be static.
loomc_status_t environment_of(const Target *target, loomc_allocator_t allocator,
                              loomc_target_environment_t **out_environment);

#endif
