// interpret.h: run one planned entry.
#ifndef LOOMC_VM_INTERPRET_H
#define LOOMC_VM_INTERPRET_H

#include "vm/plan.h"

typedef struct Argument {
  uint64_t bits;  // a scalar, or a buffer's length
  void *data;
} Argument;

// A function runs as a grid of one workgroup.
typedef struct Run {
  const Argument *arguments;  // one for each parameter
  uint64_t *results;
  uint32_t grid[3];
  uint64_t first, length;  // the workgroups to run, numbered with x fastest
} Run;

// Why a run stopped early: the core.assert that failed, or the op that too few invocations reached.
typedef struct Fault {
  const Inst *inst;  // NULL when all went well
  uint32_t workgroup[3];
  uint32_t arrived;
} Fault;

static inline bool needs_whole_workgroup(const Inst *inst) {
  return inst->op == OP_WORKGROUP_REDUCE || inst->op == OP_WORKGROUP_SCAN ||
         (inst->op == OP_BARRIER && inst->kind == SCOPE_WORKGROUP);
}

// Working memory comes from `arena`.
Fault interpret(const Plan *plan, const Run *run, Arena *arena);

#endif
