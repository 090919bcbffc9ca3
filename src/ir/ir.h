// ir.h: the one IR. SSA values and nested regions, from parsed source down to emitted code.
//
// A module is a list of defs, one for each top-level op. A def owns its values and instructions.
// Passes never edit a def: they build a new one (ir/build.h) and release the old.
#ifndef LOOMC_IR_IR_H
#define LOOMC_IR_IR_H

#include "base/diagnostics.h"
#include "base/table.h"
#include "ir/ops.h"

typedef struct Module Module;
typedef struct Block Block;
typedef struct Inst Inst;
typedef struct Trace Trace;

// An index into its def's values. 0 is "none".
typedef uint32_t Value;

typedef struct Values {
  const Value *at;
  uint32_t count;
} Values;

// The wasm ABI passes and returns a struct through memory. So the commonest calls that take or give
// Values are inline, around a function that takes the fields.
#define VALUES(...) \
  ((Values){(const Value[]){__VA_ARGS__}, sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value)})
#define NO_VALUES ((Values){NULL, 0})

static inline Values values_after(Values values, uint32_t skipped) {
  return (Values){values.at + skipped, values.count - skipped};
}

const Value *join_arrays(Arena *arena, Values first, Values rest);
static inline Values values_join(Arena *arena, Values first, Values rest) {
  return (Values){join_arrays(arena, first, rest), first.count + rest.count};
}

typedef LIST(Value) ValueList;

void values_push(Arena *arena, ValueList *list, Value value);
static inline Values values_in(const ValueList *list) { return (Values){list->at, list->count}; }

// ---- Attributes ----

typedef enum AttrKind {
  ATTR_INT,       // integer
  ATTR_FLOAT,     // real
  ATTR_BOOL,      // integer
  ATTR_STRING,    // text, length
  ATTR_WORD,      // text: a bare or dotted word
  ATTR_SYMBOL,    // text, without the `@`
  ATTR_VALUE,     // value
  ATTR_TYPE,      // type
  ATTR_LIST,      // items
  ATTR_DICT,      // items, each with a key
  ATTR_ENCODING,  // #text<items>
  ATTR_CALL,      // text(items), as predicates are written
} AttrKind;

// Attributes live as long as the module and do not change once attached, so defs share them.
typedef struct Attr {
  AttrKind kind;
  Span span;
  Name key;
  const char *text;  // a Name, except in ATTR_STRING
  uint32_t length;
  union {
    int64_t integer;
    double real;
    Value value;
    uint32_t type;
  };
  struct Attr *items, *next;
} Attr;

#define EACH_ATTR(attr, list) for (const Attr *attr = (list); attr; attr = attr->next)

// `key` is NULL for an item of a list.
Attr *attr_new(Module *module, AttrKind kind, const char *key);
Attr *attr_new_int(Module *module, const char *key, int64_t integer);
Attr *attr_new_string(Module *module, const char *key, const char *text);
Attr *attr_new_word(Module *module, AttrKind kind, const char *key, const char *word);
// An ATTR_BOOL that is true.
Attr *attr_new_mark(Module *module, const char *key);
void attr_append(Attr **list, Attr *attr);
void attr_append_int(Module *module, Attr **list, const char *key, int64_t integer);
void attr_append_string(Module *module, Attr **list, const char *key, const char *text);
// Gives where the new one's items go.
Attr **attr_append_items(Module *module, Attr **list, AttrKind kind, const char *key);
// Unlinks the first with that key and gives it, or NULL. Only for a list that no def shares.
Attr *attr_take(Attr **list, const char *key);
// Apart from its neighbours.
Attr *attr_copy(Module *module, const Attr *attr);
// A copy of `list` in which `attr`, or nothing if that is NULL, has this key.
Attr *attrs_with(Module *module, const Attr *list, const char *key, Attr *attr);
// A copy of `list` in which one key is changed.
Attr *attrs_renamed(Module *module, const Attr *list, const char *key, const char *new_key);
const Attr *attr_find(const Attr *list, const char *key);
int64_t attr_int(const Attr *list, const char *key, int64_t absent);
// Both give NULL when it is absent.
const char *attr_text(const Attr *list, const char *key);
const Attr *attr_items(const Attr *list, const char *key);
const char *attr_text_or_blank(const Attr *list, const char *key);
// Whether the attribute is there, and is this word.
bool attr_is(const Attr *list, const char *key, const char *word);
uint32_t attr_count(const Attr *list);
// Of an ATTR_FLOAT or ATTR_INT.
double attr_real(const Attr *number);
// Of two attributes apart from their neighbours, and of two lists. Either may be NULL.
bool attr_equal(const Attr *left, const Attr *right);
bool attrs_equal(const Attr *left, const Attr *right);

// ---- Types ----

// Interned by the module, so equality is `==`. A type without parameters is its own kind.
typedef uint32_t Type;

typedef enum TypeKind {
  TYPE_NONE,  // also the type of what failed to parse, which silences further errors
  TYPE_I1,
  TYPE_I8,
  TYPE_I16,
  TYPE_I32,
  TYPE_I64,
  TYPE_INDEX,
  TYPE_OFFSET,
  TYPE_F8E4M3,
  TYPE_F8E5M2,
  TYPE_F16,
  TYPE_BF16,
  TYPE_F32,
  TYPE_F64,
  TYPE_BUFFER,
  TYPE_LABEL,  // what scf.break names
  TYPE_VECTOR,
  TYPE_VIEW,
  TYPE_TENSOR,
  TYPE_TILE,
  TYPE_ENCODING,  // `name` is the role, if any
  TYPE_OPAQUE,    // `name`, with parameters in `dims` or `attrs`
} TypeKind;

enum { MAX_RANK = 15 };

// A fixed extent, or when `value` is set, that value of the def in which the type is used.
typedef struct Dim {
  int64_t extent;
  Value value;
} Dim;

typedef struct TypeInfo {
  TypeKind kind;
  Type element;
  uint32_t rank;
  const Dim *dims;
  uint32_t alignment;  // of a view whose elements are less than naturally aligned, else 0
  Name name;
  const Attr *attrs;  // of a shaped type: its layout, an ATTR_ENCODING or ATTR_VALUE; NULL is dense
} TypeInfo;

// The value that a shaped type names as its layout, or 0.
Value layout_value(const TypeInfo *info);

// Copies `dims`.
Type type_intern(Module *module, const TypeInfo *info);
const TypeInfo *type_info(const Module *module, Type type);
Type type_vector(Module *module, Type element, uint32_t lanes);
// `type` with `replace(data, value)` for each value that its extents and layout name.
Type type_substitute(Module *module, Type type, Value (*replace)(void *data, Value value),
                     void *data);
// The element of a shaped type, and any other type itself.
Type type_element(const Module *module, Type type);

static inline bool type_is_scalar(Type type) { return type >= TYPE_I1 && type <= TYPE_F64; }
// i1 to i64. `index` and `offset` have ops of their own.
static inline bool type_is_integer(Type type) { return type >= TYPE_I1 && type <= TYPE_I64; }
static inline bool type_is_float(Type type) { return type >= TYPE_F8E4M3 && type <= TYPE_F64; }
static inline bool type_is_address(Type type) { return type == TYPE_INDEX || type == TYPE_OFFSET; }
// Of a scalar. Source text may hold 64-bit `index` and `offset` literals; the core has neither.
uint32_t type_bits(Type type);
static inline uint32_t type_bytes(Type type) { return type_bits(type) / 8; }
// In the core, where no other type has parameters.
static inline bool type_is_vector(Type type) { return type > TYPE_LABEL; }
// Of a core vector; 0 for a scalar.
uint32_t type_lanes(const Module *module, Type type);
// The spelling of a scalar, `buffer` or `label`.
const char *type_name(Type type);
// The word that starts a type of any kind but TYPE_OPAQUE.
const char *type_kind_name(TypeKind kind);

// ---- Instructions ----

// What is proved about a value on every path. Nothing here rests on a promise in the source, so
// bounds checks may be dropped on its word.
typedef struct Facts {
  int64_t min, max;  // an integer (each lane of a vector), read as signed; i1 is 0 or 1
  uint32_t zeros;    // low bits of an integer that are zero
  uint64_t roots;    // a buffer: where it may point. Buffers that share no bit do not overlap.
} Facts;

#define ROOTS_GLOBAL UINT64_C(0x0000000000FFFFFF)
#define ROOTS_WORKGROUP UINT64_C(0x00FFFFFFFF000000)
#define ROOTS_PRIVATE UINT64_C(0xFF00000000000000)
#define ROOTS_ALL UINT64_MAX

typedef struct ValueInfo {
  Type type;
  // An integer written where an `index` value may stand, as in `%view[0, %i]`. It has no
  // definition, and its number is `facts.min`. Source only.
  bool is_literal;
  uint16_t depth;  // in the core, how many regions enclose the definition; the body is 0
  Name name;       // without the `%`; may be NULL, and need not be unique
  Inst *inst;      // what has this value as a result; NULL for a block's parameter
  Facts facts;
} ValueInfo;

struct Inst {
  Op op;
  uint32_t flags;  // Flag bits
  uint32_t kind;   // a Predicate, Combiner, axis and so on, as the op's row says
  uint32_t operand_count, result_count, region_count;
  Value *operands, *results;
  Block **regions;  // the first block of each
  int64_t immediate;
  const Attr *attrs;
  Span span;
  const char *comment;   // the comment lines and blank lines before it, as written
  const char *location;  // a `loc(..)` after it, as written
  Inst *next;
};

// Only a def's body can have more than one block, and in the core only in the form of
// cfg/cfg.h. Otherwise every core block ends in scf.yield or scf.condition.
struct Block {
  uint32_t param_count;
  Value *params;
  Inst *first, *last;
  Block *next;  // in the same region
  Name label;
  Span span;
  const char *comment;
};

#define EACH_INST(inst, block) for (const Inst *inst = (block)->first; inst; inst = inst->next)

static inline Values operands_of(const Inst *inst) {
  return (Values){inst->operands, inst->operand_count};
}
static inline Values results_of(const Inst *inst) {
  return (Values){inst->results, inst->result_count};
}
static inline Values params_of(const Block *block) {
  return (Values){block->params, block->param_count};
}

// ---- Defs and modules ----

typedef struct Def {
  Module *module;
  Arena arena;
  Name name;         // without the `@`; NULL when it defines no symbol
  bool is_borrowed;  // a library's function that is no root, and so no entry unless it is public
  bool is_folded;    // an optimizing builder made it
  uint32_t built_values;
  Inst *root;
  LIST(ValueInfo) values;
} Def;

struct Module {
  Diagnostics log;
  Arena arena;
  LIST(Def *) defs;  // in source order
  Table symbols;     // Name to position in `defs`, plus one
  LIST(TypeInfo *) types;
  Table type_table;
  Heap heap;
  Names names;
  const char *comment;  // after the last def
  Trace *trace;         // NULL unless a report is wanted
  // Of WGSL source, until it is expanded: its tree, and the text that config gives to each key.
  struct Shader *shader;
  const Attr *overrides;
  // For ir/budget.h.
  uint64_t work;
  uint32_t built_values;
  Span subject;  // the entry or declaration that is being worked on
  jmp_buf *escape;
};

// Expects `module->heap` set, the rest zeroed, and a heap_guard(). heap_release() undoes it.
void module_init(Module *module);
Name module_name(Module *module, const char *string);
PRINTF_LIKE(2) Name format_name(Module *module, const char *format, ...);
// NULL for no name.
Name suffixed_name(Module *module, Name name, const char *suffix);
void module_add(Module *module, Def *def);
// Forgets all defs, without releasing them or touching the array that held them.
void module_clear(Module *module);
// The first def of that name, or NULL.
Def *module_find(const Module *module, Name name);

Def *def_new(Module *module, Name name);
void def_release(Def *def);
// With nothing proved about it.
Value def_add_value(Def *def, Type type);
// With zeroed operands, results and regions of these lengths.
Inst *def_new_inst(Def *def, Op op, uint32_t operands, uint32_t results, uint32_t regions);
void block_append(Block *block, Inst *inst);
// Hides any earlier attribute of that key, since the first is the one that is found.
void prepend_attr(Inst *inst, Attr *attr);

static inline Type type_of(const Def *def, Value value) { return def->values.at[value].type; }
static inline Facts facts_of(const Def *def, Value value) { return def->values.at[value].facts; }
static inline const Inst *inst_of(const Def *def, Value value) {
  return def->values.at[value].inst;
}
static inline Name value_name(const Def *def, Value value) { return def->values.at[value].name; }
static inline uint32_t value_depth(const Def *def, Value value) {
  return def->values.at[value].depth;
}
static inline Block *body_of(const Def *def) { return def->root->regions[0]; }

// Which of its two names an op that is spelled `*.name` has. It takes even a faulty Inst.
bool is_vector_op(const Def *def, const Inst *inst);
// The instruction that defines `value`, if it is an `op`.
const Inst *match_op(const Def *def, Value value, Op op);
// True for a scalar constant or a splat of one, whose bits are then in `*bits`.
bool match_constant(const Def *def, Value value, int64_t *bits);
// Whether `inst` or anything nested in it has one of these Trait bits.
bool has_trait(const Inst *inst, uint32_t traits);
bool has_op(const Inst *inst, Op op);
bool block_has_trait(const Block *block, uint32_t traits);
typedef bool InstTest(const Def *def, const Inst *inst);
// Whether any instruction of a core def, at any depth, passes the test. It lets a pass see that it
// has nothing to do before it copies the def.
bool any_inst(const Def *def, InstTest *test);
// Whether any value of the def, even a dead one, has this type.
bool has_type(const Def *def, Type type);
// Calls `visit` on `inst` and then on all that is nested in it. Core only.
void each_inst(const Inst *inst, void (*visit)(void *data, const Inst *inst), void *data);
// Counts `inst` and everything nested in it.
uint32_t inst_size(const Inst *inst);
// How deeply loops nest in `inst`, itself included.
uint32_t loop_height(const Inst *inst);
// Calls `use` on each operand of `inst` and of all that is nested in it.
void each_operand(const Inst *inst, void (*use)(void *data, Value value), void *data);
// The name by which the host knows an entry.
const char *export_name(const Def *def);
// Whether an entry is from WGSL, which does not let a stray load show what lies next to a buffer.
static inline bool is_robust(const Def *def) { return attr_find(def->root->attrs, "robust"); }
// Of a core.kernel. {1, 1, 1} for a core.func.
void workgroup_size(const Def *def, uint32_t size[3]);
uint32_t invocation_count(const Def *def);
// The bytes that a core load, store or atomic touches.
uint32_t access_bytes(const Def *def, const Inst *access);
// The type that it moves.
Type accessed_type(const Def *def, const Inst *access);
// Whether a buffer is sure to be one of the entry's arguments.
static inline bool is_global(const Def *def, Value buffer) {
  return !(facts_of(def, buffer).roots & ~ROOTS_GLOBAL);
}

#endif
