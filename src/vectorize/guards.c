// guards.c: turns a test such as `id < n` around a whole section into the bounds of its loop, so
// that invocations which would do nothing never start and the others need no mask.
#include "base/bits.h"
#include "ir/linear.h"
#include "vectorize/sections.h"

enum { MAX_PARTS = 8 };

typedef struct Parts {
  Value at[MAX_PARTS];
  uint32_t count;
} Parts;

// id + base, compared with limit
typedef struct Limit {
  Predicate predicate;
  uint32_t axis;
  Linear base;
  Value limit;
} Limit;

// The only arm with work in it, of an scf.if without results; or -1.
static int guarded_arm(const Inst *inst) {
  if (inst->op != OP_IF || inst->result_count) return -1;
  if (is_empty_block(inst->regions[1])) return 0;
  return is_empty_block(inst->regions[0]) ? 1 : -1;
}

// The conditions that must all be true for arm 0, or all be false for arm 1.
static Parts parts_of(const Def *def, const Inst *guard) {
  Parts parts = {{guard->operands[0]}, 1};
  Op joint = guarded_arm(guard) == 0 ? OP_ANDI : OP_ORI;
  for (uint32_t i = 0; i < parts.count && parts.count < MAX_PARTS;) {
    const Inst *both = match_op(def, parts.at[i], joint);
    if (both) {
      parts.at[i] = both->operands[0];
      parts.at[parts.count++] = both->operands[1];
    } else {
      i++;
    }
  }
  return parts;
}

static bool is_shared(const Plan *plan, Value value) {
  return plan->places[value].home == HOME_WORKGROUP;
}

// Whether id + base could pass the end of its range within the workgroup, and come round again.
static bool may_wrap(const Plan *plan, const Limit *limit) {
  uint32_t extent = plan->size[limit->axis];
  int64_t zeros = trailing_zeros(limit->base.constant);
  int64_t min = (int32_t)limit->base.constant;
  int64_t max = min + extent;
  for (uint32_t i = 0; i < limit->base.count; i++) {
    Term term = limit->base.terms[i];
    Facts facts = facts_of(plan->def, term.value);
    zeros = least(zeros, facts.zeros + trailing_zeros(term.factor));
    if (facts.min < 0) min = -1;
    max = least(INT64_C(1) << 32, max + most(facts.max, 0) * term.factor);
  }
  return zeros < bit_length(extent - 1) && (min < 0 || max > INT32_MAX);
}

static bool match_limit(const Plan *plan, Value part, int arm, Limit *limit) {
  // With the operands swapped too. The builder leaves no other scalar predicates.
  static const Predicate reversed[] = {
      [CMP_EQ] = CMP_NE,   [CMP_NE] = CMP_EQ,   [CMP_SLT] = CMP_SLE, [CMP_SLE] = CMP_SLT,
      [CMP_ULT] = CMP_ULE, [CMP_ULE] = CMP_ULT, [CMP_UGE] = CMP_NE};
  const Def *def = plan->def;
  const Inst *test = match_op(def, part, OP_CMPI);
  if (!test || type_of(def, test->operands[0]) != TYPE_I32) return false;
  Predicate predicate = arm ? reversed[test->kind] : test->kind;
  int side = predicate == CMP_EQ ? is_shared(plan, test->operands[0]) : arm;
  *limit = (Limit){predicate, 0, linear_of(def, test->operands[side]), test->operands[!side]};
  if (predicate == CMP_NE || !is_shared(plan, limit->limit)) return false;

  const Inst *id = NULL;
  for (uint32_t i = 0; i < limit->base.count; i++) {
    Term term = limit->base.terms[i];
    if (is_shared(plan, term.value)) continue;
    if (id || term.factor != 1 || !match_op(def, term.value, OP_WORKITEM_ID)) return false;
    id = inst_of(def, term.value);
  }
  if (!id) return false;
  linear_take(&limit->base, id->results[0]);
  limit->axis = id->kind;
  return predicate == CMP_EQ || !may_wrap(plan, limit);
}

bool match_guard(const Plan *plan, const Inst *inst, Guarded *guarded) {
  int arm = guarded_arm(inst);
  if (arm < 0 || plan->is_flat) return false;
  Parts parts = parts_of(plan->def, inst);
  Value *sorted = arena_array(plan->arena, Value, parts.count);
  uint32_t limits = 0;
  for (uint32_t i = 0, last = parts.count; i < parts.count; i++) {
    Limit limit;
    sorted[match_limit(plan, parts.at[i], arm, &limit) ? limits++ : --last] = parts.at[i];
  }
  if (!limits) return false;
  *guarded = (Guarded){inst->span,
                       inst->regions[arm],
                       arm == 0,
                       {sorted, limits},
                       {sorted + limits, parts.count - limits}};
  return true;
}

static void apply(const Plan *plan, Rewriter *r, Limit limit, Value bounds[2]) {
  Builder *b = &r->b;
  uint32_t extent = plan->size[limit.axis];
  for (uint32_t i = 0; i < limit.base.count; i++) {
    limit.base.terms[i].value = r->map[limit.base.terms[i].value];
  }
  Value base = build_linear(b, limit.base);
  Value end = build_binary(b, OP_SUBI, r->map[limit.limit], base);
  end = build_with(b, OP_MINUI, end, extent);
  if (limit.predicate == CMP_EQ) bounds[0] = build_binary(b, OP_MAXSI, bounds[0], end);
  if (limit.predicate != CMP_SLT && limit.predicate != CMP_ULT)
    end = build_with(b, OP_ADDI, end, 1);
  if (limit.predicate != CMP_EQ) {
    Value first_runs = build_cmpi(b, limit.predicate, base, r->map[limit.limit]);
    end = build_select(b, first_runs, end, build_i32(b, 0));
  }
  bounds[1] = build_binary(b, OP_MINSI, bounds[1], end);
}

void apply_limits(const Plan *plan, Rewriter *r, const Guarded *guarded, Value bounds[6]) {
  for (uint32_t i = 0; i < guarded->limits.count; i++) {
    Limit limit;
    if (match_limit(plan, guarded->limits.at[i], !guarded->truth, &limit)) {
      apply(plan, r, limit, &bounds[(size_t)2 * limit.axis]);
    }
  }
}
