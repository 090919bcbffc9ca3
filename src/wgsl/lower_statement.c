// lower_statement.c: statements, as structured control flow that carries the variables they assign.
#include "wgsl/lower.h"

// A longer chain of `else if` goes on beside itself, and not ever deeper.
enum { MAX_NESTED_ARMS = 16 };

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
      values_push(&l->b.scratch, vars, place->variables + i);
  }
}

Exit wgsl_open_exit(Lowerer *l, const Syntax *node, bool with_next, bool is_taken) {
  Exit exit = {is_taken ? build_scope(&l->b) : 0, {0}};
  l->stamp++;
  find_assigned(l, node, with_next, &exit.vars);
  return exit;
}

void wgsl_close_exit(Lowerer *l, const Exit *exit) {
  if (exit->label) carry_end(&l->v, NO_VALUES, &exit->vars);
}

// ---- Blocks and branches ----

void wgsl_lower_list(Lowerer *l, const Syntax *node, const Syntax *end) {
  for (; node != end; node = node->next) {
    wgsl_lower_statement(l, node);
    if (!(node->ends & ENDS_NEXT)) return;
  }
}

void wgsl_forget_declarations(Lowerer *l, const Syntax *block) {
  for (const Syntax *node = block->first; node; node = node->next) {
    if (node->kind == SYNTAX_LET || node->kind == SYNTAX_VAR) l->places[node->slot] = NULL;
  }
}

// After MAX_NESTED_ARMS, all are closed, and the chain goes on under a branch on `is_done`.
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
        wgsl_lower_statement(l, node->second);
        fork_else(&l->v, &forks[open++]);
      }
      node = known && *known ? node->second : node->third;
    }
    if (node && node->kind != SYNTAX_IF) {
      wgsl_lower_statement(l, node);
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
  l->frame.on_break = wgsl_open_exit(l, node, false, breaks);
  for (const Syntax *clause = node->second; clause; clause = clause->next) {
    Fork fork =
        fork_start(&l->v, clause->op ? build_not(b, is_other) : is_selected(l, clause, selector));
    wgsl_lower_statement(l, clause->second);
    fork_end(&l->v, &fork);
  }
  wgsl_close_exit(l, &l->frame.on_break);
  l->frame.on_break = outer;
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
  wgsl_lower_list(l, first, last);
  Values results = NO_VALUES;
  if (last && ends & ENDS_NEXT) {
    results = give_result(l, last->first);
  } else if (type && !large) {
    results = wgsl_load(l, wgsl_place_zero(l, type), type);
  }
  if (l->frame.on_return) results = build_end(&l->b, results);
  wgsl_forget_declarations(l, function->third);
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
  build_break(&l->b, exit->label, is_taken, variables_append(&l->v, NO_VALUES, &exit->vars));
}

void wgsl_lower_statement(Lowerer *l, const Syntax *node) {
  l->b.span = node->span;
  wgsl_step(l);
  l->depth++;
  switch (node->kind) {
    case SYNTAX_BLOCK:
      wgsl_lower_list(l, node->first, NULL);
      wgsl_forget_declarations(l, node);
      break;
    case SYNTAX_LET:
    case SYNTAX_VAR: wgsl_declare(l, node); break;
    case SYNTAX_ASSIGN:
    case SYNTAX_UPDATE: lower_assignment(l, node); break;
    case SYNTAX_IF: lower_if(l, node); break;
    case SYNTAX_SWITCH: lower_switch(l, node); break;
    case SYNTAX_LOOP: wgsl_lower_loop(l, node); break;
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
