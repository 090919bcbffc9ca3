// rewrite.c: copying a def, without the branches and loops that facts have settled.
#include "ir/rewrite.h"

#include "base/bits.h"

static Type retyped(Rewriter *r, Value old) {
  Type type = type_of(r->from, old);
  return r->retype ? r->retype(r, type) : type;
}

void rewrite_start_bare(Rewriter *r, const Def *from, const Attr *attrs) {
  const Inst *root = from->root;
  builder_start(&r->b, from->module, root->op, from->name, attrs, root->span);
  builder_reserve(&r->b, from->values.count + from->values.count / 8);
  r->b.optimize = true;
  r->from = from;
  r->map = per_value(r, Value);
}

void rewrite_start(Rewriter *r, const Def *from) {
  rewrite_start_bare(r, from, from->root->attrs);
  const Block *body = body_of(from);
  for (uint32_t i = 0; i < body->param_count; i++) {
    Value old = body->params[i];
    r->map[old] = build_param(&r->b, retyped(r, old), value_name(from, old));
  }
}

Def *rewrite_finish(Rewriter *r) {
  return builder_finish(&r->b, rewrite_block(r, body_of(r->from), NO_VALUES));
}

Def *rewrite_whole(Rewriter *r, const Def *from) {
  rewrite_start(r, from);
  return rewrite_finish(r);
}

void *rewrite_side_array(Rewriter *r, size_t size) {
  return arena_allocate(&r->b.scratch, r->from->values.count, size);
}

Value *rewrite_array(Rewriter *r, const Value *old, uint32_t count) {
  Value *values = arena_array(&r->b.scratch, Value, count);
  for (uint32_t i = 0; i < count; i++) values[i] = r->map[old[i]];
  return values;
}

APART Value *rewrite_operand_array(Rewriter *r, const Inst *inst) {
  return rewrite_array(r, inst->operands, inst->operand_count);
}

void rewrite_bind_one(Rewriter *r, Value old, Value replacement) {
  r->map[old] = replacement;
  builder_name(&r->b, replacement, value_name(r->from, old));
}

void rewrite_bind(Rewriter *r, Values old, Values replacements) {
  for (uint32_t i = 0; i < replacements.count; i++)
    rewrite_bind_one(r, old.at[i], replacements.at[i]);
}

APART void rewrite_results(Rewriter *r, const Inst *inst, Values replacements) {
  rewrite_bind(r, results_of(inst), replacements);
}

void rewrite_result(Rewriter *r, const Inst *inst, Value replacement) {
  if (inst->result_count) rewrite_bind_one(r, inst->results[0], replacement);
}

const Value *rewrite_block_from(Rewriter *r, const Block *block, const Value *arguments,
                                uint32_t count) {
  rewrite_bind(r, params_of(block), (Values){arguments, count});
  for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
    rewrite_inst(r, inst);
  }
  return rewrite_values(r, operands_of(block->last)).at;
}

void rewrite_inst(Rewriter *r, const Inst *inst) {
  r->b.span = inst->span;
  if (!r->visit || !r->visit(r, inst)) rewrite_copy(r, inst);
}

// Inside an arm, the condition is known.
static Values copy_arm(Rewriter *r, const Inst *branch, uint32_t arm) {
  Value *condition = &r->map[branch->operands[0]];
  Value outside = *condition;
  *condition = build_bool(&r->b, arm == 0);
  Values yielded = rewrite_block(r, branch->regions[arm], NO_VALUES);
  *condition = outside;
  return yielded;
}

static Values copy_if(Rewriter *r, const Inst *branch) {
  Value condition = r->map[branch->operands[0]];
  int64_t truth = 0;
  if (match_constant(r->b.def, condition, &truth)) return copy_arm(r, branch, !truth);
  build_if(&r->b, condition);
  build_else(&r->b, copy_arm(r, branch, 0));
  return build_end(&r->b, copy_arm(r, branch, 1));
}

Values rewrite_loop_region(Rewriter *r, const Block *block, Values params) {
  for (uint32_t i = 0; i < params.count; i++) {
    const ValueInfo *old = &r->from->values.at[block->params[i]];
    ValueInfo *copy = &r->b.def->values.at[params.at[i]];
    Facts both = {most(old->facts.min, copy->facts.min), least(old->facts.max, copy->facts.max),
                  (uint32_t)most(old->facts.zeros, copy->facts.zeros), 0};
    if (old->type == copy->type && type_is_integer(old->type) && both.min <= both.max) {
      copy->facts = both;
    }
  }
  return rewrite_block(r, block, params);
}

Values rewrite_trip(Rewriter *r, const Inst *loop, Value counter, Values carried) {
  r->map[loop->regions[0]->params[0]] = counter;
  rewrite_bind(r, carried_by(loop), carried);
  return rewrite_block(r, loop->regions[0], NO_VALUES);
}

static Values copy_single_trip(Rewriter *r, const Inst *loop, Values operands) {
  Builder *b = &r->b;
  Values initial = values_after(operands, 3);
  bool may_skip = build_if_unsure(b, build_cmpi(b, CMP_SLT, operands.at[0], operands.at[1]));
  Values yielded = rewrite_trip(r, loop, operands.at[0], initial);
  if (!may_skip) return yielded;
  build_else(b, yielded);
  return build_end(b, initial);
}

static Values copy_loop(Rewriter *r, const Inst *loop, Values values) {
  Builder *b = &r->b;
  for (uint32_t i = 0; i < loop->region_count; i++) {
    values = build_region(b, loop->op, i, values);
    if (!i) rewrite_limit_writes(r, loop);
    builder_construct(b)->immediate = loop->immediate;
    values = rewrite_loop_region(r, loop->regions[i], values);
  }
  return build_end(b, values);
}

Values rewrite_for(Rewriter *r, const Inst *loop, Values operands) {
  int64_t trips = most_trips(r->b.def, operands.at);
  if (!trips) return values_after(operands, 3);
  return (trips == 1 ? copy_single_trip : copy_loop)(r, loop, operands);
}

static uint64_t new_roots(const Rewriter *r, const Inst *inst, uint32_t outer_depth) {
  if (op_has(inst->op, ATOMIC | CONVERGENT)) return ROOTS_ALL;
  if (op_has(inst->op, WRITES)) {
    Value buffer = inst->operands[0];
    const Inst *made = inst_of(r->from, buffer);
    if (value_depth(r->from, buffer) <= outer_depth) {
      Value copy = r->map[buffer];
      return copy && type_of(r->b.def, copy) == TYPE_BUFFER ? facts_of(r->b.def, copy).roots
                                                            : ROOTS_ALL;
    }
    return made && made->op == OP_ALLOCATE ? ~ROOTS_GLOBAL : ROOTS_ALL;
  }
  uint64_t roots = 0;
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) roots |= new_roots(r, inner, outer_depth);
  }
  return roots;
}

void rewrite_limit_writes(Rewriter *r, const Inst *loop) {
  const Block *block = loop->regions[0];
  if (r->adds_writes || !block->param_count) return;
  builder_limit_writes(&r->b, new_roots(r, loop, value_depth(r->from, block->params[0]) - 1U));
}

static Values copy_construct(Rewriter *r, const Inst *inst) {
  Builder *b = &r->b;
  switch (inst->op) {
    case OP_IF: return copy_if(r, inst);
    case OP_FOR: return rewrite_for(r, inst, rewrite_operands(r, inst));
    case OP_WHILE: return copy_loop(r, inst, rewrite_operands(r, inst));
    case OP_SCOPE: return build_end(b, rewrite_block(r, inst->regions[0], VALUES(build_scope(b))));
    default: {
      Values ids = build_invocations(b, rewrite_operands(r, inst));
      rewrite_limit_writes(r, inst);
      return build_end(b, rewrite_block(r, inst->regions[0], ids));
    }
  }
}

void rewrite_as(Rewriter *r, const Inst *inst, const Inst *like, Values operands) {
  Type type = inst->result_count ? retyped(r, inst->results[0]) : TYPE_NONE;
  rewrite_result(r, inst, build(&r->b, like, type, operands));
}

void rewrite_copy(Rewriter *r, const Inst *inst) {
  Value few[3];
  if (inst->region_count) {
    rewrite_results(r, inst, copy_construct(r, inst));
  } else if (inst->operand_count > COUNT_OF(few)) {
    rewrite_as(r, inst, inst, rewrite_operands(r, inst));
  } else {
    for (uint32_t i = 0; i < inst->operand_count; i++) few[i] = r->map[inst->operands[i]];
    rewrite_as(r, inst, inst, (Values){few, inst->operand_count});
  }
}

Def *rewrite_with(const Def *from, const struct Profile *profile,
                  bool (*visit)(Rewriter *r, const Inst *inst)) {
  Rewriter r = {.visit = visit, .profile = profile};
  return rewrite_whole(&r, from);
}

typedef struct OpReplacer {
  Rewriter r;
  InstTest *test;
  Replacer *replace;
} OpReplacer;

static bool visit_op(Rewriter *r, const Inst *inst) {
  const OpReplacer *ops = (OpReplacer *)r;
  if (!ops->test(r->from, inst)) return false;
  Value result = ops->replace(r, inst, rewrite_operands(r, inst));
  if (!result) return !inst->result_count;
  rewrite_result(r, inst, result);
  return true;
}

Def *replace_ops(const Def *from, const struct Profile *profile, InstTest *test,
                 Replacer *replace) {
  if (!any_inst(from, test)) return NULL;
  OpReplacer ops = {{.visit = visit_op, .profile = profile}, test, replace};
  return rewrite_whole(&ops.r, from);
}
