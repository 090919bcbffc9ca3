// intervals.c: interval arithmetic whose operands are known only at run time.
#include "vectorize/intervals.h"

#include "base/bits.h"
#include "ir/linear.h"

enum { MAX_DEPTH = 48, MAX_GUARDS = 16, MAX_CONJUNCTS = 4 };

// A value with a wider static range is surely limited by its data, which no test here can see.
static const int64_t widest_static_range = INT64_C(1) << 20;

typedef struct KnownInterval {
  Interval interval;
  uint32_t epoch;
} KnownInterval;

static const Interval unknown = {0};

void intervals_start(Intervals *s, Builder *b, const Def *from) {
  *s = (Intervals){.b = b, .from = from, .epoch = 1};
  s->at_top = arena_array(&b->scratch, Value, from->values.count);
  s->counters = arena_array(&b->scratch, const Inst *, from->values.count);
  s->known = arena_array(&b->scratch, KnownInterval, from->values.count);
}

static void assume(Intervals *s, Value condition, bool truth, int depth) {
  const Inst *inst = inst_of(s->from, condition);
  if (!inst || depth > MAX_CONJUNCTS || s->guards.count >= MAX_GUARDS) return;
  if (inst->op == (truth ? OP_ANDI : OP_ORI)) {
    assume(s, inst->operands[0], truth, depth + 1);
    assume(s, inst->operands[1], truth, depth + 1);
    return;
  }
  if (inst->op != OP_CMPI || type_of(s->from, inst->operands[0]) != TYPE_I32) return;
  Predicate predicate = inst->kind;
  bool is_strict = predicate == CMP_SLT || predicate == CMP_ULT;
  if (!is_strict && predicate != CMP_SLE && predicate != CMP_ULE) return;
  Guard guard = {predicate, inst->operands[0], inst->operands[1]};
  if (!truth) guard = (Guard){is_strict ? predicate + 1 : predicate - 1, guard.right, guard.left};
  list_push(&s->b->scratch, s->guards, guard);
  s->epoch++;
}

void intervals_assume(Intervals *s, Value condition, bool truth) { assume(s, condition, truth, 0); }

void intervals_drop_guards(Intervals *s, uint32_t count) {
  s->epoch += s->guards.count != count;
  s->guards.count = count;
}

static Value wide(Builder *b, int64_t number) { return build_constant(b, TYPE_I64, number); }

static Interval between(Builder *b, Value low, Value high) {
  return (Interval){low, high, build_bool(b, true)};
}

APART static void also(Builder *b, Interval *x, Value condition) {
  x->holds = build_binary(b, OP_ANDI, x->holds, condition);
}

static void each_end(Builder *b, Op op, Interval *x, Value low, Value high) {
  x->low = build_binary(b, op, x->low, low);
  x->high = build_binary(b, op, x->high, high);
}

static Value narrowed(Builder *b, Value end) {
  Facts facts = facts_of(b->def, end);
  if (facts.min >= INT32_MIN && facts.max <= INT32_MAX) return end;
  return build_cast(b, OP_EXTSI, TYPE_I64, build_cast(b, OP_TRUNCI, TYPE_I32, end));
}

// Tests that the interval lies from `floor` to INT32_MAX, and so holds the value itself.
static void make_exact(Builder *b, Interval *x, int64_t floor) {
  if (!x->holds) return;
  also(b, x, build_cmpi(b, CMP_SLE, wide(b, floor), x->low));
  also(b, x, build_cmpi(b, CMP_SLE, x->high, wide(b, INT32_MAX)));
  x->low = narrowed(b, x->low);
  x->high = narrowed(b, x->high);
}

static Interval exact_interval(Intervals *s, Value value, int64_t floor) {
  Interval x = interval_of(s, value);
  make_exact(s->b, &x, floor);
  return x;
}

// Makes sure that the ends stay within `bits`, so that the next i64 op cannot overflow.
static void keep_within(Builder *b, Interval *x, int bits) {
  Facts low = facts_of(b->def, x->low);
  Facts high = facts_of(b->def, x->high);
  int64_t limit = INT64_C(1) << bits;
  if (least(low.min, high.min) < -limit || most(low.max, high.max) >= limit)
    make_exact(b, x, INT32_MIN);
}

static Interval scaled(Builder *b, Interval x, int32_t factor) {
  if (!x.holds) return x;
  keep_within(b, &x, 61 - (int)bit_length((uint64_t)most(factor, -(int64_t)factor)));
  if (factor < 0) x = (Interval){x.high, x.low, x.holds};
  each_end(b, OP_MULI, &x, wide(b, factor), wide(b, factor));
  return x;
}

static Interval divided(Builder *b, Op op, Interval x, Value divisor) {
  Value *ends[] = {&x.low, &x.high};
  for (int i = 0; i < 2; i++) {
    Value quotient = build_binary(b, op, build_cast(b, OP_TRUNCI, TYPE_I32, *ends[i]), divisor);
    *ends[i] = build_cast(b, OP_EXTSI, TYPE_I64, quotient);
  }
  return x;
}

static Interval of_pair(Builder *b, Op op, Interval x, Interval y) {
  if (!x.holds || !y.holds) return unknown;
  bool is_sum = op == OP_ADDI || op == OP_SUBI;
  int64_t floor = op == OP_MULI || op == OP_MINUI || op == OP_MAXUI ? 0 : INT32_MIN;
  is_sum ? keep_within(b, &x, 61) : make_exact(b, &x, floor);
  is_sum ? keep_within(b, &y, 61) : make_exact(b, &y, floor);
  also(b, &x, y.holds);
  if (op == OP_SELECT) {
    x.low = build_binary(b, OP_MINSI, x.low, y.low);
    x.high = build_binary(b, OP_MAXSI, x.high, y.high);
    return x;
  }
  each_end(b, op, &x, op == OP_SUBI ? y.high : y.low, op == OP_SUBI ? y.low : y.high);
  return x;
}

static Interval of_operands(Intervals *s, Op op, const Value *operands) {
  Interval x = interval_of(s, operands[0]);
  return x.holds ? of_pair(s->b, op, x, interval_of(s, operands[1])) : unknown;
}

static Interval of_counter(Intervals *s, const Inst *loop) {
  Builder *b = s->b;
  Interval lower = exact_interval(s, loop->operands[0], INT32_MIN);
  Interval upper = exact_interval(s, loop->operands[1], INT32_MIN);
  if (!lower.holds || !upper.holds) return unknown;
  Interval counter = {lower.low, build_with(b, OP_ADDI, upper.high, -1), lower.holds};
  Value first = s->at_top[loop->operands[0]];
  Value step = s->at_top[loop->operands[2]];
  if (first && step) {
    Value span = build_binary(b, OP_SUBI, build_cast(b, OP_TRUNCI, TYPE_I32, counter.high), first);
    Value unused = build_cast(b, OP_EXTUI, TYPE_I64, build_binary(b, OP_REMUI, span, step));
    counter.high = build_binary(b, OP_SUBI, counter.high, unused);
  }
  also(b, &counter, upper.holds);
  return counter;
}

// x rem y lies below y, and x and y no higher than y.
static Interval up_to(Intervals *s, Value limit, int64_t gap) {
  Interval y = exact_interval(s, limit, gap);
  return y.holds ? (Interval){wide(s->b, 0), build_with(s->b, OP_ADDI, y.high, -gap), y.holds} : y;
}

static Interval of_inst(Intervals *s, const Inst *inst) {
  Builder *b = s->b;
  const Value *operands = inst->operands;
  int64_t factor = 0;
  Value unscaled = split_factor(s->from, inst->results[0], &factor);
  if (unscaled != inst->results[0]) return scaled(b, interval_of(s, unscaled), (int32_t)factor);
  switch (inst->op) {
    case OP_ADDI:
    case OP_SUBI:
    case OP_MULI:
    case OP_MINSI:
    case OP_MAXSI:
    case OP_MINUI:
    case OP_MAXUI: return of_operands(s, inst->op, operands);
    case OP_SELECT: return of_operands(s, OP_SELECT, operands + 1);
    case OP_SHRUI:
    case OP_SHRSI:
    case OP_DIVSI:
    case OP_DIVUI: {
      Interval x = s->at_top[operands[1]] ? exact_interval(s, operands[0], 0) : unknown;
      if (x.holds && inst->op == OP_DIVSI) also(b, &x, exact_interval(s, operands[1], 0).holds);
      return x.holds ? divided(b, inst->op, x, s->at_top[operands[1]]) : unknown;
    }
    case OP_REMUI: return up_to(s, operands[1], 1);
    case OP_REMSI: {
      Interval x = exact_interval(s, operands[0], 0);
      Interval rest = x.holds ? up_to(s, operands[1], 1) : unknown;
      if (!rest.holds) return unknown;
      also(b, &rest, x.holds);
      return rest;
    }
    case OP_ANDI: return up_to(s, operands[1], 0);
    default: return unknown;
  }
}

static Interval unguarded(Intervals *s, Value value) {
  Builder *b = s->b;
  Facts facts = facts_of(s->from, value);
  const Inst *inst = inst_of(s->from, value);
  bool is_narrow = facts.max - facts.min <= widest_static_range;
  Interval x = unknown;
  // Guards on the operands may say more than the static range does.
  if (!is_narrow || s->guards.count) {
    if (s->counters[value]) x = of_counter(s, s->counters[value]);
    if (inst && op_has(inst->op, PURE)) x = of_inst(s, inst);
  }
  return !x.holds && is_narrow ? between(b, wide(b, facts.min), wide(b, facts.max)) : x;
}

// Narrows x by a guard in which `side` is x plus a constant, and `other` stands opposite.
static Interval refine(Intervals *s, Interval x, Predicate predicate, int64_t displacement,
                       Value other, bool is_left) {
  Builder *b = s->b;
  bool is_unsigned = predicate >= CMP_ULT;
  int64_t gap = predicate == CMP_SLT || predicate == CMP_ULT;
  Interval limit = exact_interval(s, other, is_unsigned ? 0 : INT32_MIN);
  if (!limit.holds || (!x.holds && !(is_left && is_unsigned))) return x;
  if (!x.holds) x = between(b, wide(b, -displacement), wide(b, INT32_MAX - displacement));

  Value shift = wide(b, displacement);
  keep_within(b, &x, 61);
  each_end(b, OP_ADDI, &x, shift, shift);
  make_exact(b, &x, is_unsigned && !is_left ? 0 : INT32_MIN);
  also(b, &x, limit.holds);
  if (is_left) {
    x.high = build_binary(b, OP_MINSI, x.high, build_with(b, OP_ADDI, limit.high, -gap));
    if (is_unsigned) x.low = build_with(b, OP_MAXSI, x.low, 0);
  } else {
    x.low = build_binary(b, OP_MAXSI, x.low, build_with(b, OP_ADDI, limit.low, gap));
  }
  each_end(b, OP_SUBI, &x, shift, shift);
  return x;
}

Interval interval_of(Intervals *s, Value value) {
  if (s->at_top[value]) {
    Value same = build_cast(s->b, OP_EXTSI, TYPE_I64, s->at_top[value]);
    return between(s->b, same, same);
  }
  KnownInterval *known = &s->known[value];
  if (known->epoch == s->epoch) return known->interval;
  if (s->depth >= MAX_DEPTH) return unknown;
  s->depth++;
  // Guards can lead back here, and then find what is known so far.
  *known = (KnownInterval){unknown, s->epoch};
  known->interval = unguarded(s, value);
  for (uint32_t i = 0; i < s->guards.count; i++) {
    Guard guard = s->guards.at[i];
    int64_t displacement = 0;
    if (split_displacement(s->from, guard.left, &displacement) == value) {
      known->interval =
          refine(s, known->interval, guard.predicate, displacement, guard.right, true);
    }
    if (split_displacement(s->from, guard.right, &displacement) == value) {
      known->interval =
          refine(s, known->interval, guard.predicate, displacement, guard.left, false);
    }
  }
  s->depth--;
  return known->interval;
}
