// bytes.c: sources and byte sequences, the two handles that hold plain bytes.
#include "api/handle.h"
#include "loomc/artifact.h"

struct loomc_source_t {
  Handle handle;
  loomc_source_options_t options;  // whose views point into `copies`, or at borrowed contents
  char copies[];
};

struct loomc_byte_sequence_t {
  Handle handle;
  size_t length;
  _Alignas(8) uint8_t bytes[];
};

DEFINE_HANDLE(source)
DEFINE_HANDLE(byte_sequence)

// Small enough that a sum of two lengths cannot wrap.
#define LONGEST (SIZE_MAX / 4)

static bool span_is_valid(loomc_byte_span_t span) {
  return (span.data || !span.data_length) && span.data_length <= LONGEST;
}

static void *copy_bytes(void *to, const void *from, size_t count) {
  return count ? memcpy(to, from, count) : to;
}

static void release_external(void *handle) {
  const loomc_source_options_t *options = &((loomc_source_t *)handle)->options;
  options->release(options->release_user_data, options->contents);
}

loomc_status_t loomc_source_create(const loomc_source_options_t *options,
                                   loomc_allocator_t allocator, loomc_source_t **out_source) {
  CLEAR_OUT(out_source);
  REQUIRE(options);
  loomc_source_options_t given = {0};
  READ_OPTIONS(options, SLOT(SOURCE_OPTIONS, given));
  REQUIRE(view_is_valid(given.identifier) && span_is_valid(given.contents));
  REQUIRE(given.format <= LOOMC_SOURCE_FORMAT_WGSL);
  REQUIRE(given.storage <= LOOMC_SOURCE_STORAGE_EXTERNAL);
  bool is_external = SERVES_C && given.storage == LOOMC_SOURCE_STORAGE_EXTERNAL;
  bool is_copy = given.storage == LOOMC_SOURCE_STORAGE_COPY;
  REQUIRE(!is_external || given.release);

  size_t name_size = given.identifier.size + 1;
  size_t copied = is_copy ? given.contents.data_length : 0;
  loomc_source_t *source;
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof *source + name_size + copied + 1, NULL, allocator, (void *)&source));
  given.identifier.data = copy_bytes(source->copies, given.identifier.data, name_size - 1);
  if (is_copy)
    given.contents.data = copy_bytes(source->copies + name_size, given.contents.data, copied);
  if (is_external) source->handle.finalize = release_external;
  source->options = given;
  *out_source = source;
  return loomc_ok_status();
}

loomc_source_format_t loomc_source_format(const loomc_source_t *source) {
  return source ? source->options.format : LOOMC_SOURCE_FORMAT_UNKNOWN;
}

loomc_string_view_t loomc_source_identifier(const loomc_source_t *source) {
  return source ? source->options.identifier : loomc_string_view_empty();
}

loomc_byte_span_t loomc_source_contents(const loomc_source_t *source) {
  return source ? source->options.contents : loomc_byte_span_empty();
}

loomc_status_t loomc_byte_sequence_create_copy(loomc_byte_span_t contents,
                                               loomc_allocator_t allocator,
                                               loomc_byte_sequence_t **out_sequence) {
  CLEAR_OUT(out_sequence);
  REQUIRE(span_is_valid(contents));
  size_t length = contents.data_length;
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof **out_sequence + length + 1, NULL, allocator, (void *)out_sequence));
  (*out_sequence)->length = length;
  copy_bytes((*out_sequence)->bytes, contents.data, length);
  return loomc_ok_status();
}

static loomc_byte_span_t span_of(const loomc_byte_sequence_t *sequence) {
  return sequence ? loomc_make_byte_span(sequence->bytes, sequence->length)
                  : loomc_byte_span_empty();
}

uint64_t loomc_byte_sequence_length(const loomc_byte_sequence_t *sequence) {
  return span_of(sequence).data_length;
}

bool loomc_byte_sequence_try_get_contiguous_span(const loomc_byte_sequence_t *sequence,
                                                 loomc_byte_span_t *out_span) {
  if (out_span) *out_span = span_of(sequence);
  return sequence && out_span;
}

loomc_status_t loomc_byte_sequence_enumerate(const loomc_byte_sequence_t *sequence,
                                             loomc_byte_sequence_callback_t callback) {
  REQUIRE(sequence && callback.fn);
  return sequence->length ? callback.fn(callback.user_data, span_of(sequence)) : loomc_ok_status();
}

loomc_status_t loomc_byte_sequence_clone(const loomc_byte_sequence_t *sequence,
                                         loomc_allocator_t allocator, loomc_byte_span_t *out_span) {
  REQUIRE(sequence && out_span);
  loomc_string_view_t copy = {(const char *)sequence->bytes, sequence->length};
  loomc_status_t status = loomc_string_view_clone(copy, allocator, &copy);
  *out_span = loomc_make_byte_span(copy.data, copy.size);
  return status;
}

loomc_status_t loomc_artifact_create_source(const loomc_artifact_t *artifact,
                                            loomc_source_format_t format,
                                            loomc_allocator_t allocator,
                                            loomc_source_t **out_source) {
  CLEAR_OUT(out_source);
  REQUIRE(artifact && artifact->contents);
  loomc_source_options_t options = {.format = format,
                                    .identifier = artifact->identifier,
                                    .contents = span_of(artifact->contents),
                                    .storage = LOOMC_SOURCE_STORAGE_COPY};
  return loomc_source_create(&options, allocator, out_source);
}
