// unroll.c: unrolls the loops that ask for it, tiny ones, and those that keep private memory from
// becoming values. Others stay, since engines spill registers in long runs of loads.
#include "ir/rewrite.h"
#include "optimize/optimize.h"

// Sizes are in instructions.
enum {
  MAX_TINY_TRIPS = 4,
  MAX_TINY_SIZE = 16,
  MAX_UNROLLED_SIZE = 1 << 14,  // of one loop
  MAX_GROWTH = 1 << 16,         // of a def
  MAX_INDEXED_BYTES = 1024,     // more private memory than this is better off as memory
  MAX_INDEXING_TRIPS = 256,
};

typedef struct Note {
  const Inst *loop;  // of a counter
  bool is_static;    // a constant once the loops that it depends on are unrolled
  bool is_dynamic;   // a buffer with some use other than an access at a static offset
  bool indexes;      // private memory that is not dynamic
  bool is_hoisted;   // an allocation that was built ahead of its loop
} Note;

typedef struct Unroller {
  Rewriter r;
  Arena arena;
  Note *notes;  // by value
  LIST(const Inst *) accesses;
  bool has_candidate;
  int64_t growth;
} Unroller;

// ---- Finding the counters that index private memory ----

static bool are_static(const Unroller *u, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    if (!u->notes[values.at[i]].is_static) return false;
  }
  return true;
}

static bool is_indexed_access(const Unroller *u, const Inst *inst) {
  if (inst->op != OP_LOAD && inst->op != OP_STORE) return false;
  const Inst *made = match_op(u->r.from, inst->operands[0], OP_ALLOCATE);
  return made && made->kind == SPACE_PRIVATE && made->immediate <= MAX_INDEXED_BYTES &&
         u->notes[inst->operands[1]].is_static;
}

static void survey(void *unroller, const Inst *inst) {
  Unroller *u = unroller;
  if (is_indexed_access(u, inst)) {
    list_push(&u->arena, u->accesses, inst);
    return;
  }
  for (uint32_t i = 0; i < inst->operand_count; i++) u->notes[inst->operands[i]].is_dynamic = true;
  if (inst->op == OP_CONSTANT || (op_has(inst->op, LANEWISE) && !op_has(inst->op, MATH))) {
    u->notes[inst->results[0]].is_static = are_static(u, operands_of(inst));
  } else if (inst->op == OP_FOR) {
    Note *counter = &u->notes[inst->regions[0]->params[0]];
    int64_t trips = most_trips(u->r.from, inst->operands);
    counter->loop = inst;
    counter->is_static = trips <= MAX_INDEXING_TRIPS && are_static(u, controls_of(inst));
    u->has_candidate |= inst->immediate || (counter->is_static && trips <= MAX_TINY_TRIPS);
  }
}

static void mark_indices(Unroller *u) {
  ValueList pending = {0};
  for (uint32_t i = 0; i < u->accesses.count; i++) {
    const Value *operands = u->accesses.at[i]->operands;
    if (!u->notes[operands[0]].is_dynamic) values_push(&u->arena, &pending, operands[1]);
  }
  while (pending.count) {
    Value value = pending.at[--pending.count];
    Note *note = &u->notes[value];
    if (note->indexes) continue;
    note->indexes = true;
    u->has_candidate |= note->loop != NULL;
    Values inputs = note->loop ? controls_of(note->loop) : operands_of(inst_of(u->r.from, value));
    for (uint32_t i = 0; i < inputs.count; i++) values_push(&u->arena, &pending, inputs.at[i]);
  }
}

// ---- Unrolling ----

// An allocation has one slot however often it runs, so the copies of a body share it.
static void hoist_allocation(void *unroller, const Inst *inst) {
  Unroller *u = unroller;
  if (inst->op != OP_ALLOCATE || u->notes[inst->results[0]].is_hoisted) return;
  rewrite_copy(&u->r, inst);
  u->notes[inst->results[0]].is_hoisted = true;
}

static bool reserve_growth(Unroller *u, const Inst *loop, int64_t copies) {
  if (copies > MAX_UNROLLED_SIZE) return false;
  int64_t size = copies * inst_size(loop);
  if (size > MAX_UNROLLED_SIZE || u->growth + size > MAX_GROWTH) return false;
  u->growth += size;
  each_inst(loop, hoist_allocation, u);
  return true;
}

static Values copy_trips(Rewriter *r, const Inst *loop, Value counter, Value step, int64_t trips,
                         Values carried) {
  for (int64_t trip = 0; trip < trips; trip++) {
    if (trip) counter = build_binary(&r->b, OP_ADDI, counter, step);
    carried = rewrite_trip(r, loop, counter, carried);
  }
  return carried;
}

// A loop with `copies` of the body.
static Values copy_loop(Rewriter *r, const Inst *loop, const Value bounds[3], int64_t copies,
                        Values initial) {
  Builder *b = &r->b;
  if (!most_trips(b->def, bounds)) return initial;
  Values params =
      build_for(b, bounds[0], bounds[1], build_with(b, OP_MULI, bounds[2], copies), initial);
  rewrite_limit_writes(r, loop);
  return build_end(b,
                   copy_trips(r, loop, params.at[0], bounds[2], copies, values_after(params, 1)));
}

// The first loop runs while a whole stride remains. Neither loop's upper bound depends on the lower
// one, which often differs between invocations.
static Values unroll_by(Rewriter *r, const Inst *loop, Values operands, int64_t factor) {
  Builder *b = &r->b;
  Value lower = operands.at[0];
  Value upper = operands.at[1];
  Value step = operands.at[2];
  Value stride = build_with(b, OP_MULI, step, factor);
  Value margin = build_with(b, OP_ADDI, stride, -1);
  Value floored = build_binary(b, OP_MAXSI, upper, build_with(b, OP_ADDI, margin, INT32_MIN));
  Value last = build_binary(b, OP_SUBI, floored, margin);
  Values carried =
      copy_loop(r, loop, (Value[]){lower, last, step}, factor, values_after(operands, 3));

  Value span = build_binary(b, OP_SUBI, build_binary(b, OP_MAXSI, upper, lower), lower);
  Value covered = build_binary(b, OP_MULI, build_binary(b, OP_DIVUI, span, stride), stride);
  // The maximum changes nothing, but proves the counter's range.
  Value rest = build_binary(b, OP_MAXSI, build_binary(b, OP_ADDI, lower, covered), lower);
  return copy_loop(r, loop, (Value[]){rest, upper, step}, 1, carried);
}

static bool wants_whole(const Unroller *u, const Inst *loop, int64_t trips) {
  return loop->immediate == UNROLL_FULLY || loop->immediate >= trips ||
         u->notes[loop->regions[0]->params[0]].indexes ||
         (!loop->immediate && trips <= MAX_TINY_TRIPS && inst_size(loop) <= MAX_TINY_SIZE);
}

static bool visit(Rewriter *r, const Inst *inst) {
  Unroller *u = (Unroller *)r;
  if (inst->op == OP_ALLOCATE) return u->notes[inst->results[0]].is_hoisted;
  if (inst->op != OP_FOR) return false;
  Values operands = rewrite_operands(r, inst);
  const Value *at = operands.at;
  bool is_constant = true;
  for (int i = 0; i < 3; i++) is_constant &= match_op(r->b.def, at[i], OP_CONSTANT) != NULL;
  int64_t trips = most_trips(r->b.def, at);
  int64_t factor = inst->immediate;
  Facts step = facts_of(r->b.def, at[2]);
  // Invocations that share a trip must stay together, and a remainder loop could part them.
  bool may_split = is_constant || !has_trait(inst, CONVERGENT);

  Values results;
  if (is_constant && wants_whole(u, inst, trips) && reserve_growth(u, inst, trips)) {
    results = copy_trips(r, inst, at[0], at[2], trips, values_after(operands, 3));
  } else if (may_split && factor > 1 && factor <= trips && step.min > 0 &&
             step.max <= INT32_MAX / factor && reserve_growth(u, inst, factor + 1)) {
    results = unroll_by(r, inst, operands, factor);
  } else {
    return false;
  }
  rewrite_results(r, inst, results);
  return true;
}

Def *unroll_loops(const Def *def, const Profile *profile) {
  (void)profile;
  Unroller u = {.r = {.visit = visit, .from = def}, .arena.heap = &def->module->heap};
  u.notes = arena_array(&u.arena, Note, def->values.count);
  each_inst(def->root, survey, &u);
  mark_indices(&u);
  Def *unrolled = u.has_candidate ? rewrite_whole(&u.r, def) : NULL;
  arena_release(&u.arena);
  return unrolled;
}
