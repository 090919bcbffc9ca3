// lower.h: what the files that turn a compute entry into a core.kernel share.
//
// Calls are inlined. Small values and variables become one SSA value for each scalar. Large ones,
// array variables, and variables whose address is taken live in memory, in WGSL's layout.
#ifndef LOOMC_WGSL_LOWER_H
#define LOOMC_WGSL_LOWER_H

#include "ir/budget.h"
#include "optimize/variables.h"
#include "target/profile.h"
#include "wgsl/calculate.h"

// The scalars of the largest value that is small.
enum { MAX_SMALL_LANES = 32 };

typedef enum Home { HOME_KNOWN, HOME_VALUES, HOME_VARIABLES, HOME_MEMORY } Home;

// Keeps even `.xx` apart from no swizzle.
enum { IS_SWIZZLED = 1 << 8 };

// Where the value of an expression is. A pointer is the place that it points to.
typedef struct Place {
  uint8_t home;      // Home
  uint8_t space;     // of memory: a Space
  bool is_fixed;     // its contents never change
  bool clamps;       // an index is kept in range, since the bounds of the memory are not enough
  uint32_t swizzle;  // of a vector's lanes, two bits each, with IS_SWIZZLED; or 0
  // The position is `first` plus `offset`, in bytes of memory or else in scalars. `offset` is 0 or
  // a value that is a multiple of `step`.
  uint32_t first, step;
  Value offset;
  union {
    const int64_t *known;
    const Value *values;
    Var variables;
    Value buffer;
  };
  const char *name;
  uint32_t stamp, writes;  // of a variable: how often the construct with this stamp assigns it
} Place;

// An scf.scope, and the variables that leave it as results.
typedef struct Exit {
  Value label;
  VarList vars;
} Exit;

// A function being inlined.
typedef struct Frame {
  Exit on_break, on_continue;
  Value on_return;
  const Place *result;  // if it is large
} Frame;

typedef struct Lowerer {
  Builder b;
  Variables v;
  Calculator c;
  const Profile *profile;
  Place **places;  // by the slot of a declaration that is in scope
  Frame frame;
  // Of constants, by their place and their hash, and of variables that outlast a call.
  Table buffers;
  uint64_t private_bytes, workgroup_bytes;
  uint32_t depth, stamp;
  bool is_copying;  // inside a loop that is lowered twice
} Lowerer;

// ---- lower_place.c ----

static inline bool wgsl_is_small(DataType type) { return type->lanes <= MAX_SMALL_LANES; }

Place *wgsl_new_place(Lowerer *l, Home home);
Place *wgsl_place_values(Lowerer *l, const Value *values);
Place *wgsl_allocate(Lowerer *l, Space space, DataType type, const char *name);
// The calls of a function share the memory of its large variables.
Place *wgsl_allocate_variable(Lowerer *l, const Syntax *variable);
Place *wgsl_place_zero(Lowerer *l, DataType type);
// A member or an element of a `type`.
Place *wgsl_place_part(Lowerer *l, const Place *whole, DataType type, uint32_t position);
Place *wgsl_place_index(Lowerer *l, const Place *whole, DataType type, Value index);
// Of an array, a vector or a matrix.
Value wgsl_length(Lowerer *l, const Place *place, DataType type);
Value wgsl_offset(Lowerer *l, const Place *place);
// These two are for small types.
Values wgsl_load(Lowerer *l, const Place *place, DataType type);
void wgsl_store(Lowerer *l, const Place *place, DataType type, Values values);
// Leaves padding alone. `from` is NULL for zeros.
void wgsl_copy(Lowerer *l, const Place *to, const Place *from, DataType type);
// What the place holds now, whatever is stored later.
Place *wgsl_keep(Lowerer *l, Place *place, DataType type);

// ---- lower_expression.c ----

// NULL for a call without a result.
Place *wgsl_lower(Lowerer *l, const Syntax *node);
Value wgsl_lower_scalar(Lowerer *l, const Syntax *node);
// An operator, whose left operand is at `left`.
Place *wgsl_lower_binary(Lowerer *l, const Syntax *node, const Place *left);
// Whether it has no effect, cannot fault, and reads no variable that has the current stamp and no
// memory that may change. It may then be computed early.
bool wgsl_is_steady(const Lowerer *l, const Syntax *node);
void wgsl_barrier(Lowerer *l, Space space);

// ---- lower_statement.c ----

// Of a `let`, or a `var` in the function or private space.
void wgsl_declare(Lowerer *l, const Syntax *declaration);
// The function's parameters have their places already.
Place *wgsl_inline(Lowerer *l, const Syntax *function);
void wgsl_lower_statement(Lowerer *l, const Syntax *node);
// Lowers statements up to `end`, or to one that does not go on.
void wgsl_lower_list(Lowerer *l, const Syntax *node, const Syntax *end);
// Ends the scope of what a block declares.
void wgsl_forget_declarations(Lowerer *l, const Syntax *block);
// Stamps and lists the variables that a statement assigns, `with_next` also those after it. Opens a
// scope if the exit `is_taken`.
Exit wgsl_open_exit(Lowerer *l, const Syntax *node, bool with_next, bool is_taken);
void wgsl_close_exit(Lowerer *l, const Exit *exit);

// ---- lower_loop.c ----

void wgsl_lower_loop(Lowerer *l, const Syntax *loop);

// ---- lower_entry.c ----

// Adds the kernel and its launch function to the module.
void wgsl_lower_entry(Module *module, Shader *s, Syntax *entry, const Profile *profile);
// Counts a step, and abandons the module if that passes a limit.
void wgsl_step(Lowerer *l);

// ---- lower_interface.c ----

// `used` is what the entry point uses. NULL after an error.
Attr *wgsl_entry_attrs(Shader *s, const Syntax *entry, SyntaxList used, const Profile *profile);

// ---- module.c and describe.c ----

// What wgsl_reach gives for an entry point, in source order.
SyntaxList wgsl_used_by(Shader *s, Syntax *entry);
// Whether it is a variable that the host binds.
bool wgsl_is_resource(const Syntax *node);
const char *wgsl_access_text(Shader *s, AccessMode access);
const char *wgsl_space_text(Shader *s, AddressSpace space);

#endif
