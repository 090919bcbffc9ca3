// optimize.h: passes that help on every target.
#ifndef LOOMC_OPTIMIZE_OPTIMIZE_H
#define LOOMC_OPTIMIZE_OPTIMIZE_H

#include "target/profile.h"

// Leaves no scf.scope or scf.break. The passes after it need that.
PassFunction remove_exits;
// One copy through the optimizing builder. Also turns short pure branches into selects and drops
// loop-carried values that never change.
PassFunction simplify;
// Unrolls loops that ask for it, tiny ones, and those whose counter indexes private memory.
PassFunction unroll_loops;
// Turns private memory that is only reached at constant offsets into values.
PassFunction promote_private;

// The list of every target that optimizes starts so.
#define OPTIMIZING_PASSES \
  PASS(remove_exits), PASS(simplify), PASS(unroll_loops), PASS(promote_private), PASS(simplify)

#endif
