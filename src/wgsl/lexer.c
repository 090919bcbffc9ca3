// lexer.c: WGSL text to tokens.
#include <string.h>

#include "base/unicode.h"
#include "wgsl/parser.h"
#include "wgsl/wgsl.h"

const char wgsl_special_words[] = WGSL_KEYWORDS(AS_WORD)
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become cast catch class co_await co_return co_yield coherent column_major common compile "
    "compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype "
    "delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external "
    "fallthrough filter final finally friend from fxgroup get goto groupshared highp impl "
    "implements import inline instanceof interface layout lowp macro macro_rules match mediump "
    "meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation "
    "non_coherent noncoherent noperspective null nullptr of operator package packoffset partition "
    "pass patch pixelfragment precise precision premerge priv protected pub public readonly ref "
    "regardless register reinterpret_cast require resource restrict self set shared sizeof smooth "
    "snorm static static_assert static_cast std subroutine super target template this "
    "thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe "
    "unsized use using varying virtual volatile wgsl where with writeonly yield ";

static const uint8_t identifier_runs[] = {
#include "wgsl/identifiers.def"
};

enum { NOT_IN_NAME, CONTINUES_NAME, STARTS_NAME };

static void mark_special_words(Shader *s) {
  uint32_t token = KEY_FALSE;
  for (const char *at = wgsl_special_words; *at; token++) {
    size_t length = strcspn(at, " ");
    wgsl_word(s, at, length)->token = token > KEY_UNDERSCORE ? LEXEME_RESERVED : token;
    at += length + 1;
  }
}

// ---- Characters ----

// identifiers.def says how its runs are encoded.
static uint32_t name_class(uint32_t point) {
  uint32_t class = NOT_IN_NAME;
  uint32_t end = 0x80;
  for (const uint8_t *at = identifier_runs; at < identifier_runs + sizeof identifier_runs;) {
    uint32_t run = 0;
    uint32_t shift = 0;
    do {
      run |= (*at & 0x7FU) << shift;
      shift += 7;
    } while (*at++ & 0x80);
    end += run / 2;
    if (point < end) break;
    class = (class + 1 + run % 2) % 3;
  }
  return class;
}

static const char *skip_name(const char *start) {
  for (const char *at = start;;) {
    while ((uint8_t)((*at | 32) - 'a') < 26 || *at == '_' || is_digit(*at)) at++;
    if (!(*at & 0x80)) return at;
    uint32_t point = 0;
    uint32_t length = read_utf8(at, &point);
    if (name_class(point) < (at == start ? STARTS_NAME : CONTINUES_NAME)) return at;
    at += length;
  }
}

// The length of the blank character here, or 0. It is negative if that breaks a line.
static int blank_length(const char *at) {
  // The last two each end a pair.
  enum { NEXT_LINE = 0x85, DIRECTION_MARKS = 0x200F, SEPARATORS = 0x2029 };
  uint32_t point = 0;
  int length = (int)read_utf8(at, &point);
  if ((point >= '\n' && point <= '\r') || point == NEXT_LINE || (point | 1) == SEPARATORS)
    return -length;
  return point == ' ' || point == '\t' || (point | 1) == DIRECTION_MARKS ? length : 0;
}

// NULL if it does not end.
static const char *skip_block_comment(const char *at) {
  for (int depth = 0; *at; at++) {
    int step = (at[0] == '/' && at[1] == '*') - (at[0] == '*' && at[1] == '/');
    at += step != 0;
    depth += step;
    if (!depth) return at + 1;
  }
  return NULL;
}

static const char *skip_blank(const char *at) {
  for (;;) {
    while (*at == ' ' || *at == '\n') at++;
    if (at[0] == '/' && at[1] == '/') {
      while ((int8_t)*at >= ' ' || (*at && blank_length(at) >= 0)) at++;
    } else if (at[0] == '/' && at[1] == '*') {
      const char *end = skip_block_comment(at);
      if (!end) return at;
      at = end;
    } else {
      int length = (int8_t)*at > ' ' ? 0 : blank_length(at);
      if (!length) return at;
      at += length < 0 ? -length : length;
    }
  }
}

// ---- Signs ----

// The signs of one character, each at the place of its Sign.
static const char single_signs[] = "   +-*/%&|^<>      !~   =()[]{},.:;@";

static const char *read_sign(const char *at, uint32_t *kind) {
  const char *found = strchr(single_signs, *at);
  uint32_t sign = found ? (uint32_t)(found - single_signs) : NO_SIGN;
  if (!sign || (at[0] == '/' && at[1] == '*')) {
    *kind = LEXEME_STRAY;
    uint32_t point = 0;
    return at + (sign ? strlen(at) : read_utf8(at, &point));
  }
  if (sign <= SIGN_ASSIGN && (at[1] == at[0] || at[1] == '=' || at[1] == '>')) {
    uint32_t pair = wgsl_find_word(WGSL_SIGNS(AS_WORD), (char[]){at[0], at[1], 0});
    if (pair) sign = pair, at++;
  }
  if (sign <= SIGN_XOR && at[1] == '=') sign += LEXEME_UPDATE, at++;
  *kind = sign;
  return at + 1;
}

// ---- Template lists ----

// Has the place of each `<` after a name that a `>` would make a template list's, and a 0 for each
// open bracket and at the bottom.
typedef LIST(uint32_t) Candidates;

static uint32_t innermost(const Candidates *stack) { return stack->at[stack->count - 1]; }

// `place` is 0 unless the sign follows a name.
static void track_candidates(Shader *s, Candidates *stack, uint32_t kind, uint32_t place) {
  bool opens = kind == SIGN_OPEN || kind == SIGN_OPEN_BRACKET;
  bool closes = kind == SIGN_CLOSE || kind == SIGN_CLOSE_BRACKET;
  if (opens || (kind == SIGN_LESS && place)) {
    list_push(s->arena, *stack, opens ? 0 : place);
  } else if (closes || kind == SIGN_AND_AND || kind == SIGN_OR_OR) {
    while (innermost(stack)) stack->count--;
    stack->count -= closes && stack->count > 1;
  } else if (kind == SIGN_ASSIGN || kind == SIGN_SEMICOLON || kind == SIGN_OPEN_BRACE ||
             kind == SIGN_COLON || kind > LEXEME_UPDATE) {
    stack->count = 1;
  }
}

Lexeme *wgsl_lex(Shader *s, const SourceFile *file) {
  LIST(Lexeme) tokens = {0};
  Candidates stack = {0};
  list_push(s->arena, stack, 0);
  mark_special_words(s);
  uint32_t kind = NO_SIGN;
  for (const char *at = file->text; kind != LEXEME_END;) {
    const char *start = skip_blank(at);
    bool follows_name = kind == LEXEME_NAME || kind == KEY_VAR;
    Word *word = NULL;
    kind = LEXEME_END;
    if (is_digit(start[*start == '.'])) {
      kind = LEXEME_NUMBER;
      at = wgsl_skip_number(start);
    } else if ((at = skip_name(start)) != start) {
      word = wgsl_word(s, start, (size_t)(at - start));
      kind = start[0] == '_' && start[1] == '_' ? LEXEME_RESERVED : LEXEME_NAME;
      if (word->token) kind = word->token;
    } else if (*at == '>' && innermost(&stack)) {
      tokens.at[stack.at[--stack.count]].kind = SIGN_OPEN_TEMPLATE;
      kind = SIGN_CLOSE_TEMPLATE;
      at++;
    } else if (*at) {
      at = read_sign(at, &kind);
      track_candidates(s, &stack, kind, follows_name ? tokens.count : 0);
    }
    Span span = {file->start + (uint32_t)(start - file->text),
                 file->start + (uint32_t)(at - file->text)};
    list_push(s->arena, tokens, (Lexeme){kind, span, word});
  }
  return tokens.at;
}
