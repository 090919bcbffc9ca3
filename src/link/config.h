// config.h: giving values to a module's config symbols.
#ifndef LOOMC_LINK_CONFIG_H
#define LOOMC_LINK_CONFIG_H

#include "ir/ir.h"

// Turns the symbol `key` into a config.def of `value` and checks its predicates. False if the
// module has no config symbol of that name. A WGSL module only keeps the pair.
bool bind_config(Module *module, const char *key, const char *value);

typedef struct ConfigBinding {
  const char *key, *value;
} ConfigBinding;

// Binds all of `bindings`, then the other keys of a JSON object, which may be empty. A key that
// comes twice from the same side is an error, and one that names no symbol is ignored.
void bind_configs(Module *module, const ConfigBinding *bindings, size_t count, const char *json,
                  size_t json_length);

// Reports what a link left to be judged after binding: definitions from several modules that
// differ, and values that break the predicates of another module's declaration.
void check_linked_configs(Module *module);

#endif
