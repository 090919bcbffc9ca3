// pass.h: prepared lists of passes.
#ifndef LOOMC_PASS_H
#define LOOMC_PASS_H

#include "loomc/module.h"

#ifdef __cplusplus
extern "C" {
#endif

// Immutable. target.h makes the ones that lower a module.
typedef struct loomc_pass_program_t loomc_pass_program_t;
void loomc_pass_program_retain(loomc_pass_program_t *handle);
void loomc_pass_program_release(loomc_pass_program_t *handle);

typedef struct loomc_pass_program_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t identifier;
} loomc_pass_program_options_t;

// Compiling with this one only verifies and binds config.
loomc_status_t loomc_pass_program_create_empty(loomc_context_t *context,
                                               const loomc_pass_program_options_t *options,
                                               loomc_allocator_t allocator,
                                               loomc_pass_program_t **out_pass_program);

// Names of passes, separated by commas or blanks, as in "remove_exits, simplify". They run after
// expansion. docs/pipelines.md says which orders are allowed; another fails the compile.
loomc_status_t loomc_pass_program_create_from_pipeline_text(
    loomc_context_t *context, loomc_string_view_t text, const loomc_pass_program_options_t *options,
    loomc_allocator_t allocator, loomc_pass_program_t **out_pass_program,
    loomc_result_t **out_result);

// Lowering and specialization options may be chained on it.
typedef struct loomc_pass_run_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
} loomc_pass_run_options_t;

// loomc_compile_module without config or artifacts.
loomc_status_t loomc_pass_program_run(const loomc_pass_program_t *pass_program,
                                      loomc_workspace_t *workspace, loomc_module_t *module,
                                      const loomc_pass_run_options_t *options,
                                      loomc_allocator_t allocator, loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
