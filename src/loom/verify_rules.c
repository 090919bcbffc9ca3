// verify_rules.c: the table of what each op takes and gives, and its interpreter.
//
// A rule has a slot for each operand and then for each result. What the parser guarantees of a
// source-only form is not repeated, and what a slot cannot say is in verify_shapes.c.
#include <string.h>

#include "loom/verifier.h"

typedef uint16_t Slot;
enum { MAX_SLOTS = 7 };

enum {
  // The scalar, or the element of a shaped type.
  I1 = 1,
  I8,
  I32,
  I64,
  INDEX,
  OFFSET,
  F32,
  HALF,
  INT,
  FLOAT,
  FIXED,
  BYTES,
  ADDRESS,
  WHOLE,
  ARITH,  // INT, and in a vector also ADDRESS, for which there are no other vector ops
  ELEMENT_BITS = 15,

  // The container. With none, an element means a scalar.
  SCALAR = 1 << 4,
  VECTOR = 2 << 4,
  LANES = 3 << 4,  // a scalar or a vector, unless the op's name says which
  VIEW = 4 << 4,
  TENSOR = 5 << 4,
  DATA = 6 << 4,
  BUFFER = 7 << 4,
  MEMORY = 8 << 4,
  LABEL = 9 << 4,
  ENCODING = 10 << 4,
  LAYOUT = 11 << 4,
  SCHEMA = 12 << 4,
  TRANSFORM = 13 << 4,
  ENTROPY = 14 << 4,
  TOKEN = 15 << 4,
  GROUP = 16 << 4,
  PHASE = 17 << 4,
  DESCRIPTOR = 18 << 4,
  ANY = 19 << 4,
  CONTAINER_BITS = 31 << 4,

  // A tie to another slot, whose number is in the three bits above.
  SAME_TYPE = 1 << 9,
  SAME_SHAPE = 2 << 9,
  SAME_ELEMENT = 3 << 9,
  TIE_BITS = 3 << 9,
  TIED_SHIFT = 11,

  MANY = 1 << 14,  // any number of these; at most one such slot on each side
  OUT = 1 << 15,   // a result

  INDICES = MANY | INDEX,
};

#define SAME(slot) (SAME_TYPE | (slot) << TIED_SHIFT)
#define SHAPE(slot) (SAME_SHAPE | (slot) << TIED_SHIFT)
#define ELEMENT(slot) (SAME_ELEMENT | (slot) << TIED_SHIFT)
#define MASK(slot) (LANES | I1 | SHAPE(slot))
#define OFFSETS(slot) (VECTOR | WHOLE | SHAPE(slot))
#define UNARY(class) \
  { class, OUT | SAME(0) }
#define BINARY(class) \
  { class, SAME(0), OUT | SAME(0) }
#define TERNARY(class) \
  { class, SAME(0), SAME(0), OUT | SAME(0) }
#define CAST(from, to) \
  { LANES | (from), OUT | LANES | (to) | SHAPE(0) }
#define COPIES(class) \
  { MANY | (class), OUT | MANY | (class) }

// clang-format off
static const Slot form_rules[][MAX_SLOTS] = {
    [FORM_INT_UNARY]         = UNARY(LANES | ARITH),
    [FORM_INT_BINARY]        = BINARY(LANES | ARITH),
    [FORM_INT_WRAPPING]      = BINARY(LANES | ARITH),
    [FORM_INT_TERNARY]       = TERNARY(LANES | ARITH),
    [FORM_INT_DIVREM]        = {LANES | ARITH, ANY, OUT | ANY, OUT | ANY},
    [FORM_INT_CARRY]         = {VECTOR | INT, ANY, OUT | ANY, OUT | MASK(0)},
    [FORM_INT_COMPARE]       = {LANES | ARITH, SAME(0), OUT | MASK(0)},
    [FORM_BITFIELD_EXTRACT]  = CAST(INT, INT),
    [FORM_BITFIELD_INSERT]   = {VECTOR | INT | SHAPE(1), VECTOR | INT, OUT | ANY},
    [FORM_FLOAT_UNARY]       = UNARY(LANES | FLOAT),
    [FORM_FLOAT_BINARY]      = BINARY(LANES | FLOAT),
    [FORM_FLOAT_TERNARY]     = TERNARY(LANES | FLOAT),
    [FORM_FLOAT_COMPARE]     = {LANES | FLOAT, SAME(0), OUT | MASK(0)},
    [FORM_FLOAT_CLASS]       = CAST(FLOAT, I1),
    [FORM_FLOAT_CLAMP]       = TERNARY(LANES | FLOAT),
    [FORM_FLOAT_GELU]        = UNARY(LANES | FLOAT),
    [FORM_FLOAT_LDEXP]       = {LANES | FLOAT, LANES | I32 | SHAPE(0), OUT | ANY},
    [FORM_FLOAT_FREXP]       = {LANES | FLOAT, OUT | ANY, OUT | LANES | I32 | SHAPE(0)},
    [FORM_INT_WIDEN]         = CAST(INT, INT),
    [FORM_INT_NARROW]        = CAST(INT, INT),
    [FORM_FLOAT_WIDEN]       = CAST(FLOAT, FLOAT),
    [FORM_FLOAT_NARROW]      = CAST(FLOAT, FLOAT),
    [FORM_INT_TO_FLOAT]      = CAST(INT, FLOAT),
    [FORM_FLOAT_TO_INT]      = CAST(FLOAT, INT),
    [FORM_BITCAST]           = {LANES | FIXED, OUT | LANES | FIXED},
    [FORM_SELECT]            = {I1, ANY, SAME(1), OUT | SAME(1)},
    [FORM_VECTOR_SELECT]     = {MASK(1), VECTOR, SAME(1), OUT | SAME(1)},

    [FORM_INDEX_CAST]        = CAST(WHOLE, WHOLE),
    [FORM_ADDRESS_BINARY]    = BINARY(ADDRESS),
    [FORM_INDEX_UNARY]       = UNARY(INDEX),
    [FORM_INDEX_BINARY]      = BINARY(INDEX),
    [FORM_INDEX_TERNARY]     = TERNARY(INDEX),
    [FORM_INDEX_DIVREM]      = {INDEX, ANY, OUT | ANY, OUT | ANY},
    [FORM_INDEX_SCALE]       = {INDEX, OFFSET, OUT | OFFSET},
    [FORM_INDEX_COMPARE]     = {ADDRESS, ANY, OUT | ANY},

    [FORM_SPLAT]             = {SCALAR | ELEMENT(1), OUT | VECTOR},
    [FORM_FROM_ELEMENTS]     = {MANY | SCALAR | ELEMENT(1), OUT | VECTOR},
    [FORM_IOTA]              = {WHOLE | ELEMENT(2), SAME(0), OUT | VECTOR},
    [FORM_MASK_RANGE]        = {WHOLE, ANY, ANY, OUT | VECTOR | I1},
    [FORM_EXTRACT]           = {VECTOR, INDICES, OUT | ELEMENT(0)},
    [FORM_INSERT]            = {ELEMENT(1), VECTOR, INDICES, OUT | ANY},
    [FORM_SLICE]             = {VECTOR, INDICES, OUT | VECTOR | ELEMENT(0)},
    [FORM_CONCAT]            = {VECTOR, MANY | VECTOR | ELEMENT(0), OUT | VECTOR | ELEMENT(0)},
    [FORM_TRANSPOSE]         = {VECTOR, OUT | VECTOR | ELEMENT(0)},
    [FORM_SHUFFLE]           = UNARY(VECTOR),
    [FORM_INTERLEAVE]        = {VECTOR, SAME(0), OUT | VECTOR | ELEMENT(0)},
    [FORM_DEINTERLEAVE]      = {VECTOR, OUT | VECTOR | ELEMENT(0), OUT | SAME(1)},
    [FORM_TABLE_LOOKUP]      = {VECTOR, OFFSETS(2), OUT | VECTOR | ELEMENT(0)},
    [FORM_TABLE_QUANTIZE]    = {VECTOR | FLOAT, VECTOR | ELEMENT(0), OUT | VECTOR | INT | SHAPE(0)},
    [FORM_BITPACK]           = {VECTOR | INT, OUT | VECTOR | INT},
    [FORM_REDUCE]            = {VECTOR, SCALAR | ELEMENT(0), OUT | ANY},
    [FORM_REDUCE_AXES]       = {VECTOR, ELEMENT(0), OUT | ANY},
    [FORM_DOTF]              = {VECTOR | FLOAT, SAME(0), SCALAR | ELEMENT(0), OUT | ANY},
    [FORM_DOT2F]             = {VECTOR | HALF, SAME(0), VECTOR | F32, OUT | ANY},
    [FORM_DOT4I]             = {VECTOR | I8, SAME(0), VECTOR | I32, OUT | ANY},
    [FORM_DOT8I4]            = TERNARY(VECTOR | I32),
    [FORM_DOT4F8]            = {VECTOR | I32, ANY, VECTOR | F32 | SHAPE(0), OUT | ANY},
    [FORM_CODEC]             = {VECTOR, SCHEMA, OUT | VECTOR},
    [FORM_TRANSFORM]         = {VECTOR | FLOAT, TRANSFORM, OUT | SAME(0)},

    [FORM_BUFFER_VIEW]       = {BUFFER, OFFSET, OUT | VIEW},
    [FORM_ALLOCA]            = {OFFSET, OUT | BUFFER},
    [FORM_ALLOCA_INIT]       = {OUT | BUFFER},
    [FORM_BUFFER_CONSTANT]   = {OUT | BUFFER},
    [FORM_BUFFER_PACK]       = COPIES(OFFSET),
    [FORM_ASSUME_ALIGNMENT]  = COPIES(BUFFER),
    [FORM_ASSUME_SPACE]      = UNARY(BUFFER),
    [FORM_SAME_ROOT]         = BINARY(BUFFER),
    [FORM_RESTRICT]          = COPIES(MEMORY),
    [FORM_BUFFER_SIZE]       = {BUFFER, OUT | ANY},
    [FORM_BYTE_LOAD]         = {BUFFER, OFFSET, OUT | ANY},
    [FORM_BYTE_STORE]        = {I32, BUFFER, OFFSET},
    [FORM_BUFFER_COPY]       = {BUFFER, OFFSET, BUFFER, OFFSET, OFFSET},
    [FORM_BUFFER_COMPARE]    = {BUFFER, OFFSET, BUFFER, OFFSET, OFFSET, OUT | ANY},
    [FORM_BUFFER_FILL]       = {BYTES, BUFFER, OFFSET, OFFSET},
    [FORM_COMPARE_NULL]      = {BUFFER, OUT | ANY},
    [FORM_COMPARE_ADDRESS]   = {BUFFER, OFFSET, BUFFER, OFFSET, OUT | ANY},
    [FORM_BUFFER_DISTANCE]   = {BUFFER, OFFSET, BUFFER, OFFSET, OUT | WHOLE},

    [FORM_SUBVIEW]           = {VIEW, INDICES, OUT | VIEW | ELEMENT(0), OUT | MANY | LAYOUT},
    [FORM_PREFETCH]          = {VIEW, INDICES},
    [FORM_LOAD]              = {VIEW, INDICES, OUT | LANES | ELEMENT(0)},
    [FORM_STORE]             = {LANES | ELEMENT(1), VIEW, INDICES},
    [FORM_LOAD_MASK]         = {VIEW, INDICES, MASK(3), VECTOR | ELEMENT(0), OUT | ANY},
    [FORM_STORE_MASK]        = {VECTOR | ELEMENT(1), VIEW, INDICES, MASK(0)},
    [FORM_GATHER]            = {VIEW, INDICES, OFFSETS(3), OUT | VECTOR | ELEMENT(0)},
    [FORM_GATHER_MASK]       = {VIEW, INDICES, OFFSETS(4), MASK(4), VECTOR | ELEMENT(0), OUT | ANY},
    [FORM_SCATTER]           = {VECTOR | ELEMENT(1), VIEW, INDICES, OFFSETS(0)},
    [FORM_SCATTER_MASK]      = {VECTOR | ELEMENT(1), VIEW, INDICES, OFFSETS(0), MASK(0)},
    [FORM_ATOMIC_RMW]        = {BYTES | ELEMENT(1), VIEW, INDICES, OUT | SAME(0)},
    [FORM_ATOMIC_REDUCE]     = {BYTES | ELEMENT(1), VIEW, INDICES},
    [FORM_ATOMIC_CMPXCHG]    = {BYTES | ELEMENT(2), ANY, VIEW, INDICES, OUT | SAME(0)},
    [FORM_LANES_RMW]         = {VECTOR | BYTES | ELEMENT(1), VIEW, INDICES, OFFSETS(0), OUT | ANY},
    [FORM_LANES_REDUCE]      = {VECTOR | BYTES | ELEMENT(1), VIEW, INDICES, OFFSETS(0)},
    [FORM_LANES_RMW_MASK]    = {VECTOR | BYTES | ELEMENT(1), VIEW, INDICES, OFFSETS(0), MASK(0),
                                SAME(0), OUT | ANY},
    [FORM_LANES_REDUCE_MASK] = {VECTOR | BYTES | ELEMENT(1), VIEW, INDICES, OFFSETS(0), MASK(0)},
    [FORM_LANES_CMPXCHG]     = {VECTOR | BYTES | ELEMENT(2), ANY, VIEW, INDICES, OFFSETS(0),
                                OUT | SAME(0)},

    [FORM_FOR]               = {WHOLE, SAME(0), SAME(0), MANY | ANY, OUT | MANY | ANY},
    [FORM_IF]                = {I1, OUT | MANY | ANY},
    [FORM_CONDITION]         = {I1, MANY | ANY},
    [FORM_SWITCH]            = {INDEX, OUT | MANY | ANY},
    [FORM_LOOKUP]            = {INDEX, MANY | ANY, OUT | MANY | ANY},
    [FORM_COND_BRANCH]       = {I1},
    [FORM_CFG_SWITCH]        = {INDEX},
    [FORM_EXIT]              = {I1},
    [FORM_LOCATION]          = {OUT | BUFFER},

    [FORM_LAUNCH_CONFIG]     = {INDICES},
    [FORM_ASSERT]            = {I1},
    [FORM_AXIS_QUERY]        = {OUT | INDEX},
    [FORM_QUERY]             = {OUT | INDEX},
    [FORM_BARRIER_ARRIVE]    = {OUT | PHASE},
    [FORM_WORKGROUP_REDUCE]  = {LANES, MANY | LANES, OUT | MANY | ANY},
    [FORM_COLLECTIVE]        = UNARY(LANES),
    [FORM_SUBGROUP_SHUFFLE]  = {LANES, I32, I32, OUT | ANY, OUT | ANY},
    [FORM_BROADCAST]         = {LANES, I32, OUT | ANY},
    [FORM_BROADCAST_FIRST]   = UNARY(LANES),
    [FORM_VOTE]              = UNARY(I1),
    [FORM_TALLY]             = {I1, OUT | INT},
    [FORM_MATCH_ANY]         = {SCALAR, OUT | INT},
    [FORM_MATCH_ALL]         = {SCALAR, OUT | INT, OUT | I1},

    [FORM_PARAMETER]         = {BUFFER, INDICES, OUT | VIEW},

    [FORM_STRIDED]           = {INDICES, OUT | LAYOUT},
    [FORM_ENCODING_DEFINE]   = {OUT | ENCODING},
    [FORM_ASSUME_LAYOUT]     = UNARY(LAYOUT),
    [FORM_ASSUME_SPEC]       = UNARY(ENCODING),
    [FORM_ASSUME_MATCH]      = UNARY(SCHEMA),
    [FORM_ENCODING_ISA]      = {ENCODING, OUT | ANY},
    [FORM_ENCODING_MATCHES]  = {SCHEMA, OUT | ANY},
    [FORM_ENCODING_CATEGORY] = {ENCODING, OUT | I1},

    [FORM_FRAGMENT]          = UNARY(VECTOR),
    [FORM_FRAGMENT_LOAD]     = {VIEW, INDICES, OUT | VECTOR},
    [FORM_FRAGMENT_STORE]    = {VECTOR, VIEW, INDICES},
    [FORM_FRAGMENT_REPACK]   = {VECTOR, OUT | VECTOR},
    [FORM_MMA]               = {VECTOR, VECTOR, VECTOR, OUT | ANY},
    [FORM_ASYNC_COPY]        = {VIEW, VIEW, OUT | TOKEN},
    [FORM_ASYNC_COPY_MASK]   = {VIEW, VIEW, I1, OUT | TOKEN},
    [FORM_ASYNC_USING]       = {VIEW, VIEW, DESCRIPTOR, OUT | TOKEN},
    [FORM_ASYNC_USING_MASK]  = {VIEW, VIEW, I32, I1, OUT | TOKEN},
    [FORM_LDS_DESCRIPTOR]    = {MANY | VECTOR | I32, OUT | DESCRIPTOR},
    [FORM_ASYNC_GROUP]       = {MANY | TOKEN, OUT | GROUP},

    [FORM_CHECK_CHOICE]      = {OUT | WHOLE},
    [FORM_CHECK_RANGE]       = {OUT | SCALAR},
    [FORM_CHECK_SEED]        = {OUT | I64},
    [FORM_CHECK_VALUE]       = {OUT | TENSOR},
    [FORM_CHECK_IOTA]        = {OUT | TENSOR},
    [FORM_CHECK_UNIFORM]     = {WHOLE, OUT | TENSOR},
    [FORM_CHECK_GENERATE]    = {MANY | DATA, OUT | MANY | SCALAR},
    [FORM_CHECK_VIEW]        = {TENSOR, OUT | TENSOR},
    [FORM_CHECK_READ]        = {OUT | TENSOR},
    [FORM_CHECK_WRITE]       = {DATA},
    [FORM_CHECK_CLOSE]       = {DATA | FLOAT, ANY},
    [FORM_CHECK_APPROXIMATE] = {DATA | FLOAT, DATA | FLOAT | SHAPE(0)},
    [FORM_CHECK_DISTANCE]    = {DATA | WHOLE, DATA | WHOLE | SHAPE(0)},
    [FORM_CHECK_SHAPE]       = {TENSOR, INDICES},
    [FORM_CHECK_FORK]        = UNARY(ENTROPY),
    [FORM_CHECK_ENTROPY]     = {ENTROPY, INDEX, OUT | I64},
};

// The ops whose form serves several rules.
static const Slot op_rules[OP_COUNT][MAX_SLOTS] = {
    [OP_CORE_KERNEL]      = {MANY | ANY},
    [OP_CONSTANT]         = {OUT | FIXED},
    [OP_MULHUI]           = BINARY(LANES | I32),
    [OP_LANE]             = {VECTOR, OUT | SCALAR | ELEMENT(0)},
    [OP_SHUFFLE]          = {VECTOR, SAME(0), OUT | VECTOR | ELEMENT(0)},
    [OP_ANY_LANE]         = {VECTOR | I1, OUT | I1},
    [OP_ALL_LANES]        = {VECTOR | I1, OUT | I1},
    [OP_ALLOCATE]         = {OUT | BUFFER},
    [OP_BUFFER_LENGTH]    = {BUFFER, OUT | I32},
    [OP_LOAD]             = {BUFFER, I32, OUT | LANES | BYTES},
    [OP_STORE]            = {BUFFER, I32, LANES | BYTES},
    [OP_ATOMIC_LOAD]      = {BUFFER, I32, OUT | BYTES},
    [OP_ATOMIC_STORE]     = {BUFFER, I32, BYTES},
    [OP_ATOMIC_RMW]       = {BUFFER, I32, BYTES, OUT | SAME(2)},
    [OP_ATOMIC_CMPXCHG]   = {BUFFER, I32, INT, SAME(2), OUT | SAME(2)},
    [OP_ASSERT]           = {I1},
    [OP_CHECK]            = {I1, I32, I32},
    [OP_WORKITEM_ID]      = {OUT | I32},
    [OP_WORKGROUP_ID]     = {OUT | I32},
    [OP_WORKGROUP_COUNT]  = {OUT | I32},
    [OP_WORKGROUP_REDUCE] = UNARY(SCALAR),
    [OP_WORKGROUP_SCAN]   = UNARY(SCALAR),
    [OP_SUBGROUP_REDUCE]  = UNARY(SCALAR),
    [OP_SUBGROUP_SCAN]    = UNARY(SCALAR),
    [OP_SUBGROUP_SHUFFLE] = {SCALAR, I32, OUT | SAME(0)},
    [OP_SCOPE]            = {OUT | MANY | ANY},
    [OP_BREAK]            = {LABEL, I1, MANY | ANY},
    [OP_INVOCATIONS]      = {I32, I32, I32, I32, I32, I32},
    [OP_SLICE]            = {BUFFER, I32, I32, OUT | BUFFER},
    [OP_MEMORY]           = {OUT | BUFFER},
    [OP_SCRATCH]          = {OUT | I32},
    [OP_HALF_FROM_BITS]   = {I32, OUT | FLOAT},
    [OP_HALF_TO_BITS]     = {FLOAT, OUT | I32},
    [OP_CALL]             = {MANY | SCALAR, OUT | MANY | SCALAR},
    [OP_MATRIX_LOAD]      = {BUFFER, I32, BYTES, MANY | I32},
    [OP_MATRIX_STORE]     = {BUFFER, I32, BYTES, MANY | I32},

    [OP_SCALAR_ASSUME]               = COPIES(SCALAR),
    [OP_SCALAR_CONSTEXPR]            = UNARY(FIXED),
    [OP_POISON]                      = {OUT | LANES},
    [OP_SCALAR_DUPLICATE]            = COPIES(SCALAR),
    [OP_INDEX_CONSTANT]              = {OUT | ADDRESS},
    [OP_INDEX_ASSUME]                = COPIES(ADDRESS),
    [OP_INDEX_CONSTEXPR]             = UNARY(ADDRESS),
    [OP_VECTOR_SPLATI]               = {OUT | VECTOR | WHOLE},
    [OP_VECTOR_SPLATF]               = {OUT | VECTOR | FLOAT},
    [OP_VECTOR_CONSTANTI]            = {OUT | VECTOR | WHOLE},
    [OP_VECTOR_CONSTANTF]            = {OUT | VECTOR | FLOAT},
    [OP_VECTOR_EMPTY]                = {OUT | VECTOR},
    [OP_VECTOR_REFINE]               = {VECTOR, OUT | VECTOR | ELEMENT(0)},
    [OP_VECTOR_BROADCAST]            = {VECTOR, OUT | VECTOR | ELEMENT(0)},
    [OP_BUFFER_ASSUME_NOALIAS]       = COPIES(BUFFER),
    [OP_BUFFER_RESTRICT_END]         = COPIES(MEMORY),
    [OP_BUFFER_DUPLICATE]            = COPIES(MEMORY),
    [OP_BUFFER_NULL]                 = {OUT | BUFFER},
    [OP_VIEW_REFINE]                 = {VIEW, OUT | VIEW | ELEMENT(0)},
    [OP_VIEW_BITCAST]                = {VIEW | BYTES, OUT | VIEW | BYTES},
    [OP_VIEW_ATOMIC_LOAD]            = {VIEW, INDICES, OUT | BYTES | ELEMENT(0)},
    [OP_VIEW_ATOMIC_STORE]           = {BYTES | ELEMENT(1), VIEW, INDICES},
    [OP_KERNEL_BARRIER_WAIT]         = {PHASE},
    [OP_KERNEL_SUBGROUP_ACTIVE_MASK] = {OUT | INT},
    [OP_COMMAND_PARAMETER_BASE]      = {VIEW, OUT | BUFFER},
    [OP_ENCODING_LAYOUT_DENSE]       = {OUT | LAYOUT},
    [OP_KERNEL_ASYNC_CLUSTER_GATHER] = {VIEW, VIEW, I32, OUT | TOKEN},
    [OP_KERNEL_ASYNC_WAIT]           = {GROUP},
    [OP_CHECK_LITERAL]               = {OUT | SCALAR},
    [OP_TEST_FACT_UNIFORM]           = {ANY, OUT | I1},
    [OP_TEST_FACT_LANE_VARYING]      = {ANY, OUT | I1},
    [OP_TEST_FACT_LANE_PREDICATE]    = {ANY, OUT | I1},
};
// clang-format on

#define KIND(kind) (1U << TYPE_##kind)
#define KINDS(first, last) ((KIND(last) << 1) - KIND(first))

typedef struct Class {
  uint32_t kinds;
  const char *text;
  const char *name;  // of an opaque type, or the role of an encoding
} Class;

static const Class elements[] = {
    {~0U, NULL, NULL},
    [I1] = {KIND(I1), "i1", NULL},
    [I8] = {KIND(I8), "i8", NULL},
    [I32] = {KIND(I32), "i32", NULL},
    [I64] = {KIND(I64), "i64", NULL},
    [INDEX] = {KIND(INDEX), "index", NULL},
    [OFFSET] = {KIND(OFFSET), "offset", NULL},
    [F32] = {KIND(F32), "f32", NULL},
    [HALF] = {KINDS(F16, BF16), "f16 or bf16", NULL},
    [INT] = {KINDS(I1, I64), "an integer type", NULL},
    [FLOAT] = {KINDS(F8E4M3, F64), "a float type", NULL},
    [FIXED] = {KINDS(I1, I64) | KINDS(F8E4M3, F64), "an integer or float type", NULL},
    [BYTES] = {KINDS(I8, I64) | KINDS(F8E4M3, F64), "a type of 8 to 64 bits", NULL},
    [ADDRESS] = {KINDS(INDEX, OFFSET), "index or offset", NULL},
    [WHOLE] = {KINDS(I1, OFFSET), "an integer type, index or offset", NULL},
    [ARITH] = {KINDS(I1, I64), "an integer type", NULL},
};

static const Class containers[] = {
    [SCALAR >> 4] = {KINDS(I1, F64), "a scalar", NULL},
    [VECTOR >> 4] = {KIND(VECTOR), "a vector", NULL},
    [LANES >> 4] = {KINDS(I1, F64) | KIND(VECTOR), "a scalar or vector", NULL},
    [VIEW >> 4] = {KIND(VIEW), "a view", NULL},
    [TENSOR >> 4] = {KINDS(VIEW, TENSOR), "a tensor or view", NULL},
    [DATA >> 4] = {KINDS(I1, F64) | KINDS(VIEW, TENSOR), "a scalar, tensor or view", NULL},
    [BUFFER >> 4] = {KIND(BUFFER), "a buffer", NULL},
    [MEMORY >> 4] = {KIND(BUFFER) | KIND(VIEW), "a buffer or view", NULL},
    [LABEL >> 4] = {KIND(LABEL), "a label", NULL},
    [ENCODING >> 4] = {KIND(ENCODING), "an encoding", NULL},
    [LAYOUT >> 4] = {KIND(ENCODING), "encoding<layout>", "layout"},
    [SCHEMA >> 4] = {KIND(ENCODING), "encoding<schema>", "schema"},
    [TRANSFORM >> 4] = {KIND(ENCODING), "encoding<transform>", "transform"},
    [ENTROPY >> 4] = {KIND(OPAQUE), "check.entropy", "check.entropy"},
    [TOKEN >> 4] = {KIND(OPAQUE), "kernel.async.token", "kernel.async.token"},
    [GROUP >> 4] = {KIND(OPAQUE), "kernel.async.group", "kernel.async.group"},
    [PHASE >> 4] = {KIND(OPAQUE), "kernel.barrier.phase", "kernel.barrier.phase"},
    [DESCRIPTOR >> 4] = {KIND(OPAQUE), "kernel.tensor.lds.descriptor",
                         "kernel.tensor.lds.descriptor"},
    [ANY >> 4] = {~0U, NULL, NULL},
};

// Operands and then results are counted as one list of places.
static Type type_at(const Verifier *v, uint32_t place) {
  uint32_t operands = v->inst->operand_count;
  return place < operands ? v->operands[place] : v->results[place - operands];
}

static bool reject_place(Verifier *v, uint32_t place, const char *code, const char *expected) {
  const Inst *inst = v->inst;
  const char *subject = place < inst->operand_count ? show_value(v, inst->operands[place])
                        : inst->result_count == 1
                            ? "its result"
                            : show(v, "result %u", place - inst->operand_count + 1);
  return reject(v, code, "expects %s to %s, found %s", subject, expected,
                show_type(v, type_at(v, place)));
}

static Slot container_of(const Verifier *v, Slot slot) {
  Slot container = slot & CONTAINER_BITS;
  if (container == LANES) {
    const char *spelling = op_spelling(v->inst->op);
    if (spelling[0] == '*') return is_vector_op(v->def, v->inst) ? VECTOR : SCALAR;
    if (strncmp(spelling, "vector.", 7) == 0) return VECTOR;
    if (strncmp(spelling, "view.", 5) == 0 || strncmp(spelling, "index.", 6) == 0) return SCALAR;
  }
  if (container) return container;
  return slot & ELEMENT_BITS ? SCALAR : (slot & TIE_BITS) == SAME_ELEMENT ? LANES : ANY;
}

static bool check_class(Verifier *v, Slot slot, uint32_t place) {
  const TypeInfo *info = checked_type(v, type_at(v, place));
  const Class *container = &containers[container_of(v, slot) >> 4];
  bool allows_address = (slot & ELEMENT_BITS) == ARITH && info->kind == TYPE_VECTOR;
  const Class *element = &elements[slot & ELEMENT_BITS];
  uint32_t element_kinds = element->kinds | (allows_address ? elements[ADDRESS].kinds : 0);
  // An encoding without a role may have any.
  bool fits = (container->kinds >> info->kind & 1) &&
              (!container->name || !info->name || strcmp(container->name, info->name) == 0);
  if (fits && (element_kinds >> (info->element ? info->element : info->kind) & 1)) return true;

  bool is_scalar = container == &containers[SCALAR >> 4];
  const char *expected = !element->text ? show(v, "be %s", container->text)
                         : is_scalar    ? show(v, "be %s", element->text)
                                        : show(v, "be %s of %s", container->text, element->text);
  return reject_place(v, place, "TYPE/MISMATCH", expected);
}

static bool same_shape(const TypeInfo *a, const TypeInfo *b) {
  if (a->rank != b->rank) return false;
  for (uint32_t i = 0; i < a->rank; i++) {
    if (a->dims[i].extent != b->dims[i].extent || a->dims[i].value != b->dims[i].value)
      return false;
  }
  return true;
}

static bool check_tie(Verifier *v, Slot slot, uint32_t place, Type other) {
  Type type = type_at(v, place);
  switch (slot & TIE_BITS) {
    case SAME_TYPE:
      return type == other ||
             reject_place(v, place, "TYPE/MISMATCH", show(v, "be %s", show_type(v, other)));
    case SAME_SHAPE:
      return same_shape(checked_type(v, type), checked_type(v, other)) ||
             reject_place(v, place, "TYPE/SHAPE",
                          show(v, "have the shape of %s", show_type(v, other)));
    default:
      return element_of(v, type) == element_of(v, other) ||
             reject_place(v, place, "TYPE/MISMATCH",
                          show(v, "have the element type of %s", show_type(v, other)));
  }
}

// Gives each slot of one side its places, which for slot i run from starts[i] to starts[i + 1].
static bool place_slots(Verifier *v, const Slot *rule, Slot side, uint32_t *starts) {
  uint32_t count = side ? v->inst->result_count : v->inst->operand_count;
  uint32_t fixed = 0;
  bool has_many = false;
  for (int i = 0; i < MAX_SLOTS && rule[i]; i++) {
    if ((rule[i] & OUT) != side) continue;
    has_many |= (rule[i] & MANY) != 0;
    fixed += !(rule[i] & MANY);
  }
  if (has_many ? count < fixed : count != fixed) {
    return reject_count(v, side ? "result" : "operand", fixed, count);
  }
  for (int i = 0; i < MAX_SLOTS && rule[i]; i++) {
    if ((rule[i] & OUT) == side) starts[i + 1] = starts[i] + (rule[i] & MANY ? count - fixed : 1);
  }
  return true;
}

bool check_rule(Verifier *v) {
  Op op = v->inst->op;
  Form form = op_form(op);
  const Slot *rule = op_rules[op];
  if (!rule[0] && form != FORM_CORE) {
    if (form >= COUNT_OF(form_rules) || !form_rules[form][0]) return true;
    rule = form_rules[form];
  }
  uint32_t starts[MAX_SLOTS + 1] = {0};
  if (!place_slots(v, rule, 0, starts) || !place_slots(v, rule, OUT, starts)) return false;
  for (int i = 0; i < MAX_SLOTS && rule[i]; i++) {
    for (uint32_t place = starts[i]; place < starts[i + 1]; place++) {
      if (!check_class(v, rule[i], place)) return false;
    }
  }
  for (int i = 0; i < MAX_SLOTS && rule[i]; i++) {
    for (uint32_t place = starts[i]; place < starts[i + 1] && (rule[i] & TIE_BITS); place++) {
      if (!check_tie(v, rule[i], place, type_at(v, starts[rule[i] >> TIED_SHIFT & 7])))
        return false;
    }
  }
  return true;
}
