// arrays.c: picks the element type of each array, and the alignment that each argument needs.
#include "gpu/arrays.h"

#include "base/bits.h"

static bool is_aligned_access(const Def *def, const Inst *access) {
  return facts_of(def, access->operands[1]).zeros >= trailing_zeros(access_bytes(def, access));
}

// What an array would have to hold for `access` to be one element, if the device has that.
static Type natural_type(const Arrays *a, const Inst *access, const Root *root) {
  const Profile *profile = a->profile;
  Type type = accessed_type(a->from, access);
  bool is_atomic = op_has(access->op, ATOMIC);
  // A misaligned atomic does nothing, so all others are aligned.
  if (!is_atomic && !is_aligned_access(a->from, access)) return TYPE_NONE;
  if (!access->immediate)
    return type != TYPE_I64 || gpu_has(profile, FEATURE_INT64) ? type : TYPE_NONE;
  if (is_atomic || is_block(&root->source)) return TYPE_NONE;
  bool is_byte = access->immediate == 8;
  bool is_argument = root->space == SPACE_GLOBAL;
  if (is_argument && !gpu_has(profile, is_byte ? FEATURE_STORAGE_BUFFER_8BIT_ACCESS
                                               : FEATURE_STORAGE_BUFFER_16BIT_ACCESS)) {
    return TYPE_NONE;
  }
  if (access->flags & FLAG_HALF && gpu_has(profile, FEATURE_FLOAT16)) return TYPE_F16;
  if (!uses_addresses(profile)) return TYPE_NONE;
  if (!is_argument && !gpu_has(profile, is_byte ? FEATURE_INT8 : FEATURE_INT16)) return TYPE_NONE;
  return is_byte ? TYPE_I8 : TYPE_I16;
}

// The same, given what is known of the root's own offset.
static Type fitting_type(const Arrays *a, const Inst *access, const Root *root) {
  Type type = natural_type(a, access, root);
  bool fits = type && (type_bytes(type) <= root->alignment || op_has(access->op, ATOMIC));
  return fits ? type : TYPE_NONE;
}

Type direct_type(const Arrays *arrays, const Inst *access, const Root *host) {
  const Root *root = arrays->roots[access->operands[0]];
  Type type = fitting_type(arrays, access, root);
  return type == host->element || is_addressed(arrays, root) ? type : TYPE_NONE;
}

bool may_share_array(const Arrays *arrays, const Root *root, const Root *host) {
  if (!arrays->is_general || root->space != SPACE_GLOBAL || uses_addresses(arrays->profile)) {
    return false;
  }
  // Arguments lie in one array, in order.
  return host->is_written && host != root && (!root->is_written || host < root);
}

static void note_access(void *arrays, const Inst *access) {
  if (!op_has(access->op, READS | WRITES)) return;
  Arrays *a = arrays;
  Root *root = a->roots[access->operands[0]];
  list_push(a->arena, a->accesses, access);
  uint32_t bytes = access_bytes(a->from, access);
  Type type = natural_type(a, access, root);
  if (!type) bytes = (uint32_t)least(bytes, WORD);
  root->smallest = root->is_reached ? (uint32_t)least(root->smallest, bytes) : bytes;
  root->alignment = (uint32_t)most(root->alignment, type ? bytes : WORD);
  root->is_reached = true;
  root->holds_matrices |= op_is_matrix(access->op);
  if (root->holds_matrices) root->smallest = root->alignment = MATRIX_ALIGNMENT;
  // WGSL has atomics only in writable arrays.
  root->is_written |= op_has(access->op, WRITES | ATOMIC);
}

static void add_to_array(const Arrays *a, const Inst *access, const Root *root, Root *host) {
  Type type = fitting_type(a, access, root);
  host->is_packed |= !type || (host->element && host->element != type);
  host->element = host->is_packed ? TYPE_I32 : type;
}

static bool covers_whole_words(const Arrays *a, const Inst *access, const Root *root) {
  return access_bytes(a->from, access) >= WORD && root->alignment >= WORD &&
         facts_of(a->from, access->operands[1]).zeros >= 2;
}

static void note_sharing(const Arrays *a, const Inst *access, const Root *root, Root *host) {
  bool may_share_word = op_has(access->op, WRITES) && !direct_type(a, access, host) &&
                        !covers_whole_words(a, access, root) && a->from->root->op == OP_CORE_KERNEL;
  host->is_atomic |= root->space != SPACE_PRIVATE && (may_share_word || op_has(access->op, ATOMIC));
}

// Visits each access with each array that may hold its root.
static void each_host(const Arrays *a,
                      void (*visit)(const Arrays *, const Inst *, const Root *, Root *)) {
  for (uint32_t n = 0; n < a->accesses.count; n++) {
    const Inst *access = a->accesses.at[n];
    Root *root = a->roots[access->operands[0]];
    visit(a, access, root, root);
    for (uint32_t i = 0; a->is_general && i < a->arguments.count; i++) {
      if (may_share_array(a, root, a->arguments.at[i])) visit(a, access, root, a->arguments.at[i]);
    }
  }
}

Arrays plan_arrays(const Def *def, const Profile *profile, bool is_general, Arena *arena) {
  Arrays a = {.from = def, .profile = profile, .arena = arena, .is_general = is_general};
  a.roots = arena_array(arena, Root *, def->values.count);
  Values params = params_of(body_of(def));
  Root *arguments = arena_array(arena, Root, params.count);
  const ArrayUse *uses = find_array_uses(def, arena);
  for (uint32_t i = 0; i < params.count; i++) {
    if (type_of(def, params.at[i]) != TYPE_BUFFER) continue;
    arguments[i] = (Root){.space = SPACE_GLOBAL, .smallest = 1, .alignment = 1};
    arguments[i].source = uses[params.at[i]];
    a.roots[params.at[i]] = &arguments[i];
    list_push(arena, a.arguments, &arguments[i]);
  }
  EACH_INST (inst, body_of(def)) {
    if (inst->op != OP_ALLOCATE) continue;
    Root *root = a.roots[inst->results[0]] = arena_new(arena, Root);
    *root = (Root){.space = inst->kind, .alignment = 8};
  }
  each_inst(def->root, note_access, &a);
  for (uint32_t i = 0; is_general && i < a.arguments.count; i++) {
    a.arguments.at[i]->alignment = a.arguments.at[i]->smallest;
  }
  each_host(&a, add_to_array);
  each_host(&a, note_sharing);
  return a;
}
