// vm.h: the vm:core target, and the reference interpreter that runs its artifacts.
#ifndef LOOMC_TARGET_VM_H
#define LOOMC_TARGET_VM_H

#include "loomc/result.h"
#include "loomc/target.h"

#ifdef __cplusplus
extern "C" {
#endif

// An environment with the one profile vm:core, whose artifacts are core IR as text.
loomc_status_t loomc_target_environment_create_vm(loomc_allocator_t allocator,
                                                  loomc_target_environment_t **out_environment);

// A loaded artifact. It never changes, so threads may share it.
typedef struct loomc_vm_program_t loomc_vm_program_t;

// Text that is not a vm:core artifact gives a failed result and no program.
loomc_status_t loomc_vm_program_load(loomc_byte_span_t code, loomc_allocator_t allocator,
                                     loomc_vm_program_t **out_program, loomc_result_t **out_result);
void loomc_vm_program_retain(loomc_vm_program_t *handle);
void loomc_vm_program_release(loomc_vm_program_t *handle);

// One parameter of an entry. A vector takes one for each lane. Buffers may overlap.
typedef struct loomc_vm_argument_t {
  uint64_t bits;  // a scalar in the low end, or a buffer's length in bytes
  void *data;     // a buffer's first byte
} loomc_vm_argument_t;

typedef struct loomc_vm_invocation_t {
  loomc_string_view_t entry;  // its export name
  const loomc_vm_argument_t *arguments;
  loomc_host_size_t argument_count;
  // Receives a function's results, each in the low end of its slot with zeros above.
  uint64_t *results;
  loomc_host_size_t result_count;
  // A kernel's grid, and the part of it to run: workgroups are numbered with x fastest, and the
  // range ends with the grid, so a length of UINT64_MAX runs all the rest.
  loomc_dimension3_t workgroup_count;
  uint64_t range_first, range_length;
} loomc_vm_invocation_t;

// Launches a kernel or calls a function. An unknown entry is NOT_FOUND, and a wrong number of
// arguments or results INVALID_ARGUMENT. A false assertion, or a barrier that only part of a
// workgroup reaches, gives a failed result, and the program stays usable. A sanitizer's reports are
// the result's diagnostics: an error, or with REPORT_ONLY warnings.
loomc_status_t loomc_vm_program_invoke(loomc_vm_program_t *program,
                                       const loomc_vm_invocation_t *invocation,
                                       loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
