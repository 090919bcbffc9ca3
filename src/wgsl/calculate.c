// calculate.c: operators and conversions on lanes, which are evaluated if known and else built.
#include <math.h>
#include <string.h>

#include "ir/budget.h"
#include "ir/eval.h"
#include "wgsl/lanes.h"

// ---- Lanes ----

APART Type wgsl_core_type(DataKind scalar) {
  static const uint8_t types[] = {TYPE_NONE, TYPE_I1,  TYPE_I64, TYPE_I32, TYPE_I32,
                                  TYPE_F64,  TYPE_F32, TYPE_F16, TYPE_I16};
  return types[scalar];
}

Lanes *wgsl_lanes(Calculator *c, DataKind kind, uint32_t count, const int64_t *bits) {
  budget_work(c->s->module, 64 + 16ULL * count);
  Lanes *x = arena_allocate(c->arena, 1, sizeof *x + count * sizeof *bits);
  x->kind = kind;
  x->is_known = bits != NULL;
  x->count = count;
  if (bits) memcpy(x->at, bits, count * sizeof *bits);
  return x;
}

const Lanes *lanes_integer(Calculator *c, int64_t number) {
  return wgsl_lanes(c, DATA_ABSTRACT_INT, 1, &number);
}

static int64_t bits_at(const Lanes *x, uint32_t lane) { return x->at[x->count > 1 ? lane : 0]; }

Value wgsl_lane(Calculator *c, const Lanes *x, uint32_t lane) {
  int64_t bits = bits_at(x, lane);
  return x->is_known && c->b ? build_constant(c->b, wgsl_core_type(x->kind), bits) : (Value)bits;
}

Lanes *lanes_slice(Calculator *c, const Lanes *x, DataKind kind, uint32_t first, uint32_t step,
                   uint32_t count) {
  Lanes *part = wgsl_lanes(c, kind, count, NULL);
  part->is_known = x->is_known;
  for (uint32_t i = 0; i < count; i++) part->at[i] = x->at[first + i * step];
  return part;
}

const Lanes *lanes_join(Calculator *c, const Lanes *x, const Lanes *y) {
  if (!x) return y;
  Lanes *both = wgsl_lanes(c, x->kind, x->count + y->count, NULL);
  both->is_known = x->is_known && y->is_known;
  for (uint32_t i = 0; i < both->count; i++) {
    const Lanes *part = i < x->count ? x : y;
    uint32_t lane = i < x->count ? i : i - x->count;
    both->at[i] = both->is_known ? part->at[lane] : wgsl_lane(c, part, lane);
  }
  return both;
}

static void require_range(Calculator *c, bool fits, DataKind kind) {
  if (fits || c->b || c->quiet || c->s->unevaluated) return;
  wgsl_fail(c->s, c->node, "TYPE/CONSTANT",
            "the value of this expression is not representable as %s",
            wgsl_type_text(c->s, wgsl_scalar(c->s, kind)));
}

static int64_t evaluate(Calculator *c, const Inst *like, Type from, DataKind kind,
                        const int64_t bits[3]) {
  Type to = wgsl_core_type(kind);
  int64_t result = op_has(like->op, MATH)
                       ? bits_from_double(to, eval_math(like->op, bits_to_double(from, bits[0]),
                                                        bits_to_double(from, bits[1])))
                       : eval_op(like->op, like->kind, from, to, bits);
  if (is_float(kind)) require_range(c, isfinite(bits_to_double(to, result)), kind);
  return result;
}

// WGSL allows all of these. It also lets infinities and NaNs be ignored, but shaders count on them,
// as in max(x, 0). Only between two variables does that cost min and max an instruction.
static uint32_t float_flags(const Def *def, Op op, const Value x[]) {
  bool is_plain = (op == OP_MINNUMF || op == OP_MAXNUMF) && !match_op(def, x[0], OP_CONSTANT) &&
                  !match_op(def, x[1], OP_CONSTANT);
  return FLAG_AFN | FLAG_CONTRACT | FLAG_NSZ | (is_plain ? FLAG_NNAN : 0);
}

const Lanes *lanes_apply(Calculator *c, Inst *like, DataKind kind, const Lanes *const x[]) {
  uint32_t operands = 0;
  uint32_t count = 1;
  bool is_known = op_has(like->op, LANEWISE);
  for (; x[operands]; operands++) {
    if (x[operands]->count > count) count = x[operands]->count;
    is_known &= x[operands]->is_known;
  }
  Type from = wgsl_core_type(x[operands - 1]->kind);
  Type to = wgsl_core_type(kind);
  bool is_arithmetic = from == to && is_float(kind) && op_has(like->op, LANEWISE) && operands < 3;
  Lanes *result = wgsl_lanes(c, kind, count, NULL);
  result->is_known = is_known;
  for (uint32_t lane = 0; lane < count; lane++) {
    int64_t bits[3] = {0};
    Value values[3] = {0};
    for (uint32_t i = 0; i < operands; i++) {
      bits[i] = bits_at(x[i], lane);
      values[i] = wgsl_lane(c, x[i], lane);
    }
    if (is_known) {
      result->at[lane] = evaluate(c, like, from, kind, bits);
    } else if (c->b) {
      if (is_arithmetic) like->flags = float_flags(c->b->def, like->op, values);
      result->at[lane] = build(c->b, like, to, (Values){values, operands});
    }
  }
  return result;
}

const Lanes *lanes_op(Calculator *c, Op op, DataKind kind, const Lanes *x, const Lanes *y) {
  return lanes_apply(c, LIKE(op), kind, (const Lanes *[]){x, y, NULL});
}

const Lanes *lanes_unary(Calculator *c, Op op, DataKind kind, const Lanes *x) {
  return lanes_op(c, op, kind, x, NULL);
}

const Lanes *lanes_adapt(Calculator *c, const Lanes *x, DataKind kind) {
  if (!wgsl_is_abstract(x->kind) || kind == DATA_ABSTRACT_INT) return x;
  c->quiet++;
  x = wgsl_cast(c, x, kind);
  c->quiet--;
  return x;
}

const Lanes *lanes_choose(Calculator *c, const Lanes *condition, const Lanes *x, const Lanes *y) {
  x = lanes_adapt(c, x, y->kind);
  y = lanes_adapt(c, y, x->kind);
  return lanes_apply(c, LIKE(OP_SELECT), x->kind, (const Lanes *[]){condition, x, y, NULL});
}

// ---- Operators ----

// clang-format off
const Operator wgsl_operators[] = {
    [SIGN_SHIFT_LEFT]    = {"<<", "",    6, {OP_SHLI,  OP_SHLI}},
    [SIGN_SHIFT_RIGHT]   = {">>", "",    6, {OP_SHRSI, OP_SHRUI}},
    [SIGN_PLUS]          = {"+",  "Add", 7, {OP_ADDI,  OP_ADDI,  OP_ADDF}},
    [SIGN_MINUS]         = {"-",  "Sub", 7, {OP_SUBI,  OP_SUBI,  OP_SUBF}},
    [SIGN_STAR]          = {"*",  "Mul", 8, {OP_MULI,  OP_MULI,  OP_MULF}},
    [SIGN_SLASH]         = {"/",  "",    8, {OP_DIVSI, OP_DIVUI, OP_DIVF}},
    [SIGN_PERCENT]       = {"%",  "",    8, {OP_REMSI, OP_REMUI}},
    [SIGN_AND]           = {"&",  "And", 3, {OP_ANDI,  OP_ANDI}},
    [SIGN_OR]            = {"|",  "Or",  1, {OP_ORI,   OP_ORI}},
    [SIGN_XOR]           = {"^",  "Xor", 2, {OP_XORI,  OP_XORI}},
    [SIGN_LESS]          = {"<",  "",    5, {CMP_SLT,  CMP_ULT,  FCMP_OLT}},
    [SIGN_GREATER]       = {">",  "",    5, {CMP_SGT,  CMP_UGT,  FCMP_OGT}},
    [SIGN_LESS_EQUAL]    = {"<=", "",    5, {CMP_SLE,  CMP_ULE,  FCMP_OLE}},
    [SIGN_GREATER_EQUAL] = {">=", "",    5, {CMP_SGE,  CMP_UGE,  FCMP_OGE}},
    [SIGN_EQUAL]         = {"==", "",    4, {CMP_EQ,   CMP_EQ,   FCMP_OEQ}},
    [SIGN_NOT_EQUAL]     = {"!=", "",    4, {CMP_NE,   CMP_NE,   FCMP_UNE}},
    [SIGN_MIN]           = {"",   "Min", 0, {OP_MINSI, OP_MINUI, OP_MINNUMF}},
    [SIGN_MAX]           = {"",   "Max", 0, {OP_MAXSI, OP_MAXUI, OP_MAXNUMF}},
};
// clang-format on

static Op op_for(uint32_t sign, DataKind kind) {
  return wgsl_operators[sign].ops[is_float(kind) ? 2 : kind == DATA_U32];
}

Combiner wgsl_combiner(const Syntax *builtin, DataKind kind, Combiner otherwise) {
  const char *end = builtin->word->text + strlen(builtin->word->text);
  for (uint32_t sign = 1; sign <= SIGN_MAX; sign++) {
    const char *name = wgsl_operators[sign].name;
    if (*name && !strcmp(end - strlen(name), name)) return op_for(sign, kind);
  }
  return otherwise;
}

// Concrete integers wrap, and abstract ones may not. A result that did is far from the real one.
static void check_overflow(Calculator *c, uint32_t sign, const Lanes *x, const Lanes *y,
                           const Lanes *result) {
  for (uint32_t lane = 0; lane < result->count; lane++) {
    double left = (double)bits_at(x, lane);
    double right = (double)bits_at(y, lane);
    double real = sign == SIGN_STAR ? left * right : left + (sign == SIGN_PLUS ? right : -right);
    require_range(c, fabs(real - (double)result->at[lane]) < 0x1p62, DATA_ABSTRACT_INT);
  }
}

const Lanes *lanes_binary(Calculator *c, uint32_t sign, const Lanes *x, const Lanes *y) {
  if (sign > SIGN_SHIFT_RIGHT) x = lanes_adapt(c, x, y->kind);
  y = lanes_adapt(c, y, x->kind);
  DataKind kind = x->kind;
  Inst like = {.op = op_for(sign, kind)};
  if (sign >= SIGN_LESS && sign <= SIGN_NOT_EQUAL) {
    like = (Inst){.op = is_float(kind) ? OP_CMPF : OP_CMPI, .kind = like.op};
    kind = DATA_BOOL;
  }
  const Lanes *result = lanes_apply(c, &like, kind, (const Lanes *[]){x, y, NULL});
  if (kind == DATA_ABSTRACT_INT && sign >= SIGN_PLUS && sign <= SIGN_STAR)
    check_overflow(c, sign, x, y, result);
  return result;
}

const Lanes *lanes_sum(Calculator *c, const Lanes *x) {
  const Lanes *total = lanes_slice(c, x, x->kind, 0, 1, 1);
  for (uint32_t lane = 1; lane < x->count; lane++) {
    total = lanes_binary(c, x->kind == DATA_BOOL ? SIGN_OR : SIGN_PLUS, total,
                         lanes_slice(c, x, x->kind, lane, 1, 1));
  }
  return total;
}

const Lanes *lanes_product(Calculator *c, const Lanes *x, const Lanes *y) {
  uint32_t inner = c->node->first->type->count;
  uint32_t rows = x->count / inner;
  const Lanes *result = NULL;
  for (uint32_t i = 0; i < rows * (y->count / inner); i++) {
    const Lanes *row = lanes_slice(c, x, x->kind, i % rows, rows, inner);
    const Lanes *column = lanes_slice(c, y, x->kind, i / rows * inner, 1, inner);
    result = lanes_join(c, result, lanes_sum(c, lanes_binary(c, SIGN_STAR, row, column)));
  }
  return result;
}

const Lanes *lanes_transpose(Calculator *c, const Lanes *x) {
  uint32_t rows = c->node->type->count;
  const Lanes *result = NULL;
  for (uint32_t row = 0; row < rows; row++)
    result = lanes_join(c, result, lanes_slice(c, x, x->kind, row, rows, x->count / rows));
  return result;
}

// ---- Conversions ----

bool wgsl_is_in_range(DataKind kind, double real) {
  static const double lows[] = {[DATA_I32] = INT32_MIN, [DATA_F32] = -0x1.fffffep127, -65504};
  static const double highs[] = {
      [DATA_I32] = INT32_MAX, UINT32_MAX, [DATA_F32] = 0x1.fffffep127, 65504};
  return real >= lows[kind] && real <= highs[kind];
}

static void check_fits(Calculator *c, const Lanes *x, DataKind to) {
  for (uint32_t lane = 0; x->is_known && !wgsl_is_abstract(to) && lane < x->count; lane++) {
    int64_t bits = x->kind == DATA_U32 ? (uint32_t)x->at[lane] : x->at[lane];
    double real = is_float(x->kind) ? bits_to_double(wgsl_core_type(x->kind), bits) : (double)bits;
    require_range(c, wgsl_is_in_range(to, real), to);
  }
}

const Lanes *wgsl_cast(Calculator *c, const Lanes *x, DataKind to) {
  DataKind from = x->kind;
  if (from == to) return x;
  if (to == DATA_BOOL) return lanes_binary(c, SIGN_NOT_EQUAL, x, lanes_integer(c, 0));
  if (from == DATA_BOOL)
    return lanes_choose(c, x, lanes_adapt(c, lanes_integer(c, 1), to), lanes_integer(c, 0));
  if (is_float(to) || from == DATA_ABSTRACT_INT) check_fits(c, x, to);
  if (is_float(to)) {
    if (is_float(from)) return lanes_unary(c, to > from ? OP_FPTRUNC : OP_EXTF, to, x);
    return lanes_unary(c, from == DATA_U32 ? OP_UITOFP : OP_SITOFP, to, x);
  }
  if (from == DATA_ABSTRACT_INT) return lanes_unary(c, OP_TRUNCI, to, x);
  if (!is_float(from)) return lanes_slice(c, x, to, 0, 1, x->count);
  x = lanes_unary(c, to == DATA_U32 ? OP_FPTOUI : OP_FPTOSI, to, x);
  // WGSL saturates at the largest integer that the float can hold too.
  if (from != DATA_F32) return x;
  return lanes_binary(c, SIGN_MIN, x, lanes_integer(c, to == DATA_U32 ? 0xFFFFFF00 : 0x7FFFFF80));
}

const Lanes *lanes_bits(Calculator *c, const Lanes *x) {
  if (x->kind == DATA_F16)
    return lanes_unary(c, OP_EXTUI, DATA_U32, lanes_unary(c, OP_BITCAST, (DataKind)HALF_BITS, x));
  if (!is_float(x->kind)) return wgsl_cast(c, x, DATA_U32);
  return lanes_unary(c, OP_BITCAST, x->kind == DATA_F32 ? DATA_U32 : DATA_ABSTRACT_INT, x);
}
