// link.h: one module from inputs and libraries. docs/libraries.md has the rules.
#ifndef LOOMC_LINK_H
#define LOOMC_LINK_H

#include "loomc/config.h"
#include "loomc/link_index.h"
#include "loomc/target.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loomc_linker_t loomc_linker_t;

typedef struct loomc_linker_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t module_name;  // for links that give none
} loomc_linker_options_t;

loomc_status_t loomc_linker_create(loomc_context_t *context, const loomc_linker_options_t *options,
                                   loomc_allocator_t allocator, loomc_linker_t **out_linker);
void loomc_linker_retain(loomc_linker_t *handle);
void loomc_linker_release(loomc_linker_t *handle);

typedef enum loomc_link_mode_t {
  LOOMC_LINK_MODE_MERGE = 0,  // all symbols of the inputs, and none of the libraries
  LOOMC_LINK_MODE_LINK = 1,   // what the roots reach
} loomc_link_mode_t;

enum loomc_link_flags {
  LOOMC_LINK_FLAG_INCLUDE_INPUT_EXPORTS = 1,
  LOOMC_LINK_FLAG_ALLOW_UNRESOLVED_SYMBOLS = 2,
  LOOMC_LINK_FLAG_STRIP_TEST_SYMBOLS = 4,
  LOOMC_LINK_FLAG_INCLUDE_INPUT_TESTS = 8,
  // Keeps every symbol of the inputs and every template provider, as a compile wants. A
  // declaration that nothing uses may stay open.
  LOOMC_LINK_FLAG_INCLUDE_ALL_INPUTS = 16,
};

#define LOOMC_ARTIFACT_FORMAT_LINK_PLAN_TEXT "loom-link-plan-text"

// Adds link-plan.txt, which says where each symbol of the output is from.
enum { LOOMC_LINK_ARTIFACT_FLAG_PLAN_TEXT = 1 };

typedef struct loomc_link_module_provider_t {
  const loomc_module_t *module;
  loomc_string_view_t provider_name;
  loomc_link_provider_role_t role;
} loomc_link_module_provider_t;

// May chain loomc_target_specialization_options_t.
typedef struct loomc_link_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_link_index_t *link_index;  // may be NULL if there are module providers
  loomc_string_view_t module_name;
  loomc_link_mode_t mode;
  const loomc_string_view_t *root_symbols;
  loomc_host_size_t root_symbol_count;
  uint32_t flags;
  loomc_config_options_t config;
  const loomc_host_size_t *root_provider_ordinals;  // all their exports are roots
  loomc_host_size_t root_provider_count;
  // Numbered after the providers of the index, which must then hold only libraries.
  const loomc_link_module_provider_t *module_providers;
  loomc_host_size_t module_provider_count;
  const loomc_target_profile_t *target_profile;  // written into the output as a target record
  uint32_t artifact_flags;
  const loomc_host_size_t *test_provider_ordinals;  // all their checks are roots
  loomc_host_size_t test_provider_count;
} loomc_link_options_t;

// The module and the result use the linker's allocator. The module keeps the index and the module
// providers alive, because its diagnostics quote their text.
loomc_status_t loomc_link_module(loomc_linker_t *linker, loomc_workspace_t *workspace,
                                 const loomc_link_options_t *options, loomc_module_t **out_module,
                                 loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
