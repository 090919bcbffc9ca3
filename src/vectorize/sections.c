// sections.c: decides where each instruction runs and where each value waits between sections.
#include "vectorize/sections.h"

#include "ir/trace.h"
#include "ir/uniformity.h"

// Generous, because an index that goes through memory loses its shape.
enum { MAX_RECOMPUTED_OPS = 48 };

typedef struct Contents {
  const Plan *plan;
  bool is_shared;
} Contents;

static void check_shared(void *data, Value value) {
  Contents *contents = data;
  const Plan *plan = contents->plan;
  if (plan->varying[value] || plan->places[value].home != HOME_WORKGROUP) {
    contents->is_shared = false;
  }
}

static bool runs_once(const Plan *plan, const Inst *inst, uint64_t reads, uint64_t writes) {
  const Section *section = plan->current;
  if (reads & section->writes || writes & (section->reads | section->writes)) return false;
  Contents contents = {plan, !has_trait(inst, ATOMIC)};
  each_operand(inst, check_shared, &contents);
  for (uint32_t i = 0; i < inst->result_count; i++) check_shared(&contents, inst->results[i]);
  return contents.is_shared;
}

// 0 if it cannot or should not be recomputed.
static uint32_t recomputing_cost(const Plan *plan, const Inst *inst) {
  if (!op_has(inst->op, PURE) || type_is_float(type_of(plan->def, inst->results[0]))) return 0;
  uint32_t cost = 1;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const Placement *place = &plan->places[inst->operands[i]];
    if (place->home > HOME_RECOMPUTED) return 0;
    cost += place->cost;
  }
  return cost <= MAX_RECOMPUTED_OPS ? cost : 0;
}

static void keep_in_memory(Plan *plan, Value value) {
  plan->places[value].home = HOME_MEMORY;
  values_push(plan->arena, &plan->kept, value);
}

static void note_use(void *data, Value value) {
  Plan *plan = data;
  const Placement *place = &plan->places[value];
  if (place->home == HOME_SECTION && place->section != plan->current) keep_in_memory(plan, value);
}

static void start_section(Plan *plan) {
  plan->current = plan->current->next = arena_new(plan->arena, Section);
}

// It has a section to itself, since other work is for all invocations.
static void place_guarded(Plan *plan, Guarded guarded) {
  if (plan->current->each.count) start_section(plan);
  trace_decision(plan->def->module, guarded.span, DECISION_BOUNDED);
  plan->current->guarded = guarded;
  for (uint32_t i = 0; i < guarded.remaining.count; i++) note_use(plan, guarded.remaining.at[i]);
  EACH_INST (inst, guarded.arm) each_operand(inst, note_use, plan);
  start_section(plan);
}

static void place(Plan *plan, const Inst *inst) {
  uint64_t reads = roots_accessed(plan->def, inst, READS);
  uint64_t writes = roots_written(plan->def, inst);
  if (runs_once(plan, inst, reads, writes)) {
    if (inst->op != OP_CONSTANT) trace_decision(plan->def->module, inst->span, DECISION_ONCE);
    list_push(plan->arena, plan->current->once, inst);
    return;
  }
  uint32_t cost = recomputing_cost(plan, inst);
  if (cost) {
    plan->places[inst->results[0]] = (Placement){.home = HOME_RECOMPUTED, .cost = cost};
    return;
  }
  Guarded guarded;
  if (match_guard(plan, inst, &guarded)) {
    place_guarded(plan, guarded);
    return;
  }
  Section *section = plan->current;
  section->reads |= reads;
  section->writes |= writes;
  list_push(plan->arena, section->each, inst);
  each_operand(inst, note_use, plan);
  for (uint32_t i = 0; i < inst->result_count; i++) {
    plan->places[inst->results[i]] = (Placement){.home = HOME_SECTION, .section = section};
  }
}

static void place_merged(Plan *plan, Values merged) {
  for (uint32_t i = 0; i < merged.count; i++) {
    if (plan->varying[merged.at[i]]) keep_in_memory(plan, merged.at[i]);
  }
}

// The spine reads a uniform value of a section from memory, once the section is over.
static void end_section(Plan *plan, const Inst *end) {
  plan->current->end = end;
  for (uint32_t i = 0; i < end->operand_count; i++) {
    Value value = end->operands[i];
    note_use(plan, value);
    if (plan->places[value].home == HOME_SECTION && !plan->varying[value])
      keep_in_memory(plan, value);
  }
}

// A uniform branch that is all that remains of a block costs nothing to take once, and the guards
// and uniform work inside it then come to the surface.
static bool joins_spine(const Plan *plan, const Inst *inst, const Block *block) {
  bool is_all_that_remains = inst->next == block->last && !plan->current->each.count;
  return has_op(inst, OP_BARRIER) ||
         (inst->op == OP_IF && is_all_that_remains && !plan->varying[inst->operands[0]]);
}

static Section *plan_block(Plan *plan, const Block *block) {
  Section *first = plan->current = arena_new(plan->arena, Section);
  for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
    if (!joins_spine(plan, inst, block)) {
      place(plan, inst);
      continue;
    }
    trace_decision(plan->def->module, inst->span, DECISION_ONCE);
    Section *section = plan->current;
    end_section(plan, inst);
    for (uint32_t i = 0; i < inst->region_count; i++) {
      place_merged(plan, params_of(inst->regions[i]));
      section->regions[i] = plan_block(plan, inst->regions[i]);
    }
    place_merged(plan, results_of(inst));
    plan->current = section;
    start_section(plan);
  }
  end_section(plan, block->last);
  return first;
}

void plan_sections(Plan *plan, const Def *def, uint32_t lanes, Arena *arena) {
  *plan = (Plan){.def = def, .arena = arena, .varying = find_varying(def, arena)};
  plan->places = arena_array(arena, Placement, def->values.count);
  workgroup_size(def, plan->size);
  plan->is_flat = plan->size[0] % lanes != 0 && plan->size[1] * plan->size[2] > 1;
  plan->first = plan_block(plan, body_of(def));
}
