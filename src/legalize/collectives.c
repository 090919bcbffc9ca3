// collectives.c: reductions, scans and shuffles, through workgroup memory.
//
// Each invocation stores its value in a slot of its own, the first few invocations combine the
// slots, and all read the answer. A workgroup is treated as one large cluster of lanes.
//
// Two arrays are used in turn. An op may then store while others still read the answer of the op
// before it, and needs no barrier at its end.
#include "legalize/collectives.h"
#include "base/bits.h"
#include "ir/rewrite.h"
#include "legalize/legalize.h"

enum {
  STEP_SLOTS = 8,    // combined by one invocation between two barriers
  VECTOR_SLOTS = 4,  // steps that leave at least this many read and write whole vectors on a CPU
};

typedef struct Turn {
  uint32_t next;   // the array that nobody is reading
  uint32_t entry;  // `next` at the start of this block
  bool pending;    // this block has used an array
} Turn;

typedef struct Lowering {
  Rewriter r;
  uint32_t invocations, capacity;  // the second is the first rounded up to a power of two
  uint32_t subgroup_size;
  Value id;  // flat
  Value arrays[2];
  Turn turn;
} Lowering;

// One collective op. A cluster's slots are `stride` apart, within an aligned run of `span` slots.
typedef struct Exchange {
  Builder *b;
  const Profile *profile;
  const Inst *inst;
  Value id, array;
  Type type;
  uint32_t stride, span;
  uint32_t slots;  // the invocations, rounded up to whole spans
} Exchange;

static uint32_t power_of_two_from(uint32_t count) { return 1U << bit_length(count - 1); }

static void barrier(Builder *b, const Profile *profile) {
  build_wait(b, SCOPE_WORKGROUP, profile->device ? FLAG_RELAXED : 0);
}

static Value slot_offset(const Exchange *e, Value first, uint32_t further) {
  uint32_t bytes = type_bytes(e->type);
  Value offset = build_with(e->b, OP_MULI, first, bytes);
  return build_with(e->b, OP_ADDI, offset, (int64_t)further * bytes);
}

static Value load_slot(const Exchange *e, Value first, uint32_t further) {
  return build_load(e->b, e->type, e->array, slot_offset(e, first, further));
}

static void store_slot(const Exchange *e, Value first, uint32_t further, Value value) {
  build_store(e->b, e->array, slot_offset(e, first, further), value);
}

static Value idle(const Exchange *e) {
  return build_idle_value(e->b, e->profile, e->inst, e->type);
}

// Opens a region that only the first `count` invocations run, and gives their id in a form that
// shows its range.
static Value open_first(const Exchange *e, uint32_t count) {
  build_if(e->b, build_cmpi_with(e->b, CMP_SLT, e->id, count));
  return build_with(e->b, OP_ANDI, e->id, power_of_two_from(count) - 1);
}

// Opens a region for one invocation for each of the first `width` slots of each span, and gives
// that slot.
static Value open_leaders(const Exchange *e, uint32_t width) {
  Value id = open_first(e, e->slots / e->span * width);
  if (e->slots == e->span) return id;
  Value run = build_with(e->b, OP_MULI, build_with(e->b, OP_DIVUI, id, width), e->span);
  return build_binary(e->b, OP_ADDI, run, build_with(e->b, OP_ANDI, id, width - 1));
}

static void close_leaders(const Exchange *e) {
  build_end(e->b, NO_VALUES);
  barrier(e->b, e->profile);
}

// Combines `count` slots that lie `stride` apart. The order is that of repeated halving.
static Value combine_slots(const Exchange *e, Value first, uint32_t count, uint32_t stride) {
  Value parts[STEP_SLOTS] = {0};
  for (uint32_t i = 0; i < count; i++) parts[i] = load_slot(e, first, i * stride);
  for (uint32_t half = count / 2; half; half /= 2) {
    for (uint32_t i = 0; i < half; i++) {
      parts[i] = build_binary(e->b, e->inst->kind, parts[i], parts[i + half]);
    }
  }
  return parts[0];
}

// The last few slots are left to the readers where that repeats little work: a whole workgroup
// shares one result, and a small cluster has few readers.
static Value reduce(const Exchange *e) {
  bool is_whole = e->slots == e->span && e->stride == 1;
  uint32_t left = e->span / e->stride;
  uint32_t last = is_whole || left <= STEP_SLOTS ? VECTOR_SLOTS : 1;
  while (left > last) {
    uint32_t count = left > VECTOR_SLOTS ? (uint32_t)least(left / VECTOR_SLOTS, STEP_SLOTS) : left;
    left /= count;
    Value slot = open_leaders(e, left * e->stride);
    store_slot(e, slot, 0, combine_slots(e, slot, count, left * e->stride));
    close_leaders(e);
  }
  Value first = build_with(e->b, OP_ANDI, e->id, is_whole ? 0 : ~(int64_t)(e->span - e->stride));
  return combine_slots(e, first, left, e->stride);
}

// One invocation walks each cluster: the least work, and floats are combined in lane order.
static Value scan(const Exchange *e) {
  Builder *b = e->b;
  Value first = open_leaders(e, e->stride);
  Values params = build_for(b, build_i32(b, 0), build_i32(b, e->span), build_i32(b, e->stride),
                            VALUES(idle(e)));
  Value distance = params.at[0];
  if (e->inst->flags & FLAG_REVERSE) {
    distance = build_subtract_from(b, e->span - e->stride, distance);
  }
  Value slot = build_binary(b, OP_ADDI, first, distance);
  Value before = params.at[1];
  Value after = build_binary(b, e->inst->kind, before, load_slot(e, slot, 0));
  store_slot(e, slot, 0, e->inst->flags & FLAG_EXCLUSIVE ? before : after);
  build_end(b, VALUES(after));
  close_leaders(e);
  return load_slot(e, e->id, 0);
}

// The slot `distance` earlier in the scan's direction, or the idle value if the cluster has none.
static Value load_earlier(const Exchange *e, Value distance) {
  Builder *b = e->b;
  bool is_reverse = e->inst->flags & FLAG_REVERSE;
  Value slot = build_binary(b, is_reverse ? OP_ADDI : OP_SUBI, e->id, distance);
  Value is_inside = build_cmpi_with(b, CMP_ULT, build_binary(b, OP_XORI, slot, e->id), e->span);
  is_inside = build_binary(b, OP_ANDI, is_inside,
                           build_cmpi_with(b, CMP_ULT, slot, invocation_count(b->def)));
  Value value = load_slot(e, build_select(b, is_inside, slot, e->id), 0);
  return build_select(b, is_inside, value, idle(e));
}

// A GPU has invocations to spare, so at each step all of them reach twice as far back.
static Value scan_by_doubling(const Exchange *e, Value value) {
  Builder *b = e->b;
  Value steps = build_i32(b, trailing_zeros(e->span / e->stride));
  Values params = build_count(b, steps, VALUES(value));
  Value earlier = load_earlier(e, build_binary(b, OP_SHLI, build_i32(b, e->stride), params.at[0]));
  value = build_binary(b, e->inst->kind, earlier, params.at[1]);
  barrier(b, e->profile);
  store_slot(e, e->id, 0, value);
  barrier(b, e->profile);
  value = build_end_with(b, value);
  return e->inst->flags & FLAG_EXCLUSIVE ? load_earlier(e, build_i32(b, e->stride)) : value;
}

static Value shuffle(Lowering *l, const Exchange *e) {
  Builder *b = e->b;
  Value lane = build_with(b, OP_ANDI, l->r.map[e->inst->operands[1]], l->subgroup_size - 1);
  Value slot = lane;
  if (l->invocations > l->subgroup_size) {
    slot = build_binary(b, OP_ADDI, build_with(b, OP_ANDI, e->id, -(int64_t)e->span), lane);
  }
  if (l->invocations % l->subgroup_size == 0) return load_slot(e, slot, 0);
  Value is_present = build_cmpi_with(b, CMP_SLT, slot, l->invocations);
  Value value = load_slot(e, build_with(b, OP_ANDI, slot, l->capacity - 1), 0);
  return build_select(b, is_present, value, build_zero(b, e->type));
}

// The bits of the flat id that differ within a cluster.
static uint32_t cluster_bits(const Lowering *l, const Inst *inst) {
  uint32_t all = l->capacity - 1;
  if (inst->op == OP_SUBGROUP_SHUFFLE) return l->subgroup_size - 1;
  if (inst->op == OP_WORKGROUP_REDUCE || inst->op == OP_WORKGROUP_SCAN) return all;
  return (uint32_t)inst->immediate & all;
}

static Value exchange(Lowering *l, const Inst *inst, Value value) {
  Builder *b = &l->r.b;
  uint32_t bits = cluster_bits(l, inst);
  Exchange e = {
      .b = b, .profile = l->r.profile, .inst = inst, .id = l->id, .type = type_of(b->def, value)};
  if (!bits && !(inst->flags & FLAG_EXCLUSIVE)) return value;
  if (!bits) return build_identity(b, inst, e.type);
  e.array = l->arrays[l->turn.next];
  e.stride = bits & -bits;
  e.span = bits + e.stride;
  e.slots = (l->invocations + e.span - 1) & -e.span;
  l->turn.next ^= 1;
  l->turn.pending = true;

  store_slot(&e, e.id, 0, value);
  if (inst->op != OP_SUBGROUP_SHUFFLE && e.slots > l->invocations) {
    store_slot(&e, open_first(&e, e.slots - l->invocations), l->invocations, idle(&e));
    build_end(b, NO_VALUES);
  }
  barrier(b, e.profile);
  if (inst->op == OP_SUBGROUP_SHUFFLE) return shuffle(l, &e);
  if (inst->op != OP_WORKGROUP_SCAN && inst->op != OP_SUBGROUP_SCAN) return reduce(&e);
  value = e.profile->device ? scan_by_doubling(&e, value) : scan(&e);
  return start_scan(b, e.profile, inst, value, bits);
}

static Value lower_collective(Lowering *l, const Inst *inst) {
  Builder *b = &l->r.b;
  Value value = l->r.map[inst->operands[0]];
  if (type_of(b->def, value) != TYPE_I1) return exchange(l, inst, value);
  return build_cmpi_with(b, CMP_NE, exchange(l, inst, build_lane_mask(b, value)), 0);
}

// Whether and how often a block runs is not known here, so one that has used an array ends with a
// barrier, and the code after it goes on as if it had not run.
static bool visit(Rewriter *r, const Inst *inst) {
  Lowering *l = (Lowering *)r;
  if (inst->op == OP_BARRIER) {
    build_wait(&r->b, SCOPE_WORKGROUP, 0);
  } else if (op_has(inst->op, CONVERGENT)) {
    r->map[inst->results[0]] = lower_collective(l, inst);
  } else {
    Turn outer = l->turn;
    l->turn = (Turn){.next = outer.next, .entry = outer.next};
    rewrite_copy(r, inst);
    l->turn = outer;
  }
  if (l->turn.pending && !inst->next->next && inst->next != body_of(r->from)->last) {
    barrier(&r->b, r->profile);
    l->turn = (Turn){.next = l->turn.entry, .entry = l->turn.entry};
  }
  return true;
}

static bool needs_lowering(const Def *def, const Inst *inst) {
  (void)def;
  return inst->op == OP_BARRIER ? inst->kind != SCOPE_WORKGROUP : op_has(inst->op, CONVERGENT);
}

static bool is_wide_collective(const Def *def, const Inst *inst) {
  return op_has(inst->op, CONVERGENT) && inst->result_count &&
         type_bits(type_of(def, inst->results[0])) > 32;
}

static void build_shared_values(Lowering *l) {
  Builder *b = &l->r.b;
  uint32_t size[3];
  workgroup_size(l->r.from, size);
  l->id = build_i32(b, 0);
  l->invocations = 1;
  for (uint32_t axis = 0; axis < 3; axis++) {
    if (size[axis] == 1) continue;
    Value id = build_query(b, OP_WORKITEM_ID, axis);
    l->id = build_binary(b, OP_ADDI, l->id, build_with(b, OP_MULI, id, l->invocations));
    l->invocations *= size[axis];
  }
  l->capacity = power_of_two_from(l->invocations);
  uint32_t bytes = l->capacity * (any_inst(l->r.from, is_wide_collective) ? 8 : 4);
  for (int i = 0; i < 2; i++) l->arrays[i] = build_shared_array(b, bytes, "slots");
}

static Def *exchange_through_memory(const Def *def, const Profile *profile) {
  Lowering l = {.r = {.visit = visit, .profile = profile}};
  l.subgroup_size = kernel_subgroup_size(def, profile);
  rewrite_start(&l.r, def);
  build_shared_values(&l);
  return rewrite_finish(&l.r);
}

Def *lower_collectives(const Def *def, const Profile *profile) {
  static PassFunction *const passes[] = {predicate_subgroup_ops, exchange_through_memory};
  if (fitting_subgroup_size(def, profile) || !any_inst(def, needs_lowering)) return NULL;
  return run_in_turn(def, profile, passes, COUNT_OF(passes));
}
