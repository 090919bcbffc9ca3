// diagnostics.h: source files, spans within them, and messages about those spans.
#ifndef LOOMC_BASE_DIAGNOSTICS_H
#define LOOMC_BASE_DIAGNOSTICS_H

#include "base/table.h"
#include "base/text.h"

enum { MAX_SOURCE_BYTES = 64 << 20, DEFAULT_MAX_ERRORS = 50, MAX_NOTES = 2000 };

// All files of a module share one range of positions, which starts at 1. {0, 0} is nowhere.
typedef struct Span {
  uint32_t start, end;
} Span;

typedef struct SourceFile {
  const char *name;
  const char *text;  // UTF-8 with no byte order mark, terminated by NUL
  uint32_t length;
  uint32_t start;        // the position of text[0]
  LIST(uint32_t) lines;  // the offset at which each begins
  bool is_ascii;         // so a column is found at once, however long the line
  const void *owner;     // a handle that holds the text and never changes; may be NULL
} SourceFile;

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;
const char *severity_name(Severity severity);

typedef struct RelatedSpan {
  Span span;
  const char *label;
} RelatedSpan;

typedef struct Diagnostic {
  Severity severity;
  const char *code;  // stable, as in "TYPE/MISMATCH"; docs/diagnostics.md lists them
  const char *message;
  Span span;
  LIST(RelatedSpan) related;
} Diagnostic;

// Start one as `Diagnostics log = {.arena = arena}`.
typedef struct Diagnostics {
  Arena *arena;
  LIST(SourceFile) files;
  LIST(Diagnostic) list;
  uint32_t error_count;  // dropped ones included
  uint32_t max_errors;   // later ones are dropped; 0 picks the default
  bool dropped_last;
  uint32_t kept_errors;
  Table seen;
} Diagnostics;

// Decodes a file as people save them (UTF-8 or UTF-16, with or without a byte order mark) and
// keeps a copy. On bad encoding or excessive size it reports the cause and returns false.
bool add_source_file(Diagnostics *log, const char *name, const void *bytes, size_t count,
                     SourceFile *out);

// A span as one number, since the wasm ABI would copy the struct to memory at each of many calls.
static inline uint64_t pack_span(Span span) { return (uint64_t)span.end << 32 | span.start; }
static inline Span unpack_span(uint64_t span) {
  return (Span){(uint32_t)span, (uint32_t)(span >> 32)};
}

PRINTF_LIKE(4)
void log_error(Diagnostics *log, uint64_t span, const char *code, const char *format, ...);
PRINTF_LIKE(5)
void log_any(Diagnostics *log, Severity severity, uint64_t span, const char *code,
             const char *format, ...);
void log_list(Diagnostics *log, Severity severity, uint64_t span, const char *code,
              const char *format, va_list arguments);
PRINTF_LIKE(3) void log_related(Diagnostics *log, uint64_t span, const char *format, ...);

// Each takes a code and a format. A repeat of an earlier report, as inlining and unrolling produce,
// is dropped.
#define report_error(log, span, ...) log_error(log, pack_span(span), __VA_ARGS__)
#define report_warning(log, span, ...) log_any(log, SEVERITY_WARNING, pack_span(span), __VA_ARGS__)
#define report_note(log, span, ...) log_any(log, SEVERITY_NOTE, pack_span(span), __VA_ARGS__)
// Points the latest report at a second place.
#define report_related(log, span, ...) log_related(log, pack_span(span), __VA_ARGS__)

// Lines and columns count from 1, columns in code points. `file` is NULL for nowhere.
typedef struct Location {
  const SourceFile *file;
  uint32_t offset, line, column;
} Location;

Location locate(const Diagnostics *log, uint32_t position);
// "file:line:column", or for nowhere "".
const char *spell_location(Arena *arena, Location place);
// "file:line:column: error: message [CODE]", the source line, carets, then the related places.
void render_diagnostic(const Diagnostics *log, const Diagnostic *diagnostic, Text *out);

#endif
