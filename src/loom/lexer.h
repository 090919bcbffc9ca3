// lexer.h: the tokens of Loom text, and what their numbers, strings and comments hold.
#ifndef LOOMC_LOOM_LEXER_H
#define LOOMC_LOOM_LEXER_H

#include "loom/format.h"

typedef enum TokenKind {
  TOKEN_END,
  TOKEN_INVALID,  // a character that starts no token
  TOKEN_MARK,     // punctuation
  TOKEN_WORD,     // bare or dotted
  TOKEN_VALUE,
  TOKEN_SYMBOL,
  TOKEN_HASH,
  TOKEN_LABEL,
  TOKEN_INTEGER,
  TOKEN_FLOAT,   // also `-inf` and `-nan`; `inf` and `nan` are words
  TOKEN_STRING,  // reaches to the end of its line if it is not closed
} TokenKind;

typedef struct Token {
  TokenKind kind;
  Slice text;         // with its sigil or quotes
  const char *gap;    // where the space and comments before it start
  uint32_t newlines;  // in the gap
  bool has_comment;
} Token;

static inline const char *token_end(Token token) { return token.text.at + token.text.count; }

// The next token of a NUL-terminated text. Among dimensions, `x` is a mark and numbers are decimal.
Token lex(const char *text, bool in_dimensions);
// Whether it may follow `@`, or is empty.
bool is_symbol_name(const char *name);

// Appends the comments and blank lines before a token, in the shape of `Inst.comment`: whole
// lines, of which an empty one stands for any run of blank ones. With `may_trail`, a comment that
// shares its line with the previous token starts with a space.
void read_comments(Token token, bool may_trail, Text *out);

// ---- numbers.c ----

// Of a TOKEN_INTEGER. False if it needs more than 64 bits.
bool read_integer(Slice text, int64_t *integer);
// Of a decimal number, `inf` or `nan`.
double read_float(Slice text);
// False for anything but a number; an integer out of range is a number, but sets `*too_large`.
// An integer in hexadecimal gets its number of digits as `length`, so that it prints as written.
bool read_number(Token token, Attr *number, bool *too_large);
// Whether a number is a literal of a scalar type, whose bits it then gives.
bool number_bits(const Attr *number, Type type, int64_t *bits);
// The shortest decimal that reads back as `real`, in f32 or f64.
void print_float(double real, Type type, Text *out);
// Of an OP_CONSTANT. A NaN with a payload is `nan(0x..)`, with all its bits.
void print_bits(int64_t bits, Type type, Text *out);

#endif
