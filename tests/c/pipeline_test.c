// pipeline_test.c: pass programs and sanitizers through the C API.
#include "support.h"

#define REDUCE_PATH "examples/reduce.loom"

static loomc_pass_program_t *pipeline(const Kit *kit, int kind, int form, const void *next) {
  loomc_target_pipeline_options_t options = {
      .next = next, .kind = kind, .control_flow_lowering = form};
  loomc_pass_program_t *program;
  loomc_result_t *result;
  EXPECT_OK(loomc_pass_program_create_from_target_pipeline(kit->context, &options, kit->allocator,
                                                           &program, &result));
  EXPECT_SUCCESS(result);
  return program;
}

// Releases the program.
static loomc_result_t *run(const Kit *kit, loomc_pass_program_t *program, loomc_module_t *module,
                           loomc_target_profile_t *profile) {
  loomc_lowering_options_t lowering = {.type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS,
                                       .default_profile = profile};
  loomc_result_t *result;
  EXPECT_OK(loomc_pass_program_run(program, kit->workspace, module,
                                   &(loomc_pass_run_options_t){.next = &lowering}, kit->allocator,
                                   &result));
  loomc_pass_program_release(program);
  return result;
}

// Releases the module.
static loomc_result_t *emit(const Kit *kit, loomc_module_t *module) {
  loomc_result_t *result;
  EXPECT_OK(
      loomc_emit_module(kit->environment, kit->workspace, module, NULL, kit->allocator, &result));
  loomc_module_release(module);
  return result;
}

static loomc_module_t *reparse(const Kit *kit, const loomc_source_t *text) {
  loomc_module_t *module;
  loomc_result_t *result;
  EXPECT_OK(loomc_module_deserialize_from_source(kit->context, kit->workspace, text, NULL,
                                                 kit->allocator, &module, &result));
  EXPECT_SUCCESS(result);
  return module;
}

static void test_stops(const Kit *kit, const char *target) {
  loomc_target_profile_t *profile;
  EXPECT_OK(loomc_target_profile_select(kit->environment, VIEW(target), kit->allocator, &profile));
  loomc_result_t *direct;
  loomc_module_t *whole = load_module(kit, REDUCE_PATH);
  EXPECT_OK(loomc_compile_artifact(kit->compiler, kit->workspace, NULL, whole,
                                   &(loomc_compile_artifact_options_t){.target_profile = profile},
                                   kit->allocator, &direct));
  loomc_module_release(whole);
  loomc_source_t *texts[4];
  for (int i = 0; i < 4; i++) {
    loomc_module_t *modules[3] = {load_module(kit, REDUCE_PATH)};
    EXPECT_SUCCESS(run(kit, pipeline(kit, i / 2, i % 2, NULL), modules[0], profile));
    EXPECT_OK(loomc_module_serialize_to_source(modules[0], NULL, kit->allocator, &texts[i]));
    EXPECT(contains(text_of_source(texts[i]), "cfg.br") == (i % 2 == 0));
    for (int k = 0; k < i; k++)
      EXPECT(!loomc_string_view_equal(text_of_source(texts[i]), text_of_source(texts[k])));
    EXPECT_OK(loomc_module_clone(modules[0], kit->workspace, kit->allocator, &modules[1]));
    modules[2] = reparse(kit, texts[i]);
    for (int k = 0; k < 3; k++) {
      // Prepared text names its target, and needs no more passes.
      if (i / 2) EXPECT_SUCCESS(run(kit, pipeline(kit, 0, 0, NULL), modules[k], profile));
      loomc_result_t *result = emit(kit, modules[k]);
      EXPECT(loomc_string_view_equal(text_of_artifact(result, 1), text_of_artifact(direct, 1)));
      EXPECT(k ||
             loomc_string_view_equal(text_of_artifact(result, 0), text_of_artifact(direct, 0)));
      EXPECT_SUCCESS(result);
    }
  }
  EXPECT_ERROR("TARGET/NOT_LOWERED", emit(kit, reparse(kit, texts[3])));
  for (int i = 0; i < 4; i++) loomc_source_release(texts[i]);
  loomc_result_release(direct);
  loomc_target_profile_release(profile);
}

static void test_text(const Kit *kit) {
  loomc_pass_program_options_t options = {.identifier = VIEW("mine.passes")};
  loomc_pass_program_t *program;
  loomc_result_t *result;
  EXPECT_OK(loomc_pass_program_create_from_pipeline_text(
      kit->context, VIEW("cse,\n nonsense"), &options, kit->allocator, &program, &result));
  EXPECT(!program);
  EXPECT(contains(loomc_result_diagnostic_at(result, 0)->formatted_text, "mine.passes:2:2: "));
  EXPECT_ERROR("PIPELINE/UNKNOWN", result);

  // A second program goes on where the first has stopped, and cannot go back.
  static const char *const steps[] = {"cse, check_convergence", "lower_collectives", "simplify"};
  loomc_module_t *module = load_module(kit, REDUCE_PATH);
  for (int i = 0; i < 3; i++) {
    EXPECT_OK(loomc_pass_program_create_from_pipeline_text(kit->context, VIEW(steps[i]), NULL,
                                                           kit->allocator, &program, &result));
    EXPECT_SUCCESS(result);
    EXPECT_ERROR(i < 2 ? NULL : "PIPELINE/ORDER", run(kit, program, module, kit->wasm));
  }
  loomc_module_release(module);
}

// Two blocks are summed, but the input holds one.
static loomc_result_t *overrun(const Kit *kit, loomc_sanitizer_reporting_mode_t mode) {
  loomc_sanitizer_options_t sanitizer = {
      .type = LOOMC_STRUCTURE_TYPE_SANITIZER_OPTIONS,
      .checks = LOOMC_SANITIZER_CHECKS_ASAN_LIKE | LOOMC_SANITIZER_CHECKS_TSAN_LIKE,
      .reporting_mode = mode};
  loomc_module_t *module = load_module(kit, REDUCE_PATH);
  EXPECT_SUCCESS(run(kit, pipeline(kit, 0, 0, &sanitizer), module, kit->vm));
  loomc_result_t *code = emit(kit, module);
  loomc_vm_program_t *program;
  loomc_result_t *result;
  EXPECT_OK(loomc_vm_program_load(bytes_of_artifact(code, 0), kit->allocator, &program, &result));
  EXPECT_SUCCESS(result);
  float x[256] = {0};
  float out[2];
  loomc_vm_argument_t arguments[] = {{2, NULL}, {sizeof x, x}, {sizeof out, out}};
  loomc_vm_invocation_t launch = {VIEW("reduce"), arguments, 3, .workgroup_count = {2, 1, 1},
                                  .range_length = UINT64_MAX};
  EXPECT_OK(loomc_vm_program_invoke(program, &launch, &result));
  loomc_vm_program_release(program);
  loomc_result_release(code);
  return result;
}

static void test_sanitizers(const Kit *kit) {
  EXPECT_ERROR("SANITIZER/ACCESS", overrun(kit, LOOMC_SANITIZER_REPORTING_MODE_DEFAULT));
  EXPECT_ERROR("KERNEL/ASSERTION", overrun(kit, LOOMC_SANITIZER_REPORTING_MODE_TRAP));
  loomc_result_t *result = overrun(kit, LOOMC_SANITIZER_REPORTING_MODE_REPORT_ONLY);
  EXPECT(loomc_result_diagnostic_count(result) == 1);
  loomc_string_view_t text = loomc_result_diagnostic_at(result, 0)->formatted_text;
  EXPECT(contains(text, "warning: element 256 is outside 'x'") && contains(text, "view.load %xs"));
  EXPECT_SUCCESS(result);

  loomc_sanitizer_options_t sanitizer = {.type = LOOMC_STRUCTURE_TYPE_SANITIZER_OPTIONS,
                                         .checks = LOOMC_SANITIZER_CHECK_RACE};
  loomc_compile_artifact_options_t options = {.next = &sanitizer, .target_profile = kit->wasm};
  loomc_module_t *module = load_module(kit, REDUCE_PATH);
  loomc_pass_program_t *program = pipeline(kit, 0, 0, NULL);
  EXPECT_CODE(INVALID_ARGUMENT, loomc_compile_artifact(kit->compiler, kit->workspace, program,
                                                       module, &options, kit->allocator, &result));
  loomc_pass_program_release(program);
  EXPECT_OK(loomc_compile_artifact(kit->compiler, kit->workspace, NULL, module, &options,
                                   kit->allocator, &result));
  EXPECT_ERROR("TARGET/SANITIZER", result);
  loomc_module_release(module);
  sanitizer.checks = 16;
  EXPECT_CODE(INVALID_ARGUMENT,
              loomc_pass_program_create_from_target_pipeline(
                  kit->context, &(loomc_target_pipeline_options_t){.next = &sanitizer},
                  kit->allocator, &program, &result));
}

int main(void) {
  static const char *const targets[] = {"vm:core", "wasm:simd128", "wgsl:webgpu", "spirv:webgpu",
                                        "spirv:vulkan1.3+bda"};
  Kit kit;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) test_stops(&kit, targets[i]);
  test_text(&kit);
  test_sanitizers(&kit);
  close_kit(&kit);
}
