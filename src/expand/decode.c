// decode.c: unpacking numbers as a schema says, and the Hadamard transform.
#include <math.h>

#include "expand/encoding.h"

// ---- Decoding ----

typedef enum Reading { SIGNED, UNSIGNED, EXCESS_8, E2M1, FLOAT } Reading;

typedef struct Format {
  const char *name;
  uint8_t bits, reading, type;
} Format;

static const Format formats[] = {
    {"quant_i4", 4, EXCESS_8, 0},
    {"quant_i8", 8, SIGNED, 0},
    {"i4", 4, SIGNED, 0},
    {"u4", 4, UNSIGNED, 0},
    {"i8", 8, SIGNED, 0},
    {"u8", 8, UNSIGNED, 0},
    {"f4e2m1", 4, E2M1, 0},
    {"f8e4m3fn", 8, FLOAT, TYPE_F8E4M3},
    {"f8e5m2", 8, FLOAT, TYPE_F8E5M2},
    {"f16", 16, FLOAT, TYPE_F16},
    {"bf16", 16, FLOAT, TYPE_BF16},
    {"f32", 32, FLOAT, TYPE_F32},
};

static const Format *find_format(const char *name) {
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    if (is_word(name, formats[i].name)) return &formats[i];
  }
  return NULL;
}

static Value float_from_bits(Expander *x, Value bits) {
  return build_cast(&x->b, OP_BITCAST, TYPE_F32, bits);
}

// The codes 2 to 7 are normal numbers with one fraction bit; 1 is a half.
static Value decode_e2m1(Expander *x, Value code) {
  Builder *b = &x->b;
  Value size = build_with(b, OP_ANDI, code, 7);
  Value normal = build_with(b, OP_ADDI, build_with(b, OP_SHLI, size, 22), 126 << 23);
  Value small = build_with(b, OP_MULI, size, 126 << 23);
  Value bits = build_select(b, build_cmpi(b, CMP_ULT, size, build_i32(b, 2)), small, normal);
  Value sign = build_with(b, OP_SHLI, build_with(b, OP_ANDI, code, 8), 28);
  return float_from_bits(x, build_binary(b, OP_ORI, bits, sign));
}

// 2^(code - 127), except that 255 is NaN.
static Value decode_e8m0(Expander *x, Value code) {
  Builder *b = &x->b;
  Value bits = build_with(b, OP_MAXUI, build_with(b, OP_SHLI, code, 23), 1 << 22);
  Value is_nan = build_cmpi(b, CMP_EQ, code, build_i32(b, 255));
  return float_from_bits(x, build_select(b, is_nan, build_i32(b, 0x7FC00000), bits));
}

// The nth number of a stream, as f32.
static Value decode_number(Expander *x, const Format *format, Values lanes, uint32_t nth) {
  Type type = format->reading == FLOAT ? integer_type(format->bits) : TYPE_I32;
  Value code =
      extract_bits(x, lanes, nth * format->bits, format->bits, type, format->reading == SIGNED);
  if (format->reading == FLOAT) {
    return resize_float(x, build_cast(&x->b, OP_BITCAST, format->type, code), TYPE_F32);
  }
  if (format->reading == E2M1) return decode_e2m1(x, code);
  if (format->reading == EXCESS_8) code = build_with(&x->b, OP_SUBI, code, 8);
  return build_cast(&x->b, OP_SITOFP, TYPE_F32, code);
}

// What vector.decode needs of a schema.
typedef struct Codec {
  const Format *format;
  const Format *scale_format;  // NULL for e8m0
  const Bundle *scales;        // NULL if there are none
  uint32_t group;              // elements for each scale
  bool split_nibbles;          // a block has its first 16 elements in the low nibbles
} Codec;

static bool is_plain(const Attr *spec, const char *key, const char *other) {
  const char *word = attr_text(spec->items, key);
  return !word || is_word(word, "none") || is_word(word, other);
}

static bool read_codec(const Step *s, Codec *codec) {
  const Attr *spec = s->in[1]->spec;
  codec->format = find_format(schema_word(spec, "element_format"));
  if (!codec->format) return false;
  bool is_ggml = !schema_word(spec, "scale_format");
  const char *scale = is_ggml ? "f16" : schema_word(spec, "scale_format");
  int64_t group = is_ggml ? 32 : attr_int(spec->items, "scale_group_elements", s->out[0]->count);
  codec->scale_format = find_format(scale);
  codec->group = (uint32_t)group;
  codec->split_nibbles = is_family(spec, "ggml.q4_0");
  bool is_scaled = codec->scale_format || is_word(scale, "e8m0");
  return (is_scaled ? codec->scales && group > 0 && group <= MAX_LANES
                    : !codec->scales && is_word(scale, "none")) &&
         (is_plain(spec, "payload_packing", "dense_lanes") ||
          is_plain(spec, "payload_packing", "little_endian_nibbles")) &&
         is_plain(spec, "affine", "scale_only") && is_plain(spec, "scale_topology", "block_1d") &&
         is_plain(spec, "codebook", "") && is_plain(spec, "sparsity", "") &&
         is_plain(spec, "secondary_scale_format", "");
}

static bool has_sizes(Expander *x, const Step *s, const Codec *codec) {
  uint32_t count = s->out[0]->count;
  uint32_t scale_bits = codec->scale_format ? codec->scale_format->bits : 8;
  bool fits = bundle_bits(x, s->in[0]) == count * codec->format->bits &&
              !(codec->split_nibbles && count % 32) &&
              (!codec->scales || bundle_bits(x, codec->scales) >=
                                     (count + codec->group - 1) / codec->group * scale_bits);
  if (!fits) {
    expand_error(x, "TYPE/SCHEMA", "the payload and scales do not hold %u elements of #%s", count,
                 s->in[1]->spec->text);
  }
  return fits;
}

static Value decode_scale(Expander *x, const Codec *codec, uint32_t nth) {
  Values lanes = parts_of(codec->scales);
  if (codec->scale_format) return decode_number(x, codec->scale_format, lanes, nth);
  return decode_e8m0(x, extract_bits(x, lanes, nth * 8, 8, TYPE_I32, false));
}

void expand_decode(Expander *x, const Step *s) {
  const Attr *using = attr_find(s->inst->attrs, "using");
  const Attr *scale = using ? attr_find(using->items, "scale") : NULL;
  Codec codec = {.scales = scale ? bundle_of(x, scale->value) : NULL};
  Type element = element_of(x, s->out[0]);
  if (scale && !codec.scales) {
    x->errors++;
    return;
  }
  bool has_plain_scales = !scale || info_of(x, codec.scales)->kind == TYPE_VECTOR;
  if (!has_plain_scales || !read_codec(s, &codec) || !type_is_float(element) ||
      attr_count(using ? using->items : NULL) != (scale != NULL)) {
    report_unsupported(x, s->inst, " with this schema and these operands");
    return;
  }
  if (!has_sizes(x, s, &codec)) return;
  Value factor = 0;
  for (uint32_t i = 0; i < s->out[0]->count; i++) {
    if (codec.scales && i % codec.group == 0) factor = decode_scale(x, &codec, i / codec.group);
    uint32_t nth = codec.split_nibbles ? i / 32 * 32 + i % 16 * 2 + i / 16 % 2 : i;
    Value number = decode_number(x, codec.format, parts_of(s->in[0]), nth);
    if (factor) number = build_binary(&x->b, OP_MULF, number, factor);
    s->out[0]->parts[i] = resize_float(x, number, element);
  }
}

// ---- Transforms ----

void expand_hadamard(Expander *x, const Step *s) {
  const Attr *spec = s->in[1]->spec;
  const TypeInfo *shape = info_of(x, s->in[0]);
  uint32_t size = (uint32_t)shape->dims[shape->rank - 1].extent;
  if (!is_family(spec, "transform.hadamard") || !type_is_float(shape->element) ||
      (size & (size - 1)) || s->out[0]->type != s->in[0]->type) {
    report_unsupported(x, s->inst, ", other than a Hadamard transform of 2^n floats,");
    return;
  }
  Value *lanes = s->out[0]->parts;
  uint32_t count = s->out[0]->count;
  for (uint32_t i = 0; i < count; i++) lanes[i] = s->in[0]->parts[i];
  for (uint32_t half = 1; half < size; half *= 2) {
    for (uint32_t i = 0; i < count; i++) {
      if (i & half) continue;
      Value sum = build_binary(&x->b, OP_ADDF, lanes[i], lanes[i + half]);
      lanes[i + half] = build_binary(&x->b, OP_SUBF, lanes[i], lanes[i + half]);
      lanes[i] = sum;
    }
  }
  if (!is_word(attr_text(spec->items, "normalization"), "orthonormal")) return;
  for (uint32_t i = 0; i < count; i++) {
    Value scale = build_float(&x->b, shape->element, 1 / sqrt(size));
    lanes[i] = build_binary(&x->b, OP_MULF, lanes[i], scale);
  }
}
