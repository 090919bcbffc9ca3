// widen.c: one instruction for a vector of invocations.
#include "vectorize/widen.h"

static bool is_inside(const Widener *w, Value value) {
  return value_depth(w->r.from, value) >= w->depth;
}

static void widen_computed(Widener *w, const Strand *strand, const Inst *inst);

// Each value is built once, however many ways lead to it.
static void rebuild(Widener *w, const Strand *strand, Value value) {
  if (!w->shapes.of[value].guess_depth || w->rebuilt[value] == w->rebuilding) return;
  const Inst *inst = inst_of(w->r.from, value);
  for (uint32_t i = 0; i < inst->operand_count; i++) rebuild(w, strand, inst->operands[i]);
  widen_computed(w, strand, inst);
  w->rebuilt[value] = w->rebuilding;
}

Value held(Widener *w, const Strand *strand, Value value) {
  if (!is_inside(w, value)) return w->r.map[value];
  if (!w->is_rebuilding) {
    w->is_rebuilding = true;
    w->rebuilding++;
    rebuild(w, strand, value);
    w->is_rebuilding = false;
  }
  return strand->map[value];
}

APART Type vector_of(const Widener *w, Type element) {
  return type_vector(w->r.b.module, element, w->shapes.lanes);
}

Value vote(Widener *w, Op op, Value mask) {
  return build(&w->r.b, LIKE(op), TYPE_I1, VALUES(mask));
}

Value build_steps(Builder *b, Value first, const int32_t steps[], uint32_t lanes) {
  Type type = type_vector(b->module, TYPE_I32, lanes);
  Value splat = build_splat(b, type, first);
  Value constants[MAX_LANES];
  for (uint32_t lane = 0; lane < lanes; lane++) constants[lane] = build_i32(b, steps[lane]);
  return build_binary(b, OP_ADDI, splat, build_elements(b, type, (Values){constants, lanes}));
}

Value as_vector(Widener *w, const Strand *strand, Value value) {
  Builder *b = &w->r.b;
  const Shape *shape = &w->shapes.of[value];
  if (shape->varies) return held(w, strand, value);
  Value first = held(w, strand, value);
  if (has_steps(shape)) return build_steps(b, first, shape->steps, w->shapes.lanes);
  return build_splat(b, vector_of(w, type_of(w->r.from, value)), first);
}

typedef struct OneLane {
  Widener *w;
  const Strand *strand;
  uint32_t lane;
} OneLane;

// Values nested in the instruction have no shape, and are mapped as it is copied.
static void map_lane(void *data, Value value) {
  const OneLane *one = data;
  Widener *w = one->w;
  const Shape *shape = &w->shapes.of[value];
  if (!is_inside(w, value) || !one->strand->map[value]) return;
  Value scalar = one->strand->map[value];
  if (shape->varies) {
    scalar = build_lane(&w->r.b, scalar, one->lane);
  } else if (shape->steps[one->lane]) {
    scalar = build_with(&w->r.b, OP_ADDI, scalar, shape->steps[one->lane]);
  }
  w->r.map[value] = scalar;
}

static void prepare(void *data, Value value) {
  const OneLane *one = data;
  held(one->w, one->strand, value);
}

static Values copy_for_lane(OneLane *one, const Inst *inst) {
  Widener *w = one->w;
  Builder *b = &w->r.b;
  bool is_guarded = one->strand->mask && !op_has(inst->op, PURE);
  if (is_guarded) build_if(b, build_lane(&w->r.b, one->strand->mask, one->lane));
  each_operand(inst, map_lane, one);
  rewrite_copy(&w->r, inst);
  Values results = rewrite_values(&w->r, results_of(inst));
  return is_guarded ? build_else_zeros(b, results) : results;
}

void widen_by_lane(Widener *w, const Strand *strand, const Inst *inst) {
  uint32_t lanes = w->shapes.lanes;
  Values results[MAX_LANES] = {0};
  each_operand(inst, prepare, &(OneLane){w, strand, 0});
  for (uint32_t lane = 0; lane < lanes; lane++) {
    results[lane] = copy_for_lane(&(OneLane){w, strand, lane}, inst);
  }
  for (uint32_t i = 0; i < inst->result_count; i++) {
    Value elements[MAX_LANES];
    for (uint32_t lane = 0; lane < lanes; lane++) elements[lane] = results[lane].at[i];
    Type type = vector_of(w, type_of(w->r.from, inst->results[i]));
    strand->map[inst->results[i]] = build_elements(&w->r.b, type, (Values){elements, lanes});
  }
}

static bool has_vector_form(const Widener *w, const Inst *inst) {
  const Def *def = w->r.from;
  Type from = type_of(def, inst->operands[inst->operand_count - 1]);
  bool divides = op_is_division(inst->op) && from == TYPE_I32;
  // A later pass turns these into multiplies.
  if (divides && match_op(def, inst->operands[1], OP_CONSTANT)) return true;
  return inst->op == OP_SELECT ||
         w->r.profile->has_vector_op(inst->op, from, type_of(def, inst->results[0]));
}

static void widen_pure(Widener *w, const Strand *strand, const Inst *inst) {
  Value result = inst->results[0];
  Type type = type_of(w->r.from, result);
  bool varies = w->shapes.of[result].varies;
  Inst like = *inst;
  Value operands[3];
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    Value operand = inst->operands[i];
    bool is_scalar_condition = inst->op == OP_SELECT && i == 0 && is_uniform(&w->shapes, operand);
    operands[i] =
        varies && !is_scalar_condition ? as_vector(w, strand, operand) : held(w, strand, operand);
  }
  if (inst->op == OP_SELECT && !is_uniform(&w->shapes, inst->operands[0]))
    like.op = OP_VECTOR_SELECT;
  strand->map[result] = build(&w->r.b, &like, varies ? vector_of(w, type) : type,
                              (Values){operands, inst->operand_count});
}

static bool runs_by_lane(const Widener *w, const Inst *inst) {
  return !op_has(inst->op, PURE) ||
         (w->shapes.of[inst->results[0]].varies && !has_vector_form(w, inst));
}

static void widen_computed(Widener *w, const Strand *strand, const Inst *inst) {
  (runs_by_lane(w, inst) ? widen_by_lane : widen_pure)(w, strand, inst);
}

void widen_inst(Widener *w, const Strand *strand, const Inst *inst) {
  w->r.b.span = inst->span;
  Value result = inst->result_count ? inst->results[0] : 0;
  const Shape *shape = &w->shapes.of[result];
  Decision decision = DECISION_SCALAR;
  if (inst->op == OP_LOAD) {
    decision = widen_load(w, strand, inst);
  } else if (inst->op == OP_STORE) {
    decision = widen_store(w, strand, inst);
  } else {
    (shape->guess_depth ? widen_guess : widen_computed)(w, strand, inst);
    if (!runs_by_lane(w, inst)) {
      decision = shape->varies      ? DECISION_VECTOR
                 : has_steps(shape) ? DECISION_AFFINE
                                    : DECISION_UNIFORM;
    }
  }
  trace_decision(w->r.b.module, inst->span, decision);
  if (strand->mask) trace_decision(w->r.b.module, inst->span, DECISION_MASKED);
  if (result && !shape->guess_depth)
    builder_name(&w->r.b, strand->map[result], value_name(w->r.from, result));
}
