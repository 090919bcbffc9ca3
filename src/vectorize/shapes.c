// shapes.c: an optimistic analysis, repeated until the shapes that loops carry settle.
#include "vectorize/shapes.h"

#include <string.h>

#include "base/bits.h"
#include "ir/constructs.h"
#include "ir/eval.h"
#include "ir/linear.h"

// Low bits of a value that a shape may know.
enum { MAX_KNOWN = 30 };

static const Shape varying = {.is_set = true, .varies = true};
static const Shape uniform = {.is_set = true};

static uint32_t low_bits(uint32_t bits, uint32_t count) { return bits & ((1U << count) - 1); }

APART static Shape knowing(Shape shape, int64_t known, uint32_t low) {
  shape.known = (uint8_t)most(0, least(known, MAX_KNOWN));
  shape.low = low_bits(low, shape.known);
  return shape;
}

// What is defined outside the region is uniform.
Shape shape_of(const Shapes *shapes, Value value) {
  if (shapes->of[value].is_set) return shapes->of[value];
  if (type_of(shapes->def, value) != TYPE_I32) return uniform;
  int64_t displacement = 0;
  if (match_constant(shapes->def, value, &displacement)) {
    return knowing(uniform, MAX_KNOWN, (uint32_t)displacement);
  }
  Value rest = split_displacement(shapes->def, value, &displacement);
  return knowing(uniform, facts_of(shapes->def, rest).zeros, (uint32_t)displacement);
}

bool has_steps(const Shape *shape) {
  return memcmp(shape->steps, uniform.steps, sizeof shape->steps) != 0;
}

bool steps_evenly(const Shapes *shapes, const Shape *shape, int64_t step) {
  for (uint32_t lane = 0; lane < shapes->lanes; lane++) {
    if (shape->steps[lane] != lane * step) return false;
  }
  return true;
}

bool is_uniform(const Shapes *shapes, Value value) {
  return !shapes->of[value].varies && !has_steps(&shapes->of[value]);
}

bool is_serial(const Inst *inst) { return inst->op == OP_WHILE && has_trait(inst, ATOMIC); }

// What holds of a value that has one shape or the other.
static Shape either(const Shape *a, const Shape *b) {
  Shape both = varying;
  if (!a->varies && !b->varies && memcmp(a->steps, b->steps, sizeof a->steps) == 0) {
    both = knowing(*a, least(least(a->known, b->known), trailing_zeros(a->low ^ b->low)), a->low);
  }
  both.axes = a->axes | b->axes;
  return both;
}

// The low `bits` of each lane, if no lane carries out of them, so that all share the bits above.
static bool split_lanes(const Shapes *shapes, Shape x, uint32_t bits, int64_t low[MAX_LANES]) {
  for (uint32_t lane = 0; lane < shapes->lanes; lane++) {
    low[lane] = (int64_t)low_bits(x.low, bits) + x.steps[lane];
    if (low[lane] < 0 || low[lane] >> bits) return false;
  }
  return true;
}

static uint32_t apply(const Inst *inst, int64_t x, int64_t y) {
  int64_t operands[] = {(int32_t)x, (int32_t)y};
  return (uint32_t)eval_op(inst->op, inst->kind, TYPE_I32, inst->op == OP_CMPI ? TYPE_I1 : TYPE_I32,
                           operands);
}

static Shape of_ring_op(const Shapes *shapes, const Inst *inst, Shape x, Shape y) {
  int64_t factor = 0;
  bool is_sum = inst->op == OP_ADDI || inst->op == OP_SUBI;
  if (!is_sum && split_factor(shapes->def, inst->results[0], &factor) == inst->results[0]) {
    return has_steps(&x) || has_steps(&y) ? varying : uniform;
  }
  Shape result = uniform;
  for (uint32_t lane = 0; lane < shapes->lanes; lane++) {
    uint32_t step = (uint32_t)x.steps[lane];
    result.steps[lane] =
        (int32_t)(is_sum ? apply(inst, step, y.steps[lane]) : step * (uint32_t)factor);
  }
  if (is_sum) return knowing(result, least(x.known, y.known), apply(inst, x.low, y.low));
  return knowing(result, x.known + trailing_zeros((uint64_t)factor), x.low * (uint32_t)factor);
}

// An op that treats the bits which the lanes share apart from those in which they differ, so that
// trying it on the low bits alone gives the steps.
static Shape of_bit_op(const Shapes *shapes, const Inst *inst, Shape x, Shape y) {
  int64_t constant = 0;
  bool is_constant = match_constant(shapes->def, inst->operands[1], &constant);
  bool is_shift = inst->op == OP_SHRUI || inst->op == OP_SHRSI;
  bool is_division = inst->op == OP_DIVUI || inst->op == OP_REMUI;
  if (!is_constant && (is_shift || is_division))
    return has_steps(&x) || has_steps(&y) ? varying : uniform;

  uint32_t bits = is_shift ? x.known : (uint32_t)least(x.known, y.known);
  if (is_division) bits = constant ? (uint32_t)least(bits, trailing_zeros((uint64_t)constant)) : 0;
  int64_t left[MAX_LANES];
  int64_t right[MAX_LANES];
  if (!split_lanes(shapes, x, bits, left) || !split_lanes(shapes, y, bits, right)) return varying;

  Shape result = uniform;
  uint32_t first = 0;
  for (uint32_t lane = 0; lane < shapes->lanes; lane++) {
    uint32_t value = apply(inst, left[lane], is_shift || is_division ? constant : right[lane]);
    if (lane == 0) first = value;
    result.steps[lane] = (int32_t)(value - first);
  }
  if (inst->op == OP_CMPI) return has_steps(&result) ? varying : uniform;
  return knowing(result, inst->op == OP_DIVUI ? 0 : bits - (is_shift ? constant & 31 : 0), first);
}

static Shape as_guessed(const Shapes *shapes, Value value) {
  Shape shape = shape_of(shapes, value);
  shape.varies = false;
  return shape;
}

static Shape of_lanewise(const Shapes *shapes, const Inst *inst) {
  bool all_uniform = true;
  for (uint32_t i = 0; i < inst->operand_count; i++)
    all_uniform &= !has_steps(&shapes->of[inst->operands[i]]);
  if (inst->op == OP_SELECT) {
    Shape arms[] = {as_guessed(shapes, inst->operands[1]), as_guessed(shapes, inst->operands[2])};
    return either(arms, arms + 1);
  }
  if (inst->operand_count == 2 && type_of(shapes->def, inst->operands[0]) == TYPE_I32) {
    Shape x = as_guessed(shapes, inst->operands[0]);
    Shape y = as_guessed(shapes, inst->operands[1]);
    switch (inst->op) {
      case OP_ADDI:
      case OP_SUBI:
      case OP_MULI:
      case OP_SHLI: return of_ring_op(shapes, inst, x, y);
      case OP_ANDI:
      case OP_ORI:
      case OP_XORI:
      case OP_SHRUI:
      case OP_SHRSI:
      case OP_DIVUI:
      case OP_REMUI:
      case OP_CMPI: return of_bit_op(shapes, inst, x, y);
      default: break;
    }
  }
  return all_uniform ? uniform : varying;
}

static Shape of_inst(const Shapes *shapes, const Inst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const Shape *operand = &shapes->of[inst->operands[i]];
    if (operand->varies && (!operand->guess_depth || !op_has(inst->op, LANEWISE))) return varying;
  }
  Shape sure = of_lanewise(shapes, inst);
  sure.guess_depth = sure.is_assumed = 0;
  return op_has(inst->op, LANEWISE) ? guess_shape(shapes, inst, sure) : sure;
}

static void set_shape(Shapes *shapes, Value value, Shape shape) {
  Shape *old = &shapes->of[value];
  shapes->changed |= old->is_set && (shape.varies != old->varies || shape.known != old->known ||
                                     shape.axes != old->axes);
  shapes->needs_scalar |= shape.varies && type_of(shapes->def, value) == TYPE_BUFFER;
  *old = shape;
}

// No guess passes through a merge.
static void merge_shape(Shapes *shapes, Value value, Shape shape) {
  set_shape(shapes, value, either(shapes->of[value].is_set ? &shapes->of[value] : &shape, &shape));
}

// `control` is the shape of what decides which values arrive.
static void flow(Shapes *shapes, Values values, Values receivers, const Shape *control) {
  for (uint32_t i = 0; i < receivers.count; i++) {
    Shape shape = shape_of(shapes, values.at[i]);
    if (control->varies) shape = either(&shape, control);
    shape.axes |= control->axes;
    merge_shape(shapes, receivers.at[i], shape);
  }
}

static void visit_block(Shapes *shapes, const Block *block);

static void visit_for(Shapes *shapes, const Inst *loop) {
  const Block *body = loop->regions[0];
  Values carried = carried_by(loop);
  Shape control = uniform;
  for (int i = 0; i < 3; i++) {
    shapes->needs_scalar |= !is_uniform(shapes, loop->operands[i]);
    control.axes |= shapes->of[loop->operands[i]].axes;
  }
  Shape lower = shape_of(shapes, loop->operands[0]);
  int64_t known = least(lower.known, facts_of(shapes->def, loop->operands[2]).zeros);
  merge_shape(shapes, body->params[0], knowing(control, known, lower.low));
  flow(shapes, passed_on(loop), carried, &uniform);
  visit_block(shapes, body);
  flow(shapes, operands_of(body->last), carried, &uniform);
  flow(shapes, carried, results_of(loop), &control);
}

// Lanes that are still in a loop have made equally many trips, so a varying exit shows only in
// the results.
static void visit_while(Shapes *shapes, const Inst *loop) {
  const Block *test = loop->regions[0];
  const Block *body = loop->regions[1];
  Values forwarded = passed_on(test->last);
  flow(shapes, operands_of(loop), params_of(test), &uniform);
  visit_block(shapes, test);
  flow(shapes, forwarded, params_of(body), &uniform);
  visit_block(shapes, body);
  flow(shapes, operands_of(body->last), params_of(test), &uniform);
  flow(shapes, forwarded, results_of(loop), &shapes->of[test->last->operands[0]]);
}

// pack_within_invocations has found better use for the lanes.
static bool works_on_vectors(const Def *def, const Inst *inst) {
  bool found = inst->result_count && type_is_vector(type_of(def, inst->results[0]));
  for (uint32_t i = 0; i < inst->operand_count; i++)
    found |= type_is_vector(type_of(def, inst->operands[i]));
  return found;
}

static void visit_inst(Shapes *shapes, const Inst *inst) {
  shapes->needs_scalar |= works_on_vectors(shapes->def, inst);
  if (op_has(inst->op, ATOMIC) || is_serial(inst)) {
    Shape own = {.is_set = true, .varies = true, .axes = ALONG_X | ALONG_Y};
    for (uint32_t i = 0; i < inst->result_count; i++) set_shape(shapes, inst->results[i], own);
  } else if (inst->op == OP_IF) {
    for (int arm = 0; arm < 2; arm++) {
      visit_block(shapes, inst->regions[arm]);
      flow(shapes, operands_of(inst->regions[arm]->last), results_of(inst),
           &shapes->of[inst->operands[0]]);
    }
  } else if (inst->op == OP_FOR) {
    visit_for(shapes, inst);
  } else if (inst->op == OP_WHILE) {
    visit_while(shapes, inst);
  } else if (inst->result_count) {
    Shape shape = of_inst(shapes, inst);
    uint32_t zeros = facts_of(shapes->def, inst->results[0]).zeros;
    if (!shape.varies && !has_steps(&shape) && zeros > shape.known)
      shape = knowing(shape, zeros, 0);
    for (uint32_t i = 0; i < inst->operand_count; i++)
      shape.axes |= shapes->of[inst->operands[i]].axes;
    set_shape(shapes, inst->results[0], shape);
  }
}

static void visit_block(Shapes *shapes, const Block *block) {
  EACH_INST (inst, block) visit_inst(shapes, inst);
}

void find_shapes(Shapes *shapes, const Inst *invocations) {
  const Block *body = invocations->regions[0];
  Shape x = knowing(uniform, trailing_zeros(shapes->lanes), 0);
  for (uint32_t lane = 0; lane < shapes->lanes; lane++) x.steps[lane] = (int32_t)lane;
  x.axes = ALONG_X;
  shapes->of[body->params[0]] = x;
  shapes->of[body->params[1]] = (Shape){.is_set = true, .axes = ALONG_Y};
  shapes->needs_scalar = false;
  shapes->has_loops = block_has_trait(body, LOOPS);
  do {
    shapes->changed = false;
    visit_block(shapes, body);
  } while (shapes->changed && !shapes->needs_scalar);
}
