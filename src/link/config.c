// config.c: binds config symbols to values given as text or as JSON.
#include "link/config.h"

#include <string.h>

#include "base/json.h"
#include "ir/eval.h"
#include "loom/loom.h"
#include "loom/predicate.h"

// Keys are joined from those of nested objects, so a bound keeps the work in step with the input.
enum { MAX_KEY_LENGTH = 1024 };

static Name trimmed(Module *module, const char *text) {
  static const char space[] = " \t\r\n";
  text += strspn(text, space);
  size_t length = strlen(text);
  while (length && strchr(space, text[length - 1])) length--;
  return names_intern(&module->arena, &module->names, text, length);
}

static Name symbol_of(Module *module, const char *key) {
  Name name = trimmed(module, key);
  return module_name(module, name + (name[0] == '@'));
}

static Attr *scalar_attr(Module *module, Type type, int64_t bits) {
  Attr *attr = attr_new_int(module, "value", bits);
  if (type == TYPE_I1) attr->kind = ATTR_BOOL;
  if (type_is_float(type)) {
    attr->kind = ATTR_FLOAT;
    attr->real = bits_to_double(type, bits);
  }
  return attr;
}

// An alias is the one place where an encoding stands alone, so the text is parsed as one.
static Attr *parse_encoding(Module *module, const char *text) {
  const char *line = format_string(&module->arena, "#value = %s", text);
  SourceFile file;
  uint32_t defs = module->defs.count;
  uint32_t errors = module->log.error_count;
  if (!add_source_file(&module->log, "<config>", line, strlen(line), &file)) return NULL;
  parse_module(module, &file);
  if (module->log.error_count > errors || module->defs.count != defs + 1) return NULL;
  const Attr *spec = attr_find(module->defs.at[--module->defs.count]->root->attrs, "spec");
  return attr_copy(module, spec);
}

static const char *expected_value(Type type) {
  if (type == TYPE_I1) return "true or false";
  if (type == TYPE_OFFSET) return "an integer that is not negative";
  return type_is_float(type)    ? "a number"
         : type_is_scalar(type) ? "an integer that fits"
                                : "an encoding";
}

static void check_predicates(const Def *def, const char *text, int64_t bits) {
  EACH_ATTR (predicate, attr_items(def->root->attrs, "where")) {
    int64_t arguments[MAX_RELATION_ARGUMENTS] = {0};
    int64_t *next = arguments;
    EACH_ATTR (item, predicate->items) *next++ = item->kind == ATTR_VALUE ? bits : item->integer;
    if (relation_holds(relation_of(predicate), type_of(def, def->root->results[0]), arguments)) {
      continue;
    }
    report_error(&def->module->log, predicate->span.start ? predicate->span : def->root->span,
                 "CONFIG/PREDICATE", "config @%s is %s, which breaks %s", def->name, text,
                 spell_attr(&def->module->arena, def, predicate));
  }
}

// The predicates stay on the def, unprinted, and so hold for a later binding too.
static void define(Def *def, Attr *value) {
  const Attr *where = attr_find(def->root->attrs, "where");
  value->next = where ? attr_copy(def->module, where) : NULL;
  def->root->op = OP_CONFIG_DEF;
  def->root->attrs = value;
}

static void bind_override(Module *module, const char *key, const char *value) {
  Attr *binding = attr_new_string(module, symbol_of(module, key), trimmed(module, value));
  binding->next = (Attr *)module->overrides;
  module->overrides = binding;
}

bool bind_config(Module *module, const char *key, const char *value) {
  if (module->shader) bind_override(module, key, value);
  Def *def = module_find(module, symbol_of(module, key));
  if (!def || (def->root->op != OP_CONFIG_DECL && def->root->op != OP_CONFIG_DEF)) return false;
  Type type = type_of(def, def->root->results[0]);
  const char *text = trimmed(module, value);
  int64_t bits = 0;
  Attr *attr = NULL;
  if (!type_is_scalar(type)) {
    attr = parse_encoding(module, text);
  } else if (parse_scalar(text, type, &bits)) {
    attr = scalar_attr(module, type, bits);
  }
  if (!attr) {
    Text quoted = {.arena = &module->arena};
    text_quote(&quoted, text, strlen(text));
    report_error(&module->log, def->root->span, "CONFIG/VALUE",
                 "config @%s has the type %s, so it takes %s, not %s", def->name,
                 spell_type(&module->arena, def, type), expected_value(type), text_string(&quoted));
    return true;
  }
  attr->key = module_name(module, "value");
  check_predicates(def, text, bits);
  define(def, attr);
  return true;
}

void check_linked_configs(Module *module) {
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    if (def->root->op != OP_CONFIG_DEF || !attr_find(def->root->attrs, "merged")) continue;
    const Attr *rival = attr_find(def->root->attrs, "rival");
    if (rival) {
      report_error(&module->log, rival->span, "LINK/MISMATCH",
                   "config @%s has two values; bind it to settle which", def->name);
      report_related(&module->log, def->root->span, "the other is here");
    }
    const char *text = spell_attr(&module->arena, def, attr_find(def->root->attrs, "value"));
    uint32_t errors = module->log.error_count;
    int64_t bits = 0;
    if (parse_scalar(text, type_of(def, def->root->results[0]), &bits))
      check_predicates(def, text, bits);
    if (module->log.error_count > errors)
      report_related(&module->log, def->root->span, "given here");
  }
}

typedef struct Binder {
  Module *module;
  Arena scratch;
  Table direct, from_json;  // the keys seen
  Text path;                // the key of the JSON member being read
} Binder;

static bool is_first(Binder *b, Table *seen, Name name, Span span) {
  bool is_new = !table_get(seen, (uintptr_t)name);
  table_set(&b->scratch, seen, (uintptr_t)name, 1);
  if (!is_new) {
    report_error(&b->module->log, span, "CONFIG/DUPLICATE", "config @%s is given twice", name);
  }
  return is_new;
}

static void bind_leaf(Binder *b, const Json *leaf) {
  Diagnostics *log = &b->module->log;
  Name name = symbol_of(b->module, text_string(&b->path));
  if (leaf->kind == JSON_NULL || leaf->kind == JSON_ARRAY) {
    report_error(log, leaf->span, "CONFIG/VALUE",
                 "config @%s takes a boolean, a number or a string, not %s", name,
                 leaf->kind == JSON_NULL ? "null" : "an array");
    return;
  }
  if (!is_first(b, &b->from_json, name, leaf->span) || table_get(&b->direct, (uintptr_t)name))
    return;
  uint32_t errors = log->error_count;
  bind_config(b->module, name, leaf->text);
  if (log->error_count > errors) report_related(log, leaf->span, "given here");
}

static void bind_object(Binder *b, const Json *object) {
  uint32_t prefix = b->path.count;
  for (const Json *member = object->items; member; member = member->next) {
    b->path.count = prefix;
    text_format(&b->path, "%s%s", prefix ? "." : "", member->key);
    if (b->path.count > MAX_KEY_LENGTH) {
      report_error(&b->module->log, member->span, "LIMIT/KEY",
                   "this config key is longer than %d bytes", MAX_KEY_LENGTH);
    } else if (member->kind == JSON_OBJECT) {
      bind_object(b, member);
    } else {
      bind_leaf(b, member);
    }
  }
}

static void bind_json(Binder *b, const char *bytes, size_t count) {
  Diagnostics *log = &b->module->log;
  SourceFile file;
  if (!add_source_file(log, "<config>", bytes, count, &file)) return;
  const Json *json = read_json(&b->scratch, log, &file);
  if (json && json->kind == JSON_OBJECT) {
    bind_object(b, json);
  } else if (json) {
    report_error(log, json->span, "CONFIG/VALUE", "expected a JSON object of config values");
  }
}

void bind_configs(Module *module, const ConfigBinding *bindings, size_t count, const char *json,
                  size_t json_length) {
  Binder b = {.module = module, .scratch = {.heap = &module->heap}};
  b.path.arena = &b.scratch;
  for (size_t i = 0; i < count; i++) {
    if (is_first(&b, &b.direct, symbol_of(module, bindings[i].key), (Span){0})) {
      bind_config(module, bindings[i].key, bindings[i].value);
    }
  }
  if (json_length) bind_json(&b, json, json_length);
  arena_release(&b.scratch);
}
