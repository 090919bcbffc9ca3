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
  const void *owner;     // a handle that holds the text and never changes; may be NULL
} SourceFile;

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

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

// A repeat of an earlier report, as inlining and unrolling produce, is dropped.
PRINTF_LIKE(4)
void report_error(Diagnostics *log, Span span, const char *code, const char *format, ...);
PRINTF_LIKE(4)
void report_warning(Diagnostics *log, Span span, const char *code, const char *format, ...);
PRINTF_LIKE(4)
void report_note(Diagnostics *log, Span span, const char *code, const char *format, ...);
// Points the latest report at a second place.
PRINTF_LIKE(3) void report_related(Diagnostics *log, Span span, const char *format, ...);

// Lines and columns count from 1, columns in code points. `file` is NULL for nowhere.
typedef struct Location {
  const SourceFile *file;
  uint32_t offset, line, column;
} Location;

Location locate(const Diagnostics *log, uint32_t position);
// "file:line:column: error: message [CODE]", the source line, carets, then the related places.
void render_diagnostic(const Diagnostics *log, const Diagnostic *diagnostic, Text *out);

#endif
