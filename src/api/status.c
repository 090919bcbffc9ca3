// status.c: statuses, and the messages that hide behind their upper bits.
#include <stdlib.h>

#include "api/handle.h"

enum { DETAIL_ALIGNMENT = LOOMC_STATUS_CODE_MASK + 1, LONGEST_MESSAGE = 512 };

// A status has no allocator, so this comes from the system's.
typedef struct Detail {
  const char *file;
  uint32_t line;
  size_t size;
  char message[];
} Detail;

static Detail *detail_of(loomc_status_t status) {
  if ((uintptr_t)status <= LOOMC_STATUS_CODE_MASK) return NULL;
  return (Detail *)(void *)((char *)status - loomc_status_code(status));
}

loomc_status_t loomc_status_allocate(loomc_status_code_t code, const char *file, uint32_t line,
                                     loomc_string_view_t message) {
  code &= LOOMC_STATUS_CODE_MASK;
  if (code == LOOMC_STATUS_OK) return loomc_ok_status();
  size_t size = message.data ? message.size : 0;
  size_t bytes = (sizeof(Detail) + size + DETAIL_ALIGNMENT) & ~(size_t)LOOMC_STATUS_CODE_MASK;
  Detail *detail = aligned_alloc(DETAIL_ALIGNMENT, bytes);
  if (!detail) return loomc_status_from_code(code);
  *detail = (Detail){.file = file, .line = line, .size = size};
  if (size) memcpy(detail->message, message.data, size);
  detail->message[size] = '\0';
  return (loomc_status_t)((char *)detail + code);
}

loomc_status_t status_of(loomc_status_code_t code, const char *format, ...) {
  char message[LONGEST_MESSAGE];
  va_list arguments;
  va_start(arguments, format);
  vformat_into(message, sizeof message, format, arguments);
  va_end(arguments);
  return loomc_status_allocate(code, NULL, 0, loomc_make_cstring_view(message));
}

loomc_status_t status_of_misuse(const char *condition) {
  return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "this call requires `%s`", condition);
}

void loomc_status_free(loomc_status_t status) { free(detail_of(status)); }

loomc_status_code_t loomc_status_consume_code(loomc_status_t status) {
  loomc_status_code_t code = loomc_status_code(status);
  loomc_status_free(status);
  return code;
}

loomc_status_t loomc_status_join(loomc_status_t base_status, loomc_status_t new_status) {
  if (!base_status) return new_status;
  loomc_status_free(new_status);
  return base_status;
}

const char *loomc_status_code_string(loomc_status_code_t code) {
  static const char *const NAMES[] = {"OK",
                                      "CANCELLED",
                                      "UNKNOWN",
                                      "INVALID_ARGUMENT",
                                      "DEADLINE_EXCEEDED",
                                      "NOT_FOUND",
                                      "ALREADY_EXISTS",
                                      "PERMISSION_DENIED",
                                      "RESOURCE_EXHAUSTED",
                                      "FAILED_PRECONDITION",
                                      "ABORTED",
                                      "OUT_OF_RANGE",
                                      "UNIMPLEMENTED",
                                      "INTERNAL",
                                      "UNAVAILABLE",
                                      "DATA_LOSS",
                                      "UNAUTHENTICATED",
                                      "DEFERRED",
                                      "INCOMPATIBLE"};
  return NAMES[(size_t)code < COUNT_OF(NAMES) ? code : LOOMC_STATUS_UNKNOWN];
}

loomc_string_view_t loomc_status_message(loomc_status_t status) {
  const Detail *detail = detail_of(status);
  return detail ? loomc_make_string_view(detail->message, detail->size) : loomc_string_view_empty();
}

loomc_status_source_location_t loomc_status_source_location(loomc_status_t status) {
  const Detail *detail = detail_of(status);
  if (!detail) return (loomc_status_source_location_t){0};
  return (loomc_status_source_location_t){loomc_make_cstring_view(detail->file), detail->line};
}

bool loomc_status_format(loomc_status_t status, loomc_host_size_t capacity, char *buffer,
                         loomc_host_size_t *out_length) {
  const Detail *detail = detail_of(status);
  const char *code = loomc_status_code_string(loomc_status_code(status));
  const char *message = detail ? detail->message : "";
  const char *separator = *message ? "; " : "";
  if (!buffer) capacity = 0;
  size_t length = detail && detail->file
                      ? format_into(buffer, capacity, "%s:%u: %s%s%s", detail->file, detail->line,
                                    code, separator, message)
                      : format_into(buffer, capacity, "%s%s%s", code, separator, message);
  if (out_length) *out_length = length;
  return !buffer || length < capacity;
}
