// result.h: what an operation has to say about a program, and what it made of it.
#ifndef LOOMC_RESULT_H
#define LOOMC_RESULT_H

#include "loomc/artifact.h"
#include "loomc/diagnostic.h"

#ifdef __cplusplus
extern "C" {
#endif

// Immutable. What its accessors give lasts as long as it does.
typedef struct loomc_result_t loomc_result_t;
void loomc_result_retain(loomc_result_t *handle);
void loomc_result_release(loomc_result_t *handle);

typedef enum loomc_result_state_t {
  LOOMC_RESULT_STATE_SUCCEEDED = 0,
  LOOMC_RESULT_STATE_FAILED = 1,
  LOOMC_RESULT_STATE_CANCELLED = 2,  // never given
} loomc_result_state_t;

loomc_result_state_t loomc_result_state(const loomc_result_t *result);
bool loomc_result_succeeded(const loomc_result_t *result);
loomc_host_size_t loomc_result_diagnostic_count(const loomc_result_t *result);
loomc_host_size_t loomc_result_artifact_count(const loomc_result_t *result);
// NULL past the end.
const loomc_diagnostic_t *loomc_result_diagnostic_at(const loomc_result_t *result,
                                                     loomc_host_size_t index);
const loomc_artifact_t *loomc_result_artifact_at(const loomc_result_t *result,
                                                 loomc_host_size_t index);

#ifdef __cplusplus
}
#endif

#endif
