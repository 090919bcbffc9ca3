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
  if (is_condition) value = build_select(b, value, build_i32(b, 1), zero);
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

static Values copy_while(Sharer *s, const Inst *loop) {
  Rewriter *r = &s->r;
  Values params = build_while(&r->b, rewrite_values(r, operands_of(loop)));
  Values tested = rewrite_loop_region(r, loop->regions[0], params);
  Value condition = share(s, loop->regions[0]->last->operands[0], tested.at[0]);
  params = build_do(&r->b, condition, values_after(tested, 1));
  return build_end(&r->b, rewrite_loop_region(r, loop->regions[1], params));
}

static bool visit(Rewriter *r, const Inst *inst) {
  Sharer *s = (Sharer *)r;
  if (!diverges(inst, s->doubted) || !has_op(inst, OP_BARRIER)) return false;
  if (inst->op == OP_WHILE) {
    rewrite_bind(r, results_of(inst), copy_while(s, inst));
    return true;
  }
  Values operands = rewrite_values(r, operands_of(inst));
  Value *shared = arena_copy(&r->b.scratch, operands.at, operands.count, sizeof(Value));
  for (uint32_t i = 0; i < (inst->op == OP_IF ? 1U : 3U); i++) {
    shared[i] = share(s, inst->operands[i], shared[i]);
  }
  Builder *b = &r->b;
  const Block *last = inst->regions[inst->region_count - 1];
  Values params = NO_VALUES;
  if (inst->op == OP_IF) {
    build_if(b, shared[0]);
    build_else(b, rewrite_block(r, inst->regions[0], NO_VALUES));
  } else {
    params =
        build_for(b, shared[0], shared[1], shared[2], (Values){shared + 3, operands.count - 3});
  }
  rewrite_bind(r, results_of(inst), build_end(b, rewrite_loop_region(r, last, params)));
  return true;
}

Def *share_control(const Def *def, const bool *doubted, bool through_memory) {
  if (!diverges_around(def->root, doubted, OP_BARRIER, 0)) return NULL;
  Sharer s = {.r = {.visit = visit, .adds_writes = true}, .doubted = doubted};
  rewrite_start(&s.r, def);
  if (through_memory) {
    s.slot = build_allocate(&s.r.b, SPACE_WORKGROUP, 4);
    builder_name(&s.r.b, s.slot, module_name(def->module, "decision"));
  }
  return rewrite_finish(&s.r);
}
