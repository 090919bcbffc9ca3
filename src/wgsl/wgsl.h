// wgsl.h: WGSL source, as the rest of the compiler sees it.
//
// Until it is expanded, such a module has no defs, only `shader` and the `overrides` that config
// has bound.
#ifndef LOOMC_WGSL_WGSL_H
#define LOOMC_WGSL_WGSL_H

#include "target/profile.h"

// Errors go to the module's log, here and below.
void wgsl_parse_module(Module *module, const SourceFile *file);
// Whether each bound value suits its override.
void wgsl_check_overrides(Module *module);
// Adds a kernel.def without regions for each compute entry point, so that roots can be chosen.
void wgsl_show_entries(Module *module);
// Removes those again.
void wgsl_hide_entries(Module *module);
// Adds the core.kernel of a compute entry point, and its launch function.
void wgsl_expand_entry(Module *module, const char *name, const Profile *profile);
// Writes the JSON that web/compiler/shader.ts declares.
void wgsl_describe(Module *module, Text *json);

// WGSL's keywords and then its reserved words, each followed by a space.
extern const char wgsl_special_words[];

#endif
