// polynomials.h: the fitted polynomials and split constants of the math functions.
#ifndef LOOMC_MATH_POLYNOMIALS_H
#define LOOMC_MATH_POLYNOMIALS_H

#include "ir/build.h"

// scripts/fit/ computes the numbers, and its comments in terms.def say what each list is.
typedef enum Terms {
#define TERMS(name, for_f32, for_f64) name,
#include "math/terms.def"
#undef TERMS
} Terms;

Value polynomial(Builder *b, Terms terms, Value x);
// With the terms for f64, whatever the type.
Value long_polynomial(Builder *b, Terms terms, Value x);
// x + x^3 * P(x^2)
Value odd_polynomial(Builder *b, Terms terms, Value x);

// For a constant given as pieces, all but the last so short that their product with the whole
// number `n` is exact. Beyond the first `exact` pieces, the rest are taken as one.
Value subtract_multiple(Builder *b, Value x, Value n, Terms pieces, uint32_t exact);

#endif
