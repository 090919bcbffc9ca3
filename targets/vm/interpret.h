// interpret.h: run one planned entry.
#ifndef LOOMC_VM_INTERPRET_H
#define LOOMC_VM_INTERPRET_H

#include "loomc/target/vm.h"
#include "vm/plan.h"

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

// `call` fits the entry, and gives a function a grid of one. Working memory comes from `arena`.
Fault interpret(const Plan *plan, const loomc_vm_invocation_t *call, Arena *arena);

#endif
