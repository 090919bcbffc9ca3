// guesses.c: indices that are affine nearly everywhere, as `min(x, last)` and `x % width` are, or
// nearly always, as `x * stride` is with a stride of 1.
//
// Such a value is held as the scalar that its first lane probably has, and a flag that says whether
// the guess is right. An access branches on the flag, and only the slow side works out the vector.
#include <string.h>

#include "base/bits.h"
#include "vectorize/widen.h"

// The vector of a guess is rebuilt from this many ops deep, at most.
enum { MAX_GUESS_DEPTH = 32 };
// A constant period below this many vectors would make the guess wrong too often.
enum { MIN_PERIOD = 8 };
// Of a block that is copied so that its guesses can be tested together.
enum { MAX_TESTED_SIZE = 600 };
// Keeps the span of a row of strands far from wrapping.
enum { MAX_GUESSED_STEP = 1 << 16 };

// All lanes then give the same result, where the others keep their steps.
static bool is_flattening(Op op) {
  return op == OP_DIVSI || op == OP_DIVUI || op == OP_SHRSI || op == OP_SHRUI || op == OP_CMPI;
}

// Which operand has the steps.
static uint32_t stepping_side(const Shapes *shapes, const Inst *inst) {
  return has_steps(&shapes->of[inst->operands[1]]);
}

// How far apart the places are at which `x op constant` jumps.
static int64_t period_of(Op op, int64_t constant) {
  switch (op) {
    case OP_ANDI: return (constant & ~(constant + 1) & INT32_MAX) + 1;
    case OP_ORI:
    case OP_XORI: return INT64_C(1) << trailing_zeros((uint32_t)constant | 1U << 31);
    case OP_SHRSI:
    case OP_SHRUI: return INT64_C(1) << (constant & 31);
    default: return constant;
  }
}

static bool may_guess_op(const Shapes *shapes, const Inst *inst) {
  Op op = inst->op;
  if (inst->operand_count != 2 || type_of(shapes->def, inst->operands[0]) != TYPE_I32) return false;
  uint32_t side = stepping_side(shapes, inst);
  const Shape *x = &shapes->of[inst->operands[side]];
  int64_t step = x->steps[1], constant = 0;
  if (has_steps(&shapes->of[inst->operands[!side]]) || step <= 0 || step > MAX_GUESSED_STEP)
    return false;
  if (!steps_evenly(shapes, x, step)) return false;
  if (op_is_extreme(op) || op == OP_CMPI) return true;
  if (op == OP_MULI) return !shapes->has_loops;  // in a loop it is more likely a row's start
  bool is_bitwise = op == OP_ANDI || op == OP_ORI || op == OP_XORI;
  if (!is_bitwise && (side || (!is_flattening(op) && !op_is_division(op)))) return false;
  return !match_constant(shapes->def, inst->operands[!side], &constant) ||
         period_of(op, constant) >= MIN_PERIOD * shapes->lanes * step;
}

Shape guess_shape(const Shapes *shapes, const Inst *inst, Shape sure) {
  Shape shape = sure;
  if (sure.varies) {
    shape = (Shape){.is_set = true, .is_assumed = true};
    Value model = 0;  // which has no steps
    if (inst->op == OP_SELECT && type_of(shapes->def, inst->results[0]) == TYPE_I32) {
      model = inst->operands[has_steps(&shapes->of[inst->operands[1]]) ? 1 : 2];
    } else if (!may_guess_op(shapes, inst)) {
      return sure;
    } else if (!is_flattening(inst->op)) {
      model = inst->operands[stepping_side(shapes, inst)];
    }
    memcpy(shape.steps, shapes->of[model].steps, sizeof shape.steps);
  }
  for (uint32_t i = 0; i < inst->operand_count; i++)
    shape.guess_depth = (uint8_t)most(shape.guess_depth, shapes->of[inst->operands[i]].guess_depth);
  if (!shape.guess_depth && !shape.is_assumed) return shape;
  Type type = type_of(shapes->def, inst->results[0]);
  bool is_index = type == TYPE_I32 || type == TYPE_I1;
  shape.varies = true;
  shape.guess_depth = is_index && shape.guess_depth < MAX_GUESS_DEPTH ? shape.guess_depth + 1 : 0;
  return shape;
}

// ---- Building ----

// Whether `first` to `first + span` all lie among the `count` numbers from 0, read as unsigned.
static Value fits(Builder *b, Value first, int64_t span, Value count) {
  return build_fits(b, first, (uint32_t)span + 1, count);
}

// Whether `x op y` does the same, or moves along with x, from x to x + span.
static Value stays_on_course(Builder *b, const Inst *inst, Value x, Value y, int64_t span) {
  Op op = inst->op;
  bool is_signed = op == OP_MINSI || op == OP_MAXSI || op == OP_DIVSI || op == OP_REMSI ||
                   (op == OP_CMPI && inst->kind < CMP_ULT);
  int64_t lowest = is_signed ? INT32_MIN : 0;
  if (op == OP_MULI) return build_cmpi_with(b, CMP_EQ, y, 1);
  if (op == OP_MINSI || op == OP_MINUI) {
    Value count = build_with(b, OP_ADDI, y, 1 - lowest);
    return fits(b, build_with(b, OP_SUBI, x, lowest), span, count);
  }
  if (op == OP_MAXSI || op == OP_MAXUI) {
    Value count = build_subtract_from(b, lowest, y);
    return fits(b, build_binary(b, OP_SUBI, x, y), span, count);
  }
  if (op == OP_CMPI) {
    Value misses = build_cmpi_with(b, CMP_UGT, build_binary(b, OP_SUBI, y, x), span);
    Value from_lowest = build_with(b, OP_SUBI, x, lowest);
    return build_binary(b, OP_ANDI, misses, fits(b, from_lowest, span, build_i32(b, -1)));
  }
  if (op_is_division(op)) {
    Value divisor = build_with(b, OP_MAXSI, y, 0);
    Value within = fits(b, build_binary(b, OP_REMUI, x, y), span, divisor);
    return build_binary(b, OP_ANDI, within, fits(b, x, span, build_i32(b, INT32_MAX)));
  }
  // The rest treat alike all x that differ only in the bits below `period`.
  Value period = op == OP_ANDI ? build_with(b, OP_ADDI, y, 1) : y;
  if (op == OP_SHRSI || op == OP_SHRUI) period = build_binary(b, OP_SHLI, build_i32(b, 1), y);
  period = build_binary(b, OP_ANDI, period, build_subtract_from(b, 0, period));
  Value low = build_binary(b, OP_ANDI, x, build_with(b, OP_SUBI, period, 1));
  return fits(b, low, span, period);
}

// The test covers all the strands of a row, which then share it and any division.
static Guess assume_op(Widener *w, const Strand *strand, const Inst *inst, Value operands[3]) {
  Builder *b = &w->r.b;
  uint32_t side = stepping_side(&w->shapes, inst);
  int64_t step = w->shapes.of[inst->operands[side]].steps[1];
  Value x = operands[side] = build_with(b, OP_SUBI, operands[side], strand->column * step);
  Guess guess = {x, stays_on_course(b, inst, x, operands[!side], (w->columns - 1) * step)};
  Inst like = *inst;  // where the guess holds, no operand of a division is negative
  if (like.op == OP_DIVSI || like.op == OP_REMSI)
    like.op = like.op == OP_DIVSI ? OP_DIVUI : OP_REMUI;
  if (!op_is_extreme(inst->op) && inst->op != OP_MULI)
    guess.first = build(b, &like, type_of(w->r.from, inst->results[0]), (Values){operands, 2});
  if (!is_flattening(inst->op))
    guess.first = build_with(b, OP_ADDI, guess.first, strand->column * step);
  return guess;
}

void widen_guess(Widener *w, const Strand *strand, const Inst *inst) {
  Builder *b = &w->r.b;
  const Shape *shapes = w->shapes.of;
  Value result = inst->results[0];
  Value operands[3] = {0};
  Value holds = build_bool(b, true);
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    Value operand = inst->operands[i];
    bool is_guess = shapes[operand].guess_depth;
    operands[i] = is_guess ? strand->guesses[operand].first : held(w, strand, operand);
    if (is_guess) holds = build_binary(b, OP_ANDI, holds, strand->guesses[operand].holds);
  }
  Guess guess = {0, holds};
  if (!shapes[result].is_assumed) {
    guess.first =
        build(b, inst, type_of(w->r.from, result), (Values){operands, inst->operand_count});
  } else if (inst->op == OP_SELECT) {
    bool takes_first = has_steps(&shapes[inst->operands[1]]);
    guess = (Guess){operands[takes_first ? 1 : 2],
                    takes_first ? operands[0] : build_not(b, operands[0])};
  } else {
    guess = assume_op(w, strand, inst, operands);
  }
  guess.holds = build_binary(b, OP_ANDI, guess.holds, holds);
  strand->guesses[result] = guess;
}

// ---- Testing them together ----

bool uses_guess(const Widener *w, const Inst *access) {
  if (access->op != OP_LOAD && access->op != OP_STORE) return false;
  const Shape *shape = &w->shapes.of[access->operands[1]];
  bool is_splat = access->op == OP_LOAD && !has_steps(shape);
  return shape->guess_depth &&
         (is_splat || steps_evenly(&w->shapes, shape, access_bytes(w->r.from, access)));
}

static bool is_worth_testing(const Widener *w, Strands strands, const Block *block) {
  uint32_t size = 0, accesses = 0;
  EACH_INST (inst, block) {
    size += inst_size(inst);
    if (size > MAX_TESTED_SIZE || has_trait(inst, LOOPS)) return false;
    accesses += uses_guess(w, inst);
  }
  return accesses * strands.count > 1;
}

static bool can_come_early(const Widener *w, const Block *block, const Inst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (w->late[inst->operands[i]] == block) return false;
  }
  if (!op_has(inst->op, PURE)) return false;
  const Shape *shape = &w->shapes.of[inst->results[0]];
  return !shape->varies || shape->guess_depth;
}

// It builds the block's scalar arithmetic, which both copies then find already there.
Value test_guesses(Widener *w, Strands strands, const Block *block) {
  if (!is_worth_testing(w, strands, block)) return 0;
  Value all = 0;
  EACH_INST (inst, block) {
    bool is_early = can_come_early(w, block, inst);
    for (uint32_t i = 0; !is_early && i < inst->result_count; i++)
      w->late[inst->results[i]] = block;
    bool is_tested = uses_guess(w, inst) && w->late[inst->operands[1]] != block;
    for (const Strand *strand = strands.at; strand < strands.at + strands.count; strand++) {
      if (is_early) widen_inst(w, strand, inst);
      if (!is_tested) continue;
      Value holds = strand->guesses[inst->operands[1]].holds;
      all = all && all != holds ? build_binary(&w->r.b, OP_ANDI, all, holds) : holds;
    }
  }
  return all;
}

Value guess_holds(Widener *w, const Strand *strand, const Inst *access) {
  Value offset = access->operands[1];
  bool is_tested = w->testing && w->block == w->testing && w->late[offset] != w->testing;
  return is_tested ? build_bool(&w->r.b, w->guesses_hold) : strand->guesses[offset].holds;
}
