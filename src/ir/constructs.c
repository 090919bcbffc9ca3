// constructs.c: where the values of a branch or a loop come from, and how long a loop runs.
#include "ir/constructs.h"

static uint32_t control_count(Op op) {
  return op == OP_FOR ? 3 : op == OP_IF || op == OP_CONDITION;
}

Values controls_of(const Inst *inst) {
  if (inst->op == OP_WHILE) return (Values){inst->regions[0]->last->operands, 1};
  return (Values){inst->operands, inst->region_count ? control_count(inst->op) : 0};
}

Values passed_on(const Inst *inst) {
  return values_after(operands_of(inst), control_count(inst->op));
}

APART Values carried_by(const Inst *construct) {
  return values_after(params_of(construct->regions[0]), construct->op == OP_FOR);
}

void each_flow(const Inst *inst, void (*flow)(void *data, Value from, Value to), void *data) {
  if (!inst->region_count) return;
  const Block *last = last_region(inst);
  const Value *first = passed_on(inst->regions[0]->last).at;
  const Value *yielded = last->last->operands;
  Values carried = inst->op == OP_INVOCATIONS ? NO_VALUES : carried_by(inst);
  for (uint32_t i = 0; i < carried.count; i++) {
    flow(data, passed_on(inst).at[i], carried.at[i]);
    flow(data, yielded[i], carried.at[i]);
  }
  for (uint32_t i = 0; i < inst->result_count; i++) {
    if (inst->op == OP_WHILE) flow(data, first[i], last->params[i]);
    flow(data, inst->op == OP_FOR ? carried.at[i] : first[i], inst->results[i]);
    if (inst->op == OP_IF) flow(data, yielded[i], inst->results[i]);
  }
}

int64_t most_trips(const Def *def, const Value bounds[3]) {
  int64_t span = facts_of(def, bounds[1]).max - facts_of(def, bounds[0]).min;
  int64_t step = facts_of(def, bounds[2]).min;
  if (span <= 0) return 0;
  return step > 0 ? ((span - 1) / step) + 1 : INT32_MAX;
}

bool step_may_wrap(const Def *def, const Value bounds[3]) {
  Facts step = facts_of(def, bounds[2]);
  return step.min < 0 || facts_of(def, bounds[1]).max - 1 + step.max > INT32_MAX;
}
