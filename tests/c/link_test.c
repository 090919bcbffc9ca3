// link_test.c: link indexes, their images, and links from them and from modules.
#include <pthread.h>

#include "base/table.h"
#include "support.h"

#define ADDER(head, body) \
  "func.def " head "(%x: i32) -> (i32) {\n" body "  func.return %y : i32\n}\n"
#define CALLS(name) "  %y = func.call @" name "(%x) : (i32) -> (i32)\n"
#define DOUBLES "  %y = scalar.addi %x, %x : i32\n"

static const char APP[] = "func.decl @f(%x: i32) -> (i32)\n" ADDER("@step", CALLS("f"))
    ADDER("public @main", CALLS("step"));
static const char LIBRARY[] =
    "#q = #ggml.q8_0\nconfig.def @n = 3 : i32\ncheck.case @own {\n  check.return\n}\n"
    "func.template<twice> @twice(%x: i32) -> (i32) {\n" DOUBLES
    "  func.return %y : i32\n}\n" ADDER("@step", "  %y = func.apply<twice>(%x) : (i32) -> (i32)\n")
        ADDER("public @f", CALLS("step")) ADDER("public @loop", CALLS("loop"));

static const loomc_link_index_provider_options_t AS_LIBRARY = {
    .role = LOOMC_LINK_PROVIDER_ROLE_LIBRARY};

typedef struct Session {
  Kit kit;
  loomc_linker_t *linker;
  loomc_link_index_builder_t *builder;
  loomc_link_index_t *index, *loaded;
  loomc_module_t *input, *linked, *copy;
  loomc_source_t *app, *library;
  loomc_result_t *results[5];
} Session;

static loomc_status_t link_root(const Session *s, loomc_link_index_t *index, const char *root,
                                loomc_module_t **module, loomc_result_t **result) {
  loomc_string_view_t name = VIEW(root);
  loomc_link_options_t options = {
      .link_index = index,
      .mode = LOOMC_LINK_MODE_LINK,
      .root_symbols = &name,
      .root_symbol_count = 1,
      .module_providers = &(loomc_link_module_provider_t){.module = s->input},
      .module_provider_count = s->input != NULL,
      .artifact_flags = LOOMC_LINK_ARTIFACT_FLAG_PLAN_TEXT};
  return loomc_link_module(s->linker, s->kit.workspace, &options, module, result);
}

static loomc_status_t open_session(Session *s, loomc_allocator_t allocator, const char *library) {
  *s = (Session){.app = make_source("app.loom", APP), .library = make_source("lib.loom", library)};
  Kit *kit = &s->kit;
  LOOMC_RETURN_IF_ERROR(open_kit(kit, allocator));
  LOOMC_RETURN_IF_ERROR(loomc_linker_create(kit->context, NULL, allocator, &s->linker));
  LOOMC_RETURN_IF_ERROR(
      loomc_link_index_builder_create(kit->context, NULL, allocator, &s->builder));
  LOOMC_RETURN_IF_ERROR(
      loomc_link_index_builder_add_source(s->builder, s->library, &AS_LIBRARY, NULL));
  LOOMC_RETURN_IF_ERROR(loomc_link_index_builder_finish(s->builder, &s->index, &s->results[0]));
  LOOMC_RETURN_IF_ERROR(loomc_link_index_load(NULL, loomc_link_index_image(s->index), allocator,
                                              &s->loaded, &s->results[1]));
  LOOMC_RETURN_IF_ERROR(loomc_module_deserialize_from_source(
      kit->context, kit->workspace, s->app, NULL, allocator, &s->input, &s->results[2]));
  LOOMC_RETURN_IF_ERROR(link_root(s, s->loaded, "@main", &s->linked, &s->results[3]));
  return loomc_module_clone(s->linked, kit->workspace, allocator, &s->copy);
}

static void close_session(Session *s) {
  close_kit(&s->kit);
  loomc_linker_release(s->linker);
  loomc_link_index_builder_release(s->builder);
  loomc_link_index_release(s->index);
  loomc_link_index_release(s->loaded);
  loomc_module_release(s->input);
  loomc_module_release(s->linked);
  loomc_module_release(s->copy);
  for (int i = 0; i < 5; i++) loomc_result_release(s->results[i]);
  loomc_source_release(s->app);
  loomc_source_release(s->library);
}

static loomc_result_t *compile(const Kit *kit, loomc_module_t *module) {
  loomc_result_t *result;
  EXPECT_OK(loomc_compile_artifact(kit->compiler, kit->workspace, NULL, module,
                                   &(loomc_compile_artifact_options_t){.target_profile = kit->vm},
                                   SYSTEM, &result));
  return result;
}

static void test_running(Session *s) {
  EXPECT(contains(text_of_artifact(s->results[3], 0),
                  "func.def @step.1 from lib.loom, where it is @step\n"));
  loomc_result_t *compiled = compile(&s->kit, s->copy);
  loomc_vm_program_t *program;
  loomc_result_t *result;
  EXPECT_OK(loomc_vm_program_load(bytes_of_artifact(compiled, 0), SYSTEM, &program, &result));
  EXPECT_SUCCESS(result);
  uint64_t answer = 0;
  loomc_vm_invocation_t call = {.entry = VIEW("main"),
                                .arguments = &(loomc_vm_argument_t){.bits = 21},
                                .argument_count = 1,
                                .results = &answer,
                                .result_count = 1,
                                .workgroup_count = {1, 1, 1},
                                .range_length = 1};
  EXPECT_OK(loomc_vm_program_invoke(program, &call, &result));
  EXPECT_SUCCESS(result);
  EXPECT(answer == 42);
  loomc_vm_program_release(program);
  EXPECT_SUCCESS(compiled);
}

// The diagnostic is read when all else is gone.
static void test_places(void) {
  Session s;
  loomc_module_t *linked;
  loomc_module_t *copy;
  EXPECT_OK(open_session(&s, SYSTEM, LIBRARY));
  EXPECT_OK(link_root(&s, s.index, "loop", &linked, &s.results[4]));
  EXPECT_OK(loomc_module_clone(linked, s.kit.workspace, SYSTEM, &copy));
  loomc_module_release(linked);
  loomc_result_t *result = compile(&s.kit, copy);
  loomc_module_release(copy);
  close_session(&s);
  loomc_source_range_t range = loomc_result_diagnostic_at(result, 0)->range;
  EXPECT(is(loomc_source_identifier(range.source), "lib.loom") && range.start_line == 19);
  EXPECT(is(text_of_source(range.source), LIBRARY));
  EXPECT_ERROR("UNSUPPORTED/RECURSION", result);
}

static void test_slots_and_queries(Session *s) {
  loomc_link_index_builder_t *builder;
  loomc_link_index_provider_slot_t slot;
  loomc_link_index_t *index;
  loomc_result_t *result;
  EXPECT_OK(loomc_link_index_builder_create(s->kit.context, NULL, SYSTEM, &builder));
  EXPECT_OK(loomc_link_index_builder_reserve_provider_slot(builder, &AS_LIBRARY, &slot));
  EXPECT_OK(loomc_link_index_builder_add_module(
      builder, s->input, &(loomc_link_index_provider_options_t){.provider_name = VIEW("app")},
      NULL));
  EXPECT_OK(loomc_link_index_builder_finish(builder, &index, &result));
  EXPECT_ERROR("LINK/EMPTY_SLOT", result);
  EXPECT_OK(loomc_link_index_builder_fill_source_slot(builder, slot, s->library));
  EXPECT_CODE(ALREADY_EXISTS, loomc_link_index_builder_fill_source_slot(builder, slot, s->library));
  EXPECT_OK(loomc_link_index_builder_finish(builder, &index, &result));
  EXPECT_SUCCESS(result);

  loomc_link_index_provider_t provider;
  loomc_link_index_module_t module;
  loomc_link_index_symbol_t symbol;
  EXPECT(loomc_link_index_provider_at(index, 1, &provider) && is(provider.name, "app"));
  EXPECT(provider.kind == LOOMC_LINK_PROVIDER_KIND_MATERIALIZED && !provider.role);
  EXPECT(loomc_link_index_lookup_global(index, VIEW("@f"), &symbol) &&
         symbol.provider_ordinal == 1);
  EXPECT(symbol.flags == LOOMC_LINK_SYMBOL_FLAG_DECLARATION);
  EXPECT(loomc_link_index_next_global_duplicate(index, &symbol, &symbol));
  EXPECT(!symbol.provider_ordinal && symbol.kind == LOOMC_LINK_SYMBOL_KIND_FUNCTION_DEFINITION);
  EXPECT(!loomc_link_index_next_global_duplicate(index, &symbol, &symbol));
  EXPECT(!loomc_link_index_lookup_global(index, VIEW("step"), &symbol));
  EXPECT(loomc_link_index_module_at(index, 1, &module) && module.symbol_count == 3);
  EXPECT(loomc_link_index_lookup_private(index, &module, VIEW("step"), &symbol));
  EXPECT(symbol.ordinal == module.symbol_start_ordinal + 1 && !symbol.identity);
  EXPECT(!loomc_link_index_symbol_at(index, loomc_link_index_symbol_count(index), &symbol));

  loomc_module_t *linked;
  EXPECT_CODE(INVALID_ARGUMENT, link_root(s, index, "main", &linked, &result));
  loomc_link_options_t options = {.link_index = index, .mode = LOOMC_LINK_MODE_LINK};
  EXPECT_CODE(INVALID_ARGUMENT,
              loomc_link_module(s->linker, s->kit.workspace, &options, &linked, &result));
  options.test_provider_ordinals = &slot.ordinal;
  options.test_provider_count = 1;
  options.artifact_flags = LOOMC_LINK_ARTIFACT_FLAG_PLAN_TEXT;
  EXPECT_OK(loomc_link_module(s->linker, s->kit.workspace, &options, &linked, &result));
  EXPECT(is(text_of_artifact(result, 0), "check.case @own from lib.loom\n"));
  EXPECT_SUCCESS(result);
  loomc_module_release(linked);
  loomc_link_index_release(index);

  loomc_source_t *faulty = make_source("faulty.loom", "\n" ADDER("@g", CALLS("none")));
  EXPECT_OK(loomc_link_index_builder_add_source(builder, faulty, NULL, NULL));
  EXPECT_OK(loomc_link_index_builder_finish(builder, &index, &result));
  EXPECT(!index &&
         contains(loomc_result_diagnostic_at(result, 0)->formatted_text, "faulty.loom:3:"));
  EXPECT_ERROR("NAME/UNDEFINED", result);
  loomc_source_release(faulty);
  loomc_link_index_builder_release(builder);
}

// Each byte is changed in turn, and the checksum made to fit, so that the reader and the linker see
// it.
static void test_changed_images(Session *s) {
  enum { CHECKSUM = 12, HEADER = 16 };
  loomc_byte_span_t image = loomc_link_index_image(s->index);
  uint8_t *bytes = malloc(image.data_length);
  size_t linked_count = 0;
  for (size_t at = HEADER; at < image.data_length; at++) {
    for (int bit = at % 2; bit < 8; bit += 2) {
      memcpy(bytes, image.data, image.data_length);
      bytes[at] ^= (uint8_t)(1 << bit);
      uint64_t sum = hash_bytes(bytes + HEADER, image.data_length - HEADER);
      for (int i = 0; i < 4; i++) bytes[CHECKSUM + i] = (uint8_t)(sum >> 8 * i);
      loomc_link_index_t *index;
      loomc_module_t *linked = NULL;
      loomc_result_t *result;
      EXPECT_OK(loomc_link_index_load(NULL, loomc_make_byte_span(bytes, image.data_length), SYSTEM,
                                      &index, &result));
      loomc_result_release(result);
      if (!index) continue;
      loomc_status_free(link_root(s, index, "main", &linked, &result));
      loomc_result_release(result);
      linked_count += linked != NULL;
      if (linked && at % 4 == 0) loomc_result_release(compile(&s->kit, linked));
      loomc_module_release(linked);
      loomc_link_index_release(index);
    }
  }
  EXPECT(linked_count > 100);
  free(bytes);
}

static void *link_often(void *data) {
  Session own = *(Session *)data;
  own.input = NULL;
  EXPECT_OK(loomc_workspace_create(NULL, SYSTEM, &own.kit.workspace));
  for (int i = 0; i < 20; i++) {
    loomc_result_t *result;
    EXPECT_OK(link_root(&own, own.index, "f", &own.linked, &result));
    EXPECT_SUCCESS(result);
    EXPECT_SUCCESS(compile(&own.kit, own.linked));
    loomc_module_release(own.linked);
  }
  loomc_workspace_release(own.kit.workspace);
  return NULL;
}

static void test_threads(Session *s) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) EXPECT(!pthread_create(&threads[i], NULL, link_often, s));
  for (int i = 0; i < 4; i++) EXPECT(!pthread_join(threads[i], NULL));
}

static loomc_status_t count_bytes(void *self, loomc_allocator_command_t command, const void *params,
                                  void **inout_ptr) {
  if (command != LOOMC_ALLOCATOR_COMMAND_FREE)
    *(size_t *)self += ((const loomc_allocator_alloc_params_t *)params)->byte_length;
  return SYSTEM.ctl(NULL, command, params, inout_ptr);
}

static size_t bytes_to_link(int unused_count) {
  char *text = malloc(sizeof LIBRARY + 200 * (size_t)unused_count);
  char *end = text + sprintf(text, "%s", LIBRARY);
  for (int i = 0; i < unused_count; i++)
    end += sprintf(end, "func.def public @unused%d() {\n  func.return\n}\n", i);
  size_t bytes = 0;
  Session s;
  EXPECT_OK(open_session(&s, (loomc_allocator_t){&bytes, count_bytes}, text));
  loomc_module_release(s.linked);
  bytes = 0;
  EXPECT_OK(link_root(&s, s.index, "main", &s.linked, &s.results[4]));
  close_session(&s);
  free(text);
  return bytes;
}

// WGSL is no library, but it is checked before it is refused, and these copies pass the budget.
static void test_budget_in_provider(const Kit *kit) {
  static char text[1 << 16];
  char *at = text + sprintf(text, "const c0 = array(1, 2);\n");
  for (int i = 0; i < 16; i++) at += sprintf(at, "const c%d = array(c%d, c%d);\n", i + 1, i, i);
  for (int i = 0; i < 1000; i++) at += sprintf(at, "const d%d = array(c16, c16);\n", i);
  loomc_source_t *source = make_source("a.wgsl", text);
  loomc_link_index_builder_t *builder;
  loomc_link_index_t *index;
  loomc_result_t *result;
  EXPECT_OK(loomc_link_index_builder_create(kit->context, NULL, SYSTEM, &builder));
  EXPECT_OK(loomc_link_index_builder_add_source(builder, source, &AS_LIBRARY, NULL));
  EXPECT_OK(loomc_link_index_builder_finish(builder, &index, &result));
  EXPECT_ERROR("LIMIT/EXPANSION", result);
  EXPECT(!index);
  loomc_link_index_builder_release(builder);
  loomc_source_release(source);
}

int main(void) {
  Session s;
  EXPECT_OK(open_session(&s, SYSTEM, LIBRARY));
  test_running(&s);
  test_slots_and_queries(&s);
  test_changed_images(&s);
  test_threads(&s);
  test_budget_in_provider(&s.kit);
  close_session(&s);
  test_places();
  EXPECT(bytes_to_link(0) == bytes_to_link(5000));
}
