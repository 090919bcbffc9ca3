// launcher.c: the code of an entry's launch functions, which run on the host.
#include <math.h>

#include "expand/expander.h"
#include "ir/eval.h"

// ---- The grid ----

static void set_workgroup_size(Expander *x, const Bundle *const sizes[3]) {
  int64_t limit = x->options->profile->max_invocations;
  int64_t size[3];
  for (int axis = 0; axis < 3; axis++) {
    if (!sizes[axis]) return;
    if (!known_constant(x, sizes[axis], &size[axis]) || size[axis] < 1) {
      expand_error(x, "KERNEL/WORKGROUP_SIZE",
                   "the workgroup size in %c must be a positive constant once config is bound",
                   'x' + axis);
      return;
    }
  }
  if (size[0] > limit || size[1] > limit / size[0] || size[2] > limit / (size[0] * size[1])) {
    expand_error(x, "LIMIT/WORKGROUP_SIZE",
                 "a workgroup of %lld x %lld x %lld is above the target's %lld invocations",
                 (long long)size[0], (long long)size[1], (long long)size[2], (long long)limit);
    return;
  }
  for (int axis = 0; axis < 3; axis++) x->size[axis] = (uint32_t)size[axis];
}

static void check_cluster_size(Expander *x, const Inst *config) {
  EACH_ATTR (item, attr_items(config->attrs, "cluster_size")) {
    const Bundle *size = bundle_of(x, item->value);
    int64_t number = 0;
    if (size && !(known_constant(x, size, &number) && number == 1)) {
      report_unsupported(x, config, " with clusters of several workgroups");
    }
  }
}

Values expand_launch_config(Expander *x, const Block *block) {
  if (!expand_insts(x, block)) return NO_VALUES;
  Bundles in = bundles_of(x, operands_of(block->last));
  set_workgroup_size(x, in.at + 3);
  check_cluster_size(x, block->last);
  Value *counts = NEW_ARRAY(x, Value, 3);
  for (int axis = 0; axis < 3; axis++) {
    if (!in.at[axis]) return NO_VALUES;
    // One that does not fit comes out negative, which the launch refuses.
    Value part = in.at[axis]->parts[0];
    counts[axis] =
        part_type(x, part) == TYPE_I64 && !known_constant(x, in.at[axis], &(int64_t){0})
            ? build_cast(&x->b, OP_TRUNCI, TYPE_I32, build_with(&x->b, OP_MINUI, part, UINT32_MAX))
            : narrow_part(x, in.at[axis]);
  }
  return (Values){counts, 3};
}

// ---- Predicates ----

// By its bits, so that the launcher needs no arithmetic on narrow floats.
static Value test_float(Expander *x, Relation relation, const Bundle *subject) {
  Builder *b = &x->b;
  Type type = subject->type;
  uint32_t width = type_bits(type);
  Value bits = part_bits(x, subject->parts[0], TYPE_I64, false);
  Value magnitude = build_with(b, OP_ANDI, bits, INT64_MAX >> (64 - width));
  // A type without infinity gives its largest number here.
  Value top = build_constant(b, TYPE_I64, bits_from_double(type, INFINITY));
  bool has_infinity = type != TYPE_F8E4M3;
  if (relation == RELATION_NOT_INF) {
    return has_infinity ? build_cmpi(b, CMP_NE, magnitude, top) : build_bool(b, true);
  }
  bool strict = relation == RELATION_FINITE && has_infinity;
  return build_cmpi(b, strict ? CMP_SLT : CMP_SLE, magnitude, top);
}

static Value test_integers(Expander *x, Relation relation, const Value terms[]) {
  Builder *b = &x->b;
  Value zero = build_constant(b, TYPE_I64, 0);
  Value first = 0;
  Value second = 0;
  if (relation == RELATION_RANGE) {
    first = build_cmpi(b, CMP_SGE, terms[0], terms[1]);
    second = build_cmpi(b, CMP_SLE, terms[0], terms[2]);
  } else if (relation == RELATION_MULTIPLE_OF) {
    first = build_cmpi(b, CMP_SGT, terms[1], zero);
    second = build_cmpi(b, CMP_EQ, build_binary(b, OP_REMSI, terms[0], terms[1]), zero);
  } else if (relation == RELATION_POWER_OF_TWO) {
    first = build_cmpi(b, CMP_SGT, terms[0], zero);
    Value rest = build_binary(b, OP_ANDI, terms[0], build_with(b, OP_SUBI, terms[0], 1));
    second = build_cmpi(b, CMP_EQ, rest, zero);
  } else {
    return build_cmpi(b, (Predicate)relation, terms[0], terms[1]);
  }
  return build_binary(b, OP_ANDI, first, second);
}

// A predicate on a result is a promise of the entry's own, and passes.
Value test_predicate(Expander *x, const Attr *predicate) {
  Relation relation = relation_of(predicate);
  bool is_unsigned = (int)relation >= CMP_ULT && (int)relation <= CMP_UGE;
  Value terms[MAX_RELATION_ARGUMENTS] = {0};
  Value *term = terms;
  EACH_ATTR (item, predicate->items) {
    if (item->kind != ATTR_VALUE) {
      *term++ = build_constant(&x->b, TYPE_I64, item->integer);
      continue;
    }
    const Bundle *bundle = bundle_of(x, item->value);
    if (!bundle || !type_is_scalar(bundle->type)) return build_bool(&x->b, true);
    if (type_is_float(bundle->type)) return test_float(x, relation, bundle);
    bool zero_extend = is_unsigned && bundle->type != TYPE_INDEX;
    *term++ =
        zero_extend ? resize_integer(x, bundle->parts[0], TYPE_I64, false) : wide_part(x, bundle);
  }
  return test_integers(x, relation, terms);
}

Value build_first_failure(Expander *x, const Attr *predicates) {
  Builder *b = &x->b;
  Value none = build_i32(b, 0);
  Value failure = none;
  int64_t number = 0;
  EACH_ATTR (predicate, predicates->items) {
    Value holds = test_predicate(x, predicate);
    Value own = build_select(b, holds, none, build_i32(b, ++number));
    failure = build_select(b, build_cmpi(b, CMP_EQ, failure, none), own, failure);
  }
  return failure;
}
