// vectorize.h: the passes that turn a kernel into a function that runs one workgroup on a CPU,
// in the order in which they run. They need legalized types and no collectives.
#ifndef LOOMC_VECTORIZE_VECTORIZE_H
#define LOOMC_VECTORIZE_VECTORIZE_H

#include "target/profile.h"

// A checked load may read this many bytes before or after its buffer, so hosts pad their memory.
enum { BUFFER_PADDING = 256 };

// In code with a branch or a loop, scratch memory starts with this many bytes that nothing reads.
enum { SINK_BYTES = 16 };

// Code is copied for the sake of speed only this many loops from the innermost, so that the copies
// of a deep nest do not multiply.
enum { MAX_COPIED_HEIGHT = 3 };

// Gives each invocation its own part of private memory. Leaves: only workgroup allocations.
PassFunction spread_private_memory;
// Unrolls short loops around barriers whose trip count is constant.
PassFunction unroll_rounds;
// Tests once per workgroup that its accesses stay in bounds, and if so runs a copy without checks.
PassFunction hoist_bounds_checks;
// Makes vectors of the adjacent words that one invocation works on, where that beats vectors across
// invocations. What then holds a vector runs one invocation at a time.
PassFunction pack_within_invocations;
// Gives loops that start at a different place in each invocation a counter that all share.
PassFunction align_loops;
// Splits a kernel at its barriers into core.invocations loops. Leaves: no barrier or workitem id.
PassFunction split_at_barriers;
// Replaces each core.invocations by loops over vectors of invocations.
PassFunction vectorize;
// Leaves each access in bounds of core.memory, and no other buffer: a buffer parameter becomes an
// i64 with its address in the low half and its length in the high half. Adds the attribute
// `scratch_bytes`, the size that core.scratch must have.
PassFunction flatten_memory;

#endif
