// build_ops.c: short ways to build the common ops.
#include "ir/build.h"
#include "ir/eval.h"

// The type of x, with another element.
static Type shaped_like(const Builder *b, Value x, Type element) {
  const TypeInfo *info = type_info(b->module, type_of(b->def, x));
  return info->rank ? type_vector(b->module, element, (uint32_t)info->dims[0].extent) : element;
}

static Value build_arithmetic(Builder *b, Op op, Values operands) {
  Type type = type_of(b->def, operands.at[0]);
  b->arithmetic->op = op;
  b->arithmetic->flags = type_is_float(type_element(b->module, type)) ? b->float_flags : 0;
  return build(b, b->arithmetic, type, operands);
}

Value build_float(Builder *b, Type type, double real) {
  return build_constant(b, type, bits_from_double(type_element(b->module, type), real));
}

Value build_i32(Builder *b, int64_t integer) { return build_constant(b, TYPE_I32, integer); }

Value build_bool(Builder *b, bool truth) { return build_constant(b, TYPE_I1, truth); }

Value build_zero(Builder *b, Type type) {
  return type == TYPE_BUFFER ? build_allocate(b, SPACE_WORKGROUP, 0) : build_constant(b, type, 0);
}

Values build_zeros(Builder *b, Values like) {
  Value *zeros = arena_array(&b->scratch, Value, like.count);
  for (uint32_t i = 0; i < like.count; i++) zeros[i] = build_zero(b, type_of(b->def, like.at[i]));
  return (Values){zeros, like.count};
}

APART Value build_unary(Builder *b, Op op, Value x) { return build_arithmetic(b, op, VALUES(x)); }

Value build_binary(Builder *b, Op op, Value x, Value y) {
  return build_arithmetic(b, op, VALUES(x, y));
}

Value build_ternary(Builder *b, Op op, Value x, Value y, Value z) {
  return build_arithmetic(b, op, VALUES(x, y, z));
}

Value build_with(Builder *b, Op op, Value x, int64_t bits) {
  // Naive address arithmetic is full of these, and the way through folding is long.
  bool ignores_zero = op == OP_ADDI || op == OP_SUBI || op == OP_SHLI || op == OP_SHRUI;
  if (b->optimize && (op == OP_MULI ? bits == 1 : ignores_zero && !bits)) return x;
  return build_binary(b, op, x, build_constant(b, type_of(b->def, x), bits));
}

Value build_subtract_from(Builder *b, int64_t bits, Value x) {
  return build_binary(b, OP_SUBI, build_constant(b, type_of(b->def, x), bits), x);
}

Value build_extend_sign(Builder *b, Value x, uint32_t width) {
  return build_with(b, OP_SHRSI, build_with(b, OP_SHLI, x, 32 - width), 32 - width);
}

Value build_join_words(Builder *b, Value low, Value high) {
  high = build_with(b, OP_SHLI, build_cast(b, OP_EXTUI, TYPE_I64, high), 32);
  return build_binary(b, OP_ORI, build_cast(b, OP_EXTUI, TYPE_I64, low), high);
}

Value build_high_word(Builder *b, Value x) {
  return build_cast(b, OP_TRUNCI, TYPE_I32, build_with(b, OP_SHRUI, x, 32));
}

Value build_cast(Builder *b, Op op, Type element, Value x) {
  Type type = shaped_like(b, x, element);
  return type == type_of(b->def, x) ? x : build(b, LIKE(op), type, VALUES(x));
}

Value build_cmpi(Builder *b, Predicate predicate, Value x, Value y) {
  return build(b, LIKE(OP_CMPI, .kind = predicate), shaped_like(b, x, TYPE_I1), VALUES(x, y));
}

Value build_cmpi_with(Builder *b, Predicate predicate, Value x, int64_t bits) {
  return build_cmpi(b, predicate, x, build_constant(b, type_of(b->def, x), bits));
}

Value build_cmpf(Builder *b, FloatPredicate predicate, Value x, Value y) {
  return build(b, LIKE(OP_CMPF, .kind = predicate, .flags = b->float_flags),
               shaped_like(b, x, TYPE_I1), VALUES(x, y));
}

Value build_not(Builder *b, Value condition) { return build_with(b, OP_XORI, condition, 1); }

Value build_as_word(Builder *b, Value condition) {
  return build_select(b, condition, build_i32(b, 1), build_i32(b, 0));
}

Value build_select(Builder *b, Value condition, Value if_true, Value if_false) {
  Op op = type_of(b->def, condition) == TYPE_I1 ? OP_SELECT : OP_VECTOR_SELECT;
  return build(b, LIKE(op), type_of(b->def, if_true), VALUES(condition, if_true, if_false));
}

Values build_selects(Builder *b, Value condition, Values if_true, Values if_false) {
  Value *chosen = arena_array(&b->scratch, Value, if_true.count);
  for (uint32_t i = 0; i < if_true.count; i++)
    chosen[i] = build_select(b, condition, if_true.at[i], if_false.at[i]);
  return (Values){chosen, if_true.count};
}

Value build_splat(Builder *b, Type type, Value x) {
  return build(b, LIKE(OP_SPLAT), type, VALUES(x));
}

Value build_elements(Builder *b, Type type, Values lanes) {
  return build(b, LIKE(OP_FROM_ELEMENTS), type, lanes);
}

Value build_lane(Builder *b, Value vector, uint32_t lane) {
  Type element = type_element(b->module, type_of(b->def, vector));
  return build(b, LIKE(OP_LANE, .immediate = lane), element, VALUES(vector));
}

Value build_shuffle(Builder *b, Value x, Value lane) {
  return build(b, LIKE(OP_SUBGROUP_SHUFFLE), type_of(b->def, x), VALUES(x, lane));
}

void build_wait(Builder *b, Scope scope, uint32_t flags) {
  build(b, LIKE(OP_BARRIER, .kind = scope, .flags = flags), TYPE_NONE, NO_VALUES);
}

Value build_query(Builder *b, Op op, uint32_t axis) {
  return build(b, LIKE(op, .kind = axis), TYPE_I32, NO_VALUES);
}

Value build_flat_id(Builder *b) {
  uint32_t size[3];
  workgroup_size(b->def, size);
  Value flat = build_i32(b, 0);
  for (uint32_t axis = 3; axis--;) {
    flat = build_with(b, OP_MULI, flat, size[axis]);
    Value id = build_query(b, OP_WORKITEM_ID, axis);
    flat = build_binary(b, OP_ADDI, flat, id);
  }
  return flat;
}

Value build_allocate(Builder *b, Space space, uint32_t bytes) {
  return build(b, LIKE(OP_ALLOCATE, .kind = space, .immediate = bytes), TYPE_BUFFER, NO_VALUES);
}

Value build_shared_array(Builder *b, uint32_t bytes, const char *name) {
  Value array = build_allocate(b, SPACE_WORKGROUP, bytes);
  builder_name(b, array, module_name(b->module, name));
  return array;
}

Value build_length(Builder *b, Value buffer) {
  return build(b, LIKE(OP_BUFFER_LENGTH), TYPE_I32, VALUES(buffer));
}

Value build_load(Builder *b, Type type, Value buffer, Value offset) {
  return build(b, LIKE(OP_LOAD), type, VALUES(buffer, offset));
}

void build_store(Builder *b, Value buffer, Value offset, Value value) {
  build(b, LIKE(OP_STORE), TYPE_NONE, VALUES(buffer, offset, value));
}

Value build_fits(Builder *b, Value offset, uint32_t bytes, Value length) {
  Value limit = build_with(b, OP_SUBI, build_with(b, OP_MAXUI, length, bytes - 1), bytes - 1);
  return build_cmpi(b, CMP_ULT, offset, limit);
}

Value build_is_aligned(Builder *b, Value offset, uint32_t bytes) {
  return build_cmpi_with(b, CMP_EQ, build_with(b, OP_ANDI, offset, bytes - 1), 0);
}
