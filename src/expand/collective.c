// collective.c: an invocation's place in the grid, and what invocations do together, in terms of
// the core's reductions, scans and shuffle.

#include "expand/expander.h"
#include "ir/kinds.h"
#include "sanitize/sanitize.h"

// ---- Positions ----

Value flat_workitem_id(Expander *x) {
  Value flat = build_i32(&x->b, 0);
  for (uint32_t axis = 3; axis-- > 0;) {
    if (x->size[axis] == 1) continue;
    flat = multiply_parts(x, flat, build_i32(&x->b, x->size[axis]));
    flat = add_parts(x, flat, build_query(&x->b, OP_WORKITEM_ID, axis));
  }
  return flat;
}

Value subgroup_lane_id(Expander *x) {
  return build_with(&x->b, OP_ANDI, flat_workitem_id(x), x->subgroup_size - 1);
}

// 0 for an op that is no such question. Without clusters, each workgroup is one of its own.
static Value position(Expander *x, Op op, uint32_t axis) {
  Builder *b = &x->b;
  switch (op) {
    case OP_KERNEL_WORKITEM_ID: return build_query(&x->b, OP_WORKITEM_ID, axis);
    case OP_KERNEL_CLUSTER_ID:
    case OP_KERNEL_WORKGROUP_ID: return build_query(&x->b, OP_WORKGROUP_ID, axis);
    case OP_KERNEL_CLUSTER_COUNT:
    case OP_KERNEL_WORKGROUP_COUNT: return build_query(&x->b, OP_WORKGROUP_COUNT, axis);
    case OP_KERNEL_WORKGROUP_SIZE: return build_i32(b, x->size[axis]);
    case OP_KERNEL_WORKITEM_DISPATCH_ID: {
      Value first =
          multiply_parts(x, build_query(&x->b, OP_WORKGROUP_ID, axis), build_i32(b, x->size[axis]));
      return add_parts(x, first, build_query(&x->b, OP_WORKITEM_ID, axis));
    }
    case OP_KERNEL_CLUSTER_SIZE: return build_i32(b, 1);
    case OP_KERNEL_CLUSTER_WORKGROUP_ID:
    case OP_KERNEL_CLUSTER_WORKGROUP_FLAT_ID: return build_i32(b, 0);
    case OP_TARGET_SUBGROUP_SIZE:
    case OP_KERNEL_SUBGROUP_SIZE: return build_i32(b, x->subgroup_size);
    case OP_KERNEL_SUBGROUP_COUNT:
      return build_i32(b, (invocations_of(x) - 1) / x->subgroup_size + 1);
    case OP_KERNEL_SUBGROUP_ID:
      return build_with(b, OP_DIVUI, flat_workitem_id(x), x->subgroup_size);
    case OP_KERNEL_SUBGROUP_LANE_ID: return subgroup_lane_id(x);
    default: return 0;
  }
}

// ---- Reductions and scans ----

// Narrow floats are rounded once, at the end, so that the order of the steps hardly matters. An i1
// travels as 0 or -1, on which every combiner leaves the right lowest bit.
static Value combine(Expander *x, const Inst *like, Value part) {
  Type type = part_type(x, part);
  bool rounds = like->kind == OP_ADDF || like->kind == OP_MULF;
  if (rounds && type_bits(type) < 32 && !(like->flags & FLAG_PRESERVE)) {
    return resize_float(x, combine(x, like, resize_float(x, part, TYPE_F32)), type);
  }
  if (type != TYPE_I1) return build(&x->b, like, type, VALUES(part));
  Inst wide = *like;
  // The identities of these two have the wrong lowest bit.
  if (wide.kind == OP_MINSI) wide.kind = OP_ORI;
  if (wide.kind == OP_MAXSI) wide.kind = OP_ANDI;
  return resize_integer(x, combine(x, &wide, resize_integer(x, part, TYPE_I32, true)), type, false);
}

static Value over_subgroup(Expander *x, Combiner combiner, Value part) {
  return combine(x, LIKE(OP_SUBGROUP_REDUCE, .kind = combiner, .immediate = x->subgroup_size - 1),
                 part);
}

static Value over_workgroup(Expander *x, Combiner combiner, Value part) {
  return combine(x, LIKE(OP_WORKGROUP_REDUCE, .kind = combiner), part);
}

void widen_subgroups(Expander *x) {
  if (x->subgroup_size_fixed || x->subgroup_size >= USUAL_SUBGROUP_SIZE) return;
  x->subgroup_size = USUAL_SUBGROUP_SIZE;
  x->subgroup_size_fixed = x->restart = x->stopped = true;
}

static bool divides_subgroup(Expander *x, int64_t lanes) {
  if (lanes > x->subgroup_size) widen_subgroups(x);
  return lanes > 0 && x->subgroup_size % lanes == 0;
}

// The bits of the lane number that vary within a cluster.
static int64_t cluster_bits(Expander *x, const Inst *inst) {
  int64_t stride = attr_int(inst->attrs, "cluster_stride", 1);
  int64_t size = attr_int(inst->attrs, "cluster_size", stride > 0 ? x->subgroup_size / stride : 0);
  if (divides_subgroup(x, size) && divides_subgroup(x, stride) &&
      divides_subgroup(x, size * stride)) {
    return (size - 1) * stride;
  }
  expand_error(x, "KERNEL/SUBGROUP_WIDTH",
               "clusters of %lld lanes, %lld apart, do not divide a subgroup of %u",
               (long long)size, (long long)stride, x->subgroup_size);
  return 0;
}

static void expand_combining(Expander *x, const Step *s, Op op) {
  const Inst *inst = s->inst;
  Inst like = {.op = op, .kind = inst->kind, .flags = inst->flags};
  if (attr_is(inst->attrs, "mode", "exclusive")) like.flags |= FLAG_EXCLUSIVE;
  if (attr_is(inst->attrs, "direction", "reverse")) like.flags |= FLAG_REVERSE;
  if (op == OP_SUBGROUP_REDUCE || op == OP_SUBGROUP_SCAN) like.immediate = cluster_bits(x, inst);
  for (uint32_t i = 0; i < inst->result_count; i++) {
    for (uint32_t lane = 0; lane < s->out[i]->count; lane++) {
      s->out[i]->parts[lane] = combine(x, &like, lane_of(x, s->in[i], lane));
    }
  }
}

// ---- Reading other lanes ----

static Value read_lane(Expander *x, Value part, Value lane) {
  Type type = part_type(x, part);
  if (type != TYPE_I1) return build_shuffle(&x->b, part, lane);
  part = read_lane(x, resize_integer(x, part, TYPE_I32, false), lane);
  return resize_integer(x, part, type, false);
}

static void read_payload(Expander *x, const Step *s, Value lane) {
  for (uint32_t i = 0; i < s->out[0]->count; i++) {
    s->out[0]->parts[i] = read_lane(x, lane_of(x, s->in[0], i), lane);
  }
}

static Value first_active_lane(Expander *x) {
  return over_subgroup(x, OP_MINUI, subgroup_lane_id(x));
}

// Where all invocations get here, only those past the end of the workgroup are missing.
static Value is_lane_active(Expander *x, Value lane) {
  Builder *b = &x->b;
  if (!always_reached(x)) return read_lane(x, build_bool(b, true), lane);
  if (invocations_of(x) % x->subgroup_size == 0) return build_bool(b, true);
  Value first = build_with(b, OP_ANDI, flat_workitem_id(x), -(int64_t)x->subgroup_size);
  return build_cmpi_with(b, CMP_ULT, build_binary(b, OP_ADDI, first, lane), invocations_of(x));
}

static void expand_shuffle(Expander *x, const Step *s) {
  static const Op steps[] = {[SHUFFLE_INDEX] = OP_ADDI,
                             [SHUFFLE_XOR] = OP_XORI,
                             [SHUFFLE_UP] = OP_SUBI,
                             [SHUFFLE_DOWN] = OP_ADDI};
  Builder *b = &x->b;
  Range widths = range_of(x, s->in[2]);
  if (widths.min > x->subgroup_size) widen_subgroups(x);
  if (widths.max < 1 || widths.min > x->subgroup_size) {
    expand_error(x, "KERNEL/SUBGROUP_WIDTH", "the width of a shuffle must be from 1 to %u",
                 x->subgroup_size);
    return;
  }
  Value distance = s->in[1]->parts[0];
  Value width = s->in[2]->parts[0];
  Value size = build_i32(b, x->subgroup_size);
  Value lane = subgroup_lane_id(x);
  Value block = build_binary(b, OP_SUBI, lane, build_binary(b, OP_REMUI, lane, width));
  Value start = s->inst->kind == SHUFFLE_INDEX ? block : lane;
  Value source = build_binary(b, steps[s->inst->kind], start, distance);
  read_payload(x, s, source);

  Value valid = build_cmpi(b, CMP_ULT, build_binary(b, OP_SUBI, source, block), width);
  valid = build_binary(b, OP_ANDI, valid, build_cmpi(b, CMP_ULT, distance, width));
  if (widths.min != widths.max || !divides_subgroup(x, widths.min)) {
    valid = build_binary(b, OP_ANDI, valid, build_cmpi(b, CMP_ULE, width, size));
    valid = build_binary(b, OP_ANDI, valid, build_cmpi(b, CMP_ULT, source, size));
  }
  s->out[1]->parts[0] = build_binary(b, OP_ANDI, valid, is_lane_active(x, source));
}

// ---- Lane masks ----

APART uint32_t subgroup_lanes(const Expander *x) {
  return invocations_of(x) < x->subgroup_size ? invocations_of(x) : x->subgroup_size;
}

// The type of the op's first result, which is to have a bit for each lane.
static Type mask_type(Expander *x, const Step *s) {
  Type type = core_type(s->out[0]->type);
  uint32_t lanes = subgroup_lanes(x);
  if (type_bits(type) < lanes) {
    expand_error(x, "KERNEL/SUBGROUP_WIDTH", "an %s cannot hold a mask of %u lanes",
                 type_name(s->out[0]->type), lanes);
  }
  return type;
}

// The lane's bit if `condition` holds, else 0.
static Value lane_bit(Expander *x, Type type, Value condition, Value lane) {
  Value bit = resize_integer(x, condition, type, false);
  return combine_parts(x, OP_SHLI, bit, resize_integer(x, lane, type, false));
}

static Value ballot(Expander *x, Type type, Value condition) {
  return over_subgroup(x, OP_ORI, lane_bit(x, type, condition, subgroup_lane_id(x)));
}

// Lanes match by their bits, so a NaN matches itself.
static Value match_any(Expander *x, const Step *s) {
  Builder *b = &x->b;
  Type type = mask_type(x, s);
  Value own = raw_bits(x, s->in[0]);
  uint32_t lanes = subgroup_lanes(x);
  Values params = build_count(b, build_i32(b, lanes), VALUES(build_zero(b, type)));
  Value same = build_cmpi(b, CMP_EQ, read_lane(x, own, params.at[0]), own);
  Value mask = build_binary(b, OP_ORI, params.at[1], lane_bit(x, type, same, params.at[0]));
  mask = build_end(b, VALUES(mask)).at[0];
  return build_binary(b, OP_ANDI, mask, ballot(x, type, build_bool(b, true)));
}

static void expand_match_all(Expander *x, const Step *s) {
  Builder *b = &x->b;
  Type type = mask_type(x, s);
  Value own = raw_bits(x, s->in[0]);
  Value same = build_cmpi(b, CMP_EQ, read_lane(x, own, first_active_lane(x)), own);
  s->out[1]->parts[0] = over_subgroup(x, OP_ANDI, same);
  s->out[0]->parts[0] = ballot(x, type, s->out[1]->parts[0]);
}

// 0 for an op that is no vote.
static Value vote(Expander *x, const Step *s) {
  switch (s->inst->op) {
    case OP_KERNEL_SUBGROUP_VOTE_ANY: return over_subgroup(x, OP_ORI, s->in[0]->parts[0]);
    case OP_KERNEL_SUBGROUP_VOTE_ALL: return over_subgroup(x, OP_ANDI, s->in[0]->parts[0]);
    case OP_KERNEL_WORKGROUP_VOTE_ANY: return over_workgroup(x, OP_ORI, s->in[0]->parts[0]);
    case OP_KERNEL_WORKGROUP_VOTE_ALL: return over_workgroup(x, OP_ANDI, s->in[0]->parts[0]);
    case OP_KERNEL_SUBGROUP_VOTE_BALLOT: return ballot(x, mask_type(x, s), s->in[0]->parts[0]);
    case OP_KERNEL_SUBGROUP_ACTIVE_MASK: return ballot(x, mask_type(x, s), build_bool(&x->b, true));
    case OP_KERNEL_SUBGROUP_MATCH_ANY: return match_any(x, s);
    case OP_KERNEL_WORKGROUP_VOTE_COUNT: {
      Value one = resize_integer(x, s->in[0]->parts[0], TYPE_I32, false);
      return resize_integer(x, over_workgroup(x, OP_ADDI, one), core_type(s->out[0]->type), false);
    }
    default: return 0;
  }
}

void build_barrier(Expander *x, Scope scope) {
  if (x->place == IN_KERNEL) build_wait(&x->b, scope, 0);
}

bool expand_collective(Expander *x, const Step *s) {
  const Inst *inst = s->inst;
  switch (inst->op) {
    case OP_KERNEL_BARRIER:
      if (x->place != IN_KERNEL) return true;
      build_barrier_of(&x->b, x->options->profile,
                       attr_is(inst->attrs, "scope", "subgroup") ? SCOPE_SUBGROUP : SCOPE_WORKGROUP,
                       (Space)inst->kind);
      return true;
    case OP_KERNEL_WORKGROUP_REDUCE: expand_combining(x, s, OP_WORKGROUP_REDUCE); return true;
    case OP_KERNEL_WORKGROUP_SCAN: expand_combining(x, s, OP_WORKGROUP_SCAN); return true;
    case OP_KERNEL_SUBGROUP_REDUCE: expand_combining(x, s, OP_SUBGROUP_REDUCE); return true;
    case OP_KERNEL_SUBGROUP_SCAN: expand_combining(x, s, OP_SUBGROUP_SCAN); return true;
    case OP_KERNEL_SUBGROUP_SHUFFLE: expand_shuffle(x, s); return true;
    case OP_KERNEL_SUBGROUP_BROADCAST: read_payload(x, s, s->in[1]->parts[0]); return true;
    case OP_KERNEL_SUBGROUP_BROADCAST_FIRST: read_payload(x, s, first_active_lane(x)); return true;
    case OP_KERNEL_SUBGROUP_MATCH_ALL: expand_match_all(x, s); return true;
    case OP_KERNEL_ASSERT: {
      const char *message = attr_text(inst->attrs, "message");
      add_assertion(x, s->in[0]->parts[0], message ? message : "assertion failed");
      return true;
    }
    default: break;
  }
  Value result = position(x, inst->op, inst->kind);
  // No grid reaches 2^31 along an axis.
  if (result) s->out[0]->range = (Range){0, INT32_MAX, 1};
  if (!result) result = vote(x, s);
  if (result) s->out[0]->parts[0] = result;
  return result != 0;
}
