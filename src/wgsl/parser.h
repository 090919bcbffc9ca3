// parser.h: tokens, and what the parts of the WGSL parser share.
//
// The parser also binds the names of locals, and lists all other names for each declaration at
// module scope, whose order does not matter in WGSL.
#ifndef LOOMC_WGSL_PARSER_H
#define LOOMC_WGSL_PARSER_H

#include "wgsl/checker.h"

// A token's kind is a Sign, or one of these.
enum {
  LEXEME_END = SIGN_COUNT,
  LEXEME_STRAY,  // a character that starts no token, or a comment that does not end
  LEXEME_NUMBER,
  LEXEME_RESERVED,
  LEXEME_NAME,
  WGSL_KEYWORDS(AS_ENUMERATOR)
};

// Plus a Sign: that sign and `=`.
enum { LEXEME_UPDATE = KEY_UNDERSCORE + 1 };

typedef struct Lexeme {
  uint32_t kind;
  Span span;
  Word *word;
} Lexeme;

typedef struct Shadowed {
  Word *word;
  Syntax *declaration;
} Shadowed;

typedef struct ShaderParser {
  Shader *s;
  const SourceFile *file;
  Lexeme *at, *start;  // the next token, and the first of its declaration
  Global *global;      // of the declaration being parsed
  LIST(Shadowed) shadowed;
  uint32_t expression_depth, statement_depth;
  Table levels;  // of the rules that directives name, plus 1
  Syntax **end;  // of the module's declarations
} ShaderParser;

static inline const char *wgsl_text_at(const ShaderParser *p, Span span) {
  return p->file->text + (span.start - p->file->start);
}

// ---- lexer.c ----

// All tokens of the file, with template lists told from comparisons. LEXEME_END is last.
Lexeme *wgsl_lex(Shader *s, const SourceFile *file);

// ---- literal.c ----

// The end of the number that starts here.
const char *wgsl_skip_number(const char *at);
// Sets the type and value of a literal from its text.
void wgsl_read_number(Shader *s, Syntax *literal, const char *text);

// ---- parse_expression.c ----

// A node with the span and the word of the next token.
Syntax *wgsl_node(ShaderParser *p, SyntaxKind kind);
// Extends a node to the end of the last token.
Syntax *wgsl_end_node(const ShaderParser *p, Syntax *node);
_Noreturn void wgsl_unexpected(ShaderParser *p, const char *expected);
bool wgsl_accept(ShaderParser *p, uint32_t kind);
void wgsl_expect(ShaderParser *p, Sign sign);
// A node of this kind with the next token, which must be an identifier, as its word.
Syntax *wgsl_parse_word(ShaderParser *p, SyntaxKind kind);
// Items up to and including `close`, with commas between them and perhaps after.
Syntax *wgsl_parse_list(ShaderParser *p, Syntax *(*item)(ShaderParser *), Sign close);
// NULL if none follows.
Syntax *wgsl_parse_template(ShaderParser *p);
Syntax *wgsl_parse_name(ShaderParser *p);
Syntax *wgsl_parse_unary(ShaderParser *p);
Syntax *wgsl_parse_expression(ShaderParser *p);

// ---- parse_attribute.c ----

Syntax *wgsl_parse_attributes(ShaderParser *p);
// Fails unless each attribute has its bit in `allowed`.
void wgsl_allow_attributes(ShaderParser *p, const Syntax *attributes, uint32_t allowed);
// False if no directive comes next.
bool wgsl_parse_directive(ShaderParser *p);

// ---- parse_statement.c ----

// `let`, `var`, `const`, `override` or `const_assert`, without the semicolon; or NULL.
Syntax *wgsl_parse_value_declaration(ShaderParser *p);
Syntax *wgsl_parse_body(ShaderParser *p, Syntax *parameters);
// Puts a declaration into the innermost scope.
void wgsl_enter_scope(ShaderParser *p, Syntax *declaration);
// Ends the scope of all locals but the first `count`.
void wgsl_leave_scopes(ShaderParser *p, uint32_t count);

#endif
