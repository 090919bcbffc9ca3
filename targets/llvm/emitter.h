// emitter.h: the generic writer of LLVM IR, and the hooks by which a machine uses it.
//
// It takes defs as guard_accesses leaves them. A buffer is then a parameter or an allocation, and
// is written as two values: the pointer `$v` and the i32 length `$v.length`.
#ifndef LOOMC_LLVM_EMITTER_H
#define LOOMC_LLVM_EMITTER_H

#include "target/target.h"

typedef struct LlvmEmitter LlvmEmitter;

typedef struct LlvmHooks {
  const char *preamble;  // the target's triple, if it has a fixed one
  // The type of a pointer into this space. NULL for `ptr` throughout.
  const char *(*pointer_type)(Space space);
  // Writes `e->inst` and gives true, or leaves it to the generic emitter.
  bool (*intrinsic)(LlvmEmitter *e);
  // Defines the pointer of `e->inst`, an allocation, in the entry block. False gives it a slot on
  // the stack.
  bool (*slot)(LlvmEmitter *e);
  // Writes the function's first line, `e->slots`, and what defines the parameters. It is called
  // last, when the needs of the body are known, and its code runs on into the body's.
  void (*prologue)(LlvmEmitter *e);
  // Follows the body, whose results are the operands of `e->inst`.
  void (*epilogue)(LlvmEmitter *e);
  const char *atomic_order;
  bool needs_alignment;  // an access may claim only the alignment that is proved
} LlvmHooks;

struct LlvmEmitter {
  const LlvmHooks *hooks;
  Module *module;
  Arena *arena;
  Text *out;                    // where llvm_put writes
  Text globals, metadata;       // before and after the functions
  LIST(const char *) declared;  // lines, sorted by symbol
  bool has_lent;                // for a hook that declares its block once
  uint32_t lanes;
  uint32_t serial, next_node;  // of temporaries, and of metadata

  const Def *def;
  const char *symbol;
  const Inst *inst;
  Text slots;
  uint64_t own_bytes, lent_bytes;  // of slots: those that a hook placed itself, or in one block
};

// Writes lines of IR, and declares each function that they call. In `form`,
//   $r, $0..$3   are the result and the operands of `e->inst`,
//   $t, $s, $u   the types of its result, its first operand and its last,
//   $m, $c       $s as the names of intrinsics spell it, and a mask of its shape,
//   $+, $-       1 and -1 in the type $t, and $B and $K its bits less one and its least integer,
//   $d, $q       take a uint32_t and a string from the arguments,
//   $v, $y       take a Value, and write it or its type, and
//   #            is a number that differs for each instruction, for naming temporaries.
void llvm_put(LlvmEmitter *e, const char *form, ...);
// Writes any instruction that is no terminator or allocation.
void llvm_put_inst(LlvmEmitter *e);
const char *llvm_type_of(const LlvmEmitter *e, Value value);
// The type of `element` in the shape of a value.
const char *llvm_shaped(const LlvmEmitter *e, Value shape, Type element);
// 0 for a scalar.
uint32_t llvm_lanes(const LlvmEmitter *e, Type type);
// Stores a result of the function, an i1 as an i32, at `pointer` and `number` joined.
void llvm_put_result(LlvmEmitter *e, uint32_t position, const char *pointer, uint32_t number);
// Defines the pointer of the allocation `e->inst` as the next free part of `block`.
void llvm_lend_slot(LlvmEmitter *e, const char *block);

// Writes a module that has a function for each def.
void llvm_emit_module(Module *module, Def *const *defs, uint32_t count, const Profile *profile,
                      const LlvmHooks *hooks, const Linkage *linkage, Text *out);

bool llvm_is_identifier(const char *name);
// Appends `prefix` and a user's name, as an identifier of C, LLVM and PTX that no other name gives.
void llvm_put_name(Text *out, const char *prefix, const char *name);
// Of an entry or a launch function: `loom_entry_`, or `loom_` and the suffix, and its name.
const char *llvm_symbol(Arena *arena, const Def *def);
// Gives the entry this attribute for the reflection, as `native`.
void llvm_reflect(const Def *def, Attr *fields);
// The items of a list among the def's attributes, if it has that.
const Attr *llvm_items(const Def *def, const char *key);
Space llvm_space_of(const Def *def, Value buffer);

#endif
