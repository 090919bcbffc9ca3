// roots.h: which defs of a module a compile turns into entries.
#ifndef LOOMC_DRIVER_ROOTS_H
#define LOOMC_DRIVER_ROOTS_H

#include "ir/entry.h"

// With no names the roots are all kernels, or else all public functions, or else all functions.
typedef struct RootNames {
  const Name *at;
  uint32_t count;
  bool excluded;  // the names are taken out of that default
} RootNames;

// Of the defs with the highest rank, all are roots by default. 0 is never one.
int rank_as_root(const Def *def);
// Errors of these three go to the module's log.
Def *find_target_decl(Module *module, Name name);
Def *find_root(Module *module, Name name);
Defs select_roots(Module *module, RootNames names);
#endif
