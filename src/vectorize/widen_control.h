// widen_control.h: what the widening of blocks, branches and loops shares.
#ifndef LOOMC_VECTORIZE_WIDEN_CONTROL_H
#define LOOMC_VECTORIZE_WIDEN_CONTROL_H

#include "vectorize/widen.h"

static inline Strands one_strand(Strands strands, uint32_t i) {
  return (Strands){&strands.at[i], 1};
}

// Whether a value is the same in all strands, and so is carried only once.
static inline bool strands_share(const Widener *w, Value value) {
  return !(w->shapes.of[value].axes & w->axes);
}

// What the strands hand to `receivers`, each as its receiver's shape holds it.
Values handed_to(Widener *w, Strands strands, Values values, Values receivers);
void append_handed(Widener *w, Strands strands, Values values, Values receivers, ValueList *list);
// Maps `receivers` to the start of such a list, and gives the rest.
Values receive_handed(Widener *w, Strands strands, Values receivers, Values values);
// The lanes that run, and for which the condition holds.
Value active_lanes(Widener *w, const Strand *strand, Value condition);
// All but the terminator.
void widen_block(Widener *w, Strands strands, const Block *block);

void widen_uniform_if(Widener *w, Strands strands, const Inst *branch);
void widen_varying_if(Widener *w, Strands strands, const Inst *branch);
// Its bounds are uniform, since align_loops has run.
void widen_for(Widener *w, Strands strands, const Inst *loop);
void widen_uniform_while(Widener *w, Strands strands, const Inst *loop);
void widen_varying_while(Widener *w, Strands outer, const Inst *loop);

#endif
