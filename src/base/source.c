// source.c: decoding source files, and finding places in them.
#include <string.h>

#include "base/diagnostics.h"
#include "base/unicode.h"

// Never valid in UTF-8, so it carries a fault of UTF-16 to the one place that reports faults.
enum { BAD_BYTE = 0xFF };
// What is kept of a file that is too large, for the report to quote.
enum { SHOWN_BYTES = 256 };

static void decode_utf16(const uint8_t *bytes, size_t count, bool big_endian, Text *out) {
  uint32_t high = 0;
  for (size_t i = 0; i + 1 < count; i += 2) {
    uint32_t unit = (uint32_t)bytes[i + !big_endian] << 8 | bytes[i + big_endian];
    uint32_t pair = join_surrogates(high, unit);
    if (high && !pair) text_byte(out, BAD_BYTE);
    high = !pair && is_surrogate(unit) ? unit : 0;
    if (!high) text_utf8(out, pair ? pair : unit);
  }
  if (high || count % 2) text_byte(out, BAD_BYTE);
}

// Without a byte order mark, UTF-16 shows in the zero half of its first character.
static Text decode(Arena *arena, const uint8_t *bytes, size_t count) {
  Text text = {.arena = arena};
  list_reserve(arena, text, count + 1);
  uint32_t first = count >= 2 ? (uint32_t)bytes[0] << 8 | bytes[1] : 0;
  if (first == 0xFEFF || first == 0xFFFE || (first && (!bytes[0] || !bytes[1]))) {
    decode_utf16(bytes, count, first == 0xFEFF || !bytes[0], &text);
  } else {
    text_append(&text, bytes, count);
  }
  text_string(&text);
  while (strncmp(text.at, "\xEF\xBB\xBF", 3) == 0) {
    text.at += 3;
    text.count -= 3;
  }
  return text;
}

typedef struct Fault {
  uint32_t position;  // of the first bad byte, or 0
  bool is_binary;
} Fault;

// Finds the lines, and replaces bad bytes so that a diagnostic can still show the text.
static Fault scan(Arena *arena, SourceFile *file, char *text) {
  Fault fault = {0};
  file->is_ascii = true;
  list_push(arena, file->lines, 0);
  for (uint32_t i = 0; i < file->length;) {
    uint32_t point = (uint8_t)text[i];
    uint32_t length = point < 0x80 ? 1 : read_utf8(text + i, &point);
    if (length > 1) file->is_ascii = false;
    if (!length || !point) {
      if (!fault.position) fault.position = file->start + i;
      fault.is_binary |= !text[i];
      text[i] = '?';
      length = 1;
    }
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
    if (text[i] == '\n') list_push(arena, file->lines, i + 1);
    i += length;
  }
  return fault;
}

static void report_fault(Diagnostics *log, const SourceFile *file, Fault fault) {
  Span span = {fault.position, fault.position + 1};
  if (strncmp(file->text, "LOOM", 4) == 0) {
    report_error(log, ((Span){file->start, file->start + 4}), "SOURCE/BYTECODE",
                 "this is Loom bytecode, and only Loom text can be read; convert it with "
                 "`loom-format --to=text`");
  } else if (fault.is_binary) {
    report_error(log, span, "SOURCE/ENCODING",
                 "this file holds NUL bytes, so it is not text in UTF-8 or UTF-16");
  } else {
    report_error(log, span, "SOURCE/ENCODING",
                 "this is not valid UTF-8 or UTF-16; save the file as UTF-8");
  }
}

bool add_source_file(Diagnostics *log, const char *name, const void *bytes, size_t count,
                     SourceFile *out) {
  const SourceFile *last = log->files.count ? &log->files.at[log->files.count - 1] : NULL;
  uint32_t start = last ? last->start + last->length + 1 : 1;
  bool is_large = count > MAX_SOURCE_BYTES || start > INT32_MAX;
  if (is_large && count > SHOWN_BYTES) count = SHOWN_BYTES;
  Text text = decode(log->arena, bytes, count);
  *out = (SourceFile){.name = arena_copy(log->arena, name, strlen(name) + 1, 1),
                      .text = text.at,
                      .length = text.count,
                      .start = start};
  Fault fault = scan(log->arena, out, text.at);
  list_push(log->arena, log->files, *out);
  if (is_large) {
    report_error(log, ((Span){start, start}), "LIMIT/SOURCE_SIZE", "a file may have %d MiB",
                 MAX_SOURCE_BYTES >> 20);
  } else if (fault.position) {
    report_fault(log, out, fault);
  }
  return !is_large && !fault.position;
}

Location locate(const Diagnostics *log, uint32_t position) {
  const SourceFile *file = NULL;
  for (uint32_t i = 0; i < log->files.count && log->files.at[i].start <= position; i++) {
    file = &log->files.at[i];
  }
  if (!file || position - file->start > file->length) return (Location){0};
  Location place = {.file = file, .offset = position - file->start, .line = 1, .column = 1};
  for (uint32_t last = file->lines.count; place.line < last;) {
    uint32_t middle = (place.line + last) / 2;
    if (file->lines.at[middle] <= place.offset) {
      place.line = middle + 1;
    } else {
      last = middle;
    }
  }
  uint32_t start = file->lines.at[place.line - 1];
  if (file->is_ascii) place.column += place.offset - start;
  for (uint32_t i = start; i < place.offset && !file->is_ascii; i++) {
    place.column += !continues_utf8(file->text[i]);
  }
  return place;
}

const char *spell_location(Arena *arena, Location place) {
  return place.file ? format_string(arena, "%s:%u:%u", place.file->name, place.line, place.column)
                    : "";
}
