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
  // The type of a pointer into this space.
  const char *(*pointer_type)(Space space);
  // Writes `e->inst` and gives true, or leaves it to the generic emitter.
  bool (*intrinsic)(LlvmEmitter *e);
  // Defines the pointer of `e->inst`, an allocation. False gives it a slot on the stack.
  bool (*slot)(LlvmEmitter *e);
  // Writes the function up to its body, when the needs of that are known. It puts `e->slots` in the
  // entry block, branches to `%body`, and defines the parameters (an i1 as the i32 `$v.word`), the
  // pointer `%results` if there are any, and the block `%next`, where the body ends up.
  void (*prologue)(LlvmEmitter *e);
  const char *atomic_order;
  bool needs_alignment;  // an access may claim only the alignment that is proved
} LlvmHooks;

typedef struct LlvmDeclaration {
  Name symbol;  // as in "@name("
  Name line;
} LlvmDeclaration;

struct LlvmEmitter {
  const LlvmHooks *hooks;
  Module *module;
  Arena *arena;
  const Def *def;
  const Inst *inst;
  const char *symbol, *label;  // of the function and the block that are being written
  Text *out;                   // where llvm_put writes
  Text *native;                // what the reflection says of the function, as members of JSON
  uint32_t serial, next_node;  // of temporaries, and of metadata
  uint32_t call;               // where the line so far has a call, or 0
  uint32_t lanes;
  uint64_t stack_bytes, lent_bytes;
  Text slots, metadata;
  LIST(LlvmDeclaration) declared;  // sorted
};

// Writes lines of IR, and declares each function that they call. In `form`,
//   $r, $0..$2   are the result and the operands of `e->inst`,
//   $t, $s       the types of its result and of its first operand,
//   $m, $c       $s as the names of intrinsics spell it, and a mask of its shape,
//   $+, $-       1 and -1 in the type $t, and $B and $K its bits less one and its least integer,
//   $w, $o       the type that an access has in memory, and the order of atomics,
//   $q, $k       `word`, and the instruction's kind in the set of loom/words.c that this names,
//   $d, $v, $y   `number`, the Value that it is, and the type of that,
//   $l           `e->lent_bytes`, and
//   #            is a number that differs for each instruction, for naming temporaries.
void llvm_put_with(LlvmEmitter *e, const char *form, const char *word, uint32_t number);
void llvm_put(LlvmEmitter *e, const char *form);

// How an op is written.
typedef struct LlvmSpelling {
  const char *form;
  char word[16];
} LlvmSpelling;

// Writes any instruction that is no terminator or allocation.
void llvm_put_inst(LlvmEmitter *e);
// 0 for a scalar.
uint32_t llvm_lanes(const LlvmEmitter *e, Value value);
// Defines the pointer of the allocation `e->inst` as the next free part of `block`.
void llvm_lend_slot(LlvmEmitter *e, const char *block);

// Writes a function for each def, and all of `linkage` but the header.
void llvm_emit_module(Module *module, const Profile *profile, const LlvmHooks *hooks,
                      Linkage *linkage, Text *out);

bool llvm_is_identifier(const char *name);
// A user's name, as the end of an identifier of C, LLVM and PTX that no other name gives.
const char *llvm_name(Module *module, const char *name);
// Of an entry or a launch function: `loom_entry_`, or `loom_` and the suffix, and its name.
Name llvm_symbol(const Def *def);
Space llvm_space_of(const Def *def, Value buffer);

#endif
