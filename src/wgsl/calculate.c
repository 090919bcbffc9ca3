// calculate.c: the arithmetic of lanes, and the formulas of builtins.def.
//
// A formula is a C expression over the arguments a to d, which may first set x, y and z. All of it
// is lanewise, a scalar stands for every lane, and a literal takes the type of its neighbour.
// `[p, q]` joins lanes, and `p.120` picks them by hexadecimal position. A call names one of
// PRIMITIVES, another row's formula, or a core op.
#include "wgsl/calculate.h"

#include <math.h>
#include <string.h>

#include "ir/budget.h"
#include "ir/eval.h"

// ---- Lanes ----

enum { HALF_BITS = DATA_F16 + 1 };

Type wgsl_core_type(DataKind scalar) {
  static const uint8_t types[] = {TYPE_NONE, TYPE_I1,  TYPE_I64, TYPE_I32, TYPE_I32,
                                  TYPE_F64,  TYPE_F32, TYPE_F16, TYPE_I16};
  return types[scalar];
}

static bool is_float(DataKind kind) { return type_is_float(wgsl_core_type(kind)); }

Lanes *wgsl_lanes(Calculator *c, DataKind kind, uint32_t count, const int64_t *bits) {
  budget_work(c->s->module, 64 + 16ULL * count);
  Lanes *x = arena_allocate(c->arena, 1, sizeof *x + count * sizeof *bits);
  x->kind = kind;
  x->is_known = bits != NULL;
  x->count = count;
  if (bits) memcpy(x->at, bits, count * sizeof *bits);
  return x;
}

static const Lanes *integer(Calculator *c, int64_t number) {
  return wgsl_lanes(c, DATA_ABSTRACT_INT, 1, &number);
}

static int64_t bits_at(const Lanes *x, uint32_t lane) { return x->at[x->count > 1 ? lane : 0]; }

Value wgsl_lane(Calculator *c, const Lanes *x, uint32_t lane) {
  int64_t bits = bits_at(x, lane);
  return x->is_known && c->b ? build_constant(c->b, wgsl_core_type(x->kind), bits) : (Value)bits;
}

// `count` lanes, from `first` on and `step` apart, as another kind with the same bits.
static Lanes *slice(Calculator *c, const Lanes *x, DataKind kind, uint32_t first, uint32_t step,
                    uint32_t count) {
  Lanes *part = wgsl_lanes(c, kind, count, NULL);
  part->is_known = x->is_known;
  for (uint32_t i = 0; i < count; i++) part->at[i] = x->at[first + i * step];
  return part;
}

static const Lanes *join(Calculator *c, const Lanes *x, const Lanes *y) {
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

// `x` holds up to three operands, and then NULL.
static const Lanes *each_lane(Calculator *c, Inst *like, DataKind kind, const Lanes *const x[]) {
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

static const Lanes *unary(Calculator *c, Op op, DataKind kind, const Lanes *x) {
  return each_lane(c, LIKE(op), kind, (const Lanes *[]){x, NULL});
}

// Gives an abstract x the kind of its neighbour.
static const Lanes *adapt(Calculator *c, const Lanes *x, DataKind kind) {
  if (!wgsl_is_abstract(x->kind) || kind == DATA_ABSTRACT_INT) return x;
  c->quiet++;
  x = wgsl_cast(c, x, kind);
  c->quiet--;
  return x;
}

static const Lanes *choose(Calculator *c, const Lanes *condition, const Lanes *x, const Lanes *y) {
  x = adapt(c, x, y->kind);
  y = adapt(c, y, x->kind);
  return each_lane(c, LIKE(OP_SELECT), x->kind, (const Lanes *[]){condition, x, y, NULL});
}

// ---- Operators ----

typedef struct Operator {
  char sign[3], name[4];
  uint8_t precedence;
  uint8_t ops[3];  // for signed, unsigned and float lanes; predicates in a comparison
} Operator;

enum { SIGN_MIN = SIGN_NOT_EQUAL + 1, SIGN_MAX };

// clang-format off
static const Operator OPERATORS[] = {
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
  return OPERATORS[sign].ops[is_float(kind) ? 2 : kind == DATA_U32];
}

Combiner wgsl_combiner(const Syntax *builtin, DataKind kind, Combiner otherwise) {
  const char *end = builtin->word->text + strlen(builtin->word->text);
  for (uint32_t sign = 1; sign <= SIGN_MAX; sign++) {
    const char *name = OPERATORS[sign].name;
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

static const Lanes *binary(Calculator *c, uint32_t sign, const Lanes *x, const Lanes *y) {
  if (sign > SIGN_SHIFT_RIGHT) x = adapt(c, x, y->kind);
  y = adapt(c, y, x->kind);
  DataKind kind = x->kind;
  Inst like = {.op = op_for(sign, kind)};
  if (sign >= SIGN_LESS && sign <= SIGN_NOT_EQUAL) {
    like = (Inst){.op = is_float(kind) ? OP_CMPF : OP_CMPI, .kind = like.op};
    kind = DATA_BOOL;
  }
  const Lanes *result = each_lane(c, &like, kind, (const Lanes *[]){x, y, NULL});
  if (kind == DATA_ABSTRACT_INT && sign >= SIGN_PLUS && sign <= SIGN_STAR)
    check_overflow(c, sign, x, y, result);
  return result;
}

static const Lanes *sum(Calculator *c, const Lanes *x) {
  const Lanes *total = slice(c, x, x->kind, 0, 1, 1);
  for (uint32_t lane = 1; lane < x->count; lane++) {
    total = binary(c, x->kind == DATA_BOOL ? SIGN_OR : SIGN_PLUS, total,
                   slice(c, x, x->kind, lane, 1, 1));
  }
  return total;
}

// A vector on the left is a row, and one on the right a column.
static const Lanes *product(Calculator *c, const Lanes *x, const Lanes *y) {
  uint32_t inner = c->node->first->type->count;
  uint32_t rows = x->count / inner;
  const Lanes *result = NULL;
  for (uint32_t i = 0; i < rows * (y->count / inner); i++) {
    const Lanes *row = slice(c, x, x->kind, i % rows, rows, inner);
    const Lanes *column = slice(c, y, x->kind, i / rows * inner, 1, inner);
    result = join(c, result, sum(c, binary(c, SIGN_STAR, row, column)));
  }
  return result;
}

static const Lanes *transpose(Calculator *c, const Lanes *x) {
  uint32_t rows = c->node->type->count;
  const Lanes *result = NULL;
  for (uint32_t row = 0; row < rows; row++)
    result = join(c, result, slice(c, x, x->kind, row, rows, x->count / rows));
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
  if (to == DATA_BOOL) return binary(c, SIGN_NOT_EQUAL, x, integer(c, 0));
  if (from == DATA_BOOL) return choose(c, x, adapt(c, integer(c, 1), to), integer(c, 0));
  if (is_float(to) || from == DATA_ABSTRACT_INT) check_fits(c, x, to);
  if (is_float(to)) {
    if (is_float(from)) return unary(c, to > from ? OP_FPTRUNC : OP_EXTF, to, x);
    return unary(c, from == DATA_U32 ? OP_UITOFP : OP_SITOFP, to, x);
  }
  if (from == DATA_ABSTRACT_INT) return unary(c, OP_TRUNCI, to, x);
  if (!is_float(from)) return slice(c, x, to, 0, 1, x->count);
  x = unary(c, to == DATA_U32 ? OP_FPTOUI : OP_FPTOSI, to, x);
  // WGSL saturates at the largest integer that the float can hold too.
  if (from != DATA_F32) return x;
  return binary(c, SIGN_MIN, x, integer(c, to == DATA_U32 ? 0xFFFFFF00 : 0x7FFFFF80));
}

static const Lanes *bits_of(Calculator *c, const Lanes *x) {
  if (x->kind == DATA_F16)
    return unary(c, OP_EXTUI, DATA_U32, unary(c, OP_BITCAST, (DataKind)HALF_BITS, x));
  if (!is_float(x->kind)) return wgsl_cast(c, x, DATA_U32);
  return unary(c, OP_BITCAST, x->kind == DATA_F32 ? DATA_U32 : DATA_ABSTRACT_INT, x);
}

// ---- Subgroups ----

static int64_t last_lane(const Calculator *c) {
  return attr_int(c->b->def->root->attrs, "subgroup_size", 0) - 1;
}

static const Lanes *own_lane(Calculator *c) {
  Lanes *lane = wgsl_lanes(c, DATA_U32, 1, NULL);
  lane->at[0] = build_with(c->b, OP_ANDI, build_flat_id(c->b), last_lane(c));
  return lane;
}

static const Lanes *combine(Calculator *c, Op op, Combiner combiner, uint32_t flags,
                            const Lanes *x) {
  if (!combiner) combiner = wgsl_combiner(c->node, x->kind, OP_ORI);
  Inst like = {.op = op, .kind = combiner, .flags = flags, .immediate = last_lane(c)};
  return each_lane(c, &like, x->kind, (const Lanes *[]){x, NULL});
}

// ---- Formulas ----

// `bits` gives the bits of a number as an integer, and `real`, `half` and R take them back, R to
// the result's scalar. T converts to the first argument's.
// clang-format off
#define PRIMITIVES(X) \
  X(TO_I64, "i64") X(TO_I32, "i32") X(TO_U32, "u32") X(TO_FIRST, "T") \
  X(TO_F32, "f32") X(TO_F16, "f16") X(TO_RESULT, "R") X(REAL, "real") \
  X(HALF, "half") X(BITS, "bits") X(MIN, "min") X(MAX, "max") \
  X(SUM, "sum") X(PRODUCT, "product") X(TRANSPOSE, "transpose") X(LANE, "lane") \
  X(FIRST, "first") X(REDUCE, "reduce") X(SCAN, "scan") X(PRESCAN, "prescan") \
  X(SHUFFLE, "shuffle")
// clang-format on

enum { NO_PRIMITIVE, PRIMITIVES(AS_ENUMERATOR) };
enum { VARIABLE_COUNT = MAX_BUILTIN_ARGUMENTS + 3, MAX_NAME = 16 };

static const Lanes *read_formula(Calculator *c);

static const Lanes *run(Calculator *c, const char **text, const Lanes *const arguments[]) {
  const Lanes *named[VARIABLE_COUNT];
  memcpy((void *)named, (const void *)arguments, MAX_BUILTIN_ARGUMENTS * sizeof *named);
  Calculator inner = *c;
  inner.at = *text;
  inner.named = named;
  const Lanes *result = read_formula(&inner);
  *text = inner.at;
  return result;
}

// A float op's final `f` may be left out.
static const Lanes *call_op(Calculator *c, const char *name, const Lanes *const x[]) {
  size_t length = strlen(name);
  for (Op op = OP_ADDI;; op++) {
    const char *own = op_spelling(op) + 2;
    if (strncmp(own, name, length) != 0 || (own[length] && strcmp(own + length, "f") != 0))
      continue;
    const Lanes *first = x[1] ? adapt(c, x[0], x[1]->kind) : x[0];
    return each_lane(c, LIKE(op), first->kind, (const Lanes *[]){first, x[1], NULL});
  }
}

static const Lanes *call(Calculator *c, const char *name, const Lanes *const arguments[]) {
  const Lanes *x = arguments[0];
  const Lanes *y = arguments[1];
  uint32_t primitive = wgsl_find_word(PRIMITIVES(AS_WORD), name);
  switch (primitive) {
    case TO_I64:
    case TO_I32:
    case TO_U32:
    case TO_F32:
    case TO_F16: return wgsl_cast(c, x, DATA_I32 + primitive - TO_I32);
    case TO_FIRST: return wgsl_cast(c, x, c->named[0]->kind);
    case TO_RESULT:
      return c->node->type->scalar == DATA_F32 ? unary(c, OP_BITCAST, DATA_F32, x) : x;
    case REAL:
      return unary(c, OP_BITCAST, wgsl_is_abstract(x->kind) ? DATA_ABSTRACT_FLOAT : DATA_F32, x);
    case HALF: return unary(c, OP_BITCAST, DATA_F16, unary(c, OP_TRUNCI, (DataKind)HALF_BITS, x));
    case BITS: return bits_of(c, x);
    case MIN:
    case MAX: return binary(c, SIGN_MIN + primitive - MIN, x, y);
    case SUM: return sum(c, x);
    case PRODUCT: return product(c, x, y);
    case TRANSPOSE: return transpose(c, x);
    case LANE: return own_lane(c);
    case FIRST: return combine(c, OP_SUBGROUP_REDUCE, OP_MINUI, 0, own_lane(c));
    case REDUCE: return combine(c, OP_SUBGROUP_REDUCE, OP_NONE, 0, x);
    case SCAN:
    case PRESCAN:
      return combine(c, OP_SUBGROUP_SCAN, OP_NONE, primitive == PRESCAN ? FLAG_EXCLUSIVE : 0, x);
    case SHUFFLE: return each_lane(c, LIKE(OP_SUBGROUP_SHUFFLE), x->kind, arguments);
    default: break;
  }
  const Builtin *row = wgsl_find_builtin(wgsl_builtins, name);
  const char *formula = row ? wgsl_column(row, BUILTIN_FORMULA) : "";
  return *formula ? run(c, &formula, arguments) : call_op(c, name, arguments);
}

static bool accept(Calculator *c, char sign) {
  while (*c->at == ' ') c->at++;
  return *c->at == sign && c->at++;
}

// 16 for anything else.
static uint32_t digit_of(char digit) {
  if (digit >= 'a' && digit <= 'f') return (uint32_t)(digit - 'a' + 10);
  return digit >= '0' && digit <= '9' ? (uint32_t)(digit - '0') : 16;
}

// Decimals are short enough that one division rounds them correctly.
static const Lanes *read_number(Calculator *c) {
  uint32_t base = c->at[0] == '0' && c->at[1] == 'x' ? 16 : 10;
  if (base == 16) c->at += 2;
  int64_t number = 0;
  double scale = 0;
  for (; digit_of(*c->at) < base || *c->at == '.'; c->at++) {
    scale = *c->at == '.' ? 1 : scale * 10;
    if (*c->at != '.') number = number * base + digit_of(*c->at);
  }
  if (scale == 0) return integer(c, number);
  number = bits_from_double(TYPE_F64, (double)number / scale);
  return wgsl_lanes(c, DATA_ABSTRACT_FLOAT, 1, &number);
}

static const Lanes **variable(const Calculator *c, char letter) {
  return &c->named[letter < 'x' ? letter - 'a' : letter - 'x' + MAX_BUILTIN_ARGUMENTS];
}

static const Lanes *read_name(Calculator *c) {
  char name[MAX_NAME] = {0};
  size_t length = strcspn(c->at, " (),.:;]");
  memcpy(name, c->at, length);
  c->at += length;
  if (!accept(c, '(')) return *variable(c, *name);
  const Lanes *arguments[MAX_BUILTIN_ARGUMENTS] = {0};
  for (uint32_t i = 0; !accept(c, ')'); accept(c, ',')) arguments[i++] = read_formula(c);
  return call(c, name, arguments);
}

static const Lanes *read_operand(Calculator *c) {
  const Lanes *x = NULL;
  if (accept(c, '!') || accept(c, '~')) return binary(c, SIGN_XOR, read_operand(c), integer(c, -1));
  if (accept(c, '-')) {
    x = read_operand(c);
    return is_float(x->kind) ? unary(c, OP_NEGF, x->kind, x)
                             : binary(c, SIGN_MINUS, integer(c, 0), x);
  }
  if (digit_of(*c->at) < 10) return read_number(c);
  if (accept(c, '(') || accept(c, '[')) {
    x = read_formula(c);
    while (accept(c, ',')) x = join(c, x, read_formula(c));
    c->at++;
  } else {
    x = read_name(c);
  }
  if (!accept(c, '.')) return x;
  const Lanes *picked = NULL;
  while (digit_of(*c->at) < 16)
    picked = join(c, picked, slice(c, x, x->kind, digit_of(*c->at++), 1, 1));
  return picked;
}

static const Lanes *read_operators(Calculator *c, uint32_t above) {
  for (const Lanes *x = read_operand(c);;) {
    c->at += strspn(c->at, " ");
    size_t length = strspn(c->at, "<>=!+-*/%&|^");
    uint32_t sign = length ? SIGN_NOT_EQUAL : 0;
    while (sign &&
           (strncmp(OPERATORS[sign].sign, c->at, length) != 0 || OPERATORS[sign].sign[length]))
      sign--;
    if (OPERATORS[sign].precedence <= above) return x;
    c->at += length;
    x = binary(c, sign, x, read_operators(c, OPERATORS[sign].precedence));
  }
}

static const Lanes *read_arm(Calculator *c, const Lanes *condition, bool truth) {
  bool is_skipped = condition->is_known && condition->count == 1 && condition->at[0] != truth;
  c->quiet += is_skipped;
  const Lanes *arm = read_formula(c);
  c->quiet -= is_skipped;
  return arm;
}

static const Lanes *read_formula(Calculator *c) {
  c->at += strspn(c->at, " ");
  if (!strncmp(c->at + 1, " = ", 3)) {
    const Lanes **assigned = variable(c, *c->at);
    c->at += 4;
    *assigned = read_formula(c);
    accept(c, ';');
    return read_formula(c);
  }
  const Lanes *condition = read_operators(c, 0);
  if (!accept(c, '?')) return condition;
  const Lanes *if_true = read_arm(c, condition, true);
  accept(c, ':');
  const Lanes *if_false = read_arm(c, condition, false);
  // Two literals have no neighbour to ask.
  if (wgsl_is_abstract(if_false->kind)) if_true = adapt(c, if_true, c->named[0]->kind);
  return choose(c, condition, if_true, if_false);
}

const Lanes *wgsl_calculate(Calculator *c, const Lanes *const arguments[MAX_BUILTIN_ARGUMENTS]) {
  const Syntax *node = c->node;
  const char *formula = wgsl_column(&wgsl_builtins[node->number], BUILTIN_FORMULA);
  if (*formula) return run(c, &formula, arguments);
  if (node->kind == SYNTAX_BUILTIN) return call_op(c, node->word->text, arguments);
  return binary(c, node->op, arguments[0], arguments[1]);
}

void wgsl_check_faults(Calculator *c, const Lanes *const arguments[MAX_BUILTIN_ARGUMENTS]) {
  const Syntax *node = c->node;
  for (const char *at = wgsl_column(&wgsl_builtins[node->number], BUILTIN_FAULTS); *at;) {
    const Lanes *fault = sum(c, run(c, &at, arguments));
    int length = (int)strcspn(at, "\n");
    if (fault->is_known && fault->at[0]) {
      wgsl_fail(c->s, node, "TYPE/CONSTANT", "in '%s'%.*s",
                node->kind == SYNTAX_BUILTIN ? node->word->text : wgsl_sign_text(c->s, node->op),
                length, at);
    }
    at += length + (at[length] != '\0');
  }
}
