// bits.h: small questions about integers.
#ifndef LOOMC_BASE_BITS_H
#define LOOMC_BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }

static inline bool is_power_of_two(int64_t x) { return x > 0 && (x & (x - 1)) == 0; }

// The position of the highest set bit, plus one.
static inline uint32_t bit_length(uint64_t x) {
  uint32_t length = 0;
  for (uint32_t half = 32; half; half /= 2) {
    if (x >> half) {
      x >>= half;
      length += half;
    }
  }
  return length + (uint32_t)x;
}

// 64 for 0.
static inline uint32_t trailing_zeros(uint64_t x) { return bit_length(~x & (x - 1)); }

#endif
