// expression.c: the text of literals and of pure ops.
#include <float.h>
#include <math.h>

#include "ir/eval.h"
#include "loom/lexer.h"
#include "wgsl/writer.h"

// An infix operator, or with RANK_UNARY a function.
typedef struct Spelling {
  uint16_t op;
  uint8_t rank, sign;
  char text[20];  // empty for a conversion
} Spelling;

static const Spelling SPELLINGS[] = {
    {OP_ADDI, RANK_SUM, SIGN_EITHER, "+"},
    {OP_SUBI, RANK_SUM, SIGN_EITHER, "-"},
    {OP_MULI, RANK_PRODUCT, SIGN_EITHER, "*"},
    {OP_DIVSI, RANK_PRODUCT, SIGN_SIGNED, "/"},
    {OP_DIVUI, RANK_PRODUCT, SIGN_UNSIGNED, "/"},
    {OP_REMSI, RANK_PRODUCT, SIGN_SIGNED, "%"},
    {OP_REMUI, RANK_PRODUCT, SIGN_UNSIGNED, "%"},
    {OP_SHLI, RANK_SHIFT, SIGN_EITHER, "<<"},
    {OP_SHRSI, RANK_SHIFT, SIGN_SIGNED, ">>"},
    {OP_SHRUI, RANK_SHIFT, SIGN_UNSIGNED, ">>"},
    {OP_ANDI, RANK_BIT_AND, SIGN_EITHER, "&"},
    {OP_ORI, RANK_BIT_OR, SIGN_EITHER, "|"},
    {OP_XORI, RANK_BIT_XOR, SIGN_EITHER, "^"},
    {OP_MINSI, RANK_UNARY, SIGN_SIGNED, "min"},
    {OP_MAXSI, RANK_UNARY, SIGN_SIGNED, "max"},
    {OP_MINUI, RANK_UNARY, SIGN_UNSIGNED, "min"},
    {OP_MAXUI, RANK_UNARY, SIGN_UNSIGNED, "max"},
    {OP_CTLZI, RANK_UNARY, SIGN_EITHER, "countLeadingZeros"},
    {OP_CTTZI, RANK_UNARY, SIGN_EITHER, "countTrailingZeros"},
    {OP_CTPOPI, RANK_UNARY, SIGN_EITHER, "countOneBits"},
    {OP_ADDF, RANK_SUM, SIGN_EITHER, "+"},
    {OP_SUBF, RANK_SUM, SIGN_EITHER, "-"},
    {OP_MULF, RANK_PRODUCT, SIGN_EITHER, "*"},
    {OP_DIVF, RANK_PRODUCT, SIGN_EITHER, "/"},
    {OP_FMAF, RANK_UNARY, SIGN_EITHER, "fma"},
    {OP_MINNUMF, RANK_UNARY, SIGN_EITHER, "min"},
    {OP_MAXNUMF, RANK_UNARY, SIGN_EITHER, "max"},
    {OP_ABSF, RANK_UNARY, SIGN_EITHER, "abs"},
    {OP_SQRTF, RANK_UNARY, SIGN_EITHER, "sqrt"},
    {OP_CEILF, RANK_UNARY, SIGN_EITHER, "ceil"},
    {OP_FLOORF, RANK_UNARY, SIGN_EITHER, "floor"},
    {OP_TRUNCF, RANK_UNARY, SIGN_EITHER, "trunc"},
    {OP_ROUNDEVENF, RANK_UNARY, SIGN_EITHER, "round"},
    {OP_RSQRTF, RANK_UNARY, SIGN_EITHER, "inverseSqrt"},
    {OP_EXPF, RANK_UNARY, SIGN_EITHER, "exp"},
    {OP_EXP2F, RANK_UNARY, SIGN_EITHER, "exp2"},
    {OP_LOGF, RANK_UNARY, SIGN_EITHER, "log"},
    {OP_LOG2F, RANK_UNARY, SIGN_EITHER, "log2"},
    {OP_SINF, RANK_UNARY, SIGN_EITHER, "sin"},
    {OP_COSF, RANK_UNARY, SIGN_EITHER, "cos"},
    {OP_SITOFP, RANK_UNARY, SIGN_SIGNED, ""},
    {OP_UITOFP, RANK_UNARY, SIGN_UNSIGNED, ""},
    {OP_HALF_FROM_BITS, RANK_UNARY, SIGN_UNSIGNED, ""},
    {OP_NONE, RANK_UNARY, SIGN_EITHER, ""},
};

// By the outcomes for which each holds, as in FloatPredicate.
static const char RELATIONS[7][3] = {"", "==", ">", ">=", "<", "<=", "!="};

// By Predicate.
static const uint8_t INTEGER_OUTCOMES[] = {FCMP_OEQ, FCMP_ONE, FCMP_OLT, FCMP_OLE, FCMP_OGT,
                                           FCMP_OGE, FCMP_OLT, FCMP_OLE, FCMP_OGT, FCMP_OGE};

static const Spelling *spelling_of(Op op) {
  const Spelling *row = SPELLINGS;
  while (row->op != op && row->op != OP_NONE) row++;
  return row;
}

// ---- Signs and literals ----

bool wgsl_is_constant(const Writer *w, Value value) {
  return match_op(w->def, value, OP_CONSTANT) != NULL;
}

const char *wgsl_type(Writer *w, Type type, Sign sign) {
  if (type == TYPE_F16) w->needs |= NEED_F16;
  if (type == TYPE_I1) return "bool";
  return type == TYPE_I32 && sign != SIGN_SIGNED ? "u32" : type_name(type);
}

Sign wgsl_combiner_sign(Op op) { return spelling_of(op)->sign; }

Sign wgsl_needed_sign(const Writer *w, const Inst *inst) {
  const Spelling *row = spelling_of(inst->op);
  Sign sign = row->sign;
  if (inst->op == OP_HALF_FROM_BITS) return sign;
  if (inst->op == OP_CMPI && inst->kind >= CMP_SLT)
    sign = inst->kind >= CMP_ULT ? SIGN_UNSIGNED : SIGN_SIGNED;
  if (sign == SIGN_EITHER) return sign;
  for (uint32_t i = 0; i < (row->rank == RANK_SHIFT ? 1 : inst->operand_count); i++) {
    if (facts_of(w->def, inst->operands[i]).min < 0) return sign;
  }
  return SIGN_EITHER;
}

// The sign to work in: the needed one, or else the one that these operands already have.
static Sign choose_sign(const Writer *w, Sign needed, Values operands) {
  if (needed != SIGN_EITHER) return needed;
  bool leans_signed = false;
  for (uint32_t i = 0; i < operands.count; i++) {
    Value value = operands.at[i];
    if (wgsl_is_constant(w, value)) continue;
    if (w->slots[value].expr.sign != SIGN_SIGNED) return SIGN_UNSIGNED;
    leans_signed = true;
  }
  return leans_signed ? SIGN_SIGNED : SIGN_UNSIGNED;
}

// A constant expression must be finite. A call to a function of the module never is one.
static const char *float_literal(Writer *w, Type type, int64_t bits, bool is_typed) {
  double real = bits_to_double(type, bits);
  if (type == TYPE_F16) w->needs |= NEED_F16;
  if (!isfinite(real)) {
    w->needs |= NEED_F32_FROM_BITS;
    if (type == TYPE_F32) return wgsl_format(w, "f32_from_bits(0x%x)", (uint32_t)bits);
    return wgsl_format(w, "f16(%s)",
                       float_literal(w, TYPE_F32, bits_from_double(TYPE_F32, real), true));
  }
  // The short form of the largest f32 is out of range, and Dawn narrows to f16 by truncating.
  bool is_exact = type == TYPE_F16 || fabs(real) == FLT_MAX;
  Text text = {.arena = &w->arena};
  print_float(real, is_exact ? TYPE_F64 : TYPE_F32, &text);
  if (type == TYPE_F16 && !is_typed) text_byte(&text, 'h');
  return text_string(&text);
}

static const char *integer_literal(Writer *w, int32_t number, Sign sign, bool is_mask,
                                   bool is_typed) {
  bool is_hex = sign == SIGN_SIGNED ? is_mask && number > 9 : number < 0 || (is_mask && number > 9);
  const char *suffix = sign == SIGN_SIGNED || is_typed ? "" : "u";
  if (is_hex) return wgsl_format(w, "0x%x%s", (uint32_t)number, suffix);
  return wgsl_format(w, "%d%s", number, suffix);
}

static Expr operand(Writer *w, Value value, Sign sign, bool is_mask, bool is_typed) {
  Type type = type_of(w->def, value);
  Expr expr = w->slots[value].expr;
  int64_t bits = 0;
  if (!expr.text && match_constant(w->def, value, &bits)) {
    expr.sign = sign == SIGN_EITHER ? (bits < 0 ? SIGN_SIGNED : SIGN_UNSIGNED) : sign;
    expr.text = type == TYPE_I1    ? (bits ? "true" : "false")
                : type == TYPE_I32 ? integer_literal(w, (int32_t)bits, expr.sign, is_mask, is_typed)
                                   : float_literal(w, type, bits, is_typed);
  }
  if (type != TYPE_I32 || sign == SIGN_EITHER || sign == expr.sign) return expr;
  return (Expr){.text = wgsl_format(w, "%s(%s)", wgsl_type(w, type, sign), expr.text),
                .sign = sign};
}

Expr wgsl_operand(Writer *w, Value value, Sign sign, bool is_typed) {
  return operand(w, value, sign, false, is_typed);
}

const char *wgsl_text(Writer *w, Value value, Sign sign, bool is_typed) {
  return wgsl_operand(w, value, sign, is_typed).text;
}

// ---- Operators ----

// In parentheses, if it needs them as the left or right operand of an operator of this rank. A
// shift is always enclosed in a relation, since `a < b >> c` would begin a template list.
static const char *enclose(Writer *w, Expr expr, Rank rank, bool is_left) {
  Rank loosest = rank == RANK_SUM        ? RANK_PRODUCT
                 : rank == RANK_RELATION ? RANK_SUM
                 : rank >= RANK_AND      ? RANK_RELATION
                                         : RANK_UNARY;
  bool chains = is_left && expr.rank == rank && rank != RANK_SHIFT && rank != RANK_RELATION;
  return expr.rank <= loosest || chains ? expr.text : wgsl_format(w, "(%s)", expr.text);
}

static Expr infix(Writer *w, Expr left, const char *symbol, Expr right, Rank rank) {
  const char *first = enclose(w, left, rank, true);
  const char *second = enclose(w, right, rank, false);
  const char *text = wgsl_format(w, "%s %s %s", first, symbol, second);
  return (Expr){.text = text, .rank = rank, .sign = left.sign};
}

static Expr prefix(Writer *w, char symbol, Expr expr) {
  bool is_enclosed = expr.rank != RANK_UNARY || expr.text[0] == '-';
  const char *text = wgsl_format(w, is_enclosed ? "%c(%s)" : "%c%s", symbol, expr.text);
  return (Expr){.text = text, .sign = expr.sign};
}

Expr wgsl_negate(Writer *w, Expr condition) {
  if (!condition.opposite) return prefix(w, '!', condition);
  return (Expr){.text = condition.opposite, .rank = RANK_RELATION};
}

static Expr logic(Writer *w, const Inst *inst) {
  Expr left = wgsl_operand(w, inst->operands[0], SIGN_EITHER, true);
  Expr right = wgsl_operand(w, inst->operands[1], SIGN_EITHER, true);
  if (inst->op == OP_ANDI) return infix(w, left, "&&", right, RANK_AND);
  if (inst->op == OP_ORI) return infix(w, left, "||", right, RANK_OR);
  int64_t bits = 0;
  if (!match_constant(w->def, inst->operands[1], &bits) || !bits)
    return infix(w, left, "!=", right, RANK_RELATION);
  Expr negation = wgsl_negate(w, left);
  if (left.rank <= RANK_RELATION) negation.opposite = left.text;
  return negation;
}

static Expr comparison(Writer *w, const Inst *inst) {
  Sign sign = choose_sign(w, wgsl_needed_sign(w, inst), operands_of(inst));
  Expr left = wgsl_operand(w, inst->operands[0], sign, true);
  Expr right = wgsl_operand(w, inst->operands[1], sign, true);
  uint32_t outcomes = inst->op == OP_CMPI ? INTEGER_OUTCOMES[inst->kind] : inst->kind;
  if (wgsl_is_constant(w, inst->operands[0])) {
    Expr literal = left;
    left = right;
    right = literal;
    outcomes = (outcomes & FCMP_OEQ) | (outcomes & FCMP_OGT) << 1 | (outcomes & FCMP_OLT) >> 1;
  }
  Expr result = infix(w, left, RELATIONS[outcomes], right, RANK_RELATION);
  // No relation of floats is the opposite of another: in Dawn even `!=` is false for a NaN.
  if (inst->op == OP_CMPI)
    result.opposite = infix(w, left, RELATIONS[outcomes ^ FCMP_ORD], right, RANK_RELATION).text;
  return result;
}

static Expr arithmetic(Writer *w, const Inst *inst, const Spelling *row) {
  bool is_shift = row->rank == RANK_SHIFT;
  bool is_mask = row->rank >= RANK_BIT_AND;
  Sign sign = choose_sign(w, wgsl_needed_sign(w, inst), (Values){inst->operands, is_shift ? 1 : 2});
  Expr left = operand(w, inst->operands[0], sign, is_mask, !is_shift);
  Expr right = operand(w, inst->operands[1], is_shift ? SIGN_UNSIGNED : sign, is_mask, true);
  const char *symbol = row->text;
  int64_t bits = 0;
  bool by_constant = match_constant(w->def, inst->operands[1], &bits);
  if (by_constant && inst->op == OP_XORI && bits == -1) return prefix(w, '~', left);
  if (by_constant && inst->op == OP_ADDI && bits < 0 && bits > INT32_MIN) {
    symbol = "-";
    right.text = integer_literal(w, (int32_t)-bits, sign, false, true);
  }
  Rank rank = row->rank;
  // Strides read better as products.
  if (by_constant && inst->op == OP_SHLI && bits < 16 && !w->slots[inst->results[0]].is_bits) {
    symbol = "*";
    rank = RANK_PRODUCT;
    right.text = integer_literal(w, 1 << bits, sign, false, true);
  }
  Expr result = infix(w, left, symbol, right, rank);
  bool counts = by_constant && inst->op == OP_ADDI && (bits == 1 || bits == -1);
  result.updated = left.text;
  result.update = counts ? (bits > 0 ? "++" : "--") : wgsl_format(w, " %s= %s", symbol, right.text);
  return result;
}

// ---- Calls ----

static Expr call(Writer *w, const Inst *inst, const char *name) {
  Sign sign = choose_sign(w, wgsl_needed_sign(w, inst), operands_of(inst));
  Text text = {.arena = &w->arena};
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const char *argument = wgsl_text(w, inst->operands[i], sign, true);
    text_format(&text, i ? "%s%s" : "%s(%s", i ? ", " : name, argument);
  }
  text_byte(&text, ')');
  return (Expr){.text = text_string(&text), .sign = sign};
}

// Relations are enclosed, since `a < b, c > d` is a template list.
static Expr selection(Writer *w, const Inst *inst) {
  Values choices = values_after(operands_of(inst), 1);
  Sign sign = choose_sign(w, SIGN_EITHER, choices);
  bool is_logic = type_of(w->def, choices.at[0]) == TYPE_I1;
  const char *texts[2];
  for (uint32_t i = 0; i < 2; i++) {
    Expr choice = wgsl_operand(w, choices.at[i], sign, !wgsl_is_constant(w, choices.at[1 - i]));
    texts[i] = is_logic ? enclose(w, choice, RANK_UNARY, false) : choice.text;
  }
  const char *condition = wgsl_text(w, inst->operands[0], SIGN_EITHER, true);
  const char *text = wgsl_format(w, "select(%s, %s, %s)", texts[1], texts[0], condition);
  return (Expr){.text = text, .sign = sign};
}

// A bitcast between u32 and vec2h would be simpler, but naga cannot read one.
static Expr conversion(Writer *w, const Inst *inst) {
  Value result = inst->results[0];
  Type type = type_of(w->def, result);
  bool is_signed = inst->op == OP_BITCAST ? w->slots[result].lean > 0 : inst->op == OP_FPTOSI;
  Sign sign = is_signed ? SIGN_SIGNED : SIGN_UNSIGNED;
  const char *name = wgsl_type(w, type, sign);
  const char *x = wgsl_text(w, inst->operands[0], wgsl_needed_sign(w, inst), false);
  const char *text = NULL;
  if (inst->op == OP_HALF_FROM_BITS)
    text = wgsl_format(w, type == TYPE_F16 ? "f16(unpack2x16float(%s).x)" : "unpack2x16float(%s).x",
                       x);
  else if (inst->op == OP_HALF_TO_BITS)
    text = wgsl_format(w, "pack2x16float(vec2f(f32(%s), 0))", x);
  else
    text = wgsl_format(w, inst->op == OP_BITCAST ? "bitcast<%s>(%s)" : "%s(%s)", name, x);
  return (Expr){.text = text, .sign = sign};
}

static Expr built_in(Writer *w, const char *name, const Inst *query) {
  return (Expr){.text = wgsl_format(w, "%s.%c", name, "xyz"[query->kind])};
}

Expr wgsl_expression(Writer *w, const Inst *inst) {
  const Spelling *row = spelling_of(inst->op);
  switch (inst->op) {
    case OP_WORKITEM_ID: return built_in(w, "local_id", inst);
    case OP_WORKGROUP_ID: return built_in(w, "group_id", inst);
    case OP_WORKGROUP_COUNT: return built_in(w, "group_count", inst);
    case OP_BUFFER_LENGTH:
      return (Expr){
          .text = wgsl_format(w, "arrayLength(&%s) * %u", w->slots[inst->operands[0]].expr.text,
                              type_bytes(w->arrays[inst->operands[0]].element)),
          .rank = RANK_PRODUCT};
    case OP_CMPI:
    case OP_CMPF: return comparison(w, inst);
    case OP_SELECT: return selection(w, inst);
    case OP_NEGF: return prefix(w, '-', wgsl_operand(w, inst->operands[0], SIGN_EITHER, false));
    default: break;
  }
  if (type_of(w->def, inst->results[0]) == TYPE_I1) return logic(w, inst);
  if (!*row->text) return conversion(w, inst);
  return row->rank == RANK_UNARY ? call(w, inst, row->text) : arithmetic(w, inst, row);
}
