// budget.h: the limits on how far a module may grow, which all its entries share.
//
// A short source can ask for any amount of work, through calls, constants or types that double.
// Each limit therefore is a fixed amount and a little for each byte of source, so that time and
// memory stay in step with the input. Passing one is reported at `module->subject`, and ends the
// work at once by a longjmp to `*module->escape`.
#ifndef LOOMC_IR_BUDGET_H
#define LOOMC_IR_BUDGET_H

#include "ir/ir.h"

// A unit of work is about a byte of memory or a nanosecond. It must not depend on the size of the
// host's pointers, or hosts would differ in what they refuse.
void budget_work(Module *module, uint64_t work);
// Counts the value that a builder has just added. def_release gives it back.
void budget_value(Def *def);
// For another limit, after its report.
_Noreturn void abandon_module(const Module *module);

#endif
