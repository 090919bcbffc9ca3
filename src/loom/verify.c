// verify.c: walks a module, checks where ops stand and what they can see, and calls the other
// checks.
#include "loom/verify.h"

#include "loom/loom.h"
#include "loom/verifier.h"

APART const TypeInfo *checked_type(const Verifier *v, Type type) {
  return type_info(v->module, type);
}

APART Type value_type(const Verifier *v, Value value) { return type_of(v->def, value); }

static bool dominates(const Verifier *v, uint32_t block) {
  if (block == v->node) return true;
  const Node *from = &v->nodes[block];
  const Node *to = &v->nodes[v->node];
  return to->size == 0 || to->first - from->first < from->size;
}

static bool check_use(Verifier *v, Value value) {
  if (value == 0 || value >= v->def->values.count) {
    return reject(v, "STRUCTURE/DOMINANCE", "uses a value that does not exist");
  }
  const ValueInfo *info = &v->def->values.at[value];
  Definition definition = v->definitions[value];
  if (info->is_literal || (definition.owner && dominates(v, definition.block))) return true;
  reject(v, "STRUCTURE/DOMINANCE", "uses %s, which is not defined on every path that leads here",
         show_value(v, value));
  Span span = info->inst ? info->inst->span : v->nodes[definition.block].block->span;
  report_related(&v->module->log, span, "defined here");
  return false;
}

static bool check_attr_uses(Verifier *v, const Attr *list) {
  EACH_ATTR (attr, list) {
    if (attr->kind == ATTR_VALUE && !check_use(v, attr->value)) return false;
    if (!check_attr_uses(v, attr->items)) return false;
  }
  return true;
}

static bool check_uses(Verifier *v) {
  for (uint32_t i = 0; i < v->inst->operand_count; i++) {
    if (!check_use(v, v->inst->operands[i])) return false;
  }
  // A signature's predicates name its parameters and results, which the parser has seen to.
  return v->inst == v->def->root || check_attr_uses(v, v->inst->attrs);
}

static void set_scope(Verifier *v, Values values, const Inst *owner) {
  for (uint32_t i = 0; i < values.count; i++) {
    v->definitions[values.at[i]] = (Definition){owner, v->node};
  }
}

static bool check_value_type(Verifier *v, Type type) {
  const TypeInfo *info = checked_type(v, type);
  for (uint32_t i = 0; i < info->rank; i++) {
    if (info->dims[i].value && !check_use(v, info->dims[i].value)) return false;
  }
  return check_attr_uses(v, info->attrs) && check_type(v, type);
}

static void check_value_types(Verifier *v, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    if (!check_value_type(v, value_type(v, values.at[i]))) return;
  }
}

static const Type *types_of(Verifier *v, Values values) {
  Type *types = arena_array(v->scratch, Type, values.count);
  for (uint32_t i = 0; i < values.count; i++) types[i] = value_type(v, values.at[i]);
  return types;
}

static bool is_launch(Op op) {
  return (op >= OP_KERNEL_LAUNCH && op <= OP_KERNEL_LAUNCH_CONCURRENT) ||
         (op >= OP_COMMAND_LAUNCH && op <= OP_COMMAND_PARAMETER_BASE);
}

static bool is_core_branch(Op op) { return op == OP_CFG_BR || op == OP_CFG_COND_BR; }

static bool check_placement(Verifier *v) {
  Op op = v->inst->op;
  bool is_shared = op_is_core(op) ? op_form(op) != FORM_CORE : is_core_branch(op);
  if (!is_shared && op_is_core(op) != v->in_core) {
    return reject(v, "STRUCTURE/PLACEMENT", "%s stand in a core entry",
                  v->in_core ? "cannot" : "can only");
  }
  if (op_has(op, SYMBOL) != (v->inst == v->def->root)) {
    return reject(v, "STRUCTURE/PLACEMENT", "is on the wrong side of the top level");
  }
  if (is_test_op(op) && !v->in_check) {
    return reject(v, "STRUCTURE/PLACEMENT", "can only stand in a check.case or check.scenario");
  }
  if (is_launch(op) && v->def->root->op == OP_KERNEL_DEF) {
    return reject(v, "KERNEL/PLACEMENT", "cannot stand in a kernel");
  }
  bool needs_grid = op_has(op, KERNEL_ONLY | CONVERGENT) && op != OP_KERNEL_SUBGROUP_SIZE;
  if (v->in_launch_config && (needs_grid || op_has(op, WRITES | ATOMIC | EXITS))) {
    return reject(v, "KERNEL/PLACEMENT",
                  "cannot stand in a kernel's first region, which only computes the launch");
  }
  if (v->def->root->op == OP_COMMAND_DEF && (needs_grid || op_has(op, WRITES | ATOMIC))) {
    return reject(v, "COMMAND/EFFECT", "cannot stand in a command program, which only launches");
  }
  if (v->in_check && (needs_grid || op == OP_FUNC_EXIT)) {
    return reject(v, "STRUCTURE/PLACEMENT", "cannot stand in a check");
  }
  return true;
}

static bool check_inst(Verifier *v) {
  if (!check_placement(v) || !check_uses(v)) return false;
  v->operands = types_of(v, operands_of(v->inst));
  v->results = types_of(v, results_of(v->inst));
  if (!check_rule(v) || !check_attrs(v) || !check_shapes(v) || !check_control(v)) return false;
  if (v->in_core) return check_core(v);
  return check_symbols(v) && (!is_test_op(v->inst->op) || check_test_op(v));
}

static void verify_inst(Verifier *v, const Inst *inst);

static void verify_block(Verifier *v, const Inst *owner, const Block *block) {
  v->inst = owner;
  set_scope(v, params_of(block), owner);
  check_value_types(v, params_of(block));
  EACH_INST (inst, block) verify_inst(v, inst);
}

static void leave_block(Verifier *v, const Block *block) {
  set_scope(v, params_of(block), NULL);
  EACH_INST (inst, block) set_scope(v, results_of(inst), NULL);
}

// The ending of a region is judged against its owner, and so only if that is sound.
static void verify_region(Verifier *v, const Inst *owner, uint32_t region, bool is_sound) {
  const Block *entry = owner->regions[region];
  bool is_body = owner == v->def->root;
  v->inst = owner;
  if (is_body) {
    v->in_launch_config = owner->op == OP_KERNEL_DEF && region == 0;
    v->node = 0;
    if (!find_dominators(v, entry)) return;
  }
  if (entry->next && (!is_body || v->in_check || v->in_launch_config)) {
    reject(v, "STRUCTURE/BLOCKS", "expects one block in this region");
    report_related(&v->module->log, entry->next->span, "a second block");
    return;
  }
  for (const Block *block = entry; block; block = block->next) {
    verify_block(v, owner, block);
    if (is_sound) check_ending(v, owner, region, block);
    if (block->next) v->node++;
  }
  if (!is_body) leave_block(v, entry);
}

static void verify_inst(Verifier *v, const Inst *inst) {
  v->inst = inst;
  bool is_sound = check_inst(v);
  v->depth++;
  for (uint32_t i = 0; i < inst->region_count; i++) verify_region(v, inst, i, is_sound);
  v->depth--;
  v->inst = inst;
  if (inst == v->def->root) v->node = 0;
  set_scope(v, results_of(inst), inst);
  if (is_sound) check_value_types(v, results_of(inst));
}

void verify_module(Module *module) {
  Arena scratch = {.heap = &module->heap};
  Table parameters = {0};
  check_names(&(Verifier){.module = module, .scratch = &scratch});
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    Verifier v = {
        .module = module,
        .scratch = &scratch,
        .def = def,
        .in_core = op_is_core(def->root->op),
        .in_check = is_test_op(def->root->op),
        .parameters = &parameters,
        .definitions = arena_array(&scratch, Definition, def->values.count),
    };
    verify_inst(&v, def->root);
    arena_release(&scratch);
  }
  arena_release(&scratch);
}

bool verify_shapes(const Def *def, const Inst *inst, const Type operands[], const Type results[]) {
  Arena scratch = {.heap = &def->module->heap};
  Verifier v = {.module = def->module,
                .scratch = &scratch,
                .def = def,
                .inst = inst,
                .operands = operands,
                .results = results};
  bool ok = check_shapes(&v);
  arena_release(&scratch);
  return ok;
}
