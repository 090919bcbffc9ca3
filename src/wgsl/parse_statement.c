// parse_statement.c: WGSL statements, and the scopes that they open.
#include "wgsl/parser.h"

// A local's `number` is the depth of its scope.
void wgsl_enter_scope(ShaderParser *p, Syntax *declaration) {
  Word *word = declaration->word;
  Syntax *old = word->declaration;
  declaration->slot = p->s->slot_count++;
  declaration->number = p->statement_depth;
  if (old && old->number == p->statement_depth) {
    report_error(p->s->log, declaration->span, "NAME/DUPLICATE", "'%s' is declared twice",
                 word->text);
    report_related(p->s->log, old->span, "first declared here");
  }
  if (p->statement_depth) list_push(p->s->arena, p->shadowed, (Shadowed){word, old});
  word->declaration = declaration;
}

void wgsl_leave_scopes(ShaderParser *p, uint32_t count) {
  while (p->shadowed.count > count) {
    const Shadowed *last = &p->shadowed.at[--p->shadowed.count];
    last->word->declaration = last->declaration;
  }
}

static uint32_t open_scope(ShaderParser *p) {
  if (++p->statement_depth > MAX_STATEMENT_DEPTH) {
    wgsl_too_deep(p->s, wgsl_node(p, SYNTAX_BLOCK), "statements", MAX_STATEMENT_DEPTH);
  }
  return p->shadowed.count;
}

static void close_scope(ShaderParser *p, uint32_t count) {
  wgsl_leave_scopes(p, count);
  p->statement_depth--;
}

// A node for the keyword that comes next.
static Syntax *take_keyword(ShaderParser *p, SyntaxKind kind) {
  Syntax *node = wgsl_node(p, kind);
  p->at++;
  return node;
}

Syntax *wgsl_parse_value_declaration(ShaderParser *p) {
  static const uint8_t kinds[] = {SYNTAX_LET, SYNTAX_VAR, SYNTAX_CONST, SYNTAX_OVERRIDE};
  uint32_t key = p->at->kind;
  if (key == KEY_ASSERT) {
    Syntax *node = take_keyword(p, SYNTAX_ASSERT);
    node->first = wgsl_parse_expression(p);
    return wgsl_end_node(p, node);
  }
  if (key < KEY_LET || key > KEY_OVERRIDE) return NULL;
  if (key == (p->statement_depth ? KEY_OVERRIDE : KEY_LET)) return NULL;
  p->at++;
  Syntax *space = key == KEY_VAR ? wgsl_parse_template(p) : NULL;
  Syntax *node = wgsl_parse_word(p, kinds[key - KEY_LET]);
  node->third = space;
  if (wgsl_accept(p, SIGN_COLON)) node->second = wgsl_parse_name(p);
  if (p->at->kind == SIGN_ASSIGN || key == KEY_LET || key == KEY_CONST) {
    wgsl_expect(p, SIGN_ASSIGN);
    node->first = wgsl_parse_expression(p);
  } else if (!node->second) {
    wgsl_unexpected(p, "':' or '='");
  }
  if (p->statement_depth) wgsl_enter_scope(p, node);
  return node;
}

// An assignment, increment or call.
static Syntax *parse_effect(ShaderParser *p) {
  static const int64_t one = 1;
  uint32_t start = p->at->kind;
  if (start != LEXEME_NAME && start != KEY_UNDERSCORE && start != SIGN_OPEN && start != SIGN_STAR &&
      start != SIGN_AND) {
    wgsl_unexpected(p, "a statement");
  }
  Syntax *node = wgsl_node(p, SYNTAX_ASSIGN);
  if (!wgsl_accept(p, KEY_UNDERSCORE)) {
    node->first = wgsl_parse_unary(p);
    if (node->first->kind == SYNTAX_CALL && start == LEXEME_NAME) return node->first;
  }
  uint32_t sign = node->first ? p->at->kind : NO_SIGN;
  if (sign == SIGN_INCREMENT || sign == SIGN_DECREMENT) {
    node->kind = SYNTAX_UPDATE;
    node->op = sign == SIGN_INCREMENT ? SIGN_PLUS : SIGN_MINUS;
    node->number = true;
    node->second = take_keyword(p, SYNTAX_LITERAL);
    node->second->type = wgsl_scalar(p->s, DATA_ABSTRACT_INT);
    node->second->value = &one;
    return wgsl_end_node(p, node);
  }
  if (sign > LEXEME_UPDATE) {
    node->kind = SYNTAX_UPDATE;
    node->op = p->at++->kind - LEXEME_UPDATE;
  } else {
    wgsl_expect(p, SIGN_ASSIGN);
  }
  node->second = wgsl_parse_expression(p);
  return wgsl_end_node(p, node);
}

static Syntax *parse_simple(ShaderParser *p) {
  Syntax *node = wgsl_parse_value_declaration(p);
  return node ? node : parse_effect(p);
}

static Syntax *parse_filters(ShaderParser *p) {
  Syntax *filters = wgsl_parse_attributes(p);
  wgsl_allow_attributes(p, filters, 1U << AT_DIAGNOSTIC);
  return filters;
}

static Syntax *parse_statement(ShaderParser *p);
static Syntax *parse_block(ShaderParser *p);

// `loop` is given for the body of a `loop`, whose scope includes its continuing block.
static Syntax *parse_scope(ShaderParser *p, Syntax *parameters, Syntax *loop) {
  Syntax *filters = parse_filters(p);
  Syntax *block = wgsl_node(p, SYNTAX_BLOCK);
  block->attributes = filters;
  uint32_t scope = open_scope(p);
  wgsl_expect(p, SIGN_OPEN_BRACE);
  EACH_SYNTAX (parameter, parameters) wgsl_enter_scope(p, parameter);
  for (Syntax **end = &block->first; p->at->kind != SIGN_CLOSE_BRACE;) {
    if (loop && wgsl_accept(p, KEY_CONTINUING)) {
      loop->third = parse_block(p);
      break;
    }
    if (wgsl_accept(p, SIGN_SEMICOLON)) continue;
    *end = parse_statement(p);
    if ((*end)->kind == SYNTAX_BREAK_IF) break;
    end = &(*end)->next;
  }
  wgsl_expect(p, SIGN_CLOSE_BRACE);
  close_scope(p, scope);
  return block;
}

Syntax *wgsl_parse_body(ShaderParser *p, Syntax *parameters) {
  return parse_scope(p, parameters, NULL);
}

static Syntax *parse_block(ShaderParser *p) { return parse_scope(p, NULL, NULL); }

static Syntax *parse_if(ShaderParser *p) {
  Syntax *first = NULL;
  for (Syntax **end = &first;; end = &(*end)->third) {
    if (p->at->kind != KEY_IF) {
      *end = parse_block(p);
      return first;
    }
    Syntax *node = *end = take_keyword(p, SYNTAX_IF);
    node->first = wgsl_parse_expression(p);
    node->second = parse_block(p);
    if (!wgsl_accept(p, KEY_ELSE)) return first;
  }
}

// Its `op` counts the `default` selectors, up to 2.
static Syntax *parse_case(ShaderParser *p) {
  Syntax *node = wgsl_node(p, SYNTAX_CASE);
  if (wgsl_accept(p, KEY_CASE)) {
    Syntax **end = &node->first;
    do {
      if (wgsl_accept(p, KEY_DEFAULT)) {
        node->op += node->op < 2;
      } else {
        *end = wgsl_parse_expression(p);
        end = &(*end)->next;
      }
    } while (wgsl_accept(p, SIGN_COMMA) && p->at->kind != SIGN_COLON &&
             p->at->kind != SIGN_OPEN_BRACE && p->at->kind != SIGN_AT);
  } else {
    node->op = wgsl_accept(p, KEY_DEFAULT);
    if (!node->op) wgsl_unexpected(p, "'case' or 'default'");
  }
  wgsl_accept(p, SIGN_COLON);
  node->second = parse_block(p);
  return node;
}

// Each case gets the attributes of the body.
static Syntax *parse_switch(ShaderParser *p) {
  Syntax *node = take_keyword(p, SYNTAX_SWITCH);
  node->first = wgsl_parse_expression(p);
  Syntax *filters = parse_filters(p);
  wgsl_expect(p, SIGN_OPEN_BRACE);
  for (Syntax **end = &node->second; !wgsl_accept(p, SIGN_CLOSE_BRACE); end = &(*end)->next) {
    *end = parse_case(p);
    (*end)->attributes = filters;
  }
  return node;
}

static Syntax *parse_for(ShaderParser *p) {
  Syntax *loop = take_keyword(p, SYNTAX_LOOP);
  Syntax *whole = loop;
  uint32_t scope = open_scope(p);
  wgsl_expect(p, SIGN_OPEN);
  if (p->at->kind != SIGN_SEMICOLON) {
    whole = wgsl_node(p, SYNTAX_BLOCK);
    whole->first = p->at->kind == KEY_ASSERT ? parse_effect(p) : parse_simple(p);
    whole->first->next = loop;
  }
  wgsl_expect(p, SIGN_SEMICOLON);
  if (p->at->kind != SIGN_SEMICOLON) loop->first = wgsl_parse_expression(p);
  wgsl_expect(p, SIGN_SEMICOLON);
  if (p->at->kind != SIGN_CLOSE) {
    loop->third = wgsl_node(p, SYNTAX_BLOCK);
    loop->third->first = parse_effect(p);
  }
  wgsl_expect(p, SIGN_CLOSE);
  loop->second = parse_block(p);
  close_scope(p, scope);
  return whole;
}

// NULL for a statement that ends in a semicolon. The `op` of a loop is 1 if it was written `loop`.
static Syntax *parse_compound(ShaderParser *p) {
  Syntax *node = NULL;
  switch (p->at->kind) {
    case SIGN_OPEN_BRACE: return parse_block(p);
    case KEY_IF: return parse_if(p);
    case KEY_SWITCH: return parse_switch(p);
    case KEY_FOR: return parse_for(p);
    case KEY_WHILE:
      node = take_keyword(p, SYNTAX_LOOP);
      node->first = wgsl_parse_expression(p);
      node->second = parse_block(p);
      break;
    case KEY_LOOP:
      node = take_keyword(p, SYNTAX_LOOP);
      node->op = 1;
      node->second = parse_scope(p, NULL, node);
      break;
    default: break;
  }
  return node;
}

static Syntax *parse_statement(ShaderParser *p) {
  Syntax *filters = parse_filters(p);
  Syntax *node = parse_compound(p);
  if (node) {
    node->attributes = filters;
    return node;
  }
  wgsl_allow_attributes(p, filters, 0);
  uint32_t key = p->at->kind;
  if (key >= KEY_BREAK && key <= KEY_DISCARD) {
    node = take_keyword(p, SYNTAX_BREAK + key - KEY_BREAK);
    if (key == KEY_BREAK && wgsl_accept(p, KEY_IF)) node->kind = SYNTAX_BREAK_IF;
    if (node->kind == SYNTAX_BREAK_IF || (key == KEY_RETURN && p->at->kind != SIGN_SEMICOLON)) {
      node->first = wgsl_parse_expression(p);
    }
  } else {
    node = parse_simple(p);
  }
  wgsl_expect(p, SIGN_SEMICOLON);
  return node;
}
