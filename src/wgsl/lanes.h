// lanes.h: the steps on lanes that formulas are made of. A scalar stands for every lane.
#ifndef LOOMC_WGSL_LANES_H
#define LOOMC_WGSL_LANES_H

#include "wgsl/calculate.h"

// The i16 through which an f16 meets its bits. It is the kind of no WGSL type.
enum { HALF_BITS = DATA_F16 + 1 };

static inline bool is_float(DataKind kind) { return type_is_float(wgsl_core_type(kind)); }

typedef struct Operator {
  char sign[3], name[4];
  uint8_t precedence;
  uint8_t ops[3];  // for signed, unsigned and float lanes; predicates in a comparison
} Operator;

enum { SIGN_MIN = SIGN_NOT_EQUAL + 1, SIGN_MAX };

// By Sign, up to SIGN_MAX.
extern const Operator wgsl_operators[];

// An abstract scalar.
const Lanes *lanes_integer(Calculator *c, int64_t number);
// `count` lanes, from `first` on and `step` apart, as another kind with the same bits.
Lanes *lanes_slice(Calculator *c, const Lanes *x, DataKind kind, uint32_t first, uint32_t step,
                   uint32_t count);
// `x` may be NULL.
const Lanes *lanes_join(Calculator *c, const Lanes *x, const Lanes *y);
// Gives an abstract x the kind of its neighbour.
const Lanes *lanes_adapt(Calculator *c, const Lanes *x, DataKind kind);
// Of a number, as an integer.
const Lanes *lanes_bits(Calculator *c, const Lanes *x);

// A core op on each lane. `x` holds up to three operands, and then NULL.
const Lanes *lanes_apply(Calculator *c, Inst *like, DataKind kind, const Lanes *const x[]);
// `y` may be NULL.
const Lanes *lanes_op(Calculator *c, Op op, DataKind kind, const Lanes *x, const Lanes *y);
const Lanes *lanes_unary(Calculator *c, Op op, DataKind kind, const Lanes *x);
const Lanes *lanes_binary(Calculator *c, uint32_t sign, const Lanes *x, const Lanes *y);
const Lanes *lanes_choose(Calculator *c, const Lanes *condition, const Lanes *x, const Lanes *y);

// Of bools, whether any holds.
const Lanes *lanes_sum(Calculator *c, const Lanes *x);
// These two take their shapes from `c->node`. A vector on the left is a row, and one on the right a
// column.
const Lanes *lanes_product(Calculator *c, const Lanes *x, const Lanes *y);
const Lanes *lanes_transpose(Calculator *c, const Lanes *x);

#endif
