// profile.h: the call that every way of making a profile from facts goes through.
#ifndef LOOMC_API_PROFILE_PROFILE_H
#define LOOMC_API_PROFILE_PROFILE_H

#include "api/environment.h"
#include "target/survey.h"

typedef struct Recipe {
  loomc_target_environment_t *environment;
  loomc_target_profile_options_t options;
  bool only_vulkan;
  // States more facts after those of the base and the source. May be NULL.
  void (*state_more)(Survey *survey, const void *data);
  const void *data;
} Recipe;

loomc_status_t make_profile(const Recipe *recipe, loomc_allocator_t allocator,
                            loomc_target_profile_t **out_profile, loomc_result_t **out_result);

// INVALID_ARGUMENT unless the profile has a GPU's facts.
loomc_status_t check_device(const loomc_target_profile_t *profile);

#endif
