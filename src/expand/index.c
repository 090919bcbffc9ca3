// index.c: `index` and `offset` arithmetic, at 32 bits.
//
// A constant that needs more is held as an i64, and so is a cast from an i64, and what is computed
// from either, until that is known to fit. Only using such a value as a position needs it to.
#include <math.h>

#include "expand/expander.h"

static bool fits(Type type, Range range) {
  return type == TYPE_OFFSET ? range.min >= 0 && range.max <= UINT32_MAX
                             : range.min >= INT32_MIN && range.max <= INT32_MAX;
}

static bool is_wide(const Expander *x, const Bundle *bundle) {
  return part_type(x, bundle->parts[0]) == TYPE_I64;
}

static bool is_signed_type(Type type) { return type != TYPE_OFFSET && type != TYPE_I1; }

Value narrow_part(Expander *x, const Bundle *scalar) {
  if (!type_is_address(scalar->type) || !is_wide(x, scalar)) return scalar->parts[0];
  Range range = range_of(x, scalar);
  Value part = build_cast(&x->b, OP_TRUNCI, TYPE_I32, scalar->parts[0]);
  if (fits(scalar->type, range)) return part;
  if (range.min == range.max) {
    expand_error(x, "LIMIT/INDEX_WIDTH", "the %s %lld does not fit in the target's 32 bits",
                 type_name(scalar->type), (long long)range.min);
  } else if (x->place == IN_LAUNCH_CONFIG) {
    expand_error(x, "LIMIT/INDEX_WIDTH", "an %s here may not fit in the target's 32 bits",
                 type_name(scalar->type));
  } else {
    Value back = resize_integer(x, part, TYPE_I64, is_signed_type(scalar->type));
    add_assertion(x, build_cmpi(&x->b, CMP_EQ, back, scalar->parts[0]),
                  scalar->type == TYPE_INDEX ? "the value does not fit in a 32-bit index"
                                             : "the value does not fit in a 32-bit offset");
    return part;
  }
  return build_i32(&x->b, 1);
}

Value wide_part(Expander *x, const Bundle *scalar) {
  return resize_integer(x, scalar->parts[0], TYPE_I64, is_signed_type(scalar->type));
}

Value equals_key(Expander *x, const Bundle *index, int64_t key) {
  Value part = key == (int32_t)key ? index->parts[0] : wide_part(x, index);
  return build_cmpi(&x->b, CMP_EQ, part, build_constant(&x->b, part_type(x, part), key));
}

static bool is_number(const Expander *x, Value part, int64_t number) {
  int64_t bits = 0;
  return match_constant(x->b.def, part, &bits) && bits == number;
}

Value add_parts(Expander *x, Value left, Value right) {
  if (is_number(x, left, 0)) return right;
  return is_number(x, right, 0) ? left : build_binary(&x->b, OP_ADDI, left, right);
}

Value multiply_parts(Expander *x, Value left, Value right) {
  if (is_number(x, left, 1) || is_number(x, right, 0)) return right;
  if (is_number(x, right, 1) || is_number(x, left, 0)) return left;
  return build_binary(&x->b, OP_MULI, left, right);
}

void settle_width(Expander *x, Bundle *scalar) {
  if (!type_is_address(scalar->type) || !is_wide(x, scalar)) return;
  if (!fits(scalar->type, range_of(x, scalar))) return;
  Value part = narrow_part(x, scalar);
  scalar->parts = NEW_ARRAY(x, Value, 1);  // a copy of a bundle shares the old ones
  scalar->parts[0] = part;
}

// ---- Arithmetic ----

static bool passes_64_bits(Op op, int64_t a, int64_t b) {
  switch (op) {
    case OP_ADDI: return b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b;
    case OP_SUBI: return b < 0 ? a > INT64_MAX + b : a < INT64_MIN + b;
    // Rounding can only refuse a product next to the limit itself.
    case OP_MULI: return fabs((double)a * (double)b) >= 0x1p63;
    case OP_SHLI: return a && b >= 0 && (b > 62 || passes_64_bits(OP_MULI, a, INT64_C(1) << b));
    default: return false;
  }
}

void compute_address(Expander *x, Bundle *result, Op op, const Bundle *left, const Bundle *right) {
  Range a = range_of(x, left);
  Range b = range_of(x, right);
  bool is_index = result->type == TYPE_INDEX;
  bool constant = a.min == a.max && b.min == b.max;
  // Offsets wrap at the target's width.
  bool wide = is_wide(x, left) || is_wide(x, right) || (is_index && constant);
  Range range = range_derive(x, op, TYPE_INDEX, a, b);
  if (!wide) {
    if (is_index || fits(TYPE_OFFSET, range)) result->range = range;
    uint32_t flags = is_index && op >= OP_ADDI && op <= OP_SHLI ? FLAG_NSW : 0;
    result->parts[0] =
        build(&x->b, LIKE(op, .flags = flags), TYPE_I32, VALUES(left->parts[0], right->parts[0]));
    return;
  }
  if (constant && passes_64_bits(op, a.min, b.min)) {
    expand_error(x, "LIMIT/INDEX_WIDTH", "this %s does not fit even in 64 bits",
                 type_name(result->type));
  }
  Value first = a.min == a.max ? build_constant(&x->b, TYPE_I64, a.min) : wide_part(x, left);
  Value second = b.min == b.max ? build_constant(&x->b, TYPE_I64, b.min) : wide_part(x, right);
  result->range = range;
  result->parts[0] = build_binary(&x->b, op, first, second);
  settle_width(x, result);
}

static Value compare(Expander *x, const Step *s) {
  bool wide = is_wide(x, s->in[0]) || is_wide(x, s->in[1]);
  Value left = wide ? wide_part(x, s->in[0]) : s->in[0]->parts[0];
  Value right = wide ? wide_part(x, s->in[1]) : s->in[1]->parts[0];
  return build_cmpi(&x->b, (Predicate)s->inst->kind, left, right);
}

// The ops whose results depend on the width.
static Value at_target_width(Expander *x, const Step *s, Op op) {
  Value in[3] = {narrow_part(x, s->in[0])};
  if (s->inst->operand_count == 1) return build_unary(&x->b, op, in[0]);
  in[1] = narrow_part(x, s->in[1]);
  if (op == OP_SHRUI) return build_binary(&x->b, op, in[0], in[1]);
  build_formula(&x->b, op, in, in);
  return in[0];
}

// ---- Casts ----

static void cast(Expander *x, Bundle *result, const Bundle *from) {
  Type to = result->type;
  Value part = from->parts[0];
  Range range = range_of(x, from);
  bool is_signed = is_signed_type(from->type) && (to != TYPE_OFFSET || from->type == TYPE_INDEX);
  if (!type_is_address(to)) {
    result->parts[0] = resize_integer(x, part, to, is_signed);
    if (to == TYPE_I64 || (to == TYPE_I32 && fits(to, range))) result->range = range;
    return;
  }
  if (to == TYPE_INDEX || range.min >= 0) result->range = range;
  if (range.min == range.max && (to == TYPE_INDEX || range.min >= 0)) {
    *result = *constant_bundle(x, to, range.min);
  } else if (!is_wide(x, from)) {
    result->parts[0] = resize_integer(x, part, TYPE_I32, is_signed);
  } else {
    result->parts[0] = part;
    settle_width(x, result);
  }
}

static void cast_lanes(Expander *x, Bundle *result, const Bundle *from) {
  for (uint32_t i = 0; i < result->count; i++) {
    Bundle *lane = new_bundle(x, bundle_element(x, from));
    Bundle *converted = new_bundle(x, bundle_element(x, result));
    lane->parts[0] = from->parts[i];
    cast(x, converted, lane);
    result->parts[i] = narrow_part(x, converted);
  }
}

static Op exact_op(Op op) {
  switch (op) {
    case OP_INDEX_ADD: return OP_ADDI;
    case OP_INDEX_SUB: return OP_SUBI;
    case OP_INDEX_MUL:
    case OP_INDEX_SCALE: return OP_MULI;
    case OP_INDEX_DIV: return OP_DIVUI;
    case OP_INDEX_REM: return OP_REMUI;
    case OP_INDEX_MIN: return OP_MINSI;
    case OP_INDEX_MAX: return OP_MAXSI;
    case OP_INDEX_ANDI: return OP_ANDI;
    case OP_INDEX_ORI: return OP_ORI;
    case OP_INDEX_XORI: return OP_XORI;
    case OP_INDEX_SHLI: return OP_SHLI;
    case OP_INDEX_SHRSI: return OP_SHRSI;
    default: return OP_NONE;
  }
}

static Op width_bound_op(Op op) {
  switch (op) {
    case OP_INDEX_SHRUI: return OP_SHRUI;
    case OP_INDEX_ROTLI: return OP_ROTLI;
    case OP_INDEX_ROTRI: return OP_ROTRI;
    case OP_INDEX_CTLZI: return OP_CTLZI;
    case OP_INDEX_CTTZI: return OP_CTTZI;
    case OP_INDEX_CTPOPI: return OP_CTPOPI;
    default: return OP_NONE;
  }
}

bool expand_index(Expander *x, const Step *s) {
  Op op = s->inst->op;
  switch (op) {
    case OP_CONSTANT:
    case OP_INDEX_CONSTANT:
      s->out[0] = constant_bundle(x, s->out[0]->type, s->inst->immediate);
      return true;
    case OP_INDEX_CAST: cast(x, s->out[0], s->in[0]); return true;
    case OP_VECTOR_INDEX_CAST: cast_lanes(x, s->out[0], s->in[0]); return true;
    case OP_INDEX_CMP: s->out[0]->parts[0] = compare(x, s); return true;
    case OP_INDEX_MADD: {
      Bundle *product = new_bundle(x, TYPE_INDEX);
      compute_address(x, product, OP_MULI, s->in[0], s->in[1]);
      compute_address(x, s->out[0], OP_ADDI, product, s->in[2]);
      return true;
    }
    case OP_INDEX_DIVREM:
      compute_address(x, s->out[0], OP_DIVUI, s->in[0], s->in[1]);
      compute_address(x, s->out[1], OP_REMUI, s->in[0], s->in[1]);
      return true;
    default: break;
  }
  if (exact_op(op)) compute_address(x, s->out[0], exact_op(op), s->in[0], s->in[1]);
  if (width_bound_op(op)) s->out[0]->parts[0] = at_target_width(x, s, width_bound_op(op));
  return exact_op(op) || width_bound_op(op);
}
