// predicate.h: what the predicates of `where` and `assume` mean.
#ifndef LOOMC_LOOM_PREDICATE_H
#define LOOMC_LOOM_PREDICATE_H

#include "ir/ir.h"

// The comparisons come first, and are the Predicate values CMP_EQ to CMP_UGE.
typedef enum Relation {
  RELATION_RANGE = CMP_UGE + 1,
  RELATION_MULTIPLE_OF,
  RELATION_POWER_OF_TWO,
  RELATION_NOT_NAN,  // from here on they describe floats
  RELATION_NOT_INF,
  RELATION_FINITE,
  RELATION_UNKNOWN,
} Relation;

enum { MAX_RELATION_ARGUMENTS = 3 };

// `predicate` is an ATTR_CALL. Once verified, its first item is an ATTR_VALUE, and the others are
// ATTR_INT or an ATTR_VALUE of an integer, `index` or `offset` type.
Relation relation_of(const Attr *predicate);
uint32_t relation_arity(Relation relation);
// `type` is that of the first argument. Each argument is given as the bits of an OP_CONSTANT.
bool relation_holds(Relation relation, Type type, const int64_t arguments[]);

#endif
