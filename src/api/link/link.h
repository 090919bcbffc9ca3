// link.h: link indexes from the inside.
#ifndef LOOMC_API_LINK_LINK_H
#define LOOMC_API_LINK_LINK_H

#include "api/module.h"
#include "link/link.h"
#include "loomc/link.h"

struct loomc_link_index_t {
  Handle handle;  // its parent is the context, if it has one
  Module store;   // holds the text and the names, and no defs
  LinkIndex index;
  Text image;             // empty unless a builder made it
  LIST(bool) was_module;  // by provider; likewise
  bool has_inputs;
};

static inline bool provider_is_valid(loomc_string_view_t name, loomc_link_provider_role_t role) {
  return view_is_valid(name) && role <= LOOMC_LINK_PROVIDER_ROLE_LIBRARY;
}

static inline loomc_link_index_t *link_index_of(const Call *call) {
  return (loomc_link_index_t *)(void *)((char *)call->module - offsetof(loomc_link_index_t, store));
}

// Runs a call on the store of a new index. Its work ends in fill_link_index, unless it fails.
loomc_status_t make_link_index(loomc_context_t *context, Call *call, loomc_allocator_t allocator,
                               loomc_link_index_t **out_index, loomc_result_t **out_result);
void fill_link_index(Call *call, loomc_byte_span_t image);

// The name that was given, or else that of the module's file.
const char *name_provider(Call *call, loomc_string_view_t given, const Module *module);
// Verifies a module unless that was done. Gives a result only after errors.
loomc_status_t verify_input(const loomc_module_t *module, loomc_allocator_t allocator,
                            loomc_result_t **out_result);
// That an index, which may be NULL, holds no inputs.
loomc_status_t check_library(const loomc_link_index_t *index);
// That the profiles are the environment's, and that `profile`, which may be NULL, has no rows.
loomc_status_t check_link_targets(const loomc_target_profile_t *profile,
                                  const loomc_target_specialization_options_t *rows,
                                  const loomc_target_environment_t *environment);

#endif
