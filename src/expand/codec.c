// codec.c: packing and unpacking numbers as a schema says.
#include <math.h>

#include "expand/encoding.h"

// ---- Number formats ----

// An EXCESS code is too large by half its range.
typedef enum Reading { UNKNOWN, SIGNED, UNSIGNED, EXCESS, E2M1, E8M0, FLOAT } Reading;

typedef struct Format {
  uint8_t reading, bits, type;
} Format;

static Format find_format(const char *name) {
  static const Format named[] = {{EXCESS, 4, 0},
                                 {EXCESS, 6, 0},
                                 {SIGNED, 8, 0},
                                 {E2M1, 4, 0},
                                 {E8M0, 8, 0},
                                 {FLOAT, 8, TYPE_F8E4M3},
                                 {FLOAT, 8, TYPE_F8E4M3},
                                 {FLOAT, 8, TYPE_F8E5M2},
                                 {FLOAT, 16, TYPE_F16},
                                 {FLOAT, 16, TYPE_BF16},
                                 {FLOAT, 32, TYPE_F32}};
  int position = find_string(
      "quant_i4 quant_i6 quant_i8 f4e2m1 e8m0 f8e4m3fn f8e4m3 f8e5m2 f16 bf16 f32", name);
  if (position >= 0) return named[position];
  int bits = 1 + find_string("1 2 3 4 5 6 7 8", name + (*name != 0));
  return (Format){!bits          ? UNKNOWN
                  : *name == 'i' ? SIGNED
                  : *name == 'u' ? UNSIGNED
                                 : UNKNOWN,
                  bits, 0};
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
  Value bits = build_select(b, build_cmpi_with(b, CMP_ULT, size, 2), small, normal);
  Value sign = build_with(b, OP_SHLI, build_with(b, OP_ANDI, code, 8), 28);
  return float_from_bits(x, build_binary(b, OP_ORI, bits, sign));
}

// 2^(code - 127), except that 255 is NaN.
static Value decode_e8m0(Expander *x, Value code) {
  Builder *b = &x->b;
  Value bits = build_with(b, OP_MAXUI, build_with(b, OP_SHLI, code, 23), 1 << 22);
  Value is_nan = build_cmpi_with(b, CMP_EQ, code, 255);
  return float_from_bits(x, build_select(b, is_nan, build_i32(b, 0x7FC00000), bits));
}

// From a code in the low bits of an i32, to f32.
static Value decode_number(Expander *x, Format format, Value code) {
  Builder *b = &x->b;
  int64_t half = INT64_C(1) << (format.bits - 1);
  switch (format.reading) {
    case E2M1: return decode_e2m1(x, code);
    case E8M0: return decode_e8m0(x, code);
    case FLOAT:
      code = resize_integer(x, code, integer_type(format.bits), false);
      return resize_float(x, build_cast(b, OP_BITCAST, format.type, code), TYPE_F32);
    case SIGNED: code = build_with(b, OP_SUBI, build_with(b, OP_XORI, code, half), half); break;
    case EXCESS: code = build_with(b, OP_SUBI, code, half); break;
    default: break;
  }
  return build_cast(b, OP_SITOFP, TYPE_F32, code);
}

// Counts the midpoints between neighbouring numbers that lie below it. A tie takes the even code.
static Value encode_e2m1(Expander *x, Value number) {
  static const uint8_t quarters[] = {1, 3, 5, 7, 10, 14, 20};
  Builder *b = &x->b;
  Value size = build_unary(b, OP_ABSF, number);
  Value code = build_with(b, OP_SHRUI, build_cast(b, OP_BITCAST, TYPE_I32, number), 28);
  code = build_with(b, OP_ANDI, code, 8);
  for (size_t i = 0; i < COUNT_OF(quarters); i++) {
    Value is_past = build_cmpf(b, i % 2 ? FCMP_OGE : FCMP_OGT, size,
                               build_float(b, TYPE_F32, quarters[i] / 4.0));
    code = add_parts(x, code, resize_integer(x, is_past, TYPE_I32, false));
  }
  return code;
}

// The nearest code, with ties to even. An integer format saturates, and takes NaN for 0.
static Value encode_number(Expander *x, Format format, Value number) {
  Builder *b = &x->b;
  if (format.reading == E2M1) return encode_e2m1(x, number);
  if (format.reading == FLOAT)
    return part_bits(x, resize_float(x, number, format.type), TYPE_I32, false);
  int64_t count = INT64_C(1) << format.bits;
  int64_t low = format.reading == UNSIGNED ? 0 : -count / 2;
  Value code = build_cast(b, OP_FPTOSI, TYPE_I32, build_unary(b, OP_ROUNDEVENF, number));
  code = build_with(b, OP_MINSI, build_with(b, OP_MAXSI, code, low), low + count - 1);
  return format.reading == EXCESS ? build_with(b, OP_SUBI, code, low) : code;
}

// ---- Schemas ----

// In the order of OPERAND_KEYS.
enum { SCALE, SECONDARY_SCALE, ZERO_POINT, MINIMUM, BIAS, CODEBOOK, OPERAND_COUNT };
// The last two only help those who choose scales or multiply codes.
static const char OPERAND_KEYS[] =
    "scale secondary_scale zero_point minimum bias codebook amax sum_correction";

typedef struct Codec {
  const GgmlSchema *ggml;  // NULL for other schemas
  Format format, scale_formats[2];
  uint32_t count, group;  // of elements in all, and for each scale
  const Bundle *operands[OPERAND_COUNT];
} Codec;

static bool has_word(const Attr *spec, const char *key, const char *words) {
  return find_string(words, schema_word(spec, key)) >= 0;
}

static bool read_operands(Expander *x, const Inst *inst, Codec *c) {
  EACH_ATTR (item, attr_items(inst->attrs, "using")) {
    int key = find_string(OPERAND_KEYS, item->key);
    const Bundle *bundle = bundle_of(x, item->value);
    if (key < 0 || info_of(x, bundle)->kind != TYPE_VECTOR || !bundle->count) return false;
    if (key < OPERAND_COUNT) c->operands[key] = bundle;
  }
  return true;
}

static bool read_schema(const Attr *spec, Codec *c) {
  if (!schema_word(spec, "affine")) return false;
  c->ggml = find_ggml_schema(spec);
  c->format = find_format(schema_word(spec, "element_format"));
  int64_t group = c->ggml ? c->ggml->group
                          : attr_int(spec->items, "scale_group_elements", c->count + !c->count);
  c->group = (uint32_t)group;
  for (int i = SCALE; i <= SECONDARY_SCALE; i++) {
    const char *word = schema_word(spec, i == SCALE ? "scale_format" : "secondary_scale_format");
    c->scale_formats[i] = find_format(word);
    if (c->operands[i] ? !c->scale_formats[i].reading : !is_word(word, "none")) return false;
  }
  bool has_terms = c->operands[ZERO_POINT] || c->operands[MINIMUM] || c->operands[BIAS];
  if (c->ggml) return c->scale_formats[SECONDARY_SCALE].bits != 6 || c->operands[MINIMUM];
  return c->format.reading && group > 0 && group <= MAX_LANES &&
         has_word(spec, "payload_packing", "none dense_lanes little_endian_nibbles") &&
         has_word(spec, "scale_topology", "none block_1d hierarchical") &&
         has_word(spec, "sparsity", "none") &&
         (has_terms || has_word(spec, "affine", "none scale_only super_scale_times_subscale")) &&
         (c->operands[CODEBOOK] ? c->format.bits <= 8 : has_word(spec, "codebook", "none"));
}

static uint32_t secondary_count(Expander *x, const Codec *c) {
  return bundle_bits(x, c->operands[SECONDARY_SCALE]) / c->scale_formats[SECONDARY_SCALE].bits;
}

static bool has_sizes(Expander *x, const Codec *c, const Bundle *payload) {
  const Bundle *const *operands = c->operands;
  bool fits = bundle_bits(x, payload) == c->count * c->format.bits &&
              (!c->ggml || c->count % c->ggml->block == 0);
  if (operands[SCALE]) {
    uint64_t given = bundle_bits(x, operands[SCALE]) / c->scale_formats[SCALE].bits;
    fits &= given * c->group >= c->count;
  }
  if (operands[SECONDARY_SCALE]) {
    uint32_t given = secondary_count(x, c);
    fits &= c->ggml ? given == c->count / 16 : given && c->count % given == 0;
  }
  for (int i = ZERO_POINT; i <= BIAS; i++)
    fits &= !operands[i] || c->count % operands[i]->count == 0;
  return fits && (!operands[CODEBOOK] || operands[CODEBOOK]->count == 1U << c->format.bits);
}

// ---- Elements ----

// Where some bits of a code lie in the payload.
typedef struct Field {
  uint32_t start, width;
} Field;

// The low bits of an element's code and then the rest. ggml keeps the fifth bits of a block ahead
// of its nibbles, and the fifth and sixth after them, with one byte for every 32nd element.
static void locate_code(const Codec *c, uint32_t element, Field fields[2]) {
  uint32_t bits = c->format.bits;
  uint32_t run = c->ggml ? c->ggml->run : 0;
  fields[0] = (Field){element * bits, bits};
  fields[1] = (Field){0, 0};
  if (!run) return;
  uint32_t block = c->ggml->block;
  uint32_t i = element % block;
  uint32_t start = (element - i) * bits;
  uint32_t nibble = i / (2 * run) * 2 * run + i % run * 2 + i / run % 2;
  uint32_t high = bits - 4;
  uint32_t plane = i / 32 * high;
  fields[0] = (Field){start + (high == 1 ? block : 0) + 4 * nibble, 4};
  fields[1] =
      (Field){start + (high == 1 ? 0 : 4 * block) + plane / 8 * 256 + i % 32 * 8 + plane % 8, high};
}

static Value read_fields(Expander *x, const Bundle *stream, const Field fields[2]) {
  Value low = extract_bits(x, parts_of(stream), fields[0].start, fields[0].width, TYPE_I32, false);
  if (!fields[1].width) return low;
  Value high = extract_bits(x, parts_of(stream), fields[1].start, fields[1].width, TYPE_I32, false);
  return build_binary(&x->b, OP_ORI, low, build_with(&x->b, OP_SHLI, high, fields[0].width));
}

static Value read_scale(Expander *x, const Codec *c, int key, uint32_t nth) {
  Format format = c->scale_formats[key];
  return decode_number(
      x, format, read_fields(x, c->operands[key], (Field[2]){{nth * format.bits, format.bits}}));
}

// Of the 12 bytes in which ggml packs the eight scales and eight minima of a block.
static Value read_six_bits(Expander *x, const Codec *c, uint32_t element, bool is_minimum) {
  uint32_t nth = element / 32 % 8;
  uint32_t start = element / 256 * 96 + nth % 4 * 8;
  Field fields[2] = {{start + 32 * is_minimum, 6}};
  if (nth >= 4) {
    fields[1] = (Field){fields[0].start + 6, 2};
    fields[0] = (Field){start + 64 + 4 * is_minimum, 4};
  }
  return build_cast(&x->b, OP_SITOFP, TYPE_F32,
                    read_fields(x, c->operands[SECONDARY_SCALE], fields));
}

static Value as_single(Expander *x, Value part) {
  if (type_is_float(part_type(x, part))) return resize_float(x, part, TYPE_F32);
  return build_cast(&x->b, OP_SITOFP, TYPE_F32, resize_integer(x, part, TYPE_I32, true));
}

// Sets what each operand but the codebook gives an element, or 0 where there is none. The two
// scales come as one product.
static void read_terms(Expander *x, const Codec *c, uint32_t element, Value terms[OPERAND_COUNT]) {
  Builder *b = &x->b;
  for (int i = ZERO_POINT; i <= BIAS; i++) {
    const Bundle *lanes = c->operands[i];
    terms[i] = lanes ? as_single(x, lanes->parts[element * lanes->count / c->count]) : 0;
  }
  terms[SCALE] = c->operands[SCALE] ? read_scale(x, c, SCALE, element / c->group) : 0;
  if (!c->operands[SECONDARY_SCALE]) return;
  bool has_minima = c->ggml && c->scale_formats[SECONDARY_SCALE].bits == 6;
  Value second =
      has_minima ? read_six_bits(x, c, element, false)
                 : read_scale(x, c, SECONDARY_SCALE, element / (c->count / secondary_count(x, c)));
  terms[SCALE] = terms[SCALE] ? build_binary(b, OP_MULF, terms[SCALE], second) : second;
  if (!has_minima) return;
  terms[MINIMUM] = build_unary(
      b, OP_NEGF, build_binary(b, OP_MULF, terms[MINIMUM], read_six_bits(x, c, element, true)));
}

static Value apply_term(Expander *x, Op op, Value number, Value term) {
  return term ? build_binary(&x->b, op, number, term) : number;
}

static Value decode_element(Expander *x, const Codec *c, const Value terms[], Value code) {
  const Bundle *book = c->operands[CODEBOOK];
  Value number = book ? as_single(x, pick_lane(x, book->parts, book->count, 1, code))
                      : decode_number(x, c->format, code);
  number = apply_term(x, OP_MULF, apply_term(x, OP_SUBF, number, terms[ZERO_POINT]), terms[SCALE]);
  return apply_term(x, OP_ADDF, apply_term(x, OP_ADDF, number, terms[MINIMUM]), terms[BIAS]);
}

// The first of the nearest entries.
static Value search_codebook(Expander *x, const Bundle *book, Value number) {
  Builder *b = &x->b;
  Value code = build_i32(b, 0);
  Value least = build_float(b, TYPE_F32, INFINITY);
  for (uint32_t i = 0; i < book->count && spend_work(x, 1); i++) {
    Value error =
        build_unary(b, OP_ABSF, build_binary(b, OP_SUBF, number, as_single(x, book->parts[i])));
    Value is_nearer = build_cmpf(b, FCMP_OLT, error, least);
    least = build_select(b, is_nearer, error, least);
    code = build_select(b, is_nearer, build_i32(b, i), code);
  }
  return code;
}

static Value encode_element(Expander *x, const Codec *c, const Value terms[], Value number) {
  Builder *b = &x->b;
  Value zero = build_zero(b, TYPE_F32);
  number = apply_term(x, OP_SUBF, apply_term(x, OP_SUBF, number, terms[BIAS]), terms[MINIMUM]);
  if (terms[SCALE]) {
    number = build_binary(b, OP_DIVF, number, terms[SCALE]);
    number = build_select(b, build_cmpf(b, FCMP_OEQ, terms[SCALE], zero), zero, number);
  }
  number = apply_term(x, OP_ADDF, number, terms[ZERO_POINT]);
  const Bundle *book = c->operands[CODEBOOK];
  return book ? search_codebook(x, book, number) : encode_number(x, c->format, number);
}

// Adds the low bits of `code` to a stream of i32 words, in which 0 stands for one without any yet.
static void write_field(Expander *x, Value *words, Field field, Value code) {
  Builder *b = &x->b;
  code = build_with(b, OP_ANDI, code, (INT64_C(1) << field.width) - 1);
  for (uint32_t at = field.start; at < field.start + field.width; at = (at | 31) + 1) {
    Value piece = at == field.start ? build_with(b, OP_SHLI, code, at % 32)
                                    : build_with(b, OP_SHRUI, code, at - field.start);
    words[at / 32] = words[at / 32] ? build_binary(b, OP_ORI, words[at / 32], piece) : piece;
  }
}

static void convert_elements(Expander *x, const Step *s, const Codec *c, bool encodes) {
  Bundle *result = s->out[0];
  Type element = lane_type(x, result);
  uint32_t word_count = (c->count * c->format.bits + 31) / 32;
  Value *words = NEW_ARRAY(x, Value, word_count);
  Value terms[OPERAND_COUNT];
  for (uint32_t i = 0; i < c->count && spend_work(x, 16); i++) {
    Field fields[2];
    locate_code(c, i, fields);
    read_terms(x, c, i, terms);
    if (!encodes) {
      result->parts[i] =
          resize_float(x, decode_element(x, c, terms, read_fields(x, s->in[0], fields)), element);
      continue;
    }
    Value code = encode_element(x, c, terms, as_single(x, s->in[0]->parts[i]));
    write_field(x, words, fields[0], code);
    if (fields[1].width) write_field(x, words, fields[1], build_with(&x->b, OP_SHRUI, code, 4));
  }
  uint32_t bits = type_bits(element);
  for (uint32_t i = 0; encodes && i < result->count && !x->stopped; i++) {
    Value lane =
        extract_bits(x, (Values){words, word_count}, i * bits, bits, integer_type(bits), false);
    result->parts[i] = build_cast(&x->b, OP_BITCAST, element, lane);
  }
}

void expand_codec(Expander *x, const Step *s) {
  const Attr *spec = s->in[1]->spec;
  bool encodes = s->inst->op == OP_VECTOR_ENCODE;
  const Bundle *numbers = encodes ? s->in[0] : s->out[0];
  Codec c = {.count = numbers->count};
  if (!read_operands(x, s->inst, &c) || !read_schema(spec, &c) ||
      !type_is_float(bundle_element(x, numbers)) ||
      (encodes && (c.format.reading == E8M0 || !has_word(spec, "rounding", "none nearest_even")))) {
    report_unsupported(x, s->inst, " with this schema and these operands");
  } else if (!has_sizes(x, &c, encodes ? s->out[0] : s->in[0])) {
    expand_error(x, "TYPE/SCHEMA",
                 "the payload and the other operands do not hold %u elements of #%s", c.count,
                 spec->text);
  } else {
    convert_elements(x, s, &c, encodes);
  }
}
