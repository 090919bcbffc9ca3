// intervals.h: code that computes, at the top of a def, the range that an i32 takes over a whole
// workgroup and all its loops.
#ifndef LOOMC_VECTORIZE_INTERVALS_H
#define LOOMC_VECTORIZE_INTERVALS_H

#include "ir/build.h"

// If `holds` is true at run time, the value is congruent modulo 2^32 to a number between the two
// i64 values. All three are 0 when nothing useful is known.
typedef struct Interval {
  Value low, high, holds;
} Interval;

// A comparison that is known to be true or false where a value is used.
typedef struct Guard {
  Predicate predicate;  // one of the four that mean "less"
  Value left, right;
} Guard;

typedef struct Intervals {
  Builder *b;
  const Def *from;
  Value *at_top;          // by value of `from`: its copy, if it is the same all through the def
  const Inst **counters;  // by value of `from`: the scf.for that it counts
  LIST(Guard) guards;
  struct KnownInterval *known;
  uint32_t epoch, depth;
} Intervals;

void intervals_start(Intervals *s, Builder *b, const Def *from);
// Adds what follows from a condition. Dropping guards takes `count` back to what it was.
void intervals_assume(Intervals *s, Value condition, bool truth);
void intervals_drop_guards(Intervals *s, uint32_t count);
Interval interval_of(Intervals *s, Value value);

#endif
