// rounds.c: unrolls short loops around barriers, such as the rounds of a tree reduction. The guard
// of each round then gives its loop over invocations constant bounds.
#include "ir/eval.h"
#include "ir/rewrite.h"
#include "vectorize/vectorize.h"

// The size is in instructions.
enum { MAX_ROUNDS = 12, MAX_UNROLLED_SIZE = 512 };

typedef struct Number {
  bool is_known;
  int64_t bits;
} Number;

typedef struct Rounds {
  Rewriter r;
  Number *numbers;  // by value, in a trial run of a loop
} Rounds;

static Number number_of(const Rounds *s, Value value) {
  Number number = {0};
  number.is_known = match_constant(s->r.from, value, &number.bits);
  return number.is_known ? number : s->numbers[value];
}

// Runs what can be run of a block, as if its parameters were `arguments`.
static void try_block(Rounds *s, const Block *block, const Value *arguments) {
  const Def *def = s->r.from;
  Number *passed = arena_array(&s->r.b.scratch, Number, block->param_count);
  for (uint32_t i = 0; i < block->param_count; i++) passed[i] = number_of(s, arguments[i]);
  for (uint32_t i = 0; i < block->param_count; i++) s->numbers[block->params[i]] = passed[i];
  EACH_INST (inst, block) {
    if (!op_has(inst->op, LANEWISE) || op_has(inst->op, MATH)) continue;
    Number result = {.is_known = true};
    int64_t operands[3] = {0};
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      Number operand = number_of(s, inst->operands[i]);
      result.is_known &= operand.is_known;
      operands[i] = operand.bits;
    }
    Type from = type_of(def, inst->operands[inst->operand_count - 1]);
    if (result.is_known) {
      result.bits = eval_op(inst->op, inst->kind, from, type_of(def, inst->results[0]), operands);
    }
    s->numbers[inst->results[0]] = result;
  }
}

// More than MAX_ROUNDS if there is no telling.
static int64_t count_rounds(Rounds *s, const Inst *loop) {
  const Block *first = loop->regions[0];
  if (loop->op == OP_FOR) {
    for (int i = 0; i < 3; i++) {
      if (!match_op(s->r.from, loop->operands[i], OP_CONSTANT)) return INT32_MAX;
    }
    return most_trips(s->r.from, loop->operands);
  }
  const Value *carried = loop->operands;
  for (int64_t rounds = 0; rounds <= MAX_ROUNDS; rounds++) {
    try_block(s, first, carried);
    Number goes_on = number_of(s, first->last->operands[0]);
    if (!goes_on.is_known) break;
    if (!goes_on.bits) return rounds;
    try_block(s, loop->regions[1], first->last->operands + 1);
    carried = loop->regions[1]->last->operands;
  }
  return INT32_MAX;
}

static Values unroll(Rewriter *r, const Inst *loop, int64_t rounds) {
  Values operands = rewrite_operands(r, loop);
  if (loop->op == OP_WHILE) {
    Values forwarded = values_after(rewrite_block(r, loop->regions[0], operands), 1);
    while (rounds--) {
      Values carried = rewrite_block(r, loop->regions[1], forwarded);
      forwarded = values_after(rewrite_block(r, loop->regions[0], carried), 1);
    }
    return forwarded;
  }
  Values carried = values_after(operands, 3);
  for (Value counter = operands.at[0]; rounds--;) {
    carried = rewrite_trip(r, loop, counter, carried);
    counter = build_binary(&r->b, OP_ADDI, counter, operands.at[2]);
  }
  return carried;
}

static bool visit(Rewriter *r, const Inst *inst) {
  if (!op_has(inst->op, LOOPS) || !has_op(inst, OP_BARRIER) || !has_op(inst, OP_IF) ||
      loop_height(inst) > 1)
    return false;
  int64_t rounds = count_rounds((Rounds *)r, inst);
  if (rounds > MAX_ROUNDS || rounds * inst_size(inst) > MAX_UNROLLED_SIZE) return false;
  rewrite_results(r, inst, unroll(r, inst, rounds));
  return true;
}

Def *unroll_rounds(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_op(def->root, OP_BARRIER) || !has_trait(def->root, LOOPS)) return NULL;
  Rounds s = {.r.visit = visit};
  rewrite_start(&s.r, def);
  s.numbers = per_value(&s.r, Number);
  return rewrite_finish(&s.r);
}
