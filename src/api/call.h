// call.h: running a call of the API on a module, and gathering its result.
#ifndef LOOMC_API_CALL_H
#define LOOMC_API_CALL_H

#include "api/handle.h"
#include "ir/ir.h"
#include "loomc/result.h"

typedef struct Call Call;
struct Call {
  void (*work)(Call *call);
  void *data;
  Module *module;
  const loomc_source_t *source;  // what the call reads the module from; may be NULL
  uint32_t max_errors;
  struct Report *report;  // may be NULL

  // Set by run_call.
  Arena scratch;
  loomc_result_t *result;
  loomc_status_t status;  // `work` may set it, and then there is no result
  bool has_finished;      // false if memory or the module's budget ran out midway
};

// Empties the module's log, does the work with memory and the budget guarded, and gives a result
// that holds what the work logged.
loomc_status_t run_call(Call *call, loomc_allocator_t allocator, loomc_result_t **out_result);

// For work that needs a log and memory, but no IR.
loomc_status_t run_call_alone(Call *call, loomc_allocator_t allocator, loomc_result_t **out_result);

// Lets the work allocate in another handle too, under the same guard.
static inline void share_guard(Handle *handle, const Call *call) {
  handle->heap.escape = call->module->heap.escape;
}

// One that has succeeded, with nothing to say.
loomc_status_t empty_result(loomc_allocator_t allocator, loomc_result_t **out_result);

bool call_failed(const Call *call);
// Copies everything but `format`. A result that fails in the end drops its artifacts.
void add_artifact(Call *call, loomc_artifact_kind_t kind, const char *format,
                  const char *identifier, const Text *contents);

static inline void add_json_artifact(Call *call, const char *identifier, const Text *json) {
  add_artifact(call, LOOMC_ARTIFACT_KIND_REPORT, LOOMC_ARTIFACT_FORMAT_JSON, identifier, json);
}

// The last step of a call that makes a handle. Gives it if `result`, which may be NULL, has
// succeeded. Otherwise releases it and gives NULL.
void *keep_on_success(void *handle, const loomc_result_t *result);

// Gives a module that is zeroed, and that lives inside a handle, a heap from the same allocator.
// The handle's `finalize` must release that heap.
static inline void share_allocator(Module *module, const Handle *handle) {
  module->heap = handle->heap;
}

#endif
