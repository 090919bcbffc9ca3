// printer.h: what the files of the printer share.
#ifndef LOOMC_LOOM_PRINTER_H
#define LOOMC_LOOM_PRINTER_H

#include "loom/lexer.h"
#include "loom/loom.h"

typedef struct Printer {
  Text *out;
  const Def *def;
  Locations locations;
  Arena arena;    // lasts for the module
  Arena scratch;  // lasts for a def

  bool wants_space;  // before whatever comes next on the line
  uint32_t indent;
  bool has_lines, line_has_comment, wants_blank_line;
  bool at_top;  // of the file or a region, where no blank line goes

  const char **names;  // by value, chosen when first printed; NULL outside print_def
  Table taken;         // the hash of a name, to the last suffix that was tried on it
  uint32_t next_number;

  LIST(Name) aliases;
  Table alias_of;  // the hash of an encoding's text, to its alias counted from 1
  Table alias_names;
} Printer;

// The op being printed, and how far each of its lists has been.
typedef struct Cursor {
  const Inst *inst;
  Groups groups;
  uint32_t result, region;
  const Attr *target;
} Cursor;

// ---- print_attr.c ----

// Where the next text goes, after any space that is due.
Text *output(Printer *p);
void put(Printer *p, const char *text);
void put_integer(Printer *p, int64_t integer);
// A comma before all but the first.
void put_comma(Printer *p, uint32_t index);
void start_naming(Printer *p);
void put_value(Printer *p, Value value);
void put_values(Printer *p, Values values);
void put_type_of(Printer *p, Value value);
void put_attr(Printer *p, const Attr *attr);
// With commas, and `key = ` before those that have one.
void put_items(Printer *p, const Attr *items);
// Prints `#name = spec`, and from then on the alias in place of `spec`. A name that is taken, as
// after linking, is skipped.
void print_alias(Printer *p, Name name, const Attr *spec);

// ---- print_form.c ----

void print_form(Printer *p, Cursor *cursor, const char *format);
void group_operands(Cursor *cursor, const char *format);

// ---- print.c ----

void start_line(Printer *p);
void print_params(Printer *p, Values params, const Attr *dicts);
void print_region(Printer *p, const Inst *inst, const Block *block);
// Whether a region has nothing that would be printed.
bool is_implied_region(const Inst *inst, const Block *block);

#endif
