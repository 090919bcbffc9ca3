// copy.h: taking defs, and the files that their spans are in, from one module to another.
#ifndef LOOMC_LINK_COPY_H
#define LOOMC_LINK_COPY_H

#include "ir/ir.h"

// Lets `log` refer to files that follow one another elsewhere, without copying their text. Gives
// what to add to a position in them.
uint32_t borrow_files(Diagnostics *log, const SourceFile *files, uint32_t count);
// The copy shares its strings and comments with `def`. `shift` is from borrow_files. With
// `hollow`, a kernel's body is left empty.
Def *copy_def(Module *module, const Def *def, uint32_t shift, bool hollow);

#endif
