// interpret.c: step a workgroup through an entry, op by op.
//
// Each op runs for all active invocations before the next begins. So a barrier has nothing to wait
// for, a collective sees exactly who reached it, and all rejoin at the end of each construct.
#include <string.h>

#include "ir/eval.h"
#include "vm/fault.h"

static void run_block(Machine *m, const Block *block, Active *active);

// ---- Sets of invocations ----

// Makes `into` those of `from` who are not leaving, and for whom `condition` is not `unwanted`.
// The two may be the same. A fault leaves nobody.
static void keep(const Machine *m, Active *into, const Active *from, const int64_t *condition,
                 bool unwanted) {
  uint32_t kept = 0;
  EACH_ACTIVE(id, from) {
    if (!m->leaving[id] && (!condition || (condition[id] != 0) != unwanted))
      into->ids[kept++] = (uint16_t)id;
  }
  into->count = m->log->error_count ? 0 : kept;
}

static void copy(const Machine *m, const Value *to, Values from, const Active *active) {
  for (uint32_t i = 0; i < from.count; i++) {
    int64_t *target = column(m, to[i]);
    const int64_t *source = column(m, from.at[i]);
    EACH_ACTIVE(id, active) target[id] = source[id];
  }
}

// ---- Constructs ----
//
// Each gets those who reach it, in a set that it may change. That of the block around it stands
// just before.

// Runs a region, and gives `results` what is yielded by those who reach its end.
static void run_region(Machine *m, const Block *block, const Value *results, Active *active) {
  run_block(m, block, active);
  copy(m, results, operands_of(block->last), active);
}

static void run_if(Machine *m, const Inst *inst, Active *active) {
  for (uint32_t side = 0; side < inst->region_count; side++) {
    keep(m, active, active - 1, column(m, inst->operands[0]), side);
    run_region(m, inst->regions[side], inst->results, active);
  }
}

// Carried values wait in the results between iterations, so a yield may swap them.
static void run_for(Machine *m, const Inst *inst, Active *active) {
  const Block *body = inst->regions[0];
  const int64_t *upper = column(m, inst->operands[1]);
  const int64_t *step = column(m, inst->operands[2]);
  int64_t *counter = column(m, body->params[0]);
  copy(m, body->params, (Values){inst->operands, 1}, active);
  copy(m, inst->results, values_after(operands_of(inst), 3), active);
  while (active->count) {
    EACH_ACTIVE(id, active) m->totals[id] = counter[id] < upper[id];
    keep(m, active, active, m->totals, false);
    copy(m, body->params + 1, results_of(inst), active);
    run_region(m, body, inst->results, active);
    EACH_ACTIVE(id, active) counter[id] += (uint32_t)step[id];
  }
}

static void run_while(Machine *m, const Inst *inst, Active *active) {
  const Block *test = inst->regions[0];
  const Block *body = inst->regions[1];
  copy(m, test->params, operands_of(inst), active);
  while (active->count) {
    run_block(m, test, active);
    copy(m, inst->results, values_after(operands_of(test->last), 1), active);
    keep(m, active, active, column(m, test->last->operands[0]), false);
    copy(m, body->params, results_of(inst), active);
    run_region(m, body, test->params, active);
  }
}

static void run_scope(Machine *m, const Inst *inst, Active *active) {
  run_region(m, inst->regions[0], inst->results, active);
  EACH_ACTIVE(id, active - 1) {
    if (m->leaving[id] == inst->regions[0]->params[0]) m->leaving[id] = 0;
  }
}

static void run_break(Machine *m, const Inst *inst, Active *active) {
  Value label = inst->operands[0];
  keep(m, active, active, column(m, inst->operands[1]), false);
  copy(m, m->plan->scopes[label]->results, values_after(operands_of(inst), 2), active);
  EACH_ACTIVE(id, active) m->leaving[id] = label;
}

static void step_control(Machine *m, const Inst *inst, Active *outer) {
  Active *inner = outer + 1;
  keep(m, inner, outer, NULL, false);
  switch (inst->op) {
    case OP_IF: run_if(m, inst, inner); break;
    case OP_FOR: run_for(m, inst, inner); break;
    case OP_WHILE: run_while(m, inst, inner); break;
    case OP_SCOPE: run_scope(m, inst, inner); break;
    default: run_break(m, inst, inner); break;
  }
  keep(m, outer, outer, NULL, false);
}

// ---- Plain ops ----

// Inactive invocations between the first and last active one compute too. That is faster than
// skipping them, nothing traps, and they never read the result.
static void step_lanewise(const Machine *m, const Inst *inst, const Active *active) {
  uint32_t first = active->ids[0];
  const int64_t *operands[3] = {0};
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    operands[i] = column(m, inst->operands[i]) + first;
  }
  const Def *def = m->plan->def;
  eval_lanes(inst->op, inst->kind, type_of(def, inst->operands[inst->operand_count - 1]),
             type_of(def, inst->results[0]), operands, column(m, inst->results[0]) + first,
             active->ids[active->count - 1] - first + 1);
}

// Computed in f64, and rounded to the op's type.
static void step_math(const Machine *m, const Inst *inst, const Active *active) {
  Type type = type_of(m->plan->def, inst->results[0]);
  const int64_t *x = column(m, inst->operands[0]);
  const int64_t *y = column(m, inst->operands[inst->operand_count - 1]);
  int64_t *result = column(m, inst->results[0]);
  EACH_ACTIVE(id, active) {
    double real = eval_math(inst->op, bits_to_double(type, x[id]), bits_to_double(type, y[id]));
    result[id] = bits_from_double(type, real);
  }
}

static void fill(const Machine *m, Value value, int64_t bits, const Active *active) {
  int64_t *target = column(m, value);
  EACH_ACTIVE(id, active) target[id] = bits;
}

static void step_query(const Machine *m, const Inst *inst, const Active *active) {
  const uint32_t *size = m->plan->size;
  uint32_t axis = inst->kind;
  int64_t *result = column(m, inst->results[0]);
  EACH_ACTIVE(id, active) {
    uint32_t answer = id;
    if (inst->op == OP_WORKITEM_ID) {
      for (uint32_t i = 0; i < axis; i++) answer /= size[i];
      answer %= size[axis];
    } else if (inst->op == OP_BUFFER_LENGTH) {
      answer = buffer_named(m, column(m, inst->operands[0])[id])->length;
    } else {
      answer = (inst->op == OP_WORKGROUP_ID ? m->workgroup : m->grid)[axis];
    }
    result[id] = (int32_t)answer;
  }
}

static void step_test(Machine *m, const Inst *inst, const Active *active) {
  const int64_t *condition = column(m, inst->operands[0]);
  EACH_ACTIVE(id, active) {
    if (condition[id]) continue;
    if (inst->op == OP_ASSERT) {
      report_assertion(m, inst);
    } else {
      report_check(m, inst, id);
    }
    return;
  }
}

static void step(Machine *m, const Inst *inst, Active *active) {
  Value result = inst->result_count > 0 ? inst->results[0] : 0;
  switch (inst->op) {
    case OP_CONSTANT: fill(m, result, inst->immediate, active); break;
    case OP_ALLOCATE: fill(m, result, 1 + m->plan->slots[result], active); break;
    case OP_WORKITEM_ID:
    case OP_WORKGROUP_ID:
    case OP_WORKGROUP_COUNT:
    case OP_BUFFER_LENGTH: step_query(m, inst, active); break;
    case OP_WORKGROUP_REDUCE:
    case OP_WORKGROUP_SCAN:
    case OP_SUBGROUP_REDUCE:
    case OP_SUBGROUP_SCAN: step_combine(m, inst, active); break;
    case OP_SUBGROUP_SHUFFLE: step_shuffle(m, inst, active); break;
    case OP_ASSERT:
    case OP_CHECK: step_test(m, inst, active); break;
    case OP_BARRIER:
    case OP_FENCE:
      if (m->races) watch_barrier(m, inst, active);
      break;
    default: step_control(m, inst, active); break;
  }
}

// Leaves in `active` those who reach the terminator.
static void run_block(Machine *m, const Block *block, Active *active) {
  for (const Inst *inst = block->first; inst != block->last && active->count > 0;
       inst = inst->next) {
    uint32_t traits = op_traits(inst->op);
    if (traits & MATH) {
      step_math(m, inst, active);
    } else if (traits & LANEWISE) {
      step_lanewise(m, inst, active);
    } else if (needs_whole_workgroup(inst) && active->count < m->plan->invocations) {
      report_divergence(m, inst, active);
    } else if (traits & (READS | WRITES)) {
      step_access(m, inst, active);
    } else {
      step(m, inst, active);
    }
    if (m->log->error_count) active->count = 0;
  }
}

// ---- Entries ----

static void make_buffers(Machine *m, Arena *arena) {
  const Plan *plan = m->plan;
  uint32_t argument_count = body_of(plan->def)->param_count;
  m->buffers = arena_array(arena, Buffer, 1 + plan->allocations.count + argument_count);
  m->buffer_count = 1;
  for (uint32_t i = 0; i < plan->allocations.count; i++) {
    const Inst *inst = plan->allocations.at[i];
    uint32_t length = (uint32_t)inst->immediate;
    bool is_private = inst->kind == SPACE_PRIVATE;
    uint8_t *data = arena_allocate(arena, is_private ? plan->invocations : 1, length);
    m->buffers[m->buffer_count++] = (Buffer){data, length, is_private ? length : 0};
  }
  for (uint32_t i = 0; i < argument_count; i++) {
    loomc_vm_argument_t argument = m->call->arguments[i];
    m->buffers[m->buffer_count++] =
        (Buffer){argument.data, argument.data ? (uint32_t)argument.bits : 0, 0};
  }
}

// Allocations start as zeros, so no result depends on which workgroups ran before.
static void start_workgroup(Machine *m, uint64_t number, Active *all) {
  const Plan *plan = m->plan;
  m->base = (uint32_t)(number - m->call->range_first) * plan->invocations;
  if (m->races) watch_workgroup(m);
  for (int axis = 0; axis < 3; axis++) {
    m->workgroup[axis] = (uint32_t)(number % m->grid[axis]);
    number /= m->grid[axis];
  }
  for (uint32_t i = 1; i <= plan->allocations.count; i++) {
    Buffer buffer = m->buffers[i];
    memset(buffer.data, 0, buffer.length + (size_t)buffer.stride * (plan->invocations - 1));
  }
  all->count = plan->invocations;
  for (uint32_t id = 0; id < all->count; id++) all->ids[id] = (uint16_t)id;
  Values params = params_of(body_of(plan->def));
  for (uint32_t i = 0; i < params.count; i++) {
    Type type = type_of(plan->def, params.at[i]);
    int64_t bits = type == TYPE_BUFFER ? 1 + plan->allocations.count + i
                                       : bits_wrap(type, (int64_t)m->call->arguments[i].bits);
    fill(m, params.at[i], bits, all);
  }
}

static uint64_t count_workgroups(const uint32_t grid[3]) {
  uint64_t layer = (uint64_t)grid[0] * grid[1];
  return grid[2] != 0 && layer > UINT64_MAX / grid[2] ? UINT64_MAX : layer * grid[2];
}

void interpret(const Plan *plan, const loomc_vm_invocation_t *call, Module *host, Arena *arena) {
  size_t width = plan->invocations;
  loomc_dimension3_t grid = call->workgroup_count;
  Machine m = {.plan = plan,
               .call = call,
               .grid = {grid.x, grid.y, grid.z},
               .arena = arena,
               .host = host,
               .log = &host->log};
  m.reporting = (Reporting)attr_int(plan->def->root->attrs, "reporting", 0);
  m.columns = arena_allocate(arena, plan->column_count + 1, width * sizeof(int64_t));
  m.leaving = arena_array(arena, Value, width);
  m.totals = arena_array(arena, int64_t, width);
  m.started = arena_array(arena, bool, width);
  make_buffers(&m, arena);
  if (attr_int(plan->def->root->attrs, "sanitizers", 0) & CHECK_RACE) m.races = start_races(&m);
  Active *all = arena_array(arena, Active, plan->depth + 1);

  uint64_t end = count_workgroups(m.grid);
  for (uint64_t number = call->range_first;
       number < end && number - call->range_first < call->range_length && !m.log->error_count;
       number++) {
    start_workgroup(&m, number, all);
    run_block(&m, body_of(plan->def), all);
    Values results = operands_of(body_of(plan->def)->last);
    for (uint32_t i = 0; i < results.count && !m.log->error_count; i++) {
      call->results[i] =
          bits_unsigned(type_of(plan->def, results.at[i]), column(&m, results.at[i])[0]);
    }
  }
}
