// json.h: reading JSON as people write it, with comments and trailing commas, and writing it.
#ifndef LOOMC_BASE_JSON_H
#define LOOMC_BASE_JSON_H

#include "base/diagnostics.h"

enum { MAX_JSON_DEPTH = 64 };

typedef enum JsonKind {
  JSON_NULL,
  JSON_BOOL,
  JSON_NUMBER,
  JSON_STRING,
  JSON_ARRAY,
  JSON_OBJECT,
} JsonKind;

typedef struct Json {
  JsonKind kind;
  Span span;
  const char *key;   // of a member of an object
  const char *text;  // a string's contents, or another leaf as written, so that no digit is lost
  struct Json *items, *next;
} Json;

// Reads a file from add_source_file. After an error, which is reported, it gives NULL.
const Json *read_json(Arena *arena, Diagnostics *log, const SourceFile *file);

// Each of the writers adds the comma that it needs, and `key` is NULL in an array.
// Starts a member or an item, whose value the caller writes.
void json_key(Text *json, const char *key);
// `bracket` is '{' or '['. The caller closes it.
void json_open(Text *json, const char *key, char bracket);
// NULL is written as null.
void json_string(Text *json, const char *key, const char *string);
void json_integer(Text *json, const char *key, int64_t integer);

#endif
