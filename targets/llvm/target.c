// target.c: the record of llvm:host and llvm:nvptx.
#include "api/environment.h"

#include "gpu/gpu.h"
#include "legalize/collectives.h"
#include "llvm/llvm.h"
#include "loomc/target/llvm.h"
#include "sanitize/sanitize.h"
#include "vectorize/vectorize.h"

// The vectorizer shuffles only vectors of four, so the emitter needs no core.shuffle.
enum { HOST_LANES = 8 };

// The two profiles share one list, so a pass for the CPU must stand aside on a device.
#define FOR_HOST(name)                                              \
  static Def *host_##name(const Def *def, const Profile *profile) { \
    return profile->device ? NULL : name(def, profile);             \
  }

FOR_HOST(spread_private_memory)
FOR_HOST(unroll_rounds)
FOR_HOST(hoist_bounds_checks)
FOR_HOST(pack_within_invocations)
FOR_HOST(align_loops)
FOR_HOST(split_at_barriers)

// Since Volta, the threads of a warp that have parted need not meet again, so nothing tells which
// of them are active. Predication makes all of them run each shuffle, and the mask is always full.
static Def *use_warps(const Def *def, const Profile *profile) {
  static PassFunction *const passes[] = {predicate_subgroup_ops, use_subgroups};
  if (!fitting_subgroup_size(def, profile)) return NULL;
  return run_in_turn(def, profile, passes, COUNT_OF(passes));
}

#define HOST_PASS(name) \
  { #name, host_##name }

static const Pass passes[] = {
    PASS(lower_checks),
    OPTIMIZING_PASSES,
    PASS(check_convergence),
    PASS(use_warps),
    LEGALIZING_PASSES,
    PASS(resolve_roots),
    HOST_PASS(spread_private_memory),
    HOST_PASS(unroll_rounds),
    HOST_PASS(hoist_bounds_checks),
    HOST_PASS(pack_within_invocations),
    HOST_PASS(align_loops),
    HOST_PASS(split_at_barriers),
    PASS(vectorize),
    PASS(guard_accesses),
};

static bool has_vector_op(Op op, Type from, Type to) {
  return op != OP_MULHUI && from != TYPE_BUFFER && to != TYPE_BUFFER;
}

#define PRESET "preset:nvptx"
#define GRANT(id) [FEATURE_##id] = {KNOWN_TRUE, PRESET, 0}

// What every device has from sm_70 on.
static const Device nvptx_preset = {
    .identifier = "nvptx",
    .facts =
        {GRANT(PHYSICAL_STORAGE_BUFFER), GRANT(FLOAT16), GRANT(FLOAT64), GRANT(INT64),
         GRANT(STORAGE_BUFFER_FLOAT32_ATOMIC_ADD), GRANT(GROUP_NON_UNIFORM_ARITHMETIC),
         GRANT(GROUP_NON_UNIFORM_SHUFFLE), [LIMIT_SUBGROUP_SIZE] = {KNOWN_TRUE, PRESET, WARP_SIZE}},
};

static const Profile profiles[] = {
    {.family = "llvm",
     .name = "host",
     USUAL_LIMITS,
     .lanes = HOST_LANES,
     .is_native = true,
     .links_imports = true,
     .can_check = CPU_CHECKS,
     .has_vector_op = has_vector_op},
    {.family = "llvm",
     .name = "nvptx",
     .subgroup_size = WARP_SIZE,
     .max_invocations = 1024,
     .max_workgroup_bytes = 227 << 10,
     .max_private_bytes = 1 << 16,
     .has_warps = true,
     .links_imports = true,
     .device = &nvptx_preset},
};

static void emit_linked(Module *module, const Profile *profile, Linkage *linkage, Text *out) {
  llvm_emit_module(module, profile, profile->device ? &llvm_nvptx_hooks : &llvm_host_hooks, linkage,
                   out);
  if (!profile->device) llvm_write_header(module, &linkage->header);
}

const Target llvm_target = {
    .family = "llvm",
    .format = LOOMC_ARTIFACT_FORMAT_LLVM_IR,
    .profiles = profiles,
    .profile_count = COUNT_OF(profiles),
    .passes = passes,
    .pass_count = COUNT_OF(passes),
    .emit_linked = emit_linked,
};

loomc_status_t loomc_target_environment_create_llvm(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment) {
  return environment_of(&llvm_target, allocator, out_target_environment);
}
