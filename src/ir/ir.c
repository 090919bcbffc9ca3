// ir.c: modules, defs and instructions, and plain questions about them.
#include "ir/ir.h"

#include <string.h>

#include "ir/facts.h"

void module_init(Module *module) {
  module->arena.heap = &module->heap;
  module->log.arena = &module->arena;
  for (TypeKind kind = TYPE_NONE; kind <= TYPE_LABEL; kind++) {
    type_intern(module, &(TypeInfo){.kind = kind});
  }
}

Name module_name(Module *module, const char *string) {
  return names_intern(&module->arena, &module->names, string, strlen(string));
}

void module_add(Module *module, Def *def) {
  list_push(&module->arena, module->defs, def);
  if (def->name && !module_find(module, def->name)) {
    table_set(&module->arena, &module->symbols, (uintptr_t)def->name, module->defs.count);
  }
}

Def *module_find(const Module *module, Name name) {
  uint32_t found = table_get(&module->symbols, (uintptr_t)name);
  return found ? module->defs.at[found - 1] : NULL;
}

Def *def_new(Module *module, Name name) {
  Arena arena = {.heap = &module->heap};
  Def *def = arena_new(&arena, Def);
  *def = (Def){.module = module, .arena = arena, .name = name};
  def_add_value(def, TYPE_NONE);
  return def;
}

void def_release(Def *def) { arena_release(&def->arena); }

Value def_add_value(Def *def, Type type) {
  Facts facts = facts_unknown(type_element(def->module, type));
  list_push(&def->arena, def->values, (ValueInfo){.type = type, .facts = facts});
  return def->values.count - 1;
}

Inst *def_new_inst(Def *def, Op op, uint32_t operands, uint32_t results, uint32_t regions) {
  Inst *inst = arena_new(&def->arena, Inst);
  inst->op = op;
  inst->operand_count = operands;
  inst->result_count = results;
  inst->region_count = regions;
  inst->operands = arena_array(&def->arena, Value, (size_t)operands + results);
  inst->results = inst->operands + operands;
  if (regions) inst->regions = arena_array(&def->arena, Block *, regions);
  return inst;
}

void block_append(Block *block, Inst *inst) {
  if (block->last) {
    block->last->next = inst;
  } else {
    block->first = inst;
  }
  block->last = inst;
}

const Inst *match_op(const Def *def, Value value, Op op) {
  const Inst *inst = inst_of(def, value);
  return inst && inst->op == op ? inst : NULL;
}

bool match_constant(const Def *def, Value value, int64_t *bits) {
  const Inst *splat = match_op(def, value, OP_SPLAT);
  const Inst *constant = match_op(def, splat ? splat->operands[0] : value, OP_CONSTANT);
  if (constant) *bits = constant->immediate;
  return constant != NULL;
}

bool has_trait(const Inst *inst, uint32_t traits) {
  if (op_has(inst->op, traits)) return true;
  for (uint32_t i = 0; i < inst->region_count; i++) {
    for (const Block *block = inst->regions[i]; block; block = block->next) {
      EACH_INST (inner, block) {
        if (has_trait(inner, traits)) return true;
      }
    }
  }
  return false;
}

uint32_t inst_size(const Inst *inst) {
  uint32_t size = 1;
  for (uint32_t i = 0; i < inst->region_count; i++) {
    for (const Block *block = inst->regions[i]; block; block = block->next) {
      EACH_INST (inner, block) size += inst_size(inner);
    }
  }
  return size;
}

void workgroup_size(const Def *def, uint32_t size[3]) {
  const Attr *list = attr_find(def->root->attrs, "workgroup_size");
  const Attr *item = list ? list->items : NULL;
  for (int axis = 0; axis < 3; axis++) {
    size[axis] = item ? (uint32_t)item->integer : 1;
    if (item) item = item->next;
  }
}
