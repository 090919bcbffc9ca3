// loom.h: Loom text in and out, at any stage of compilation.
#ifndef LOOMC_LOOM_LOOM_H
#define LOOMC_LOOM_LOOM_H

#include "ir/ir.h"

// Adds the defs of a file from add_source_file. After errors the module may only be released.
void parse_module(Module *module, const SourceFile *file);
// Reports what is wrong with a module that parsed. Later stages trust one that passed.
void verify_module(Module *module);

// Canonical text in the new spellings, with comments and names.
void print_module(const Module *module, Text *out);
void print_def(const Def *def, Text *out);
// `def` gives the names of values.
void print_type(const Def *def, Type type, Text *out);
void print_attr(const Def *def, const Attr *attr, Text *out);

// Reads all of `text` as a literal of a scalar type, giving the bits of an OP_CONSTANT.
bool parse_scalar(const char *text, Type type, int64_t *bits);

#endif
