// attr.c: making, finding and comparing attributes.
#include <string.h>

#include "ir/ir.h"

Attr *attr_new(Module *module, AttrKind kind, const char *key) {
  Attr *attr = arena_new(&module->arena, Attr);
  attr->kind = kind;
  attr->key = key ? module_name(module, key) : NULL;
  return attr;
}

Attr *attr_new_int(Module *module, const char *key, int64_t integer) {
  Attr *attr = attr_new(module, ATTR_INT, key);
  attr->integer = integer;
  return attr;
}

Attr *attr_new_string(Module *module, const char *key, const char *text) {
  Attr *attr = attr_new(module, ATTR_STRING, key);
  attr->text = module_name(module, text);
  attr->length = (uint32_t)strlen(text);
  return attr;
}

Attr *attr_new_word(Module *module, AttrKind kind, const char *key, const char *word) {
  Attr *attr = attr_new(module, kind, key);
  attr->text = module_name(module, word);
  return attr;
}

void prepend_attr(Inst *inst, Attr *attr) {
  attr->next = (Attr *)inst->attrs;
  inst->attrs = attr;
}

void attr_append(Attr **list, Attr *attr) {
  while (*list) list = &(*list)->next;
  *list = attr;
}

Attr *attr_new_mark(Module *module, const char *key) {
  Attr *attr = attr_new_int(module, key, true);
  attr->kind = ATTR_BOOL;
  return attr;
}

APART void attr_append_int(Module *module, Attr **list, const char *key, int64_t integer) {
  attr_append(list, attr_new_int(module, key, integer));
}

APART void attr_append_string(Module *module, Attr **list, const char *key, const char *text) {
  attr_append(list, attr_new_string(module, key, text));
}

APART Attr **attr_append_items(Module *module, Attr **list, AttrKind kind, const char *key) {
  Attr *attr = attr_new(module, kind, key);
  attr_append(list, attr);
  return &attr->items;
}

Attr *attr_take(Attr **list, const char *key) {
  while (*list && (!(*list)->key || strcmp((*list)->key, key) != 0)) list = &(*list)->next;
  Attr *attr = *list;
  if (attr) {
    *list = attr->next;
    attr->next = NULL;
  }
  return attr;
}

Attr *attr_copy(Module *module, const Attr *attr) {
  Attr *copy = arena_new(&module->arena, Attr);
  *copy = *attr;
  copy->next = NULL;
  return copy;
}

Attr *attrs_with(Module *module, const Attr *list, const char *key, Attr *attr) {
  EACH_ATTR (old, list) {
    if (strcmp(old->key, key) != 0) attr_append(&attr, attr_copy(module, old));
  }
  return attr;
}

Attr *attrs_renamed(Module *module, const Attr *list, const char *key, const char *new_key) {
  Attr *copy = NULL;
  for (Attr **end = &copy; list; list = list->next, end = &(*end)->next) {
    *end = attr_copy(module, list);
    if (strcmp(list->key, key) == 0) (*end)->key = module_name(module, new_key);
  }
  return copy;
}

const Attr *attr_find(const Attr *list, const char *key) {
  EACH_ATTR (attr, list) {
    if (attr->key && *attr->key == *key && strcmp(attr->key, key) == 0) return attr;
  }
  return NULL;
}

int64_t attr_int(const Attr *list, const char *key, int64_t absent) {
  const Attr *attr = attr_find(list, key);
  return attr && (attr->kind == ATTR_INT || attr->kind == ATTR_BOOL) ? attr->integer : absent;
}

const char *attr_text(const Attr *list, const char *key) {
  const Attr *attr = attr_find(list, key);
  return attr ? attr->text : NULL;
}

const Attr *attr_items(const Attr *list, const char *key) {
  const Attr *attr = attr_find(list, key);
  return attr ? attr->items : NULL;
}

const char *attr_text_or_blank(const Attr *list, const char *key) {
  const char *text = attr_text(list, key);
  return text ? text : "";
}

bool attr_is(const Attr *list, const char *key, const char *word) {
  return !strcmp(attr_text_or_blank(list, key), word);
}

uint32_t attr_count(const Attr *list) {
  uint32_t count = 0;
  EACH_ATTR (attr, list) count++;
  return count;
}

static bool same_payload(const Attr *left, const Attr *right) {
  switch (left->kind) {
    case ATTR_STRING:
      return left->length == right->length && memcmp(left->text, right->text, left->length) == 0;
    case ATTR_INT:
    case ATTR_FLOAT:
    case ATTR_BOOL: return left->integer == right->integer;
    case ATTR_VALUE:
    case ATTR_TYPE: return left->value == right->value;
    default: return left->text == right->text && attrs_equal(left->items, right->items);
  }
}

double attr_real(const Attr *number) {
  return number->kind == ATTR_FLOAT ? number->real : (double)number->integer;
}

bool attr_equal(const Attr *left, const Attr *right) {
  if (!left || !right) return left == right;
  return left->kind == right->kind && left->key == right->key && same_payload(left, right);
}

bool attrs_equal(const Attr *left, const Attr *right) {
  for (; left && attr_equal(left, right); left = left->next) right = right->next;
  return !left && !right;
}
