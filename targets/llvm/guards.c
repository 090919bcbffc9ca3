// guards.c: tests each access against its buffer. Memory that a C program hands over has no
// padding, so a load is tested as a store is, and the rare one that fails takes a slow path.
#include "ir/linear.h"
#include "ir/rewrite.h"
#include "legalize/features.h"
#include "llvm/llvm.h"

// Without a second thread, an atomic is a load and a store.
static Value access_alone(Builder *b, const Inst *atomic, Type type, Value operands[],
                          uint32_t count) {
  Inst like = {.op = OP_LOAD, .flags = FLAG_IN_BOUNDS, .immediate = atomic->immediate};
  Value old = type ? build(b, &like, type, (Values){operands, 2}) : 0;
  if (atomic->op == OP_ATOMIC_CMPXCHG) {
    operands[2] = build_select(b, build_cmpi(b, CMP_EQ, old, operands[2]), operands[3], old);
  } else if (atomic->op == OP_ATOMIC_RMW && atomic->kind != COMBINE_EXCHANGE) {
    operands[2] = build_binary(b, atomic->kind, old, operands[2]);
  }
  like.op = OP_STORE;
  if (count > 2) build(b, &like, TYPE_NONE, (Values){operands, 3});
  return old;
}

static Value is_safe(Rewriter *r, const Inst *inst, Value buffer, Value offset) {
  Builder *b = &r->b;
  uint32_t last = access_bytes(r->from, inst) - 1;
  Value misalignment = build_with(b, OP_ANDI, offset, op_has(inst->op, ATOMIC) ? last : 0);
  Value is_aligned = build_cmpi_with(b, CMP_EQ, misalignment, 0);
  if (inst->flags & FLAG_IN_BOUNDS || (r->profile->device && r->profile->unchecked)) {
    return is_aligned;
  }
  Value length = build_length(b, buffer);
  Value limit = build_with(b, OP_SUBI, build_with(b, OP_MAXUI, length, last), last);
  return build_binary(b, OP_ANDI, is_aligned, build_cmpi(b, CMP_ULT, offset, limit));
}

static void guard_access(Rewriter *r, const Inst *inst) {
  Builder *b = &r->b;
  Values operands = rewrite_values(r, operands_of(inst));
  Value *at = (Value *)operands.at;
  Type type = inst->result_count ? accessed_type(r->from, inst) : TYPE_NONE;
  Space space = llvm_space_of(b->def, at[0]);
  bool is_atomic = op_has(inst->op, ATOMIC);
  bool is_alone = space == SPACE_PRIVATE || (space == SPACE_WORKGROUP && !r->profile->device);
  at[1] = build_linear(b, linear_of(b->def, at[1]));
  Value condition = is_safe(r, inst, at[0], at[1]);
  bool is_guarded = !facts_of(b->def, condition).min;
  if (is_guarded) build_if(b, condition);
  Inst safe = *inst;
  safe.flags |= FLAG_IN_BOUNDS;
  Value result = is_atomic && is_alone ? access_alone(b, inst, type, at, operands.count)
                                       : build(b, &safe, type, operands);
  Values results = {&result, inst->result_count};
  if (is_guarded) {
    build_else(b, results);
    // On a CPU, the part of a load or of a vector that lies inside still counts.
    bool has_parts = inst->op == OP_LOAD || accessed_type(r->from, inst) > TYPE_LABEL;
    if (has_parts && !r->profile->device) {
      result = build(b, inst, type, operands);
    } else {
      results = build_zeros(b, results);
    }
    results = build_end(b, results);
  }
  rewrite_bind(r, results_of(inst), results);
}

static bool visit(Rewriter *r, const Inst *inst) {
  if (op_has(inst->op, READS | WRITES)) {
    guard_access(r, inst);
    return true;
  }
  if (inst->op == OP_MULHUI) {  // which LLVM lacks, and finds again in this
    Value x = build_cast(&r->b, OP_EXTUI, TYPE_I64, r->map[inst->operands[0]]);
    x = build_binary(&r->b, OP_MULI, x,
                     build_cast(&r->b, OP_EXTUI, TYPE_I64, r->map[inst->operands[1]]));
    r->map[inst->results[0]] =
        build_cast(&r->b, OP_TRUNCI, TYPE_I32, build_with(&r->b, OP_SHRUI, x, 32));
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
  rewrite_start(&r, def);
  return rewrite_finish(&r);
}
