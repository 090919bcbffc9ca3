// control.c: writes branches and loops, and gives what they carry a variable.
#include "wgsl/writer.h"

// Dawn allows 127 levels of statements, and a branch or a loop takes two. The function takes one,
// and the loop that an atomic op may need takes four.
enum { MAX_NESTING = 60 };

// ---- Variables ----

static void share(Writer *w, Value value, Value with, bool owns) {
  w->slots[value].expr = w->slots[with].expr;
  w->slots[value].variable = w->slots[with].variable;
  w->slots[value].owns = owns;
}

// `value` gets a new variable, which starts as `initial` if that is not 0. `twin` is the other
// value that will live there.
static void declare(Writer *w, Value value, Value twin, Value initial) {
  Slot *slot = &w->slots[value];
  int32_t lean = slot->lean + w->slots[twin].lean;
  bool is_signed = lean ? lean > 0 : w->slots[initial].expr.sign == SIGN_SIGNED;
  Sign sign = is_signed ? SIGN_SIGNED : SIGN_UNSIGNED;
  const char *name = wgsl_local_name(w, value_name(w->def, value) ? value : twin, "t");
  if (initial)
    wgsl_line(w, "var %s = %s;", name, wgsl_text(w, initial, sign, false));
  else
    wgsl_line(w, "var %s: %s;", name, wgsl_type(w, type_of(w->def, value), sign));
  wgsl_know_as(slot, name, sign);
  slot->variable = value;
  slot->owns = true;
}

// Goes on in the variable of `initial`, if that is of the construct's block and is no longer
// needed.
static void take_or_declare(Writer *w, Value value, Value result, Value initial) {
  Slot *old = &w->slots[initial];
  if (old->owns && old->last_use <= w->slots[result].first_assigned &&
      value_depth(w->def, initial) == value_depth(w->def, result)) {
    old->owns = false;
    share(w, value, initial, true);
  } else {
    declare(w, value, result, initial);
  }
}

static void note_reads(Writer *w, Value value, uint32_t reader) {
  const Slot *slot = &w->slots[value];
  if (slot->variable) w->slots[slot->variable].reader = reader;
  if (!slot->is_inlined) return;
  const Inst *inst = inst_of(w->def, value);
  for (uint32_t i = 0; i < inst->operand_count; i++) note_reads(w, inst->operands[i], reader);
}

// All at once: a new value waits in a `let` while a later one still needs the old. Those that
// equal `held`, which may be NULL, are in place already.
static void assign(Writer *w, Values targets, Values values, const Value *held) {
  const char **waiting = arena_array(&w->arena, const char *, targets.count);
  for (uint32_t i = 0; i < targets.count; i++)
    w->slots[w->slots[targets.at[i]].variable].reader = 0;
  for (uint32_t i = 0; i < targets.count; i++) note_reads(w, values.at[i], i + 1);
  for (uint32_t i = 0; i < targets.count; i++) {
    const Slot *target = &w->slots[targets.at[i]];
    if ((held && held[i] == values.at[i]) || w->slots[values.at[i]].variable == target->variable)
      continue;
    const char *name = target->expr.text;
    bool waits = w->slots[target->variable].reader > i + 1;
    Expr expr = wgsl_operand(w, values.at[i], target->expr.sign, !waits);
    if (waits) {
      waiting[i] = wgsl_claim_name(w, &w->locals, wgsl_format(w, "next_%s", name));
      wgsl_line(w, "let %s = %s;", waiting[i], expr.text);
    } else {
      wgsl_assign(w, name, expr);
    }
  }
  for (uint32_t i = 0; i < targets.count; i++) {
    if (waiting[i]) wgsl_line(w, "%s = %s;", w->slots[targets.at[i]].expr.text, waiting[i]);
  }
}

static void write_region(Writer *w, const Block *block, Values targets, const Value *held) {
  w->depth++;
  wgsl_write_block(w, block);
  assign(w, targets, operands_of(block->last), held);
  w->depth--;
}

// ---- Branches ----

// A result starts as what a branch passes on from outside, which saves that branch's assignment.
static const Value *declare_results(Writer *w, const Inst *inst, const Block *const arms[2]) {
  Value *held = arena_array(&w->arena, Value, inst->result_count);
  for (uint32_t i = 0; i < inst->result_count; i++) {
    Value result = inst->results[i];
    for (uint32_t arm = 0; arm < 2; arm++) {
      Value yielded = arms[arm]->last->operands[i];
      if (value_depth(w->def, yielded) <= value_depth(w->def, result)) held[i] = yielded;
    }
    take_or_declare(w, result, result, held[i]);
  }
  return held;
}

static void write_if(Writer *w, const Inst *inst) {
  bool is_swapped = is_empty_block(inst->regions[0]) && !is_empty_block(inst->regions[1]);
  const Block *const arms[2] = {inst->regions[is_swapped], inst->regions[!is_swapped]};
  const Value *held = declare_results(w, inst, arms);
  Expr condition = wgsl_operand(w, inst->operands[0], SIGN_EITHER, true);
  wgsl_line(w, "if %s {", (is_swapped ? wgsl_negate(w, condition) : condition).text);
  write_region(w, arms[0], results_of(inst), held);
  uint32_t before_else = w->body.count;
  wgsl_line(w, "} else {");
  uint32_t after_else = w->body.count;
  write_region(w, arms[1], results_of(inst), held);
  if (w->body.count == after_else) w->body.count = before_else;
  wgsl_line(w, "}");
}

// ---- Loops ----

// The core's counter never wraps, so one that might is compared as unsigned, or stops at the bound.
static void write_for_header(Writer *w, const Inst *inst, Value counter) {
  Facts lower = facts_of(w->def, inst->operands[0]);
  Facts upper = facts_of(w->def, inst->operands[1]);
  Facts step = facts_of(w->def, inst->operands[2]);
  bool is_safe = !step_may_wrap(w->def, inst->operands);
  bool fits_unsigned = lower.min >= 0 && step.min >= 0;
  bool is_unsigned = fits_unsigned && (!is_safe || w->slots[counter].lean <= 0);
  Sign sign = is_unsigned ? SIGN_UNSIGNED : SIGN_SIGNED;
  const char *name = wgsl_local_name(w, counter, "i");
  wgsl_know_as(&w->slots[counter], name, sign);

  Sign compared = upper.min < 0 ? SIGN_SIGNED : sign;
  const char *left = wgsl_text(w, counter, is_safe ? compared : sign, true);
  const char *end = wgsl_text(w, inst->operands[1], compared, true);
  if (!is_safe && compared != sign) end = wgsl_format(w, "u32(max(%s, 0))", end);
  bool may_wrap = !is_safe && !is_unsigned;
  const char *stride = wgsl_text(w, inst->operands[2], may_wrap ? SIGN_UNSIGNED : sign, true);
  if (may_wrap) stride = wgsl_format(w, "i32(min(%s, u32(%s - %s)))", stride, end, name);
  const char *update = step.min == 1 && step.max == 1 ? "++" : wgsl_format(w, " += %s", stride);
  const char *start = wgsl_text(w, inst->operands[0], sign, false);
  wgsl_line(w, "for (var %s = %s; %s < %s; %s%s) {", name, start, left, end, name, update);
}

static void write_for(Writer *w, const Inst *inst) {
  const Block *body = inst->regions[0];
  Values carried = values_after(params_of(body), 1);
  // The bound and the step are read on each trip.
  w->slots[inst->operands[1]].owns = w->slots[inst->operands[2]].owns = false;
  for (uint32_t i = 0; i < carried.count; i++) {
    take_or_declare(w, carried.at[i], inst->results[i], inst->operands[3 + i]);
    share(w, inst->results[i], carried.at[i], true);
  }
  write_for_header(w, inst, body->params[0]);
  write_region(w, body, carried, NULL);
  wgsl_line(w, "}");
}

// A result that the loop carries unchanged from its start needs no variable of its own.
static Values declare_exits(Writer *w, const Inst *inst, Values forwarded, Value *sources) {
  Value *targets = arena_array(&w->arena, Value, forwarded.count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < forwarded.count; i++) {
    if (w->slots[forwarded.at[i]].variable) {
      share(w, inst->results[i], forwarded.at[i], false);
      // A variable from outside the loop now has two values that may need it.
      w->slots[forwarded.at[i]].owns = false;
    } else if (w->slots[inst->results[i]].uses) {
      declare(w, inst->results[i], 0, 0);
      targets[count] = inst->results[i];
      sources[count++] = forwarded.at[i];
    }
  }
  return (Values){targets, count};
}

static void write_while(Writer *w, const Inst *inst) {
  const Block *test = inst->regions[0];
  const Block *body = inst->regions[1];
  Values forwarded = values_after(operands_of(test->last), 1);
  for (uint32_t i = 0; i < test->param_count; i++)
    declare(w, test->params[i], 0, inst->operands[i]);
  Value *sources = arena_array(&w->arena, Value, forwarded.count);
  Values exits = declare_exits(w, inst, forwarded, sources);
  uint32_t before_loop = w->body.count;
  wgsl_line(w, "loop {");
  uint32_t after_loop = w->body.count;
  write_region(w, test, NO_VALUES, NULL);
  Expr condition = wgsl_operand(w, test->last->operands[0], SIGN_EITHER, true);
  if (exits.count) {
    wgsl_line(w, "  if %s {", wgsl_negate(w, condition).text);
    w->depth += 2;
    assign(w, exits, (Values){sources, exits.count}, NULL);
    wgsl_line(w, "break;");
    w->depth -= 2;
    wgsl_line(w, "  }");
  } else if (w->body.count == after_loop) {
    w->body.count = before_loop;
    wgsl_line(w, "while %s {", condition.text);
  } else {
    wgsl_line(w, "  if %s { break; }", wgsl_negate(w, condition).text);
  }
  for (uint32_t i = 0; i < forwarded.count; i++) {
    share(w, body->params[i], forwarded.at[i], false);
    // Only a true constant may be written as a literal, since ops on two of those are special.
    if (wgsl_is_constant(w, forwarded.at[i])) {
      w->depth++;
      wgsl_bind(w, body->params[i], wgsl_operand(w, forwarded.at[i], SIGN_EITHER, false));
      w->depth--;
    }
  }
  write_region(w, body, params_of(test), NULL);
  wgsl_line(w, "}");
}

void wgsl_write_construct(Writer *w, const Inst *inst) {
  if (w->depth > MAX_NESTING) {
    report_error(&w->module->log, inst->span, "LIMIT/WGSL_NESTING",
                 "branches and loops nest more than %d deep here, which WGSL compilers refuse",
                 MAX_NESTING);
  } else if (inst->op == OP_IF) {
    write_if(w, inst);
  } else if (inst->op == OP_WHILE) {
    write_while(w, inst);
  } else {
    write_for(w, inst);
  }
}
