// guards.c: keeps integer ops from the operands for which SPIR-V leaves them undefined.
#include "ir/eval.h"
#include "ir/rewrite.h"
#include "math/reals.h"
#include "spirv/emitter.h"

static bool may_be(const Def *def, Value value, int64_t number) {
  return facts_of(def, value).min <= number && facts_of(def, value).max >= number;
}

static bool needs_guard(const Def *def, const Inst *inst) {
  Op op = inst->op;
  if (op == OP_DIVUI || op == OP_REMUI) return may_be(def, inst->operands[1], 0);
  if (op == OP_DIVSI || op == OP_REMSI) return true;
  if (!op_is_shift(op)) return false;
  Facts count = facts_of(def, inst->operands[1]);
  return count.min < 0 || count.max >= type_bits(type_of(def, inst->results[0]));
}

// Dividing by 1 instead gives what the core asks for.
static Value guard(Rewriter *r, const Inst *inst, Values operands) {
  Builder *b = &r->b;
  Value x = operands.at[0], y = operands.at[1];
  Type type = type_of(b->def, x);
  if (op_is_shift(inst->op)) {
    y = build_with(b, OP_ANDI, y, type_bits(type) - 1);
  } else if (inst->op == OP_DIVUI || inst->op == OP_REMUI) {
    y = build_with(b, OP_MAXUI, y, 1);
  } else {
    Value overflows = build_cmpi_with(b, CMP_EQ, x, combiner_identity(OP_MAXSI, type));
    overflows = both(b, overflows, build_cmpi_with(b, CMP_EQ, y, -1));
    Value is_undefined = either(b, overflows, build_cmpi_with(b, CMP_EQ, y, 0));
    y = build_select(b, is_undefined, build_constant(b, type, 1), y);
  }
  return build(b, inst, type, VALUES(x, y));
}

Def *guard_integer_ops(const Def *def, const Profile *profile) {
  return replace_ops(def, profile, needs_guard, guard);
}
