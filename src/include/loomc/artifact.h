// artifact.h: the outputs that a result holds.
#ifndef LOOMC_ARTIFACT_H
#define LOOMC_ARTIFACT_H

#include "loomc/byte_sequence.h"
#include "loomc/source.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum loomc_artifact_kind_t {
  LOOMC_ARTIFACT_KIND_EXECUTABLE = 0,
  LOOMC_ARTIFACT_KIND_TEXT = 1,
  LOOMC_ARTIFACT_KIND_REPORT = 2,
  LOOMC_ARTIFACT_KIND_MODULE = 3,
  LOOMC_ARTIFACT_KIND_LAUNCH_CONFIG = 4,
} loomc_artifact_kind_t;

#define LOOMC_ARTIFACT_FORMAT_LOOM_TEXT "loom-text"
#define LOOMC_ARTIFACT_FORMAT_JSON "json"
#define LOOMC_ARTIFACT_FORMAT_COMPILE_REPORT_JSON "loom-compile-report-json"
#define LOOMC_ARTIFACT_FORMAT_C_HEADER "c-header"
#define LOOMC_ARTIFACT_FORMAT_SPIRV "spirv"

typedef struct loomc_artifact_t {
  loomc_artifact_kind_t kind;
  loomc_string_view_t format;       // a LOOMC_ARTIFACT_FORMAT_* of this or another header
  loomc_string_view_t identifier;   // a name for its file
  loomc_byte_sequence_t *contents;  // retain it to keep it after the result is released
} loomc_artifact_t;

// Copies the contents into a source that has the artifact's identifier.
loomc_status_t loomc_artifact_create_source(const loomc_artifact_t *artifact,
                                            loomc_source_format_t format,
                                            loomc_allocator_t allocator,
                                            loomc_source_t **out_source);
// Leaves the file open.
loomc_status_t loomc_artifact_write_to_file(const loomc_artifact_t *artifact, FILE *file);
// A write that fails leaves the file empty.
loomc_status_t loomc_artifact_write_to_path(const loomc_artifact_t *artifact,
                                            loomc_string_view_t path, loomc_allocator_t allocator);

#ifdef __cplusplus
}
#endif

#endif
