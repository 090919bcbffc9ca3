// control.c: structured control flow. A constant condition expands only the branch that it takes.
#include "base/bits.h"
#include "expand/expander.h"

static Bundles skip_bundles(Bundles bundles, uint32_t skipped) {
  return (Bundles){bundles.at + skipped, bundles.count - skipped};
}

// Gives the operands of the region's terminator, all failed if that is not reached.
static Bundles expand_region(Expander *x, const Block *block) {
  const Premise *premises = x->premises;
  bool reached = expand_insts(x, block);
  x->premises = premises;
  uint32_t count = block->last->operand_count;
  if (reached) return bundles_of(x, operands_of(block->last));
  return (Bundles){NEW_ARRAY(x, const Bundle *, count), count};
}

// The same, of a region that runs when `condition` is `truth`. A condition of 0 has failed.
static Bundles expand_guarded(Expander *x, const Block *block, Value condition, bool truth) {
  const Premise *premises = x->premises;
  if (condition) assume_condition(x, condition, truth);
  x->doubts += !condition;
  Bundles yielded = expand_region(x, block);
  x->doubts -= !condition;
  x->premises = premises;
  return yielded;
}

Value condition_part(Expander *x, const Bundle *condition) {
  int64_t truth = 0;
  if (!condition) return 0;
  return known_constant(x, condition, &truth) ? build_bool(&x->b, truth) : condition->parts[0];
}

static void expand_if(Expander *x, const Inst *inst) {
  Value condition = condition_part(x, bundle_of(x, inst->operands[0]));
  int64_t truth = 0;
  if (condition && match_constant(x->b.def, condition, &truth)) {
    bind_bundles(x, results_of(inst), expand_region(x, inst->regions[truth ? 0 : 1]));
    return;
  }
  Join join = {0};
  build_if(&x->b, or_false(x, condition));
  build_else(&x->b, join_arrive(x, &join, expand_guarded(x, inst->regions[0], condition, true)));
  Values parts = join_arrive(x, &join, expand_guarded(x, inst->regions[1], condition, false));
  Bundles results = join_leave(x, &join, build_end(&x->b, parts));
  if (condition) bind_bundles(x, results_of(inst), results);
}

static void expand_exit(Expander *x, const Inst *inst) {
  Value condition = condition_part(x, bundle_of(x, inst->operands[0]));
  const Block *block = inst->regions[0];
  int64_t truth = 0;
  bool is_constant = condition && match_constant(x->b.def, condition, &truth);
  if (is_constant && !truth) return;
  bool needs_if = !is_constant && block->first != block->last;
  if (needs_if) build_if(&x->b, or_false(x, condition));
  Bundles results = expand_guarded(x, block, condition, true);
  if (!x->left && block->last->op != OP_FUNC_UNREACHABLE) {
    Value taken = needs_if ? build_bool(&x->b, true) : or_false(x, condition);
    jump_to_join(x, &x->frame->exit, taken, results);
  }
  if (needs_if) build_end(&x->b, NO_VALUES);
  if (condition) assume_condition(x, condition, false);
}

// ---- Choosing by key ----

bool known_case(Expander *x, const Inst *inst, const Bundle *index, uint32_t *position) {
  int64_t number = 0;
  if (!known_constant(x, index, &number)) return false;
  const Attr *key = attr_items(inst->attrs, "keys");
  for (*position = 0; key && key->integer != number; key = key->next) ++*position;
  return true;
}

// The cases follow one another in a scope, so that many of them do not nest deeply.
static void expand_switch(Expander *x, const Inst *inst) {
  const Bundle *index = bundle_of(x, inst->operands[0]);
  uint32_t position = 0;
  if (known_case(x, inst, index, &position)) {
    bind_bundles(x, results_of(inst), expand_region(x, inst->regions[position]));
    return;
  }
  Join join = {0};
  Value always = build_bool(&x->b, true);
  open_join_scope(x, &join);
  EACH_ATTR (key, attr_items(inst->attrs, "keys")) {
    Value matches = index ? equals_key(x, index, key->integer) : 0;
    build_if(&x->b, or_false(x, matches));
    jump_to_join(x, &join, always, expand_guarded(x, inst->regions[position++], matches, true));
    build_end(&x->b, NO_VALUES);
  }
  jump_to_join(x, &join, always,
               expand_guarded(x, inst->regions[position], index ? always : 0, true));
  Bundles results = join_leave(x, &join, close_join_scope(x, &join));
  if (index) bind_bundles(x, results_of(inst), results);
}

static Bundles lookup_row(Expander *x, const Inst *inst, uint32_t row) {
  return bundles_of(x, (Values){&inst->operands[1 + row * inst->result_count], inst->result_count});
}

static void expand_lookup(Expander *x, const Inst *inst) {
  const Bundle *index = bundle_of(x, inst->operands[0]);
  const Attr *keys = attr_items(inst->attrs, "keys");
  uint32_t row = 0;
  if (!index) return;
  if (known_case(x, inst, index, &row)) {
    bind_bundles(x, results_of(inst), lookup_row(x, inst, row));
    return;
  }
  Bundles results = lookup_row(x, inst, attr_count(keys));
  for (const Attr *key = keys; key && !x->stopped; key = key->next) {
    Value matches = equals_key(x, index, key->integer);
    results = select_bundles(x, matches, lookup_row(x, inst, row++), results);
  }
  bind_bundles(x, results_of(inst), results);
}

static void expand_select(Expander *x, const Inst *inst) {
  Bundles in = bundles_of(x, operands_of(inst));
  if (!in.at[0]) return;
  Value condition = condition_part(x, in.at[0]);
  bind_bundles(x, results_of(inst),
               select_bundles(x, condition, (Bundles){in.at + 1, 1}, (Bundles){in.at + 2, 1}));
}

// ---- Loops ----

// The value of `unroll(%k)` or `pipeline(%k)`, or 0.
static int64_t loop_policy(Expander *x, const Inst *inst, const char *key) {
  const Attr *attr = attr_find(inst->attrs, key);
  const Bundle *bundle = attr ? bundle_of(x, attr->value) : NULL;
  int64_t number = 0;
  if (!bundle || (known_constant(x, bundle, &number) && number > 0)) return number;
  expand_error(x, "TYPE/NOT_CONSTANT", "`%s` needs a positive constant after inlining", key);
  return 0;
}

// Opens a core loop and gives its parameters, with the source's counter in `counter`.
static Values open_for(Expander *x, const Bundle *const bounds[3], Values initial,
                       Bundle *counter) {
  Builder *b = &x->b;
  Value lower = narrow_part(x, bounds[0]);
  Value upper = narrow_part(x, bounds[1]);
  Value step = narrow_part(x, bounds[2]);
  // Core loops are signed, so offsets that may have the top bit set are shifted down.
  bool biased = counter->type == TYPE_OFFSET &&
                (facts_of(b->def, lower).min < 0 || facts_of(b->def, upper).min < 0);
  if (biased) lower = build_with(b, OP_ADDI, lower, INT32_MIN);
  if (biased) upper = build_with(b, OP_ADDI, upper, INT32_MIN);
  Values params = build_for(b, lower, upper, step, initial);
  counter->parts[0] = biased ? build_with(b, OP_ADDI, params.at[0], INT32_MIN) : params.at[0];
  Range first = range_of(x, bounds[0]);
  counter->range = (Range){first.min, range_of(x, bounds[1]).max - 1,
                           range_either(first, range_of(x, bounds[2])).multiple};
  return values_after(params, 1);
}

static void expand_for(Expander *x, const Inst *inst) {
  const Block *body = inst->regions[0];
  Bundles in = bundles_of(x, operands_of(inst));
  int64_t factor = loop_policy(x, inst, "unroll");
  loop_policy(x, inst, "pipeline");
  bool bounded = in.at[0] && in.at[1] && in.at[2];
  if (bounded && range_of(x, in.at[0]).min >= range_of(x, in.at[1]).max) {
    bind_bundles(x, results_of(inst), skip_bundles(in, 3));
    return;
  }
  // What only an enclosing condition shows of the step is no fault: that branch may never run.
  if (bounded && facts_of(x->b.def, in.at[2]->parts[0]).max <= 0) {
    expand_error(x, "TYPE/BOUNDS", "the step of this loop is not positive");
  }
  Join join = {.is_loop = true};
  Values carried = join_arrive(x, &join, skip_bundles(in, 3));
  Value always = build_bool(&x->b, true);
  if (bounded) {
    Bundle *counter = new_bundle(x, in.at[0]->type);
    carried = open_for(x, in.at, carried, counter);
    builder_construct(&x->b)->immediate = factor ? least(factor, INT32_MAX) : inst->immediate;
    bind_bundle(x, body->params[0], counter);
  } else {
    // Only for the errors in its body.
    Value zero = build_i32(&x->b, 0);
    carried = values_after(build_for(&x->b, zero, zero, zero, carried), 1);
  }
  bind_bundles(x, values_after(params_of(body), 1), join_leave(x, &join, carried));
  Values next = join_arrive(x, &join, expand_guarded(x, body, bounded ? always : 0, true));
  Bundles results = join_leave(x, &join, build_end(&x->b, next));
  if (bounded) bind_bundles(x, results_of(inst), results);
}

static void expand_while(Expander *x, const Inst *inst) {
  Join carried = {.is_loop = true};
  Join forwarded = {0};
  Values params = build_while(&x->b, join_arrive(x, &carried, bundles_of(x, operands_of(inst))));
  bind_bundles(x, params_of(inst->regions[0]), join_leave(x, &carried, params));
  Bundles tested = expand_region(x, inst->regions[0]);
  Value condition = condition_part(x, tested.at[0]);
  Values parts = join_arrive(x, &forwarded, skip_bundles(tested, 1));
  params = build_do(&x->b, or_false(x, condition), parts);
  bind_bundles(x, params_of(inst->regions[1]), join_leave(x, &forwarded, params));
  parts = join_arrive(x, &carried, expand_guarded(x, inst->regions[1], condition, true));
  bind_bundles(x, results_of(inst), join_leave(x, &forwarded, build_end(&x->b, parts)));
}

bool expand_control(Expander *x, const Inst *inst) {
  switch (inst->op) {
    case OP_IF: expand_if(x, inst); return true;
    case OP_FUNC_EXIT: expand_exit(x, inst); return true;
    case OP_SWITCH: expand_switch(x, inst); return true;
    case OP_LOOKUP: expand_lookup(x, inst); return true;
    case OP_SELECT: expand_select(x, inst); return true;
    case OP_FOR: expand_for(x, inst); return true;
    case OP_WHILE: expand_while(x, inst); return true;
    default: return false;
  }
}
