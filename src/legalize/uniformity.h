// uniformity.h: which values may differ between the invocations of a workgroup.
#ifndef LOOMC_LEGALIZE_UNIFORMITY_H
#define LOOMC_LEGALIZE_UNIFORMITY_H

#include "target/profile.h"

// By value: false where all invocations that compute it together are proved to agree. Results of
// workgroup reductions agree, and so do plain loads of shared memory at a uniform address. The
// parameters of a core.invocations region vary. Needs: no structured exits.
const bool *find_varying(const Def *def, Arena *arena);

// The same, but every load from a buffer that `is_doubted`, by value, varies.
const bool *find_varying_with(const Def *def, const bool *is_doubted, Arena *arena);

// Whether invocations that enter this scf.if, scf.for or scf.while together may part ways in it.
bool diverges(const Inst *inst, const bool *varying);

// Reports each workgroup barrier or workgroup collective under control that diverges.
PassFunction check_convergence;
// Passes each `varying` value that decides whether a barrier is reached through a reduction, for
// a def in which all are known to be uniform. NULL if there is none.
Def *trust_control(const Def *def, const bool *varying);

#endif
