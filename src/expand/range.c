// range.c: what is known of a scalar from facts, assumes and enclosing branches.
//
// Unlike Facts, this rests on the source's promises. It only picks providers, resolves extents,
// sizes allocations and narrows indices; it never removes a bounds check.
#include "base/bits.h"
#include "expand/expander.h"
#include "ir/facts.h"

// Only the latest premises are consulted, which keeps a long function linear.
enum { MAX_PREMISES = 64 };

enum { ANY_ORDER = ORDER_LESS | ORDER_EQUAL | ORDER_GREATER };

static bool is_comparison(uint32_t relation) { return relation <= CMP_UGE; }
static bool is_unsigned(uint32_t relation) { return relation >= CMP_ULT && relation <= CMP_UGE; }
static bool is_signed(uint32_t relation) { return relation >= CMP_SLT && relation <= CMP_SGE; }

// ---- Ranges ----

APART static uint64_t gcd(uint64_t a, uint64_t b) { return b ? gcd(b, a % b) : a; }

static uint64_t product_or_larger(uint64_t a, uint64_t b) {
  if (a && b > UINT64_MAX / a) return a > b ? a : b;
  return a * b;
}

void start_probe(Expander *x) {
  x->probe = def_new(x->module, NULL);
  def_add_value(x->probe, TYPE_I64);
  def_add_value(x->probe, TYPE_I64);
}

Range whole_range(void) { return (Range){INT64_MIN, INT64_MAX, 1}; }

static Range exactly(int64_t number) {
  return (Range){number, number, number < 0 ? 0 - (uint64_t)number : (uint64_t)number};
}

static Range from_facts(Facts facts) {
  if (facts.min == facts.max) return exactly(facts.min);
  return (Range){facts.min, facts.max, UINT64_C(1) << (facts.zeros < 63 ? facts.zeros : 63)};
}

static Facts to_facts(Range range) {
  uint32_t zeros = (uint32_t)least(trailing_zeros(range.multiple), 63);
  return (Facts){.min = range.min, .max = range.max, .zeros = zeros};
}

Range range_either(Range left, Range right) {
  return (Range){least(left.min, right.min), most(left.max, right.max),
                 gcd(left.multiple, right.multiple)};
}

// Where the two contradict each other the code is dead or wrong, and the first stands.
APART static void narrow(Range *range, const Range *other) {
  int64_t min = most(range->min, other->min);
  int64_t max = least(range->max, other->max);
  if (min > max) return;
  uint64_t common = gcd(range->multiple, other->multiple);
  uint64_t multiple = common ? product_or_larger(range->multiple / common, other->multiple) : 0;
  *range = min == max ? exactly(min) : (Range){min, max, multiple};
}

Range range_derive(Expander *x, Op op, Type type, Range left, Range right) {
  bool exact = type == TYPE_INDEX;
  if (exact) type = TYPE_I64;
  Value operands[] = {1, 2};
  x->probe->values.at[1] = (ValueInfo){.type = type, .facts = to_facts(left)};
  x->probe->values.at[2] = (ValueInfo){.type = type, .facts = to_facts(right)};
  Inst inst = {.op = op, .operand_count = 2, .operands = operands};
  Range range = from_facts(facts_derive(x->probe, &inst, type));
  // Factors other than 2 do not survive wrapping.
  Range factors = whole_range();
  if (exact && op == OP_MULI) factors.multiple = product_or_larger(left.multiple, right.multiple);
  if (exact && (op == OP_ADDI || op == OP_SUBI)) {
    factors.multiple = gcd(left.multiple, right.multiple);
  }
  narrow(&range, &factors);
  return range;
}

// Narrows `range`, given that it stands in `relation` to `other`.
static void constrain(Range *range, uint32_t relation, const Range *other) {
  Range bound = whole_range();
  if (relation == RELATION_MULTIPLE_OF) {
    if (other->min > 0) bound.multiple = other->multiple;
  } else if (relation == RELATION_POWER_OF_TWO) {
    bound.min = 1;
  } else if (relation == CMP_EQ) {
    bound = *other;
  } else if (relation == CMP_NE) {
    if (other->min != other->max || range->min == range->max) return;
    if (other->min == range->min) bound.min = range->min + 1;
    if (other->min == range->max) bound.max = range->max - 1;
  } else if (is_comparison(relation)) {
    bool below = predicate_outcomes(relation) & ORDER_LESS;
    bool strict = !(predicate_outcomes(relation) & ORDER_EQUAL);
    if (is_unsigned(relation) && (other->min < 0 || (!below && range->min < 0))) return;
    if (is_unsigned(relation)) bound.min = 0;
    if (below) bound.max = other->max - (strict && other->max > INT64_MIN);
    if (!below) bound.min = other->min + (strict && other->min < INT64_MAX);
  }
  narrow(range, &bound);
}

Range range_of(Expander *x, const Bundle *bundle) {
  if (!type_is_integer(core_type(bundle->type))) return whole_range();
  Value part = bundle->parts[0];
  Range range = from_facts(facts_of(x->b.def, part));
  if (bundle->type == TYPE_OFFSET && part_type(x, part) == TYPE_I32 && range.min < 0) {
    range = range.min == range.max ? exactly((uint32_t)range.min)
                                   : (Range){0, UINT32_MAX, range.multiple};
  }
  if (range.min == range.max) return range;
  narrow(&range, &bundle->range);
  const Premise *premise = x->premises;
  for (int seen = 0; premise && seen < MAX_PREMISES; seen++, premise = premise->next) {
    // A branch compared the bits, which as signed are not a large offset's number.
    if (bundle->type == TYPE_OFFSET && is_signed(premise->relation) && range.max > INT32_MAX) {
      continue;
    }
    if (premise->subject == part) constrain(&range, premise->relation, &premise->range);
  }
  return range;
}

bool known_constant(Expander *x, const Bundle *bundle, int64_t *number) {
  if (!bundle) return false;
  Range range = range_of(x, bundle);
  *number = range.min;
  return range.min == range.max;
}

// ---- Judging predicates ----

// An argument of a predicate. A literal has no bundle.
typedef struct Term {
  const Bundle *bundle;
  Value part;
  Range range;
} Term;

// False if one is not a scalar with a value.
static bool read_terms(Expander *x, const Attr *predicate, Term terms[]) {
  for (int i = 0; i < MAX_RELATION_ARGUMENTS; i++) terms[i] = (Term){.range = whole_range()};
  EACH_ATTR (item, predicate->items) {
    if (item->kind == ATTR_VALUE) {
      const Bundle *bundle = bundle_of(x, item->value);
      if (!bundle || !type_is_scalar(bundle->type)) return false;
      *terms++ = (Term){bundle, bundle->parts[0], range_of(x, bundle)};
    } else {
      *terms++ = (Term){.range = exactly(item->integer)};
    }
  }
  return true;
}

static bool concerns(const Premise *premise, const Term *subject, const Term *other) {
  if (premise->subject != subject->part) return false;
  if (premise->relation >= RELATION_POWER_OF_TWO) return true;
  if (other->part && premise->other == other->part) return true;
  return other->range.min == other->range.max && premise->range.min == other->range.min &&
         premise->range.max == other->range.max;
}

// Narrows the possible outcomes of a comparison. For another relation, ORDER_EQUAL means that it
// holds.
static uint32_t consult(const Premise *premise, uint32_t relation, const Term *subject,
                        const Term *other) {
  bool sign_matters = subject->range.min < 0 || other->range.min < 0;
  uint32_t possible = ANY_ORDER;
  for (int seen = 0; premise && seen < MAX_PREMISES; seen++, premise = premise->next) {
    uint32_t known = premise->relation;
    if (!concerns(premise, subject, other)) continue;
    if (!is_comparison(relation) || !is_comparison(known)) {
      bool implied = known == RELATION_FINITE && relation >= RELATION_NOT_NAN;
      if (known == relation || implied) possible &= ORDER_EQUAL;
    } else if (!sign_matters || known <= CMP_NE || relation <= CMP_NE ||
               is_unsigned(known) == is_unsigned(relation)) {
      possible &= predicate_outcomes(known);
    }
  }
  return possible;
}

static uint32_t compare_ranges(uint32_t relation, const Term *subject, const Term *other) {
  if (subject->part == other->part) return ORDER_EQUAL;
  Range a = subject->range;
  Range b = other->range;
  if (is_unsigned(relation) && (a.min < 0 || b.min < 0)) return ANY_ORDER;
  return possible_orders(a.min, a.max, b.min, b.max);
}

static Verdict judge(Expander *x, uint32_t relation, const Term *subject, const Term *other) {
  uint32_t possible = consult(subject->bundle->premises, relation, subject, other) &
                      consult(x->premises, relation, subject, other);
  if (is_comparison(relation)) {
    possible &= compare_ranges(relation, subject, other);
    if (!(possible & predicate_outcomes(relation))) return REFUTED;
    return possible & ~predicate_outcomes(relation) ? UNDECIDED : PROVEN;
  }
  if (relation == RELATION_MULTIPLE_OF && other->range.min == other->range.max &&
      other->range.min > 0 && subject->range.multiple % other->range.multiple == 0) {
    return PROVEN;
  }
  return possible == ORDER_EQUAL ? PROVEN : UNDECIDED;
}

static bool all_constant(const Expander *x, const Term terms[], uint32_t count, int64_t bits[]) {
  for (uint32_t i = 0; i < count; i++) {
    bits[i] = terms[i].range.min;
    if (terms[i].range.min == terms[i].range.max) continue;
    if (!terms[i].part || !match_constant(x->b.def, terms[i].part, &bits[i])) return false;
  }
  return true;
}

Verdict judge_predicate(Expander *x, const Attr *predicate) {
  Term terms[MAX_RELATION_ARGUMENTS];
  int64_t bits[MAX_RELATION_ARGUMENTS];
  if (!read_terms(x, predicate, terms) || !terms[0].bundle) return UNDECIDED;
  Relation relation = relation_of(predicate);
  if (all_constant(x, terms, relation_arity(relation), bits)) {
    return relation_holds(relation, terms[0].bundle->type, bits) ? PROVEN : REFUTED;
  }
  if (relation != RELATION_RANGE) return judge(x, relation, terms, &terms[1]);
  Verdict above = judge(x, CMP_SGE, terms, &terms[1]);
  Verdict below = judge(x, CMP_SLE, terms, &terms[2]);
  return above < below ? above : below;
}

// ---- Learning ----

static void add_premise(Expander *x, const Premise **list, uint32_t relation, Value subject,
                        const Term *other) {
  Premise *premise = NEW_ARRAY(x, Premise, 1);
  *premise = (Premise){relation, subject, other->part, other->range, *list};
  *list = premise;
}

static void promise(Expander *x, Bundle *bundle, uint32_t relation, const Term *other) {
  constrain(&bundle->range, relation, &other->range);
  add_premise(x, &bundle->premises, relation, bundle->parts[0], other);
}

static bool names_value(const Attr *item, Value value) {
  return item && item->kind == ATTR_VALUE && item->value == value;
}

const Bundle *assume_predicates(Expander *x, Value value, const Attr *predicates) {
  const Bundle *old = bundle_of(x, value);
  if (!old || !predicates || !type_is_scalar(old->type)) return old;
  Bundle *bundle = copy_bundle(x, old);
  bundle->range = range_of(x, old);
  EACH_ATTR (predicate, predicates->items) {
    uint32_t relation = relation_of(predicate);
    bool is_subject = names_value(predicate->items, value);
    bool is_other = is_comparison(relation) && names_value(predicate->items->next, value);
    Term terms[MAX_RELATION_ARGUMENTS];
    if (!spend_work(x, 1) || !(is_subject || is_other) || !read_terms(x, predicate, terms))
      continue;
    if (!is_subject) {
      promise(x, bundle, predicate_mirrored(relation), &terms[0]);
    } else if (relation == RELATION_RANGE) {
      promise(x, bundle, CMP_SGE, &terms[1]);
      promise(x, bundle, CMP_SLE, &terms[2]);
    } else {
      promise(x, bundle, relation, &terms[1]);
    }
  }
  settle_width(x, bundle);
  return bundle;
}

static Term term_of_part(const Expander *x, Value part) {
  return (Term){.part = part, .range = from_facts(facts_of(x->b.def, part))};
}

static void assume_comparison(Expander *x, uint32_t relation, Value left, Value right) {
  Term other = term_of_part(x, right);
  add_premise(x, &x->premises, relation, left, &other);
  const Inst *inst = inst_of(x->b.def, left);
  if (relation != CMP_EQ || other.range.multiple != 0 || !inst) return;
  if (inst->op == OP_REMUI || inst->op == OP_REMSI) {
    Term divisor = term_of_part(x, inst->operands[1]);
    add_premise(x, &x->premises, RELATION_MULTIPLE_OF, inst->operands[0], &divisor);
  }
}

static void learn(Expander *x, Value condition, bool truth, uint32_t depth) {
  add_premise(x, &x->premises, CMP_EQ, condition, &(Term){.range = exactly(truth)});
  const Inst *inst = inst_of(x->b.def, condition);
  int64_t flip = 0;
  if (!inst || !depth) return;
  if (inst->op == OP_CMPI) {
    uint32_t relation = truth ? inst->kind : predicate_negated(inst->kind);
    assume_comparison(x, relation, inst->operands[0], inst->operands[1]);
    assume_comparison(x, predicate_mirrored(relation), inst->operands[1], inst->operands[0]);
  } else if (inst->op == (truth ? OP_ANDI : OP_ORI)) {
    learn(x, inst->operands[0], truth, depth - 1);
    learn(x, inst->operands[1], truth, depth - 1);
  } else if (inst->op == OP_XORI && match_constant(x->b.def, inst->operands[1], &flip)) {
    learn(x, inst->operands[0], truth != (flip != 0), depth - 1);
  }
}

void assume_condition(Expander *x, Value condition, bool truth) {
  enum { MAX_CONDITION_DEPTH = 4 };
  learn(x, condition, truth, MAX_CONDITION_DEPTH);
}
