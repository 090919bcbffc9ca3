// describe.h: what the hosts of a module and of its artifacts must know, as JSON.
#ifndef LOOMC_DRIVER_DESCRIBE_H
#define LOOMC_DRIVER_DESCRIBE_H

#include "target/profile.h"

// `module` is lowered. An empty `launcher` is left out. `natives` are those of a Linkage, or NULL.
void write_reflection(const Module *module, const Profile *profile, const Text *launcher,
                      Text *natives, Text *json);
// The check.* defs of a verified module, and the signatures of what they call.
void write_checks(const Module *module, Text *json);
// The config symbols, and for WGSL the entry points and overrides.
void write_config_schema(Module *module, Text *json);

#endif
