// flat_memory.c: turns buffers into addresses, and guards each access that is not known to be in
// bounds. A stray store is skipped. A stray load is clamped without a branch, or gives zero where
// the entry is `robust`.
#include "ir/linear.h"
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "vectorize/clamp.h"
#include "vectorize/shapes.h"

enum {
  SCRATCH_ALIGNMENT = 64,
  MAX_SCRATCH_BYTES = 1 << 28,
};

typedef struct Extent {
  Value address, length;
} Extent;

typedef struct Flattener {
  Rewriter r;
  Extent *extents;  // by value, for buffers made here, which keeps their lengths constant
  uint64_t scratch_bytes;
  bool is_robust;
} Flattener;

static Type retype(Rewriter *r, Type type) {
  (void)r;
  return type == TYPE_BUFFER ? TYPE_I64 : type;
}

static Extent extent_of(Flattener *f, Value buffer) {
  Builder *b = &f->r.b;
  if (f->extents[buffer].address) return f->extents[buffer];
  Value both = f->r.map[buffer];
  Value address = build_cast(b, OP_TRUNCI, TYPE_I32, both);
  return (Extent){address, build_cast(b, OP_TRUNCI, TYPE_I32, build_with(b, OP_SHRUI, both, 32))};
}

static void define(Flattener *f, Value buffer, Extent extent) {
  Builder *b = &f->r.b;
  f->extents[buffer] = extent;
  Value high = build_with(b, OP_SHLI, build_cast(b, OP_EXTUI, TYPE_I64, extent.length), 32);
  f->r.map[buffer] =
      build_binary(b, OP_ORI, build_cast(b, OP_EXTUI, TYPE_I64, extent.address), high);
}

static uint64_t reserve_scratch(Flattener *f, int64_t bytes) {
  uint64_t start = f->scratch_bytes;
  f->scratch_bytes += (uint64_t)(bytes + SCRATCH_ALIGNMENT - 1) & -(uint64_t)SCRATCH_ALIGNMENT;
  return start;
}

static Value scratch_address(Builder *b, uint64_t offset) {
  return build_with(b, OP_ADDI, build(b, LIKE(OP_SCRATCH), TYPE_I32, NO_VALUES), (int64_t)offset);
}

static void allocate(Flattener *f, const Inst *inst) {
  Builder *b = &f->r.b;
  Value address = scratch_address(b, reserve_scratch(f, inst->immediate));
  define(f, inst->results[0], (Extent){address, build_i32(b, inst->immediate)});
}

static Value address_of(Builder *b, Extent extent, Value offset) {
  return build_linear(b, linear_of(b->def, build_binary(b, OP_ADDI, extent.address, offset)));
}

static Value fits(Builder *b, Extent extent, Value offset, uint32_t bytes) {
  return build_fits(b, offset, bytes, extent.length);
}

// `values` are the operands that follow the buffer and the offset.
static Value access_as(Builder *b, const Inst *like, Type type, Value address, Values values,
                       bool is_shared) {
  Value operands[4] = {build(b, LIKE(OP_MEMORY), TYPE_BUFFER, NO_VALUES), address};
  for (uint32_t i = 0; i < values.count; i++) operands[i + 2] = values.at[i];
  return build_safe_access(b, like, type, (Values){operands, values.count + 2}, is_shared);
}

static Value access_memory(Builder *b, const Inst *like, Type type, Value address, Values values) {
  return access_as(b, like, type, address, values, true);
}

static Value flatten_atomic(Flattener *f, const Inst *inst, Type type, Value offset,
                            Values values) {
  Builder *b = &f->r.b;
  Extent extent = extent_of(f, inst->operands[0]);
  uint32_t bytes = access_bytes(f->r.from, inst);
  bool is_shared = facts_of(f->r.from, inst->operands[0]).roots & ROOTS_GLOBAL;
  Value address = address_of(b, extent, offset);
  Value is_safe = build_is_aligned(b, is_shared ? address : offset, bytes);
  if (!(inst->flags & FLAG_IN_BOUNDS))
    is_safe = build_binary(b, OP_ANDI, is_safe, fits(b, extent, offset, bytes));

  bool is_guarded = !facts_of(b->def, is_safe).min;
  if (is_guarded) build_if(b, is_safe);
  Value old = access_as(b, inst, type, address, values, is_shared);
  if (!is_guarded) return old;
  Values results = {&old, inst->result_count};
  build_else(b, results);
  results = build_end(b, build_zeros(b, results));
  return results.count ? results.at[0] : 0;
}

// A vector that straddles the end of its buffer is stored lane by lane.
static void flatten_store(Builder *b, const Inst *store, Extent extent, Value offset, Value value,
                          uint32_t bytes) {
  Value is_safe =
      store->flags & FLAG_IN_BOUNDS ? build_bool(b, true) : fits(b, extent, offset, bytes);
  bool is_guarded = !facts_of(b->def, is_safe).min;
  if (is_guarded) build_if(b, is_safe);
  access_memory(b, store, TYPE_NONE, address_of(b, extent, offset), VALUES(value));
  if (!is_guarded) return;
  build_else(b, NO_VALUES);
  const TypeInfo *info = type_info(b->module, type_of(b->def, value));
  for (int64_t lane = 0; info->rank && lane < info->dims[0].extent; lane++) {
    int64_t each = bytes / info->dims[0].extent;
    Value element = build_lane(b, value, lane);
    flatten_store(b, store, extent, build_with(b, OP_ADDI, offset, lane * each), element,
                  (uint32_t)each);
  }
  build_end(b, NO_VALUES);
}

static Value load_clamped(Builder *b, const Inst *load, Type type, Extent extent, Value offset) {
  if (!(load->flags & FLAG_IN_BOUNDS)) offset = clamp_offset(b, offset, extent.length);
  return access_memory(b, load, type, address_of(b, extent, offset), NO_VALUES);
}

// Of a vector that straddles an end of its buffer, the lanes inside still count.
static Value load_or_zero(Builder *b, const Inst *load, Type type, Extent extent, Value offset,
                          uint32_t bytes) {
  build_if(b, fits(b, extent, offset, bytes));
  build_else(b, VALUES(access_memory(b, load, type, address_of(b, extent, offset), NO_VALUES)));
  Value stray = build_zero(b, type);
  const TypeInfo *info = type_info(b->module, type);
  if (info->rank) {
    uint32_t lanes = (uint32_t)info->dims[0].extent;
    Value steps[MAX_LANES];
    for (uint32_t lane = 0; lane < lanes; lane++) steps[lane] = build_i32(b, lane * bytes / lanes);
    Type offsets = type_vector(b->module, TYPE_I32, lanes);
    Value first = build_splat(b, offsets, offset);
    Value each =
        build_binary(b, OP_ADDI, first, build_elements(b, offsets, (Values){steps, lanes}));
    stray = zero_strays(b, load_clamped(b, load, type, extent, offset), each, extent.length);
  }
  return build_end(b, VALUES(stray)).at[0];
}

static void flatten_access(Flattener *f, const Inst *inst) {
  Rewriter *r = &f->r;
  Builder *b = &r->b;
  Extent extent = extent_of(f, inst->operands[0]);
  Value offset = r->map[inst->operands[1]];
  Values values = rewrite_values(r, values_after(operands_of(inst), 2));
  Type type = inst->result_count ? retype(r, type_of(r->from, inst->results[0])) : TYPE_NONE;
  Value result = 0;
  if (inst->op == OP_LOAD) {
    result = f->is_robust && !(inst->flags & FLAG_IN_BOUNDS)
                 ? load_or_zero(b, inst, type, extent, offset, access_bytes(r->from, inst))
                 : load_clamped(b, inst, type, extent, offset);
  } else if (inst->op == OP_STORE) {
    flatten_store(b, inst, extent, offset, values.at[0], access_bytes(r->from, inst));
  } else {
    result = flatten_atomic(f, inst, type, offset, values);
  }
  rewrite_bind(r, results_of(inst), (Values){&result, inst->result_count});
}

// The store of an scf.if that does nothing else, and depends on one lane of a mask. Or NULL.
static const Inst *masked_store(const Def *def, const Inst *inst) {
  if (inst->op != OP_IF || inst->result_count || !match_op(def, inst->operands[0], OP_LANE) ||
      inst->regions[1]->first != inst->regions[1]->last) {
    return NULL;
  }
  const Inst *store = inst->regions[0]->first;
  while (op_has(store->op, PURE)) store = store->next;
  return store->op == OP_STORE && store->next == inst->regions[0]->last ? store : NULL;
}

// Masks often follow the data, so a branch would be mispredicted. A lane that is off stores to
// the sink instead.
static void flatten_masked_store(Flattener *f, const Inst *branch, const Inst *store) {
  Rewriter *r = &f->r;
  Builder *b = &r->b;
  for (const Inst *inst = branch->regions[0]->first; inst != store; inst = inst->next)
    rewrite_inst(r, inst);
  Extent extent = extent_of(f, store->operands[0]);
  Value offset = r->map[store->operands[1]];
  Value happens = r->map[branch->operands[0]];
  if (!(store->flags & FLAG_IN_BOUNDS))
    happens =
        build_binary(b, OP_ANDI, happens, fits(b, extent, offset, access_bytes(r->from, store)));
  Value address = address_of(b, extent, offset);
  address = build_select(b, happens, address, scratch_address(b, 0));
  access_memory(b, store, TYPE_NONE, address, VALUES(r->map[store->operands[2]]));
}

static bool visit(Rewriter *r, const Inst *inst) {
  Flattener *f = (Flattener *)r;
  const Inst *store = masked_store(r->from, inst);
  if (store) {
    flatten_masked_store(f, inst, store);
  } else if (op_has(inst->op, READS | WRITES)) {
    flatten_access(f, inst);
  } else if (inst->op == OP_ALLOCATE) {
    allocate(f, inst);
  } else if (inst->op == OP_BUFFER_LENGTH) {
    r->map[inst->results[0]] = extent_of(f, inst->operands[0]).length;
  } else if (inst->op == OP_SLICE) {
    Value base = extent_of(f, inst->operands[0]).address;
    Value address = build_binary(&r->b, OP_ADDI, base, r->map[inst->operands[1]]);
    define(f, inst->results[0], (Extent){address, r->map[inst->operands[2]]});
  } else {
    return false;
  }
  return true;
}

Def *flatten_memory(const Def *def, const Profile *profile) {
  (void)profile;
  Flattener f = {.r = {.visit = visit, .retype = retype, .adds_writes = true}};
  rewrite_start(&f.r, def);
  f.is_robust = is_robust(def);
  f.extents = arena_array(&f.r.b.scratch, Extent, def->values.count);
  if (has_op(def->root, OP_IF) || has_trait(def->root, LOOPS)) reserve_scratch(&f, SINK_BYTES);
  Def *flat = rewrite_finish(&f.r);
  if (f.scratch_bytes > MAX_SCRATCH_BYTES) {
    report_error(&def->module->log, def->root->span, "LIMIT/SCRATCH",
                 "one workgroup needs %u MiB for its memory and for values that live across "
                 "barriers; the limit is %d MiB",
                 (unsigned)(f.scratch_bytes >> 20), MAX_SCRATCH_BYTES >> 20);
  }
  Attr *size = attr_new_int(def->module, "scratch_bytes", (int64_t)f.scratch_bytes);
  size->next = (Attr *)flat->root->attrs;
  flat->root->attrs = size;
  return flat;
}
