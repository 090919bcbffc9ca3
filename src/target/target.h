// target.h: the record by which a family of targets joins an environment.
#ifndef LOOMC_TARGET_TARGET_H
#define LOOMC_TARGET_TARGET_H

#include "target/profile.h"

// For code that another compiler finishes, and that a program then links.
typedef struct Linkage {
  bool is_external;         // the code only declares the runtime's functions
  const char *own_runtime;  // the caller's, or NULL
  Text header, runtime;     // written with the code, or both left empty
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
  // Stands in for `emit` where the caller has a say in linking. May be NULL.
  void (*emit_linked)(Module *module, const Profile *profile, Linkage *linkage, Text *out);
  // Writes the module's launch functions, still as expansion left them, in the form in which
  // runtimes call them. One target of an environment does this for all. May be NULL.
  void (*emit_launcher)(Module *module, Text *out);
} Target;

#endif
