// uniformity.c: finds the values that may differ between invocations.
//
// One walk records which values feed which. Variation then spreads along those edges from its
// sources, so the time is linear however deeply loops nest.
#include "ir/uniformity.h"

#include "ir/constructs.h"

typedef struct Edge {
  Value to;
  uint32_t next;  // position plus one
} Edge;

typedef struct Graph {
  const Def *def;
  Arena arena;
  uint32_t size[3];
  uint32_t *first;  // by value: the position of its latest edge, plus one
  LIST(Edge) edges;
  ValueList reached;
  const bool *is_doubted;  // may be NULL
  bool *varying;
  const Inst **source;  // by varying value: where its variation starts
} Graph;

static void reach(Graph *g, Value value, const Inst *source) {
  if (g->varying[value]) return;
  g->varying[value] = true;
  g->source[value] = source;
  values_push(&g->arena, &g->reached, value);
}

static void feed(void *graph, Value from, Value to) {
  Graph *g = graph;
  list_push(&g->arena, g->edges, (Edge){to, g->first[from]});
  g->first[from] = g->edges.count;
}

static void connect_construct(Graph *g, const Inst *inst) {
  Values params = params_of(inst->regions[0]);
  Values controls = controls_of(inst);
  for (uint32_t i = 0; i < controls.count; i++) {
    for (uint32_t k = 0; k < inst->result_count; k++) feed(g, controls.at[i], inst->results[k]);
    // A counter follows from the lower bound and the step alone.
    if (inst->op == OP_FOR && i != 1) feed(g, controls.at[i], params.at[0]);
  }
  each_flow(inst, feed, g);
  for (uint32_t i = 0; inst->op == OP_INVOCATIONS && i < params.count; i++)
    reach(g, params.at[i], inst);
}

static bool is_source(const Graph *g, const Inst *inst) {
  if (g->size[0] * g->size[1] * g->size[2] == 1) return false;
  if (inst->op == OP_WORKITEM_ID) return g->size[inst->kind] > 1;
  if (inst->op == OP_LOAD && g->is_doubted) return g->is_doubted[inst->operands[0]];
  if (inst->op == OP_LOAD) return (facts_of(g->def, inst->operands[0]).roots & ROOTS_PRIVATE) != 0;
  return op_has(inst->op, ATOMIC | CONVERGENT);
}

static void connect_block(Graph *g, const Block *block) {
  EACH_INST (inst, block) {
    if (inst->region_count) {
      connect_construct(g, inst);
      for (uint32_t i = 0; i < inst->region_count; i++) connect_block(g, inst->regions[i]);
    } else if (inst->result_count && inst->op != OP_WORKGROUP_REDUCE) {
      if (is_source(g, inst)) reach(g, inst->results[0], inst);
      for (uint32_t i = 0; i < inst->operand_count; i++) {
        feed(g, inst->operands[i], inst->results[0]);
      }
    }
  }
}

Variation trace_variation(const Def *def, const bool *is_doubted, Arena *arena) {
  Graph g = {.def = def, .is_doubted = is_doubted, .arena = {.heap = &def->module->heap}};
  workgroup_size(def, g.size);
  g.varying = arena_array(arena, bool, def->values.count);
  g.source = arena_array(arena, const Inst *, def->values.count);
  g.first = arena_array(&g.arena, uint32_t, def->values.count);
  connect_block(&g, body_of(def));
  for (uint32_t i = 0; i < g.reached.count; i++) {
    Value from = g.reached.at[i];
    for (uint32_t edge = g.first[from]; edge; edge = g.edges.at[edge - 1].next) {
      reach(&g, g.edges.at[edge - 1].to, g.source[from]);
    }
  }
  arena_release(&g.arena);
  return (Variation){g.varying, g.source};
}

const bool *find_varying(const Def *def, Arena *arena) {
  return trace_variation(def, NULL, arena).varying;
}

Value varying_control(const Inst *inst, const bool *varying) {
  Values deciding = controls_of(inst);
  for (uint32_t i = 0; i < deciding.count; i++) {
    if (varying[deciding.at[i]]) return deciding.at[i];
  }
  return 0;
}

bool diverges_around(const Inst *outer, const bool *varying, Op op, uint32_t traits) {
  if (diverges(outer, varying)) return has_op(outer, op) || has_trait(outer, traits);
  for (uint32_t i = 0; i < outer->region_count; i++) {
    EACH_INST (inst, outer->regions[i]) {
      if (diverges_around(inst, varying, op, traits)) return true;
    }
  }
  return false;
}
