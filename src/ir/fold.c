// fold.c: simplification of an instruction before it is built.
//
// A rule keeps the type and only moves toward a normal form, so folding ends. In that form a
// constant operand stands last, a constant term is the last thing added, which turns neighbouring
// addresses into one base and displacements, and integer comparisons look only for "less".
#include "ir/fold.h"

#include "base/bits.h"
#include "ir/eval.h"
#include "ir/linear.h"

enum { MAX_FOLDED_LANES = 16 };

static Type element_of(const Builder *b, Value value) {
  return type_element(b->module, type_of(b->def, value));
}

static bool is_constant(const Builder *b, Value value, int64_t wanted) {
  int64_t bits = 0;
  return match_constant(b->def, value, &bits) && bits == bits_wrap(element_of(b, value), wanted);
}

static bool constant_lane(const Def *def, Value value, uint32_t lane, int64_t *bits) {
  const Inst *elements = match_op(def, value, OP_FROM_ELEMENTS);
  return match_constant(def, elements ? elements->operands[lane] : value, bits);
}

Value fold_constants(Builder *b, const Inst *inst, Type type) {
  int64_t bits[3] = {0};
  if (inst->op == OP_SELECT || inst->op == OP_VECTOR_SELECT) {
    return match_constant(b->def, inst->operands[0], bits) ? inst->operands[bits[0] ? 1 : 2] : 0;
  }
  bool is_math = op_has(inst->op, MATH);
  if (!op_has(inst->op, LANEWISE) || (is_math && !b->folds_math)) return 0;
  if (!constant_lane(b->def, inst->operands[0], 0, bits)) return 0;

  const TypeInfo *info = type_info(b->module, type);
  uint32_t count = info->rank ? (uint32_t)info->dims[0].extent : 1;
  if (count > MAX_FOLDED_LANES) return 0;
  Type from = element_of(b, inst->operands[inst->operand_count - 1]);
  Type to = type_element(b->module, type);
  Value lanes[MAX_FOLDED_LANES] = {0};
  for (uint32_t lane = 0; lane < count; lane++) {
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      if (!constant_lane(b->def, inst->operands[i], lane, &bits[i])) return 0;
    }
    lanes[lane] = build_constant(
        b, to,
        is_math ? bits_from_double(to, eval_math(inst->op, bits_to_double(to, bits[0]),
                                                 bits_to_double(to, bits[1])))
                : eval_op(inst->op, inst->kind, from, to, bits));
  }
  return info->rank ? build_elements(b, type, (Values){lanes, count}) : lanes[0];
}

static int64_t wrapping_sum(int64_t x, int64_t y) { return (int64_t)((uint64_t)x + (uint64_t)y); }
static int64_t wrapping_product(int64_t x, int64_t y) {
  return (int64_t)((uint64_t)x * (uint64_t)y);
}

static Value fold_add(Builder *b, Value x, Value y) {
  int64_t first = 0;
  int64_t second = 0;
  Value x_rest = split_displacement(b->def, x, &first);
  if (match_constant(b->def, y, &second)) {
    if (!second) return x;
    return first ? build_with(b, OP_ADDI, x_rest, wrapping_sum(first, second)) : 0;
  }
  Value y_rest = split_displacement(b->def, y, &second);
  if (first || second) {
    Value rest = build_binary(b, OP_ADDI, x_rest, y_rest);
    return build_with(b, OP_ADDI, rest, wrapping_sum(first, second));
  }
  const Inst *difference = match_op(b->def, x, OP_SUBI);
  return difference && difference->operands[1] == y ? difference->operands[0] : 0;
}

static Value fold_subtract(Builder *b, Value x, Value y) {
  int64_t first = 0;
  int64_t second = 0;
  if (x == y) return build_constant(b, type_of(b->def, x), 0);
  if (match_constant(b->def, y, &second)) {
    return build_with(b, OP_ADDI, x, wrapping_product(second, -1));
  }
  Value x_rest = split_displacement(b->def, x, &first);
  Value y_rest = split_displacement(b->def, y, &second);
  if (first || second) {
    Value rest = build_binary(b, OP_SUBI, x_rest, y_rest);
    return build_with(b, OP_ADDI, rest, wrapping_sum(first, wrapping_product(second, -1)));
  }
  const Inst *sum = match_op(b->def, x, OP_ADDI);
  if (sum && sum->operands[0] == y) return sum->operands[1];
  return sum && sum->operands[1] == y ? sum->operands[0] : 0;
}

// x times a constant, written as a multiply or as a shift.
static Value fold_scale(Builder *b, Op op, Value x, int64_t factor) {
  int64_t inner = 0;
  if (factor == 1) return x;
  Value rest = split_displacement(b->def, x, &inner);
  if (inner) {
    Value scaled = build_with(b, OP_MULI, rest, factor);
    return build_with(b, OP_ADDI, scaled, wrapping_product(inner, factor));
  }
  rest = split_factor(b->def, x, &inner);
  if (rest != x) return build_with(b, OP_MULI, rest, wrapping_product(inner, factor));
  if (op == OP_MULI && is_power_of_two(factor)) {
    return build_with(b, OP_SHLI, x, trailing_zeros((uint64_t)factor));
  }
  return 0;
}

// Splits x into a multiple of 2^bits, which it gives, and the other term.
static Value aligned_term(const Builder *b, Value x, uint32_t bits, Value *other) {
  const Inst *sum = match_op(b->def, x, OP_ADDI);
  for (int i = 0; sum && i < 2; i++) {
    *other = sum->operands[1 - i];
    if (facts_of(b->def, sum->operands[i]).zeros >= bits) return sum->operands[i];
  }
  return 0;
}

static Value fold_shift(Builder *b, Op op, Value x, Value y) {
  int64_t width = type_bits(element_of(b, x));
  int64_t count = 0;
  int64_t inner = 0;
  if (op == OP_SHRSI && facts_of(b->def, x).min >= 0) return build_binary(b, OP_SHRUI, x, y);
  if (!match_constant(b->def, y, &count)) return 0;
  if (count < 0 || count >= width) return build_with(b, op, x, count & (width - 1));
  if (op == OP_SHLI) return fold_scale(b, op, x, (int64_t)(UINT64_C(1) << count));
  if (count == 0) return x;

  const Inst *shift = match_op(b->def, x, op);
  if (shift && match_constant(b->def, shift->operands[1], &inner) && inner + count < width) {
    return build_with(b, op, shift->operands[0], inner + count);
  }
  // A term that only fills the other's low zero bits is shifted out.
  const Inst *sum = match_op(b->def, x, OP_ADDI);
  for (int i = 0; sum && i < 2; i++) {
    Facts low = facts_of(b->def, sum->operands[1 - i]);
    if (low.min >= 0 && low.max >> least(count, facts_of(b->def, sum->operands[i]).zeros) == 0)
      return build_binary(b, op, sum->operands[i], y);
  }
  return 0;
}

static Value fold_divide(Builder *b, Op op, Value x, Value y) {
  Facts dividend = facts_of(b->def, x);
  Facts divisor = facts_of(b->def, y);
  if (is_constant(b, y, 0)) return op == OP_DIVSI || op == OP_DIVUI ? x : y;
  if (op == OP_DIVSI || op == OP_REMSI) {
    if (op == OP_DIVSI && is_constant(b, y, 1)) return x;
    if (dividend.min < 0 || divisor.min < 0) return 0;
    return build_binary(b, op == OP_DIVSI ? OP_DIVUI : OP_REMUI, x, y);
  }
  if (op == OP_REMUI && dividend.min >= 0 && dividend.max < divisor.min) return x;
  if (divisor.min != divisor.max || !is_power_of_two(divisor.min)) return 0;
  return op == OP_DIVUI ? build_with(b, OP_SHRUI, x, trailing_zeros((uint64_t)divisor.min))
                        : build_with(b, OP_ANDI, x, divisor.min - 1);
}

static Value fold_mask(Builder *b, Value x, int64_t mask) {
  Facts facts = facts_of(b->def, x);
  uint64_t possible = facts.min < 0 ? UINT64_MAX : (UINT64_C(1) << bit_length(facts.max)) - 1;
  possible = bits_unsigned(element_of(b, x), (int64_t)(possible >> facts.zeros << facts.zeros));
  if ((possible & ~(uint64_t)mask) == 0) return x;
  if ((possible & (uint64_t)mask) == 0) return build_constant(b, type_of(b->def, x), 0);
  Value low = 0;
  if (mask > 0 && aligned_term(b, x, bit_length((uint64_t)mask), &low)) {
    return build_with(b, OP_ANDI, low, mask);
  }
  return 0;
}

static Value fold_not(Builder *b, Value x) {
  const Inst *test = match_op(b->def, x, OP_CMPI);
  return test ? build_cmpi(b, predicate_negated(test->kind), test->operands[0], test->operands[1])
              : 0;
}

static Value fold_bitwise(Builder *b, Op op, Value x, Value y) {
  int64_t bits = 0;
  int64_t inner = 0;
  if (x == y) return op == OP_XORI ? build_constant(b, type_of(b->def, x), 0) : x;
  if (!match_constant(b->def, y, &bits)) return 0;
  const Inst *same = match_op(b->def, x, op);
  if (same && match_constant(b->def, same->operands[1], &inner)) {
    return build_binary(b, op, same->operands[0], build_binary(b, op, same->operands[1], y));
  }
  if (op == OP_ANDI) return fold_mask(b, x, bits);
  if (!bits) return x;
  if (!is_constant(b, y, -1)) return 0;
  return op == OP_ORI ? y : fold_not(b, x);
}

static Value fold_extreme(const Builder *b, Op op, Value x, Value y) {
  Facts left = facts_of(b->def, x);
  Facts right = facts_of(b->def, y);
  bool wants_least = op == OP_MINSI || op == OP_MINUI;
  if (x == y) return x;
  if ((op == OP_MINUI || op == OP_MAXUI) && (left.min < 0 || right.min < 0)) return 0;
  if (left.max <= right.min) return wants_least ? x : y;
  if (right.max <= left.min) return wants_least ? y : x;
  return 0;
}

static Value fold_compare(Builder *b, Predicate predicate, Value x, Value y, Type type) {
  int64_t bits = 0;
  bool is_equality = predicate == CMP_EQ || predicate == CMP_NE;
  uint32_t outcomes = predicate_outcomes(predicate);
  if (!is_equality && outcomes & ORDER_GREATER)
    return build_cmpi(b, predicate_mirrored(predicate), y, x);
  if (x == y) return build_constant(b, type, outcomes & ORDER_EQUAL);
  if (is_equality && match_constant(b->def, x, &bits)) return build_cmpi(b, predicate, y, x);

  // A condition that was widened to an integer and is tested again.
  const Inst *select = match_op(b->def, x, OP_SELECT);
  if (!select || !is_equality || type != TYPE_I1 || !match_constant(b->def, y, &bits) ||
      !match_constant(b->def, select->operands[1], &bits) ||
      !match_constant(b->def, select->operands[2], &bits)) {
    return 0;
  }
  return build_select(b, select->operands[0], build_cmpi(b, predicate, select->operands[1], y),
                      build_cmpi(b, predicate, select->operands[2], y));
}

static Value fold_select(Builder *b, Value condition, Value x, Value y) {
  if (x == y) return x;
  const Inst *negation = match_op(b->def, condition, OP_XORI);
  if (negation && is_constant(b, negation->operands[1], 1)) {
    return build_select(b, negation->operands[0], y, x);
  }
  if (type_of(b->def, x) != type_of(b->def, condition)) return 0;
  if (x == condition || is_constant(b, x, 1)) return build_binary(b, OP_ORI, condition, y);
  if (y == condition || is_constant(b, y, 0)) return build_binary(b, OP_ANDI, condition, x);
  if (is_constant(b, x, 0)) return build_binary(b, OP_ANDI, build_not(b, condition), y);
  if (is_constant(b, y, 1)) return build_binary(b, OP_ORI, build_not(b, condition), x);
  return 0;
}

static bool has_exact_inverse(Type type, double real) {
  uint64_t fraction = (uint64_t)bits_from_double(TYPE_F64, real) << 12;
  return fraction == 0 && bits_to_double(type, bits_from_double(type, 1 / real)) * real == 1;
}

static Value fold_float(Builder *b, const Inst *inst, Value x, Value y) {
  Type element = element_of(b, x);
  int64_t bits = 0;
  if (!match_constant(b->def, y, &bits)) return 0;
  double real = bits_to_double(element, bits);
  if (inst->op == OP_ADDF || inst->op == OP_SUBF) {
    bool keeps_sign_of_zero = (bits != 0) == (inst->op == OP_ADDF);
    return real == 0 && (keeps_sign_of_zero || inst->flags & FLAG_NSZ) ? x : 0;
  }
  if (real == 1) return x;
  // A sum needs no register for the constant.
  if (inst->op == OP_MULF && real == 2) {
    return build(b, LIKE(OP_ADDF, .flags = inst->flags), type_of(b->def, x), VALUES(x, x));
  }
  if (inst->op != OP_DIVF || real == 0) return 0;
  bool may_round = inst->flags & FLAG_ARCP && type_bits(element) >= 32 && real * real > 1e-60 &&
                   real * real < 1e60;
  if (!may_round && !has_exact_inverse(element, real)) return 0;
  Type type = type_of(b->def, x);
  return build(b, LIKE(OP_MULF, .flags = inst->flags), type,
               VALUES(x, build_float(b, type, 1 / real)));
}

static Value fold_cast(Builder *b, Op op, Value x, Type type) {
  const Inst *inner = inst_of(b->def, x);
  if (!inner || inner->operand_count != 1) return 0;
  Value original = inner->operands[0];
  bool returns = type_of(b->def, original) == type;
  if (op == inner->op && op != OP_FPTRUNC) {
    return build_cast(b, op, type_element(b->module, type), original);
  }
  if (op == OP_TRUNCI && (inner->op == OP_EXTSI || inner->op == OP_EXTUI)) {
    return returns ? original : 0;
  }
  return op == OP_FPTRUNC && inner->op == OP_EXTF && returns ? original : 0;
}

static Value fold_half(Builder *b, Op op, Value x, Type type) {
  int64_t bits = 0;
  if (match_constant(b->def, x, &bits)) {
    if (op == OP_HALF_TO_BITS) return build_i32(b, bits);
    return build_cast(b, OP_EXTF, type, build_constant(b, TYPE_F16, bits));
  }
  const Inst *inner = match_op(b->def, x, OP_HALF_TO_BITS);
  return inner ? build_cast(b, OP_EXTF, type, inner->operands[0]) : 0;
}

static Value fold_lane(Builder *b, Value vector, uint32_t lane) {
  const Inst *made = inst_of(b->def, vector);
  if (made && made->op == OP_SPLAT) return made->operands[0];
  return made && made->op == OP_FROM_ELEMENTS ? made->operands[lane] : 0;
}

static Value fold_elements(Builder *b, Values lanes, Type type) {
  const Inst *first = match_op(b->def, lanes.at[0], OP_LANE);
  bool all_equal = true;
  bool reassembles = first && type_of(b->def, first->operands[0]) == type;
  for (uint32_t i = 0; i < lanes.count; i++) {
    const Inst *lane = match_op(b->def, lanes.at[i], OP_LANE);
    all_equal &= lanes.at[i] == lanes.at[0];
    reassembles =
        reassembles && lane && lane->operands[0] == first->operands[0] && lane->immediate == i;
  }
  if (all_equal) return build_splat(b, type, lanes.at[0]);
  return reassembles ? first->operands[0] : 0;
}

static Value fold_vote(Builder *b, Op op, Value mask) {
  const Inst *made = inst_of(b->def, mask);
  if (made && made->op == OP_SPLAT) return made->operands[0];
  if (!made || made->op != OP_FROM_ELEMENTS) return 0;
  Value vote = made->operands[0];
  for (uint32_t i = 1; i < made->operand_count; i++) {
    vote = build_binary(b, op == OP_ANY_LANE ? OP_ORI : OP_ANDI, vote, made->operands[i]);
  }
  return vote;
}

Value fold_identities(Builder *b, const Inst *inst, Type type) {
  if (!inst->operand_count) return 0;
  Op op = inst->op;
  Value x = inst->operands[0];
  Value y = inst->operand_count > 1 ? inst->operands[1] : 0;
  int64_t bits = 0;
  if (op_has(op, COMMUTES) && match_constant(b->def, x, &bits)) {
    return build(b, inst, type, VALUES(y, x));
  }
  const Inst *inner = inst_of(b->def, x);
  switch (op) {
    case OP_ADDI: return fold_add(b, x, y);
    case OP_SUBI: return fold_subtract(b, x, y);
    case OP_MULI:
      if (!match_constant(b->def, y, &bits)) return 0;
      return bits ? fold_scale(b, op, x, bits) : y;
    case OP_SHLI:
    case OP_SHRSI:
    case OP_SHRUI: return fold_shift(b, op, x, y);
    case OP_DIVSI:
    case OP_DIVUI:
    case OP_REMSI:
    case OP_REMUI: return fold_divide(b, op, x, y);
    case OP_ANDI:
    case OP_ORI:
    case OP_XORI: return fold_bitwise(b, op, x, y);
    case OP_MINSI:
    case OP_MAXSI:
    case OP_MINUI:
    case OP_MAXUI: return fold_extreme(b, op, x, y);
    case OP_CMPI: return fold_compare(b, inst->kind, x, y, type);
    case OP_SELECT:
    case OP_VECTOR_SELECT: return fold_select(b, x, y, inst->operands[2]);
    case OP_ADDF:
    case OP_SUBF:
    case OP_MULF:
    case OP_DIVF: return fold_float(b, inst, x, y);
    case OP_NEGF: return inner && inner->op == OP_NEGF ? inner->operands[0] : 0;
    case OP_EXTSI:
    case OP_EXTUI:
    case OP_TRUNCI:
    case OP_EXTF:
    case OP_FPTRUNC:
    case OP_BITCAST: return fold_cast(b, op, x, type);
    case OP_HALF_FROM_BITS:
    case OP_HALF_TO_BITS: return fold_half(b, op, x, type);
    case OP_LANE: return fold_lane(b, x, (uint32_t)inst->immediate);
    case OP_FROM_ELEMENTS: return fold_elements(b, operands_of(inst), type);
    case OP_ANY_LANE:
    case OP_ALL_LANES: return fold_vote(b, op, x);
    case OP_BUFFER_LENGTH:
      if (inner && inner->op == OP_ALLOCATE) return build_i32(b, inner->immediate);
      return inner && inner->op == OP_SLICE ? inner->operands[2] : 0;
    default: return 0;
  }
}
