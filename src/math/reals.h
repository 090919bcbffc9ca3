// reals.h: short names and exact building blocks for writing float formulas as IR.
//
// Each works on f32 or f64, as its first value decides. The builder's `float_flags` must be 0,
// since these formulas depend on every rounding.
#ifndef LOOMC_MATH_REALS_H
#define LOOMC_MATH_REALS_H

#include <math.h>

#include "ir/build.h"

static inline Value add(Builder *b, Value x, Value y) { return build_binary(b, OP_ADDF, x, y); }
static inline Value sub(Builder *b, Value x, Value y) { return build_binary(b, OP_SUBF, x, y); }
static inline Value mul(Builder *b, Value x, Value y) { return build_binary(b, OP_MULF, x, y); }
static inline Value divide(Builder *b, Value x, Value y) { return build_binary(b, OP_DIVF, x, y); }
static inline Value magnitude(Builder *b, Value x) { return build_unary(b, OP_ABSF, x); }
static inline Value square_root(Builder *b, Value x) { return build_unary(b, OP_SQRTF, x); }
static inline Value with_sign_of(Builder *b, Value x, Value sign) {
  return build_binary(b, OP_COPYSIGNF, x, sign);
}
static inline Value both(Builder *b, Value p, Value q) { return build_binary(b, OP_ANDI, p, q); }
static inline Value either(Builder *b, Value p, Value q) { return build_binary(b, OP_ORI, p, q); }

// A constant of the type that `like` has.
Value real_like(Builder *b, Value like, double real);
Value plus(Builder *b, Value x, double real);
Value times(Builder *b, Value x, double real);
Value subtract_from(Builder *b, double real, Value x);
Value divide_into(Builder *b, double real, Value x);
Value compare(Builder *b, Value x, FloatPredicate predicate, double real);
// `real` where the condition holds, and `x` elsewhere.
Value replace_if(Builder *b, Value condition, double real, Value x);
// `below` where x is less than the limit, and `otherwise` elsewhere, as for a NaN.
Value if_below(Builder *b, Value x, double limit, Value below, Value otherwise);
// These two keep a NaN.
Value at_most(Builder *b, Value x, double limit);
Value clamp(Builder *b, Value x, double low, double high);
Value clamp_integer(Builder *b, Value x, int64_t low, int64_t high);
// Whether `x` is finite and not zero.
Value is_ordinary(Builder *b, Value x);

// ---- Bits ----

// The integer type of the same width.
Type integer_like(Type type);
Value bits_of(Builder *b, Value x);
Value from_bits(Builder *b, Type type, Value bits);
// COPYSIGNF, for a target that lacks it. Like the two above, it also takes vectors.
Value copy_sign_bit(Builder *b, Value x, Value y);

static inline bool is_single(const Builder *b, Value x) { return type_of(b->def, x) == TYPE_F32; }
static inline int64_t sign_bit(Type type) { return type == TYPE_F32 ? INT32_MIN : INT64_MIN; }
static inline int fraction_bits(Type type) { return type == TYPE_F32 ? 23 : 52; }
static inline int exponent_bias(Type type) { return type == TYPE_F32 ? 127 : 1023; }

// `exponent` is an integer as wide as the float.
typedef struct Scaled {
  Value fraction, exponent;
} Scaled;

// Splits a positive, finite `x` so that the fraction is in [least, 2 * least).
Scaled split_exponent(Builder *b, Value x, double least, bool may_be_subnormal);
// 2^exponent, which must be a normal number.
Value power_of_two(Builder *b, Type type, Value exponent);
// x * 2^exponent, for exponents of up to twice the normal range.
Value scale(Builder *b, Value x, Value exponent);

// A whole number as a float, and as an integer of the same width.
typedef struct Whole {
  Value real, integer;
} Whole;

// Rounds to nearest. The magnitude must be below 2^22 in f32, and 2^51 in f64.
Whole round_to_whole(Builder *b, Value x);

// ---- Twice the precision ----

// The unrounded sum of two floats.
typedef struct Pair {
  Value high, low;
} Pair;

Pair exact_sum(Builder *b, Value x, Value y);
// Exact unless something overflows or underflows.
Pair exact_product(Builder *b, Value x, Value y);
Pair pair_sum(Builder *b, Pair x, Pair y);
Pair pair_product(Builder *b, Pair x, Pair y);
// These two give, when inexact, the neighbour whose last bit is set. Rounding that again, to a type
// at least two bits shorter, is the same as rounding only once.
Value add_to_odd(Builder *b, Value x, Value y);
Value truncate_to_odd(Builder *b, Value x);  // f64 to f32

#endif
