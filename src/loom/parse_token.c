// parse_token.c: taking tokens, and saying which one was expected.
#include <string.h>

#include "base/unicode.h"
#include "loom/parser.h"

enum { MAX_QUOTED_BYTES = 60 };

APART uint64_t packed_span_of(const Parser *p, const char *at, uint32_t count) {
  uint32_t start = p->file->start + (uint32_t)(at - p->file->text);
  return pack_span((Span){start, start + count});
}

Span span_from(const Parser *p, Token first) {
  if (p->previous_end <= first.text.at) return span_of(p, first.text);
  return span_of(p, (Slice){first.text.at, (uint32_t)(p->previous_end - first.text.at)});
}

APART Name slice_name(Parser *p, Slice text) {
  return names_intern(&p->module->arena, &p->module->names, text.at, text.count);
}

APART Name token_name(Parser *p, Token token) {
  uint32_t sigil = token.kind >= TOKEN_VALUE && token.kind <= TOKEN_LABEL;
  return slice_name(p, (Slice){token.text.at + sigil, token.text.count - sigil});
}

Token peek_after(Token token) { return lex(token_end(token), false); }
bool is_followed_by(Token token, const char *text) {
  return slice_is(peek_after(token).text, text);
}

bool at_kind(const Parser *p, TokenKind kind) { return !p->failed && p->token.kind == kind; }
bool at(const Parser *p, const char *text) { return !p->failed && slice_is(p->token.text, text); }

// A comment in the middle of an op moves to the line above it.
void advance(Parser *p) {
  if (p->token.has_comment && p->draft) read_comments(p->token, false, &p->draft->comment);
  p->previous_end = token_end(p->token);
  p->token = lex(p->previous_end, p->in_dimensions);
}

APART Token take_token(Parser *p) {
  Token token = p->token;
  advance(p);
  return token;
}

bool accept(Parser *p, const char *text) {
  bool found = at(p, text);
  if (found) advance(p);
  return found;
}

void expect(Parser *p, const char *text) {
  if (!accept(p, text) && !p->failed) fail_expecting(p, format_name(p->module, "'%s'", text));
}

Token expect_kind(Parser *p, TokenKind kind, const char *what) {
  if (at_kind(p, kind)) return take_token(p);
  fail_expecting(p, what);
  return (Token){.text.at = p->token.text.at};
}

bool next_item(Parser *p, const char *close, uint32_t index) {
  if (accept(p, close) || p->failed) return false;
  if (!index || accept(p, ",")) return true;
  fail_expecting(p, format_name(p->module, "',' or '%s'", close));
  return false;
}

void report_fault(Parser *p, bool fails, uint64_t span, const char *code, const char *format, ...) {
  if (p->failed) return;
  p->failed = fails;
  va_list arguments;
  va_start(arguments, format);
  log_list(&p->module->log, SEVERITY_ERROR, span, code, format, arguments);
  va_end(arguments);
}

static void describe_token(Token token, Text *out) {
  uint32_t point = 0;
  read_utf8(token.text.at, &point);
  if (token.kind == TOKEN_END) {
    text_put(out, "the end of the file");
  } else if (token.kind == TOKEN_STRING) {
    text_put(out, "a string");
  } else if (point < ' ' || point > '~') {
    text_format(out, "the character U+%04X, which may stand only in strings and comments", point);
  } else if (token.text.count > MAX_QUOTED_BYTES) {
    text_format(out, "'%.*s...'", MAX_QUOTED_BYTES, token.text.at);
  } else {
    text_format(out, "'%.*s'", SLICE_ARGUMENTS(token.text));
  }
}

// When an op stops short, the fault is at its end and not in the line that follows.
void fail_expecting(Parser *p, const char *what) {
  if (p->failed) return;
  Text found = {.arena = &p->scratch};
  Span span = span_of(p, p->token.text);
  bool is_inside = p->draft && p->previous_end > p->draft->name.text.at;
  bool is_cut_short = is_inside && p->token.newlines &&
                      (at_kind(p, TOKEN_END) || at(p, "}") || starts_op(p, p->token));
  if (is_cut_short) {
    span = span_at_end(p);
    text_put(&found, "the end of the line");
  } else {
    describe_token(p->token, &found);
  }
  fail(p, span, at_kind(p, TOKEN_INVALID) ? "SYNTAX/CHARACTER" : "SYNTAX/EXPECTED",
       "expected %s, found %s", what, text_string(&found));
}

const char *type_text(Parser *p, Type type) { return spell_type(&p->scratch, p->def, type); }

const char *words_text(Parser *p, const char *set) { return spell_words(&p->scratch, set, " or "); }
