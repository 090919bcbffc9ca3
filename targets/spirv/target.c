// target.c: the record of spirv:webgpu and spirv:vulkan1.3+bda.
#include "api/environment.h"
#include "api/pipeline.h"
#include "loomc/target/spirv/base.h"
#include "spirv/emitter.h"

// naga takes an atomic's signedness from its array, and a pointer cannot be cast.
static const Pass passes[] = {GPU_PASS(lower_signed_atomics), GPU_PASSES(guard_integer_ops)};

#define PROFILE(selector, preset)                                                          \
  {                                                                                        \
    .family = "spirv", .name = (selector), .subgroup_size = USUAL_SUBGROUP_SIZE,           \
    .max_invocations = 1024, .max_workgroup_bytes = 1 << 20, .max_private_bytes = 1 << 16, \
    .device = &(preset)                                                                    \
  }

static const Profile profiles[] = {
    PROFILE("webgpu", webgpu_preset),
    PROFILE("vulkan1.3+bda", vulkan_bda_preset),
};

static void emit_entries(Module *module, const Profile *profile, Text *out) {
  Binary binary;
  spirv_start(&binary, module, profile->device);
  for (uint32_t i = 0; i < module->defs.count && !module->log.error_count; i++) {
    if (!def_is_launcher(module->defs.at[i])) spirv_emit_entry(&binary, module->defs.at[i]);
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
