// plan.c: give each value of an entry a column.
#include "vm/plan.h"

// A value keeps its column until its last user has finished. A use in a nested region counts as
// one by the construct that stands in the value's own block, since a loop may come back to it.
typedef struct Planner {
  Plan plan;
  Def *def;
  Arena scratch;
  LIST(const Inst *) path;  // by depth: the instruction being visited
  uint32_t *depths;         // by value
  const Inst **last_users;  // by value
  Table first_ending;       // by instruction: a value of which it is the last user
  Value *next_ending;       // by value: another one
  LIST(uint32_t) spare;     // columns
} Planner;

static void define(Planner *p, const Inst *inst, Values values, uint32_t depth) {
  for (uint32_t i = 0; i < values.count; i++) {
    p->depths[values.at[i]] = depth;
    p->last_users[values.at[i]] = inst;
  }
}

// Parameters count as values of the block around their construct, which writes them.
static void find_last_users(Planner *p, const Inst *inst) {
  uint32_t depth = p->path.count;
  list_push(&p->scratch, p->path, inst);
  if (depth > p->plan.depth) p->plan.depth = depth;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    p->last_users[inst->operands[i]] = p->path.at[p->depths[inst->operands[i]]];
  }
  define(p, inst, results_of(inst), depth);
  if (inst->op == OP_SCOPE) p->plan.scopes[inst->regions[0]->params[0]] = inst;
  if (inst->op == OP_ALLOCATE) {
    p->plan.slots[inst->results[0]] = p->plan.allocations.count;
    list_push(&p->def->arena, p->plan.allocations, inst);
  }
  for (uint32_t i = 0; i < inst->region_count; i++) {
    define(p, inst, params_of(inst->regions[i]), depth);
    EACH_INST (inner, inst->regions[i]) find_last_users(p, inner);
  }
  p->path.count--;
}

static void take_columns(Planner *p, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    Value value = values.at[i];
    p->plan.columns[value] =
        p->spare.count > 0 ? p->spare.at[--p->spare.count] : p->plan.column_count++;
    uint64_t user = (uintptr_t)p->last_users[value];
    p->next_ending[value] = table_get(&p->first_ending, user);
    table_set(&p->scratch, &p->first_ending, user, value);
  }
}

static void assign_columns(Planner *p, const Inst *inst) {
  take_columns(p, results_of(inst));
  for (uint32_t i = 0; i < inst->region_count; i++) take_columns(p, params_of(inst->regions[i]));
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) assign_columns(p, inner);
  }
  for (Value value = table_get(&p->first_ending, (uintptr_t)inst); value != 0;
       value = p->next_ending[value]) {
    list_push(&p->scratch, p->spare, p->plan.columns[value]);
  }
}

Plan plan_entry(Def *def) {
  Planner p = {.plan = {.def = def}, .def = def, .scratch = {.heap = def->arena.heap}};
  workgroup_size(def, p.plan.size);
  p.plan.invocations = p.plan.size[0] * p.plan.size[1] * p.plan.size[2];
  p.plan.subgroup_size = (uint32_t)attr_int(def->root->attrs, "subgroup_size", 1);
  uint32_t count = def->values.count;
  p.plan.columns = arena_array(&def->arena, uint32_t, count);
  p.plan.scopes = arena_array(&def->arena, const Inst *, count);
  p.plan.slots = arena_array(&def->arena, uint32_t, count);
  p.depths = arena_array(&p.scratch, uint32_t, count);
  p.last_users = arena_array(&p.scratch, const Inst *, count);
  p.next_ending = arena_array(&p.scratch, Value, count);
  find_last_users(&p, def->root);
  assign_columns(&p, def->root);
  arena_release(&p.scratch);
  return p.plan;
}
