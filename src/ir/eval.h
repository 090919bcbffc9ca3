// eval.h: the value of each lanewise core op. Constant folding and vm:core both ask here.
//
// Scalars travel as the bits of an OP_CONSTANT: an integer sign-extended, i1 as 0 or 1, a float
// zero-extended.
#ifndef LOOMC_IR_EVAL_H
#define LOOMC_IR_EVAL_H

#include "ir/ir.h"

// Keeps the bits that `type` has.
int64_t bits_wrap(Type type, int64_t bits);
// An integer's bits, read as unsigned.
uint64_t bits_unsigned(Type type, int64_t bits);
double bits_to_double(Type type, int64_t bits);
// Rounds once, to nearest even.
int64_t bits_from_double(Type type, double real);

// `op` is LANEWISE but not MATH. `from` is the type of the last operand. An arithmetic NaN comes
// out as the positive quiet one.
int64_t eval_op(Op op, uint32_t kind, Type from, Type to, const int64_t operands[]);
// The same for `count` lanes at once. Only the operands that `op` has are read, and the
// results may replace one of them.
void eval_lanes(Op op, uint32_t kind, Type from, Type to, const int64_t *const operands[3],
                int64_t *results, uint32_t count);
// A MATH op, within 1 ULP, with C's special cases, and the same on every host. Kernels are not
// folded with it, since each target approximates these ops in its own way.
double eval_math(Op op, double x, double y);
// What leaves every value unchanged under `combiner`, and starts an exclusive scan.
int64_t combiner_identity(Combiner combiner, Type type);

#endif
