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

static bool visit(Rewriter *r, const Inst *inst) {
  Method method = methods[inst->op];
  if (!method.formula || (r->profile->device && !gpus_lack(r->from, inst))) return false;
  Type type = type_of(r->from, inst->results[0]);
  if (r->profile->is_native && inst->op == OP_FMAF) return false;
  if (r->profile->device && type == TYPE_F32) {
    const Value *x = rewrite_values(r, operands_of(inst)).at;
    Value result = build_gpu_math(&r->b, inst->op, x, inst->flags);
    if (!result) result = method.formula(&r->b, x, inst->flags | ON_GPU);
    rewrite_bind(r, results_of(inst), VALUES(result));
    return true;
  }
  Value x[3] = {0};
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    x[i] =
        build_cast(&r->b, OP_EXTF, method.needs_f64 ? TYPE_F64 : type, r->map[inst->operands[i]]);
  }
  Value result = method.formula(&r->b, x, inst->flags);
  r->map[inst->results[0]] = build_cast(&r->b, OP_FPTRUNC, type, result);
  return true;
}

Def *lower_math(const Def *def, const Profile *profile) {
  if (!any_inst(def, profile->device ? gpus_lack : has_formula)) return NULL;
  return rewrite_with(def, profile, visit);
}
