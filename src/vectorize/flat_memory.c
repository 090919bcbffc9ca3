// flat_memory.c: turns buffers into addresses, and guards each access that is not known to be in
// bounds. A stray store is skipped. A stray load is clamped without a branch, or gives zero where
// the entry is `robust`.
#include "ir/linear.h"
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "vectorize/strays.h"
#include "vectorize/vectorize.h"
#include "vectorize/widen.h"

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
  Value address = build_cast(b, OP_TRUNCI, TYPE_I32, f->r.map[buffer]);
  return (Extent){address, build_high_word(b, f->r.map[buffer])};
}

static void define(Flattener *f, Value buffer, Extent extent) {
  f->extents[buffer] = extent;
  f->r.map[buffer] = build_join_words(&f->r.b, extent.address, extent.length);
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

// One load, store or atomic on its way.
typedef struct Access {
  Builder *b;
  const Inst *inst;
  Extent extent;
  Value *operands;  // the new ones
  Type type;        // of the result, if any
  uint32_t bytes;
  bool is_shared;  // another thread may reach the memory
} Access;

static Access describe(Flattener *f, const Inst *inst) {
  Rewriter *r = &f->r;
  return (Access){.b = &r->b,
                  .inst = inst,
                  .extent = extent_of(f, inst->operands[0]),
                  .operands = rewrite_operand_array(r, inst),
                  .type = inst->result_count ? retype(r, accessed_type(r->from, inst)) : TYPE_NONE,
                  .bytes = access_bytes(r->from, inst),
                  .is_shared = facts_of(r->from, inst->operands[0]).roots & ROOTS_GLOBAL};
}

static Value address_of(const Access *a, Value offset) {
  Builder *b = a->b;
  return build_linear(b, linear_of(b->def, build_binary(b, OP_ADDI, a->extent.address, offset)));
}

static Value fits(const Access *a, Value offset) {
  if (a->inst->flags & FLAG_IN_BOUNDS) return build_bool(a->b, true);
  return build_fits(a->b, offset, a->bytes, a->extent.length);
}

static Value access_at(const Access *a, Value address) {
  a->operands[0] = build(a->b, LIKE(OP_MEMORY), TYPE_BUFFER, NO_VALUES);
  a->operands[1] = address;
  return build_safe_access(a->b, a->inst, a->type, (Values){a->operands, a->inst->operand_count},
                           a->is_shared);
}

static Value flatten_atomic(const Access *a, Value offset) {
  Builder *b = a->b;
  Value address = address_of(a, offset);
  Value is_aligned = build_is_aligned(b, a->is_shared ? address : offset, a->bytes);
  if (!build_if_unsure(b, build_binary(b, OP_ANDI, is_aligned, fits(a, offset))))
    return access_at(a, address);
  build_else_with(b, access_at(a, address));
  return build_end_with(b, a->type ? build_zero(b, a->type) : 0);
}

// A vector that straddles the end of its buffer is stored lane by lane.
static void flatten_store(Access *a, Value offset, Value value) {
  Builder *b = a->b;
  bool is_guarded = build_if_unsure(b, fits(a, offset));
  a->operands[2] = value;
  access_at(a, address_of(a, offset));
  if (!is_guarded) return;
  build_else(b, NO_VALUES);
  uint32_t lanes = type_lanes(b->module, type_of(b->def, value));
  if (lanes) a->bytes /= lanes;
  for (uint32_t lane = 0; lane < lanes; lane++) {
    Value element = build_lane(b, value, lane);
    flatten_store(a, build_with(b, OP_ADDI, offset, (int64_t)lane * a->bytes), element);
  }
  build_end(b, NO_VALUES);
}

static Value load_clamped(const Access *a, Value offset) {
  if (!(a->inst->flags & FLAG_IN_BOUNDS)) offset = clamp_offset(a->b, offset, a->extent.length);
  return access_at(a, address_of(a, offset));
}

// Of a vector that straddles an end of its buffer, the lanes inside still count.
static Value load_or_zero(const Access *a, Value offset) {
  Builder *b = a->b;
  build_if(b, fits(a, offset));
  build_else_with(b, access_at(a, address_of(a, offset)));
  uint32_t lanes = type_lanes(b->module, a->type);
  if (!lanes) return build_end_with(b, build_zero(b, a->type));
  int32_t steps[MAX_LANES];
  for (uint32_t lane = 0; lane < lanes; lane++) steps[lane] = (int32_t)(lane * a->bytes / lanes);
  Value each = build_steps(b, offset, steps, lanes);
  return build_end_with(b, zero_strays(b, load_clamped(a, offset), each, a->extent.length));
}

static void flatten_access(Flattener *f, const Inst *inst) {
  Access a = describe(f, inst);
  Value offset = a.operands[1];
  if (inst->op == OP_STORE) {
    flatten_store(&a, offset, a.operands[2]);
  } else if (inst->op != OP_LOAD) {
    rewrite_result(&f->r, inst, flatten_atomic(&a, offset));
  } else {
    bool may_stray = f->is_robust && !(inst->flags & FLAG_IN_BOUNDS);
    rewrite_result(&f->r, inst, (may_stray ? load_or_zero : load_clamped)(&a, offset));
  }
}

// The store of an scf.if that does nothing else, and depends on one lane of a mask. Or NULL.
static const Inst *masked_store(const Def *def, const Inst *inst) {
  if (inst->op != OP_IF || inst->result_count || !match_op(def, inst->operands[0], OP_LANE) ||
      !is_empty_block(inst->regions[1])) {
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
  Access a = describe(f, store);
  Value happens = build_binary(b, OP_ANDI, r->map[branch->operands[0]], fits(&a, a.operands[1]));
  Value address = address_of(&a, a.operands[1]);
  access_at(&a, build_select(b, happens, address, scratch_address(b, 0)));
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
  f.extents = per_value(&f.r, Extent);
  if (has_op(def->root, OP_IF) || has_trait(def->root, LOOPS)) reserve_scratch(&f, SINK_BYTES);
  Def *flat = rewrite_finish(&f.r);
  if (f.scratch_bytes > MAX_SCRATCH_BYTES) {
    report_error(&def->module->log, def->root->span, "LIMIT/SCRATCH",
                 "one workgroup needs %u MiB for its memory and for values that live across "
                 "barriers; the limit is %d MiB",
                 (unsigned)(f.scratch_bytes >> 20), MAX_SCRATCH_BYTES >> 20);
  }
  prepend_attr(flat->root, attr_new_int(def->module, "scratch_bytes", (int64_t)f.scratch_bytes));
  return flat;
}
