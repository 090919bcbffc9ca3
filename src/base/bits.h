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
#ifdef __GNUC__
  return x ? 64 - (uint32_t)__builtin_clzll(x) : 0;
#else
  return x ? 1 + bit_length(x >> 1) : 0;
#endif
}

// 64 for 0.
static inline uint32_t trailing_zeros(uint64_t x) { return bit_length(~x & (x - 1)); }

#endif
