// check_statement.c: WGSL statements, and the ways in which each may end.
#include "wgsl/checker.h"

// A loop or switch around the statement being checked.
typedef struct Enclosing {
  struct Enclosing *outer;
  const Syntax *node;
  const Syntax *first_continue;
  bool in_continuing;
} Enclosing;

void wgsl_check_bypass(Shader *s, const Syntax *name) {
  uint32_t declared = name->target->span.start;
  for (const Enclosing *e = s->enclosing; e; e = e->outer) {
    if (e->in_continuing && e->first_continue && declared > e->first_continue->span.start &&
        declared < e->node->third->span.start) {
      wgsl_refuse(s, name, "STRUCTURE/DOMINANCE", "a 'continue' skips the declaration of '%s'");
    }
  }
}

static void check_condition(Shader *s, Syntax *node) {
  wgsl_check_as(s, node, wgsl_scalar(s, DATA_BOOL), PHASE_RUNTIME);
}

static uint32_t check_block(Shader *s, const Syntax *block) {
  const Enclosing *e = s->enclosing;
  uint32_t ends = ENDS_NEXT;
  EACH_SYNTAX (node, block->first) {
    if (node->kind == SYNTAX_BREAK_IF && (!e || e->node->third != block)) {
      wgsl_fail(s, node, "STRUCTURE/PLACEMENT", "'break if' must end a continuing block");
    }
    wgsl_check_statement(s, node);
    if (ends & ENDS_NEXT) ends = (ends & ~ENDS_NEXT) | node->ends;
  }
  return ends;
}

static void check_assignment(Shader *s, Syntax *node) {
  Syntax *target = node->first;
  if (!target) {
    wgsl_check_as(s, node->second, NULL, PHASE_RUNTIME);
    return;
  }
  bool is_update = node->kind == SYNTAX_UPDATE;
  DataType type = wgsl_check_expression(s, target);
  if (!target->view)
    wgsl_fail(s, target, "TYPE/REFERENCE", "only what is declared with 'var' can be assigned to");
  if (!(target->view->access & MAY_WRITE)) {
    wgsl_fail(s, target, "TYPE/ACCESS",
              target->view->space < IN_UNIFORM ? "a swizzle that repeats a lane cannot be written"
                                               : "memory that is not read_write cannot be written");
  }
  if (type->holds & NOT_CONSTRUCTIBLE) wgsl_mismatch(s, target, "a type that can be stored");
  if (node->number && !wgsl_is_integer(type->kind)) wgsl_mismatch(s, target, "an integer");
  wgsl_root(target)->is_assigned = true;
  wgsl_note_access(s, target, is_update ? MAY_READ_WRITE : MAY_WRITE);
  wgsl_check_value(s, node->second);
  if (is_update) wgsl_apply(s, node);
  wgsl_convert(s, is_update ? node : node->second, type);
}

static void check_call_statement(Shader *s, Syntax *call) {
  wgsl_check_call(s, call);
  bool must_use = call->kind == SYNTAX_CALL ? wgsl_attribute(call->target, AT_MUST_USE) != NULL
                                            : call->type && (call->kind == SYNTAX_CONSTRUCT ||
                                                             call->word->family != FAMILY_ATOMIC);
  if (must_use) wgsl_refuse(s, call, "TYPE/UNUSED", "the result of '%s' must be used");
}

static uint32_t check_if(Shader *s, Syntax *node) {
  uint32_t ends = 0;
  for (; node && node->kind == SYNTAX_IF; node = node->third) {
    check_condition(s, node->first);
    ends |= wgsl_check_statement(s, node->second);
  }
  return ends | wgsl_check_statement(s, node);
}

// The selector and all case values get one type.
static void check_selectors(Shader *s, const Syntax *node) {
  DataType type = wgsl_check_value(s, node->first);
  if (!wgsl_is_integer(type->kind)) wgsl_mismatch(s, node->first, "an integer");
  uint32_t defaults = 0;
  EACH_SYNTAX (clause, node->second) {
    defaults += clause->op;
    EACH_SYNTAX (selector, clause->first) {
      wgsl_check_count(s, selector, PHASE_CONST, INT32_MIN);
      if (type->kind == DATA_ABSTRACT_INT) type = selector->type;
    }
  }
  if (defaults != 1) wgsl_fail(s, node, "STRUCTURE/DEFAULT", "a switch needs exactly one default");
  type = wgsl_concrete(s, type);
  wgsl_convert(s, node->first, type);
  Table seen = {0};
  EACH_SYNTAX (clause, node->second) {
    EACH_SYNTAX (selector, clause->first) {
      wgsl_convert(s, selector, type);
      wgsl_claim(s, &seen, (uint64_t)*selector->value, selector);
    }
  }
}

static uint32_t check_breakable(Shader *s, Syntax *node) {
  Enclosing e = {.outer = s->enclosing, .node = node};
  uint32_t ends = 0;
  s->enclosing = &e;
  if (node->kind == SYNTAX_SWITCH) {
    check_selectors(s, node);
    EACH_SYNTAX (clause, node->second) ends |= wgsl_check_statement(s, clause->second);
  } else {
    node->number = s->written.count;
    if (node->first) check_condition(s, node->first);
    ends = wgsl_check_statement(s, node->second) | (node->first ? ENDS_BREAK : 0);
    e.in_continuing = true;
    uint32_t continuing = wgsl_check_statement(s, node->third);
    if (ends != ENDS_RETURN) ends |= continuing;
    ends &= ~(ENDS_NEXT | ENDS_CONTINUE);
    if (!ends) wgsl_fail(s, node, "STRUCTURE/ENDLESS", "this loop has no way out");
    node->slot = s->written.count;
  }
  return ends & ENDS_BREAK ? (ends & ~ENDS_BREAK) | ENDS_NEXT : ends;
}

// `break`, `continue` or `return`.
static void check_exit(Shader *s, const Syntax *node) {
  Enclosing *e = s->enclosing;
  for (; e && !e->in_continuing; e = e->outer) {
    if (node->kind == SYNTAX_BREAK) return;
    if (node->kind == SYNTAX_CONTINUE && e->node->kind == SYNTAX_LOOP) {
      if (!e->first_continue) e->first_continue = node;
      return;
    }
  }
  if (!e && node->kind == SYNTAX_RETURN) return;
  wgsl_refuse(s, node, "STRUCTURE/PLACEMENT",
              e ? "'%s' cannot leave a continuing block" : "'%s' must be inside a loop");
}

static void check_return(Shader *s, Syntax *node) {
  check_exit(s, node);
  if (node->first) wgsl_check_value(s, node->first);
  wgsl_convert(s, node->first ? node->first : node, s->function->type);
}

static uint32_t check(Shader *s, Syntax *node) {
  switch (node->kind) {
    case SYNTAX_BLOCK: return check_block(s, node);
    case SYNTAX_IF: return check_if(s, node);
    case SYNTAX_SWITCH:
    case SYNTAX_LOOP: return check_breakable(s, node);
    case SYNTAX_BREAK_IF: check_condition(s, node->first); return ENDS_BREAK | ENDS_NEXT;
    case SYNTAX_BREAK: check_exit(s, node); return ENDS_BREAK;
    case SYNTAX_CONTINUE: check_exit(s, node); return ENDS_CONTINUE;
    case SYNTAX_RETURN: check_return(s, node); return ENDS_RETURN;
    case SYNTAX_DISCARD: wgsl_limit_stages(s, node, FOR_FRAGMENT); break;
    case SYNTAX_ASSIGN:
    case SYNTAX_UPDATE: check_assignment(s, node); break;
    case SYNTAX_CALL: check_call_statement(s, node); break;
    default: wgsl_check_declaration(s, node); break;
  }
  return ENDS_NEXT;
}

static void check_guarded(void *shader) {
  Shader *s = shader;
  Syntax *node = s->at;
  node->ends = check(s, node);
}

// One that fails counts as a return, which leads to no further errors.
uint32_t wgsl_check_statement(Shader *s, Syntax *node) {
  if (!node) return ENDS_NEXT;
  Enclosing *enclosing = s->enclosing;
  s->at = node;
  if (!run_guarded(&s->escape, check_guarded, s) && !node->ends) node->ends = ENDS_RETURN;
  s->enclosing = enclosing;
  return node->ends;
}
