// search.h: lets a lowering see that it has nothing to do before it copies a def.
#ifndef LOOMC_LEGALIZE_SEARCH_H
#define LOOMC_LEGALIZE_SEARCH_H

#include "ir/ir.h"

typedef bool InstTest(const Def *def, const Inst *inst);

// Whether any instruction of a core def, at any depth, passes the test.
bool any_inst(const Def *def, InstTest *test);

#endif
