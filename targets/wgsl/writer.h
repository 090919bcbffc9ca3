// writer.h: what the files of the WGSL emitter share.
//
// Each value becomes an expression. One that is used once and is short goes into its user as text.
// Any other is a `let`, and what a branch or a loop gives is a `var`.
#ifndef LOOMC_WGSL_WRITER_H
#define LOOMC_WGSL_WRITER_H

#include "gpu/gpu.h"

// An expression's outermost operator. WGSL ranks only some of these against one another.
typedef enum Rank {
  RANK_UNARY,  // also names, literals and calls
  RANK_PRODUCT,
  RANK_SUM,
  RANK_SHIFT,
  RANK_RELATION,
  RANK_BIT_AND,
  RANK_BIT_OR,
  RANK_BIT_XOR,
  RANK_AND,
  RANK_OR,
} Rank;

// The core's integers have no sign. Each expression is a u32 unless something asks for an i32.
typedef enum Sign { SIGN_UNSIGNED, SIGN_SIGNED, SIGN_EITHER } Sign;

typedef struct Expr {
  const char *text;
  Rank rank;
  Sign sign;
  const char *opposite;  // of a condition: a relation or a unary that says so more simply than `!`
  // Assigning it to what is written `updated` can be shortened to `update`, as in " += x".
  const char *updated, *update;
} Expr;

// What is known about a value. Positions number a def's instructions in the order of the text.
typedef struct Slot {
  uint32_t uses;
  uint32_t last_use;  // the position of the last statement that may mention it
  // Of a construct's result: the position after which the construct assigns to its variable.
  uint32_t first_assigned;
  int32_t lean;        // how many more of its uses want an i32 than a u32
  const Inst *holder;  // the only user, if that can take the value's text in place of a name
  bool is_bits;        // a shift or a mask works on it

  Expr expr;  // of an array, its name and the sign of its elements
  bool is_inlined;
  Value variable;   // if it lives in a `var`: the value for which that was declared
  bool owns;        // nothing else lives there, so the variable is free after its last use
  uint32_t reader;  // of a variable: the last of a group of assignments that reads it, plus one
} Slot;

// What a module has only if it is used.
typedef enum Need {
  NEED_F16 = 1 << 0,
  NEED_SUBGROUPS = 1 << 1,
  NEED_F32_FROM_BITS = 1 << 2,
} Need;

typedef struct Writer {
  Arena arena;

  // Of the entry point that is being written.
  const Def *def;
  const ArrayUse *arrays;
  Slot *slots;
  Table locals;  // names, with the globals that this entry point uses
  Text body;
  Span span;  // of what is being written
  uint32_t depth;

  // Of the whole module.
  Module *module;
  uint32_t needs;
  Table reserved, globals;  // names
  bool is_from_wgsl;        // the name being claimed is an identifier already
  Table declarations;       // by what is declared: a position in `declared`, plus one
  LIST(const char *) declared;
  Text header;  // the declarations that the current entry point adds
} Writer;

#define wgsl_format(w, ...) format_string(&(w)->arena, __VA_ARGS__)

// Leaves no barrier under control that WGSL's own analysis would not find uniform.
PassFunction make_control_uniform;
void wgsl_emit_module(Module *module, const Profile *profile, Text *out);

// ---- names.c ----

void wgsl_reserve_names(Writer *w);
// An identifier like `wanted` that is not reserved, and new to `scope`.
const char *wgsl_claim_name(Writer *w, Table *scope, const char *wanted);

// ---- plan.c ----

// Gives each value a slot, and fills in the first group of its fields.
void wgsl_plan(Writer *w);

// ---- expression.c ----

bool wgsl_is_constant(const Writer *w, Value value);
const char *wgsl_type(Writer *w, Type type, Sign sign);
// The sign that an op or a combiner needs of its integer operands.
Sign wgsl_combiner_sign(Op op);
// The same for one instruction, given what is proved about its operands.
Sign wgsl_needed_sign(const Writer *w, const Inst *inst);
// A literal comes without a suffix if `is_typed` says that its surroundings give it a type.
Expr wgsl_operand(Writer *w, Value value, Sign sign, bool is_typed);
const char *wgsl_text(Writer *w, Value value, Sign sign, bool is_typed);
Expr wgsl_negate(Writer *w, Expr condition);
// Of a pure instruction.
Expr wgsl_expression(Writer *w, const Inst *inst);

// ---- statement.c ----

PRINTF_LIKE(2) void wgsl_line(Writer *w, const char *format, ...);
// A new local name for `value`, or if it has none, `otherwise`.
const char *wgsl_local_name(Writer *w, Value value, const char *otherwise);
void wgsl_assign(Writer *w, const char *target, Expr expr);
// From here on, a value is written as this name.
void wgsl_know_as(Slot *slot, const char *name, Sign sign);
// Writes a `let`, by whose name the value is known from then on.
void wgsl_bind(Writer *w, Value value, Expr expr);
// All but the terminator.
void wgsl_write_block(Writer *w, const Block *block);

// ---- control.c ----

void wgsl_write_construct(Writer *w, const Inst *inst);

#endif
