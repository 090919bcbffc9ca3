// build.h: the way core instructions are made.
//
// A plain builder only evaluates ops whose operands are all constants. An optimizing builder also
// simplifies, reuses equal instructions, hoists out of loops and drops dead code, so a lowering
// may emit naive code.
//
// C leaves the order of a call's arguments open, and output must not depend on the C compiler.
// So at most one argument of a call may build an instruction. Constants do not count: they are
// sorted when the def is finished, and nothing may depend on the order of Value numbers.
#ifndef LOOMC_IR_BUILD_H
#define LOOMC_IR_BUILD_H

#include "ir/constructs.h"

// The bytes of an i32 or an f32.
enum { WORD = 4 };

typedef struct OpenRegion OpenRegion;
typedef struct History History;

typedef struct Builder {
  Arena scratch;  // for the client too; released by builder_finish
  Module *module;
  Def *def;
  bool optimize;
  bool folds_math;         // as no target's own approximation is wanted
  bool loads_never_fault;  // so one may be hoisted out of a loop that might not run
  Span span;               // given to each new instruction
  uint32_t float_flags;    // given to float ops by build_unary, _binary, _ternary and _cmpf

  LIST(OpenRegion) open;
  History *history;
  Inst *arithmetic;  // a `like` that is kept, since zeroing one is slow in WebAssembly
} Builder;

// `op` is OP_CORE_KERNEL or OP_CORE_FUNC. The root's attributes may still be replaced later, but
// only these inform the facts.
void builder_start(Builder *b, Module *module, Op op, Name name, const Attr *attrs, Span span);
// Makes room for about so many values, before any is built.
void builder_reserve(Builder *b, uint32_t values);
Value build_param(Builder *b, Type type, Name name);
Def *builder_finish(Builder *b, Values results);

// Any op without regions. `like` gives op, flags, kind and immediate; `type` is TYPE_NONE when
// there is no result.
Value build_from(Builder *b, const Inst *like, Type type, const Value *operands, uint32_t count);
static inline Value build(Builder *b, const Inst *like, Type type, Values operands) {
  return build_from(b, like, type, operands.at, operands.count);
}
#define LIKE(...) (&(Inst){.op = __VA_ARGS__})

// A vector type gives a splat.
Value build_constant(Builder *b, Type type, int64_t bits);
Value build_float(Builder *b, Type type, double real);
Value build_i32(Builder *b, int64_t integer);
Value build_bool(Builder *b, bool truth);
// All zero bits. Of a buffer, an empty one.
Value build_zero(Builder *b, Type type);
// One for the type of each value.
Values build_zeros(Builder *b, Values like);

// The result has the operands' type.
Value build_unary(Builder *b, Op op, Value x);
Value build_binary(Builder *b, Op op, Value x, Value y);
Value build_ternary(Builder *b, Op op, Value x, Value y, Value z);
// `x op bits`, with the constant in x's type.
Value build_with(Builder *b, Op op, Value x, int64_t bits);
// `bits - x`, likewise.
Value build_subtract_from(Builder *b, int64_t bits, Value x);
// Extends the sign of the low `width` bits of an i32.
Value build_extend_sign(Builder *b, Value x, uint32_t width);
// An i64 from two i32, and its upper one.
Value build_join_words(Builder *b, Value low, Value high);
Value build_high_word(Builder *b, Value x);
// `element` is the scalar type wanted. If x has it already, x is the result.
Value build_cast(Builder *b, Op op, Type element, Value x);
Value build_cmpi(Builder *b, Predicate predicate, Value x, Value y);
Value build_cmpi_with(Builder *b, Predicate predicate, Value x, int64_t bits);
Value build_cmpf(Builder *b, FloatPredicate predicate, Value x, Value y);
Value build_not(Builder *b, Value condition);
Value build_as_word(Builder *b, Value condition);  // an i32 that is 1 or 0
Value build_select(Builder *b, Value condition, Value if_true, Value if_false);
// One for each pair of values.
Values build_selects(Builder *b, Value condition, Values if_true, Values if_false);

Value build_splat(Builder *b, Type type, Value x);
Value build_elements(Builder *b, Type type, Values lanes);
Value build_lane(Builder *b, Value vector, uint32_t lane);

// The `x` of another invocation of the subgroup.
Value build_shuffle(Builder *b, Value x, Value lane);
// A barrier.
void build_wait(Builder *b, Scope scope, uint32_t flags);
// An i32 that takes no operands, such as an id.
Value build_query(Builder *b, Op op, uint32_t axis);
// The position of an invocation in its workgroup, x fastest.
Value build_flat_id(Builder *b);

Value build_allocate(Builder *b, Space space, uint32_t bytes);
Value build_shared_array(Builder *b, uint32_t bytes, const char *name);  // in workgroup memory
Value build_length(Builder *b, Value buffer);
// Of an access of so many `bytes`, a power of two for the second.
Value build_fits(Builder *b, Value offset, uint32_t bytes, Value length);
Value build_is_aligned(Builder *b, Value offset, uint32_t bytes);
Value build_load(Builder *b, Type type, Value buffer, Value offset);
void build_store(Builder *b, Value buffer, Value offset, Value value);

// Each of these opens a region and gives its parameters. build_end closes the construct.
void build_if(Builder *b, Value condition);
void build_else(Builder *b, Values yielded);  // may be left out when there are no results
Values build_for(Builder *b, Value lower, Value upper, Value step, Values initial);
Values build_count(Builder *b, Value trips, Values initial);  // a for from 0, by 1
Values build_while(Builder *b, Values initial);
Values build_do(Builder *b, Value condition, Values forwarded);
Values build_invocations(Builder *b, Values bounds);
Value build_scope(Builder *b);  // gives the label
// Opens a region of an scf.if, scf.for or scf.while, for a pass that treats the three alike.
// `given` are the construct's operands, or for the second region those of the first's terminator.
Values build_region(Builder *b, Op op, uint32_t position, Values given);
// As build_if, unless the condition is known to hold. False then.
bool build_if_unsure(Builder *b, Value condition);
const Inst *builder_close(Builder *b, const Value *values, uint32_t count);
// Gives the construct's results. They, and parameters, stay readable as long as the builder.
static inline Values build_end(Builder *b, Values yielded) {
  return results_of(builder_close(b, yielded.at, yielded.count));
}
// The same for one value, or with 0 for none.
void build_else_with(Builder *b, Value yielded);
Value build_end_with(Builder *b, Value yielded);
// Ends an scf.if after its first arm. The other gives zeros.
Values build_else_zeros(Builder *b, Values yielded);
// Ends an scf.while that stands for an scf.for with these bounds. Ahead of `carried`, it hands on
// whether an invocation that `runs` has another trip, and the counter for that.
Values build_next_trip(Builder *b, const Value bounds[3], Value runs, Value counter,
                       Values carried);
void build_break(Builder *b, Value label, Value condition, Values results);

// The innermost open construct, whose `immediate` may be set.
Inst *builder_construct(const Builder *b);
// Promises that the loop just opened writes only these roots, which lets other loads leave it.
void builder_limit_writes(Builder *b, uint64_t roots);
// Names a value that has no name yet.
void builder_name(Builder *b, Value value, Name name);

// The roots that `inst` and what is nested in it access, by ops with one of these Trait bits.
uint64_t roots_accessed(const Def *def, const Inst *inst, uint32_t traits);
// The roots whose contents may change while `inst` runs, by its own writes or, across a barrier
// or an atomic, by another invocation's. Each def numbers its roots anew.
uint64_t roots_written(const Def *def, const Inst *inst);

#endif
