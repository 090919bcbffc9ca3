// json.h: writing JSON. Each call adds the comma that it needs, and `key` is NULL in an array.
#ifndef LOOMC_API_JSON_H
#define LOOMC_API_JSON_H

#include "ir/ir.h"

// Starts a member or an item, whose value the caller writes.
void json_key(Text *json, const char *key);
// `bracket` is '{' or '['. The caller closes it.
void json_open(Text *json, const char *key, char bracket);
// NULL is written as null.
void json_string(Text *json, const char *key, const char *string);
void json_integer(Text *json, const char *key, int64_t integer);
// The type as Loom spells it.
void json_type_text(Text *json, const char *key, const Def *def, Type type);

#endif
