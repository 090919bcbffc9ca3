// eval_test.c: ir/eval.h against C's own arithmetic, a search of each narrow float, and edge cases.
#include "ir/eval.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "random.h"

typedef struct Case {
  Op op;
  Type from, to;
  uint32_t kind;
  int64_t operands[3], expected;
} Case;

// Gives the number of failures, as all checks here do.
static int check(Case c) {
  int64_t actual = eval_op(c.op, c.kind, c.from, c.to, c.operands);
  if (actual == c.expected) return 0;
  printf("%s %s to %s of %#" PRIx64 ", %#" PRIx64 " is %#" PRIx64 ", not %#" PRIx64 "\n",
         op_spelling(c.op), type_name(c.from), type_name(c.to), c.operands[0], c.operands[1],
         actual, c.expected);
  return 1;
}

#define CONVERT(op, from, to, expected, ...) \
  { OP_##op, TYPE_##from, TYPE_##to, 0, {__VA_ARGS__}, expected }
#define SAME(op, type, expected, ...) CONVERT(op, type, type, expected, __VA_ARGS__)
#define COMPARE(op, kind, type, expected, x, y) \
  { OP_##op, TYPE_##type, TYPE_I1, kind, {x, y}, expected }

static const Case EDGES[] = {
    SAME(ADDI, I64, INT64_MIN, INT64_MAX, 1),
    SAME(MULI, I16, -32768, 256, 128),
    SAME(SHLI, I8, -128, 1, 15),
    SAME(SHRUI, I16, 1, -1, 15),
    SAME(SHRSI, I64, -1, INT64_MIN, 63),
    SAME(DIVSI, I64, INT64_MIN, INT64_MIN, -1),
    SAME(DIVSI, I8, -128, -128, -1),
    SAME(DIVSI, I32, -7, -7, 0),
    SAME(DIVUI, I8, 127, -1, 2),
    SAME(DIVUI, I16, -7, -7, 0),
    SAME(REMSI, I64, 0, INT64_MIN, -1),
    SAME(REMSI, I32, -1, -7, 3),
    SAME(REMUI, I8, 5, -1, 10),
    SAME(REMUI, I32, 0, 5, 0),
    SAME(MULHUI, I32, -2, -1, -1),
    SAME(MINUI, I8, 3, -1, 3),
    SAME(CTLZI, I16, 16, 0),
    SAME(CTLZI, I8, 0, -1),
    SAME(CTTZI, I64, 64, 0),
    SAME(CTTZI, I8, 7, -128),
    SAME(CTPOPI, I16, 16, -1),
    SAME(XORI, I1, 1, 0, 1),
    COMPARE(CMPI, CMP_SLT, I8, 1, -1, 0),
    COMPARE(CMPI, CMP_ULT, I8, 0, -1, 0),
    COMPARE(CMPI, CMP_UGE, I64, 1, INT64_MIN, INT64_MAX),
    COMPARE(CMPF, FCMP_OEQ, F16, 1, 0x8000, 0),
    COMPARE(CMPF, FCMP_ONE, F16, 0, 0x7E00, 0),
    COMPARE(CMPF, FCMP_UNE, F8E4M3, 1, 0xFF, 0xFF),
    SAME(MINIMUMF, F16, 0x8000, 0, 0x8000),
    SAME(MAXIMUMF, F16, 0, 0x8000, 0),
    SAME(MAXIMUMF, F16, 0x7E00, 0x3C00, 0xFE01),
    SAME(MINNUMF, F16, 0, 0, 0x8000),
    SAME(MAXNUMF, F16, 0xBC00, 0x7E00, 0xBC00),
    SAME(NEGF, F16, 0xFE01, 0x7E01),
    SAME(COPYSIGNF, F64, INT64_MIN + 1, 1, -1),
    SAME(ROUNDEVENF, F16, 0x4000, 0x4100),
    SAME(CEILF, F16, 0x8000, 0xB800),
    SAME(DIVF, F8E4M3, 0xFE, 0xB8, 0),
    // Each square lies halfway between two numbers of its type. The addend is
    // too small for f64 to keep, yet decides the tie.
    SAME(FMAF, BF16, 0x3F91, 0x3F88, 0x3F88, 1),
    SAME(FMAF, BF16, 0x3F90, 0x3F88, 0x3F88, 0x8001),
    SAME(FMAF, F32, 0x3F801001, 0x3F800800, 0x3F800800, 1),
    SAME(FMAF, F32, 0x3F801000, 0x3F800800, 0x3F800800, 0),
    SAME(FMAF, F64, INT64_MIN, INT64_MIN + 1, INT64_C(0x3FE0000000000000), 0),
    CONVERT(EXTUI, I8, I64, 255, -1),
    CONVERT(TRUNCI, I64, I8, -1, 0x1FF),
    CONVERT(BITCAST, I16, F16, 0xFFFF, -1),
    CONVERT(BITCAST, F32, I32, INT32_MIN, 0x80000000),
    CONVERT(FPTRUNC, F32, F16, 0x7E00, 0x7FC00000),
    CONVERT(FPTRUNC, F32, F16, 0x7C00, 0x477FF000),
    CONVERT(FPTRUNC, F32, F16, 0x7BFF, 0x477FEFFF),
    CONVERT(FPTRUNC, F32, F8E4M3, 0x7E, 0x7F800000),
    CONVERT(FPTRUNC, F32, F8E5M2, 0xFC, 0xFF7FFFFF),
    CONVERT(EXTF, F8E4M3, F32, 0x43E00000, 0x7E),
    CONVERT(EXTF, F16, F32, 0x33800000, 1),
    CONVERT(EXTF, BF16, F32, 0xFF800000, 0xFF80),
    CONVERT(SITOFP, I64, BF16, 0x5E81, (INT64_C(1) << 62) + (INT64_C(1) << 54) + 1),
    CONVERT(SITOFP, I64, F32, 0x5E800001, (INT64_C(1) << 62) + (INT64_C(1) << 38) + 1),
    CONVERT(UITOFP, I8, F16, 0x5BF8, -1),
    CONVERT(FPTOSI, F32, I8, -128, 0xC3FA0000),
    CONVERT(FPTOSI, F32, I64, INT64_MAX, 0x5F000000),
    CONVERT(FPTOSI, F32, I32, 0, 0x7FC00000),
    CONVERT(FPTOUI, F32, I16, -1, 0x7F800000),
    CONVERT(FPTOUI, F32, I32, 0, 0xBF800000),
    CONVERT(FPTOUI, F32, I64, INT64_MIN, 0x5F000000),
};

static int64_t bits_of(float real) {
  uint32_t word;
  memcpy(&word, &real, sizeof word);
  return isnan(real) ? 0x7FC00000 : word;
}

// Half of them are of similar size, so that sums cancel and round.
static float random_float(uint64_t *state) {
  uint64_t bits = next_random(state);
  uint32_t word = bits >> 63 ? (uint32_t)bits : ((uint32_t)bits & 0x83FFFFFF) | 0x3C000000;
  float real;
  memcpy(&real, &word, sizeof real);
  return real;
}

static int check_against_c(uint64_t *state) {
  float x = random_float(state);
  float y = random_float(state);
  float z = random_float(state);
  int64_t wide = (int64_t)next_random(state);
  wide >>= next_random(state) % 48;
  const Case cases[] = {
      SAME(ADDF, F32, bits_of(x + y), bits_of(x), bits_of(y)),
      SAME(SUBF, F32, bits_of(x - y), bits_of(x), bits_of(y)),
      SAME(MULF, F32, bits_of(x * y), bits_of(x), bits_of(y)),
      SAME(DIVF, F32, bits_of(x / y), bits_of(x), bits_of(y)),
      SAME(REMF, F32, bits_of(fmodf(x, y)), bits_of(x), bits_of(y)),
      SAME(SQRTF, F32, bits_of(sqrtf(x)), bits_of(x)),
      SAME(FMAF, F32, bits_of(fmaf(x, y, z)), bits_of(x), bits_of(y), bits_of(z)),
      SAME(FMAF, F32, bits_of(fmaf(x, y, -x * y)), bits_of(x), bits_of(y), bits_of(-x * y)),
      CONVERT(SITOFP, I64, F32, bits_of((float)wide), wide),
      CONVERT(UITOFP, I64, F32, bits_of((float)(uint64_t)wide), wide),
  };
  int failures = 0;
  for (size_t i = 0; i < COUNT_OF(cases); i++) failures += check(cases[i]);
  return failures;
}

// Each number keeps its bits, and just around each midpoint the nearer or the even neighbour wins.
static int check_rounding(Type type, int64_t largest) {
  int64_t sign = INT64_C(1) << (type_bits(type) - 1);
  int failures = 0;
  for (int64_t bits = 0; bits < largest; bits++) {
    double low = bits_to_double(type, bits);
    double middle = (low + bits_to_double(type, bits + 1)) / 2;
    failures += bits_from_double(type, low) != bits;
    failures += bits_from_double(type, -low) != (bits | sign);
    failures += bits_from_double(type, nextafter(middle, 0)) != bits;
    failures += bits_from_double(type, middle) != bits + (bits & 1);
    failures += bits_from_double(type, nextafter(middle, INFINITY)) != bits + 1;
  }
  if (failures) printf("%s is rounded wrongly in %d cases\n", type_name(type), failures);
  return failures;
}

int main(void) {
  int failures = check_rounding(TYPE_F8E4M3, 0x7E) + check_rounding(TYPE_F8E5M2, 0x7B) +
                 check_rounding(TYPE_F16, 0x7BFF) + check_rounding(TYPE_BF16, 0x7F7F);
  for (size_t i = 0; i < COUNT_OF(EDGES); i++) failures += check(EDGES[i]);
  uint64_t state = 1;
  for (int i = 0; i < 50000 && failures == 0; i++) failures += check_against_c(&state);
  return failures != 0;
}
