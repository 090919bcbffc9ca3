// status.h: how a call reports misuse, lack of memory and I/O failure.
//
// A fault in the compiled program is never a status: the call succeeds and its result has failed.
#ifndef LOOMC_STATUS_H
#define LOOMC_STATUS_H

#include "loomc/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum loomc_status_code_t {
  LOOMC_STATUS_OK = 0,
  LOOMC_STATUS_CANCELLED = 1,
  LOOMC_STATUS_UNKNOWN = 2,
  LOOMC_STATUS_INVALID_ARGUMENT = 3,
  LOOMC_STATUS_DEADLINE_EXCEEDED = 4,
  LOOMC_STATUS_NOT_FOUND = 5,
  LOOMC_STATUS_ALREADY_EXISTS = 6,
  LOOMC_STATUS_PERMISSION_DENIED = 7,
  LOOMC_STATUS_RESOURCE_EXHAUSTED = 8,
  LOOMC_STATUS_FAILED_PRECONDITION = 9,
  LOOMC_STATUS_ABORTED = 10,
  LOOMC_STATUS_OUT_OF_RANGE = 11,
  LOOMC_STATUS_UNIMPLEMENTED = 12,
  LOOMC_STATUS_INTERNAL = 13,
  LOOMC_STATUS_UNAVAILABLE = 14,
  LOOMC_STATUS_DATA_LOSS = 15,
  LOOMC_STATUS_UNAUTHENTICATED = 16,
  LOOMC_STATUS_DEFERRED = 17,
  LOOMC_STATUS_INCOMPATIBLE = 18,
  // These bits of a status are its code. The others may point to a message, so whoever receives a
  // status must free it.
  LOOMC_STATUS_CODE_MASK = 0x1F,
} loomc_status_code_t;

typedef struct loomc_status_source_location_t {
  loomc_string_view_t file;
  uint32_t line;
} loomc_status_source_location_t;

static inline loomc_status_t loomc_ok_status(void) { return NULL; }
static inline loomc_status_t loomc_status_from_code(loomc_status_code_t code) {
  return (loomc_status_t)(uintptr_t)(code & LOOMC_STATUS_CODE_MASK);  // NOLINT(*-int-to-ptr)
}
static inline loomc_status_code_t loomc_status_code(loomc_status_t status) {
  return (loomc_status_code_t)((uintptr_t)status & LOOMC_STATUS_CODE_MASK);
}
static inline bool loomc_status_is_ok(loomc_status_t status) { return status == NULL; }

// Copies the message but not `file`. Without memory for it, the status is the bare code.
loomc_status_t loomc_status_allocate(loomc_status_code_t code, const char *file, uint32_t line,
                                     loomc_string_view_t message);
void loomc_status_free(loomc_status_t status);
// Frees the status.
loomc_status_code_t loomc_status_consume_code(loomc_status_t status);
// Takes both, and gives the first that is a failure.
loomc_status_t loomc_status_join(loomc_status_t base_status, loomc_status_t new_status);
const char *loomc_status_code_string(loomc_status_code_t code);
loomc_string_view_t loomc_status_message(loomc_status_t status);
loomc_status_source_location_t loomc_status_source_location(loomc_status_t status);
// Writes "file:line: CODE; message" and a NUL. `out_length` gets the full length without the NUL,
// even when the text does not fit, which gives false. A NULL buffer only measures.
bool loomc_status_format(loomc_status_t status, loomc_host_size_t capacity, char *buffer,
                         loomc_host_size_t *out_length);

#define loomc_make_status(code, text) \
  loomc_status_allocate(code, __FILE__, __LINE__, loomc_make_cstring_view(text))

#define LOOMC_RETURN_IF_ERROR(expression)        \
  do {                                           \
    loomc_status_t loomc_status_ = (expression); \
    if (loomc_status_) return loomc_status_;     \
  } while (0)

#ifdef __cplusplus
}
#endif

#endif
