// profile_support.h: short ways to state facts and to make profiles of them.
#ifndef LOOMC_TESTS_PROFILE_SUPPORT_H
#define LOOMC_TESTS_PROFILE_SUPPORT_H

#include "loomc/target/spirv/target_env.h"
#include "loomc/target/spirv/vulkaninfo.h"
#include "support.h"

typedef loomc_spirv_profile_options_t Facts;

#define UNKNOWN LOOMC_TARGET_FACT_STATE_UNKNOWN
#define NO LOOMC_TARGET_FACT_STATE_FALSE
#define YES LOOMC_TARGET_FACT_STATE_TRUE
#define BDA LOOMC_SPIRV_PROFILE_PRESET_VULKAN_1_3_BDA

#define COUNT(T, ...) (sizeof((T[]){__VA_ARGS__}) / sizeof(T))
// The two fields of Facts that hold one kind, as in LIST_OF(feature_fact, ...).
#define LIST_OF(kind, ...)                            \
  .kind##s = (loomc_spirv_##kind##_t[]){__VA_ARGS__}, \
  .kind##_count = COUNT(loomc_spirv_##kind##_t, __VA_ARGS__)
#define FEATURES(...) LIST_OF(feature_fact, __VA_ARGS__)
#define LIMITS(...) LIST_OF(limit_fact, __VA_ARGS__)
#define FEATURE(id, state, from) \
  { LOOMC_SPIRV_FEATURE_##id, state, VIEW(from) }
#define HAS(id) FEATURE(id, YES, "test")
#define LIMIT(id, state, value, from) \
  { LOOMC_SPIRV_LIMIT_##id, state, value, VIEW(from) }
#define CAP(minor, from)                                                     \
  LIST_OF(environment_fact, {LOOMC_SPIRV_ENVIRONMENT_MAX_SPIRV_VERSION, YES, \
                             LOOMC_SPIRV_VERSION_1_##minor, VIEW(from)})

static inline loomc_target_profile_t *create(const Kit *kit, Facts facts) {
  loomc_target_profile_t *profile;
  loomc_result_t *result;
  EXPECT_OK(loomc_target_profile_create_spirv(kit->environment, &facts, SYSTEM, &profile, &result));
  EXPECT_SUCCESS(result);
  return profile;
}

static inline loomc_target_profile_t *refine(const loomc_target_profile_t *base, Facts facts) {
  loomc_target_profile_t *profile;
  loomc_result_t *result;
  EXPECT_OK(loomc_spirv_target_profile_refine(base, &facts, SYSTEM, &profile, &result));
  EXPECT_SUCCESS(result);
  return profile;
}

static inline loomc_target_profile_t *named(const Kit *kit, const char *name) {
  loomc_target_profile_t *profile;
  EXPECT_OK(loomc_target_profile_select(kit->environment, VIEW(name), SYSTEM, &profile));
  return profile;
}

static inline loomc_target_fact_state_t state_of(const loomc_target_profile_t *profile,
                                                 loomc_spirv_feature_t feature) {
  loomc_target_fact_state_t state = UNKNOWN;
  EXPECT_OK(loomc_spirv_target_profile_query_feature(profile, feature, &state));
  return state;
}

#endif
