// wasm.h: the parts that the wasm target is put together from.
#ifndef LOOMC_WASM_WASM_H
#define LOOMC_WASM_WASM_H

#include "target/profile.h"
#include "wasm/body.h"

// Rewrites the vector ops that have no instruction and need constants, so that those, and all else
// that is invariant, leave the loop.
PassFunction lower_simd;
// Lets the stop flag end an innermost loop that might run for long.
PassFunction cut_long_loops;
// Whether lower_simd and the emitter together take this op.
bool wasm_has_vector_op(Op op, Type from, Type to);

// A kernel takes (block, scratch, x, y, z) and runs that workgroup; a function takes
// (block, scratch). With no profile it is a launch function, and takes and gives what the def does.
void wasm_emit_function(const Def *def, const Profile *profile, Body *body);
// Takes (block, scratch, x, y, z, count), and calls `workgroup` for each.
void wasm_emit_dispatch(uint32_t workgroup, Body *body);

// A module of the entries, or the launcher: one of the launch functions, if there are any.
void wasm_emit_module(Module *module, const Profile *profile, bool is_launcher, Text *out);

#endif
