// entry.h: what a def is to the host, in source form or expanded.
#ifndef LOOMC_IR_ENTRY_H
#define LOOMC_IR_ENTRY_H

#include "ir/ir.h"

typedef LIST(Def *) Defs;

bool def_is_kernel(const Def *def);
// One with a body, and no launch function.
bool def_is_function(const Def *def);
bool def_is_public(const Def *def);
// An entry's `.grid` or `.where`, which runs on the host.
bool def_is_launcher(const Def *def);
// A second form of an entry, which GPU lowering adds.
bool def_is_variant(const Def *def);
// What a root has become, and not a def that goes with one.
bool def_is_entry(const Def *def);

#endif
