// join.c: carrying bundles through the results and parameters of core constructs.
#include "expand/expander.h"

typedef struct Joined {
  const Bundle *first;  // NULL if it had failed, and then this item has no parts
  Value *constants;     // by part: the constant that every arrival has given, or 0
  Range range;
  const Matrix *matrix;  // if it is cooperative, a variable that each arrival sets
  bool failed;
} Joined;

static bool same_constant(const Expander *x, Value left, Value right) {
  int64_t a = 0;
  int64_t b = 0;
  return left && match_constant(x->b.def, left, &a) && match_constant(x->b.def, right, &b) &&
         a == b;
}

static bool can_meet(Expander *x, const Bundle *first, const Bundle *bundle) {
  TypeKind kind = info_of(x, first)->kind;
  if (kind == TYPE_VECTOR && first->type != bundle->type) {
    expand_error(x, "TYPE/DYNAMIC_VECTOR", "one path gives %s here, and another %s",
                 describe_type(x, first->type), describe_type(x, bundle->type));
    return false;
  }
  if (!attrs_equal(first->spec, bundle->spec)) {
    expand_error(
        x, "UNSUPPORTED/ENCODING",
        "different schemas or transforms meet here; only a layout may be chosen at run time");
    return false;
  }
  return true;
}

static void start_join(Expander *x, Join *join, Bundles bundles) {
  join->reached = true;
  join->count = bundles.count;
  join->items = NEW_ARRAY(x, Joined, bundles.count);
  for (uint32_t i = 0; i < bundles.count; i++) {
    const Bundle *first = bundles.at[i];
    if (!first) continue;
    Joined *item = &join->items[i];
    *item = (Joined){first, NEW_ARRAY(x, Value, first->count), range_of(x, first), first->matrix,
                     false};
    if (is_cooperative(first)) item->matrix = new_matrix_variable(x, first->matrix);
    for (uint32_t k = 0; k < first->count; k++) item->constants[k] = first->parts[k];
  }
}

static Value arriving_part(Expander *x, const Joined *item, const Bundle *bundle, uint32_t k) {
  Type type = part_type(x, item->first->parts[k]);
  if (!bundle) return build_zero(&x->b, type);
  if (type == part_type(x, bundle->parts[k])) return bundle->parts[k];
  return type == TYPE_I64 ? wide_part(x, bundle) : narrow_part(x, bundle);
}

// Zeros stand in where `bundles` is empty or has failed.
static Values flatten(Expander *x, const Join *join, Bundles bundles) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < join->count; i++) {
    if (join->items[i].first) count += join->items[i].first->count;
  }
  Value *parts = NEW_ARRAY(x, Value, count);
  Value *next = parts;
  for (uint32_t i = 0; i < join->count; i++) {
    Joined *item = &join->items[i];
    const Bundle *bundle = i < bundles.count && !item->failed ? bundles.at[i] : NULL;
    for (uint32_t k = 0; item->first && k < item->first->count; k++, next++) {
      *next = arriving_part(x, item, bundle, k);
      if (bundle && !same_constant(x, item->constants[k], *next)) item->constants[k] = 0;
    }
  }
  return (Values){parts, count};
}

Values join_arrive(Expander *x, Join *join, Bundles bundles) {
  if (!join->reached) start_join(x, join, bundles);
  for (uint32_t i = 0; i < join->count; i++) {
    Joined *item = &join->items[i];
    const Bundle *bundle = i < bundles.count ? bundles.at[i] : NULL;
    if (item->first && bundle && can_meet(x, item->first, bundle)) {
      item->range = range_either(item->range, range_of(x, bundle));
      if (is_cooperative(item->first)) {
        assign_matrix(x, item->matrix, bundle);
      } else if (is_cooperative(bundle)) {
        emulate_fragments(x);
      }
    } else {
      item->failed = true;
    }
  }
  return flatten(x, join, bundles);
}

const Bundle **joined_array(Expander *x, const Join *join, const Value *parts) {
  const Bundle **bundles = NEW_ARRAY(x, const Bundle *, join->count);
  for (uint32_t i = 0; i < join->count; i++) {
    const Joined *item = &join->items[i];
    if (!item->first) continue;
    uint32_t count = item->first->count;
    Bundle *bundle = NEW_ARRAY(x, Bundle, 1);
    *bundle = (Bundle){.type = item->first->type,
                       .count = count,
                       .parts = NEW_ARRAY(x, Value, count),
                       .range = join->is_loop ? whole_range() : item->range,
                       .spec = item->first->spec,
                       .matrix = item->matrix};
    for (uint32_t k = 0; k < count; k++) {
      bundle->parts[k] = item->constants[k] && !join->is_loop ? item->constants[k] : parts[k];
    }
    parts += count;
    if (is_cooperative(bundle)) {
      // The next arrival must not change it.
      const Matrix *copy = new_matrix_variable(x, item->matrix);
      assign_matrix(x, copy, bundle);
      bundle->matrix = copy;
    }
    if (!item->failed) bundles[i] = bundle;
  }
  return bundles;
}

// An index that is not picked need not fit, so the first arrival leaves room for both.
static Bundles as_wide_as(Expander *x, Bundles bundles, Bundles others) {
  Bundles wider = {NEW_ARRAY(x, const Bundle *, bundles.count), bundles.count};
  for (uint32_t i = 0; i < bundles.count; i++) {
    const Bundle *bundle = wider.at[i] = bundles.at[i];
    if (!bundle || !others.at[i] || !type_is_address(bundle->type) ||
        part_type(x, others.at[i]->parts[0]) != TYPE_I64) {
      continue;
    }
    Bundle *wide = new_bundle(x, bundle->type);
    wide->parts[0] = wide_part(x, bundle);
    wide->range = range_of(x, bundle);
    wider.at[i] = wide;
  }
  return wider;
}

Bundles select_bundles(Expander *x, Value condition, Bundles if_true, Bundles if_false) {
  int64_t truth = 0;
  if (match_constant(x->b.def, condition, &truth)) return truth ? if_true : if_false;
  for (uint32_t i = 0; i < if_true.count; i++) {
    if (is_cooperative(if_true.at[i])) emulate_fragments(x);
  }
  Join join = {0};
  Values yes = join_arrive(x, &join, as_wide_as(x, if_true, if_false));
  Values no = join_arrive(x, &join, if_false);
  Value *parts = NEW_ARRAY(x, Value, yes.count);
  for (uint32_t k = 0; k < yes.count; k++) {
    bool same = yes.at[k] == no.at[k];
    parts[k] = same ? yes.at[k] : build_select(&x->b, condition, yes.at[k], no.at[k]);
  }
  return join_leave(x, &join, (Values){parts, yes.count});
}

void open_join_scope(Expander *x, Join *join) {
  join->label = build_scope(&x->b);
  join->depth = x->b.open.count;
}

void jump_to_join(Expander *x, Join *join, Value condition, Bundles bundles) {
  Values parts = join_arrive(x, join, bundles);
  int64_t truth = 0;
  if (x->b.open.count == join->depth && match_constant(x->b.def, condition, &truth) && truth) {
    join->falls = true;
    join->last = parts;
    x->left = true;
  } else {
    build_break(&x->b, join->label, condition, parts);
  }
}

Values close_join_scope(Expander *x, Join *join) {
  x->left = false;
  return build_end(&x->b, join->falls ? join->last : flatten(x, join, (Bundles){0}));
}
