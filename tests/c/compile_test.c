// compile_test.c: compiling in one call and in two, for both targets.
#include "loomc/launch_config.h"
#include "support.h"

typedef loomc_compile_artifact_options_t Options;

static loomc_status_t try_compile(const Kit *kit, const Options *options, loomc_result_t **result) {
  loomc_module_t *module = load_module(kit, SCALE_PATH);
  loomc_status_t status =
      loomc_compile_artifact(kit->compiler, kit->workspace, NULL, module, options, SYSTEM, result);
  loomc_module_release(module);
  return status;
}

static loomc_result_t *compile(const Kit *kit, Options options) {
  loomc_result_t *result;
  options.config = &FACTOR_3;
  EXPECT_OK(try_compile(kit, &options, &result));
  return result;
}

static bool same_artifact(const loomc_result_t *left, const loomc_result_t *right, size_t index) {
  return loomc_string_view_equal(text_of_artifact(left, index), text_of_artifact(right, index));
}

static void expect_triples(const loomc_result_t *compiled) {
  loomc_vm_program_t *program;
  loomc_result_t *result;
  EXPECT_OK(loomc_vm_program_load(bytes_of_artifact(compiled, 0), SYSTEM, &program, &result));
  EXPECT_SUCCESS(result);
  int32_t data[10] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  loomc_vm_argument_t arguments[] = {{.bits = 9}, {.bits = sizeof data, .data = data}};
  loomc_vm_invocation_t launch = {.entry = VIEW("scale_i32"),
                                  .arguments = arguments,
                                  .argument_count = 2,
                                  .workgroup_count = {2, 1, 1},
                                  .range_length = UINT64_MAX};
  EXPECT_OK(loomc_vm_program_invoke(program, &launch, &result));
  EXPECT_SUCCESS(result);
  for (int i = 0; i < 10; i++) EXPECT(data[i] == (i < 9 ? 3 * i : i));
  loomc_vm_program_release(program);
}

static void expect_launch_config(const loomc_artifact_t *artifact) {
  loomc_launch_config_program_t *program;
  loomc_launch_config_function_t function;
  loomc_launch_config_t config = {0};
  EXPECT_OK(loomc_launch_config_program_load(artifact, SYSTEM, &program));
  EXPECT_OK(loomc_launch_config_program_lookup_function(program, VIEW("scale_i32"), &function));
  EXPECT_OK(loomc_launch_config_program_invoke(program, function, (uint64_t[]){17}, 1, &config));
  EXPECT(config.workgroup_count.x == 3 && config.workgroup_size.x == 8);
  loomc_launch_config_program_release(program);
}

static void test_both_targets(const Kit *kit) {
  Options options = {.target_profile = kit->vm,
                     .artifact_flags = LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG};
  loomc_result_t *result = compile(kit, options);
  EXPECT(contains(text_of_artifact(result, 1), "\"target\":\"vm:core\""));
  expect_triples(result);
  expect_launch_config(loomc_result_artifact_at(result, 2));
  EXPECT_SUCCESS(result);

  options.target_profile = kit->wasm;
  result = compile(kit, options);
  EXPECT(is(loomc_result_artifact_at(result, 0)->format, "wasm-binary"));
  EXPECT(!memcmp(bytes_of_artifact(result, 0).data, "\0asm", 4));
  EXPECT(contains(text_of_artifact(result, 1), "\"launcher\":\"AGFzbQ"));
  expect_launch_config(loomc_result_artifact_at(result, 2));
  EXPECT_SUCCESS(result);
}

static void test_roots(const Kit *kit) {
  loomc_string_view_t names[] = {VIEW("@scale"), VIEW("times"), VIEW("scale.factor")};
  loomc_result_t *result =
      compile(kit, (Options){.target_profile = kit->vm, .roots = names, .root_count = 2});
  loomc_string_view_t reflection = text_of_artifact(result, 1);
  EXPECT(contains(reflection, "\"scale_i32\"") && contains(reflection, "\"times\"") &&
         !contains(reflection, "\"add\""));
  EXPECT_SUCCESS(result);
  EXPECT_ERROR("NAME/ENTRY",
               compile(kit, (Options){.target_profile = kit->vm, .roots = names, .root_count = 3}));
  Options options = {.target_profile = kit->vm, .excluded_roots = names, .excluded_root_count = 1};
  EXPECT_ERROR("NAME/ENTRY", compile(kit, options));
  options.roots = names;
  options.root_count = 1;
  EXPECT_CODE(INVALID_ARGUMENT, try_compile(kit, &options, &result));
}

static void test_choice_of_target(const Kit *kit) {
  loomc_result_t *result;
  EXPECT_ERROR("TARGET/MISSING", compile(kit, (Options){0}));
  loomc_option_entry_t entries[] = {{VIEW("emit.identifier"), VIEW("a")},
                                    {VIEW("emit.identifier"), VIEW("b")},
                                    {VIEW("emit.other"), VIEW("c")}};
  loomc_option_dict_t second = {
      .type = LOOMC_STRUCTURE_TYPE_OPTION_DICT, .entries = entries + 1, .entry_count = 1};
  loomc_spirv_emit_options_t between = {LOOMC_STRUCTURE_TYPE_SPIRV_EMIT_OPTIONS, .next = &second};
  loomc_option_dict_t first = {
      .type = second.type, .next = &between, .entries = entries, .entry_count = 1};
  loomc_emit_options_t emit = {.next = &first, .artifact_format = VIEW(LOOMC_ARTIFACT_FORMAT_WASM)};
  result = compile(kit, (Options){.emit_options = &emit});
  EXPECT(contains(text_of_artifact(result, 1), "wasm:simd128"));
  EXPECT(is(loomc_result_artifact_at(result, 1)->identifier, "b.json"));
  EXPECT_SUCCESS(result);
  EXPECT_ERROR("TARGET/FORMAT",
               compile(kit, (Options){.emit_options = &emit, .target_profile = kit->vm}));
  second.entry_count = 2;
  EXPECT_ERROR("TARGET/OPTION", compile(kit, (Options){.emit_options = &emit}));

  Options foreign = {0};
  EXPECT_OK(loomc_target_profile_select(kit->families[0], VIEW("vm:core"), SYSTEM,
                                        &foreign.target_profile));
  EXPECT_CODE(INVALID_ARGUMENT, try_compile(kit, &foreign, &result));
  loomc_target_profile_release(foreign.target_profile);
}

static loomc_result_t *run_pipeline(const Kit *kit, loomc_module_t *module,
                                    loomc_target_pipeline_kind_t kind,
                                    const loomc_compile_options_t *options) {
  loomc_pass_program_t *program;
  loomc_result_t *result;
  EXPECT_OK(loomc_pass_program_create_from_target_pipeline(
      kit->context, &(loomc_target_pipeline_options_t){.kind = kind}, SYSTEM, &program, &result));
  EXPECT_SUCCESS(result);
  EXPECT_OK(loomc_compile_module(kit->compiler, kit->workspace, program, module, options, SYSTEM,
                                 &result));
  loomc_pass_program_release(program);
  return result;
}

static void test_in_steps(const Kit *kit) {
  loomc_module_t *module = load_module(kit, SCALE_PATH);
  loomc_module_t *values = parse_text(kit, "config.def @scale.factor = 3 : i32\n");
  loomc_target_specialization_t row = {VIEW("scale"), kit->wasm};
  loomc_target_specialization_options_t rows = {
      .type = LOOMC_STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS,
      .specializations = &row,
      .specialization_count = 1};
  loomc_compile_options_t options = {.next = &rows,
                                     .artifact_flags = LOOMC_COMPILE_ARTIFACT_FLAG_MODULE_TEXT |
                                                       LOOMC_COMPILE_ARTIFACT_FLAG_REPORT_JSON,
                                     .config_module = values};
  loomc_result_t *result =
      run_pipeline(kit, module, LOOMC_TARGET_PIPELINE_KIND_SOURCE_LOW, &options);
  EXPECT(contains(text_of_artifact(result, 0), "core.kernel @scale"));
  EXPECT(contains(text_of_artifact(result, 1), "\"expand\""));
  EXPECT_SUCCESS(result);
  EXPECT_OK(loomc_emit_module(kit->environment, kit->workspace, module, NULL, SYSTEM, &result));
  EXPECT_ERROR("TARGET/NOT_LOWERED", result);
  EXPECT_SUCCESS(run_pipeline(kit, module, LOOMC_TARGET_PIPELINE_KIND_PREPARED_LOW, NULL));

  loomc_result_t *whole = compile(kit, (Options){.target_profile = kit->wasm});
  for (int round = 0; round < 2; round++) {
    EXPECT_OK(loomc_emit_module(kit->environment, kit->workspace, module, NULL, SYSTEM, &result));
    EXPECT(same_artifact(result, whole, 0) && same_artifact(result, whole, 1));
    EXPECT_SUCCESS(result);
  }
  EXPECT_SUCCESS(whole);
  EXPECT_CODE(FAILED_PRECONDITION,
              loomc_compile_artifact(kit->compiler, kit->workspace, NULL, module,
                                     &(Options){.target_profile = kit->vm}, SYSTEM, &result));
  loomc_module_release(values);
  loomc_module_release(module);
}

// Only the emitter lowers a launch function, and each of these powers becomes hundreds of values.
static void test_budget_in_emitter(const Kit *kit) {
  enum { POWERS = 4000 };
  static char text[64 * POWERS];
  char *at = text;
  at += sprintf(at, "kernel.def @k(%%x0: f64) {\n");
  for (int i = 0; i < POWERS; i++)
    at += sprintf(at, "%%x%d = scalar.powf %%x%d, %%x%d : f64\n", i + 1, i, i);
  (void)sprintf(at,
                "%%word = scalar.fptosi %%x%d : f64 to i32\n"
                "%%n = index.cast %%word : i32 to index\n"
                "%%one = index.constant 1 : index\n"
                "kernel.launch.config workgroups(%%n, %%one, %%one) "
                "workgroup_size(%%one, %%one, %%one) : index\n"
                "} launch() {\nkernel.return\n}\n",
                POWERS);
  loomc_module_t *module = parse_text(kit, text);
  loomc_target_specialization_t row = {VIEW("k"), kit->wasm};
  loomc_target_specialization_options_t rows = {
      .type = LOOMC_STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS,
      .specializations = &row,
      .specialization_count = 1};
  EXPECT_SUCCESS(run_pipeline(kit, module, LOOMC_TARGET_PIPELINE_KIND_PREPARED_LOW,
                              &(loomc_compile_options_t){.next = &rows}));
  loomc_result_t *result;
  EXPECT_OK(loomc_emit_module(kit->environment, kit->workspace, module, NULL, SYSTEM, &result));
  EXPECT_ERROR("LIMIT/GROWTH", result);
  EXPECT_CODE(FAILED_PRECONDITION,
              loomc_emit_module(kit->environment, kit->workspace, module, NULL, SYSTEM, &result));
  loomc_module_release(module);
}

static void test_lowering_flags(const Kit *kit) {
  loomc_result_t *plain = compile(kit, (Options){.target_profile = kit->wasm});
  loomc_lowering_options_t lowering = {.type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS};
  for (lowering.flags = LOOMC_LOWERING_FLAG_UNCHECKED; lowering.flags <= LOOMC_LOWERING_FLAG_SCALAR;
       lowering.flags *= 2) {
    loomc_result_t *result =
        compile(kit, (Options){.next = &lowering, .target_profile = kit->wasm});
    EXPECT(bytes_of_artifact(result, 0).data_length < bytes_of_artifact(plain, 0).data_length);
    EXPECT_SUCCESS(result);
  }
  EXPECT_SUCCESS(plain);
}

int main(void) {
  Kit kit;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  test_both_targets(&kit);
  test_roots(&kit);
  test_choice_of_target(&kit);
  test_in_steps(&kit);
  test_budget_in_emitter(&kit);
  test_lowering_flags(&kit);
  close_kit(&kit);
}
