// roots.c: turns a buffer that is chosen at run time into a number, and a branch at each access.
//
// A root is a buffer parameter or an allocation. Buffers that meet in a select, a branch or a loop
// form a class, and an access through one of them branches over the roots of its class.
#include "base/bits.h"
#include "gpu/gpu.h"
#include "ir/rewrite.h"

typedef struct Class {
  Value parent;     // 0 in the value that stands for the class
  ValueList roots;  // new values, by number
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

static void unite(void *resolver, Value from, Value to) {
  Resolver *s = resolver;
  if (type_of(s->r.from, to) != TYPE_BUFFER) return;
  Value first = leader_of(s->classes, from);
  Value second = leader_of(s->classes, to);
  if (first != second) s->classes[second].parent = first;
}

static void unite_around(void *resolver, const Inst *inst) {
  for (uint32_t i = 1; inst->op == OP_SELECT && i < 3; i++)
    unite(resolver, inst->operands[i], inst->results[0]);
  each_flow(inst, unite, resolver);
}

static void add_root(Resolver *s, Value old, Value root) {
  Class *class = &s->classes[leader_of(s->classes, old)];
  s->r.map[old] = build_i32(&s->r.b, class->roots.count);
  builder_name(&s->r.b, root, value_name(s->r.from, old));
  values_push(&s->r.b.scratch, &class->roots, root);
}

static void hoist_allocation(void *resolver, const Inst *inst) {
  Resolver *s = resolver;
  s->r.b.span = inst->span;
  if (inst->op == OP_ALLOCATE)
    add_root(s, inst->results[0], build(&s->r.b, inst, TYPE_BUFFER, NO_VALUES));
}

static Value use_root(Resolver *s, const Inst *inst, Value root) {
  Value *operands = rewrite_operand_array(&s->r, inst);
  operands[0] = root;
  Type type = inst->result_count ? type_of(s->r.from, inst->results[0]) : TYPE_NONE;
  return build_from(&s->r.b, inst, type, operands, inst->operand_count);
}

// Halves the numbers from `first` to `last` at each branch.
static Value use_any_root(Resolver *s, const Inst *inst, const Value *roots, uint32_t first,
                          uint32_t last) {
  Builder *b = &s->r.b;
  if (first == last) return use_root(s, inst, roots[first]);
  uint32_t middle = (first + last) / 2;
  build_if(b, build_cmpi_with(b, CMP_ULE, s->r.map[inst->operands[0]], middle));
  build_else_with(b, use_any_root(s, inst, roots, first, middle));
  return build_end_with(b, use_any_root(s, inst, roots, middle + 1, last));
}

static bool visit(Rewriter *r, const Inst *inst) {
  Resolver *s = (Resolver *)r;
  if (inst->op == OP_ALLOCATE) return true;
  if (inst->op == OP_SELECT && type_of(r->from, inst->results[0]) == TYPE_BUFFER) {
    Values operands = rewrite_operands(r, inst);
    r->map[inst->results[0]] = build(&r->b, inst, TYPE_I32, operands);
    return true;
  }
  if (!op_has(inst->op, READS | WRITES) && inst->op != OP_BUFFER_LENGTH) return false;
  Value buffer = inst->operands[0];
  const Class *class = &s->classes[leader_of(s->classes, buffer)];
  Facts number = facts_of(r->b.def, r->map[buffer]);
  Value result = use_any_root(s, inst, class->roots.at, (uint32_t)most(number.min, 0),
                              (uint32_t)least(number.max, class->roots.count - 1));
  rewrite_result(r, inst, result);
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
  s.classes = per_value(&s.r, Class);
  EACH_INST (inst, body_of(def)) each_inst(inst, unite_around, &s);
  Values params = params_of(body_of(def));
  for (uint32_t i = 0; i < params.count; i++) {
    if (type_of(def, params.at[i]) == TYPE_BUFFER)
      add_root(&s, params.at[i], s.r.map[params.at[i]]);
  }
  each_inst(def->root, hoist_allocation, &s);
  return rewrite_finish(&s.r);
}
