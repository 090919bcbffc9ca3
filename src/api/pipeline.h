// pipeline.h: the steps from a verified module to one that a target can emit.
#ifndef LOOMC_API_PIPELINE_H
#define LOOMC_API_PIPELINE_H

#include "expand/expand.h"
#include "target/target.h"

// With no names the roots are all kernels, or else all public functions, or else all functions.
typedef struct RootNames {
  const Name *at;
  uint32_t count;
  bool excluded;  // the names are taken out of that default
} RootNames;

typedef LIST(Def *) Defs;

// Of the defs with the highest rank, all are roots by default. 0 is never one.
int rank_as_root(const Def *def);
// Errors of these two go to the module's log.
Def *find_root(Module *module, Name name);
Defs select_roots(Module *module, RootNames names);
// Replaces each entry among these defs, but no launch function, by what the pass makes of it.
// False if it changed none.
bool run_pass_on(Module *module, const Pass *pass, const Profile *profile, uint32_t first,
                 uint32_t end);

static inline bool run_pass(Module *module, const Pass *pass, const Profile *profile) {
  return run_pass_on(module, pass, profile, 0, UINT32_MAX);
}

// Questions about defs, in source form or expanded.
// A second form of an entry, which GPU lowering adds.
bool def_is_variant(const Def *def);
// What a root has become, and not a def that goes with one.
bool def_is_entry(const Def *def);
bool def_is_kernel(const Def *def);
bool def_is_function(const Def *def);
bool def_is_public(const Def *def);
bool def_is_launcher(const Def *def);

#endif
