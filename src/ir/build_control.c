// build_control.c: opening and closing the constructs that have regions.
#include "ir/facts.h"
#include "ir/open_region.h"

static OpenRegion *innermost(const Builder *b) { return &b->open.at[b->open.count - 1]; }

Inst *builder_construct(const Builder *b) { return innermost(b)->construct; }

void builder_limit_writes(Builder *b, uint64_t roots) { innermost(b)->writes = roots; }

static Inst *new_inst(Builder *b, Op op, Values first, Values rest, uint32_t regions) {
  Inst *inst = def_new_inst(b->def, op, first.count + rest.count, 0, regions);
  inst->span = b->span;
  for (uint32_t i = 0; i < first.count; i++) inst->operands[i] = first.at[i];
  for (uint32_t i = 0; i < rest.count; i++) inst->operands[first.count + i] = rest.at[i];
  return inst;
}

void builder_terminate(Builder *b, Op op, Value first, Values rest) {
  block_append(innermost(b)->block, new_inst(b, op, (Values){&first, first != 0}, rest, 0));
}

void build_break(Builder *b, Value label, Value condition, Values results) {
  block_append(innermost(b)->block, new_inst(b, OP_BREAK, VALUES(label, condition), results, 0));
}

static Block *open_region(Builder *b, Inst *construct, uint32_t position, uint32_t params,
                          bool always_runs) {
  Block *block = construct->regions[position] = arena_new(&b->def->arena, Block);
  block->params = arena_array(&b->def->arena, Value, params);
  uint64_t writes = op_has(construct->op, LOOPS) ? ROOTS_ALL : 0;
  if (position) writes = b->open.at[--b->open.count].writes;
  list_push(&b->scratch, b->open, (OpenRegion){construct, block, writes, always_runs});
  return block;
}

static void add_param(Builder *b, Type type, Facts facts) {
  Block *block = innermost(b)->block;
  block->params[block->param_count++] = builder_add_value(b, type, NULL, b->open.count - 1, &facts);
}

static void add_carried(Builder *b, Values initial) {
  for (uint32_t i = 0; i < initial.count; i++) {
    Type type = type_of(b->def, initial.at[i]);
    add_param(b, type, facts_unknown(type_element(b->module, type)));
  }
}

APART static bool is_below(const Builder *b, Value lower, Value upper) {
  return facts_of(b->def, lower).max < facts_of(b->def, upper).min;
}

void build_if(Builder *b, Value condition) {
  open_region(b, new_inst(b, OP_IF, VALUES(condition), NO_VALUES, 2), 0, 0, false);
}

void build_else(Builder *b, Values yielded) {
  builder_terminate(b, OP_YIELD, 0, yielded);
  open_region(b, builder_construct(b), 1, 0, false);
}

Values build_for(Builder *b, Value lower, Value upper, Value step, Values initial) {
  Inst *loop = new_inst(b, OP_FOR, VALUES(lower, upper, step), initial, 1);
  Block *body = open_region(b, loop, 0, 1 + initial.count, is_below(b, lower, upper));
  const Def *def = b->def;
  add_param(b, TYPE_I32,
            facts_of_counter(facts_of(def, lower), facts_of(def, upper), facts_of(def, step)));
  add_carried(b, initial);
  return params_of(body);
}

Values build_count(Builder *b, Value trips, Values initial) {
  return build_for(b, build_i32(b, 0), trips, build_i32(b, 1), initial);
}

Values build_while(Builder *b, Values initial) {
  Block *test =
      open_region(b, new_inst(b, OP_WHILE, initial, NO_VALUES, 2), 0, initial.count, true);
  add_carried(b, initial);
  return params_of(test);
}

Values build_do(Builder *b, Value condition, Values forwarded) {
  builder_terminate(b, OP_CONDITION, condition, forwarded);
  Block *body = open_region(b, builder_construct(b), 1, forwarded.count, false);
  for (uint32_t i = 0; i < forwarded.count; i++) {
    add_param(b, type_of(b->def, forwarded.at[i]), facts_of(b->def, forwarded.at[i]));
  }
  return params_of(body);
}

Values build_invocations(Builder *b, Values bounds) {
  const Value *at = bounds.at;
  bool runs = is_below(b, at[0], at[1]) && is_below(b, at[2], at[3]) && is_below(b, at[4], at[5]);
  Block *body = open_region(b, new_inst(b, OP_INVOCATIONS, bounds, NO_VALUES, 1), 0, 3, runs);
  for (; at < bounds.at + bounds.count; at += 2) {
    Facts one = {.min = 1, .max = 1};
    add_param(b, TYPE_I32, facts_of_counter(facts_of(b->def, at[0]), facts_of(b->def, at[1]), one));
  }
  return params_of(body);
}

Value build_scope(Builder *b) {
  Block *body = open_region(b, new_inst(b, OP_SCOPE, NO_VALUES, NO_VALUES, 1), 0, 1, true);
  add_param(b, TYPE_LABEL, facts_unknown(TYPE_LABEL));
  return body->params[0];
}

// Whether a loop's `next` value is `carried` shifted right or divided, as in a tree reduction.
static bool shrinks(const Def *def, const Inst *loop, Value carried, Value next) {
  const Inst *step = inst_of(def, next);
  if (!step) return false;
  if (step->op != OP_SHRUI && step->op != OP_SHRSI && step->op != OP_DIVUI) return false;
  Value from = step->operands[0];
  for (uint32_t i = 0; loop->op == OP_WHILE && i < loop->regions[1]->param_count; i++) {
    if (loop->regions[1]->params[i] == from)
      return loop->regions[0]->last->operands[i + 1] == carried;
  }
  return from == carried;
}

// The body was built knowing nothing of these, but the next pass inherits what is found here.
static void settle_carried(Def *def, const Inst *loop, Values initial, Values carried,
                           Values next) {
  for (uint32_t i = 0; i < carried.count; i++) {
    Facts start = facts_of(def, initial.at[i]);
    bool is_bounded = start.min >= 0 && shrinks(def, loop, carried.at[i], next.at[i]);
    def->values.at[carried.at[i]].facts =
        is_bounded ? (Facts){.max = start.max} : facts_either(start, facts_of(def, next.at[i]));
  }
}

static Facts facts_of_result(const Builder *b, const Inst *construct, uint32_t i, Value source) {
  Facts facts = facts_of(b->def, source);
  if (construct->op == OP_IF) {
    return facts_either(facts, facts_of(b->def, construct->regions[0]->last->operands[i]));
  }
  if (construct->op != OP_SCOPE) return facts;
  return facts_unknown(type_element(b->module, type_of(b->def, source)));
}

const Inst *builder_close(Builder *b, const Value *values, uint32_t count) {
  Values yielded = {values, count};
  Inst *construct = builder_construct(b);
  if (construct->op == OP_IF && !construct->regions[1]) build_else(b, NO_VALUES);
  builder_terminate(b, OP_YIELD, 0, yielded);
  b->open.count--;
  block_append(innermost(b)->block, construct);

  Values sources = yielded;
  Values params = params_of(construct->regions[0]);
  if (construct->op == OP_FOR) {
    sources = values_after(params, 1);
    settle_carried(b->def, construct, values_after(operands_of(construct), 3), sources, yielded);
  } else if (construct->op == OP_WHILE) {
    sources = values_after(operands_of(construct->regions[0]->last), 1);
    settle_carried(b->def, construct, operands_of(construct), params, yielded);
  }
  construct->result_count = sources.count;
  construct->results = arena_array(&b->def->arena, Value, sources.count);
  for (uint32_t i = 0; i < sources.count; i++) {
    Facts facts = facts_of_result(b, construct, i, sources.at[i]);
    Type type = type_of(b->def, sources.at[i]);
    construct->results[i] = builder_add_value(b, type, construct, b->open.count - 1, &facts);
  }
  return construct;
}

// ---- Common shapes ----

Values build_region(Builder *b, Op op, uint32_t position, Values given) {
  const Value *at = given.at;
  if (op == OP_FOR) return build_for(b, at[0], at[1], at[2], values_after(given, 3));
  if (op == OP_WHILE)
    return position ? build_do(b, at[0], values_after(given, 1)) : build_while(b, given);
  if (position) {
    build_else(b, given);
  } else {
    build_if(b, at[0]);
  }
  return NO_VALUES;
}

bool build_if_unsure(Builder *b, Value condition) {
  bool is_unsure = !facts_of(b->def, condition).min;
  if (is_unsure) build_if(b, condition);
  return is_unsure;
}

void build_else_with(Builder *b, Value yielded) { build_else(b, (Values){&yielded, yielded != 0}); }

Value build_end_with(Builder *b, Value yielded) {
  const Inst *construct = builder_close(b, &yielded, yielded != 0);
  return construct->result_count ? construct->results[0] : 0;
}

Values build_else_zeros(Builder *b, Values yielded) {
  build_else(b, yielded);
  return build_end(b, build_zeros(b, yielded));
}

// The test is of the distance that is left, since the next counter may have wrapped.
Values build_next_trip(Builder *b, const Value bounds[3], Value runs, Value counter,
                       Values carried) {
  Value has_room = build_cmpi(b, CMP_ULT, bounds[2], build_binary(b, OP_SUBI, bounds[1], counter));
  runs = build_binary(b, OP_ANDI, runs, has_room);
  counter = build_binary(b, OP_ADDI, counter, bounds[2]);
  return build_end(b, values_join(&b->scratch, VALUES(runs, counter), carried));
}
