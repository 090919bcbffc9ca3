// reflection.h: what a runtime must know about an artifact, as JSON.
#ifndef LOOMC_API_REFLECTION_H
#define LOOMC_API_REFLECTION_H

#include "target/profile.h"

// `module` is lowered. An empty `launcher` is left out. `natives` are those of a Linkage, or NULL.
void write_reflection(const Module *module, const Profile *profile, const Text *launcher,
                      Text *natives, Text *json);

#endif
