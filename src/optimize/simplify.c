// simplify.c: folds a def once more, flattens short branches, and drops needless carried values
// and fills of workgroup memory.
#include "ir/rewrite.h"
#include "optimize/optimize.h"

// Below this, running both arms is cheaper than a branch that may be mispredicted or masked.
enum { MAX_FLATTENED_OPS = 8 };
// How far ahead a store that replaces a fill is looked for.
enum { MAX_SEARCHED_OPS = 400 };

static bool is_cheap(const Inst *inst) {
  Op op = inst->op;
  return op_has(op, PURE) && !op_has(op, MATH) && !op_is_division(op) && op != OP_REMF;
}

static bool is_short(const Inst *branch) {
  uint32_t count = 0;
  for (int arm = 0; arm < 2; arm++) {
    EACH_INST (inst, branch->regions[arm]) {
      if (inst->next && (!is_cheap(inst) || ++count > MAX_FLATTENED_OPS)) return false;
    }
  }
  return true;
}

static void flatten(Rewriter *r, const Inst *branch) {
  Values if_true = rewrite_block(r, branch->regions[0], NO_VALUES);
  Values if_false = rewrite_block(r, branch->regions[1], NO_VALUES);
  rewrite_results(r, branch, build_selects(&r->b, r->map[branch->operands[0]], if_true, if_false));
}

// The value from before the construct that its result always equals, or 0.
static Value passed_through(const Inst *construct, uint32_t i) {
  Value yielded = construct->regions[0]->last->operands[i];
  if (construct->op == OP_IF) {
    return yielded == construct->regions[1]->last->operands[i] ? yielded : 0;
  }
  Value initial = construct->operands[i + 3];
  return yielded == construct->regions[0]->params[i + 1] || yielded == initial ? initial : 0;
}

// A stand-in for the loop hides the parameters that never change from the copy.
static void copy_for(Rewriter *r, const Inst *loop) {
  const Block *body = loop->regions[0];
  Value *params = arena_copy(&r->b.scratch, body->params, body->param_count, sizeof(Value));
  for (uint32_t i = 0; i < loop->result_count; i++) {
    if (!passed_through(loop, i)) continue;
    // The copy binds the parameter to the unused value 0, and the body keeps the initial value.
    r->map[params[i + 1]] = r->map[loop->operands[i + 3]];
    params[i + 1] = 0;
  }
  Block stand_in = *body;
  stand_in.params = params;
  Inst copy = *loop;
  copy.regions = (Block *[]){&stand_in};
  rewrite_copy(r, &copy);
}

// Whether a store to workgroup memory, which all invocations make, is replaced before any can see
// it.
static bool is_overwritten(const Def *def, const Inst *store) {
  uint64_t roots = facts_of(def, store->operands[0]).roots;
  bool is_replaced = false;
  uint32_t size = 0;
  for (const Inst *inst = store->next; inst && !(roots & ~ROOTS_WORKGROUP); inst = inst->next) {
    size += inst_size(inst);
    if (size > MAX_SEARCHED_OPS || roots_accessed(def, inst, READS) & roots ||
        has_trait(inst, EXITS))
      break;
    if (is_replaced && inst->op == OP_BARRIER && inst->kind == SCOPE_WORKGROUP) return true;
    is_replaced |= inst->op == OP_STORE && inst->operands[0] == store->operands[0] &&
                   inst->operands[1] == store->operands[1] &&
                   access_bytes(def, inst) == access_bytes(def, store);
  }
  return false;
}

static bool is_needless_fill(const Def *def, const Inst *store) {
  return !(store->flags & FLAG_VOLATILE) && match_op(def, store->operands[2], OP_CONSTANT) &&
         is_overwritten(def, store);
}

static bool can_improve(const Def *def, const Inst *inst) {
  if (inst->op == OP_STORE) return is_needless_fill(def, inst);
  if (inst->op != OP_IF && inst->op != OP_FOR) return false;
  for (uint32_t i = 0; i < inst->result_count; i++) {
    if (passed_through(inst, i)) return true;
  }
  return inst->op == OP_IF && is_short(inst);
}

static bool visit(Rewriter *r, const Inst *inst) {
  if (inst->op == OP_STORE) return r->b.open.count == 1 && is_needless_fill(r->from, inst);
  if (inst->op == OP_FOR) {
    copy_for(r, inst);
  } else if (inst->op != OP_IF) {
    return false;
  } else if (is_short(inst)) {
    flatten(r, inst);
  } else {
    rewrite_copy(r, inst);
  }
  for (uint32_t i = 0; i < inst->result_count; i++) {
    Value same = passed_through(inst, i);
    if (same) r->map[inst->results[i]] = r->map[same];
  }
  return true;
}

Def *simplify(const Def *def, const Profile *profile) {
  // Folding again finds little, and a GPU's driver will find that.
  if (profile->device && def->is_folded && !any_inst(def, can_improve)) return NULL;
  return rewrite_with(def, NULL, visit);
}
