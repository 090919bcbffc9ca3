// import_saved.c: reads our own format, which docs/profiles.md describes.
#include <string.h>

#include "target/import.h"
#include "target/target_env.h"

typedef struct Saved {
  Survey *survey;
  const char *provenances[FACT_COUNT];
  const char *file_name;  // the provenance of whatever has no other
} Saved;

static void unknown_field(Saved *saved, const Json *json, const char *name, const char *parent) {
  report_error(saved->survey->log, json->span, "TARGET/PROFILE_FIELD",
               "unknown field \"%.60s\" in %s", name, parent);
}

// Among the facts from `first` up to `end`.
static FactId find_fact(Saved *saved, const Json *json, const Json *parent, FactId first,
                        FactId end) {
  const char *name = json->key ? json->key : json->text ? json->text : "";
  for (FactId id = first; id < end; id++) {
    if (!strcmp(fact_name(id), name)) return id;
  }
  unknown_field(saved, json, name, parent->key);
  return NO_FACT;
}

static const char *read_string(Saved *saved, const Json *json) {
  return expect_json(saved->survey, json, json->key, JSON_STRING) ? json->text : NULL;
}

static bool read_state(Saved *saved, const Json *json, Knowledge *out) {
  if (!expect_json(saved->survey, json, json->key, JSON_BOOL)) return false;
  *out = *json->text == 't' ? KNOWN_TRUE : KNOWN_FALSE;
  return true;
}

static bool read_value(Saved *saved, const Json *json, FactId id, DeviceFact *fact) {
  Survey *survey = saved->survey;
  if (id < FIRST_LIMIT || (json->kind == JSON_BOOL && *json->text == 'f'))
    return read_state(saved, json, &fact->state);
  uint32_t small = 0;
  if (id == FACT_MAX_SPIRV_VERSION && (json->kind != JSON_NUMBER || strchr(json->text, '.'))) {
    if (!read_minor_version(survey, json, &small)) return false;
    fact->value = SPIRV_VERSION_1(small);
  } else if (id == FACT_DEVICE_TYPE) {
    if (!read_word(survey, json, json->key, DEVICE_TYPE_WORDS, &small)) return false;
    fact->value = small;
  } else {
    return read_unsigned(survey, json, json->key, &fact->value);
  }
  return true;
}

static void read_facts(Saved *saved, const Json *group, FactId first, FactId end) {
  if (!expect_json(saved->survey, group, group->key, JSON_OBJECT)) return;
  EACH_JSON (json, group) {
    FactId id = find_fact(saved, json, group, first, end);
    const char *provenance = saved->provenances[id];
    DeviceFact fact = {KNOWN_TRUE, provenance ? provenance : saved->file_name, 0};
    if (id && json->kind != JSON_NULL && read_value(saved, json, id, &fact))
      state_fact(saved->survey, id, fact, json->span);
  }
}

static void read_provenances(Saved *saved, const Json *group) {
  if (!expect_json(saved->survey, group, "provenance", JSON_OBJECT)) return;
  EACH_JSON (json, group) {
    saved->provenances[find_fact(saved, json, group, 1, FACT_COUNT)] = read_string(saved, json);
  }
}

static void read_row_field(Saved *saved, const Json *json, const RowField *field, uint32_t *out) {
  Survey *survey = saved->survey;
  if (field->is_set) {
    if (!expect_json(survey, json, field->key, JSON_ARRAY)) return;
    EACH_JSON (item, json) {
      uint32_t bit;
      if (read_word(survey, item, field->key, field->words, &bit)) *out |= 1U << bit;
    }
    return;
  }
  uint64_t size = 0;
  if (field->words ? !read_word(survey, json, field->key, field->words, out)
                   : !read_unsigned(survey, json, field->key, &size)) {
    return;
  }
  if (!field_accepts(field, field->words ? *out : size))
    bad_field(survey, json, field->key, field->words ? "known" : "from 1 to 65535");
  if (!field->words) *out = (uint32_t)size;
}

static void read_row_member(Saved *saved, const Json *json, CooperativeRow *row) {
  for (uint32_t i = 0; i < MAX_ROW_FIELDS; i++) {
    const RowField *field = &ROW_FIELDS[row->kind][i];
    if (!field->key || strcmp(field->key, json->key) != 0) continue;
    read_row_field(saved, json, field, &row->fields[i]);
    return;
  }
  if (!strcmp(json->key, "name")) {
    row->name = read_string(saved, json);
  } else if (!strcmp(json->key, "provenance")) {
    row->provenance = read_string(saved, json);
  } else if (!strcmp(json->key, "available")) {
    read_state(saved, json, &row->state);
  } else if (strcmp(json->key, "features") != 0) {
    unknown_field(saved, json, json->key, ROW_LIST_KEYS[row->kind]);
  } else if (expect_json(saved->survey, json, json->key, JSON_ARRAY)) {
    EACH_JSON (item, json)
      row->features |= FEATURE_BIT(find_fact(saved, item, json, 1, FIRST_LIMIT));
  }
}

static void read_rows(Saved *saved, const Json *list, RowKind kind) {
  Survey *survey = saved->survey;
  if (!expect_json(survey, list, list->key, JSON_ARRAY)) return;
  EACH_JSON (json, list) {
    if (survey->log->error_count || !expect_json(survey, json, "row", JSON_OBJECT)) return;
    CooperativeRow row = {.kind = kind, .state = KNOWN_TRUE, .provenance = saved->file_name};
    EACH_JSON (member, json) read_row_member(saved, member, &row);
    for (const RowField *field = ROW_FIELDS[kind]; !field->is_set; field++) {
      if (json_member(json, field->key)) continue;
      report_error(survey->log, json->span, "TARGET/PROFILE_FIELD",
                   "this row lacks the field \"%s\"", field->key);
    }
    if (!survey->log->error_count) state_row(survey, row, json->span);
  }
}

static void read_member(Saved *saved, const Json *json) {
  const char *key = json->key;
  if (!strcmp(key, "features")) {
    read_facts(saved, json, 1, FIRST_LIMIT);
  } else if (!strcmp(key, "limits")) {
    read_facts(saved, json, FIRST_LIMIT, FIRST_OTHER_FACT);
  } else if (!strcmp(key, "environment")) {
    read_facts(saved, json, FIRST_OTHER_FACT, FACT_COUNT);
  } else if (!strcmp(key, ROW_LIST_KEYS[MATRIX_ROW])) {
    read_rows(saved, json, MATRIX_ROW);
  } else if (!strcmp(key, ROW_LIST_KEYS[VECTOR_ROW])) {
    read_rows(saved, json, VECTOR_ROW);
  } else if (!strcmp(key, "identifier")) {
    state_identifier(saved->survey, read_string(saved, json));
  } else if (strcmp(key, "version") != 0 && strcmp(key, "preset") != 0 &&
             strcmp(key, "provenance") != 0) {
    unknown_field(saved, json, key, "the profile");
  }
}

void read_saved_profile(Survey *survey, const Json *root, const char *file_name) {
  Saved saved = {.survey = survey, .file_name = file_name};
  const Json *version = json_member(root, "version");
  uint64_t number = SAVED_PROFILE_VERSION;
  if (version && !read_unsigned(survey, version, "version", &number)) return;
  if (version && number != SAVED_PROFILE_VERSION) {
    bad_field(survey, version, "version", "1, the only one that this compiler reads");
    return;
  }
  const Json *preset = json_member(root, "preset");
  uint32_t choice;
  if (preset && read_word(survey, preset, "preset", "vulkan1.3+bda webgpu", &choice)) {
    if (!survey->device.identifier) state_identifier(survey, preset->text);
    state_device(survey, choice ? &webgpu_preset : &vulkan_bda_preset);
  }
  read_provenances(&saved, json_member(root, "provenance"));
  EACH_JSON (json, root) read_member(&saved, json);
}
