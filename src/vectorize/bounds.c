// bounds.c: marks the accesses that are always in bounds, and makes a second copy of the body for
// workgroups in which one test at the top shows that the rest are too.
#include "base/bits.h"
#include "ir/linear.h"
#include "ir/rewrite.h"
#include "vectorize/intervals.h"
#include "vectorize/strays.h"
#include "vectorize/vectorize.h"

enum {
  // Without a loop, fewer invocations than this spend more on the test than it saves.
  MIN_TESTED_INVOCATIONS = 16,
  MAX_COPIED_SIZE = 8000,  // in instructions
  // The fast copy knows that there are no more along an axis, and so that ids are not negative.
  USUAL_WORKGROUPS = 1 << 20,
};

typedef enum Proof { UNPROVED, PROVED_BY_TEST, PROVED } Proof;

// lesser + margin <= greater, in i64. Neighbouring accesses differ only in the margin.
typedef struct Demand {
  Value lesser, greater;
  int64_t margin;
} Demand;

typedef struct Hoister {
  Rewriter r;
  Intervals intervals;
  Table proofs;  // by instruction
  Value test;
  LIST(Demand) demands;
  Table demand_numbers;
  uint64_t stored;  // the roots that the def stores to anywhere
  bool may_test, has_written, narrows_ids;
  Value ids;     // all workgroup ids that the def reads, or-ed
  Proof enough;  // for an access to go unchecked in the copy that is being built
} Hoister;

// The body uses the copy of a load in its place, so nothing may have stored there in between.
static bool is_same_throughout(const Hoister *h, const Inst *inst) {
  const Def *def = h->r.from;
  if (inst->result_count != 1 || inst->op == OP_WORKITEM_ID) return false;
  const ValueInfo *result = &def->values.at[inst->results[0]];
  if (type_is_float(result->type)) return false;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (!h->intervals.at_top[inst->operands[i]]) return false;
  }
  if (inst->op != OP_LOAD) return op_has(inst->op, PURE) || inst->op == OP_ALLOCATE;
  bool is_read_only = !(facts_of(def, inst->operands[0]).roots & h->stored);
  return !(inst->flags & FLAG_VOLATILE) && (is_read_only || (!result->depth && !h->has_written));
}

static Value length_at_top(Hoister *h, Value buffer) {
  Builder *b = &h->r.b;
  const Inst *slice = match_op(h->r.from, buffer, OP_SLICE);
  Value known = h->intervals.at_top[slice ? slice->operands[2] : buffer];
  return known && !slice ? build_length(b, known) : known;
}

static Demand demand_of(const Builder *b, Value lesser, Value greater) {
  int64_t added = 0;
  int64_t allowed = 0;
  lesser = split_displacement(b->def, lesser, &added);
  greater = split_displacement(b->def, greater, &allowed);
  return (Demand){lesser, greater, added - allowed};
}

static Value build_demand(Builder *b, Demand demand) {
  return build_cmpi(b, CMP_SLE, build_with(b, OP_ADDI, demand.lesser, demand.margin),
                    demand.greater);
}

static void add_demand(Hoister *h, Demand demand) {
  uint64_t key = (uint64_t)demand.lesser << 32 | demand.greater;
  uint32_t found = table_get(&h->demand_numbers, key);
  if (found) {
    Demand *earlier = &h->demands.at[found - 1];
    earlier->margin = most(earlier->margin, demand.margin);
    return;
  }
  list_push(&h->r.b.scratch, h->demands, demand);
  table_set(&h->r.b.scratch, &h->demand_numbers, key, h->demands.count);
}

static void prove(Hoister *h, const Inst *access, bool is_repeated) {
  Builder *b = &h->r.b;
  Value length = length_at_top(h, access->operands[0]);
  if (!length) return;
  uint32_t bytes = access_bytes(h->r.from, access);
  Facts known = facts_of(h->r.from, access->operands[1]);
  if (known.min >= 0 && known.max + bytes <= facts_of(b->def, length).min) {
    table_set(&b->scratch, &h->proofs, (uintptr_t)access, PROVED);
    return;
  }
  Interval offset = interval_of(&h->intervals, access->operands[1]);
  if (!offset.holds) return;
  Value room = build_with(b, OP_SUBI, build_cast(b, OP_EXTUI, TYPE_I64, length), bytes);
  Demand start = demand_of(b, build_constant(b, TYPE_I64, 0), offset.low);
  Demand end = demand_of(b, offset.high, room);
  Value fits = build_binary(b, OP_ANDI, offset.holds, build_demand(b, start));
  fits = build_binary(b, OP_ANDI, fits, build_demand(b, end));
  Facts outcome = facts_of(b->def, fits);
  if (outcome.min) {
    table_set(&b->scratch, &h->proofs, (uintptr_t)access, PROVED);
  } else if (outcome.max && is_repeated && h->may_test) {
    table_set(&b->scratch, &h->proofs, (uintptr_t)access, PROVED_BY_TEST);
    h->test = build_binary(b, OP_ANDI, h->test, offset.holds);
    add_demand(h, start);
    add_demand(h, end);
  }
}

static void survey(Hoister *h, const Block *block, bool is_repeated) {
  Intervals *intervals = &h->intervals;
  EACH_INST (inst, block) {
    if (is_same_throughout(h, inst)) {
      h->r.b.span = inst->span;
      rewrite_copy(&h->r, inst);
      Value copy = intervals->at_top[inst->results[0]] = h->r.map[inst->results[0]];
      if (inst->op == OP_WORKGROUP_ID) h->ids = build_binary(&h->r.b, OP_ORI, h->ids, copy);
    } else if (op_has(inst->op, READS | WRITES)) {
      prove(h, inst, is_repeated);
    }
    h->has_written |= op_has(inst->op, EFFECT);
    if (inst->op == OP_FOR) intervals->counters[inst->regions[0]->params[0]] = inst;
    for (uint32_t i = 0; i < inst->region_count; i++) {
      uint32_t guards = intervals->guards.count;
      if (inst->op == OP_IF) intervals_assume(intervals, inst->operands[0], i == 0);
      survey(h, inst->regions[i], is_repeated || op_has(inst->op, LOOPS));
      intervals_drop_guards(intervals, guards);
    }
  }
}

static bool visit(Rewriter *r, const Inst *inst) {
  const Hoister *h = (Hoister *)r;
  if (inst->op == OP_WORKGROUP_ID && h->enough == PROVED_BY_TEST && h->narrows_ids) {
    Value id = h->intervals.at_top[inst->results[0]];
    r->map[inst->results[0]] = build_with(&r->b, OP_ANDI, id, USUAL_WORKGROUPS - 1);
    return true;
  }
  if (op_has(inst->op, PURE)) return false;
  if (inst->result_count == 1 && h->intervals.at_top[inst->results[0]]) return true;
  if (!op_has(inst->op, READS | WRITES)) return false;
  rewrite_access(r, inst, table_get(&h->proofs, (uintptr_t)inst) >= h->enough);
  return true;
}

Def *hoist_bounds_checks(const Def *def, const Profile *profile) {
  if (!has_trait(def->root, READS | WRITES)) return NULL;
  Hoister h = {.r.visit = visit, .may_test = inst_size(def->root) <= MAX_COPIED_SIZE};
  Builder *b = &h.r.b;
  const Block *body = body_of(def);
  rewrite_start(&h.r, def);
  intervals_start(&h.intervals, b, def);
  if (profile->unchecked) return rewrite_finish(&h.r);

  for (uint32_t i = 0; i < body->param_count; i++) {
    h.intervals.at_top[body->params[i]] = h.r.map[body->params[i]];
  }
  h.stored = roots_accessed(def, def->root, WRITES);
  h.test = build_bool(b, true);
  h.ids = build_i32(b, 0);
  survey(&h, body, invocation_count(def) >= MIN_TESTED_INVOCATIONS);
  for (uint32_t i = 0; i < h.demands.count; i++) {
    h.test = build_binary(b, OP_ANDI, h.test, build_demand(b, h.demands.at[i]));
  }
  h.enough = PROVED_BY_TEST;
  if (h.test == build_bool(b, true)) return rewrite_finish(&h.r);
  h.narrows_ids = true;
  Value are_usual = build_cmpi_with(b, CMP_ULT, h.ids, USUAL_WORKGROUPS);
  build_if(b, build_binary(b, OP_ANDI, h.test, are_usual));
  build_else(b, rewrite_block(&h.r, body, NO_VALUES));
  h.enough = PROVED;
  return builder_finish(b, build_end(b, rewrite_block(&h.r, body, NO_VALUES)));
}
