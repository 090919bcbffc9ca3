// linear.c: taking sums apart and putting them together.
#include "ir/linear.h"

// Shared operands make a sum's tree exponential in its depth.
enum { MAX_OPENED_OPS = 32 };

Value split_displacement(const Def *def, Value value, int64_t *displacement) {
  const Inst *sum = match_op(def, value, OP_ADDI);
  if (sum && match_constant(def, sum->operands[1], displacement)) return sum->operands[0];
  *displacement = 0;
  return value;
}

int64_t displacement_of(const Def *def, Value value) {
  int64_t displacement;
  split_displacement(def, value, &displacement);
  return displacement;
}

Value split_factor(const Def *def, Value value, int64_t *factor) {
  const Inst *inst = inst_of(def, value);
  if (inst && (inst->op == OP_MULI || inst->op == OP_SHLI) &&
      match_constant(def, inst->operands[1], factor)) {
    int64_t width = type_bits(type_element(def->module, type_of(def, value)));
    if (inst->op == OP_SHLI) *factor = (int64_t)(UINT64_C(1) << (*factor & (width - 1)));
    return inst->operands[0];
  }
  *factor = 1;
  return value;
}

uint32_t linear_take(Linear *sum, Value value) {
  uint32_t factor = 0;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < sum->count; i++) {
    if (sum->terms[i].value == value) {
      factor = sum->terms[i].factor;
    } else {
      sum->terms[kept++] = sum->terms[i];
    }
  }
  sum->count = kept;
  return factor;
}

// `reserved` terms must still fit after this one.
static void gather(const Def *def, Linear *sum, Term term, uint32_t reserved, int *budget) {
  int64_t number = 0;
  if (match_constant(def, term.value, &number)) {
    sum->constant += (uint32_t)number * term.factor;
    return;
  }
  const Inst *inst = inst_of(def, term.value);
  if (inst && (*budget)-- > 0) {
    Value scaled = split_factor(def, term.value, &number);
    if (scaled != term.value) {
      gather(def, sum, (Term){scaled, term.factor * (uint32_t)number}, reserved, budget);
      return;
    }
    if ((inst->op == OP_ADDI || inst->op == OP_SUBI) && sum->count + reserved + 2 <= MAX_TERMS) {
      uint32_t second = inst->op == OP_ADDI ? term.factor : 0 - term.factor;
      gather(def, sum, (Term){inst->operands[0], term.factor}, reserved + 1, budget);
      gather(def, sum, (Term){inst->operands[1], second}, reserved, budget);
      return;
    }
  }
  term.factor += linear_take(sum, term.value);
  if (term.factor) sum->terms[sum->count++] = term;
}

Linear linear_of(const Def *def, Value value) {
  Linear sum = {0};
  int budget = MAX_OPENED_OPS;
  gather(def, &sum, (Term){value, 1}, 0, &budget);
  return sum;
}

Value build_linear(Builder *b, Linear sum) {
  for (uint32_t i = 1; i < sum.count; i++) {
    Term term = sum.terms[i];
    const ValueInfo *values = b->def->values.at;
    uint32_t at = i;
    for (; at && values[sum.terms[at - 1].value].depth > values[term.value].depth; at--) {
      sum.terms[at] = sum.terms[at - 1];
    }
    sum.terms[at] = term;
  }
  Value total = build_i32(b, sum.constant);
  for (uint32_t i = 0; i < sum.count;) {
    uint32_t depth = b->def->values.at[sum.terms[i].value].depth;
    Value level = build_i32(b, 0);
    for (; i < sum.count && b->def->values.at[sum.terms[i].value].depth == depth; i++) {
      Term term = sum.terms[i];
      bool negative = (int32_t)term.factor < 0;
      Value scaled = build_with(b, OP_MULI, term.value, negative ? 0 - term.factor : term.factor);
      level = build_binary(b, negative ? OP_SUBI : OP_ADDI, level, scaled);
    }
    total = build_binary(b, OP_ADDI, total, level);
  }
  return total;
}
