// ops.c: what the op table says of each op.
#include "ir/ops.h"

// Each is at most 39 bytes long. Padding compresses much better than pointers do.
static const char spellings[OP_COUNT][40] = {
#define OP(id, spelling, form, traits) [OP_##id] = {spelling},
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

const char *op_spelling(Op op) { return spellings[op]; }
uint32_t op_traits(Op op) { return trait_bits[op]; }
