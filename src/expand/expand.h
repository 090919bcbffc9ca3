// expand.h: from verified Loom to the core.
#ifndef LOOMC_EXPAND_EXPAND_H
#define LOOMC_EXPAND_EXPAND_H

#include "target/profile.h"

typedef struct ExpandOptions {
  const Profile *profile;
  const Profile *const *root_profiles;  // one for each root, instead of `profile`; may be NULL
  bool retarget;                        // set aside authored targets, but keep their subgroup size
} ExpandOptions;

// Replaces the module's defs by one core entry for each root (a kernel.def or func.def, or a core
// entry, which is kept), each followed by its launch functions. Calls and templates are inlined,
// config is read, vectors become scalars and views become byte offsets. Nothing is optimized.
void expand_module(Module *module, Def *const *roots, uint32_t root_count,
                   const ExpandOptions *options);

#endif
