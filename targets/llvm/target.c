// target.c: the record of llvm:host and llvm:nvptx.
#include "api/environment.h"
#include "api/pipeline.h"
#include "legalize/gpu.h"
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

#define PASS(name) \
  { #name, name }
#define HOST_PASS(name) \
  { #name, host_##name }

static const Pass passes[] = {
    PASS(lower_checks),
    PASS(remove_exits),
    PASS(simplify),
    PASS(unroll_loops),
    PASS(promote_private),
    PASS(simplify),
    PASS(check_convergence),
    PASS(use_warps),
    PASS(lower_collectives),
    PASS(lower_atomics),
    PASS(lower_narrow_types),
    PASS(lower_math),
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

static PassFunction *const launcher_passes[] = {remove_exits, simplify, lower_narrow_types,
                                                lower_math};

static bool has_vector_op(Op op, Type from, Type to) {
  (void)op;
  return from != TYPE_BUFFER && to != TYPE_BUFFER;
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
     .subgroup_size = USUAL_SUBGROUP_SIZE,
     .max_invocations = 1024,
     .max_workgroup_bytes = 1 << 20,
     .max_private_bytes = 1 << 16,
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
     .links_imports = true,
     .device = &nvptx_preset},
};

// A CUDA host finds the kernels that work out an entry's launch through the entry's reflection.
static void reflect_launcher(const Def *entry, const Def *launcher) {
  Attr *native = (Attr *)launcher->root->attrs;
  Attr *copy =
      attr_new(entry->module, ATTR_DICT, launcher->root->result_count == 3 ? "grid" : "where");
  copy->items = native->items;
  attr_append(&((Attr *)entry->root->attrs)->items, copy);
}

// Lowers copies of the launch functions, since another target writes them too.
static void emit_linked(Module *module, const Profile *profile, Linkage *linkage, Text *out) {
  uint32_t count = module->defs.count;
  Def **defs = arena_copy(&module->arena, module->defs.at, count, sizeof(Def *));
  for (uint32_t i = 0; i < count; i++) {
    for (size_t pass = 0; def_is_launcher(defs[i]) && pass < COUNT_OF(launcher_passes); pass++) {
      Def *copy = launcher_passes[pass](defs[i], profile);
      if (copy && defs[i] != module->defs.at[i]) def_release(defs[i]);
      if (copy) defs[i] = copy;
    }
  }
  const LlvmHooks *hooks = profile->device ? &llvm_nvptx_hooks : &llvm_host_hooks;
  llvm_emit_module(module, defs, count, profile, hooks, linkage, out);
  for (uint32_t i = 0, entry = 0; i < count; i++) {
    if (!def_is_launcher(defs[i])) entry = i;
    if (entry != i) reflect_launcher(defs[entry], defs[i]);
    if (defs[i] != module->defs.at[i]) def_release(defs[i]);
  }
  if (profile->device) return;
  llvm_write_header(module, &linkage->header);
  for (const char *const *function = llvm_runtime; !linkage->own_runtime && *function; function++) {
    text_put(&linkage->runtime, *function);
  }
  if (linkage->own_runtime) text_put(&linkage->runtime, linkage->own_runtime);
}

static void emit(Module *module, const Profile *profile, Text *out) {
  Text unused = {.arena = out->arena};
  emit_linked(module, profile, &(Linkage){.header = unused, .runtime = unused}, out);
}

const Target llvm_target = {
    .family = "llvm",
    .format = LOOMC_ARTIFACT_FORMAT_LLVM_IR,
    .profiles = profiles,
    .profile_count = COUNT_OF(profiles),
    .passes = passes,
    .pass_count = COUNT_OF(passes),
    .emit = emit,
    .emit_linked = emit_linked,
};

loomc_status_t loomc_target_environment_create_llvm(
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment) {
  return environment_of(&llvm_target, allocator, out_target_environment);
}
