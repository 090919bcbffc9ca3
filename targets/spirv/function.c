// function.c: an entry point, and its structured control flow.
#include <string.h>

#include "spirv/emitter.h"

// A phi of a loop's header: opcode, type, result, then a value and a block for each way in.
enum { PHI_WORDS = 7, PHI_BACK_VALUE = 5 };

static void put(Emitter *e, SpirvOp op, Words operands) {
  spirv_put(e->b, SECTION_CODE, op, operands);
}

static void branch(Emitter *e, Id label) { put(e, S_BRANCH, WORDS(label)); }

static void branch_on(Emitter *e, Id condition, Id if_true, Id if_false) {
  put(e, S_BRANCH_CONDITIONAL, WORDS(condition, if_true, if_false));
}

static void start_block(Emitter *e, Id label) {
  put(e, S_LABEL, WORDS(label));
  e->label = label;
}

static void continue_in(Emitter *e, Id label) {
  branch(e, label);
  start_block(e, label);
}

static void define_phi(Emitter *e, Value value, Id first, Id first_block, Id second,
                       Id second_block) {
  Words ways = WORDS(first, first_block, second, second_block);
  Type type = type_of(e->def, value);
  spirv_compute_with(e->b, type);
  spirv_define(e, value, spirv_op(e->b, S_PHI, spirv_scalar(e->b, type), ways));
}

static void share_ids(Emitter *e, Values copies, Values values) {
  for (uint32_t i = 0; i < copies.count; i++) e->ids[copies.at[i]] = e->ids[values.at[i]];
}

// Gives the operands of the terminator.
static Values emit_block(Emitter *e, const Block *block);

static void emit_if(Emitter *e, const Inst *inst) {
  Id merge = spirv_new_id(e->b);
  Id starts[2];
  Id ends[2];
  Values yields[2];
  for (uint32_t arm = 0; arm < 2; arm++) {
    const Block *block = inst->regions[arm];
    bool is_empty = arm == 1 && is_empty_block(block) && !inst->result_count;
    starts[arm] = is_empty ? merge : spirv_new_id(e->b);
  }
  put(e, S_SELECTION_MERGE, WORDS(merge, 0));
  branch_on(e, e->ids[inst->operands[0]], starts[0], starts[1]);
  for (uint32_t arm = 0; arm < 2; arm++) {
    if (starts[arm] != merge) start_block(e, starts[arm]);
    yields[arm] = emit_block(e, inst->regions[arm]);
    ends[arm] = e->label;
    if (starts[arm] != merge) branch(e, merge);
  }
  start_block(e, merge);
  for (uint32_t i = 0; i < inst->result_count; i++) {
    define_phi(e, inst->results[i], e->ids[yields[0].at[i]], ends[0], e->ids[yields[1].at[i]],
               ends[1]);
  }
}

// ---- Loops ----

typedef struct Loop {
  Id header, latch, merge;
  uint32_t phis;  // the position of the first in the code
} Loop;

// Leaves the code in the block that decides whether to go on.
static Loop open_loop(Emitter *e, Values params, Values initial) {
  Loop loop;
  loop.header = spirv_new_id(e->b);
  loop.latch = spirv_new_id(e->b);
  loop.merge = spirv_new_id(e->b);
  Id before = e->label;
  continue_in(e, loop.header);
  loop.phis = e->b->sections[SECTION_CODE].count;
  for (uint32_t i = 0; i < params.count; i++)
    define_phi(e, params.at[i], e->ids[initial.at[i]], before, 0, loop.latch);
  put(e, S_LOOP_MERGE, WORDS(loop.merge, loop.latch, 0));
  continue_in(e, spirv_new_id(e->b));
  return loop;
}

static void stay_if(Emitter *e, const Loop *loop, Id condition) {
  Id body = spirv_new_id(e->b);
  branch_on(e, condition, body, loop->merge);
  start_block(e, body);
}

static void carry(Emitter *e, const Loop *loop, uint32_t phi, Id next) {
  e->b->sections[SECTION_CODE].at[loop->phis + (phi * PHI_WORDS) + PHI_BACK_VALUE] = next;
}

static void close_loop(Emitter *e, const Loop *loop, uint32_t first_phi, Values yields) {
  for (uint32_t i = 0; i < yields.count; i++) carry(e, loop, first_phi + i, e->ids[yields.at[i]]);
  branch(e, loop->header);
  start_block(e, loop->merge);
}

// A counter that would wrap stops at the bound instead.
static Id step_counter(Emitter *e, const Inst *inst, Id counter) {
  Binary *b = e->b;
  Id word = spirv_scalar(b, TYPE_I32);
  Id upper = e->ids[inst->operands[1]];
  Id step = e->ids[inst->operands[2]];
  Id next = spirv_binary(b, S_I_ADD, word, counter, step);
  if (!step_may_wrap(e->def, inst->operands)) return next;
  Id left = spirv_binary(b, S_I_SUB, word, upper, counter);
  Id fits = spirv_binary(b, S_U_GREATER, spirv_scalar(b, TYPE_I1), left, step);
  return spirv_ternary(b, S_SELECT, word, fits, next, upper);
}

static void emit_for(Emitter *e, const Inst *inst) {
  Binary *b = e->b;
  Values params = params_of(inst->regions[0]);
  Values initial = values_join(&b->arena, VALUES(inst->operands[0]), passed_on(inst));
  Loop loop = open_loop(e, params, initial);
  Id counter = e->ids[params.at[0]];
  Id upper = e->ids[inst->operands[1]];
  stay_if(e, &loop, spirv_binary(b, S_S_LESS, spirv_scalar(b, TYPE_I1), counter, upper));
  Values yields = emit_block(e, inst->regions[0]);
  continue_in(e, loop.latch);
  carry(e, &loop, 0, step_counter(e, inst, counter));
  close_loop(e, &loop, 1, yields);
  share_ids(e, results_of(inst), values_after(params, 1));
}

static void emit_while(Emitter *e, const Inst *inst) {
  Loop loop = open_loop(e, params_of(inst->regions[0]), operands_of(inst));
  Values tested = emit_block(e, inst->regions[0]);
  share_ids(e, params_of(inst->regions[1]), values_after(tested, 1));
  share_ids(e, results_of(inst), values_after(tested, 1));
  stay_if(e, &loop, e->ids[tested.at[0]]);
  Values yields = emit_block(e, inst->regions[1]);
  continue_in(e, loop.latch);
  close_loop(e, &loop, 0, yields);
}

// ---- Blocks and entry points ----

static Id emit_value(Emitter *e, const Inst *inst) {
  if (op_has(inst->op, READS | WRITES)) return spirv_access(e, inst);
  if (inst->op == OP_BUFFER_LENGTH) {
    Id word = spirv_scalar(e->b, TYPE_I32);
    Id count = spirv_binary(e->b, S_ARRAY_LENGTH, word, e->ids[inst->operands[0]], 0);
    Id size = spirv_word(e->b, type_bytes(e->arrays[inst->operands[0]].element));
    return spirv_binary(e->b, S_I_MUL, word, count, size);
  }
  Id ids = inst->op == OP_WORKITEM_ID       ? e->workitem_id
           : inst->op == OP_WORKGROUP_ID    ? e->workgroup_id
           : inst->op == OP_WORKGROUP_COUNT ? e->workgroup_count
                                            : 0;
  if (!ids) return spirv_compute(e, inst);
  return spirv_binary(e->b, S_COMPOSITE_EXTRACT, spirv_scalar(e->b, TYPE_I32), ids, inst->kind);
}

static Values emit_block(Emitter *e, const Block *block) {
  for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
    e->b->span = inst->span;
    switch (inst->op) {
      case OP_IF: emit_if(e, inst); break;
      case OP_FOR: emit_for(e, inst); break;
      case OP_WHILE: emit_while(e, inst); break;
      case OP_BARRIER:
      case OP_FENCE: spirv_synchronize(e, inst); break;
      case OP_MATRIX_FILL:
      case OP_MATRIX_COPY:
      case OP_MATRIX_MULTIPLY:
      case OP_MATRIX_LOAD:
      case OP_MATRIX_STORE: spirv_matrix(e, inst); break;
      case OP_ALLOCATE: break;
      // A constant is shared with other entries, which have other names for it.
      case OP_CONSTANT: e->ids[inst->results[0]] = spirv_compute(e, inst); break;
      default: {
        Id id = emit_value(e, inst);
        if (inst->result_count) spirv_define(e, inst->results[0], id);
      }
    }
  }
  return operands_of(block->last);
}

static void ask_for_mode(Binary *b, Id function, FactId feature, uint32_t mode, uint32_t bits) {
  spirv_use(b, feature);
  spirv_put(b, SECTION_MODES, S_EXECUTION_MODE, WORDS(function, mode, bits));
}

// Without these, a driver may assume that no value is infinite or NaN, and may round toward zero.
static void ask_for_ieee(Binary *b, Id function) {
  static const struct {
    uint8_t type, preserves, rounds;
  } FLOATS[] = {
      {TYPE_F16, FEATURE_FLOAT16_SIGNED_ZERO_INF_NAN_PRESERVE, FEATURE_FLOAT16_64_ROUNDING_RTE},
      {TYPE_F32, FEATURE_FLOAT32_SIGNED_ZERO_INF_NAN_PRESERVE, FEATURE_FLOAT32_ROUNDING_RTE},
      {TYPE_F64, FEATURE_FLOAT64_SIGNED_ZERO_INF_NAN_PRESERVE, FEATURE_FLOAT16_64_ROUNDING_RTE},
  };
  // A device may demand one rounding mode for all widths.
  bool rounds = device_has(b->device, FEATURE_FLOAT32_ROUNDING_RTE) &&
                device_has(b->device, FEATURE_FLOAT16_64_ROUNDING_RTE);
  for (size_t i = 0; i < COUNT_OF(FLOATS); i++) {
    // The def's own values do not tell, as an f16 meets its bits by way of an f32.
    if (!b->scalars[FLOATS[i].type]) continue;
    uint32_t bits = type_bits(FLOATS[i].type);
    if (device_has(b->device, FLOATS[i].preserves)) {
      ask_for_mode(b, function, FLOATS[i].preserves, MODE_SIGNED_ZERO_INF_NAN_PRESERVE, bits);
    }
    if (rounds) {
      ask_for_mode(b, function, FLOATS[i].rounds, MODE_ROUNDING_RTE, bits);
    }
  }
}

static void declare_entry_point(Emitter *e, Id function) {
  Binary *b = e->b;
  const char *name = entry_point_name(e->def);
  if (strlen(name) > MAX_SPIRV_STRING || e->interface.count > MAX_SPIRV_MEMBERS ||
      b->last_id >= MAX_SPIRV_IDS) {
    report_error(
        b->log, e->def->root->span, "LIMIT/SPIRV",
        "SPIR-V allows %d ids in a module, and an entry %d variables and a name of %d bytes",
        MAX_SPIRV_IDS, MAX_SPIRV_MEMBERS, MAX_SPIRV_STRING);
    return;
  }
  spirv_put_string(b, SECTION_ENTRY_POINTS, S_ENTRY_POINT, WORDS(MODEL_COMPUTE, function), name,
                   (Words){e->interface.at, e->interface.count});
  spirv_name(b, function, name);
  uint32_t size[3];
  workgroup_size(e->def, size);
  spirv_put(b, SECTION_MODES, S_EXECUTION_MODE,
            WORDS(function, MODE_LOCAL_SIZE, size[0], size[1], size[2]));
  if (b->has_addresses) ask_for_ieee(b, function);
}

void spirv_emit_entry(Binary *b, const Def *def) {
  Emitter e = {.b = b, .def = def};
  e.arrays = find_array_uses(def, &b->arena);
  e.ids = arena_array(&b->arena, Id, def->values.count);
  e.synchronizes = has_op(def->root, OP_BARRIER) || has_trait(def->root, ATOMIC);
  b->span = def->root->span;
  Id nothing = spirv_declare_type(b, S_TYPE_VOID, NO_WORDS);
  Id signature = spirv_type_of(b, S_TYPE_FUNCTION, nothing);
  Id function = spirv_binary(b, S_FUNCTION, nothing, 0, signature);
  start_block(&e, spirv_new_id(b));
  spirv_declare_variables(&e);
  emit_block(&e, body_of(def));
  put(&e, S_RETURN, NO_WORDS);
  put(&e, S_FUNCTION_END, NO_WORDS);
  declare_entry_point(&e, function);
}
