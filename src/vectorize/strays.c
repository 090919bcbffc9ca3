// strays.c: keeps a load near its buffer, and hides what it finds outside, without a branch.
#include "vectorize/strays.h"

#include "ir/linear.h"
#include "vectorize/vectorize.h"

Value clamp_offset(Builder *b, Value offset, Value length) {
  enum { MARGIN = BUFFER_PADDING / 2, NEIGHBOURHOOD = BUFFER_PADDING / 4 };
  int64_t shift = MARGIN - (displacement_of(b->def, offset) & (NEIGHBOURHOOD - 1));
  Value shifted = build_with(b, OP_ADDI, offset, shift);
  Value clamped = build_binary(b, OP_MINUI, shifted, build_with(b, OP_ADDI, length, MARGIN));
  return build_with(b, OP_SUBI, clamped, shift);
}

Value zero_strays(Builder *b, Value loaded, Value offsets, Value length) {
  Value limit = build_splat(b, type_of(b->def, offsets), length);
  Value is_stray = build_cmpi(b, CMP_UGE, offsets, limit);  // which x86 tests in fewer steps
  return build_select(b, is_stray, build_zero(b, type_of(b->def, loaded)), loaded);
}

void rewrite_access(Rewriter *r, const Inst *access, bool is_in_bounds) {
  Inst marked = *access;
  marked.flags = (marked.flags & ~(uint32_t)FLAG_IN_BOUNDS) | (is_in_bounds ? FLAG_IN_BOUNDS : 0);
  rewrite_copy(r, &marked);
}
