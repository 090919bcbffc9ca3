// shader.h: checking a WGSL module, and what its structure and its values ask of each other.
#ifndef LOOMC_WGSL_SHADER_H
#define LOOMC_WGSL_SHADER_H

#include "wgsl/tree.h"

// Start one with its first group of fields. All that it makes lives in the arena.
struct Shader {
  Arena *arena;
  Diagnostics *log;
  // For a pipeline: the name of its entry point, in a module that has passed without one. Only what
  // the entry uses is checked then, and overrides have values, so all errors that they cause show.
  const char *entry;
  struct Module *module;
  Shader *overridden;  // the copy that pipelines share, once one needs it

  Syntax *declarations;  // at module scope, in source order
  uint32_t enabled;      // a bit for each Extension
  uint32_t slot_count;
  uint32_t unevaluated;  // above 0 in an operand that `&&` or `||` skips, and others never computed
  LIST(int64_t) zeros;   // the scalars of every zero value
  struct Place **places;  // for lowering, which would take long to make them for each entry

  // The rest is the checker's own.
  Syntax *at;  // what is being checked
  Syntax *function;
  struct Enclosing *enclosing;
  uint32_t visit, expression_depth;
  jmp_buf *escape;
  Syntax *filters;     // the diagnostic directives
  uint32_t families;   // a bit for each family of builtins that is called
  SyntaxList written;  // the variables that statements may change, in order
  SyntaxList reached;  // storage that walks reuse

  Table member_table, access_table, ids;
  Names words;
  Table type_table;
  LIST(DataInfo *) types;
};

// Parses and checks; called again, only what a new `entry` adds. False after errors, which are
// reported.
bool wgsl_check(Shader *s, const SourceFile *file);
// The declaration of this name at module scope, or NULL.
Syntax *wgsl_find_global(Shader *s, const char *name);
// Appends the module-scope variables and overrides that `root` uses, however indirectly, each after
// those that it uses itself. Some other declarations come with them.
void wgsl_reach(Shader *s, Syntax *root, SyntaxList *out);

// Reports an error and abandons the statement or declaration, so callers check nothing. It may only
// be called under wgsl_check. `%s` arguments may come from wgsl_type_text.
PRINTF_LIKE(4)
_Noreturn void wgsl_fail(Shader *s, const Syntax *at, const char *code, const char *format, ...);

// ---- Values. Operands are checked already, and have types. ----

bool wgsl_is_builtin(Word *word);
// For SYNTAX_UNARY, BINARY, UPDATE, BUILTIN and CONSTRUCT: picks the overload, converts the
// operands in place, and sets `type`, `phase` and `value`. Texture builtins do not come here.
void wgsl_apply(Shader *s, Syntax *node);
// Whether a value of one type converts to the other by itself.
bool wgsl_converts(DataType from, DataType to);
// Changes the node's type and value in place, or fails with what was expected and found.
void wgsl_convert(Shader *s, Syntax *node, DataType to);
// What an abstract type becomes where nothing else is asked for; any other type itself.
DataType wgsl_concrete(Shader *s, DataType type);
// The value that the pipeline gives to an override, whose type is set; NULL if it gives none.
const int64_t *wgsl_override_value(Shader *s, const Syntax *declaration);
// Whether the pipeline gives one. Asked first, when only the override's attributes are checked.
bool wgsl_is_overridden(Shader *s, const Syntax *declaration);

#endif
