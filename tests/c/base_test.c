// base_test.c: statuses, allocators, extensible structs, sources and byte sequences.
#include "support.h"

static void test_status(void) {
  loomc_status_t status = loomc_status_allocate(LOOMC_STATUS_NOT_FOUND, "a.c", 7, VIEW("gone"));
  EXPECT(loomc_status_code(status) == 5 && is(loomc_status_message(status), "gone"));
  EXPECT(is(loomc_status_source_location(status).file, "a.c"));
  EXPECT(loomc_status_source_location(status).line == 7);
  char text[32];
  size_t length;
  EXPECT(loomc_status_format(status, sizeof text, text, &length));
  EXPECT(!strcmp(text, "a.c:7: NOT_FOUND; gone") && length == strlen(text));
  EXPECT(!loomc_status_format(status, length, text, &length) && length == 22);
  EXPECT(loomc_status_format(status, 0, NULL, &length) && length == 22);
  EXPECT_CODE(NOT_FOUND,
              loomc_status_join(status, loomc_make_status(LOOMC_STATUS_ABORTED, "later")));
  EXPECT_CODE(ABORTED,
              loomc_status_join(loomc_ok_status(), loomc_status_from_code(LOOMC_STATUS_ABORTED)));
  EXPECT(loomc_status_is_ok(loomc_make_status(LOOMC_STATUS_OK, "fine")));
  EXPECT(!strcmp(loomc_status_code_string(LOOMC_STATUS_INCOMPATIBLE), "INCOMPATIBLE"));
}

static void test_allocator(void) {
  Ledger ledger = {0};
  loomc_allocator_t allocator = {&ledger, ledger_ctl};
  void *memory;
  EXPECT_OK(loomc_allocator_malloc(allocator, 3, &memory));
  EXPECT(!memcmp(memory, "\0\0", 3) && ledger.live == 1);
  loomc_allocator_free(allocator, memory);
  loomc_string_view_t copy;
  EXPECT_OK(loomc_string_view_clone(loomc_make_string_view("abc", 2), allocator, &copy));
  EXPECT(!strcmp(copy.data, "ab"));
  loomc_allocator_free(allocator, (void *)copy.data);
  EXPECT(ledger.live == 0);
  loomc_context_t *context;
  EXPECT_CODE(INVALID_ARGUMENT, loomc_context_create(NULL, (loomc_allocator_t){0}, &context));
  EXPECT(!context);
  EXPECT_CODE(INVALID_ARGUMENT, loomc_context_create(NULL, allocator, NULL));
}

static loomc_status_t try_context(const void *options) {
  loomc_context_t *context;
  loomc_status_t status = loomc_context_create(options, SYSTEM, &context);
  EXPECT(!status == !!context);
  loomc_context_release(context);
  return status;
}

static void test_extensible_structs(void) {
  typedef loomc_context_options_t Options;
  loomc_context_target_options_t targets = {.type = LOOMC_STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS};
  loomc_context_target_options_t again = {.type = targets.type, .next = &targets};
  loomc_workspace_options_t foreign = {.type = LOOMC_STRUCTURE_TYPE_WORKSPACE_OPTIONS};
  struct {
    Options known;
    int later;
  } longer = {{.structure_size = sizeof longer}, 1};
  EXPECT_OK(try_context(&(Options){0}));
  EXPECT_OK(
      try_context(&(Options){LOOMC_STRUCTURE_TYPE_CONTEXT_OPTIONS, sizeof(Options), &targets}));
  EXPECT_OK(try_context(&longer));
  EXPECT_CODE(INVALID_ARGUMENT, try_context(&foreign));
  EXPECT_CODE(INVALID_ARGUMENT, try_context(&(Options){.structure_size = sizeof(Options) - 1}));
  EXPECT_CODE(INVALID_ARGUMENT, try_context(&(Options){.next = &again}));
  EXPECT_CODE(INVALID_ARGUMENT, try_context(&(Options){.next = &(Options){0}}));
  EXPECT_CODE(UNIMPLEMENTED, try_context(&(Options){.next = &foreign}));
  targets.next = &targets;
  EXPECT_CODE(INVALID_ARGUMENT, try_context(&(Options){.next = &targets}));
}

static void count_release(void *count, loomc_byte_span_t contents) {
  *(size_t *)count += contents.data_length;
}

static void test_source_storage(void) {
  char bytes[] = "abc";
  size_t released = 0;
  loomc_source_options_t options = {.identifier = VIEW(bytes),
                                    .contents = loomc_make_byte_span(bytes, 3),
                                    .release = count_release,
                                    .release_user_data = &released};
  loomc_source_t *sources[3];
  for (int storage = 0; storage < 3; storage++) {
    options.storage = (loomc_source_storage_t)storage;
    EXPECT_OK(loomc_source_create(&options, SYSTEM, &sources[storage]));
  }
  bytes[0] = 'x';
  EXPECT(is(text_of_source(sources[LOOMC_SOURCE_STORAGE_BORROWED]), "xbc"));
  EXPECT(is(text_of_source(sources[LOOMC_SOURCE_STORAGE_COPY]), "abc"));
  EXPECT(is(loomc_source_identifier(sources[LOOMC_SOURCE_STORAGE_BORROWED]), "abc"));
  loomc_source_retain(sources[LOOMC_SOURCE_STORAGE_EXTERNAL]);
  for (int storage = 0; storage < 3; storage++) loomc_source_release(sources[storage]);
  EXPECT(released == 0);
  loomc_source_release(sources[LOOMC_SOURCE_STORAGE_EXTERNAL]);
  EXPECT(released == 3);
  options.release = NULL;
  EXPECT_CODE(INVALID_ARGUMENT, loomc_source_create(&options, SYSTEM, sources));
  EXPECT_CODE(NOT_FOUND,
              loomc_source_create_from_path(VIEW("tests/absent"), NULL, SYSTEM, sources));
  EXPECT_CODE(UNAVAILABLE, loomc_source_create_from_path(VIEW("tests"), NULL, SYSTEM, sources));
}

static loomc_status_t refuse_segment(void *length, loomc_byte_span_t segment) {
  *(size_t *)length = segment.data_length;
  return loomc_status_from_code(LOOMC_STATUS_CANCELLED);
}

static void test_artifact_bytes(void) {
  loomc_artifact_t artifact = {.identifier = VIEW("out")};
  EXPECT_OK(
      loomc_byte_sequence_create_copy(loomc_make_byte_span("a\0b", 3), SYSTEM, &artifact.contents));
  EXPECT(loomc_byte_sequence_length(artifact.contents) == 3);
  size_t length = 0;
  loomc_byte_sequence_callback_t callback = {refuse_segment, &length};
  EXPECT_CODE(CANCELLED, loomc_byte_sequence_enumerate(artifact.contents, callback));
  EXPECT(length == 3);
  loomc_byte_span_t copy;
  EXPECT_OK(loomc_byte_sequence_clone(artifact.contents, SYSTEM, &copy));
  EXPECT(copy.data_length == 3 && !memcmp(copy.data, "a\0b", 3));
  loomc_allocator_free(SYSTEM, (void *)copy.data);

  FILE *file = tmpfile();
  loomc_source_t *source;
  EXPECT_OK(loomc_artifact_write_to_file(&artifact, file));
  EXPECT(!fseek(file, 0, SEEK_SET));
  EXPECT_OK(loomc_source_create_from_file(file, NULL, SYSTEM, &source));
  EXPECT(loomc_string_view_equal(text_of_source(source), loomc_make_string_view("a\0b", 3)));
  EXPECT_CODE(NOT_FOUND, loomc_artifact_write_to_path(&artifact, VIEW("tests/absent/out"), SYSTEM));
  fclose(file);
  loomc_source_release(source);
  loomc_byte_sequence_release(artifact.contents);
}

int main(void) {
  test_status();
  test_allocator();
  test_extensible_structs();
  test_source_storage();
  test_artifact_bytes();
}
