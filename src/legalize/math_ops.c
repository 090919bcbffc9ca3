// math_ops.c: replaces each math op by its formula.
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "math/formulas.h"

typedef struct Method {
  Formula *formula;
  bool needs_f64;  // an f32 is widened, and the result rounded
} Method;

static const Method methods[OP_CORE_END] = {
    [OP_REMF] = {build_rem, false},     [OP_FMAF] = {build_fma, false},
    [OP_RSQRTF] = {build_rsqrt, false}, [OP_CBRTF] = {build_cbrt, false},
    [OP_EXPF] = {build_exp, false},     [OP_EXP2F] = {build_exp2, false},
    [OP_EXPM1F] = {build_expm1, false}, [OP_LOGF] = {build_log, false},
    [OP_LOG2F] = {build_log2, false},   [OP_LOG10F] = {build_log10, true},
    [OP_LOG1PF] = {build_log1p, false}, [OP_POWF] = {build_pow, false},
    [OP_SINF] = {build_sin, false},     [OP_COSF] = {build_cos, false},
    [OP_TANF] = {build_tan, true},      [OP_ASINF] = {build_asin, false},
    [OP_ACOSF] = {build_acos, false},   [OP_ATANF] = {build_atan, false},
    [OP_ATAN2F] = {build_atan2, false}, [OP_SINHF] = {build_sinh, false},
    [OP_COSHF] = {build_cosh, false},   [OP_TANHF] = {build_tanh, false},
    [OP_ASINHF] = {build_asinh, false}, [OP_ACOSHF] = {build_acosh, false},
    [OP_ATANHF] = {build_atanh, false}, [OP_ERFF] = {build_erf, false},
    [OP_ERFCF] = {build_erfc, true},
};

static bool has_formula(const Def *def, const Inst *inst) {
  (void)def;
  return methods[inst->op].formula != NULL;
}

static bool gpus_lack(const Def *def, const Inst *inst) {
  switch (inst->op) {
    case OP_FMAF: return false;
    case OP_RSQRTF:
    case OP_EXPF:
    case OP_EXP2F:
    case OP_SINF:
    case OP_COSF: return type_of(def, inst->results[0]) != TYPE_F32;
    default: return has_formula(def, inst);
  }
}

static Value lower(Rewriter *r, const Inst *inst, Values operands) {
  Builder *b = &r->b;
  Method method = methods[inst->op];
  Type type = type_of(b->def, operands.at[0]);
  if (r->profile->is_native && inst->op == OP_FMAF) return 0;
  if (r->profile->device && type == TYPE_F32) {
    Value result = build_gpu_math(b, inst->op, operands.at, inst->flags);
    return result ? result : method.formula(b, operands.at, inst->flags | ON_GPU);
  }
  Value x[3] = {0};
  for (uint32_t i = 0; i < operands.count; i++)
    x[i] = build_cast(b, OP_EXTF, method.needs_f64 ? TYPE_F64 : type, operands.at[i]);
  return build_cast(b, OP_FPTRUNC, type, method.formula(b, x, inst->flags));
}

Def *lower_math(const Def *def, const Profile *profile) {
  return replace_ops(def, profile, profile->device ? gpus_lack : has_formula, lower);
}
