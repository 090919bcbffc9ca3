// formula.c: runs the formulas of builtins.def on lanes, as it reads them.
//
// A formula is a C expression over the arguments a to d, which may first set x, y and z. All of it
// is lanewise, a scalar stands for every lane, and a literal takes the type of its neighbour.
// `[p, q]` joins lanes, and `p.120` picks them by hexadecimal position. A call names one of
// PRIMITIVES, another row's formula, or a core op.
#include <string.h>

#include "ir/eval.h"
#include "wgsl/lanes.h"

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
  return lanes_apply(c, &like, x->kind, (const Lanes *[]){x, NULL});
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
    const Lanes *first = x[1] ? lanes_adapt(c, x[0], x[1]->kind) : x[0];
    return lanes_op(c, op, first->kind, first, x[1]);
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
      return c->node->type->scalar == DATA_F32 ? lanes_unary(c, OP_BITCAST, DATA_F32, x) : x;
    case REAL:
      return lanes_unary(c, OP_BITCAST, wgsl_is_abstract(x->kind) ? DATA_ABSTRACT_FLOAT : DATA_F32,
                         x);
    case HALF:
      return lanes_unary(c, OP_BITCAST, DATA_F16,
                         lanes_unary(c, OP_TRUNCI, (DataKind)HALF_BITS, x));
    case BITS: return lanes_bits(c, x);
    case MIN:
    case MAX: return lanes_binary(c, SIGN_MIN + primitive - MIN, x, y);
    case SUM: return lanes_sum(c, x);
    case PRODUCT: return lanes_product(c, x, y);
    case TRANSPOSE: return lanes_transpose(c, x);
    case LANE: return own_lane(c);
    case FIRST: return combine(c, OP_SUBGROUP_REDUCE, OP_MINUI, 0, own_lane(c));
    case REDUCE: return combine(c, OP_SUBGROUP_REDUCE, OP_NONE, 0, x);
    case SCAN:
    case PRESCAN:
      return combine(c, OP_SUBGROUP_SCAN, OP_NONE, primitive == PRESCAN ? FLAG_EXCLUSIVE : 0, x);
    case SHUFFLE: return lanes_op(c, OP_SUBGROUP_SHUFFLE, x->kind, x, y);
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
  if (scale == 0) return lanes_integer(c, number);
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
  if (accept(c, '!') || accept(c, '~'))
    return lanes_binary(c, SIGN_XOR, read_operand(c), lanes_integer(c, -1));
  if (accept(c, '-')) {
    x = read_operand(c);
    return is_float(x->kind) ? lanes_unary(c, OP_NEGF, x->kind, x)
                             : lanes_binary(c, SIGN_MINUS, lanes_integer(c, 0), x);
  }
  if (digit_of(*c->at) < 10) return read_number(c);
  if (accept(c, '(') || accept(c, '[')) {
    x = read_formula(c);
    while (accept(c, ',')) x = lanes_join(c, x, read_formula(c));
    c->at++;
  } else {
    x = read_name(c);
  }
  if (!accept(c, '.')) return x;
  const Lanes *picked = NULL;
  while (digit_of(*c->at) < 16)
    picked = lanes_join(c, picked, lanes_slice(c, x, x->kind, digit_of(*c->at++), 1, 1));
  return picked;
}

static const Lanes *read_operators(Calculator *c, uint32_t above) {
  for (const Lanes *x = read_operand(c);;) {
    c->at += strspn(c->at, " ");
    size_t length = strspn(c->at, "<>=!+-*/%&|^");
    uint32_t sign = length ? SIGN_NOT_EQUAL : 0;
    while (sign && (strncmp(wgsl_operators[sign].sign, c->at, length) != 0 ||
                    wgsl_operators[sign].sign[length]))
      sign--;
    if (wgsl_operators[sign].precedence <= above) return x;
    c->at += length;
    x = lanes_binary(c, sign, x, read_operators(c, wgsl_operators[sign].precedence));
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
  if (wgsl_is_abstract(if_false->kind)) if_true = lanes_adapt(c, if_true, c->named[0]->kind);
  return lanes_choose(c, condition, if_true, if_false);
}

const Lanes *wgsl_calculate(Calculator *c, const Lanes *const arguments[MAX_BUILTIN_ARGUMENTS]) {
  const Syntax *node = c->node;
  const char *formula = wgsl_column(&wgsl_builtins[node->number], BUILTIN_FORMULA);
  if (*formula) return run(c, &formula, arguments);
  if (node->kind == SYNTAX_BUILTIN) return call_op(c, node->word->text, arguments);
  return lanes_binary(c, node->op, arguments[0], arguments[1]);
}

void wgsl_check_faults(Calculator *c, const Lanes *const arguments[MAX_BUILTIN_ARGUMENTS]) {
  const Syntax *node = c->node;
  for (const char *at = wgsl_column(&wgsl_builtins[node->number], BUILTIN_FAULTS); *at;) {
    const Lanes *fault = lanes_sum(c, run(c, &at, arguments));
    int length = (int)strcspn(at, "\n");
    if (fault->is_known && fault->at[0]) {
      wgsl_fail(c->s, node, "TYPE/CONSTANT", "in '%s'%.*s",
                node->kind == SYNTAX_BUILTIN ? node->word->text : wgsl_sign_text(c->s, node->op),
                length, at);
    }
    at += length + (at[length] != '\0');
  }
}
