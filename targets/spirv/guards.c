// guards.c: keeps integer ops from the operands for which SPIR-V leaves them undefined.
#include "ir/eval.h"
#include "ir/rewrite.h"
#include "math/reals.h"
#include "spirv/emitter.h"

static bool is_shift(Op op) { return op == OP_SHLI || op == OP_SHRSI || op == OP_SHRUI; }

static bool may_be(const Def *def, Value value, int64_t number) {
  return facts_of(def, value).min <= number && facts_of(def, value).max >= number;
}

static bool needs_guard(const Def *def, const Inst *inst) {
  Op op = inst->op;
  if (op == OP_DIVUI || op == OP_REMUI) return may_be(def, inst->operands[1], 0);
  if (op == OP_DIVSI || op == OP_REMSI) return true;
  if (!is_shift(op)) return false;
  Facts count = facts_of(def, inst->operands[1]);
  return count.min < 0 || count.max >= type_bits(type_of(def, inst->results[0]));
}

// Dividing by 1 instead gives what the core asks for.
static bool guard(Rewriter *r, const Inst *inst) {
  if (!needs_guard(r->from, inst)) return false;
  Builder *b = &r->b;
  Value x = r->map[inst->operands[0]];
  Value y = r->map[inst->operands[1]];
  Type type = type_of(b->def, x);
  if (is_shift(inst->op)) {
    y = build_with(b, OP_ANDI, y, type_bits(type) - 1);
  } else if (inst->op == OP_DIVUI || inst->op == OP_REMUI) {
    y = build_with(b, OP_MAXUI, y, 1);
  } else {
    Value overflows =
        build_cmpi(b, CMP_EQ, x, build_constant(b, type, combiner_identity(OP_MAXSI, type)));
    overflows = both(b, overflows, build_cmpi(b, CMP_EQ, y, build_constant(b, type, -1)));
    Value is_undefined = either(b, overflows, build_cmpi(b, CMP_EQ, y, build_zero(b, type)));
    y = build_select(b, is_undefined, build_constant(b, type, 1), y);
  }
  rewrite_as(r, inst, inst, VALUES(x, y));
  return true;
}

Def *guard_integer_ops(const Def *def, const Profile *profile) {
  (void)profile;
  if (!any_inst(def, needs_guard)) return NULL;
  return rewrite_with(def, NULL, guard);
}
