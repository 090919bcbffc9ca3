// subgroups.c: builds every collective from the few subgroup ops that all GPUs with subgroups have.
//
// The kernel's subgroups may be smaller than the device's, and are then clusters within them.
#include "base/bits.h"
#include "gpu/gpu.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"
#include "legalize/collectives.h"
#include "math/reals.h"

typedef struct Subgroups {
  Rewriter r;
  const bool *varying;
  uint32_t size, count;  // of the device's subgroups in a workgroup
  Value id, lane;
  Value partials;          // a slot for each subgroup
  bool partials_are_free;  // nobody can still be reading them
  bool is_divergent;
} Subgroups;

static bool all_lanes_run(const Subgroups *s) {
  return !s->is_divergent && invocation_count(s->r.from) % s->size == 0;
}

static Value native(Subgroups *s, const Inst *like, Value x) {
  Inst whole = *like;
  whole.immediate = s->size - 1;
  return build(&s->r.b, &whole, type_of(s->r.b.def, x), VALUES(x));
}

// Any value if that lane does not run.
static Value read_lane(Subgroups *s, Value x, Value lane) {
  Builder *b = &s->r.b;
  Type type = type_of(b->def, x);
  uint32_t bits = type_bits(type);
  if (bits == 32) return build_shuffle(b, x, lane);
  x = bits_of(b, x);
  Value low = read_lane(s, build_cast(b, bits < 32 ? OP_EXTUI : OP_TRUNCI, TYPE_I32, x), lane);
  if (bits < 32) return from_bits(b, type, build_cast(b, OP_TRUNCI, integer_like(type), low));
  return from_bits(b, type, build_join_words(b, low, read_lane(s, build_high_word(b, x), lane)));
}

enum { MAX_BALLOT_WORDS = 4 };

typedef struct Ballot {
  Value words[MAX_BALLOT_WORDS];
} Ballot;

static Value is_in_word(Builder *b, Value lane, uint32_t word) {
  return build_cmpi_with(b, CMP_EQ, build_with(b, OP_SHRUI, lane, 5), word);
}

static Ballot running_lanes(Subgroups *s) {
  Builder *b = &s->r.b;
  Ballot ballot = {0};
  if (s->r.profile->has_warps && !all_lanes_run(s)) {
    uint32_t count = invocation_count(s->r.from);
    Value is_whole = build_cmpi_with(b, CMP_ULT, s->id, count & -s->size);
    ballot.words[0] =
        build_select(b, is_whole, build_i32(b, -1), build_i32(b, (1U << count % 32) - 1));
    return ballot;
  }
  for (uint32_t i = 0; !all_lanes_run(s) && i < MAX_BALLOT_WORDS && i * 32 < s->size; i++) {
    Value bit = build_binary(b, OP_SHLI, build_i32(b, 1), s->lane);
    bit = build_select(b, is_in_word(b, s->lane, i), bit, build_i32(b, 0));
    ballot.words[i] = native(s, LIKE(OP_SUBGROUP_REDUCE, .kind = OP_ORI), bit);
  }
  return ballot;
}

static Value is_running(Builder *b, const Ballot *ballot, Value lane) {
  Value word = ballot->words[0];
  if (!word) return build_bool(b, true);
  for (uint32_t i = 1; i < MAX_BALLOT_WORDS && ballot->words[i]; i++) {
    word = build_select(b, is_in_word(b, lane, i), ballot->words[i], word);
  }
  Value bit = build_with(b, OP_ANDI, build_binary(b, OP_SHRUI, word, lane), 1);
  return build_cmpi_with(b, CMP_NE, bit, 0);
}

static Value shuffle(Subgroups *s, Value x, Value lane) {
  Builder *b = &s->r.b;
  int64_t size = kernel_subgroup_size(s->r.from, s->r.profile);
  lane = build_with(b, OP_ANDI, lane, size - 1);
  lane = build_binary(b, OP_ORI, build_with(b, OP_ANDI, s->lane, -size), lane);
  Ballot ballot = running_lanes(s);
  Value value = read_lane(s, x, lane);
  return build_select(b, is_running(b, &ballot, lane), value, build_zero(b, type_of(b->def, x)));
}

static bool is_native(const Inst *inst, Type type) {
  if (type != TYPE_I32 && type != TYPE_F32) return false;
  Op op = inst->kind;
  if (inst->op == OP_SUBGROUP_REDUCE) return op != OP_MINIMUMF && op != OP_MAXIMUMF;
  return !(inst->flags & FLAG_REVERSE) &&
         (op == OP_ADDI || op == OP_MULI || op == OP_ADDF || op == OP_MULF);
}

// Whether `other` comes into the result of a scan at `own`.
static Value precedes(Builder *b, const Inst *scan, Value other, Value own, bool counts_own) {
  Predicate predicate = counts_own ? CMP_ULE : CMP_ULT;
  return scan->flags & FLAG_REVERSE ? build_cmpi(b, predicate, own, other)
                                    : build_cmpi(b, predicate, other, own);
}

// Visits the lanes of the cluster in turn, which serves any op under any control.
static Value walk_cluster(Subgroups *s, const Inst *inst, Value x, uint32_t bits) {
  Builder *b = &s->r.b;
  uint32_t stride = bits & -bits;
  Ballot ballot = running_lanes(s);
  Value first = build_with(b, OP_ANDI, s->lane, ~(int64_t)bits);
  Values params = build_for(b, build_i32(b, 0), build_i32(b, bits + 1), build_i32(b, stride),
                            VALUES(build_idle_value(b, s->r.profile, inst, type_of(b->def, x))));
  Value lane = build_with(b, OP_XORI, params.at[0], inst->flags & FLAG_REVERSE ? bits : 0);
  lane = build_binary(b, OP_ORI, first, lane);
  Value counts = is_running(b, &ballot, lane);
  if (inst->op == OP_SUBGROUP_SCAN) {
    counts = both(b, counts, precedes(b, inst, lane, s->lane, !(inst->flags & FLAG_EXCLUSIVE)));
  }
  Value combined = build_binary(b, inst->kind, params.at[1], read_lane(s, x, lane));
  return build_end_with(b, build_select(b, counts, combined, params.at[1]));
}

// A subgroup reduction or scan over the lanes that differ in `bits`.
static Value combine_lanes(Subgroups *s, const Inst *inst, Value x, uint32_t bits) {
  Builder *b = &s->r.b;
  Type type = type_of(b->def, x);
  if (!bits) return inst->flags & FLAG_EXCLUSIVE ? build_identity(b, inst, type) : x;
  if (bits == s->size - 1 && is_native(inst, type) && !s->r.profile->has_warps)
    return native(s, inst, x);
  if (inst->op == OP_SUBGROUP_SCAN || !all_lanes_run(s)) return walk_cluster(s, inst, x, bits);
  for (; bits; bits &= bits - 1) {
    Value other = read_lane(s, x, build_with(b, OP_XORI, s->lane, bits & -bits));
    x = build_binary(b, inst->kind, x, other);
  }
  return x;
}

// ---- Workgroups ----

static Value reduce_subgroup(Subgroups *s, Combiner combiner, Value x) {
  return combine_lanes(s, LIKE(OP_SUBGROUP_REDUCE, .kind = combiner), x, s->size - 1);
}

static void barrier(Builder *b) { build_wait(b, SCOPE_WORKGROUP, FLAG_RELAXED); }

static Value partial_offset(Builder *b, Value subgroup, Type type) {
  return build_with(b, OP_MULI, subgroup, most(type_bytes(type), 4));
}

static void publish_partial(Subgroups *s, Value subgroup, Value partial) {
  Builder *b = &s->r.b;
  if (!s->partials_are_free) barrier(b);
  s->partials_are_free = false;
  build_if(b, build_cmpi_with(b, CMP_EQ, s->lane, 0));
  build_store(b, s->partials, partial_offset(b, subgroup, type_of(b->def, partial)), partial);
  build_end(b, NO_VALUES);
  barrier(b);
}

// Combines the partials that a workgroup op counts for `subgroup`. Whole subgroups share that work.
static Value combine_partials(Subgroups *s, const Inst *inst, Value subgroup, Type type) {
  Builder *b = &s->r.b;
  bool is_shared = all_lanes_run(s) && s->count > 2;
  Value idle = build_idle_value(b, s->r.profile, inst, type);
  Values params = VALUES(build_i32(b, 0), idle);
  bool loops = !is_shared || s->count > s->size;
  if (loops) {
    params = build_for(b, params.at[0], build_i32(b, s->count),
                       build_i32(b, is_shared ? s->size : 1), VALUES(idle));
  }
  Value other = is_shared ? build_binary(b, OP_ADDI, params.at[0], s->lane) : params.at[0];
  Value counts = build_cmpi_with(b, CMP_ULT, other, s->count);
  if (inst->op == OP_WORKGROUP_SCAN)
    counts = both(b, counts, precedes(b, inst, other, subgroup, false));
  Value partial = build_load(b, type, s->partials, partial_offset(b, other, type));
  Value total =
      build_select(b, counts, build_binary(b, inst->kind, params.at[1], partial), params.at[1]);
  if (loops) total = build_end_with(b, total);
  if (!is_shared) return total;
  return reduce_subgroup(s, inst->kind, total);
}

static Value combine_workgroup(Subgroups *s, const Inst *inst, Value x) {
  Builder *b = &s->r.b;
  Inst within = *inst;
  within.op = inst->op == OP_WORKGROUP_SCAN ? OP_SUBGROUP_SCAN : OP_SUBGROUP_REDUCE;
  Value result = combine_lanes(s, &within, x, s->size - 1);
  if (s->count == 1) return result;
  Value partial = result;
  if (inst->op == OP_WORKGROUP_SCAN) {
    partial = reduce_subgroup(s, inst->kind, x);
  }
  Value subgroup = build_with(b, OP_DIVUI, s->id, s->size);
  publish_partial(s, subgroup, partial);
  Value others = combine_partials(s, inst, subgroup, type_of(b->def, x));
  return inst->op == OP_WORKGROUP_SCAN ? build_binary(b, inst->kind, others, result) : others;
}

// ---- The pass ----

static Value lower_collective(Subgroups *s, const Inst *inst, Value x) {
  Builder *b = &s->r.b;
  if (type_of(b->def, x) == TYPE_I1)
    return build_cmpi_with(b, CMP_NE, lower_collective(s, inst, build_lane_mask(b, x)), 0);
  switch (inst->op) {
    case OP_SUBGROUP_SHUFFLE: return shuffle(s, x, s->r.map[inst->operands[1]]);
    case OP_SUBGROUP_REDUCE:
    case OP_SUBGROUP_SCAN: return combine_lanes(s, inst, x, (uint32_t)inst->immediate);
    default: return combine_workgroup(s, inst, x);
  }
}

static bool visit(Rewriter *r, const Inst *inst) {
  Subgroups *s = (Subgroups *)r;
  if (inst->op == OP_BARRIER) {
    Scope scope = uses_addresses(s->r.profile) ? inst->kind : SCOPE_WORKGROUP;
    build_wait(&r->b, scope, 0);
  } else if (op_has(inst->op, CONVERGENT)) {
    Value result = lower_collective(s, inst, r->map[inst->operands[0]]);
    uint32_t bits = inst->op == OP_SUBGROUP_SCAN ? (uint32_t)inst->immediate : INT32_MAX;
    r->map[inst->results[0]] = start_scan(&r->b, r->profile, inst, result, bits);
  } else {
    bool was_divergent = s->is_divergent;
    s->is_divergent |= diverges(inst, s->varying);
    if (op_has(inst->op, LOOPS) && has_trait(inst, CONVERGENT)) s->partials_are_free = false;
    rewrite_copy(r, inst);
    s->is_divergent = was_divergent;
  }
  return true;
}

Def *use_subgroups(const Def *def, const Profile *profile) {
  uint32_t size = fitting_subgroup_size(def, profile);
  if (!size || !has_trait(def->root, CONVERGENT)) return NULL;
  Subgroups s = {
      .r = {.visit = visit, .profile = profile}, .size = size, .partials_are_free = true};
  Builder *b = &s.r.b;
  rewrite_start(&s.r, def);
  s.varying = find_varying(def, &b->scratch);
  s.count = (invocation_count(def) + size - 1) / size;
  s.id = build_flat_id(b);
  s.lane = build_with(b, OP_ANDI, s.id, size - 1);
  s.partials = build_shared_array(b, s.count * 2 * WORD, "partials");
  builder_name(b, s.lane, module_name(def->module, "lane"));

  return rewrite_finish(&s.r);
}
