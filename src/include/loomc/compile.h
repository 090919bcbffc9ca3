// compile.h: lowering a module for a target.
//
// Unless roots are named, they are all kernels, or else all public functions, or else all
// functions. Without a profile, the environment must leave only one target to choose.
#ifndef LOOMC_COMPILE_H
#define LOOMC_COMPILE_H

#include "loomc/config.h"
#include "loomc/emit.h"

#ifdef __cplusplus
extern "C" {
#endif

// Immutable.
typedef struct loomc_compiler_t loomc_compiler_t;
void loomc_compiler_retain(loomc_compiler_t *handle);
void loomc_compiler_release(loomc_compiler_t *handle);

typedef struct loomc_compiler_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
} loomc_compiler_options_t;

loomc_status_t loomc_compiler_create(loomc_context_t *context,
                                     const loomc_compiler_options_t *options,
                                     loomc_allocator_t allocator, loomc_compiler_t **out_compiler);

// Further artifacts, which follow the main ones.
enum {
  LOOMC_COMPILE_ARTIFACT_FLAG_MODULE_TEXT = 1,    // the module as the compile leaves it
  LOOMC_COMPILE_ARTIFACT_FLAG_REPORT_JSON = 4,    // at least the report's summary, on success
  LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG = 8,  // for launch_config.h
};

enum {
  // Sets aside the targets that kernels and templates name, but keeps their subgroup size.
  LOOMC_LOWERING_FLAG_RETARGET = 1,
  // Leaves out bounds checks, so that a stray access may harm other memory.
  LOOMC_LOWERING_FLAG_UNCHECKED = 2,
  // On a CPU, runs one invocation at a time instead of one in each SIMD lane.
  LOOMC_LOWERING_FLAG_SCALAR = 4,
  // Adds a note at each use of a template, whose related places say why each provider won or lost.
  LOOMC_LOWERING_FLAG_EXPLAIN_TEMPLATES = 8,
  // Gives the module's text where the pass program stops, and no code.
  LOOMC_LOWERING_FLAG_MODULE_TEXT = 16,
};

// Chained on the options of either compile.
typedef struct loomc_lowering_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  uint32_t flags;
  // Beside specializations and bindings, this serves the roots that they do not cover.
  loomc_target_profile_t *default_profile;
  // For kernels that require none: a power of two from 4 to 64. 0 leaves the profile's.
  uint32_t subgroup_size;
} loomc_lowering_options_t;

typedef enum loomc_compile_report_mode_t {
  LOOMC_COMPILE_REPORT_MODE_NONE = 0,
  LOOMC_COMPILE_REPORT_MODE_SUMMARY = 1,  // the time of each pass
  LOOMC_COMPILE_REPORT_MODE_DETAILS = 2,  // also the vectorizer's decisions, and source lines
} loomc_compile_report_mode_t;

// Chained on the options of either compile. The report is then the result's last artifact.
typedef struct loomc_compile_report_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_compile_report_mode_t mode;
  loomc_string_view_t identifier;
  // The stages whose IR it holds: "expand", the name of a pass, or "all".
  const loomc_string_view_t *dump_ir_after;
  loomc_host_size_t dump_count;
} loomc_compile_report_options_t;

typedef struct loomc_compile_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t module_name;  // names the artifacts
  uint32_t artifact_flags;
  uint32_t config_flags;
  const loomc_module_t *config_module;  // another module of the context, with only config.def ops
} loomc_compile_options_t;

// Verifies the module, binds config and lowers it in place, for loomc_emit_module.
loomc_status_t loomc_compile_module(loomc_compiler_t *compiler, loomc_workspace_t *workspace,
                                    const loomc_pass_program_t *pass_program,
                                    loomc_module_t *module, const loomc_compile_options_t *options,
                                    loomc_allocator_t allocator, loomc_result_t **out_result);

typedef struct loomc_compile_artifact_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  const loomc_string_view_t *roots;  // kernels and functions may mix
  loomc_host_size_t root_count;
  const loomc_string_view_t *excluded_roots;  // taken out of the default roots
  loomc_host_size_t excluded_root_count;
  loomc_target_profile_t *target_profile;
  const loomc_config_options_t *config;
  const loomc_emit_options_t *emit_options;
  uint32_t artifact_flags;  // only LAUNCH_CONFIG
} loomc_compile_artifact_options_t;

// Both loomc_compile_module and loomc_emit_module. A NULL pass program is the target's pipeline,
// and one from text is followed by what it leaves of that.
loomc_status_t loomc_compile_artifact(loomc_compiler_t *compiler, loomc_workspace_t *workspace,
                                      const loomc_pass_program_t *pass_program,
                                      loomc_module_t *module,
                                      const loomc_compile_artifact_options_t *options,
                                      loomc_allocator_t allocator, loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
