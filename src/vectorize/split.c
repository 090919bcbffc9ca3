// split.c: builds a kernel's spine as scalar code and its sections as loops over invocations, which
// leaves nothing for a barrier to do.
#include "vectorize/neighbours.h"
#include "vectorize/sections.h"
#include "vectorize/strays.h"
#include "vectorize/vectorize.h"

typedef struct Splitter {
  Rewriter r;
  Plan plan;
  Value *arrays;      // by value: where it waits between sections
  uint32_t *visited;  // by value: the `visit` in which r.map last got it
  uint32_t *made;     // by value: for update_in_place
  uint32_t visit;     // counts the places that values are fetched for
  Value ids[3], flat_id;
  bool drops_proofs;  // see may_mislead_guards
} Splitter;

static Home home_of(const Splitter *s, Value value) { return s->plan.places[value].home; }

// Memory holds no i1.
static Type stored_type(const Splitter *s, Value value) {
  Module *module = s->r.b.module;
  Type type = type_of(s->r.from, value);
  if (type_element(module, type) != TYPE_I1) return type;
  return type == TYPE_I1 ? TYPE_I32 : type_vector(module, TYPE_I32, ROW_WORDS);
}

static uint32_t stored_bytes(const Splitter *s, Value value) {
  Type type = stored_type(s, value);
  return type_is_vector(type) ? ROW_BYTES : type_bytes(type);
}

// A uniform value is read from its first element, which keeps it uniform.
static Value own_element(Splitter *s, Value value, bool is_read) {
  Value index = is_read && !s->plan.varying[value] ? build_i32(&s->r.b, 0) : s->flat_id;
  return build_with(&s->r.b, OP_MULI, index, stored_bytes(s, value));
}

static void spill(Splitter *s, Value destination, Value value) {
  Builder *b = &s->r.b;
  Type type = stored_type(s, destination);
  if (type_of(b->def, value) != type)
    value = build_select(b, value, build_constant(b, type, 1), build_zero(b, type));
  build(b, LIKE(OP_STORE, .flags = FLAG_IN_BOUNDS), TYPE_NONE,
        VALUES(s->arrays[destination], own_element(s, destination, false), value));
}

static Value reload(Splitter *s, Value value) {
  Builder *b = &s->r.b;
  Type type = stored_type(s, value);
  Value loaded = build(b, LIKE(OP_LOAD, .flags = FLAG_IN_BOUNDS), type,
                       VALUES(s->arrays[value], own_element(s, value, true)));
  return type == type_of(s->r.from, value) ? loaded : build_cmpi_with(b, CMP_NE, loaded, 0);
}

// Maps a value of the spine for the place that is being built.
static void fetch(void *data, Value value) {
  Splitter *s = data;
  if (home_of(s, value) == HOME_WORKGROUP || s->visited[value] == s->visit) return;
  s->visited[value] = s->visit;
  if (home_of(s, value) == HOME_RECOMPUTED) {
    const Inst *inst = inst_of(s->r.from, value);
    each_operand(inst, fetch, s);
    rewrite_inst(&s->r, inst);
  } else {
    rewrite_bind_one(&s->r, value, reload(s, value));
  }
}

static Value fetched(Splitter *s, Value value) {
  fetch(s, value);
  return s->r.map[value];
}

static bool visit(Rewriter *r, const Inst *inst) {
  const Splitter *s = (Splitter *)r;
  if (s->drops_proofs && inst->flags & FLAG_IN_BOUNDS) {
    rewrite_access(r, inst, false);
    return true;
  }
  if (inst->op == OP_WORKITEM_ID) rewrite_result(r, inst, s->ids[inst->kind]);
  return inst->op == OP_WORKITEM_ID || inst->op == OP_BARRIER;
}

static void open_invocations(Splitter *s, const Value bounds[6]) {
  Builder *b = &s->r.b;
  const uint32_t *size = s->plan.size;
  Values ids = build_invocations(b, (Values){bounds, 6});
  s->visit++;
  if (s->plan.is_flat) {
    Value rest = s->flat_id = ids.at[0];
    for (int axis = 0; axis < 3; axis++) {
      s->ids[axis] = build_with(b, OP_REMUI, rest, size[axis]);
      rest = build_with(b, OP_DIVUI, rest, size[axis]);
    }
    return;
  }
  s->flat_id = build_i32(b, 0);
  for (int axis = 3; axis--;) {
    s->ids[axis] = size[axis] > 1 ? ids.at[axis] : build_i32(b, 0);
    s->flat_id =
        build_binary(b, OP_ADDI, build_with(b, OP_MULI, s->flat_id, size[axis]), s->ids[axis]);
  }
}

static void build_guarded(Splitter *s, const Guarded *guarded, Value bounds[6]) {
  Builder *b = &s->r.b;
  Values remaining = guarded->remaining;
  apply_limits(&s->plan, &s->r, guarded, bounds);
  open_invocations(s, bounds);
  EACH_INST (inst, guarded->arm) each_operand(inst, fetch, s);
  Value runs = build_bool(b, true);
  for (uint32_t i = 0; i < remaining.count; i++) {
    Value part = fetched(s, remaining.at[i]);
    runs = build_binary(b, OP_ANDI, runs, guarded->truth ? part : build_not(b, part));
  }
  if (remaining.count) build_if(b, runs);
  rewrite_block(&s->r, guarded->arm, NO_VALUES);
  if (remaining.count) build_end(b, NO_VALUES);
}

// All are read before any is written, since a loop may swap the values that it carries.
static void hand_on(Splitter *s, Values values, Values receivers) {
  for (uint32_t i = 0; i < receivers.count; i++) {
    if (home_of(s, receivers.at[i]) == HOME_MEMORY) fetch(s, values.at[i]);
  }
  for (uint32_t i = 0; i < receivers.count; i++) {
    Value value = values.at[i];
    if (home_of(s, receivers.at[i]) != HOME_MEMORY) continue;
    if (s->arrays[value] != s->arrays[receivers.at[i]]) spill(s, receivers.at[i], s->r.map[value]);
  }
}

static void build_section(Splitter *s, const Section *section, Values receivers) {
  Builder *b = &s->r.b;
  for (uint32_t i = 0; i < section->once.count; i++) rewrite_inst(&s->r, section->once.at[i]);
  Value bounds[6];
  for (size_t axis = 0; axis < 3; axis++) {
    uint32_t flat_extent = axis ? 1 : invocation_count(s->r.from);
    bounds[2 * axis] = build_i32(b, 0);
    bounds[2 * axis + 1] = build_i32(b, s->plan.is_flat ? flat_extent : s->plan.size[axis]);
  }
  if (section->guarded.arm) {
    build_guarded(s, &section->guarded, bounds);
  } else {
    open_invocations(s, bounds);
    for (uint32_t i = 0; i < section->each.count; i++) {
      const Inst *inst = section->each.at[i];
      each_operand(inst, fetch, s);
      rewrite_inst(&s->r, inst);
      for (uint32_t k = 0; k < inst->result_count; k++) {
        Value result = inst->results[k];
        s->visited[result] = s->visit;
        if (home_of(s, result) == HOME_MEMORY) spill(s, result, s->r.map[result]);
      }
    }
    if (receivers.count) hand_on(s, passed_on(section->end), receivers);
  }
  build_end(b, NO_VALUES);
  s->visit++;
}

// Those of `values` whose receivers are scalars of the workgroup.
static Values scalars_for(Splitter *s, Values values, Values receivers) {
  Value *scalars = arena_array(&s->r.b.scratch, Value, receivers.count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < receivers.count; i++) {
    if (home_of(s, receivers.at[i]) == HOME_WORKGROUP) scalars[count++] = fetched(s, values.at[i]);
  }
  return (Values){scalars, count};
}

static void receive(Splitter *s, Values receivers, Values scalars) {
  for (uint32_t i = 0, taken = 0; i < receivers.count; i++) {
    if (home_of(s, receivers.at[i]) != HOME_WORKGROUP) continue;
    rewrite_bind_one(&s->r, receivers.at[i], scalars.at[taken]);
    taken++;
  }
}

static void build_construct(Splitter *s, const Section *section);

// Gives the scalars among what the block's terminator hands to `receivers`.
static Values build_spine(Splitter *s, const Section *section, Values receivers) {
  for (; section->next; section = section->next) {
    bool enters = section->end && section->end->region_count;
    build_section(s, section, enters ? carried_by(section->end) : NO_VALUES);
    if (enters) build_construct(s, section);
  }
  build_section(s, section, receivers);
  return scalars_for(s, passed_on(section->end), receivers);
}

static void build_construct(Splitter *s, const Section *section) {
  Builder *b = &s->r.b;
  const Inst *inst = section->end;
  Values scalars = scalars_for(s, passed_on(inst), carried_by(inst));
  for (uint32_t i = 0; i < inst->region_count; i++) {
    // The controls lead the operands, or in an scf.while those of its condition.
    Values controls = i == (inst->op == OP_WHILE) ? controls_of(inst) : NO_VALUES;
    for (uint32_t k = 0; k < controls.count; k++) fetch(s, controls.at[k]);
    scalars = values_join(&b->scratch, rewrite_values(&s->r, controls), scalars);
    receive(s, params_of(inst->regions[i]), build_region(b, inst->op, i, scalars));
    bool goes_round = inst->op != OP_IF && i + 1 == inst->region_count;
    scalars = build_spine(s, section->regions[i], goes_round ? carried_by(inst) : results_of(inst));
  }
  receive(s, results_of(inst), build_end(b, scalars));
}

static void note_read(void *data, Value value) {
  Splitter *s = data;
  s->visited[value] = s->visit;
}

// What a trip makes for the next one goes straight to the array of the value that it replaces, if
// nothing reads that any more. Meanwhile `visited` holds the last instruction to touch each value.
static void update_in_place(Splitter *s, const Inst *loop) {
  const Block *body = loop->regions[0];
  uint32_t start = s->visit;
  EACH_INST (inst, body) {
    s->visit++;
    each_operand(inst, note_read, s);
    bool is_in_section = !has_op(inst, OP_BARRIER) && inst->next != body->last;
    for (uint32_t i = 0; is_in_section && i < inst->result_count; i++)
      s->made[inst->results[i]] = s->visit;
  }
  for (uint32_t i = 0; i < body->last->operand_count; i++) {
    Value old = body->params[i + 1], next = body->last->operands[i];
    if (home_of(s, old) == HOME_MEMORY && home_of(s, next) == HOME_MEMORY &&
        s->plan.varying[next] && s->made[next] > start && s->made[next] >= s->visited[old]) {
      s->arrays[next] = s->arrays[old];
    }
  }
}

// A loop's results wait where the parameters that they equal do.
static void share_arrays(Splitter *s, const Section *section) {
  for (; section; section = section->next) {
    const Inst *inst = section->end;
    if (!inst || !inst->region_count) continue;
    Values twins = inst->op == OP_WHILE ? params_of(inst->regions[1]) : carried_by(inst);
    for (uint32_t i = 0; i < twins.count; i++) s->arrays[twins.at[i]] = s->arrays[inst->results[i]];
    if (inst->op == OP_FOR) update_in_place(s, inst);
    for (uint32_t i = 0; i < inst->region_count; i++) share_arrays(s, section->regions[i]);
  }
}

// In a kernel with a race, invocations may load different values from one address. A guard that
// then tests the first one's says nothing about what the others have made of theirs.
static bool may_mislead_guards(const Splitter *s, Value kept) {
  Type element = type_element(s->r.b.module, type_of(s->r.from, kept));
  return !s->plan.varying[kept] && !type_is_float(element);
}

Def *split_at_barriers(const Def *def, const Profile *profile) {
  Splitter s = {.r.visit = visit};
  Builder *b = &s.r.b;
  uint32_t invocations = invocation_count(def);
  rewrite_start(&s.r, def);
  b->loads_never_fault = true;
  s.ids[0] = s.ids[1] = s.ids[2] = build_i32(b, 0);
  if (invocations == 1) return rewrite_finish(&s.r);

  plan_sections(&s.plan, def, profile->lanes, &b->scratch);
  s.visited = per_value(&s.r, uint32_t);
  s.made = per_value(&s.r, uint32_t);
  s.arrays = per_value(&s.r, Value);
  for (uint32_t i = 0; i < s.plan.kept.count; i++) {
    Value value = s.plan.kept.at[i];
    s.arrays[value] = build_allocate(b, SPACE_WORKGROUP, invocations * stored_bytes(&s, value));
    s.drops_proofs |= !profile->unchecked && may_mislead_guards(&s, value);
  }
  share_arrays(&s, s.plan.first);
  s.visit++;
  return builder_finish(b, build_spine(&s, s.plan.first, NO_VALUES));
}
