// exits.c: turns structured exits into branches and loop conditions.
//
// Each scope gets a flag and a variable for each result. A break sets them, and whatever follows
// an exit goes under a branch. Flags that no branch comes to read are dead code. Scopes do not
// share a flag, so an exit that all invocations take together stays apart from one that they do
// not.
#include "ir/facts.h"
#include "ir/rewrite.h"
#include "optimize/optimize.h"
#include "optimize/variables.h"

// Deeper than this, what follows an exit stands beside the earlier branches and tests their flags.
enum { MAX_GUARD_DEPTH = 48 };

typedef struct Label {
  bool is_open;
  Var flag;  // the results follow it
  uint32_t result_count;
} Label;

typedef LIST(const Label *) Labels;

typedef struct Exits {
  Rewriter r;
  Variables v;
  Label *labels;  // by value
} Exits;

// A branch whose first arm holds the rest of a block.
typedef struct Guard {
  Fork fork;
  const Inst *exit;  // the break that is its other arm, or NULL
  const Block *arm;  // or else that arm, or NULL
} Guard;

// A block on its way.
typedef struct Sequence {
  LIST(Guard) guards;
  Labels left;  // by what has been built so far
} Sequence;

static void lower_block(Exits *x, const Block *block, Var results, const Labels *left);

static void add_label(Exits *x, Labels *labels, const Label *label) {
  for (uint32_t i = 0; i < labels->count; i++) {
    if (labels->at[i] == label) return;
  }
  list_push(&x->r.b.scratch, *labels, label);
}

static void find_block_exits(Exits *x, const Block *block, Labels *labels);

// Adds the scopes around `inst` that it may leave.
static void find_exits(Exits *x, const Inst *inst, Labels *labels) {
  if (inst->op == OP_BREAK && x->labels[inst->operands[0]].is_open) {
    add_label(x, labels, &x->labels[inst->operands[0]]);
  }
  for (uint32_t i = 0; i < inst->region_count; i++) find_block_exits(x, inst->regions[i], labels);
}

static void find_block_exits(Exits *x, const Block *block, Labels *labels) {
  EACH_INST (inst, block) find_exits(x, inst, labels);
}

static bool always_exits(const Def *def, const Block *block) {
  EACH_INST (inst, block) {
    if (inst->op == OP_BREAK && facts_of(def, inst->operands[1]).min == 1) return true;
  }
  return false;
}

// Whether none of these scopes has been left.
static Value stays(Exits *x, const Labels *labels) {
  Builder *b = &x->r.b;
  Value left = build_bool(b, false);
  for (uint32_t i = 0; i < labels->count; i++) {
    left = build_binary(b, OP_ORI, left, variable_get(&x->v, labels->at[i]->flag));
  }
  return build_not(b, left);
}

static void take_exit(Exits *x, const Inst *exit) {
  Var flag = x->labels[exit->operands[0]].flag;
  variable_set(&x->v, flag, build_bool(&x->r.b, true));
  variables_set(&x->v, flag + 1, rewrite_values(&x->r, values_after(operands_of(exit), 2)));
}

static Values lower_to_values(Exits *x, const Block *block, const Labels *left) {
  Values yielded = operands_of(block->last);
  Var results = variables_like(&x->v, x->r.from, yielded);
  lower_block(x, block, results, left);
  return variables_get(&x->v, results, yielded.count);
}

// ---- Constructs ----

static Values lower_scope(Exits *x, const Inst *scope) {
  Label *label = &x->labels[scope->regions[0]->params[0]];
  *label = (Label){true, variable_new(&x->v, TYPE_I1), scope->result_count};
  variable_set(&x->v, label->flag, build_bool(&x->r.b, false));
  Values results = lower_to_values(x, scope->regions[0], NULL);
  label->is_open = false;
  return results;
}

static Values lower_if(Exits *x, const Inst *branch) {
  Var results = variables_like(&x->v, x->r.from, results_of(branch));
  Fork fork = fork_start(&x->v, x->r.map[branch->operands[0]]);
  lower_block(x, branch->regions[0], results, NULL);
  fork_else(&x->v, &fork);
  lower_block(x, branch->regions[1], results, NULL);
  fork_end(&x->v, &fork);
  return variables_get(&x->v, results, branch->result_count);
}

static VarList variables_of(Exits *x, const Labels *labels) {
  VarList vars = {0};
  for (uint32_t i = 0; i < labels->count; i++) {
    for (uint32_t n = 0; n <= labels->at[i]->result_count; n++) {
      values_push(&x->r.b.scratch, &vars, labels->at[i]->flag + n);
    }
  }
  return vars;
}

// A loop's body starts only while no exit has been taken.
static void forget_exits(Exits *x, const Labels *labels) {
  for (uint32_t i = 0; i < labels->count; i++) {
    Var flag = labels->at[i]->flag;
    variable_set(&x->v, flag, build_bool(&x->r.b, false));
    for (uint32_t n = 1; n <= labels->at[i]->result_count; n++) variable_set(&x->v, flag + n, 0);
  }
}

// A step that would wrap goes to the upper bound instead.
static Value next_counter(Builder *b, Value counter, const Value bounds[3]) {
  Value step = bounds[2];
  if (step_may_wrap(b->def, bounds))
    step = build_binary(b, OP_MINUI, step, build_binary(b, OP_SUBI, bounds[1], counter));
  return build_binary(b, OP_ADDI, counter, step);
}

static Values lower_for(Exits *x, const Inst *loop, const Labels *exits) {
  Builder *b = &x->r.b;
  Variables *v = &x->v;
  Values operands = rewrite_operands(&x->r, loop);
  Value upper = operands.at[1];
  Value step = operands.at[2];
  VarList vars = variables_of(x, exits);
  Var counter = variable_new(v, TYPE_I32);
  values_push(&b->scratch, &vars, counter);
  variable_set(v, counter, operands.at[0]);

  Values carried = carry_region(v, OP_WHILE, 0, values_after(operands, 3), &vars);
  rewrite_limit_writes(&x->r, loop);
  Value in_range = build_cmpi(b, CMP_SLT, variable_get(v, counter), upper);
  Value goes_on = build_binary(b, OP_ANDI, in_range, stays(x, exits));
  carried = carry_region(v, OP_WHILE, 1, values_join(&b->scratch, VALUES(goes_on), carried), &vars);

  Value now = variable_get(v, counter);
  b->def->values.at[now].facts = facts_of_counter(facts_of(b->def, operands.at[0]),
                                                  facts_of(b->def, upper), facts_of(b->def, step));
  const Block *body = loop->regions[0];
  rewrite_bind_one(&x->r, body->params[0], now);
  rewrite_bind(&x->r, carried_by(loop), carried);
  forget_exits(x, exits);
  Values yielded = lower_to_values(x, body, NULL);
  variable_set(v, counter, next_counter(b, now, operands.at));
  return carry_end(v, yielded, &vars);
}

static bool is_pure(const Block *block) {
  EACH_INST (inst, block) {
    if (!op_has(inst->op, PURE | TERMINATOR)) return false;
  }
  return true;
}

// An exit from the body comes round to the test, which it skips unless that is harmless.
static Values lower_while(Exits *x, const Inst *loop, const Labels *exits) {
  Builder *b = &x->r.b;
  Variables *v = &x->v;
  const Block *test = loop->regions[0];
  const Block *body = loop->regions[1];
  Labels body_exits = {0};
  find_block_exits(x, body, &body_exits);
  VarList carried = variables_of(x, &body_exits);
  VarList forwarded = variables_of(x, exits);

  Values params = carry_region(v, OP_WHILE, 0, rewrite_operands(&x->r, loop), &carried);
  rewrite_limit_writes(&x->r, loop);
  rewrite_bind(&x->r, params_of(test), params);
  Values tested = lower_to_values(x, test, is_pure(test) ? NULL : &body_exits);
  Value *goes_on = (Value *)tested.at;
  *goes_on = build_binary(b, OP_ANDI, *goes_on, stays(x, exits));

  rewrite_bind(&x->r, params_of(body), carry_region(v, OP_WHILE, 1, tested, &forwarded));
  forget_exits(x, exits);
  Values yielded = variables_append(v, lower_to_values(x, body, NULL), &carried);
  return variables_take(v, build_end(b, yielded), &forwarded);
}

// ---- Blocks ----

static void open_guard(Exits *x, Sequence *s, Value condition, const Inst *exit, const Block *arm) {
  Guard guard = {fork_start(&x->v, condition), exit, arm};
  list_push(&x->r.b.scratch, s->guards, guard);
}

static void close_guards(Exits *x, Sequence *s) {
  while (s->guards.count) {
    Guard *guard = &s->guards.at[--s->guards.count];
    fork_else(&x->v, &guard->fork);
    if (guard->exit) take_exit(x, guard->exit);
    if (guard->arm) lower_to_values(x, guard->arm, NULL);
    fork_end(&x->v, &guard->fork);
  }
}

// False if one of these exits is certain.
static bool guard_against(Exits *x, Sequence *s, const Labels *exits) {
  Value condition = stays(x, exits);
  Facts known = facts_of(x->r.b.def, condition);
  if (known.min != known.max) open_guard(x, s, condition, NULL, NULL);
  return known.max == 1;
}

// The rest of the block joins the arm that does not always exit.
static bool lower_exiting_if(Exits *x, Sequence *s, const Inst *branch, uint32_t exiting) {
  Value condition = x->r.map[branch->operands[0]];
  const Block *other = branch->regions[1 - exiting];
  if (exiting == 0) condition = build_not(&x->r.b, condition);
  open_guard(x, s, condition, NULL, branch->regions[exiting]);
  rewrite_results(&x->r, branch, lower_to_values(x, other, NULL));
  Labels exits = {0};
  find_block_exits(x, other, &exits);
  return guard_against(x, s, &exits);
}

// False if nothing after `inst` can run.
static bool lower_exiting(Exits *x, Sequence *s, const Inst *inst, const Labels *exits) {
  Values results;
  switch (inst->op) {
    case OP_BREAK: {
      Value condition = x->r.map[inst->operands[1]];
      Facts known = facts_of(x->r.b.def, condition);
      if (known.min != known.max) open_guard(x, s, build_not(&x->r.b, condition), inst, NULL);
      if (known.min == 1) take_exit(x, inst);
      return known.min == 0;
    }
    case OP_IF:
      for (uint32_t arm = 0; arm < 2; arm++) {
        if (always_exits(x->r.from, inst->regions[arm])) return lower_exiting_if(x, s, inst, arm);
      }
      results = lower_if(x, inst);
      break;
    case OP_FOR: results = lower_for(x, inst, exits); break;
    case OP_WHILE: results = lower_while(x, inst, exits); break;
    default: results = lower_scope(x, inst); break;
  }
  rewrite_results(&x->r, inst, results);
  return guard_against(x, s, exits);
}

// False if control never gets to `end`.
static bool lower_stretch(Exits *x, Sequence *s, const Inst *first, const Inst *end) {
  bool runs = guard_against(x, s, &s->left);
  for (const Inst *inst = first; runs && inst != end; inst = inst->next) {
    Labels exits = {0};
    find_exits(x, inst, &exits);
    if (!exits.count) {
      rewrite_inst(&x->r, inst);
      continue;
    }
    x->r.b.span = inst->span;
    runs = lower_exiting(x, s, inst, &exits);
    for (uint32_t i = 0; i < exits.count; i++) add_label(x, &s->left, exits.at[i]);
  }
  return runs;
}

// As far as guards may nest from here, and past at least one exit.
static const Inst *end_of_stretch(const Exits *x, const Inst *inst) {
  for (uint32_t depth = x->r.b.open.count; inst->next; inst = inst->next) {
    if (has_trait(inst, EXITS) && ++depth > MAX_GUARD_DEPTH) return inst->next;
  }
  return inst;
}

static Values results_between(Exits *x, const Inst *first, const Inst *end) {
  ValueList all = {0};
  for (const Inst *inst = first; inst != end; inst = inst->next) {
    for (uint32_t i = 0; i < inst->result_count; i++) {
      values_push(&x->r.b.scratch, &all, inst->results[i]);
    }
  }
  return values_in(&all);
}

// Sets the variables from `results` on to what the block yields, if it gets that far. `left` are
// the scopes that may have been left before it, or NULL.
static void lower_block(Exits *x, const Block *block, Var results, const Labels *left) {
  Sequence s = {0};
  if (left) s.left = *left;
  for (const Inst *first = block->first;;) {
    const Inst *end = end_of_stretch(x, first);
    bool is_last = end == block->last;
    // What a later stretch uses has to come out from under this one's guards.
    Values handed_on = is_last ? operands_of(end) : results_between(x, first, end);
    Var vars = is_last ? results : variables_like(&x->v, x->r.from, handed_on);
    bool runs = lower_stretch(x, &s, first, end);
    if (runs) variables_set(&x->v, vars, rewrite_values(&x->r, handed_on));
    close_guards(x, &s);
    if (is_last || !runs) return;
    rewrite_bind(&x->r, handed_on, variables_get(&x->v, vars, handed_on.count));
    first = end;
  }
}

static bool visit(Rewriter *r, const Inst *inst) {
  if (inst->op != OP_SCOPE) return false;
  rewrite_results(r, inst, lower_scope((Exits *)r, inst));
  return true;
}

Def *remove_exits(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_type(def, TYPE_LABEL)) return NULL;
  Exits x = {.r.visit = visit, .v.b = &x.r.b};
  rewrite_start(&x.r, def);
  x.labels = per_value(&x.r, Label);
  return rewrite_finish(&x.r);
}
