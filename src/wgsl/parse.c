// parse.c: the declarations of a WGSL module.
#include "wgsl/parser.h"

enum {
  IO_ATTRIBUTES = 1 << AT_LOCATION | 1 << AT_BUILTIN | 1 << AT_INTERPOLATE | 1 << AT_INVARIANT,
  MEMBER_ATTRIBUTES = IO_ATTRIBUTES | 1 << AT_ALIGN | 1 << AT_SIZE | 1 << AT_BLEND_SRC,
};

static Syntax *parse_member(ShaderParser *p) {
  Syntax *attributes = wgsl_parse_attributes(p);
  Syntax *node = wgsl_parse_word(p, SYNTAX_PARAMETER);
  node->attributes = attributes;
  wgsl_allow_attributes(p, attributes, MEMBER_ATTRIBUTES);
  wgsl_expect(p, SIGN_COLON);
  node->second = wgsl_parse_name(p);
  return node;
}

static Syntax *parse_struct(ShaderParser *p) {
  Syntax *node = wgsl_parse_word(p, SYNTAX_STRUCT);
  wgsl_expect(p, SIGN_OPEN_BRACE);
  if (p->at->kind == SIGN_CLOSE_BRACE) wgsl_unexpected(p, "a member");
  node->first = wgsl_parse_list(p, parse_member, SIGN_CLOSE_BRACE);
  return node;
}

static Syntax *parse_function(ShaderParser *p, Syntax *attributes) {
  Syntax *node = wgsl_parse_word(p, SYNTAX_FUNCTION);
  EACH_SYNTAX (attribute, attributes) {
    if (attribute->op >= AT_VERTEX) node->op = attribute->op;
  }
  uint32_t allowed = node->op ? IO_ATTRIBUTES : 0;
  wgsl_expect(p, SIGN_OPEN);
  node->first = wgsl_parse_list(p, parse_member, SIGN_CLOSE);
  EACH_SYNTAX (parameter, node->first) wgsl_allow_attributes(p, parameter->attributes, allowed);
  if (wgsl_accept(p, SIGN_ARROW)) {
    Syntax *result = node->second = wgsl_node(p, SYNTAX_PARAMETER);
    result->attributes = wgsl_parse_attributes(p);
    wgsl_allow_attributes(p, result->attributes, allowed);
    result->second = wgsl_parse_name(p);
    wgsl_end_node(p, result);
  }
  wgsl_allow_attributes(p, attributes,
                        1U << AT_DIAGNOSTIC | 1U << node->op |
                            (node->second != NULL) << AT_MUST_USE |
                            (node->op == AT_COMPUTE) << AT_WORKGROUP_SIZE);
  node->third = wgsl_parse_body(p, node->first);
  return node;
}

// Any declaration that ends in a semicolon.
static Syntax *parse_short_declaration(ShaderParser *p) {
  Syntax *node = wgsl_parse_value_declaration(p);
  if (!node) {
    if (!wgsl_accept(p, KEY_ALIAS)) wgsl_unexpected(p, "a declaration");
    node = wgsl_parse_word(p, SYNTAX_ALIAS);
    wgsl_expect(p, SIGN_ASSIGN);
    node->second = wgsl_parse_name(p);
  }
  wgsl_expect(p, SIGN_SEMICOLON);
  return node;
}

static void parse_declaration(ShaderParser *p) {
  Syntax *attributes = wgsl_parse_attributes(p);
  Syntax *node = NULL;
  if (wgsl_accept(p, KEY_FN)) {
    node = parse_function(p, attributes);
  } else {
    node = wgsl_accept(p, KEY_STRUCT) ? parse_struct(p) : parse_short_declaration(p);
    wgsl_allow_attributes(p, attributes,
                          node->kind == SYNTAX_VAR ? 1 << AT_GROUP | 1 << AT_BINDING
                                                   : (node->kind == SYNTAX_OVERRIDE) << AT_ID);
  }
  node->attributes = attributes;
  node->global = p->global;
  if (node->kind != SYNTAX_ASSERT) wgsl_enter_scope(p, node);
  *p->end = node;
  p->end = &node->next;
}

// Directives come first, which is while there is no `global`.
static void parse_declarations(void *parser) {
  ShaderParser *p = parser;
  while (p->at->kind != LEXEME_END) {
    p->start = p->at;
    if (!p->global && wgsl_parse_directive(p)) continue;
    p->global = arena_new(p->s->arena, Global);
    if (!wgsl_accept(p, SIGN_SEMICOLON)) parse_declaration(p);
  }
}

// Moves to the end of the declaration in which an error was found.
static void skip_declaration(ShaderParser *p) {
  const Lexeme *fault = p->at;
  int depth = 0;
  for (p->at = p->start; p->at->kind != LEXEME_END;) {
    uint32_t kind = p->at++->kind;
    depth += (kind == SIGN_OPEN_BRACE) - (kind == SIGN_CLOSE_BRACE);
    if (p->at >= fault && depth <= 0 && (kind == SIGN_SEMICOLON || kind == SIGN_CLOSE_BRACE)) break;
  }
  wgsl_leave_scopes(p, 0);
  p->expression_depth = p->statement_depth = 0;
}

void wgsl_parse(Shader *s, const SourceFile *file) {
  ShaderParser *p = arena_new(s->arena, ShaderParser);
  p->s = s;
  p->file = file;
  p->at = wgsl_lex(s, file);
  p->end = &s->declarations;
  while (!run_guarded(&s->escape, parse_declarations, p) && !s->log->dropped_last)
    skip_declaration(p);
}
