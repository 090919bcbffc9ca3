// search.c: looks for an instruction that passes a test.
#include "legalize/search.h"

static bool any_within(const Def *def, const Inst *outer, InstTest *test) {
  for (uint32_t i = 0; i < outer->region_count; i++) {
    EACH_INST (inst, outer->regions[i]) {
      if (test(def, inst) || any_within(def, inst, test)) return true;
    }
  }
  return false;
}

bool any_inst(const Def *def, InstTest *test) { return any_within(def, def->root, test); }
