// passes.h: running a target's passes over the entries of an expanded module.
#ifndef LOOMC_DRIVER_PASSES_H
#define LOOMC_DRIVER_PASSES_H

#include "driver/report.h"
#include "target/target.h"

// Replaces each entry, but no launch function, by what the pass makes of it.
void run_pass(Module *module, const Pass *pass, const Profile *profile);

// A pass that the text of a pipeline names, and where: `span` counts from the text's first byte.
typedef struct NamedPass {
  const char *name;
  Span span;
} NamedPass;

// A pipeline as a user wrote it. It outlives the log in which it was read, so it keeps its text.
typedef struct PassList {
  const char *text, *identifier;
  LIST(NamedPass) passes;  // without the two steps below
  bool expands;            // it names any step at all
  bool ends_in_cfg;
} PassList;

// Fills `list`, whose identifier is set, from `file`. A pass must be generic or one of the
// targets'.
void read_pass_list(PassList *list, Arena *arena, Diagnostics *log, const SourceFile *file,
                    const Target *const *targets, size_t target_count);

// One of the passes that suit every target, or NULL.
const Pass *find_generic_pass(const char *name);
// Its position among the target's passes, plus one. 0 for another name, or for NULL.
uint32_t find_target_pass(const Target *target, const char *name);

// A module on its way through one target's passes.
typedef struct PassRun {
  Module *module;
  const Target *target;
  const Profile *profile;
  Report *report;  // may be NULL
  uint32_t done;   // how many of the target's passes are behind
  // The rest starts zeroed.
  const PassList *list;
  bool is_simplified;
} PassRun;

void run_remaining_passes(PassRun *run);
// Reports PIPELINE/ORDER for an order that does not meet the needs of the passes.
void run_listed_passes(PassRun *run, const PassList *list);

#endif
