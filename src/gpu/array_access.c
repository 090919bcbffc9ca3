// array_access.c: reaches bytes at any offset through the elements of a typed array.
//
// An access that is not one element is cut out of words. A store to part of a word clears and then
// sets its own bits atomically, so that it never disturbs a neighbour.
#include "base/bits.h"
#include "gpu/arrays.h"
#include "ir/linear.h"
#include "math/reals.h"

// Shared operands make a sum's tree exponential in its depth.
enum { MAX_OPENED_TERMS = 32 };

typedef struct Access {
  Builder *b;
  const Arrays *arrays;
  const Inst *inst;
  const Root *root, *host;
  Values data;  // the operands after the offset
  Type type;
  uint32_t bytes;
  uint32_t alignment;  // that is proved of its place in the array, up to `bytes`
  bool is_checked;
} Access;

// An offset counted in elements of `unit` bytes.
typedef struct Position {
  uint32_t unit;
  Value index;  // from the element in which the root starts
  Value skew;   // the root's offset within that element
  Value shift;  // the access's offset within its own element, in bits
} Position;

// Undoes the multiplications by which `offset` became a multiple of the unit, or gives 0. Large
// numbers are left alone, since they could stand for either sign.
static Value exact_quotient(Builder *b, Value offset, int64_t unit, int *budget) {
  const int64_t modest = 1 << 30;
  int64_t factor = 0;
  bool is_constant = match_constant(b->def, offset, &factor);
  Value rest = is_constant ? build_i32(b, 1) : split_factor(b->def, offset, &factor);
  if (factor <= -modest || factor >= modest || (*budget)-- <= 0) return 0;
  if (factor % unit == 0) return build_with(b, OP_MULI, rest, factor / unit);
  const Inst *sum = inst_of(b->def, rest);
  if (!sum || (sum->op != OP_ADDI && sum->op != OP_SUBI)) return 0;
  int64_t common = INT64_C(1) << trailing_zeros((uint64_t)factor);
  Value x = exact_quotient(b, sum->operands[0], unit / common, budget);
  Value y = x ? exact_quotient(b, sum->operands[1], unit / common, budget) : 0;
  return y ? build_with(b, OP_MULI, build_binary(b, sum->op, x, y), factor / common) : 0;
}

static Value divide_offset(Builder *b, Value offset, uint32_t unit) {
  int budget = MAX_OPENED_TERMS;
  Value whole = build_with(b, OP_SUBI, offset, displacement_of(b->def, offset) & (unit - 1));
  Value quotient = unit == 1 ? offset : exact_quotient(b, whole, unit, &budget);
  return quotient ? quotient : build_with(b, OP_SHRUI, offset, trailing_zeros(unit));
}

static Position position_of(const Access *a, Value offset, uint32_t unit) {
  Builder *b = a->b;
  Position p = {.unit = unit};
  p.skew = build_with(b, OP_ANDI, a->root->offset, (unit - 1) & -a->root->alignment);
  Value place = build_binary(b, OP_ADDI, offset, p.skew);
  p.index = divide_offset(b, place, unit);
  Value byte = build_with(b, OP_ANDI, place, (unit - 1) & -a->alignment);
  p.shift = build_with(b, OP_SHLI, byte, 3);
  return p;
}

// Names a value after the root, for the reader of the code.
static Value named(const Access *a, Value value, const char *suffix) {
  const ValueInfo *values = a->b->def->values.at;
  if (a->root->space == SPACE_GLOBAL && !values[value].name) {
    builder_name(a->b, value, suffixed_name(a->b->module, values[a->root->array].name, suffix));
  }
  return value;
}

// The array's index for the element `further` after the position. One that is `clamped` stops at
// the last element that holds a byte of the root.
static Value index_of(const Access *a, Position p, uint32_t further, bool clamped) {
  Builder *b = a->b;
  uint32_t shift = trailing_zeros(p.unit);
  Value index = build_with(b, OP_ADDI, p.index, further);
  if (clamped) {
    Value last = build_with(b, OP_SUBI, build_with(b, OP_MAXUI, a->root->length, 1), 1);
    last = build_with(b, OP_SHRUI, build_binary(b, OP_ADDI, last, p.skew), shift);
    index = build_binary(b, OP_MINUI, index, named(a, last, "_last"));
  }
  return build_binary(b, OP_ADDI,
                      named(a, build_with(b, OP_SHRUI, a->root->offset, shift), "_start"), index);
}

// ---- Elements ----

// Loads one element, or stores `value` there if that is not 0. An atomic array allows nothing
// plain, except through an address, where each access may be of its own kind.
static Value move_element(const Access *a, Type type, Value index, Value value) {
  bool is_atomic = op_has(a->inst->op, ATOMIC);
  Inst like = {.op = value ? OP_STORE : OP_LOAD, .flags = a->inst->flags & FLAG_VOLATILE};
  if (a->host->is_atomic && (is_atomic || !is_addressed(a->arrays, a->root))) {
    like.op = value ? OP_ATOMIC_STORE : OP_ATOMIC_LOAD;
    like.flags = is_atomic ? 0 : FLAG_RELAXED;
  }
  return build_from(a->b, &like, type, (Value[]){a->host->array, index, value}, value ? 3 : 2);
}

// Tries each kind of load that the index may mean.
static Value load_from_block(const Access *a, Type type, Value index) {
  Builder *b = a->b;
  const ArrayUse *block = &a->host->source;
  Value loaded = 0;
  for (uint32_t i = block->rows ? 0 : LOOSE_WORD; i < LOOSE_WORD + block->loose_words; i++) {
    bool is_loose = i >= LOOSE_WORD;
    Value row = build_with(b, OP_MINUI, divide_offset(b, index, 4), block->rows - 1);
    Value word = build(b, LIKE(OP_LOAD, .kind = is_loose ? LOOSE_WORD : i), type,
                       VALUES(a->host->array, is_loose ? build_i32(b, i - LOOSE_WORD) : row));
    Value place = is_loose ? build_with(b, OP_SUBI, index, 4 * (int64_t)block->rows - LOOSE_WORD)
                           : build_with(b, OP_ANDI, index, 3);
    Value is_meant = build_cmpi_with(b, CMP_EQ, place, i);
    loaded = loaded ? build_select(b, is_meant, word, loaded) : word;
  }
  return loaded;
}

static Value load_element(const Access *a, Type type, Value index) {
  if (is_block(&a->host->source)) return load_from_block(a, type, index);
  return move_element(a, type, index, 0);
}

static void store_element(const Access *a, Value index, Value value) {
  move_element(a, TYPE_NONE, index, value);
}

static Value access_element(const Access *a, Type element, Value index) {
  Builder *b = a->b;
  if (op_has(a->inst->op, ATOMIC)) {
    Values operands = values_join(&b->scratch, VALUES(a->host->array, index), a->data);
    Type type = a->inst->result_count ? element : TYPE_NONE;
    return build(b, LIKE(a->inst->op, .kind = a->inst->kind), type, operands);
  }
  if (a->inst->op == OP_STORE) {
    Op narrowing = element == TYPE_F16 ? OP_HALF_FROM_BITS : OP_TRUNCI;
    store_element(a, index, build_cast(b, narrowing, element, a->data.at[0]));
    return 0;
  }
  Op widening = a->inst->flags & FLAG_SIGNED ? OP_EXTSI : OP_EXTUI;
  if (element == TYPE_F16) widening = OP_HALF_TO_BITS;
  return build_cast(b, widening, a->type, load_element(a, element, index));
}

// ---- Words ----

static bool may_straddle(const Access *a) { return a->alignment < least(a->bytes, WORD); }

static int64_t field_mask(const Access *a) { return (INT64_C(1) << 8 * least(a->bytes, WORD)) - 1; }

// x `op` (32 - shift), which is 0 for no shift at all.
static Value shift_by_rest(Builder *b, Op op, Value x, Value shift) {
  Value rest = build_with(b, OP_XORI, shift, 31);
  return build_binary(b, op, build_with(b, op, x, 1), rest);
}

// The 32 bits that start `further` words after the position, of which the last may be stale.
static Value load_word(const Access *a, Position p, uint32_t further) {
  Builder *b = a->b;
  Value low = load_element(a, TYPE_I32, index_of(a, p, further, a->is_checked));
  low = build_binary(b, OP_SHRUI, low, p.shift);
  if (!may_straddle(a)) return low;
  // The second word may lie past the end even when the access does not.
  Value high = load_element(a, TYPE_I32, index_of(a, p, further + 1, true));
  return build_binary(b, OP_ORI, low, shift_by_rest(b, OP_SHLI, high, p.shift));
}

static Value load_packed(const Access *a, Position p) {
  Builder *b = a->b;
  Value bits = load_word(a, p, 0);
  if (a->bytes > WORD) {
    bits = build_join_words(b, bits, load_word(a, p, 1));
  } else if (a->inst->flags & FLAG_SIGNED) {
    bits = build_extend_sign(b, bits, 8 * a->bytes);
  } else {
    bits = build_with(b, OP_ANDI, bits, field_mask(a));
  }
  return from_bits(b, a->type, bits);
}

static Value replace_bits(Builder *b, Value word, Value mask, Value bits) {
  Value kept = build_binary(b, OP_ANDI, word, build_with(b, OP_XORI, mask, -1));
  return build_binary(b, OP_ORI, kept, bits);
}

// `bits` lie within `mask`.
static void store_masked(const Access *a, Value index, Value mask, Value bits) {
  Builder *b = a->b;
  int64_t constant = 0;
  if (match_constant(b->def, mask, &constant) && constant == -1) {
    store_element(a, index, bits);
  } else if (!a->host->is_atomic) {
    store_element(a, index, replace_bits(b, load_element(a, TYPE_I32, index), mask, bits));
  } else {
    Inst update = {.op = OP_ATOMIC_RMW, .flags = FLAG_RELAXED, .kind = OP_ANDI};
    build(b, &update, TYPE_I32, VALUES(a->host->array, index, build_with(b, OP_XORI, mask, -1)));
    update.kind = OP_ORI;
    build(b, &update, TYPE_I32, VALUES(a->host->array, index, bits));
  }
}

static void store_word(const Access *a, Position p, uint32_t further, Value bits) {
  Builder *b = a->b;
  Value mask = build_i32(b, field_mask(a));
  bits = build_binary(b, OP_ANDI, bits, mask);
  Value index = index_of(a, p, further, false);
  Value low_mask = build_binary(b, OP_SHLI, mask, p.shift);
  store_masked(a, index, low_mask, build_binary(b, OP_SHLI, bits, p.shift));
  if (!may_straddle(a)) return;
  Value high_mask = shift_by_rest(b, OP_SHRUI, mask, p.shift);
  build_if(b, build_cmpi_with(b, CMP_NE, high_mask, 0));
  index = build_with(b, OP_ADDI, index, 1);
  store_masked(a, index, high_mask, shift_by_rest(b, OP_SHRUI, bits, p.shift));
  build_end(b, NO_VALUES);
}

static void store_packed(const Access *a, Position p) {
  Builder *b = a->b;
  Value bits = bits_of(b, a->data.at[0]);
  store_word(a, p, 0, build_cast(b, OP_TRUNCI, TYPE_I32, bits));
  if (a->bytes <= WORD) return;
  store_word(a, p, 1, build_high_word(b, bits));
}

// ---- Atomics that are narrow or private ----

static Value field_of(const Access *a, Position p, Value word) {
  return build_with(a->b, OP_ANDI, build_binary(a->b, OP_SHRUI, word, p.shift), field_mask(a));
}

static Value updated_word(const Access *a, Position p, Value word) {
  Builder *b = a->b;
  Value old = field_of(a, p, word);
  Value field = build_update(b, a->inst, old, a->data.at[0], a->data.at[a->data.count - 1]);
  Value mask = build_binary(b, OP_SHLI, build_i32(b, field_mask(a)), p.shift);
  field = build_binary(b, OP_SHLI, build_with(b, OP_ANDI, field, field_mask(a)), p.shift);
  return replace_bits(b, word, mask, field);
}

static Value update_packed(const Access *a, Position p) {
  Builder *b = a->b;
  Value index = index_of(a, p, 0, false);
  Value word = load_element(a, TYPE_I32, index);
  if (a->inst->op == OP_ATOMIC_LOAD) return field_of(a, p, word);
  if (!a->host->is_atomic) {
    store_element(a, index, updated_word(a, p, word));
    return field_of(a, p, word);
  }
  word = build_while(b, VALUES(word)).at[0];
  Value seen = build(b, LIKE(OP_ATOMIC_CMPXCHG), TYPE_I32,
                     VALUES(a->host->array, index, word, updated_word(a, p, word)));
  return field_of(a, p, build_retry(b, seen, word));
}

// ---- Whole accesses ----

static Value access_at(const Access *a, Type element, Position p) {
  Op op = a->inst->op;
  if (element) return access_element(a, element, index_of(a, p, 0, op == OP_LOAD && a->is_checked));
  if (op == OP_LOAD) return load_packed(a, p);
  Value old = 0;
  if (op == OP_STORE) {
    store_packed(a, p);
  } else {
    old = update_packed(a, p);
  }
  return a->inst->result_count ? old : 0;
}

// Whether a store or an atomic takes place.
static Value is_allowed(const Access *a, Value offset, Position p) {
  Builder *b = a->b;
  Value length = a->root->length;
  Value allowed = build_bool(b, true);
  if (a->is_checked && a->alignment == p.unit && a->bytes == p.unit) {
    Value count = build_with(b, OP_SHRUI, length, trailing_zeros(p.unit));
    allowed = build_cmpi(b, CMP_ULT, p.index, named(a, count, "_count"));
  } else if (a->is_checked) {
    Value end = build_with(b, OP_SUBI, build_with(b, OP_MAXUI, length, a->bytes - 1), a->bytes - 1);
    allowed = build_cmpi(b, CMP_ULT, offset, named(a, end, "_end"));
  }
  if (!op_has(a->inst->op, ATOMIC) || a->alignment == a->bytes) return allowed;
  Value excess = build_binary(b, OP_ADDI, offset, a->root->offset);
  excess = build_with(b, OP_ANDI, excess, a->bytes - 1);
  return both(b, allowed, build_cmpi_with(b, CMP_EQ, excess, 0));
}

// Gives the op a zero of the array's type, and its stride in such units.
static Value access_matrix(const Access *a, Type element, Position p) {
  Builder *b = a->b;
  Value index = index_of(a, p, 0, false);
  Value stride = build_with(b, OP_DIVUI, a->data.at[0], p.unit);
  Inst like = {.op = a->inst->op, .kind = a->inst->kind, .attrs = a->inst->attrs};
  return build(b, &like, TYPE_NONE,
               VALUES(a->host->array, index, build_zero(b, element ? element : TYPE_I32), stride));
}

// What an access gives that does not take place.
static Value zero_result(const Access *a) {
  return a->inst->result_count ? build_zero(a->b, a->type) : 0;
}

static Value access_host(const Access *a, Value offset) {
  Builder *b = a->b;
  Type element = direct_type(a->arrays, a->inst, a->host);
  if (op_has(a->inst->op, ATOMIC) && !a->host->is_atomic) element = TYPE_NONE;
  Position p = position_of(a, offset, element ? a->bytes : WORD);
  if (op_is_matrix(a->inst->op)) return access_matrix(a, element, p);
  if (a->inst->op == OP_LOAD) return access_at(a, element, p);
  Value allowed = is_allowed(a, offset, p);
  Value zero = zero_result(a);
  int64_t always = 0;
  if (match_constant(b->def, allowed, &always)) return always ? access_at(a, element, p) : zero;
  build_if(b, allowed);
  build_else_with(b, access_at(a, element, p));
  return build_end_with(b, zero);
}

// Branches over the arrays that may hold the root, from that of argument `next` on.
static Value access_any_host(Access *a, Value offset, uint32_t next) {
  Builder *b = a->b;
  const Arrays *arrays = a->arrays;
  uint32_t count = arrays->is_general ? arrays->arguments.count : 0;
  while (next < count && !may_share_array(arrays, a->root, arrays->arguments.at[next])) next++;
  a->host = next < count ? arrays->arguments.at[next] : a->root;
  if (next >= count) return access_host(a, offset);
  build_if(b, build_cmpi_with(b, CMP_EQ, a->root->binding, next + 1));
  build_else_with(b, access_host(a, offset));
  return build_end_with(b, access_any_host(a, offset, next + 1));
}

Value build_array_access(Builder *b, const Arrays *arrays, const Inst *access, Values operands) {
  const Def *from = arrays->from;
  Value offset = operands.at[0];
  Access a = {.b = b,
              .arrays = arrays,
              .inst = access,
              .root = arrays->roots[access->operands[0]],
              .data = values_after(operands, 1),
              .type = accessed_type(from, access),
              .bytes = access_bytes(from, access)};
  int64_t bits = 0;
  if (match_constant(b->def, a.root->length, &bits) && !bits) return zero_result(&a);
  int64_t proved = INT64_C(1) << least(facts_of(from, access->operands[1]).zeros, 3);
  a.alignment = (uint32_t)least(least(proved, a.root->alignment), a.bytes);
  // WGSL refuses a constant index that is out of bounds.
  a.is_checked = !arrays->profile->unchecked || match_constant(b->def, offset, &bits);
  const ArrayUse *source = &a.root->source;
  Facts range = facts_of(b->def, offset);
  if (is_block(source) || (range.min >= 0 && range.max + a.bytes <= source->least_bytes))
    a.is_checked = false;
  return access_any_host(&a, offset, 0);
}
