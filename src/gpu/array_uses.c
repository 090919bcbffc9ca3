// array_uses.c: finds how a def uses each of its arrays, which tells an emitter how to declare it.
#include "gpu/gpu.h"

// WGSL allows no array in an immediate variable, but only Vulkan has room for more than this.
enum { MAX_IMMEDIATE_WORDS = 64 };

static void note_uses(const Def *def, const Block *block, ArrayUse *uses) {
  EACH_INST (inst, block) {
    for (uint32_t i = 0; i < inst->region_count; i++) note_uses(def, inst->regions[i], uses);
    if (!op_has(inst->op, READS | WRITES)) continue;
    ArrayUse *use = &uses[inst->operands[0]];
    use->element = accessed_type(def, inst);
    use->is_atomic |= op_has(inst->op, ATOMIC);
    use->is_written |= op_has(inst->op, WRITES | ATOMIC);
  }
}

bool is_drop_in(const Def *def) { return attr_find(def->root->attrs, "drop_in") != NULL; }

static void note_variable(ArrayUse *use, const Attr *variable) {
  use->variable = variable;
  use->element = TYPE_I32;
  use->is_written = attr_is(variable, "access", "read_write");
  use->least_bytes = (uint32_t)attr_int(variable, "minSize", 0);
  if (attr_is(variable, "space", "storage")) return;
  uint32_t words = (use->least_bytes + 3) / 4;
  use->is_immediate = attr_is(variable, "space", "immediate");
  use->rows = use->is_immediate && words <= MAX_IMMEDIATE_WORDS ? 0 : words / 4;
  use->loose_words = words - 4 * use->rows;
}

const ArrayUse *find_array_uses(const Def *def, Arena *arena) {
  ArrayUse *uses = arena_array(arena, ArrayUse, def->values.count);
  const Attr *argument = is_drop_in(def) ? attr_items(def->root->attrs, "arguments") : NULL;
  Values params = params_of(body_of(def));
  for (uint32_t i = 0; argument && i < params.count; i++, argument = argument->next)
    note_variable(&uses[params.at[i]], argument->items);
  note_uses(def, body_of(def), uses);
  return uses;
}

uint32_t array_length(const Inst *allocation, Type element) {
  uint32_t bytes = (uint32_t)allocation->immediate;
  return bytes ? (bytes - 1) / type_bytes(element) + 1 : 1;
}
