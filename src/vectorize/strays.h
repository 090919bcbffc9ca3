// strays.h: accesses that may lie outside their buffer, and the proofs that they do not.
#ifndef LOOMC_VECTORIZE_STRAYS_H
#define LOOMC_VECTORIZE_STRAYS_H

#include "ir/rewrite.h"

// Leaves an offset alone if the load overlaps the buffer at all, and else moves it to the end.
// Neighbouring loads share one clamp, and the buffer's padding takes up the difference.
Value clamp_offset(Builder *b, Value offset, Value length);
// Clears the lanes of `loaded` whose `offsets` are not below `length`.
Value zero_strays(Builder *b, Value loaded, Value offsets, Value length);
// Copies an access, with or without FLAG_IN_BOUNDS.
void rewrite_access(Rewriter *r, const Inst *access, bool is_in_bounds);

#endif
