// ops.c: what the op table says of each op.
#include "ir/ops.h"

static const struct {
  const char *spelling;
  uint32_t traits;
} ops[OP_COUNT] = {
#define OP(id, spelling, form, traits) [OP_##id] = {spelling, traits},
#include "ir/core_ops.def"
#include "ir/source_ops.def"
#undef OP
};

const char *op_spelling(Op op) { return ops[op].spelling; }
uint32_t op_traits(Op op) { return ops[op].traits; }
