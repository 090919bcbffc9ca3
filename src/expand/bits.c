// bits.c: bit fields, and lanes read as one stream of bits with lane 0 lowest.
#include "expand/expander.h"

static int64_t low_mask(uint32_t width) {
  return width >= 64 ? -1 : (int64_t)((UINT64_C(1) << width) - 1);
}

static Value shift(Expander *x, Op op, Value value, uint32_t count) {
  return count ? build_with(&x->b, op, value, count) : value;
}

// Narrow arithmetic would only be widened again.
static Type working_type(uint32_t bits) { return bits > 32 ? TYPE_I64 : TYPE_I32; }

Value part_bits(Expander *x, Value part, Type to, bool is_signed) {
  part = build_cast(&x->b, OP_BITCAST, integer_type(type_bits(part_type(x, part))), part);
  return resize_integer(x, part, to, is_signed);
}

// A field within one lane, zero-extended to `to`.
static Value field_of(Expander *x, Value lane, uint32_t start, uint32_t width, Type to) {
  uint32_t bits = type_bits(part_type(x, lane));
  Value field = part_bits(x, lane, working_type(bits), false);
  field = shift(x, OP_SHRUI, field, start);
  if (start + width < bits) field = build_with(&x->b, OP_ANDI, field, low_mask(width));
  return resize_integer(x, field, to, false);
}

// Joins `width` bits from a stream that has the low `used` bits of each lane.
static Value read_stream(Expander *x, Values lanes, uint32_t used, uint32_t start, uint32_t width,
                         Type to) {
  Value result = 0;
  for (uint32_t done = 0, taken; done < width; done += taken) {
    uint32_t within = (start + done) % used;
    taken = used - within < width - done ? used - within : width - done;
    Value piece = field_of(x, lanes.at[(start + done) / used], within, taken, to);
    piece = shift(x, OP_SHLI, piece, done);
    result = result ? build_binary(&x->b, OP_ORI, result, piece) : piece;
  }
  return result;
}

Value extract_bits(Expander *x, Values lanes, uint32_t start, uint32_t width, Type to,
                   bool is_signed) {
  uint32_t lane_bits = type_bits(part_type(x, lanes.at[0]));
  if (width == lane_bits && start % width == 0) {
    return part_bits(x, lanes.at[start / width], to, is_signed);
  }
  Type working = working_type(width);
  Value field = read_stream(x, lanes, lane_bits, start, width, working);
  if (is_signed && width < type_bits(to)) {
    uint32_t spare = type_bits(working) - width;
    field = shift(x, OP_SHRSI, shift(x, OP_SHLI, field, spare), spare);
  }
  return resize_integer(x, field, to, is_signed);
}

static Value bitcast_lane(Expander *x, const Bundle *from, uint32_t lane, Type to) {
  uint32_t bits = type_bits(to);
  Value part = bits == type_bits(lane_type(x, from))
                   ? from->parts[lane]
                   : extract_bits(x, parts_of(from), lane * bits, bits, integer_type(bits), false);
  return build_cast(&x->b, OP_BITCAST, to, part);
}

static Value insert_field(Expander *x, Value field, Value base, uint32_t start, uint32_t width) {
  Type type = part_type(x, base);
  Type working = working_type(type_bits(type));
  field = build_with(&x->b, OP_ANDI, resize_integer(x, field, working, false), low_mask(width));
  field = shift(x, OP_SHLI, field, start);
  base = resize_integer(x, base, working, false);
  base = build_with(&x->b, OP_ANDI, base, (int64_t) ~((uint64_t)low_mask(width) << start));
  return resize_integer(x, build_binary(&x->b, OP_ORI, base, field), type, false);
}

static Value expand_lane(Expander *x, const Step *s, uint32_t lane) {
  Op op = s->inst->op;
  const Bundle *from = s->in[0];
  Type to = lane_type(x, s->out[0]);
  uint32_t start = (uint32_t)attr_int(s->inst->attrs, "offset", 0);
  uint32_t width = (uint32_t)attr_int(s->inst->attrs, "width", 0);
  switch (op) {
    case OP_BITCAST: return bitcast_lane(x, from, lane, to);
    case OP_BITFIELD_EXTRACTU:
    case OP_BITFIELD_EXTRACTS:
      return extract_bits(x, VALUES(from->parts[lane]), start, width, to,
                          op == OP_BITFIELD_EXTRACTS);
    case OP_BITFIELD_INSERT:
      return insert_field(x, from->parts[lane], s->in[1]->parts[lane], start, width);
    case OP_VECTOR_BITPACK: {
      uint32_t bits = type_bits(to);
      Value packed = read_stream(x, parts_of(from), width, lane * bits, bits, working_type(bits));
      return resize_integer(x, packed, to, false);
    }
    default:
      return extract_bits(x, parts_of(from), lane * width, width, to, op == OP_VECTOR_BITUNPACKS);
  }
}

uint32_t bundle_bits(const Expander *x, const Bundle *bundle) {
  return bundle->count * type_bits(lane_type(x, bundle));
}

Value raw_bits(Expander *x, const Bundle *scalar) {
  return part_bits(x, narrow_part(x, scalar), working_type(bundle_bits(x, scalar)), false);
}

bool expand_bits(Expander *x, const Step *s) {
  switch (s->inst->op) {
    case OP_BITCAST:
      if (bundle_bits(x, s->in[0]) == bundle_bits(x, s->out[0])) break;
      report_unsupported(x, s->inst, " between an address type and a type of another width");
      return true;
    case OP_BITFIELD_EXTRACTU:
    case OP_BITFIELD_EXTRACTS:
    case OP_BITFIELD_INSERT:
    case OP_VECTOR_BITPACK:
    case OP_VECTOR_BITUNPACKU:
    case OP_VECTOR_BITUNPACKS: break;
    default: return false;
  }
  for (uint32_t lane = 0; lane < s->out[0]->count && spend_work(x, 1); lane++) {
    s->out[0]->parts[lane] = expand_lane(x, s, lane);
  }
  return true;
}
