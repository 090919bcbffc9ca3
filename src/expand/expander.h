// expander.h: the state that the files of this folder share.
//
// Expansion walks source like an interpreter whose values are bundles of core values. After an
// error a bundle is NULL, and so is all that is computed from it, without further reports. The
// walk goes on, to find the other errors, and the def that it built is dropped.
#ifndef LOOMC_EXPAND_EXPANDER_H
#define LOOMC_EXPAND_EXPANDER_H

#include "expand/expand.h"
#include "ir/build.h"
#include "loom/predicate.h"

enum {
  MAX_LANES = 1 << 14,  // of one vector
  // Of regions and calls together. The few levels short of 256 are for those that passes add.
  MAX_EXPANDED_DEPTH = 248,
};

// What is known of an integer, promises included. An `offset` is read as unsigned.
typedef struct Range {
  int64_t min, max;
  uint64_t multiple;  // divides the value, so 0 means that it is 0
} Range;

// `subject relation other`, as promised by an assume or established by a branch.
typedef struct Premise {
  uint32_t relation;  // a Predicate or a Relation
  Value subject, other;
  Range range;  // of `other`, which is 0 for a literal
  const struct Premise *next;
} Premise;

// What a source value has become.
//   scalar    one part; an `index` or `offset` is an i32, or an i64 if it may not fit in that
//   vector    a part for each lane, in row-major order
//   buffer    the buffer, and a number for its origin, which is 0 for null
//   view      the buffer, a byte offset, and for each axis a stride in elements
//   encoding  the rank of a strided layout or else 0, and MAX_RANK strides, the unused ones 0
typedef struct Bundle {
  Type type;  // as in source, but a vector's extents are resolved
  uint32_t count;
  Value *parts;
  Range range;
  const Premise *premises;
  const Attr *spec;             // of an encoding other than a layout
  const struct Matrix *matrix;  // of a vector that is a fragment
  bool is_poison;
} Bundle;

typedef struct Matrix Matrix;

enum { BUFFER_ORIGIN = 1, BUFFER_PARTS };
enum { VIEW_BUFFER, VIEW_OFFSET, VIEW_STRIDES };
enum { LAYOUT_RANK, LAYOUT_STRIDES, LAYOUT_PARTS = LAYOUT_STRIDES + MAX_RANK };

typedef struct Bundles {
  const Bundle **at;
  uint32_t count;
} Bundles;

// A place where control flow meets. The first arrival sets the shape that the others must have.
typedef struct Join {
  struct Joined *items;
  uint32_t count;
  bool reached;
  bool is_loop;  // its values are read before the last arrival, so nothing is known of them
  Value label;   // when it is the end of a scope
  uint32_t depth;
  bool falls;  // a jump ends the scope's own block, and yields `last`
  Values last;
} Join;

// One inlined body.
typedef struct Frame {
  const Def *def;
  const Bundle **bundles;  // by value of `def`
  Join exit;
  Span call;
  struct Frame *caller;
} Frame;

// A global that the def being built has used.
typedef struct Global {
  const Def *def;
  const Bundle *value;   // that it starts with, or NULL
  const Bundle **names;  // what the extents of its type and then its layout stand for
  Value state;           // the parameter that holds a variable, once it is needed
  uint32_t bytes;
  struct Global *next;
} Global;

typedef enum Phase { UNINITIALIZED, INITIALIZING, INITIALIZED } Phase;

typedef enum Place { IN_FUNCTION, IN_KERNEL, IN_LAUNCH_CONFIG } Place;

// The template providers of a module, chained by family. Numbers are positions in `defs`, plus one.
typedef struct Providers {
  Table first;
  uint32_t *next;
} Providers;

typedef struct Expander {
  Builder b;
  Module *module;
  Frame *frame;
  const Premise *premises;  // of the enclosing branches
  uint32_t depth, base_depth;
  uint32_t errors;
  uint32_t doubts;  // enclosing conditions that failed, so that this code may well be dead
  bool left;        // a jump has ended the innermost scope's block
  bool stopped;
  bool restart;  // with the subgroup size or the emulation that the code has turned out to need

  const ExpandOptions *options;
  const Providers *providers;
  Arena arena;
  Def *probe;  // holds the operands of questions to facts_derive
  // Sees each op first, and gives true for one that it has dealt with. May be NULL.
  bool (*intercept)(struct Expander *x, const Inst *inst);

  Place place;
  const Def *target;  // the entry's authored target, or NULL
  uint32_t size[3], subgroup_size;
  bool subgroup_size_fixed;
  uint32_t workgroup_bytes, private_bytes;
  LIST(Attr *) assertions;
  Table noalias;     // core values
  uint32_t origins;  // of buffers so far
  Global *globals;
  Phase phase;
  LIST(Global *) states;  // in the order of their parameters
  Value exchange;         // where the factors of a matrix product are laid out
  uint32_t exchange_bytes, matrix_variables;
  bool emulates_fragments;
  bool is_open;      // some provider was neither proven nor ruled out
  uint64_t choices;  // a hash of the providers so far
} Expander;

// One op without regions or calls. Its results have their types and room for their parts.
typedef struct Step {
  const Inst *inst;
  const Bundle **in;
  Bundle **out;
} Step;

// ---- describe.c ----

// An ATTR_LIST of the name and type of each value of the current frame.
Attr *describe_values(Expander *x, const char *key, Values values, Bundles bundles);
// The same for `arguments`, where the buffers of variables follow the block's parameters.
Attr *describe_arguments(Expander *x, const Block *block, Bundles bundles);
// Appends `where`, `assertions` and `noalias`.
void describe_entry(Expander *x, const Def *entry, Attr **attrs);

// The attributes `workgroup_size` and `subgroup_size` of a core kernel.
Attr *describe_workgroup(Module *module, const uint32_t size[3], uint32_t subgroup_size);

// ---- expand.c ----

void release_expander(Expander *x);

enum { OUTCOME_OPEN = 1 };  // knowing more of the arguments might give another outcome
// Expands a kernel's body under the target and workgroup size of `outer`, and reports nothing.
// Gives a hash, never 0, of the providers that it takes and of how many errors it has.
uint32_t try_kernel(Expander *outer, const Def *kernel);

// ---- bundle.c ----

// Reports at the op being expanded.
PRINTF_LIKE(3) void expand_error(Expander *x, const char *code, const char *format, ...);
// Points that report at a second place.
void relate_error(Expander *x, Span span, const char *label);
// As budget_work. False once expansion has stopped.
bool spend_work(Expander *x, uint64_t work);
void *expander_allocate(Expander *x, size_t count, size_t size);
#define NEW_ARRAY(x, T, count) ((T *)expander_allocate(x, count, sizeof(T)))

const TypeInfo *info_of(const Expander *x, const Bundle *bundle);
Type bundle_element(const Expander *x, const Bundle *bundle);
static inline Type core_type(Type element) { return type_is_address(element) ? TYPE_I32 : element; }
// The type of each of the parts of a scalar or vector, unless it is an index that needs 64 bits.
Type lane_type(const Expander *x, const Bundle *bundle);
static inline bool is_plain_data(const Expander *x, Type type) {
  return type_is_scalar(type) || type_info(x->module, type)->kind == TYPE_VECTOR;
}
// Of a core value, and of a value of the current frame.
Type part_type(const Expander *x, Value part);
Type source_type(const Expander *x, Value value);
static inline Values parts_of(const Bundle *bundle) {
  return (Values){bundle->parts, bundle->count};
}

// The source value's type with constant vector extents, or TYPE_NONE after reporting.
Type resolve_type(Expander *x, Type type);
// `type` is resolved. The parts are still to be filled in.
Bundle *new_bundle(Expander *x, Type type);
Bundle *copy_bundle(Expander *x, const Bundle *bundle);
Bundle *constant_bundle(Expander *x, Type type, int64_t bits);
int64_t literal_bits(Type type, const Attr *number);
const Bundle *bundle_of(Expander *x, Value value);
const Bundle **bundle_array(Expander *x, Values values);
static inline Bundles bundles_of(Expander *x, Values values) {
  return (Bundles){bundle_array(x, values), values.count};
}
void bind_bundle(Expander *x, Value value, const Bundle *bundle);
// Binds NULL where `bundles` runs short.
void bind_bundles(Expander *x, Values values, Bundles bundles);
const char *describe_type(Expander *x, Type type);

// ---- join.c ----

// Gives the parts to yield.
Values join_arrive(Expander *x, Join *join, Bundles bundles);
const Bundle **joined_array(Expander *x, const Join *join, const Value *parts);
// Makes bundles of a construct's results or parameters.
static inline Bundles join_leave(Expander *x, const Join *join, Values parts) {
  return (Bundles){joined_array(x, join, parts.at), join->count};
}
Bundles select_bundles(Expander *x, Value condition, Bundles if_true, Bundles if_false);
void open_join_scope(Expander *x, Join *join);
void jump_to_join(Expander *x, Join *join, Value condition, Bundles bundles);
// Gives the scope's results.
Values close_join_scope(Expander *x, Join *join);

// ---- range.c ----

typedef enum Verdict { REFUTED, UNDECIDED, PROVEN } Verdict;

// Sets `probe`, which the caller releases.
void start_probe(Expander *x);
Range whole_range(void);
// Of a scalar integer, here.
Range range_of(Expander *x, const Bundle *bundle);
Range range_either(Range left, Range right);
// Of `left op right` at an integer type, or exactly when that is TYPE_INDEX.
Range range_derive(Expander *x, Op op, Type type, Range left, Range right);
// False also for NULL.
bool known_constant(Expander *x, const Bundle *bundle, int64_t *number);
// What the current frame shows of an ATTR_CALL.
Verdict judge_predicate(Expander *x, const Attr *predicate);
// A copy of the source value's bundle that knows what an ATTR_LIST of predicates says of it.
const Bundle *assume_predicates(Expander *x, Value value, const Attr *predicates);
// Adds to the premises that `condition` came out as `truth`.
void assume_condition(Expander *x, Value condition, bool truth);

// ---- collective.c ----

// For a kernel that names no subgroup size, but shows that the device's is too small for it: starts
// again with the size that it has on a CPU.
void widen_subgroups(Expander *x);
static inline uint32_t invocations_of(const Expander *x) {
  return x->size[0] * x->size[1] * x->size[2];
}
// The invocations of the first subgroup.
uint32_t subgroup_lanes(const Expander *x);
Value subgroup_lane_id(Expander *x);
// Outside a kernel there is nobody to wait for.
void build_barrier(Expander *x, Scope scope);

// ---- cooperative.c ----

// Whether the device holds this fragment, so that its parts mean nothing. `bundle` may be NULL.
bool is_cooperative(const Bundle *bundle);
// Starts the entry again without cooperative matrices.
void emulate_fragments(Expander *x);
const Matrix *new_matrix_variable(Expander *x, const Matrix *like);
void assign_matrix(Expander *x, const Matrix *variable, const Bundle *bundle);

// ---- walk.c ----

// All but the terminator. False if control does not reach it.
bool expand_insts(Expander *x, const Block *block);
void report_unsupported(Expander *x, const Inst *inst, const char *what);

// ---- calls.c, imports.c, cfg.c, templates.c and targets.c ----

Frame *new_frame(Expander *x, const Def *def);
// Expands a region of the current frame, whose parameters are bound, and gives what it returns.
Bundles expand_body(Expander *x, const Block *entry);
// Whether every invocation that starts the entry gets here.
bool always_reached(const Expander *x);
void expand_call(Expander *x, const Inst *inst);
void expand_import(Expander *x, const Inst *call, const Def *callee, Bundles arguments);
void expand_cfg(Expander *x, const Block *entry);

void index_providers(Module *module, Arena *arena, Providers *providers);
// The provider for a template.apply or template.call, or NULL after reporting.
const Def *choose_provider(Expander *x, const Inst *inst, Bundles arguments);
// Checks the target that a kernel or function names, and adopts its subgroup size.
void adopt_target(Expander *x, const Def *def);
// Holds an expanded kernel to the limits of its target record, if that is of the profile's family.
void check_target_limits(Expander *x);

// ---- Ops, by family. Each gives false for an op that is not its own. ----

bool expand_control(Expander *x, const Inst *inst);
bool expand_index(Expander *x, const Step *s);
bool expand_elementwise(Expander *x, const Step *s);
bool expand_vector(Expander *x, const Step *s);
bool expand_bits(Expander *x, const Step *s);
bool expand_reduction(Expander *x, const Step *s);
bool expand_encoding(Expander *x, const Step *s);
bool expand_memory(Expander *x, const Step *s);
bool expand_buffer(Expander *x, const Step *s);
bool expand_collective(Expander *x, const Step *s);
bool expand_async(Expander *x, const Step *s);
bool expand_fragment(Expander *x, const Step *s);
static inline bool is_fragment_op(Op op) { return op >= OP_VECTOR_FRAGMENT && op <= OP_VECTOR_MMA; }
// A global.load or global.store.
void expand_global(Expander *x, const Inst *inst);

// ---- What the families lend one another ----

// A scalar's part, in its core type. An index that may not fit is checked when it runs.
Value narrow_part(Expander *x, const Bundle *scalar);
static inline Value lane_of(Expander *x, const Bundle *bundle, uint32_t lane) {
  return type_is_scalar(bundle->type) ? narrow_part(x, bundle) : bundle->parts[lane];
}
// Holds an `index` or `offset` in an i32 from now on, if it is known to fit.
void settle_width(Expander *x, Bundle *scalar);
// Sets an `index` or `offset` to `left op right`.
void compute_address(Expander *x, Bundle *result, Op op, const Bundle *left, const Bundle *right);
// An integer's number as an i64.
Value wide_part(Expander *x, const Bundle *scalar);
// The part of an i1, as a constant if its value is known here. 0 if it has failed.
Value condition_part(Expander *x, const Bundle *condition);
static inline Value or_false(Expander *x, Value condition) {
  return condition ? condition : build_bool(&x->b, false);
}
// The position among an op's `keys` that `index` is known to have. The default comes last.
bool known_case(Expander *x, const Inst *inst, const Bundle *index, uint32_t *position);
// An i1: whether an `index` equals `key`.
Value equals_key(Expander *x, const Bundle *index, int64_t key);
// These two leave out adding 0 and multiplying by 1.
Value add_parts(Expander *x, Value left, Value right);
Value multiply_parts(Expander *x, Value left, Value right);
// Between any two of i1 to i64.
Value resize_integer(Expander *x, Value value, Type to, bool is_signed);
Value resize_float(Expander *x, Value value, Type to);
// `left op right` for a core binary op, at any core type.
Value combine_parts(Expander *x, Op op, Value left, Value right);
// Whether the op is a row of ir/composed_ops.def.
bool is_composed(Op op);
// One lane of such an op. The operands have one type, and those that it lacks are 0.
void build_formula(Builder *b, Op op, const Value in[3], Value out[]);
// One lane of a float op that the core lacks.
void expand_float_lane(Expander *x, const Inst *inst, Value in[3], Value out[2]);
Type integer_type(uint32_t bits);
// The bits of an integer or float, as an integer of another width.
Value part_bits(Expander *x, Value part, Type to, bool is_signed);
// `width` bits from position `start` of the lanes, read as one stream with lane 0 lowest.
Value extract_bits(Expander *x, Values lanes, uint32_t start, uint32_t width, Type to,
                   bool is_signed);
uint32_t bundle_bits(const Expander *x, const Bundle *bundle);
// A scalar's bits, zero-extended to i32 or i64.
Value raw_bits(Expander *x, const Bundle *scalar);
// One of the `count` lanes that lie `stride` apart. Out of range gives the first.
Value pick_lane(Expander *x, const Value *lanes, uint32_t count, uint32_t stride, Value position);
uint32_t lane_coordinate(const TypeInfo *vector, uint32_t lane, uint32_t axis);
// The product of a vector's extents from `axis` on.
uint32_t lanes_from(const TypeInfo *vector, uint32_t axis);
// False after reporting.
bool may_use_memory(Expander *x);
// 0 after reporting.
Value allocate_memory(Expander *x, Space space, int64_t bytes);
// Makes `bundle` a buffer with an origin of its own.
void start_buffer(Expander *x, Bundle *bundle, Value buffer);
// A buffer with the bytes of an ATTR_STRING, which is filled once, ahead of all open constructs.
Bundle *constant_buffer(Expander *x, const Attr *data);
// 0 after reporting.
uint32_t element_bytes(Expander *x, const Bundle *view);
// The byte offset that lies `elements` past `offset`.
Value advance_offset(Expander *x, const Bundle *view, Value offset, Value elements);
// `at[0]` is a view, and its indices follow.
Value view_offset(Expander *x, const Bundle *const at[]);
// Of a type of the current frame. NULL if it has failed.
const Bundle *extent_of(Expander *x, const TypeInfo *info, uint32_t axis);
Type any_encoding(Expander *x);
// Sets a view's strides from the layout and extents of its type. False after an error.
bool set_view_strides(Expander *x, Bundle *view);
// An encoding of this type with a static `spec`, whose run-time parameters are in `using`.
Bundle *define_encoding(Expander *x, Type type, const Attr *spec, const Attr *using);
Value flat_workitem_id(Expander *x);
void add_assertion(Expander *x, Value condition, const char *message);

// ---- checks.c. Each does nothing unless its sanitizer is on. ----

// One lane of an access through the view at this `position` among the operands. `shift` is a
// gathered lane's distance from the origin, and 0 for a lane of the block `shape`.
void check_view_access(Expander *x, const Step *s, uint32_t position, const Bundle *shape,
                       uint32_t lane, Value shift);
// An ATTR_LIST, which may be NULL.
void check_promises(Expander *x, const Attr *predicates);
void check_operation(Expander *x, const Step *s);
void check_unreachable(Expander *x);
// Stands on one side of an atomic, and `weaker` is the ordering that has only the other.
void mark_ordering(Expander *x, const Inst *inst, const char *weaker);

// ---- launcher.c ----

// Expands a kernel's first region, sets `size`, and gives the workgroup counts.
Values expand_launch_config(Expander *x, const Block *block);
Value test_predicate(Expander *x, const Attr *predicate);
// Gives 0, or 1 plus the position of the first of an ATTR_LIST of predicates that fails.
Value build_first_failure(Expander *x, const Attr *predicates);

#endif
