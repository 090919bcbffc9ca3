// fault.h: errors at run time, reported at their place in a source that is no longer at hand.
#ifndef LOOMC_VM_FAULT_H
#define LOOMC_VM_FAULT_H

#include "vm/interpret.h"

// Gives each op under `inst` that can fault its file, line, column and source text as attributes.
void record_fault_sites(Module *module, Inst *inst);
void report_fault(const Plan *plan, const Fault *fault, Diagnostics *log);

#endif
