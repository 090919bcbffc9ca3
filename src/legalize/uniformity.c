// uniformity.c: finds varying values, and refuses workgroup barriers that depend on them.
//
// One walk records which values feed which. Variation then spreads along those edges from its
// sources, so the time is linear however deeply loops nest.
#include "legalize/uniformity.h"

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
  LIST(Value) reached;
  const bool *is_doubted;  // may be NULL
  bool *varying;
  const Inst **source;  // by varying value: where its variation starts
} Graph;

static void reach(Graph *g, Value value, const Inst *source) {
  if (g->varying[value]) return;
  g->varying[value] = true;
  g->source[value] = source;
  list_push(&g->arena, g->reached, value);
}

static void feed(Graph *g, Value from, Value to) {
  list_push(&g->arena, g->edges, (Edge){to, g->first[from]});
  g->first[from] = g->edges.count;
}

static void feed_all(Graph *g, Value from, Values to) {
  for (uint32_t i = 0; i < to.count; i++) feed(g, from, to.at[i]);
}

static void feed_each(Graph *g, Values from, Values to) {
  for (uint32_t i = 0; i < to.count; i++) feed(g, from.at[i], to.at[i]);
}

static Values yielded(const Inst *inst, uint32_t region) {
  return operands_of(inst->regions[region]->last);
}

// The operands that decide which way an invocation goes in a construct.
static Values controls(const Inst *inst) {
  switch (inst->op) {
    case OP_IF: return (Values){inst->operands, 1};
    case OP_FOR: return (Values){inst->operands, 3};
    case OP_WHILE: return (Values){yielded(inst, 0).at, 1};
    default: return NO_VALUES;
  }
}

static void connect_construct(Graph *g, const Inst *inst) {
  Values results = results_of(inst);
  Values params = params_of(inst->regions[0]);
  Values deciding = controls(inst);
  for (uint32_t i = 0; i < deciding.count; i++) feed_all(g, deciding.at[i], results);
  if (inst->op == OP_IF) {
    feed_each(g, yielded(inst, 0), results);
    feed_each(g, yielded(inst, 1), results);
  } else if (inst->op == OP_FOR) {
    Values carried = values_after(params, 1);
    feed(g, inst->operands[0], params.at[0]);
    feed(g, inst->operands[2], params.at[0]);
    feed_each(g, values_after(operands_of(inst), 3), carried);
    feed_each(g, yielded(inst, 0), carried);
    feed_each(g, carried, results);
  } else if (inst->op == OP_WHILE) {
    Values forwarded = values_after(yielded(inst, 0), 1);
    feed_each(g, operands_of(inst), params);
    feed_each(g, yielded(inst, 1), params);
    feed_each(g, forwarded, params_of(inst->regions[1]));
    feed_each(g, forwarded, results);
  } else if (inst->op == OP_INVOCATIONS) {
    for (uint32_t i = 0; i < params.count; i++) reach(g, params.at[i], inst);
  }
}

static bool is_source(const Graph *g, const Inst *inst) {
  if (g->size[0] == 1 && g->size[1] == 1 && g->size[2] == 1) return false;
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

// The caller releases `g->arena`. `varying` comes from `arena`, which may be that one.
static void solve(Graph *g, const Def *def, const bool *is_doubted, Arena *arena) {
  *g = (Graph){.def = def, .is_doubted = is_doubted, .arena = {.heap = &def->module->heap}};
  workgroup_size(def, g->size);
  g->varying = arena_array(arena, bool, def->values.count);
  g->first = arena_array(&g->arena, uint32_t, def->values.count);
  g->source = arena_array(&g->arena, const Inst *, def->values.count);
  connect_block(g, body_of(def));
  for (uint32_t i = 0; i < g->reached.count; i++) {
    Value from = g->reached.at[i];
    for (uint32_t edge = g->first[from]; edge; edge = g->edges.at[edge - 1].next) {
      reach(g, g->edges.at[edge - 1].to, g->source[from]);
    }
  }
}

const bool *find_varying_with(const Def *def, const bool *is_doubted, Arena *arena) {
  Graph g;
  solve(&g, def, is_doubted, arena);
  arena_release(&g.arena);
  return g.varying;
}

const bool *find_varying(const Def *def, Arena *arena) {
  return find_varying_with(def, NULL, arena);
}

static Value varying_control(const Inst *inst, const bool *varying) {
  Values deciding = controls(inst);
  for (uint32_t i = 0; i < deciding.count; i++) {
    if (varying[deciding.at[i]]) return deciding.at[i];
  }
  return 0;
}

bool diverges(const Inst *inst, const bool *varying) { return varying_control(inst, varying) != 0; }

// ---- Convergence ----

// NULL unless `inst` needs the whole workgroup.
static const char *workgroup_op_name(const Inst *inst) {
  if (inst->op == OP_WORKGROUP_REDUCE) return "reduction";
  if (inst->op == OP_WORKGROUP_SCAN) return "scan";
  return inst->op == OP_BARRIER && inst->kind == SCOPE_WORKGROUP ? "barrier" : NULL;
}

static const char *source_name(const Inst *source) {
  if (source->op == OP_LOAD) return "a load of private memory";
  if (source->op == OP_WORKGROUP_SCAN) return "the result of a scan";
  if (op_has(source->op, ATOMIC)) return "the result of an atomic op";
  return op_has(source->op, CONVERGENT) ? "the result of a subgroup op" : "the invocation's id";
}

static void report_divergence(const Graph *g, const Inst *inst, const Inst *construct) {
  Diagnostics *log = &g->def->module->log;
  const char *kind = construct->op == OP_IF ? "branch" : "loop";
  const Inst *source = g->source[varying_control(construct, g->varying)];
  report_error(log, inst->span, "KERNEL/DIVERGENT_BARRIER",
               "every invocation must reach a workgroup %s, but this one is under a %s that is "
               "not uniform: it depends on %s",
               workgroup_op_name(inst), kind, source_name(source));
  report_related(log, construct->span, "invocations may part ways at this %s", kind);
  if (source->span.start) report_related(log, source->span, "this differs between invocations");
}

// `diverging` is the outermost enclosing construct that diverges, or NULL.
static void check_block(const Graph *g, const Block *block, const Inst *diverging) {
  EACH_INST (inst, block) {
    if (diverging && workgroup_op_name(inst)) report_divergence(g, inst, diverging);
    const Inst *inner = !diverging && diverges(inst, g->varying) ? inst : diverging;
    for (uint32_t i = 0; i < inst->region_count; i++) check_block(g, inst->regions[i], inner);
  }
}

Def *check_convergence(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_trait(def->root, CONVERGENT)) return NULL;
  Graph g;
  solve(&g, def, NULL, &g.arena);
  // WGSL's own analysis has passed such an entry, and knows more about private memory.
  Def *trusted = attr_find(def->root->attrs, "robust") ? trust_control(def, g.varying) : NULL;
  if (!trusted) check_block(&g, body_of(def), NULL);
  arena_release(&g.arena);
  return trusted;
}
