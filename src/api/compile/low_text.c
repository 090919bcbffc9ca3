// low_text.c: low IR as text.
//
// Passes and emitters work on regions, so blocks are made only when a module is written. The
// verifier can vouch for text until a target's own passes start. What they prove, such as that an
// access is in bounds, it cannot, so from then on the text carries a checksum and may not be
// edited.
#include "api/compile/low_text.h"

#include <string.h>

#include "cfg/cfg.h"
#include "driver/passes.h"

// Raise it when a pass or an emitter comes to rely on something new from the passes before it.
enum { LOW_TEXT_VERSION = 1 };

void set_latest_pass(Progress *progress, const char *name) {
  bool is_last = true;
  for (uint32_t i = 0; i < progress->plan->parts.count; i++) {
    const Target *target = progress->plan->parts.at[i].target;
    uint32_t position = find_target_pass(target, name);
    if (position) progress->latest_pass = target->passes[position - 1].name;
    is_last &= position == target->pass_count;
  }
  if (is_last) progress->stage = STAGE_LOWERED;
}

// A fact that device.def gains comes last in its kind. It is left out, or it would unseal all
// stored text.
static bool is_in_checksum(FactId id) {
  if (id < FIRST_LIMIT) return id <= FEATURE_FMA_FLOAT64;
  return id < FIRST_OTHER_FACT ? id <= LIMIT_MAX_PUSH_CONSTANT_BYTES : id <= FACT_DEVICE_TYPE;
}

// Of the module's text without its seal, and of all else that the passes to come rely on.
static int64_t checksum(Call *call, const Plan *plan, const char *after) {
  Text text = {.arena = &call->scratch};
  print_module_with(call->module, NO_LOCATIONS, &text);
  text_put(&text, after);
  uint64_t sum = LOW_TEXT_VERSION;
  for (uint32_t i = 0; i < plan->parts.count; i++) {
    const Profile *profile = &plan->parts.at[i].profile;
    text_put(&text, profile->name);
    if (*after) sum = hash_word(sum, 2 * profile->lanes + profile->unchecked);
    for (FactId id = NO_FACT; profile->device && id < FACT_COUNT; id++) {
      const DeviceFact *fact = &profile->device->facts[id];
      if (is_in_checksum(id)) sum = hash_word(hash_word(sum, fact->state), fact->value);
    }
  }
  return (int64_t)(hash_word(sum, hash_bytes(text.at, text.count)) >> 1);
}

static Attr *make_seal(Call *call, const Progress *progress) {
  Module *module = call->module;
  const Profile *profile = &progress->plan->parts.at->profile;
  const char *after = progress->stage == STAGE_LOWERED ? "" : progress->latest_pass;
  if (!after) after = "expand";
  Name target = format_name(module, "%s:%s", profile->family, profile->name);
  Attr *seal = attr_new(module, ATTR_DICT, "lowered");
  if (*after) seal->items = attr_new_string(module, "after", after);
  attr_append_int(module, &seal->items, "checksum", checksum(call, progress->plan, after));
  attr_append_string(module, &seal->items, "target", target);
  attr_append_int(module, &seal->items, "version", LOW_TEXT_VERSION);
  return seal;
}

// Text that may be edited shows a loop's counter as its reader will be able to prove it.
static Def *cfg_copy(const Def *def, bool is_sealed) {
  Def *plain = is_sealed ? NULL : convert_to_structured(def, true);
  Def *copy = convert_to_cfg(plain ? plain : def, NULL);
  if (plain) def_release(plain);
  return copy;
}

// Expansion itself makes a few such ops: calls of imports, and cooperative matrices.
static bool is_for_one_target(const Def *def, const Inst *inst) {
  (void)def;
  return inst->op >= OP_INVOCATIONS;
}

void print_progress(Call *call, Locations locations, Text *out) {
  Module *module = call->module;
  const Progress *progress = &module_of(call)->progress;
  if (!progress->is_built) {
    print_module_with(module, locations, out);
    return;
  }
  bool is_sealed = progress->stage == STAGE_LOWERED || progress->latest_pass;
  for (uint32_t i = 0; i < module->defs.count; i++)
    is_sealed |= any_inst(module->defs.at[i], is_for_one_target);
  Def **defs = module->defs.at;
  Def **own = arena_copy(&call->scratch, defs, module->defs.count, sizeof(Def *));
  for (uint32_t i = 0; progress->is_cfg && i < module->defs.count; i++) {
    Def *copy = cfg_copy(own[i], is_sealed);
    if (copy) defs[i] = copy;
  }
  Inst *first = defs[0]->root;
  const Attr *attrs = first->attrs;
  if (is_sealed) first->attrs = attrs_with(module, attrs, "lowered", make_seal(call, progress));
  print_module_with(module, locations, out);
  first->attrs = attrs;
  for (uint32_t i = 0; i < module->defs.count; i++) {
    if (defs[i] != own[i]) def_release(defs[i]);
    defs[i] = own[i];
  }
}

static const Attr *find_seal(const Module *module) {
  const Inst *root = module->defs.count ? module->defs.at[0]->root : NULL;
  return root && op_is_core(root->op) ? attr_find(root->attrs, "lowered") : NULL;
}

static void aim_at(Wishes *wishes, const loomc_target_environment_t *environment,
                   const char *name) {
  for (size_t i = 0; environment && i < environment->count; i++) {
    const Target *target = environment->targets[i];
    size_t length = strlen(target->family);
    if (strncmp(name, target->family, length) != 0 || name[length] != ':') continue;
    wishes->target = target;
    for (uint32_t k = 0; k < target->profile_count; k++) {
      if (!strcmp(name + length + 1, target->profiles[k].name))
        wishes->named = &target->profiles[k];
    }
  }
}

static void resume_sealed(Call *call, Plan *plan, Wishes wishes,
                          const loomc_target_environment_t *environment) {
  Module *module = call->module;
  Progress *progress = &module_of(call)->progress;
  const Attr *seal = find_seal(module);
  if (attr_int(seal->items, "version", 0) != LOW_TEXT_VERSION) {
    report_error(&module->log, seal->span, "PIPELINE/SEALED",
                 "this is of another version; build it again");
    return;
  }
  const char *target = attr_text_or_blank(seal->items, "target");
  const char *after = attr_text_or_blank(seal->items, "after");
  Name *names = arena_array(&call->scratch, Name, module->defs.count);
  wishes.roots = (RootNames){.at = names};
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    if (rank_as_root(def) && def_is_entry(def)) names[wishes.roots.count++] = def->name;
  }
  if (SERVES_C) aim_at(&wishes, environment, target);
  fill_plan(call, plan, &wishes);
  if (call_failed(call)) return;
  Inst *first = module->defs.at[0]->root;
  const Attr *attrs = first->attrs;
  first->attrs = attrs_with(module, attrs, "lowered", NULL);
  int64_t sum = checksum(call, plan, after);
  first->attrs = attrs;
  if (sum != attr_int(seal->items, "checksum", 0)) {
    report_error(&module->log, seal->span, "PIPELINE/SEALED",
                 "this was lowered for %s, and goes on only unedited and with the same target, "
                 "profile and options",
                 target);
    return;
  }
  progress->plan = handle_retain(plan);
  progress->stage = *after ? STAGE_EXPANDED : STAGE_LOWERED;
  set_latest_pass(progress, after);
}

void rebuild_entries(Call *call, bool is_trusted) {
  Module *module = call->module;
  for (uint32_t i = 0; i < module->defs.count; i++) {
    Def *old = module->defs.at[i];
    if (!op_is_core(old->root->op)) continue;
    start_edit(call);
    Def *def = convert_to_structured(old, is_trusted);
    if (!def) continue;
    def->root->attrs = attrs_with(module, def->root->attrs, "lowered", NULL);
    module->defs.at[i] = def;
    def_release(old);
  }
}

void take_up_low_text(Call *call, Plan *plan, Wishes wishes,
                      const loomc_target_environment_t *environment) {
  Progress *progress = &module_of(call)->progress;
  if (!progress->plan && find_seal(call->module) && ensure_verified(call))
    resume_sealed(call, plan, wishes, environment);
  if (!progress->plan || progress->is_built) return;
  rebuild_entries(call, true);
  progress->is_built = true;
}
