// narrow.c: keeps each value narrower than 32 bits in the low end of an i32.
//
// The high bits do not count, so an op that reads them extends its operands first, unless their
// range shows that a load or an earlier op has done so. Small floats compute in f32, which has more
// than twice their precision, so that rounding again gives the right answer. Where a GPU has f16,
// each op turns the bits into that and back, and the builder cancels the turns between two ops.
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "math/formulas.h"
#include "math/small_floats.h"

typedef struct Narrowing {
  Rewriter r;
  // By value of the old def.
  bool *read_signed;
  Value *decoded;  // a small float as f32, if that came with its bits
} Narrowing;

static bool is_small_float(Type type) { return type_is_float(type) && type_bits(type) < 32; }

static bool is_narrow(Type type) {
  return type == TYPE_I8 || type == TYPE_I16 || is_small_float(type);
}

static Type retype(Rewriter *r, Type type) {
  (void)r;
  return is_narrow(type) ? TYPE_I32 : type;
}

static Type operand_type(const Narrowing *n, const Inst *inst) {
  return type_of(n->r.from, inst->operands[inst->operand_count - 1]);
}

static Type result_type(const Narrowing *n, const Inst *inst) {
  return inst->result_count ? type_of(n->r.from, inst->results[0]) : TYPE_NONE;
}

static bool is_on_gpu(const Narrowing *n) { return n->r.profile->device != NULL; }

static bool is_native_half(const Narrowing *n, Type type) {
  return type == TYPE_F16 && gpu_has(n->r.profile, FEATURE_FLOAT16);
}

// ---- Operands ----

static bool reads_signed(const Inst *inst) {
  switch (inst->op) {
    case OP_SHRSI:
    case OP_DIVSI:
    case OP_REMSI:
    case OP_MINSI:
    case OP_MAXSI:
    case OP_EXTSI:
    case OP_SITOFP: return true;
    case OP_CMPI: return inst->kind >= CMP_SLT && inst->kind <= CMP_SGE;
    default: return false;
  }
}

static void note_signed_reads(void *read_signed, const Inst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    ((bool *)read_signed)[inst->operands[i]] |= reads_signed(inst);
}

static Value extended(Narrowing *n, Value old, bool is_signed) {
  Builder *b = &n->r.b;
  Value x = n->r.map[old];
  Type type = type_of(n->r.from, old);
  if (!is_narrow(type)) return x;
  uint32_t width = type_bits(type);
  if (is_signed) return is_sign_extended(b, x, width) ? x : build_extend_sign(b, x, width);
  Facts facts = facts_of(b->def, x);
  int64_t mask = (INT64_C(1) << width) - 1;
  return facts.min >= 0 && facts.max <= mask ? x : build_with(b, OP_ANDI, x, mask);
}

// A float as f32 or f64.
static Value real_operand(Narrowing *n, Value old) {
  Type type = type_of(n->r.from, old);
  if (!is_small_float(type)) return n->r.map[old];
  if (is_on_gpu(n)) return decode_float_by_half(&n->r.b, type, n->r.map[old]);
  return n->decoded[old] ? n->decoded[old] : decode_float(&n->r.b, type, n->r.map[old]);
}

// ---- Integers ----

static Value lower_integer(Narrowing *n, const Inst *inst) {
  Builder *b = &n->r.b;
  Op op = inst->op;
  int64_t width = type_bits(operand_type(n, inst));
  Value x = n->r.map[inst->operands[0]];
  Value y = n->r.map[inst->operands[inst->operand_count - 1]];
  switch (op) {
    case OP_ADDI:
    case OP_SUBI:
    case OP_MULI:
    case OP_ANDI:
    case OP_ORI:
    case OP_XORI: return build_binary(b, op, x, y);
    case OP_SHLI: return build_binary(b, op, x, build_with(b, OP_ANDI, y, width - 1));
    case OP_CTTZI: return build_unary(b, op, build_with(b, OP_ORI, x, INT64_C(1) << width));
    default: x = extended(n, inst->operands[0], reads_signed(inst));
  }
  switch (op) {
    case OP_SHRSI:
    case OP_SHRUI: return build_binary(b, op, x, build_with(b, OP_ANDI, y, width - 1));
    case OP_CTLZI: return build_with(b, OP_SUBI, build_unary(b, op, x), 32 - width);
    case OP_CTPOPI: return build_unary(b, op, x);
    case OP_EXTSI:
    case OP_EXTUI: return build_cast(b, op, retype(&n->r, result_type(n, inst)), x);
    default: y = extended(n, inst->operands[1], reads_signed(inst));
  }
  return op == OP_CMPI ? build_cmpi(b, inst->kind, x, y) : build_binary(b, op, x, y);
}

static Value float_to_integer(Narrowing *n, const Inst *inst) {
  Builder *b = &n->r.b;
  Type type = result_type(n, inst);
  Value x = real_operand(n, inst->operands[0]);
  if (!is_narrow(type)) return build_cast(b, inst->op, type, x);
  int64_t count = INT64_C(1) << type_bits(type);
  int64_t low = inst->op == OP_FPTOSI ? -count / 2 : 0;
  Value integer = build_cast(b, OP_FPTOSI, TYPE_I32, x);
  return clamp_integer(b, integer, low, low + count - 1);
}

// ---- Floats ----

// Gives the result of `inst`, for which `x` is exact or at least rounds the same way.
static Value round_result(Narrowing *n, const Inst *inst, Value x) {
  Builder *b = &n->r.b;
  Type type = result_type(n, inst);
  if (!is_small_float(type)) return build_cast(b, OP_EXTF, type, x);
  if (!is_single(b, x)) x = truncate_to_odd(b, x);
  if (is_native_half(n, type)) {
    return build_cast(b, OP_HALF_TO_BITS, TYPE_I32, build_cast(b, OP_FPTRUNC, type, x));
  }
  // Of the two forms, the builder drops one that is never used.
  n->decoded[inst->results[0]] = round_float(b, type, x);
  return encode_float(b, type, x);
}

// As an f32 with all bits past its precision gathered into the last, without the use of f64.
static Value integer_to_odd(Builder *b, Value x, bool is_signed) {
  Type type = type_of(b->def, x);
  Value is_negative = is_signed ? build_cmpi_with(b, CMP_SLT, x, 0) : build_bool(b, false);
  x = build_select(b, is_negative, build_subtract_from(b, 0, x), x);
  Value zeros = build_unary(b, OP_CTLZI, build_with(b, OP_ORI, x, 1));
  Value low =
      build_with(b, OP_SHRUI, build_binary(b, OP_SHRUI, build_constant(b, type, -1), zeros), 24);
  Value odd =
      build_binary(b, OP_ORI, x, build_binary(b, OP_ADDI, build_binary(b, OP_ANDI, x, low), low));
  odd = build_binary(b, OP_ANDI, odd, build_with(b, OP_XORI, low, -1));
  Value size = build_cast(b, OP_UITOFP, TYPE_F32, odd);
  return build_select(b, is_negative, build_unary(b, OP_NEGF, size), size);
}

static Value integer_to_float(Narrowing *n, const Inst *inst) {
  Builder *b = &n->r.b;
  Type type = result_type(n, inst);
  Value x = extended(n, inst->operands[0], inst->op == OP_SITOFP);
  bool is_short = is_narrow(operand_type(n, inst));
  Op op = is_short ? OP_SITOFP : inst->op;
  if (!is_small_float(type)) return build_cast(b, op, type, x);
  // An integer that f32 must round overflows every small float but bf16.
  if (is_short || type != TYPE_BF16) return round_result(n, inst, build_cast(b, op, TYPE_F32, x));
  if (is_on_gpu(n)) return round_result(n, inst, integer_to_odd(b, x, op == OP_SITOFP));
  Value real = build_cast(b, op, TYPE_F64, x);
  if (type_of(b->def, x) == TYPE_I64) {
    // Gathers the low 11 bits into the next one, so that 53 are left.
    const int64_t low = 0x7FF;
    Value carry = build_with(b, OP_ADDI, build_with(b, OP_ANDI, x, low), low);
    Value odd = build_with(b, OP_ANDI, build_binary(b, OP_ORI, x, carry), ~low);
    Value is_long = compare(b, magnitude(b, real), FCMP_OGT, 0x1p52);
    real = build_select(b, is_long, build_cast(b, op, TYPE_F64, odd), real);
  }
  return round_result(n, inst, real);
}

static Value small_fma(Builder *b, const Inst *inst, Type type, const Value x[3]) {
  if (inst->flags & UNFUSED_FLAGS) return add(b, mul(b, x[0], x[1]), x[2]);
  // The product must be exact, and that of two bf16 may leave the range of f32.
  return multiply_add_to_odd(b, type == TYPE_BF16 ? TYPE_F64 : TYPE_F32, x);
}

// A GPU's own fma may round the product, which in f32 is exact.
static bool has_half_form(const Inst *inst) {
  Op op = inst->op;
  if (op == OP_FMAF) return (inst->flags & UNFUSED_FLAGS) != 0;
  return op == OP_ADDF || op == OP_SUBF || op == OP_MULF || op == OP_DIVF;
}

static Value compute_in_half(Narrowing *n, const Inst *inst) {
  Builder *b = &n->r.b;
  Value x[3] = {0};
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    x[i] = build_cast(b, OP_HALF_FROM_BITS, TYPE_F16, n->r.map[inst->operands[i]]);
  }
  Value result = build(b, inst, TYPE_F16, (Values){x, inst->operand_count});
  builder_name(b, result, value_name(n->r.from, inst->results[0]));
  return build_cast(b, OP_HALF_TO_BITS, TYPE_I32, result);
}

static Value lower_float(Narrowing *n, const Inst *inst) {
  Builder *b = &n->r.b;
  Type type = operand_type(n, inst);
  Value bits = n->r.map[inst->operands[0]];
  int64_t sign = INT64_C(1) << (type_bits(type) - 1);
  if (is_native_half(n, type) && has_half_form(inst)) return compute_in_half(n, inst);
  if (inst->op == OP_NEGF) return build_with(b, OP_XORI, bits, sign);
  if (inst->op == OP_ABSF) return build_with(b, OP_ANDI, bits, sign - 1);
  if (inst->op == OP_COPYSIGNF) {
    Value size = build_with(b, OP_ANDI, bits, sign - 1);
    return build_binary(b, OP_ORI, size, build_with(b, OP_ANDI, n->r.map[inst->operands[1]], sign));
  }
  Value x[3] = {0};
  for (uint32_t i = 0; i < inst->operand_count; i++) x[i] = real_operand(n, inst->operands[i]);
  Values operands = {x, inst->operand_count};
  if (inst->op == OP_CMPF) return build(b, inst, TYPE_I1, operands);
  if (inst->op == OP_FMAF && !is_on_gpu(n))
    return round_result(n, inst, small_fma(b, inst, type, x));
  return round_result(n, inst, build(b, inst, TYPE_F32, operands));
}

// Whether an f32 has at most 12 significant bits and a modest exponent.
static bool is_short_real(const Def *def, Value x) {
  const Inst *inst = inst_of(def, x);
  if (!inst || (inst->op != OP_EXTF && inst->op != OP_SITOFP && inst->op != OP_UITOFP))
    return false;
  Type from = type_of(def, inst->operands[0]);
  return from == TYPE_I8 || (is_small_float(from) && from != TYPE_BF16);
}

// Such an fma needs no emulation. Once the conversions are lowered, that can no longer be seen.
static bool has_exact_product(const Def *def, const Inst *inst) {
  return inst->op == OP_FMAF && !is_narrow(type_of(def, inst->results[0])) &&
         is_short_real(def, inst->operands[0]) && is_short_real(def, inst->operands[1]);
}

// ---- The pass ----

static Value lower_access(Narrowing *n, const Inst *inst, Type type) {
  Inst like = *inst;
  like.immediate = type_bits(type);
  bool decodes_signed = is_small_float(type) && !is_on_gpu(n);
  if (inst->op == OP_LOAD && (n->read_signed[inst->results[0]] || decodes_signed)) {
    like.flags |= FLAG_SIGNED;
  }
  if (is_native_half(n, type)) like.flags |= FLAG_HALF;
  Value *operands = rewrite_operand_array(&n->r, inst);
  if (inst->op == OP_ATOMIC_CMPXCHG) operands[2] = extended(n, inst->operands[2], false);
  return build(&n->r.b, &like, inst->result_count ? TYPE_I32 : TYPE_NONE,
               (Values){operands, inst->operand_count});
}

static Value lower_lanewise(Narrowing *n, const Inst *inst) {
  Value x = n->r.map[inst->operands[0]];
  switch (inst->op) {
    case OP_BITCAST: return x;
    case OP_TRUNCI: return build_cast(&n->r.b, OP_TRUNCI, TYPE_I32, x);
    case OP_EXTF:
    case OP_FPTRUNC: return round_result(n, inst, real_operand(n, inst->operands[0]));
    case OP_SITOFP:
    case OP_UITOFP: return integer_to_float(n, inst);
    case OP_FPTOSI:
    case OP_FPTOUI: return float_to_integer(n, inst);
    default:
      return type_is_float(operand_type(n, inst)) ? lower_float(n, inst) : lower_integer(n, inst);
  }
}

static bool visit(Rewriter *r, const Inst *inst) {
  Narrowing *n = (Narrowing *)r;
  if (!op_has(inst->op, LANEWISE | READS | WRITES) || inst->op == OP_SELECT) return false;
  Type from = operand_type(n, inst);
  Type to = result_type(n, inst);
  Value result = 0;
  if (has_exact_product(r->from, inst) && !is_on_gpu(n)) {
    Value product = mul(&r->b, r->map[inst->operands[0]], r->map[inst->operands[1]]);
    result = add(&r->b, product, r->map[inst->operands[2]]);
  } else if (!is_narrow(from) && !is_narrow(to)) {
    return false;
  } else {
    result = op_has(inst->op, LANEWISE) ? lower_lanewise(n, inst)
                                        : lower_access(n, inst, to ? to : from);
  }
  rewrite_result(r, inst, result);
  return true;
}

static bool has_narrow_value(const Def *def) {
  for (Value value = 1; value < def->values.count; value++) {
    if (is_narrow(type_of(def, value))) return true;
  }
  return false;
}

Def *lower_narrow_types(const Def *def, const Profile *profile) {
  if (!has_narrow_value(def)) return NULL;
  Narrowing n = {.r = {.visit = visit, .retype = retype, .profile = profile}};
  rewrite_start(&n.r, def);
  n.read_signed = per_value(&n.r, bool);
  n.decoded = per_value(&n.r, Value);
  each_inst(def->root, note_signed_reads, n.read_signed);
  return rewrite_finish(&n.r);
}
