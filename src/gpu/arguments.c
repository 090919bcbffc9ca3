// arguments.c: gives an entry the parameters and the status buffer of docs/gpu-hosts.md.
#include "base/bits.h"
#include "gpu/arrays.h"
#include "gpu/gpu.h"
#include "ir/entry.h"
#include "ir/rewrite.h"
#include "math/reals.h"

enum {
  FIRST_RESULT_WORD = 2,  // of the status buffer, whose first word tells of a failed assertion
  BLOCK_ALIGNMENT = 16,
  BINDING_ALIGNMENT = 256,
};

typedef struct Binder {
  Rewriter r;
  Arrays arrays;
  uint32_t bytes;  // of the parameter block so far
  Value first_workgroup[3], workgroup_count[3];
  Value status;
  bool has_assertions, is_drop_in;
  Attr *layout;
} Binder;

// ---- Parameters ----

static void align_block(Binder *s, uint32_t bytes) {
  for (; s->bytes % bytes; s->bytes += 4) {
    build_param(&s->r.b, TYPE_I32, module_name(s->r.b.module, "padding"));
  }
}

static uint32_t member_bytes(const Binder *s, Type type) {
  if (type == TYPE_BUFFER) return uses_addresses(s->arrays.profile) ? 8 : 0;
  return type_bits(type) > 32 ? 8 : 4;
}

static Value add_member(Binder *s, Type type, const char *name, const char *suffix) {
  s->bytes += member_bytes(s, type);
  return build_param(&s->r.b, type, suffixed_name(s->r.b.module, name, suffix));
}

static Attr *add_buffer(Binder *s, Root *root, Name name, uint32_t binding) {
  Module *module = s->r.b.module;
  root->array = add_member(s, TYPE_BUFFER, name, "");
  Attr *buffer = attr_new(module, ATTR_DICT, NULL);
  attr_append_string(module, &buffer->items, "name", name ? name : "");
  if (!s->is_drop_in) {
    root->offset = add_member(s, TYPE_I32, name, "_offset");
    root->length = add_member(s, TYPE_I32, name, "_length");
  }
  if (!s->is_drop_in && !uses_addresses(s->arrays.profile)) {
    root->binding = add_member(s, TYPE_I32, name, "_binding");
    attr_append_int(module, &buffer->items, "binding", binding);
  }
  uint32_t alignment = s->is_drop_in ? BINDING_ALIGNMENT : root->alignment;
  attr_append_int(module, &buffer->items, "alignment", alignment);
  return buffer;
}

static void add_arguments(Binder *s) {
  const Def *def = s->r.from;
  Builder *b = &s->r.b;
  Attr **offsets = attr_append_items(b->module, &s->layout->items, ATTR_LIST, "offsets");
  Attr **buffers = attr_append_items(b->module, &s->layout->items, ATTR_LIST, "buffers");
  Values params = params_of(body_of(def));
  for (uint32_t i = 0, binding = 0; i < params.count; i++) {
    const ValueInfo *old = &def->values.at[params.at[i]];
    align_block(s, (uint32_t)most(member_bytes(s, old->type), 4));
    *offsets = attr_new_int(b->module, NULL, s->bytes);
    offsets = &(*offsets)->next;
    if (old->type == TYPE_BUFFER) {
      *buffers = add_buffer(s, s->arrays.roots[params.at[i]], old->name, ++binding);
      buffers = &(*buffers)->next;
      continue;
    }
    Value value = add_member(s, old->type == TYPE_I1 ? TYPE_I32 : old->type, old->name, "");
    if (old->type == TYPE_I1) {
      value = build_cmpi_with(b, CMP_NE, build_with(b, OP_ANDI, value, 1), 0);
    }
    s->r.map[params.at[i]] = value;
  }
}

static void add_status(Binder *s) {
  Module *module = s->r.b.module;
  uint32_t results = s->r.from->root->result_count;
  if (!results && !s->has_assertions) return;
  Attr **status = attr_append_items(module, &s->layout->items, ATTR_DICT, "status");
  if (uses_addresses(s->arrays.profile)) {
    align_block(s, 8);
    attr_append_int(module, status, "offset", s->bytes);
  } else {
    attr_append_int(module, status, "binding", s->arrays.arguments.count + 1);
  }
  attr_append_int(module, status, "bytes", WORD * (FIRST_RESULT_WORD + 2 * (int64_t)results));
  s->status = add_member(s, TYPE_BUFFER, "status", "");
}

static void add_parameters(Binder *s) {
  static const char *const AXES[] = {"_x", "_y", "_z"};
  int axes = s->is_drop_in ? 0 : 3;
  for (int i = 0; i < axes; i++) {
    s->first_workgroup[i] = add_member(s, TYPE_I32, "first_workgroup", AXES[i]);
  }
  for (int i = 0; i < axes; i++) {
    s->workgroup_count[i] = add_member(s, TYPE_I32, "workgroup_count", AXES[i]);
  }
  add_arguments(s);
  add_status(s);
  uint32_t padded = (s->bytes + BLOCK_ALIGNMENT - 1) & -BLOCK_ALIGNMENT;
  attr_append_int(s->r.b.module, &s->layout->items, "parameterBytes", padded);
}

// A drop-in's argument is the whole of its binding.
static void measure_binding(Builder *b, Root *root) {
  root->offset = build_i32(b, 0);
  root->length = is_block(&root->source) ? build_i32(b, root->source.least_bytes)
                                         : build_length(b, root->array);
  builder_name(b, root->length,
               suffixed_name(b->module, value_name(b->def, root->array), "_length"));
}

// ---- The body ----

static void store_status(Binder *s, uint32_t word, Value value) {
  Builder *b = &s->r.b;
  Inst like = {.op = OP_STORE};
  if (s->has_assertions) like = (Inst){.op = OP_ATOMIC_STORE, .flags = FLAG_RELAXED};
  value = build_cast(b, OP_TRUNCI, TYPE_I32, value);
  build(b, &like, TYPE_NONE, VALUES(s->status, build_i32(b, word), value));
}

static void store_results(Binder *s, Values results) {
  Builder *b = &s->r.b;
  for (uint32_t i = 0; i < results.count; i++) {
    Value result = results.at[i];
    Type type = type_of(b->def, result);
    result = type == TYPE_I1 ? build_as_word(b, result) : bits_of(b, result);
    store_status(s, FIRST_RESULT_WORD + 2 * i, result);
    if (type_bits(type) <= 32) continue;
    store_status(s, FIRST_RESULT_WORD + 2 * i + 1, build_with(b, OP_SHRUI, result, 32));
  }
}

// The first failure stays.
static void lower_assertion(Binder *s, const Inst *inst) {
  Builder *b = &s->r.b;
  Value zero = build_i32(b, 0);
  build_if(b, build_not(b, s->r.map[inst->operands[0]]));
  build(b, LIKE(OP_ATOMIC_CMPXCHG, .flags = FLAG_RELAXED), TYPE_I32,
        VALUES(s->status, zero, zero, build_i32(b, inst->immediate + 1)));
  build_end(b, NO_VALUES);
}

static void allocate_array(Binder *s, const Inst *inst) {
  Builder *b = &s->r.b;
  Root *root = s->arrays.roots[inst->results[0]];
  uint32_t unit = root->element ? type_bytes(root->element) : 1;
  root->array = build_allocate(b, inst->kind, ((uint32_t)inst->immediate + unit - 1) & -unit);
  builder_name(b, root->array, value_name(s->r.from, inst->results[0]));
  root->offset = build_i32(b, 0);
  root->length = build_i32(b, inst->immediate);
}

static bool visit(Rewriter *r, const Inst *inst) {
  Binder *s = (Binder *)r;
  Builder *b = &r->b;
  Value result = 0;
  if (s->is_drop_in && (inst->op == OP_WORKGROUP_COUNT || inst->op == OP_WORKGROUP_ID))
    return false;
  switch (inst->op) {
    case OP_ALLOCATE: allocate_array(s, inst); return true;
    case OP_ASSERT: lower_assertion(s, inst); return true;
    case OP_BARRIER: return invocation_count(r->from) == 1;
    case OP_BUFFER_LENGTH: result = s->arrays.roots[inst->operands[0]]->length; break;
    case OP_WORKGROUP_COUNT: result = s->workgroup_count[inst->kind]; break;
    case OP_WORKGROUP_ID:
      result = build(b, inst, TYPE_I32, NO_VALUES);
      result = build_binary(b, OP_ADDI, result, s->first_workgroup[inst->kind]);
      break;
    default:
      if (!op_has(inst->op, READS | WRITES)) return false;
      result = build_array_access(b, &s->arrays, inst,
                                  rewrite_values(r, values_after(operands_of(inst), 1)));
  }
  rewrite_result(r, inst, result);
  return true;
}

static Attr *start_layout(const Def *def) {
  Attr *layout = attr_new(def->module, ATTR_DICT, "layout");
  layout->items = attr_new_string(def->module, "entryPoint", export_name(def));
  return layout;
}

Def *bind_arguments(const Def *def, const Profile *profile) {
  Binder s = {.r = {.visit = visit, .adds_writes = true}, .layout = start_layout(def)};
  Builder *b = &s.r.b;
  // `noalias` counts the old parameters, so it goes under a name that the builder does not read.
  s.layout->next = attrs_renamed(def->module, def->root->attrs, "noalias", "noalias_arguments");
  rewrite_start_bare(&s.r, def, s.layout);
  s.arrays = plan_arrays(def, profile, def_is_variant(def), &b->scratch);
  s.has_assertions = has_op(def->root, OP_ASSERT);
  s.is_drop_in = is_drop_in(def);
  add_parameters(&s);
  for (uint32_t i = 0; s.is_drop_in && i < s.arrays.arguments.count; i++)
    measure_binding(b, s.arrays.arguments.at[i]);
  store_results(&s, rewrite_block(&s.r, body_of(def), NO_VALUES));
  return builder_finish(b, NO_VALUES);
}
