// lower_place.c: finding the parts of values and variables, and loading, storing and copying them.
#include <string.h>

#include "ir/open_region.h"
#include "sanitize/sanitize.h"
#include "wgsl/lower.h"

// A constant with more scalars than this is indexed in memory, and a smaller one by selects.
enum { MAX_SELECTED_CONSTANT = 8 };
// Smaller variables have memory of their own in each call, which may then become values.
enum { MIN_REUSED_BYTES = 1024 };

Place *wgsl_new_place(Lowerer *l, Home home) {
  Place *place = arena_new(&l->b.scratch, Place);
  place->home = home;
  place->is_fixed = home < HOME_VARIABLES;
  place->clamps = true;
  return place;
}

Place *wgsl_place_values(Lowerer *l, const Value *values) {
  Place *place = wgsl_new_place(l, HOME_VALUES);
  place->values = values;
  return place;
}

Place *wgsl_allocate(Lowerer *l, Space space, DataType type, const char *name) {
  Place *place = wgsl_new_place(l, HOME_MEMORY);
  place->space = space;
  place->buffer = build_allocate(&l->b, space, (type->size + 3) & ~3U);
  if (name) builder_name(&l->b, place->buffer, place->name = module_name(l->b.module, name));
  if (space == SPACE_PRIVATE) l->private_bytes += type->size;
  return place;
}

Place *wgsl_place_zero(Lowerer *l, DataType type) {
  static const int64_t zeros[MAX_SMALL_LANES] = {0};
  if (wgsl_is_small(type)) {
    Place *place = wgsl_new_place(l, HOME_KNOWN);
    place->known = zeros;
    return place;
  }
  Place *place = wgsl_allocate(l, SPACE_PRIVATE, type, NULL);
  wgsl_copy(l, place, NULL, type);
  place->is_fixed = true;
  return place;
}

// ---- Parts ----

static uint32_t stride_in(const Place *place, DataType type) {
  return place->home == HOME_MEMORY ? type->stride : type->element->lanes;
}

static void move_to_part(Place *place, DataType type, uint32_t position) {
  if (type->kind == DATA_STRUCT) {
    const Member *member = &type->members[position];
    place->first += place->home == HOME_MEMORY ? member->offset : member->lane;
    // WGSL would let a stray index reach the other members, but only in buffers is that expected.
    place->clamps |= type->count > 1 && place->space != SPACE_GLOBAL;
    return;
  }
  if (place->swizzle) position = place->swizzle >> 2 * position & 3;
  place->swizzle = 0;
  place->first += position * stride_in(place, type);
}

Place *wgsl_place_part(Lowerer *l, const Place *whole, DataType type, uint32_t position) {
  Place *part = arena_copy(&l->b.scratch, whole, 1, sizeof *whole);
  move_to_part(part, type, position);
  return part;
}

static Place *element_at(Lowerer *l, const Place *whole, DataType type, Value index) {
  Place *part = arena_copy(&l->b.scratch, whole, 1, sizeof *whole);
  uint32_t stride = stride_in(whole, type);
  Value offset = build_with(&l->b, OP_MULI, index, stride);
  part->offset = whole->offset ? build_binary(&l->b, OP_ADDI, whole->offset, offset) : offset;
  part->step = whole->offset ? 1 : stride;
  part->swizzle = 0;
  return part;
}

// On a CPU one invocation fills the table for its whole workgroup. A GPU has too little memory for
// that.
static Value fill_table(Lowerer *l, const Place *constant, DataType type) {
  Builder *b = &l->b;
  bool is_shared = !l->profile->device;
  Place *table = wgsl_allocate(l, is_shared ? SPACE_WORKGROUP : SPACE_PRIVATE, type, "table");
  if (is_shared) build_if(b, build_cmpi_with(b, CMP_EQ, build_flat_id(b), 0));
  wgsl_copy(l, table, constant, type);
  if (is_shared) {
    build_end(b, NO_VALUES);
    wgsl_barrier(l, SPACE_WORKGROUP);
  }
  return table->buffer;
}

// Until `resume`, builds at the top level of the kernel, ahead of the constructs that are open.
static const OpenRegion *suspend(Builder *b) {
  OpenRegion *open = arena_array(&b->scratch, OpenRegion, b->open.count + 1);
  memcpy(open, b->open.at, b->open.count * sizeof *open);
  b->open.count = 1;
  return open;
}

static void resume(Builder *b, const OpenRegion *open) {
  for (; open[b->open.count].block; b->open.count++)
    b->open.at[b->open.count] = open[b->open.count];
}

Place *wgsl_allocate_variable(Lowerer *l, const Syntax *variable) {
  DataType type = variable->type;
  if (type->size < MIN_REUSED_BYTES)
    return wgsl_allocate(l, SPACE_PRIVATE, type, variable->word->text);
  Place *place = wgsl_new_place(l, HOME_MEMORY);
  place->space = SPACE_PRIVATE;
  place->name = variable->word->text;
  place->buffer = table_get(&l->buffers, (uintptr_t)variable);
  if (place->buffer) return place;
  const OpenRegion *open = suspend(&l->b);
  place = wgsl_allocate(l, SPACE_PRIVATE, type, variable->word->text);
  resume(&l->b, open);
  table_set(&l->b.scratch, &l->buffers, (uintptr_t)variable, place->buffer);
  return place;
}

static Value find_table(Lowerer *l, const Place *constant, DataType type) {
  Builder *b = &l->b;
  const int64_t *bits = constant->known + constant->first;
  uint64_t key = hash_word(hash_bytes(bits, type->lanes * sizeof *bits), (uintptr_t)type);
  if (!table_get(&l->buffers, key)) {
    const OpenRegion *open = suspend(b);
    table_set(&b->scratch, &l->buffers, key, fill_table(l, constant, type));
    resume(b, open);
  }
  return table_get(&l->buffers, key);
}

static Place *table_of(Lowerer *l, const Place *constant, DataType type) {
  uint64_t key = hash_word(hash_word(0, (uintptr_t)(constant->known + constant->first)), type->id);
  if (!table_get(&l->buffers, key))
    table_set(&l->b.scratch, &l->buffers, key, find_table(l, constant, type));
  Place *table = wgsl_new_place(l, HOME_MEMORY);
  table->buffer = table_get(&l->buffers, key);
  table->is_fixed = true;
  return table;
}

Value wgsl_length(Lowerer *l, const Place *place, DataType type) {
  Builder *b = &l->b;
  if (type->count) return build_i32(b, type->count);
  Value bytes = build_with(b, OP_MAXUI, build_length(b, place->buffer), place->first);
  return build_with(b, OP_DIVUI, build_with(b, OP_SUBI, bytes, place->first), type->stride);
}

Place *wgsl_place_index(Lowerer *l, const Place *whole, DataType type, Value index) {
  Builder *b = &l->b;
  if (whole->home == HOME_KNOWN && type->lanes > MAX_SELECTED_CONSTANT && !whole->offset)
    whole = table_of(l, whole, type);
  if (l->profile->checks & CHECK_ACCESS)
    check_index(b, whole->name, index, wgsl_length(l, whole, type));
  if (whole->clamps) index = build_with(b, OP_MINUI, index, type->count - 1);
  if (whole->swizzle) {
    Value shift = build_with(b, OP_SHLI, index, 1);
    index =
        build_with(b, OP_ANDI, build_binary(b, OP_SHRUI, build_i32(b, whole->swizzle), shift), 3);
  }
  return element_at(l, whole, type, index);
}

Value wgsl_offset(Lowerer *l, const Place *place) {
  if (!place->offset) return build_i32(&l->b, place->first);
  return place->first ? build_with(&l->b, OP_ADDI, place->offset, place->first) : place->offset;
}

// ---- Loads and stores. `stored` is 0 for a load. ----

static Value access_memory(Lowerer *l, const Place *place, Type type, Value stored) {
  Builder *b = &l->b;
  Value offset = wgsl_offset(l, place);
  if (stored) {
    if (type == TYPE_I1) stored = build_as_word(b, stored);
    build_store(b, place->buffer, offset, stored);
    return stored;
  }
  Value loaded = build_load(b, type == TYPE_I1 ? TYPE_I32 : type, place->buffer, offset);
  return type == TYPE_I1 ? build_cmpi_with(b, CMP_NE, loaded, 0) : loaded;
}

// Tries each scalar that a run-time offset may mean.
static Value access_lane(Lowerer *l, const Place *place, Type type, Value stored) {
  Builder *b = &l->b;
  Value loaded = 0;
  int64_t last = place->offset ? facts_of(b->def, place->offset).max : 0;
  for (uint32_t at = 0; at <= last; at += place->offset ? place->step : 1) {
    uint32_t lane = place->first + at;
    Value own = place->home == HOME_KNOWN    ? build_constant(b, type, place->known[lane])
                : place->home == HOME_VALUES ? place->values[lane]
                                             : variable_get(&l->v, place->variables + lane);
    if (type_of(b->def, own) != type) continue;
    Value is_meant =
        place->offset ? build_cmpi_with(b, CMP_EQ, place->offset, at) : build_bool(b, true);
    if (stored)
      variable_set(&l->v, place->variables + lane, build_select(b, is_meant, stored, own));
    if (!stored) loaded = loaded ? build_select(b, is_meant, own, loaded) : own;
  }
  return loaded;
}

// Loads the scalars that are 0, and stores the others.
static Value *access_scalars(Lowerer *l, const Place *place, DataType type, Value *scalars) {
  if (type->kind < DATA_VECTOR) {
    Type core = wgsl_core_type(type->kind);
    budget_work(l->b.module, 16);
    *scalars = (place->home == HOME_MEMORY ? access_memory : access_lane)(l, place, core, *scalars);
    return scalars + 1;
  }
  for (uint32_t i = 0; i < type->count; i++) {
    Place part = *place;
    move_to_part(&part, type, i);
    scalars = access_scalars(l, &part, wgsl_part(type, i), scalars);
  }
  return scalars;
}

Values wgsl_load(Lowerer *l, const Place *place, DataType type) {
  Value *scalars = arena_array(&l->b.scratch, Value, type->lanes);
  access_scalars(l, place, type, scalars);
  return (Values){scalars, type->lanes};
}

void wgsl_store(Lowerer *l, const Place *place, DataType type, Values values) {
  access_scalars(l, place, type, arena_copy(&l->b.scratch, values.at, values.count, sizeof(Value)));
}

static bool is_zero(const Place *place, DataType type) {
  if (place->home != HOME_KNOWN) return false;
  for (uint32_t i = 0; i < type->lanes; i++) {
    if (place->known[place->first + i]) return false;
  }
  return true;
}

void wgsl_copy(Lowerer *l, const Place *to, const Place *from, DataType type) {
  Builder *b = &l->b;
  // The entry is refused in the end, and copying nested structs would take long until then.
  if (l->private_bytes > l->profile->max_private_bytes) return;
  wgsl_step(l);
  if (wgsl_is_small(type)) {
    wgsl_store(l, to, type, wgsl_load(l, from ? from : wgsl_place_zero(l, type), type));
    return;
  }
  if (from && is_zero(from, type)) from = NULL;
  if (type->kind == DATA_STRUCT || (from && from->home == HOME_KNOWN)) {
    for (uint32_t i = 0; i < type->count; i++) {
      wgsl_copy(l, wgsl_place_part(l, to, type, i), from ? wgsl_place_part(l, from, type, i) : NULL,
                wgsl_part(type, i));
    }
    return;
  }
  Value i = build_count(b, build_i32(b, type->count), NO_VALUES).at[0];
  if (from) from = element_at(l, from, type, i);
  wgsl_copy(l, element_at(l, to, type, i), from, type->element);
  build_end(b, NO_VALUES);
}

Place *wgsl_keep(Lowerer *l, Place *place, DataType type) {
  bool is_small = wgsl_is_small(type);
  bool is_at_hand = place->home != HOME_MEMORY && !place->offset && !place->swizzle;
  if (type->holds & HOLDS_OPAQUE || (place->is_fixed && (is_at_hand || !is_small))) return place;
  if (is_small) return wgsl_place_values(l, wgsl_load(l, place, type).at);
  Place *copy = wgsl_allocate(l, SPACE_PRIVATE, type, NULL);
  wgsl_copy(l, copy, place, type);
  copy->is_fixed = true;
  return copy;
}
