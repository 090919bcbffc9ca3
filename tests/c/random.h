// random.h: a seeded generator.
#ifndef LOOMC_TESTS_RANDOM_H
#define LOOMC_TESTS_RANDOM_H

#include <stdint.h>

static inline uint64_t next_random(uint64_t *state) {
  *state = *state * UINT64_C(6364136223846793005) + 1;
  return *state ^ *state >> 32;
}

#endif
