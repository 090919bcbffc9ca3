// wgsl.h: the WGSL target, with the profile wgsl:webgpu.
#ifndef LOOMC_TARGET_WGSL_H
#define LOOMC_TARGET_WGSL_H

#include "loomc/target.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LOOMC_ARTIFACT_FORMAT_WGSL "wgsl-text"

// In the library loomc_target_wgsl.
loomc_status_t loomc_target_environment_create_wgsl(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment);

#ifdef __cplusplus
}
#endif

#endif
