// lexer.c: WGSL text to tokens.
#include <string.h>

#include "base/unicode.h"
#include "wgsl/parser.h"

// Sorted, with a space on both sides of each.
static const char reserved_words[] =
    " NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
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

// ---- Words ----

uint32_t wgsl_find_word(const char *list, const char *word) {
  for (uint32_t place = 1; *list; place++) {
    const char *letter = word;
    while (*letter == *list) letter++, list++;
    if (!*letter && *list == ' ') return place;
    while (*list++ != ' ') continue;
  }
  return 0;
}

const char *wgsl_word_at(Shader *s, const char *list, uint32_t place) {
  while (place > 1) place -= *list++ == ' ';
  return wgsl_word(s, list, strcspn(list, " "))->text;
}

const char *wgsl_sign_text(Shader *s, Sign sign) {
  return wgsl_word_at(s, WGSL_SIGNS(AS_WORD), sign);
}

// A binary search, as every new name comes here.
static bool is_reserved(const char *word, size_t length) {
  const char *low = reserved_words + 1;
  const char *high = reserved_words + sizeof reserved_words - 1;
  while (low < high) {
    const char *middle = low + (high - low) / 2;
    while (middle[-1] != ' ') middle--;
    int order = strncmp(middle, word, length);
    if (!order && middle[length] == ' ') return true;
    if (order < 0) {
      low = strchr(middle, ' ') + 1;
    } else {
      high = middle;
    }
  }
  return word[0] == '_' && word[1] == '_';
}

Word *wgsl_word(Shader *s, const char *text, size_t length) {
  uint64_t key = hash_bytes(text, length);
  for (uint32_t found; (found = table_get(&s->word_table, key)) != 0; key++) {
    Word *word = s->words.at[found - 1];
    if (!strncmp(word->text, text, length) && !word->text[length]) return word;
  }
  Word *word = arena_allocate(s->arena, 1, sizeof(Word) + length + 1);
  memcpy(word->text, text, length);
  uint32_t keyword = wgsl_find_word(WGSL_KEYWORDS(AS_WORD), word->text);
  word->token = is_reserved(word->text, length) ? LEXEME_RESERVED : LEXEME_NAME + keyword;
  list_push(s->arena, s->words, word);
  word->id = s->words.count;
  table_set(s->arena, &s->word_table, key, word->id);
  return word;
}

// ---- Characters ----

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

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
  if (!(*at & 0x80)) return *at == ' ' || *at == '\t' ? 1 : -(*at >= '\n' && *at <= '\r');
  uint32_t point = 0;
  int length = (int)read_utf8(at, &point);
  if (point == 0x85 || (point | 1) == 0x2029) return -length;
  return (point | 1) == 0x200F ? length : 0;
}

// NULL if it does not end.
static const char *skip_block_comment(const char *at) {
  for (uint32_t depth = 0; *at; at++) {
    if (at[0] == '/' && at[1] == '*') {
      depth++;
      at++;
    } else if (at[0] == '*' && at[1] == '/') {
      if (!--depth) return at + 2;
      at++;
    }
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
      int length = blank_length(at);
      if (!length) return at;
      at += length < 0 ? -length : length;
    }
  }
}

// ---- Signs ----

static const uint8_t single_signs[128] = {
    ['+'] = SIGN_PLUS,         ['-'] = SIGN_MINUS,         ['*'] = SIGN_STAR,
    ['/'] = SIGN_SLASH,        ['%'] = SIGN_PERCENT,       ['&'] = SIGN_AND,
    ['|'] = SIGN_OR,           ['^'] = SIGN_XOR,           ['<'] = SIGN_LESS,
    ['>'] = SIGN_GREATER,      ['!'] = SIGN_NOT,           ['~'] = SIGN_TILDE,
    ['='] = SIGN_ASSIGN,       ['('] = SIGN_OPEN,          [')'] = SIGN_CLOSE,
    ['['] = SIGN_OPEN_BRACKET, [']'] = SIGN_CLOSE_BRACKET, ['{'] = SIGN_OPEN_BRACE,
    ['}'] = SIGN_CLOSE_BRACE,  [','] = SIGN_COMMA,         ['.'] = SIGN_DOT,
    [':'] = SIGN_COLON,        [';'] = SIGN_SEMICOLON,     ['@'] = SIGN_AT,
};

static const char *read_sign(const char *at, uint32_t *kind) {
  uint32_t sign = *at & 0x80 ? NO_SIGN : single_signs[(uint8_t)*at];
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

// A `<` after a name, which a `>` at the same depth of brackets would make a template list's.
typedef struct Candidate {
  uint32_t token, depth;
} Candidate;

typedef struct ShaderLexer {
  LIST(Lexeme) tokens;
  LIST(Candidate) candidates;
  uint32_t depth;
} ShaderLexer;

static bool has_candidate(const ShaderLexer *l) {
  return l->candidates.count && l->candidates.at[l->candidates.count - 1].depth >= l->depth;
}

static void track_candidates(Shader *s, ShaderLexer *l, uint32_t kind) {
  uint32_t count = l->tokens.count;
  uint32_t last = count ? l->tokens.at[count - 1].kind : NO_SIGN;
  bool closes = kind == SIGN_CLOSE || kind == SIGN_CLOSE_BRACKET;
  if (kind == SIGN_LESS && (last == LEXEME_NAME || last == KEY_VAR)) {
    list_push(s->arena, l->candidates, (Candidate){count, l->depth});
  } else if (kind == SIGN_OPEN || kind == SIGN_OPEN_BRACKET) {
    l->depth++;
  } else if (closes || kind == SIGN_AND_AND || kind == SIGN_OR_OR) {
    while (has_candidate(l)) l->candidates.count--;
    l->depth -= closes && l->depth;
  } else if (kind == SIGN_ASSIGN || kind == SIGN_SEMICOLON || kind == SIGN_OPEN_BRACE ||
             kind == SIGN_COLON || kind > LEXEME_UPDATE) {
    l->depth = l->candidates.count = 0;
  }
}

Lexeme *wgsl_lex(Shader *s, const SourceFile *file) {
  ShaderLexer l = {0};
  for (const char *at = file->text;;) {
    const char *start = skip_blank(at);
    Lexeme token = {.kind = LEXEME_END};
    if (is_digit(start[*start == '.'])) {
      token.kind = LEXEME_NUMBER;
      at = wgsl_skip_number(start);
    } else if ((at = skip_name(start)) != start) {
      token.word = wgsl_word(s, start, (size_t)(at - start));
      token.kind = token.word->token;
    } else if (*at == '>' && has_candidate(&l)) {
      l.tokens.at[l.candidates.at[--l.candidates.count].token].kind = SIGN_OPEN_TEMPLATE;
      token.kind = SIGN_CLOSE_TEMPLATE;
      at++;
    } else if (*at) {
      at = read_sign(at, &token.kind);
      track_candidates(s, &l, token.kind);
    }
    token.span.start = file->start + (uint32_t)(start - file->text);
    token.span.end = file->start + (uint32_t)(at - file->text);
    list_push(s->arena, l.tokens, token);
    if (token.kind == LEXEME_END) return l.tokens.at;
  }
}
