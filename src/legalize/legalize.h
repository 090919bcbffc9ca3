// legalize.h: lowerings of what a target lacks. Each needs a def without structured exits.
#ifndef LOOMC_LEGALIZE_LEGALIZE_H
#define LOOMC_LEGALIZE_LEGALIZE_H

#include "ir/build.h"
#include "target/profile.h"

// Reports each workgroup barrier or workgroup collective under control that diverges.
PassFunction check_convergence;
// Leaves no collective and no subgroup barrier, only workgroup memory and workgroup barriers under
// uniform control. Needs: check_convergence. Does nothing where use_subgroups has served.
PassFunction lower_collectives;
// Leaves only integer atomics, and among the combiners add, subtract, and, or, xor and exchange. A
// GPU keeps the others that it has.
PassFunction lower_atomics;
// Under WebGPU's rules, leaves no atomic signed minimum or maximum, for an emitter whose arrays are
// all unsigned.
PassFunction lower_signed_atomics;
// Leaves no type but i1, i32, i64, f32, f64 and buffer. A narrow parameter or result becomes an
// i32 of which only the low bits count. A GPU with f16 still computes in that.
PassFunction lower_narrow_types;
// Leaves no MATH op, REMF or FMAF, but for those that a GPU has. Needs: lower_narrow_types.
PassFunction lower_math;
// Turns i32 division and remainder by constants and loop invariants into multiplies and shifts.
PassFunction lower_constant_division;

#define LEGALIZING_PASSES \
  PASS(lower_collectives), PASS(lower_atomics), PASS(lower_narrow_types), PASS(lower_math)

// ---- Parts, for other passes and for emitters ----

// Runs these passes on a def that stays as it is, up to one that reports an error. As any pass, it
// gives a new def or NULL.
Def *run_in_turn(const Def *def, const Profile *profile, PassFunction *const passes[],
                 size_t count);
// All that a launch function needs, which no target's list of passes is run on.
PassFunction lower_launch_function;

// For a def whose barriers are all known to be reached together: passes each `doubted` value that
// decides this through a reduction, or `through_memory` with FLAG_UNIFORM. NULL if there is none.
Def *share_control(const Def *def, const bool *doubted, bool through_memory);

// What an atomic op that writes leaves where it found `old`. Only CMPXCHG reads `expected`.
Value build_update(Builder *b, const Inst *atomic, Value old, Value expected, Value given);
// Ends an scf.while that carries the value `expected` of a CMPXCHG, and goes round with what that
// has `seen` until the two agree. Gives that value.
Value build_retry(Builder *b, Value seen, Value expected);
// An access that is known to be in bounds. Where no other thread sees the memory, an atomic is a
// load and a store.
Value build_safe_access(Builder *b, const Inst *like, Type type, Values operands, bool is_shared);

#endif
