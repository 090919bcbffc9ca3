// facts.c: interval arithmetic and trailing zeros for each core op.
#include "ir/facts.h"

#include "ir/eval.h"

// Sums and products of such bounds cannot overflow 64 bits.
static bool is_modest(Facts x) { return x.min >= INT32_MIN && x.max <= INT32_MAX; }

static int64_t all_ones_up_to(int64_t bound) {
  return (int64_t)((UINT64_C(1) << bit_length((uint64_t)bound)) - 1);
}

Facts facts_unknown(Type element) {
  if (element == TYPE_I1) return (Facts){.max = 1};
  uint32_t bits = type_is_integer(element) ? type_bits(element) : 64;
  int64_t max = (int64_t)((UINT64_C(1) << (bits - 1)) - 1);
  return (Facts){.min = -max - 1, .max = max, .roots = element == TYPE_BUFFER ? ROOTS_ALL : 0};
}

Facts facts_either(Facts left, Facts right) {
  return (Facts){least(left.min, right.min), most(left.max, right.max),
                 (uint32_t)least(left.zeros, right.zeros), left.roots | right.roots};
}

// The exact results lie in [min, max], and are then wrapped to the type.
static Facts wrapped(Type type, int64_t min, int64_t max, int64_t zeros) {
  Facts facts = facts_unknown(type);
  int64_t low = bits_wrap(type, min);
  int64_t high = bits_wrap(type, max);
  if (low <= high && (uint64_t)high - (uint64_t)low == (uint64_t)max - (uint64_t)min) {
    facts.min = low;
    facts.max = high;
  }
  facts.zeros = (uint32_t)least(zeros, type_bits(type) - 1);
  facts.max = most(facts.min, (int64_t)((uint64_t)facts.max >> facts.zeros << facts.zeros));
  return facts;
}

static Facts only_zeros(Type type, int64_t zeros) {
  Facts all = facts_unknown(type);
  return wrapped(type, all.min, all.max, zeros);
}

static Facts exactly(Type type, int64_t bits) {
  return wrapped(type, bits, bits, trailing_zeros((uint64_t)bits));
}

Facts facts_of_counter(Facts lower, Facts upper, Facts step) {
  int64_t last = most(lower.min, upper.max - 1);
  if (lower.min == lower.max && step.min == step.max && step.min > 0) {
    last -= (last - lower.min) % step.min;
  }
  return wrapped(TYPE_I32, lower.min, last, least(lower.zeros, step.zeros));
}

static Facts product(Type type, Facts x, Facts y) {
  int64_t zeros = x.zeros + y.zeros;
  if (!is_modest(x) || !is_modest(y)) return only_zeros(type, zeros);
  int64_t a = x.min * y.min;
  int64_t b = x.min * y.max;
  int64_t c = x.max * y.min;
  int64_t d = x.max * y.max;
  return wrapped(type, least(least(a, b), least(c, d)), most(most(a, b), most(c, d)), zeros);
}

static Facts sum(Op op, Type type, Facts x, Facts y) {
  const int64_t half = INT64_MAX / 2;
  int64_t zeros = least(x.zeros, y.zeros);
  if (least(x.min, y.min) < -half || most(x.max, y.max) > half) return only_zeros(type, zeros);
  return op == OP_ADDI ? wrapped(type, x.min + y.min, x.max + y.max, zeros)
                       : wrapped(type, x.min - y.max, x.max - y.min, zeros);
}

static int64_t shift_down(int64_t x, int64_t count) { return x < 0 ? ~(~x >> count) : x >> count; }

static Facts shifted(Op op, Type type, Facts x, Facts count) {
  int64_t width = type_bits(type);
  if (count.min < 0 || count.max >= width) count = (Facts){.max = width - 1};
  if (op == OP_SHLI) {
    if (count.max > 30) return only_zeros(type, x.zeros + count.min);
    Facts factor = {INT64_C(1) << count.min, INT64_C(1) << count.max, (uint32_t)count.min, 0};
    return product(type, x, factor);
  }
  int64_t zeros = most(0, x.zeros - count.max);
  if (op == OP_SHRUI && x.min < 0) {
    if (count.min == 0) return only_zeros(type, zeros);
    return wrapped(type, 0, (int64_t)(bits_unsigned(type, -1) >> count.min), zeros);
  }
  return wrapped(type, shift_down(x.min, x.min < 0 ? count.min : count.max),
                 shift_down(x.max, x.max < 0 ? count.max : count.min), zeros);
}

static Facts divided(Op op, Type type, Facts x, Facts y) {
  bool natural = x.min >= 0 && y.min >= 0;
  if ((op == OP_DIVUI || op == OP_DIVSI) && natural) {
    return wrapped(type, x.min / most(y.max, 1), x.max / most(y.min, 1), 0);
  }
  if (op == OP_DIVUI && y.min > 1) {
    return wrapped(type, 0, (int64_t)(bits_unsigned(type, -1) / (uint64_t)y.min), 0);
  }
  if (op == OP_DIVUI || op == OP_DIVSI || y.min < 0) return facts_unknown(type);
  int64_t bound = most(y.max - 1, 0);
  int64_t zeros = least(x.zeros, y.zeros);
  if (natural) return wrapped(type, 0, least(bound, x.max), zeros);
  return wrapped(type, op == OP_REMUI ? 0 : -bound, bound, zeros);
}

static Facts bitwise(Op op, Type type, Facts x, Facts y) {
  if (op == OP_ANDI) {
    int64_t zeros = most(x.zeros, y.zeros);
    if (x.min < 0 && y.min < 0) return only_zeros(type, zeros);
    return wrapped(type, 0, least(x.min < 0 ? y.max : x.max, y.min < 0 ? x.max : y.max), zeros);
  }
  int64_t zeros = least(x.zeros, y.zeros);
  if (x.min < 0 || y.min < 0) return only_zeros(type, zeros);
  return wrapped(type, op == OP_ORI ? most(x.min, y.min) : 0, all_ones_up_to(x.max | y.max), zeros);
}

static Facts extreme(Op op, Type type, Facts x, Facts y) {
  int64_t zeros = least(x.zeros, y.zeros);
  if (op == OP_MINUI && (x.min < 0) != (y.min < 0)) {
    return wrapped(type, 0, x.min < 0 ? y.max : x.max, zeros);
  }
  if ((op == OP_MINUI || op == OP_MAXUI) && (x.min < 0 || y.min < 0)) return facts_either(x, y);
  return op == OP_MINSI || op == OP_MINUI
             ? wrapped(type, least(x.min, y.min), least(x.max, y.max), zeros)
             : wrapped(type, most(x.min, y.min), most(x.max, y.max), zeros);
}

uint32_t possible_orders(int64_t x_min, int64_t x_max, int64_t y_min, int64_t y_max) {
  return (x_min < y_max ? ORDER_LESS : 0) | (x_max > y_min ? ORDER_GREATER : 0) |
         (x_min <= y_max && y_min <= x_max ? ORDER_EQUAL : 0);
}

static Facts compared(Predicate predicate, Facts x, Facts y) {
  if (predicate >= CMP_ULT && (x.min < 0 || y.min < 0)) return facts_unknown(TYPE_I1);
  uint32_t possible = possible_orders(x.min, x.max, y.min, y.max);
  uint32_t holds = predicate_outcomes(predicate);
  return (Facts){.min = !(possible & ~holds), .max = (possible & holds) != 0};
}

static Facts loaded(const Inst *load, Type type) {
  if (!load->immediate) return facts_unknown(type);
  int64_t values = INT64_C(1) << load->immediate;
  int64_t min = load->flags & FLAG_SIGNED ? -values / 2 : 0;
  return wrapped(type, min, min + values - 1, 0);
}

static Facts either_operand(const Def *def, Values operands) {
  Facts facts = facts_of(def, operands.at[0]);
  for (uint32_t i = 1; i < operands.count; i++) {
    facts = facts_either(facts, facts_of(def, operands.at[i]));
  }
  return facts;
}

static Facts workitem_id(const Def *def, uint32_t axis) {
  uint32_t size[3];
  workgroup_size(def, size);
  bool is_sized = attr_find(def->root->attrs, "workgroup_size") != NULL;
  return (Facts){.max = is_sized ? size[axis] - 1 : INT32_MAX};
}

Facts facts_derive(const Def *def, const Inst *inst, Type element) {
  Facts x = facts_of(def, inst->operand_count > 0 ? inst->operands[0] : 0);
  Facts y = facts_of(def, inst->operand_count > 1 ? inst->operands[1] : 0);
  switch (inst->op) {
    case OP_SELECT:
    case OP_VECTOR_SELECT: return either_operand(def, values_after(operands_of(inst), 1));
    case OP_SPLAT:
    case OP_FROM_ELEMENTS:
    case OP_SHUFFLE: return either_operand(def, operands_of(inst));
    case OP_LANE:
    case OP_SLICE: return x;
    default: break;
  }
  if (!type_is_integer(element)) return facts_unknown(element);
  switch (inst->op) {
    case OP_CONSTANT: return exactly(element, inst->immediate);
    case OP_ADDI:
    case OP_SUBI: return sum(inst->op, element, x, y);
    case OP_MULI: return product(element, x, y);
    case OP_SHLI:
    case OP_SHRSI:
    case OP_SHRUI: return shifted(inst->op, element, x, y);
    case OP_DIVSI:
    case OP_DIVUI:
    case OP_REMSI:
    case OP_REMUI: return divided(inst->op, element, x, y);
    case OP_ANDI:
    case OP_ORI:
    case OP_XORI: return bitwise(inst->op, element, x, y);
    case OP_MINSI:
    case OP_MAXSI:
    case OP_MINUI:
    case OP_MAXUI: return extreme(inst->op, element, x, y);
    case OP_CMPI: return compared(inst->kind, x, y);
    case OP_CTLZI:
    case OP_CTTZI:
    case OP_CTPOPI: return (Facts){.max = type_bits(element)};
    case OP_EXTUI:
      if (x.min < 0) {
        Type from = type_element(def->module, type_of(def, inst->operands[0]));
        return wrapped(element, 0, (int64_t)bits_unsigned(from, -1), x.zeros);
      }
      return x;
    case OP_EXTSI:
    case OP_TRUNCI: return wrapped(element, x.min, x.max, x.zeros);
    case OP_HALF_TO_BITS: return (Facts){.max = UINT16_MAX};
    case OP_LOAD: return loaded(inst, element);
    case OP_WORKITEM_ID: return workitem_id(def, inst->kind);
    default: return facts_unknown(element);
  }
}
