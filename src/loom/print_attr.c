// print_attr.c: values, types and attributes as text.
#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "loom/printer.h"

Text *output(Printer *p) {
  if (p->wants_space) text_byte(p->out, ' ');
  p->wants_space = false;
  return p->out;
}

void put(Printer *p, const char *text) { text_put(output(p), text); }
void put_integer(Printer *p, int64_t integer) { text_format(output(p), "%" PRId64, integer); }

void put_comma(Printer *p, uint32_t index) {
  if (index) put(p, ", ");
}

// ---- Values ----

static uint64_t hash_text(const char *text) { return hash_bytes(text, strlen(text)); }

// Names from source are right as they are, shadowing included. Those in the core may repeat.
static bool keeps_names(const Printer *p) { return !op_is_core(p->def->root->op); }

void start_naming(Printer *p) {
  p->names = arena_array(&p->scratch, const char *, p->def->values.count);
  p->taken = (Table){0};
  p->next_number = 0;
  for (Value value = 1; keeps_names(p) && value < p->def->values.count; value++) {
    Name name = p->names[value] = p->def->values.at[value].name;
    if (name) table_set(&p->scratch, &p->taken, hash_text(name), 1);
  }
}

// Gives `stem` with only the characters that a value's name may have.
static const char *clean_name(Printer *p, const char *stem) {
  Text text = {.arena = &p->scratch};
  text_format(&text, "%%%s", stem);
  for (char *at; *(at = text.at + lex(text_string(&text), false).text.count);) *at = '_';
  return text.at + 1;
}

static const char *choose_name(Printer *p, Name wanted) {
  // Every lane and every inlined copy repeats its name, so a very long one gives way to a number.
  enum { MAX_NAME_BYTES = 256 };
  size_t length = 0;
  while (wanted && wanted[length] && length <= MAX_NAME_BYTES) length++;
  const char *stem = length && length <= MAX_NAME_BYTES ? clean_name(p, wanted) : NULL;
  uint32_t suffix = stem ? table_get(&p->taken, hash_text(stem)) : 0;
  Text name = {.arena = &p->scratch};
  do {
    name.count = 0;
    if (!stem) {
      text_format(&name, "%u", p->next_number++);
    } else if (suffix++) {
      text_format(&name, "%s_%u", stem, suffix);
    } else {
      text_put(&name, stem);
    }
  } while (table_get(&p->taken, hash_text(text_string(&name))));
  table_set(&p->scratch, &p->taken, hash_text(name.at), 1);
  if (stem) table_set(&p->scratch, &p->taken, hash_text(stem), suffix);
  return name.at;
}

void put_value(Printer *p, Value value) {
  const ValueInfo *info = value < p->def->values.count ? &p->def->values.at[value] : NULL;
  if (info && info->is_literal) {
    put_integer(p, info->facts.min);
    return;
  }
  const char *name = info ? info->name : NULL;
  if (info && p->names) {
    if (!p->names[value]) p->names[value] = choose_name(p, name);
    name = p->names[value];
  }
  put(p, "%");
  if (name) {
    put(p, name);
  } else {
    put_integer(p, value);
  }
}

void put_values(Printer *p, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    put_comma(p, i);
    put_value(p, values.at[i]);
  }
}

// ---- Types ----

static void put_enclosed(Printer *p, const char *open, const Attr *items, const char *close) {
  put(p, open);
  put_items(p, items);
  put(p, close);
}

static void put_dim(Printer *p, Dim dim) {
  if (!dim.value) {
    put_integer(p, dim.extent);
    return;
  }
  put(p, "[");
  put_value(p, dim.value);
  put(p, "]");
}

static void put_shaped(Printer *p, const TypeInfo *info) {
  put(p, type_kind_name(info->kind));
  put(p, "<");
  for (uint32_t i = 0; i < info->rank; i++) {
    put_dim(p, info->dims[i]);
    put(p, "x");
  }
  put(p, type_name(info->element));
  if (info->attrs) put_enclosed(p, ", ", info->attrs, "");
  if (info->alignment) text_format(p->out, ", align(%u)", info->alignment);
  put(p, ">");
}

static void put_opaque(Printer *p, const TypeInfo *info) {
  if (!info->name) {
    put_enclosed(p, "(", info->attrs->items, ") -> ");
    put_enclosed(p, "(", info->attrs->next->items, ")");
    return;
  }
  put(p, info->name);
  if (info->attrs) put_enclosed(p, "<", info->attrs, ">");
  if (!info->rank) return;
  put(p, "<");
  put_dim(p, info->dims[0]);
  put(p, ">");
}

static void put_type(Printer *p, Type type) {
  const TypeInfo *info = type_info(p->def->module, type);
  if (type <= TYPE_LABEL) {
    put(p, type_name(type));
  } else if (info->kind == TYPE_ENCODING) {
    put(p, "encoding");
    if (info->name) text_format(p->out, "<%s>", info->name);
  } else if (info->kind == TYPE_OPAQUE) {
    put_opaque(p, info);
  } else {
    put_shaped(p, info);
  }
}

void put_type_of(Printer *p, Value value) { put_type(p, type_of(p->def, value)); }

// ---- Attributes ----

static void put_item(Printer *p, const Attr *item, const char *equals) {
  if (item->key) text_format(output(p), "%s%s", item->key, equals);
  put_attr(p, item);
}

void put_items(Printer *p, const Attr *items) {
  EACH_ATTR (item, items) {
    put_item(p, item, " = ");
    if (item->next) put(p, ", ");
  }
}

// Gives the hash of what it printed.
static uint64_t spell_encoding(Printer *p, const Attr *encoding) {
  uint32_t start = output(p)->count;
  text_format(p->out, "#%s", encoding->text);
  EACH_ATTR (item, encoding->items) {
    put(p, item == encoding->items ? "<" : ", ");
    put_item(p, item, "=");
  }
  if (encoding->items) put(p, ">");
  return hash_bytes(p->out->at + start, p->out->count - start);
}

static void put_encoding(Printer *p, const Attr *encoding) {
  uint32_t start = output(p)->count;
  uint64_t key = spell_encoding(p, encoding);
  uint32_t alias = p->aliases.count ? table_get(&p->alias_of, key) : 0;
  if (!alias) return;
  p->out->count = start;
  text_format(p->out, "#%s", p->aliases.at[alias - 1]);
}

void print_alias(Printer *p, Name name, const Attr *spec) {
  if (table_get(&p->alias_names, (uintptr_t)name)) return;
  table_set(&p->arena, &p->alias_names, (uintptr_t)name, 1);
  start_line(p);
  text_format(p->out, "#%s = ", name);
  uint64_t key = spell_encoding(p, spec);
  list_push(&p->arena, p->aliases, name);
  if (!table_get(&p->alias_of, key)) table_set(&p->arena, &p->alias_of, key, p->aliases.count);
}

static void put_call(Printer *p, const Attr *call) {
  put(p, call->text);
  if (strcmp(call->text, "bytes") != 0) {
    put_enclosed(p, "(", call->items, ")");
    return;
  }
  put(p, "(\"");
  for (uint32_t i = 0; i < call->items->length; i++) {
    text_format(p->out, "%02x", (uint8_t)call->items->text[i]);
  }
  put(p, "\")");
}

static void put_int_attr(Printer *p, const Attr *attr) {
  if (attr->length) {
    text_format(output(p), "0x%0*" PRIx64, (int)attr->length, (uint64_t)attr->integer);
  } else {
    put_integer(p, attr->integer);
  }
}

void put_attr(Printer *p, const Attr *attr) {
  switch (attr->kind) {
    case ATTR_INT: put_int_attr(p, attr); break;
    case ATTR_FLOAT: print_float(attr->real, TYPE_F64, output(p)); break;
    case ATTR_BOOL: put(p, attr->integer ? "true" : "false"); break;
    case ATTR_STRING: text_quote(output(p), attr->text, attr->length); break;
    case ATTR_WORD: put(p, attr->text); break;
    case ATTR_SYMBOL: text_format(output(p), "@%s", attr->text); break;
    case ATTR_VALUE: put_value(p, attr->value); break;
    case ATTR_TYPE: put_type(p, attr->type); break;
    case ATTR_LIST: put_enclosed(p, "[", attr->items, "]"); break;
    case ATTR_DICT: put_enclosed(p, "{", attr->items, "}"); break;
    case ATTR_ENCODING: put_encoding(p, attr); break;
    case ATTR_CALL: put_call(p, attr); break;
  }
}

void print_type(const Def *def, Type type, Text *out) {
  put_type(&(Printer){.out = out, .def = def}, type);
}

void print_attr(const Def *def, const Attr *attr, Text *out) {
  put_attr(&(Printer){.out = out, .def = def}, attr);
}

const char *spell_type(Arena *arena, const Def *def, Type type) {
  Text text = {.arena = arena};
  print_type(def, type, &text);
  return text_string(&text);
}

const char *spell_attr(Arena *arena, const Def *def, const Attr *attr) {
  Text text = {.arena = arena};
  print_attr(def, attr, &text);
  return text_string(&text);
}

void json_type_text(Text *json, const char *key, const Def *def, Type type) {
  json_string(json, key, spell_type(json->arena, def, type));
}
