// json_read.c: reads JSON into a tree.
#include "base/json.h"

#include <string.h>

#include "base/unicode.h"

typedef struct Reader {
  Arena *arena;
  Diagnostics *log;
  const SourceFile *file;
  const char *at;
} Reader;

static uint32_t position(const Reader *r) {
  return r->file->start + (uint32_t)(r->at - r->file->text);
}

static bool expected(const Reader *r, const char *what) {
  Span span = {position(r), position(r) + (*r->at != 0)};
  report_error(r->log, span, "SYNTAX/JSON", "expected %s", what);
  return false;
}

// Stops at a block comment that never ends, which the caller then finds out of place.
static void skip_space(Reader *r) {
  for (;;) {
    r->at += strspn(r->at, " \t\r\n");
    if (r->at[0] != '/') return;
    const char *end = r->at[1] == '*' ? find_text(r->at + 2, "*/") : NULL;
    if (!end && r->at[1] != '/') return;
    r->at = end ? end + 2 : r->at + strcspn(r->at, "\r\n");
  }
}

static bool take(Reader *r, const char *word) {
  size_t length = strlen(word);
  if (strncmp(r->at, word, length) != 0) return false;
  r->at += length;
  return true;
}

static bool take_digits(Reader *r) {
  size_t count = strspn(r->at, "0123456789");
  r->at += count;
  return count > 0;
}

static bool take_number(Reader *r) {
  take(r, "-");
  if (!take(r, "0") && !take_digits(r)) return false;
  if (take(r, ".") && !take_digits(r)) return false;
  if (!take(r, "e") && !take(r, "E")) return true;
  if (!take(r, "+")) take(r, "-");
  return take_digits(r);
}

static bool read_string(Reader *r, const char **out) {
  Text text = {.arena = r->arena};
  if (!read_quoted(&r->at, &text)) {
    return expected(r, *r->at == '\\' ? "a valid escape" : "the closing quote");
  }
  *out = text_string(&text);
  return strlen(*out) == text.count || expected(r, "no NUL in the string that ends here");
}

static bool read_leaf(Reader *r, Json *json) {
  const char *start = r->at;
  if (take(r, "true") || take(r, "false")) {
    json->kind = JSON_BOOL;
  } else if (!take(r, "null")) {
    json->kind = JSON_NUMBER;
    if (!take_number(r)) return expected(r, r->at == start ? "a JSON value" : "a digit");
  }
  json->text = format_string(r->arena, "%.*s", (int)(r->at - start), start);
  return true;
}

static bool read_key(Reader *r, Json *member) {
  if (*r->at != '"') return expected(r, "a key in double quotes, or '}'");
  if (!read_string(r, &member->key)) return false;
  skip_space(r);
  return take(r, ":") || expected(r, "':' after the key");
}

static bool read_value(Reader *r, Json *json, uint32_t depth);

static bool read_items(Reader *r, Json *json, uint32_t depth) {
  bool is_object = json->kind == JSON_OBJECT;
  const char *closer = is_object ? "}" : "]";
  for (Json **link = &json->items;; link = &(*link)->next) {
    skip_space(r);
    if (take(r, closer)) return true;
    *link = arena_new(r->arena, Json);
    if (is_object && !read_key(r, *link)) return false;
    if (!read_value(r, *link, depth + 1)) return false;
    skip_space(r);
    if (!take(r, ",")) {
      return take(r, closer) || expected(r, is_object ? "',' or '}'" : "',' or ']'");
    }
  }
}

static bool read_value(Reader *r, Json *json, uint32_t depth) {
  skip_space(r);
  json->span = (Span){position(r), position(r) + 1};
  if (depth > MAX_JSON_DEPTH) {
    report_error(r->log, json->span, "LIMIT/NESTING", "JSON nests more than %d deep",
                 MAX_JSON_DEPTH);
    return false;
  }
  json->kind = take(r, "{") ? JSON_OBJECT : take(r, "[") ? JSON_ARRAY : JSON_NULL;
  bool ok = false;
  if (json->kind != JSON_NULL) {
    ok = read_items(r, json, depth);
  } else if (*r->at == '"') {
    json->kind = JSON_STRING;
    ok = read_string(r, &json->text);
  } else {
    ok = read_leaf(r, json);
  }
  json->span.end = position(r);
  return ok;
}

const Json *read_json(Arena *arena, Diagnostics *log, const SourceFile *file) {
  Reader r = {arena, log, file, file->text};
  Json *json = arena_new(arena, Json);
  if (!read_value(&r, json, 0)) return NULL;
  skip_space(&r);
  bool at_end = r.at == file->text + file->length;
  return at_end || expected(&r, "nothing after the JSON value") ? json : NULL;
}
