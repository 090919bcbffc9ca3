// target.h: the record by which a family of targets joins an environment.
#ifndef LOOMC_TARGET_TARGET_H
#define LOOMC_TARGET_TARGET_H

#include "target/profile.h"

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
  // Writes the module's launch functions, still as expansion left them, in the form in which
  // runtimes call them. One target of an environment does this for all. May be NULL.
  void (*emit_launcher)(Module *module, Text *out);
} Target;

#endif
