// align_loops.c: leaves no scf.for whose bounds differ between invocations. Where it can, it gives
// the loop a counter that all of them share, so that the loop needs no mask.
#include "ir/linear.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"
#include "vectorize/vectorize.h"

enum {
  MAX_SPLIT_SIZE = 2000,     // in instructions, of a loop that is copied for its remainder
  MAX_HEAD_START = 1 << 16,  // of one invocation's lower bound over another's
  // From this step on, a loop that one vector runs to its end jumps too far for the prefetcher.
  MIN_INTERCHANGED_STEP = 128,
};

typedef struct Aligner {
  Rewriter r;
  const bool *varying;
  // Of the place that is being built. `visit` restores both after each construct.
  bool is_divergent, in_remainder;
} Aligner;

// The terms of `value` that all invocations share, as a sum of new values.
static Linear shared_part(const Aligner *a, Value value, Linear *rest) {
  Linear whole = linear_of(a->r.from, value);
  Linear shared = {.constant = whole.constant};
  *rest = (Linear){0};
  for (uint32_t i = 0; i < whole.count; i++) {
    Term term = whole.terms[i];
    Linear *part = a->varying[term.value] ? rest : &shared;
    part->terms[part->count++] = (Term){a->r.map[term.value], term.factor};
  }
  return shared;
}

static bool have_same_terms(Linear left, Linear right) {
  for (uint32_t i = 0; i < left.count; i++) {
    if (linear_take(&right, left.terms[i].value) != left.terms[i].factor) return false;
  }
  return right.count == 0;
}

// Copies the body with this counter, which takes the old one's name, and these carried values.
static Values copy_body(Aligner *a, const Inst *loop, Value counter, Values carried) {
  rewrite_bind_one(&a->r, loop->regions[0]->params[0], counter);
  return rewrite_trip(&a->r, loop, counter, carried);
}

// Counts from `first`, and adds each invocation's `own` part inside.
static Values build_shared_loop(Aligner *a, const Inst *loop, Values bounds, Value own,
                                Values initial, bool interchanges) {
  Builder *b = &a->r.b;
  Values params = build_for(b, bounds.at[0], bounds.at[1], a->r.map[loop->operands[2]], initial);
  if (!interchanges) rewrite_limit_writes(&a->r, loop);
  Value counter = build_binary(b, OP_ADDI, params.at[0], own);
  Values next = copy_body(a, loop, counter, values_after(params, 1));
  // With a barrier in it, the loop over invocations ends up inside this one.
  if (interchanges) build_wait(b, SCOPE_WORKGROUP, 0);
  return build_end(b, next);
}

static Values copy_as_while(Aligner *a, const Inst *loop, Value lower, Values initial) {
  Builder *b = &a->r.b;
  Values bounds = VALUES(lower, a->r.map[loop->operands[1]], a->r.map[loop->operands[2]]);
  Value runs = build_cmpi(b, CMP_SLT, lower, bounds.at[1]);
  if (!facts_of(b->def, runs).max) return initial;
  if (most_trips(b->def, bounds.at) <= 1)
    return rewrite_for(&a->r, loop, values_join(&b->scratch, bounds, initial));
  Values params = build_while(b, values_join(&b->scratch, VALUES(runs, lower), initial));
  rewrite_limit_writes(&a->r, loop);
  params = build_region(b, OP_WHILE, 1, params);
  Values next = copy_body(a, loop, params.at[0], values_after(params, 1));
  return values_after(build_next_trip(b, bounds.at, build_bool(b, true), params.at[0], next), 1);
}

// A grid-stride loop: all invocations run the trips that all of them have, then each its own rest.
static Values split_off_remainder(Aligner *a, const Inst *loop, Value first, Value own,
                                  Values initial) {
  Builder *b = &a->r.b;
  Value step = a->r.map[loop->operands[2]];
  int64_t head_start = facts_of(b->def, own).max;
  // Both clamps only keep the arithmetic from wrapping.
  Value end = build_with(b, OP_MAXSI, a->r.map[loop->operands[1]], INT32_MIN + head_start);
  end = build_binary(b, OP_MINSI, end, build_subtract_from(b, INT32_MAX, step));
  end = build_with(b, OP_SUBI, end, head_start);

  Value runs = build_cmpi(b, CMP_SLT, first, end);
  if (facts_of(b->def, runs).max) {
    bool interchanges = !a->is_divergent && loop_height(loop) == 1 &&
                        facts_of(b->def, step).min >= MIN_INTERCHANGED_STEP;
    initial = build_shared_loop(a, loop, VALUES(first, end), own, initial, interchanges);
  }
  Value trips = build_with(b, OP_ADDI, build_binary(b, OP_SUBI, end, first), -1);
  trips = build_with(b, OP_ADDI, build_binary(b, OP_DIVUI, trips, step), 1);
  Value covered = build_select(b, runs, build_binary(b, OP_MULI, trips, step), build_i32(b, 0));
  Value lower = build_binary(b, OP_ADDI, build_binary(b, OP_ADDI, first, covered), own);
  a->is_divergent = a->in_remainder = true;
  return copy_as_while(a, loop, lower, initial);
}

// Each invocation has a stretch of its own, and all are equally long.
static Values count_from_zero(Aligner *a, const Inst *loop, Value length, Values initial) {
  Builder *b = &a->r.b;
  Value lower = a->r.map[loop->operands[0]];
  a->is_divergent = true;
  build_if(b, build_cmpi(b, CMP_SLT, lower, a->r.map[loop->operands[1]]));
  build_else(b, build_shared_loop(a, loop, VALUES(build_i32(b, 0), length), lower, initial, false));
  return build_end(b, initial);
}

static Values align(Aligner *a, const Inst *loop) {
  Builder *b = &a->r.b;
  Values initial = rewrite_values(&a->r, values_after(operands_of(loop), 3));
  Linear own_lower;
  Linear own_upper;
  Value first = build_linear(b, shared_part(a, loop->operands[0], &own_lower));
  Value last = build_linear(b, shared_part(a, loop->operands[1], &own_upper));
  if (!a->varying[loop->operands[2]]) {
    Value length = build_binary(b, OP_SUBI, last, first);
    if (have_same_terms(own_lower, own_upper) && facts_of(b->def, length).min >= 0) {
      return count_from_zero(a, loop, length, initial);
    }
    Value own = build_linear(b, own_lower);
    Facts facts = facts_of(b->def, own);
    if (!a->varying[loop->operands[1]] && facts.min >= 0 && facts.max < MAX_HEAD_START &&
        facts_of(b->def, a->r.map[loop->operands[2]]).min > 0 && !a->in_remainder &&
        inst_size(loop) <= MAX_SPLIT_SIZE && loop_height(loop) <= MAX_COPIED_HEIGHT) {
      return split_off_remainder(a, loop, first, own, initial);
    }
  }
  a->is_divergent = true;
  return copy_as_while(a, loop, a->r.map[loop->operands[0]], initial);
}

static bool visit(Rewriter *r, const Inst *inst) {
  Aligner *a = (Aligner *)r;
  if (!diverges(inst, a->varying)) return false;
  bool was_divergent = a->is_divergent, was_in_remainder = a->in_remainder;
  if (inst->op == OP_FOR) {
    rewrite_results(r, inst, align(a, inst));
  } else {
    a->is_divergent = true;
    rewrite_copy(r, inst);
  }
  a->is_divergent = was_divergent;
  a->in_remainder = was_in_remainder;
  return true;
}

Def *align_loops(const Def *def, const Profile *profile) {
  if (profile->lanes == 1 || invocation_count(def) == 1 || !has_op(def->root, OP_FOR)) return NULL;
  Aligner a = {.r.visit = visit};
  rewrite_start(&a.r, def);
  a.varying = find_varying(def, &a.r.b.scratch);
  return rewrite_finish(&a.r);
}
