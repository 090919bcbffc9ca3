// roots.c: turns a buffer that is chosen at run time into a number, and a branch at each access.
//
// A root is a buffer parameter or an allocation. Buffers that meet in a select, a branch or a loop
// form a class, and an access through one of them branches over the roots of its class.
#include "base/bits.h"
#include "gpu/gpu.h"
#include "ir/rewrite.h"

typedef struct Class {
  Value parent;       // 0 in the value that stands for the class
  LIST(Value) roots;  // new values, by number
} Class;

typedef struct Resolver {
  Rewriter r;
  Class *classes;  // by value of the old def
} Resolver;

static Value leader_of(Class *classes, Value value) {
  for (Value parent = 0; (parent = classes[value].parent); value = parent) {
    if (classes[parent].parent) classes[value].parent = classes[parent].parent;
  }
  return value;
}

static void unite(Resolver *s, Values from, Values to) {
  for (uint32_t i = 0; i < to.count; i++) {
    if (type_of(s->r.from, to.at[i]) != TYPE_BUFFER) continue;
    Value first = leader_of(s->classes, from.at[i]);
    Value second = leader_of(s->classes, to.at[i]);
    if (first != second) s->classes[second].parent = first;
  }
}

static void unite_around(Resolver *s, const Inst *inst) {
  Values results = results_of(inst);
  if (inst->op == OP_SELECT) {
    for (uint32_t i = 1; i < 3; i++) unite(s, values_after(operands_of(inst), i), results);
  }
  if (!inst->region_count) return;
  Values first = operands_of(inst->regions[0]->last);
  Values last = operands_of(inst->regions[inst->region_count - 1]->last);
  Values params = params_of(inst->regions[0]);
  if (inst->op == OP_WHILE) {
    unite(s, operands_of(inst), params);
    unite(s, last, params);
    unite(s, values_after(first, 1), results);
    unite(s, params_of(inst->regions[1]), results);
    return;
  }
  unite(s, first, results);
  unite(s, last, results);
  if (inst->op == OP_FOR) {
    unite(s, values_after(operands_of(inst), 3), results);
    unite(s, values_after(params, 1), results);
  }
}

static void find_classes(Resolver *s, const Block *block) {
  EACH_INST (inst, block) {
    unite_around(s, inst);
    for (uint32_t i = 0; i < inst->region_count; i++) find_classes(s, inst->regions[i]);
  }
}

static void add_root(Resolver *s, Value old, Value root) {
  Class *class = &s->classes[leader_of(s->classes, old)];
  s->r.map[old] = build_i32(&s->r.b, class->roots.count);
  builder_name(&s->r.b, root, s->r.from->values.at[old].name);
  list_push(&s->r.b.scratch, class->roots, root);
}

static void hoist_allocations(Resolver *s, const Block *block) {
  EACH_INST (inst, block) {
    s->r.b.span = inst->span;
    if (inst->op == OP_ALLOCATE) {
      add_root(s, inst->results[0], build(&s->r.b, inst, TYPE_BUFFER, NO_VALUES));
    }
    for (uint32_t i = 0; i < inst->region_count; i++) hoist_allocations(s, inst->regions[i]);
  }
}

static Value use_root(Resolver *s, const Inst *inst, Value root) {
  Values rest = rewrite_values(&s->r, values_after(operands_of(inst), 1));
  Type type = inst->result_count ? type_of(s->r.from, inst->results[0]) : TYPE_NONE;
  return build(&s->r.b, inst, type, values_join(&s->r.b.scratch, VALUES(root), rest));
}

// Halves the numbers from `first` to `last` at each branch.
static Value use_any_root(Resolver *s, const Inst *inst, const Value *roots, uint32_t first,
                          uint32_t last) {
  Builder *b = &s->r.b;
  if (first == last) return use_root(s, inst, roots[first]);
  uint32_t middle = (first + last) / 2;
  build_if(b, build_cmpi_with(b, CMP_ULE, s->r.map[inst->operands[0]], middle));
  Value result = use_any_root(s, inst, roots, first, middle);
  build_else(b, (Values){&result, inst->result_count});
  result = use_any_root(s, inst, roots, middle + 1, last);
  Values results = build_end(b, (Values){&result, inst->result_count});
  return results.count ? results.at[0] : 0;
}

static bool visit(Rewriter *r, const Inst *inst) {
  Resolver *s = (Resolver *)r;
  if (inst->op == OP_ALLOCATE) return true;
  if (inst->op == OP_SELECT && type_of(r->from, inst->results[0]) == TYPE_BUFFER) {
    Values operands = rewrite_values(r, operands_of(inst));
    r->map[inst->results[0]] = build(&r->b, inst, TYPE_I32, operands);
    return true;
  }
  if (!op_has(inst->op, READS | WRITES) && inst->op != OP_BUFFER_LENGTH) return false;
  Value buffer = inst->operands[0];
  const Class *class = &s->classes[leader_of(s->classes, buffer)];
  Facts number = facts_of(r->b.def, r->map[buffer]);
  Value result = use_any_root(s, inst, class->roots.at, (uint32_t)most(number.min, 0),
                              (uint32_t)least(number.max, class->roots.count - 1));
  rewrite_bind(r, results_of(inst), (Values){&result, inst->result_count});
  return true;
}

static bool is_resolved(const Def *def) {
  for (Value value = 1; value < def->values.count; value++) {
    const ValueInfo *info = &def->values.at[value];
    bool is_root = !info->depth && (!info->inst || info->inst->op == OP_ALLOCATE);
    if (info->type == TYPE_BUFFER && !is_root) return false;
  }
  return def->is_folded;
}

Def *resolve_roots(const Def *def, const Profile *profile) {
  (void)profile;
  if (is_resolved(def)) return NULL;
  Resolver s = {.r = {.visit = visit, .adds_writes = true}};
  rewrite_start(&s.r, def);
  s.classes = arena_array(&s.r.b.scratch, Class, def->values.count);
  find_classes(&s, body_of(def));
  Values params = params_of(body_of(def));
  for (uint32_t i = 0; i < params.count; i++) {
    if (type_of(def, params.at[i]) == TYPE_BUFFER)
      add_root(&s, params.at[i], s.r.map[params.at[i]]);
  }
  hoist_allocations(&s, body_of(def));
  return rewrite_finish(&s.r);
}
