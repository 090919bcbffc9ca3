// sequences.c: passes that are made of other passes.
#include "legalize/legalize.h"
#include "optimize/optimize.h"

Def *run_in_turn(const Def *def, const Profile *profile, PassFunction *const passes[],
                 size_t count) {
  const Diagnostics *log = &def->module->log;
  uint32_t errors = log->error_count;
  Def *latest = NULL;
  for (size_t i = 0; i < count && log->error_count == errors; i++) {
    Def *next = passes[i](latest ? latest : def, profile);
    if (!next) continue;
    if (latest) def_release(latest);
    latest = next;
  }
  return latest;
}

Def *lower_launch_function(const Def *def, const Profile *profile) {
  static PassFunction *const passes[] = {remove_exits, simplify, lower_narrow_types, lower_math};
  return run_in_turn(def, profile, passes, COUNT_OF(passes));
}
