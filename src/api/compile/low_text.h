// low_text.h: writing a module that passes have begun on, and taking such text up again.
#ifndef LOOMC_API_COMPILE_LOW_TEXT_H
#define LOOMC_API_COMPILE_LOW_TEXT_H

#include "api/module.h"
#include "loom/loom.h"

// Moves `progress` to just after this pass of its targets. Any other name changes nothing.
void set_latest_pass(Progress *progress, const char *name);

// The module, which after expansion has the control-flow form that the latest pass program chose.
void print_progress(Call *call, Locations locations, Text *out);
// Readies a module that was cloned after expansion, or parsed from text with a seal. The latter
// gets the empty `plan`, for all its entries and by default for the target that the seal names.
void take_up_low_text(Call *call, Plan *plan, Wishes wishes,
                      const loomc_target_environment_t *environment);
// Gives core entries that were parsed the regions and facts that passes need.
void rebuild_entries(Call *call, bool is_trusted);

#endif
