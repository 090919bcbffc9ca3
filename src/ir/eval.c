// eval.c: the value of each lanewise core op.
//
// Floats are computed in f64 and then narrowed. That rounds twice, but harmlessly for add,
// subtract, multiply, divide and square root, since f64 has over twice the digits of any other
// type. Where it would do harm, the first rounding is to odd.
#include "ir/eval.h"

#include <math.h>
#include <string.h>

#include "base/bits.h"

// ---- Bits ----

static inline int64_t extend(uint64_t bits, uint32_t width) {
  return (int64_t)(bits << (64 - width)) >> (64 - width);
}

static inline uint64_t mask_of(uint32_t width) { return UINT64_MAX >> (64 - width); }

int64_t bits_wrap(Type type, int64_t bits) {
  if (!type_is_scalar(type)) return bits;
  if (type == TYPE_I1 || type_is_float(type)) return (int64_t)bits_unsigned(type, bits);
  return extend((uint64_t)bits, type_bits(type));
}

uint64_t bits_unsigned(Type type, int64_t bits) {
  return (uint64_t)bits & mask_of(type_bits(type));
}

static inline double f64_of(uint64_t bits) {
  double real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

static inline uint64_t bits_of_f64(double real) {
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  return bits;
}

static double power_of_two(int exponent) { return f64_of((uint64_t)(exponent + 1023) << 52); }

// The floats that C lacks. `top` is infinity, or in f8E4M3, which saturates, the largest number.
typedef struct NarrowFloat {
  int fraction_bits, least_exponent;
  uint32_t sign, top, nan;
} NarrowFloat;

static const NarrowFloat *narrow_float(Type type) {
  static const NarrowFloat formats[] = {
      {3, -6, 0x80, 0x7E, 0x7F},          // f8E4M3
      {2, -14, 0x80, 0x7C, 0x7E},         // f8E5M2
      {10, -14, 0x8000, 0x7C00, 0x7E00},  // f16
      {7, -126, 0x8000, 0x7F80, 0x7FC0},  // bf16
  };
  return &formats[type - TYPE_F8E4M3];
}

static double decode_narrow(Type type, int64_t bits) {
  const NarrowFloat *format = narrow_float(type);
  uint32_t magnitude = (uint32_t)bits & (format->sign - 1);
  if (magnitude > format->top) return NAN;
  // Subnormals have the spacing of the lowest binade.
  uint32_t binade = magnitude >> format->fraction_bits;
  if (binade > 0) binade--;
  double real = (magnitude - (binade << format->fraction_bits)) *
                power_of_two((int)binade + format->least_exponent - format->fraction_bits);
  if (magnitude == format->top && type != TYPE_F8E4M3) real = INFINITY;
  return (bits & format->sign) ? -real : real;
}

static int64_t encode_narrow(Type type, double real) {
  const NarrowFloat *format = narrow_float(type);
  if (isnan(real)) return format->nan;
  double size = fabs(real) < 0x1p200 ? fabs(real) : 0x1p200;
  int exponent = (int)(bits_of_f64(size) >> 52) - 1023;
  if (exponent < format->least_exponent) exponent = format->least_exponent;
  // The leading one, and any carry out of the fraction, add themselves to the exponent field.
  uint32_t magnitude = ((uint32_t)(exponent - format->least_exponent) << format->fraction_bits) +
                       (uint32_t)rint(size * power_of_two(format->fraction_bits - exponent));
  if (magnitude > format->top) magnitude = format->top;
  return signbit(real) ? magnitude | format->sign : magnitude;
}

static inline double decode(Type type, int64_t bits) {
  if (type != TYPE_F32)
    return type == TYPE_F64 ? f64_of((uint64_t)bits) : decode_narrow(type, bits);
  uint32_t word = (uint32_t)bits;
  float real;
  memcpy(&real, &word, sizeof real);
  return real;
}

static inline int64_t encode(Type type, double real) {
  if (type == TYPE_F32) {
    float narrowed = (float)real;
    uint32_t word;
    memcpy(&word, &narrowed, sizeof word);
    return isnan(real) ? 0x7FC00000 : word;
  }
  if (type != TYPE_F64) return encode_narrow(type, real);
  return isnan(real) ? INT64_C(0x7FF8000000000000) : (int64_t)bits_of_f64(real);
}

double bits_to_double(Type type, int64_t bits) { return decode(type, bits); }
int64_t bits_from_double(Type type, double real) { return encode(type, real); }

// ---- One lane ----

static int64_t divide_signed(int64_t x, int64_t y) {
  if (y == -1) return (int64_t)(0 - (uint64_t)x);
  return y == 0 ? x : x / y;
}

static uint32_t count_ones(uint64_t bits) {
  uint32_t count = 0;
  for (; bits != 0; bits &= bits - 1) count++;
  return count;
}

#define OUTCOME(x, y) \
  ((x) == (y) ? ORDER_EQUAL : (x) > (y) ? ORDER_GREATER : (x) < (y) ? ORDER_LESS : ORDER_NONE)

static inline double fused_multiply_add(Type type, double x, double y, double z) {
  // Some libraries add a zero to the rounded product, and so lose the sign of one that underflows.
  if (type == TYPE_F64) return z == 0 && x != 0 && y != 0 ? x * y : fma(x, y, z);
  double product = x * y;  // exact
  double sum = product + z;
  double part = sum - product;
  double error = (product - (sum - part)) + (z - part);
  if (error == 0 || !isfinite(sum)) return sum;
  uint64_t toward_zero = bits_of_f64(sum) - ((error < 0) != (sum < 0));
  return f64_of(toward_zero | 1);
}

// -0 is below +0, and a NaN wins.
static double minimum(double x, double y) {
  if (x == y) return signbit(x) ? x : y;
  return isnan(x) || x < y ? x : y;
}

static inline double from_unsigned(Type to, uint64_t x) {
  if (to != TYPE_F64 && x >> 53 != 0 && (x & 0x7FF) != 0) x = (x & ~UINT64_C(0x7FF)) | 0x800;
  return (double)x;
}

static inline double from_signed(Type to, int64_t x) {
  return x < 0 ? -from_unsigned(to, 0 - (uint64_t)x) : from_unsigned(to, (uint64_t)x);
}

static uint64_t to_unsigned(double x, uint32_t width) {
  if (x >= power_of_two((int)width)) return mask_of(width);
  return x > 0 ? (uint64_t)x : 0;
}

static uint64_t to_signed(double x, uint32_t width) {
  if (x <= -power_of_two((int)width - 1)) return ~mask_of(width - 1);
  return x < 0 ? 0 - (uint64_t)-x : to_unsigned(x, width - 1);
}

// ---- Many lanes ----

typedef struct Lanes {
  uint32_t kind, count;
  Type from, to;
  const int64_t *x, *y, *z;
  int64_t *results;
} Lanes;

// Each case below is one loop, whose expression reads lane `i` through these names.
#define EACH(bits)                                                       \
  for (uint32_t i = 0; i < l.count; i++) l.results[i] = (int64_t)(bits); \
  return true
#define EACH_INTEGER(bits) EACH(extend((uint64_t)(bits), width))
#define EACH_FLOAT(real) EACH(encode(l.to, real))
#define X l.x[i]
#define Y l.y[i]
#define UX ((uint64_t)X & mask)
#define UY ((uint64_t)Y & mask)
#define FX decode(l.from, X)
#define FY decode(l.from, Y)
#define COUNT (Y & (width - 1))

static bool eval_integer(Op op, Lanes l) {
  uint32_t width = type_bits(l.to);
  uint64_t mask = mask_of(type_bits(l.from));
  switch (op) {
    case OP_ADDI: EACH_INTEGER((uint64_t)X + (uint64_t)Y);
    case OP_SUBI: EACH_INTEGER((uint64_t)X - (uint64_t)Y);
    case OP_MULI: EACH_INTEGER((uint64_t)X * (uint64_t)Y);
    case OP_SHLI: EACH_INTEGER((uint64_t)X << COUNT);
    case OP_SHRSI: EACH(X >> COUNT);
    case OP_SHRUI: EACH_INTEGER(UX >> COUNT);
    case OP_DIVSI: EACH_INTEGER(divide_signed(X, Y));
    case OP_DIVUI: EACH_INTEGER(Y == 0 ? UX : UX / UY);
    case OP_REMSI: EACH(Y == 0 || Y == -1 ? 0 : X % Y);
    case OP_REMUI: EACH_INTEGER(Y == 0 ? 0 : UX % UY);
    case OP_MULHUI: EACH_INTEGER(UX * UY >> 32);
    case OP_MINSI: EACH(X < Y ? X : Y);
    case OP_MAXSI: EACH(X > Y ? X : Y);
    case OP_MINUI: EACH(UX < UY ? X : Y);
    case OP_MAXUI: EACH(UX > UY ? X : Y);
    case OP_ANDI: EACH(X & Y);
    case OP_ORI: EACH(X | Y);
    case OP_XORI: EACH(X ^ Y);
    case OP_CTLZI: EACH(width - bit_length(UX));
    case OP_CTTZI: EACH(count_ones((UX - 1) & ~UX & mask));
    case OP_CTPOPI: EACH(count_ones(UX));
    case OP_EXTUI: EACH(UX);
    case OP_EXTSI:
    case OP_TRUNCI: EACH_INTEGER(X);
    default: return false;
  }
}

static bool eval_float(Op op, Lanes l) {
  int64_t sign = (int64_t)(UINT64_C(1) << (type_bits(l.to) - 1));
  switch (op) {
    case OP_ADDF: EACH_FLOAT(FX + FY);
    case OP_SUBF: EACH_FLOAT(FX - FY);
    case OP_MULF: EACH_FLOAT(FX * FY);
    case OP_DIVF: EACH_FLOAT(FX / FY);
    case OP_REMF: EACH_FLOAT(fmod(FX, FY));
    case OP_FMAF: EACH_FLOAT(fused_multiply_add(l.to, FX, FY, decode(l.from, l.z[i])));
    case OP_MINNUMF: EACH_FLOAT(isnan(FX) || FY < FX ? FY : FX);
    case OP_MAXNUMF: EACH_FLOAT(isnan(FX) || FY > FX ? FY : FX);
    case OP_MINIMUMF: EACH_FLOAT(minimum(FX, FY));
    case OP_MAXIMUMF: EACH_FLOAT(-minimum(-FX, -FY));
    case OP_COPYSIGNF: EACH((X & ~sign) | (Y & sign));
    case OP_NEGF: EACH(X ^ sign);
    case OP_ABSF: EACH(X & ~sign);
    case OP_SQRTF: EACH_FLOAT(sqrt(FX));
    case OP_CEILF: EACH_FLOAT(ceil(FX));
    case OP_FLOORF: EACH_FLOAT(floor(FX));
    case OP_TRUNCF: EACH_FLOAT(trunc(FX));
    case OP_ROUNDEVENF: EACH_FLOAT(rint(FX));
    case OP_EXTF:
    case OP_FPTRUNC: EACH_FLOAT(FX);
    default: return false;
  }
}

// The ops that go between integers, floats and truth.
static bool eval_mixed(Op op, Lanes l) {
  uint32_t outcomes = op == OP_CMPI ? predicate_outcomes(l.kind) : l.kind;
  uint32_t width = type_bits(l.from);
  uint64_t mask = mask_of(width);
  // Flipping the sign bit turns the signed order into the unsigned one.
  uint64_t flip = l.kind < CMP_ULT ? UINT64_C(1) << (width - 1) : 0;
  switch (op) {
    case OP_CMPI: EACH((outcomes & OUTCOME(UX ^ flip, UY ^ flip)) != 0);
    case OP_CMPF: EACH((outcomes & OUTCOME(FX, FY)) != 0);
    case OP_SITOFP: EACH_FLOAT(from_signed(l.to, X));
    case OP_UITOFP: EACH_FLOAT(from_unsigned(l.to, UX));
    case OP_FPTOSI: EACH(to_signed(FX, type_bits(l.to)));
    case OP_FPTOUI: EACH(bits_wrap(l.to, (int64_t)to_unsigned(FX, type_bits(l.to))));
    case OP_BITCAST: EACH(type_is_float(l.to) ? (int64_t)UX : extend(UX, width));
    case OP_SELECT:
    case OP_VECTOR_SELECT: EACH(X ? Y : l.z[i]);
    default: return false;
  }
}

void eval_lanes(Op op, uint32_t kind, Type from, Type to, const int64_t *const operands[3],
                int64_t *results, uint32_t count) {
  Lanes l = {kind, count, from, to, operands[0], operands[1], operands[2], NULL};
  l.results = results;
  if (!eval_integer(op, l) && !eval_float(op, l)) eval_mixed(op, l);
}

int64_t eval_op(Op op, uint32_t kind, Type from, Type to, const int64_t operands[]) {
  int64_t result = 0;
  bool ternary = op == OP_FMAF || op == OP_SELECT || op == OP_VECTOR_SELECT;
  const int64_t *const lanes[3] = {operands, operands + 1, operands + (ternary ? 2 : 0)};
  eval_lanes(op, kind, from, to, lanes, &result, 1);
  return result;
}

int64_t combiner_identity(Combiner combiner, Type type) {
  uint64_t sign = UINT64_C(1) << (type_bits(type) - 1);
  switch (combiner) {
    case OP_MULI: return 1;
    case OP_ANDI:
    case OP_MINUI: return bits_wrap(type, -1);
    case OP_MINSI: return (int64_t)(sign - 1);
    case OP_MAXSI: return bits_wrap(type, (int64_t)sign);
    case OP_MULF: return encode(type, 1);
    case OP_MINNUMF:
    case OP_MINIMUMF: return encode(type, INFINITY);
    case OP_MAXNUMF:
    case OP_MAXIMUMF: return encode(type, -INFINITY);
    default: return 0;
  }
}
