// values.c: keeps each value on the operand stack or in a variable.
#include "wasm/emitter.h"

// Bounds the emitter's recursion.
enum { MAX_DEFERRED_DEPTH = 24 };
// About as many loaded values as can wait in registers.
enum { MAX_WAITING_LOADS = 8 };

APART WasmType scalar_type(Type element) {
  return (type_is_float(element) ? WASM_F32 : WASM_I32) + is_wide(element);
}

bool is_filled(const Emitter *e, Value value, bool bit) {
  int64_t bits;
  if (!match_constant(e->def, value, &bits)) return false;
  return bits == (element_of(e, value) == TYPE_I1 ? bit : -(int64_t)bit);
}

// What an engine makes in one instruction is not worth a register.
static bool is_free(const Emitter *e, Value value) {
  return match_op(e->def, value, OP_CONSTANT) || match_op(e->def, value, OP_SCRATCH) ||
         is_filled(e, value, false) || is_filled(e, value, true);
}

static uint32_t halves_of(const Emitter *e, Value value) { return is_pair(e, value) ? 2 : 1; }

static void emit_half(Emitter *e, const Inst *inst, uint32_t half) {
  if (inst->op == OP_CONSTANT) {
    put_constant(e->body, scalar_type(element_of(e, inst->results[0])), inst->immediate);
  } else if (op_has(inst->op, LANEWISE)) {
    emit_lanewise(e, inst, half);
  } else if (op_has(inst->op, READS | WRITES)) {
    emit_access(e, inst, half);
  } else if (op_has(inst->op, PURE) && inst->operand_count) {
    emit_lanes(e, inst, half);
  } else {
    emit_environment(e, inst);
  }
}

static Variable home_of(Emitter *e, Value value, uint32_t half) {
  Plan *plan = &e->plans[value];
  if (!plan->home) {
    WasmType type = is_vector(e, value) ? WASM_V128 : scalar_type(element_of(e, value));
    plan->home = new_variable(e->body, type) + 1;
    if (is_pair(e, value)) new_variable(e->body, type);
  }
  return plan->home - 1 + half;
}

void push_half(Emitter *e, Value value, uint32_t half) {
  Plan *plan = &e->plans[value];
  if (!is_pair(e, value) || match_op(e->def, value, OP_SPLAT)) half = 0;
  if (e->planning) {
    plan->pushes++;
    plan->user = e->place;
    Nesting user = e->nesting;
    plan->is_pinned |=
        user.may_be_skipped && !user.is_cold && value_depth(e->def, value) < user.loop;
  } else if (plan->deferred) {
    emit_half(e, inst_of(e->def, value), half);
  } else {
    put_variable(e->body, W_LOCAL_GET, home_of(e, value, half));
  }
}

void push_value(Emitter *e, Value value) { push_half(e, value, 0); }

void pop_half(Emitter *e, Value value, uint32_t half) {
  put_variable(e->body, W_LOCAL_SET, home_of(e, value, half));
}

void assign_values(Emitter *e, Values targets, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    if (targets.at[i] == values.at[i]) continue;
    for (uint32_t half = 0; half < halves_of(e, values.at[i]); half++) {
      push_half(e, values.at[i], half);
    }
  }
  for (uint32_t i = values.count; i-- > 0;) {
    if (targets.at[i] == values.at[i]) continue;
    for (uint32_t half = halves_of(e, values.at[i]); half-- > 0;) pop_half(e, targets.at[i], half);
  }
}

const Inst *deferred_load(const Emitter *e, Value value) {
  return e->plans[value].deferred ? match_op(e->def, value, OP_LOAD) : NULL;
}

static bool is_unused(const Emitter *e, const Inst *inst) {
  return !op_has(inst->op, EFFECT) && !e->plans[inst->results[0]].pushes;
}

// V8 moves arithmetic down to where it is used: past any number of loads, and into a loop unless
// every trip uses it. Storing the value keeps it where it is.
static void pin(Emitter *e, Value value, uint32_t half) {
  put_indexed(e->body, W_LOCAL_GET, PARAM_SCRATCH);
  push_half(e, value, half);
  Opcode scalar = W_I32_STORE + scalar_type(element_of(e, value));
  put_access(e->body, is_vector(e, value) ? W_V128_STORE : scalar, 0, 0);
}

static void emit_halves(Emitter *e, const Inst *inst) {
  if (!inst->result_count) {
    bool stores_pair = inst->op == OP_STORE && is_pair(e, inst->operands[2]);
    emit_half(e, inst, 0);
    if (stores_pair) emit_half(e, inst, 1);
    return;
  }
  uint32_t halves = inst->op == OP_SPLAT ? 1 : halves_of(e, inst->results[0]);
  for (uint32_t half = 0; half < halves; half++) {
    emit_half(e, inst, half);
    if (e->planning) continue;
    pop_half(e, inst->results[0], half);
    const Plan *plan = &e->plans[inst->results[0]];
    if ((plan->is_pinned || plan->ends_loads) && op_has(inst->op, PURE) && e->has_block)
      pin(e, inst->results[0], half);
  }
}

void emit_in_place(Emitter *e, const Inst *inst) {
  if (is_unused(e, inst) || (inst->result_count && e->plans[inst->results[0]].deferred)) return;
  emit_halves(e, inst);
}

// ---- Planning ----

static void pass_effect(Emitter *e) {
  e->place = (Place){e->place.writes + 1, e->place.accesses + 1, 0};
}

// A load may not move past a write. Arithmetic could, but it stays ahead of later loads as well,
// so that its operands leave their registers before new values need them.
static bool can_defer(const Emitter *e, const Inst *inst) {
  Value result = inst->results[0];
  const Plan *plan = &e->plans[result];
  if (plan->pushes > 1 || plan->user.depth >= MAX_DEFERRED_DEPTH || is_pair(e, result))
    return false;
  return inst->op == OP_LOAD ? plan->user.writes == e->place.writes
                             : plan->user.accesses == e->place.accesses;
}

static void plan_inst(Emitter *e, const Inst *inst) {
  if (is_unused(e, inst)) return;
  if (op_has(inst->op, EFFECT) || e->plans[inst->results[0]].ends_loads) {
    pass_effect(e);
  } else {
    Plan *plan = &e->plans[inst->results[0]];
    plan->deferred = is_free(e, inst->results[0]) || can_defer(e, inst);
    e->place.depth = plan->deferred ? plan->user.depth + 1 : 0;
    e->place.accesses += inst->op == OP_LOAD && !plan->deferred;
  }
  emit_halves(e, inst);
  e->body->code.count = 0;
}

static void plan_block(Emitter *e, const Block *block);

static void plan_control(Emitter *e, const Inst *inst) {
  Nesting outer = e->nesting;
  for (uint32_t i = inst->region_count; i-- > 0;) {
    Nesting *inner = &e->nesting;
    inner->depth++;
    if (inst->op != OP_IF) inner->loop = inner->depth;
    inner->may_be_skipped = inst->op == OP_IF || i == 1;
    inner->is_cold |= inst->op == OP_IF && i == 1 && inner->loop;
    plan_block(e, inst->regions[i]);
    e->nesting = outer;
  }
  pass_effect(e);
  for (uint32_t i = 0; i < inst->operand_count; i++) push_value(e, inst->operands[i]);
  if (inst->op == OP_FOR) {  // its bound and step are read again on each trip
    push_value(e, inst->operands[1]);
    push_value(e, inst->operands[2]);
  }
}

// Cuts long runs of loads, at the last sum or the like that comes before the next.
static void end_runs_of_loads(Emitter *e, const Block *block) {
  uint32_t waiting = 0;
  Value last = 0;
  EACH_INST (inst, block) {
    if (inst->op == OP_LOAD) {
      if (waiting >= MAX_WAITING_LOADS && last) {
        e->plans[last].ends_loads = true;
        waiting = 0;
      }
      waiting++;
      last = 0;
    } else if (!op_has(inst->op, PURE)) {
      waiting = last = 0;
    } else if (op_has(inst->op, LANEWISE) && is_vector(e, inst->results[0])) {
      last = inst->results[0];
    }
  }
}

static void plan_block(Emitter *e, const Block *block) {
  if (e->nesting.loop) end_runs_of_loads(e, block);
  LIST(const Inst *) insts = {0};
  EACH_INST (inst, block) list_push(e->body->code.arena, insts, inst);
  while (insts.count) {
    const Inst *inst = insts.at[--insts.count];
    if (inst->region_count || op_has(inst->op, TERMINATOR)) {
      plan_control(e, inst);
    } else {
      plan_inst(e, inst);
    }
  }
}

void plan_values(Emitter *e) {
  Body *body = e->body;
  Body draft = {.code.arena = body->code.arena};
  e->plans = arena_array(body->code.arena, Plan, e->def->values.count);
  e->body = &draft;
  e->planning = true;
  plan_block(e, body_of(e->def));
  e->planning = false;
  e->body = body;
}
