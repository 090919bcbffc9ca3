// profile_test.c: making, refining and querying SPIR-V profiles. Numbers are those of the SPIR-V
// specification, and of upstream Loom's headers.
#include "profile_support.h"

typedef loomc_spirv_cooperative_matrix_row_t MatrixRow;
typedef loomc_spirv_cooperative_vector_row_t VectorRow;

_Static_assert(LOOMC_SPIRV_VERSION_1_0 == 0x10000 && LOOMC_SPIRV_VERSION_1_6 == 0x10600,
               "versions");
_Static_assert(NO == 1 && YES == 2 && LOOMC_STRUCTURE_TYPE_SPIRV_PROFILE_OPTIONS == 17, "states");
_Static_assert(LOOMC_SPIRV_FEATURE_INT64 == 15 &&
                   LOOMC_SPIRV_FEATURE_GROUP_NON_UNIFORM_BALLOT == 33 &&
                   LOOMC_SPIRV_FEATURE_COUNT == 54,
               "features");
_Static_assert(LOOMC_SPIRV_LIMIT_MAX_FLAT_GRID_SIZE == 13 &&
                   LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_SUBGROUP_COUNT == 17,
               "limits");
_Static_assert(LOOMC_SPIRV_COMPONENT_TYPE_FLOAT_E5_M2_NV == 1000491003, "components");

static loomc_spirv_profile_info_t info_of(const loomc_target_profile_t *profile) {
  loomc_spirv_profile_info_t info = {0};
  EXPECT_OK(loomc_spirv_target_profile_query_info(profile, &info));
  return info;
}

static bool limit_is(const loomc_target_profile_t *profile, loomc_spirv_limit_t limit,
                     loomc_target_fact_state_t state, uint64_t value) {
  loomc_spirv_limit_value_t found = {0};
  EXPECT_OK(loomc_spirv_target_profile_query_limit(profile, limit, &found));
  return found.state == state && found.value == value;
}

static loomc_spirv_environment_value_t cap_of(const loomc_target_profile_t *profile) {
  loomc_spirv_environment_value_t cap = {0};
  EXPECT_OK(loomc_spirv_target_profile_query_environment(
      profile, LOOMC_SPIRV_ENVIRONMENT_MAX_SPIRV_VERSION, &cap));
  return cap;
}

static bool is_called(const loomc_target_profile_t *profile, const char *identifier) {
  loomc_result_t *result;
  EXPECT_OK(loomc_target_profile_save(profile, SYSTEM, &result));
  bool found = contains(text_of_artifact(result, 0), identifier);
  EXPECT_SUCCESS(result);
  return found;
}

typedef loomc_status_t NumberAt(const loomc_target_profile_t *, size_t, uint32_t *);

static void expect_numbers(const loomc_target_profile_t *profile, NumberAt *at, size_t count,
                           const uint32_t *expected, size_t expected_count) {
  uint32_t number = 0;
  EXPECT(count == expected_count);
  for (size_t i = 0; i < count; i++) {
    EXPECT_OK(at(profile, i, &number));
    EXPECT(number == expected[i]);
  }
  EXPECT_CODE(OUT_OF_RANGE, at(profile, count, &number));
}

#define EXPECT_NUMBERS(profile, list, ...)                                                       \
  expect_numbers(profile, loomc_spirv_target_profile_##list##_at, info_of(profile).list##_count, \
                 (uint32_t[]){__VA_ARGS__}, COUNT(uint32_t, __VA_ARGS__))

// The result must fail, with a message that holds `text`.
static void expect_refusal(const loomc_target_profile_t *base, Facts facts, const char *text) {
  loomc_target_profile_t *profile;
  loomc_result_t *result;
  EXPECT_OK(loomc_spirv_target_profile_refine(base, &facts, SYSTEM, &profile, &result));
  EXPECT(!profile);
  loomc_string_view_t message = loomc_result_diagnostic_at(result, 0)->message;
  if (!contains(message, text)) fail_test(__FILE__, __LINE__, message.data);
  EXPECT_ERROR("SPIRV/PROFILE", result);
}

static void expect_misuse(const loomc_target_profile_t *base, Facts facts) {
  loomc_target_profile_t *profile;
  loomc_result_t *result;
  EXPECT_CODE(INVALID_ARGUMENT,
              loomc_spirv_target_profile_refine(base, &facts, SYSTEM, &profile, &result));
  EXPECT(!profile && !result);
}

static void test_empty(const loomc_target_profile_t *empty) {
  for (int i = 1; i < LOOMC_SPIRV_FEATURE_COUNT; i++) EXPECT(state_of(empty, i) == UNKNOWN);
  for (int i = 1; i < LOOMC_SPIRV_LIMIT_COUNT; i++) EXPECT(limit_is(empty, i, UNKNOWN, 0));
  loomc_spirv_profile_info_t info = info_of(empty);
  EXPECT(info.minimum_spirv_version == 0x10000 && info.addressing_model == 0);
  EXPECT(info.memory_model == 1 && !info.capability_count && !info.extension_count);
  EXPECT(cap_of(empty).state == UNKNOWN);
  EXPECT(loomc_spirv_feature_bit(LOOMC_SPIRV_FEATURE_INT64) == 0x8000);
  EXPECT(!loomc_spirv_feature_bit(0) && !loomc_spirv_feature_bit(LOOMC_SPIRV_FEATURE_COUNT));
  static const uint32_t BY_VULKAN[] = {0x10000, 0x10300, 0x10500, 0x10600, 0x10600};
  for (uint32_t i = 0; i < 5; i++)
    EXPECT(loomc_spirv_max_version_from_vulkan_api_version(1, i) == BY_VULKAN[i]);
}

static void test_preset(loomc_target_profile_t *preset) {
  for (int i = 1; i < LOOMC_SPIRV_FEATURE_COUNT; i++)
    EXPECT(state_of(preset, i) == (i == 1 || i == 2 || i == 15 ? YES : UNKNOWN));
  for (int i = 1; i < LOOMC_SPIRV_LIMIT_COUNT; i++) EXPECT(limit_is(preset, i, UNKNOWN, 0));
  loomc_spirv_profile_info_t info = info_of(preset);
  EXPECT(info.minimum_spirv_version == 0x10300 && cap_of(preset).state == UNKNOWN);
  EXPECT(info.addressing_model == 5348 && info.memory_model == 3 && info.opcode_count == 0);
  EXPECT_NUMBERS(preset, capability, 1, 5345, 5347, 11);
  EXPECT_NUMBERS(preset, storage_class, 5349);
  EXPECT_NUMBERS(preset, decoration, 5355, 5356);
  loomc_target_profile_release(preset);
}

// Stated backwards, since lists follow the order of the features.
static void test_lists(const Kit *kit) {
  loomc_spirv_feature_fact_t all[LOOMC_SPIRV_FEATURE_COUNT - 1];
  for (int i = 0; i < 53; i++) all[i] = (loomc_spirv_feature_fact_t){53 - i, YES, VIEW("test")};
  loomc_target_profile_t *profile =
      create(kit, (Facts){.feature_facts = all, .feature_fact_count = 53});
  EXPECT_NUMBERS(profile, capability, 1, 5345, 5347, 11, 9, 10, 39, 22, 4448, 4433, 5394, 5435,
                 6022, 5116, 5117, 5118, 61, 5346, 12, 6095, 6033, 6034, 4464, 64, 4467, 4466, 62,
                 63, 67, 65, 66, 6019, 6016, 6017, 6018, 6030);
  EXPECT_NUMBERS(profile, opcode, 5288, 5289, 5292, 5302, 5303, 5290, 5291, 4456, 4457, 4458, 4459,
                 4460);
  static const char *const EXTENSIONS[] = {"SPV_KHR_vulkan_memory_model",
                                           "SPV_KHR_physical_storage_buffer",
                                           "SPV_KHR_8bit_storage",
                                           "SPV_KHR_16bit_storage",
                                           "SPV_NV_cooperative_vector",
                                           "SPV_KHR_cooperative_matrix",
                                           "SPV_KHR_bfloat16",
                                           "SPV_EXT_shader_atomic_float_add",
                                           "SPV_EXT_shader_atomic_float16_add",
                                           "SPV_KHR_float_controls",
                                           "SPV_KHR_integer_dot_product",
                                           "SPV_KHR_fma"};
  loomc_string_view_t name = {0};
  for (size_t i = 0; i < 12; i++) {
    EXPECT_OK(loomc_spirv_target_profile_extension_at(profile, i, &name));
    EXPECT(is(name, EXTENSIONS[i]));
  }
  EXPECT_CODE(OUT_OF_RANGE, loomc_spirv_target_profile_extension_at(profile, 12, &name));
  loomc_spirv_profile_info_t info = info_of(profile);
  EXPECT(info.cooperative_matrix_row_count == 4 && info.cooperative_vector_row_count == 4);
  loomc_target_profile_release(profile);
}

static void test_refinement(const Kit *kit) {
  char from[] = "first probe";
  loomc_target_profile_t *base = create(
      kit, (Facts){.identifier = VIEW("office"),
                   .preset = BDA,
                   FEATURES(FEATURE(FLOAT16, YES, from), FEATURE(FLOAT64, NO, from)),
                   LIMITS(LIMIT(SUBGROUP_SIZE, YES, 32, from), LIMIT(MAX_GRID_SIZE_X, NO, 9, from)),
                   CAP(3, from)});
  from[0] = '!';
  loomc_target_profile_t *more =
      refine(base, (Facts){.preset = BDA,
                           FEATURES(HAS(FLOAT16), FEATURE(FLOAT64, UNKNOWN, "test"), HAS(INT8)),
                           LIMITS(LIMIT(SUBGROUP_SIZE, YES, 32, "test"),
                                  LIMIT(MAX_FLAT_GRID_SIZE, YES, INT64_MAX, "test")),
                           CAP(3, "test")});
  EXPECT(state_of(base, LOOMC_SPIRV_FEATURE_INT8) == UNKNOWN);
  loomc_target_profile_t *renamed = refine(base, (Facts){.identifier = VIEW("home")});
  loomc_target_profile_release(base);
  EXPECT(is_called(more, "\"office\"") && is_called(renamed, "\"home\""));
  loomc_target_profile_release(renamed);

  loomc_target_profile_t *clone;
  loomc_result_t *result;
  EXPECT_OK(loomc_spirv_target_profile_refine(more, NULL, SYSTEM, &clone, &result));
  EXPECT_SUCCESS(result);
  loomc_target_profile_release(more);
  EXPECT(state_of(clone, LOOMC_SPIRV_FEATURE_INT8) == YES &&
         state_of(clone, LOOMC_SPIRV_FEATURE_FLOAT64) == NO);
  EXPECT(limit_is(clone, LOOMC_SPIRV_LIMIT_MAX_GRID_SIZE_X, NO, 0));
  EXPECT(limit_is(clone, LOOMC_SPIRV_LIMIT_MAX_FLAT_GRID_SIZE, YES, INT64_MAX));
  EXPECT(cap_of(clone).state == YES && cap_of(clone).value == 0x10300);
  expect_refusal(clone, (Facts){FEATURES(FEATURE(FLOAT16, NO, "later"))},
                 "float16 is true (from first probe), and float16 is false (from later)");
  expect_refusal(clone, (Facts){LIMITS(LIMIT(SUBGROUP_SIZE, YES, 64, "later"))},
                 "subgroupSize is 32 (from first probe), and subgroupSize is 64 (from later)");
  expect_refusal(clone, (Facts){LIMITS(LIMIT(MAX_GRID_SIZE_X, YES, 9, "later"))},
                 "not applicable (from first probe), and maxGridSizeX is 9 (from later)");
  expect_refusal(clone, (Facts){CAP(6, "later")},
                 "1.3 (from first probe), and maxSpirvVersion is 1.6 (from later)");
  loomc_target_profile_release(clone);
}

// A contradiction quotes the earlier fact first, which shows the order.
static void test_order(const loomc_target_profile_t *empty) {
  loomc_target_profile_t *base = refine(empty, (Facts){FEATURES(FEATURE(INT64, NO, "base"))});
  expect_refusal(base, (Facts){.preset = BDA},
                 "(from base), and int64 is true (from preset:vulkan1.3-bda)");
  loomc_target_profile_release(base);
  expect_refusal(empty, (Facts){.preset = BDA, FEATURES(FEATURE(INT64, NO, "fact"))},
                 "(from preset:vulkan1.3-bda), and int64 is false (from fact)");
  expect_refusal(empty, (Facts){FEATURES(FEATURE(INT8, NO, "one"), FEATURE(INT8, YES, "two"))},
                 "(from one), and int8 is true (from two)");
}

static void test_refusals(const Kit *kit, const loomc_target_profile_t *empty) {
  expect_refusal(empty, (Facts){FEATURES(HAS(FLOAT16))}, "vulkanShader is unknown");
  expect_refusal(
      empty,
      (Facts){.preset = BDA,
              FEATURES(HAS(BFLOAT16_DOT_PRODUCT_KHR), FEATURE(BFLOAT16_TYPE_KHR, NO, "old"))},
      "bfloat16Type is false (from old)");
  expect_refusal(empty, (Facts){.preset = BDA, CAP(2, "old")},
                 "needs SPIR-V 1.3, but maxSpirvVersion is 1.2 (from old)");
  expect_refusal(empty, (Facts){LIMITS(LIMIT(SUBGROUP_SIZE, YES, 0, "x"))}, "is 0 (from x)");
  expect_refusal(empty, (Facts){LIMITS(LIMIT(MAX_GRID_SIZE_X, YES, 1ULL << 32, "x"))}, "2^32");
  expect_refusal(empty, (Facts){LIMITS(LIMIT(MAX_FLAT_GRID_SIZE, YES, 1ULL << 63, "x"))}, "2^63");
  expect_refusal(
      empty,
      (Facts){LIMITS(LIMIT(SUBGROUP_SIZE, YES, 8, "x"), LIMIT(MIN_SUBGROUP_SIZE, YES, 16, "y"))},
      "16 (from y), and subgroupSize is 8 (from x)");

  expect_misuse(empty, (Facts){.preset = 2});
  expect_misuse(empty, (Facts){FEATURES({.state = YES})});
  expect_misuse(empty, (Facts){FEATURES(HAS(COUNT))});
  expect_misuse(empty, (Facts){FEATURES(FEATURE(INT8, 3, "x"))});
  expect_misuse(empty, (Facts){LIMITS(LIMIT(COUNT, YES, 1, "x"))});
  expect_misuse(empty, (Facts){LIST_OF(environment_fact, {.environment = 2})});
  expect_misuse(empty, (Facts){.limit_fact_count = 1});
  expect_misuse(empty, (Facts){.cooperative_vector_row_count = 1});
  expect_misuse(empty, (Facts){.type = LOOMC_STRUCTURE_TYPE_COMPILE_OPTIONS});
  expect_misuse(kit->wasm, (Facts){0});
  expect_misuse(NULL, (Facts){0});
  loomc_target_fact_state_t state;
  EXPECT_CODE(INVALID_ARGUMENT, loomc_spirv_target_profile_query_feature(empty, 0, &state));
  EXPECT_CODE(INVALID_ARGUMENT, loomc_spirv_target_profile_query_feature(kit->vm, 1, &state));
  loomc_target_profile_t *profile;
  loomc_result_t *result;
  EXPECT_CODE(INVALID_ARGUMENT,
              loomc_target_profile_create_spirv(kit->families[0], NULL, SYSTEM, &profile, &result));
}

static MatrixRow matrix_row(const loomc_target_profile_t *profile, size_t index) {
  MatrixRow row = {0};
  EXPECT_OK(loomc_spirv_target_profile_cooperative_matrix_row_at(profile, index, &row));
  return row;
}

static void test_matrix_rows(const Kit *kit) {
  loomc_target_profile_t *base =
      create(kit, (Facts){.preset = BDA,
                          FEATURES(HAS(COOPERATIVE_MATRIX_KHR), HAS(FLOAT16), HAS(INT8),
                                   HAS(STORAGE_BUFFER_8BIT_ACCESS))});
  EXPECT(info_of(base).cooperative_matrix_row_count == 3);
  MatrixRow half = matrix_row(base, 0);
  MatrixRow bytes = matrix_row(base, 1);
  EXPECT(is(half.name, "khr.cooperative_matrix.f16.16x16x16.f32.subgroup") && half.state == YES);
  EXPECT(half.required_features == (1 << 11 | 1 << 3) && half.lhs_type == 1 &&
         half.result_type == 2);
  EXPECT(half.scope == 3 && half.layout_flags == 3 && half.storage_class_flags == 7);
  EXPECT(bytes.m_size == 16 && bytes.n_size == 16 && bytes.k_size == 32 && bytes.rhs_type == 5);
  EXPECT(bytes.accumulator_type == 7 && bytes.operand_flags == 31 &&
         bytes.storage_class_flags == 6);

  MatrixRow denied = half;
  denied.state = NO;
  denied.provenance = VIEW("errata");
  MatrixRow added = half;
  added.name = VIEW("narrow");
  added.n_size = 8;
  MatrixRow dormant = half;
  dormant.k_size = 4;
  dormant.required_features |= loomc_spirv_feature_bit(LOOMC_SPIRV_FEATURE_FLOAT64);
  loomc_target_profile_t *edited =
      refine(base, (Facts){LIST_OF(cooperative_matrix_row, denied, added, added, dormant, bytes)});
  EXPECT(info_of(edited).cooperative_matrix_row_count == 4 && matrix_row(edited, 0).lhs_type == 5);
  EXPECT(matrix_row(edited, 2).state == NO && is(matrix_row(edited, 2).provenance, "errata"));
  EXPECT(is(matrix_row(edited, 3).name, "narrow") && matrix_row(edited, 3).n_size == 8);
  EXPECT_CODE(OUT_OF_RANGE,
              loomc_spirv_target_profile_cooperative_matrix_row_at(edited, 4, &added));
  loomc_target_profile_t *woken = refine(edited, (Facts){FEATURES(HAS(FLOAT64))});
  EXPECT(matrix_row(woken, 4).k_size == 4);

  half.provenance = VIEW("probe");
  expect_refusal(edited, (Facts){LIST_OF(cooperative_matrix_row, half)}, "true (from probe), and");
  expect_refusal(edited, (Facts){LIST_OF(cooperative_matrix_row, half)}, "false (from errata)");
  bytes.operand_flags = 0;
  expect_refusal(base, (Facts){LIST_OF(cooperative_matrix_row, bytes)}, "signed");
  half.lhs_type = 13;
  expect_misuse(base, (Facts){LIST_OF(cooperative_matrix_row, half)});
  loomc_target_profile_release(woken);
  loomc_target_profile_release(edited);
  loomc_target_profile_release(base);
}

static void test_vector_rows(const Kit *kit) {
  loomc_target_profile_t *base =
      create(kit, (Facts){.preset = BDA, FEATURES(HAS(COOPERATIVE_VECTOR_NV))});
  VectorRow row = {0};
  EXPECT(info_of(base).cooperative_vector_row_count == 3);
  EXPECT_OK(loomc_spirv_target_profile_cooperative_vector_row_at(base, 2, &row));
  EXPECT(is(row.name, "nv.cooperative_vector.u32.32x32.s8_packed") && row.input_type == 9);
  EXPECT(row.input_interpretation == 1000491000 && row.matrix_interpretation == 3);
  EXPECT(row.result_type == 5 && row.matrix_layout_flags == 7 && row.storage_class_flags == 6);
  row.bias_interpretation = LOOMC_SPIRV_COMPONENT_TYPE_FLOAT_E5_M2_NV;
  loomc_target_profile_t *more = refine(base, (Facts){FEATURES(HAS(COOPERATIVE_VECTOR_TRAINING_NV)),
                                                      LIST_OF(cooperative_vector_row, row)});
  EXPECT_OK(loomc_spirv_target_profile_cooperative_vector_row_at(more, 3, &row));
  EXPECT(row.flags == 2 && row.matrix_layout_flags == 8);
  EXPECT_OK(loomc_spirv_target_profile_cooperative_vector_row_at(more, 4, &row));
  EXPECT(row.bias_interpretation == 1000491003);
  row.input_type = 11;
  expect_misuse(base, (Facts){LIST_OF(cooperative_vector_row, row)});
  loomc_target_profile_release(more);
  loomc_target_profile_release(base);
}

static bool allows(const loomc_target_profile_t *profile, const char *extension) {
  bool allowed = false;
  EXPECT_OK(loomc_spirv_target_profile_allows_extension(profile, VIEW(extension), &allowed));
  return allowed;
}

static void test_implication(const Kit *kit) {
  loomc_target_profile_t *old = create(kit, (Facts){.preset = BDA});
  loomc_target_profile_t *recent = refine(old, (Facts){CAP(5, "test")});
  EXPECT(allows(old, "SPV_KHR_physical_storage_buffer") && allows(old, "SPV_KHR_16bit_storage"));
  EXPECT(!allows(old, "SPV_KHR_8bit_storage") && allows(recent, "SPV_KHR_8bit_storage"));
  EXPECT(!allows(recent, "SPV_KHR_integer_dot_product") && !allows(recent, ""));
  bool allowed = false;
  EXPECT_OK(loomc_spirv_target_profile_allows_capability(old, 0, &allowed));  // Shader implies it
  EXPECT(allowed);
  // A version brings the extension, but not its capability.
  EXPECT_OK(loomc_spirv_target_profile_allows_capability(recent, 4448, &allowed));
  EXPECT(!allowed);
  size_t index = 0;
  const uint32_t capabilities[] = {9, 10, 11, 1};
  EXPECT_OK(loomc_spirv_target_profile_first_allowed_capability(old, capabilities, 4, &index));
  EXPECT(index == 2);
  EXPECT_OK(loomc_spirv_target_profile_first_allowed_capability(old, capabilities, 2, &index));
  EXPECT(index == 2);
  const loomc_string_view_t extensions[] = {VIEW("SPV_KHR_8bit_storage"),
                                            VIEW("SPV_KHR_multiview")};
  EXPECT_OK(loomc_spirv_target_profile_first_allowed_extension(old, extensions, 2, &index));
  EXPECT(index == 1);
  loomc_spirv_target_env_t env = {0};
  EXPECT_OK(loomc_spirv_target_profile_query_target_env(old, &env));
  EXPECT(env.version == 0x10300 && !env.vendor_id && !env.device_type);
  loomc_target_profile_release(recent);
  loomc_target_profile_release(old);
}

static void test_vulkaninfo(const Kit *kit) {
  loomc_source_t *source;
  loomc_target_profile_t *profile;
  loomc_result_t *result;
  EXPECT_OK(loomc_source_create_from_path(VIEW("tests/profile/inputs/lavapipe.json"), NULL, SYSTEM,
                                          &source));
  EXPECT_OK(loomc_target_profile_create_spirv_vulkaninfo(kit->environment, source, NULL, SYSTEM,
                                                         &profile, &result));
  EXPECT_SUCCESS(result);
  loomc_spirv_target_env_t env = {0};
  EXPECT_OK(loomc_spirv_target_profile_query_target_env(profile, &env));
  loomc_spirv_resource_limits_t limits = env.resource_limits;
  EXPECT(env.version == 0x10600 && env.vendor_id == LOOMC_SPIRV_VENDOR_MESA && env.device_id == 0);
  EXPECT(env.device_type == LOOMC_SPIRV_DEVICE_TYPE_CPU && limits.subgroup_size == 8);
  EXPECT(limits.max_workgroup_storage_bytes == 32768 && limits.max_workgroup_size.z == 1024);
  loomc_target_profile_release(profile);
  EXPECT_OK(loomc_target_profile_create_spirv_vulkaninfo(
      kit->environment, source, &(loomc_spirv_vulkaninfo_profile_options_t){.device_index = 1},
      SYSTEM, &profile, &result));
  EXPECT_ERROR("TARGET/PROFILE_CHOICE", result);
  loomc_source_release(source);
}

int main(void) {
  Kit kit;
  loomc_target_profile_t *empty;
  loomc_result_t *result;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  EXPECT_OK(loomc_target_profile_create_spirv(kit.environment, NULL, SYSTEM, &empty, &result));
  EXPECT_SUCCESS(result);
  test_empty(empty);
  test_preset(create(&kit, (Facts){.preset = BDA}));
  test_preset(named(&kit, "spirv:vulkan1.3+bda"));
  test_lists(&kit);
  test_refinement(&kit);
  test_order(empty);
  test_refusals(&kit, empty);
  test_matrix_rows(&kit);
  test_vector_rows(&kit);
  test_implication(&kit);
  test_vulkaninfo(&kit);
  close_kit(&kit);
  loomc_target_profile_release(empty);
}
