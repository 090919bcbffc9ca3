// access.c: loads, stores and atomics, and the barriers and fences that order them.
#include "spirv/emitter.h"

// ---- Ordering ----

// `spaces` is ORDER_BUFFERS, ORDER_WORKGROUP or both. The Vulkan memory model orders no plain
// access unless it is also told to move the data.
static Id semantics(Binary *b, uint32_t spaces, bool acquires, bool releases) {
  if (!acquires && !releases) return spirv_word(b, 0);
  uint32_t one_way = acquires ? ORDER_ACQUIRE : ORDER_RELEASE;
  uint32_t bits = spaces | (acquires && releases ? ORDER_ACQUIRE_RELEASE : one_way);
  if (b->has_addresses)
    bits |= (acquires ? ORDER_MAKE_VISIBLE : 0) | (releases ? ORDER_MAKE_AVAILABLE : 0);
  return spirv_word(b, bits);
}

// One launch never spans queue families, and that scope needs no feature of its own.
static Id widest_scope(Binary *b) {
  return spirv_word(b, b->has_addresses ? ACROSS_QUEUE_FAMILY : ACROSS_DEVICE);
}

void spirv_synchronize(Emitter *e, const Inst *inst) {
  Binary *b = e->b;
  if (inst->op == OP_FENCE && !b->has_addresses) return;  // WebGPU has none
  uint32_t spaces = ORDER_WORKGROUP | (inst->flags & FLAG_RELAXED ? 0 : ORDER_BUFFERS);
  Id order = semantics(b, spaces, true, true);
  if (inst->op == OP_FENCE) {
    spirv_put(b, SECTION_CODE, S_MEMORY_BARRIER, WORDS(widest_scope(b), order));
    return;
  }
  if (inst->kind == SCOPE_SUBGROUP) spirv_use(b, FEATURE_GROUP_NON_UNIFORM);
  Id scope = spirv_word(b, inst->kind == SCOPE_SUBGROUP ? ACROSS_SUBGROUP : ACROSS_WORKGROUP);
  spirv_put(b, SECTION_CODE, S_CONTROL_BARRIER, WORDS(scope, scope, order));
}

// ---- Accesses ----

Id spirv_element_pointer(Emitter *e, const Inst *inst) {
  Binary *b = e->b;
  StorageClass storage = spirv_storage_of(e, inst->operands[0]);
  Type type = accessed_type(e->def, inst);
  Id base = e->ids[inst->operands[0]];
  Id index = e->ids[inst->operands[1]];
  Id pointer = spirv_pointer(b, storage, spirv_scalar(b, type));
  const ArrayUse *use = &e->arrays[inst->operands[0]];
  int64_t word = 0;
  if (is_block(use) && inst->kind < LOOSE_WORD) {
    Id rows = spirv_word(b, 0);
    return spirv_op(b, S_ACCESS_CHAIN, pointer,
                    WORDS(base, rows, index, spirv_word(b, inst->kind)));
  }
  if (use->rows && match_constant(e->def, inst->operands[1], &word))
    index = spirv_word(b, (uint32_t)word + 1);
  if (storage != IN_STORAGE_BUFFER && storage != IN_PHYSICAL_BUFFER)
    return spirv_binary(b, S_ACCESS_CHAIN, pointer, base, index);
  if (storage == IN_PHYSICAL_BUFFER)
    base = spirv_pointer_from_address(b, spirv_buffer_type(b, type), base);
  return spirv_ternary(b, S_ACCESS_CHAIN, pointer, base, spirv_word(b, 0), index);
}

static Id access_atomically(Emitter *e, const Inst *inst, Id pointer, Type type) {
  Binary *b = e->b;
  bool is_shared = spirv_storage_of(e, inst->operands[0]) == IN_WORKGROUP;
  // Lowering leaves neither of these in workgroup memory.
  if (type == TYPE_I64) spirv_use(b, FEATURE_STORAGE_BUFFER_INT64_ATOMICS);
  if (type == TYPE_F32) spirv_use(b, FEATURE_STORAGE_BUFFER_FLOAT32_ATOMIC_ADD);
  // WebGPU's atomics are all relaxed.
  bool orders = b->has_addresses && !(inst->flags & FLAG_RELAXED);
  uint32_t spaces = ORDER_BUFFERS | ORDER_WORKGROUP;
  Id scope = is_shared ? spirv_word(b, ACROSS_WORKGROUP) : widest_scope(b);
  Id order =
      semantics(b, spaces, orders && op_has(inst->op, READS), orders && op_has(inst->op, WRITES));
  Id scalar = spirv_scalar(b, type);
  Id data[2] = {0};
  for (uint32_t i = 2; i < inst->operand_count; i++) {
    data[i - 2] = e->ids[inst->operands[i]];
    // naga refuses an operand that comes straight out of a loop.
    if (!b->has_addresses) data[i - 2] = spirv_unary(b, S_COPY_OBJECT, scalar, data[i - 2]);
  }
  switch (inst->op) {
    case OP_ATOMIC_LOAD: return spirv_ternary(b, S_ATOMIC_LOAD, scalar, pointer, scope, order);
    case OP_ATOMIC_RMW:
      return spirv_op(b, spirv_spelling(inst->kind)->atomic, scalar,
                      WORDS(pointer, scope, order, data[0]));
    case OP_ATOMIC_CMPXCHG:
      return spirv_op(
          b, S_ATOMIC_COMPARE_EXCHANGE, scalar,
          WORDS(pointer, scope, order, semantics(b, spaces, orders, false), data[1], data[0]));
    default: spirv_put(b, SECTION_CODE, S_ATOMIC_STORE, WORDS(pointer, scope, order, data[0]));
  }
  return 0;
}

uint32_t spirv_access_operands(const Emitter *e, const Inst *inst, uint32_t *words) {
  StorageClass storage = spirv_storage_of(e, inst->operands[0]);
  bool is_shared = e->b->has_addresses && e->synchronizes && storage != IN_FUNCTION;
  bool is_physical = storage == IN_PHYSICAL_BUFFER;
  words[0] = (is_shared ? ACCESS_NON_PRIVATE : 0) | (is_physical ? ACCESS_ALIGNED : 0);
  if (inst->flags & FLAG_VOLATILE) words[0] |= ACCESS_VOLATILE;
  words[1] = type_bytes(accessed_type(e->def, inst));
  return is_physical ? 2 : words[0] != 0;
}

Id spirv_access(Emitter *e, const Inst *inst) {
  Binary *b = e->b;
  Type type = accessed_type(e->def, inst);
  Id pointer = spirv_element_pointer(e, inst);
  if (op_has(inst->op, ATOMIC)) return access_atomically(e, inst, pointer, type);

  uint32_t words[4] = {pointer};
  uint32_t count = 1;
  if (inst->op == OP_STORE) words[count++] = e->ids[inst->operands[2]];
  count += spirv_access_operands(e, inst, words + count);
  if (inst->op == OP_LOAD) return spirv_op(b, S_LOAD, spirv_scalar(b, type), (Words){words, count});
  spirv_put(b, SECTION_CODE, S_STORE, (Words){words, count});
  return 0;
}
