// import_vulkan.c: reads Vulkan Profiles JSON, which is also what `vulkaninfo --json` writes, and
// the plain list of structs that it wrote before 2022.
//
// Vulkan repeats a field in an extension's struct and in a version's, so fields are found by name
// alone. A profile may state one several times as it tightens its demands, and the strongest holds.
#include <string.h>

#include "target/import.h"
#include "target/target_env.h"

// To blocks and to other profiles, from all that one profile reaches.
enum { MAX_REFERENCES = 1024 };

typedef enum Rule {
  GREATEST,  // of the values stated
  LEAST,
  TRIPLE,     // x, y and z, for three limits in a row
  MEASURED,   // counts only in the dump of a device: in a list of demands it is a mere bound
  ALSO,       // the feature of an earlier row needs this too
  UNLESS_NO,  // likewise, but takes silence for yes
} Rule;

typedef struct Field {
  char name[40];
  uint8_t fact, rule;
} Field;

#define FEATURE(name, id) \
  { #name, FEATURE_##id, GREATEST }

static const Field FIELDS[] = {
    FEATURE(bufferDeviceAddress, PHYSICAL_STORAGE_BUFFER),
    {"shaderInt64", FEATURE_PHYSICAL_STORAGE_BUFFER, UNLESS_NO},
    {"vulkanMemoryModel", FEATURE_PHYSICAL_STORAGE_BUFFER, UNLESS_NO},
    FEATURE(shaderFloat16, FLOAT16),
    FEATURE(shaderFloat64, FLOAT64),
    FEATURE(shaderInt8, INT8),
    FEATURE(shaderInt16, INT16),
    FEATURE(shaderInt64, INT64),
    FEATURE(storageBuffer8BitAccess, STORAGE_BUFFER_8BIT_ACCESS),
    FEATURE(storageBuffer16BitAccess, STORAGE_BUFFER_16BIT_ACCESS),
    FEATURE(cooperativeVector, COOPERATIVE_VECTOR_NV),
    FEATURE(cooperativeVectorTraining, COOPERATIVE_VECTOR_TRAINING_NV),
    FEATURE(cooperativeMatrix, COOPERATIVE_MATRIX_KHR),
    FEATURE(shaderBFloat16Type, BFLOAT16_TYPE_KHR),
    FEATURE(shaderBFloat16DotProduct, BFLOAT16_DOT_PRODUCT_KHR),
    FEATURE(shaderBFloat16CooperativeMatrix, BFLOAT16_COOPERATIVE_MATRIX_KHR),
    FEATURE(vulkanMemoryModelDeviceScope, VULKAN_MEMORY_MODEL_DEVICE_SCOPE),
    FEATURE(shaderBufferInt64Atomics, STORAGE_BUFFER_INT64_ATOMICS),
    FEATURE(shaderSharedInt64Atomics, WORKGROUP_INT64_ATOMICS),
    FEATURE(shaderBufferFloat16Atomics, STORAGE_BUFFER_FLOAT16_ATOMICS),
    FEATURE(shaderSharedFloat16Atomics, WORKGROUP_FLOAT16_ATOMICS),
    FEATURE(shaderBufferFloat16AtomicAdd, STORAGE_BUFFER_FLOAT16_ATOMIC_ADD),
    FEATURE(shaderSharedFloat16AtomicAdd, WORKGROUP_FLOAT16_ATOMIC_ADD),
    FEATURE(shaderBufferFloat32Atomics, STORAGE_BUFFER_FLOAT32_ATOMICS),
    FEATURE(shaderSharedFloat32Atomics, WORKGROUP_FLOAT32_ATOMICS),
    FEATURE(shaderBufferFloat32AtomicAdd, STORAGE_BUFFER_FLOAT32_ATOMIC_ADD),
    FEATURE(shaderSharedFloat32AtomicAdd, WORKGROUP_FLOAT32_ATOMIC_ADD),
    FEATURE(shaderBufferFloat64Atomics, STORAGE_BUFFER_FLOAT64_ATOMICS),
    FEATURE(shaderSharedFloat64Atomics, WORKGROUP_FLOAT64_ATOMICS),
    FEATURE(shaderBufferFloat64AtomicAdd, STORAGE_BUFFER_FLOAT64_ATOMIC_ADD),
    FEATURE(shaderSharedFloat64AtomicAdd, WORKGROUP_FLOAT64_ATOMIC_ADD),
    FEATURE(shaderDenormPreserveFloat32, FLOAT32_DENORM_PRESERVE),
    FEATURE(shaderDenormPreserveFloat16, FLOAT16_64_DENORM_PRESERVE),
    {"shaderDenormPreserveFloat64", FEATURE_FLOAT16_64_DENORM_PRESERVE, ALSO},
    FEATURE(shaderRoundingModeRTEFloat32, FLOAT32_ROUNDING_RTE),
    FEATURE(shaderRoundingModeRTEFloat16, FLOAT16_64_ROUNDING_RTE),
    {"shaderRoundingModeRTEFloat64", FEATURE_FLOAT16_64_ROUNDING_RTE, ALSO},
    FEATURE(shaderSignedZeroInfNanPreserveFloat16, FLOAT16_SIGNED_ZERO_INF_NAN_PRESERVE),
    FEATURE(shaderSignedZeroInfNanPreserveFloat32, FLOAT32_SIGNED_ZERO_INF_NAN_PRESERVE),
    FEATURE(shaderSignedZeroInfNanPreserveFloat64, FLOAT64_SIGNED_ZERO_INF_NAN_PRESERVE),
    FEATURE(shaderSubgroupExtendedTypes, SUBGROUP_EXTENDED_TYPES),
    FEATURE(shaderIntegerDotProduct, INTEGER_DOT_PRODUCT),
    FEATURE(shaderIntegerDotProduct, INTEGER_DOT_PRODUCT_INPUT_ALL),
    FEATURE(shaderIntegerDotProduct, INTEGER_DOT_PRODUCT_INPUT4X8_BIT),
    FEATURE(shaderIntegerDotProduct, INTEGER_DOT_PRODUCT_INPUT4X8_BIT_PACKED),
    FEATURE(shaderFmaFloat16, FMA_FLOAT16),
    FEATURE(shaderFmaFloat32, FMA_FLOAT32),
    FEATURE(shaderFmaFloat64, FMA_FLOAT64),
    {"maxComputeWorkGroupSize", LIMIT_MAX_WORKGROUP_SIZE_X, TRIPLE},
    {"maxComputeWorkGroupCount", LIMIT_MAX_WORKGROUP_COUNT_X, TRIPLE},
    {"maxComputeWorkGroupInvocations", LIMIT_MAX_FLAT_WORKGROUP_SIZE, GREATEST},
    {"maxComputeSharedMemorySize", LIMIT_MAX_WORKGROUP_STORAGE_BYTES, GREATEST},
    {"maxComputeWorkgroupSubgroups", LIMIT_MAX_WORKGROUP_SUBGROUP_COUNT, GREATEST},
    {"maxPerStageDescriptorStorageBuffers", LIMIT_MAX_STORAGE_BUFFERS, GREATEST},
    {"maxPerStageDescriptorUniformBuffers", LIMIT_MAX_UNIFORM_BUFFERS, GREATEST},
    {"maxStorageBufferRange", LIMIT_MAX_STORAGE_BUFFER_BYTES, GREATEST},
    {"maxUniformBufferRange", LIMIT_MAX_UNIFORM_BUFFER_BYTES, GREATEST},
    {"maxPushConstantsSize", LIMIT_MAX_PUSH_CONSTANT_BYTES, GREATEST},
    {"minStorageBufferOffsetAlignment", LIMIT_STORAGE_BUFFER_ALIGNMENT, LEAST},
    {"minUniformBufferOffsetAlignment", LIMIT_UNIFORM_BUFFER_ALIGNMENT, LEAST},
    {"subgroupSize", LIMIT_DEFAULT_SUBGROUP_SIZE, MEASURED},
    {"minSubgroupSize", LIMIT_MIN_SUBGROUP_SIZE, MEASURED},
    {"maxSubgroupSize", LIMIT_MAX_SUBGROUP_SIZE, MEASURED},
    {"vendorID", FACT_VENDOR_ID, MEASURED},
    {"deviceID", FACT_DEVICE_ID, MEASURED},
};

// In the order of the bits of VkSubgroupFeatureFlags.
static const Field SUBGROUP_OPERATIONS[] = {
    FEATURE(BASIC_BIT, GROUP_NON_UNIFORM),
    FEATURE(VOTE_BIT, GROUP_NON_UNIFORM_VOTE),
    FEATURE(ARITHMETIC_BIT, GROUP_NON_UNIFORM_ARITHMETIC),
    FEATURE(BALLOT_BIT, GROUP_NON_UNIFORM_BALLOT),
    FEATURE(SHUFFLE_BIT, GROUP_NON_UNIFORM_SHUFFLE),
    FEATURE(SHUFFLE_RELATIVE_BIT, GROUP_NON_UNIFORM_SHUFFLE_RELATIVE),
    FEATURE(CLUSTERED_BIT, GROUP_NON_UNIFORM_CLUSTERED),
};

// Structs whose fields have the names of those that we want, but another meaning.
static const char *const NAMESAKES[] = {"CooperativeMatrixFeaturesNV",
                                        "BufferDeviceAddressFeaturesEXT", "LayeredApi"};

typedef struct Finding {
  DeviceFact fact;
  Span span;
} Finding;

typedef struct Vulkan {
  Survey *survey;
  const Json *root;
  Finding findings[FACT_COUNT];
  Finding conditions[COUNT_OF(FIELDS)];  // for the rows of ALSO and UNLESS_NO
  bool is_dump, lists_matrices;
  Table visited;  // blocks and profiles, by position
  uint32_t references;
} Vulkan;

static const char *after(const char *string, const char *prefix) {
  return string && !strncmp(string, prefix, strlen(prefix)) ? string + strlen(prefix) : NULL;
}

// Whether a feature is there goes by `value` until state_findings().
static void note(Vulkan *v, Finding *finding, Rule rule, const Json *json, const char *field,
                 uint64_t value) {
  uint64_t old = finding->fact.value;
  if (finding->fact.state && (rule == LEAST ? value >= old : value <= old)) return;
  *finding =
      (Finding){{KNOWN_TRUE, format_string(v->survey->log->arena, "vulkaninfo:%s", field), value},
                json->span};
}

static void read_triple(Vulkan *v, const Json *json, FactId first) {
  uint32_t count = 0;
  EACH_JSON (item, json) count++;
  if (json->kind != JSON_ARRAY || count != 3) {
    bad_field(v->survey, json, json->key, "an array of three numbers");
    return;
  }
  uint32_t axis = 0;
  EACH_JSON (item, json) {
    const char *field = format_string(v->survey->log->arena, "%s[%u]", json->key, axis);
    uint64_t value;
    if (read_unsigned(v->survey, item, field, &value))
      note(v, &v->findings[first + axis], GREATEST, item, field, value);
    axis++;
  }
}

static void read_field(Vulkan *v, const Json *json, const Field *field) {
  uint64_t value;
  if (field->rule == TRIPLE) {
    read_triple(v, json, field->fact);
    return;
  }
  if (field->fact >= FIRST_LIMIT) {
    if (!read_unsigned(v->survey, json, json->key, &value)) return;
  } else if (json->kind == JSON_NUMBER && !json->text[1] && *json->text <= '1') {
    value = *json->text == '1';
  } else if (expect_json(v->survey, json, json->key, JSON_BOOL)) {
    value = *json->text == 't';
  } else {
    return;
  }
  // Drivers leave 0 in the limits of what they lack.
  if (!value && field->fact >= FIRST_LIMIT && field->fact < FIRST_OTHER_FACT) return;
  Finding *finding =
      field->rule >= ALSO ? &v->conditions[field - FIELDS] : &v->findings[field->fact];
  note(v, finding, field->rule, json, json->key, value);
}

static void read_subgroup_operations(Vulkan *v, const Json *json) {
  uint64_t bits = 0;
  if (json->kind != JSON_ARRAY && !read_unsigned(v->survey, json, json->key, &bits)) return;
  for (uint32_t i = 0; i < COUNT_OF(SUBGROUP_OPERATIONS); i++) {
    EACH_JSON (item, json) {
      if (!expect_json(v->survey, item, json->key, JSON_STRING)) return;
      const char *name = after(item->text, "VK_SUBGROUP_FEATURE_");
      if (name && !strcmp(name, SUBGROUP_OPERATIONS[i].name)) bits |= 1U << i;
    }
    note(v, &v->findings[SUBGROUP_OPERATIONS[i].fact], GREATEST, json, json->key, bits >> i & 1);
  }
}

static void read_api_version(Vulkan *v, const Json *json) {
  uint32_t minor;
  uint64_t packed;
  if (json->kind != JSON_NUMBER) {
    if (!read_minor_version(v->survey, json, &minor)) return;
  } else if (read_unsigned(v->survey, json, json->key, &packed)) {
    minor = packed >> 22 > 1 ? 3 : packed >> 12 & 1023;
  } else {
    return;
  }
  uint32_t version = SPIRV_VERSION_1(minor > 2 ? 6 : minor ? 2 * minor + 1 : 0);
  note(v, &v->findings[FACT_MAX_SPIRV_VERSION], GREATEST, json, json->key, version);
  // Vulkan 1.0 takes too old a SPIR-V for our shaders.
  note(v, &v->findings[FEATURE_VULKAN_SHADER], GREATEST, json, json->key, minor > 0);
}

static void read_device_type(Vulkan *v, const Json *json) {
  static const char WORDS[] = "OTHER INTEGRATED_GPU DISCRETE_GPU VIRTUAL_GPU CPU";
  const char *suffix = after(json->text, "VK_PHYSICAL_DEVICE_TYPE_");
  Json word = *json;
  if (suffix) word.text = suffix;
  uint32_t type;
  if (json->kind == JSON_NUMBER && !json->text[1] && *json->text <= '4') {
    type = (uint32_t)(*json->text - '0');
  } else if (!read_word(v->survey, &word, json->key, WORDS, &type)) {
    return;
  }
  note(v, &v->findings[FACT_DEVICE_TYPE], GREATEST, json, json->key, type);
}

// ---- Cooperative matrices ----

// The position among `words` of a name such as VK_SCOPE_DEVICE_KHR, whose prefix and suffix do not
// count. False for another name, which a later Vulkan may add.
static bool read_enum(const Json *json, const char *prefix, const char *words, uint32_t *out) {
  const char *name = after(json->text, prefix);
  int position = name ? find_word(words, (Slice){name, (uint32_t)strcspn(name, "_")}) : -1;
  *out = (uint32_t)position;
  return position >= 0;
}

// Of a VkCooperativeMatrixPropertiesKHR. False if it is of no use to us.
static bool read_matrix_field(Vulkan *v, const Json *json, uint32_t field, CooperativeRow *row) {
  // In the order of VkComponentTypeKHR, with bfloat16 moved up.
  static const uint8_t scalars[] = {ROW_F16, ROW_F32, ROW_F64, ROW_S8,  ROW_S16, ROW_S32,
                                    ROW_S64, ROW_U8,  ROW_U16, ROW_U32, ROW_U64, ROW_BF16};
  static const uint8_t needs[ROW_U64 + 1] = {[ROW_F16] = FEATURE_FLOAT16,
                                             [ROW_F64] = FEATURE_FLOAT64,
                                             [ROW_S8] = FEATURE_INT8,
                                             [ROW_S16] = FEATURE_INT16,
                                             [ROW_BF16] = FEATURE_BFLOAT16_COOPERATIVE_MATRIX_KHR};
  enum { VK_BFLOAT16 = 1000141000 };
  uint64_t number = 0;
  uint32_t word = 0;
  if (field < ROW_LHS || json->kind != JSON_STRING) {
    if (!read_unsigned(v->survey, json, json->key, &number)) return false;
  } else if (field == ROW_SCOPE
                 ? read_enum(json, "VK_SCOPE_", "- DEVICE WORKGROUP SUBGROUP", &word)
                 : read_enum(json, "VK_COMPONENT_TYPE_",
                             "FLOAT16 FLOAT32 FLOAT64 SINT8 SINT16 SINT32 SINT64 UINT8 UINT16 "
                             "UINT32 UINT64 BFLOAT16",
                             &word)) {
    number = word;
  } else {
    return false;
  }
  if (field >= ROW_LHS && field < ROW_SCOPE) {
    if (number == VK_BFLOAT16) number = COUNT_OF(scalars) - 1;
    if (number >= COUNT_OF(scalars)) return false;
    number = scalars[number];
    if (needs[number]) row->features |= FEATURE_BIT(needs[number]);
    if (number >= ROW_S8 && number <= ROW_S64) row->fields[ROW_OPERANDS] |= 1U << (field - ROW_LHS);
  }
  row->fields[field] = (uint32_t)number;
  return field_accepts(&ROW_FIELDS[MATRIX_ROW][field], number);
}

static void read_matrix_rows(Vulkan *v, const Json *list) {
  static const char *const keys[] = {"MSize", "NSize", "KSize",      "AType",
                                     "BType", "CType", "ResultType", "scope"};
  if (!expect_json(v->survey, list, list->key, JSON_ARRAY)) return;
  v->lists_matrices = true;
  EACH_JSON (json, list) {
    CooperativeRow row = {MATRIX_ROW,
                          KNOWN_TRUE,
                          "vulkan.cooperative_matrix",
                          "vulkaninfo:VkCooperativeMatrixPropertiesKHR",
                          FEATURE_BIT(FEATURE_COOPERATIVE_MATRIX_KHR),
                          {[ROW_LAYOUTS] = ROW_BOTH_MAJORS, ROW_ANYWHERE}};
    const Json *saturates = json_member(json, "saturatingAccumulation");
    if (saturates && saturates->text && (*saturates->text == 't' || *saturates->text == '1'))
      row.fields[ROW_OPERANDS] = ROW_SATURATING;
    bool is_usable = true;
    for (uint32_t i = 0; i < COUNT_OF(keys) && is_usable; i++) {
      const Json *field = json_member(json, keys[i]);
      is_usable = field ? read_matrix_field(v, field, i, &row)
                        : bad_field(v->survey, json, keys[i], "in each row");
    }
    if (is_usable) state_row(v->survey, row, json->span);
  }
}

// A device that lists its rows has no others.
static void deny_unlisted_rows(Vulkan *v) {
  for (uint32_t i = 0; v->lists_matrices && built_in_matrix_row(i); i++) {
    CooperativeRow row = *built_in_matrix_row(i);
    row.state = KNOWN_FALSE;
    row.provenance = "vulkaninfo:VkCooperativeMatrixPropertiesKHR";
    for (uint32_t k = 0; k < v->survey->rows.count; k++) {
      if (rows_match(&row, &v->survey->rows.at[k])) row.state = NOT_KNOWN;
    }
    state_row(v->survey, row, v->root->span);
  }
}

// ---- Blocks and profiles ----

static bool holds_fields(const char *key) {
  const char *name = after(key, "VkPhysicalDevice");
  for (size_t i = 0; i < COUNT_OF(NAMESAKES); i++) {
    if (after(name, NAMESAKES[i])) return false;
  }
  return name || !strcmp(key, "features") || !strcmp(key, "properties") || !strcmp(key, "limits");
}

static void read_block(Vulkan *v, const Json *block, const char *name) {
  if (!expect_json(v->survey, block, name, JSON_OBJECT)) return;
  EACH_JSON (json, block) {
    const char *key = json->key;
    if (holds_fields(key)) read_block(v, json, key);
    if (!strcmp(key, "apiVersion")) read_api_version(v, json);
    if (!strcmp(key, "VkCooperativeMatrixPropertiesKHR")) read_matrix_rows(v, json);
    if (!strcmp(key, "deviceType")) read_device_type(v, json);
    if (!strcmp(key, "supportedOperations") || !strcmp(key, "subgroupSupportedOperations"))
      read_subgroup_operations(v, json);
    if (!strcmp(key, "deviceName") && expect_json(v->survey, json, key, JSON_STRING)) {
      state_identifier(v->survey, json->text);
      v->is_dump = true;
    }
    for (const Field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++) {
      if (!strcmp(key, field->name)) read_field(v, json, field);
    }
  }
}

// The member of the root's `group` that `name` refers to, unless it has been read already.
static const Json *follow(Vulkan *v, const char *group, const Json *name) {
  if (v->survey->log->error_count || !expect_json(v->survey, name, group, JSON_STRING)) return NULL;
  const Json *json = json_member(json_member(v->root, group), name->text);
  if (++v->references > MAX_REFERENCES) {
    bad_field(v->survey, name, group, "a shorter list");
  } else if (!json && !strcmp(group, "profiles")) {
    report_warning(v->survey->log, name->span, "TARGET/PROFILE_ELSEWHERE",
                   "the profile '%.100s' is not in this file, so its demands do not count",
                   name->text);
  } else if (!json) {
    bad_field(v->survey, name, group, "a name that this file defines");
  } else if (!table_get(&v->visited, json->span.start)) {
    table_set(v->survey->log->arena, &v->visited, json->span.start, 1);
    return json;
  }
  return NULL;
}

// A list within `capabilities` holds alternatives, so none of them is certain.
static void read_profile(Vulkan *v, const Json *profile) {
  if (!expect_json(v->survey, profile, "profile", JSON_OBJECT)) return;
  EACH_JSON (json, profile) {
    bool names_blocks = !strcmp(json->key, "capabilities");
    if (!strcmp(json->key, "api-version")) read_api_version(v, json);
    if (!names_blocks && strcmp(json->key, "profiles") != 0) continue;
    if (!expect_json(v->survey, json, json->key, JSON_ARRAY)) return;
    EACH_JSON (name, json) {
      const Json *named = name->kind == JSON_ARRAY ? NULL : follow(v, json->key, name);
      if (!named) continue;
      names_blocks ? read_block(v, named, named->key) : read_profile(v, named);
    }
  }
}

static const Json *choose_profile(Vulkan *v, const Json *profiles, const char *name) {
  if (profiles && !expect_json(v->survey, profiles, "profiles", JSON_OBJECT)) return NULL;
  const Json *first = profiles ? profiles->items : NULL;
  const Json *chosen = *name ? json_member(profiles, name) : first && !first->next ? first : NULL;
  if (chosen) return chosen;
  Text names = {.arena = v->survey->log->arena};
  EACH_JSON (json, profiles) {
    if (names.count < 400) text_format(&names, "%s%.100s", names.count ? ", " : "", json->key);
  }
  report_error(v->survey->log, (profiles ? profiles : v->root)->span, "TARGET/PROFILE_CHOICE",
               "%s%s%s; the file's profiles are: %s", *name ? "there is no profile '" : "",
               *name ? name : "name the profile to take", *name ? "'" : "",
               first ? text_string(&names) : "none");
  return NULL;
}

static const Json *choose_device(Vulkan *v, const Json *root, uint32_t index) {
  const Json *devices = json_member(root, "devices");
  if (devices && !expect_json(v->survey, devices, "devices", JSON_ARRAY)) return NULL;
  if (!devices && !index) return root;
  uint32_t count = !devices;
  EACH_JSON (json, devices) {
    if (count++ == index) return json;
  }
  report_error(v->survey->log, root->span, "TARGET/PROFILE_CHOICE",
               "there is no device %u, since the file has %u", index, count);
  return NULL;
}

static void apply_conditions(Vulkan *v) {
  for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
    Finding *finding = &v->findings[FIELDS[i].fact];
    DeviceFact condition = v->conditions[i].fact;
    if (FIELDS[i].rule == MEASURED && !v->is_dump) *finding = (Finding){0};
    if (FIELDS[i].rule < ALSO || !finding->fact.value || condition.value) continue;
    if (condition.state || FIELDS[i].rule == ALSO) *finding = v->conditions[i];
  }
}

// The size that a device reports is only its default, unless it has no range to choose from.
static void find_fixed_subgroup_size(Finding *findings) {
  uint64_t size = findings[LIMIT_DEFAULT_SUBGROUP_SIZE].fact.value;
  for (FactId id = LIMIT_MIN_SUBGROUP_SIZE; id <= LIMIT_MAX_SUBGROUP_SIZE; id++) {
    if (findings[id].fact.state && findings[id].fact.value != size) return;
  }
  findings[LIMIT_SUBGROUP_SIZE] = findings[LIMIT_DEFAULT_SUBGROUP_SIZE];
}

// A driver may offer a feature without what we hold to be its prerequisite. It is then of no use.
static void state_findings(Vulkan *v) {
  for (FactId id = 1; id < FACT_COUNT; id++) {
    Finding *finding = &v->findings[id];
    for (FactId below = 1; id < FIRST_LIMIT && below < id && finding->fact.value; below++) {
      if (feature_prerequisites(id) & FEATURE_BIT(below) && !v->findings[below].fact.value)
        *finding = v->findings[below];
    }
    DeviceFact fact = finding->fact;
    if (id < FIRST_LIMIT && fact.state && !fact.value) fact.state = KNOWN_FALSE;
    state_fact(v->survey, id, fact, finding->span);
  }
}

bool is_vulkan_profile(const Json *root) {
  return json_member(root, "capabilities") || json_member(root, "profiles") ||
         json_member(root, "devices") || json_member(root, "VkPhysicalDeviceProperties");
}

void read_vulkan_profile(Survey *survey, const Json *root, ImportChoice choice) {
  Vulkan *v = arena_new(survey->log->arena, Vulkan);
  v->survey = survey;
  v->root = root = choose_device(v, root, choice.device_index);
  if (!root) return;
  const char *name = choice.profile_name ? choice.profile_name : "";
  const Json *profiles = json_member(root, "profiles");
  const Json *device = json_member(json_member(root, "capabilities"), "device");
  v->is_dump = device || !profiles;
  if (profiles || *name) {
    const Json *profile = choose_profile(v, profiles, name);
    if (profile) state_identifier(survey, profile->key);
    read_profile(v, profile);
  } else {
    read_block(v, device ? device : root, "device");
  }
  if (survey->log->error_count) return;
  if (!v->findings[FEATURE_VULKAN_SHADER].fact.state) {
    report_error(survey->log, root->span, "TARGET/PROFILE_FIELD",
                 "neither \"apiVersion\" nor \"api-version\" is here, so this is no Vulkan device");
    return;
  }
  apply_conditions(v);
  find_fixed_subgroup_size(v->findings);
  state_findings(v);
  deny_unlisted_rows(v);
}
