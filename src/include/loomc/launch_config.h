// launch_config.h: from a kernel's workload to its grid, with the vm:core interpreter.
#ifndef LOOMC_LAUNCH_CONFIG_H
#define LOOMC_LAUNCH_CONFIG_H

#include "loomc/artifact.h"

#ifdef __cplusplus
extern "C" {
#endif

// A loaded LOOMC_ARTIFACT_KIND_LAUNCH_CONFIG artifact. One thread may use it at a time.
typedef struct loomc_launch_config_program_t loomc_launch_config_program_t;

// Names one kernel of a program.
typedef struct loomc_launch_config_function_t {
  uint64_t value;
} loomc_launch_config_function_t;

static inline loomc_launch_config_function_t loomc_launch_config_function_invalid(void) {
  loomc_launch_config_function_t function = {UINT64_MAX};
  return function;
}

static inline bool loomc_launch_config_function_is_valid(loomc_launch_config_function_t function) {
  return function.value != UINT64_MAX;
}

typedef struct loomc_launch_config_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  void *next;
  loomc_dimension3_t workgroup_count, workgroup_size, workgroup_cluster_size;
  uint32_t subgroup_size;
  uint64_t workgroup_storage_bytes;
} loomc_launch_config_t;

loomc_status_t loomc_launch_config_program_load(const loomc_artifact_t *artifact,
                                                loomc_allocator_t allocator,
                                                loomc_launch_config_program_t **out_program);
void loomc_launch_config_program_retain(loomc_launch_config_program_t *handle);
void loomc_launch_config_program_release(loomc_launch_config_program_t *handle);

// NOT_FOUND when no kernel is exported under that name.
loomc_status_t loomc_launch_config_program_lookup_function(
    loomc_launch_config_program_t *program, loomc_string_view_t export_name,
    loomc_launch_config_function_t *out_function);

// Each workload scalar has its bits in the low end of one slot.
loomc_status_t loomc_launch_config_program_invoke(loomc_launch_config_program_t *program,
                                                  loomc_launch_config_function_t function,
                                                  const uint64_t *workload_argument_bits,
                                                  loomc_host_size_t count,
                                                  loomc_launch_config_t *out_config);

#ifdef __cplusplus
}
#endif

#endif
