// small_floats.c: converts f16, bf16 and the 8-bit floats to and from f32.
#include "math/small_floats.h"

#include "ir/eval.h"
#include "math/reals.h"

enum { F32_FRACTION = 23, F32_BIAS = 127, F32_EXPONENT_MASK = 0x7F800000 };

typedef struct Format {
  int fraction, bias;
  int nan;
  float overflow;  // what larger values become; it encodes as infinity where there is one
  float special;   // the least infinity or NaN, read as if it were a number
} Format;

// bf16 is the top half of an f32, and needs no entry.
APART static Format format_of(Type type) {
  if (type == TYPE_F8E4M3) return (Format){3, 7, 0x7F, 448, 480};
  if (type == TYPE_F8E5M2) return (Format){2, 15, 0x7E, 65536, 65536};
  return (Format){10, 15, 0x7E00, 65536, 65536};
}

static int64_t f32_bits(double real) { return bits_from_double(TYPE_F32, real); }

bool is_sign_extended(const Builder *b, Value x, uint32_t width) {
  Facts facts = facts_of(b->def, x);
  int64_t limit = INT64_C(1) << (width - 1);
  return facts.min >= -limit && facts.max < limit;
}

// With its fields moved to where f32 has them, a value is only off by the difference of the
// biases, even if it is subnormal.
Value decode_float(Builder *b, Type type, Value bits) {
  if (type == TYPE_BF16) return from_bits(b, TYPE_F32, build_with(b, OP_SHLI, bits, 16));
  Format format = format_of(type);
  uint32_t width = type_bits(type);
  int shift = F32_FRACTION - format.fraction;
  Value moved =
      is_sign_extended(b, bits, width)
          ? build_with(b, OP_SHLI, bits, shift)
          : build_with(b, OP_SHRSI, build_with(b, OP_SHLI, bits, 32 - width), 32 - width - shift);
  Value fields = build_with(b, OP_ANDI, moved, INT32_MIN + (INT64_C(1) << (width - 1 + shift)) - 1);
  Value number = times(b, from_bits(b, TYPE_F32, fields), ldexp(1, F32_BIAS - format.bias));
  Value is_special = compare(b, magnitude(b, number), FCMP_OGE, format.special);
  Value patch = build_select(b, is_special, build_i32(b, F32_EXPONENT_MASK), build_i32(b, 0));
  return from_bits(b, TYPE_F32, build_binary(b, OP_ORI, bits_of(b, number), patch));
}

Value decode_float_by_half(Builder *b, Type type, Value bits) {
  if (type == TYPE_BF16) return decode_float(b, type, bits);
  if (type != TYPE_F8E4M3) {
    bits = build_with(b, OP_SHLI, bits, 16 - type_bits(type));
    return build_cast(b, OP_HALF_FROM_BITS, TYPE_F32, bits);
  }
  Value size = build_with(b, OP_ANDI, bits, 0x7F);
  Value sign = build_with(b, OP_SHLI, build_with(b, OP_ANDI, bits, 0x80), 8);
  Value half = build_binary(b, OP_ORI, sign, build_with(b, OP_SHLI, size, 7));
  Value number = times(b, build_cast(b, OP_HALF_FROM_BITS, TYPE_F32, half), 256);
  return replace_if(b, build_cmpi_with(b, CMP_EQ, size, 0x7F), NAN, number);
}

static Value encode_bf16(Builder *b, Value x) {
  Value bits = bits_of(b, x);
  Value is_odd = build_with(b, OP_ANDI, build_with(b, OP_SHRUI, bits, 16), 1);
  Value raised = build_with(b, OP_ADDI, build_binary(b, OP_ADDI, bits, is_odd), 0x7FFF);
  Value code = build_with(b, OP_SHRUI, raised, 16);
  return build_select(b, build_cmpf(b, FCMP_UNE, x, x), build_i32(b, 0x7FC0), code);
}

// The bits of the power of two at or below the value, but no less than the least normal one.
static Value binade_of(Builder *b, Format format, Value bits) {
  Value field = build_with(b, OP_ANDI, bits, F32_EXPONENT_MASK);
  return build_with(b, OP_MAXSI, field, f32_bits(ldexp(1, 1 - format.bias)));
}

// Adding a power of two so large that its last bit is worth the format's last bit does the
// rounding, and leaves the significand in the low bits of the sum.
Value encode_float(Builder *b, Type type, Value x) {
  if (type == TYPE_BF16) return encode_bf16(b, x);
  Format format = format_of(type);
  int64_t shift = F32_FRACTION - format.fraction;
  Value size = build_with(b, OP_MINSI, bits_of(b, magnitude(b, x)), f32_bits(format.overflow));
  Value binade = binade_of(b, format, size);
  Value shifter = build_with(b, OP_ADDI, binade, shift << F32_FRACTION);
  Value limited = from_bits(b, TYPE_F32, size);
  Value sum = add(b, limited, from_bits(b, TYPE_F32, shifter));
  Value significand = build_binary(b, OP_SUBI, bits_of(b, sum), shifter);
  Value field = build_with(b, OP_SUBI, binade, f32_bits(ldexp(1, 1 - format.bias)));
  Value code = build_binary(b, OP_ADDI, build_with(b, OP_SHRUI, field, shift), significand);
  Value sign = build_with(b, OP_ANDI, bits_of(b, x), INT32_MIN);
  code = build_binary(b, OP_ORI, code, build_with(b, OP_SHRUI, sign, 32 - type_bits(type)));
  return build_select(b, build_cmpf(b, FCMP_UNE, x, x), build_i32(b, format.nan), code);
}

Value round_float(Builder *b, Type type, Value x) {
  if (type != TYPE_F16) return decode_float(b, type, encode_float(b, type, x));
  Format format = format_of(type);
  Value binade = binade_of(b, format, bits_of(b, x));
  binade = build_with(b, OP_MINSI, binade, f32_bits(format.overflow));
  // Half as much again keeps the sum in one binade for either sign of x.
  Value shifter =
      times(b, from_bits(b, TYPE_F32, binade), ldexp(1.5, F32_FRACTION - format.fraction));
  Value rounded = sub(b, add(b, x, shifter), shifter);
  // What overflows the format overflows f32 here.
  double headroom = ldexp(1, F32_BIAS - format.bias);
  Value limited = times(b, times(b, rounded, headroom), 1 / headroom);
  Value sign = build_with(b, OP_ANDI, bits_of(b, x), INT32_MIN);
  return from_bits(b, TYPE_F32, build_binary(b, OP_ORI, bits_of(b, limited), sign));
}
