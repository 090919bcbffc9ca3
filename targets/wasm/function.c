// function.c: control flow and the calling convention.
#include "wasm/emitter.h"
#include "wasm/wasm.h"

// Loops around an innermost loop may run it this many times between looks at the stop flag.
enum { MAX_UNPOLLED_TRIPS = 64 };

static void load_from_block(Body *body, WasmType type, uint32_t offset) {
  put_indexed(body, W_LOCAL_GET, PARAM_BLOCK);
  put_access(body, W_I32_LOAD + type, 2, offset);
}

static void signal_in_block(Body *body, uint32_t offset, int64_t number) {
  put_indexed(body, W_LOCAL_GET, PARAM_BLOCK);
  put_i32(body, number);
  put_access(body, W_ATOMIC_STORE, 2, offset);
}

static void poll_stop_flag(Body *body) {
  put_indexed(body, W_LOCAL_GET, PARAM_BLOCK);
  put_access(body, W_ATOMIC_LOAD, 2, BLOCK_STOP);
  put_if(body);
  put_op(body, W_RETURN);
  put_op(body, W_END);
}

static void emit_assert(Emitter *e, const Inst *inst) {
  push_value(e, inst->operands[0]);
  put_op(e->body, W_I32_EQZ);
  put_if(e->body);
  signal_in_block(e->body, BLOCK_ASSERTION, inst->immediate + 1);
  signal_in_block(e->body, BLOCK_STOP, 1);
  put_op(e->body, W_RETURN);
  put_op(e->body, W_END);
}

void emit_environment(Emitter *e, const Inst *inst) {
  if (!e->has_block) return;
  switch (inst->op) {
    case OP_SCRATCH: put_indexed(e->body, W_LOCAL_GET, PARAM_SCRATCH); break;
    case OP_WORKGROUP_ID: put_indexed(e->body, W_LOCAL_GET, PARAM_X + inst->kind); break;
    case OP_WORKGROUP_COUNT:
      load_from_block(e->body, WASM_I32, BLOCK_COUNTS + (4 * inst->kind));
      break;
    case OP_FENCE: put_indexed(e->body, W_FENCE, 0); break;
    case OP_ASSERT: emit_assert(e, inst); break;
    default: break;
  }
}

// ---- Control flow ----

// Gives the operands of the terminator.
static Values emit_block(Emitter *e, const Block *block);

// After a loop, its results are found where its parameters were.
static void share_homes(Emitter *e, Values results, Values params) {
  for (uint32_t i = 0; i < results.count; i++) {
    e->plans[results.at[i]].home = e->plans[params.at[i]].home;
  }
}

static void emit_if(Emitter *e, const Inst *inst) {
  const Block *otherwise = inst->regions[1];
  push_value(e, inst->operands[0]);
  put_if(e->body);
  assign_values(e, results_of(inst), emit_block(e, inst->regions[0]));
  if (inst->result_count || !is_empty_block(otherwise)) {
    put_op(e->body, W_ELSE);
    assign_values(e, results_of(inst), emit_block(e, otherwise));
  }
  put_op(e->body, W_END);
}

static void put_on_values(Emitter *e, Opcode opcode, Value x, Value y) {
  push_value(e, x);
  push_value(e, y);
  put_op(e->body, opcode);
}

// Steps the counter, and leaves on the stack whether the loop goes on.
static void emit_step(Emitter *e, const Inst *loop) {
  Value counter = loop->regions[0]->params[0];
  Value upper = loop->operands[1];
  Value step = loop->operands[2];
  Facts steps = facts_of(e->def, step);
  bool fits_signed = !step_may_wrap(e->def, loop->operands);
  bool fits_unsigned = steps.min >= 0 && facts_of(e->def, loop->operands[0]).min >= 0;
  if (!fits_signed && !fits_unsigned) {
    put_on_values(e, W_I32_SUB, upper, counter);
    push_value(e, step);
    put_op(e->body, W_I32_GT_U);
  }
  put_on_values(e, W_I32_ADD, counter, step);
  pop_half(e, counter, 0);
  if (fits_signed || fits_unsigned) {
    put_on_values(e, fits_signed ? W_I32_LT_S : W_I32_LT_U, counter, upper);
  }
}

static void emit_for(Emitter *e, const Inst *inst) {
  Facts lower = facts_of(e->def, inst->operands[0]);
  Facts upper = facts_of(e->def, inst->operands[1]);
  Facts step = facts_of(e->def, inst->operands[2]);
  Values params = params_of(inst->regions[0]);
  Values carried = values_after(params, 1);
  assign_values(e, carried, values_after(operands_of(inst), 3));
  assign_values(e, VALUES(params.at[0]), VALUES(inst->operands[0]));
  bool may_skip = lower.max >= upper.min;
  if (may_skip) {
    put_on_values(e, W_I32_LT_S, params.at[0], inst->operands[1]);
    put_if(e->body);
  }

  int64_t least_step = step.min > 0 ? step.min : 1;
  int64_t trips = upper.max > lower.min ? ((upper.max - lower.min - 1) / least_step) + 1 : 1;
  uint32_t outer_trips = e->unpolled_trips;
  bool is_long = trips * outer_trips > MAX_UNPOLLED_TRIPS;
  e->unpolled_trips = is_long ? 1 : (uint32_t)trips * outer_trips;
  put_loop(e->body);
  uint32_t loops = e->body->loops.count;
  assign_values(e, carried, emit_block(e, inst->regions[0]));
  bool may_stall = step.min <= 0 && step.max >= 0;
  if (e->has_block && (may_stall || (is_long && e->body->loops.count > loops))) {
    poll_stop_flag(e->body);
  }
  emit_step(e, inst);
  put_indexed(e->body, W_BR_IF, 0);
  put_loop_end(e->body);
  e->unpolled_trips = outer_trips;

  if (may_skip) put_op(e->body, W_END);
  share_homes(e, results_of(inst), carried);
}

static void emit_while(Emitter *e, const Inst *inst) {
  Values carried = params_of(inst->regions[0]);
  Values forwarded = params_of(inst->regions[1]);
  assign_values(e, carried, operands_of(inst));
  put_loop(e->body);
  Values tested = emit_block(e, inst->regions[0]);
  assign_values(e, forwarded, values_after(tested, 1));
  push_value(e, tested.at[0]);
  put_if(e->body);
  assign_values(e, carried, emit_block(e, inst->regions[1]));
  if (e->has_block) poll_stop_flag(e->body);
  put_indexed(e->body, W_BR, 1);
  put_op(e->body, W_END);
  put_loop_end(e->body);
  share_homes(e, results_of(inst), forwarded);
}

static Values emit_block(Emitter *e, const Block *block) {
  for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
    switch (inst->op) {
      case OP_IF: emit_if(e, inst); break;
      case OP_FOR: emit_for(e, inst); break;
      case OP_WHILE: emit_while(e, inst); break;
      default: emit_in_place(e, inst); break;
    }
  }
  return operands_of(block->last);
}

// ---- Functions ----

void wasm_emit_function(const Def *def, const Profile *profile, Body *body) {
  bool has_block = profile != NULL;
  Emitter e = {.def = def,
               .body = body,
               .has_block = has_block,
               .is_relaxed = profile && profile->is_relaxed,
               .unpolled_trips = 1};
  plan_values(&e);
  Values params = params_of(body_of(def));
  for (uint32_t i = 0; i < params.count; i++) {
    Type type = type_of(def, params.at[i]);
    if (!e.plans[params.at[i]].pushes) continue;
    if (has_block) {
      load_from_block(body, scalar_type(type), BLOCK_VALUES + (BLOCK_SLOT * i));
    } else {
      put_indexed(body, W_LOCAL_GET, i);
    }
    if (type == TYPE_I1) put_with_i32(body, W_I32_AND, 1);
    pop_half(&e, params.at[i], 0);
  }
  Values results = emit_block(&e, body_of(def));
  for (uint32_t i = 0; i < results.count; i++) {
    if (has_block) put_indexed(body, W_LOCAL_GET, PARAM_BLOCK);
    push_value(&e, results.at[i]);
    if (!has_block) continue;
    put_access(body, W_I32_STORE + scalar_type(type_of(def, results.at[i])), 2,
               BLOCK_VALUES + (BLOCK_SLOT * (params.count + i)));
  }
}

// Adds to a parameter, and leaves the sum on the stack too.
static void increase(Body *body, uint32_t param, int amount) {
  put_indexed(body, W_LOCAL_GET, param);
  put_with_i32(body, W_I32_ADD, amount);
  put_indexed(body, W_LOCAL_TEE, param);
}

// Engines switch to optimized code only at a call, so the workgroup stays a function of its own.
void wasm_emit_dispatch(uint32_t workgroup, Body *body) {
  put_indexed(body, W_LOCAL_GET, PARAM_COUNT);
  put_if(body);
  put_loop(body);
  poll_stop_flag(body);
  for (uint32_t param = 0; param < PARAM_COUNT; param++) put_indexed(body, W_LOCAL_GET, param);
  put_indexed(body, W_CALL, workgroup);
  for (uint32_t axis = 0; axis < 2; axis++) {
    increase(body, PARAM_X + axis, 1);
    load_from_block(body, WASM_I32, BLOCK_COUNTS + (4 * axis));
    put_op(body, W_I32_EQ);
    put_if(body);
    put_i32(body, 0);
    put_indexed(body, W_LOCAL_SET, PARAM_X + axis);
  }
  increase(body, PARAM_X + 2, 1);
  put_op(body, W_DROP);
  put_op(body, W_END);
  put_op(body, W_END);
  increase(body, PARAM_COUNT, -1);
  put_indexed(body, W_BR_IF, 0);
  put_loop_end(body);
  put_op(body, W_END);
}
