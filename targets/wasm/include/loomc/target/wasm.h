// wasm.h: the WebAssembly target, with the profiles wasm:simd128 and wasm:relaxed-simd.
#ifndef LOOMC_TARGET_WASM_H
#define LOOMC_TARGET_WASM_H

#include "loomc/target.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LOOMC_ARTIFACT_FORMAT_WASM "wasm-binary"

// In the library loomc_target_wasm. An environment that includes this one also puts a launcher
// into the reflection of every other target.
loomc_status_t loomc_target_environment_create_wasm(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment);

#ifdef __cplusplus
}
#endif

#endif
