// emit.h: writing the code of a lowered module.
#ifndef LOOMC_EMIT_H
#define LOOMC_EMIT_H

#include "loomc/module.h"
#include "loomc/target.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { LOOMC_EMIT_ARTIFACT_FLAG_PRIMARY = 1 };

// May chain loomc_option_dict_t, with the key "emit.identifier" and those of target/llvm.h.
typedef struct loomc_emit_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t artifact_format;  // if given, it must be that of the module's target
  loomc_string_view_t identifier;       // names the artifact
  uint32_t artifact_flags;
} loomc_emit_options_t;

// May be chained on those too. It has no settings, since the profile decides.
typedef struct loomc_spirv_emit_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
} loomc_spirv_emit_options_t;

// Gives two artifacts: the code, then its reflection as JSON. Runs no passes, so the result fails
// unless loomc_compile_module has lowered the module.
loomc_status_t loomc_emit_module(loomc_target_environment_t *target_environment,
                                 loomc_workspace_t *workspace, loomc_module_t *module,
                                 const loomc_emit_options_t *options, loomc_allocator_t allocator,
                                 loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
