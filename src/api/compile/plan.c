// plan.c: specializations and target bindings, resolved against a module.
#include "api/compile/plan.h"

#include "api/module.h"
#include "expand/expand.h"
#include "loomc/compile.h"
#include "target/survey.h"
#include "wgsl/wgsl.h"

typedef struct Planner {
  Call *call;
  Module *module;
  Plan *plan;
  const Wishes *wishes;
  Table specialized, bound;  // a function or a target.decl, to its row plus one
  Table parts;               // a named profile and a device, to their part plus one
  Table placed;
} Planner;

static const Def *authored_target(const Planner *p, const Def *def) {
  Name name = attr_text(def->root->attrs, "target");
  return name ? module_find(p->module, name) : NULL;
}

static uint32_t binding_of(const Planner *p, const Def *def) {
  return table_get(&p->bound, (uintptr_t)authored_target(p, def));
}

// ---- Rows ----

static void cover(Planner *p, Table *table, const Def *def, size_t row) {
  if (table_get(table, (uintptr_t)def)) {
    report_error(&p->module->log, def->root->span, "TARGET/COVERED_TWICE",
                 "two rows give a profile to @%s", def->name);
  }
  table_set(&p->call->scratch, table, (uintptr_t)def, (uint32_t)row + 1);
}

static void read_rows(Planner *p) {
  const loomc_target_specialization_options_t *rows = &p->wishes->rows;
  Diagnostics *log = &p->module->log;
  for (size_t i = 0; i < rows->target_binding_count; i++) {
    const Def *def =
        find_target_decl(p->module, symbol_name(p->call, rows->target_bindings[i].target_symbol));
    if (def) cover(p, &p->bound, def, i);
  }
  for (size_t i = 0; i < rows->specialization_count; i++) {
    const Def *def =
        find_root(p->module, symbol_name(p->call, rows->specializations[i].function_symbol));
    if (!def) continue;
    cover(p, &p->specialized, def, i);
    if (!binding_of(p, def)) continue;
    report_error(log, def->root->span, "TARGET/COVERED_TWICE",
                 "@%s is specialized, and also gets a profile from the binding of @%s", def->name,
                 authored_target(p, def)->name);
  }
}

// ---- Parts ----

// For a profile that holds only facts, or for none. Where the addressing is open, the source
// decides.
static const Profile *choose_flavour(Planner *p, const Target *target, const Device *device,
                                     const Def *root) {
  const Def *record = authored_target(p, root);
  const char *family = record ? attr_text(record->root->attrs, "family") : NULL;
  Knowledge known = device->facts[FEATURE_PHYSICAL_STORAGE_BUFFER].state;
  bool open = known == NOT_KNOWN && device->facts[FEATURE_INT64].state != KNOWN_FALSE;
  bool addresses = known == KNOWN_TRUE || (open && family && !strcmp(family, target->family));
  for (uint32_t i = 1; i < target->profile_count && target->profiles[i].device; i++) {
    if (device_has(target->profiles[i].device, FEATURE_PHYSICAL_STORAGE_BUFFER) == addresses)
      return &target->profiles[i];
  }
  return target->profiles;
}

static const Device *confine(Planner *p, const Device *device, const Device *preset) {
  Survey survey = {.arena = &p->plan->handle.arena, .log = &p->module->log};
  state_identifier(&survey, device->identifier);
  state_device(&survey, device);
  confine_to_preset(&survey, preset);
  return finish_survey(&survey);
}

static void apply_options(const Wishes *wishes, Profile *profile) {
  profile->checks = (uint8_t)wishes->sanitizer.checks;
  profile->reporting = (uint8_t)wishes->sanitizer.reporting_mode;
  if (wishes->flags & LOOMC_LOWERING_FLAG_UNCHECKED) profile->unchecked = true;
  if (wishes->subgroup_size) profile->subgroup_size = wishes->subgroup_size;
  profile->explains_templates = wishes->flags & LOOMC_LOWERING_FLAG_EXPLAIN_TEMPLATES;
  // Each lane would get a copy of the code of every report.
  if (wishes->flags & LOOMC_LOWERING_FLAG_SCALAR || profile->checks) profile->lanes = 1;
}

static Part *find_part(Planner *p, const Def *root, const loomc_target_profile_t *origin) {
  const Target *target = origin ? origin->target : p->wishes->target;
  if (origin && !target) target = spirv_target_in(origin->handle.parent);
  if (!target || !target->profile_count) {
    report_error(&p->module->log, root->root->span, "TARGET/MISSING",
                 "@%s is given no target, and the environment has no single one to take",
                 root->name);
    return NULL;
  }
  const Profile *named = origin ? origin->named : p->wishes->named;
  if (!named) named = choose_flavour(p, target, origin ? origin->device : &(Device){0}, root);
  const Device *device = origin ? origin->device : named->device;
  Plan *plan = p->plan;
  uint64_t key = hash_word(hash_word(0, (uintptr_t)named), (uintptr_t)device);
  if (!table_get(&p->parts, key)) {
    if (origin && !origin->named) device = confine(p, device, named->device);
    list_push(&plan->handle.arena, plan->parts,
              (Part){target, profile_on_device(named, device), .origin = NULL});
    Part *part = &plan->parts.at[plan->parts.count - 1];
    part->origin = handle_retain(origin);
    apply_options(p->wishes, &part->profile);
    table_set(&p->call->scratch, &p->parts, key, plan->parts.count);
  }
  return &plan->parts.at[table_get(&p->parts, key) - 1];
}

static void place(Planner *p, const Def *root) {
  if (table_get(&p->placed, (uintptr_t)root)) return;
  table_set(&p->call->scratch, &p->placed, (uintptr_t)root, 1);
  const loomc_target_specialization_options_t *rows = &p->wishes->rows;
  const loomc_target_profile_t *origin = p->wishes->profile;
  uint32_t row = table_get(&p->specialized, (uintptr_t)root);
  if (row) origin = rows->specializations[row - 1].target_profile;
  if ((row = binding_of(p, root))) origin = rows->target_bindings[row - 1].target_profile;
  Part *part = find_part(p, root, origin);
  if (!part) return;
  list_push(&p->call->scratch, part->roots, root->name);
  part->entry_count++;
}

// Of the functions that name a bound target, those that would be roots by default. The rest are
// taken for their callees.
static void place_bound(Planner *p) {
  int *best = arena_array(&p->call->scratch, int, p->wishes->rows.target_binding_count + 1);
  for (int round = 0; round < 2; round++) {
    for (uint32_t i = 0; i < p->module->defs.count; i++) {
      const Def *def = p->module->defs.at[i];
      uint32_t row = binding_of(p, def);
      int rank = row ? rank_as_root(def) : 0;
      if (rank > best[row]) best[row] = rank;
      if (round && rank && rank == best[row]) place(p, def);
    }
  }
}

static void finalize_plan(void *handle) {
  const Plan *plan = handle;
  for (uint32_t i = 0; i < plan->parts.count; i++) handle_release(plan->parts.at[i].origin);
}

void fill_plan(Call *call, Plan *plan, const Wishes *wishes) {
  Planner p = {.call = call, .module = call->module, .plan = plan, .wishes = wishes};
  plan->handle.finalize = finalize_plan;
  share_guard(&plan->handle, call);
  read_rows(&p);
  if (call_failed(call)) return;
  const loomc_target_specialization_options_t *rows = &wishes->rows;
  bool has_rows = rows->specialization_count || rows->target_binding_count;
  if (!has_rows || wishes->roots.count || wishes->profile) {
    Defs roots = select_roots(call->module, wishes->roots);
    for (uint32_t i = 0; i < roots.count; i++) place(&p, roots.at[i]);
  }
  if (wishes->roots.count) return;
  for (size_t i = 0; i < rows->specialization_count; i++)
    place(&p, module_find(p.module, symbol_name(call, rows->specializations[i].function_symbol)));
  place_bound(&p);
  if (plan->parts.count || call_failed(call)) return;
  report_error(&p.module->log, (Span){0}, "NAME/ENTRY",
               "no kernel or function names a bound target");
}

bool plan_has(const Plan *plan, const loomc_target_profile_t *profile) {
  for (const Part *part = plan->parts.at; part < plan->parts.at + plan->parts.count; part++) {
    const Device *device = part->origin ? part->origin->device : part->profile.device;
    bool same_name = !profile->named || (profile->target == part->target &&
                                         profile->named->name == part->profile.name);
    if (same_name && profile->device == device) return true;
  }
  return false;
}

// ---- Running ----

void expand_plan(Call *call, const Plan *plan, bool retarget) {
  Defs roots = {0};
  LIST(const Profile *) profiles = {0};
  for (const Part *part = plan->parts.at; part < plan->parts.at + plan->parts.count; part++) {
    for (uint32_t i = 0; i < part->roots.count; i++) {
      if (call->module->shader) wgsl_expand_entry(call->module, part->roots.at[i], &part->profile);
      list_push(&call->scratch, roots, module_find(call->module, part->roots.at[i]));
      list_push(&call->scratch, profiles, &part->profile);
    }
  }
  ExpandOptions options = {.root_profiles = profiles.at, .retarget = retarget};
  if (!call->module->shader) expand_module(call->module, roots.at, roots.count, &options);
  call->module->shader = NULL;
}

// Makes these the module's only defs.
static void show_defs(Module *module, Def *const *defs, uint32_t count) {
  module_clear(module);
  for (uint32_t i = 0; i < count; i++) module_add(module, defs[i]);
}

// Launch functions and `.counts` follow their entry, and general variants the last entry of their
// part.
void each_part(Call *call, const Plan *plan,
               void (*work)(Call *call, const Part *part, const void *data), const void *data) {
  Module *module = call->module;
  Def **all = module->defs.at;
  uint32_t total = module->defs.count;
  uint32_t end = 0;
  LIST(Def *) after = {0};
  for (const Part *part = plan->parts.at; part < plan->parts.at + plan->parts.count; part++) {
    uint32_t start = end;
    for (uint32_t left = part->entry_count; end < total; end++) {
      if (def_is_entry(all[end]) && !left--) break;
    }
    show_defs(module, all + start, end - start);
    if (!call_failed(call)) work(call, part, data);
    for (uint32_t i = 0; i < module->defs.count; i++)
      list_push(&call->scratch, after, module->defs.at[i]);
  }
  for (; end < total; end++) list_push(&call->scratch, after, all[end]);
  show_defs(module, after.at, after.count);
}
