// open_region.h: what the two halves of the builder, for instructions and for control, share.
#ifndef LOOMC_IR_OPEN_REGION_H
#define LOOMC_IR_OPEN_REGION_H

#include "ir/build.h"

// A construct joins its parent block when it ends, so appending to any open block puts an
// instruction before all that is still being built.
struct OpenRegion {
  Inst *construct;
  Block *block;
  uint64_t writes;  // of a loop: the roots that it may write
  bool always_runs;
};

Value builder_add_value(Builder *b, Type type, Inst *inst, uint32_t depth, const Facts *facts);
// Ends the innermost block. `first` goes before the other operands, unless it is 0.
void builder_terminate(Builder *b, Op op, Value first, Values rest);

#endif
