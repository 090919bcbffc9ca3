// emitter.h: what the parts of the function emitter share.
//
// The code of each instruction is written twice. The first time, walking backwards, it is thrown
// away, and only shows which values it pushes. So an instruction may look through its operands, and
// what it leaves unused is never computed. A value that is pushed just once is usually deferred:
// its code goes where it is pushed. All others get a variable.
#ifndef LOOMC_WASM_EMITTER_H
#define LOOMC_WASM_EMITTER_H

#include "ir/constructs.h"
#include "wasm/body.h"

enum { LANES = 4 };

// The calling convention: docs/architecture.md.
enum { PARAM_BLOCK, PARAM_SCRATCH, PARAM_X, PARAM_COUNT = PARAM_X + 3 };
enum { BLOCK_STOP = 0, BLOCK_ASSERTION = 4, BLOCK_COUNTS = 8, BLOCK_VALUES = 24, BLOCK_SLOT = 8 };

// Where an instruction stands, as far as moving code to it is concerned. Each count also goes up
// at the edge of a region.
typedef struct Place {
  uint32_t writes;    // the effects that come after it
  uint32_t accesses;  // those, and the loads that are not deferred
  uint32_t depth;     // of deferred instructions around it
} Place;

// The regions around an instruction.
typedef struct Nesting {
  uint32_t depth;
  uint32_t loop;        // the depth of the innermost loop's region
  bool may_be_skipped;  // by a trip of that loop
  bool is_cold;         // in an else arm within a loop, which is where slow paths go
} Nesting;

typedef struct Plan {
  uint32_t pushes;
  Place user;
  bool deferred;
  bool is_pinned, ends_loads;  // two reasons why the engine must not move it
  Variable home;               // plus one, or 0 until it has one; a pair also takes the next
} Plan;

typedef struct Emitter {
  const Def *def;
  Body *body;
  Plan *plans;  // by value
  bool planning;
  Place place;
  Nesting nesting;
  bool has_block;  // false in a launch function, which has no memory
  bool is_relaxed;
  uint32_t unpolled_trips;
} Emitter;

static inline Type element_of(const Emitter *e, Value value) {
  return type_element(e->def->module, type_of(e->def, value));
}
static inline bool is_vector(const Emitter *e, Value value) {
  return !type_is_scalar(type_of(e->def, value));
}
static inline bool is_wide(Type element) { return element == TYPE_I64 || element == TYPE_F64; }
// Four 64-bit lanes take two v128, its halves.
static inline bool is_pair(const Emitter *e, Value value) {
  return is_vector(e, value) && is_wide(element_of(e, value));
}
// An i1 is 0 or 1, and in a vector 0 or -1.
WasmType scalar_type(Type element);

// values.c

// Decides which values are computed, and where.
void plan_values(Emitter *e);
// `half` matters only to a pair.
void push_half(Emitter *e, Value value, uint32_t half);
void push_value(Emitter *e, Value value);
// Pushes all of `values`, then pops them into `targets`.
void assign_values(Emitter *e, Values targets, Values values);
void pop_half(Emitter *e, Value value, uint32_t half);
// The load that pushing `value` would run, if any. The caller may run it in another form instead.
const Inst *deferred_load(const Emitter *e, Value value);
// Whether every bit of the value is `bit`.
bool is_filled(const Emitter *e, Value value, bool bit);
// Writes an instruction without regions, unless it is unused or deferred.
void emit_in_place(Emitter *e, const Inst *inst);

// Each of these leaves one half of the result, if there is one, on the stack.
void emit_lanewise(Emitter *e, const Inst *inst, uint32_t half);  // arithmetic.c
void emit_access(Emitter *e, const Inst *inst, uint32_t half);    // access.c
void emit_lanes(Emitter *e, const Inst *inst, uint32_t half);     // access.c
void emit_environment(Emitter *e, const Inst *inst);              // function.c

#endif
