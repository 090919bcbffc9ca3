// program.h: a loaded artifact from the inside.
#ifndef LOOMC_VM_PROGRAM_H
#define LOOMC_VM_PROGRAM_H

#include "api/handle.h"
#include "loomc/target/vm.h"
#include "vm/plan.h"

struct loomc_vm_program_t {
  Handle handle;
  Module module;
  Plan *plans;  // one for each def
};

// loomc_vm_program_load. With `launchers_only`, other entries may be lowered, and must not be run.
loomc_status_t load_program(loomc_byte_span_t code, bool launchers_only,
                            loomc_allocator_t allocator, loomc_vm_program_t **out_program,
                            loomc_result_t **out_result);
// The entry exported as `name` followed by `suffix`, or NULL.
const Plan *find_entry(const loomc_vm_program_t *program, loomc_string_view_t name,
                       const char *suffix);
// loomc_vm_program_invoke, for an entry that has been found.
loomc_status_t invoke_entry(const loomc_vm_program_t *program, const Plan *plan,
                            const loomc_vm_invocation_t *invocation, loomc_result_t **out_result);

#endif
