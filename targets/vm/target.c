// target.c: the record of vm:core.
#include "loom/loom.h"
#include "loomc/artifact.h"
#include "vm/fault.h"
#include "vm/vm.h"

// The launch functions stay, since the interpreter can run them too.
static void emit_text(Module *module, const Profile *profile, Text *out) {
  (void)profile;
  for (uint32_t i = 0; i < module->defs.count; i++) print_def(module->defs.at[i], out);
}

static const Pass passes[] = {PASS(record_fault_sites)};

static const Profile core_profile = {
    .family = "vm",
    .name = "core",
    .subgroup_size = USUAL_SUBGROUP_SIZE,
    .max_invocations = VM_MAX_INVOCATIONS,
    .max_workgroup_bytes = 1 << 20,
    .max_private_bytes = 1 << 16,
    .lanes = 1,
    .can_check = ALL_CHECKS,
};

const Target vm_target = {
    .family = "vm",
    .format = LOOMC_ARTIFACT_FORMAT_LOOM_TEXT,
    .profiles = &core_profile,
    .profile_count = 1,
    .passes = passes,
    .pass_count = COUNT_OF(passes),
    .emit = emit_text,
};
