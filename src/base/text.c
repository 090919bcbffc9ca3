// text.c: appending to a run of bytes.
#include "base/text.h"

#include <string.h>

#include "base/unicode.h"

void text_append(Text *text, const void *bytes, size_t count) {
  if (!count) return;
  list_reserve(text->arena, *text, count);
  memcpy(text->at + text->count, bytes, count);
  text->count += (uint32_t)count;
}

void text_byte(Text *text, int byte) {
  if (text->count == text->capacity) list_reserve(text->arena, *text, 1);
  text->at[text->count++] = (char)byte;
}

void text_put(Text *text, const char *string) { text_append(text, string, strlen(string)); }

void text_vformat(Text *text, const char *format, va_list arguments) {
  enum { USUAL_LENGTH = 64 };
  for (size_t length = USUAL_LENGTH;;) {
    list_reserve(text->arena, *text, length + 1);
    size_t room = text->capacity - text->count;
    length = vformat_into(text->at + text->count, room, format, arguments);
    if (length >= room) continue;
    text->count += (uint32_t)length;
    return;
  }
}

void text_format(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vformat(text, format, arguments);
  va_end(arguments);
}

void text_quote(Text *text, const char *bytes, size_t count) {
  text_byte(text, '"');
  for (size_t i = 0; i < count; i++) {
    unsigned char byte = (unsigned char)bytes[i];
    uint32_t point;
    uint32_t length = read_utf8(bytes + i, &point);
    if (byte == '"' || byte == '\\') {
      text_format(text, "\\%c", byte);
    } else if (byte == '\n') {
      text_put(text, "\\n");
    } else if (byte < ' ' || byte == 0x7F || !length) {
      // What is not UTF-8, as a file's name may be, is taken for Latin-1.
      text_format(text, "\\u%04x", byte);
    } else {
      text_append(text, bytes + i, length);
      i += length - 1;
    }
  }
  text_byte(text, '"');
}

const char *text_string(Text *text) {
  list_reserve(text->arena, *text, 1);
  text->at[text->count] = '\0';
  return text->at;
}

char *vformat_string(Arena *arena, const char *format, va_list arguments) {
  Text text = {.arena = arena};
  text_vformat(&text, format, arguments);  // which leaves a NUL after it
  return text.at;
}

char *format_string(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *string = vformat_string(arena, format, arguments);
  va_end(arguments);
  return string;
}

const char *find_text(const char *whole, const char *part) {
  for (size_t length = strlen(part); strncmp(whole, part, length) != 0; whole++) {
    if (!*whole) return NULL;
  }
  return whole;
}
