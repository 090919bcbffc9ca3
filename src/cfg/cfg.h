// cfg.h: a core def as blocks with parameters, joined by cfg.br and cfg.cond_br.
//
// The blocks of a construct stand together, in the order below, and share the number N in their
// labels. So a value's definition stands before its uses, and only a loop branches backwards.
//
//   scf.if     cond_br c, ^thenN, ^elseN    ^thenN: .. br ^endN(..)    ^elseN: .. br ^endN(..)
//   scf.for    br ^forN(lower, initial..)   ^forN(i, carried..): cond_br i < upper, ^bodyN, ^exitN
//              ^bodyN: .. br ^forN(next, yielded..)                    ^exitN: br ^endN(carried..)
//   scf.while  br ^whileN(initial..)        ^whileN(..): .. cond_br c, ^doN, ^exitN
//              ^doN: br ^bodyN(forwarded..) ^bodyN(..): .. br ^whileN(..)
//              ^exitN: br ^endN(forwarded..)
//   scf.scope  br ^scopeN                   ^scopeN: .. br ^endN(..)
//   scf.break  cond_br c, ^breakN, ^endN    ^breakN: br (the scope's end)(..)
//
// Each is followed by ^endN, which takes its results. `next` is i + step, or where that might
// wrap, i + minui(upper - i, step). The last block ends in scf.yield.
// A loop that asks to be unrolled has ^forN_FACTOR, or ^forN_ for all its trips.
#ifndef LOOMC_CFG_CFG_H
#define LOOMC_CFG_CFG_H

#include "target/profile.h"

// Values keep their numbers, names and facts. Leaves a def with core.invocations as it is.
PassFunction convert_to_cfg;
// The inverse, for verified text, which also copies a structured def to derive its facts. NULL
// after reporting other shapes. Trusted text need not show that its counters cannot wrap.
Def *convert_to_structured(const Def *from, bool is_trusted);

// The blocks that a branch names: each has a label in `text` and a position in `integer`.
static inline const Attr *branch_targets(const Inst *branch) { return branch->attrs->items; }

#endif
