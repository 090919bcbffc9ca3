// llvm.h: the parts that the LLVM targets are put together from.
#ifndef LOOMC_LLVM_LLVM_H
#define LOOMC_LLVM_LLVM_H

#include "llvm/emitter.h"

enum { WARP_SIZE = 32 };

// Puts a test around each access that is not proved to be in bounds, and around assertions. An
// access that still lacks FLAG_IN_BOUNDS afterwards lies partly or wholly outside its buffer, and
// an assertion that is reached has failed. Needs: resolve_roots.
PassFunction guard_accesses;

extern const LlvmHooks llvm_host_hooks, llvm_nvptx_hooks;

// The slots that a kernel on the host takes before its parameters.
enum { SLOT_FIRST, SLOT_COUNT, SLOT_GRID, KERNEL_SLOTS = SLOT_GRID + 3 };

// The C interface of llvm:host.
void llvm_write_header(Module *module, Text *out);

// The definitions of the runtime's functions. The list ends in NULL.
extern const char *const llvm_runtime[];

#endif
