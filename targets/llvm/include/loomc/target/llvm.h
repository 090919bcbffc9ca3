// llvm.h: the LLVM IR target, with the profiles llvm:host and llvm:nvptx.
#ifndef LOOMC_TARGET_LLVM_H
#define LOOMC_TARGET_LLVM_H

#include "loomc/target.h"

#ifdef __cplusplus
extern "C" {
#endif

// For llvm:host, two artifacts of the kind TEXT follow the code and its reflection: the C header,
// and the runtime as a module of its own.
#define LOOMC_ARTIFACT_FORMAT_LLVM_IR "llvm-ir-text"

// Keys of a loomc_option_dict_t on the emit options. The first is "embed", which is the default, or
// "ext". The second is the text of an LLVM module that takes the place of the runtime.
#define LOOMC_LLVM_OPTION_RUNTIME "emit.llvm.runtime"
#define LOOMC_LLVM_OPTION_RUNTIME_MODULE "emit.llvm.runtime_module"

// In the library loomc_target_llvm.
loomc_status_t loomc_target_environment_create_llvm(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment);

#ifdef __cplusplus
}
#endif

#endif
