// lanes.c: which subgroups a device offers a kernel, and what its idle lanes give a collective.
#include <math.h>

#include "ir/eval.h"
#include "legalize/collectives.h"

static const FactId SUBGROUP_FEATURES[] = {FEATURE_GROUP_NON_UNIFORM_ARITHMETIC,
                                           FEATURE_GROUP_NON_UNIFORM_SHUFFLE};

uint32_t kernel_subgroup_size(const Def *def, const Profile *profile) {
  return (uint32_t)attr_int(def->root->attrs, "subgroup_size", profile->subgroup_size);
}

// Some devices start a new subgroup with each row of a workgroup.
static bool has_whole_rows(const Def *def, uint32_t subgroup_size) {
  uint32_t size[3];
  workgroup_size(def, size);
  return size[1] * size[2] == 1 || size[0] % subgroup_size == 0;
}

FactId missing_subgroup_feature(const Profile *profile) {
  for (size_t i = 0; i < COUNT_OF(SUBGROUP_FEATURES); i++) {
    if (!gpu_has(profile, SUBGROUP_FEATURES[i])) return SUBGROUP_FEATURES[i];
  }
  return NO_FACT;
}

uint32_t fitting_subgroup_size(const Def *def, const Profile *profile) {
  if (missing_subgroup_feature(profile)) return 0;
  uint32_t size = device_subgroup_size(profile->device);
  if (size > MAX_DEVICE_SUBGROUP_SIZE || size & (size - 1)) return 0;
  return size && size >= kernel_subgroup_size(def, profile) && has_whole_rows(def, size) ? size : 0;
}

// ---- Idle lanes ----

Value build_lane_mask(Builder *b, Value truth) {
  return build_select(b, truth, build_i32(b, -1), build_i32(b, 0));
}

Value build_identity(Builder *b, const Inst *inst, Type type) {
  return build_constant(b, type, combiner_identity(inst->kind, type));
}

// The identity would change a sum of -0, or a minimum of NaNs.
Value build_idle_value(Builder *b, const Profile *profile, const Inst *inst, Type type) {
  if (inst->op == OP_SUBGROUP_SHUFFLE) return build_zero(b, type);
  if (!profile || !profile->device || profile->has_warps) {
    if (inst->kind == OP_ADDF) return build_float(b, type, -0.0);
    if (inst->kind == OP_MINNUMF || inst->kind == OP_MAXNUMF) return build_float(b, type, NAN);
  }
  return build_identity(b, inst, type);
}

Value build_scan_start(Builder *b, const Profile *profile, const Inst *inst, Type type) {
  if (!(inst->flags & FLAG_EXCLUSIVE)) return 0;
  Value identity = build_identity(b, inst, type);
  return identity == build_idle_value(b, profile, inst, type) ? 0 : identity;
}

Value start_scan(Builder *b, const Profile *profile, const Inst *inst, Value result,
                 uint32_t bits) {
  Value start = build_scan_start(b, profile, inst, type_of(b->def, result));
  if (!start) return result;
  Value id = build_flat_id(b);
  bool is_reverse = inst->flags & FLAG_REVERSE;
  Value follows =
      build_cmpi_with(b, CMP_NE, build_with(b, OP_ANDI, id, bits), is_reverse ? bits : 0);
  if (is_reverse) {
    int64_t end = (int64_t)invocation_count(b->def) - (bits & -bits);
    follows = build_binary(b, OP_ANDI, follows, build_cmpi_with(b, CMP_SLT, id, end));
  }
  return build_select(b, follows, result, start);
}
