// math.c: the interpreter's MATH ops, which are the C library's in f64, rounded to their type.
#include <math.h>

#include "ir/eval.h"
#include "vm/machine.h"

static double apply(Op op, double x, double y) {
  switch (op) {
    case OP_RSQRTF: return 1 / sqrt(x);
    case OP_CBRTF: return cbrt(x);
    case OP_EXPF: return exp(x);
    case OP_EXP2F: return exp2(x);
    case OP_EXPM1F: return expm1(x);
    case OP_LOGF: return log(x);
    case OP_LOG2F: return log2(x);
    case OP_LOG10F: return log10(x);
    case OP_LOG1PF: return log1p(x);
    case OP_POWF: return pow(x, y);
    case OP_SINF: return sin(x);
    case OP_COSF: return cos(x);
    case OP_TANF: return tan(x);
    case OP_ASINF: return asin(x);
    case OP_ACOSF: return acos(x);
    case OP_ATANF: return atan(x);
    case OP_ATAN2F: return atan2(x, y);
    case OP_SINHF: return sinh(x);
    case OP_COSHF: return cosh(x);
    case OP_TANHF: return tanh(x);
    case OP_ASINHF: return asinh(x);
    case OP_ACOSHF: return acosh(x);
    case OP_ATANHF: return atanh(x);
    case OP_ERFF: return erf(x);
    case OP_ERFCF: return erfc(x);
    default: return NAN;
  }
}

// Some libraries' pow() tells signalling NaNs from quiet ones, and Loom does not.
static double quietly(Type type, int64_t bits) {
  double real = bits_to_double(type, bits);
  return isnan(real) ? NAN : real;
}

void step_math(const Machine *m, const Inst *inst, Active active) {
  Type type = type_of(m->plan->def, inst->results[0]);
  const int64_t *x = column(m, inst->operands[0]);
  const int64_t *y = column(m, inst->operands[inst->operand_count - 1]);
  int64_t *result = column(m, inst->results[0]);
  EACH_ACTIVE(id, active) {
    result[id] =
        bits_from_double(type, apply(inst->op, quietly(type, x[id]), quietly(type, y[id])));
  }
}
