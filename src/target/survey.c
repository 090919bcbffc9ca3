// survey.c: the rules by which facts add up.
#include "target/survey.h"

#include <string.h>

#include "target/target_env.h"

#define CODE "SPIRV/PROFILE"

static const char *keep(Survey *survey, const char *string, const char *otherwise) {
  return string && *string ? arena_copy(survey->arena, string, strlen(string) + 1, 1) : otherwise;
}

static const char *keep_provenance(Survey *survey, const char *provenance) {
  return keep(survey, provenance, "an unnamed source");
}

static const char *describe(const Survey *survey, FactId id) {
  return describe_fact(survey->log->arena, &survey->device, id);
}

void state_identifier(Survey *survey, const char *identifier) {
  survey->device.identifier = keep(survey, identifier, survey->device.identifier);
}

static void check_number(Survey *survey, FactId id) {
  static const uint8_t LIMIT_BITS[] = {
#define LIMIT(id, name, bits) bits,
#include "target/device.def"
  };
  uint64_t value = survey->device.facts[id].value;
  unsigned bits = id < FIRST_OTHER_FACT ? LIMIT_BITS[id - FIRST_LIMIT] : 32;
  unsigned least = id <= FACT_MAX_SPIRV_VERSION;
  if (value >= least && !(value >> bits)) return;
  report_error(survey->log, survey->spans[id], CODE, "%s, but must be from %u to 2^%u - 1",
               describe(survey, id), least, bits);
}

void state_fact(Survey *survey, FactId id, DeviceFact fact, Span span) {
  DeviceFact *slot = &survey->device.facts[id];
  DeviceFact earlier = *slot;
  bool is_number = id >= FIRST_LIMIT && fact.state == KNOWN_TRUE;
  if (!is_number) fact.value = 0;
  if (!fact.state || (fact.state == earlier.state && fact.value == earlier.value)) return;
  const char *claim = earlier.state ? describe(survey, id) : NULL;
  *slot = (DeviceFact){fact.state, keep_provenance(survey, fact.provenance), fact.value};
  if (claim) {
    report_error(survey->log, span.start ? span : survey->spans[id], CODE,
                 "facts contradict each other: %s, and %s", claim, describe(survey, id));
    *slot = earlier;
    return;
  }
  survey->spans[id] = span;
  if (is_number) check_number(survey, id);
}

static bool is_new_row(Survey *survey, const CooperativeRow *row, Span span) {
  for (uint32_t i = 0; i < survey->rows.count; i++) {
    const CooperativeRow *earlier = &survey->rows.at[i];
    if (!rows_match(earlier, row)) continue;
    if (earlier->state == row->state) return false;
    const CooperativeRow *granted = row->state == KNOWN_TRUE ? row : earlier;
    const CooperativeRow *denied = granted == row ? earlier : row;
    report_error(survey->log, span, CODE,
                 "rows contradict each other: '%s' is true (from %s), and '%s' is false (from %s)",
                 granted->name, granted->provenance, denied->name, denied->provenance);
    return false;
  }
  return true;
}

void state_row(Survey *survey, CooperativeRow row, Span span) {
  if (!row.state) return;
  row.name = keep(survey, row.name, "");
  row.provenance = keep_provenance(survey, row.provenance);
  if (!is_new_row(survey, &row, span)) return;
  if (row.state == KNOWN_TRUE && !signs_agree(&row)) {
    report_error(survey->log, span, CODE,
                 "the row '%s' (from %s) must flag as signed exactly those types that are",
                 row.name, row.provenance);
  } else if (survey->rows.count == MAX_ROWS) {
    report_error(survey->log, span, CODE, "a profile holds at most %d cooperative rows", MAX_ROWS);
  } else {
    list_push(survey->arena, survey->rows, row);
  }
}

void state_device(Survey *survey, const Device *device) {
  for (FactId id = 1; id < FACT_COUNT; id++) state_fact(survey, id, device->facts[id], (Span){0});
  for (uint32_t i = 0; i < device->row_count; i++) state_row(survey, device->rows[i], (Span){0});
}

// Prerequisites come before what needs them, so one walk finds all that a denial takes along.
void confine_to_preset(Survey *survey, const Device *preset) {
  DeviceFact *facts = survey->device.facts;
  DeviceFact denials[FIRST_LIMIT] = {0};
  for (FactId id = 1; id < FIRST_LIMIT; id++) {
    for (FactId below = id - 1; below; below--) {
      if (!(feature_prerequisites(id) & FEATURE_BIT(below))) continue;
      if (device_has(&survey->device, id) && denials[below].state) denials[id] = denials[below];
      // A preset that is not of Vulkan names only what it uses.
      if (device_has(preset, id)) state_fact(survey, below, preset->facts[id], (Span){0});
    }
    if (preset->facts[id].state == KNOWN_FALSE) denials[id] = preset->facts[id];
    if (denials[id].state) facts[id] = denials[id];
    state_fact(survey, id, preset->facts[id], (Span){0});
  }
  if (device_limit(preset, FACT_MAX_SPIRV_VERSION, UINT64_MAX) <
      device_limit(&survey->device, FACT_MAX_SPIRV_VERSION, UINT64_MAX)) {
    facts[FACT_MAX_SPIRV_VERSION] = preset->facts[FACT_MAX_SPIRV_VERSION];
  }
}

static void check_feature(Survey *survey, FactId id) {
  const Device *device = &survey->device;
  for (FactId below = 1; below < id; below++) {
    if (!(feature_prerequisites(id) & FEATURE_BIT(below)) || device_has(device, below)) continue;
    report_error(survey->log, survey->spans[id], CODE, "%s, which needs %s, but %s",
                 describe(survey, id), fact_name(below), describe(survey, below));
  }
  uint32_t version = minimum_spirv_version(FEATURE_BIT(id));
  if (version <= device_limit(device, FACT_MAX_SPIRV_VERSION, version)) return;
  report_error(survey->log, survey->spans[id], CODE, "%s, which needs SPIR-V 1.%u, but %s",
               describe(survey, id), version >> 8 & 255, describe(survey, FACT_MAX_SPIRV_VERSION));
}

static void check_order(Survey *survey, FactId low, FactId high) {
  const Device *device = &survey->device;
  if (device_limit(device, low, 0) <= device_limit(device, high, UINT64_MAX)) return;
  report_error(survey->log, survey->spans[low], CODE, "facts contradict each other: %s, and %s",
               describe(survey, low), describe(survey, high));
}

const Device *finish_survey(Survey *survey) {
  Device *device = &survey->device;
  if (!device->identifier) device->identifier = "unnamed";
  if (survey->log->error_count) return NULL;
  for (FactId id = 1; id < FIRST_LIMIT; id++) {
    if (device_has(device, id)) check_feature(survey, id);
  }
  check_order(survey, LIMIT_MIN_SUBGROUP_SIZE, LIMIT_MAX_SUBGROUP_SIZE);
  check_order(survey, LIMIT_MIN_SUBGROUP_SIZE, LIMIT_SUBGROUP_SIZE);
  check_order(survey, LIMIT_SUBGROUP_SIZE, LIMIT_MAX_SUBGROUP_SIZE);
  device->rows = survey->rows.at;
  device->row_count = survey->rows.count;
  return survey->log->error_count ? NULL : arena_copy(survey->arena, device, 1, sizeof *device);
}

Profile profile_on_device(const Profile *named, const Device *device) {
  Profile profile = *named;
  uint32_t size = device ? device_subgroup_size(device) : 0;
  if (size && size <= MAX_SUBGROUP_SIZE && !(size & (size - 1))) profile.subgroup_size = size;
  if (named->device) profile.device = device;
  return profile;
}
