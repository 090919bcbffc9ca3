// import.h: reading a device's facts from JSON files.
#ifndef LOOMC_TARGET_IMPORT_H
#define LOOMC_TARGET_IMPORT_H

#include "base/json.h"
#include "target/survey.h"

enum { SAVED_PROFILE_VERSION = 1 };

// In the order of Vulkan's numbers.
extern const char DEVICE_TYPE_WORDS[];

// Which device of a file that holds several.
typedef struct ImportChoice {
  const char *profile_name;  // NULL or empty if there is only one
  uint32_t device_index;
  bool only_vulkan;
} ImportChoice;

// Tells a saved profile from Vulkan's formats by its keys. Errors go to the survey's log.
void import_profile(Survey *survey, const SourceFile *file, ImportChoice choice);

// ---- For the two readers ----

void read_saved_profile(Survey *survey, const Json *root, const char *file_name);
bool is_vulkan_profile(const Json *root);
void read_vulkan_profile(Survey *survey, const Json *root, ImportChoice choice);

#define EACH_JSON(item, json) \
  for (const Json *item = (json) ? (json)->items : NULL; item; item = item->next)

// NULL if there is none, or no object.
const Json *json_member(const Json *object, const char *key);
// Reports TARGET/PROFILE_FIELD, as in `"field" must be ...`, and returns false.
bool bad_field(Survey *survey, const Json *json, const char *field, const char *expected);
// Reports a value of another kind. False also for NULL, which is no error.
bool expect_json(Survey *survey, const Json *json, const char *field, JsonKind kind);
bool read_unsigned(Survey *survey, const Json *json, const char *field, uint64_t *out);
// Of a string such as "1.3" or "1.3.204".
bool read_minor_version(Survey *survey, const Json *json, uint32_t *out);
// The position among `words` of a string.
bool read_word(Survey *survey, const Json *json, const char *field, const char *words,
               uint32_t *out);

#endif
