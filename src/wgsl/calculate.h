// calculate.h: operators and builtins on scalar lanes. What is known is evaluated and the rest is
// built, so constant evaluation and lowering are the same code.
#ifndef LOOMC_WGSL_CALCULATE_H
#define LOOMC_WGSL_CALCULATE_H

#include "ir/build.h"
#include "wgsl/shader.h"

enum { MAX_BUILTIN_ARGUMENTS = 4 };

// A row of builtins.def. A node that is applied has the position of its row as its `number`.
typedef struct Builtin {
  Op op;             // OP_NONE if it may be evaluated
  const char *text;  // its columns, each terminated by NUL
} Builtin;

typedef enum BuiltinColumn {
  BUILTIN_NAMES,
  BUILTIN_SIGNATURES,
  BUILTIN_FORMULA,
  BUILTIN_FAULTS
} BuiltinColumn;
const char *wgsl_column(const Builtin *row, BuiltinColumn column);

extern const Builtin wgsl_builtins[];
// The first row for this name, from `row` on; NULL if there is none.
const Builtin *wgsl_find_builtin(const Builtin *row, const char *name);

typedef struct Lanes {
  DataKind kind;
  bool is_known;
  uint32_t count;
  int64_t at[];  // bits if known, and else values of the builder, if there is one
} Lanes;

// Start one with its first group of fields.
typedef struct Calculator {
  Shader *s;
  const Syntax *node;
  Arena *arena;
  Builder *b;  // NULL while checking, which is when faults are reported

  uint32_t quiet;       // above 0 where faults do not count
  const char *at;       // in the formula
  const Lanes **named;  // its variables
} Calculator;

// `bits` is NULL for unknown lanes, which the caller fills.
Lanes *wgsl_lanes(Calculator *c, DataKind kind, uint32_t count, const int64_t *bits);
// A scalar stands for each lane of a vector.
Value wgsl_lane(Calculator *c, const Lanes *x, uint32_t lane);
const Lanes *wgsl_cast(Calculator *c, const Lanes *x, DataKind to);
// The result of the node's row. Of a struct, only the bits or values of the lanes mean anything.
const Lanes *wgsl_calculate(Calculator *c, const Lanes *const arguments[MAX_BUILTIN_ARGUMENTS]);
// Fails if the known arguments are at fault, whatever the others are.
void wgsl_check_faults(Calculator *c, const Lanes *const arguments[MAX_BUILTIN_ARGUMENTS]);
// What the end of a builtin's name asks for, as in atomicAdd; or `otherwise`.
Combiner wgsl_combiner(const Syntax *builtin, DataKind kind, Combiner otherwise);
Type wgsl_core_type(DataKind scalar);
// For a concrete number type. What is beyond its range does not fit even if it would round into it.
bool wgsl_is_in_range(DataKind kind, double real);

static inline bool wgsl_is_abstract(DataKind kind) {
  return kind == DATA_ABSTRACT_INT || kind == DATA_ABSTRACT_FLOAT;
}

// ---- overload.c, construct.c and convert.c ----

// The operand of an operator, builtin or constructor after this one; the first after NULL.
Syntax *wgsl_next_operand(const Syntax *node, const Syntax *operand);
void wgsl_construct(Shader *s, Syntax *node);
// Fails, saying that `name` does not take the node's operands.
_Noreturn void wgsl_refuse_operands(Shader *s, const Syntax *node, const char *name);
// A scalar, vector, matrix or array like `type`, but of other scalars.
DataType wgsl_with_scalar(Shader *s, DataType type, DataKind scalar);
bool wgsl_scalar_converts(DataKind from, DataKind to);

// The type of a member or an element.
static inline DataType wgsl_part(DataType type, uint32_t position) {
  return type->kind == DATA_STRUCT ? type->members[position].type : type->element;
}

#endif
