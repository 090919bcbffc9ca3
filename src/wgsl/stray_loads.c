// stray_loads.c: makes a load outside its buffer give zero, in an entry that is marked `robust`.
// WGSL does not let such a load show what lies next to a binding or a variable.
#include "ir/rewrite.h"
#include "vectorize/neighbours.h"
#include "wgsl/wgsl.h"

// Indices into private memory are clamped instead.
static bool visit(Rewriter *r, const Inst *inst) {
  Builder *b = &r->b;
  if (inst->op != OP_LOAD || inst->flags & FLAG_IN_BOUNDS ||
      facts_of(r->from, inst->operands[0]).roots & ROOTS_PRIVATE) {
    return false;
  }
  rewrite_copy(r, inst);
  Value *loaded = &r->map[inst->results[0]];
  bool is_row = type_of(b->def, *loaded) > TYPE_LABEL;
  uint32_t rest = (is_row ? WORD : access_bytes(r->from, inst)) - 1;
  Value length = build(b, LIKE(OP_BUFFER_LENGTH), TYPE_I32, VALUES(r->map[inst->operands[0]]));
  Value limit = build_with(b, OP_SUBI, build_with(b, OP_MAXUI, length, rest), rest);
  Value offset = r->map[inst->operands[1]];
  if (is_row) {  // of separate accesses, only some of which may stray
    Type type = type_vector(b->module, TYPE_I32, ROW_WORDS);
    Value steps[ROW_WORDS];
    for (int lane = 0; lane < ROW_WORDS; lane++) steps[lane] = build_i32(b, (int64_t)lane * WORD);
    limit = build(b, LIKE(OP_SPLAT), type, VALUES(limit));
    offset = build(b, LIKE(OP_SPLAT), type, VALUES(offset));
    offset = build_binary(b, OP_ADDI, offset,
                          build(b, LIKE(OP_FROM_ELEMENTS), type, (Values){steps, ROW_WORDS}));
  }
  Value fits = build_cmpi(b, CMP_ULT, offset, limit);
  *loaded = build_select(b, fits, *loaded, build_zero(b, type_of(b->def, *loaded)));
  return true;
}

Def *zero_stray_loads(const Def *def, const Profile *profile) {
  if (profile->unchecked || !attr_find(def->root->attrs, "robust")) return NULL;
  Rewriter r = {.visit = visit};
  rewrite_start(&r, def);
  return rewrite_finish(&r);
}
