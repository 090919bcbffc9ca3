// memory.c: variables, the parameter block, accesses and their ordering.
#include "base/bits.h"
#include "spirv/emitter.h"

enum { FIRST_VERSION_TO_LIST_ALL_VARIABLES = SPIRV_VERSION_1(4) };

static StorageClass storage_of(const Emitter *e, Value buffer) {
  const Inst *allocate = inst_of(e->def, buffer);
  if (allocate) return allocate->kind == SPACE_WORKGROUP ? IN_WORKGROUP : IN_FUNCTION;
  const ArrayUse *use = &e->arrays[buffer];
  if (is_block(use)) return use->is_immediate ? IN_PUSH_CONSTANT : IN_UNIFORM;
  return e->b->has_addresses ? IN_PHYSICAL_BUFFER : IN_STORAGE_BUFFER;
}

// ---- Variables ----

Id spirv_declare_variable(Emitter *e, StorageClass storage, Id type) {
  Binary *b = e->b;
  Id pointer = spirv_pointer(b, storage, type);
  if (storage == IN_FUNCTION) return spirv_op(b, S_VARIABLE, pointer, WORDS(storage));
  Id id = spirv_new_id(b);
  spirv_put(b, SECTION_GLOBALS, S_VARIABLE, WORDS(pointer, id, storage));
  if (storage == IN_INPUT || b->version >= FIRST_VERSION_TO_LIST_ALL_VARIABLES)
    list_push(&b->arena, e->interface, id);
  return id;
}

static void bind(Binary *b, Id variable, uint32_t group, uint32_t binding) {
  spirv_decorate(b, WORDS(variable, AS_DESCRIPTOR_SET, group));
  spirv_decorate(b, WORDS(variable, AS_BINDING, binding));
}

// A block that holds any number of elements.
static Id buffer_type(Binary *b, Type element) {
  if (type_bytes(element) == 1) spirv_use(b, FEATURE_STORAGE_BUFFER_8BIT_ACCESS);
  if (type_bytes(element) == 2) spirv_use(b, FEATURE_STORAGE_BUFFER_16BIT_ACCESS);
  Id scalar = spirv_scalar(b, element);
  Id newest = b->last_id;
  Id array = spirv_declare_type(b, S_TYPE_RUNTIME_ARRAY, WORDS(scalar));
  Id block = spirv_declare_type(b, S_TYPE_STRUCT, WORDS(array));
  if (block > newest) {
    spirv_decorate(b, WORDS(array, AS_ARRAY_STRIDE, type_bytes(element)));
    spirv_decorate(b, WORDS(block, AS_BLOCK));
    spirv_put(b, SECTION_DECORATIONS, S_MEMBER_DECORATE, WORDS(block, 0, AS_OFFSET, 0));
  }
  return block;
}

static void declare_allocation(Emitter *e, const Inst *allocate) {
  Binary *b = e->b;
  Value buffer = allocate->results[0];
  Type element = e->arrays[buffer].element;
  if (!element) return;
  spirv_compute_with(b, element);
  int64_t count = (most(allocate->immediate, 1) + type_bytes(element) - 1) / type_bytes(element);
  Id length = spirv_word(b, (uint32_t)count);
  Id array = spirv_declare_type(b, S_TYPE_ARRAY, WORDS(spirv_scalar(b, element), length));
  spirv_define(e, buffer, spirv_declare_variable(e, storage_of(e, buffer), array));
}

static Id load_member(Binary *b, StorageClass storage, Id block, uint32_t member, Type type) {
  Id scalar = spirv_scalar(b, type);
  Id index = spirv_word(b, member);
  Id pointer = spirv_op(b, S_ACCESS_CHAIN, spirv_pointer(b, storage, scalar), WORDS(block, index));
  if (storage != IN_PHYSICAL_BUFFER) return spirv_op(b, S_LOAD, scalar, WORDS(pointer));
  return spirv_op(b, S_LOAD, scalar, WORDS(pointer, ACCESS_ALIGNED, type_bytes(type)));
}

static Id pointer_from_address(Binary *b, Id block, Id address) {
  spirv_use(b, FEATURE_PHYSICAL_STORAGE_BUFFER);
  return spirv_op(b, S_CONVERT_U_TO_PTR, spirv_pointer(b, IN_PHYSICAL_BUFFER, block),
                  WORDS(address));
}

typedef struct Member {
  Value value;
  Type type;
  uint32_t offset;
  Id composite;  // in place of the type
} Member;

// Never shared, since the offsets and names are its own.
static Id struct_type(Emitter *e, const Member *members, uint32_t count) {
  Binary *b = e->b;
  uint32_t *words = arena_array(&b->arena, uint32_t, 1 + count);
  Id block = words[0] = spirv_new_id(b);
  for (uint32_t i = 0; i < count; i++) {
    words[1 + i] = members[i].composite ? members[i].composite : spirv_scalar(b, members[i].type);
    spirv_put(b, SECTION_DECORATIONS, S_MEMBER_DECORATE,
              WORDS(block, i, AS_OFFSET, members[i].offset));
    spirv_name_member(b, block, i, e->def->values.at[members[i].value].name);
  }
  spirv_put(b, SECTION_GLOBALS, S_TYPE_STRUCT, (Words){words, 1 + count});
  return block;
}

static Id block_type(Emitter *e, const Member *members, uint32_t count) {
  Id block = struct_type(e, members, count);
  spirv_decorate(e->b, WORDS(block, AS_BLOCK));
  return block;
}

static Id uniform_type(Emitter *e, const ArrayUse *use) {
  Binary *b = e->b;
  Member *members = arena_array(&b->arena, Member, use->loose_words + 4);
  for (uint32_t i = 0; i < use->loose_words + 4; i++)
    members[i] = (Member){.type = use->element, .offset = 4 * i};
  if (!use->rows) return block_type(e, members, use->loose_words);
  Id row = struct_type(e, members, 4);
  members->composite = spirv_declare_type(b, S_TYPE_ARRAY, WORDS(row, spirv_word(b, use->rows)));
  spirv_decorate(b, WORDS(members->composite, AS_ARRAY_STRIDE, 16));
  for (uint32_t i = 1; i < 4; i++) members[i].offset += 16 * use->rows - 4;
  return block_type(e, members, 1 + use->loose_words);
}

static void declare_binding(Emitter *e, Value buffer, uint32_t binding) {
  const ArrayUse *use = &e->arrays[buffer];
  if (!use->element) return;
  Id type = is_block(use) ? uniform_type(e, use) : buffer_type(e->b, use->element);
  Id variable = spirv_declare_variable(e, storage_of(e, buffer), type);
  if (!use->is_immediate) {
    bind(e->b, variable, (uint32_t)attr_int(use->variable, "group", 0),
         (uint32_t)attr_int(use->variable, "binding", binding));
  }
  if (!use->is_written && !is_block(use)) spirv_decorate(e->b, WORDS(variable, AS_NON_WRITABLE));
  if (use->is_written && e->synchronizes) spirv_decorate(e->b, WORDS(variable, AS_COHERENT));
  spirv_define(e, buffer, variable);
}

static void load_members(Emitter *e, const Member *members, uint32_t count) {
  Binary *b = e->b;
  bool is_indirect = has_indirect_parameters(e->def);
  StorageClass storage = b->has_addresses ? IN_PUSH_CONSTANT : IN_UNIFORM;
  Id type = block_type(e, members, count);
  Id outer = is_indirect ? block_type(e, &(Member){.type = TYPE_I64}, 1) : type;
  Id block = spirv_declare_variable(e, storage, outer);
  spirv_name(b, block, "parameters");
  if (!b->has_addresses) bind(b, block, 0, 0);
  if (is_indirect) {
    block = pointer_from_address(b, type, load_member(b, storage, block, 0, TYPE_I64));
    storage = IN_PHYSICAL_BUFFER;
  }
  for (uint32_t i = 0; i < count; i++)
    spirv_define(e, members[i].value, load_member(b, storage, block, i, members[i].type));
}

static void mark_used(void *is_used, Value value) { ((bool *)is_used)[value] = true; }

// The block has only the members that are used, each at its offset in the whole.
static void declare_parameters(Emitter *e) {
  Binary *b = e->b;
  bool *is_used = arena_array(&b->arena, bool, e->def->values.count);
  each_operand(e->def->root, mark_used, is_used);
  Values params = params_of(body_of(e->def));
  Member *members = arena_array(&b->arena, Member, params.count);
  uint32_t count = 0;
  uint32_t offset = 0;
  uint32_t binding = 0;
  for (uint32_t i = 0; i < params.count; i++) {
    Type type = type_of(e->def, params.at[i]);
    if (type == TYPE_BUFFER && !b->has_addresses) {
      declare_binding(e, params.at[i], ++binding);
      continue;
    }
    if (type == TYPE_BUFFER) type = TYPE_I64;
    offset += -offset % type_bytes(type);
    if (is_used[params.at[i]]) members[count++] = (Member){params.at[i], type, offset, 0};
    offset += type_bytes(type);
  }
  if (count > MAX_SPIRV_MEMBERS) {
    report_error(b->log, b->span, "LIMIT/SPIRV", "the entry reads %u parameters; SPIR-V allows %d",
                 count, MAX_SPIRV_MEMBERS);
  } else if (count) {
    load_members(e, members, count);
  }
}

static Id load_built_in(Emitter *e, Op op, uint32_t built_in, const char *name) {
  if (!has_op(e->def->root, op)) return 0;
  Id type = spirv_vector(e->b, TYPE_I32, 3);
  Id variable = spirv_declare_variable(e, IN_INPUT, type);
  spirv_name(e->b, variable, name);
  spirv_decorate(e->b, WORDS(variable, AS_BUILT_IN, built_in));
  return spirv_op(e->b, S_LOAD, type, WORDS(variable));
}

void spirv_declare_variables(Emitter *e) {
  EACH_INST (inst, body_of(e->def)) {
    if (inst->op == OP_ALLOCATE) declare_allocation(e, inst);
  }
  declare_parameters(e);
  e->workitem_id = load_built_in(e, OP_WORKITEM_ID, BUILT_IN_LOCAL_INVOCATION_ID, "workitem_id");
  e->workgroup_id = load_built_in(e, OP_WORKGROUP_ID, BUILT_IN_WORKGROUP_ID, "workgroup_id");
  e->workgroup_count =
      load_built_in(e, OP_WORKGROUP_COUNT, BUILT_IN_NUM_WORKGROUPS, "workgroup_count");
}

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
  StorageClass storage = storage_of(e, inst->operands[0]);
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
    return spirv_op(b, S_ACCESS_CHAIN, pointer, WORDS(base, index));
  if (storage == IN_PHYSICAL_BUFFER) base = pointer_from_address(b, buffer_type(b, type), base);
  return spirv_op(b, S_ACCESS_CHAIN, pointer, WORDS(base, spirv_word(b, 0), index));
}

static Id access_atomically(Emitter *e, const Inst *inst, Id pointer, Type type) {
  Binary *b = e->b;
  bool is_shared = storage_of(e, inst->operands[0]) == IN_WORKGROUP;
  if (type == TYPE_I64) {
    spirv_use(b,
              is_shared ? FEATURE_WORKGROUP_INT64_ATOMICS : FEATURE_STORAGE_BUFFER_INT64_ATOMICS);
  } else if (inst->op == OP_ATOMIC_RMW && inst->kind == OP_ADDF) {
    spirv_use(b, is_shared ? FEATURE_WORKGROUP_FLOAT32_ATOMIC_ADD
                           : FEATURE_STORAGE_BUFFER_FLOAT32_ATOMIC_ADD);
  }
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
    if (!b->has_addresses) data[i - 2] = spirv_op(b, S_COPY_OBJECT, scalar, WORDS(data[i - 2]));
  }
  switch (inst->op) {
    case OP_ATOMIC_LOAD: return spirv_op(b, S_ATOMIC_LOAD, scalar, WORDS(pointer, scope, order));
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
  StorageClass storage = storage_of(e, inst->operands[0]);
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
