// uniformity.h: which values may differ between the invocations of a workgroup.
#ifndef LOOMC_IR_UNIFORMITY_H
#define LOOMC_IR_UNIFORMITY_H

#include "ir/ir.h"

// By value: false where all invocations that compute it together are proved to agree. Results of
// workgroup reductions agree, and so do plain loads of shared memory at a uniform address. The
// parameters of a core.invocations region vary. Needs: no structured exits.
const bool *find_varying(const Def *def, Arena *arena);

typedef struct Variation {
  const bool *varying;
  const Inst *const *sources;  // by varying value: where its variation starts
} Variation;

// The same with its causes. Given `is_doubted`, by value, the loads that vary by themselves are
// those from such buffers, and not those from private memory.
Variation trace_variation(const Def *def, const bool *is_doubted, Arena *arena);

// The value by which invocations that enter this scf.if, scf.for or scf.while together may part
// ways in it, or 0.
Value varying_control(const Inst *inst, const bool *varying);
static inline bool diverges(const Inst *inst, const bool *varying) {
  return varying_control(inst, varying) != 0;
}
// Whether `outer` is or holds a construct that diverges around an `op`, or an op with these traits.
bool diverges_around(const Inst *outer, const bool *varying, Op op, uint32_t traits);

#endif
