// base.h: the SPIR-V target, with the profiles spirv:webgpu and spirv:vulkan1.3+bda.
#ifndef LOOMC_TARGET_SPIRV_BASE_H
#define LOOMC_TARGET_SPIRV_BASE_H

#include "loomc/target.h"

#ifdef __cplusplus
extern "C" {
#endif

// Little-endian words, with one entry point for each entry and for each general variant.
// In the library loomc_target_spirv.
loomc_status_t loomc_target_environment_create_spirv(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment);

#ifdef __cplusplus
}
#endif

#endif
