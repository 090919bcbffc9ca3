// uniform_control.c: shows an analysis that doubts it that the control around each barrier is
// uniform, by passing what decides it through an op whose result that analysis trusts.
#include "ir/rewrite.h"
#include "ir/uniformity.h"
#include "legalize/legalize.h"

typedef struct Sharer {
  Rewriter r;
  const bool *doubted;  // by value
  Value slot;           // 0 where a reduction shares values instead
} Sharer;

static Value share(Sharer *s, Value old, Value value) {
  Builder *b = &s->r.b;
  if (!s->doubted[old]) return value;
  Value zero = build_i32(b, 0);
  bool is_condition = type_of(b->def, value) == TYPE_I1;
  if (is_condition) value = build_as_word(b, value);
  if (s->slot) {
    build_if(b, build_cmpi(b, CMP_EQ, build_flat_id(b), zero));
    build_store(b, s->slot, zero, value);
    build_end(b, NO_VALUES);
    value = build(b, LIKE(OP_LOAD, .flags = FLAG_UNIFORM | FLAG_VOLATILE), TYPE_I32,
                  VALUES(s->slot, zero));
  } else {
    value = build(b, LIKE(OP_WORKGROUP_REDUCE, .kind = OP_ORI), TYPE_I32, VALUES(value));
  }
  return is_condition ? build_cmpi(b, CMP_NE, value, zero) : value;
}

static bool visit(Rewriter *r, const Inst *inst) {
  Sharer *s = (Sharer *)r;
  if (!diverges(inst, s->doubted) || !has_op(inst, OP_BARRIER)) return false;
  Values controls = controls_of(inst);
  Values values = rewrite_operands(r, inst);
  for (uint32_t i = 0; i < inst->region_count; i++) {
    // The controls lead the operands, or in an scf.while those of its condition.
    Value *given = (Value *)values.at;
    for (uint32_t k = 0; i == (inst->op == OP_WHILE) && k < controls.count; k++)
      given[k] = share(s, controls.at[k], given[k]);
    values = rewrite_loop_region(r, inst->regions[i], build_region(&r->b, inst->op, i, values));
  }
  rewrite_results(r, inst, build_end(&r->b, values));
  return true;
}

Def *share_control(const Def *def, const bool *doubted, bool through_memory) {
  if (!diverges_around(def->root, doubted, OP_BARRIER, 0)) return NULL;
  Sharer s = {.r = {.visit = visit, .adds_writes = true}, .doubted = doubted};
  rewrite_start(&s.r, def);
  if (through_memory) s.slot = build_shared_array(&s.r.b, WORD, "decision");
  return rewrite_finish(&s.r);
}
