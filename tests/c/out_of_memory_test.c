// out_of_memory_test.c: refuses the allocations of every public function in turn. Each refusal must
// come back as RESOURCE_EXHAUSTED and leak nothing, and the handles that the call was given must
// then yield what they yield in a session without refusals.
#include <glob.h>

#include "loomc/launch_config.h"
#include "loomc/target/cmd/compiler.h"
#include "profile_support.h"
#include "refusals.h"

#define KERNELS_PATH "tests/command/inputs/kernels.loom"
#define PROGRAMS_PATH "tests/command/inputs/programs.loom"

static Kit kit;
static loomc_result_t *result;  // of the latest call
static uint64_t digest;         // of all that the session has yielded

static void note(loomc_string_view_t text) {
  digest = hash_word(digest, hash_bytes(text.data, text.size));
}

static void note_source(loomc_source_t *source) {
  note(text_of_source(source));
  loomc_source_release(source);
}

static void note_result(void) {
  for (size_t i = 0; i < loomc_result_diagnostic_count(result); i++)
    note(loomc_result_diagnostic_at(result, i)->formatted_text);
  for (size_t i = 0; i < loomc_result_artifact_count(result); i++) {
    // A report has times in it.
    if (loomc_result_artifact_at(result, i)->kind != LOOMC_ARTIFACT_KIND_REPORT)
      note(text_of_artifact(result, i));
  }
}

static loomc_result_t *take_result(void) {
  note_result();
  loomc_result_t *taken = result;
  result = NULL;
  return taken;
}

// Repeats a call until it is let through.
#define INSIST(...) \
  while (IS_REFUSED(__VA_ARGS__)) EXPECT(!result)
// For one that gives `result`, which must have succeeded.
#define SUCCEED(...)               \
  do {                             \
    INSIST(__VA_ARGS__);           \
    EXPECT_SUCCESS(take_result()); \
  } while (0)
// For one that edits `module`, which is made anew after each refusal.
#define EDIT(module, make, ...)                       \
  for ((module) = (make); IS_REFUSED(__VA_ARGS__);) { \
    expect_spoiled_or_sound(module);                  \
    (module) = (make);                                \
  }

// Releases the module.
static void expect_spoiled_or_sound(loomc_module_t *module) {
  EXPECT(!result);
  loomc_module_t *copy;
  loomc_status_t status = loomc_module_clone(module, kit.workspace, SYSTEM, &copy);
  loomc_status_code_t code = loomc_status_consume_code(status);
  EXPECT(code == LOOMC_STATUS_FAILED_PRECONDITION || (code == LOOMC_STATUS_OK && copy));
  loomc_module_release(copy);
  loomc_module_release(module);
}

static loomc_source_t *read_source(const char *path) {
  loomc_source_t *source;
  INSIST(loomc_source_create_from_path(VIEW(path), NULL, SCARCE, &source));
  return source;
}

static void open_scarce_kit(void) {
  kit = (Kit){.allocator = SCARCE};
  INSIST(loomc_target_environment_create_vm(SCARCE, &kit.families[0]));
  INSIST(loomc_target_environment_create_wasm(SCARCE, &kit.families[1]));
  INSIST(loomc_target_environment_create_spirv(SCARCE, &kit.families[2]));
  INSIST(loomc_target_environment_create_wgsl(SCARCE, &kit.families[3]));
  INSIST(loomc_target_environment_create_llvm(SCARCE, &kit.families[4]));
  INSIST(loomc_target_environment_create(5, kit.families, SCARCE, &kit.environment));
  INSIST(loomc_target_profile_select(kit.environment, VIEW("vm:core"), SCARCE, &kit.vm));
  INSIST(loomc_target_profile_select(kit.environment, VIEW("wasm:simd128"), SCARCE, &kit.wasm));
  loomc_context_target_options_t targets = {.type = LOOMC_STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS,
                                            .target_environment = kit.environment};
  INSIST(loomc_context_create(&(loomc_context_options_t){.next = &targets}, SCARCE, &kit.context));
  INSIST(loomc_workspace_create(NULL, SCARCE, &kit.workspace));
  INSIST(loomc_compiler_create(kit.context, NULL, SCARCE, &kit.compiler));
}

// ---- Bytes and files ----

static void use_bytes(void) {
  void *memory;
  INSIST(loomc_allocator_malloc(SCARCE, 9, &memory));
  loomc_allocator_free(SCARCE, memory);
  INSIST(loomc_allocator_malloc_uninitialized(SCARCE, 9, &memory));
  loomc_allocator_free(SCARCE, memory);
  loomc_string_view_t view;
  INSIST(loomc_string_view_clone(VIEW("text"), SCARCE, &view));
  loomc_artifact_t artifact = {.identifier = view};
  loomc_byte_span_t bytes = loomc_make_byte_span(view.data, view.size);
  INSIST(loomc_byte_sequence_create_copy(bytes, SCARCE, &artifact.contents));
  INSIST(loomc_byte_sequence_clone(artifact.contents, SCARCE, &bytes));
  loomc_source_t *source;
  loomc_source_options_t options = {.contents = bytes, .storage = LOOMC_SOURCE_STORAGE_COPY};
  INSIST(loomc_source_create(&options, SCARCE, &source));
  EXPECT(is(text_of_source(source), "text"));
  note_source(source);
  INSIST(loomc_artifact_create_source(&artifact, LOOMC_SOURCE_FORMAT_TEXT, SCARCE, &source));
  note_source(source);
  INSIST(loomc_artifact_write_to_path(&artifact, VIEW("/dev/null"), SCARCE));
  loomc_byte_sequence_release(artifact.contents);
  loomc_allocator_free(SCARCE, (void *)bytes.data);
  loomc_allocator_free(SCARCE, (void *)view.data);
}

static void use_files(void) {
  loomc_module_t *module = load_module(&kit, PAIR_PATH);
  FILE *file = tmpfile();
  INSIST(loomc_module_serialize_to_path(module, NULL, VIEW("/dev/null"), SCARCE));
  INSIST(loomc_module_serialize_to_file(module, NULL, file));
  loomc_module_release(module);
  loomc_source_t *source;
  do rewind(file);
  while (IS_REFUSED(loomc_source_create_from_file(file, NULL, SCARCE, &source)));
  note_source(source);
  do rewind(file);
  while (IS_REFUSED(loomc_module_deserialize_from_file(kit.context, kit.workspace, file, NULL,
                                                       SCARCE, &module, &result)));
  EXPECT_SUCCESS(take_result());
  loomc_module_release(module);
  (void)fclose(file);
  INSIST(loomc_module_deserialize_from_path(kit.context, kit.workspace, VIEW(FAULTY_PATH), NULL,
                                            SCARCE, &module, &result));
  EXPECT(!module && loomc_result_diagnostic_count(result));
  loomc_result_release(take_result());
}

// ---- Modules ----

static void query(loomc_module_t *module) {
  size_t count;
  loomc_module_t *copy;
  SUCCEED(loomc_module_query_config_schema(module, SCARCE, &result));
  SUCCEED(loomc_module_query_checks(module, SCARCE, &result));
  SUCCEED(loomc_module_query_functions(module, NULL, SCARCE, 0, NULL, &count, &result));
  SUCCEED(loomc_module_query_globals(module, NULL, SCARCE, 0, NULL, &count, &result));
  INSIST(loomc_module_clone(module, kit.workspace, SCARCE, &copy));
  loomc_module_release(copy);
}

static void note_module(const loomc_module_t *module) {
  loomc_source_t *text;
  INSIST(loomc_module_serialize_to_source(module, NULL, SCARCE, &text));
  note_source(text);
}

// Releases `code`.
static void launch(loomc_result_t *code, const char *entry, const loomc_vm_argument_t *arguments,
                   size_t count) {
  loomc_vm_program_t *program;
  SUCCEED(loomc_vm_program_load(bytes_of_artifact(code, 0), SCARCE, &program, &result));
  loomc_vm_invocation_t invocation = {VIEW(entry), arguments, count, .workgroup_count = {1, 1, 1},
                                      .range_length = 1};
  // A launch that is refused may have run in part.
  const loomc_vm_argument_t *buffer = &arguments[count - 1];
  char before[16];
  memcpy(before, buffer->data, buffer->bits);
  while (IS_REFUSED(loomc_vm_program_invoke(program, &invocation, &result)))
    memcpy(buffer->data, before, buffer->bits);
  EXPECT_SUCCESS(take_result());
  loomc_vm_program_release(program);
  loomc_result_release(code);
}

static loomc_result_t *compile(const char *path, loomc_compile_artifact_options_t options) {
  loomc_module_t *module;
  EDIT(
      module, load_module(&kit, path),
      loomc_compile_artifact(kit.compiler, kit.workspace, NULL, module, &options, SCARCE, &result));
  loomc_module_release(module);
  EXPECT(loomc_result_succeeded(result));
  return take_result();
}

static void use_loom(void) {
  loomc_source_t *source = read_source(SCALE_PATH);
  loomc_module_t *module;
  SUCCEED(loomc_module_deserialize_text_from_source(kit.context, kit.workspace, source, NULL,
                                                    SCARCE, &module, &result));
  loomc_source_release(source);
  SUCCEED(loomc_module_verify(module, NULL, SCARCE, &result));
  query(module);
  INSIST(loomc_module_serialize_text_to_source(module, NULL, SCARCE, &source));
  note_source(source);
  loomc_module_release(module);
  loomc_module_config_options_t config = {.config = FACTOR_3};
  EDIT(module, load_module(&kit, SCALE_PATH),
       loomc_module_apply_config(module, kit.workspace, &config, SCARCE, &result));
  EXPECT_SUCCESS(take_result());
  note_module(module);
  loomc_module_release(module);

  loomc_result_t *code =
      compile(SCALE_PATH, (loomc_compile_artifact_options_t){
                              .target_profile = kit.vm,
                              .config = &FACTOR_3,
                              .artifact_flags = LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG});
  loomc_launch_config_program_t *program;
  loomc_launch_config_function_t function;
  loomc_launch_config_t grid = {0};
  INSIST(loomc_launch_config_program_load(loomc_result_artifact_at(code, 2), SCARCE, &program));
  INSIST(loomc_launch_config_program_lookup_function(program, VIEW("scale_i32"), &function));
  INSIST(loomc_launch_config_program_invoke(program, function, (uint64_t[]){17}, 1, &grid));
  loomc_launch_config_program_release(program);
  int32_t element = 5;
  launch(code, "scale_i32", (loomc_vm_argument_t[]){{1, NULL}, {sizeof element, &element}}, 2);
  EXPECT(grid.workgroup_count.x == 3 && element == 15);
}

static const char SHADER[] =
    "enable subgroups;\n"
    "@id(4) override factor = 2;\n"
    "const TABLE = array(1, 2, 3, 4, 5, 6, 7, 8, 9);\n"
    "struct Data { pair: vec2i }\n"
    "@group(0) @binding(0) var<storage, read_write> data: Data;\n"
    "var<workgroup> slot: i32;\n"
    "fn scale(p: ptr<function, i32>) { for (var i = 0; i < data.pair.y; i++) { *p *= factor; } }\n"
    "@compute @workgroup_size(1) fn main(@builtin(subgroup_size) lanes: u32) {\n"
    "  var x = TABLE[data.pair.x];\n"
    "  scale(&x);\n"
    "  slot = x;\n"
    "  data.pair = vec2(workgroupUniformLoad(&slot), i32(lanes));\n"
    "}\n";

static loomc_module_t *parse_shader(void) {
  loomc_source_t *source = make_source("shader.wgsl", SHADER);
  loomc_module_t *module;
  loomc_result_t *parsed;
  EXPECT_OK(loomc_module_deserialize_from_source(kit.context, kit.workspace, source, NULL, SCARCE,
                                                 &module, &parsed));
  EXPECT_SUCCESS(parsed);
  loomc_source_release(source);
  return module;
}

static loomc_module_t *clone(const loomc_module_t *module) {
  loomc_module_t *copy;
  EXPECT_OK(loomc_module_clone(module, kit.workspace, SCARCE, &copy));
  return copy;
}

// The clones keep the value that the original's override was given.
static void use_wgsl(void) {
  loomc_source_t *source = make_source("shader.wgsl", SHADER);
  loomc_module_t *module;
  SUCCEED(loomc_module_deserialize_from_source(kit.context, kit.workspace, source, NULL, SCARCE,
                                               &module, &result));
  loomc_source_release(source);
  loomc_module_release(module);
  loomc_module_config_options_t config = {.config.json_object = VIEW("{\"4\": 10}")};
  EDIT(module, parse_shader(),
       loomc_module_apply_config(module, kit.workspace, &config, SCARCE, &result));
  EXPECT_SUCCESS(take_result());
  query(module);
  loomc_sanitizer_options_t sanitizer = {.type = LOOMC_STRUCTURE_TYPE_SANITIZER_OPTIONS,
                                         .checks = LOOMC_SANITIZER_CHECKS_ASAN_LIKE |
                                                   LOOMC_SANITIZER_CHECKS_UBSAN_LIKE |
                                                   LOOMC_SANITIZER_CHECKS_TSAN_LIKE};
  loomc_lowering_options_t lowering = {
      .type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS, .next = &sanitizer, .subgroup_size = 8};
  loomc_compile_artifact_options_t options = {.next = &lowering, .target_profile = kit.vm};
  loomc_module_t *copy;
  EDIT(copy, clone(module),
       loomc_compile_artifact(kit.compiler, kit.workspace, NULL, copy, &options, SCARCE, &result));
  loomc_module_release(copy);
  loomc_module_release(module);
  int32_t data[] = {6, 1};
  launch(take_result(), "main", &(loomc_vm_argument_t){sizeof data, data}, 1);
  EXPECT(data[0] == 70 && data[1] == 8);
}

// ---- Targets and passes ----

static void use_targets(void) {
  static const char *const targets[] = {"wasm:simd128",        "wgsl:webgpu", "spirv:webgpu",
                                        "spirv:vulkan1.3+bda", "llvm:host",   "llvm:nvptx"};
  for (size_t i = 0; i < COUNT_OF(targets); i++) {
    loomc_target_profile_t *profile = named(&kit, targets[i]);
    loomc_result_release(compile("examples/reduce.loom",
                                 (loomc_compile_artifact_options_t){.target_profile = profile}));
    loomc_target_profile_release(profile);
  }
  loomc_sanitizer_options_t sanitizer = {.type = LOOMC_STRUCTURE_TYPE_SANITIZER_OPTIONS,
                                         .checks = LOOMC_SANITIZER_CHECKS_ASAN_LIKE};
  loomc_string_view_t stage = VIEW("expand");
  loomc_compile_report_options_t report = {.type = LOOMC_STRUCTURE_TYPE_COMPILE_REPORT_OPTIONS,
                                           .next = &sanitizer,
                                           .mode = LOOMC_COMPILE_REPORT_MODE_DETAILS,
                                           .dump_ir_after = &stage,
                                           .dump_count = 1};
  loomc_result_release(
      compile(SCALE_PATH, (loomc_compile_artifact_options_t){
                              .next = &report, .target_profile = kit.wasm, .config = &FACTOR_3}));
}

static void use_pass_programs(void) {
  loomc_pass_program_t *programs[3];
  INSIST(loomc_pass_program_create_empty(kit.context, NULL, SCARCE, &programs[0]));
  SUCCEED(loomc_pass_program_create_from_pipeline_text(kit.context, VIEW("cse, unroll_loops"), NULL,
                                                       SCARCE, &programs[1], &result));
  SUCCEED(loomc_pass_program_create_from_target_pipeline(kit.context, NULL, SCARCE, &programs[2],
                                                         &result));
  loomc_lowering_options_t lowering = {.type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS,
                                       .default_profile = kit.vm};
  loomc_module_t *module;
  EDIT(module, load_module(&kit, PAIR_PATH),
       loomc_pass_program_run(programs[1], kit.workspace, module,
                              &(loomc_pass_run_options_t){.next = &lowering}, SCARCE, &result));
  EXPECT_SUCCESS(take_result());
  loomc_module_t *lowered;
  EDIT(lowered, clone(module),
       loomc_compile_module(kit.compiler, kit.workspace, programs[2], lowered, NULL, SCARCE,
                            &result));
  EXPECT_SUCCESS(take_result());
  loomc_module_release(module);
  loomc_source_t *text;
  EDIT(module, clone(lowered), loomc_module_serialize_to_source(module, NULL, SCARCE, &text));
  note_source(text);
  loomc_module_release(module);
  EDIT(module, clone(lowered),
       loomc_emit_module(kit.environment, kit.workspace, module, NULL, SCARCE, &result));
  EXPECT_SUCCESS(take_result());
  loomc_module_release(module);
  loomc_module_release(lowered);
  for (size_t i = 0; i < COUNT_OF(programs); i++) loomc_pass_program_release(programs[i]);
}

static void use_profiles(void) {
  loomc_source_t *saved = read_source(SAVED_PATH);
  loomc_source_t *info = read_source("tests/profile/inputs/lavapipe.json");
  loomc_target_profile_t *profiles[4];
  SUCCEED(loomc_target_profile_create(kit.environment,
                                      &(loomc_target_profile_options_t){.source = saved}, SCARCE,
                                      &profiles[0], &result));
  SUCCEED(loomc_target_profile_create_spirv_vulkaninfo(kit.environment, info, NULL, SCARCE,
                                                       &profiles[1], &result));
  SUCCEED(loomc_target_profile_create_spirv(kit.environment, &(Facts){.preset = BDA}, SCARCE,
                                            &profiles[2], &result));
  Facts more = {FEATURES(HAS(FLOAT16))};
  SUCCEED(loomc_spirv_target_profile_refine(profiles[2], &more, SCARCE, &profiles[3], &result));
  loomc_result_release(
      compile(PAIR_PATH, (loomc_compile_artifact_options_t){.target_profile = profiles[0]}));
  for (size_t i = 0; i < COUNT_OF(profiles); i++) {
    SUCCEED(loomc_target_profile_save(profiles[i], SCARCE, &result));
    loomc_target_profile_release(profiles[i]);
  }
  loomc_source_release(saved);
  loomc_source_release(info);
}

// ---- Links and command programs ----

static const loomc_link_index_provider_options_t AS_LIBRARY = {
    .provider_name = {"library", 7}, .role = LOOMC_LINK_PROVIDER_ROLE_LIBRARY};

static loomc_link_index_t *finish(loomc_link_index_builder_t *builder) {
  loomc_link_index_t *index;
  SUCCEED(loomc_link_index_builder_finish(builder, &index, &result));
  loomc_link_index_builder_release(builder);
  loomc_byte_span_t image = loomc_link_index_image(index);
  note(loomc_make_string_view((const char *)image.data, image.data_length));
  return index;
}

// Of the kernels as a library, and the programs as the input.
static loomc_link_index_t *index_both(loomc_source_t *programs, const loomc_module_t *kernels) {
  loomc_link_index_builder_t *builder;
  loomc_link_index_provider_slot_t slots[2];
  INSIST(loomc_link_index_builder_create(kit.context, NULL, SCARCE, &builder));
  INSIST(loomc_link_index_builder_reserve_provider_slot(builder, NULL, &slots[0]));
  INSIST(loomc_link_index_builder_reserve_provider_slot(builder, &AS_LIBRARY, &slots[1]));
  INSIST(loomc_link_index_builder_fill_source_slot(builder, slots[0], programs));
  INSIST(loomc_link_index_builder_fill_module_slot(builder, slots[1], kernels));
  loomc_link_index_release(finish(builder));
  INSIST(loomc_link_index_builder_create(kit.context, NULL, SCARCE, &builder));
  INSIST(loomc_link_index_builder_add_source(builder, programs, NULL, NULL));
  INSIST(loomc_link_index_builder_add_module(builder, kernels, &AS_LIBRARY, NULL));
  return finish(builder);
}

static loomc_link_index_t *index_library(const loomc_module_t *kernels) {
  INSIST(loomc_link_index_image_from_module(kernels, &AS_LIBRARY, SCARCE, &result));
  loomc_result_t *image = take_result();
  loomc_link_index_t *index;
  SUCCEED(loomc_link_index_load(kit.context, bytes_of_artifact(image, 0), SCARCE, &index, &result));
  loomc_result_release(image);
  return index;
}

static void link_modules(loomc_linker_t *linker, loomc_link_index_t *library,
                         const loomc_module_t *programs) {
  loomc_link_options_t options = {
      .link_index = library,
      .mode = LOOMC_LINK_MODE_LINK,
      .flags = LOOMC_LINK_FLAG_INCLUDE_INPUT_EXPORTS,
      .module_providers = &(loomc_link_module_provider_t){.module = programs},
      .module_provider_count = 1,
      .target_profile = kit.wasm,
      .artifact_flags = LOOMC_LINK_ARTIFACT_FLAG_PLAN_TEXT};
  loomc_module_t *linked;
  loomc_module_t *copy;
  SUCCEED(loomc_link_module(linker, kit.workspace, &options, &linked, &result));
  INSIST(loomc_module_clone(linked, kit.workspace, SCARCE, &copy));
  loomc_module_release(linked);
  note_module(copy);
  loomc_module_release(copy);
}

static void note_product(loomc_product_t *product) {
  loomc_byte_span_t image;
  const loomc_byte_sequence_t *contents = loomc_product_artifact_at(product, 0)->contents;
  EXPECT(loomc_byte_sequence_try_get_contiguous_span(contents, &image));
  note(loomc_make_string_view((const char *)image.data, image.data_length));
  loomc_product_t *loaded;
  SUCCEED(loomc_cmd_program_product_load(image, SCARCE, &loaded, &result));
  loomc_product_release(loaded);
  loomc_product_release(product);
}

static loomc_status_t keep_latest(void *latest, loomc_request_t *request) {
  loomc_request_release(*(loomc_request_t **)latest);
  *(loomc_request_t **)latest = request;
  return loomc_ok_status();
}

static void build_from_module(loomc_link_index_t *library, const loomc_module_t *programs) {
  loomc_string_view_t root = VIEW("computed");
  loomc_request_t *request = NULL;
  loomc_cmd_program_module_options_t options = {.library_index = library,
                                                .root_symbols = &root,
                                                .root_symbol_count = 1,
                                                .target_profile = kit.vm,
                                                .request_sink = {keep_latest, (void *)&request}};
  loomc_product_t *product;
  SUCCEED(loomc_cmd_program_product_build_module(kit.workspace, programs, &options, SCARCE,
                                                 &product, &result));
  note_product(product);
  SUCCEED(loomc_compile_request(kit.compiler, kit.workspace, NULL, request, NULL, SCARCE, &product,
                                &result));
  loomc_product_release(product);
  loomc_request_release(request);
}

static void build_from_index(loomc_link_index_t *index, size_t root) {
  loomc_cmd_program_product_options_t options = {.root_symbol_ordinals = &root,
                                                 .root_symbol_count = 1};
  loomc_product_t *product;
  INSIST(loomc_cmd_compiler_create(index, NULL, SCARCE, &options.compiler));
  SUCCEED(loomc_cmd_program_product_build(kit.workspace, &options, SCARCE, &product, &result));
  note_product(product);
  loomc_cmd_compiler_release(options.compiler);
}

static void build_from_request(loomc_linker_t *linker, loomc_link_index_t *library,
                               loomc_source_t *programs, size_t root) {
  loomc_request_t *open;
  loomc_request_t *closed;
  loomc_product_t *product;
  INSIST(loomc_request_create(loomc_cmd_program_product_descriptor(), programs,
                              &(loomc_request_root_t){.symbol_ordinal = (uint32_t)root}, 1, NULL, 0,
                              SCARCE, &open));
  loomc_link_request_options_t options = {.library_index = library};
  SUCCEED(loomc_link_request(linker, kit.workspace, open, &options, SCARCE, &closed, &result));
  SUCCEED(loomc_cmd_program_product_build_request(kit.context, kit.workspace, closed, NULL, SCARCE,
                                                  &product, &result));
  note_product(product);
  loomc_request_release(open);
  loomc_request_release(closed);
}

static void use_links(void) {
  loomc_source_t *text = read_source(PROGRAMS_PATH);
  loomc_module_t *programs = load_module(&kit, PROGRAMS_PATH);
  loomc_module_t *kernels = load_module(&kit, KERNELS_PATH);
  loomc_link_index_t *both = index_both(text, kernels);
  loomc_link_index_t *library = index_library(kernels);
  loomc_link_index_symbol_t root;
  EXPECT(loomc_link_index_lookup_global(both, VIEW("stack"), &root));
  loomc_linker_t *linker;
  INSIST(loomc_linker_create(kit.context, NULL, SCARCE, &linker));
  link_modules(linker, library, programs);
  build_from_module(library, programs);
  build_from_index(both, root.ordinal);
  build_from_request(linker, library, text, root.ordinal);
  loomc_linker_release(linker);
  loomc_link_index_release(library);
  loomc_link_index_release(both);
  loomc_module_release(kernels);
  loomc_module_release(programs);
  loomc_source_release(text);
}

// ---- The whole ----

static uint64_t run_session(Mode how) {
  mode = how;
  digest = refusals.count = 0;
  open_scarce_kit();
  use_bytes();
  use_files();
  use_loom();
  use_wgsl();
  use_targets();
  use_pass_programs();
  use_profiles();
  use_links();
  close_kit(&kit);
  EXPECT(refusals.ledger.live == 0);
  printf("%zu refusals\n", refusals.count);
  return digest;
}

// Any part of a name.
static bool takes_no_memory(const char *declaration) {
  static const char *const parts[] = {"_at(",
                                      "_query_feature(",
                                      "_query_limit(",
                                      "_query_environment(",
                                      "_query_info(",
                                      "_query_target_env(",
                                      "_allows_",
                                      "_first_allowed_",
                                      "_lookup_",
                                      "_get_export_info(",
                                      "_enumerate(",
                                      "artifact_write_to_file(",
                                      "_fill_source_slot(",
                                      " loomc_status_"};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (strstr(declaration, parts[i])) return true;
  }
  return false;
}

static void expect_all_refused(const char *header) {
  static const char START[] = "loomc_status_t ";
  FILE *file = fopen(header, "r");
  EXPECT(file);
  for (char line[200]; fgets(line, sizeof line, file);) {
    if (strncmp(line, START, strlen(START)) != 0 || takes_no_memory(line)) continue;
    if (!was_refused(line + strlen(START))) fail_test(header, 0, line);
  }
  (void)fclose(file);
}

int main(void) {
  uint64_t expected = run_session(NO_REFUSALS);
  EXPECT(run_session(EACH_REQUEST) == expected);
  EXPECT(run_session(EACH_PLACE) == expected);
  glob_t headers;
  EXPECT(!glob("src/include/loomc/*.h", 0, NULL, &headers));
  EXPECT(!glob("targets/*/include/loomc/*/*.h", GLOB_APPEND, NULL, &headers));
  EXPECT(!glob("src/include/loomc/*/*/*.h", GLOB_APPEND, NULL, &headers));
  for (size_t i = 0; i < headers.gl_pathc; i++) expect_all_refused(headers.gl_pathv[i]);
  globfree(&headers);
}
