// target.c: the record of wgsl:webgpu.
#include "api/environment.h"
#include "loomc/target/wgsl.h"
#include "wgsl/writer.h"

static const Pass passes[] = {GPU_PASSES(make_control_uniform)};

static const Profile webgpu = {
    .family = "wgsl",
    .name = "webgpu",
    USUAL_LIMITS,
    .device = &webgpu_preset,
};

const Target wgsl_target = {
    .family = "wgsl",
    .format = LOOMC_ARTIFACT_FORMAT_WGSL,
    .profiles = &webgpu,
    .profile_count = 1,
    .passes = passes,
    .pass_count = COUNT_OF(passes),
    .emit = wgsl_emit_module,
};

loomc_status_t loomc_target_environment_create_wgsl(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment) {
  return environment_of(&wgsl_target, allocator, out_target_environment);
}
