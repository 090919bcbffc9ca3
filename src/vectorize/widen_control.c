// widen_control.c: branches and loops for vectors of invocations. Control that the lanes agree on
// stays as it is, and only the rest takes masks.
#include "ir/linear.h"
#include "vectorize/vectorize.h"
#include "vectorize/widen.h"

// A masked arm up to this size runs without first asking whether any lane wants it.
enum { MAX_UNTESTED_SIZE = 24 };
// Of a branch that gets a copy without masks because of a guess.
enum { MAX_COPIED_SIZE = 400 };
// Each branch of a nest that is copied adds one more copy of all that is inside it.
enum { MAX_NESTED_COPIES = 6 };
// Counters are looked for among this many carried values, which keeps the search linear.
enum { MAX_COUNTER_POSITION = 16 };

typedef LIST(Value) ValueList;

static Values listed(ValueList list) { return (Values){list.at, list.count}; }

static Strands only(Strands strands, uint32_t i) { return (Strands){&strands.at[i], 1}; }

static bool is_shared(const Widener *w, Value value) {
  return !(w->shapes.of[value].axes & w->axes);
}

// Appends what the strands hand to `receivers`, each as its receiver's shape holds it.
static void pack(Widener *w, Strands strands, Values values, Values receivers, ValueList *list) {
  for (uint32_t i = 0; i < receivers.count; i++) {
    Value receiver = receivers.at[i];
    for (uint32_t s = 0; s < (is_shared(w, receiver) ? 1 : strands.count); s++) {
      const Strand *strand = &strands.at[s];
      Value value = w->shapes.of[receiver].varies ? as_vector(w, strand, values.at[i])
                                                  : held(w, strand, values.at[i]);
      list_push(&w->r.b.scratch, *list, value);
    }
  }
}

static Values packed(Widener *w, Strands strands, Values values, Values receivers) {
  ValueList list = {0};
  pack(w, strands, values, receivers, &list);
  return listed(list);
}

// Undoes `pack`, and gives what follows.
static Values unpack(Widener *w, Strands strands, Values receivers, Values values) {
  uint32_t taken = 0;
  for (uint32_t i = 0; i < receivers.count; i++) {
    Value receiver = receivers.at[i];
    bool shared = is_shared(w, receiver);
    for (uint32_t s = 0; s < strands.count; s++) {
      strands.at[s].map[receiver] = values.at[shared ? taken : taken + s];
      builder_name(&w->r.b, strands.at[s].map[receiver], value_name(w->r.from, receiver));
    }
    taken += shared ? 1 : strands.count;
  }
  return taken ? values_after(values, taken) : values;
}

// Lets each of `twins` be held as the one of `values` at its position is.
static void equate(Strands strands, Values twins, Values values) {
  for (uint32_t s = 0; s < strands.count; s++) {
    Value *map = strands.at[s].map;
    for (uint32_t i = 0; i < twins.count; i++) map[twins.at[i]] = map[values.at[i]];
  }
}

static void widen_block(Widener *w, Strands strands, const Block *block);

static Values widen_and_pack(Widener *w, Strands strands, const Block *block, Values receivers) {
  widen_block(w, strands, block);
  return packed(w, strands, passed_on(block->last), receivers);
}

Values widen_region(Widener *w, Strands strands, const Block *block, Values receivers) {
  Builder *b = &w->r.b;
  bool may_test = !w->testing && block->last->op == OP_YIELD;
  Value hold = may_test ? test_guesses(w, strands, block) : 0;
  if (!hold) return widen_and_pack(w, strands, block, receivers);
  w->testing = block;
  w->guesses_hold = true;
  build_if(b, hold);
  build_else(b, widen_and_pack(w, strands, block, receivers));
  w->guesses_hold = false;
  Values results = build_end(b, widen_and_pack(w, strands, block, receivers));
  w->testing = NULL;
  return results;
}

static Value active(Widener *w, const Strand *strand, Value condition) {
  return strand->mask ? build_binary(&w->r.b, OP_ANDI, strand->mask, condition) : condition;
}

// Stores to this thread's own memory need no branch.
static bool is_light(const Def *def, const Block *block) {
  uint32_t size = 0;
  EACH_INST (inst, block) {
    size += inst_size(inst);
    bool is_own = inst->op == OP_STORE && !(facts_of(def, inst->operands[0]).roots & ROOTS_GLOBAL);
    if (size > MAX_UNTESTED_SIZE || (!is_own && has_trait(inst, LOOPS | EFFECT))) return false;
  }
  return true;
}

static Values widen_masked_arm(Widener *w, Strands one, const Inst *branch, int arm, Value wanted) {
  Builder *b = &w->r.b;
  Value outer = one.at->mask;
  bool is_tested = !is_light(w->r.from, branch->regions[arm]);
  one.at->mask = active(w, one.at, wanted);
  if (is_tested) build_if(b, vote(w, OP_ANY_LANE, one.at->mask));
  Values results = widen_region(w, one, branch->regions[arm], results_of(branch));
  one.at->mask = outer;
  return is_tested ? build_else_zeros(b, results) : results;
}

static void widen_masked_if(Widener *w, Strands one, const Inst *branch) {
  Builder *b = &w->r.b;
  Value condition = as_vector(w, one.at, branch->operands[0]);
  Values if_true = widen_masked_arm(w, one, branch, 0, condition);
  Values if_false = widen_masked_arm(w, one, branch, 1, build_not(b, condition));
  for (uint32_t i = 0; i < branch->result_count; i++) {
    one.at->map[branch->results[i]] = build_select(b, condition, if_true.at[i], if_false.at[i]);
  }
}

// Whether all lanes of all strands take the arm.
static Value all_take(Widener *w, Strands strands, Value condition, int arm) {
  Builder *b = &w->r.b;
  bool is_guess = w->shapes.of[condition].guess_depth;
  Value all = build_constant(b, is_guess ? TYPE_I1 : vector_of(w, TYPE_I1), 1);
  for (uint32_t s = 0; s < strands.count; s++) {
    const Strand *strand = &strands.at[s];
    Value truth = is_guess ? strand->guesses[condition].first : as_vector(w, strand, condition);
    all = build_binary(b, OP_ANDI, all, arm ? build_not(b, truth) : truth);
    if (is_guess) all = build_binary(b, OP_ANDI, all, strand->guesses[condition].holds);
  }
  return is_guess ? all : vote(w, OP_ALL_LANES, all);
}

// An arm gets a copy without masks if it has a loop, or touches memory and is probably taken by
// all lanes or none.
static bool deserves_copy(const Widener *w, const Inst *branch, int arm) {
  const Block *block = branch->regions[arm];
  if (block_has_trait(block, LOOPS)) return loop_height(branch) <= MAX_COPIED_HEIGHT;
  return w->shapes.of[branch->operands[0]].guess_depth && block_has_trait(block, READS | WRITES) &&
         inst_size(branch) <= MAX_COPIED_SIZE;
}

static uint32_t block_size(const Block *block) {
  uint32_t size = 0;
  EACH_INST (inst, block) size += inst_size(inst);
  return size;
}

static void widen_varying_if(Widener *w, Strands strands, const Inst *branch) {
  Builder *b = &w->r.b;
  Values results = results_of(branch);
  int arm = block_size(branch->regions[1]) > block_size(branch->regions[0]);
  if (!deserves_copy(w, branch, arm)) arm = !arm;
  bool is_copied =
      !strands.at->mask && w->copies < MAX_NESTED_COPIES && deserves_copy(w, branch, arm);
  if (is_copied) {
    build_if(b, all_take(w, strands, branch->operands[0], arm));
    w->copies++;
    build_else(b, widen_region(w, strands, branch->regions[arm], results));
    w->copies--;
  }
  for (uint32_t s = 0; s < strands.count; s++) widen_masked_if(w, only(strands, s), branch);
  if (is_copied) unpack(w, strands, results, build_end(b, packed(w, strands, results, results)));
}

static void widen_uniform_if(Widener *w, Strands strands, const Inst *branch) {
  Builder *b = &w->r.b;
  Values results = results_of(branch);
  build_if(b, held(w, strands.at, branch->operands[0]));
  build_else(b, widen_region(w, strands, branch->regions[0], results));
  unpack(w, strands, results, build_end(b, widen_region(w, strands, branch->regions[1], results)));
}

// Gives the packed results of a loop with these bounds, each trip of which makes `trips` of `loop`.
static Values build_trips(Widener *w, Strands strands, const Inst *loop, const Value bounds[3],
                          Values initial, uint32_t trips) {
  Builder *b = &w->r.b;
  const Block *body = loop->regions[0];
  Values carried = carried_by(loop);
  Values params = build_for(b, bounds[0], bounds[1], bounds[2], initial);
  Values next = values_after(params, 1);
  for (uint32_t trip = 0; trip < trips; trip++) {
    Value counter = build_with(b, OP_ADDI, params.at[0], trip);
    for (uint32_t s = 0; s < strands.count; s++) strands.at[s].map[body->params[0]] = counter;
    unpack(w, strands, carried, next);
    next = widen_region(w, strands, body, carried);
  }
  return build_end(b, next);
}

static void widen_for(Widener *w, Strands strands, const Inst *loop) {
  Builder *b = &w->r.b;
  Values carried = carried_by(loop);
  Value bounds[3];
  for (int i = 0; i < 3; i++) bounds[i] = held(w, strands.at, loop->operands[i]);
  Values values = packed(w, strands, passed_on(loop), carried);
  if (!strands.at->mask && takes_rows(&w->shapes, loop)) {
    Value upper = build_binary(b, OP_MAXSI, bounds[1], bounds[0]);
    Value trips = build_with(b, OP_ANDI, build_binary(b, OP_SUBI, upper, bounds[0]), -ROW_WORDS);
    Value end = build_binary(b, OP_ADDI, bounds[0], trips);
    w->unrolled = loop;
    values = build_trips(w, strands, loop, (Value[]){bounds[0], end, build_i32(b, ROW_WORDS)},
                         values, ROW_WORDS);
    w->unrolled = NULL;
    bounds[0] = end;
  }
  unpack(w, strands, carried, build_trips(w, strands, loop, bounds, values, 1));
  equate(strands, results_of(loop), carried);
}

static void widen_uniform_while(Widener *w, Strands strands, const Inst *loop) {
  Builder *b = &w->r.b;
  const Block *test = loop->regions[0];
  const Block *body = loop->regions[1];
  Values carried = params_of(test);
  Values results = results_of(loop);
  unpack(w, strands, carried, build_while(b, packed(w, strands, operands_of(loop), carried)));
  Values forwarded = widen_region(w, strands, test, results);
  unpack(w, strands, results, build_do(b, held(w, strands.at, test->last->operands[0]), forwarded));
  equate(strands, params_of(body), results);
  unpack(w, strands, results, build_end(b, widen_region(w, strands, body, carried)));
}

// If a loop's result is a carried integer that grows by a constant on each trip, gives its initial
// value and that step. Otherwise 0.
static Value match_counter(const Def *def, const Inst *loop, uint32_t result, int64_t *step) {
  const Block *test = loop->regions[0];
  const Block *body = loop->regions[1];
  for (uint32_t i = 0; i < test->param_count && i < MAX_COUNTER_POSITION; i++) {
    if (test->params[i] == test->last->operands[result + 1] &&
        split_displacement(def, body->last->operands[i], step) == body->params[result] && *step) {
      return loop->operands[i];
    }
  }
  return 0;
}

// Beside its own values, a loop that lanes leave one by one carries a state for each strand: the
// mask, then the results of the lanes that have left. Nothing else needs blending.
static void start_states(Widener *w, Strands strands, const Inst *loop, ValueList *list) {
  Builder *b = &w->r.b;
  for (uint32_t s = 0; s < strands.count; s++) {
    Value mask = active(w, &strands.at[s], build_constant(b, vector_of(w, TYPE_I1), 1));
    list_push(&b->scratch, *list, mask);
    for (uint32_t i = 0; i < loop->result_count; i++) {
      int64_t step = 0;
      Value start = match_counter(w->r.from, loop, i, &step);
      start = start ? as_vector(w, &strands.at[s], start)
                    : build_zero(b, vector_of(w, type_of(w->r.from, loop->results[i])));
      list_push(&b->scratch, *list, start);
    }
  }
}

static void take_masks(Strands strands, Values states) {
  for (size_t s = 0; s < strands.count; s++) {
    strands.at[s].mask = states.at[s * (states.count / strands.count)];
  }
}

// Takes out of `*condition` a part that all lanes of all strands share, or gives true.
static Value take_shared_part(Widener *w, Strands strands, Value *condition) {
  const Inst *both = match_op(w->r.from, *condition, OP_ANDI);
  for (int i = 0; both && i < 2; i++) {
    if (is_uniform(&w->shapes, both->operands[i]) && is_shared(w, both->operands[i])) {
      *condition = both->operands[1 - i];
      return held(w, strands.at, both->operands[i]);
    }
  }
  return build_bool(&w->r.b, true);
}

// Appends the states after the test, and gives whether any lane goes on. Counters wait for the
// body.
static Value advance_states(Widener *w, Strands strands, const Inst *loop, Values states,
                            ValueList *list) {
  Builder *b = &w->r.b;
  const Value *tested = loop->regions[0]->last->operands;
  Value condition = tested[0];
  Value shared = take_shared_part(w, strands, &condition);
  Value any = build_zero(b, vector_of(w, TYPE_I1));
  for (size_t s = 0; s < strands.count; s++) {
    const Strand *strand = &strands.at[s];
    const Value *kept = &states.at[s * (1 + loop->result_count) + 1];
    Value mask = active(w, strand, as_vector(w, strand, condition));
    any = build_binary(b, OP_ORI, any, mask);
    list_push(&b->scratch, *list, mask);
    for (uint32_t i = 0; i < loop->result_count; i++) {
      int64_t step = 0;
      Value result = kept[i];
      if (!match_counter(w->r.from, loop, i, &step)) {
        result = build_select(b, strand->mask, as_vector(w, strand, tested[i + 1]), result);
      }
      list_push(&b->scratch, *list, result);
    }
  }
  return build_binary(b, OP_ANDI, vote(w, OP_ANY_LANE, any), shared);
}

static Values advance_counters(Widener *w, Strands strands, const Inst *loop, Values states) {
  Builder *b = &w->r.b;
  Value *next = arena_copy(&b->scratch, states.at, states.count, sizeof(Value));
  for (size_t s = 0; s < strands.count; s++) {
    Value *results = &next[s * (1 + loop->result_count) + 1];
    for (uint32_t i = 0; i < loop->result_count; i++) {
      int64_t step = 0;
      if (!match_counter(w->r.from, loop, i, &step)) continue;
      Type type = type_of(b->def, results[i]);
      Value added =
          build_select(b, strands.at[s].mask, build_constant(b, type, step), build_zero(b, type));
      results[i] = build_binary(b, OP_ADDI, results[i], added);
    }
  }
  return (Values){next, states.count};
}

static void widen_varying_while(Widener *w, Strands outer, const Inst *loop) {
  Builder *b = &w->r.b;
  Arena *arena = &b->scratch;
  const Block *test = loop->regions[0];
  const Block *body = loop->regions[1];
  Strands strands = {arena_copy(arena, outer.at, outer.count, sizeof(Strand)), outer.count};

  ValueList initial = {0};
  pack(w, strands, operands_of(loop), params_of(test), &initial);
  start_states(w, strands, loop, &initial);
  Values states = unpack(w, strands, params_of(test), build_while(b, listed(initial)));
  take_masks(strands, states);
  widen_block(w, strands, test);

  ValueList forwarded = {0};
  pack(w, strands, passed_on(test->last), params_of(body), &forwarded);
  Value goes_on = advance_states(w, strands, loop, states, &forwarded);
  states = unpack(w, strands, params_of(body), build_do(b, goes_on, listed(forwarded)));
  take_masks(strands, states);
  Values next = widen_region(w, strands, body, params_of(test));

  states = advance_counters(w, strands, loop, states);
  Values results = build_end(b, values_join(arena, next, states));
  const Value *state = &results.at[results.count - states.count];
  for (uint32_t s = 0; s < strands.count; s++, state += 1 + loop->result_count) {
    for (uint32_t i = 0; i < loop->result_count; i++)
      strands.at[s].map[loop->results[i]] = state[i + 1];
  }
}

static bool strands_agree(Widener *w, Strands strands, Values control) {
  for (uint32_t i = 0; i < control.count; i++) {
    for (uint32_t s = 1; s < strands.count; s++) {
      if (held(w, &strands.at[s], control.at[i]) != held(w, strands.at, control.at[i]))
        return false;
    }
  }
  return true;
}

// Whether the strands can go through a construct together. A strand whose lanes are all off must
// not reach an inner loop, whose bounds might then be anything, nor skip a branch whose result the
// rows below it share.
static bool stay_together(Widener *w, Strands strands, const Inst *inst, Value condition) {
  bool agree = is_uniform(&w->shapes, condition);
  if (inst->op != OP_WHILE) return !agree || strands_agree(w, strands, controls_of(inst));
  if (agree) return is_shared(w, condition);
  return loop_height(inst) == 1 && !(w->axes == ALONG_Y && has_op(inst, OP_IF));
}

static void widen_construct(Widener *w, Strands strands, const Inst *inst) {
  Value condition = controls_of(inst).at[0];
  bool agree = is_uniform(&w->shapes, condition);
  w->r.b.span = inst->span;
  Decision decision = agree ? DECISION_UNIFORM : DECISION_MASKED;
  trace_decision(w->r.b.module, inst->span, is_serial(inst) ? DECISION_SCALAR : decision);
  if (strands.count > 1 && (is_serial(inst) || !stay_together(w, strands, inst, condition))) {
    for (uint32_t s = 0; s < strands.count; s++) widen_construct(w, only(strands, s), inst);
  } else if (is_serial(inst)) {
    widen_by_lane(w, strands.at, inst);
  } else if (inst->op == OP_FOR) {
    widen_for(w, strands, inst);
  } else if (inst->op == OP_IF) {
    (agree ? widen_uniform_if : widen_varying_if)(w, strands, inst);
  } else {
    (agree ? widen_uniform_while : widen_varying_while)(w, strands, inst);
  }
}

// Between constructs the strands take turns, so that few of their values are live at once.
static void widen_block(Widener *w, Strands strands, const Block *block) {
  for (const Inst *first = block->first; first != block->last;) {
    w->block = block;
    const Inst *end = first;
    while (end != block->last && !end->region_count) end = end->next;
    for (uint32_t s = 0; s < strands.count; s++) {
      for (const Inst *inst = first; inst != end; inst = inst->next)
        widen_inst(w, &strands.at[s], inst);
    }
    if (end == block->last) return;
    widen_construct(w, strands, end);
    first = end->next;
  }
}
