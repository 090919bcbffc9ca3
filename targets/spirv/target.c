// target.c: the record of spirv:webgpu and spirv:vulkan1.3+bda.
#include "api/environment.h"
#include "ir/entry.h"
#include "loomc/target/spirv/base.h"
#include "spirv/emitter.h"

// naga takes an atomic's signedness from its array, and a pointer cannot be cast.
static const Pass passes[] = {PASS(lower_signed_atomics), GPU_PASSES(guard_integer_ops)};

#define PROFILE(selector, preset)                                                \
  {                                                                              \
    .family = "spirv", .name = (selector), USUAL_LIMITS, .emits_matrices = true, \
    .device = &(preset)                                                          \
  }

static const Profile profiles[] = {
    PROFILE("webgpu", webgpu_preset),
    PROFILE("vulkan1.3+bda", vulkan_bda_preset),
};

// A general variant comes after all entries, and gives way to one that exports its name.
static void claim_name(Table *taken, const Def *def) {
  Module *module = def->module;
  Name name = module_name(module, entry_point_name(def));
  while (table_get(taken, (uintptr_t)name)) name = suffixed_name(module, name, "_");
  rename_entry_point(def, name);
  table_set(&module->arena, taken, (uintptr_t)name, 1);
}

static void emit_entries(Module *module, const Profile *profile, Text *out) {
  Binary binary;
  Table taken = {0};
  spirv_start(&binary, module, profile->device);
  for (uint32_t i = 0; i < module->defs.count && !module->log.error_count; i++) {
    const Def *def = module->defs.at[i];
    if (def_is_launcher(def)) continue;
    claim_name(&taken, def);
    spirv_emit_entry(&binary, def);
  }
  spirv_finish(&binary, out);
}

const Target spirv_target = {
    .family = "spirv",
    .format = LOOMC_ARTIFACT_FORMAT_SPIRV,
    .profiles = profiles,
    .profile_count = COUNT_OF(profiles),
    .passes = passes,
    .pass_count = COUNT_OF(passes),
    .emit = emit_entries,
};

loomc_status_t loomc_target_environment_create_spirv(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment) {
  return environment_of(&spirv_target, allocator, out_target_environment);
}
