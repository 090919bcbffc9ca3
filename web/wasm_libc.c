// wasm_libc.c: what replaces parts of the C library in loomc.wasm, to be small and need no WASI.
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#ifdef __wasm__
__attribute__((import_module("host"), import_name("milliseconds"))) double milliseconds(void);

// The clock of compile reports, which the C library would ask WASI for.
int timespec_get(struct timespec *now, int base) {
  int64_t nanoseconds = (int64_t)(milliseconds() * 1e6);
  *now = (struct timespec){nanoseconds / 1000000000, (long)(nanoseconds % 1000000000)};
  return base;
}

// The C library's go a word at a time, which makes them several times as large, and gains nothing
// on strings as short as ours.
#define REPLACES __attribute__((used, noinline))

REPLACES char *strchr(const char *text, int c) {
  for (; *text != (char)c; text++) {
    if (!*text) return NULL;
  }
  return (char *)text;
}

REPLACES size_t strspn(const char *text, const char *set) {
  size_t length = 0;
  while (text[length] && strchr(set, text[length])) length++;
  return length;
}

REPLACES size_t strcspn(const char *text, const char *set) {
  size_t length = 0;
  while (!strchr(set, text[length])) length++;
  return length;
}

REPLACES void *memchr(const void *bytes, int byte, size_t count) {
  for (const unsigned char *at = bytes; count; at++, count--) {
    if (*at == (unsigned char)byte) return (void *)at;
  }
  return NULL;
}

// Long division, in which every step is exact. The library's is several times as large.
REPLACES double fmod(double x, double y) {
  double rest = fabs(x), divisor = fabs(y), multiple = divisor;
  if (!(divisor > 0) || !isfinite(x)) return x * y / (x * y);
  while (2 * multiple <= rest) multiple *= 2;
  for (; rest >= divisor; multiple /= 2) {
    if (rest >= multiple) rest -= multiple;
  }
  return copysign(rest, x);
}

// One instruction.
REPLACES void *memset(void *to, int byte, size_t count) {
  return __builtin_memset(to, byte, count);
}

#if __clang_major__ < 15
// With these an old longjmp passes its value. Its Emscripten would import them from JavaScript.
static int long_jump_value;
REPLACES void setTempRet0(int value) { long_jump_value = value; }
REPLACES int getTempRet0(void) { return long_jump_value; }
#endif

// The host makes new views of memory at each use, so it needs no notice. The allocator asks for
// just what it lacks, and each growth costs the engine a collection, so we ask for more.
void emscripten_notify_memory_growth(size_t index) {
  (void)index;
  __builtin_wasm_memory_grow(0, __builtin_wasm_memory_size(0) / 8);
}
#endif
