// diagnostic.h: messages about the compiled program.
#ifndef LOOMC_DIAGNOSTIC_H
#define LOOMC_DIAGNOSTIC_H

#include "loomc/source.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum loomc_diagnostic_severity_t {
  LOOMC_DIAGNOSTIC_SEVERITY_NOTE = 0,
  LOOMC_DIAGNOSTIC_SEVERITY_WARNING = 1,
  LOOMC_DIAGNOSTIC_SEVERITY_ERROR = 2,
} loomc_diagnostic_severity_t;

// `start` and `end` are byte offsets into `source`, which is a decoded copy if the input was not
// plain UTF-8. Lines and columns count from 1. Without a place, everything is 0 or NULL.
typedef struct loomc_source_range_t {
  const loomc_source_t *source;
  loomc_host_size_t start, end;
  uint32_t start_line, start_column, end_line, end_column;
} loomc_source_range_t;

typedef struct loomc_diagnostic_related_location_t {
  loomc_string_view_t label;
  loomc_source_range_t range;
} loomc_diagnostic_related_location_t;

typedef struct loomc_diagnostic_parameter_t {
  loomc_string_view_t name;
  loomc_string_view_t value;
} loomc_diagnostic_parameter_t;

typedef struct loomc_diagnostic_t {
  loomc_diagnostic_severity_t severity;
  loomc_string_view_t code;  // stable, as in "TYPE/MISMATCH"
  loomc_string_view_t message;
  loomc_string_view_t formatted_text;  // with the source line, carets and a final newline
  loomc_source_range_t range;
  const loomc_diagnostic_related_location_t *related_locations;  // such as an earlier definition
  loomc_host_size_t related_location_count;
  loomc_host_size_t related_location_omitted_count;  // always 0
  const loomc_diagnostic_parameter_t *parameters;    // always none
  loomc_host_size_t parameter_count;
  loomc_string_view_t formatted_json;  // one object
} loomc_diagnostic_t;

#ifdef __cplusplus
}
#endif

#endif
