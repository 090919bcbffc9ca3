// private_memory.c: gives each invocation its own part of one allocation, and moves all
// allocations to the top of the body.
#include "ir/rewrite.h"
#include "vectorize/vectorize.h"

enum { SLOT_ALIGNMENT = 16 };

// Each use of a private allocation may rule out the layouts before it.
typedef enum Layout {
  INTERLEAVED,  // word by word, so that the same word of neighbouring invocations is one vector
  SIDE_BY_SIDE,
  SLICED,  // side by side, and passed around as a buffer of its own
} Layout;

typedef struct Spreader {
  Rewriter r;
  uint32_t invocations;
  Layout *layouts;
  LIST(const Inst *) allocations;
} Spreader;

static bool is_access(const Inst *inst) { return op_has(inst->op, READS | WRITES); }

static void survey(void *spreader, const Inst *inst) {
  Spreader *s = spreader;
  const Def *def = s->r.from;
  if (inst->op == OP_ALLOCATE) list_push(&s->r.b.scratch, s->allocations, inst);
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    Layout needed = SLICED;
    if (i == 0 && is_access(inst)) {
      bool is_word = access_bytes(def, inst) == WORD && facts_of(def, inst->operands[1]).zeros >= 2;
      needed = is_word ? INTERLEAVED : SIDE_BY_SIDE;
    }
    Layout *layout = &s->layouts[inst->operands[i]];
    if (needed > *layout) *layout = needed;
  }
}

static bool is_spread(const Spreader *s, const Inst *allocation) {
  return allocation && allocation->kind == SPACE_PRIVATE && s->invocations > 1;
}

static uint32_t slot_bytes(const Inst *allocation) {
  return (uint32_t)(allocation->immediate + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
}

static Value own_slot(Builder *b, const Inst *allocation) {
  return build_with(b, OP_MULI, build_flat_id(b), slot_bytes(allocation));
}

static void allocate(Spreader *s, const Inst *allocation) {
  Builder *b = &s->r.b;
  uint32_t bytes = (uint32_t)allocation->immediate;
  bool spread = is_spread(s, allocation);
  Value buffer =
      build_allocate(b, SPACE_WORKGROUP, spread ? slot_bytes(allocation) * s->invocations : bytes);
  if (spread && s->layouts[allocation->results[0]] == SLICED) {
    buffer = build(b, LIKE(OP_SLICE), TYPE_BUFFER,
                   VALUES(buffer, own_slot(b, allocation), build_i32(b, bytes)));
  }
  rewrite_result(&s->r, allocation, buffer);
}

static bool visit(Rewriter *r, const Inst *inst) {
  Spreader *s = (Spreader *)r;
  if (!is_access(inst)) return inst->op == OP_ALLOCATE;
  const Inst *allocation = match_op(r->from, inst->operands[0], OP_ALLOCATE);
  Layout layout = s->layouts[inst->operands[0]];
  if (!is_spread(s, allocation) || layout == SLICED) return false;

  Builder *b = &r->b;
  Value *operands = rewrite_operand_array(r, inst);
  if (layout == INTERLEAVED) operands[1] = build_with(b, OP_MULI, operands[1], s->invocations);
  Value own = layout == INTERLEAVED ? build_with(b, OP_MULI, build_flat_id(b), WORD)
                                    : own_slot(b, allocation);
  operands[1] = build_binary(b, OP_ADDI, operands[1], own);
  rewrite_as(r, inst, inst, (Values){operands, inst->operand_count});
  return true;
}

Def *spread_private_memory(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_op(def->root, OP_ALLOCATE)) return NULL;
  Spreader s = {.r.visit = visit, .invocations = invocation_count(def)};
  rewrite_start(&s.r, def);
  s.layouts = per_value(&s.r, Layout);
  each_inst(def->root, survey, &s);
  for (uint32_t i = 0; i < s.allocations.count; i++) allocate(&s, s.allocations.at[i]);
  return rewrite_finish(&s.r);
}
