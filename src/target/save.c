// save.c: a profile in its saved form, and the summary of what follows from it.
// web/compiler/profile.ts declares both shapes.
#include "target/save.h"

#include "target/import.h"
#include "target/target_env.h"

// JavaScript's numbers are exact up to here.
#define LARGEST_JSON_NUMBER ((uint64_t)1 << 53)

static void write_word(Text *json, const char *key, const char *words, uint32_t position) {
  Slice word = word_at(words, position);
  json_key(json, key);
  text_quote(json, word.at, word.count);
}

static void write_version(Text *json, const char *key, uint32_t version) {
  json_key(json, key);
  text_format(json, "\"%u.%u\"", version >> 16, version >> 8 & 255);
}

static void write_state(Text *json, const char *key, Knowledge state) {
  json_key(json, key);
  text_put(json, state == KNOWN_TRUE ? "true" : "false");
}

static void write_fact(Text *json, FactId id, DeviceFact fact) {
  const char *name = fact_name(id);
  uint32_t minor = fact.value >> 8 & 255;
  if (id < FIRST_LIMIT || fact.state == KNOWN_FALSE) {
    write_state(json, name, fact.state);
  } else if (id == FACT_MAX_SPIRV_VERSION && minor < 10 && fact.value == SPIRV_VERSION_1(minor)) {
    write_version(json, name, (uint32_t)fact.value);
  } else if (id == FACT_DEVICE_TYPE) {
    write_word(json, name, DEVICE_TYPE_WORDS, (uint32_t)fact.value);
  } else {
    const char *quote = fact.value > LARGEST_JSON_NUMBER ? "\"" : "";
    json_key(json, name);
    text_format(json, "%s%llu%s", quote, (unsigned long long)fact.value, quote);
  }
}

static void write_facts(Text *json, const char *key, const Device *device, FactId first,
                        FactId end) {
  json_open(json, key, '{');
  for (FactId id = first; id < end; id++) {
    if (device->facts[id].state) write_fact(json, id, device->facts[id]);
  }
  text_byte(json, '}');
}

static void write_row_field(Text *json, const RowField *field, uint32_t value) {
  if (!field->words) {
    json_integer(json, field->key, value);
  } else if (!field->is_set) {
    write_word(json, field->key, field->words, value);
  } else {
    json_open(json, field->key, '[');
    for (uint32_t bit = 0; value >> bit; bit++) {
      if (value >> bit & 1) write_word(json, NULL, field->words, bit);
    }
    text_byte(json, ']');
  }
}

static void write_row(Text *json, const CooperativeRow *row) {
  json_open(json, NULL, '{');
  json_string(json, "name", row->name);
  write_state(json, "available", row->state);
  json_string(json, "provenance", row->provenance);
  json_open(json, "features", '[');
  for (FactId id = 1; id < FIRST_LIMIT; id++) {
    if (row->features & FEATURE_BIT(id)) json_string(json, NULL, fact_name(id));
  }
  text_byte(json, ']');
  for (uint32_t i = 0; i < MAX_ROW_FIELDS && ROW_FIELDS[row->kind][i].key; i++)
    write_row_field(json, &ROW_FIELDS[row->kind][i], row->fields[i]);
  text_byte(json, '}');
}

void write_saved_profile(Text *json, const Device *device) {
  json_integer(json, "version", SAVED_PROFILE_VERSION);
  json_string(json, "identifier", device->identifier);
  write_facts(json, "features", device, 1, FIRST_LIMIT);
  write_facts(json, "limits", device, FIRST_LIMIT, FIRST_OTHER_FACT);
  write_facts(json, "environment", device, FIRST_OTHER_FACT, FACT_COUNT);
  for (RowKind kind = 0; kind < ROW_KIND_COUNT; kind++) {
    json_open(json, ROW_LIST_KEYS[kind], '[');
    for (uint32_t i = 0; i < device->row_count; i++) {
      if (device->rows[i].kind == kind) write_row(json, &device->rows[i]);
    }
    text_byte(json, ']');
  }
  json_open(json, "provenance", '{');
  for (FactId id = 1; id < FACT_COUNT; id++) {
    if (device->facts[id].state) json_string(json, fact_name(id), device->facts[id].provenance);
  }
  text_byte(json, '}');
}

static void write_grants(Text *json, const char *key, const Grants *grants) {
  static const char *const KEYS[] = {"capabilities", "opcodes", "storageClasses", "decorations"};
  json_open(json, key, '{');
  json_open(json, "extensions", '[');
  for (uint32_t i = 0; i < grants->extension_count; i++)
    json_string(json, NULL, grants->extensions[i]);
  for (GrantKind kind = 0; kind < GRANT_KIND_COUNT; kind++) {
    text_byte(json, ']');
    json_open(json, KEYS[kind], '[');
    for (uint32_t i = 0; i < grants->counts[kind]; i++)
      json_integer(json, NULL, grants->numbers[kind][i]);
  }
  text_put(json, "]}");
}

void write_profile_summary(Text *json, const Device *device) {
  write_version(json, "version", device_spirv_version(device));
  write_version(json, "minimumVersion", minimum_spirv_version(device_features(device)));
  Grants grants;
  list_grants(device, &grants);
  json_integer(json, "addressingModel", grants.addressing_model);
  json_integer(json, "memoryModel", grants.memory_model);
  write_grants(json, "declared", &grants);
  list_allowed(device, &grants);
  write_grants(json, "allowed", &grants);
  for (RowKind kind = 0; kind < ROW_KIND_COUNT; kind++) {
    json_open(json, ROW_LIST_KEYS[kind], '[');
    uint32_t cursor = 0;
    for (const CooperativeRow *row; (row = next_row(device, kind, &cursor));) write_row(json, row);
    text_byte(json, ']');
  }
}
