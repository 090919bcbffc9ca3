// wide.h: 64-bit integer arithmetic on pairs of i32.
#ifndef LOOMC_GPU_WIDE_H
#define LOOMC_GPU_WIDE_H

#include "ir/build.h"

// An i64, or with `high` at 0, a value of any other type.
typedef struct Wide {
  Value low, high;
} Wide;

// What MULHUI gives.
Value build_high_product(Builder *b, Value x, Value y);
// A lanewise op that takes or gives i64.
Wide build_wide_op(Builder *b, const Inst *inst, const Wide operands[]);

#endif
