// construct.c: the types and values of constructors.
#include <string.h>

#include "wgsl/calculate.h"
#include "wgsl/checker.h"

enum { MAX_CONSTANT_LANES = 1 << 18 };

_Noreturn static void refuse(Shader *s, const Syntax *node) {
  const char *name = node->op == DATA_VECTOR ? "vec" : node->op == DATA_MATRIX ? "mat" : "array";
  wgsl_refuse_operands(s, node, node->type ? wgsl_type_text(s, node->type) : name);
}

// What all arguments convert to, if any of them is that.
static DataType infer_array(Shader *s, const Syntax *node, uint32_t count) {
  if (!count) refuse(s, node);
  DataType element = node->first->type;
  for (const Syntax *x = node->first; x; x = x->next) {
    if (wgsl_converts(element, x->type)) element = x->type;
  }
  return wgsl_composite(s, DATA_ARRAY, element, count);
}

static DataType infer_numbers(Shader *s, const Syntax *node) {
  bool is_matrix = node->op == DATA_MATRIX;
  DataKind scalar = is_matrix ? DATA_ABSTRACT_FLOAT : DATA_ABSTRACT_INT;
  if (is_matrix && !node->first) refuse(s, node);
  for (const Syntax *x = node->first; x; x = x->next) {
    DataKind own = x->type->scalar;
    if (wgsl_scalar_converts(scalar, own) || (own == DATA_BOOL && !is_matrix)) scalar = own;
  }
  DataType type = wgsl_lanes_of(s, scalar, is_matrix ? node->number / 16 : 1);
  return wgsl_composite(s, node->op, type, node->number % 16);
}

// Whether the one argument has the type's shape, so that its scalars are converted explicitly.
static bool is_conversion(Shader *s, const Syntax *node) {
  DataType given = node->first->type;
  return !node->first->next && node->type->kind <= DATA_MATRIX && given->kind <= DATA_MATRIX &&
         wgsl_with_scalar(s, given, node->type->scalar) == node->type;
}

// What the argument at this position must be; NULL if nothing could be.
static DataType parameter_of(Shader *s, DataType type, uint32_t position, uint32_t count,
                             DataType given) {
  if (type->kind == DATA_VECTOR)
    return given->kind <= DATA_VECTOR ? wgsl_with_scalar(s, given, type->scalar) : NULL;
  if (type->kind == DATA_MATRIX && count == type->lanes) return type->element->element;
  return type->kind > DATA_VECTOR && count == type->count ? wgsl_part(type, position) : NULL;
}

static void convert_arguments(Shader *s, Syntax *node, uint32_t count) {
  DataType type = node->type;
  uint32_t position = 0;
  uint32_t lanes = 0;
  for (Syntax *x = node->first; x; x = x->next) {
    DataType wanted = parameter_of(s, type, position++, count, x->type);
    if (!wanted) refuse(s, node);
    wgsl_convert(s, x, wanted);
    lanes += wanted->lanes;
  }
  if (type->kind == DATA_VECTOR && lanes != 1 && lanes != type->lanes) refuse(s, node);
}

static void evaluate(Shader *s, Syntax *node) {
  DataType type = node->type;
  for (const Syntax *x = node->first; x; x = x->next) {
    if (!x->value) return;
  }
  if (type->lanes > MAX_CONSTANT_LANES) {
    if (!(type->holds & HOLDS_ABSTRACT)) return;
    wgsl_fail(s, node, "LIMIT/CONSTANT", "a constant may hold %d numbers", MAX_CONSTANT_LANES);
  }
  if (!node->first) {
    while (s->zeros.count < type->lanes) list_push(s->arena, s->zeros, 0);
    node->value = s->zeros.at;
    return;
  }
  Calculator c = {.s = s, .node = node, .arena = s->arena};
  int64_t *value = arena_array(s->arena, int64_t, type->lanes);
  uint32_t filled = 0;
  for (const Syntax *x = node->first; x; x = x->next) {
    const Lanes *part = wgsl_lanes(&c, x->type->scalar, x->type->lanes, x->value);
    if (type->kind <= DATA_MATRIX) part = wgsl_cast(&c, part, type->scalar);
    memcpy(value + filled, part->at, part->count * sizeof *value);
    filled += part->count;
  }
  for (; filled < type->lanes; filled++) value[filled] = value[0];
  node->value = value;
}

void wgsl_construct(Shader *s, Syntax *node) {
  uint32_t count = wgsl_count(node->first);
  node->type = node->named;
  if (!node->type)
    node->type = node->op == DATA_ARRAY ? infer_array(s, node, count) : infer_numbers(s, node);
  if (node->type->holds & NOT_CONSTRUCTIBLE) {
    wgsl_fail(s, node, "TYPE/OVERLOAD", "a value of type %s cannot be constructed",
              wgsl_type_text(s, node->type));
  }
  if (count && !is_conversion(s, node)) convert_arguments(s, node, count);
  if (!s->unevaluated) evaluate(s, node);
}
