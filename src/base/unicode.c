// unicode.c: code points to and from UTF-8.
#include "base/unicode.h"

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
