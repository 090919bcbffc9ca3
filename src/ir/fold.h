// fold.h: the builder's own steps, which nothing else calls.
#ifndef LOOMC_IR_FOLD_H
#define LOOMC_IR_FOLD_H

#include "ir/build.h"

// Each gives a value that can stand for the one result of `inst`, which is not built yet, or 0.
Value fold_constants(Builder *b, const Inst *inst, Type type);
Value fold_identities(Builder *b, const Inst *inst, Type type);

// Unlinks instructions, results and loop-carried values that no effect depends on.
void remove_dead_code(Def *def, Arena *scratch);

#endif
