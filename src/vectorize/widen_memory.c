// widen_memory.c: loads and stores for a vector of invocations. The shape of the address picks
// the instructions.
//
// A load may touch bytes next to those it wants, which the padding of buffers allows. A store
// never does, since another thread may own them.
#include "base/bits.h"
#include "vectorize/clamp.h"
#include "vectorize/widen.h"

enum { WORD = 4, SHUFFLED_LANES = 4, SHUFFLED_BYTES = WORD * SHUFFLED_LANES };

typedef struct Access {
  Widener *w;
  Inst like;
  Type element;
  Value buffer, offset;
  const Shape *shape;  // of the offset
  Decision decision;
  uint32_t bytes;  // of each lane
} Access;

static Access describe(Widener *w, const Strand *strand, const Inst *inst) {
  const Def *def = w->r.from;
  return (Access){w,
                  *inst,
                  type_of(def, inst->result_count ? inst->results[0] : inst->operands[2]),
                  held(w, strand, inst->operands[0]),
                  held(w, strand, inst->operands[1]),
                  &w->shapes.of[inst->operands[1]],
                  DECISION_SHUFFLED,
                  access_bytes(def, inst)};
}

static bool has_stride(const Access *a, int64_t stride) {
  for (uint32_t lane = 0; lane < a->w->shapes.lanes; lane++) {
    if (a->shape->steps[lane] != lane * stride) return false;
  }
  return !a->shape->varies;
}

static Value load_at(const Access *a, Type type, Value offset, int64_t displacement) {
  Builder *b = &a->w->r.b;
  return build(b, &a->like, type, VALUES(a->buffer, build_with(b, OP_ADDI, offset, displacement)));
}

static Value load_vector(const Access *a, int64_t displacement) {
  return load_at(a, vector_of(a->w, a->element), a->offset, displacement);
}

static Value shuffle(const Access *a, Value x, Value y, const int64_t lanes[SHUFFLED_LANES]) {
  int64_t packed = lanes[0] | lanes[1] << 8 | lanes[2] << 16 | lanes[3] << 24;
  Builder *b = &a->w->r.b;
  return build(b, LIKE(OP_SHUFFLE, .immediate = packed), type_of(b->def, x), VALUES(x, y));
}

// One field of records of two or four words. Loads of the other fields come to the same vector
// loads and first shuffles, which value numbering then shares.
static Value load_field(const Access *a, int64_t stride) {
  int64_t displacement = 0;
  split_displacement(a->w->r.b.def, a->offset, &displacement);
  int64_t field = (displacement & (stride - 1)) / WORD;
  Value rows[SHUFFLED_LANES] = {0};
  for (int64_t i = 0; i < stride / WORD; i++)
    rows[i] = load_vector(a, i * SHUFFLED_BYTES - field * WORD);
  if (stride / WORD == 4) {
    int64_t pair = field & 2;
    const int64_t lanes[] = {pair, pair + 1, pair + 4, pair + 5};
    rows[0] = shuffle(a, rows[0], rows[1], lanes);
    rows[1] = shuffle(a, rows[2], rows[3], lanes);
  }
  field &= 1;
  return shuffle(a, rows[0], rows[1], (int64_t[]){field, field + 2, field + 4, field + 6});
}

// Words in any order within one vector, as when they are reversed or repeated.
static Value load_permuted(const Access *a) {
  int64_t first = 0;
  int64_t lanes[SHUFFLED_LANES];
  for (int lane = 0; lane < SHUFFLED_LANES; lane++) first = least(first, a->shape->steps[lane]);
  for (int lane = 0; lane < SHUFFLED_LANES; lane++) {
    int64_t distance = a->shape->steps[lane] - first;
    if (distance % WORD || distance >= SHUFFLED_BYTES) return 0;
    lanes[lane] = distance / WORD;
  }
  Value words = load_vector(a, first);
  return shuffle(a, words, words, lanes);
}

static Value load_shuffled(const Access *a) {
  if (a->shape->varies || a->bytes != WORD || a->w->shapes.lanes != SHUFFLED_LANES) return 0;
  for (int64_t words = 2; words <= 4; words *= 2) {
    if (has_stride(a, words * WORD)) return load_field(a, words * WORD);
  }
  return load_permuted(a);
}

static Value gather(Access *a) {
  Widener *w = a->w;
  Builder *b = &w->r.b;
  a->decision = DECISION_GATHERED;
  if (a->shape->varies && !(a->like.flags & FLAG_IN_BOUNDS)) {
    // One clamp serves all lanes.
    Value length = build(b, LIKE(OP_BUFFER_LENGTH), TYPE_I32, VALUES(a->buffer));
    Value limit = build(b, LIKE(OP_SPLAT), vector_of(w, TYPE_I32), VALUES(length));
    a->offset = clamp_offset(b, a->offset, limit);
    a->like.flags |= FLAG_IN_BOUNDS;
  }
  Value elements[MAX_LANES];
  int64_t displacement = 0;
  Value offsets = split_displacement(b->def, a->offset, &displacement);
  for (uint32_t lane = 0; lane < w->shapes.lanes; lane++) {
    elements[lane] = a->shape->varies
                         ? load_at(a, a->element, lane_of(w, offsets, lane), displacement)
                         : load_at(a, a->element, a->offset, a->shape->steps[lane]);
  }
  return build(b, LIKE(OP_FROM_ELEMENTS), vector_of(w, a->element),
               (Values){elements, w->shapes.lanes});
}

static Value load_scattered(Access *a) {
  Value shuffled = load_shuffled(a);
  return shuffled ? shuffled : gather(a);
}

// Loads the words that hold the bytes or halves. Their neighbours then come from the same loads.
static Value load_from_words(Access *a) {
  Builder *b = &a->w->r.b;
  int64_t displacement = 0;
  split_displacement(b->def, a->offset, &displacement);
  int64_t skipped = displacement & (WORD - a->bytes);
  int64_t bits = a->like.immediate;
  bool is_signed = a->like.flags & FLAG_SIGNED;
  a->offset = build_with(b, OP_SUBI, a->offset, skipped);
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

Decision widen_load(Widener *w, const Strand *strand, const Inst *load) {
  Access a = describe(w, strand, load);
  // Lanes that are off load too, from addresses of which nothing is proved.
  if (strand->mask) a.like.flags &= ~(uint32_t)FLAG_IN_BOUNDS;
  Value result = 0;
  if (!w->shapes.of[load->results[0]].varies) {
    a.decision = DECISION_UNIFORM;
    result = load_at(&a, a.element, a.offset, 0);
  } else if (has_stride(&a, a.bytes)) {
    a.decision = DECISION_CONTIGUOUS;
    result = load_vector(&a, 0);
  } else {
    result = load->immediate ? load_from_words(&a) : load_scattered(&a);
  }
  strand->map[load->results[0]] = result;
  return a.decision;
}

Decision widen_store(Widener *w, const Strand *strand, const Inst *store) {
  Builder *b = &w->r.b;
  Access a = describe(w, strand, store);
  Value value = store->operands[2];
  if (has_stride(&a, 0) && is_uniform(&w->shapes, value)) {
    if (strand->mask) build_if(b, vote(w, OP_ANY_LANE, strand->mask));
    build(b, store, TYPE_NONE, VALUES(a.buffer, a.offset, held(w, strand, value)));
    if (strand->mask) build_end(b, NO_VALUES);
    return DECISION_UNIFORM;
  }
  if (!has_stride(&a, a.bytes) || a.element == TYPE_BUFFER) {
    widen_by_lane(w, strand, store);
    return DECISION_SCATTERED;
  }
  if (strand->mask) build_if(b, vote(w, OP_ALL_LANES, strand->mask));
  build(b, store, TYPE_NONE, VALUES(a.buffer, a.offset, as_vector(w, strand, value)));
  if (strand->mask) {
    build_else(b, NO_VALUES);
    widen_by_lane(w, strand, store);
    build_end(b, NO_VALUES);
  }
  return DECISION_CONTIGUOUS;
}
