// schema.c: a module's config symbols as JSON.
#include "base/json.h"
#include "driver/describe.h"
#include "loom/loom.h"
#include "wgsl/wgsl.h"

static void write_config(Text *json, const Def *def) {
  const Attr *value = attr_find(def->root->attrs, "value");
  json_open(json, NULL, '{');
  json_string(json, "name", def->name);
  json_type_text(json, "type", def, type_of(def, def->root->results[0]));
  if (value) json_string(json, "value", spell_attr(json->arena, def, value));
  json_open(json, "where", '[');
  EACH_ATTR (predicate, attr_items(def->root->attrs, "where")) {
    json_string(json, NULL, spell_attr(json->arena, def, predicate));
  }
  text_put(json, "]}");
}

void write_config_schema(Module *module, Text *json) {
  text_put(json, "{\"configs\":[");
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    if (def->root->op == OP_CONFIG_DECL || def->root->op == OP_CONFIG_DEF) write_config(json, def);
  }
  text_put(json, module->shader ? "],\"shader\":" : "]");
  if (module->shader) wgsl_describe(module, json);
  text_byte(json, '}');
}
