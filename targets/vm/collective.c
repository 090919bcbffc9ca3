// collective.c: the interpreter's reductions, scans and shuffles.
#include <string.h>

#include "ir/eval.h"
#include "vm/machine.h"

// Values are combined in order of invocation. A cluster is named by the bits that its ids share.
void step_combine(const Machine *m, const Inst *inst, const Active *active) {
  Type type = type_of(m->plan->def, inst->results[0]);
  const int64_t *value = column(m, inst->operands[0]);
  int64_t *result = column(m, inst->results[0]);
  uint32_t shared = needs_whole_workgroup(inst) ? 0 : ~(uint32_t)inst->immediate;
  memset(m->started, 0, m->plan->invocations * sizeof(bool));
  for (uint32_t i = 0; i < active->count; i++) {
    uint32_t id = active->ids[(inst->flags & FLAG_REVERSE) ? active->count - 1 - i : i];
    uint32_t cluster = id & shared;
    int64_t before = combiner_identity((Op)inst->kind, type);
    int64_t after = value[id];
    if (m->started[cluster]) {
      before = m->totals[cluster];
      after = eval_op((Op)inst->kind, 0, type, type, (int64_t[]){before, after});
    }
    m->started[cluster] = true;
    m->totals[cluster] = after;
    result[id] = (inst->flags & FLAG_EXCLUSIVE) ? before : after;
  }
  if (inst->op == OP_WORKGROUP_REDUCE || inst->op == OP_SUBGROUP_REDUCE) {
    EACH_ACTIVE(id, active) result[id] = m->totals[id & shared];
  }
}

void step_shuffle(const Machine *m, const Inst *inst, const Active *active) {
  const int64_t *value = column(m, inst->operands[0]);
  const int64_t *lane = column(m, inst->operands[1]);
  int64_t *result = column(m, inst->results[0]);
  uint32_t lanes = m->plan->subgroup_size - 1;
  memset(m->totals, 0, m->plan->invocations * sizeof(int64_t));
  EACH_ACTIVE(id, active) m->totals[id] = value[id];
  EACH_ACTIVE(id, active) {
    uint32_t source = (id & ~lanes) | ((uint32_t)lane[id] & lanes);
    result[id] = source < m->plan->invocations ? m->totals[source] : 0;
  }
}
