// verify_shapes.c: the arithmetic of widths, extents and positions.
//
// A dynamic extent agrees with anything. Expansion asks again once it knows those of vectors.
#include <inttypes.h>
#include <string.h>

#include "loom/verifier.h"

// Far above any real count, and low enough for sums and small multiples.
#define HUGE_COUNT (INT64_C(1) << 40)

APART static int64_t extent(const TypeInfo *type, uint32_t axis) {
  Dim dim = type->dims[axis];
  return dim.value ? UNKNOWN : least(dim.extent, HUGE_COUNT);
}

static int64_t times(int64_t a, int64_t b) {
  if (a < 0 || b < 0) return UNKNOWN;
  return b != 0 && a > HUGE_COUNT / b ? HUGE_COUNT : a * b;
}

static bool agree(int64_t a, int64_t b) { return a < 0 || b < 0 || a == b; }

int64_t element_count(const TypeInfo *type) {
  int64_t count = 1;
  for (uint32_t axis = 0; axis < type->rank; axis++) count = times(count, extent(type, axis));
  return count;
}

APART static const TypeInfo *operand(const Verifier *v, uint32_t i) {
  return checked_type(v, v->operands[i]);
}
APART static const TypeInfo *result(const Verifier *v) { return checked_type(v, v->results[0]); }
static uint32_t element_bits(const Verifier *v, Type type) {
  return type_bits(element_of(v, type));
}

static int64_t total_bits(const Verifier *v, Type type) {
  return times(element_count(checked_type(v, type)), element_bits(v, type));
}

static bool reject_pair(Verifier *v, const char *expected, Type from, Type to) {
  return reject(v, "TYPE/SHAPE", "expects %s, found %s and %s", expected, show_type(v, from),
                show_type(v, to));
}

static bool expect_of_cast(Verifier *v, bool holds, const char *expected) {
  return holds || reject_pair(v, expected, v->operands[0], v->results[0]);
}

static bool expect_rank(Verifier *v, Type type, uint32_t rank) {
  return checked_type(v, type)->rank == rank ||
         reject(v, "TYPE/SHAPE", "expects rank %u, found %s", rank, show_type(v, type));
}

// A shape that an op implies for one of its types.
typedef struct Shape {
  uint32_t rank;
  int64_t *extents;
} Shape;

static Shape shape_of(Verifier *v, const TypeInfo *type, uint32_t first_axis) {
  Shape shape = {type->rank - first_axis, arena_array(v->scratch, int64_t, type->rank)};
  for (uint32_t i = 0; i < shape.rank; i++) shape.extents[i] = extent(type, first_axis + i);
  return shape;
}

static bool expect_shape(Verifier *v, Type type, Shape shape) {
  const TypeInfo *info = checked_type(v, type);
  bool fits = info->rank == shape.rank;
  for (uint32_t i = 0; fits && i < shape.rank; i++) fits = agree(extent(info, i), shape.extents[i]);
  if (fits) return true;
  Text text = {.arena = v->scratch};
  for (uint32_t i = 0; i < shape.rank; i++) {
    text_put(&text, i ? "x" : "the shape ");
    text_put(&text, shape.extents[i] < 0 ? "?" : show(v, "%" PRId64, shape.extents[i]));
  }
  return reject(v, "TYPE/SHAPE", "expects %s, found %s",
                shape.rank ? text_string(&text) : "a scalar", show_type(v, type));
}

// That `wide` is `narrow` with one axis `factor` times as long.
static bool expect_stretched(Verifier *v, Type wide, Type narrow, int64_t axis, int64_t factor) {
  Shape shape = shape_of(v, checked_type(v, narrow), 0);
  shape.extents[axis] = times(shape.extents[axis], factor);
  return expect_shape(v, wide, shape);
}

static bool expect_lanes(Verifier *v, const char *noun, uint32_t found) {
  int64_t lanes = element_count(result(v));
  return agree(lanes, found) || reject_count(v, noun, lanes, found);
}

static bool check_axis(Verifier *v, const Attr *axis) {
  return check_range(v, axis, 0, (int64_t)operand(v, 0)->rank - 1);
}

// ---- Elements ----

static bool check_resize(Verifier *v, bool widens) {
  uint32_t from = element_bits(v, v->operands[0]);
  uint32_t to = element_bits(v, v->results[0]);
  return (widens ? to > from : to < from) ||
         reject(v, "TYPE/MISMATCH", "expects a result %s than %s, found %s",
                widens ? "wider" : "narrower", show_type(v, v->operands[0]),
                show_type(v, v->results[0]));
}

static bool check_same_bits(Verifier *v) {
  return expect_of_cast(v, agree(total_bits(v, v->operands[0]), total_bits(v, v->results[0])),
                        "the same number of bits on both sides");
}

// Expansion judges a layout that is a value.
static bool may_be_dense(const TypeInfo *view) { return !view->attrs || layout_value(view); }

static bool check_field(Verifier *v, Type whole, Type field) {
  int64_t bits = element_bits(v, whole);
  int64_t field_bits = element_bits(v, field);
  const Attr *width = attr_of(v, "width");
  return check_range(v, width, 1, least(field_bits, bits)) &&
         check_range(v, attr_of(v, "offset"), 0, bits - width->integer);
}

static bool check_packing(Verifier *v, Type fields, Type stream) {
  const Attr *width = attr_of(v, "width");
  if (!check_range(v, width, 1, element_bits(v, fields))) return false;
  int64_t bits = times(element_count(checked_type(v, fields)), width->integer);
  return agree(bits, total_bits(v, stream)) ||
         reject(v, "TYPE/SHAPE", "expects %" PRId64 " packed bits for %s, found %s", bits,
                show_type(v, fields), show_type(v, stream));
}

// That these operands suit the kind, which is for integers or for floats.
static bool check_combiner(Verifier *v, uint32_t first, uint32_t count) {
  Combiner combiner = (Combiner)v->inst->kind;
  if (combiner == COMBINE_EXCHANGE) return true;
  bool wants_float = op_form(combiner) == FORM_FLOAT_BINARY;
  for (uint32_t i = first; i < first + count; i++) {
    if (type_is_float(element_of(v, v->operands[i])) != wants_float) {
      return reject(v, "TYPE/MISMATCH", "expects %s for %s, found %s",
                    wants_float ? "floats" : "integers", op_spelling(combiner) + 2,
                    show_type(v, v->operands[i]));
    }
  }
  return true;
}

// ---- Positions ----

// The operands after `base` that give a position in it.
static Values indices_after(const Verifier *v, uint32_t base) {
  uint32_t end = base + 1;
  while (end < v->inst->operand_count && v->operands[end] == TYPE_INDEX) end++;
  return (Values){v->inst->operands + base + 1, end - base - 1};
}

// Why a block of `part`'s shape, on the last axes, cannot lie at `indices` in `whole`; or NULL.
static const char *overrun(Verifier *v, Type whole, Values indices, const TypeInfo *part) {
  const TypeInfo *info = checked_type(v, whole);
  for (uint32_t axis = 0; axis < indices.count; axis++) {
    const ValueInfo *index = &v->def->values.at[indices.at[axis]];
    int64_t start = index->is_literal ? index->facts.min : 0;
    uint32_t later = indices.count - axis;
    int64_t length = later <= part->rank ? extent(part, part->rank - later) : 1;
    int64_t limit = extent(info, axis);
    if (start < 0 || (limit >= 0 && start > limit - most(length, 0))) {
      return show(v, "reaches outside axis %u of %s", axis, show_type(v, whole));
    }
  }
  return NULL;
}

static bool expect_inside(Verifier *v, uint32_t base, const TypeInfo *part) {
  const char *fault = overrun(v, v->operands[base], indices_after(v, base), part);
  return !fault || reject(v, "TYPE/BOUNDS", "%s", fault);
}

static bool reject_indices(Verifier *v, uint32_t base, const char *bound) {
  return reject(v, "TYPE/COUNT", "expects %s index for each axis of %s, found %u", bound,
                show_type(v, v->operands[base]), indices_after(v, base).count);
}

static bool expect_full_indices(Verifier *v, uint32_t base) {
  return indices_after(v, base).count == operand(v, base)->rank || reject_indices(v, base, "one");
}

static bool check_part(Verifier *v, uint32_t base, Type part) {
  uint32_t count = indices_after(v, base).count;
  if (count > operand(v, base)->rank) return reject_indices(v, base, "at most one");
  return expect_shape(v, part, shape_of(v, operand(v, base), count)) &&
         expect_inside(v, base, checked_type(v, TYPE_INDEX));
}

static bool check_block_access(Verifier *v, uint32_t base, Type value, bool is_masked) {
  if (!expect_full_indices(v, base)) return false;
  if (checked_type(v, value)->rank > operand(v, base)->rank) {
    return reject_pair(v, "a view of at least the vector's rank", v->operands[base], value);
  }
  if (v->inst->op == OP_VECTOR_LOAD_EXPAND || v->inst->op == OP_VECTOR_STORE_COMPRESS) {
    return expect_rank(v, value, 1);
  }
  // Only a warning, because the access may never run and is harmless if it does.
  const char *fault =
      is_masked ? NULL
                : overrun(v, v->operands[base], indices_after(v, base), checked_type(v, value));
  if (fault) {
    report_warning(&v->module->log, v->inst->span, "TYPE/BOUNDS", "%s %s", show_op(v), fault);
  }
  return true;
}

static bool check_lane_access(Verifier *v, uint32_t base) {
  return expect_full_indices(v, base) &&
         (operand(v, base)->rank > 0 ||
          reject(v, "TYPE/SHAPE", "expects a view with an axis for the offsets, found %s",
                 show_type(v, v->operands[base])));
}

static bool check_access(Verifier *v, const AccessForm *form) {
  if (form->core_op == OP_ATOMIC_RMW && !check_combiner(v, 0, 1)) return false;
  if (form->has_offsets) return check_lane_access(v, form->values);
  return check_block_access(v, form->values, form->values ? v->operands[0] : v->results[0],
                            form->has_mask);
}

// ---- Rearrangements ----

static bool check_broadcast(Verifier *v) {
  const TypeInfo *from = operand(v, 0);
  const TypeInfo *to = result(v);
  bool fits = from->rank <= to->rank;
  for (uint32_t i = 0; fits && i < from->rank; i++) {
    fits = extent(from, i) == 1 || agree(extent(from, i), extent(to, to->rank - from->rank + i));
  }
  return expect_of_cast(v, fits, "each source extent to be 1 or that of the result's last axes");
}

static bool check_concat(Verifier *v) {
  const Attr *axis = attr_of(v, "axis");
  if (!check_axis(v, axis) || !expect_rank(v, v->results[0], operand(v, 0)->rank)) return false;
  Shape shape = shape_of(v, result(v), 0);
  shape.extents[axis->integer] = UNKNOWN;
  int64_t sum = 0;
  for (uint32_t i = 0; i < v->inst->operand_count; i++) {
    if (!expect_shape(v, v->operands[i], shape)) return false;
    int64_t length = extent(operand(v, i), (uint32_t)axis->integer);
    sum = sum < 0 || length < 0 ? UNKNOWN : least(sum + length, HUGE_COUNT);
  }
  shape.extents[axis->integer] = sum;
  return expect_shape(v, v->results[0], shape);
}

// Marks the axes that a list names. NULL after a fault.
static const bool *mark_axes(Verifier *v, const Attr *axes) {
  bool *marks = arena_array(v->scratch, bool, operand(v, 0)->rank);
  EACH_ATTR (axis, axes) {
    if (!check_axis(v, axis)) return NULL;
    if (marks[axis->integer]) {
      reject_attr(v, axis, "each axis once");
      return NULL;
    }
    marks[axis->integer] = true;
  }
  return marks;
}

static bool check_transpose(Verifier *v) {
  const Attr *axes = items_of(v->inst, "permutation");
  Shape shape = shape_of(v, operand(v, 0), 0);
  if (attr_count(axes) != shape.rank) {
    return reject_count(v, "axis number", shape.rank, attr_count(axes));
  }
  if (!mark_axes(v, axes)) return false;
  int64_t *next = shape.extents;
  EACH_ATTR (axis, axes) *next++ = extent(operand(v, 0), (uint32_t)axis->integer);
  return expect_shape(v, v->results[0], shape);
}

static bool check_reduced_axes(Verifier *v) {
  const bool *reduced = mark_axes(v, items_of(v->inst, "axes"));
  if (!reduced) return false;
  Shape shape = shape_of(v, operand(v, 0), 0);
  shape.rank = 0;
  for (uint32_t axis = 0; axis < operand(v, 0)->rank; axis++) {
    if (!reduced[axis]) shape.extents[shape.rank++] = extent(operand(v, 0), axis);
  }
  return expect_shape(v, v->results[0], shape);
}

static bool check_lane_numbers(Verifier *v, const Attr *list) {
  int64_t lanes = element_count(operand(v, 0));
  EACH_ATTR (lane, list) {
    if (lanes >= 0 && !check_range(v, lane, 0, lanes - 1)) return false;
  }
  return true;
}

static bool check_quantize(Verifier *v) {
  uint32_t bits = element_bits(v, v->results[0]);
  return expect_rank(v, v->operands[1], 1) &&
         (bits > 32 || element_count(operand(v, 1)) < INT64_C(1) << bits ||
          reject_pair(v, "a result that can count the thresholds", v->operands[1], v->results[0]));
}

static bool check_payloads(Verifier *v, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (operand(v, i)->rank && !expect_rank(v, v->operands[i], 1)) return false;
  }
  return true;
}

// ---- Choosing the check ----

static bool check_by_op(Verifier *v) {
  switch (v->inst->op) {
    case OP_VECTOR_EMPTY:
      return agree(element_count(result(v)), 0) ||
             reject(v, "TYPE/SHAPE", "expects no lanes, found %s", show_type(v, v->results[0]));
    case OP_VECTOR_BROADCAST: return check_broadcast(v);
    case OP_VECTOR_REFINE:
    case OP_VIEW_REFINE: return expect_shape(v, v->results[0], shape_of(v, operand(v, 0), 0));
    case OP_VIEW_BITCAST:
      return expect_of_cast(v, may_be_dense(operand(v, 0)) && may_be_dense(result(v)),
                            "dense views") &&
             check_same_bits(v);
    case OP_VECTOR_BITPACK: return check_packing(v, v->operands[0], v->results[0]);
    case OP_VECTOR_BITUNPACKU:
    case OP_VECTOR_BITUNPACKS: return check_packing(v, v->results[0], v->operands[0]);
    case OP_ATOMIC_RMW: return check_combiner(v, 2, 1);
    case OP_WORKGROUP_REDUCE:
    case OP_WORKGROUP_SCAN:
    case OP_SUBGROUP_REDUCE:
    case OP_SUBGROUP_SCAN: return check_combiner(v, 0, 1);
    default: return true;
  }
}

bool check_shapes(Verifier *v) {
  const Inst *inst = v->inst;
  const Type *in = v->operands;
  const Type *out = v->results;
  switch (op_form(inst->op)) {
    case FORM_INT_WIDEN:
    case FORM_FLOAT_WIDEN: return check_resize(v, true);
    case FORM_INT_NARROW:
    case FORM_FLOAT_NARROW: return check_resize(v, false);
    case FORM_BITCAST: return check_same_bits(v);
    case FORM_INDEX_CAST:
      return type_is_address(element_of(v, in[0])) || type_is_address(element_of(v, out[0])) ||
             reject(v, "TYPE/MISMATCH", "expects index or offset on one side, found %s and %s",
                    show_type(v, in[0]), show_type(v, out[0]));
    case FORM_BITFIELD_EXTRACT: return check_field(v, in[0], out[0]);
    case FORM_BITFIELD_INSERT: return check_field(v, in[1], in[0]);
    case FORM_CONSTANT_LIST: return expect_lanes(v, "number", attr_count(items_of(inst, "values")));
    case FORM_FROM_ELEMENTS: return expect_lanes(v, "operand", inst->operand_count);
    case FORM_EXTRACT: return check_part(v, 0, out[0]);
    case FORM_INSERT: return check_part(v, 1, in[0]);
    case FORM_SLICE:
      return expect_full_indices(v, 0) && expect_rank(v, out[0], operand(v, 0)->rank) &&
             expect_inside(v, 0, result(v));
    case FORM_CONCAT: return check_concat(v);
    case FORM_TRANSPOSE: return check_transpose(v);
    case FORM_SHUFFLE:
      return expect_rank(v, in[0], 1) &&
             expect_lanes(v, "lane number", attr_count(items_of(inst, "lanes"))) &&
             check_lane_numbers(v, items_of(inst, "lanes"));
    case FORM_INTERLEAVE:
      return check_axis(v, attr_of(v, "axis")) &&
             expect_stretched(v, out[0], in[0], attr_of(v, "axis")->integer, 2);
    case FORM_DEINTERLEAVE:
      return check_axis(v, attr_of(v, "axis")) && expect_rank(v, out[0], operand(v, 0)->rank) &&
             expect_stretched(v, in[0], out[0], attr_of(v, "axis")->integer, 2);
    case FORM_TABLE_LOOKUP: return expect_rank(v, in[0], 1);
    case FORM_TABLE_QUANTIZE: return check_quantize(v);
    case FORM_REDUCE: return check_combiner(v, 0, 1);
    case FORM_REDUCE_AXES: return check_combiner(v, 0, 1) && check_reduced_axes(v);
    case FORM_DOT2F: return expect_stretched(v, in[0], in[2], result(v)->rank - 1, 2);
    case FORM_DOT4I: return expect_stretched(v, in[0], in[2], result(v)->rank - 1, 4);
    case FORM_TRANSFORM: {
      int64_t length = extent(result(v), result(v)->rank - 1);
      return length < 0 || is_power_of_two(length) ||
             reject(v, "TYPE/SHAPE", "expects a last extent that is a power of two, found %s",
                    show_type(v, out[0]));
    }
    case FORM_WORKGROUP_REDUCE:
    case FORM_COLLECTIVE:
      return check_payloads(v, inst->operand_count) && check_combiner(v, 0, inst->operand_count);
    case FORM_SUBGROUP_SHUFFLE:
    case FORM_BROADCAST:
    case FORM_BROADCAST_FIRST: return check_payloads(v, 1);
    case FORM_SUBVIEW:
      return expect_full_indices(v, 0) && expect_rank(v, out[0], operand(v, 0)->rank);
    case FORM_PREFETCH:
    case FORM_FRAGMENT_LOAD: return expect_full_indices(v, 0);
    case FORM_FRAGMENT_STORE: return expect_full_indices(v, 1);
    default: return access_form(inst->op) ? check_access(v, access_form(inst->op)) : check_by_op(v);
  }
}

// ---- Types by themselves ----

static bool reject_type(Verifier *v, Type type, const char *expected) {
  return reject(v, "TYPE/INVALID", "has the type %s, which needs %s", show_type(v, type), expected);
}

static bool check_layout(Verifier *v, Type type, const Attr *layout) {
  uint32_t strides = 0;
  if (layout->kind == ATTR_VALUE) {
    const TypeInfo *info = checked_type(v, value_type(v, layout->value));
    if (info->kind != TYPE_ENCODING || (info->name && strcmp(info->name, "transform") == 0)) {
      return reject_type(v, type, show(v, "%s to be a layout", show_value(v, layout->value)));
    }
    const Inst *strided = match_op(v->def, layout->value, OP_ENCODING_LAYOUT_STRIDED);
    if (!strided) return true;
    strides = strided->operand_count;
  } else {
    if (strcmp(layout->text, "encoding.layout.strided") != 0) return true;
    const Attr *list = attr_find(layout->items, "strides");
    if (!list || list->kind != ATTR_LIST) return reject_type(v, type, "a list of strides");
    EACH_ATTR (stride, list->items) {
      if (stride->kind != ATTR_INT || stride->integer < 0) {
        return reject_type(v, type, "strides that are integers and not negative");
      }
      strides++;
    }
  }
  return strides == checked_type(v, type)->rank || reject_type(v, type, "one stride for each axis");
}

bool check_type(Verifier *v, Type type) {
  const TypeInfo *info = checked_type(v, type);
  for (uint32_t axis = 0; axis < info->rank; axis++) {
    Value value = info->dims[axis].value;
    if (value && value_type(v, value) != TYPE_INDEX) {
      return reject_type(v, type,
                         show(v, "%s to be an index, not %s", show_value(v, value),
                              show_type(v, value_type(v, value))));
    }
  }
  return !info->element || !info->attrs || check_layout(v, type, info->attrs);
}
