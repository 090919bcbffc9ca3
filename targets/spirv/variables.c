// variables.c: an entry point's arrays, its parameter block and its built-in ids.
#include "spirv/emitter.h"

enum { FIRST_VERSION_TO_LIST_ALL_VARIABLES = SPIRV_VERSION_1(4) };

StorageClass spirv_storage_of(const Emitter *e, Value buffer) {
  const Inst *allocate = inst_of(e->def, buffer);
  if (allocate) return allocate->kind == SPACE_WORKGROUP ? IN_WORKGROUP : IN_FUNCTION;
  const ArrayUse *use = &e->arrays[buffer];
  if (is_block(use)) return use->is_immediate ? IN_PUSH_CONSTANT : IN_UNIFORM;
  return e->b->has_addresses ? IN_PHYSICAL_BUFFER : IN_STORAGE_BUFFER;
}

Id spirv_declare_variable(Emitter *e, StorageClass storage, Id type) {
  Binary *b = e->b;
  Id pointer = spirv_pointer(b, storage, type);
  if (storage == IN_FUNCTION) return spirv_unary(b, S_VARIABLE, pointer, storage);
  Id id = spirv_new_id(b);
  spirv_put(b, SECTION_GLOBALS, S_VARIABLE, WORDS(pointer, id, storage));
  if (storage == IN_INPUT || b->version >= FIRST_VERSION_TO_LIST_ALL_VARIABLES)
    values_push(&b->arena, &e->interface, id);
  return id;
}

static void bind(Binary *b, Id variable, uint32_t group, uint32_t binding) {
  spirv_decorate_with(b, variable, AS_DESCRIPTOR_SET, group);
  spirv_decorate_with(b, variable, AS_BINDING, binding);
}

static void place_member(Binary *b, Id block, uint32_t member, uint32_t offset) {
  spirv_put(b, SECTION_DECORATIONS, S_MEMBER_DECORATE, WORDS(block, member, AS_OFFSET, offset));
}

// A block that holds any number of elements.
Id spirv_buffer_type(Binary *b, Type element) {
  if (type_bytes(element) == 1) spirv_use(b, FEATURE_STORAGE_BUFFER_8BIT_ACCESS);
  if (type_bytes(element) == 2) spirv_use(b, FEATURE_STORAGE_BUFFER_16BIT_ACCESS);
  Id scalar = spirv_scalar(b, element);
  Id newest = b->last_id;
  Id array = spirv_type_of(b, S_TYPE_RUNTIME_ARRAY, scalar);
  Id block = spirv_type_of(b, S_TYPE_STRUCT, array);
  if (block > newest) {
    spirv_decorate_with(b, array, AS_ARRAY_STRIDE, type_bytes(element));
    spirv_decorate(b, block, AS_BLOCK);
    place_member(b, block, 0, 0);
  }
  return block;
}

static void declare_allocation(Emitter *e, const Inst *allocate) {
  Binary *b = e->b;
  Value buffer = allocate->results[0];
  Type element = e->arrays[buffer].element;
  if (!element) return;
  spirv_compute_with(b, element);
  Id length = spirv_word(b, array_length(allocate, element));
  Id array = spirv_type_of_two(b, S_TYPE_ARRAY, spirv_scalar(b, element), length);
  spirv_define(e, buffer, spirv_declare_variable(e, spirv_storage_of(e, buffer), array));
}

static Id load_member(Binary *b, StorageClass storage, Id block, uint32_t member, Type type) {
  Id scalar = spirv_scalar(b, type);
  Id index = spirv_word(b, member);
  Id pointer = spirv_binary(b, S_ACCESS_CHAIN, spirv_pointer(b, storage, scalar), block, index);
  if (storage != IN_PHYSICAL_BUFFER) return spirv_unary(b, S_LOAD, scalar, pointer);
  return spirv_ternary(b, S_LOAD, scalar, pointer, ACCESS_ALIGNED, type_bytes(type));
}

Id spirv_pointer_from_address(Binary *b, Id block, Id address) {
  spirv_use(b, FEATURE_PHYSICAL_STORAGE_BUFFER);
  return spirv_unary(b, S_CONVERT_U_TO_PTR, spirv_pointer(b, IN_PHYSICAL_BUFFER, block), address);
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
    place_member(b, block, i, members[i].offset);
    spirv_name_member(b, block, i, e->def->values.at[members[i].value].name);
  }
  spirv_put(b, SECTION_GLOBALS, S_TYPE_STRUCT, (Words){words, 1 + count});
  return block;
}

static Id block_type(Emitter *e, const Member *members, uint32_t count) {
  Id block = struct_type(e, members, count);
  spirv_decorate(e->b, block, AS_BLOCK);
  return block;
}

static Id uniform_type(Emitter *e, const ArrayUse *use) {
  Binary *b = e->b;
  Member *members = arena_array(&b->arena, Member, use->loose_words + 4);
  for (uint32_t i = 0; i < use->loose_words + 4; i++)
    members[i] = (Member){.type = use->element, .offset = 4 * i};
  if (!use->rows) return block_type(e, members, use->loose_words);
  Id row = struct_type(e, members, 4);
  members->composite = spirv_type_of_two(b, S_TYPE_ARRAY, row, spirv_word(b, use->rows));
  spirv_decorate_with(b, members->composite, AS_ARRAY_STRIDE, 16);
  for (uint32_t i = 1; i < 4; i++) members[i].offset += 16 * use->rows - 4;
  return block_type(e, members, 1 + use->loose_words);
}

static void declare_binding(Emitter *e, Value buffer, uint32_t binding) {
  const ArrayUse *use = &e->arrays[buffer];
  if (!use->element) return;
  Id type = is_block(use) ? uniform_type(e, use) : spirv_buffer_type(e->b, use->element);
  Id variable = spirv_declare_variable(e, spirv_storage_of(e, buffer), type);
  if (!use->is_immediate) {
    bind(e->b, variable, (uint32_t)attr_int(use->variable, "group", 0),
         (uint32_t)attr_int(use->variable, "binding", binding));
  }
  if (!use->is_written && !is_block(use)) spirv_decorate(e->b, variable, AS_NON_WRITABLE);
  if (use->is_written && e->synchronizes) spirv_decorate(e->b, variable, AS_COHERENT);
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
    block = spirv_pointer_from_address(b, type, load_member(b, storage, block, 0, TYPE_I64));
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
  spirv_decorate_with(e->b, variable, AS_BUILT_IN, built_in);
  return spirv_unary(e->b, S_LOAD, type, variable);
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
