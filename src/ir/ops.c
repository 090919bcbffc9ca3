// ops.c: what the op table says of each op, and what each predicate means.
#include "ir/ops.h"
#include "base/memory.h"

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

APART const char *op_spelling(Op op) { return spellings[op]; }
uint32_t op_traits(Op op) { return trait_bits[op]; }

static const struct {
  uint8_t outcomes, negated, mirrored;
} predicates[] = {
    [CMP_EQ] = {ORDER_EQUAL, CMP_NE, CMP_EQ},
    [CMP_NE] = {ORDER_LESS | ORDER_GREATER, CMP_EQ, CMP_NE},
    [CMP_SLT] = {ORDER_LESS, CMP_SGE, CMP_SGT},
    [CMP_SLE] = {ORDER_LESS | ORDER_EQUAL, CMP_SGT, CMP_SGE},
    [CMP_SGT] = {ORDER_GREATER, CMP_SLE, CMP_SLT},
    [CMP_SGE] = {ORDER_GREATER | ORDER_EQUAL, CMP_SLT, CMP_SLE},
    [CMP_ULT] = {ORDER_LESS, CMP_UGE, CMP_UGT},
    [CMP_ULE] = {ORDER_LESS | ORDER_EQUAL, CMP_UGT, CMP_UGE},
    [CMP_UGT] = {ORDER_GREATER, CMP_ULE, CMP_ULT},
    [CMP_UGE] = {ORDER_GREATER | ORDER_EQUAL, CMP_ULT, CMP_ULE},
};

uint32_t predicate_outcomes(Predicate predicate) { return predicates[predicate].outcomes; }
Predicate predicate_negated(Predicate predicate) { return predicates[predicate].negated; }
Predicate predicate_mirrored(Predicate predicate) { return predicates[predicate].mirrored; }
