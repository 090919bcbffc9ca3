// guards.c: tests each access against its buffer. Memory that a C program hands over has no
// padding, so a load is tested as a store is, and the rare one that fails takes a slow path.
#include "ir/linear.h"
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "llvm/llvm.h"

static Value is_safe(Rewriter *r, const Inst *inst, Value buffer, Value offset) {
  Builder *b = &r->b;
  uint32_t bytes = access_bytes(r->from, inst);
  Value is_aligned = build_is_aligned(b, offset, op_has(inst->op, ATOMIC) ? bytes : 1);
  if (inst->flags & FLAG_IN_BOUNDS || (r->profile->device && r->profile->unchecked)) {
    return is_aligned;
  }
  return build_binary(b, OP_ANDI, is_aligned,
                      build_fits(b, offset, bytes, build_length(b, buffer)));
}

static void guard_access(Rewriter *r, const Inst *inst) {
  Builder *b = &r->b;
  Value *at = rewrite_operand_array(r, inst);
  Values operands = {at, inst->operand_count};
  Type type = inst->result_count ? accessed_type(r->from, inst) : TYPE_NONE;
  Space space = llvm_space_of(b->def, at[0]);
  bool is_shared = space == SPACE_GLOBAL || (space == SPACE_WORKGROUP && r->profile->device);
  at[1] = build_linear(b, linear_of(b->def, at[1]));
  bool is_guarded = build_if_unsure(b, is_safe(r, inst, at[0], at[1]));
  Value result = build_safe_access(b, inst, type, operands, is_shared);
  if (is_guarded) {
    build_else_with(b, result);
    // On a CPU, the part of a load or of a vector that lies inside still counts.
    bool has_parts = inst->op == OP_LOAD || type_is_vector(accessed_type(r->from, inst));
    if (has_parts && !r->profile->device) {
      result = build(b, inst, type, operands);
    } else if (type) {
      result = build_zero(b, type);
    }
    result = build_end_with(b, result);
  }
  rewrite_result(r, inst, result);
}

static bool visit(Rewriter *r, const Inst *inst) {
  if (op_has(inst->op, READS | WRITES)) {
    guard_access(r, inst);
    return true;
  }
  if (inst->op != OP_ASSERT) return false;
  build_if(&r->b, build_not(&r->b, r->map[inst->operands[0]]));
  rewrite_as(r, inst, inst, VALUES(build_bool(&r->b, false)));
  build_end(&r->b, NO_VALUES);
  return true;
}

Def *guard_accesses(const Def *def, const Profile *profile) {
  Rewriter r = {.visit = visit, .profile = profile, .adds_writes = true};
  return rewrite_whole(&r, def);
}
