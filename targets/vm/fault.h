// fault.h: errors at run time, reported at their place in a source that is no longer at hand.
#ifndef LOOMC_VM_FAULT_H
#define LOOMC_VM_FAULT_H

#include "target/profile.h"
#include "vm/machine.h"

// Gives each op that can fault its file, line, column and source text as attributes, in place.
PassFunction record_fault_sites;

void report_assertion(Machine *m, const Inst *inst);
void report_divergence(Machine *m, const Inst *inst, const Active *arrived);
// These two log an error only if the run is to stop.
void report_check(Machine *m, const Inst *inst, uint32_t id);
// Of `m->touch` with the `earlier` access by invocation `who` of the run, or else a read of
// unwritten memory.
void report_race(Machine *m, const Inst *earlier, uint32_t who);

#endif
