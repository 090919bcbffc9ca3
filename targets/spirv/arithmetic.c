// arithmetic.c: the ops that compute a value from values.
#include "spirv/emitter.h"

static const Spelling SPELLINGS[OP_CORE_END] = {
    [COMBINE_EXCHANGE] = {0, S_ATOMIC_EXCHANGE, 0, false},
    [OP_ADDI] = {S_I_ADD, S_ATOMIC_I_ADD, S_GROUP_I_ADD, false},
    [OP_SUBI] = {S_I_SUB, S_ATOMIC_I_SUB, 0, false},
    [OP_MULI] = {S_I_MUL, 0, S_GROUP_I_MUL, false},
    [OP_SHLI] = {.plain = S_SHIFT_LEFT},
    [OP_SHRSI] = {.plain = S_SHIFT_RIGHT_ARITHMETIC, .is_signed = true},
    [OP_SHRUI] = {.plain = S_SHIFT_RIGHT_LOGICAL},
    [OP_DIVSI] = {.plain = S_S_DIV, .is_signed = true},
    [OP_DIVUI] = {.plain = S_U_DIV},
    [OP_REMUI] = {.plain = S_U_MOD},
    [OP_MINSI] = {S_S_MIN, S_ATOMIC_S_MIN, S_GROUP_S_MIN, true},
    [OP_MAXSI] = {S_S_MAX, S_ATOMIC_S_MAX, S_GROUP_S_MAX, true},
    [OP_MINUI] = {S_U_MIN, S_ATOMIC_U_MIN, S_GROUP_U_MIN, false},
    [OP_MAXUI] = {S_U_MAX, S_ATOMIC_U_MAX, S_GROUP_U_MAX, false},
    [OP_ANDI] = {S_AND, S_ATOMIC_AND, S_GROUP_AND, false},
    [OP_ORI] = {S_OR, S_ATOMIC_OR, S_GROUP_OR, false},
    [OP_XORI] = {S_XOR, S_ATOMIC_XOR, S_GROUP_XOR, false},
    [OP_CTLZI] = {.plain = S_FIND_HIGH_BIT},
    [OP_CTTZI] = {.plain = S_FIND_LOW_BIT},
    [OP_CTPOPI] = {.plain = S_BIT_COUNT},
    [OP_ADDF] = {S_F_ADD, S_ATOMIC_F_ADD, S_GROUP_F_ADD, false},
    [OP_SUBF] = {.plain = S_F_SUB},
    [OP_MULF] = {S_F_MUL, 0, S_GROUP_F_MUL, false},
    [OP_DIVF] = {.plain = S_F_DIV},
    [OP_FMAF] = {.plain = S_FMA},
    [OP_MINNUMF] = {S_N_MIN, 0, S_GROUP_F_MIN, false},
    [OP_MAXNUMF] = {S_N_MAX, 0, S_GROUP_F_MAX, false},
    [OP_NEGF] = {.plain = S_F_NEGATE},
    [OP_ABSF] = {.plain = S_F_ABS},
    [OP_SQRTF] = {.plain = S_SQRT},
    [OP_CEILF] = {.plain = S_CEIL},
    [OP_FLOORF] = {.plain = S_FLOOR},
    [OP_TRUNCF] = {.plain = S_TRUNC},
    [OP_ROUNDEVENF] = {.plain = S_ROUND_EVEN},
    [OP_RSQRTF] = {.plain = S_INVERSE_SQRT},
    [OP_EXPF] = {.plain = S_EXP},
    [OP_EXP2F] = {.plain = S_EXP2},
    [OP_LOGF] = {.plain = S_LOG},
    [OP_LOG2F] = {.plain = S_LOG2},
    [OP_SINF] = {.plain = S_SIN},
    [OP_COSF] = {.plain = S_COS},
    [OP_EXTSI] = {.plain = S_S_CONVERT},
    [OP_EXTUI] = {.plain = S_U_CONVERT},
    [OP_TRUNCI] = {.plain = S_U_CONVERT},
    [OP_EXTF] = {.plain = S_F_CONVERT},
    [OP_FPTRUNC] = {.plain = S_F_CONVERT},
    [OP_SITOFP] = {.plain = S_CONVERT_S_TO_F, .is_signed = true},
    [OP_UITOFP] = {.plain = S_CONVERT_U_TO_F},
    [OP_FPTOSI] = {.plain = S_CONVERT_F_TO_S, .is_signed = true},
    [OP_FPTOUI] = {.plain = S_CONVERT_F_TO_U},
    [OP_BITCAST] = {.plain = S_BITCAST},
    [OP_SELECT] = {.plain = S_SELECT},
};

static const uint8_t INTEGER_TESTS[] = {
    [CMP_EQ] = S_I_EQUAL,          [CMP_NE] = S_I_NOT_EQUAL,   [CMP_SLT] = S_S_LESS,
    [CMP_SLE] = S_S_LESS_EQUAL,    [CMP_SGT] = S_S_GREATER,    [CMP_SGE] = S_S_GREATER_EQUAL,
    [CMP_ULT] = S_U_LESS,          [CMP_ULE] = S_U_LESS_EQUAL, [CMP_UGT] = S_U_GREATER,
    [CMP_UGE] = S_U_GREATER_EQUAL,
};

static const uint8_t FLOAT_TESTS[] = {
    [FCMP_OEQ] = S_F_EQUAL, [FCMP_OGT] = S_F_GREATER,    [FCMP_OGE] = S_F_GREATER_EQUAL,
    [FCMP_OLT] = S_F_LESS,  [FCMP_OLE] = S_F_LESS_EQUAL,
};

enum { F16_EXPONENT = 0x7C00, F32_EXPONENT = 0x7F800000 };

const Spelling *spirv_spelling(Op op) { return &SPELLINGS[op]; }

static Id unary(Binary *b, SpirvOp op, Type type, Id x) {
  return spirv_unary(b, op, spirv_scalar(b, type), x);
}

static Id binary(Binary *b, SpirvOp op, Type type, Id x, Id y) {
  return spirv_binary(b, op, spirv_scalar(b, type), x, y);
}

// Readers that translate to WGSL or MSL take an op's signedness from its operands' type.
static Id signed_word(Binary *b) { return spirv_type_of_two(b, S_TYPE_INT, 32, 1); }

// `prefix` comes before the instruction's own operands.
static Id apply_to_operands(Emitter *e, const Inst *inst, SpirvOp op, Words prefix,
                            bool is_signed) {
  Binary *b = e->b;
  bool casts = is_signed && !b->has_addresses;
  uint32_t words[3];
  uint32_t count = 0;
  for (; count < prefix.count; count++) words[count] = prefix.at[count];
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    Id id = e->ids[inst->operands[i]];
    Type type = type_of(e->def, inst->operands[i]);
    if (casts && type == TYPE_I32) {
      id = spirv_unary(b, S_BITCAST, signed_word(b), id);
    } else if (!b->has_addresses && op_has(inst->op, CONVERGENT)) {
      // naga crashes on a subgroup op whose operand comes straight out of a loop.
      id = unary(b, S_COPY_OBJECT, type, id);
    }
    words[count++] = id;
  }
  Words operands = {words, count};
  Type type = type_of(e->def, inst->results[0]);
  if (!casts || type != TYPE_I32) return spirv_op(b, op, spirv_scalar(b, type), operands);
  Id result = spirv_op(b, op, signed_word(b), operands);
  return unary(b, S_BITCAST, type, result);
}

static Id apply_as(Emitter *e, const Inst *inst, Op op) {
  return apply_to_operands(e, inst, SPELLINGS[op].plain, NO_WORDS, SPELLINGS[op].is_signed);
}

static Id half_from_bits(Binary *b, Type type, Id bits) {
  Id pair = spirv_unary(b, S_UNPACK_HALVES, spirv_vector(b, TYPE_F32, 2), bits);
  Id single = binary(b, S_COMPOSITE_EXTRACT, TYPE_F32, pair, 0);
  return type == TYPE_F32 ? single : unary(b, S_F_CONVERT, type, single);
}

static Id half_to_bits(Binary *b, Id half) {
  Id single = unary(b, S_F_CONVERT, TYPE_F32, half);
  Id zero = spirv_constant(b, TYPE_F32, 0);
  Id pair = spirv_binary(b, S_COMPOSITE_CONSTRUCT, spirv_vector(b, TYPE_F32, 2), single, zero);
  return unary(b, S_PACK_HALVES, TYPE_I32, pair);
}

// Narrow storage allows no constants of its types, and WebGPU none that is infinite or NaN.
static Id constant(Binary *b, Type type, int64_t bits) {
  if (type == TYPE_I8 || type == TYPE_I16)
    return unary(b, S_U_CONVERT, type, spirv_word(b, (uint32_t)bits));
  int64_t exponent = type == TYPE_F16 ? F16_EXPONENT : F32_EXPONENT;
  if (!b->has_addresses && type_is_float(type) && (bits & exponent) == exponent) {
    Id word = spirv_word(b, (uint32_t)bits);
    return type == TYPE_F16 ? half_from_bits(b, type, word) : unary(b, S_BITCAST, type, word);
  }
  spirv_compute_with(b, type);
  return spirv_constant(b, type, bits);
}

// Vulkan leaves OpSRem undefined for negative operands.
static Id signed_remainder(Emitter *e, const Inst *inst, Type type) {
  Id quotient = apply_as(e, inst, OP_DIVSI);
  Id product = binary(e->b, S_I_MUL, type, quotient, e->ids[inst->operands[1]]);
  return binary(e->b, S_I_SUB, type, e->ids[inst->operands[0]], product);
}

// Both searches give -1 for 0.
static Id count_zeros(Emitter *e, const Inst *inst) {
  Id position = apply_as(e, inst, inst->op);
  if (inst->op == OP_CTLZI) return binary(e->b, S_I_SUB, TYPE_I32, spirv_word(e->b, 31), position);
  return binary(e->b, S_U_MIN, TYPE_I32, position, spirv_word(e->b, 32));
}

static Id across_subgroup(Emitter *e, const Inst *inst) {
  Id scope = spirv_word(e->b, ACROSS_SUBGROUP);
  if (inst->op == OP_SUBGROUP_SHUFFLE) {
    spirv_use(e->b, FEATURE_GROUP_NON_UNIFORM_SHUFFLE);
    return apply_to_operands(e, inst, S_GROUP_SHUFFLE, WORDS(scope), false);
  }
  spirv_use(e->b, FEATURE_GROUP_NON_UNIFORM_ARITHMETIC);
  uint32_t scan = inst->flags & FLAG_EXCLUSIVE ? GROUP_EXCLUSIVE_SCAN : GROUP_INCLUSIVE_SCAN;
  uint32_t form = inst->op == OP_SUBGROUP_SCAN ? scan : GROUP_REDUCE;
  const Spelling *combiner = &SPELLINGS[inst->kind];
  return apply_to_operands(e, inst, combiner->group, WORDS(scope, form), combiner->is_signed);
}

// NoContraction also forbids reassociation, and is all that SPIR-V has to say about either.
static Id float_arithmetic(Emitter *e, const Inst *inst) {
  Id id = apply_as(e, inst, inst->op);
  if (!(inst->flags & (FLAG_CONTRACT | FLAG_REASSOC))) spirv_decorate(e->b, id, AS_NO_CONTRACTION);
  return id;
}

static Id logic(Emitter *e, const Inst *inst) {
  SpirvOp either = inst->op == OP_ORI ? S_LOGICAL_OR : S_LOGICAL_NOT_EQUAL;
  return apply_to_operands(e, inst, inst->op == OP_ANDI ? S_LOGICAL_AND : either, NO_WORDS, false);
}

Id spirv_compute(Emitter *e, const Inst *inst) {
  Binary *b = e->b;
  Type type = type_of(e->def, inst->results[0]);
  if (inst->op == OP_CONSTANT) return constant(b, type, inst->immediate);
  Value last = inst->operands[inst->operand_count - 1];
  SpirvOp plain = SPELLINGS[inst->op].plain;
  if (plain && (plain < S_U_CONVERT || plain > S_F_CONVERT)) spirv_compute_with(b, type);
  switch (inst->op) {
    case OP_HALF_FROM_BITS: return half_from_bits(b, type, e->ids[last]);
    case OP_HALF_TO_BITS: return half_to_bits(b, e->ids[last]);
    case OP_CMPI: return apply_to_operands(e, inst, INTEGER_TESTS[inst->kind], NO_WORDS, false);
    case OP_CMPF:
      spirv_compute_with(b, type_of(e->def, last));
      return apply_to_operands(e, inst, FLOAT_TESTS[inst->kind], NO_WORDS, false);
    case OP_REMSI: return signed_remainder(e, inst, type);
    case OP_CTLZI:
    case OP_CTTZI: return count_zeros(e, inst);
    case OP_SUBGROUP_REDUCE:
    case OP_SUBGROUP_SCAN:
    case OP_SUBGROUP_SHUFFLE: return across_subgroup(e, inst);
    case OP_ADDF:
    case OP_SUBF:
    case OP_MULF:
    case OP_DIVF:
    case OP_FMAF: return float_arithmetic(e, inst);
    case OP_ANDI:
    case OP_ORI:
    case OP_XORI: return type == TYPE_I1 ? logic(e, inst) : apply_as(e, inst, inst->op);
    default: break;
  }
  if (!plain) {
    report_error(b->log, inst->span, "UNSUPPORTED/OP", "SPIR-V has no form of %s",
                 op_spelling(inst->op));
    return 0;
  }
  return apply_as(e, inst, inst->op);
}
