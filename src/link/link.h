// link.h: one module from the symbols of many.
#ifndef LOOMC_LINK_LINK_H
#define LOOMC_LINK_LINK_H

#include "link/index.h"

// The first five are the public loomc_link_flags.
typedef enum LinkFlag {
  LINK_INPUT_EXPORTS = 1 << 0,  // these are roots, after the given ones
  LINK_ALLOW_UNRESOLVED = 1 << 1,
  LINK_STRIP_TESTS = 1 << 2,
  LINK_INPUT_TESTS = 1 << 3,
  LINK_ALL_INPUTS = 1 << 4,  // every symbol of the inputs is a root, and no provider is dropped
  LINK_MERGE = 1 << 5,       // the same, and libraries give nothing
  // Each kernel.def comes with its signature and launch configuration, and an empty body. What
  // only the bodies reach is left out.
  LINK_NO_KERNEL_BODIES = 1 << 6,
  LINK_ONLY_ROOTS = 1 << 7,  // not even what the inputs retain
} LinkFlag;

typedef struct LinkRoot {
  const LinkSymbol *symbol;  // if NULL, `name` is resolved as a declaration would be
  const char *name;
  Def *def;  // set by the link: the definition, or else the declaration. NULL after errors.
} LinkRoot;

typedef struct Link {
  const LinkIndex *indexes[2];  // either may be NULL
  uint32_t flags;
  LinkRoot *roots;  // may repeat
  uint32_t root_count;

  const LinkSymbol **origins;  // set by the link: where each of the module's defs is from
} Link;

// Replaces the defs of `module`, which is not itself in an index, by what the roots reach, and
// verifies them. A module may be linked into many times. Errors go to its log, whose files from
// then on refer to the providers' text, so that must outlive them. Config is left to be bound.
void link_symbols(Module *module, Link *link);

#endif
