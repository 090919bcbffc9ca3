// targets.c: holds the targets that the source names against the profile.
#include "expand/targets.h"

#include <string.h>

#include "base/bits.h"

const Def *named_target(const Expander *x, const Def *def) {
  Name name = attr_text(def->root->attrs, "target");
  const Def *target = name ? module_find(x->module, name) : NULL;
  return target && target->root->op == OP_TARGET ? target : NULL;
}

static const char *family_of(const Def *target) { return attr_text(target->root->attrs, "family"); }
static const char *row_of(const Def *target) { return attr_text(target->root->attrs, "row"); }

Fit target_fit(const Expander *x, const Def *target) {
  if (!target || strcmp(family_of(target), "generic") == 0 ||
      strcmp(family_of(target), x->options->profile->family) == 0) {
    return FIT_NATIVE;
  }
  bool like_entry =
      x->target && family_of(target) == family_of(x->target) && row_of(target) == row_of(x->target);
  return like_entry ? FIT_LIKE_ENTRY : FIT_FOREIGN;
}

// Of the rows, only AMD's gfx9 family has no subgroups of 32.
bool names_subgroup_size(const Def *target, int64_t *size) {
  if (!target) return false;
  const Attr *written = attr_find(attr_items(target->root->attrs, "overrides"), "subgroup_size");
  *size = written ? written->integer : 64;
  return written || (row_of(target) && strncmp(row_of(target), "gfx9", 4) == 0);
}

void report_foreign_target(Expander *x, const Def *def, const Def *target) {
  const Profile *profile = x->options->profile;
  expand_error(x, "TARGET/MISMATCH",
               "@%s is written for %s:%s, not %s:%s; --retarget (the `retarget` option) sets that "
               "aside",
               def->name, family_of(target), row_of(target), profile->family, profile->name);
  relate_error(x, target->root->span, "the target is defined here");
}

void adopt_target(Expander *x, const Def *def) {
  const Def *target = named_target(x, def);
  if (!x->frame) x->target = target;
  if (!target) return;
  if (target_fit(x, target) != FIT_NATIVE && !x->options->retarget)
    report_foreign_target(x, def, target);
  int64_t size = 0;
  if (!names_subgroup_size(target, &size)) return;
  if (!is_power_of_two(size) || size > MAX_SUBGROUP_SIZE) {
    expand_error(x, "TARGET/SUBGROUP_SIZE",
                 "@%s asks for subgroups of %lld, which is not a power of two up to %d",
                 target->name, (long long)size, MAX_SUBGROUP_SIZE);
  } else if (size != x->subgroup_size && x->subgroup_size_fixed) {
    expand_error(x, "TARGET/SUBGROUP_SIZE", "@%s needs subgroups of %lld, but here they have %u",
                 def->name, (long long)size, x->subgroup_size);
  } else {
    // What has been built so far may have seen the other size.
    if (x->frame && size != x->subgroup_size) x->restart = x->stopped = true;
    x->subgroup_size = (uint32_t)size;
    x->subgroup_size_fixed = true;
  }
}

void check_target_limits(Expander *x) {
  if (!x->target || strcmp(family_of(x->target), x->options->profile->family) != 0) return;
  static const char *const KEYS[] = {"max_workgroup_size_x", "max_workgroup_size_y",
                                     "max_workgroup_size_z", "max_flat_workgroup_size",
                                     "max_workgroup_storage_bytes"};
  const uint32_t *size = x->size;
  int64_t needs[] = {size[0], size[1], size[2], invocations_of(x), x->workgroup_bytes};
  const Attr *overrides = attr_items(x->target->root->attrs, "overrides");
  for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
    int64_t limit = attr_int(overrides, KEYS[i], INT64_MAX);
    if (needs[i] <= limit) continue;
    expand_error(x, "TARGET/LIMIT", "the kernel needs %lld, but %s is %lld (from the target @%s)",
                 (long long)needs[i], KEYS[i], (long long)limit, x->target->name);
    relate_error(x, x->target->root->span, "the target is defined here");
  }
}
