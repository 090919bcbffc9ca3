// widen_loop.c: loops for vectors of invocations, with masks where the lanes leave one by one.
#include "ir/linear.h"
#include "vectorize/widen_control.h"

// Counters are looked for among this many carried values, which keeps the search linear.
enum { MAX_COUNTER_POSITION = 16 };

// Lets each of `twins` be held as the one of `values` at its position is.
static void equate(Strands strands, Values twins, Values values) {
  for (uint32_t s = 0; s < strands.count; s++) {
    Value *map = strands.at[s].map;
    for (uint32_t i = 0; i < twins.count; i++) map[twins.at[i]] = map[values.at[i]];
  }
}

// Gives the results, as handed on, of a loop with these bounds, each trip of which makes `trips` of
// `loop`.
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
    receive_handed(w, strands, carried, next);
    next = widen_region(w, strands, body, carried);
  }
  return build_end(b, next);
}

void widen_for(Widener *w, Strands strands, const Inst *loop) {
  Builder *b = &w->r.b;
  Values carried = carried_by(loop);
  Value bounds[3];
  for (int i = 0; i < 3; i++) bounds[i] = held(w, strands.at, loop->operands[i]);
  Values values = handed_to(w, strands, passed_on(loop), carried);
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
  receive_handed(w, strands, carried, build_trips(w, strands, loop, bounds, values, 1));
  equate(strands, results_of(loop), carried);
}

void widen_uniform_while(Widener *w, Strands strands, const Inst *loop) {
  Builder *b = &w->r.b;
  const Block *test = loop->regions[0];
  const Block *body = loop->regions[1];
  Values carried = params_of(test);
  Values results = results_of(loop);
  receive_handed(w, strands, carried,
                 build_while(b, handed_to(w, strands, operands_of(loop), carried)));
  Values forwarded = widen_region(w, strands, test, results);
  receive_handed(w, strands, results,
                 build_do(b, held(w, strands.at, test->last->operands[0]), forwarded));
  equate(strands, params_of(body), results);
  receive_handed(w, strands, results, build_end(b, widen_region(w, strands, body, carried)));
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
    Value mask = active_lanes(w, &strands.at[s], build_constant(b, vector_of(w, TYPE_I1), 1));
    values_push(&b->scratch, list, mask);
    for (uint32_t i = 0; i < loop->result_count; i++) {
      int64_t step = 0;
      Value start = match_counter(w->r.from, loop, i, &step);
      start = start ? as_vector(w, &strands.at[s], start)
                    : build_zero(b, vector_of(w, type_of(w->r.from, loop->results[i])));
      values_push(&b->scratch, list, start);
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
    if (is_uniform(&w->shapes, both->operands[i]) && strands_share(w, both->operands[i])) {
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
    Value mask = active_lanes(w, strand, as_vector(w, strand, condition));
    any = build_binary(b, OP_ORI, any, mask);
    values_push(&b->scratch, list, mask);
    for (uint32_t i = 0; i < loop->result_count; i++) {
      int64_t step = 0;
      Value result = kept[i];
      if (!match_counter(w->r.from, loop, i, &step)) {
        result = build_select(b, strand->mask, as_vector(w, strand, tested[i + 1]), result);
      }
      values_push(&b->scratch, list, result);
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

void widen_varying_while(Widener *w, Strands outer, const Inst *loop) {
  Builder *b = &w->r.b;
  Arena *arena = &b->scratch;
  const Block *test = loop->regions[0];
  const Block *body = loop->regions[1];
  Strands strands = {arena_copy(arena, outer.at, outer.count, sizeof(Strand)), outer.count};

  ValueList initial = {0};
  append_handed(w, strands, operands_of(loop), params_of(test), &initial);
  start_states(w, strands, loop, &initial);
  Values states = receive_handed(w, strands, params_of(test), build_while(b, values_in(&initial)));
  take_masks(strands, states);
  widen_block(w, strands, test);

  ValueList forwarded = {0};
  append_handed(w, strands, passed_on(test->last), params_of(body), &forwarded);
  Value goes_on = advance_states(w, strands, loop, states, &forwarded);
  states = receive_handed(w, strands, params_of(body), build_do(b, goes_on, values_in(&forwarded)));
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
