// predicate.c: makes the control around subgroup ops uniform.
//
// All invocations enter a branch or loop that holds such an op, and a value says which of them are
// active. The code between the ops runs under `if (active)`, and an invocation that is not active
// gives each op a value that changes nothing.
#include "ir/rewrite.h"
#include "ir/uniformity.h"
#include "legalize/collectives.h"

// A loop may make this many trips in vain, which spares it the test for anybody active.
enum { MAX_IDLE_TRIPS = 64 };

typedef struct Note {
  uint32_t piece;  // the run of plain instructions that defines the value
  bool escapes;    // another piece uses it
  bool guarded;    // it is computed under the guard that is being built
  bool loose;      // it may differ between invocations, counting those that are not active
} Note;

typedef struct Predicator {
  Rewriter r;
  const bool *varying;
  Note *notes;  // by value of the old def
  uint32_t piece;
} Predicator;

static Values predicate_block(Predicator *p, const Block *block, Values arguments, Value active);

static bool ends_piece(const Inst *inst) { return has_trait(inst, CONVERGENT) || !inst->next; }

static void find_pieces(Predicator *p, const Block *block, bool is_cut) {
  EACH_INST (inst, block) {
    bool cuts = is_cut && ends_piece(inst);
    p->piece += cuts;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      Note *note = &p->notes[inst->operands[i]];
      note->escapes |= note->piece != p->piece;
    }
    for (uint32_t i = 0; i < inst->region_count; i++) find_pieces(p, inst->regions[i], cuts);
    for (uint32_t i = 0; i < inst->result_count; i++) p->notes[inst->results[i]].piece = p->piece;
  }
}

static void loosen(Predicator *p, Values old) {
  for (uint32_t i = 0; i < old.count; i++) p->notes[old.at[i]].loose = true;
}

static bool any_loose(const Predicator *p, Values old) {
  for (uint32_t i = 0; i < old.count; i++) {
    if (p->varying[old.at[i]] || p->notes[old.at[i]].loose) return true;
  }
  return false;
}

// ---- Lists of values ----

static Values zeros_like(Predicator *p, Values old) {
  Value *zeros = arena_array(&p->r.b.scratch, Value, old.count);
  for (uint32_t i = 0; i < old.count; i++) {
    zeros[i] = build_zero(&p->r.b, type_of(p->r.from, old.at[i]));
  }
  return (Values){zeros, old.count};
}

// ---- Plain code ----

static bool needs_guard(const Predicator *p, const Inst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (p->notes[inst->operands[i]].guarded) return true;
  }
  return !op_has(inst->op, PURE) && inst->op != OP_ALLOCATE;
}

// Copies the piece that starts at `inst` and gives the instruction after it. What needs no guard
// goes first, so that ids and uniform values stay recognizable.
static const Inst *guard_piece(Predicator *p, const Inst *inst, Value active) {
  Builder *b = &p->r.b;
  LIST(const Inst *) guarded = {0};
  ValueList escaping = {0};
  for (; !ends_piece(inst); inst = inst->next) {
    if (!needs_guard(p, inst)) {
      rewrite_inst(&p->r, inst);
      if (any_loose(p, operands_of(inst))) loosen(p, results_of(inst));
      continue;
    }
    list_push(&b->scratch, guarded, inst);
    for (uint32_t i = 0; i < inst->result_count; i++) {
      Note *note = &p->notes[inst->results[i]];
      note->guarded = note->loose = true;
      if (note->escapes) values_push(&b->scratch, &escaping, inst->results[i]);
    }
  }
  if (!guarded.count) return inst;
  Values old = values_in(&escaping);
  Values zeros = zeros_like(p, old);
  build_if(b, active);
  for (uint32_t i = 0; i < guarded.count; i++) rewrite_inst(&p->r, guarded.at[i]);
  build_else(b, rewrite_values(&p->r, old));
  rewrite_bind(&p->r, old, build_end(b, zeros));
  for (uint32_t i = 0; i < old.count; i++) p->notes[old.at[i]].guarded = false;
  return inst;
}

// ---- Constructs. Each gives its results. ----

static Value any_active(Builder *b, Value active) {
  return build(b, LIKE(OP_WORKGROUP_REDUCE, .kind = OP_ORI), TYPE_I1, VALUES(active));
}

static Values predicate_if(Predicator *p, const Inst *inst, Value active) {
  Builder *b = &p->r.b;
  Value condition = p->r.map[inst->operands[0]];
  if (!any_loose(p, operands_of(inst))) {
    build_if(b, condition);
    build_else(b, predicate_block(p, inst->regions[0], NO_VALUES, active));
    return build_end(b, predicate_block(p, inst->regions[1], NO_VALUES, active));
  }
  Value taken = build_binary(b, OP_ANDI, active, condition);
  Value skipped = build_binary(b, OP_ANDI, active, build_not(b, condition));
  Values if_true = predicate_block(p, inst->regions[0], NO_VALUES, taken);
  Values if_false = predicate_block(p, inst->regions[1], NO_VALUES, skipped);
  return build_selects(b, condition, if_true, if_false);
}

static Values predicate_for(Predicator *p, const Inst *inst, Value active) {
  Builder *b = &p->r.b;
  const Block *body = inst->regions[0];
  Values operands = rewrite_operands(&p->r, inst);
  Values initial = values_after(operands, 3);
  Value lower = operands.at[0];
  Value upper = operands.at[1];
  Value step = operands.at[2];
  if (!any_loose(p, controls_of(inst))) {
    loosen(p, carried_by(inst));
    // With nobody active, the source never reaches this loop, and its bounds may be wild.
    if (most_trips(b->def, operands.at) > MAX_IDLE_TRIPS) {
      upper = build_select(b, any_active(b, active), upper, lower);
    }
    Values params = build_for(b, lower, upper, step, initial);
    return build_end(b, predicate_block(p, body, params, active));
  }
  loosen(p, params_of(body));
  Value enters = build_binary(b, OP_ANDI, active, build_cmpi(b, CMP_SLT, lower, upper));
  Values state = build_while(b, values_join(&b->scratch, VALUES(enters, lower), initial));
  state = build_do(b, any_active(b, state.at[0]), state);
  Value running = state.at[0];

  Values yielded = predicate_block(p, body, values_after(state, 1), running);
  Values carried = build_selects(b, running, yielded, values_after(state, 2));
  return values_after(build_next_trip(b, operands.at, running, state.at[1], carried), 2);
}

// The loop also carries its results, which an invocation keeps from the round in which it left.
static Values predicate_while(Predicator *p, const Inst *inst, Value active) {
  Builder *b = &p->r.b;
  loosen(p, params_of(inst->regions[0]));
  loosen(p, params_of(inst->regions[1]));
  Values initial = rewrite_operands(&p->r, inst);
  Values kept = values_join(&b->scratch, VALUES(active), zeros_like(p, results_of(inst)));
  Values state = build_while(b, values_join(&b->scratch, kept, initial));
  Value running = state.at[0];
  Values tested = predicate_block(p, inst->regions[0], values_after(state, kept.count), running);
  Values results = build_selects(b, running, values_after(tested, 1), values_after(state, 1));
  Value repeats = build_binary(b, OP_ANDI, running, tested.at[0]);
  kept = build_do(b, any_active(b, repeats), values_join(&b->scratch, VALUES(repeats), results));
  Values yielded = predicate_block(p, inst->regions[1], values_after(kept, 1), kept.at[0]);
  return values_after(build_end(b, values_join(&b->scratch, kept, yielded)), 1);
}

static void predicate_collective(Predicator *p, const Inst *inst, Value active) {
  Builder *b = &p->r.b;
  Value *operands = rewrite_operand_array(&p->r, inst);
  Type type = type_of(b->def, operands[0]);
  operands[0] = build_select(b, active, operands[0], build_idle_value(b, NULL, inst, type));
  Value result = build(b, inst, type, (Values){operands, inst->operand_count});
  Value start = build_scan_start(b, NULL, inst, type);
  if (start) {
    Inst any_before = *inst;
    any_before.kind = OP_ORI;
    result = build_select(b, build(b, &any_before, TYPE_I1, VALUES(active)), result, start);
  }
  p->r.map[inst->results[0]] = result;
}

static void predicate_inst(Predicator *p, const Inst *inst, Value active) {
  p->r.b.span = inst->span;
  switch (inst->op) {
    case OP_IF: rewrite_results(&p->r, inst, predicate_if(p, inst, active)); break;
    case OP_FOR: rewrite_results(&p->r, inst, predicate_for(p, inst, active)); break;
    case OP_WHILE: rewrite_results(&p->r, inst, predicate_while(p, inst, active)); break;
    case OP_BARRIER: rewrite_copy(&p->r, inst); break;
    default: predicate_collective(p, inst, active);
  }
  loosen(p, results_of(inst));
}

static Values predicate_block(Predicator *p, const Block *block, Values arguments, Value active) {
  rewrite_bind(&p->r, params_of(block), arguments);
  const Inst *inst = guard_piece(p, block->first, active);
  for (; inst->next; inst = guard_piece(p, inst->next, active)) predicate_inst(p, inst, active);
  return rewrite_operands(&p->r, inst);
}

static bool visit(Rewriter *r, const Inst *inst) {
  Predicator *p = (Predicator *)r;
  if (!diverges(inst, p->varying) || !has_trait(inst, CONVERGENT)) return false;
  predicate_inst(p, inst, build_bool(&r->b, true));
  return true;
}

Def *predicate_subgroup_ops(const Def *def, const Profile *profile) {
  (void)profile;
  Arena arena = {.heap = &def->module->heap};
  Predicator p = {.r.visit = visit, .varying = find_varying(def, &arena)};
  Def *result = NULL;
  if (diverges_around(def->root, p.varying, OP_NONE, CONVERGENT)) {
    p.notes = arena_array(&arena, Note, def->values.count);
    find_pieces(&p, body_of(def), true);
    result = rewrite_whole(&p.r, def);
  }
  arena_release(&arena);
  return result;
}
