// to_blocks.c: turns nested regions into blocks and branches.
#include "cfg/cfg.h"
#include "ir/constructs.h"

// A block that may be named before it has a position.
typedef struct Place {
  Block block;
  uint32_t position;
} Place;

typedef struct Edge {
  Attr *target;
  const Place *to;
} Edge;

typedef struct Converter {
  Def *def;
  Arena scratch;
  Place *current;
  Place **ends;  // by label: where its scope ends
  LIST(Edge) edges;
  uint32_t constructs;
  Span span;
} Converter;

static Place *new_place(Converter *c, const char *role, uint32_t number, Values params) {
  Def *def = c->def;
  Place *place = arena_new(&def->arena, Place);
  place->block.label = role[0] ? format_name(def->module, "%s%u", role, number) : NULL;
  place->block.span = c->span;
  place->block.param_count = params.count;
  place->block.params = arena_copy(&def->arena, params.at, params.count, sizeof(Value));
  for (uint32_t i = 0; i < params.count; i++) def->values.at[params.at[i]].inst = NULL;
  return place;
}

static void enter(Converter *c, Place *place) {
  place->position = c->current->position + 1;
  c->current->block.next = &place->block;
  c->current = place;
}

static Inst *add(Converter *c, Op op, Values operands, Value result) {
  Inst *inst = def_new_inst(c->def, op, operands.count, result != 0, 0);
  for (uint32_t i = 0; i < operands.count; i++) inst->operands[i] = operands.at[i];
  if (result) {
    inst->results[0] = result;
    c->def->values.at[result].inst = inst;
  }
  inst->span = c->span;
  block_append(&c->current->block, inst);
  return inst;
}

// The one comparison is "less than".
static Value compute(Converter *c, Op op, Value x, Value y) {
  Value result = def_add_value(c->def, op == OP_CMPI ? TYPE_I1 : TYPE_I32);
  add(c, op, VALUES(x, y), result)->kind = op == OP_CMPI ? CMP_SLT : 0;
  return result;
}

// To `first`, or by the one operand to `first` or `second`. Then goes on in `next`.
static void branch(Converter *c, Values operands, const Place *first, const Place *second,
                   Place *next) {
  Attr *targets = attr_new(c->def->module, ATTR_LIST, "targets");
  add(c, second ? OP_CFG_COND_BR : OP_CFG_BR, operands, 0)->attrs = targets;
  for (int i = 0; i < (second ? 2 : 1); i++) {
    const Place *to = i ? second : first;
    Attr *target = attr_new(c->def->module, ATTR_INT, NULL);
    target->text = to->block.label;
    attr_append(&targets->items, target);
    list_push(&c->scratch, c->edges, (Edge){target, to});
  }
  enter(c, next);
}

static Values convert_block(Converter *c, const Block *block);

static Value next_counter(Converter *c, const Inst *loop) {
  Value counter = loop->regions[0]->params[0];
  Value upper = loop->operands[1];
  Value step = loop->operands[2];
  if (step_may_wrap(c->def, loop->operands))
    step = compute(c, OP_MINUI, compute(c, OP_SUBI, upper, counter), step);
  return compute(c, OP_ADDI, counter, step);
}

// Leaves the loop's exit open, and gives what it passes on.
static Values convert_for(Converter *c, const Inst *loop, uint32_t number) {
  Values params = params_of(loop->regions[0]);
  Place *header = new_place(c, "for", number, params);
  if (loop->immediate) {
    header->block.label = format_name(c->def->module, loop->immediate > 0 ? "for%u_%d" : "for%u_",
                                      number, (int)loop->immediate);
  }
  Place *body = new_place(c, "body", number, NO_VALUES);
  Place *exit = new_place(c, "exit", number, NO_VALUES);
  Values initial = passed_on(loop);
  branch(c, values_join(&c->scratch, VALUES(loop->operands[0]), initial), header, NULL, header);
  Value runs = compute(c, OP_CMPI, params.at[0], loop->operands[1]);
  branch(c, VALUES(runs), body, exit, body);
  Values yielded = convert_block(c, loop->regions[0]);
  c->span = loop->span;
  branch(c, values_join(&c->scratch, VALUES(next_counter(c, loop)), yielded), header, NULL, exit);
  return values_after(params, 1);
}

static Values convert_while(Converter *c, const Inst *loop, uint32_t number) {
  Place *header = new_place(c, "while", number, params_of(loop->regions[0]));
  Place *edge = new_place(c, "do", number, NO_VALUES);
  Place *body = new_place(c, "body", number, params_of(loop->regions[1]));
  Place *exit = new_place(c, "exit", number, NO_VALUES);
  branch(c, operands_of(loop), header, NULL, header);
  Values tested = convert_block(c, loop->regions[0]);
  branch(c, (Values){tested.at, 1}, edge, exit, edge);
  branch(c, values_after(tested, 1), body, NULL, body);
  branch(c, convert_block(c, loop->regions[1]), header, NULL, exit);
  return values_after(tested, 1);
}

static void convert_construct(Converter *c, const Inst *inst) {
  uint32_t number = ++c->constructs;
  Values operands = operands_of(inst);
  Place *end = new_place(c, "end", number, results_of(inst));
  const Place *goal = end;
  Values given;
  if (inst->op == OP_FOR) {
    given = convert_for(c, inst, number);
  } else if (inst->op == OP_WHILE) {
    given = convert_while(c, inst, number);
  } else if (inst->op == OP_IF) {
    Place *then = new_place(c, "then", number, NO_VALUES);
    Place *otherwise = new_place(c, "else", number, NO_VALUES);
    branch(c, operands, then, otherwise, then);
    branch(c, convert_block(c, inst->regions[0]), end, NULL, otherwise);
    given = convert_block(c, inst->regions[1]);
  } else if (inst->op == OP_SCOPE) {
    Place *body = new_place(c, "scope", number, NO_VALUES);
    c->ends[inst->regions[0]->params[0]] = end;
    branch(c, NO_VALUES, body, NULL, body);
    given = convert_block(c, inst->regions[0]);
  } else {
    Place *edge = new_place(c, "break", number, NO_VALUES);
    branch(c, VALUES(operands.at[1]), edge, end, edge);
    goal = c->ends[operands.at[0]];
    given = values_after(operands, 2);
  }
  branch(c, given, goal, NULL, end);
}

// Gives the operands of the terminator.
static Values convert_block(Converter *c, const Block *block) {
  for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
    c->span = inst->span;
    if (inst->region_count || inst->op == OP_BREAK) {
      convert_construct(c, inst);
      continue;
    }
    Inst *copy = add(c, inst->op, operands_of(inst), inst->result_count ? inst->results[0] : 0);
    copy->flags = inst->flags;
    copy->kind = inst->kind;
    copy->immediate = inst->immediate;
    copy->attrs = inst->attrs;
  }
  c->span = block->last->span;
  return operands_of(block->last);
}

Def *convert_to_cfg(const Def *from, const Profile *profile) {
  (void)profile;
  const Inst *old = from->root;
  if (body_of(from)->next || has_op(old, OP_INVOCATIONS)) return NULL;
  Def *def = def_new(from->module, from->name);
  def->values.count = def->values.capacity = from->values.count;
  def->values.at = arena_copy(&def->arena, from->values.at, from->values.count, sizeof(ValueInfo));
  Inst *root = def->root = def_new_inst(def, old->op, 0, old->result_count, 1);
  root->attrs = old->attrs;
  root->span = old->span;
  for (uint32_t i = 0; i < old->result_count; i++) {
    root->results[i] = old->results[i];
    def->values.at[root->results[i]].inst = root;
  }

  Converter c = {.def = def, .scratch.heap = &def->module->heap, .span = old->span};
  c.ends = arena_array(&c.scratch, Place *, def->values.count);
  c.current = new_place(&c, "", 0, params_of(body_of(from)));
  root->regions[0] = &c.current->block;
  add(&c, OP_YIELD, convert_block(&c, body_of(from)), 0);
  for (uint32_t i = 0; i < c.edges.count; i++) {
    c.edges.at[i].target->integer = c.edges.at[i].to->position;
  }
  arena_release(&c.scratch);
  return def;
}
