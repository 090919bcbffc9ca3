// features.c: refuses what a GPU lacks and no lowering can supply.
#include "gpu/gpu.h"
#include "ir/uniformity.h"
#include "legalize/collectives.h"

typedef struct Check {
  const Def *def;
  const Profile *profile;
  Arena arena;
  const bool *varying;  // NULL if nothing is convergent
  bool has_reported_f64;
} Check;

static void report_divergent_subgroup(Check *c, const Inst *inst, const Inst *construct) {
  Diagnostics *log = &c->def->module->log;
  const Device *device = c->profile->device;
  FactId missing = missing_subgroup_feature(c->profile);
  uint32_t wanted = kernel_subgroup_size(c->def, c->profile);
  Text why = {.arena = &c->arena};
  if (missing) {
    text_put(&why, describe_fact(&c->arena, device, missing));
  } else if (!fitting_subgroup_size(c->def, c->profile)) {
    text_format(
        &why, "%s, and the kernel %s %u", describe_fact(&c->arena, device, LIMIT_SUBGROUP_SIZE),
        device_subgroup_size(device) < wanted ? "needs" : "has rows that are no multiple of",
        device_subgroup_size(device) < wanted ? wanted : device_subgroup_size(device));
  } else {
    text_put(&why, "WebGPU has no subgroup barrier");
  }
  report_error(log, inst->span, "TARGET/DIVERGENT_SUBGROUP",
               "this subgroup op must be emulated, which needs the whole workgroup to reach it: %s",
               text_string(&why));
  report_related(log, construct->span, "invocations may part ways here");
}

static bool is_emulated(const Check *c, const Inst *inst) {
  if (!op_has(inst->op, CONVERGENT)) return false;
  return !fitting_subgroup_size(c->def, c->profile) ||
         (inst->op == OP_BARRIER && !uses_addresses(c->profile));
}

static void check_values(Check *c, Values values, Span span) {
  for (uint32_t i = 0; i < values.count && !c->has_reported_f64; i++) {
    if (type_of(c->def, values.at[i]) != TYPE_F64) continue;
    c->has_reported_f64 =
        !require_feature(&c->def->module->log, span, c->profile->device, FEATURE_FLOAT64, "f64");
  }
}

static void check_atomic(const Check *c, const Inst *inst) {
  if (inst->op == OP_FENCE || access_bytes(c->def, inst) < 8) return;
  Diagnostics *log = &c->def->module->log;
  if (!uses_addresses(c->profile)) {
    require_feature(log, inst->span, c->profile->device, FEATURE_INT64, "a 64-bit atomic");
  } else if (is_global(c->def, inst->operands[0])) {
    require_feature(log, inst->span, c->profile->device, FEATURE_STORAGE_BUFFER_INT64_ATOMICS,
                    "a 64-bit atomic");
  } else {
    report_error(log, inst->span, "UNSUPPORTED/ATOMIC",
                 "on a GPU, a 64-bit atomic can only reach a buffer argument");
  }
}

// `diverging` is the outermost enclosing construct that diverges, or NULL.
static void check_block(Check *c, const Block *block, const Inst *diverging) {
  EACH_INST (inst, block) {
    // A constant has no place of its own, so its user is reported.
    if (inst->op == OP_CONSTANT) continue;
    Span span = inst->span.start ? inst->span : c->def->root->span;
    const Inst *inner = !diverging && c->varying && diverges(inst, c->varying) ? inst : diverging;
    for (uint32_t i = 0; i < inst->region_count; i++) check_block(c, inst->regions[i], inner);
    check_values(c, operands_of(inst), span);
    check_values(c, results_of(inst), span);
    if (op_has(inst->op, ATOMIC)) check_atomic(c, inst);
    if (diverging && is_emulated(c, inst)) report_divergent_subgroup(c, inst, diverging);
  }
}

Def *check_features(const Def *def, const Profile *profile) {
  Check c = {.def = def, .profile = profile, .arena.heap = &def->module->heap};
  if (has_trait(def->root, CONVERGENT)) c.varying = find_varying(def, &c.arena);
  check_block(&c, body_of(def), NULL);
  check_values(&c, params_of(body_of(def)), def->root->span);
  arena_release(&c.arena);
  return NULL;
}
