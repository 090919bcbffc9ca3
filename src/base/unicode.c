// unicode.c: code points to and from UTF-8, and the escapes of quoted strings.
#include "base/unicode.h"

#include <string.h>

static uint32_t utf8_length(uint32_t point) {
  return 1U + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
}

uint32_t join_surrogates(uint32_t high, uint32_t low) {
  if (high >> 10 != 0xD800 >> 10 || low >> 10 != 0xDC00 >> 10) return 0;
  return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

uint32_t read_utf8(const char *text, uint32_t *point) {
  uint32_t lead = (uint8_t)text[0];
  *point = lead;
  if (lead < 0x80) return 1;
  if (lead < 0xC0 || lead >= 0xF8) return 0;
  uint32_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
  *point &= 0x7FU >> length;
  for (uint32_t i = 1; i < length; i++) {
    if (!continues_utf8(text[i])) return 0;
    *point = *point << 6 | (text[i] & 0x3F);
  }
  return utf8_length(*point) == length && *point <= 0x10FFFF && !is_surrogate(*point) ? length : 0;
}

void text_utf8(Text *text, uint32_t point) {
  static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
  uint32_t rest = utf8_length(point) - 1;
  text_byte(text, (int)(leads[rest] | point >> 6 * rest));
  while (rest--) text_byte(text, (int)(0x80 | (point >> 6 * rest & 0x3F)));
}

int hex_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  int letter = (c | 0x20) - 'a';
  return letter >= 0 && letter < 6 ? letter + 10 : -1;
}

// Reads `\uXXXX`.
static bool read_unit(const char **at, uint32_t *unit) {
  if ((*at)[0] != '\\' || (*at)[1] != 'u') return false;
  *unit = 0;
  for (int i = 2; i < 6; i++) {
    int digit = hex_digit((*at)[i]);
    if (digit < 0) return false;
    *unit = *unit << 4 | (uint32_t)digit;
  }
  *at += 6;
  return true;
}

static bool read_escape(const char **at, Text *out) {
  static const char letters[] = "\"\\/bfnrt";
  const char *letter = memchr(letters, (*at)[1], sizeof letters - 1);
  if (letter) {
    text_byte(out, "\"\\/\b\f\n\r\t"[letter - letters]);
    *at += 2;
    return true;
  }
  uint32_t point = 0;
  uint32_t low = 0;
  if (!read_unit(at, &point)) return false;
  if (is_surrogate(point)) {
    point = read_unit(at, &low) ? join_surrogates(point, low) : 0;
    if (!point) return false;
  }
  text_utf8(out, point);
  return true;
}

bool read_quoted(const char **at, Text *out) {
  for (++*at; **at != '"';) {
    const char *next = *at;
    if ((uint8_t)*next < ' ') return false;
    if (*next != '\\') {
      text_byte(out, *next++);
    } else if (!read_escape(&next, out)) {
      return false;
    }
    *at = next;
  }
  ++*at;
  return true;
}
