// vector.c: making vectors and moving their lanes. Most of it builds no instruction.

#include "expand/expander.h"

uint32_t lane_coordinate(const TypeInfo *vector, uint32_t lane, uint32_t axis) {
  return lane / lanes_from(vector, axis + 1) % (uint32_t)vector->dims[axis].extent;
}

// ---- Making ----

static Value literal_lane(Expander *x, Type element, int64_t bits) {
  return narrow_part(x, constant_bundle(x, element, bits));
}

static void expand_literals(Expander *x, const Step *s) {
  Type element = bundle_element(x, s->out[0]);
  Value *lane = s->out[0]->parts;
  EACH_ATTR (item, attr_items(s->inst->attrs, "values")) {
    *lane++ = literal_lane(x, element, literal_bits(element, item));
  }
}

// `base + lane * step`. On i1 the step counts only in odd lanes.
static Value progression(Expander *x, Value base, Value step, uint32_t lane) {
  Type type = part_type(x, base);
  if (type == TYPE_I1) return lane & 1 ? build_binary(&x->b, OP_XORI, base, step) : base;
  return add_parts(x, base, multiply_parts(x, step, build_constant(&x->b, type, lane)));
}

// Index arithmetic is exact, so a lane past the end is false even where 32 bits would wrap.
static void expand_mask_range(Expander *x, const Step *s) {
  Type type = s->in[0]->type;
  Range first = range_of(x, s->in[0]);
  Range step = range_of(x, s->in[2]);
  bool is_small = step.min >= 0 && step.max <= INT32_MAX && first.min >= INT32_MIN &&
                  first.max <= INT32_MAX - step.max * s->out[0]->count;
  bool wide = type == TYPE_I1 || (type_is_address(type) && !is_small);
  Value parts[3];
  for (int i = 0; i < 3; i++) wide = wide || part_type(x, s->in[i]->parts[0]) == TYPE_I64;
  for (int i = 0; i < 3; i++) parts[i] = wide ? wide_part(x, s->in[i]) : s->in[i]->parts[0];
  for (uint32_t lane = 0; lane < s->out[0]->count; lane++) {
    Value position = progression(x, parts[0], parts[2], lane);
    s->out[0]->parts[lane] = build_cmpi(&x->b, CMP_SLT, position, parts[1]);
  }
}

static void fill(Bundle *vector, Value part) {
  for (uint32_t lane = 0; lane < vector->count; lane++) vector->parts[lane] = part;
}

static bool expand_making(Expander *x, const Step *s) {
  switch (s->inst->op) {
    case OP_POISON:
    case OP_VECTOR_EMPTY:
    case OP_VECTOR_SPLATI:
    case OP_VECTOR_SPLATF:
      fill(s->out[0], literal_lane(x, bundle_element(x, s->out[0]), s->inst->immediate));
      return true;
    case OP_SPLAT: fill(s->out[0], narrow_part(x, s->in[0])); return true;
    case OP_VECTOR_CONSTANTI:
    case OP_VECTOR_CONSTANTF: expand_literals(x, s); return true;
    case OP_FROM_ELEMENTS:
      for (uint32_t i = 0; i < s->out[0]->count; i++)
        s->out[0]->parts[i] = narrow_part(x, s->in[i]);
      return true;
    case OP_VECTOR_IOTA: {
      Value base = narrow_part(x, s->in[0]);
      Value step = narrow_part(x, s->in[1]);
      for (uint32_t i = 0; i < s->out[0]->count; i++) {
        s->out[0]->parts[i] = progression(x, base, step, i);
      }
      return true;
    }
    case OP_VECTOR_MASK_RANGE: expand_mask_range(x, s); return true;
    default: return false;
  }
}

// ---- Picking lanes by position ----

Value pick_lane(Expander *x, const Value *lanes, uint32_t count, uint32_t stride, Value position) {
  Builder *b = &x->b;
  int64_t known = 0;
  if (match_constant(b->def, position, &known)) {
    return lanes[known >= 0 && known < count ? known * stride : 0];
  }
  Value result = lanes[0];
  for (uint32_t i = 1; i < count && spend_work(x, 1); i++) {
    Value matches = build_cmpi(b, CMP_EQ, position, build_constant(b, part_type(x, position), i));
    result = build_select(b, matches, lanes[i * stride], result);
  }
  return result;
}

// The lane at which `indices` point along the leading axes, counted in units of `unit` lanes.
static Value flat_position(Expander *x, const TypeInfo *vector, Bundles indices, uint32_t unit) {
  Value position = build_i32(&x->b, 0);
  for (uint32_t axis = 0; axis < indices.count; axis++) {
    Value stride = build_i32(&x->b, lanes_from(vector, axis + 1) / unit);
    position = add_parts(x, position, multiply_parts(x, narrow_part(x, indices.at[axis]), stride));
  }
  return position;
}

static bool has_lanes(Expander *x, const Bundle *vector) {
  if (!vector->count) expand_error(x, "TYPE/BOUNDS", "the vector has no lane to take");
  return vector->count != 0;
}

static void expand_extract(Expander *x, const Step *s) {
  const Bundle *vector = s->in[0];
  uint32_t unit = s->out[0]->count;
  if (!unit || !has_lanes(x, vector)) return;
  Bundles indices = {s->in + 1, s->inst->operand_count - 1};
  Value position = flat_position(x, info_of(x, vector), indices, unit);
  for (uint32_t i = 0; i < unit; i++) {
    s->out[0]->parts[i] = pick_lane(x, vector->parts + i, vector->count / unit, unit, position);
  }
}

static void expand_insert(Expander *x, const Step *s) {
  const Bundle *part = s->in[0];
  const Bundle *vector = s->in[1];
  if (!vector->count) return;
  Bundles indices = {s->in + 2, s->inst->operand_count - 2};
  Value position = flat_position(x, info_of(x, vector), indices, part->count);
  for (uint32_t lane = 0; lane < vector->count; lane++) {
    Value matches = build_cmpi_with(&x->b, CMP_EQ, position, lane / part->count);
    Value fresh = lane_of(x, part, lane % part->count);
    s->out[0]->parts[lane] = build_select(&x->b, matches, fresh, vector->parts[lane]);
  }
}

static void expand_slice(Expander *x, const Step *s) {
  const TypeInfo *from = info_of(x, s->in[0]);
  const TypeInfo *to = info_of(x, s->out[0]);
  if (!s->out[0]->count || !has_lanes(x, s->in[0])) return;
  Value origin = flat_position(x, from, (Bundles){s->in + 1, from->rank}, 1);
  uint32_t origins = 1;
  for (uint32_t axis = 0; axis < from->rank; axis++) {
    origins += (from->dims[axis].extent - to->dims[axis].extent) * lanes_from(from, axis + 1);
  }
  for (uint32_t lane = 0; lane < s->out[0]->count; lane++) {
    uint32_t first = 0;
    for (uint32_t axis = 0; axis < from->rank; axis++) {
      first += lane_coordinate(to, lane, axis) * lanes_from(from, axis + 1);
    }
    s->out[0]->parts[lane] = pick_lane(x, s->in[0]->parts + first, origins, 1, origin);
  }
}

static void expand_lookup(Expander *x, const Step *s) {
  const Bundle *table = s->in[0];
  for (uint32_t lane = 0; lane < s->out[0]->count && has_lanes(x, table); lane++) {
    Value key = s->in[1]->parts[lane];
    if (part_type(x, key) < TYPE_I32) key = resize_integer(x, key, TYPE_I32, false);
    int64_t known = 0;
    if (match_constant(x->b.def, key, &known) && (known < 0 || known >= table->count)) {
      expand_error(x, "TYPE/BOUNDS", "lane %u looks up entry %lld of a table of %u", lane,
                   (long long)known, table->count);
      return;
    }
    s->out[0]->parts[lane] = pick_lane(x, table->parts, table->count, 1, key);
  }
}

static void expand_quantize(Expander *x, const Step *s) {
  Builder *b = &x->b;
  uint32_t predicate = attr_is(s->inst->attrs, "tie", "upper") ? FCMP_OLE : FCMP_OLT;
  if (attr_is(s->inst->attrs, "nan", "max")) predicate |= FCMP_UNO;
  for (uint32_t lane = 0; lane < s->out[0]->count; lane++) {
    Value code = build_i32(b, 0);
    for (uint32_t i = 0; i < s->in[1]->count && spend_work(x, 1); i++) {
      Value passed = build_cmpf(b, predicate, s->in[1]->parts[i], s->in[0]->parts[lane]);
      code = add_parts(x, code, resize_integer(x, passed, TYPE_I32, false));
    }
    s->out[0]->parts[lane] = resize_integer(x, code, lane_type(x, s->out[0]), false);
  }
}

// ---- Rearranging ----

static void expand_broadcast(Expander *x, const Step *s) {
  const TypeInfo *from = info_of(x, s->in[0]);
  const TypeInfo *to = info_of(x, s->out[0]);
  for (uint32_t lane = 0; lane < s->out[0]->count; lane++) {
    uint32_t source = 0;
    for (uint32_t axis = 0; axis < from->rank; axis++) {
      uint32_t extent = (uint32_t)from->dims[axis].extent;
      source = source * extent + lane_coordinate(to, lane, to->rank - from->rank + axis) % extent;
    }
    s->out[0]->parts[lane] = s->in[0]->parts[source];
  }
}

static void expand_transpose(Expander *x, const Step *s) {
  for (uint32_t lane = 0; lane < s->out[0]->count; lane++) {
    uint32_t source = 0;
    uint32_t axis = 0;
    EACH_ATTR (item, attr_items(s->inst->attrs, "permutation")) {
      source += lane_coordinate(info_of(x, s->out[0]), lane, axis++) *
                lanes_from(info_of(x, s->in[0]), (uint32_t)item->integer + 1);
    }
    s->out[0]->parts[lane] = s->in[0]->parts[source];
  }
}

// The operands take turns to give a run of lanes: all from the axis on to concatenate, and all
// after it to interleave.
static void expand_alternation(Expander *x, const Step *s, uint32_t run_axis) {
  Bundle *result = s->out[0];
  for (uint32_t turn = 0, lane = 0; lane < result->count && spend_work(x, 1); turn++) {
    const Bundle *vector = s->in[turn % s->inst->operand_count];
    uint32_t run = lanes_from(info_of(x, vector), run_axis);
    uint32_t first = turn / s->inst->operand_count * run;
    for (uint32_t i = 0; i < run; i++) result->parts[lane++] = vector->parts[first + i];
  }
}

static void expand_deinterleave(Expander *x, const Step *s, uint32_t axis) {
  uint32_t run = lanes_from(info_of(x, s->in[0]), axis + 1);
  for (uint32_t lane = 0; lane < s->in[0]->count; lane++) {
    s->out[lane / run % 2]->parts[lane / run / 2 * run + lane % run] = s->in[0]->parts[lane];
  }
}

static void expand_shuffle(const Step *s) {
  Value *lane = s->out[0]->parts;
  EACH_ATTR (item, attr_items(s->inst->attrs, "lanes")) {
    *lane++ = s->in[0]->parts[item->integer];
  }
}

bool expand_vector(Expander *x, const Step *s) {
  uint32_t axis = (uint32_t)attr_int(s->inst->attrs, "axis", 0);
  switch (s->inst->op) {
    case OP_VECTOR_REFINE: s->out[0]->parts = s->in[0]->parts; return true;
    case OP_VECTOR_EXTRACT: expand_extract(x, s); return true;
    case OP_VECTOR_INSERT: expand_insert(x, s); return true;
    case OP_VECTOR_SLICE: expand_slice(x, s); return true;
    case OP_VECTOR_TABLE_LOOKUP: expand_lookup(x, s); return true;
    case OP_VECTOR_TABLE_QUANTIZE: expand_quantize(x, s); return true;
    case OP_VECTOR_BROADCAST: expand_broadcast(x, s); return true;
    case OP_VECTOR_TRANSPOSE: expand_transpose(x, s); return true;
    case OP_VECTOR_CONCAT: expand_alternation(x, s, axis); return true;
    case OP_VECTOR_INTERLEAVE: expand_alternation(x, s, axis + 1); return true;
    case OP_VECTOR_DEINTERLEAVE: expand_deinterleave(x, s, axis); return true;
    case OP_VECTOR_SHUFFLE: expand_shuffle(s); return true;
    default: return expand_making(x, s);
  }
}
