// spirv_profile.c: loomc_spirv_* as a view of a profile's facts.
#include "api/profile/profile.h"
#include "loomc/target/spirv/vulkaninfo.h"
#include "target/target_env.h"

#define FEATURE(id, ...) _Static_assert((int)LOOMC_SPIRV_FEATURE_##id == FEATURE_##id, #id);
#define LIMIT(id, ...) _Static_assert(LOOMC_SPIRV_LIMIT_##id + FIRST_LIMIT - 1 == LIMIT_##id, #id);
#include "target/device.def"

typedef loomc_spirv_cooperative_matrix_row_t MatrixRow;
typedef loomc_spirv_cooperative_vector_row_t VectorRow;

// ---- Public numbers and ours ----

// Each gives NO_FACT for a number that names nothing.
static FactId feature_id(uint32_t feature) { return feature < FIRST_LIMIT ? feature : NO_FACT; }

static FactId limit_id(uint32_t limit) {
  return limit && limit < LOOMC_SPIRV_LIMIT_COUNT ? FIRST_LIMIT + limit - 1 : NO_FACT;
}

static FactId environment_id(uint32_t environment) {
  return environment == LOOMC_SPIRV_ENVIRONMENT_MAX_SPIRV_VERSION ? FACT_MAX_SPIRV_VERSION
                                                                  : NO_FACT;
}

// Rows number the component types without the gap that SPIR-V leaves before the packed ones.
enum {
  PLAIN_COMPONENTS = LOOMC_SPIRV_COMPONENT_TYPE_UNSIGNED_INT64_NV + 1,
  COMPONENT_GAP = LOOMC_SPIRV_COMPONENT_TYPE_SIGNED_INT8_PACKED_NV - PLAIN_COMPONENTS,
};

static uint32_t close_gap(uint32_t type) {
  if (type < PLAIN_COMPONENTS) return type;
  return type < PLAIN_COMPONENTS + COMPONENT_GAP ? UINT32_MAX : type - COMPONENT_GAP;
}

static uint32_t open_gap(uint32_t type) {
  return type < PLAIN_COMPONENTS ? type : type + COMPONENT_GAP;
}

// A row of either kind, whose strings are still the caller's.
typedef struct GivenRow {
  CooperativeRow row;
  loomc_string_view_t name, provenance;
} GivenRow;

// The matrix rows come first.
static GivenRow given_row(const loomc_spirv_profile_options_t *options, size_t index) {
  if (index < options->cooperative_matrix_row_count) {
    const MatrixRow *r = &options->cooperative_matrix_rows[index];
    CooperativeRow row = {MATRIX_ROW, (Knowledge)r->state, .features = r->required_features,
                          .fields = {r->m_size, r->n_size, r->k_size, r->lhs_type, r->rhs_type,
                                     r->accumulator_type, r->result_type, r->scope, r->layout_flags,
                                     r->storage_class_flags, r->operand_flags}};
    return (GivenRow){row, r->name, r->provenance};
  }
  const VectorRow *r =
      &options->cooperative_vector_rows[index - options->cooperative_matrix_row_count];
  CooperativeRow row = {
      VECTOR_ROW, (Knowledge)r->state, .features = r->required_features,
      .fields = {r->m_size, r->k_size, close_gap(r->input_type), close_gap(r->input_interpretation),
                 close_gap(r->matrix_interpretation), close_gap(r->bias_interpretation),
                 close_gap(r->result_type), r->matrix_layout_flags, r->storage_class_flags,
                 r->flags}};
  return (GivenRow){row, r->name, r->provenance};
}

// ---- Making ----

// With no survey, these two only check their arguments.
static loomc_status_t take_fact(Survey *survey, FactId id, loomc_target_fact_state_t state,
                                uint64_t value, loomc_string_view_t provenance) {
  if (!id) return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "a fact's number is out of range");
  REQUIRE((uint32_t)state <= LOOMC_TARGET_FACT_STATE_TRUE && view_is_valid(provenance));
  if (survey) {
    DeviceFact fact = {(Knowledge)state, view_string(survey->log->arena, provenance), value};
    state_fact(survey, id, fact, (Span){0});
  }
  return loomc_ok_status();
}

static loomc_status_t take_row(Survey *survey, GivenRow given) {
  CooperativeRow row = given.row;
  REQUIRE((uint32_t)row.state <= KNOWN_TRUE && !(row.features >> FIRST_LIMIT || row.features & 1));
  REQUIRE(view_is_valid(given.name) && view_is_valid(given.provenance));
  for (uint32_t i = 0; row.state && i < MAX_ROW_FIELDS; i++) {
    const RowField *field = &ROW_FIELDS[row.kind][i];
    if (!field->key || field_accepts(field, row.fields[i])) continue;
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "the row '%.*s' has an invalid %s",
                     VIEW_ARGUMENTS(given.name), field->key);
  }
  if (survey) {
    row.name = view_string(survey->log->arena, given.name);
    row.provenance = view_string(survey->log->arena, given.provenance);
    state_row(survey, row, (Span){0});
  }
  return loomc_ok_status();
}

static loomc_status_t take_facts(Survey *survey, const loomc_spirv_profile_options_t *options) {
  for (size_t i = 0; i < options->feature_fact_count; i++) {
    loomc_spirv_feature_fact_t f = options->feature_facts[i];
    LOOMC_RETURN_IF_ERROR(take_fact(survey, feature_id(f.feature), f.state, 0, f.provenance));
  }
  for (size_t i = 0; i < options->limit_fact_count; i++) {
    loomc_spirv_limit_fact_t f = options->limit_facts[i];
    LOOMC_RETURN_IF_ERROR(take_fact(survey, limit_id(f.limit), f.state, f.value, f.provenance));
  }
  for (size_t i = 0; i < options->environment_fact_count; i++) {
    loomc_spirv_environment_fact_t f = options->environment_facts[i];
    LOOMC_RETURN_IF_ERROR(
        take_fact(survey, environment_id(f.environment), f.state, f.value, f.provenance));
  }
  size_t rows = options->cooperative_matrix_row_count + options->cooperative_vector_row_count;
  for (size_t i = 0; i < rows; i++) LOOMC_RETURN_IF_ERROR(take_row(survey, given_row(options, i)));
  return loomc_ok_status();
}

static void state_options(Survey *survey, const void *data) {
  const loomc_spirv_profile_options_t *options = data;
  if (options->preset) {
    const Device *preset =
        options->preset == LOOMC_SPIRV_PROFILE_PRESET_WEBGPU ? &webgpu_preset : &vulkan_bda_preset;
    if (!survey->device.identifier) state_identifier(survey, preset->identifier);
    state_device(survey, preset);
  }
  loomc_status_free(take_facts(survey, options));
}

static loomc_status_t make_from_options(Recipe recipe, const loomc_spirv_profile_options_t *options,
                                        loomc_allocator_t allocator,
                                        loomc_target_profile_t **out_profile,
                                        loomc_result_t **out_result) {
  loomc_spirv_profile_options_t given = {0};
  READ_OPTIONS(options, SLOT(SPIRV_PROFILE_OPTIONS, given));
  REQUIRE((uint32_t)given.preset <= LOOMC_SPIRV_PROFILE_PRESET_VULKAN_1_3_BDA ||
          given.preset == LOOMC_SPIRV_PROFILE_PRESET_WEBGPU);
  REQUIRE(given.feature_facts || !given.feature_fact_count);
  REQUIRE(given.limit_facts || !given.limit_fact_count);
  REQUIRE(given.environment_facts || !given.environment_fact_count);
  REQUIRE(given.cooperative_matrix_rows || !given.cooperative_matrix_row_count);
  REQUIRE(given.cooperative_vector_rows || !given.cooperative_vector_row_count);
  LOOMC_RETURN_IF_ERROR(take_facts(NULL, &given));
  recipe.options.identifier = given.identifier;
  recipe.state_more = state_options;
  recipe.data = &given;
  return make_profile(&recipe, allocator, out_profile, out_result);
}

static loomc_status_t check_environment(const loomc_target_environment_t *environment) {
  REQUIRE(environment);
  if (spirv_target_in(environment)) return loomc_ok_status();
  return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "no target of the environment writes SPIR-V");
}

loomc_status_t loomc_target_profile_create_spirv(loomc_target_environment_t *target_environment,
                                                 const loomc_spirv_profile_options_t *options,
                                                 loomc_allocator_t allocator,
                                                 loomc_target_profile_t **out_profile,
                                                 loomc_result_t **out_result) {
  CLEAR_OUT(out_profile);
  CLEAR_OUT(out_result);
  LOOMC_RETURN_IF_ERROR(check_environment(target_environment));
  Recipe recipe = {.environment = target_environment};
  return make_from_options(recipe, options, allocator, out_profile, out_result);
}

loomc_status_t loomc_spirv_target_profile_refine(const loomc_target_profile_t *base_profile,
                                                 const loomc_spirv_profile_options_t *options,
                                                 loomc_allocator_t allocator,
                                                 loomc_target_profile_t **out_profile,
                                                 loomc_result_t **out_result) {
  CLEAR_OUT(out_profile);
  CLEAR_OUT(out_result);
  LOOMC_RETURN_IF_ERROR(check_device(base_profile));
  Recipe recipe = {.environment = base_profile->handle.parent,
                   .options.base_profile = base_profile};
  return make_from_options(recipe, options, allocator, out_profile, out_result);
}

loomc_status_t loomc_target_profile_create_spirv_vulkaninfo(
    loomc_target_environment_t *target_environment, const loomc_source_t *source,
    const loomc_spirv_vulkaninfo_profile_options_t *options, loomc_allocator_t allocator,
    loomc_target_profile_t **out_profile, loomc_result_t **out_result) {
  CLEAR_OUT(out_profile);
  CLEAR_OUT(out_result);
  REQUIRE(source);
  LOOMC_RETURN_IF_ERROR(check_environment(target_environment));
  loomc_spirv_vulkaninfo_profile_options_t given = {0};
  READ_OPTIONS(options, SLOT(SPIRV_VULKANINFO_PROFILE_OPTIONS, given));
  Recipe recipe = {.environment = target_environment,
                   .options = {.source = source,
                               .profile_name = given.profile_name,
                               .device_index = given.device_index,
                               .identifier = given.identifier},
                   .only_vulkan = true};
  return make_profile(&recipe, allocator, out_profile, out_result);
}

// ---- Facts ----

static loomc_status_t query(const loomc_target_profile_t *profile, FactId id,
                            loomc_target_fact_state_t *out_state, uint64_t *out_value) {
  LOOMC_RETURN_IF_ERROR(check_device(profile));
  if (!id) return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "the fact's number is out of range");
  *out_state = (loomc_target_fact_state_t)profile->device->facts[id].state;
  *out_value = profile->device->facts[id].value;
  return loomc_ok_status();
}

loomc_status_t loomc_spirv_target_profile_query_feature(const loomc_target_profile_t *profile,
                                                        loomc_spirv_feature_t feature,
                                                        loomc_target_fact_state_t *out_state) {
  REQUIRE(out_state);
  return query(profile, feature_id(feature), out_state, &(uint64_t){0});
}

loomc_status_t loomc_spirv_target_profile_query_limit(const loomc_target_profile_t *profile,
                                                      loomc_spirv_limit_t limit,
                                                      loomc_spirv_limit_value_t *out_value) {
  REQUIRE(out_value);
  return query(profile, limit_id(limit), &out_value->state, &out_value->value);
}

loomc_status_t loomc_spirv_target_profile_query_environment(
    const loomc_target_profile_t *profile, loomc_spirv_environment_t environment,
    loomc_spirv_environment_value_t *out_value) {
  REQUIRE(out_value);
  return query(profile, environment_id(environment), &out_value->state, &out_value->value);
}

// ---- Lists ----

static loomc_status_t read_grants(const loomc_target_profile_t *profile, const void *out,
                                  Grants *grants) {
  REQUIRE(out);
  LOOMC_RETURN_IF_ERROR(check_device(profile));
  list_grants(profile->device, grants);
  return loomc_ok_status();
}

static loomc_status_t check_index(size_t index, size_t count) {
  if (index < count) return loomc_ok_status();
  return status_of(LOOMC_STATUS_OUT_OF_RANGE, "there is no row %zu among %zu", index, count);
}

// Counts the rows, and finds the one at `index` on the way.
static size_t count_rows(const Device *device, RowKind kind, size_t index, CooperativeRow *out) {
  size_t count = 0;
  uint32_t cursor = 0;
  for (const CooperativeRow *row; (row = next_row(device, kind, &cursor)); count++) {
    if (count == index) *out = *row;
  }
  return count;
}

loomc_status_t loomc_spirv_target_profile_query_info(const loomc_target_profile_t *profile,
                                                     loomc_spirv_profile_info_t *out_info) {
  Grants grants = {0};
  CooperativeRow unused;
  LOOMC_RETURN_IF_ERROR(read_grants(profile, out_info, &grants));
  *out_info = (loomc_spirv_profile_info_t){
      .minimum_spirv_version = minimum_spirv_version(device_features(profile->device)),
      .addressing_model = grants.addressing_model,
      .memory_model = grants.memory_model,
      .extension_count = grants.extension_count,
      .capability_count = grants.counts[GRANT_CAPABILITY],
      .opcode_count = grants.counts[GRANT_OPCODE],
      .storage_class_count = grants.counts[GRANT_STORAGE_CLASS],
      .decoration_count = grants.counts[GRANT_DECORATION],
      .cooperative_matrix_row_count = count_rows(profile->device, MATRIX_ROW, 0, &unused),
      .cooperative_vector_row_count = count_rows(profile->device, VECTOR_ROW, 0, &unused),
  };
  return loomc_ok_status();
}

loomc_status_t loomc_spirv_target_profile_extension_at(const loomc_target_profile_t *profile,
                                                       loomc_host_size_t index,
                                                       loomc_string_view_t *out_extension) {
  Grants grants = {0};
  LOOMC_RETURN_IF_ERROR(read_grants(profile, out_extension, &grants));
  LOOMC_RETURN_IF_ERROR(check_index(index, grants.extension_count));
  *out_extension = loomc_make_cstring_view(grants.extensions[index]);
  return loomc_ok_status();
}

static loomc_status_t number_at(const loomc_target_profile_t *profile, GrantKind kind, size_t index,
                                uint32_t *out) {
  Grants grants = {0};
  LOOMC_RETURN_IF_ERROR(read_grants(profile, out, &grants));
  LOOMC_RETURN_IF_ERROR(check_index(index, grants.counts[kind]));
  *out = grants.numbers[kind][index];
  return loomc_ok_status();
}

#define DEFINE_NUMBER_AT(name, kind)                                                          \
  loomc_status_t loomc_spirv_target_profile_##name##_at(                                      \
      const loomc_target_profile_t *profile, loomc_host_size_t index, uint32_t *out_##name) { \
    return number_at(profile, kind, index, out_##name);                                       \
  }

DEFINE_NUMBER_AT(capability, GRANT_CAPABILITY)
DEFINE_NUMBER_AT(opcode, GRANT_OPCODE)
DEFINE_NUMBER_AT(storage_class, GRANT_STORAGE_CLASS)
DEFINE_NUMBER_AT(decoration, GRANT_DECORATION)

static loomc_status_t row_at(const loomc_target_profile_t *profile, RowKind kind, size_t index,
                             CooperativeRow *out) {
  LOOMC_RETURN_IF_ERROR(check_device(profile));
  return check_index(index, count_rows(profile->device, kind, index, out));
}

// The fields that both public structs start with.
#define ROW_HEAD(row)                                                          \
  loomc_make_cstring_view((row).name), (loomc_target_fact_state_t)(row).state, \
      loomc_make_cstring_view((row).provenance), (row).features

loomc_status_t loomc_spirv_target_profile_cooperative_matrix_row_at(
    const loomc_target_profile_t *profile, loomc_host_size_t index, MatrixRow *out_row) {
  REQUIRE(out_row);
  CooperativeRow row = {0};
  LOOMC_RETURN_IF_ERROR(row_at(profile, MATRIX_ROW, index, &row));
  const uint32_t *f = row.fields;
  *out_row =
      (MatrixRow){ROW_HEAD(row), f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], f[10]};
  return loomc_ok_status();
}

loomc_status_t loomc_spirv_target_profile_cooperative_vector_row_at(
    const loomc_target_profile_t *profile, loomc_host_size_t index, VectorRow *out_row) {
  REQUIRE(out_row);
  CooperativeRow row = {0};
  LOOMC_RETURN_IF_ERROR(row_at(profile, VECTOR_ROW, index, &row));
  uint32_t *f = row.fields;
  for (int type = 2; type < 7; type++) f[type] = open_gap(f[type]);
  *out_row = (VectorRow){ROW_HEAD(row), f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9]};
  return loomc_ok_status();
}
