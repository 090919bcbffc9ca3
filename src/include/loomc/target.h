// target.h: environments of targets, their named profiles, and their pipelines.
#ifndef LOOMC_TARGET_H
#define LOOMC_TARGET_H

#include "loomc/pass.h"
#include "loomc/result.h"
#include "loomc/sanitizer.h"

#ifdef __cplusplus
extern "C" {
#endif

// The targets that a program has linked. Each header under target/ makes an environment of one.
// Environments and profiles are immutable, and threads may share them.
typedef struct loomc_target_environment_t loomc_target_environment_t;
void loomc_target_environment_retain(loomc_target_environment_t *handle);
void loomc_target_environment_release(loomc_target_environment_t *handle);

typedef struct loomc_target_profile_t loomc_target_profile_t;
void loomc_target_profile_retain(loomc_target_profile_t *handle);
void loomc_target_profile_release(loomc_target_profile_t *handle);

// The union of `environments`, which it retains and which may be none. A target that comes twice
// counts once; two targets with one family or one artifact format give INVALID_ARGUMENT.
loomc_status_t loomc_target_environment_create(loomc_host_size_t environment_count,
                                               loomc_target_environment_t *const *environments,
                                               loomc_allocator_t allocator,
                                               loomc_target_environment_t **out_target_environment);

// Finds "family:selector". A malformed name or an absent family gives INVALID_ARGUMENT, an unknown
// selector NOT_FOUND, and a family with no named profiles UNIMPLEMENTED. The profile serves only
// contexts of this very environment, so compose first.
loomc_status_t loomc_target_profile_select(loomc_target_environment_t *target_environment,
                                           loomc_string_view_t specification,
                                           loomc_allocator_t allocator,
                                           loomc_target_profile_t **out_profile);

// Unknown is not false: a later refinement may settle it.
typedef enum loomc_target_fact_state_t {
  LOOMC_TARGET_FACT_STATE_UNKNOWN = 0,
  LOOMC_TARGET_FACT_STATE_FALSE = 1,
  LOOMC_TARGET_FACT_STATE_TRUE = 2,
} loomc_target_fact_state_t;

// Every field may stay empty. They take effect in this order.
typedef struct loomc_target_profile_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  // Gives the first facts, and the target unless one is named below.
  const loomc_target_profile_t *base_profile;
  // Adds facts: a saved profile, the output of `vulkaninfo --json`, or Vulkan Profiles JSON.
  const loomc_source_t *source;
  loomc_string_view_t profile_name;  // picks among the source's Vulkan profiles
  uint32_t device_index;             // picks among its "devices"
  // A named profile, such as "wgsl:webgpu". Of the facts, only those that it can use remain.
  loomc_string_view_t target;
  loomc_string_view_t identifier;
} loomc_target_profile_options_t;

// Makes the profile of a target on a device. A malformed source or a contradiction fails the
// result, and a bad `target` gives the statuses of loomc_target_profile_select.
loomc_status_t loomc_target_profile_create(loomc_target_environment_t *target_environment,
                                           const loomc_target_profile_options_t *options,
                                           loomc_allocator_t allocator,
                                           loomc_target_profile_t **out_profile,
                                           loomc_result_t **out_result);

// Gives two JSON artifacts: the saved profile, and a summary of what follows from its facts.
loomc_status_t loomc_target_profile_save(const loomc_target_profile_t *profile,
                                         loomc_allocator_t allocator, loomc_result_t **out_result);

// Chained on loomc_context_options_t.
typedef struct loomc_context_target_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_target_environment_t *target_environment;
} loomc_context_target_options_t;

typedef struct loomc_target_specialization_t {
  loomc_string_view_t function_symbol;
  loomc_target_profile_t *target_profile;
} loomc_target_specialization_t;

typedef struct loomc_target_binding_t {
  loomc_string_view_t target_symbol;
  loomc_target_profile_t *target_profile;
} loomc_target_binding_t;

// Chained on the options of a compile. Unless the compile names its roots, they are the functions
// that the rows cover. A binding covers those that name its target.decl, and no function may be
// covered twice. Each profile gets code and reflection of its own, in the order of the roots.
typedef struct loomc_target_specialization_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  const loomc_target_specialization_t *specializations;
  loomc_host_size_t specialization_count;
  const loomc_target_binding_t *target_bindings;
  loomc_host_size_t target_binding_count;
} loomc_target_specialization_options_t;

typedef enum loomc_target_pipeline_kind_t {
  LOOMC_TARGET_PIPELINE_KIND_PREPARED_LOW = 0,  // ready to emit
  LOOMC_TARGET_PIPELINE_KIND_SOURCE_LOW = 1,    // expanded to core ops, before the target's passes
} loomc_target_pipeline_kind_t;

// The form of the module's text. Either parses back, and the code is the same.
typedef enum loomc_target_control_flow_lowering_t {
  LOOMC_TARGET_CONTROL_FLOW_LOWERING_CFG = 0,
  LOOMC_TARGET_CONTROL_FLOW_LOWERING_STRUCTURED_LOW = 1,
} loomc_target_control_flow_lowering_t;

typedef struct loomc_target_pipeline_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t identifier;
  loomc_target_pipeline_kind_t kind;
  loomc_target_control_flow_lowering_t control_flow_lowering;
  uint32_t source_to_low_max_errors;  // 0 picks the default
} loomc_target_pipeline_options_t;

// The context needs a target environment. Each compile says which of its targets to lower for.
loomc_status_t loomc_pass_program_create_from_target_pipeline(
    loomc_context_t *context, const loomc_target_pipeline_options_t *options,
    loomc_allocator_t allocator, loomc_pass_program_t **out_pass_program,
    loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
