// json_write.c: writes JSON, a member or an item at a time.
#include "base/json.h"

#include <string.h>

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
