// trigonometry.c: the circular functions and their inverses.
#include "math/formulas.h"
#include "math/polynomials.h"

#define PI 3.141592653589793

// |x| = quarters * pi/2 + r, with |r| at most a little over pi/4.
typedef struct Angle {
  Value quarters;  // an integer
  Value r;
} Angle;

// Near a multiple of pi/2 almost all bits cancel, so the constant needs three times the precision.
static Angle reduce(Builder *b, Value x, uint32_t flags) {
  Value size = magnitude(b, x);
  Whole n = round_to_whole(b, times(b, size, 2 / PI));
  Value r = subtract_multiple(b, size, n.real, HALF_PI_PIECES, flags & FLAG_AFN ? 2 : UINT32_MAX);
  // For a huge x the remainder means nothing, but the result must stay in range.
  return (Angle){n.integer, clamp(b, r, -1, 1)};
}

static Value is_odd(Builder *b, Value integer) {
  return build_cmpi_with(b, CMP_NE, build_with(b, OP_ANDI, integer, 1), 0);
}

// Negates x where the top bit of the integer is set.
static Value flip_sign(Builder *b, Value x, Value integer) {
  Value sign = build_with(b, OP_ANDI, integer, sign_bit(type_of(b->def, x)));
  return from_bits(b, type_of(b->def, x), build_binary(b, OP_XORI, bits_of(b, x), sign));
}

// The sine of the angle turned on by `extra` quarters. Both polynomials are needed anyway, so the
// sine and the cosine of one value share nearly all their work.
static Value sine(Builder *b, Angle angle, int extra) {
  Value square = mul(b, angle.r, angle.r);
  Value even = plus(b, mul(b, square, polynomial(b, COS_TERMS, square)), 1);
  Value odd = odd_polynomial(b, SIN_TERMS, angle.r);
  Value quarters = build_with(b, OP_ADDI, angle.quarters, extra);
  Value result = build_select(b, is_odd(b, quarters), even, odd);
  return flip_sign(b, result, build_with(b, OP_SHLI, quarters, is_single(b, result) ? 30 : 62));
}

Value build_sin(Builder *b, const Value x[], uint32_t flags) {
  Value result = sine(b, reduce(b, x[0], flags), 0);
  return flip_sign(b, result, bits_of(b, x[0]));
}

Value build_cos(Builder *b, const Value x[], uint32_t flags) {
  return sine(b, reduce(b, x[0], flags), 1);
}

Value build_tan(Builder *b, const Value x[], uint32_t flags) {
  Angle angle = reduce(b, x[0], flags);
  Value tangent = odd_polynomial(b, TAN_TERMS, angle.r);
  Value inverse = divide_into(b, -1, tangent);
  Value result = build_select(b, is_odd(b, angle.quarters), inverse, tangent);
  return flip_sign(b, result, bits_of(b, x[0]));
}

// ---- Inverses ----

// The angle of the point (x, y), from that of its mirror image in the first eighth of the circle.
static Value angle_of(Builder *b, Value y, Value x) {
  Value rise = magnitude(b, y);
  Value run = magnitude(b, x);
  Value is_steep = build_cmpf(b, FCMP_OGT, rise, run);
  Value lesser = build_select(b, is_steep, run, rise);
  Value slope = divide(b, lesser, build_select(b, is_steep, rise, run));
  // Two zeros have the slope 0, and two infinities the slope 1.
  Value diagonal = replace_if(b, compare(b, rise, FCMP_OEQ, 0), 0, real_like(b, x, 1));
  slope = build_select(b, build_cmpf(b, FCMP_OEQ, rise, run), diagonal, slope);
  Value angle = odd_polynomial(b, ATAN_TERMS, slope);
  angle = build_select(b, is_steep, subtract_from(b, PI / 2, angle), angle);
  Value is_left = compare(b, with_sign_of(b, real_like(b, x, 1), x), FCMP_OLT, 0);
  return with_sign_of(b, build_select(b, is_left, subtract_from(b, PI, angle), angle), y);
}

Value build_atan2(Builder *b, const Value x[], uint32_t flags) {
  (void)flags;
  return angle_of(b, x[0], x[1]);
}

Value build_atan(Builder *b, const Value x[], uint32_t flags) {
  (void)flags;
  return angle_of(b, x[0], real_like(b, x[0], 1));
}

// sqrt(1 - x^2), in whichever form rounds less.
static Value other_leg(Builder *b, Value x) {
  Value near = subtract_from(b, 1, mul(b, x, x));
  Value below = subtract_from(b, 1, x);
  Value far = mul(b, below, plus(b, x, 1));
  return square_root(b, build_select(b, compare(b, near, FCMP_OGT, 0.5), near, far));
}

Value build_asin(Builder *b, const Value x[], uint32_t flags) {
  (void)flags;
  return angle_of(b, x[0], other_leg(b, x[0]));
}

Value build_acos(Builder *b, const Value x[], uint32_t flags) {
  (void)flags;
  return angle_of(b, other_leg(b, x[0]), x[0]);
}
