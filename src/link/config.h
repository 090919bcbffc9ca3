// config.h: giving values to a module's config symbols.
#ifndef LOOMC_LINK_CONFIG_H
#define LOOMC_LINK_CONFIG_H

#include "ir/ir.h"

// Turns the symbol `key` into a config.def of `value` and checks its predicates. False if the
// module has no config symbol of that name.
bool bind_config(Module *module, const char *key, const char *value);

#endif
