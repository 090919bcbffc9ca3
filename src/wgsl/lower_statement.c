// lower_statement.c: statements, as structured control flow that carries the variables they assign.
#include "base/bits.h"
#include "wgsl/lower.h"

// A longer chain of `else if` goes on beside itself, and not ever deeper.
enum { MAX_NESTED_ARMS = 16 };

static void lower_statement(Lowerer *l, const Syntax *node);

// ---- Variables ----

void wgsl_declare(Lowerer *l, const Syntax *declaration) {
  DataType type = declaration->type;
  Place *initial = declaration->first ? wgsl_lower(l, declaration->first) : NULL;
  Place *place = NULL;
  if (declaration->kind == SYNTAX_LET ||
      (initial && !declaration->is_assigned && !declaration->is_addressed)) {
    place = wgsl_keep(l, initial, type);
  } else if (declaration->global || declaration->is_addressed || type->kind == DATA_ARRAY ||
             !wgsl_is_small(type)) {
    place = wgsl_allocate_variable(l, declaration);
    wgsl_copy(l, place, initial, type);
  } else {
    Values values = wgsl_load(l, initial ? initial : wgsl_place_zero(l, type), type);
    place = wgsl_new_place(l, HOME_VARIABLES);
    place->variables = variables_like(&l->v, l->b.def, values);
    variables_set(&l->v, place->variables, values);
  }
  l->places[declaration->slot] = place;
}

// Stamps the variables in scope that these statements assign.
static void find_assigned(Lowerer *l, const Syntax *node, bool with_next, VarList *vars) {
  for (; node; node = with_next ? node->next : NULL) {
    if (node->kind == SYNTAX_BLOCK) find_assigned(l, node->first, true, vars);
    for (const Syntax *arm = node; arm && arm->kind >= SYNTAX_IF && arm->kind <= SYNTAX_LOOP;) {
      find_assigned(l, arm->second, true, vars);
      arm = arm->third;
      if (arm && arm->kind == SYNTAX_BLOCK) find_assigned(l, arm, false, vars);
    }
    if ((node->kind != SYNTAX_ASSIGN && node->kind != SYNTAX_UPDATE) || !node->first) continue;
    const Syntax *root = node->first->target;
    Place *place = l->places[root->slot];
    if (!place || place->home != HOME_VARIABLES) continue;
    place->writes = place->stamp == l->stamp ? place->writes + 1 : 1;
    place->stamp = l->stamp;
    for (uint32_t i = 0; place->writes == 1 && i < root->type->lanes; i++)
      list_push(&l->b.scratch, *vars, place->variables + i);
  }
}

static Exit open_exit(Lowerer *l, const Syntax *node, bool with_next, bool is_taken) {
  Exit exit = {is_taken ? build_scope(&l->b) : 0, {0}};
  l->stamp++;
  find_assigned(l, node, with_next, &exit.vars);
  return exit;
}

static Values carried(const Lowerer *l, const Exit *exit) {
  budget_work(l->b.module, 16ULL * exit->vars.count);
  return variables_append(&l->v, NO_VALUES, exit->vars);
}

static void end_carrying(Lowerer *l, const Exit *exit) {
  variables_take(&l->v, build_end(&l->b, carried(l, exit)), exit->vars);
}

static void close_exit(Lowerer *l, const Exit *exit) {
  if (exit->label) end_carrying(l, exit);
}

// ---- Blocks and branches ----

// Lowers statements up to `end`, or to one that does not go on.
static void lower_list(Lowerer *l, const Syntax *node, const Syntax *end) {
  for (; node != end; node = node->next) {
    lower_statement(l, node);
    if (!(node->ends & ENDS_NEXT)) return;
  }
}

static void forget_declarations(Lowerer *l, const Syntax *block) {
  for (const Syntax *node = block->first; node; node = node->next) {
    if (node->kind == SYNTAX_LET || node->kind == SYNTAX_VAR) l->places[node->slot] = NULL;
  }
}

static void lower_if(Lowerer *l, const Syntax *node) {
  Builder *b = &l->b;
  Var is_done = variable_new(&l->v, TYPE_I1);
  Fork *forks = arena_array(&b->scratch, Fork, MAX_NESTED_ARMS + 1);
  for (uint32_t open = 0; node;) {
    variable_set(&l->v, is_done, build_bool(b, true));
    while (node && node->kind == SYNTAX_IF && open < MAX_NESTED_ARMS) {
      const int64_t *known = node->first->value;
      if (!known) {
        forks[open] = fork_start(&l->v, wgsl_lower_scalar(l, node->first));
        lower_statement(l, node->second);
        fork_else(&l->v, &forks[open++]);
      }
      node = known && *known ? node->second : node->third;
    }
    if (node && node->kind != SYNTAX_IF) {
      lower_statement(l, node);
      node = NULL;
    }
    if (node) variable_set(&l->v, is_done, build_bool(b, false));
    while (open) fork_end(&l->v, &forks[--open]);
    if (!node) return;
    forks[0] = fork_start(&l->v, variable_get(&l->v, is_done));
    fork_else(&l->v, &forks[open++]);
  }
}

static Value is_selected(Lowerer *l, const Syntax *clause, Value selector) {
  Value any = build_bool(&l->b, false);
  for (const Syntax *x = clause->first; x; x = x->next) {
    Value is_equal = build_cmpi_with(&l->b, CMP_EQ, selector, *x->value);
    any = build_binary(&l->b, OP_ORI, any, is_equal);
  }
  return any;
}

// The clauses exclude one another, so their branches stand side by side.
static void lower_switch(Lowerer *l, const Syntax *node) {
  Builder *b = &l->b;
  Value selector = wgsl_lower_scalar(l, node->first);
  Value is_other = build_bool(b, false);
  bool breaks = false;
  for (const Syntax *clause = node->second; clause; clause = clause->next) {
    if (!clause->op) is_other = build_binary(b, OP_ORI, is_other, is_selected(l, clause, selector));
    breaks |= (clause->second->ends & ENDS_BREAK) != 0;
  }
  Exit outer = l->frame.on_break;
  l->frame.on_break = open_exit(l, node, false, breaks);
  for (const Syntax *clause = node->second; clause; clause = clause->next) {
    Fork fork =
        fork_start(&l->v, clause->op ? build_not(b, is_other) : is_selected(l, clause, selector));
    lower_statement(l, clause->second);
    fork_else(&l->v, &fork);
    fork_end(&l->v, &fork);
  }
  close_exit(l, &l->frame.on_break);
  l->frame.on_break = outer;
}

// ---- Loops ----

// The continuing block may use what is declared before the first `continue`, so the scope that
// those leave starts only there.
static void lower_trip(Lowerer *l, const Syntax *loop) {
  const Syntax *body = loop->second;
  const Syntax *rest = body->first;
  while (rest && !(rest->ends & ENDS_CONTINUE)) rest = rest->next;
  if (!(body->ends & ENDS_CONTINUE)) rest = NULL;
  lower_list(l, body->first, rest);
  l->frame.on_continue = open_exit(l, rest, true, rest != NULL);
  lower_list(l, rest, NULL);
  close_exit(l, &l->frame.on_continue);
  if (loop->third && body->ends & (ENDS_NEXT | ENDS_CONTINUE)) lower_statement(l, loop->third);
  forget_declarations(l, body);
}

static bool is_name_of(const Syntax *node, const Syntax *name) {
  return node && node->kind == SYNTAX_NAME && node->target == name->target;
}

// The `s` of a loop on `i < n` or `i <= n`, each of whose trips ends in `i += s` and changes i, n
// and s in no other way. NULL for any other loop.
static const Syntax *find_step(const Lowerer *l, const Syntax *loop) {
  const Syntax *test = loop->first;
  if (!test || test->kind != SYNTAX_BINARY || test->value || test->first->kind != SYNTAX_NAME ||
      (test->op != SIGN_LESS && test->op != SIGN_LESS_EQUAL) ||
      test->first->type->kind > DATA_U32) {
    return NULL;
  }
  const Place *counter = l->places[test->first->target->slot];
  if (!counter || counter->stamp != l->stamp || counter->writes != 1) return NULL;
  const Syntax *last = loop->third ? loop->third->first : loop->second->first;
  if (!last || (!loop->third && loop->second->ends & ENDS_CONTINUE)) return NULL;
  while (last->next) last = last->next;
  if (last->kind == SYNTAX_ASSIGN && is_name_of(last->first, test->first)) {
    last = last->second;
    if (last->kind != SYNTAX_BINARY) return NULL;
  } else if (last->kind != SYNTAX_UPDATE) {
    return NULL;
  }
  bool counts = last->op == SIGN_PLUS && is_name_of(last->first, test->first);
  return counts && wgsl_is_steady(l, test->second) && wgsl_is_steady(l, last->second) ? last->second
                                                                                      : NULL;
}

// The counter of an scf.for never wraps, and WGSL's does. That cannot happen with `<` and a step of
// 1. With another power of two it would make the loop endless, unless that has other exits, and
// WGSL lets an endless loop end.
static bool is_countable(const Lowerer *l, const Syntax *loop, Facts limit, Facts step) {
  bool exits = l->frame.on_break.label || loop->ends & ENDS_RETURN;
  if (step.min < 1) return false;
  if (limit.max + step.max <= INT32_MAX &&
      (limit.min >= 0 || loop->first->first->type->kind == DATA_I32))
    return true;
  if (step.min != step.max || step.min & (step.min - 1)) return false;
  return !exits || (step.min == 1 && loop->first->op == SIGN_LESS);
}

static void lower_counting(Lowerer *l, const Syntax *loop, Value upper, Value step) {
  Builder *b = &l->b;
  const Syntax *test = loop->first;
  Var counter = l->places[test->first->target->slot]->variables;
  Value lower = variable_get(&l->v, counter);
  b->span = loop->span;
  if (test->op == SIGN_LESS_EQUAL) upper = build_with(b, OP_ADDI, upper, 1);
  // The bounds are signed, so an unsigned loop that goes past 2^31 counts from that much lower.
  bool is_unsigned = test->first->type->kind == DATA_U32;
  bool is_guarded = is_unsigned && facts_of(b->def, lower).min < 0;
  Fork fork = {0};
  if (is_guarded) {  // by a test that folds away wherever `lower` turns out to be small
    Value is_small = build_cmpi(b, CMP_SGE, lower, build_i32(b, 0));
    fork = fork_start(
        &l->v, build_binary(b, OP_ORI, is_small, build_cmpi(b, CMP_SLT, upper, build_i32(b, 0))));
  }
  Value bias = build_i32(b, 0);
  if (is_unsigned && facts_of(b->def, upper).min < 0)
    bias = build_with(b, OP_ANDI, upper, INT32_MIN);
  lower = build_binary(b, OP_SUBI, lower, bias);
  upper = build_binary(b, OP_SUBI, upper, bias);
  const Exit *exit = &l->frame.on_break;
  Values params =
      variables_take(&l->v, build_for(b, lower, upper, step, carried(l, exit)), exit->vars);
  variable_set(&l->v, counter, build_binary(b, OP_ADDI, params.at[0], bias));
  lower_trip(l, loop);
  end_carrying(l, exit);
  if (is_guarded) {
    fork_else(&l->v, &fork);
    fork_end(&l->v, &fork);
  }
}

static void lower_while(Lowerer *l, const Syntax *loop) {
  Builder *b = &l->b;
  const Exit *exit = &l->frame.on_break;
  b->span = loop->span;
  variables_take(&l->v, build_while(b, carried(l, exit)), exit->vars);
  Value goes_on = loop->first ? wgsl_lower_scalar(l, loop->first) : build_bool(b, true);
  variables_take(&l->v, build_do(b, goes_on, carried(l, exit)), exit->vars);
  lower_trip(l, loop);
  end_carrying(l, exit);
}

// A CPU gains so much from an scf.for that a grid-stride loop gets one for when its numbers are
// too small to wrap. Only the outermost does, so that copies do not multiply.
static void lower_both_ways(Lowerer *l, const Syntax *loop, Value upper, Value step) {
  enum { MODEST = 1 << 30 };
  Builder *b = &l->b;
  Value either = build_binary(b, OP_ORI, upper, build_with(b, OP_SUBI, step, 1));
  l->is_copying = true;
  Fork fork = fork_start(&l->v, build_cmpi_with(b, CMP_ULT, either, MODEST - 1));
  upper = build_with(b, OP_ANDI, upper, MODEST - 1);
  int64_t unit = INT64_C(1) << least(facts_of(b->def, step).zeros, 16);
  lower_counting(l, loop, upper,
                 build_with(b, OP_MAXSI, build_with(b, OP_ANDI, step, MODEST - 1), unit));
  fork_else(&l->v, &fork);
  lower_while(l, loop);
  fork_end(&l->v, &fork);
  l->is_copying = false;
}

static void lower_loop(Lowerer *l, const Syntax *loop) {
  const Def *def = l->b.def;
  Frame outer = l->frame;
  uint32_t ends = loop->second->ends | (loop->third ? loop->third->ends : 0);
  Exit exit = l->frame.on_break = open_exit(l, loop, false, ends & ENDS_BREAK);
  const Syntax *increment = find_step(l, loop);
  Value upper = increment ? wgsl_lower_scalar(l, loop->first->second) : 0;
  Value step = increment ? wgsl_lower_scalar(l, increment) : 0;
  if (increment && is_countable(l, loop, facts_of(def, upper), facts_of(def, step))) {
    lower_counting(l, loop, upper, step);
  } else if (increment && !l->is_copying && l->profile->lanes > 1 && !exit.label) {
    lower_both_ways(l, loop, upper, step);
  } else {
    lower_while(l, loop);
  }
  close_exit(l, &exit);
  l->frame = outer;
}

// ---- Functions ----

// The scalars of a small result. A large one goes to its memory.
static Values give_result(Lowerer *l, const Syntax *result) {
  if (!result) return NO_VALUES;
  const Place *place = wgsl_lower(l, result);
  if (!l->frame.result) return wgsl_load(l, place, result->type);
  wgsl_copy(l, l->frame.result, place, result->type);
  return NO_VALUES;
}

Place *wgsl_inline(Lowerer *l, const Syntax *function) {
  DataType type = function->type;
  Place *large = type && !wgsl_is_small(type) ? wgsl_allocate(l, SPACE_PRIVATE, type, NULL) : NULL;
  Frame outer = l->frame;
  l->frame = (Frame){.result = large};
  const Syntax *first = function->third->first;
  const Syntax *last = first;
  uint32_t ends = ENDS_NEXT;
  for (; last && last->kind != SYNTAX_RETURN && ends & ENDS_NEXT; last = last->next)
    ends = (ends & ENDS_RETURN) | last->ends;
  if (ends & ENDS_RETURN) l->frame.on_return = build_scope(&l->b);
  lower_list(l, first, last);
  Values results = NO_VALUES;
  if (last && ends & ENDS_NEXT) {
    results = give_result(l, last->first);
  } else if (type && !large) {
    results = wgsl_load(l, wgsl_place_zero(l, type), type);
  }
  if (l->frame.on_return) results = build_end(&l->b, results);
  forget_declarations(l, function->third);
  l->frame = outer;
  if (large) large->is_fixed = true;
  return large ? large : wgsl_place_values(l, results.at);
}

static void lower_assignment(Lowerer *l, const Syntax *node) {
  const Place *target = node->first ? wgsl_lower(l, node->first) : NULL;
  const Place *value = node->kind == SYNTAX_UPDATE ? wgsl_lower_binary(l, node, target)
                                                   : wgsl_lower(l, node->second);
  if (!target) return;
  DataType type = node->first->type;
  if (!wgsl_is_small(type)) {
    wgsl_copy(l, target, value, type);
    return;
  }
  Values values = wgsl_load(l, value, type);
  l->b.span = node->first->span;
  wgsl_store(l, target, type, values);
}

static void take_exit(Lowerer *l, const Exit *exit, const Syntax *condition) {
  Value is_taken = condition ? wgsl_lower_scalar(l, condition) : build_bool(&l->b, true);
  build_break(&l->b, exit->label, is_taken, carried(l, exit));
}

static void lower_statement(Lowerer *l, const Syntax *node) {
  l->b.span = node->span;
  wgsl_step(l);
  l->depth++;
  switch (node->kind) {
    case SYNTAX_BLOCK:
      lower_list(l, node->first, NULL);
      forget_declarations(l, node);
      break;
    case SYNTAX_LET:
    case SYNTAX_VAR: wgsl_declare(l, node); break;
    case SYNTAX_ASSIGN:
    case SYNTAX_UPDATE: lower_assignment(l, node); break;
    case SYNTAX_IF: lower_if(l, node); break;
    case SYNTAX_SWITCH: lower_switch(l, node); break;
    case SYNTAX_LOOP: lower_loop(l, node); break;
    case SYNTAX_BREAK:
    case SYNTAX_BREAK_IF: take_exit(l, &l->frame.on_break, node->first); break;
    case SYNTAX_CONTINUE: take_exit(l, &l->frame.on_continue, NULL); break;
    case SYNTAX_RETURN:
      build_break(&l->b, l->frame.on_return, build_bool(&l->b, true), give_result(l, node->first));
      break;
    case SYNTAX_CALL:
    case SYNTAX_BUILTIN: wgsl_lower(l, node); break;
    default: break;
  }
  l->depth--;
}
