// collectives.h: what the lowerings of collectives share, through memory or a GPU's subgroups.
#ifndef LOOMC_LEGALIZE_COLLECTIVES_H
#define LOOMC_LEGALIZE_COLLECTIVES_H

#include "ir/build.h"
#include "target/profile.h"

// ---- predicate.c ----

// Leaves every subgroup op and subgroup barrier where the whole workgroup reaches it together.
PassFunction predicate_subgroup_ops;

// ---- lanes.c ----

uint32_t kernel_subgroup_size(const Def *def, const Profile *profile);
// A feature that the device lacks for running subgroup ops, or NO_FACT.
FactId missing_subgroup_feature(const Profile *profile);
// The size of the device's subgroups, if the kernel's own fit into them, and else 0.
uint32_t fitting_subgroup_size(const Def *def, const Profile *profile);

// An i1 as the i32 that stands for it in a collective: all ones, as in the identity of AND, or 0.
Value build_lane_mask(Builder *b, Value truth);
// Of the combiner of a reduction or scan.
Value build_identity(Builder *b, const Inst *inst, Type type);
// What stands in for a lane that takes no part in this collective op. Most GPUs promise nothing
// about NaN or the sign of zero, so there it is the identity. NULL is a profile that does promise.
Value build_idle_value(Builder *b, const Profile *profile, const Inst *inst, Type type);
// What the first lane of a scan gets in place of the idle value, or 0 if that serves.
Value build_scan_start(Builder *b, const Profile *profile, const Inst *inst, Type type);
// Gives the identity to the lanes of an exclusive scan that have none before them, in place of the
// idle value in `result`. All lanes take part, and a cluster's flat ids differ in `bits`.
Value start_scan(Builder *b, const Profile *profile, const Inst *inst, Value result, uint32_t bits);

#endif
