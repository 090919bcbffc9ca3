// cooperative.c: matrix fragments as a device's cooperative matrices.
//
// Only the device knows which invocation holds which element. So at the first op that would see
// that, or that no row of the profile covers, the entry starts again with all fragments emulated.
#include "target/cooperative.h"

#include "base/bits.h"
#include "expand/fragment.h"

enum { TILE_ALIGNMENT = 16 };

void emulate_fragments(Expander *x) {
  if (x->stopped) return;
  report_warning(&x->module->log, x->b.span, "TARGET/EMULATED_MATRIX",
                 "the device's cooperative matrices cannot do this, so all of the entry's "
                 "fragments are emulated");
  x->emulates_fragments = x->restart = x->stopped = true;
}

APART bool is_cooperative(const Bundle *bundle) {
  return bundle && bundle->matrix && bundle->matrix->variable;
}

// ---- Rows ----

// Asks of a row that it take `m` in its role.
static void want_matrix(const Matrix *m, uint32_t wanted[MAX_ROW_FIELDS]) {
  static const uint8_t scalars[TYPE_F64 + 1] = {
      [TYPE_I8] = ROW_S8,   [TYPE_I16] = ROW_S16,   [TYPE_I32] = ROW_S32, [TYPE_I64] = ROW_S64,
      [TYPE_F16] = ROW_F16, [TYPE_BF16] = ROW_BF16, [TYPE_F32] = ROW_F32, [TYPE_F64] = ROW_F64};
  uint32_t scalar = scalars[m->element] && m->blocks == 1 ? scalars[m->element] : UINT32_MAX;
  wanted[m->role == ROLE_RHS ? ROW_K : ROW_M] = m->rows;
  wanted[m->role == ROLE_LHS ? ROW_K : ROW_N] = m->columns;
  wanted[ROW_LHS + m->role] = scalar;
  if (m->role == ROLE_INIT) wanted[ROW_RESULT] = scalar;
}

static void require_row(Expander *x, const Matrix *m, uint32_t wanted[MAX_ROW_FIELDS]) {
  want_matrix(m, wanted);
  if (!has_matrix_row(x->options->profile->device, wanted)) emulate_fragments(x);
}

// ---- Variables ----

const Matrix *new_matrix_variable(Expander *x, const Matrix *like) {
  Matrix *m = NEW_ARRAY(x, Matrix, 1);
  *m = *like;
  m->variable = ++x->matrix_variables;
  return m;
}

// `matrices` ends in NULL.
static void build_matrix_op(Expander *x, Inst *like, const Matrix *const matrices[],
                            Values operands) {
  Attr *list = attr_new(x->module, ATTR_LIST, "matrices");
  for (; *matrices; matrices++) {
    const Matrix *m = *matrices;
    const uint32_t fields[] = {m->variable, m->element, m->rows, m->columns, m->role};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
      attr_append_int(x->module, &list->items, NULL, fields[i]);
  }
  like->attrs = list;
  build(&x->b, like, TYPE_NONE, operands);
}

#define MATRICES(...) ((const Matrix *const[]){__VA_ARGS__, NULL})

// The variable that holds `bundle` as a matrix `like` this one. A constant is the same in any
// layout.
static const Matrix *variable_of(Expander *x, const Bundle *bundle, const Matrix *like) {
  const Matrix *m = bundle->matrix;
  if (is_cooperative(bundle)) {
    if (m->role != like->role || m->element != like->element || m->rows != like->rows ||
        m->columns != like->columns) {
      emulate_fragments(x);
    }
    return m;
  }
  Inst fill = {.op = OP_MATRIX_FILL};
  bool is_splat = bundle_element(x, bundle) == like->element;
  for (uint32_t i = 0; is_splat && i < bundle->count; i++) {
    is_splat = bundle->parts[i] == bundle->parts[0] &&
               match_constant(x->b.def, bundle->parts[0], &fill.immediate);
  }
  if (!is_splat) emulate_fragments(x);
  require_row(x, like, (uint32_t[MAX_ROW_FIELDS]){0});
  m = new_matrix_variable(x, like);
  build_matrix_op(x, &fill, MATRICES(m), NO_VALUES);
  return m;
}

void assign_matrix(Expander *x, const Matrix *variable, const Bundle *bundle) {
  build_matrix_op(x, LIKE(OP_MATRIX_COPY), MATRICES(variable, variable_of(x, bundle, variable)),
                  NO_VALUES);
}

// ---- Ops ----

// Whether `lines` of `bytes` each, `stride` apart, end within the buffer.
static Value is_inside(Expander *x, const Value operands[3], uint32_t lines, uint32_t bytes) {
  Builder *b = &x->b;
  Value end = build_with(b, OP_MULI, resize_integer(x, operands[2], TYPE_I64, false), lines - 1);
  end = build_binary(b, OP_ADDI, end, resize_integer(x, operands[1], TYPE_I64, false));
  end = build_with(b, OP_ADDI, end, bytes);
  Value length = build_length(b, operands[0]);
  return build_cmpi(b, CMP_ULE, end, resize_integer(x, length, TYPE_I64, false));
}

// `at[0]` is a view, and its indices follow.
static void access_tile(Expander *x, Op op, const Matrix *m, const Bundle *const at[]) {
  Builder *b = &x->b;
  const Bundle *view = at[0];
  const Value *strides = view->parts + view->count - 2;
  Value one = build_i32(b, 1);
  bool by_column = strides[1] != one;
  uint32_t bits = type_bits(m->element);
  uint32_t line_bytes = (by_column ? m->rows : m->columns) * bits / 8;
  Value operands[3] = {view->parts[VIEW_BUFFER], view_offset(x, at)};
  operands[2] = build_with(b, OP_MULI, strides[by_column], bits / 8);
  uint32_t zeros = trailing_zeros(line_bytes < 4 ? TILE_ALIGNMENT : line_bytes | TILE_ALIGNMENT);
  uint64_t roots = facts_of(b->def, operands[0]).roots;
  if (strides[!by_column] != one || bundle_element(x, view) != m->element ||
      roots & ROOTS_PRIVATE ||
      least(facts_of(b->def, operands[1]).zeros, facts_of(b->def, operands[2]).zeros) <
          most(zeros, 2)) {
    emulate_fragments(x);
  }
  uint32_t storage = (roots & ROOTS_WORKGROUP ? ROW_IN_WORKGROUP : 0) |
                     (roots & ROOTS_GLOBAL ? ROW_BY_ADDRESS : 0);
  require_row(x, m,
              (uint32_t[MAX_ROW_FIELDS]){[ROW_LAYOUTS] = 1 << by_column, [ROW_STORAGE] = storage});
  build_if(b, x->options->profile->unchecked
                  ? build_bool(b, true)
                  : is_inside(x, operands, by_column ? m->columns : m->rows, line_bytes));
  Inst like = {.op = op,
               .kind = by_column,
               .flags = m->element == TYPE_F16 ? FLAG_HALF : 0,
               .immediate = bits < 32 ? bits : 0};
  build_matrix_op(x, &like, MATRICES(m), (Values){operands, 3});
  build_end(b, NO_VALUES);
}

static void multiply(Expander *x, const Step *s, const Matrix *result) {
  uint32_t flags = type_is_float(result->element) ? 0 : s->inst->flags;
  uint32_t wanted[MAX_ROW_FIELDS] = {[ROW_OPERANDS] = flags ? ROW_SATURATING : 0};
  want_matrix(s->in[0]->matrix, wanted);
  want_matrix(s->in[1]->matrix, wanted);
  require_row(x, result, wanted);
  build_matrix_op(
      x, LIKE(OP_MATRIX_MULTIPLY, .flags = flags),
      MATRICES(result, s->in[0]->matrix, s->in[1]->matrix, variable_of(x, s->in[2], result)),
      NO_VALUES);
}

// Vulkan demands whole subgroups along x.
static bool has_cooperative_matrices(const Expander *x) {
  const Device *device = x->options->profile->device;
  return device && x->options->profile->emits_matrices &&
         device_has(device, FEATURE_COOPERATIVE_MATRIX_KHR) &&
         device_has(device, FEATURE_PHYSICAL_STORAGE_BUFFER) &&
         device_subgroup_size(device) == x->subgroup_size && x->size[0] % x->subgroup_size == 0;
}

bool expand_cooperatively(Expander *x, const Step *s, const Matrix *matrix) {
  if (x->emulates_fragments || !has_cooperative_matrices(x)) return false;
  if (s->inst->flags & FLAG_VOLATILE) emulate_fragments(x);
  Op op = s->inst->op;
  bool computes = op == OP_VECTOR_FRAGMENT_LOAD || op == OP_VECTOR_MMA;
  const Matrix *m = computes ? new_matrix_variable(x, matrix) : variable_of(x, s->in[0], matrix);
  if (op == OP_VECTOR_FRAGMENT_STORE) {
    access_tile(x, OP_MATRIX_STORE, m, s->in + 1);
    return true;
  }
  if (op == OP_VECTOR_FRAGMENT_LOAD) access_tile(x, OP_MATRIX_LOAD, m, s->in);
  if (op == OP_VECTOR_MMA) multiply(x, s, m);
  s->out[0]->matrix = m;
  for (uint32_t i = 0; i < s->out[0]->count; i++)
    s->out[0]->parts[i] = build_zero(&x->b, m->element);
  return true;
}
