// module_config.h: binding and listing a module's config.
#ifndef LOOMC_MODULE_CONFIG_H
#define LOOMC_MODULE_CONFIG_H

#include "loomc/config.h"
#include "loomc/module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loomc_module_config_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_config_options_t config;
} loomc_module_config_options_t;

// Verifies the module, then edits it in place.
loomc_status_t loomc_module_apply_config(loomc_module_t *module, loomc_workspace_t *workspace,
                                         const loomc_module_config_options_t *options,
                                         loomc_allocator_t allocator, loomc_result_t **out_result);
// Gives the artifact config-schema.json: `{"configs": [{name, type, value?, where}]}`.
loomc_status_t loomc_module_query_config_schema(const loomc_module_t *module,
                                                loomc_allocator_t allocator,
                                                loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
