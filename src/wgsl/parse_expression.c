// parse_expression.c: WGSL expressions, and the steps from token to token.
#include "base/bits.h"
#include "wgsl/parser.h"

enum { LONGEST_QUOTE = 60 };

Syntax *wgsl_node(ShaderParser *p, SyntaxKind kind) {
  Syntax *node = arena_new(p->s->arena, Syntax);
  node->kind = kind;
  node->span = p->at->span;
  node->word = p->at->word;
  return node;
}

APART Syntax *wgsl_end_node(const ShaderParser *p, Syntax *node) {
  node->span.end = p->at[-1].span.end;
  return node;
}

void wgsl_unexpected(ShaderParser *p, const char *expected) {
  const Syntax *at = wgsl_node(p, SYNTAX_NAME);
  const char *text = wgsl_text_at(p, at->span);
  uint32_t kind = p->at->kind;
  if (kind == LEXEME_STRAY && *text == '/') {
    wgsl_fail(p->s, at, "SYNTAX/UNCLOSED", "this comment lacks its */");
  }
  wgsl_fail(p->s, at, kind == LEXEME_STRAY ? "SYNTAX/CHARACTER" : "SYNTAX/EXPECTED",
            kind == LEXEME_END        ? "expected %s, found the end of the file"
            : kind == LEXEME_RESERVED ? "expected %s, found the reserved word '%.*s'"
                                      : "expected %s, found '%.*s'",
            expected, (int)least(at->span.end - at->span.start, LONGEST_QUOTE), text);
}

APART bool wgsl_accept(ShaderParser *p, uint32_t kind) {
  if (p->at->kind != kind) return false;
  p->at++;
  return true;
}

void wgsl_expect(ShaderParser *p, Sign sign) {
  if (wgsl_accept(p, sign)) return;
  wgsl_unexpected(p, (char[]){'\'', *wgsl_sign_text(p->s, sign), '\'', 0});
}

Syntax *wgsl_parse_word(ShaderParser *p, SyntaxKind kind) {
  Syntax *node = wgsl_node(p, kind);
  if (!wgsl_accept(p, LEXEME_NAME)) wgsl_unexpected(p, "a name");
  return node;
}

Syntax *wgsl_parse_list(ShaderParser *p, Syntax *(*item)(ShaderParser *), Sign close) {
  Syntax *list = NULL;
  for (Syntax **end = &list; p->at->kind != close; end = &(*end)->next) {
    *end = item(p);
    if (!wgsl_accept(p, SIGN_COMMA)) break;
  }
  wgsl_expect(p, close);
  return list;
}

Syntax *wgsl_parse_template(ShaderParser *p) {
  if (!wgsl_accept(p, SIGN_OPEN_TEMPLATE)) return NULL;
  if (p->at->kind == SIGN_CLOSE_TEMPLATE) wgsl_unexpected(p, "an expression");
  return wgsl_parse_list(p, wgsl_parse_expression, SIGN_CLOSE_TEMPLATE);
}

Syntax *wgsl_parse_name(ShaderParser *p) {
  Syntax *name = wgsl_parse_word(p, SYNTAX_NAME);
  Syntax *declaration = name->word->declaration;
  if (declaration && !declaration->global) {
    name->target = declaration;
  } else {
    list_push(p->s->arena, p->global->uses, name);
  }
  name->first = wgsl_parse_template(p);
  return wgsl_end_node(p, name);
}

// A node that starts where its first operand does.
static Syntax *wrap(ShaderParser *p, SyntaxKind kind, Syntax *first) {
  Syntax *node = wgsl_node(p, kind);
  node->span.start = first->span.start;
  node->first = first;
  return node;
}

static Syntax *parse_primary(ShaderParser *p) {
  static const int64_t truths[] = {0, 1};
  uint32_t kind = p->at->kind;
  Syntax *node = NULL;
  if (kind == LEXEME_NAME) {
    node = wgsl_parse_name(p);
    if (!wgsl_accept(p, SIGN_OPEN)) return node;
    Syntax *call = wrap(p, SYNTAX_CALL, node);
    call->word = node->word;
    call->second = node;
    call->first = wgsl_parse_list(p, wgsl_parse_expression, SIGN_CLOSE);
    return wgsl_end_node(p, call);
  }
  if (wgsl_accept(p, SIGN_OPEN)) {
    uint32_t start = p->at[-1].span.start;
    node = wgsl_parse_expression(p);
    wgsl_expect(p, SIGN_CLOSE);
    node->span.start = start;
    return wgsl_end_node(p, node);
  }
  node = wgsl_node(p, SYNTAX_LITERAL);
  if (kind == LEXEME_NUMBER) {
    wgsl_read_number(p->s, node, wgsl_text_at(p, node->span));
  } else if (kind == KEY_TRUE || kind == KEY_FALSE) {
    node->type = wgsl_scalar(p->s, DATA_BOOL);
    node->value = &truths[kind == KEY_TRUE];
  } else {
    wgsl_unexpected(p, "an expression");
  }
  p->at++;
  return node;
}

// An operand that holds `--` has two signs there.
static uint32_t take_sign(ShaderParser *p) {
  if (p->at->kind != SIGN_DECREMENT) return p->at++->kind;
  p->at->span.start++;
  return p->at->kind = SIGN_MINUS;
}

static Syntax *parse_accesses(ShaderParser *p) {
  Syntax *node = parse_primary(p);
  for (;;) {
    if (wgsl_accept(p, SIGN_DOT)) {
      node = wrap(p, SYNTAX_MEMBER, node);
      if (!wgsl_accept(p, LEXEME_NAME)) wgsl_unexpected(p, "a name");
    } else if (wgsl_accept(p, SIGN_OPEN_BRACKET)) {
      node = wrap(p, SYNTAX_INDEX, node);
      node->second = wgsl_parse_expression(p);
      wgsl_expect(p, SIGN_CLOSE_BRACKET);
    } else {
      return node;
    }
    wgsl_end_node(p, node);
  }
}

Syntax *wgsl_parse_unary(ShaderParser *p) {
  if (++p->expression_depth > MAX_EXPRESSION_DEPTH) {
    wgsl_too_deep(p->s, wgsl_node(p, SYNTAX_NAME), "expressions", MAX_EXPRESSION_DEPTH);
  }
  uint32_t sign = p->at->kind;
  Syntax *node = NULL;
  if (sign == SIGN_AND || sign == SIGN_STAR || sign == SIGN_MINUS || sign == SIGN_DECREMENT ||
      sign == SIGN_NOT || sign == SIGN_TILDE) {
    node = wgsl_node(p, sign == SIGN_AND    ? SYNTAX_ADDRESS
                        : sign == SIGN_STAR ? SYNTAX_DEREF
                                            : SYNTAX_UNARY);
    node->op = take_sign(p);
    node->first = wgsl_parse_unary(p);
    wgsl_end_node(p, node);
  } else {
    node = parse_accesses(p);
  }
  p->expression_depth--;
  return node;
}

// How loosely operators bind. WGSL leaves many pairs without an order, and demands parentheses.
typedef enum Binding {
  OPERAND,
  PRODUCT,
  SUM,
  SHIFT,
  RELATION,
  BITWISE,
  LOGIC,
  NO_OPERATOR
} Binding;

static Binding binding_of(uint32_t sign) {
  static const uint8_t bindings[] = {OPERAND,  SHIFT,    SHIFT,    SUM,      SUM,
                                     PRODUCT,  PRODUCT,  PRODUCT,  BITWISE,  BITWISE,
                                     BITWISE,  RELATION, RELATION, RELATION, RELATION,
                                     RELATION, RELATION, LOGIC,    LOGIC};
  return sign == SIGN_DECREMENT ? SUM : sign > SIGN_OR_OR ? NO_OPERATOR : bindings[sign];
}

// The loosest operator that an operand may have without parentheses.
static const uint8_t loosest_operand[] = {[SUM] = PRODUCT, [RELATION] = SHIFT, [LOGIC] = RELATION};

static bool may_follow(uint32_t last, uint32_t sign) {
  Binding binding = binding_of(sign);
  if (binding_of(last) != binding) return binding_of(last) <= loosest_operand[binding];
  return binding <= SUM || (binding >= BITWISE && last == sign);
}

static Syntax *parse_binary(ShaderParser *p, Binding loosest) {
  Syntax *node = wgsl_parse_unary(p);
  for (uint32_t last = NO_SIGN; binding_of(p->at->kind) <= loosest; last = node->op) {
    if (last && !may_follow(last, p->at->kind)) {
      wgsl_fail(p->s, wgsl_node(p, SYNTAX_NAME), "SYNTAX/PRECEDENCE",
                "'%s' after '%s' needs parentheses", wgsl_sign_text(p->s, p->at->kind),
                wgsl_sign_text(p->s, last));
    }
    node = wrap(p, SYNTAX_BINARY, node);
    node->first->next = node;
    node->op = take_sign(p);
    node->second = parse_binary(p, loosest_operand[binding_of(node->op)]);
    wgsl_end_node(p, node);
  }
  return node;
}

Syntax *wgsl_parse_expression(ShaderParser *p) { return parse_binary(p, LOGIC); }
