// fragment.c: matrix fragments on any target.
//
// Whatever the role, lane i of invocation n holds element `i * invocations + n` of the matrix in
// row-major order, counting the invocations of one subgroup. Lanes past the end repeat earlier
// ones. For a product, the subgroup first lays both factors out in shared memory.
#include "expand/fragment.h"

enum { MAX_MATRIX_EXTENT = 1024 };

APART static uint32_t size_of(const Matrix *m) { return m->blocks * m->rows * m->columns; }

static uint32_t lanes_held(const Expander *x, const Matrix *m) {
  return (size_of(m) - 1) / subgroup_lanes(x) + 1;
}

static Value unwrapped_position(Expander *x, uint32_t lane) {
  return build_with(&x->b, OP_ADDI, subgroup_lane_id(x), (int64_t)lane * subgroup_lanes(x));
}

static Value position_of(Expander *x, const Matrix *m, uint32_t lane) {
  return build_with(&x->b, OP_REMUI, unwrapped_position(x, lane), size_of(m));
}

// Only the first invocation that holds an element stores it.
static void store_held(Expander *x, const Matrix *m, uint32_t lane, uint32_t flags,
                       Values operands) {
  Builder *b = &x->b;
  bool is_partial = (lane + 1) * subgroup_lanes(x) > size_of(m);
  if (is_partial) build_if(b, build_cmpi_with(b, CMP_ULT, unwrapped_position(x, lane), size_of(m)));
  build(b, LIKE(OP_STORE, .flags = flags), TYPE_NONE, operands);
  if (is_partial) build_end(b, NO_VALUES);
}

static Value convert(Expander *x, Value part, Type to) {
  return type_is_float(to) ? resize_float(x, part, to) : resize_integer(x, part, to, true);
}

// ---- Memory ----

// The matrix spans the view's last axes.
static void access_lanes(Expander *x, const Step *s, const Matrix *m) {
  Builder *b = &x->b;
  bool stores = !s->inst->result_count;
  uint32_t flags = s->inst->flags & FLAG_VOLATILE;
  const Bundle *const *at = s->in + stores;
  const Bundle *view = at[0];
  const uint32_t extents[] = {m->columns, m->rows, m->blocks};
  Type element = lane_type(x, view);
  Value origin = view_offset(x, at);
  for (uint32_t lane = 0; lane < lanes_held(x, m); lane++) {
    Value rest = position_of(x, m, lane);
    Value offset = origin;
    for (uint32_t axis = 0; axis < 2U + (m->blocks > 1); axis++) {
      Value index = build_with(b, OP_REMUI, rest, extents[axis]);
      rest = build_with(b, OP_DIVUI, rest, extents[axis]);
      offset = advance_offset(x, view, offset,
                              multiply_parts(x, index, view->parts[view->count - 1 - axis]));
    }
    Value buffer = view->parts[VIEW_BUFFER];
    if (stores) {
      store_held(x, m, lane, flags,
                 VALUES(buffer, offset, convert(x, s->in[0]->parts[lane], element)));
    } else {
      Value part = build(b, LIKE(OP_LOAD, .flags = flags), element, VALUES(buffer, offset));
      s->out[0]->parts[lane] = convert(x, part, m->element);
    }
  }
}

// ---- Products ----

// Room for `bytes` for each subgroup, which all products of the entry share. Gives this one's
// place.
static Value claim_exchange(Expander *x, uint32_t bytes) {
  uint32_t subgroups = invocations_of(x) / subgroup_lanes(x);
  if (bytes > x->exchange_bytes) {
    uint32_t depth = x->b.open.count;
    x->b.open.count = 1;
    x->exchange = allocate_memory(x, invocations_of(x) > 1 ? SPACE_WORKGROUP : SPACE_PRIVATE,
                                  (int64_t)bytes * subgroups);
    x->b.open.count = depth;
    x->exchange_bytes = x->exchange ? bytes : 0;
  }
  Value subgroup = build_with(&x->b, OP_DIVUI, flat_workitem_id(x), x->subgroup_size);
  return build_with(&x->b, OP_MULI, subgroup, x->exchange_bytes);
}

// The offset of a number of this type, `index * step` after the one at `start`.
static Value step_from(Expander *x, Type type, Value start, Value index, uint32_t step) {
  return add_parts(x, start, build_with(&x->b, OP_MULI, index, step * type_bits(type) / 8));
}

// Gives where each factor starts.
static bool publish_factors(Expander *x, const Step *s, Type type, Value starts[2]) {
  uint32_t bytes = type_bits(type) / 8;
  uint32_t first = size_of(s->in[0]->matrix) * bytes;
  starts[0] = claim_exchange(x, first + size_of(s->in[1]->matrix) * bytes);
  starts[1] = build_with(&x->b, OP_ADDI, starts[0], first);
  if (!x->exchange) return false;
  build_barrier(x, SCOPE_SUBGROUP);
  for (uint32_t side = 0; side < 2; side++) {
    const Matrix *m = s->in[side]->matrix;
    for (uint32_t lane = 0; lane < lanes_held(x, m); lane++) {
      Value offset = step_from(x, type, starts[side], position_of(x, m, lane), 1);
      store_held(x, m, lane, 0,
                 VALUES(x->exchange, offset, convert(x, s->in[side]->parts[lane], type)));
    }
  }
  build_barrier(x, SCOPE_SUBGROUP);
  return true;
}

// The product of two such numbers is exact in f32, which spares a CPU the emulation of an fma.
static bool is_short_float(Type type) { return type <= TYPE_F16; }

static Value multiply_add(Expander *x, const Step *s, const Value factors[2], Value sum) {
  Builder *b = &x->b;
  bool is_float = type_is_float(part_type(x, sum));
  if (is_float &&
      !(is_short_float(s->in[0]->matrix->element) && is_short_float(s->in[1]->matrix->element))) {
    return build_ternary(b, OP_FMAF, factors[0], factors[1], sum);
  }
  Value product = build_binary(b, is_float ? OP_MULF : OP_MULI, factors[0], factors[1]);
  return build_binary(b, is_float ? OP_ADDF : OP_ADDI, sum, product);
}

// Sums are taken in order, with at least 32 bits, and rounded or clamped once.
static void multiply_lanes(Expander *x, const Step *s, const Matrix *m) {
  Builder *b = &x->b;
  bool is_float = type_is_float(m->element);
  bool saturates = !is_float && s->inst->flags & FLAG_SATURATE;
  Type type = type_bits(m->element) > 32 ? m->element : is_float ? TYPE_F32 : TYPE_I32;
  Type sum_type = saturates ? TYPE_I64 : type;
  uint32_t depth = s->in[0]->matrix->columns;
  uint32_t count = lanes_held(x, m);
  Value starts[2];
  if (!publish_factors(x, s, type, starts)) return;
  Value *sums = s->out[0]->parts;
  for (uint32_t lane = 0; lane < count; lane++)
    sums[lane] = convert(x, s->in[2]->parts[lane], sum_type);
  Values params = build_count(b, build_i32(b, depth), (Values){sums, count});
  starts[0] = step_from(x, type, starts[0], params.at[0], 1);
  starts[1] = step_from(x, type, starts[1], params.at[0], m->columns);
  for (uint32_t lane = 0; lane < count; lane++) {
    Value position = position_of(x, m, lane);
    Value row = build_with(b, OP_DIVUI, position, m->columns);
    Value block =
        step_from(x, type, starts[1], build_with(b, OP_DIVUI, row, m->rows), depth * m->columns);
    Value factors[2];
    factors[0] = step_from(x, type, starts[0], row, depth);
    factors[1] = step_from(x, type, block, build_with(b, OP_REMUI, position, m->columns), 1);
    for (uint32_t side = 0; side < 2; side++)
      factors[side] = convert(x, build_load(b, type, x->exchange, factors[side]), sum_type);
    sums[lane] = multiply_add(x, s, factors, params.at[1 + lane]);
  }
  Values totals = build_end(b, (Values){sums, count});
  int64_t top = INT64_MAX >> (64 - type_bits(m->element));
  for (uint32_t lane = 0; lane < count; lane++) {
    Value total = totals.at[lane];
    if (saturates) total = build_with(b, OP_MAXSI, build_with(b, OP_MINSI, total, top), -top - 1);
    sums[lane] = convert(x, total, m->element);
  }
}

// ---- Shapes ----

static bool reject(Expander *x, const char *problem) {
  expand_error(x, "TYPE/FRAGMENT", "%s", problem);
  return false;
}

static bool read_extent(Expander *x, const Attr *attr, uint32_t *extent) {
  const Bundle *bundle = bundle_of(x, attr->value);
  int64_t number = 0;
  x->errors += !bundle;
  if (!bundle) return false;
  bool is_known = known_constant(x, bundle, &number);
  *extent = (uint32_t)number;
  return (is_known && number >= 1 && number <= MAX_MATRIX_EXTENT) ||
         reject(x, "the extents of a fragment must be constants from 1 to 1024 after inlining");
}

static bool read_shape(Expander *x, const Inst *inst, Matrix *m) {
  const Attr *shape = attr_items(inst->attrs, "shape");
  const Attr *blocks = attr_find(inst->attrs, "blocks");
  m->role = inst->kind == ROLE_RESULT ? ROLE_INIT : (FragmentRole)inst->kind;
  if (attr_count(shape) != 2) return reject(x, "the shape of a fragment is [rows, columns]");
  return read_extent(x, shape, &m->rows) && read_extent(x, shape->next, &m->columns) &&
         (!blocks || read_extent(x, blocks, &m->blocks));
}

static bool same_shape(const Matrix *a, const Matrix *b) {
  return !a || (a->blocks == b->blocks && a->rows == b->rows && a->columns == b->columns);
}

static bool find_product_shape(Expander *x, const Step *s, Matrix *m) {
  const Matrix *left = s->in[0]->matrix;
  const Matrix *right = s->in[1]->matrix;
  if (!left || !right || left->role != ROLE_LHS || right->role != ROLE_RHS)
    return reject(x, "vector.mma multiplies an lhs fragment by an rhs fragment");
  *m = (Matrix){left->blocks, left->rows, right->columns, ROLE_INIT, m->element, 0};
  return (left->columns == right->rows && left->blocks == right->blocks) ||
         reject(x, "the shapes of these factors do not agree");
}

static bool check_operand(Expander *x, const Bundle *bundle, const Matrix *m) {
  const TypeInfo *info = info_of(x, bundle);
  if (type_is_float(info->element) != type_is_float(m->element) || info->element == TYPE_I1 ||
      type_is_address(info->element)) {
    return reject(x, "a fragment op takes either floats or integers of 8 to 64 bits throughout");
  }
  if (info->kind == TYPE_VIEW)
    return info->rank >= 2U + (m->blocks > 1) ||
           reject(x, "the view has too few axes for this shape");
  if (!m->rows) return true;
  if (!same_shape(bundle->matrix, m)) return reject(x, "the fragment has another shape");
  if (lanes_held(x, m) <= bundle->count) return true;
  widen_subgroups(x);
  expand_error(x, "TYPE/FRAGMENT", "%s in each of %u invocations cannot hold %u elements",
               describe_type(x, bundle->type), subgroup_lanes(x), size_of(m));
  return false;
}

static bool check_fragment_op(Expander *x, const Step *s, const Bundle *vector, Matrix *m) {
  const Inst *inst = s->inst;
  bool is_product = inst->op == OP_VECTOR_MMA;
  if (attr_find(inst->attrs, "using")) {
    report_unsupported(x, inst, " with a schema or scales");
    return false;
  }
  if (!(is_product ? find_product_shape(x, s, m) : read_shape(x, inst, m))) return false;
  if (invocations_of(x) % subgroup_lanes(x))
    return reject(x, "fragments need a workgroup of whole subgroups");
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const Matrix factor = {.element = m->element};
    if (type_is_scalar(s->in[i]->type)) continue;
    if (!check_operand(x, s->in[i], is_product && i < 2 ? &factor : m)) return false;
  }
  return check_operand(x, vector, m);
}

bool expand_fragment(Expander *x, const Step *s) {
  Op op = s->inst->op;
  if (!is_fragment_op(op)) return false;
  Bundle *result = s->inst->result_count ? s->out[0] : NULL;
  const Bundle *vector = result ? result : s->in[0];
  Matrix *m = NEW_ARRAY(x, Matrix, 1);
  *m = (Matrix){.blocks = 1, .element = bundle_element(x, vector)};
  if (!check_fragment_op(x, s, vector, m) || expand_cooperatively(x, s, m)) return true;
  if (!result) {
    access_lanes(x, s, m);
    return true;
  }
  result->matrix = m;
  uint32_t held = op == OP_VECTOR_FRAGMENT ? result->count : lanes_held(x, m);
  if (op == OP_VECTOR_FRAGMENT_LOAD) {
    access_lanes(x, s, m);
  } else if (op == OP_VECTOR_MMA) {
    multiply_lanes(x, s, m);
  } else {
    for (uint32_t i = 0; i < held; i++)
      result->parts[i] = convert(x, s->in[0]->parts[i], m->element);
  }
  for (uint32_t i = held; i < result->count; i++) result->parts[i] = result->parts[i - held];
  return true;
}
