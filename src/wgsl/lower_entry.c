// lower_entry.c: a kernel around an entry point, with its built-in values and module-scope
// variables.
#include "wgsl/lower.h"

enum {
  MAX_OPEN_REGIONS = 240,   // passes add a few
  MAX_INLINED_DEPTH = 800,  // which fits in the 500 KB of stack that a Chromium worker has
  STEP_WORK = 128,
};

void wgsl_step(Lowerer *l) {
  Builder *b = &l->b;
  budget_work(b->module, STEP_WORK);
  if (b->open.count <= MAX_OPEN_REGIONS && l->depth <= MAX_INLINED_DEPTH) return;
  report_error(&b->module->log, b->span, "LIMIT/NESTING",
               "this entry point is too deeply nested once its calls are inlined");
  abandon_module(b->module);
}

// ---- Built-in values ----

static Value position(Lowerer *l, BuiltinValue value, uint32_t axis) {
  Builder *b = &l->b;
  uint32_t size[3];
  workgroup_size(b->def, size);
  uint32_t lanes = l->profile->subgroup_size;
  Op op = value == IO_WORKGROUP_ID ? OP_WORKGROUP_ID : OP_WORKGROUP_COUNT;
  switch (value) {
    case IO_LOCAL_INVOCATION_ID:
      return size[axis] == 1 ? build_i32(b, 0) : build_query(b, OP_WORKITEM_ID, axis);
    case IO_GLOBAL_INVOCATION_ID: {
      Value first = build_with(b, OP_MULI, position(l, IO_WORKGROUP_ID, axis), size[axis]);
      return build_binary(b, OP_ADDI, first, position(l, IO_LOCAL_INVOCATION_ID, axis));
    }
    case IO_WORKGROUP_INDEX:
    case IO_GLOBAL_INVOCATION_INDEX: {
      bool is_group = value == IO_WORKGROUP_INDEX;
      Value own = position(l, is_group ? IO_WORKGROUP_ID : IO_GLOBAL_INVOCATION_ID, axis);
      if (axis == 2) return own;
      Value extent =
          build_with(b, OP_MULI, position(l, IO_NUM_WORKGROUPS, axis), is_group ? 1 : size[axis]);
      return build_binary(b, OP_ADDI, own,
                          build_binary(b, OP_MULI, extent, position(l, value, axis + 1)));
    }
    case IO_LOCAL_INVOCATION_INDEX: return build_flat_id(b);
    case IO_SUBGROUP_SIZE: return build_i32(b, lanes);
    case IO_NUM_SUBGROUPS: return build_i32(b, (invocation_count(b->def) - 1) / lanes + 1);
    case IO_SUBGROUP_ID: return build_with(b, OP_DIVUI, build_flat_id(b), lanes);
    case IO_SUBGROUP_INVOCATION_ID: return build_with(b, OP_ANDI, build_flat_id(b), lanes - 1);
    default: return build_query(b, op, axis);
  }
}

static void read_input(Lowerer *l, const Syntax *input, DataType type, Value *values) {
  for (uint32_t i = 0; i < (type->kind == DATA_STRUCT ? type->count : type->lanes); i++) {
    if (type->kind == DATA_STRUCT) {
      const Member *member = &type->members[i];
      read_input(l, member->syntax, member->type, values + member->lane);
    } else {
      values[i] = position(l, wgsl_attribute(input, AT_BUILTIN)->number, i);
    }
  }
}

// ---- Module-scope variables ----

// The invocations share the work. Words are floats where the elements are, so that a GPU can keep
// the array in that type.
static void declare_shared(Lowerer *l, const Syntax *variable) {
  Builder *b = &l->b;
  DataType type = variable->type;
  Place *place = wgsl_allocate(l, SPACE_WORKGROUP, type, variable->word->text);
  place->clamps = false;
  l->places[variable->slot] = place;
  l->workgroup_bytes += ((uint64_t)type->size + 15) / 16 * 16;  // as WebGPU counts
  Value words = build_i32(b, (type->size + WORD - 1) / WORD);
  Value step = build_i32(b, invocation_count(b->def));
  Value word = build_for(b, build_flat_id(b), words, step, NO_VALUES).at[0];
  Value zero = build_zero(b, type->scalar == DATA_F32 ? TYPE_F32 : TYPE_I32);
  build_store(b, place->buffer, build_with(b, OP_MULI, word, WORD), zero);
  build_end(b, NO_VALUES);
}

static void declare_buffer(Lowerer *l, const Syntax *variable) {
  Place *place = wgsl_new_place(l, HOME_MEMORY);
  place->space = SPACE_GLOBAL;
  place->is_fixed = variable->view->access == MAY_READ;
  place->clamps = false;
  place->name = module_name(l->b.module, variable->word->text);
  place->buffer = build_param(&l->b, TYPE_BUFFER, place->name);
  l->places[variable->slot] = place;
}

static void declare_globals(Lowerer *l, SyntaxList used) {
  for (uint32_t i = 0; i < used.count; i++) {
    const Syntax *variable = used.at[i];
    if (variable->kind != SYNTAX_VAR) continue;
    l->b.span = variable->span;
    switch (variable->view->space) {
      case IN_PRIVATE: wgsl_declare(l, variable); break;
      case IN_WORKGROUP: declare_shared(l, variable); break;
      case IN_HANDLE:
        report_error(
            &l->b.module->log, variable->span, "UNSUPPORTED/TEXTURE",
            "the entry point '%s' uses '%s', a %s, and textures and samplers are not supported",
            export_name(l->b.def), variable->word->text, wgsl_type_text(l->c.s, variable->type));
        break;
      default: declare_buffer(l, variable); break;
    }
  }
  if (l->workgroup_bytes) wgsl_barrier(l, SPACE_WORKGROUP);
}

// ---- The kernel ----

// The workload is the grid itself.
static Def *build_launcher(Module *module, const Def *kernel) {
  Name name = suffixed_name(module, kernel->name, ".grid");
  Name export = suffixed_name(module, export_name(kernel), ".grid");
  Attr *attrs = attr_new_string(module, "export", export);
  attrs->next = attr_new_int(module, "launcher", 1);
  attrs->next->kind = ATTR_BOOL;
  Builder b;
  builder_start(&b, module, OP_CORE_FUNC, name, attrs, kernel->root->span);
  Value counts[3];
  for (int axis = 0; axis < 3; axis++) counts[axis] = build_param(&b, TYPE_I32, NULL);
  return builder_finish(&b, (Values){counts, 3});
}

static void check_memory(Def *kernel, const char *space, uint64_t bytes, uint32_t limit) {
  if (bytes <= limit) return;
  report_error(&kernel->module->log, kernel->root->span, "LIMIT/MEMORY",
               "this entry point needs %llu bytes of %s memory, and the target has %u",
               (unsigned long long)bytes, space, limit);
}

// The IR's symbols are ASCII, since it must parse back.
static Name symbol_of(Module *module, const Syntax *entry) {
  Text symbol = {.arena = &module->arena};
  for (const char *at = entry->word->text; *at; at++)
    text_format(&symbol, *at & 0x80 ? "$%x" : "%c", (uint8_t)*at);
  return module_name(module, text_string(&symbol));
}

void wgsl_lower_entry(Module *module, Shader *s, Syntax *entry, const Profile *profile) {
  SyntaxList used = wgsl_used_by(s, entry);
  Attr *attrs = wgsl_entry_attrs(s, entry, used, profile);
  if (!attrs) return;
  Lowerer l = {.profile = profile};
  Builder *b = l.v.b = &l.b;
  builder_start(b, module, OP_CORE_KERNEL, symbol_of(module, entry), attrs, entry->span);
  l.c = (Calculator){.s = s, .arena = &b->scratch, .b = b};
  if (!s->places) s->places = arena_array(s->arena, Place *, s->slot_count);
  l.places = s->places;
  uint32_t errors = module->log.error_count;
  declare_globals(&l, used);
  b->span = entry->span;
  for (const Syntax *input = entry->first; input; input = input->next) {
    Value *values = arena_array(&b->scratch, Value, input->type->lanes);
    read_input(&l, input, input->type, values);
    l.places[input->slot] = wgsl_place_values(&l, values);
  }
  if (module->log.error_count == errors) wgsl_inline(&l, entry);
  Def *kernel = builder_finish(b, NO_VALUES);
  attr_append_int(module, &attrs, "workgroup_bytes", (int64_t)l.workgroup_bytes);
  check_memory(kernel, "workgroup", l.workgroup_bytes, profile->max_workgroup_bytes);
  check_memory(kernel, "private", l.private_bytes, profile->max_private_bytes);
  module_add(module, kernel);
  module_add(module, build_launcher(module, kernel));
}
