// floats.c: the float ops that the core lacks and that no plain formula gives. Narrow types are
// computed in f32 and rounded once.
//
// Without `afn`, each is arranged so that it adds little to the error of the one math function that
// it calls, over the whole range.
#include <float.h>
#include <math.h>

#include "base/precise.h"
#include "expand/expander.h"
#include "ir/eval.h"
#include "ir/kinds.h"

// The type being computed in, f32 or f64.
typedef struct Real {
  Builder *b;
  Type type, integer;
  int fraction_bits, bias;
  bool approximate;
} Real;

// A sum whose second term holds what rounding took from the first. `low` is 0 when it is not kept.
typedef struct Pair {
  Value high, low;
} Pair;

static const Precise SQRT_HALF = {0.7071067811865476, -4.833646656726457e-17};
static const Precise GELU_LINEAR = {1.5957691216057308, -9.96930880911092e-17};  // 2 sqrt(2 / pi)
static const Precise GELU_CUBIC = {0.07135481627260025,
                                   -6.175149918155315e-19};  // 0.044715 times that
static const double PEAK_DENSITY = 0.3989422804014327;       // 1 / sqrt(2 pi)
static const double EXP_MINUS_32 = 1.2664165549094176e-14;

static Value number(const Real *r, double real) { return build_float(r->b, r->type, real); }
static Value unary(const Real *r, Op op, Value a) { return build_unary(r->b, op, a); }
static Value add(const Real *r, Value a, Value b) { return build_binary(r->b, OP_ADDF, a, b); }
static Value subtract(const Real *r, Value a, Value b) { return build_binary(r->b, OP_SUBF, a, b); }
static Value multiply(const Real *r, Value a, Value b) { return build_binary(r->b, OP_MULF, a, b); }
static Value test(const Real *r, Value a, FloatPredicate predicate, double real) {
  return build_cmpf(r->b, predicate, a, number(r, real));
}
// NaN passes through.
static Value at_least(const Real *r, Value a, double real) {
  return build_select(r->b, test(r, a, FCMP_OLT, real), number(r, real), a);
}
static Value within(const Real *r, Value a, double bound) {
  a = at_least(r, a, -bound);
  return build_select(r->b, test(r, a, FCMP_OGT, bound), number(r, bound), a);
}

// ---- Pairs ----

static Pair pair_of(const Real *r, Precise constant) {
  double high = bits_to_double(r->type, bits_from_double(r->type, constant.high));
  return (Pair){number(r, high), number(r, constant.high - high + constant.low)};
}

static Pair scale_pair(const Real *r, Pair pair, Value factor) {
  Value high = multiply(r, pair.high, factor);
  if (r->approximate) return (Pair){high, 0};
  Value error = build_ternary(r->b, OP_FMAF, pair.high, factor, unary(r, OP_NEGF, high));
  return (Pair){high, add(r, error, multiply(r, pair.low, factor))};
}

// Knuth's two-sum.
static Pair add_pairs(const Real *r, Pair left, Pair right) {
  Value high = add(r, left.high, right.high);
  if (r->approximate) return (Pair){high, 0};
  Value taken = subtract(r, high, left.high);
  Value error = subtract(r, left.high, subtract(r, high, taken));
  error = add(r, error, subtract(r, right.high, taken));
  return (Pair){high, add(r, error, add(r, left.low, right.low))};
}

// ---- Activations ----

// `factor / (1 + exp(-power))`.
static Value gate(const Real *r, Value factor, Pair power) {
  Builder *b = r->b;
  Value one = number(r, 1);
  if (r->approximate) {
    Value sum = add(r, one, unary(r, OP_EXPF, unary(r, OP_NEGF, power.high)));
    return build_binary(b, OP_DIVF, factor, sum);
  }
  // exp(-|power|) cannot overflow. Where it would be subnormal though the result need not be, it
  // is taken e^32 too large, which is still nothing beside 1.
  Value negative = test(r, power.high, FCMP_OLT, 0);
  Value far = test(r, power.high, FCMP_OLT, r->type == TYPE_F32 ? -80 : -700);
  Value size = unary(r, OP_ABSF, power.high);
  Value shift = build_select(b, far, number(r, 32), number(r, 0));
  Value small = unary(r, OP_EXPF, subtract(r, shift, size));
  if (power.low) {
    Value low = build_select(b, negative, power.low, unary(r, OP_NEGF, power.low));
    low = build_select(b, test(r, size, FCMP_OLT, 2000), low, number(r, 0));
    small = add(r, small, multiply(r, small, low));
  }
  // An infinite factor must not meet a zero.
  double largest = r->type == TYPE_F32 ? FLT_MAX : DBL_MAX;
  Value finite = within(r, factor, largest);
  Value top = build_select(b, negative, multiply(r, finite, small), factor);
  Value quotient = build_binary(b, OP_DIVF, top, add(r, one, small));
  return multiply(r, quotient, build_select(b, far, number(r, EXP_MINUS_32), one));
}

// `a / 2 * erfc(-a / sqrt(2))`, which unlike 1 + erf keeps its digits in the negative tail.
static Value gelu_erf(const Real *r, Value a) {
  Pair t = scale_pair(r, pair_of(r, SQRT_HALF), unary(r, OP_NEGF, a));
  Value tail = unary(r, OP_ERFCF, t.high);
  if (t.low) {
    // There erfc falls by about this share for each unit of its argument.
    Value root = unary(r, OP_SQRTF, add(r, multiply(r, t.high, t.high), number(r, 2)));
    Value slope = add(r, t.high, root);
    Value share = multiply(r, slope, t.low);
    share = build_select(r->b, test(r, a, FCMP_OLT, 0), share, number(r, 0));
    tail = subtract(r, tail, multiply(r, tail, share));
  }
  return multiply(r, multiply(r, a, number(r, 0.5)), tail);
}

// Where erfc would be subnormal: the normal density times 1 - 1/a^2 + 3/a^4 - 15/a^6 and so on.
static Value gelu_far_tail(const Real *r, Value a) {
  Value one = number(r, 1);
  Pair power = scale_pair(r, (Pair){multiply(r, a, number(r, -0.5)), number(r, 0)}, a);
  Value inverse = build_binary(r->b, OP_DIVF, number(r, 0.5), power.high);
  Value series = one;
  for (int odd = 13; odd > 0; odd -= 2) {
    series = add(r, one, multiply(r, multiply(r, inverse, number(r, odd)), series));
  }
  series = add(r, series, multiply(r, series, power.low));
  Value factor = multiply(r, series, number(r, -PEAK_DENSITY));
  return multiply(r, factor, unary(r, OP_EXPF, power.high));
}

static Value gelu_exact(const Real *r, Value a) {
  a = at_least(r, a, -100);
  Value usual = gelu_erf(r, a);
  if (r->approximate) return usual;
  build_if(r->b, test(r, a, FCMP_OLT, r->type == TYPE_F32 ? -12.5 : -37));
  build_else(r->b, VALUES(gelu_far_tail(r, a)));
  return build_end(r->b, VALUES(usual)).at[0];
}

static Value gelu(const Real *r, const Inst *inst, Value a) {
  if (inst->kind == GELU_ERF) return gelu_exact(r, a);
  if (inst->kind == GELU_LOGISTIC) {
    double real = attr_find(inst->attrs, "scale")->real;
    return gate(r, a, scale_pair(r, pair_of(r, (Precise){real, 0}), a));
  }
  // (1 + tanh(u)) / 2 is the logistic function of 2u.
  Pair square = scale_pair(r, scale_pair(r, pair_of(r, GELU_CUBIC), a), a);
  return gate(r, a, scale_pair(r, add_pairs(r, square, pair_of(r, GELU_LINEAR)), a));
}

// ---- Exponents ----

static Value split_exponent(const Real *r, Value a, Value *exponent) {
  Builder *b = r->b;
  int64_t field = 2 * r->bias + 1;
  Value size = unary(r, OP_ABSF, a);
  Value subnormal = test(r, size, FCMP_OLT, r->type == TYPE_F32 ? 0x1p-126 : 0x1p-1022);
  Value normal = build_select(b, subnormal, multiply(r, a, number(r, 0x1p64)), a);
  Value bits = build_cast(b, OP_BITCAST, r->integer, normal);

  Value biased = build_with(b, OP_ANDI, build_with(b, OP_SHRUI, bits, r->fraction_bits), field);
  biased = build_cast(b, OP_TRUNCI, TYPE_I32, biased);
  Value bias = build_select(b, subnormal, build_i32(b, r->bias + 63), build_i32(b, r->bias - 1));
  Value unbiased = build_binary(b, OP_SUBI, biased, bias);
  bits = build_with(b, OP_ANDI, bits, ~(field << r->fraction_bits));
  bits = build_with(b, OP_ORI, bits, (int64_t)(r->bias - 1) << r->fraction_bits);

  Value finite = test(r, size, FCMP_OLT, INFINITY);
  Value ordinary = build_binary(b, OP_ANDI, finite, test(r, size, FCMP_OGT, 0));
  *exponent = build_select(b, ordinary, unbiased, build_i32(b, 0));
  return build_select(b, ordinary, build_cast(b, OP_BITCAST, r->type, bits), a);
}

static Value power_of_two(const Real *r, Value exponent) {
  Builder *b = r->b;
  Value biased = build_cast(b, OP_EXTUI, r->integer, build_with(b, OP_ADDI, exponent, r->bias));
  return build_cast(b, OP_BITCAST, r->type, build_with(b, OP_SHLI, biased, r->fraction_bits));
}

static Value limit_exponent(Builder *b, Value exponent, int bound) {
  return build_with(b, OP_MINSI, build_with(b, OP_MAXSI, exponent, -bound), bound);
}

// Half of the exponent leaves the fraction normal, so only the other half rounds.
static Value join_exponent(const Real *r, Value a, Value exponent) {
  Builder *b = r->b;
  Value own = 0;
  Value fraction = split_exponent(r, a, &own);
  Value total = build_binary(b, OP_ADDI, own, limit_exponent(b, exponent, 4 * r->bias));
  total = limit_exponent(b, total, r->bias + r->fraction_bits + 2);
  Value half = build_with(b, OP_SHRSI, total, 1);
  fraction = multiply(r, fraction, power_of_two(r, half));
  return multiply(r, fraction, power_of_two(r, build_binary(b, OP_SUBI, total, half)));
}

// ---- The rest ----

static Value clamp(Builder *b, ClampMode mode, const Value in[]) {
  if (mode == CLAMP_ORDERED) {
    Value raised = build_select(b, build_cmpf(b, FCMP_OLT, in[0], in[1]), in[1], in[0]);
    return build_select(b, build_cmpf(b, FCMP_OGT, raised, in[2]), in[2], raised);
  }
  Value raised = build_binary(b, mode == CLAMP_IEEE ? OP_MAXIMUMF : OP_MAXNUMF, in[0], in[1]);
  return build_binary(b, mode == CLAMP_IEEE ? OP_MINIMUMF : OP_MINNUMF, raised, in[2]);
}

static Value compute(const Real *r, const Inst *inst, Value a, Value exponent, Value *second) {
  switch (inst->op) {
    case OP_SILUF: return gate(r, a, (Pair){a, 0});
    case OP_LOGISTICF: return gate(r, number(r, 1), (Pair){a, 0});
    case OP_GELUF: return gelu(r, inst, a);
    case OP_LDEXPF: return join_exponent(r, a, exponent);
    default: return split_exponent(r, a, second);
  }
}

void expand_float_lane(Expander *x, const Inst *inst, Value in[3], Value out[2]) {
  Builder *b = &x->b;
  if (inst->op == OP_CLAMPF) {
    b->float_flags = inst->flags;
    out[0] = clamp(b, (ClampMode)inst->kind, in);
    return;
  }
  // The other flags speak of the op's own operands and result, not of the steps between.
  bool approximate = inst->flags & FLAG_AFN && op_has(inst->op, MATH);
  b->float_flags = approximate ? FLAG_AFN : 0;
  Type type = part_type(x, in[0]);
  Real r = type == TYPE_F64 ? (Real){b, TYPE_F64, TYPE_I64, 52, 1023, approximate}
                            : (Real){b, TYPE_F32, TYPE_I32, 23, 127, approximate};
  for (int i = 0; i < 3; i++) {
    if (part_type(x, in[i]) == type) in[i] = resize_float(x, in[i], r.type);
  }
  if (is_composed(inst->op)) {
    build_formula(b, inst->op, in, out);
  } else {
    out[0] = compute(&r, inst, in[0], in[1], &out[1]);
  }
  for (int i = 0; i < 2; i++) {
    if (part_type(x, out[i]) == r.type) out[i] = resize_float(x, out[i], type);
  }
}
