// linear.h: an integer read as a sum of terms. All of this arithmetic wraps.
#ifndef LOOMC_IR_LINEAR_H
#define LOOMC_IR_LINEAR_H

#include "ir/build.h"

// Give x where `value` is x + constant, or x * constant; otherwise `value`, with 0 or 1.
Value split_displacement(const Def *def, Value value, int64_t *displacement);
Value split_factor(const Def *def, Value value, int64_t *factor);
// Only the constant of the first.
int64_t displacement_of(const Def *def, Value value);

enum { MAX_TERMS = 12 };

typedef struct Term {
  Value value;
  uint32_t factor;
} Term;

// An i32. The terms have distinct values, and factors other than 0.
typedef struct Linear {
  uint32_t constant, count;
  Term terms[MAX_TERMS];
} Linear;

Linear linear_of(const Def *def, Value value);
// Removes the term of `value` and gives its factor, or 0.
uint32_t linear_take(Linear *sum, Value value);
// Adds the terms from the outermost defined inward, so that each partial sum leaves all the loops
// that it can.
Value build_linear(Builder *b, Linear sum);

#endif
