// lower_loop.c: loops, as an scf.for where they count and cannot wrap, and else as an scf.while.
#include "base/bits.h"
#include "wgsl/lower.h"

// The continuing block may use what is declared before the first `continue`, so the scope that
// those leave starts only there.
static void lower_trip(Lowerer *l, const Syntax *loop) {
  const Syntax *body = loop->second;
  const Syntax *rest = body->first;
  while (rest && !(rest->ends & ENDS_CONTINUE)) rest = rest->next;
  if (!(body->ends & ENDS_CONTINUE)) rest = NULL;
  wgsl_lower_list(l, body->first, rest);
  l->frame.on_continue = wgsl_open_exit(l, rest, true, rest != NULL);
  wgsl_lower_list(l, rest, NULL);
  wgsl_close_exit(l, &l->frame.on_continue);
  if (loop->third && body->ends & (ENDS_NEXT | ENDS_CONTINUE)) wgsl_lower_statement(l, loop->third);
  wgsl_forget_declarations(l, body);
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
    Value is_small = build_cmpi_with(b, CMP_SGE, lower, 0);
    fork =
        fork_start(&l->v, build_binary(b, OP_ORI, is_small, build_cmpi_with(b, CMP_SLT, upper, 0)));
  }
  Value bias = build_i32(b, 0);
  if (is_unsigned && facts_of(b->def, upper).min < 0)
    bias = build_with(b, OP_ANDI, upper, INT32_MIN);
  lower = build_binary(b, OP_SUBI, lower, bias);
  upper = build_binary(b, OP_SUBI, upper, bias);
  const Exit *exit = &l->frame.on_break;
  Values params = carry_region(&l->v, OP_FOR, 0, VALUES(lower, upper, step), &exit->vars);
  variable_set(&l->v, counter, build_binary(b, OP_ADDI, params.at[0], bias));
  lower_trip(l, loop);
  carry_end(&l->v, NO_VALUES, &exit->vars);
  if (is_guarded) fork_end(&l->v, &fork);
}

static void lower_while(Lowerer *l, const Syntax *loop) {
  Builder *b = &l->b;
  const Exit *exit = &l->frame.on_break;
  b->span = loop->span;
  carry_region(&l->v, OP_WHILE, 0, NO_VALUES, &exit->vars);
  Value goes_on = loop->first ? wgsl_lower_scalar(l, loop->first) : build_bool(b, true);
  carry_region(&l->v, OP_WHILE, 1, VALUES(goes_on), &exit->vars);
  lower_trip(l, loop);
  carry_end(&l->v, NO_VALUES, &exit->vars);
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

void wgsl_lower_loop(Lowerer *l, const Syntax *loop) {
  const Def *def = l->b.def;
  Frame outer = l->frame;
  uint32_t ends = loop->second->ends | (loop->third ? loop->third->ends : 0);
  Exit exit = l->frame.on_break = wgsl_open_exit(l, loop, false, ends & ENDS_BREAK);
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
  wgsl_close_exit(l, &exit);
  l->frame = outer;
}
