// files.c: the calls that read and write files. Nothing else in the library does.
#include <errno.h>

#include "api/handle.h"
#include "loomc/module.h"

// An endless stream is refused here. The parser has a lower limit, with a diagnostic.
enum { LARGEST_FILE = 1 << 29, CHUNK = 4096 };

static loomc_status_t status_of_errno(const char *action, loomc_string_view_t name) {
  loomc_status_code_t code = LOOMC_STATUS_UNAVAILABLE;
  if (errno == ENOENT) code = LOOMC_STATUS_NOT_FOUND;
  if (errno == EACCES) code = LOOMC_STATUS_PERMISSION_DENIED;
  return status_of(code, "cannot %s '%.*s': %s", action, VIEW_ARGUMENTS(name), strerror(errno));
}

static loomc_status_t open_path(loomc_string_view_t path, const char *mode,
                                loomc_allocator_t allocator, FILE **out_file) {
  REQUIRE(path.data && !memchr(path.data, '\0', path.size));
  loomc_string_view_t terminated;
  LOOMC_RETURN_IF_ERROR(loomc_string_view_clone(path, allocator, &terminated));
  *out_file = fopen(terminated.data, mode);
  loomc_status_t status = *out_file ? loomc_ok_status() : status_of_errno("open", path);
  loomc_allocator_free(allocator, (void *)terminated.data);
  return status;
}

typedef struct Reading {
  FILE *file;
  Text bytes;
} Reading;

static void read_all(void *data) {
  Reading *reading = data;
  char chunk[CHUNK];
  size_t count = CHUNK;
  while (count == CHUNK && reading->bytes.count <= LARGEST_FILE) {
    count = fread(chunk, 1, CHUNK, reading->file);
    text_append(&reading->bytes, chunk, count);
  }
}

static loomc_status_t load(FILE *file, loomc_string_view_t name,
                           const loomc_source_load_options_t *options, loomc_allocator_t allocator,
                           loomc_source_t **out_source) {
  loomc_source_load_options_t given = {0};
  READ_OPTIONS(options, SLOT(SOURCE_LOAD_OPTIONS, given));
  Handle *memory;
  LOOMC_RETURN_IF_ERROR(handle_create(sizeof *memory, NULL, allocator, (void *)&memory));
  Reading reading = {file, {.arena = &memory->arena}};
  loomc_status_t status = handle_guard(memory, read_all, &reading);
  if (!status && ferror(file)) status = status_of_errno("read", name);
  if (!status && reading.bytes.count > LARGEST_FILE) {
    status = status_of(LOOMC_STATUS_OUT_OF_RANGE, "'%.*s' is too large", VIEW_ARGUMENTS(name));
  }
  loomc_source_options_t source = {
      .format = given.format,
      .identifier = given.identifier.size ? given.identifier : name,
      .contents = loomc_make_byte_span(reading.bytes.at, reading.bytes.count),
      .storage = LOOMC_SOURCE_STORAGE_COPY};
  if (!status) status = loomc_source_create(&source, allocator, out_source);
  handle_release(memory);
  return status;
}

loomc_status_t loomc_source_create_from_file(FILE *file, const loomc_source_load_options_t *options,
                                             loomc_allocator_t allocator,
                                             loomc_source_t **out_source) {
  CLEAR_OUT(out_source);
  REQUIRE(file);
  return load(file, loomc_make_cstring_view("<file>"), options, allocator, out_source);
}

loomc_status_t loomc_source_create_from_path(loomc_string_view_t path,
                                             const loomc_source_load_options_t *options,
                                             loomc_allocator_t allocator,
                                             loomc_source_t **out_source) {
  CLEAR_OUT(out_source);
  FILE *file = NULL;
  LOOMC_RETURN_IF_ERROR(open_path(path, "rb", allocator, &file));
  loomc_status_t status = load(file, path, options, allocator, out_source);
  (void)fclose(file);
  return status;
}

// Reads the file, or the path if there is none.
static loomc_status_t deserialize(loomc_context_t *context, loomc_workspace_t *workspace,
                                  FILE *file, loomc_string_view_t path,
                                  const loomc_module_deserialize_options_t *options,
                                  loomc_allocator_t allocator, loomc_module_t **out_module,
                                  loomc_result_t **out_result) {
  CLEAR_OUT(out_module);
  CLEAR_OUT(out_result);
  loomc_source_t *source;
  LOOMC_RETURN_IF_ERROR(file ? loomc_source_create_from_file(file, NULL, allocator, &source)
                             : loomc_source_create_from_path(path, NULL, allocator, &source));
  loomc_status_t status = loomc_module_deserialize_from_source(context, workspace, source, options,
                                                               allocator, out_module, out_result);
  loomc_source_release(source);
  return status;
}

loomc_status_t loomc_module_deserialize_from_file(loomc_context_t *context,
                                                  loomc_workspace_t *workspace, FILE *file,
                                                  const loomc_module_deserialize_options_t *options,
                                                  loomc_allocator_t allocator,
                                                  loomc_module_t **out_module,
                                                  loomc_result_t **out_result) {
  return deserialize(context, workspace, file, loomc_string_view_empty(), options, allocator,
                     out_module, out_result);
}

loomc_status_t loomc_module_deserialize_from_path(
    loomc_context_t *context, loomc_workspace_t *workspace, loomc_string_view_t path,
    const loomc_module_deserialize_options_t *options, loomc_allocator_t allocator,
    loomc_module_t **out_module, loomc_result_t **out_result) {
  return deserialize(context, workspace, NULL, path, options, allocator, out_module, out_result);
}

// Writes to the file, or to the path if there is none.
static loomc_status_t store(loomc_byte_span_t bytes, FILE *file, loomc_string_view_t path,
                            loomc_allocator_t allocator) {
  bool opens = !file;
  if (opens) LOOMC_RETURN_IF_ERROR(open_path(path, "wb", allocator, &file));
  bool written = fwrite(bytes.data, 1, bytes.data_length, file) == bytes.data_length;
  written &= (opens ? fclose(file) : fflush(file)) == 0;
  if (written) return loomc_ok_status();
  loomc_status_t status =
      status_of_errno("write", opens ? path : loomc_make_cstring_view("<file>"));
  // An empty file is not mistaken for a whole one. The path may name a device, so it stays.
  if (opens && !loomc_status_consume_code(open_path(path, "wb", allocator, &file)))
    (void)fclose(file);
  return status;
}

static loomc_status_t store_artifact(const loomc_artifact_t *artifact, FILE *file,
                                     loomc_string_view_t path, loomc_allocator_t allocator) {
  REQUIRE(artifact && artifact->contents);
  loomc_byte_span_t bytes;
  loomc_byte_sequence_try_get_contiguous_span(artifact->contents, &bytes);
  return store(bytes, file, path, allocator);
}

loomc_status_t loomc_artifact_write_to_file(const loomc_artifact_t *artifact, FILE *file) {
  REQUIRE(file);
  return store_artifact(artifact, file, loomc_string_view_empty(), loomc_allocator_system());
}

loomc_status_t loomc_artifact_write_to_path(const loomc_artifact_t *artifact,
                                            loomc_string_view_t path, loomc_allocator_t allocator) {
  return store_artifact(artifact, NULL, path, allocator);
}

static loomc_status_t store_module(const loomc_module_t *module,
                                   const loomc_module_serialize_options_t *options, FILE *file,
                                   loomc_string_view_t path, loomc_allocator_t allocator) {
  loomc_source_t *source;
  LOOMC_RETURN_IF_ERROR(loomc_module_serialize_to_source(module, options, allocator, &source));
  loomc_status_t status = store(loomc_source_contents(source), file, path, allocator);
  loomc_source_release(source);
  return status;
}

loomc_status_t loomc_module_serialize_to_file(const loomc_module_t *module,
                                              const loomc_module_serialize_options_t *options,
                                              FILE *file) {
  REQUIRE(module && file);
  return store_module(module, options, file, loomc_string_view_empty(),
                      ((const Handle *)module)->allocator);
}

loomc_status_t loomc_module_serialize_to_path(const loomc_module_t *module,
                                              const loomc_module_serialize_options_t *options,
                                              loomc_string_view_t path,
                                              loomc_allocator_t allocator) {
  return store_module(module, options, NULL, path, allocator);
}
