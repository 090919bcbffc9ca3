// specialization_test.c: how profiles reach a compile, whole or entry by entry.
#include "profile_support.h"

typedef loomc_target_specialization_options_t Rows;
typedef loomc_compile_artifact_options_t Options;

#define ROWS(...) \
  { LOOMC_STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS, __VA_ARGS__ }
#define ROW_LIST(kind, field, ...) \
  .field##s = (kind[]){__VA_ARGS__}, .field##_count = COUNT(kind, __VA_ARGS__)
#define SPECIALIZE(...) ROW_LIST(loomc_target_specialization_t, specialization, __VA_ARGS__)
#define BIND(...) ROW_LIST(loomc_target_binding_t, target_binding, __VA_ARGS__)

static loomc_status_t try_compile(const Kit *kit, loomc_module_t *module, Options options,
                                  loomc_result_t **result) {
  return loomc_compile_artifact(kit->compiler, kit->workspace, NULL, module, &options, SYSTEM,
                                result);
}

static loomc_result_t *compile(const Kit *kit, loomc_module_t *module, Options options) {
  loomc_result_t *result;
  EXPECT_OK(try_compile(kit, module, options, &result));
  return result;
}

// Of the code at that position, the reflection must name the target and only this entry.
static void expect_part(const loomc_result_t *result, size_t part, const char *target,
                        const char *entry) {
  static const char *const ENTRIES[] = {"\"first\"", "\"second\"", "\"third\""};
  loomc_string_view_t reflection = text_of_artifact(result, 2 * part + 1);
  EXPECT(contains(reflection, target));
  for (size_t i = 0; i < 3; i++)
    EXPECT(contains(reflection, ENTRIES[i]) == !!strstr(ENTRIES[i], entry));
}

static void test_faulty_rows(const Kit *kit, loomc_module_t *module) {
  const struct {
    const char *code;
    Rows rows;
  } cases[] = {
      {"TARGET/BINDING", ROWS(BIND({VIEW("near"), kit->vm}, {VIEW("nowhere"), kit->vm}))},
      {"TARGET/BINDING", ROWS(BIND({VIEW("first"), kit->vm}))},
      {"NAME/ENTRY", ROWS(SPECIALIZE({VIEW("third"), kit->vm}, {VIEW("near"), kit->vm}))},
      {"TARGET/COVERED_TWICE", ROWS(BIND({VIEW("near"), kit->vm}, {VIEW("@near"), kit->wasm}))},
      {"TARGET/COVERED_TWICE",
       ROWS(SPECIALIZE({VIEW("third"), kit->vm}, {VIEW("third"), kit->vm}))},
      {"TARGET/COVERED_TWICE",
       ROWS(SPECIALIZE({VIEW("first"), kit->vm}), BIND({VIEW("near"), kit->vm}))},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    EXPECT_ERROR(cases[i].code, compile(kit, module, (Options){.next = &cases[i].rows}));
  loomc_result_t *result;
  Rows rows = ROWS(BIND({VIEW("near"), kit->vm}));
  loomc_string_view_t uncovered = VIEW("third");
  EXPECT_ERROR(
      "TARGET/MISSING",
      compile(kit, module, (Options){.next = &rows, .roots = &uncovered, .root_count = 1}));
  EXPECT_CODE(
      INVALID_ARGUMENT,
      try_compile(kit, module, (Options){.next = &rows, .target_profile = kit->vm}, &result));
  EXPECT_CODE(INVALID_ARGUMENT,
              try_compile(kit, module, (Options){.next = &(Rows)ROWS(BIND({VIEW("near"), NULL}))},
                          &result));
}

// Composition does not bring the profiles of an input along.
static void test_domains(const Kit *kit, loomc_module_t *module) {
  loomc_target_profile_t *foreign;
  loomc_target_profile_t *made;
  loomc_result_t *result;
  EXPECT_OK(loomc_target_profile_select(kit->families[0], VIEW("vm:core"), SYSTEM, &foreign));
  EXPECT_CODE(INVALID_ARGUMENT,
              try_compile(kit, module, (Options){.target_profile = foreign}, &result));
  Rows rows = ROWS(SPECIALIZE({VIEW("first"), kit->vm}, {VIEW("third"), foreign}));
  EXPECT_CODE(INVALID_ARGUMENT, try_compile(kit, module, (Options){.next = &rows}, &result));
  EXPECT_CODE(INVALID_ARGUMENT,
              loomc_target_profile_create(
                  kit->environment, &(loomc_target_profile_options_t){.base_profile = foreign},
                  SYSTEM, &made, &result));
  loomc_target_profile_release(foreign);
}

// The module has been through the refusals above, which must have left it whole.
static void test_three_profiles(const Kit *kit, loomc_module_t *module) {
  loomc_target_profile_t *vulkan = create(kit, (Facts){.preset = BDA});
  loomc_target_profile_t *wgsl = named(kit, "wgsl:webgpu");
  Rows rows = ROWS(SPECIALIZE({VIEW("@third"), kit->wasm}),
                   BIND({VIEW("far"), wgsl}, {VIEW("@near"), vulkan}));
  loomc_pass_program_t *program;
  loomc_result_t *result;
  EXPECT_OK(loomc_pass_program_create_from_target_pipeline(kit->context, NULL, SYSTEM, &program,
                                                           &result));
  EXPECT_SUCCESS(result);
  EXPECT_OK(loomc_compile_module(kit->compiler, kit->workspace, program, module,
                                 &(loomc_compile_options_t){.next = &rows}, SYSTEM, &result));
  EXPECT_SUCCESS(result);
  loomc_pass_program_release(program);
  loomc_target_profile_release(vulkan);
  loomc_target_profile_release(wgsl);
  loomc_module_t *copy;
  EXPECT_OK(loomc_module_clone(module, kit->workspace, SYSTEM, &copy));
  loomc_module_release(module);

  EXPECT_OK(loomc_emit_module(kit->environment, kit->workspace, copy, NULL, SYSTEM, &result));
  EXPECT(loomc_result_artifact_count(result) == 6);
  expect_part(result, 0, "wasm:simd128", "third");
  expect_part(result, 1, "spirv:vulkan1.3+bda", "first");
  expect_part(result, 2, "wgsl:webgpu", "second");
  EXPECT(is(loomc_result_artifact_at(result, 2)->identifier, "module.first"));
  EXPECT(!memcmp(bytes_of_artifact(result, 2).data, "\x03\x02\x23\x07", 4));
  EXPECT_SUCCESS(result);
  EXPECT_OK(loomc_emit_module(kit->environment, kit->workspace, copy,
                              &(loomc_emit_options_t){.artifact_format = VIEW("spirv")}, SYSTEM,
                              &result));
  EXPECT(loomc_result_artifact_count(result) == 2);
  expect_part(result, 0, "spirv:vulkan1.3+bda", "first");
  EXPECT_SUCCESS(result);
  loomc_module_release(copy);
}

// A kernel of 64 invocations that names `target`.
static loomc_module_t *parse_kernel(const Kit *kit, const char *target) {
  char source[600];
  snprintf(source, sizeof source,
           "%s\nkernel.def target(@gpu) @k() {\n"
           "  %%one = index.constant 1 : index\n  %%n = index.constant 64 : index\n"
           "  kernel.launch.config workgroups(%%one, %%one, %%one) workgroup_size(%%n, %%one, "
           "%%one) : index\n"
           "} launch() {\n  kernel.return\n}\n",
           target);
  return parse_text(kit, source);
}

// The result of compiling that kernel must hold `text`.
static void expect_outcome(const Kit *kit, const char *target, Facts facts, const char *text) {
  loomc_module_t *module = parse_kernel(kit, target);
  loomc_target_profile_t *profile = create(kit, facts);
  loomc_result_t *result = compile(kit, module, (Options){.target_profile = profile});
  loomc_string_view_t outcome = loomc_result_succeeded(result)
                                    ? text_of_artifact(result, 1)
                                    : loomc_result_diagnostic_at(result, 0)->formatted_text;
  if (!contains(outcome, text)) fail_test(__FILE__, __LINE__, outcome.data);
  loomc_result_release(result);
  loomc_target_profile_release(profile);
  loomc_module_release(module);
}

static void test_partial_profiles(const Kit *kit) {
  const char *open = "target.decl @gpu";
  const char *vulkan = "spirv.target<vulkan1_3> @gpu";
  expect_outcome(kit, open, (Facts){.preset = BDA}, "spirv:vulkan1.3+bda");
  expect_outcome(kit, open, (Facts){0}, "spirv:webgpu");
  expect_outcome(kit, vulkan, (Facts){0}, "spirv:vulkan1.3+bda");
  expect_outcome(kit, vulkan, (Facts){FEATURES(FEATURE(PHYSICAL_STORAGE_BUFFER, NO, "x"))},
                 "spirv:webgpu");
  expect_outcome(kit, open, (Facts){FEATURES(FEATURE(VULKAN_SHADER, NO, "x"))}, "(from x)");
  expect_outcome(kit, "wasm.target<simd128> @gpu", (Facts){.preset = BDA}, "TARGET/MISMATCH");
  expect_outcome(kit, open,
                 (Facts){.preset = BDA, LIMITS(LIMIT(MAX_WORKGROUP_SIZE_X, YES, 32, "probe"))},
                 "maxWorkgroupSizeX is 32 (from probe)");
  expect_outcome(kit, open,
                 (Facts){.preset = BDA, LIMITS(LIMIT(MAX_WORKGROUP_SIZE_X, NO, 32, "probe"))},
                 "[64,1,1]");
  expect_outcome(kit, "spirv.target<vulkan1_3> @gpu {max_flat_workgroup_size = 32}", (Facts){0},
                 "text.loom:2:1: error: the kernel needs 64, but max_flat_workgroup_size is 32 "
                 "(from the target @gpu)");
}

static void test_no_profile(const Kit *kit) {
  const char *cases[][2] = {{"target.decl @gpu", "spirv:webgpu"},
                            {"spirv.target<vulkan1_3> @gpu", "spirv:vulkan1.3+bda"}};
  loomc_emit_options_t emit = {.artifact_format = VIEW(LOOMC_ARTIFACT_FORMAT_SPIRV)};
  for (int i = 0; i < 2; i++) {
    loomc_module_t *module = parse_kernel(kit, cases[i][0]);
    loomc_result_t *result = compile(kit, module, (Options){.emit_options = &emit});
    EXPECT(contains(text_of_artifact(result, 1), cases[i][1]));
    EXPECT_SUCCESS(result);
    loomc_module_release(module);
  }
}

int main(void) {
  Kit kit;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  loomc_module_t *module = load_module(&kit, PAIR_PATH);
  test_faulty_rows(&kit, module);
  test_domains(&kit, module);
  test_three_profiles(&kit, module);
  test_partial_profiles(&kit);
  test_no_profile(&kit);
  close_kit(&kit);
}
