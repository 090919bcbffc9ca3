// widen_control.c: takes strands through a block together, and hands their values from region to
// region. Control that the lanes agree on stays as it is, and only the rest takes masks.
#include "vectorize/widen_control.h"

void append_handed(Widener *w, Strands strands, Values values, Values receivers, ValueList *list) {
  for (uint32_t i = 0; i < receivers.count; i++) {
    Value receiver = receivers.at[i];
    for (uint32_t s = 0; s < (strands_share(w, receiver) ? 1 : strands.count); s++) {
      const Strand *strand = &strands.at[s];
      Value value = w->shapes.of[receiver].varies ? as_vector(w, strand, values.at[i])
                                                  : held(w, strand, values.at[i]);
      values_push(&w->r.b.scratch, list, value);
    }
  }
}

Values handed_to(Widener *w, Strands strands, Values values, Values receivers) {
  ValueList list = {0};
  append_handed(w, strands, values, receivers, &list);
  return values_in(&list);
}

Values receive_handed(Widener *w, Strands strands, Values receivers, Values values) {
  uint32_t taken = 0;
  for (uint32_t i = 0; i < receivers.count; i++) {
    Value receiver = receivers.at[i];
    bool shared = strands_share(w, receiver);
    for (uint32_t s = 0; s < strands.count; s++) {
      strands.at[s].map[receiver] = values.at[shared ? taken : taken + s];
      builder_name(&w->r.b, strands.at[s].map[receiver], value_name(w->r.from, receiver));
    }
    taken += shared ? 1 : strands.count;
  }
  return taken ? values_after(values, taken) : values;
}

static Values widen_and_hand_on(Widener *w, Strands strands, const Block *block, Values receivers) {
  widen_block(w, strands, block);
  return handed_to(w, strands, passed_on(block->last), receivers);
}

Values widen_region(Widener *w, Strands strands, const Block *block, Values receivers) {
  Builder *b = &w->r.b;
  bool may_test = !w->testing && block->last->op == OP_YIELD;
  Value hold = may_test ? test_guesses(w, strands, block) : 0;
  if (!hold) return widen_and_hand_on(w, strands, block, receivers);
  w->testing = block;
  w->guesses_hold = true;
  build_if(b, hold);
  build_else(b, widen_and_hand_on(w, strands, block, receivers));
  w->guesses_hold = false;
  Values results = build_end(b, widen_and_hand_on(w, strands, block, receivers));
  w->testing = NULL;
  return results;
}

Value active_lanes(Widener *w, const Strand *strand, Value condition) {
  return strand->mask ? build_binary(&w->r.b, OP_ANDI, strand->mask, condition) : condition;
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
  if (agree) return strands_share(w, condition);
  return loop_height(inst) == 1 && !(w->axes == ALONG_Y && has_op(inst, OP_IF));
}

static void widen_construct(Widener *w, Strands strands, const Inst *inst) {
  Value condition = controls_of(inst).at[0];
  bool agree = is_uniform(&w->shapes, condition);
  w->r.b.span = inst->span;
  Decision decision = agree ? DECISION_UNIFORM : DECISION_MASKED;
  trace_decision(w->r.b.module, inst->span, is_serial(inst) ? DECISION_SCALAR : decision);
  if (strands.count > 1 && (is_serial(inst) || !stay_together(w, strands, inst, condition))) {
    for (uint32_t s = 0; s < strands.count; s++) widen_construct(w, one_strand(strands, s), inst);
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
void widen_block(Widener *w, Strands strands, const Block *block) {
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
