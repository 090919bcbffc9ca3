// uniform_control.c: shows an analysis that doubts it that the control around each barrier is
// uniform.
//
// WGSL trusts no load of memory that can be written, even at a uniform address. So one invocation
// stores what decides such a branch or loop, and all read it back with a uniform load.
#include "ir/rewrite.h"
#include "legalize/gpu.h"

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

static bool needs_sharing(const Inst *inst, const bool *doubted) {
  return diverges(inst, doubted) && has_op(inst, OP_BARRIER);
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
  if (!needs_sharing(inst, s->doubted)) return false;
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

static bool any_needs_sharing(const Inst *outer, const bool *doubted) {
  if (diverges(outer, doubted)) return needs_sharing(outer, doubted);
  for (uint32_t i = 0; i < outer->region_count; i++) {
    EACH_INST (inst, outer->regions[i]) {
      if (any_needs_sharing(inst, doubted)) return true;
    }
  }
  return false;
}

Def *trust_control(const Def *def, const bool *varying) {
  if (!any_needs_sharing(def->root, varying)) return NULL;
  Sharer s = {.r = {.visit = visit, .adds_writes = true}, .doubted = varying};
  rewrite_start(&s.r, def);
  return rewrite_finish(&s.r);
}

Def *make_control_uniform(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_op(def->root, OP_BARRIER)) return NULL;
  Arena arena = {.heap = &def->module->heap};
  const ArrayUse *uses = find_array_uses(def, &arena);
  bool *is_writable = arena_array(&arena, bool, def->values.count);
  for (Value value = 1; value < def->values.count; value++) {
    is_writable[value] = uses[value].is_written || match_op(def, value, OP_ALLOCATE);
  }
  Sharer s = {.r = {.visit = visit, .adds_writes = true},
              .doubted = find_varying_with(def, is_writable, &arena)};
  Def *result = NULL;
  if (any_needs_sharing(def->root, s.doubted)) {
    rewrite_start(&s.r, def);
    s.slot = build_allocate(&s.r.b, SPACE_WORKGROUP, 4);
    builder_name(&s.r.b, s.slot, module_name(def->module, "decision"));
    result = rewrite_finish(&s.r);
  }
  arena_release(&arena);
  return result;
}
