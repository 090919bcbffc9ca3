// json.c: the pieces that reflection and the module queries are written with.
#include "api/json.h"

#include <string.h>

#include "loom/loom.h"

void json_key(Text *json, const char *key) {
  if (json->count && !strchr("{[:", json->at[json->count - 1])) text_byte(json, ',');
  if (!key) return;
  text_quote(json, key, strlen(key));
  text_byte(json, ':');
}

void json_open(Text *json, const char *key, char bracket) {
  json_key(json, key);
  text_byte(json, bracket);
}

void json_string(Text *json, const char *key, const char *string) {
  json_key(json, key);
  if (string) {
    text_quote(json, string, strlen(string));
  } else {
    text_put(json, "null");
  }
}

void json_integer(Text *json, const char *key, int64_t integer) {
  json_key(json, key);
  text_format(json, "%lld", (long long)integer);
}

void json_type_text(Text *json, const char *key, const Def *def, Type type) {
  json_string(json, key, spell_type(json->arena, def, type));
}
