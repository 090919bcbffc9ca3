// pack.c: vectors within one invocation. It starts from stores to four adjacent words, and follows
// their values back for as long as all four are made alike.
//
// Each scalar is still copied, and is then replaced by its lane of the vector once all four exist.
// So any choice of packs is correct, and the scalars that nothing needs are dead code.
#include "base/bits.h"
#include "ir/linear.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"
#include "vectorize/neighbours.h"
#include "vectorize/vectorize.h"

// Costs, in quarters of an instruction for each invocation.
enum {
  SCALAR_COST = 3,     // of an op that four invocations could have shared
  ADDRESS_COST = 1,    // the same for integers and loads, which have units to themselves
  TRANSPOSE_COST = 8,  // of turning a row of each invocation into vectors across them
  GATHER_COST = 12,    // of making a vector from four scalars
  LATENCY_COST = 12,   // of a loop with too few sums to keep the adder busy
  FEW_SUMS = 3,        // in vectors
  LOOP_WEIGHT = 8,     // the trips that a loop is taken to make
  MAX_WEIGHT = 1 << 24,
};

typedef struct Pack {
  Value lanes[ROW_WORDS];
} Pack;

typedef struct Note {
  const Pack *pack;
  uint8_t lane;
  bool is_last;  // of its pack to be defined
  const Block *block;
  uint32_t position;  // in the block, or among the values that are merged with it
  int64_t weight;     // how often it runs
  Value sources[2];   // of a region's parameter or a construct's result
} Note;

typedef struct Packer {
  Rewriter r;
  Neighbours neighbours;
  Arena arena;
  Note *notes;  // by value
  LIST(Pack *) wanted;
  int64_t saved;  // against scalar code
  int64_t gain;   // against vectors across invocations
  const bool *varying;
} Packer;

// ---- Choosing packs ----

// Merged values are told apart by `block`, which for results is their construct's last region.
static void note_merged(Packer *p, Values merged, const Block *block, const Value *first,
                        const Value *second, int64_t weight) {
  for (uint32_t i = 0; i < merged.count; i++) {
    p->notes[merged.at[i]] =
        (Note){.block = block, .position = i, .weight = weight, .sources = {first[i], second[i]}};
  }
}

static void note_construct(Packer *p, const Inst *inst, int64_t weight) {
  const Block *first = inst->regions[0], *last = last_region(inst);
  const Value *yielded = last->last->operands;
  if (inst->op == OP_IF) {
    note_merged(p, results_of(inst), first, first->last->operands, yielded, weight);
    return;
  }
  note_merged(p, carried_by(inst), first, passed_on(inst).at, yielded, weight);
  const Value *twins = carried_by(inst).at;
  if (inst->op == OP_WHILE) {
    twins = last->params;
    const Value *forwarded = &first->last->operands[1];
    note_merged(p, params_of(last), last, forwarded, forwarded, weight);
  }
  note_merged(p, results_of(inst), last, twins, twins, weight);
}

static void want(Packer *p, Pack lanes) {
  Pack *pack = arena_copy(&p->arena, &lanes, 1, sizeof lanes);
  list_push(&p->arena, p->wanted, pack);
}

static Pack operands_at(const Inst *const insts[ROW_WORDS], uint32_t operand) {
  Pack pack;
  for (int lane = 0; lane < ROW_WORDS; lane++) pack.lanes[lane] = insts[lane]->operands[operand];
  return pack;
}

static int64_t inner_weight(const Inst *construct, int64_t weight) {
  return op_has(construct->op, LOOPS) ? least(weight * LOOP_WEIGHT, MAX_WEIGHT) : weight;
}

static void survey(Packer *p, const Block *block, int64_t weight) {
  uint32_t position = 0;
  EACH_INST (inst, block) {
    for (uint32_t i = 0; i < inst->region_count; i++)
      survey(p, inst->regions[i], inner_weight(inst, weight));
    if (inst->region_count) {
      note_construct(p, inst, weight);
    } else if (inst->result_count) {
      p->notes[inst->results[0]] = (Note){.block = block, .position = position++, .weight = weight};
    }
    const Run *run = inst->op == OP_STORE ? run_of(&p->neighbours, inst) : NULL;
    if (run && run->stores[ROW_WORDS - 1] == inst) want(p, operands_at(run->stores, 2));
  }
}

static bool are_alike(const Packer *p, const Pack *pack, const Inst *insts[ROW_WORDS]) {
  const Def *def = p->r.from;
  Value first = pack->lanes[0];
  const Inst *model = inst_of(def, first);
  bool is_merged = p->notes[first].sources[0];
  Type type = type_of(def, first);
  if (!p->notes[first].block || (type != TYPE_I1 && type != TYPE_I32 && type != TYPE_F32))
    return false;
  for (uint32_t lane = 0; lane < ROW_WORDS; lane++) {
    Value value = pack->lanes[lane];
    const Note *note = &p->notes[value];
    const Inst *inst = insts[lane] = inst_of(def, value);
    if (note->pack || note->block != p->notes[first].block || type_of(def, value) != type)
      return false;
    // A uniform value may decide whether a barrier is reached, so it must stay uniform.
    if (p->varying[value] != p->varying[first]) return false;
    for (uint32_t other = 0; other < lane; other++) {
      if (pack->lanes[other] == value) return false;
    }
    if (is_merged ? inst != model : !inst || inst->op != model->op) return false;
    if (is_merged) continue;
    if (inst->op == OP_LOAD) {
      if (!lies_past(def, model, inst, lane)) return false;
    } else if (!op_has(inst->op, LANEWISE) || inst->kind != model->kind ||
               inst->flags != model->flags) {
      return false;
    } else {
      Type from = type_of(def, inst->operands[inst->operand_count - 1]);
      if (type_bits(from) > 32 || !p->r.profile->has_vector_op(inst->op, from, type)) return false;
    }
  }
  return true;
}

static void charge_for_gathering(Packer *p, const Pack *pack) {
  int64_t weight = 0;
  bool is_made = true, is_splat = true;
  for (uint32_t lane = 0; lane < ROW_WORDS; lane++) {
    Value value = pack->lanes[lane];
    const Note *note = &p->notes[value];
    is_made &= note->pack && note->pack == p->notes[pack->lanes[0]].pack && note->lane == lane;
    is_splat &= value == pack->lanes[0];
    if (!match_op(p->r.from, value, OP_CONSTANT)) weight = most(weight, note->weight);
  }
  if (is_made || is_splat) return;
  p->gain -= weight * GATHER_COST;
  p->saved -= weight * GATHER_COST;
}

static void try_pack(Packer *p, const Pack *pack) {
  const Inst *insts[ROW_WORDS];
  if (!are_alike(p, pack, insts)) {
    charge_for_gathering(p, pack);
    return;
  }
  Note *last = &p->notes[pack->lanes[0]];
  Pack sources[2];
  for (uint32_t lane = 0; lane < ROW_WORDS; lane++) {
    Note *note = &p->notes[pack->lanes[lane]];
    note->pack = pack;
    note->lane = (uint8_t)lane;
    if (note->position > last->position) last = note;
    for (int i = 0; i < 2; i++) sources[i].lanes[lane] = note->sources[i];
  }
  last->is_last = true;
  p->saved += last->weight * GATHER_COST;
  if (last->sources[0]) {
    for (int i = 0; i < 2; i++) want(p, sources[i]);
  } else if (insts[0]->op != OP_LOAD) {
    for (uint32_t i = 0; i < insts[0]->operand_count; i++) want(p, operands_at(insts, i));
  }
}

static bool is_packed_store(const Packer *p, const Inst *inst) {
  const Run *run = inst->op == OP_STORE ? run_of(&p->neighbours, inst) : NULL;
  return run && run->count == ROW_WORDS;
}

static int64_t gain_of(const Packer *p, const Inst *inst) {
  if (op_has(inst->op, LOOPS)) {
    Values carried = carried_by(inst);
    int64_t packed = 0;
    for (uint32_t i = 0; i < carried.count; i++) packed += p->notes[carried.at[i]].pack != NULL;
    if (packed < FEW_SUMS * ROW_WORDS) return packed ? -LATENCY_COST * LOOP_WEIGHT : 0;
    // Across invocations they would not fit in registers.
    return packed * SCALAR_COST * LOOP_WEIGHT;
  }
  bool is_access = op_has(inst->op, READS | WRITES);
  if (!is_access && (inst->region_count || !inst->result_count)) return 0;
  Value value = is_access ? inst->operands[1] : inst->results[0];
  if (!p->varying[value]) return 0;
  if (inst->result_count ? p->notes[inst->results[0]].pack != NULL : is_packed_store(p, inst))
    return is_access ? TRANSPOSE_COST / ROW_WORDS : 0;
  if (!is_access && displacement_of(p->r.from, value)) return 0;  // an access adds it for nothing
  return inst->op == OP_STORE || type_is_float(type_of(p->r.from, value)) ? -SCALAR_COST
                                                                          : -ADDRESS_COST;
}

static void weigh(Packer *p, const Block *block, int64_t weight) {
  EACH_INST (inst, block) {
    p->gain += weight * gain_of(p, inst);
    for (uint32_t i = 0; i < inst->region_count; i++)
      weigh(p, inst->regions[i], inner_weight(inst, weight));
  }
}

// ---- Building them ----

static Value vector_from(Packer *p, Pack pack) {
  Builder *b = &p->r.b;
  Values lanes = rewrite_values(&p->r, (Values){pack.lanes, ROW_WORDS});
  Type type = type_vector(b->module, type_of(b->def, lanes.at[0]), ROW_WORDS);
  return build_elements(b, type, lanes);
}

static void bind_lane(Packer *p, Value scalar, Value vector, uint32_t lane) {
  p->r.map[scalar] = build_lane(&p->r.b, vector, lane);
}

// The copies of `values`, and after them a vector for each pack among the values `merged` there.
static Values with_vectors(Packer *p, Values values, Values merged) {
  Values all = rewrite_values(&p->r, values);
  ValueList vectors = {0};
  for (uint32_t i = 0; i < merged.count; i++) {
    const Note *note = &p->notes[merged.at[i]];
    if (!note->is_last) continue;
    Pack given;
    for (int lane = 0; lane < ROW_WORDS; lane++) {
      uint32_t position = p->notes[note->pack->lanes[lane]].position;
      given.lanes[lane] = values.at[values.count - merged.count + position];
    }
    Value vector = vector_from(p, given);
    values_push(&p->arena, &vectors, vector);
  }
  return values_join(&p->arena, all, values_in(&vectors));
}

// Undoes `with_vectors` for `receivers`, whose last ones line up with `merged`.
static void receive(Packer *p, Values receivers, Values merged, Values values) {
  rewrite_bind(&p->r, receivers, (Values){values.at, receivers.count});
  for (uint32_t i = 0, next = receivers.count; i < merged.count; i++) {
    const Note *note = &p->notes[merged.at[i]];
    for (uint32_t lane = 0; note->is_last && lane < ROW_WORDS; lane++) {
      uint32_t position = p->notes[note->pack->lanes[lane]].position;
      bind_lane(p, receivers.at[receivers.count - merged.count + position], values.at[next], lane);
    }
    next += note->is_last;
  }
}

static void copy_construct(Packer *p, const Inst *inst) {
  Builder *b = &p->r.b;
  bool is_loop = inst->op != OP_IF;
  // Each list of values lines up with one of these, whose notes say what is packed.
  Values carried = is_loop ? carried_by(inst) : results_of(inst);
  Values leaving = inst->op == OP_WHILE ? params_of(inst->regions[1]) : carried;
  Values values = with_vectors(p, operands_of(inst), carried_by(inst));
  for (uint32_t i = 0; i < inst->region_count; i++) {
    const Block *block = inst->regions[i];
    values = build_region(b, inst->op, i, values);
    if (!i) rewrite_limit_writes(&p->r, inst);
    if (is_loop) receive(p, params_of(block), i ? leaving : carried, values);
    rewrite_block(&p->r, block, NO_VALUES);
    values = with_vectors(p, operands_of(block->last), i ? carried : leaving);
  }
  receive(p, results_of(inst), leaving, build_end(b, values));
}

static void build_packed_op(Packer *p, const Inst *inst, const Pack *pack, Type type) {
  const Inst *insts[ROW_WORDS];
  for (int lane = 0; lane < ROW_WORDS; lane++) insts[lane] = inst_of(p->r.from, pack->lanes[lane]);
  Inst like = *inst;
  Value operands[3];
  for (uint32_t i = 0; i < inst->operand_count; i++)
    operands[i] = vector_from(p, operands_at(insts, i));
  if (like.op == OP_SELECT) like.op = OP_VECTOR_SELECT;
  Value vector = build(&p->r.b, &like, type, (Values){operands, inst->operand_count});
  for (uint32_t lane = 0; lane < ROW_WORDS; lane++) bind_lane(p, pack->lanes[lane], vector, lane);
}

static bool visit(Rewriter *r, const Inst *inst) {
  Packer *p = (Packer *)r;
  Builder *b = &r->b;
  if (inst->region_count) {
    copy_construct(p, inst);
    return true;
  }
  if (is_packed_store(p, inst)) {
    const Run *run = run_of(&p->neighbours, inst);
    if (inst != run->stores[ROW_WORDS - 1]) return true;
    Inst store = store_of_run(run);
    Value vector = vector_from(p, operands_at(run->stores, 2));
    build(b, &store, TYPE_NONE,
          VALUES(r->map[store.operands[0]], r->map[store.operands[1]], vector));
    return true;
  }
  const Note *note = &p->notes[inst->result_count ? inst->results[0] : 0];
  if (!note->pack) return false;
  Type type = type_vector(b->module, type_of(p->r.from, inst->results[0]), ROW_WORDS);
  if (inst->op == OP_LOAD) {
    // Each lane loads the whole row. That is one load unless a store comes between.
    Value offset = build_with(b, OP_SUBI, r->map[inst->operands[1]], (int64_t)note->lane * WORD);
    Inst load = *inst;
    for (int lane = 0; lane < ROW_WORDS; lane++)
      load.flags &= inst_of(p->r.from, note->pack->lanes[lane])->flags;
    Value row = build(b, &load, type, VALUES(r->map[inst->operands[0]], offset));
    bind_lane(p, inst->results[0], row, note->lane);
    return true;
  }
  rewrite_copy(r, inst);
  if (note->is_last) build_packed_op(p, inst, note->pack, type);
  return true;
}

Def *pack_within_invocations(const Def *def, const Profile *profile) {
  if (profile->lanes == 1) return NULL;
  Packer p = {.r = {.visit = visit, .profile = profile, .from = def},
              .arena.heap = &def->module->heap};
  find_neighbours(&p.neighbours, def, &p.arena);

  if (p.neighbours.runs.count) {
    p.notes = arena_array(&p.arena, Note, def->values.count);
    p.varying = find_varying(def, &p.arena);
    survey(&p, body_of(def), 1);
    for (uint32_t i = 0; i < p.wanted.count; i++) try_pack(&p, p.wanted.at[i]);
    weigh(&p, body_of(def), 1);
  }
  int64_t benefit = invocation_count(def) < profile->lanes ? p.saved : p.gain;
  Def *packed = benefit > 0 ? rewrite_whole(&p.r, def) : NULL;
  arena_release(&p.arena);
  return packed;
}
