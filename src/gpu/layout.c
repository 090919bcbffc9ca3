// layout.c: records what a finished entry needs of its host and its device, and checks the limits.
#include "gpu/gpu.h"
#include "ir/entry.h"

enum { LEAST_PUSH_CONSTANT_BYTES = 128, WORKGROUP_VARIABLE_ALIGNMENT = 16 };

// Each lowered def has a layout of its own, so unlike other attributes it may still change.
static Attr *layout_of(const Def *def) { return (Attr *)attr_find(def->root->attrs, "layout"); }

const char *entry_point_name(const Def *def) { return layout_of(def)->items->text; }

void rename_entry_point(const Def *def, const char *name) {
  Attr *renamed = attr_new_string(def->module, "entryPoint", name);
  renamed->next = layout_of(def)->items->next;
  layout_of(def)->items = renamed;
}

bool has_indirect_parameters(const Def *def) {
  return attr_int(layout_of(def)->items, "indirect", 0) != 0;
}

static const char *element_name(ArrayUse use) {
  if (use.is_atomic) return "atomic<u32>";
  return use.element == TYPE_I32 ? "u32" : type_name(use.element);
}

// Gives the number of storage buffers.
static uint32_t describe_buffers(const Def *def, const Profile *profile, const ArrayUse *uses) {
  Attr *buffer = attr_find(layout_of(def)->items, "buffers")->items;
  Values params = params_of(body_of(def));
  uint32_t count = 0;
  for (uint32_t i = 0; i < params.count; i++) {
    if (type_of(def, params.at[i]) != TYPE_BUFFER) continue;
    ArrayUse use = uses[params.at[i]];
    count += (use.element && !is_block(&use)) || !buffer;
    if (!buffer) break;  // this is the status buffer
    const char *access = use.is_written ? "read_write" : "read";
    attr_append_string(def->module, &buffer->items, "access", use.element ? access : "none");
    if (use.element && !uses_addresses(profile)) {
      attr_append_string(def->module, &buffer->items, "element", element_name(use));
    }
    buffer = buffer->next;
  }
  return count;
}

static bool uses_f16(const Def *def, const Inst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (type_of(def, inst->operands[i]) == TYPE_F16) return true;
  }
  return inst->result_count && type_of(def, inst->results[0]) == TYPE_F16;
}

static bool uses_subgroups(const Def *def, const Inst *inst) {
  (void)def;
  if (op_is_matrix(inst->op)) return true;
  return op_has(inst->op, CONVERGENT) && (inst->op != OP_BARRIER || inst->kind == SCOPE_SUBGROUP);
}

static void describe_features(const Def *def, const Profile *profile) {
  Module *module = def->module;
  Attr **layout = &layout_of(def)->items;
  Attr **features = attr_append_items(module, layout, ATTR_LIST, "features");
  if (any_inst(def, uses_f16)) attr_append_string(module, features, NULL, "shader-f16");
  if (!any_inst(def, uses_subgroups)) return;
  attr_append_string(module, features, NULL, "subgroups");
  attr_append_int(module, layout, "subgroupSize", device_subgroup_size(profile->device));
}

static uint64_t workgroup_bytes(const Def *def) {
  uint64_t bytes = 0;
  EACH_INST (inst, body_of(def)) {
    if (inst->op != OP_ALLOCATE || inst->kind != SPACE_WORKGROUP) continue;
    bytes += (inst->immediate + WORKGROUP_VARIABLE_ALIGNMENT - 1) & -WORKGROUP_VARIABLE_ALIGNMENT;
  }
  return bytes;
}

typedef struct Need {
  FactId limit;
  const char *name, *unit;
  uint64_t amount;
} Need;

static void describe_limits(const Def *def, const Profile *profile, uint32_t buffers) {
  uint32_t size[3];
  workgroup_size(def, size);
  uint64_t block = (uint64_t)attr_int(layout_of(def)->items, "parameterBytes", 0);
  bool binds = !uses_addresses(profile);
  const Need needs[] = {
      {LIMIT_MAX_FLAT_WORKGROUP_SIZE, "maxComputeInvocationsPerWorkgroup",
       "invocations in a workgroup", invocation_count(def)},
      {LIMIT_MAX_WORKGROUP_SIZE_X, "maxComputeWorkgroupSizeX", "invocations along x", size[0]},
      {LIMIT_MAX_WORKGROUP_SIZE_Y, "maxComputeWorkgroupSizeY", "invocations along y", size[1]},
      {LIMIT_MAX_WORKGROUP_SIZE_Z, "maxComputeWorkgroupSizeZ", "invocations along z", size[2]},
      {LIMIT_MAX_WORKGROUP_STORAGE_BYTES, "maxComputeWorkgroupStorageSize",
       "bytes of workgroup memory, counting what collectives use", workgroup_bytes(def)},
      {LIMIT_MAX_STORAGE_BUFFERS, "maxStorageBuffersPerShaderStage", "storage buffers",
       binds ? buffers : 0},
      {LIMIT_MAX_UNIFORM_BUFFER_BYTES, "maxUniformBufferBindingSize", "bytes of parameters",
       binds ? block : 0},
  };
  Diagnostics *log = &def->module->log;
  // A general variant would only repeat what its entry has reported.
  bool checks = !log->error_count || !def_is_variant(def);
  Attr **limits = attr_append_items(def->module, &layout_of(def)->items, ATTR_DICT, "limits");
  for (const Need *need = needs; need < needs + COUNT_OF(needs); need++) {
    if (!need->amount) continue;
    attr_append_int(def->module, limits, need->name, (int64_t)need->amount);
    if (!checks) continue;
    require_limit(log, def->root->span, profile->device, need->limit, need->amount, need->unit);
  }
  if (!binds && block > device_limit(profile->device, LIMIT_MAX_PUSH_CONSTANT_BYTES,
                                     LEAST_PUSH_CONSTANT_BYTES)) {
    attr_append_int(def->module, &layout_of(def)->items, "indirect", 1);
  }
}

Def *describe_layout(const Def *def, const Profile *profile) {
  Arena arena = {.heap = &def->module->heap};
  uint32_t buffers = describe_buffers(def, profile, find_array_uses(def, &arena));
  describe_features(def, profile);
  describe_limits(def, profile, buffers);
  arena_release(&arena);
  return NULL;
}
