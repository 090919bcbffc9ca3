// plan.h: where the interpreter keeps the values and the memory of one entry.
//
// A value lives in a column, which has a slot for each invocation. Values that are never live
// together share a column, so a workgroup's state stays small enough for the cache.
#ifndef LOOMC_VM_PLAN_H
#define LOOMC_VM_PLAN_H

#include "ir/ir.h"

typedef struct Plan {
  const Def *def;
  uint32_t size[3], invocations, subgroup_size;
  uint32_t *columns;  // by value
  uint32_t column_count;
  uint32_t depth;  // of the deepest region; the body is 1
  // By value: for a label its scf.scope, and for a core.allocate its position in `allocations`.
  const Inst **scopes;
  uint32_t *slots;
  LIST(const Inst *) allocations;
} Plan;

// Of a verified core entry. The plan lives in the def's arena.
Plan plan_entry(Def *def);

#endif
