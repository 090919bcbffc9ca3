// reduction.c: folding lanes together: reductions and dot products, always in lane order.
#include "expand/expander.h"
#include "ir/kinds.h"

static void start_from(Expander *x, Bundle *result, const Bundle *initial) {
  for (uint32_t i = 0; i < result->count; i++) result->parts[i] = lane_of(x, initial, i);
}

static void expand_reduce(Expander *x, const Step *s) {
  const TypeInfo *shape = info_of(x, s->in[0]);
  const Attr *axes = attr_find(s->inst->attrs, "axes");
  uint32_t folded = axes ? 0 : UINT32_MAX;
  EACH_ATTR (axis, axes ? axes->items : NULL) folded |= 1U << axis->integer;
  start_from(x, s->out[0], s->in[1]);
  for (uint32_t lane = 0; lane < s->in[0]->count; lane++) {
    uint32_t kept = 0;
    for (uint32_t axis = 0; axis < shape->rank; axis++) {
      if (folded >> axis & 1) continue;
      kept = kept * (uint32_t)shape->dims[axis].extent + lane_coordinate(shape, lane, axis);
    }
    Value *total = &s->out[0]->parts[kept];
    *total = combine_parts(x, (Op)s->inst->kind, *total, s->in[0]->parts[lane]);
  }
}

// The nth number that one side of a dot product holds, in the accumulator's type.
static Value factor(Expander *x, const Step *s, uint32_t side, uint32_t nth) {
  Values lanes = parts_of(s->in[side]);
  bool marked = s->inst->kind & (side ? DOT_RIGHT : DOT_LEFT);
  switch (s->inst->op) {
    case OP_VECTOR_DOT4I: return resize_integer(x, lanes.at[nth], TYPE_I32, !marked);
    case OP_VECTOR_DOT8I4: return extract_bits(x, lanes, nth * 4, 4, TYPE_I32, !marked);
    case OP_VECTOR_DOT4F8: {
      Value byte = extract_bits(x, lanes, nth * 8, 8, TYPE_I8, false);
      Value real = build_cast(&x->b, OP_BITCAST, marked ? TYPE_F8E5M2 : TYPE_F8E4M3, byte);
      return resize_float(x, real, TYPE_F32);
    }
    default: return resize_float(x, lanes.at[nth], bundle_element(x, s->out[0]));
  }
}

// Each lane of the result takes in `group` products.
static void expand_dot(Expander *x, const Step *s, uint32_t group) {
  Builder *b = &x->b;
  start_from(x, s->out[0], s->in[2]);
  for (uint32_t nth = 0; nth < s->out[0]->count * group; nth++) {
    Value left = factor(x, s, 0, nth);
    Value right = factor(x, s, 1, nth);
    Value *total = &s->out[0]->parts[nth / group];
    *total = type_is_float(part_type(x, left))
                 ? build_ternary(b, OP_FMAF, left, right, *total)
                 : build_binary(b, OP_ADDI, *total, build_binary(b, OP_MULI, left, right));
  }
}

bool expand_reduction(Expander *x, const Step *s) {
  x->b.float_flags = s->inst->flags & FLAG_FAST;
  switch (s->inst->op) {
    case OP_VECTOR_REDUCE:
    case OP_VECTOR_REDUCE_AXES: expand_reduce(x, s); return true;
    case OP_VECTOR_DOTF: expand_dot(x, s, s->in[0]->count); return true;
    case OP_VECTOR_DOT2F: expand_dot(x, s, 2); return true;
    case OP_VECTOR_DOT4I:
    case OP_VECTOR_DOT4F8: expand_dot(x, s, 4); return true;
    case OP_VECTOR_DOT8I4: expand_dot(x, s, 8); return true;
    default: return false;
  }
}
