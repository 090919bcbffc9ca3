// dead_code.c: keeps what effects depend on, and unlinks the rest.
#include "ir/fold.h"

typedef struct Construct {
  const Inst *inst;
  struct Construct *parent;
  bool is_live;
} Construct;

typedef struct Use {
  Construct *home;    // the innermost one that must stay if this value does
  uint32_t position;  // among the construct's results, or its region's parameters
  enum { FROM_INST, FROM_RESULT, FROM_CARRIED, FROM_OUTSIDE } origin;
  bool is_live;
} Use;

typedef struct Liveness {
  Def *def;
  Arena *arena;
  Use *uses;
  LIST(Value) pending;  // has room for all
} Liveness;

static void need(Liveness *l, Value value) {
  if (l->uses[value].is_live) return;
  l->uses[value].is_live = true;
  l->pending.at[l->pending.count++] = value;
}

static void need_all(Liveness *l, Values values) {
  for (uint32_t i = 0; i < values.count; i++) need(l, values.at[i]);
}

static void keep(Liveness *l, Construct *construct) {
  for (; construct && !construct->is_live; construct = construct->parent) {
    const Inst *inst = construct->inst;
    construct->is_live = true;
    if (inst->op == OP_WHILE) {
      need(l, inst->regions[0]->last->operands[0]);
    } else if (inst->op == OP_FOR) {
      need_all(l, (Values){inst->operands, 3});
      need(l, inst->regions[0]->params[0]);
    } else {
      need_all(l, operands_of(inst));
      need_all(l, params_of(inst->regions[0]));
      if (inst->op == OP_SCOPE) need_all(l, results_of(inst));
    }
  }
}

static void record(Liveness *l, Values values, Construct *home, int origin) {
  for (uint32_t i = 0; i < values.count; i++) {
    Use *use = &l->uses[values.at[i]];
    *use = (Use){home, i, origin, use->is_live};
  }
}

static bool has_effect(const Inst *inst) {
  return op_has(inst->op, EFFECT) || inst->flags & FLAG_VOLATILE;
}

static void survey(Liveness *l, const Block *block, Construct *parent) {
  EACH_INST (inst, block) {
    if (!inst->region_count) {
      record(l, results_of(inst), parent, FROM_INST);
      if (has_effect(inst)) {
        keep(l, parent);
        need_all(l, operands_of(inst));
      }
      continue;
    }
    Construct *construct = arena_new(l->arena, Construct);
    *construct = (Construct){inst, parent, false};
    Values params = params_of(inst->regions[0]);
    record(l, results_of(inst), construct, FROM_RESULT);
    record(l, params, construct, inst->op == OP_WHILE ? FROM_CARRIED : FROM_OUTSIDE);
    if (inst->op == OP_FOR) record(l, values_after(params, 1), construct, FROM_RESULT);
    if (inst->op == OP_WHILE) {
      record(l, params_of(inst->regions[1]), construct, FROM_RESULT);
      keep(l, construct);  // it may never end
    }
    for (uint32_t i = 0; i < inst->region_count; i++) survey(l, inst->regions[i], construct);
  }
}

// A result, and the parameter that goes with it, stay or go together.
static void need_result(Liveness *l, const Inst *inst, uint32_t i) {
  const Block *first = inst->regions[0];
  need(l, inst->results[i]);
  need(l, first->last->operands[inst->op == OP_WHILE ? i + 1 : i]);
  if (inst->op == OP_IF) need(l, inst->regions[1]->last->operands[i]);
  if (inst->op == OP_WHILE) need(l, inst->regions[1]->params[i]);
  if (inst->op == OP_FOR) need_all(l, VALUES(first->params[i + 1], inst->operands[i + 3]));
}

static void propagate(Liveness *l) {
  while (l->pending.count) {
    Value value = l->pending.at[--l->pending.count];
    Use use = l->uses[value];
    keep(l, use.home);
    if (use.origin == FROM_INST) {
      need_all(l, operands_of(inst_of(l->def, value)));
    } else if (use.origin == FROM_RESULT) {
      need_result(l, use.home->inst, use.position);
    } else if (use.origin == FROM_CARRIED) {
      const Inst *loop = use.home->inst;
      need(l, loop->operands[use.position]);
      need(l, loop->regions[1]->last->operands[use.position]);
    }
  }
}

// Drops the items, from `skipped` on, that line up with a dead value of `guide`.
static void compact(const Liveness *l, Value *items, uint32_t *count, uint32_t skipped,
                    Values guide) {
  *count = skipped;
  for (uint32_t i = 0; i < guide.count; i++) {
    if (l->uses[guide.at[i]].is_live) items[(*count)++] = items[skipped + i];
  }
}

static void compact_construct(const Liveness *l, Inst *inst) {
  Block *first = inst->regions[0];
  Block *last = inst->regions[inst->region_count - 1];
  Values results = results_of(inst);
  bool is_while = inst->op == OP_WHILE;
  compact(l, first->last->operands, &first->last->operand_count, is_while, results);
  if (last != first) {
    Values guide = is_while ? params_of(first) : results;
    compact(l, last->last->operands, &last->last->operand_count, 0, guide);
  }
  if (is_while) {
    compact(l, last->params, &last->param_count, 0, results);
    compact(l, inst->operands, &inst->operand_count, 0, params_of(first));
    compact(l, first->params, &first->param_count, 0, params_of(first));
  } else if (inst->op == OP_FOR) {
    compact(l, inst->operands, &inst->operand_count, 3, results);
    compact(l, first->params, &first->param_count, 1, results);
  }
  compact(l, inst->results, &inst->result_count, 0, results);
}

// True if anything but the terminator stays.
static bool sweep(const Liveness *l, Block *block) {
  for (Inst **link = &block->first; *link && (*link)->next;) {
    Inst *inst = *link;
    bool stays = has_effect(inst) || inst->op == OP_WHILE;
    for (uint32_t i = 0; i < inst->result_count; i++) stays |= l->uses[inst->results[i]].is_live;
    for (uint32_t i = 0; i < inst->region_count; i++) stays |= sweep(l, inst->regions[i]);
    if (!stays) {
      *link = inst->next;
      continue;
    }
    if (inst->region_count) compact_construct(l, inst);
    link = &inst->next;
  }
  return block->first != block->last;
}

void remove_dead_code(Def *def, Arena *scratch) {
  Liveness l = {.def = def, .arena = scratch, .uses = arena_array(scratch, Use, def->values.count)};
  Block *body = body_of(def);
  list_reserve(scratch, l.pending, def->values.count);
  record(&l, params_of(body), NULL, FROM_OUTSIDE);
  survey(&l, body, NULL);
  need_all(&l, operands_of(body->last));
  propagate(&l);
  sweep(&l, body);
}
