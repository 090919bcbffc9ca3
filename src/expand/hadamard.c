// hadamard.c: vector.transform, whose one kind is the Hadamard transform along the last axis.
#include <math.h>

#include "expand/encoding.h"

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
  if (!attr_is(spec->items, "normalization", "orthonormal")) return;
  for (uint32_t i = 0; i < count; i++) {
    Value scale = build_float(&x->b, shape->element, 1 / sqrt(size));
    lanes[i] = build_binary(&x->b, OP_MULF, lanes[i], scale);
  }
}
