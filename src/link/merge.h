// merge.h: making one def of two that stand for the same symbol.
#ifndef LOOMC_LINK_MERGE_H
#define LOOMC_LINK_MERGE_H

#include "ir/ir.h"

// Holds `other`, which is then spent, against `def`, and moves to `def` the attributes that it
// lacks. Both are of one module and fresh from their text, so their attributes may be edited.
void merge_defs(Def *def, Def *other, Arena *scratch);
// Takes the attribute off the def, if it has it.
void drop_attr(Def *def, const char *key);

#endif
