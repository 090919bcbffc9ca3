// ir.c: modules, defs and instructions, and plain questions about them.
#include "ir/ir.h"

#include <string.h>

#include "ir/facts.h"

const Value *join_arrays(Arena *arena, Values first, Values rest) {
  Value *all = arena_array(arena, Value, first.count + rest.count);
  for (uint32_t i = 0; i < first.count; i++) all[i] = first.at[i];
  for (uint32_t i = 0; i < rest.count; i++) all[first.count + i] = rest.at[i];
  return all;
}

void values_push(Arena *arena, ValueList *list, Value value) { list_push(arena, *list, value); }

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

Name format_name(Module *module, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = vformat_string(&module->arena, format, arguments);
  va_end(arguments);
  return module_name(module, text);
}

Name suffixed_name(Module *module, Name name, const char *suffix) {
  return name ? format_name(module, "%s%s", name, suffix) : NULL;
}

void module_add(Module *module, Def *def) {
  list_push(&module->arena, module->defs, def);
  if (def->name && !module_find(module, def->name)) {
    table_set(&module->arena, &module->symbols, (uintptr_t)def->name, module->defs.count);
  }
}

void module_clear(Module *module) {
  memset(&module->defs, 0, sizeof module->defs);
  module->symbols = (Table){0};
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

void def_release(Def *def) {
  def->module->built_values -= def->built_values;
  arena_release(&def->arena);
}

Value def_add_value(Def *def, Type type) {
  Facts facts = facts_unknown(type_element(def->module, type));
  list_push(&def->arena, def->values, (ValueInfo){.type = type, .facts = facts});
  return def->values.count - 1;
}

Inst *def_new_inst(Def *def, Op op, uint32_t operands, uint32_t results, uint32_t regions) {
  Inst *inst =
      arena_allocate(&def->arena, 1, sizeof(Inst) + ((size_t)operands + results) * sizeof(Value));
  inst->op = op;
  inst->operand_count = operands;
  inst->result_count = results;
  inst->region_count = regions;
  inst->operands = (Value *)(inst + 1);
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

bool is_vector_op(const Def *def, const Inst *inst) {
  Value first = inst->operand_count ? inst->operands[0] : inst->result_count ? inst->results[0] : 0;
  return first < def->values.count &&
         type_info(def->module, type_of(def, first))->kind == TYPE_VECTOR;
}

const Inst *match_op(const Def *def, Value value, Op op) {
  const Inst *inst = inst_of(def, value);
  return inst && inst->op == op ? inst : NULL;
}

bool match_constant(const Def *def, Value value, int64_t *bits) {
  const Inst *inst = inst_of(def, value);
  if (inst && inst->op == OP_SPLAT) inst = inst_of(def, inst->operands[0]);
  if (!inst || inst->op != OP_CONSTANT) return false;
  *bits = inst->immediate;
  return true;
}

static bool contains(const Inst *inst, Op op, uint32_t traits) {
  if (inst->op == op || op_has(inst->op, traits)) return true;
  for (uint32_t i = 0; i < inst->region_count; i++) {
    for (const Block *block = inst->regions[i]; block; block = block->next) {
      EACH_INST (inner, block) {
        if (contains(inner, op, traits)) return true;
      }
    }
  }
  return false;
}

bool has_trait(const Inst *inst, uint32_t traits) { return contains(inst, OP_NONE, traits); }
bool has_op(const Inst *inst, Op op) { return contains(inst, op, 0); }

bool block_has_trait(const Block *block, uint32_t traits) {
  EACH_INST (inst, block) {
    if (has_trait(inst, traits)) return true;
  }
  return false;
}

static bool any_within(const Def *def, const Inst *outer, InstTest *test) {
  for (uint32_t i = 0; i < outer->region_count; i++) {
    EACH_INST (inst, outer->regions[i]) {
      if (test(def, inst) || any_within(def, inst, test)) return true;
    }
  }
  return false;
}

bool any_inst(const Def *def, InstTest *test) { return any_within(def, def->root, test); }

bool has_type(const Def *def, Type type) {
  for (Value value = 1; value < def->values.count; value++) {
    if (type_of(def, value) == type) return true;
  }
  return false;
}

void each_inst(const Inst *inst, void (*visit)(void *data, const Inst *inst), void *data) {
  visit(data, inst);
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) each_inst(inner, visit, data);
  }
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

uint32_t loop_height(const Inst *inst) {
  int64_t height = 0;
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) height = most(height, loop_height(inner));
  }
  return (uint32_t)height + op_has(inst->op, LOOPS);
}

void each_operand(const Inst *inst, void (*use)(void *data, Value value), void *data) {
  for (uint32_t i = 0; i < inst->operand_count; i++) use(data, inst->operands[i]);
  for (uint32_t i = 0; i < inst->region_count; i++) {
    for (const Block *block = inst->regions[i]; block; block = block->next) {
      EACH_INST (inner, block) each_operand(inner, use, data);
    }
  }
}

const char *export_name(const Def *def) {
  const char *name = attr_text(def->root->attrs, "export");
  return name ? name : def->name;
}

void workgroup_size(const Def *def, uint32_t size[3]) {
  const Attr *item = attr_items(def->root->attrs, "workgroup_size");
  for (int axis = 0; axis < 3; axis++) {
    size[axis] = item ? (uint32_t)item->integer : 1;
    if (item) item = item->next;
  }
}

uint32_t invocation_count(const Def *def) {
  uint32_t size[3];
  workgroup_size(def, size);
  return size[0] * size[1] * size[2];
}

Type accessed_type(const Def *def, const Inst *access) {
  return type_of(def, access->result_count ? access->results[0] : access->operands[2]);
}

uint32_t access_bytes(const Def *def, const Inst *access) {
  Type type = accessed_type(def, access);
  const TypeInfo *info = type_info(def->module, type);
  int64_t bits = access->immediate ? access->immediate : type_bits(type_element(def->module, type));
  return (uint32_t)((bits + 7) / 8 * (info->rank ? info->dims[0].extent : 1));
}
