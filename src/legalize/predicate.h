// predicate.h: the first step of lower_collectives.
#ifndef LOOMC_LEGALIZE_PREDICATE_H
#define LOOMC_LEGALIZE_PREDICATE_H

#include "ir/build.h"

// Leaves every subgroup op and subgroup barrier where the whole workgroup reaches it together.
// NULL when that is so already.
Def *predicate_subgroup_ops(const Def *def);

// Of the combiner of a reduction or scan.
Value build_identity(Builder *b, const Inst *inst, Type type);
// What stands in for a lane that takes no part in this collective op.
Value build_idle_value(Builder *b, const Inst *inst, Type type);
// What an exclusive scan gives a lane that has none before it, or 0 if the idle value serves.
Value build_scan_start(Builder *b, const Inst *inst, Type type);

#endif
