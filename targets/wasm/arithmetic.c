// arithmetic.c: lanewise ops, on scalars and on vectors.
#include "ir/eval.h"
#include "wasm/emitter.h"
#include "wasm/wasm.h"

// The columns of the tables.
typedef enum Shape { SCALAR_32, SCALAR_64, VECTOR_32, VECTOR_64, SHAPES } Shape;

// clang-format off
static const Opcode opcodes[OP_CMPF + 1][SHAPES] = {
    [OP_ADDI]       = {0x6A, 0x7C, SIMD(0xAE), SIMD(0xCE)},
    [OP_SUBI]       = {0x6B, 0x7D, SIMD(0xB1), SIMD(0xD1)},
    [OP_MULI]       = {0x6C, 0x7E, SIMD(0xB5), SIMD(0xD5)},
    [OP_SHLI]       = {0x74, 0x86, SIMD(0xAB), SIMD(0xCB)},
    [OP_SHRSI]      = {0x75, 0x87, SIMD(0xAC), SIMD(0xCC)},
    [OP_SHRUI]      = {0x76, 0x88, SIMD(0xAD), SIMD(0xCD)},
    [OP_DIVSI]      = {0x6D, 0x7F},
    [OP_DIVUI]      = {0x6E, 0x80},
    [OP_REMSI]      = {0x6F, 0x81},
    [OP_REMUI]      = {0x70, 0x82},
    [OP_MINSI]      = {0,    0,    SIMD(0xB6)},
    [OP_MAXSI]      = {0,    0,    SIMD(0xB8)},
    [OP_MINUI]      = {0,    0,    SIMD(0xB7)},
    [OP_MAXUI]      = {0,    0,    SIMD(0xB9)},
    [OP_ANDI]       = {0x71, 0x83, SIMD(0x4E), SIMD(0x4E)},
    [OP_ORI]        = {0x72, 0x84, SIMD(0x50), SIMD(0x50)},
    [OP_XORI]       = {0x73, 0x85, SIMD(0x51), SIMD(0x51)},
    [OP_CTLZI]      = {0x67, 0x79},
    [OP_CTTZI]      = {0x68, 0x7A},
    [OP_CTPOPI]     = {0x69, 0x7B},
    [OP_CMPI]       = {0x46, 0x51, SIMD(0x37), SIMD(0xD6)},  // eq; the others follow it
    [OP_ADDF]       = {0x92, 0xA0, SIMD(0xE4), SIMD(0xF0)},
    [OP_SUBF]       = {0x93, 0xA1, SIMD(0xE5), SIMD(0xF1)},
    [OP_MULF]       = {0x94, 0xA2, SIMD(0xE6), SIMD(0xF2)},
    [OP_DIVF]       = {0x95, 0xA3, SIMD(0xE7), SIMD(0xF3)},
    [OP_COPYSIGNF]  = {0x98, 0xA6},
    [OP_MINNUMF]    = {0,    0,    SIMD(0xEA), SIMD(0xF6)},  // pmin, which is most of the work
    [OP_MAXNUMF]    = {0,    0,    SIMD(0xEB), SIMD(0xF7)},
    [OP_MINIMUMF]   = {0x96, 0xA4, SIMD(0xE8), SIMD(0xF4)},
    [OP_MAXIMUMF]   = {0x97, 0xA5, SIMD(0xE9), SIMD(0xF5)},
    [OP_NEGF]       = {0x8C, 0x9A, SIMD(0xE1), SIMD(0xED)},
    [OP_ABSF]       = {0x8B, 0x99, SIMD(0xE0), SIMD(0xEC)},
    [OP_SQRTF]      = {0x91, 0x9F, SIMD(0xE3), SIMD(0xEF)},
    [OP_CEILF]      = {0x8D, 0x9B, SIMD(0x67), SIMD(0x74)},
    [OP_FLOORF]     = {0x8E, 0x9C, SIMD(0x68), SIMD(0x75)},
    [OP_TRUNCF]     = {0x8F, 0x9D, SIMD(0x69), SIMD(0x7A)},
    [OP_ROUNDEVENF] = {0x90, 0x9E, SIMD(0x6A), SIMD(0x94)},
    [OP_CMPF]       = {0x5B, 0x61, SIMD(0x41), SIMD(0x47)},
};

// A vector instruction that changes the width works on the low lanes.
static const struct Conversion {
  uint16_t op;
  uint8_t from, to;
  Opcode scalar, vector;
} conversions[] = {
    {OP_EXTSI,   TYPE_I32, TYPE_I64, 0xAC,    SIMD(0xC7)},
    {OP_EXTUI,   TYPE_I32, TYPE_I64, 0xAD,    SIMD(0xC9)},
    {OP_TRUNCI,  TYPE_I64, TYPE_I32, 0xA7,    0},
    {OP_EXTF,    TYPE_F32, TYPE_F64, 0xBB,    SIMD(0x5F)},
    {OP_FPTRUNC, TYPE_F64, TYPE_F32, 0xB6,    SIMD(0x5E)},
    {OP_SITOFP,  TYPE_I32, TYPE_F32, 0xB2,    SIMD(0xFA)},
    {OP_UITOFP,  TYPE_I32, TYPE_F32, 0xB3,    SIMD(0xFB)},
    {OP_SITOFP,  TYPE_I64, TYPE_F32, 0xB4,    0},
    {OP_UITOFP,  TYPE_I64, TYPE_F32, 0xB5,    0},
    {OP_SITOFP,  TYPE_I32, TYPE_F64, 0xB7,    SIMD(0xFE)},
    {OP_UITOFP,  TYPE_I32, TYPE_F64, 0xB8,    SIMD(0xFF)},
    {OP_SITOFP,  TYPE_I64, TYPE_F64, 0xB9,    0},
    {OP_UITOFP,  TYPE_I64, TYPE_F64, 0xBA,    0},
    {OP_FPTOSI,  TYPE_F32, TYPE_I32, MISC(0), SIMD(0xF8)},
    {OP_FPTOUI,  TYPE_F32, TYPE_I32, MISC(1), SIMD(0xF9)},
    {OP_FPTOSI,  TYPE_F64, TYPE_I32, MISC(2), SIMD(0xFC)},
    {OP_FPTOUI,  TYPE_F64, TYPE_I32, MISC(3), SIMD(0xFD)},
    {OP_FPTOSI,  TYPE_F32, TYPE_I64, MISC(4), 0},
    {OP_FPTOUI,  TYPE_F32, TYPE_I64, MISC(5), 0},
    {OP_FPTOSI,  TYPE_F64, TYPE_I64, MISC(6), 0},
    {OP_FPTOUI,  TYPE_F64, TYPE_I64, MISC(7), 0},
    {OP_BITCAST, TYPE_F32, TYPE_I32, 0xBC,    0},
    {OP_BITCAST, TYPE_F64, TYPE_I64, 0xBD,    0},
    {OP_BITCAST, TYPE_I32, TYPE_F32, 0xBE,    0},
    {OP_BITCAST, TYPE_I64, TYPE_F64, 0xBF,    0},
};
// clang-format on

// The order of the comparisons of floats and of i64x2.
enum { EQ, NE, LT, GT, LE, GE };

// Both opcodes are 0 for what is not a conversion.
static struct Conversion find_conversion(Op op, Type from, Type to) {
  for (size_t i = 0; i < COUNT_OF(conversions); i++) {
    struct Conversion row = conversions[i];
    if (row.op == op && row.from == from && row.to == to) return row;
  }
  return (struct Conversion){0};
}

bool wasm_has_vector_op(Op op, Type from, Type to) {
  switch (op) {
    case OP_DIVSI:
    case OP_DIVUI:
    case OP_REMSI:
    case OP_REMUI:
    case OP_MULHUI:
    case OP_CTLZI:
    case OP_CTTZI:
    case OP_CTPOPI: return from == TYPE_I32;
    case OP_MINSI:
    case OP_MAXSI:
    case OP_MINUI:
    case OP_MAXUI:
    case OP_COPYSIGNF:
    case OP_TRUNCI:
    case OP_BITCAST:
    case OP_SELECT:
    case OP_VECTOR_SELECT: return true;
    default:
      if (op < COUNT_OF(opcodes)) return opcodes[op][VECTOR_32 + is_wide(from)] != 0;
      return find_conversion(op, from, to).vector != 0;
  }
}

// An op at work on scalars, or on one v128 of each operand.
typedef struct Operation {
  Emitter *e;
  const Inst *inst;
  Type type;  // of the last operand's elements
  Shape shape;
  uint32_t half;
  Value x, y;
} Operation;

// In a sequence, these push an operand.
enum { X = 0xF000, Y };

static void put_sequence(const Operation *o, const Opcode *steps, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (steps[i] >= X) {
      push_half(o->e, steps[i] == X ? o->x : o->y, o->half);
    } else {
      put_op(o->e->body, steps[i]);
    }
  }
}

#define PUT(o, ...) \
  put_sequence(o, (const Opcode[]){__VA_ARGS__}, sizeof((Opcode[]){__VA_ARGS__}) / sizeof(Opcode))

static void put_unary(const Operation *o, Opcode opcode) { PUT(o, X, opcode); }
static void put_binary(const Operation *o, Opcode opcode) { PUT(o, X, Y, opcode); }

static Opcode opcode_of(const Operation *o, Op op) { return opcodes[op][o->shape]; }
static bool on_vectors(const Operation *o) { return o->shape >= VECTOR_32; }
static bool is_natural(const Operation *o, Value value) {
  return facts_of(o->e->def, value).min >= 0;
}
static Opcode select_opcode(const Operation *o) {
  if (!on_vectors(o)) return W_SELECT;
  return o->e->is_relaxed ? W_I32X4_RELAXED_LANESELECT : W_V128_BITSELECT;
}
static void put_number(const Operation *o, int64_t bits) {
  put_constant(o->e->body, scalar_type(o->type), bits);
}

// ---- Comparisons ----

static void compare_integers(const Operation *o, Predicate predicate) {
  // By Predicate, how far each opcode is from `eq`. i64x2 has no unsigned ones.
  static const uint8_t order[] = {0, 1, 2, 6, 4, 8, 3, 7, 5, 9};
  static const uint8_t signed_order[] = {EQ, NE, LT, LE, GT, GE, LT, LE, GT, GE};
  bool is_unsigned = predicate >= CMP_ULT;
  if (is_unsigned && on_vectors(o) && is_natural(o, o->x) && is_natural(o, o->y)) {
    predicate -= CMP_ULT - CMP_SLT;  // x86 has only the signed ones
    is_unsigned = false;
  }
  put_binary(o, opcode_of(o, OP_CMPI) + (o->shape == VECTOR_64 ? signed_order : order)[predicate]);
  if (is_unsigned && o->shape == VECTOR_64) {  // the opposite holds where the signs differ
    PUT(o, X, Y, W_V128_XOR);
    put_i32(o->e->body, 63);
    PUT(o, W_I64X2_SHR_S, W_V128_XOR);
  }
}

static void compare_floats(const Operation *o, FloatPredicate predicate) {
  static const uint8_t order[] = {[FCMP_OEQ] = EQ, [FCMP_OGT] = GT, [FCMP_OGE] = GE,
                                  [FCMP_OLT] = LT, [FCMP_OLE] = LE, [FCMP_UNE] = NE};
  Opcode eq = opcode_of(o, OP_CMPF);
  if (predicate >= FCMP_UNO && predicate != FCMP_UNE) {
    compare_floats(o, predicate ^ (FCMP_ORD | FCMP_UNO));
    put_op(o->e->body, on_vectors(o) ? W_V128_NOT : W_I32_EQZ);
  } else if (predicate == FCMP_ONE) {
    PUT(o, X, Y, eq + LT, X, Y, eq + GT, on_vectors(o) ? W_V128_OR : W_I32_OR);
  } else if (predicate == FCMP_ORD) {
    PUT(o, X, X, eq, Y, Y, eq, on_vectors(o) ? W_V128_AND : W_I32_AND);
  } else {
    put_binary(o, eq + order[predicate]);
  }
}

static void emit_compare(Operation *o) {
  for (o->half = 0; o->half <= (o->shape == VECTOR_64); o->half++) {
    if (o->inst->op == OP_CMPI) {
      compare_integers(o, o->inst->kind);
    } else {
      compare_floats(o, o->inst->kind);
    }
  }
  if (o->shape == VECTOR_64) put_shuffle(o->e->body, 0x0246);
}

// ---- Selection ----

static bool is_number(const Operation *o, Value value, int64_t number) {
  int64_t bits;
  return match_constant(o->e->def, value, &bits) && bits == number;
}

static void push_mask(const Operation *o) {
  push_value(o->e, o->inst->operands[0]);
  if (o->shape == VECTOR_64) put_op(o->e->body, W_I64X2_EXTEND_LOW_S + o->half);
}

// Wasm's pmin(x, y) is `y < x ? y : x`, and its pmax(x, y) is `x < y ? y : x`.
static bool emit_as_extreme(const Operation *o) {
  const Inst *test = match_op(o->e->def, o->inst->operands[0], OP_CMPF);
  if (!test || (test->kind != FCMP_OLT && test->kind != FCMP_OGT)) return false;
  Value low = test->operands[test->kind == FCMP_OGT];
  Value high = test->operands[test->kind == FCMP_OLT];
  bool picks_low = o->x == low && o->y == high;
  if (!picks_low && (o->x != high || o->y != low)) return false;
  PUT(o, Y, X, opcode_of(o, picks_low ? OP_MINNUMF : OP_MAXNUMF));
  return true;
}

// A bitselect is three instructions on x86, and each of the special cases is one.
static void emit_select(Operation *o) {
  Emitter *e = o->e;
  o->x = o->inst->operands[1];
  o->y = o->inst->operands[2];
  const Inst *sum = match_op(e->def, o->x, OP_ADDI);
  if (!is_vector(e, o->inst->operands[0])) {
    PUT(o, X, Y);
    push_value(e, o->inst->operands[0]);
    PUT(o, W_SELECT);
    return;
  }
  if (emit_as_extreme(o)) return;
  if (is_filled(e, o->y, false)) {
    push_mask(o);
    if (!is_filled(e, o->x, true)) PUT(o, X, W_V128_AND);
  } else if (is_filled(e, o->x, true)) {
    push_mask(o);
    PUT(o, Y, W_V128_OR);
  } else if (is_filled(e, o->x, false)) {
    PUT(o, Y);
    push_mask(o);
    PUT(o, W_V128_ANDNOT);
  } else if (sum && sum->operands[0] == o->y && is_number(o, sum->operands[1], 1)) {
    PUT(o, Y);
    push_mask(o);
    put_op(o->e->body, opcode_of(o, OP_SUBI));
  } else {
    PUT(o, X, Y);
    push_mask(o);
    put_op(o->e->body, select_opcode(o));
  }
}

static void emit_integer_extreme(const Operation *o) {
  static const uint8_t keeps_first[] = {
      [OP_MINSI] = CMP_SLT, [OP_MAXSI] = CMP_SGT, [OP_MINUI] = CMP_ULT, [OP_MAXUI] = CMP_UGT};
  PUT(o, X, Y);
  if (o->shape != VECTOR_32) compare_integers(o, keeps_first[o->inst->op]);
  put_op(o->e->body, o->shape == VECTOR_32 ? opcode_of(o, o->inst->op) : select_opcode(o));
}

// Whether it is a constant other than NaN, and if so whether it is zero.
static bool is_real(const Operation *o, Value value, bool *is_zero) {
  int64_t bits;
  if (!match_constant(o->e->def, value, &bits)) return false;
  double real = bits_to_double(o->type, bits);
  *is_zero = real == 0;
  return *is_zero || real < 0 || real > 0;
}

// `op` is MINNUMF or MAXNUMF. Wasm's pmin and pmax give x unless y beats it, so only a NaN in x
// needs more.
static void emit_float_extreme(Operation *o, Op op) {
  bool is_zero = false;
  bool is_plain = (o->inst->flags & FLAG_NNAN) || is_real(o, o->x, &is_zero);
  if (!is_plain && is_real(o, o->y, &is_zero) && (!is_zero || (o->inst->flags & FLAG_NSZ))) {
    o->x = o->inst->operands[1];
    o->y = o->inst->operands[0];
    is_plain = true;
  }
  Opcode eq = opcode_of(o, OP_CMPF);
  if (on_vectors(o)) {
    put_binary(o, opcode_of(o, op));
  } else {
    PUT(o, Y, X, Y, X, eq + (op == OP_MINNUMF ? LT : GT), W_SELECT);
  }
  if (!is_plain) PUT(o, Y, X, X, eq, select_opcode(o));
}

// ---- Integers ----

// Dividing by 1 gives the results that the core wants where wasm would trap.
static void emit_division(const Operation *o) {
  Op op = o->inst->op;
  Facts dividend = facts_of(o->e->def, o->x);
  Facts divisor = facts_of(o->e->def, o->y);
  int64_t lowest = o->shape == SCALAR_64 ? INT64_MIN : INT32_MIN;
  bool may_be_zero = divisor.min <= 0 && divisor.max >= 0;
  bool may_overflow =
      op == OP_DIVSI && dividend.min == lowest && divisor.min < 0 && divisor.max >= -1;
  Opcode eq = opcode_of(o, OP_CMPI);
  PUT(o, X);
  if (may_be_zero || may_overflow) {
    put_number(o, 1);
    PUT(o, Y, Y);
    put_number(o, 0);
    put_op(o->e->body, eq);
    if (may_overflow) {
      put_number(o, lowest);
      PUT(o, X, eq, Y);
      put_number(o, -1);
      PUT(o, eq, W_I32_AND, W_I32_OR);
    }
    PUT(o, W_SELECT);
  } else {
    PUT(o, Y);
  }
  put_op(o->e->body, opcode_of(o, op));
}

static void emit_high_product(const Operation *o) {
  if (on_vectors(o)) {
    PUT(o, X, Y, W_I64X2_EXTMUL_LOW_U, X, Y, W_I64X2_EXTMUL_HIGH_U);
    put_shuffle(o->e->body, 0x1357);
  } else {
    PUT(o, X, W_I64_EXTEND_U, Y, W_I64_EXTEND_U, W_I64_MUL);
    put_constant(o->e->body, WASM_I64, 32);
    PUT(o, W_I64_SHR_U, W_I32_WRAP);
  }
}

// Wasm shifts a whole vector by one count. lower_simd left other counts only to 64-bit lanes.
static void emit_vector_shift(Operation *o) {
  Opcode shift = opcode_of(o, o->inst->op);
  const Inst *splat = match_op(o->e->def, o->y, OP_SPLAT);
  if (splat) {
    o->y = splat->operands[0];
    PUT(o, X, Y, o->shape == VECTOR_64 ? W_I32_WRAP : 0, shift);
    return;
  }
  for (uint32_t lane = 0; lane < 2; lane++) {
    PUT(o, X, Y);
    put_indexed(o->e->body, W_I32X4_EXTRACT, 2 * lane);
    put_op(o->e->body, shift);
  }
  put_shuffle(o->e->body, 0x0167);
}

// What `value` is the complement of, or 0.
static Value complemented(const Operation *o, Value value) {
  const Inst *flip = match_op(o->e->def, value, OP_XORI);
  return flip && is_filled(o->e, flip->operands[1], true) ? flip->operands[0] : 0;
}

// The mask whose lanes `value` counts as 1 and 0, or 0.
static Value counted_mask(const Operation *o, Value value) {
  const Inst *select = match_op(o->e->def, value, OP_VECTOR_SELECT);
  bool counts = select && o->shape == VECTOR_32 && is_number(o, select->operands[1], 1) &&
                is_number(o, select->operands[2], 0);
  return counts ? select->operands[0] : 0;
}

// Writes `x op y` as one operand `fused` with what `inner` finds in the other, if it finds any.
static bool fuse_either(Operation *o, Value (*inner)(const Operation *, Value), Opcode fused) {
  for (uint32_t side = 0; side < 2; side++) {
    Value found = inner(o, o->inst->operands[1 - side]);
    if (!found) continue;
    o->x = o->inst->operands[side];
    o->y = found;
    put_binary(o, fused);
    return true;
  }
  return false;
}

// A sum that a loop carries stays apart from its product, since an add alone finishes sooner.
static bool emit_fused(Operation *o) {
  const Def *def = o->e->def;
  bool subtracts = o->inst->op == OP_SUBF;
  for (uint32_t side = subtracts; side < 2 && o->e->is_relaxed; side++) {
    const Inst *product = match_op(def, o->inst->operands[side], OP_MULF);
    Value addend = o->inst->operands[1 - side];
    if (!product || !(product->flags & o->inst->flags & FLAG_CONTRACT) || !inst_of(def, addend))
      continue;
    o->x = product->operands[0];
    o->y = product->operands[1];
    PUT(o, X, Y);
    push_half(o->e, addend, o->half);
    put_op(o->e->body, W_F32X4_RELAXED_MADD + subtracts + 2 * is_wide(o->type));
    return true;
  }
  return false;
}

// ---- Conversions ----

static void emit_conversion(Operation *o) {
  Type to = element_of(o->e, o->inst->results[0]);
  Op op = o->inst->op == OP_UITOFP && is_natural(o, o->x) ? OP_SITOFP : o->inst->op;
  struct Conversion row = find_conversion(op, o->type, to);
  if (!on_vectors(o) || is_wide(o->type) == is_wide(to)) {
    put_unary(o, on_vectors(o) ? row.vector : row.scalar);
  } else if (!is_wide(to)) {
    for (o->half = 0; o->half < 2; o->half++) put_unary(o, row.vector);
    put_shuffle(o->e->body, op == OP_TRUNCI ? 0x0246 : 0x0145);
  } else if (to == TYPE_I64 || o->half == 0) {
    put_unary(o, row.vector + o->half);
  } else {
    PUT(o, X, X);
    put_shuffle(o->e->body, 0x2323);
    put_op(o->e->body, row.vector);
  }
}

// True if the op needed more than its row in the table.
static bool emit_special_vector_op(Operation *o) {
  Op op = o->inst->op;
  switch (op) {
    case OP_SHLI:
    case OP_SHRSI:
    case OP_SHRUI: emit_vector_shift(o); return true;
    case OP_CTPOPI:
      PUT(o, X, W_I8X16_POPCNT, W_I16X8_ADD_PAIRS_U, W_I32X4_ADD_PAIRS_U);
      return true;
    case OP_ADDI: return fuse_either(o, counted_mask, W_I32X4_SUB);
    case OP_ADDF:
    case OP_SUBF: return emit_fused(o);
    case OP_ANDI: return fuse_either(o, complemented, W_V128_ANDNOT);
    case OP_XORI:
      if (!is_filled(o->e, o->y, true)) return false;
      PUT(o, X, W_V128_NOT);
      return true;
    case OP_MINIMUMF:
    case OP_MAXIMUMF:
      if (~o->inst->flags & (FLAG_NNAN | FLAG_NSZ)) return false;
      emit_float_extreme(o, op == OP_MINIMUMF ? OP_MINNUMF : OP_MAXNUMF);
      return true;
    default: return false;
  }
}

void emit_lanewise(Emitter *e, const Inst *inst, uint32_t half) {
  Value last = inst->operands[inst->operand_count - 1];
  Type type = element_of(e, last);
  Shape shape = (is_vector(e, last) ? VECTOR_32 : SCALAR_32) + is_wide(type);
  Operation o = {e, inst, type, shape, half, inst->operands[0], last};
  if (on_vectors(&o) && emit_special_vector_op(&o)) return;
  switch (inst->op) {
    case OP_DIVSI:
    case OP_DIVUI:
    case OP_REMSI:
    case OP_REMUI: emit_division(&o); break;
    case OP_MULHUI: emit_high_product(&o); break;
    case OP_MINSI:
    case OP_MAXSI:
    case OP_MINUI:
    case OP_MAXUI: emit_integer_extreme(&o); break;
    case OP_MINNUMF:
    case OP_MAXNUMF: emit_float_extreme(&o, inst->op); break;
    case OP_CMPI:
    case OP_CMPF: emit_compare(&o); break;
    case OP_SELECT:
    case OP_VECTOR_SELECT: emit_select(&o); break;
    default:
      if (inst->op >= COUNT_OF(opcodes)) {
        emit_conversion(&o);
      } else if (type == TYPE_I1 && inst->op == OP_XORI && is_filled(e, o.y, true)) {
        PUT(&o, X, W_I32_EQZ);  // which engines fold into a branch
      } else {
        PUT(&o, X, inst->operand_count > 1 ? Y : 0, opcode_of(&o, inst->op));
      }
  }
}
