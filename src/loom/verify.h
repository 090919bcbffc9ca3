// verify.h: the checks that verify_module cannot make, because they need what later stages know.
#ifndef LOOMC_LOOM_VERIFY_H
#define LOOMC_LOOM_VERIFY_H

#include "ir/ir.h"

// Applies a source op's type rule again, to its types with the vector extents resolved.
bool verify_shapes(const Def *def, const Inst *inst, const Type operands[], const Type results[]);

// verify_module accepts the core at any stage. This accepts a verified core entry only if expansion
// could have made it, which is what the passes and the interpreter can take.
bool verify_unlowered(const Def *def);

#endif
