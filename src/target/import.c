// import.c: what the readers of profile files share.
#include "target/import.h"

#include <string.h>

static const char DIGITS[] = "0123456789";

const char DEVICE_TYPE_WORDS[] = "other integrated discrete virtual cpu";

void import_profile(Survey *survey, const SourceFile *file, ImportChoice choice) {
  const Json *root = read_json(survey->log->arena, survey->log, file);
  if (!expect_json(survey, root, "profile", JSON_OBJECT)) return;
  bool chooses = choice.device_index || (choice.profile_name && *choice.profile_name);
  if (choice.only_vulkan || chooses || is_vulkan_profile(root)) {
    read_vulkan_profile(survey, root, choice);
  } else {
    read_saved_profile(survey, root, file->name);
  }
}

const Json *json_member(const Json *object, const char *key) {
  EACH_JSON (member, object) {
    if (member->key && !strcmp(member->key, key)) return member;
  }
  return NULL;
}

bool bad_field(Survey *survey, const Json *json, const char *field, const char *expected) {
  const char *quote = json->kind == JSON_STRING ? "\"" : "";
  const char *whole = json->kind == JSON_ARRAY ? "this array" : "this object";
  report_error(survey->log, json->span, "TARGET/PROFILE_FIELD", "\"%s\" must be %s, not %s%.60s%s",
               field, expected, quote, json->text ? json->text : whole, quote);
  return false;
}

bool expect_json(Survey *survey, const Json *json, const char *field, JsonKind kind) {
  static const char *const KINDS[] = {"null",     "true or false", "a number",
                                      "a string", "an array",      "an object"};
  return json && (json->kind == kind || bad_field(survey, json, field, KINDS[kind]));
}

// Strings of digits count too, since they carry what JavaScript's numbers cannot.
bool read_unsigned(Survey *survey, const Json *json, const char *field, uint64_t *out) {
  const char *at = json->text ? json->text : "";
  bool fits = *at && !at[strspn(at, DIGITS)];
  for (*out = 0; fits && *at; at++) {
    uint64_t digit = (uint64_t)(*at - '0');
    fits = *out <= (UINT64_MAX - digit) / 10;
    *out = *out * 10 + digit;
  }
  return fits || bad_field(survey, json, field, "a whole number from 0 to 2^64 - 1");
}

bool read_minor_version(Survey *survey, const Json *json, uint32_t *out) {
  const char *text = json->kind == JSON_STRING ? json->text : "";
  if (strncmp(text, "1.", 2) != 0 || strspn(text + 2, DIGITS) != 1 || (text[3] && text[3] != '.'))
    return bad_field(survey, json, json->key, "a version such as \"1.3\"");
  *out = (uint32_t)(text[2] - '0');
  return true;
}

bool read_word(Survey *survey, const Json *json, const char *field, const char *words,
               uint32_t *out) {
  int position = json->kind == JSON_STRING ? find_string(words, json->text) : -1;
  *out = (uint32_t)position;
  if (position >= 0) return true;
  Arena *arena = survey->log->arena;
  return bad_field(survey, json, field,
                   format_string(arena, "one of %s", spell_words(arena, words, ", ")));
}
