// formulas.h: the math functions, written in plain arithmetic on f32 or f64.
#ifndef LOOMC_MATH_FORMULAS_H
#define LOOMC_MATH_FORMULAS_H

#include "math/reals.h"

#define LN_2 0.6931471805599453
#define LOG2_E 1.4426950408889634
#define LOG10_2 0.3010299956639812

// Any of these lets an fma round its product.
enum { UNFUSED_FLAGS = FLAG_CONTRACT | FLAG_REASSOC | FLAG_AFN };

// Not a Flag of any op: it has a formula build on a GPU's own f32 functions.
enum { ON_GPU = 1 << 30 };

// `x` holds the op's operands, and `flags` its Flag bits.
typedef Value Formula(Builder *b, const Value x[], uint32_t flags);

// exponential.c
Formula build_exp, build_exp2, build_expm1, build_sinh, build_cosh, build_tanh, build_erf;
Formula build_erfc;  // f64 only
// e^r - 1, for |r| <= ln 2 / 2.
Value small_expm1(Builder *b, Value r);
// e^(x.high + x.low), where the low part is a rounding error of the high one.
Value build_exp_of_pair(Builder *b, Pair x);

// logarithm.c
Formula build_log, build_log2, build_log1p, build_asinh, build_acosh, build_atanh;
Formula build_log10;  // f64 only
// ln(1 + f), for 1 + f in [sqrt(1/2), sqrt(2)).
Value small_log1p(Builder *b, Value f);
// Corrects `result` where x is zero, negative, infinite or NaN.
Value handle_log_edges(Builder *b, Value x, Value result, uint32_t flags);
// Of a positive, finite f64, to about 64 bits.
Pair build_log_as_pair(Builder *b, Value x);

// power.c
Formula build_pow, build_cbrt, build_rsqrt;

// trigonometry.c
Formula build_sin, build_cos, build_tan, build_asin, build_acos, build_atan, build_atan2;

// gpu_math.c, for an op that GPUs lack. 0 where its usual formula serves, with ON_GPU.
Value build_gpu_math(Builder *b, Op op, const Value x[], uint32_t flags);

// exact.c
Formula build_fma, build_rem;
// x[0] * x[1] + x[2] in the type `wide`, which must hold the product exactly, rounded to odd.
Value multiply_add_to_odd(Builder *b, Type wide, const Value x[3]);

#endif
