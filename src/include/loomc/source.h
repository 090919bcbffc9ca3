// source.h: named input bytes.
#ifndef LOOMC_SOURCE_H
#define LOOMC_SOURCE_H

#include <stdio.h>

#include "loomc/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loomc_source_t loomc_source_t;
void loomc_source_retain(loomc_source_t *handle);
void loomc_source_release(loomc_source_t *handle);

typedef enum loomc_source_format_t {
  LOOMC_SOURCE_FORMAT_UNKNOWN = 0,
  LOOMC_SOURCE_FORMAT_TEXT = 1,
  LOOMC_SOURCE_FORMAT_BYTECODE = 2,  // can be held, but neither read nor written as a module
  // Also taken for an unknown format whose identifier ends in `.wgsl`. Config gives values to its
  // overrides, by name or id, and its compute entry points are the kernels.
  LOOMC_SOURCE_FORMAT_WGSL = 3,
} loomc_source_format_t;

typedef enum loomc_source_storage_t {
  LOOMC_SOURCE_STORAGE_BORROWED = 0,  // the caller keeps the bytes as long as the source lives
  LOOMC_SOURCE_STORAGE_COPY = 1,
  LOOMC_SOURCE_STORAGE_EXTERNAL = 2,  // the source's end calls `release`; a failed create does not
} loomc_source_storage_t;

typedef void (*loomc_source_release_fn_t)(void *user_data, loomc_byte_span_t contents);

typedef struct loomc_source_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_source_format_t format;
  loomc_string_view_t identifier;  // the file name in diagnostics
  loomc_byte_span_t contents;
  loomc_source_storage_t storage;
  loomc_source_release_fn_t release;
  void *release_user_data;
} loomc_source_options_t;

typedef struct loomc_source_load_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_source_format_t format;
  loomc_string_view_t identifier;  // by default the path
} loomc_source_load_options_t;

loomc_status_t loomc_source_create(const loomc_source_options_t *options,
                                   loomc_allocator_t allocator, loomc_source_t **out_source);
// Reads to the end, and leaves the file open.
loomc_status_t loomc_source_create_from_file(FILE *file, const loomc_source_load_options_t *options,
                                             loomc_allocator_t allocator,
                                             loomc_source_t **out_source);
loomc_status_t loomc_source_create_from_path(loomc_string_view_t path,
                                             const loomc_source_load_options_t *options,
                                             loomc_allocator_t allocator,
                                             loomc_source_t **out_source);

// The identifier and the contents last as long as the source.
loomc_source_format_t loomc_source_format(const loomc_source_t *source);
loomc_string_view_t loomc_source_identifier(const loomc_source_t *source);
loomc_byte_span_t loomc_source_contents(const loomc_source_t *source);

#ifdef __cplusplus
}
#endif

#endif
