// widen_memory.c: loads and stores for a vector of invocations. The shape of the address picks
// the instructions.
//
// A load may touch bytes next to those it wants, which the padding of buffers allows. A store
// to a buffer never does, since another thread may own them.
#include "base/bits.h"
#include "ir/linear.h"
#include "vectorize/strays.h"
#include "vectorize/widen.h"

// Of the arithmetic in a vector of offsets, this much may be done again for each lane.
enum { MAX_REDONE_OPS = 4 };

typedef struct Access {
  Widener *w;
  const Strand *strand;
  const Inst *inst;
  Inst like;
  Type element;
  Value buffer, offset;
  Shape shape;  // of the offset
  Decision decision;
  uint32_t bytes;  // of each lane
} Access;

// The offset is left for later, since that of a guess is built on the side of a branch.
static Access describe(Widener *w, const Strand *strand, const Inst *inst) {
  const Def *def = w->r.from;
  return (Access){.w = w,
                  .strand = strand,
                  .inst = inst,
                  .like = *inst,
                  .element = accessed_type(def, inst),
                  .buffer = held(w, strand, inst->operands[0]),
                  .shape = w->shapes.of[inst->operands[1]],
                  .decision = DECISION_SHUFFLED,
                  .bytes = access_bytes(def, inst)};
}

static void take_offset(Access *a) { a->offset = held(a->w, a->strand, a->inst->operands[1]); }

static bool has_stride(const Access *a, int64_t stride) {
  return !a->shape.varies && steps_evenly(&a->w->shapes, &a->shape, stride);
}

// Does `work` with the guessed shape if that holds, and else with the vector of offsets.
static Value follow_guess(Access *a, Value (*work)(Access *a)) {
  Builder *b = &a->w->r.b;
  Value holds =
      uses_guess(a->w, a->inst) ? guess_holds(a->w, a->strand, a->inst) : build_bool(b, false);
  Facts known = facts_of(b->def, holds);
  if (known.max) {
    Access likely = *a;
    likely.offset = a->strand->guesses[a->inst->operands[1]].first;
    likely.shape.varies = false;
    if (!build_if_unsure(b, holds)) return work(&likely);
    build_else_with(b, work(&likely));
  }
  take_offset(a);
  Value result = work(a);
  return known.max ? build_end_with(b, result) : result;
}

// The vector that `value` is made from by adding and multiplying with scalars.
static Value varying_part(const Def *def, Value value, uint32_t budget) {
  const Inst *inst = inst_of(def, value);
  if (!budget || !inst || (inst->op != OP_ADDI && inst->op != OP_MULI && inst->op != OP_SHLI))
    return value;
  if (match_op(def, inst->operands[1], OP_SPLAT))
    return varying_part(def, inst->operands[0], budget - 1);
  return match_op(def, inst->operands[0], OP_SPLAT)
             ? varying_part(def, inst->operands[1], budget - 1)
             : value;
}

static Value redo_for_lane(Widener *w, Value value, Value part, uint32_t lane) {
  const Inst *inst = inst_of(w->r.b.def, value);
  if (value == part || inst->op == OP_SPLAT) return build_lane(&w->r.b, value, lane);
  Value x = redo_for_lane(w, inst->operands[0], part, lane);
  return build_binary(&w->r.b, inst->op, x, redo_for_lane(w, inst->operands[1], part, lane));
}

// If what differs between the lanes comes from outside a loop, it is taken apart out there.
static Value offset_of_lane(const Access *a, uint32_t lane) {
  Builder *b = &a->w->r.b;
  if (!a->shape.varies) return build_with(b, OP_ADDI, a->offset, a->shape.steps[lane]);
  int64_t displacement = 0;
  Value offsets = split_displacement(b->def, a->offset, &displacement);
  Value part = varying_part(b->def, offsets, MAX_REDONE_OPS);
  if (value_depth(b->def, part) == value_depth(b->def, offsets)) part = offsets;
  return build_with(b, OP_ADDI, redo_for_lane(a->w, offsets, part, lane), displacement);
}

static bool can_shuffle(const Access *a) {
  return a->bytes == WORD && a->w->shapes.lanes == ROW_WORDS;
}

static Value load_at(const Access *a, Type type, Value offset, int64_t displacement) {
  Builder *b = &a->w->r.b;
  return build(b, &a->like, type, VALUES(a->buffer, build_with(b, OP_ADDI, offset, displacement)));
}

static Value load_vector(const Access *a, int64_t displacement) {
  return load_at(a, vector_of(a->w, a->element), a->offset, displacement);
}

// Byte i of `lanes` is the lane of x ++ y that becomes lane i.
static Value shuffle(const Access *a, Value x, Value y, uint32_t lanes) {
  Builder *b = &a->w->r.b;
  return build(b, LIKE(OP_SHUFFLE, .immediate = lanes), type_of(b->def, x), VALUES(x, y));
}

// The first or the second halves of x and y, lane about.
static Value interleave(const Access *a, Value x, Value y, int64_t half) {
  return shuffle(a, x, y, half ? 0x07030602 : 0x05010400);
}

// Word `which` of each of four vectors. Each of these shuffles is one instruction on x86 and ARM.
static Value transpose(const Access *a, const Value rows[ROW_WORDS], int64_t which) {
  Value upper = interleave(a, rows[0], rows[1], which / 2);
  Value lower = interleave(a, rows[2], rows[3], which / 2);
  return shuffle(a, upper, lower, which % 2 ? 0x07060302 : 0x05040100);
}

// Which word of its record of `bytes` the access is.
static int64_t field_of(const Access *a, int64_t bytes) {
  Value offset = offset_of_lane(a, 0);
  return (displacement_of(a->w->r.b.def, offset) & (bytes - 1)) / WORD;
}

// Loads of the other fields come to the same vector loads and first shuffles here and in the next,
// which value numbering then shares.
static Value load_from_pairs(const Access *a) {
  int64_t field = field_of(a, (int64_t)2 * WORD);
  Value first = load_vector(a, -field * WORD);
  return shuffle(a, first, load_vector(a, ROW_BYTES - field * WORD),
                 field ? 0x07050301 : 0x06040200);
}

static Value load_from_rows(const Access *a) {
  int64_t field = field_of(a, ROW_BYTES);
  Value rows[ROW_WORDS];
  for (uint32_t lane = 0; lane < ROW_WORDS; lane++)
    rows[lane] = load_at(a, vector_of(a->w, a->element), offset_of_lane(a, lane), -field * WORD);
  return transpose(a, rows, field);
}

// Words in any order within one vector, as when they are reversed or repeated.
static Value load_permuted(const Access *a) {
  int64_t first = 0;
  uint32_t lanes = 0;
  for (int lane = 0; lane < ROW_WORDS; lane++) first = least(first, a->shape.steps[lane]);
  for (int lane = 0; lane < ROW_WORDS; lane++) {
    int64_t distance = a->shape.steps[lane] - first;
    if (distance % WORD || distance >= ROW_BYTES) return 0;
    lanes |= (uint32_t)(distance / WORD) << 8 * lane;
  }
  Value words = load_vector(a, first);
  return shuffle(a, words, words, lanes);
}

// Without padding, a proof about the bytes that are wanted does not cover their neighbours.
static void touch_neighbours(Access *a) {
  if (a->w->r.profile->is_native) a->like.flags &= ~(uint32_t)FLAG_IN_BOUNDS;
}

static Value load_shuffled(Access a) {
  touch_neighbours(&a);
  if (has_stride(&a, (int64_t)2 * WORD)) return load_from_pairs(&a);
  Value permuted = a.shape.varies ? 0 : load_permuted(&a);
  if (permuted) return permuted;
  Widener *w = a.w;
  bool is_shared =
      shares_row(&w->neighbours, a.inst) ||
      (w->unrolled && a.like.flags & FLAG_IN_BOUNDS && walks_rows(&w->shapes, w->unrolled, a.inst));
  return is_shared || has_stride(&a, ROW_BYTES) ? load_from_rows(&a) : 0;
}

static Value gather(Access *a) {
  Widener *w = a->w;
  Builder *b = &w->r.b;
  Value shuffled = can_shuffle(a) ? load_shuffled(*a) : 0;
  if (shuffled) return shuffled;
  a->decision = DECISION_GATHERED;
  Value elements[MAX_LANES];
  for (uint32_t lane = 0; lane < w->shapes.lanes; lane++)
    elements[lane] = load_at(a, a->element, offset_of_lane(a, lane), 0);
  return build_elements(b, vector_of(w, a->element), (Values){elements, w->shapes.lanes});
}

// One clamp serves all lanes.
static Value load_scattered(Access *a) {
  Widener *w = a->w;
  Builder *b = &w->r.b;
  if (!a->shape.varies || a->like.flags & FLAG_IN_BOUNDS || w->r.profile->is_native)
    return gather(a);
  Value offsets = a->offset;
  Value length = build_length(b, a->buffer);
  a->offset = clamp_offset(b, offsets, build_splat(b, vector_of(w, TYPE_I32), length));
  a->like.flags |= FLAG_IN_BOUNDS;
  Value loaded = gather(a);
  bool may_stray = is_robust(w->r.from) && !(a->inst->flags & FLAG_IN_BOUNDS);
  return may_stray ? zero_strays(b, loaded, offsets, length) : loaded;
}

// Loads the words that hold the bytes or halves. Their neighbours then come from the same loads.
static Value load_from_words(Access *a) {
  Builder *b = &a->w->r.b;
  int64_t skipped = displacement_of(b->def, a->offset) & (WORD - a->bytes);
  int64_t bits = a->like.immediate;
  bool is_signed = a->like.flags & FLAG_SIGNED;
  a->offset = build_with(b, OP_SUBI, a->offset, skipped);
  touch_neighbours(a);
  a->bytes = WORD;
  a->like.immediate = 0;
  a->like.flags &= ~(uint32_t)FLAG_SIGNED;
  Value words = load_scattered(a);
  if (is_signed) {
    return build_with(b, OP_SHRSI, build_with(b, OP_SHLI, words, 32 - bits - 8 * skipped),
                      32 - bits);
  }
  return build_with(b, OP_ANDI, build_with(b, OP_SHRUI, words, 8 * skipped), (1 << bits) - 1);
}

static Value load_lanes(Access *a) {
  if (has_stride(a, 0)) {  // only by a guess
    Value same = load_at(a, a->element, a->offset, 0);
    return build_splat(&a->w->r.b, vector_of(a->w, a->element), same);
  }
  // A robust check would take a word that straddles an end as wholly inside or outside.
  bool takes_words =
      a->like.immediate && (a->like.flags & FLAG_IN_BOUNDS || !is_robust(a->w->r.from));
  if (!has_stride(a, a->bytes)) return takes_words ? load_from_words(a) : load_scattered(a);
  a->decision = DECISION_CONTIGUOUS;
  return load_vector(a, 0);
}

Decision widen_load(Widener *w, const Strand *strand, const Inst *load) {
  Access a = describe(w, strand, load);
  Value *result = &strand->map[load->results[0]];
  // Lanes that are off load too, from addresses of which nothing is proved.
  if (strand->mask) a.like.flags &= ~(uint32_t)FLAG_IN_BOUNDS;
  if (w->shapes.of[load->results[0]].varies) {
    *result = follow_guess(&a, load_lanes);
    return uses_guess(w, load) ? DECISION_CONTIGUOUS : a.decision;
  }
  take_offset(&a);
  *result = load_at(&a, a.element, a.offset, 0);
  return DECISION_UNIFORM;
}

// ---- Stores ----

static void store_at(const Access *a, Value offset, int64_t displacement, Value value) {
  Builder *b = &a->w->r.b;
  offset = build_with(b, OP_ADDI, offset, displacement);
  build(b, &a->like, TYPE_NONE, VALUES(a->buffer, offset, value));
}

static void store_contiguous(Access *a) {
  Widener *w = a->w;
  Builder *b = &w->r.b;
  Value mask = a->strand->mask;
  Value vector = as_vector(w, a->strand, a->inst->operands[2]);
  if (mask && !(facts_of(b->def, a->buffer).roots & ROOTS_GLOBAL)) {  // this thread owns it all
    a->like.flags &= ~(uint32_t)FLAG_IN_BOUNDS;
    Value old = build(b, LIKE(OP_LOAD, .immediate = a->like.immediate), type_of(b->def, vector),
                      VALUES(a->buffer, a->offset));
    vector = build_select(b, mask, vector, old);
    mask = 0;
  }
  if (mask) build_if(b, vote(w, OP_ALL_LANES, mask));
  store_at(a, a->offset, 0, vector);
  if (!mask) return;
  build_else(b, NO_VALUES);
  widen_by_lane(w, a->strand, a->inst);
  build_end(b, NO_VALUES);
}

static Value store_lanes(Access *a) {
  if (has_stride(a, a->bytes) && a->element != TYPE_BUFFER) {
    a->decision = DECISION_CONTIGUOUS;
    store_contiguous(a);
  } else {
    a->decision = DECISION_SCATTERED;
    widen_by_lane(a->w, a->strand, a->inst);
  }
  return 0;
}

// A run of stores becomes vectors when it fills a row in each lane, or a pair and they adjoin.
static bool stores_whole_vectors(const Access *a, const Run *run) {
  return run && can_shuffle(a) && !a->strand->mask &&
         (run->count == ROW_WORDS || (run->count == 2 && has_stride(a, (int64_t)2 * WORD)));
}

static void store_run(Access *a, const Run *run) {
  Value fields[ROW_WORDS] = {0};
  for (uint32_t i = 0; i < run->count; i++)
    fields[i] = as_vector(a->w, a->strand, run->stores[i]->operands[2]);
  a->like = store_of_run(run);
  a->inst = run->stores[0];
  take_offset(a);
  for (uint32_t i = 0; i < run->count; i++) {
    if (run->count == 2) {
      store_at(a, a->offset, (int64_t)i * ROW_BYTES, interleave(a, fields[0], fields[1], i));
    } else {
      Value row = transpose(a, fields, i);
      store_at(a, offset_of_lane(a, i), 0, row);
    }
  }
}

Decision widen_store(Widener *w, const Strand *strand, const Inst *store) {
  Builder *b = &w->r.b;
  Access a = describe(w, strand, store);
  Value value = store->operands[2];
  const Run *run = run_of(&w->neighbours, store);
  if (stores_whole_vectors(&a, run)) {
    if (store == run->stores[run->count - 1]) store_run(&a, run);
    return DECISION_SHUFFLED;
  }
  if (has_stride(&a, 0) && is_uniform(&w->shapes, value)) {
    take_offset(&a);
    if (strand->mask) build_if(b, vote(w, OP_ANY_LANE, strand->mask));
    store_at(&a, a.offset, 0, held(w, strand, value));
    if (strand->mask) build_end(b, NO_VALUES);
    return DECISION_UNIFORM;
  }
  follow_guess(&a, store_lanes);
  return uses_guess(w, store) ? DECISION_CONTIGUOUS : a.decision;
}
