// convert.c: the automatic conversion of abstract values.
#include <string.h>

#include "wgsl/calculate.h"
#include "wgsl/checker.h"

bool wgsl_scalar_converts(DataKind from, DataKind to) {
  return from == to || (wgsl_is_abstract(from) && to > from);
}

bool wgsl_converts(DataType from, DataType to) {
  if (from == to) return true;
  if (!from || !to || !(from->holds & HOLDS_ABSTRACT)) return false;
  if (from->kind < DATA_VECTOR) return to->kind < DATA_VECTOR && to->kind > from->kind;
  if (from->kind != to->kind || from->count != to->count) return false;
  if (from->kind != DATA_STRUCT) return wgsl_converts(from->element, to->element);
  // Only the results of frexp and modf can be abstract.
  return !to->origin && from->members[1].name == to->members[1].name &&
         wgsl_converts(from->members[0].type, to->members[0].type);
}

DataType wgsl_with_scalar(Shader *s, DataType type, DataKind scalar) {
  if (type->kind < DATA_VECTOR) return wgsl_scalar(s, scalar);
  return wgsl_composite(s, type->kind, wgsl_with_scalar(s, type->element, scalar), type->count);
}

DataType wgsl_concrete(Shader *s, DataType type) {
  if (!type || !(type->holds & HOLDS_ABSTRACT)) return type;
  // Each abstract scalar stands just before its concrete one.
  if (type->kind < DATA_VECTOR) return wgsl_scalar(s, type->kind + 1);
  if (type->kind != DATA_STRUCT)
    return wgsl_composite(s, type->kind, wgsl_concrete(s, type->element), type->count);
  DataType first = wgsl_concrete(s, type->members[0].type);
  return wgsl_builtin_struct(s, type->name + strlen("__"), first,
                             wgsl_concrete(s, type->members[1].type));
}

static void convert_lanes(Calculator *c, const int64_t *bits, DataType from, DataType to,
                          int64_t *out) {
  if (from->scalar) {
    const Lanes *x = wgsl_cast(c, wgsl_lanes(c, from->scalar, from->lanes, bits), to->scalar);
    memcpy(out, x->at, x->count * sizeof *out);
    return;
  }
  for (uint32_t i = 0; i < from->count; i++) {
    DataType part = wgsl_part(from, i);
    convert_lanes(c, bits, part, wgsl_part(to, i), out);
    bits += part->lanes;
    out += part->lanes;
  }
}

void wgsl_convert(Shader *s, Syntax *node, DataType to) {
  if (node->type == to) return;
  if (!wgsl_converts(node->type, to)) wgsl_mismatch(s, node, wgsl_type_text(s, to));
  // A table is converted once, however often it is named.
  Syntax *table = node->kind == SYNTAX_NAME && to->kind == DATA_ARRAY ? node->target : NULL;
  if (table && table->third && table->third->type == to) {
    node->value = table->third->value;
  } else if (node->value) {
    int64_t *value = arena_array(s->arena, int64_t, to->lanes);
    Calculator c = {.s = s, .node = node, .arena = s->arena};
    convert_lanes(&c, node->value, node->type, to, value);
    node->value = value;
    // What is never evaluated is not held to the range of its type.
    if (table && !s->unevaluated) table->third = node;
  }
  node->type = to;
}
