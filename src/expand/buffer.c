// buffer.c: allocation, and the ops on a buffer's raw bytes.
#include <string.h>
#include "expand/expander.h"
#include "loom/loom.h"

// ---- Allocation ----

bool may_use_memory(Expander *x) {
  if (x->place != IN_LAUNCH_CONFIG) return true;
  expand_error(x, "UNSUPPORTED/OP", "a launch configuration can use no memory but its workload");
  return false;
}

void start_buffer(Expander *x, Bundle *bundle, Value buffer) {
  bundle->parts[0] = buffer;
  bundle->parts[BUFFER_ORIGIN] = build_i32(&x->b, ++x->origins);
}

Value allocate_memory(Expander *x, Space space, int64_t bytes) {
  enum { SLOT_ALIGNMENT = 16 };
  bool shared = space == SPACE_WORKGROUP;
  const char *name = shared ? "workgroup" : "private";
  uint32_t *used = shared ? &x->workgroup_bytes : &x->private_bytes;
  int64_t limit =
      shared ? x->options->profile->max_workgroup_bytes : x->options->profile->max_private_bytes;
  int64_t start = ((int64_t)*used + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
  if (!may_use_memory(x)) return 0;
  if (shared && x->place != IN_KERNEL) {
    expand_error(x, "KERNEL/OUTSIDE", "workgroup memory exists only in the body of a kernel");
  } else if (bytes > limit - start) {
    expand_error(x, "LIMIT/MEMORY",
                 "%lld bytes of %s memory, after %lld before them, are above the target's %lld",
                 (long long)bytes, name, (long long)start, (long long)limit);
  } else {
    *used = (uint32_t)(start + bytes);
    return build_allocate(&x->b, space, (uint32_t)bytes);
  }
  return 0;
}

static void expand_alloca(Expander *x, const Step *s) {
  Range size = range_of(x, s->in[0]);
  if (s->inst->kind == SPACE_GLOBAL) {
    expand_error(x, "TYPE/ATTRIBUTE", "only a command program has global scratch");
    return;
  }
  if (size.min != size.max && size.max >= INT32_MAX / 2) {
    expand_error(x, "LIMIT/UNBOUNDED_ALLOCATION",
                 "this size has no known maximum; give it one with index.assume");
    return;
  }
  start_buffer(x, s->out[0], allocate_memory(x, (Space)s->inst->kind, size.max));
}

static void store_bytes(Expander *x, Value buffer, const Attr *data) {
  const unsigned char *bytes = (const unsigned char *)data->text;
  for (uint32_t at = 0, width; at < data->length && spend_work(x, 1); at += width) {
    width = data->length - at >= 4 ? 4 : 1;
    int64_t bits = 0;
    for (uint32_t i = 0; i < width; i++) bits |= (int64_t)bytes[at + i] << (8 * i);
    build_store(&x->b, buffer, build_i32(&x->b, at),
                build_constant(&x->b, integer_type(8 * width), bits));
  }
}

Bundle *constant_buffer(Expander *x, const Attr *data) {
  Bundle *bundle = new_bundle(x, TYPE_BUFFER);
  uint32_t depth = x->b.open.count;
  x->b.open.count = 1;
  start_buffer(x, bundle, allocate_memory(x, SPACE_PRIVATE, data->length));
  if (bundle->parts[0]) store_bytes(x, bundle->parts[0], data);
  x->b.open.count = depth;
  return bundle->parts[0] ? bundle : NULL;
}

static Bundle *location_buffer(Expander *x, const Inst *inst) {
  const char *text = spell_attr(&x->arena, x->frame->def, attr_find(inst->attrs, "location"));
  return constant_buffer(x, &(Attr){.text = text, .length = (uint32_t)strlen(text)});
}

// In workgroup memory the first invocation writes, once no other still reads an earlier round.
static void expand_initialized(Expander *x, const Step *s, Space space) {
  Builder *b = &x->b;
  const Attr *data = attr_items(s->inst->attrs, "data");
  Value buffer = allocate_memory(x, space, data->length);
  start_buffer(x, s->out[0], buffer);
  if (!buffer) return;
  if (space != SPACE_WORKGROUP) {
    store_bytes(x, buffer, data);
    return;
  }
  build_barrier(x, SCOPE_WORKGROUP);
  build_if(b, build_cmpi_with(b, CMP_EQ, flat_workitem_id(x), 0));
  store_bytes(x, buffer, data);
  build_end(b, NO_VALUES);
  build_barrier(x, SCOPE_WORKGROUP);
}

static void align_up(Expander *x, Bundle *aligned, const Bundle *offset, int64_t alignment) {
  Bundle *padded = new_bundle(x, TYPE_OFFSET);
  compute_address(x, padded, OP_ADDI, offset, constant_bundle(x, TYPE_OFFSET, alignment - 1));
  aligned->parts[0] = build_with(&x->b, OP_ANDI, narrow_part(x, padded), -alignment);
  aligned->range = (Range){0, range_of(x, padded).max, (uint64_t)alignment};
}

static void expand_pack(Expander *x, const Step *s) {
  Bundle *end = constant_bundle(x, TYPE_OFFSET, 0);
  int64_t largest = 1;
  uint32_t i = 0;
  EACH_ATTR (alignment, attr_items(s->inst->attrs, "align")) {
    align_up(x, s->out[1 + i], end, alignment->integer);
    end = new_bundle(x, TYPE_OFFSET);
    compute_address(x, end, OP_ADDI, s->out[1 + i], s->in[i]);
    if (alignment->integer > largest) largest = alignment->integer;
    i++;
  }
  align_up(x, s->out[0], end, largest);
}

// ---- Bytes ----

// `at` holds a buffer and an offset.
static Value load_byte(Expander *x, const Bundle *const at[], Value position) {
  Value offset = add_parts(x, narrow_part(x, at[1]), position);
  return build_load(&x->b, TYPE_I8, at[0]->parts[0], offset);
}

static void store_byte(Expander *x, const Bundle *const at[], Value position, Value bits) {
  Value offset = add_parts(x, narrow_part(x, at[1]), position);
  build_store(&x->b, at[0]->parts[0], offset, resize_integer(x, bits, TYPE_I8, false));
}

// Over the length that is the op's last operand. No buffer reaches 2^31 bytes.
static Values open_byte_loop(Expander *x, const Step *s, Values initial) {
  Value length = narrow_part(x, s->in[s->inst->operand_count - 1]);
  return build_count(&x->b, length, initial);
}

static void expand_fill(Expander *x, const Step *s) {
  Builder *b = &x->b;
  Value pattern = raw_bits(x, s->in[0]);
  uint32_t width = bundle_bits(x, s->in[0]);
  Value position = open_byte_loop(x, s, NO_VALUES).at[0];
  Value count = build_with(b, OP_ANDI, build_with(b, OP_SHLI, position, 3), width - 1);
  count = resize_integer(x, count, part_type(x, pattern), false);
  store_byte(x, s->in + 1, position, build_binary(b, OP_SHRUI, pattern, count));
  build_end(b, NO_VALUES);
}

static Value compare_bytes(Expander *x, const Step *s) {
  Builder *b = &x->b;
  Value equal = build_i32(b, 0);
  Values params = open_byte_loop(x, s, VALUES(equal));
  Value left = resize_integer(x, load_byte(x, s->in, params.at[0]), TYPE_I32, false);
  Value right = resize_integer(x, load_byte(x, s->in + 2, params.at[0]), TYPE_I32, false);
  Value difference = build_binary(b, OP_SUBI, left, right);
  Value undecided = build_cmpi(b, CMP_EQ, params.at[1], equal);
  Value first = build_end(b, VALUES(build_select(b, undecided, difference, params.at[1]))).at[0];
  return build_with(b, OP_MAXSI, build_with(b, OP_MINSI, first, 1), -1);
}

// ---- Addresses ----

static Value compare_addresses(Expander *x, const Step *s) {
  Builder *b = &x->b;
  Predicate predicate = (Predicate)s->inst->kind;
  Value origins =
      build_cmpi(b, predicate, s->in[0]->parts[BUFFER_ORIGIN], s->in[2]->parts[BUFFER_ORIGIN]);
  Value left = wide_part(x, s->in[1]);
  Value offsets = build_cmpi(b, predicate, left, wide_part(x, s->in[3]));
  return build_binary(b, predicate == CMP_EQ ? OP_ANDI : OP_ORI, origins, offsets);
}

static Value measure_distance(Expander *x, const Step *s) {
  if (s->in[0]->parts[BUFFER_ORIGIN] != s->in[2]->parts[BUFFER_ORIGIN])
    expand_error(x, "TYPE/ORIGIN", "these buffers are not proved to have the same origin");
  Value left = wide_part(x, s->in[1]);
  Value distance = build_binary(&x->b, OP_SUBI, left, wide_part(x, s->in[3]));
  return resize_integer(x, distance, core_type(s->out[0]->type), true);
}

bool expand_buffer(Expander *x, const Step *s) {
  Builder *b = &x->b;
  switch (s->inst->op) {
    case OP_BUFFER_ALLOCA: expand_alloca(x, s); return true;
    case OP_BUFFER_ALLOCA_INIT: expand_initialized(x, s, (Space)s->inst->kind); return true;
    case OP_BUFFER_CONSTANT:
      s->out[0] = constant_buffer(x, attr_items(s->inst->attrs, "data"));
      return true;
    case OP_FUNC_LOCATION: s->out[0] = location_buffer(x, s->inst); return true;
    case OP_BUFFER_NULL:
      if (may_use_memory(x)) s->out[0]->parts[0] = build_zero(b, TYPE_BUFFER);
      s->out[0]->parts[BUFFER_ORIGIN] = build_i32(b, 0);
      return true;
    case OP_BUFFER_COMPARE_NULL:
      s->out[0]->parts[0] = build_cmpi_with(b, CMP_EQ, s->in[0]->parts[BUFFER_ORIGIN], 0);
      return true;
    case OP_BUFFER_COMPARE_ADDRESS: s->out[0]->parts[0] = compare_addresses(x, s); return true;
    case OP_BUFFER_DISTANCE: s->out[0]->parts[0] = measure_distance(x, s); return true;
    case OP_BUFFER_PACK: expand_pack(x, s); return true;
    case OP_BUFFER_SIZE: s->out[0]->parts[0] = build_length(b, s->in[0]->parts[0]); return true;
    case OP_BUFFER_LOAD_I8_U:
      s->out[0]->parts[0] =
          resize_integer(x, load_byte(x, s->in, build_i32(b, 0)), TYPE_I32, false);
      return true;
    case OP_BUFFER_STORE_I8:
      store_byte(x, s->in + 1, build_i32(b, 0), s->in[0]->parts[0]);
      return true;
    case OP_BUFFER_COPY: {
      Value position = open_byte_loop(x, s, NO_VALUES).at[0];
      store_byte(x, s->in + 2, position, load_byte(x, s->in, position));
      build_end(b, NO_VALUES);
      return true;
    }
    case OP_BUFFER_FILL: expand_fill(x, s); return true;
    case OP_BUFFER_COMPARE: s->out[0]->parts[0] = compare_bytes(x, s); return true;
    case OP_BUFFER_FENCE:
      if (x->place != IN_LAUNCH_CONFIG) build(b, LIKE(OP_FENCE), TYPE_NONE, NO_VALUES);
      return true;
    default: return false;
  }
}
