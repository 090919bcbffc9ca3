// predicate.h: the first step of lower_collectives.
#ifndef LOOMC_LEGALIZE_PREDICATE_H
#define LOOMC_LEGALIZE_PREDICATE_H

#include "ir/build.h"
#include "target/profile.h"

// Leaves every subgroup op and subgroup barrier where the whole workgroup reaches it together.
// NULL when that is so already.
Def *predicate_subgroup_ops(const Def *def);

// Of the combiner of a reduction or scan.
Value build_identity(Builder *b, const Inst *inst, Type type);
// What stands in for a lane that takes no part in this collective op. Most GPUs promise nothing
// about NaN or the sign of zero, so there it is the identity. NULL is a profile that does promise.
Value build_idle_value(Builder *b, const Profile *profile, const Inst *inst, Type type);
// Gives the identity to the lanes of an exclusive scan that have none before them, in place of the
// idle value in `result`. All lanes take part, and a cluster's flat ids differ in `bits`.
Value start_scan(Builder *b, const Profile *profile, const Inst *inst, Value result, uint32_t bits);

#endif
