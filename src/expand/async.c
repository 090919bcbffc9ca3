// async.c: asynchronous copies, which are made at once, and split barriers, which wait in full.

#include "expand/expander.h"

// A view, from `first_axis` on, as a run of bytes in row-major order.
typedef struct Run {
  const Bundle *view;
  uint32_t first_axis, rank, element_bytes;
  Value origin, bytes, extents[MAX_RANK];
} Run;

static bool read_run(Expander *x, const Step *s, uint32_t operand, Run *run) {
  const TypeInfo *info = type_info(x->module, source_type(x, s->inst->operands[operand]));
  run->view = s->in[operand];
  run->rank = info->rank;
  run->origin = run->view->parts[VIEW_OFFSET];
  run->element_bytes = element_bytes(x, run->view);
  run->bytes = build_i32(&x->b, run->element_bytes);
  for (uint32_t axis = run->first_axis; axis < info->rank; axis++) {
    const Bundle *extent = extent_of(x, info, axis);
    if (!extent) return false;
    run->extents[axis] = narrow_part(x, extent);
    run->bytes = multiply_parts(x, run->bytes, run->extents[axis]);
  }
  return run->element_bytes != 0;
}

// The offset of the nth piece of `unit` bytes.
static Value piece_offset(Expander *x, const Run *run, Value nth, uint32_t unit) {
  Builder *b = &x->b;
  Value within = build_with(b, OP_REMUI, nth, run->element_bytes / unit);
  Value offset = add_parts(x, run->origin, build_with(b, OP_MULI, within, unit));
  Value rest = build_with(b, OP_DIVUI, nth, run->element_bytes / unit);
  for (uint32_t axis = run->rank; axis-- > run->first_axis;) {
    Value index =
        axis > run->first_axis ? build_binary(b, OP_REMUI, rest, run->extents[axis]) : rest;
    rest = build_binary(b, OP_DIVUI, rest, run->extents[axis]);
    offset = advance_offset(x, run->view, offset,
                            multiply_parts(x, index, run->view->parts[VIEW_STRIDES + axis]));
  }
  return offset;
}

// Each further operand is a condition: a mask, or the workgroups of a cluster of one.
static void expand_copy(Expander *x, const Step *s, bool gathers) {
  Builder *b = &x->b;
  Run from = {0};
  Run to = {.first_axis = gathers};
  if (!read_run(x, s, 0, &from) || !read_run(x, s, 1, &to)) return;
  Facts given = facts_of(b->def, from.bytes);
  Facts room = facts_of(b->def, to.bytes);
  if (given.min > room.max || (gathers ? !to.rank : given.max < room.min)) {
    expand_error(x, "TYPE/SHAPE", "the source of this copy does not fit %s",
                 gathers ? "a row of its destination" : "its destination exactly");
    return;
  }
  if (gathers) {
    Value row = multiply_parts(x, subgroup_lane_id(x), to.view->parts[VIEW_STRIDES]);
    to.origin = advance_offset(x, to.view, to.origin, row);
  }
  uint32_t unit = from.element_bytes < to.element_bytes ? from.element_bytes : to.element_bytes;
  Type type =
      from.element_bytes == unit ? bundle_element(x, from.view) : bundle_element(x, to.view);
  for (uint32_t i = 2; i < s->inst->operand_count; i++)
    build_if(b, resize_integer(x, s->in[i]->parts[0], TYPE_I1, false));
  Value count = build_with(b, OP_DIVUI, from.bytes, unit);
  Value nth = build_count(b, count, NO_VALUES).at[0];
  Value piece = build_load(b, core_type(type), from.view->parts[VIEW_BUFFER],
                           piece_offset(x, &from, nth, unit));
  build_store(b, to.view->parts[VIEW_BUFFER], piece_offset(x, &to, nth, unit), piece);
  for (uint32_t i = 1; i < s->inst->operand_count; i++) build_end(b, NO_VALUES);
}

// A token, group or phase is an i1, which says of a phase that only the subgroup waits.
bool expand_async(Expander *x, const Step *s) {
  int64_t in_subgroup = 0;
  switch (s->inst->op) {
    case OP_KERNEL_ASYNC_GATHER:
    case OP_KERNEL_ASYNC_GATHER_MASK:
      if (x->place != IN_KERNEL) report_unsupported(x, s->inst, " outside a kernel");
      expand_copy(x, s, true);
      break;
    case OP_KERNEL_ASYNC_COPY:
    case OP_KERNEL_ASYNC_COPY_MASK:
    case OP_KERNEL_ASYNC_CLUSTER_GATHER:
    case OP_KERNEL_ASYNC_CLUSTER_GATHER_MASK: expand_copy(x, s, false); break;
    case OP_KERNEL_BARRIER_ARRIVE:
      in_subgroup = attr_is(s->inst->attrs, "scope", "subgroup");
      break;
    case OP_KERNEL_BARRIER_WAIT:
      match_constant(x->b.def, s->in[0]->parts[0], &in_subgroup);
      build_barrier(x, in_subgroup ? SCOPE_SUBGROUP : SCOPE_WORKGROUP);
      return true;
    case OP_KERNEL_TENSOR_LDS_DESCRIPTOR:  // only words, until a copy uses them
    case OP_KERNEL_ASYNC_GROUP: break;
    case OP_KERNEL_ASYNC_WAIT: return true;
    default: return false;
  }
  s->out[0]->parts[0] = build_bool(&x->b, in_subgroup);
  return true;
}
