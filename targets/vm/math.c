// math.c: the interpreter's MATH ops, which are computed in f64 and rounded to their type.
#include "ir/eval.h"
#include "vm/machine.h"

void step_math(const Machine *m, const Inst *inst, const Active *active) {
  Type type = type_of(m->plan->def, inst->results[0]);
  const int64_t *x = column(m, inst->operands[0]);
  const int64_t *y = column(m, inst->operands[inst->operand_count - 1]);
  int64_t *result = column(m, inst->results[0]);
  EACH_ACTIVE(id, active) {
    double real = eval_math(inst->op, bits_to_double(type, x[id]), bits_to_double(type, y[id]));
    result[id] = bits_from_double(type, real);
  }
}
