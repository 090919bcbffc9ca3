// target.c: the record of wasm:simd128 and wasm:relaxed-simd.
#include "api/environment.h"
#include "legalize/legalize.h"
#include "loomc/target/wasm.h"
#include "optimize/optimize.h"
#include "sanitize/sanitize.h"
#include "vectorize/vectorize.h"
#include "wasm/emitter.h"
#include "wasm/wasm.h"

static const Pass passes[] = {
    PASS(lower_checks),
    OPTIMIZING_PASSES,
    PASS(check_convergence),
    LEGALIZING_PASSES,
    PASS(spread_private_memory),
    PASS(unroll_rounds),
    PASS(hoist_bounds_checks),
    PASS(pack_within_invocations),
    PASS(align_loops),
    PASS(split_at_barriers),
    PASS(vectorize),
    PASS(lower_constant_division),
    PASS(lower_simd),
    PASS(cut_long_loops),
    PASS(flatten_memory),
};

#define PROFILE(profile_name, relaxed)                                                    \
  {                                                                                       \
    .family = "wasm", .name = (profile_name), USUAL_LIMITS, .lanes = LANES,               \
    .is_relaxed = (relaxed), .can_check = CPU_CHECKS, .has_vector_op = wasm_has_vector_op \
  }

static const Profile profiles[] = {PROFILE("simd128", false), PROFILE("relaxed-simd", true)};

static void emit_entries(Module *module, const Profile *profile, Text *out) {
  wasm_emit_module(module, profile, false, out);
}

static void emit_launcher(Module *module, Text *out) {
  wasm_emit_module(module, profiles, true, out);
}

const Target wasm_target = {
    .family = "wasm",
    .format = LOOMC_ARTIFACT_FORMAT_WASM,
    .profiles = profiles,
    .profile_count = COUNT_OF(profiles),
    .passes = passes,
    .pass_count = COUNT_OF(passes),
    .emit = emit_entries,
    .emit_launcher = emit_launcher,
};

loomc_status_t loomc_target_environment_create_wasm(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment) {
  return environment_of(&wasm_target, allocator, out_target_environment);
}
