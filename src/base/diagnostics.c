// diagnostics.c: recording messages, and showing them with their source lines.
#include "base/diagnostics.h"

#include <string.h>

#include "base/unicode.h"

// How many bytes of a long line are shown before and after the start of a span.
enum { CONTEXT_BEFORE = 120, CONTEXT_AFTER = 120 };

void log_list(Diagnostics *log, Severity severity, uint64_t span, const char *code,
              const char *format, va_list arguments) {
  Diagnostic diagnostic = {.severity = severity, .code = code, .span = unpack_span(span)};
  bool is_error = diagnostic.severity == SEVERITY_ERROR;
  uint32_t kept = is_error ? log->kept_errors : log->list.count - log->kept_errors;
  log->error_count += is_error;
  log->dropped_last = true;
  uint32_t limit = log->max_errors ? log->max_errors : DEFAULT_MAX_ERRORS;
  if (kept >= (diagnostic.severity == SEVERITY_NOTE ? MAX_NOTES : limit)) return;
  diagnostic.message = vformat_string(log->arena, format, arguments);
  uint64_t key = hash_bytes(diagnostic.message, strlen(diagnostic.message));
  key = hash_word(key, diagnostic.span.start);
  if (table_get(&log->seen, key)) return;
  table_set(log->arena, &log->seen, key, 1);
  list_push(log->arena, log->list, diagnostic);
  log->kept_errors += is_error;
  log->dropped_last = false;
}

void log_error(Diagnostics *log, uint64_t span, const char *code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  log_list(log, SEVERITY_ERROR, span, code, format, arguments);
  va_end(arguments);
}

void log_any(Diagnostics *log, Severity severity, uint64_t span, const char *code,
             const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  log_list(log, severity, span, code, format, arguments);
  va_end(arguments);
}

void log_related(Diagnostics *log, uint64_t span, const char *format, ...) {
  if (log->dropped_last || !log->list.count) return;
  va_list arguments;
  va_start(arguments, format);
  RelatedSpan related = {unpack_span(span), vformat_string(log->arena, format, arguments)};
  va_end(arguments);
  list_push(log->arena, log->list.at[log->list.count - 1].related, related);
}

// Ends the line that starts at `start`. A control character in it could act on a terminal, so each
// becomes a blank of its own length.
static void end_line(Text *out, uint32_t start) {
  for (uint8_t *at = (uint8_t *)out->at + start; start++ < out->count; at++) {
    if ((*at < ' ' && *at != '\t') || *at == 0x7F) *at = ' ';
    if (*at == 0xC2 && start < out->count && at[1] < 0xA0) at[1] = 0xA0;
  }
  text_byte(out, '\n');
}

// Tabs are repeated under the line, so that the carets are in place at any tab width.
static void render_excerpt(Location place, Span span, Text *out) {
  const char *line = place.file->text + place.file->lines.at[place.line - 1];
  const char *start = place.file->text + place.offset;
  const char *line_end = start + strcspn(start, "\r\n");
  const char *from = start - line > CONTEXT_BEFORE ? start - CONTEXT_BEFORE : line;
  const char *to = line_end - start > CONTEXT_AFTER ? start + CONTEXT_AFTER : line_end;
  while (continues_utf8(*from)) from++;
  while (continues_utf8(*to)) to++;

  uint32_t mark = out->count;
  text_format(out, "  %s%.*s%s", from > line ? "..." : "", (int)(to - from), from,
              to < line_end ? "..." : "");
  end_line(out, mark);
  text_put(out, from > line ? "     " : "  ");
  for (const char *at = from; at < start; at++) {
    if (!continues_utf8(*at)) text_byte(out, *at == '\t' ? '\t' : ' ');
  }
  text_byte(out, '^');
  for (uint32_t i = 1; span.start + i < span.end && start + i < to; i++) {
    if (!continues_utf8(start[i])) text_byte(out, '^');
  }
  text_byte(out, '\n');
}

const char *severity_name(Severity severity) {
  static const char NAMES[][8] = {"note", "warning", "error"};
  return NAMES[severity];
}

static void render(const Diagnostics *log, const Diagnostic *diagnostic, Text *out) {
  Location place = locate(log, diagnostic->span.start);
  uint32_t mark = out->count;
  if (place.file) text_format(out, "%s:%u:%u: ", place.file->name, place.line, place.column);
  text_format(out, "%s: %s", severity_name(diagnostic->severity), diagnostic->message);
  if (diagnostic->code) text_format(out, " [%s]", diagnostic->code);
  end_line(out, mark);
  if (place.file) render_excerpt(place, diagnostic->span, out);
}

void render_diagnostic(const Diagnostics *log, const Diagnostic *diagnostic, Text *out) {
  render(log, diagnostic, out);
  for (uint32_t i = 0; i < diagnostic->related.count; i++) {
    RelatedSpan related = diagnostic->related.at[i];
    render(log, &(Diagnostic){.message = related.label, .span = related.span}, out);
  }
}
