// ops.h: the op table, and the words that ops take as flags and kinds.
#ifndef LOOMC_IR_OPS_H
#define LOOMC_IR_OPS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum Op {
  OP_NONE,
#define OP(id, spelling, form, traits) OP_##id,
#include "ir/core_ops.def"
  OP_CORE_END,
#include "ir/source_ops.def"
#undef OP
  OP_COUNT,
} Op;

typedef enum Trait {
  PURE = 1 << 0,  // depends on its operands alone and cannot trap, so it may run anywhere
  COMMUTES = 1 << 1,
  LANEWISE = 1 << 2,  // on vectors, acts on each lane by itself
  MATH = 1 << 3,      // a function of C's math library whose last bits may differ by target
  READS = 1 << 4,     // operand 0 is the buffer, and operand 1 the byte offset
  WRITES = 1 << 5,    // likewise
  ATOMIC = 1 << 6,
  EFFECT = 1 << 7,      // must run even when its results are unused
  CONVERGENT = 1 << 8,  // the set of invocations that reach it together matters
  LOOPS = 1 << 9,
  TERMINATOR = 1 << 10,
  KERNEL_ONLY = 1 << 11,
  SYMBOL = 1 << 12,  // stands at the top level of a module
  EXITS = 1 << 13,
} Trait;

typedef enum Flag {
  FLAG_NSW = 1 << 0,
  FLAG_NUW = 1 << 1,
  FLAG_REASSOC = 1 << 2,
  FLAG_NNAN = 1 << 3,
  FLAG_NINF = 1 << 4,
  FLAG_NSZ = 1 << 5,
  FLAG_ARCP = 1 << 6,
  FLAG_CONTRACT = 1 << 7,
  FLAG_AFN = 1 << 8,
  FLAG_PRESERVE = 1 << 9,
  FLAG_DAZ = 1 << 10,
  FLAG_FTZ = 1 << 11,
  FLAG_VOLATILE = 1 << 12,
  FLAG_ROOT_IN_BOUNDS = 1 << 13,
  FLAG_TYPE_DISJOINT = 1 << 14,
  FLAG_NOFTZ = 1 << 15,
  FLAG_SATURATE = 1 << 16,
  // The rest belong to the core.
  FLAG_SIGNED = 1 << 17,     // a narrow load extends its sign
  FLAG_IN_BOUNDS = 1 << 18,  // proved, wherever the access runs
  FLAG_EXCLUSIVE = 1 << 19,
  FLAG_REVERSE = 1 << 20,
  FLAG_RELAXED = 1 << 21,  // these two are for GPUs: gpu/gpu.h
  FLAG_UNIFORM = 1 << 22,
  FLAG_HALF = 1 << 23,  // the 16 bits that an access moves are an f16
  FLAG_FAST =
      FLAG_REASSOC | FLAG_NNAN | FLAG_NINF | FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN,
} Flag;

typedef enum Predicate {
  CMP_EQ,
  CMP_NE,
  CMP_SLT,
  CMP_SLE,
  CMP_SGT,
  CMP_SGE,
  CMP_ULT,
  CMP_ULE,
  CMP_UGT,
  CMP_UGE,
} Predicate;

// How a comparison can come out.
enum { ORDER_EQUAL = 1, ORDER_GREATER = 2, ORDER_LESS = 4, ORDER_NONE = 8 };

// The ORDER bits for which it holds.
uint32_t predicate_outcomes(Predicate predicate);
// What holds when it does not, and what holds of the operands the other way round.
Predicate predicate_negated(Predicate predicate);
Predicate predicate_mirrored(Predicate predicate);

// Each is the sum of the ORDER bits for which it holds.
typedef enum FloatPredicate {
  FCMP_OEQ = 1,
  FCMP_OGT,
  FCMP_OGE,
  FCMP_OLT,
  FCMP_OLE,
  FCMP_ONE,
  FCMP_ORD,
  FCMP_UNO,
  FCMP_UEQ,
  FCMP_UGT,
  FCMP_UGE,
  FCMP_ULT,
  FCMP_ULE,
  FCMP_UNE,
} FloatPredicate;

// Reductions, scans and atomics name the binary Op that combines two values. An atomic may
// also exchange them.
typedef Op Combiner;
#define COMBINE_EXCHANGE OP_NONE

typedef enum Space {
  SPACE_UNKNOWN,
  SPACE_GLOBAL,
  SPACE_WORKGROUP,
  SPACE_PRIVATE,
  SPACE_CONSTANT,
  SPACE_HOST,
  SPACE_DESCRIPTOR,
  SPACE_GENERIC,
} Space;

typedef enum Scope { SCOPE_WORKGROUP, SCOPE_SUBGROUP } Scope;

// The `immediate` of an scf.for that asks to be unrolled whole.
enum { UNROLL_FULLY = -1 };

// A leading `*` stands for `scalar` or `vector`, as the operands' type decides.
const char *op_spelling(Op op);
uint32_t op_traits(Op op);
static inline bool op_has(Op op, uint32_t traits) { return (op_traits(op) & traits) != 0; }
static inline bool op_is_shift(Op op) { return op >= OP_SHLI && op <= OP_SHRUI; }
// These two are of integers. Remainders count as divisions, and an extreme is a minimum or maximum.
static inline bool op_is_division(Op op) { return op >= OP_DIVSI && op <= OP_REMUI; }
static inline bool op_is_extreme(Op op) { return op >= OP_MINSI && op <= OP_MAXUI; }
// The only arithmetic that the core has on i1.
static inline bool op_is_logic(Op op) { return op >= OP_ANDI && op <= OP_XORI; }
static inline bool op_is_matrix(Op op) { return op >= OP_MATRIX_FILL && op <= OP_MATRIX_STORE; }
static inline bool op_is_core(Op op) { return op < OP_CORE_END; }

#endif
