// uniformity.c: makes the control around each barrier pass WGSL's uniformity analysis.
//
// WGSL trusts no load of memory that can be written, even at a uniform address. So one invocation
// stores what decides such a branch or loop, and all read it back with workgroupUniformLoad.
#include "ir/uniformity.h"

#include "wgsl/writer.h"

Def *make_control_uniform(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_op(def->root, OP_BARRIER)) return NULL;
  Arena arena = {.heap = &def->module->heap};
  const ArrayUse *uses = find_array_uses(def, &arena);
  bool *is_writable = arena_array(&arena, bool, def->values.count);
  for (Value value = 1; value < def->values.count; value++) {
    is_writable[value] = uses[value].is_written || match_op(def, value, OP_ALLOCATE);
  }
  Def *shared = share_control(def, trace_variation(def, is_writable, &arena).varying, true);
  arena_release(&arena);
  return shared;
}
