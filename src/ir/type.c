// type.c: interned types.
#include <string.h>

#include "ir/ir.h"

static const struct {
  char name[11];
  uint8_t bits;
} kinds[] = {
    [TYPE_NONE] = {"none", 0},
    [TYPE_I1] = {"i1", 1},
    [TYPE_I8] = {"i8", 8},
    [TYPE_I16] = {"i16", 16},
    [TYPE_I32] = {"i32", 32},
    [TYPE_I64] = {"i64", 64},
    [TYPE_INDEX] = {"index", 64},
    [TYPE_OFFSET] = {"offset", 64},
    [TYPE_F8E4M3] = {"f8E4M3", 8},
    [TYPE_F8E5M2] = {"f8E5M2", 8},
    [TYPE_F16] = {"f16", 16},
    [TYPE_BF16] = {"bf16", 16},
    [TYPE_F32] = {"f32", 32},
    [TYPE_F64] = {"f64", 64},
    [TYPE_BUFFER] = {"buffer", 64},
    [TYPE_LABEL] = {"label", 0},
    [TYPE_VECTOR] = {"vector", 0},
    [TYPE_VIEW] = {"view", 0},
    [TYPE_TENSOR] = {"tensor", 0},
    [TYPE_TILE] = {"tile", 0},
    [TYPE_ENCODING] = {"encoding", 0},
};

uint32_t type_bits(Type type) { return type <= TYPE_LABEL ? kinds[type].bits : 0; }

APART const char *type_name(Type type) { return kinds[type <= TYPE_LABEL ? type : 0].name; }

const char *type_kind_name(TypeKind kind) { return kinds[kind].name; }

static uint64_t hash_attrs(uint64_t hash, const Attr *list) {
  EACH_ATTR (attr, list) {
    if (attr->kind == ATTR_INT) hash = hash_word(hash, (uint64_t)attr->integer);
    if (attr->kind == ATTR_VALUE || attr->kind == ATTR_TYPE) hash = hash_word(hash, attr->value);
    if (attr->text) hash = hash_word(hash, hash_bytes(attr->text, strlen(attr->text)));
    hash = hash_attrs(hash + 1, attr->items);
  }
  return hash;
}

static uint64_t hash_type(const TypeInfo *info) {
  uint64_t hash =
      hash_word(hash_word(info->kind, (uint64_t)info->element << 8), (uintptr_t)info->name);
  for (uint32_t i = 0; i < info->rank; i++) {
    hash = hash_word(hash_word(hash, (uint64_t)info->dims[i].extent), info->dims[i].value);
  }
  return hash_attrs(hash, info->attrs);
}

static bool same_type(const TypeInfo *left, const TypeInfo *right) {
  if (left->kind != right->kind || left->element != right->element || left->rank != right->rank ||
      left->alignment != right->alignment || left->name != right->name) {
    return false;
  }
  for (uint32_t i = 0; i < left->rank; i++) {
    Dim a = left->dims[i];
    Dim b = right->dims[i];
    if (a.extent != b.extent || a.value != b.value) return false;
  }
  return attrs_equal(left->attrs, right->attrs);
}

Type type_intern(Module *module, const TypeInfo *info) {
  uint64_t key = hash_type(info);
  for (uint32_t found; (found = table_get(&module->type_table, key)) != 0; key++) {
    if (same_type(module->types.at[found - 1], info)) return found - 1;
  }
  TypeInfo *copy = arena_copy(&module->arena, info, 1, sizeof *info);
  copy->dims = arena_copy(&module->arena, info->dims, info->rank, sizeof(Dim));
  list_push(&module->arena, module->types, copy);
  table_set(&module->arena, &module->type_table, key, module->types.count);
  return module->types.count - 1;
}

APART Value layout_value(const TypeInfo *info) {
  return info->attrs && info->attrs->kind == ATTR_VALUE ? info->attrs->value : 0;
}

APART const TypeInfo *type_info(const Module *module, Type type) { return module->types.at[type]; }

Type type_vector(Module *module, Type element, uint32_t lanes) {
  Dim dim = {.extent = lanes};
  return type_intern(module,
                     &(TypeInfo){.kind = TYPE_VECTOR, .element = element, .rank = 1, .dims = &dim});
}

Type type_substitute(Module *module, Type type, Value (*replace)(void *data, Value value),
                     void *data) {
  if (type <= TYPE_LABEL) return type;
  TypeInfo info = *type_info(module, type);
  Dim dims[MAX_RANK];
  for (uint32_t i = 0; i < info.rank; i++) {
    dims[i] = info.dims[i];
    if (dims[i].value) dims[i].value = replace(data, dims[i].value);
  }
  info.dims = dims;
  if (layout_value(&info)) {
    Attr *layout = attr_copy(module, info.attrs);
    layout->value = replace(data, layout->value);
    info.attrs = layout;
  }
  return type_intern(module, &info);
}

Type type_element(const Module *module, Type type) {
  if (type <= TYPE_LABEL) return type;
  Type element = type_info(module, type)->element;
  return element ? element : type;
}

uint32_t type_lanes(const Module *module, Type type) {
  const TypeInfo *info = type_info(module, type);
  return info->rank ? (uint32_t)info->dims[0].extent : 0;
}
