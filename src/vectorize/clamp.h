// clamp.h: keeps a load near its buffer, and hides what it finds outside, without a branch.
#ifndef LOOMC_VECTORIZE_CLAMP_H
#define LOOMC_VECTORIZE_CLAMP_H

#include "ir/linear.h"
#include "vectorize/vectorize.h"

// Leaves an offset alone if the load overlaps the buffer at all, and else moves it to the end.
// Neighbouring loads share one clamp, and the buffer's padding takes up the difference.
static inline Value clamp_offset(Builder *b, Value offset, Value length) {
  enum { MARGIN = BUFFER_PADDING / 2, NEIGHBOURHOOD = BUFFER_PADDING / 4 };
  int64_t displacement = 0;
  split_displacement(b->def, offset, &displacement);
  int64_t shift = MARGIN - (displacement & (NEIGHBOURHOOD - 1));
  Value shifted = build_with(b, OP_ADDI, offset, shift);
  Value clamped = build_binary(b, OP_MINUI, shifted, build_with(b, OP_ADDI, length, MARGIN));
  return build_with(b, OP_SUBI, clamped, shift);
}

// Clears the lanes of `loaded` whose `offsets` are not below `length`.
static inline Value zero_strays(Builder *b, Value loaded, Value offsets, Value length) {
  Value limit = build(b, LIKE(OP_SPLAT), type_of(b->def, offsets), VALUES(length));
  Value is_stray = build_cmpi(b, CMP_UGE, offsets, limit);  // which x86 tests in fewer steps
  return build_select(b, is_stray, build_zero(b, type_of(b->def, loaded)), loaded);
}

#endif
