// target.h: the record by which a family of targets joins an environment.
#ifndef LOOMC_TARGET_TARGET_H
#define LOOMC_TARGET_TARGET_H

#include "target/profile.h"

// The keys of the emit options that fill in a Linkage. The public API has them in target/llvm.h.
#define LINKAGE_OPTION_RUNTIME "emit.llvm.runtime"
#define LINKAGE_OPTION_RUNTIME_MODULE "emit.llvm.runtime_module"

// For code that another compiler finishes, and that a program then links.
typedef struct Linkage {
  bool is_external;         // the code only declares the runtime's functions
  const char *own_runtime;  // the caller's, or NULL
  // The rest is written with the code.
  Text header, runtime;  // artifacts, if there is a header
  Text *natives;         // by def: the members of its `native` in the reflection, as JSON
} Linkage;

typedef struct Target {
  const char *family;
  const char *format;  // of its artifacts
  const Profile *profiles;
  uint32_t profile_count;
  // Run in order on each expanded entry, until one reports an error.
  const Pass *passes;
  uint32_t pass_count;
  // Writes the code of the module's entries, and leaves out their launch functions.
  void (*emit)(Module *module, const Profile *profile, Text *out);
  // Takes the place of `emit` where the caller has a say in linking.
  void (*emit_linked)(Module *module, const Profile *profile, Linkage *linkage, Text *out);
  // Writes the module's launch functions, still as expansion left them, in the form in which
  // runtimes call them. One target of an environment does this for all. May be NULL.
  void (*emit_launcher)(Module *module, Text *out);
} Target;

#endif
