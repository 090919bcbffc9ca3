// memory.c: views, and the loads, stores and atomics that go through them, a lane at a time.
#include "expand/expander.h"
#include "loom/forms.h"

uint32_t element_bytes(Expander *x, const Bundle *view) {
  Type element = bundle_element(x, view);
  if (element == TYPE_I1) {
    expand_error(x, "UNSUPPORTED/TYPE", "an i1 has no size in memory; use a view of i8");
  }
  return type_bits(core_type(element)) / 8;
}

Value advance_offset(Expander *x, const Bundle *view, Value offset, Value elements) {
  return add_parts(x, offset,
                   multiply_parts(x, elements, build_i32(&x->b, element_bytes(x, view))));
}

Value view_offset(Expander *x, const Bundle *const at[]) {
  const Bundle *view = at[0];
  Value elements = build_i32(&x->b, 0);
  for (uint32_t axis = 0; axis < info_of(x, view)->rank; axis++) {
    Value index = narrow_part(x, at[1 + axis]);
    elements = add_parts(x, elements, multiply_parts(x, index, view->parts[VIEW_STRIDES + axis]));
  }
  return advance_offset(x, view, view->parts[VIEW_OFFSET], elements);
}

// ---- Views ----

static void start_view(Expander *x, Bundle *view, Value buffer, Value offset) {
  view->parts[VIEW_BUFFER] = buffer;
  view->parts[VIEW_OFFSET] = offset;
  if (!set_view_strides(x, view)) x->errors++;
}

// A second result is the layout that the new type names.
static void expand_subview(Expander *x, const Step *s) {
  Bundle *view = s->out[0];
  for (uint32_t k = 0; k < view->count; k++) view->parts[k] = s->in[0]->parts[k];
  view->parts[VIEW_OFFSET] = view_offset(x, s->in);
  for (uint32_t i = 1; i < s->inst->result_count; i++) {
    if (info_of(x, s->out[i])->kind != TYPE_ENCODING) {
      report_unsupported(x, s->inst, " with extents among its results");
      return;
    }
    uint32_t rank = view->count - VIEW_STRIDES;
    s->out[i]->parts[LAYOUT_RANK] = build_i32(&x->b, rank);
    for (uint32_t k = 0; k < rank; k++)
      s->out[i]->parts[LAYOUT_STRIDES + k] = view->parts[VIEW_STRIDES + k];
  }
}

// ---- Accesses ----

typedef struct Access {
  const Step *step;
  Op op;
  uint32_t value_count;
  const Bundle *view, *offsets, *mask, *fallback;  // all but the first may be NULL
  const Bundle *shape;                             // what is loaded or stored
  Value origin;
  Value packed;  // in a compressing access: how many lanes have been taken
} Access;

// A block of lanes spans the view's last axes.
static Value lane_offset(Expander *x, Access *a, uint32_t lane) {
  const Value *strides_end = a->view->parts + a->view->count;
  const TypeInfo *shape = info_of(x, a->shape);
  Value elements = build_i32(&x->b, 0);
  if (a->offsets || a->packed) {
    Value index =
        a->packed ? a->packed : resize_integer(x, a->offsets->parts[lane], TYPE_I32, true);
    elements = a->view->count > VIEW_STRIDES ? multiply_parts(x, index, strides_end[-1]) : index;
    check_view_access(x, a->step, a->value_count, a->shape, lane, index);
  } else {
    // The corners of a whole block speak for all of it.
    if (a->mask || lane == 0 || lane + 1 == a->shape->count)
      check_view_access(x, a->step, a->value_count, a->shape, lane, 0);
    for (uint32_t axis = 0; axis < shape->rank; axis++) {
      Value index = build_i32(&x->b, lane_coordinate(shape, lane, axis));
      Value stride = (strides_end - shape->rank)[axis];
      elements = add_parts(x, elements, multiply_parts(x, index, stride));
    }
  }
  return advance_offset(x, a->view, a->origin, elements);
}

static Value access_lane(Expander *x, Access *a, uint32_t lane) {
  Builder *b = &x->b;
  const Inst *inst = a->step->inst;
  Type element = lane_type(x, a->view);
  Type type = a->op == OP_ATOMIC_CMPXCHG ? integer_type(type_bits(element)) : element;
  Inst like = {.op = a->op, .flags = op_has(a->op, ATOMIC) ? 0 : inst->flags & FLAG_VOLATILE};
  Value operands[4] = {a->view->parts[VIEW_BUFFER], lane_offset(x, a, lane)};
  for (uint32_t i = 0; i < a->value_count; i++) {
    operands[2 + i] = build_cast(b, OP_BITCAST, type, lane_of(x, a->step->in[i], lane));
  }
  if (a->op == OP_ATOMIC_RMW) like.kind = inst->kind;
  if (a->op == OP_ATOMIC_RMW && inst->kind == OP_SUBI) {
    like.kind = OP_ADDI;
    operands[2] = build_binary(b, OP_SUBI, build_zero(b, type), operands[2]);
  }
  if (!op_has(a->op, READS)) type = TYPE_NONE;
  Value result = build(b, &like, type, (Values){operands, 2 + a->value_count});
  return result && inst->result_count ? build_cast(b, OP_BITCAST, element, result) : 0;
}

static Value access_if_active(Expander *x, Access *a, uint32_t lane) {
  Builder *b = &x->b;
  Value active = a->mask ? a->mask->parts[lane] : build_bool(b, true);
  Value result = a->fallback ? a->fallback->parts[lane] : 0;
  int64_t truth = 0;
  if (!match_constant(b->def, active, &truth)) {
    build_if(b, active);
    Value loaded = access_lane(x, a, lane);
    if (result) build_else(b, VALUES(loaded));
    Values results = build_end(b, result ? VALUES(result) : NO_VALUES);
    if (result) result = results.at[0];
  } else if (truth) {
    result = access_lane(x, a, lane);
  }
  if (a->packed) a->packed = add_parts(x, a->packed, resize_integer(x, active, TYPE_I32, false));
  return result;
}

static void expand_access(Expander *x, const Step *s, const AccessForm *form) {
  Op source = s->inst->op;
  Op op = form->core_op;
  uint32_t values = form->values;
  if (source == OP_VIEW_ATOMIC_LOAD) op = OP_ATOMIC_LOAD;
  if (source == OP_VIEW_ATOMIC_STORE) op = OP_ATOMIC_STORE;
  Access a = {.step = s, .op = op, .value_count = values, .view = s->in[values]};
  a.shape = values ? s->in[0] : s->out[0];
  a.origin = view_offset(x, s->in + values);
  const Bundle *const *rest = s->in + values + 1 + info_of(x, a.view)->rank;
  if (form->has_offsets) a.offsets = *rest++;
  if (form->has_mask) a.mask = *rest++;
  if (a.mask && s->inst->result_count) a.fallback = *rest;
  if (source == OP_VECTOR_LOAD_EXPAND || source == OP_VECTOR_STORE_COMPRESS) {
    a.packed = build_i32(&x->b, 0);
  }
  mark_ordering(x, s->inst, "acquire");
  for (uint32_t lane = 0; lane < a.shape->count && spend_work(x, 1); lane++) {
    Value result = access_if_active(x, &a, lane);
    if (s->inst->result_count) s->out[0]->parts[lane] = result;
  }
  mark_ordering(x, s->inst, "release");
}

bool expand_memory(Expander *x, const Step *s) {
  switch (s->inst->op) {
    case OP_BUFFER_VIEW:
      start_view(x, s->out[0], s->in[0]->parts[0], narrow_part(x, s->in[1]));
      return true;
    case OP_VIEW_BITCAST:
      start_view(x, s->out[0], s->in[0]->parts[VIEW_BUFFER], s->in[0]->parts[VIEW_OFFSET]);
      return true;
    case OP_VIEW_REFINE: s->out[0]->parts = s->in[0]->parts; return true;
    case OP_VIEW_SUBVIEW: expand_subview(x, s); return true;
    default: break;
  }
  const AccessForm *form = access_form(s->inst->op);
  if (form) expand_access(x, s, form);
  return form;
}
