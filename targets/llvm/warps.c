// warps.c: builds subgroup ops from a warp's one shuffle.
//
// Since Volta, the threads of a warp that have parted need not meet again, so nothing tells which
// of them are active. Predication makes all of them run each shuffle, and the mask is always full.
#include "base/bits.h"
#include "ir/rewrite.h"
#include "legalize/gpu.h"
#include "legalize/predicate.h"
#include "llvm/llvm.h"

// The value of lane `other`, or the idle value where that does not count or the last warp lacks it.
static Value read_lane(Builder *b, const Inst *inst, Value x, Value other, Value counts) {
  Type type = type_of(b->def, x);
  if (invocation_count(b->def) % WARP_SIZE) {
    Value id = build_binary(b, OP_ORI, build_with(b, OP_ANDI, build_flat_id(b), -WARP_SIZE), other);
    Value exists = build_cmpi_with(b, CMP_ULT, id, invocation_count(b->def));
    counts = build_binary(b, OP_ANDI, counts, exists);
  }
  Value value = build_shuffle(b, x, other);
  return build_select(b, counts, value, build_idle_value(b, NULL, inst, type));
}

static Value read_below(Builder *b, const Inst *inst, Value x, Value lane, uint32_t distance) {
  Value counts = build_cmpi_with(b, CMP_UGE, lane, distance);
  Value other = build_with(b, OP_ANDI, build_with(b, OP_SUBI, lane, distance), WARP_SIZE - 1);
  return read_lane(b, inst, x, other, counts);
}

// A lane that is absent would not pass on what it had gathered, so all read lane 0's result.
static Value reduce(Builder *b, const Inst *inst, Value x, Value lane) {
  for (uint32_t distance = WARP_SIZE / 2; distance; distance /= 2) {
    Value other = build_with(b, OP_XORI, lane, distance);
    x = build_binary(b, inst->kind, x, read_lane(b, inst, x, other, build_bool(b, true)));
  }
  if (invocation_count(b->def) % WARP_SIZE == 0) return x;
  return build_shuffle(b, x, build_i32(b, 0));
}

static bool visit(Rewriter *r, const Inst *inst) {
  if (inst->op != OP_SUBGROUP_REDUCE && inst->op != OP_SUBGROUP_SCAN) return false;
  Builder *b = &r->b;
  Value x = r->map[inst->operands[0]];
  Value lane = build_with(b, OP_ANDI, build_flat_id(b), WARP_SIZE - 1);
  if (inst->op == OP_SUBGROUP_REDUCE) {
    x = reduce(b, inst, x, lane);
  } else {
    for (uint32_t distance = 1; distance < WARP_SIZE; distance *= 2) {
      x = build_binary(b, inst->kind, read_below(b, inst, x, lane, distance), x);
    }
    if (inst->flags & FLAG_EXCLUSIVE) x = read_below(b, inst, x, lane, 1);
  }
  rewrite_bind(r, results_of(inst), VALUES(x));
  return true;
}

Def *use_warps(const Def *def, const Profile *profile) {
  if (!fitting_subgroup_size(def, profile) || !has_trait(def->root, CONVERGENT)) return NULL;
  Def *predicated = predicate_subgroup_ops(def);
  Def *whole = use_subgroups(predicated ? predicated : def, profile);
  if (predicated) def_release(predicated);
  Def *lowered = rewrite_with(whole, profile, visit);
  def_release(whole);
  return lowered;
}
