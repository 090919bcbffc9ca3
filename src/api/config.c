// config.c: binding and listing config symbols.
#include "link/config.h"

#include "api/module.h"
#include "driver/describe.h"
#include "loom/loom.h"
#include "loomc/module_config.h"
#include "wgsl/wgsl.h"

static bool is_c_string(loomc_string_view_t view) {
  return !view.size || (view.data && !memchr(view.data, '\0', view.size));
}

loomc_status_t check_config(const loomc_config_options_t *config) {
  REQUIRE(view_is_valid(config->json_object) && (config->bindings || !config->binding_count));
  REQUIRE(config->flags <= LOOMC_CONFIG_POLICY_FLAG_REQUIRE_RESOLVED);
  for (size_t i = 0; i < config->binding_count; i++) {
    REQUIRE(is_c_string(config->bindings[i].key) && is_c_string(config->bindings[i].value));
  }
  return loomc_ok_status();
}

static void report_unresolved(Module *module) {
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    if (def->root->op != OP_CONFIG_DECL) continue;
    report_error(&module->log, def->root->span, "CONFIG/UNBOUND", "@%s has no value", def->name);
  }
}

void apply_config(Call *call, const loomc_config_options_t *config, const Module *values) {
  Arena *scratch = &call->scratch;
  LIST(ConfigBinding) bindings = {0};
  for (size_t i = 0; i < config->binding_count; i++) {
    list_push(scratch, bindings,
              (ConfigBinding){view_string(scratch, config->bindings[i].key),
                              view_string(scratch, config->bindings[i].value)});
  }
  for (uint32_t i = 0; values && i < values->defs.count; i++) {
    const Def *def = values->defs.at[i];
    list_push(
        scratch, bindings,
        (ConfigBinding){def->name, spell_attr(scratch, def, attr_find(def->root->attrs, "value"))});
  }
  if (bindings.count || config->json_object.size) {
    start_edit(call);
    bind_configs(call->module, bindings.at, bindings.count,
                 view_string(scratch, config->json_object), config->json_object.size);
    if (call->module->shader) wgsl_check_overrides(call->module);
  }
  if (!call_failed(call)) check_linked_configs(call->module);
  if (config->flags && !call_failed(call)) report_unresolved(call->module);
}

static void configure(Call *call) {
  if (ensure_verified(call)) apply_config(call, call->data, NULL);
}

loomc_status_t loomc_module_apply_config(loomc_module_t *module, loomc_workspace_t *workspace,
                                         const loomc_module_config_options_t *options,
                                         loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  REQUIRE(workspace);
  loomc_module_config_options_t given = {0};
  READ_OPTIONS(options, SLOT(MODULE_CONFIG_OPTIONS, given));
  LOOMC_RETURN_IF_ERROR(check_config(&given.config));
  return call_module(module, &(Call){.work = configure, .data = &given.config}, allocator,
                     out_result);
}

static void describe_config(Call *call) {
  Text json = {.arena = &call->scratch};
  write_config_schema(call->module, &json);
  add_json_artifact(call, "config-schema.json", &json);
}

loomc_status_t loomc_module_query_config_schema(const loomc_module_t *module,
                                                loomc_allocator_t allocator,
                                                loomc_result_t **out_result) {
  return call_module(module, &(Call){.work = describe_config}, allocator, out_result);
}
