// storage.c: the memory of a program: its bindings, the parameters in them, and scratch.
#include "base/sort.h"
#include "command/scheduler.h"

// As a kernel's offsets have 32 bits.
enum { MAX_BUFFER_BYTES = INT32_MAX };

static Field align_to(Field offset, Field alignment) {
  return (offset + alignment - 1) & -alignment;
}

Field add_storage(Scheduler *s, const char *name, Field role, Field length, Field alignment) {
  Field offset = name ? add_image_string(s, name) : 0;
  list_push(&s->x.arena, s->storage, (Storage){.buffer = {offset, role, 0, length, alignment}});
  return s->storage.count - 1;
}

static Field end_of(const Extent *extent) {
  return extent->offset + (extent->length == TO_THE_END ? 0 : extent->length);
}

// Makes the storage long enough for the extent, which must end by `most`. False after reporting.
static bool cover_extent(Scheduler *s, const Extent *extent, Field most) {
  ImageBuffer *buffer = &s->storage.at[extent->buffer].buffer;
  Field end = end_of(extent);
  if (end > most) {
    expand_error(&s->x, "COMMAND/BOUNDS", "this reaches byte %llu of memory that must end by %llu",
                 (unsigned long long)end, (unsigned long long)most);
    return false;
  }
  if (end > buffer->length) buffer->length = end;
  return true;
}

// ---- Extents ----

// The bytes from a view's first element to past its last, or TO_THE_END if they are not known.
static Field span_of_view(Expander *x, Value value, const Bundle *view) {
  const TypeInfo *info = type_info(x->module, source_type(x, value));
  Field elements = 1;
  for (uint32_t axis = 0; axis < info->rank; axis++) {
    Dim dim = info->dims[axis];
    const Bundle *named = dim.value ? bundle_of(x, dim.value) : NULL;
    int64_t stride = 0;
    if ((dim.value && !known_constant(x, named, &dim.extent)) || dim.extent < 0 ||
        !match_constant(x->b.def, view->parts[VIEW_STRIDES + axis], &stride)) {
      return TO_THE_END;
    }
    if (!dim.extent) return 0;
    // Whatever is cut off here is far too large anyway.
    Field steps = dim.extent < MAX_BUFFER_BYTES ? (Field)dim.extent - 1 : MAX_BUFFER_BYTES;
    if (elements <= MAX_BUFFER_BYTES) elements += steps * (uint32_t)stride;
  }
  return (elements < UINT32_MAX ? elements : UINT32_MAX) *
         ((type_bits(core_type(info->element)) + 7) / 8);
}

bool find_buffer_extent(Scheduler *s, Value buffer, Extent *extent) {
  uint32_t number = table_get(&s->extent_numbers, buffer);
  if (number) {
    *extent = s->extents.at[number - 1];
  } else {
    report_unknown(s, "which binding or allocation this uses");
  }
  return number;
}

bool find_extent(Scheduler *s, Value value, Extent *extent) {
  Expander *x = &s->x;
  const Bundle *bundle = bundle_of(x, value);
  if (!bundle || !find_buffer_extent(s, bundle->parts[0], extent)) return false;
  if (bundle->type == TYPE_BUFFER) return true;
  int64_t offset = 0;
  if (!match_constant(x->b.def, bundle->parts[VIEW_OFFSET], &offset)) {
    report_unknown(s, "where a view starts");
    return false;
  }
  bool is_bounded = extent->length != TO_THE_END;
  Field most = is_bounded ? end_of(extent) : extent->offset + MAX_BUFFER_BYTES;
  extent->offset += (uint32_t)offset;
  extent->length = span_of_view(x, value, bundle);
  if (!cover_extent(s, extent, most)) return false;
  if (is_bounded && extent->length == TO_THE_END) extent->length = most - extent->offset;
  return true;
}

// Binds a source value to a new core buffer, or to a view of one from its start. The caller may
// still change the extent that is given back.
static Extent *bind_extent(Scheduler *s, Value value, Extent extent) {
  Expander *x = &s->x;
  Bundle *bundle = new_bundle(x, source_type(x, value));
  Value buffer = build_param(&x->b, TYPE_BUFFER, NULL);
  bool is_sound = true;
  if (bundle->type == TYPE_BUFFER) {
    start_buffer(x, bundle, buffer);
  } else {
    bundle->parts[VIEW_BUFFER] = buffer;
    bundle->parts[VIEW_OFFSET] = build_i32(&x->b, 0);
    is_sound = set_view_strides(x, bundle);
    if (is_sound) extent.length = span_of_view(x, value, bundle);
  }
  bind_bundle(x, value, is_sound ? bundle : NULL);
  list_push(&x->arena, s->extents, extent);
  table_set(&x->arena, &s->extent_numbers, buffer, s->extents.count);
  return &s->extents.at[s->extents.count - 1];
}

void declare_binding(Scheduler *s, Value param) {
  Field storage = add_storage(s, s->x.frame->def->values.at[param].name, ROLE_REBINDABLE, 0, 1);
  cover_extent(s, bind_extent(s, param, (Extent){storage, 0, TO_THE_END}), MAX_BUFFER_BYTES);
}

// ---- Parameters and allocations ----

// NULL after an error.
static Name format_key(Scheduler *s, const Inst *inst) {
  Expander *x = &s->x;
  Text key = {.arena = &x->arena};
  const Value *index = inst->operands + 1;
  for (const char *at = attr_text(inst->attrs, "key"); *at && spend_work(x, 4); at++) {
    if (at[0] != '{' || at[1] != '}') {
      text_byte(&key, *at);
      continue;
    }
    const Bundle *bundle = bundle_of(x, *index++);
    int64_t number = 0;
    if (!bundle) return NULL;
    if (!known_constant(x, bundle, &number) || number < 0) {
      report_unknown(s, "each index of a key, and that it is not negative,");
      return NULL;
    }
    text_format(&key, "%lld", (long long)number);
    at++;
  }
  return module_name(x->module, text_string(&key));
}

// A new key takes the next free place in its root.
static void place_parameter(Scheduler *s, const Inst *inst) {
  Expander *x = &s->x;
  Name key = format_key(s, inst);
  Extent root;
  if (!key || !find_extent(s, inst->operands[0], &root)) return;
  Storage *storage = &s->storage.at[root.buffer];
  if (storage->buffer.role == ROLE_SCRATCH || root.offset) {
    expand_error(x, "COMMAND/PARAMETER", "\"%s\" must lie in one of the program's bindings", key);
    return;
  }
  Extent *extent = bind_extent(s, inst->results[0], root);
  if (!bundle_of(x, inst->results[0])) return;
  if (extent->length == TO_THE_END) {
    report_unknown(s, "a parameter's size");
    return;
  }
  uint64_t identity = hash_word(root.buffer, (uintptr_t)key);
  uint32_t number = table_get(&s->keys, identity);
  if (number) {
    Extent earlier = s->image->parameters.at[number - 1].extent;
    extent->offset = earlier.offset;
    if (earlier.length == extent->length) return;
    expand_error(x, "COMMAND/PARAMETER", "\"%s\" has %llu bytes here, and %llu elsewhere", key,
                 (unsigned long long)extent->length, (unsigned long long)earlier.length);
    relate_error(x, s->parameter_spans.at[number - 1], "it is first named here");
    return;
  }
  extent->offset = align_to(storage->parameter_end, PARAMETER_ALIGNMENT);
  // A kernel counts from the start of its parameter, so the root may be longer than it can reach.
  if (!cover_extent(s, extent, extent->offset + MAX_BUFFER_BYTES)) return;
  storage->parameter_end = extent->offset + extent->length;
  storage->buffer.role = ROLE_FIXED;
  storage->buffer.alignment = PARAMETER_ALIGNMENT;
  Field name = add_image_string(s, key);
  list_push(s->build->arena, s->image->parameters, (ImageParameter){name, *extent});
  list_push(&x->arena, s->parameter_spans, inst->span);
  table_set(&x->arena, &s->keys, identity, s->parameter_spans.count);
}

static void allocate_scratch(Scheduler *s, const Inst *inst) {
  Expander *x = &s->x;
  const Bundle *size = bundle_of(x, inst->operands[0]);
  if (!size) return;
  Range range = range_of(x, size);
  if (inst->kind == SPACE_WORKGROUP) {
    expand_error(x, "COMMAND/EFFECT", "a command program has no workgroup memory");
  } else if (range.min < 0 || range.max > MAX_BUFFER_BYTES) {
    report_unknown(s, "a bound below 2 GiB on this size");
  } else {
    Field alignment = (Field)attr_int(inst->attrs, "align", 1);
    Field storage = add_storage(s, NULL, ROLE_SCRATCH, (Field)range.max, alignment);
    bind_extent(s, inst->results[0], (Extent){storage, 0, (Field)range.max});
  }
}

bool name_memory(Scheduler *s, const Inst *inst) {
  Extent extent;
  if (inst->op == OP_BUFFER_ALLOCA) {
    allocate_scratch(s, inst);
  } else if (inst->op == OP_COMMAND_PARAMETER) {
    place_parameter(s, inst);
  } else if (inst->op != OP_COMMAND_PARAMETER_BASE) {
    return false;
  } else if (find_extent(s, inst->operands[0], &extent)) {
    if (s->storage.at[extent.buffer].buffer.role != ROLE_FIXED)
      expand_error(&s->x, "COMMAND/PARAMETER", "this is no view of a parameter");
    extent.length = TO_THE_END;
    bind_extent(s, inst->results[0], extent);
  }
  return true;
}

// ---- Scratch ----

static int compare_first_uses(const void *left, const void *right) {
  return (int)((*(Storage *const *)left)->first - (*(Storage *const *)right)->first);
}

// Of the slots that are free by now, the nearest in size, which then grows to fit.
static void choose_slot(Scheduler *s, Storage *storage, uint32_t *busy_until) {
  CommandImage *image = s->image;
  ImageBuffer wanted = storage->buffer;
  Field least_gap = UINT64_MAX;
  storage->slot = image->buffers.count;
  for (uint32_t i = 0; i < image->buffers.count && spend_work(&s->x, 1); i++) {
    const ImageBuffer *slot = &image->buffers.at[i];
    Field gap =
        slot->length > wanted.length ? slot->length - wanted.length : wanted.length - slot->length;
    if (slot->role != ROLE_SCRATCH || busy_until[i] >= storage->first || gap >= least_gap) continue;
    least_gap = gap;
    storage->slot = i;
  }
  if (storage->slot == image->buffers.count) list_push(s->build->arena, image->buffers, wanted);
  ImageBuffer *slot = &image->buffers.at[storage->slot];
  if (slot->length < wanted.length) slot->length = wanted.length;
  if (slot->alignment < wanted.alignment) slot->alignment = wanted.alignment;
  busy_until[storage->slot] = storage->last;
}

void plan_scratch(Scheduler *s) {
  CommandImage *image = s->image;
  Arena *arena = &s->x.arena;
  LIST(Storage *) allocations = {0};
  for (uint32_t i = 0; i < s->storage.count; i++) {
    Storage *storage = &s->storage.at[i];
    storage->slot = i;
    if (storage->buffer.role != ROLE_SCRATCH) {
      list_push(s->build->arena, image->buffers, storage->buffer);
    } else if (storage->first) {
      list_push(arena, allocations, storage);
    }
  }
  uint32_t bindings = image->buffers.count;
  uint32_t *busy_until = arena_array(arena, uint32_t, s->storage.count);
  list_sort(arena, allocations, compare_first_uses);
  for (uint32_t i = 0; i < allocations.count; i++) choose_slot(s, allocations.at[i], busy_until);

  Field end = 0;
  for (uint32_t i = bindings; i < image->buffers.count; i++) {
    ImageBuffer *slot = &image->buffers.at[i];
    slot->offset = align_to(end, slot->alignment);
    end = slot->offset + slot->length;
  }
  for (uint32_t i = 0; i < image->arguments.count; i++) {
    Field *buffer = &image->arguments.at[i].value.extent.buffer;
    if (image->arguments.at[i].kind == ARGUMENT_BUFFER) *buffer = s->storage.at[*buffer].slot;
  }
  for (uint32_t i = 0; i < image->commands.count; i++) {
    Field *buffer = &image->commands.at[i].counts.extent.buffer;
    if (image->commands.at[i].kind != DISPATCH_DIRECT) *buffer = s->storage.at[*buffer].slot;
  }
}
