// profile.h: making GPU profiles from facts, refining them, and reading them.
#ifndef LOOMC_TARGET_SPIRV_PROFILE_H
#define LOOMC_TARGET_SPIRV_PROFILE_H

#include "loomc/compile.h"
#include "loomc/target/spirv/base.h"
#include "loomc/target/spirv/facts.h"

#ifdef __cplusplus
extern "C" {
#endif

// Neither sets a limit.
typedef enum loomc_spirv_profile_preset_t {
  LOOMC_SPIRV_PROFILE_PRESET_NONE = 0,
  // VULKAN_SHADER, PHYSICAL_STORAGE_BUFFER and INT64.
  LOOMC_SPIRV_PROFILE_PRESET_VULKAN_1_3_BDA = 1,
  // VULKAN_SHADER, SPIR-V 1.3 at most, and FALSE for what WebGPU cannot express.
  LOOMC_SPIRV_PROFILE_PRESET_WEBGPU = 1000,
} loomc_spirv_profile_preset_t;

// The facts apply in the order of these fields, and of each array.
typedef struct loomc_spirv_profile_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t identifier;
  loomc_spirv_profile_preset_t preset;
  const loomc_spirv_feature_fact_t *feature_facts;
  loomc_host_size_t feature_fact_count;
  const loomc_spirv_limit_fact_t *limit_facts;
  loomc_host_size_t limit_fact_count;
  const loomc_spirv_environment_fact_t *environment_facts;
  loomc_host_size_t environment_fact_count;
  const loomc_spirv_cooperative_matrix_row_t *cooperative_matrix_rows;
  loomc_host_size_t cooperative_matrix_row_count;
  const loomc_spirv_cooperative_vector_row_t *cooperative_vector_rows;
  loomc_host_size_t cooperative_vector_row_count;
} loomc_spirv_profile_options_t;

// The environment must include the SPIR-V target. A number or an enumerator that does not exist
// gives INVALID_ARGUMENT. The result fails, with SPIRV/PROFILE, when facts contradict each other, a
// value is 0 or too large, or a feature lacks a prerequisite or needs a version above the cap.
//
// A compile takes the profile for spirv:vulkan1.3+bda if PHYSICAL_STORAGE_BUFFER is TRUE, or if
// that is unknown and the entry names a spirv.target. Otherwise it takes it for spirv:webgpu.
loomc_status_t loomc_target_profile_create_spirv(loomc_target_environment_t *target_environment,
                                                 const loomc_spirv_profile_options_t *options,
                                                 loomc_allocator_t allocator,
                                                 loomc_target_profile_t **out_profile,
                                                 loomc_result_t **out_result);

// A new profile with the facts of the base and then those of the options, which can add to what is
// known but never change it. It has the base's target, and its identifier unless one is given.
loomc_status_t loomc_spirv_target_profile_refine(const loomc_target_profile_t *base_profile,
                                                 const loomc_spirv_profile_options_t *options,
                                                 loomc_allocator_t allocator,
                                                 loomc_target_profile_t **out_profile,
                                                 loomc_result_t **out_result);

// ---- Queries. Each takes any profile with a GPU's facts, and else gives INVALID_ARGUMENT. ----

loomc_status_t loomc_spirv_target_profile_query_feature(const loomc_target_profile_t *profile,
                                                        loomc_spirv_feature_t feature,
                                                        loomc_target_fact_state_t *out_state);
loomc_status_t loomc_spirv_target_profile_query_limit(const loomc_target_profile_t *profile,
                                                      loomc_spirv_limit_t limit,
                                                      loomc_spirv_limit_value_t *out_value);
loomc_status_t loomc_spirv_target_profile_query_environment(
    const loomc_target_profile_t *profile, loomc_spirv_environment_t environment,
    loomc_spirv_environment_value_t *out_value);

// What the TRUE features amount to. The models are SPIR-V's numbers.
typedef struct loomc_spirv_profile_info_t {
  uint32_t minimum_spirv_version, addressing_model, memory_model;
  loomc_host_size_t extension_count, capability_count, opcode_count, storage_class_count,
      decoration_count;
  // Rows whose features are all TRUE, built-in ones included, and rows that were stated as FALSE.
  loomc_host_size_t cooperative_matrix_row_count, cooperative_vector_row_count;
} loomc_spirv_profile_info_t;

loomc_status_t loomc_spirv_target_profile_query_info(const loomc_target_profile_t *profile,
                                                     loomc_spirv_profile_info_t *out_info);

// An index past the count gives OUT_OF_RANGE. Strings last as long as the profile.
loomc_status_t loomc_spirv_target_profile_extension_at(const loomc_target_profile_t *profile,
                                                       loomc_host_size_t index,
                                                       loomc_string_view_t *out_extension);
loomc_status_t loomc_spirv_target_profile_capability_at(const loomc_target_profile_t *profile,
                                                        loomc_host_size_t index,
                                                        uint32_t *out_capability);
loomc_status_t loomc_spirv_target_profile_opcode_at(const loomc_target_profile_t *profile,
                                                    loomc_host_size_t index, uint32_t *out_opcode);
loomc_status_t loomc_spirv_target_profile_storage_class_at(const loomc_target_profile_t *profile,
                                                           loomc_host_size_t index,
                                                           uint32_t *out_storage_class);
loomc_status_t loomc_spirv_target_profile_decoration_at(const loomc_target_profile_t *profile,
                                                        loomc_host_size_t index,
                                                        uint32_t *out_decoration);
loomc_status_t loomc_spirv_target_profile_cooperative_matrix_row_at(
    const loomc_target_profile_t *profile, loomc_host_size_t index,
    loomc_spirv_cooperative_matrix_row_t *out_row);
loomc_status_t loomc_spirv_target_profile_cooperative_vector_row_at(
    const loomc_target_profile_t *profile, loomc_host_size_t index,
    loomc_spirv_cooperative_vector_row_t *out_row);

#ifdef __cplusplus
}
#endif

#endif
