// gpu_math.c: the math functions in f32 on a GPU, from its own exponential, logarithm and sine.
//
// Shader compilers regroup float arithmetic, so no formula here depends on a rounding error.
#include "math/formulas.h"
#include "math/polynomials.h"

static Value exponential(Builder *b, Value x) { return build_unary(b, OP_EXPF, x); }

static Value logarithm(Builder *b, Op op, Value x, uint32_t flags) {
  return handle_log_edges(b, x, build_unary(b, op, x), flags);
}

static Value exp_less_one(Builder *b, Value x) {
  Value near = small_expm1(b, x);
  Value far = plus(b, exponential(b, x), -1);
  return with_sign_of(b, if_below(b, magnitude(b, x), LN_2 / 2, near, far), x);
}

// small_log1p serves down to sqrt(1/2) - 1.
static Value log_of_one_plus(Builder *b, Value x, uint32_t flags) {
  Value near = small_log1p(b, x);
  Value far = logarithm(b, OP_LOGF, plus(b, x, 1), flags);
  return with_sign_of(b, if_below(b, magnitude(b, x), 0.29, near, far), x);
}

// From 11 on, the result is 0 in f32.
static Value error_complement(Builder *b, Value x) {
  Value size = at_most(b, magnitude(b, x), 11);
  Value u = divide(b, size, plus(b, size, 4));
  Value scaled = plus(b, mul(b, u, long_polynomial(b, ERFC_TERMS, plus(b, u, -0.375))), 1);
  Value bell = exponential(b, mul(b, size, build_unary(b, OP_NEGF, size)));
  Value tail = mul(b, bell, divide(b, scaled, plus(b, times(b, size, 2), 1)));
  Value mirrored = subtract_from(b, 2, tail);
  return if_below(b, x, 0, mirrored, tail);
}

Value build_gpu_math(Builder *b, Op op, const Value x[], uint32_t flags) {
  switch (op) {
    case OP_LOGF:
    case OP_LOG2F: return logarithm(b, op, x[0], flags);
    case OP_LOG10F: return times(b, logarithm(b, OP_LOG2F, x[0], flags), LOG10_2);
    case OP_LOG1PF: return log_of_one_plus(b, x[0], flags);
    case OP_EXPM1F: return exp_less_one(b, x[0]);
    case OP_ERFCF: return error_complement(b, x[0]);
    case OP_TANF: {
      Value sine = build_unary(b, OP_SINF, x[0]);
      return divide(b, sine, build_unary(b, OP_COSF, x[0]));
    }
    default: return 0;
  }
}
