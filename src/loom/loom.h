// loom.h: Loom text in and out, at any stage of compilation.
#ifndef LOOMC_LOOM_LOOM_H
#define LOOMC_LOOM_LOOM_H

#include "ir/ir.h"

// Adds the defs of a file from add_source_file. After errors the module may only be released.
void parse_module(Module *module, const SourceFile *file);
// Reads single defs out of files that parse_module has accepted, and adds them to no module.
typedef struct Parser Parser;
Parser *open_parser(Module *module, Arena *arena);
void close_parser(Parser *p);
// The def at offset `start`, or NULL after errors. `aliases` holds those of the file that were read
// so far. Unless `body` is 0, the region that opens there ends a kernel, and is left empty.
Def *parse_def_at(Parser *p, const SourceFile *file, Table *aliases, uint32_t start, uint32_t body);
// The template.decl of a family that the old spelling names, whose signature binds nobody.
Def *overloaded_family(Module *module, Name name, Span span);
// Whether the parser made this template.decl, which has no text.
static inline bool is_implied_family(const Def *def) {
  return def->root->op == OP_TEMPLATE_DECL && def->root->immediate;
}

// Reports what is wrong with a module that parsed. Later stages trust one that passed.
void verify_module(Module *module);

// Canonical text in the new spellings, with comments and names.
void print_module(const Module *module, Text *out);
// Which ops get a `loc(..)`. With ALL, one that had none written gets its own place.
typedef enum Locations { WRITTEN_LOCATIONS, NO_LOCATIONS, ALL_LOCATIONS } Locations;
void print_module_with(const Module *module, Locations locations, Text *out);
void print_def(const Def *def, Text *out);
// `def` gives the names of values.
void print_type(const Def *def, Type type, Text *out);
void print_attr(const Def *def, const Attr *attr, Text *out);

// The same two, as strings.
const char *spell_type(Arena *arena, const Def *def, Type type);
const char *spell_attr(Arena *arena, const Def *def, const Attr *attr);

// Reads all of `text` as a literal of a scalar type, giving the bits of an OP_CONSTANT.
bool parse_scalar(const char *text, Type type, int64_t *bits);

// A member of JSON that holds the type as text.
void json_type_text(Text *json, const char *key, const Def *def, Type type);

#endif
