// plan.c: finds which values can be written inside their user, and how long each must last.
#include "wgsl/writer.h"

typedef struct Step {
  const Inst *inst;
  uint32_t effects;    // how many instructions before it may change memory
  uint32_t statement;  // the position of the last instruction whose text may hold it
} Step;

typedef struct Planner {
  Writer *w;
  LIST(Step) steps;
  uint32_t *user;  // by value: the position of a user that can hold its text, plus one
  uint32_t effects;
} Planner;

// False where the text would be evaluated more than once.
static bool can_hold(const Inst *inst, uint32_t operand) {
  if (inst->op == OP_FOR) return operand != 1 && operand != 2;
  if (inst->op == OP_CONDITION) return operand == 0;
  return inst->op != OP_ATOMIC_CMPXCHG &&
         (inst->op != OP_ATOMIC_RMW || wgsl_combiner_sign((Op)inst->kind) != SIGN_UNSIGNED);
}

static bool works_on_bits(Op op) {
  return op_is_shift(op) || op == OP_ANDI || op == OP_ORI || op == OP_XORI || op == OP_BITCAST;
}

// An op that takes either sign is done in u32, unless all that it is given is an i32.
static int32_t lean_of(const Writer *w, const Inst *inst, uint32_t operand) {
  if (op_is_shift(inst->op) && operand == 1) return -1;
  if (inst->op == OP_FOR && operand < 2) return facts_of(w->def, inst->operands[operand]).min < 0;
  Sign sign = wgsl_needed_sign(w, inst);
  if (sign != SIGN_EITHER) return sign == SIGN_SIGNED ? 1 : -1;
  bool is_binary = op_has(inst->op, PURE) && inst->operand_count == 2;
  return is_binary && !wgsl_is_constant(w, inst->operands[1 - operand]) ? -1 : 0;
}

static void count_uses(Planner *p, const Block *block, uint32_t depth) {
  Writer *w = p->w;
  EACH_INST (inst, block) {
    uint32_t position = p->steps.count;
    list_push(&w->arena, p->steps, (Step){inst, p->effects, position});
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      Value value = inst->operands[i];
      w->slots[value].uses++;
      w->slots[value].is_bits |= works_on_bits(inst->op);
      if (type_of(w->def, value) == TYPE_I32) w->slots[value].lean += lean_of(w, inst, i);
      if (can_hold(inst, i) && w->def->values.at[value].depth == depth)
        p->user[value] = position + 1;
    }
    if (inst->op == OP_ATOMIC_RMW && wgsl_combiner_sign((Op)inst->kind) == SIGN_SIGNED)
      w->slots[inst->operands[0]].lean = 1;
    p->effects += op_has(inst->op, EFFECT) || (inst->flags & FLAG_UNIFORM);
    for (uint32_t i = 0; i < inst->region_count; i++) count_uses(p, inst->regions[i], depth + 1);
    if (inst->op == OP_IF) position = p->steps.count - 1;
    for (uint32_t i = 0; i < inst->result_count; i++)
      w->slots[inst->results[i]].first_assigned = position;
  }
}

// A load may move down to its user's statement as long as it passes no write.
static void place(Planner *p, Step *step) {
  const Inst *inst = step->inst;
  bool is_load = inst->op == OP_LOAD && !(inst->flags & FLAG_UNIFORM);
  if (!is_load && !op_has(inst->op, PURE)) return;
  Value value = inst->results[0];
  if (p->w->slots[value].uses != 1 || !p->user[value]) return;
  const Step *user = &p->steps.at[p->user[value] - 1];
  if (is_load && p->steps.at[user->statement].effects != step->effects) return;
  p->w->slots[value].holder = user->inst;
  step->statement = user->statement;
}

void wgsl_plan(Writer *w) {
  w->slots = arena_array(&w->arena, Slot, w->def->values.count);
  Planner p = {.w = w, .user = arena_array(&w->arena, uint32_t, w->def->values.count)};
  count_uses(&p, body_of(w->def), 0);
  for (uint32_t position = p.steps.count; position--;) {
    Step *step = &p.steps.at[position];
    place(&p, step);
    for (uint32_t i = 0; i < step->inst->operand_count; i++) {
      Slot *operand = &w->slots[step->inst->operands[i]];
      if (operand->last_use < step->statement) operand->last_use = step->statement;
    }
  }
}
