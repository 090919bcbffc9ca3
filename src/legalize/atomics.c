// atomics.c: builds atomics that a target lacks from simpler ones, or from loads and stores.
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "math/reals.h"

static bool needs_loop(const Inst *inst) {
  if (inst->op != OP_ATOMIC_RMW) return false;
  switch (inst->kind) {
    case COMBINE_EXCHANGE:
    case OP_ADDI:
    case OP_SUBI:
    case OP_ANDI:
    case OP_ORI:
    case OP_XORI: return false;
    default: return true;
  }
}

static bool is_native(const Def *def, const Inst *inst, const Profile *profile) {
  Type type = accessed_type(def, inst);
  if (type_is_integer(type)) return profile->device && type_bits(type) >= 32;
  return inst->op == OP_ATOMIC_RMW && inst->kind == OP_ADDF && type == TYPE_F32 &&
         uses_addresses(profile) && gpu_has(profile, FEATURE_STORAGE_BUFFER_FLOAT32_ATOMIC_ADD) &&
         is_global(def, inst->operands[0]);
}

static bool needs_lowering(const Def *def, const Inst *inst) {
  if (!op_has(inst->op, ATOMIC) || !op_has(inst->op, READS | WRITES)) return false;
  return needs_loop(inst) || type_is_float(accessed_type(def, inst));
}

Value build_retry(Builder *b, Value seen, Value expected) {
  return build_end_with(b, build_do(b, build_cmpi(b, CMP_NE, seen, expected), VALUES(seen)).at[0]);
}

// Gives the old bits. Comparing bits lets the loop end on a NaN. Outside the buffer it ends too,
// as the load and the exchange both give 0.
static Value build_exchange_loop(Builder *b, const Inst *inst, Values operands) {
  Value buffer = operands.at[0];
  Value offset = operands.at[1];
  Type type = type_of(b->def, operands.at[2]);
  Type bits = integer_like(type);
  Value first = build(b, LIKE(OP_ATOMIC_LOAD, .flags = inst->flags), bits, VALUES(buffer, offset));
  Value old = build_while(b, VALUES(first)).at[0];
  Value combined = build_binary(b, inst->kind, from_bits(b, type, old), operands.at[2]);
  Value wanted = bits_of(b, combined);
  build_if(b, build_cmpi(b, CMP_NE, wanted, old));
  Value found = build(b, LIKE(OP_ATOMIC_CMPXCHG, .flags = inst->flags), bits,
                      VALUES(buffer, offset, old, wanted));
  build_else_with(b, found);
  Value seen = build_end_with(b, old);
  return build_retry(b, seen, old);
}

static Value build_on_bits(Builder *b, const Inst *inst, Values operands, Type type) {
  Value integers[4];
  for (uint32_t i = 0; i < operands.count; i++) {
    integers[i] = i < 2 ? operands.at[i] : bits_of(b, operands.at[i]);
  }
  Type result = inst->result_count ? integer_like(type) : TYPE_NONE;
  return build(b, inst, result, (Values){integers, operands.count});
}

// With no profile, nothing is native.
static Value lower(Rewriter *r, const Inst *inst, Values operands) {
  if (r->profile && is_native(r->from, inst, r->profile)) return 0;
  Type type = accessed_type(r->from, inst);
  Value old = needs_loop(inst) ? build_exchange_loop(&r->b, inst, operands)
                               : build_on_bits(&r->b, inst, operands, type);
  return old ? from_bits(&r->b, type, old) : 0;
}

Def *lower_atomics(const Def *def, const Profile *profile) {
  return replace_ops(def, profile, needs_lowering, lower);
}

static bool is_signed_extreme(const Def *def, const Inst *inst) {
  return inst->op == OP_ATOMIC_RMW && (inst->kind == OP_MINSI || inst->kind == OP_MAXSI) &&
         accessed_type(def, inst) == TYPE_I32;
}

Def *lower_signed_atomics(const Def *def, const Profile *profile) {
  return uses_addresses(profile) ? NULL : replace_ops(def, NULL, is_signed_extreme, lower);
}

Value build_update(Builder *b, const Inst *atomic, Value old, Value expected, Value given) {
  if (atomic->op == OP_ATOMIC_CMPXCHG)
    return build_select(b, build_cmpi(b, CMP_EQ, old, expected), given, old);
  bool combines = atomic->op == OP_ATOMIC_RMW && atomic->kind != COMBINE_EXCHANGE;
  return combines ? build_binary(b, atomic->kind, old, given) : given;
}

Value build_safe_access(Builder *b, const Inst *like, Type type, Values operands, bool is_shared) {
  Inst safe = *like;
  safe.flags |= FLAG_IN_BOUNDS;
  if (is_shared || !op_has(like->op, ATOMIC)) return build(b, &safe, type, operands);
  safe.op = OP_LOAD;
  safe.flags = FLAG_IN_BOUNDS;
  safe.kind = 0;
  Value old = type ? build(b, &safe, type, (Values){operands.at, 2}) : 0;
  if (like->op == OP_ATOMIC_LOAD) return old;
  Value expected = operands.at[2];
  if (like->op == OP_ATOMIC_CMPXCHG && like->immediate)
    expected = build_with(b, OP_ANDI, expected, (1 << like->immediate) - 1);
  Value next = build_update(b, like, old, expected, operands.at[operands.count - 1]);
  safe.op = OP_STORE;
  build(b, &safe, TYPE_NONE, VALUES(operands.at[0], operands.at[1], next));
  return old;
}
