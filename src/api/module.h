// module.h: module handles from the inside, and the contexts and workspaces that they live in.
#ifndef LOOMC_API_MODULE_H
#define LOOMC_API_MODULE_H

#include "api/compile/plan.h"
#include "loomc/config.h"
#include "loomc/module.h"

struct loomc_context_t {
  Handle handle;  // its parent is the target environment, if it has one
};

// May be NULL.
static inline loomc_target_environment_t *environment_in(const loomc_context_t *context) {
  return context->handle.parent;
}

struct loomc_workspace_t {
  Handle handle;
  size_t block_size;
};

typedef enum Stage { STAGE_PARSED, STAGE_VERIFIED, STAGE_EXPANDED, STAGE_LOWERED } Stage;

typedef struct Progress {
  Stage stage;
  bool edited;              // it no longer says what its source does
  Plan *plan;               // from STAGE_EXPANDED on
  const char *latest_pass;  // of its targets' own, between the last two stages; may be NULL
  bool is_built;            // its entries come from the builder, not from the parser
  bool is_cfg;              // the form in which they are written
} Progress;

struct loomc_module_t {
  Handle handle;  // its parent is the context
  loomc_workspace_t *workspace;
  Module ir;
  Progress progress;
  bool spoiled;          // by an edit that failed
  LIST(void *) lenders;  // the retained handles that hold the text of a linked module's files
};

// Runs a call, whose work starts with module_init, on a new module. Gives that unless it fails.
loomc_status_t make_module(loomc_context_t *context, loomc_workspace_t *workspace, Call *call,
                           loomc_allocator_t allocator, loomc_module_t **out_module,
                           loomc_result_t **out_result);
// Adds the source's defs to the module, or errors to its log.
void parse_source(Module *module, const loomc_source_t *source, const char *name,
                  loomc_source_format_t format);
// The text that the module was read from, or after an edit, the module printed.
loomc_status_t module_text(const loomc_module_t *module, loomc_allocator_t allocator,
                           loomc_source_t **out_source);

loomc_status_t check_usable(const loomc_module_t *module);
// run_call on a handle's module. The caller sets `work`, and perhaps `data` and `max_errors`.
loomc_status_t call_module(const loomc_module_t *module, Call *call, loomc_allocator_t allocator,
                           loomc_result_t **out_result);
// These are for the work of call_module.
loomc_module_t *module_of(const Call *call);
// Verifies the module unless that was done. False after errors.
bool ensure_verified(Call *call);
// Any error from here to the end of the call spoils the module.
void start_edit(Call *call);
// Keeps a handle, which may be NULL, for as long as the module lasts.
void borrow_handle(Call *call, const void *handle);
// The module as text, in an artifact.
void add_module_text(Call *call, loomc_artifact_kind_t kind, const char *identifier);

// Without a leading `@`.
loomc_string_view_t symbol_view(loomc_string_view_t symbol);
// The same, as a name of the call's module.
Name symbol_name(Call *call, loomc_string_view_t symbol);

loomc_status_t check_config(const loomc_config_options_t *config);
// Binds the options, and the config.def ops of `values`, which may be NULL.
void apply_config(Call *call, const loomc_config_options_t *config, const Module *values);

#endif
