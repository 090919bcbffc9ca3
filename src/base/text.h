// text.h: a growing run of bytes, for text and for binary output alike.
#ifndef LOOMC_BASE_TEXT_H
#define LOOMC_BASE_TEXT_H

#include "base/format.h"
#include "base/memory.h"

// Start one as `Text text = {.arena = arena}`.
typedef struct Text {
  Arena *arena;
  char *at;
  uint32_t count, capacity;
} Text;

void text_append(Text *text, const void *bytes, size_t count);
void text_byte(Text *text, int byte);
void text_put(Text *text, const char *string);
PRINTF_LIKE(2) void text_format(Text *text, const char *format, ...);
void text_vformat(Text *text, const char *format, va_list arguments);
// The bytes as a quoted string that is valid both in JSON and in Loom.
void text_quote(Text *text, const char *bytes, size_t count);
// The contents so far, terminated by NUL.
const char *text_string(Text *text);

// A new string.
PRINTF_LIKE(2) char *format_string(Arena *arena, const char *format, ...);
char *vformat_string(Arena *arena, const char *format, va_list arguments);
// As strstr, for a short `part`.
const char *find_text(const char *whole, const char *part);

#endif
