// interpret.h: run one planned entry.
#ifndef LOOMC_VM_INTERPRET_H
#define LOOMC_VM_INTERPRET_H

#include "loomc/target/vm.h"
#include "vm/plan.h"

static inline bool needs_whole_workgroup(const Inst *inst) {
  return inst->op == OP_WORKGROUP_REDUCE || inst->op == OP_WORKGROUP_SCAN ||
         (inst->op == OP_BARRIER && inst->kind == SCOPE_WORKGROUP);
}

// `call` fits the entry, and gives a function a grid of one. Working memory comes from `arena`.
// Faults and findings go to the log of `host`.
void interpret(const Plan *plan, const loomc_vm_invocation_t *call, Module *host, Arena *arena);

#endif
