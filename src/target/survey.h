// survey.h: gathering a device's facts from several sources, none of which may contradict another.
#ifndef LOOMC_TARGET_SURVEY_H
#define LOOMC_TARGET_SURVEY_H

#include "target/cooperative.h"
#include "target/profile.h"

// Start one as `Survey survey = {.arena = arena, .log = log}`.
typedef struct Survey {
  Arena *arena;  // gets the device, with copies of all its strings
  Diagnostics *log;
  Device device;
  LIST(CooperativeRow) rows;
  Span spans[FACT_COUNT];  // where a file stated each fact
} Survey;

void state_identifier(Survey *survey, const char *identifier);
// An unknown fact and a repeat change nothing. Errors have the code SPIRV/PROFILE.
void state_fact(Survey *survey, FactId id, DeviceFact fact, Span span);
void state_row(Survey *survey, CooperativeRow row, Span span);
// All of its facts and rows.
void state_device(Survey *survey, const Device *device);

// Leaves what a target with this preset can use. The preset's denials and version cap win, and
// what it grants the device must not deny.
void confine_to_preset(Survey *survey, const Device *preset);
// Checks prerequisites and the version cap. NULL if the log has errors.
const Device *finish_survey(Survey *survey);

// A named profile on a device that is confined to its preset. A CPU takes only the subgroup size.
Profile profile_on_device(const Profile *named, const Device *device);

#endif
