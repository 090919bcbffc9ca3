// reflection.c: from the attributes of entries to JSON. web/runtime/artifact.ts declares the shape.
#include "driver/describe.h"

#include <string.h>

#include "base/json.h"
#include "ir/entry.h"
#include "loom/loom.h"

enum { REFLECTION_VERSION = 1 };

typedef struct Field {
  char attribute[16], key[16];
  bool always;  // an empty list if the entry lacks it
} Field;

static const Field FIELDS[] = {
    {"arguments", "arguments", true},
    {"results", "results", true},
    {"workload", "workload", false},
    {"where", "where", true},
    {"assertions", "assertions", true},
    {"workgroup_size", "workgroupSize", false},
    {"subgroup_size", "subgroupSize", false},
    {"workgroup_bytes", "workgroupBytes", false},
    {"scratch_bytes", "scratchBytes", false},
    {"layout", "layout", false},
    {"checks", "checks", false},
    {"sanitizers", "sanitizers", false},

};

static void write_attr(Text *json, const char *key, const Def *def, const Attr *attr) {
  bool keyed = attr->kind == ATTR_DICT;
  if (keyed || attr->kind == ATTR_LIST) {
    json_open(json, key, keyed ? '{' : '[');
    EACH_ATTR (item, attr->items) write_attr(json, keyed ? item->key : NULL, def, item);
    text_byte(json, keyed ? '}' : ']');
  } else if (attr->kind == ATTR_INT || attr->kind == ATTR_BOOL) {
    json_integer(json, key, attr->integer);
  } else if (attr->kind == ATTR_TYPE) {
    json_type_text(json, key, def, attr->type);
  } else {
    json_string(json, key, attr->text);
  }
}

static void write_entry(Text *json, const Def *def, Text *native) {
  const Attr *attrs = def->root->attrs;
  json_open(json, NULL, '{');
  json_string(json, "name", export_name(def));
  json_string(json, "symbol", def->name);
  json_string(json, "kind", def_is_kernel(def) ? "kernel" : "function");
  for (const Field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++) {
    const Attr *attr = attr_find(attrs, field->attribute);
    if (attr || field->always)
      write_attr(json, field->key, def, attr ? attr : &(Attr){.kind = ATTR_LIST});
  }
  const Attr *noalias = attr_find(attrs, "noalias");
  if (!noalias) noalias = attr_find(attrs, "noalias_arguments");
  write_attr(json, "noalias", def, noalias ? noalias : &(Attr){.kind = ATTR_LIST});
  if (native) text_format(json, ",\"native\":{%s}", text_string(native));
  const char *general = attr_text(attrs, "general");
  if (general) {
    write_attr(json, "general", def,
               attr_find(module_find(def->module, module_name(def->module, general))->root->attrs,
                         "layout"));
  }
  text_byte(json, '}');
}

static void write_base64(Text *json, const Text *bytes) {
  static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  text_byte(json, '"');
  for (uint32_t at = 0; at < bytes->count; at += 3) {
    uint32_t left = bytes->count - at;
    uint32_t group = 0;
    for (uint32_t i = 0; i < 3; i++)
      group = group << 8 | (i < left ? (uint8_t)bytes->at[at + i] : 0);
    for (uint32_t i = 0; i < 4; i++)
      text_byte(json, i <= left ? DIGITS[group >> (18 - 6 * i) & 63] : '=');
  }
  text_byte(json, '"');
}

void write_reflection(const Module *module, const Profile *profile, const Text *launcher,
                      Text *natives, Text *json) {
  text_format(json, "{\"version\":%d,\"target\":\"%s:%s\",\"entries\":[", REFLECTION_VERSION,
              profile->family, profile->name);
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    if (!def_is_launcher(def) && !def_is_variant(def))
      write_entry(json, def, natives ? &natives[i] : NULL);
  }
  text_byte(json, ']');
  if (launcher->count) {
    json_key(json, "launcher");
    write_base64(json, launcher);
  }
  text_put(json, "}\n");
}
