// format.h: the part of snprintf that we use. The C library's would be 10 KB of the compiler.
#ifndef LOOMC_BASE_FORMAT_H
#define LOOMC_BASE_FORMAT_H

#include <stdarg.h>
#include <stddef.h>

#if defined(__GNUC__)
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define PRINTF_LIKE(position)
#endif

// Knows %s, %c, %d, %u, %x and %X, with `0`, `+`, `-`, a width, a string's precision, `l`, `ll`
// and `z`. Writes as much as fits, with a NUL, and gives the length of the whole.
PRINTF_LIKE(3) size_t format_into(char *buffer, size_t capacity, const char *format, ...);
size_t vformat_into(char *buffer, size_t capacity, const char *format, va_list arguments);

#endif
