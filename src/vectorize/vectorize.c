// vectorize.c: turns each core.invocations into loops over z, y and x. Along x, jammed vectors go
// first, then single vectors, then single invocations; ranges drop the loops that cannot run.
#include "vectorize/vectorize.h"

#include "base/bits.h"
#include "vectorize/widen.h"

typedef struct Nest {
  Widener *w;
  const Block *body;
  Value ids[3];
} Nest;

// Opens a loop and gives its counter, or just `first` when there is exactly one trip.
static Value open_loop(Builder *b, Value first, Value end, uint32_t step, bool *is_open) {
  Facts lower = facts_of(b->def, first);
  Facts upper = facts_of(b->def, end);
  *is_open = lower.max >= upper.min || upper.max - lower.min > step;
  return *is_open ? build_for(b, first, end, build_i32(b, step), NO_VALUES).at[0] : first;
}

static void build_vectors(const Nest *nest, Value x, Value y, Jam jam) {
  Widener *w = nest->w;
  Builder *b = &w->r.b;
  const Value *params = nest->body->params;
  Strands strands = {w->strands, jam.vectors * jam.rows};
  w->axes = (jam.vectors > 1 ? ALONG_X : 0) | (jam.rows > 1 ? ALONG_Y : 0);
  w->columns = (int64_t)jam.vectors * w->shapes.lanes;
  for (uint32_t s = 0; s < strands.count; s++) {
    Strand *strand = &strands.at[s];
    if (!strand->map) {
      strand->map = per_value(&w->r, Value);
      strand->guesses = per_value(&w->r, Guess);
    }
    strand->column = (int64_t)(s / jam.rows) * w->shapes.lanes;
    strand->map[params[0]] = build_with(b, OP_ADDI, x, strand->column);
    strand->map[params[1]] = build_with(b, OP_ADDI, y, s % jam.rows);
    strand->map[params[2]] = nest->ids[2];
  }
  widen_region(w, strands, nest->body, NO_VALUES);
}

// Runs x from `first` for as long as whole steps fit before `end`, and gives where it stopped. A
// jam of no vectors takes one invocation at a time.
static Value build_stretch(const Nest *nest, Value first, Value end, Jam jam) {
  Widener *w = nest->w;
  Builder *b = &w->r.b;
  uint32_t step = jam.vectors ? jam.vectors * w->shapes.lanes : 1;
  end = build_with(b, OP_ANDI, end, -(int64_t)step);
  if (facts_of(b->def, build_cmpi(b, CMP_SLT, first, end)).max == 0) return first;
  bool is_open = false;
  Value x = open_loop(b, first, end, step, &is_open);
  if (jam.vectors) {
    build_vectors(nest, x, nest->ids[1], jam);
  } else {
    bool rows_are_open = false;
    Value y = nest->ids[1];
    if (jam.rows > 1) y = open_loop(b, y, build_with(b, OP_ADDI, y, jam.rows), 1, &rows_are_open);
    rewrite_block(&w->r, nest->body, VALUES(x, y, nest->ids[2]));
    if (rows_are_open) build_end(b, NO_VALUES);
  }
  if (is_open) build_end(b, NO_VALUES);
  return end;
}

static bool fills_vectors(Widener *w, const Inst *invocations) {
  const Def *def = w->r.from;
  uint32_t lanes = w->shapes.lanes;
  if (lanes == 1 || facts_of(def, invocations->operands[0]).max != 0 ||
      facts_of(def, invocations->operands[1]).max < lanes) {
    return false;
  }
  find_shapes(&w->shapes, invocations);
  return !w->shapes.needs_scalar;
}

static void trace_scalar(void *module, const Inst *inst) {
  if (!op_has(inst->op, TERMINATOR) && inst->op != OP_INVOCATIONS)
    trace_decision(module, inst->span, DECISION_SCALAR);
}

static bool visit(Rewriter *r, const Inst *inst) {
  if (inst->op != OP_INVOCATIONS) return false;
  Widener *w = (Widener *)r;
  Builder *b = &r->b;
  Nest nest = {.w = w, .body = inst->regions[0]};
  const Value *bounds = rewrite_operands(r, inst).at;
  Jam jam = fills_vectors(w, inst) ? choose_jam(&w->shapes, inst) : (Jam){0, 1};
  if (!jam.vectors) each_inst(inst, trace_scalar, b->module);
  w->depth = value_depth(r->from, nest.body->params[0]);

  bool is_open[2] = {false};
  nest.ids[2] = open_loop(b, bounds[4], bounds[5], 1, &is_open[0]);
  nest.ids[1] = open_loop(b, bounds[2], bounds[3], jam.rows, &is_open[1]);
  Value x = bounds[0];
  if (jam.vectors > 1) x = build_stretch(&nest, x, bounds[1], jam);
  if (jam.vectors > 0) x = build_stretch(&nest, x, bounds[1], (Jam){1, jam.rows});
  build_stretch(&nest, x, bounds[1], (Jam){0, jam.rows});
  for (int i = 0; i < 2; i++) {
    if (is_open[i]) build_end(b, NO_VALUES);
  }
  return true;
}

Def *vectorize(const Def *def, const Profile *profile) {
  if (!has_op(def->root, OP_INVOCATIONS)) return NULL;
  Widener w = {.r = {.visit = visit, .profile = profile}};
  rewrite_start(&w.r, def);
  w.r.b.loads_never_fault = true;
  w.shapes = (Shapes){.def = def, .lanes = (uint32_t)least(profile->lanes, MAX_LANES)};
  w.shapes.of = per_value(&w.r, Shape);
  w.late = per_value(&w.r, const Block *);
  w.rebuilt = per_value(&w.r, uint32_t);
  find_neighbours(&w.neighbours, def, &w.r.b.scratch);
  return rewrite_finish(&w.r);
}
