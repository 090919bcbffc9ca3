// targets.h: how well the target that a def names suits the profile.
#ifndef LOOMC_EXPAND_TARGETS_H
#define LOOMC_EXPAND_TARGETS_H

#include "expand/expander.h"

// Better fits come later. All but the last need retargeting.
typedef enum Fit { FIT_FOREIGN, FIT_LIKE_ENTRY, FIT_NATIVE } Fit;

// The record that `def` names. NULL also for a target.decl, which the profile fills.
const Def *named_target(const Expander *x, const Def *def);
// These two accept a NULL target. The second is false if the target leaves the size open.
Fit target_fit(const Expander *x, const Def *target);
bool names_subgroup_size(const Def *target, int64_t *size);
void report_foreign_target(Expander *x, const Def *def, const Def *target);

#endif
