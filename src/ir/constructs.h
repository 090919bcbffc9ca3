// constructs.h: questions about the core's scf.if, scf.for and scf.while.
#ifndef LOOMC_IR_CONSTRUCTS_H
#define LOOMC_IR_CONSTRUCTS_H

#include "ir/ir.h"

// Whether a block has nothing but its terminator.
static inline bool is_empty_block(const Block *block) { return block->first == block->last; }
static inline const Block *last_region(const Inst *construct) {
  return construct->regions[construct->region_count - 1];
}

// The values that decide which way an invocation goes in `inst`; none unless it is a construct.
Values controls_of(const Inst *inst);
// The operands of a construct or a terminator that are no controls.
Values passed_on(const Inst *inst);
// The parameters of a loop's first region, less the counter. An scf.if has none.
Values carried_by(const Inst *construct);
// Calls `flow` for each way in which a value may become a parameter or a result of `inst`, if that
// is a construct. An scf.for's counter is computed, and takes no part.
void each_flow(const Inst *inst, void (*flow)(void *data, Value from, Value to), void *data);

// These two take the lower bound, the upper bound and the step of an scf.for.
// INT32_MAX or more if there is no telling.
int64_t most_trips(const Def *def, const Value bounds[3]);
// The counter of an scf.for never wraps. Unless this is false, a plain `counter + step` might.
bool step_may_wrap(const Def *def, const Value bounds[3]);

#endif
