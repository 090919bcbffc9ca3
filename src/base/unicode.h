// unicode.h: code points to and from UTF-8, and the escapes of quoted strings.
#ifndef LOOMC_BASE_UNICODE_H
#define LOOMC_BASE_UNICODE_H

#include "base/text.h"

static inline bool is_surrogate(uint32_t point) { return point >= 0xD800 && point <= 0xDFFF; }
static inline bool continues_utf8(char byte) { return (byte & 0xC0) == 0x80; }
// The code point of a UTF-16 pair, or 0 if the two are no such pair.
uint32_t join_surrogates(uint32_t high, uint32_t low);
// The length of the sequence that starts a NUL-terminated text, or 0 if it is malformed.
uint32_t read_utf8(const char *text, uint32_t *point);
void text_utf8(Text *text, uint32_t point);

// -1 for another character.
int hex_digit(char c);
// Appends the contents of the JSON or Loom string at `*at`, and moves past it or to its fault.
bool read_quoted(const char **at, Text *out);

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

#endif
