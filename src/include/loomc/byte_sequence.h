// byte_sequence.h: immutable bytes that can outlive the result that holds them.
#ifndef LOOMC_BYTE_SEQUENCE_H
#define LOOMC_BYTE_SEQUENCE_H

#include "loomc/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loomc_byte_sequence_t loomc_byte_sequence_t;
void loomc_byte_sequence_retain(loomc_byte_sequence_t *handle);
void loomc_byte_sequence_release(loomc_byte_sequence_t *handle);

typedef struct loomc_byte_sequence_callback_t {
  loomc_status_t (*fn)(void *user_data, loomc_byte_span_t segment);
  void *user_data;
} loomc_byte_sequence_callback_t;

loomc_status_t loomc_byte_sequence_create_copy(loomc_byte_span_t contents,
                                               loomc_allocator_t allocator,
                                               loomc_byte_sequence_t **out_sequence);
uint64_t loomc_byte_sequence_length(const loomc_byte_sequence_t *sequence);
// Every sequence of this implementation is contiguous.
bool loomc_byte_sequence_try_get_contiguous_span(const loomc_byte_sequence_t *sequence,
                                                 loomc_byte_span_t *out_span);
// Gives the bytes to `callback` in order, and returns the first failure that it returns.
loomc_status_t loomc_byte_sequence_enumerate(const loomc_byte_sequence_t *sequence,
                                             loomc_byte_sequence_callback_t callback);
// Copies the bytes. The caller frees `data` with `allocator`.
loomc_status_t loomc_byte_sequence_clone(const loomc_byte_sequence_t *sequence,
                                         loomc_allocator_t allocator, loomc_byte_span_t *out_span);

#ifdef __cplusplus
}
#endif

#endif
