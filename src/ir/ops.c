// ops.c: what the op table says of each op.
#include "ir/ops.h"

#include <stddef.h>

// One run of text and small offsets into it weigh much less than a table of pointers.
static const struct Spellings {
  char NONE[1];
#define OP(id, spelling, form, traits) char id##_TEXT[sizeof(spelling)];
#include "ir/core_ops.def"
#include "ir/source_ops.def"
#undef OP
} spellings = {
    "",
#define OP(id, spelling, form, traits) spelling,
#include "ir/core_ops.def"
#include "ir/source_ops.def"
#undef OP
};

static const uint16_t starts[OP_COUNT] = {
#define OP(id, spelling, form, traits) [OP_##id] = offsetof(struct Spellings, id##_TEXT),
#include "ir/core_ops.def"
#include "ir/source_ops.def"
#undef OP
};

static const uint16_t trait_bits[OP_COUNT] = {
#define OP(id, spelling, form, traits) [OP_##id] = (traits),
#include "ir/core_ops.def"
#include "ir/source_ops.def"
#undef OP
};

const char *op_spelling(Op op) { return (const char *)&spellings + starts[op]; }
uint32_t op_traits(Op op) { return trait_bits[op]; }
