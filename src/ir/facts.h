// facts.h: ranges and alignment of integers, derived one instruction at a time.
#ifndef LOOMC_IR_FACTS_H
#define LOOMC_IR_FACTS_H

#include "base/bits.h"
#include "ir/ir.h"

Facts facts_unknown(Type element);
// What holds of a value that is one or the other.
Facts facts_either(Facts left, Facts right);
// Of the one result of an instruction without regions, whose type has this element.
Facts facts_derive(const Def *def, const Inst *inst, Type element);
// Of the counter of an scf.for.
Facts facts_of_counter(Facts lower, Facts upper, Facts step);

// The ORDER bits that comparing an x and a y of these ranges may give.
uint32_t possible_orders(int64_t x_min, int64_t x_max, int64_t y_min, int64_t y_max);

#endif
