// compiler.h: building command programs that are all in one link index.
#ifndef LOOMC_TARGET_CMD_COMPILER_H
#define LOOMC_TARGET_CMD_COMPILER_H

#include "loomc/target/cmd/program.h"

#ifdef __cplusplus
extern "C" {
#endif

// Immutable, so that many threads may build with one.
typedef struct loomc_cmd_compiler_t loomc_cmd_compiler_t;
void loomc_cmd_compiler_retain(loomc_cmd_compiler_t *handle);
void loomc_cmd_compiler_release(loomc_cmd_compiler_t *handle);

typedef struct loomc_cmd_compiler_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_host_size_t retained_byte_limit;  // always kept to: nothing is retained between builds
} loomc_cmd_compiler_options_t;

loomc_status_t loomc_cmd_compiler_create(loomc_link_index_t *link_index,
                                         const loomc_cmd_compiler_options_t *options,
                                         loomc_allocator_t allocator,
                                         loomc_cmd_compiler_t **out_compiler);

// The other fields, and what may be chained, are as in loomc_cmd_program_module_options_t.
typedef struct loomc_cmd_program_product_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_cmd_compiler_t *compiler;
  const loomc_host_size_t *root_symbol_ordinals;  // in the compiler's index
  loomc_host_size_t root_symbol_count;
  loomc_cmd_program_product_flags_t flags;
  uint32_t artifact_flags;  // 0
  loomc_config_options_t config;
  const loomc_target_profile_t *target_profile;
  loomc_request_sink_t request_sink;
} loomc_cmd_program_product_options_t;

loomc_status_t loomc_cmd_program_product_build(loomc_workspace_t *workspace,
                                               const loomc_cmd_program_product_options_t *options,
                                               loomc_allocator_t allocator,
                                               loomc_product_t **out_product,
                                               loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
