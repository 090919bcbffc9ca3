// pass_list.c: reading the text of a pipeline, which names passes between commas or blanks.
#include <string.h>

#include "driver/passes.h"

typedef struct Reader {
  PassList *list;
  Arena *arena;
  Diagnostics *log;
  const SourceFile *file;
  const Target *const *targets;
  size_t target_count;
} Reader;

static bool is_known(const Reader *r, const char *name) {
  for (size_t i = 0; i < r->target_count; i++) {
    if (find_target_pass(r->targets[i], name)) return true;
  }
  return find_generic_pass(name) != NULL;
}

static const char *skip_blanks(const char *at) {
  while (at += strspn(at, " \t\r\n,"), at[0] == '/' && at[1] == '/') at += strcspn(at, "\n");
  return at;
}

// One round of simplify reaches what canonicalize would, so any limit is met.
static bool are_valid_options(const char *name, const char *at, size_t length) {
  static const char key[] = "{max-iterations=";
  size_t start = sizeof key - 1;
  return !strcmp(name, "canonicalize") && !strncmp(at, key, start) && length > start + 1 &&
         start + strspn(at + start, "0123456789") + 1 == length && at[length - 1] == '}';
}

// Gives the end of the pass that starts at `at`.
static const char *read_pass(const Reader *r, const char *at) {
  PassList *list = r->list;
  size_t length = 1 + strcspn(at + 1, " \t\r\n,{/");
  char *name = memcpy(arena_array(r->arena, char, length + 1), at, length);
  for (char *dash = name; (dash = strchr(dash, '-'));) *dash = '_';
  uint32_t start = (uint32_t)(at - list->text);
  NamedPass pass = {name, {start, start + (uint32_t)length}};
  Span span = {r->file->start + start, r->file->start + pass.span.end};
  bool is_expand = !strcmp(name, "expand");
  if (list->ends_in_cfg || (is_expand && list->expands)) {
    report_error(r->log, span, "PIPELINE/ORDER",
                 "expand can only come first, and convert_to_cfg last");
  } else if (!strcmp(name, "convert_to_cfg")) {
    list->ends_in_cfg = true;
  } else if (is_known(r, name)) {
    list_push(r->arena, list->passes, pass);
  } else if (!is_expand) {
    report_error(r->log, span, "PIPELINE/UNKNOWN", "no target has a pass named '%.60s'", name);
  }
  list->expands = true;
  at += length;
  if (*at != '{') return at;
  length = strcspn(at, "}");
  length += at[length] == '}';
  if (!are_valid_options(name, at, length)) {
    report_error(r->log, ((Span){span.end, span.end + (uint32_t)length}), "PIPELINE/OPTION",
                 "the only option is that of canonicalize{max-iterations=N}");
  }
  return at + length;
}

void read_pass_list(PassList *list, Arena *arena, Diagnostics *log, const SourceFile *file,
                    const Target *const *targets, size_t target_count) {
  Reader r = {list, arena, log, file, targets, target_count};
  list->text = arena_copy(arena, file->text, file->length + 1, 1);
  for (const char *at = list->text; *(at = skip_blanks(at));) at = read_pass(&r, at);
}
