// checks.c: a module's check.* ops as JSON, for a runner that knows what they mean.
// web/compiler/checks.ts declares the shape.
#include <math.h>

#include <string.h>
#include "base/json.h"
#include "driver/describe.h"
#include "ir/entry.h"
#include "loom/lexer.h"
#include "loom/loom.h"

typedef struct Dump {
  Text *json;
  const Def *def;
  LIST(const Def *) callees;
  Table known_callees;
} Dump;

static void write_type(Text *json, const Def *def, Type type) {
  const TypeInfo *info = type_info(def->module, type);
  json_open(json, "type", '{');
  json_string(json, "kind", info->kind == TYPE_OPAQUE ? info->name : type_kind_name(info->kind));
  json_type_text(json, "text", def, type);
  if (info->element) {
    json_type_text(json, "element", def, info->element);
    json_open(json, "shape", '[');
    for (uint32_t i = 0; i < info->rank; i++) {
      if (info->dims[i].value) {
        json_key(json, NULL);
        text_format(json, "{\"value\":%u}", info->dims[i].value);
      } else {
        json_integer(json, NULL, info->dims[i].extent);
      }
    }
    text_byte(json, ']');
  }
  text_byte(json, '}');
}

static void write_value(Text *json, const Def *def, Value value) {
  const ValueInfo *info = &def->values.at[value];
  json_open(json, NULL, '{');
  json_string(json, "name", info->name);
  write_type(json, def, info->type);
  if (info->is_literal) text_format(json, ",\"literal\":\"%lld\"", (long long)info->facts.min);
  text_byte(json, '}');
}

static void write_numbers(Text *json, const char *key, Values values) {
  json_open(json, key, '[');
  for (uint32_t i = 0; i < values.count; i++) json_integer(json, NULL, values.at[i]);
  text_byte(json, ']');
}

// Spelled as JavaScript's Number() reads it.
static void write_float(Text *json, double real) {
  if (isfinite(real)) {
    text_put(json, "{\"float\":\"");
    print_float(real, TYPE_F64, json);
    text_put(json, "\"}");
  } else {
    text_format(json, "{\"float\":\"%s%s\"}", real < 0 ? "-" : "",
                isnan(real) ? "NaN" : "Infinity");
  }
}

static void note_callee(Dump *dump, Name name) {
  const Def *callee = module_find(dump->def->module, name);
  if (!callee || table_get(&dump->known_callees, (uintptr_t)callee)) return;
  table_set(dump->json->arena, &dump->known_callees, (uintptr_t)callee, 1);
  list_push(dump->json->arena, dump->callees, callee);
}

static void write_attrs(Dump *dump, const char *key, const Attr *attrs, bool keyed);

static void write_attr(Dump *dump, const Attr *attr) {
  Text *json = dump->json;
  if (attr->kind == ATTR_SYMBOL) note_callee(dump, attr->text);
  switch (attr->kind) {
    case ATTR_INT: text_format(json, "{\"int\":\"%lld\"}", (long long)attr->integer); return;
    case ATTR_FLOAT: write_float(json, attr->real); return;
    case ATTR_BOOL: text_put(json, attr->integer ? "true" : "false"); return;
    case ATTR_STRING: text_quote(json, attr->text, attr->length); return;
    case ATTR_WORD:
    case ATTR_SYMBOL: text_quote(json, attr->text, strlen(attr->text)); return;
    case ATTR_LIST: write_attrs(dump, NULL, attr->items, false); return;
    default: break;
  }
  text_byte(json, '{');
  if (attr->kind == ATTR_VALUE) {
    json_integer(json, "value", attr->value);
  } else if (attr->kind == ATTR_TYPE) {
    write_type(json, dump->def, attr->type);
  } else if (attr->kind == ATTR_DICT) {
    write_attrs(dump, "dict", attr->items, true);
  } else {
    json_string(json, "text", spell_attr(json->arena, dump->def, attr));
  }
  text_byte(json, '}');
}

static void write_attrs(Dump *dump, const char *key, const Attr *attrs, bool keyed) {
  if (key) json_key(dump->json, key);
  text_byte(dump->json, keyed ? '{' : '[');
  EACH_ATTR (attr, attrs) {
    json_key(dump->json, keyed ? attr->key : NULL);
    write_attr(dump, attr);
  }
  text_byte(dump->json, keyed ? '}' : ']');
}

// Leaves the op's object open.
static void write_op(Dump *dump, const Inst *inst) {
  Text *json = dump->json;
  Location place = locate(&dump->def->module->log, inst->span.start);
  json_open(json, NULL, '{');
  json_string(json, "op", op_spelling(inst->op));
  json_string(json, "location", spell_location(json->arena, place));
  json_integer(json, "kind", inst->kind);
  text_format(json, ",\"immediate\":\"%lld\"", (long long)inst->immediate);
  write_numbers(json, "operands", operands_of(inst));
  write_numbers(json, "results", results_of(inst));
  write_attrs(dump, "attributes", inst->attrs, true);
  json_open(json, "regions", '[');
  for (uint32_t i = 0; i < inst->region_count; i++) {
    json_open(json, NULL, '{');
    write_numbers(json, "params", params_of(inst->regions[i]));
    json_open(json, "ops", '[');
    EACH_INST (inner, inst->regions[i]) {
      write_op(dump, inner);
      text_byte(json, '}');
    }
    text_put(json, "]}");
  }
  text_byte(json, ']');
}

static void write_def(Dump *dump, const Def *def) {
  dump->def = def;
  write_op(dump, def->root);
  json_string(dump->json, "name", def->name);
  json_open(dump->json, "values", '[');
  for (Value value = 0; value < def->values.count; value++) write_value(dump->json, def, value);
  text_put(dump->json, "]}");
}

static void write_values(Text *json, const char *key, const Def *def, Values values) {
  json_open(json, key, '[');
  for (uint32_t i = 0; i < values.count; i++) write_value(json, def, values.at[i]);
  text_byte(json, ']');
}

static void write_callee(Text *json, const Def *def) {
  const Inst *root = def->root;
  const char *kind = def_is_function(def) ? "function" : "declaration";
  if (root->op == OP_COMMAND_DEF) kind = "command";
  uint32_t regions = root->region_count;
  json_open(json, NULL, '{');
  json_string(json, "name", def->name);
  json_string(json, "kind", def_is_kernel(def) ? "kernel" : kind);
  json_string(json, "export", export_name(def));
  write_values(json, "workload", def, regions > 1 ? params_of(root->regions[0]) : NO_VALUES);
  write_values(json, "arguments", def, regions ? params_of(root->regions[regions - 1]) : NO_VALUES);
  write_values(json, "results", def, results_of(root));
  text_byte(json, '}');
}

static bool is_check(const Def *def) { return !strncmp(op_spelling(def->root->op), "check.", 6); }

void write_checks(const Module *module, Text *json) {
  Dump dump = {.json = json};
  text_put(json, "{\"defs\":[");
  for (uint32_t i = 0; i < module->defs.count; i++) {
    if (is_check(module->defs.at[i])) write_def(&dump, module->defs.at[i]);
  }
  text_put(json, "],\"callees\":[");
  for (uint32_t i = 0; i < dump.callees.count; i++) {
    if (!is_check(dump.callees.at[i])) write_callee(json, dump.callees.at[i]);
  }
  text_put(json, "]}");
}
