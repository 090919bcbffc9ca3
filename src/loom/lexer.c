// lexer.c: cutting text into tokens. It keeps no state, so looking ahead is only lexing again.
#include "loom/lexer.h"

#include <string.h>

#include "base/unicode.h"

static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r' && c != '\n'); }
static bool is_comment(const char *at) { return at[0] == '/' && at[1] == '/'; }

static bool starts_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static const char *skip_digits(const char *at) {
  while (is_digit(*at)) at++;
  return at;
}

// A hyphen belongs to a name unless it starts an arrow.
static const char *skip_name(const char *at, bool dots) {
  while (starts_word(*at) || is_digit(*at) || (*at == '-' && at[1] != '>') ||
         (dots && *at == '.')) {
    at++;
  }
  return at;
}

bool is_symbol_name(const char *name) { return !*skip_name(name, true); }

static const char *skip_line(const char *at) {
  while (*at && *at != '\n') at++;
  return at;
}

static const char *skip_string(const char *at) {
  for (at++; *at && *at != '\n' && *at != '\r'; at++) {
    if (*at == '"') return at + 1;
    if (*at == '\\' && (at[1] == '"' || at[1] == '\\')) at++;
  }
  return at;
}

static const char *skip_number(const char *at, TokenKind *kind) {
  *kind = TOKEN_INTEGER;
  at += *at == '-';
  if (at[0] == '0' && at[1] == 'x' && hex_digit(at[2]) >= 0) {
    for (at += 2; hex_digit(*at) >= 0;) at++;
    return at;
  }
  const char *whole_end = at = skip_digits(at);
  if (*at == '.' && is_digit(at[1])) at = skip_digits(at + 1);
  if (*at == 'e' || *at == 'E') {
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    if (is_digit(*exponent)) at = skip_digits(exponent);
  }
  if (at != whole_end) *kind = TOKEN_FLOAT;
  return at;
}

static TokenKind sigil_kind(const char *at) {
  switch (*at) {
    case '%': return TOKEN_VALUE;
    case '@': return TOKEN_SYMBOL;
    case '^': return TOKEN_LABEL;
    case '#': return starts_word(at[1]) ? TOKEN_HASH : TOKEN_INVALID;
    default: return TOKEN_INVALID;
  }
}

static const char *skip_token(const char *at, bool in_dimensions, TokenKind *kind) {
  *kind = TOKEN_MARK;
  if (in_dimensions && *at == 'x') return at + 1;
  if (at[0] == '-' && at[1] == '>') return at + 2;
  *kind = TOKEN_WORD;
  if (starts_word(*at)) return skip_name(at, true);
  *kind = sigil_kind(at);
  if (*kind != TOKEN_INVALID) {
    const char *end = skip_name(at + 1, *kind == TOKEN_SYMBOL || *kind == TOKEN_HASH);
    if (end > at + 1) return end;
  }
  *kind = TOKEN_INTEGER;
  if (in_dimensions && is_digit(*at)) return skip_digits(at);
  if (is_digit(at[*at == '-'])) return skip_number(at, kind);
  *kind = TOKEN_STRING;
  if (*at == '"') return skip_string(at);
  *kind = TOKEN_MARK;
  if (strchr("(){}[]<>=:,|", *at)) return at + 1;
  *kind = TOKEN_FLOAT;
  if (strncmp(at, "-inf", 4) == 0 || strncmp(at, "-nan", 4) == 0) return at + 4;
  *kind = TOKEN_INVALID;
  for (at++; continues_utf8(*at);) at++;
  return at;
}

Token lex(const char *text, bool in_dimensions) {
  Token token = {.gap = text};
  for (;;) {
    if (is_comment(text)) {
      token.has_comment = true;
      text = skip_line(text);
    }
    if (*text != '\n' && !is_blank(*text)) break;
    token.newlines += *text++ == '\n';
  }
  token.text.at = text;
  if (*text) token.text.count = (uint32_t)(skip_token(text, in_dimensions, &token.kind) - text);
  return token;
}

void read_comments(Token token, bool may_trail, Text *out) {
  uint32_t newlines = 0;
  for (const char *at = token.gap; at < token.text.at;) {
    if (!is_comment(at)) {
      if (*at++ == '\n' && ++newlines == 2) text_byte(out, '\n');
      continue;
    }
    const char *start = at;
    const char *end = at = skip_line(at);
    while (is_blank(end[-1])) end--;
    if (!newlines && may_trail) text_byte(out, ' ');
    text_append(out, start, (size_t)(end - start));
    text_byte(out, '\n');
    newlines = 0;
  }
}
