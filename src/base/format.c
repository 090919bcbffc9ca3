// format.c: printf's conversions of strings and integers.
#include "base/format.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Formatter {
  char *buffer;
  size_t capacity, length;
  const char *format;
  va_list arguments;
} Formatter;

static void put(Formatter *f, char byte) {
  if (f->length < f->capacity) f->buffer[f->length] = byte;
  f->length++;
}

static bool accept(Formatter *f, char wanted) {
  if (*f->format != wanted) return false;
  f->format++;
  return true;
}

static int read_count(Formatter *f) {
  if (accept(f, '*')) return va_arg(f->arguments, int);
  int count = 0;
  while (*f->format >= '0' && *f->format <= '9') count = count * 10 + (*f->format++ - '0');
  return count;
}

static uint64_t next_integer(Formatter *f, size_t size, bool is_signed) {
  if (size > sizeof(int)) return va_arg(f->arguments, unsigned long long);
  int integer = va_arg(f->arguments, int);
  return is_signed ? (uint64_t)integer : (unsigned)integer;
}

static void convert(Formatter *f) {
  bool is_left = accept(f, '-');
  char sign = accept(f, '+') ? '+' : '\0';
  char fill = accept(f, '0') ? '0' : ' ';
  int width = read_count(f);
  int precision = accept(f, '.') ? read_count(f) : -1;
  size_t size = accept(f, 'z') ? sizeof(size_t) : sizeof(int);
  if (accept(f, 'l')) size = accept(f, 'l') ? sizeof(long long) : sizeof(long);
  char kind = *f->format++;

  char digits[24];
  const char *text = digits;
  int count = 0;
  if (kind == 's') {
    text = va_arg(f->arguments, const char *);
    while (count != precision && text[count]) count++;
  } else if (kind == 'c' || kind == '%') {
    digits[count++] = (char)(kind == 'c' ? va_arg(f->arguments, int) : kind);
  } else {
    uint64_t rest = next_integer(f, size, kind == 'd');
    uint64_t base = kind == 'd' || kind == 'u' ? 10 : 16;
    if (kind == 'd' && (int64_t)rest < 0) {
      sign = '-';
      rest = 0 - rest;
    }
    do {
      int digit = (int)(rest % base);
      digits[sizeof digits - (size_t)++count] =
          (char)(digit < 10 ? '0' + digit : (kind == 'x' ? 'a' : 'A') + digit - 10);
    } while (rest /= base);
    if (sign && fill == '0') {
      put(f, sign);
      width--;
    } else if (sign) {
      digits[sizeof digits - (size_t)++count] = sign;
    }
    text = digits + sizeof digits - count;
  }
  for (; !is_left && width > count; width--) put(f, fill);
  for (int i = 0; i < count || i < width; i++) put(f, (char)(i < count ? text[i] : ' '));
}

size_t vformat_into(char *buffer, size_t capacity, const char *format, va_list arguments) {
  Formatter f = {.buffer = buffer, .capacity = capacity, .format = format};
  va_copy(f.arguments, arguments);
  while (*f.format) {
    if (accept(&f, '%')) {
      convert(&f);
    } else {
      put(&f, *f.format++);
    }
  }
  va_end(f.arguments);
  if (capacity) buffer[f.length < capacity ? f.length : capacity - 1] = '\0';
  return f.length;
}

size_t format_into(char *buffer, size_t capacity, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = vformat_into(buffer, capacity, format, arguments);
  va_end(arguments);
  return length;
}
