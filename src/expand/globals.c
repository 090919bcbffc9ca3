// globals.c: constants, variables and read-only data.
//
// What a global starts as is worked out in each entry that reads it, from its literal and the
// initializers. A variable also has a buffer, which the host keeps between runs. That holds its
// bits XOR those that it started with, so a buffer of zeros is a freshly loaded module.
#include <string.h>

#include "expand/expander.h"
#include "ir/open_region.h"

enum { STATE_LANE_BYTES = 8 };

static Global *find_global(Expander *x, const Inst *inst) {
  const Def *def = module_find(x->module, attr_text(inst->attrs, "symbol"));
  Global **link = &x->globals;
  while (*link && (*link)->def != def && spend_work(x, 1)) link = &(*link)->next;
  if (*link) return *link;
  Global *global = *link = NEW_ARRAY(x, Global, 1);
  const Attr *literal = attr_find(def->root->attrs, "value");
  global->def = def;
  if (literal) {
    Type type = type_of(def, def->root->results[0]);
    global->value = constant_bundle(x, type, literal_bits(type, literal));
  }
  return global;
}

static bool runs_at_load(const Def *def) {
  return def->root->op == OP_FUNC_DEF && attr_find(def->root->attrs, "initializer") &&
         !body_of(def)->param_count;
}

// Their code goes ahead of all the constructs that are open.
static void run_initializers(Expander *x) {
  Builder *b = &x->b;
  uint32_t depth = b->open.count;
  const OpenRegion *open = arena_copy(&x->arena, b->open.at, depth, sizeof *open);
  Frame *frame = x->frame;
  const Premise *premises = x->premises;
  Span span = b->span;
  b->open.count = 1;
  x->premises = NULL;
  x->phase = INITIALIZING;
  for (uint32_t i = 0; i < x->module->defs.count && spend_work(x, 1); i++) {
    const Def *def = x->module->defs.at[i];
    if (!runs_at_load(def)) continue;
    x->frame = NULL;
    x->frame = new_frame(x, def);
    expand_body(x, body_of(def));
  }
  x->phase = INITIALIZED;
  x->frame = frame;
  x->premises = premises;
  b->span = span;
  b->open.count = depth;
  memcpy(b->open.at, open, depth * sizeof *open);
}

// The value that the extent of `axis` names, or past the last axis that of the layout. 0 if none.
static Value named_value(const TypeInfo *info, uint32_t axis) {
  return axis < info->rank ? info->dims[axis].value : layout_value(info);
}

// ---- Variables ----

// A constant that nothing has set is left to an initializer that the host calls.
static bool has_state(Expander *x, const Global *global) {
  const Def *def = global->def;
  if (x->phase == INITIALIZING || !def->root->result_count) return false;
  Type type = type_of(def, def->root->results[0]);
  const TypeInfo *info = type_info(x->module, type);
  for (uint32_t axis = 0; axis < info->rank; axis++) {
    if (info->dims[axis].value) return false;
  }
  return is_plain_data(x, type) && (def->root->op == OP_GLOBAL_VARIABLE || !global->value);
}

static Value lane_bits(Expander *x, const Bundle *bundle, uint32_t lane, Type word) {
  return bundle ? part_bits(x, lane_of(x, bundle, lane), word, false) : build_zero(&x->b, word);
}

// Stores `stored` if there is one, and otherwise loads.
static const Bundle *access_state(Expander *x, Global *global, const Bundle *stored) {
  Builder *b = &x->b;
  Type type = resolve_type(x, type_of(global->def, global->def->root->results[0]));
  if (!type || !may_use_memory(x)) return NULL;
  Bundle *loaded = new_bundle(x, type);
  Type element = lane_type(x, loaded);
  Type word = type_bits(element) > 32 ? TYPE_I64 : TYPE_I32;
  if (!global->state) {
    global->state = build_param(b, TYPE_BUFFER, module_name(x->module, "global"));
    list_push(&x->arena, x->states, global);
  }
  global->bytes = (loaded->count ? loaded->count : 1) * STATE_LANE_BYTES;
  for (uint32_t lane = 0; lane < loaded->count; lane++) {
    Value offset = build_i32(b, (int64_t)lane * STATE_LANE_BYTES);
    Value bits =
        stored ? lane_bits(x, stored, lane, word) : build_load(b, word, global->state, offset);
    bits = build_binary(b, OP_XORI, bits, lane_bits(x, global->value, lane, word));
    if (stored) {
      build_store(b, global->state, offset, bits);
    } else {
      bits = resize_integer(x, bits, integer_type(type_bits(element)), false);
      loaded->parts[lane] = build_cast(b, OP_BITCAST, element, bits);
    }
  }
  return loaded;
}

// ---- Ops ----

static void expand_load(Expander *x, const Inst *inst, Global *global) {
  const Inst *root = global->def->root;
  if (root->op == OP_GLOBAL_RODATA_DEF && !global->value)
    global->value = constant_buffer(x, attr_items(root->attrs, "data"));
  if (has_state(x, global)) {
    bind_bundle(x, inst->results[0], access_state(x, global, NULL));
    return;
  }
  if (!global->value) {
    expand_error(x, "NAME/UNSET_GLOBAL", "nothing gives @%s a value: %s", global->def->name,
                 root->result_count ? "set it in an initializer without parameters"
                                    : "link a library that defines it");
    return;
  }
  bind_bundle(x, inst->results[0], global->value);
  const TypeInfo *info = type_info(x->module, source_type(x, inst->results[0]));
  for (uint32_t axis = 0; global->names && axis <= info->rank; axis++) {
    Value name = named_value(info, axis);
    if (name && inst_of(x->frame->def, name) == inst) bind_bundle(x, name, global->names[axis]);
  }
}

static void set_initial_value(Expander *x, Global *global, Value value) {
  const TypeInfo *info = type_info(x->module, source_type(x, value));
  global->value = bundle_of(x, value);
  global->names = NEW_ARRAY(x, const Bundle *, info->rank + 1);
  for (uint32_t axis = 0; axis <= info->rank; axis++) {
    Value name = named_value(info, axis);
    global->names[axis] = axis < info->rank ? extent_of(x, info, axis)
                          : name            ? bundle_of(x, name)
                                 : define_encoding(x, any_encoding(x), info->attrs, NULL);
  }
}

static void expand_store(Expander *x, const Inst *inst, Global *global) {
  const Bundle *stored = bundle_of(x, inst->operands[0]);
  if (!stored) return;
  if (is_cooperative(stored)) emulate_fragments(x);
  if (stored->is_poison) expand_error(x, "TYPE/POISON", "this stores a poison value");
  if (has_state(x, global)) {
    access_state(x, global, stored);
  } else if (x->phase == INITIALIZING && always_reached(x)) {
    set_initial_value(x, global, inst->operands[0]);
  } else if (x->phase == INITIALIZING) {
    report_unsupported(x, inst, " under a run-time condition or loop of an initializer");
  } else if (!runs_at_load(x->frame->def)) {
    report_unsupported(x, inst, " that changes anything but a scalar or fixed vector variable");
  }
}

void expand_global(Expander *x, const Inst *inst) {
  Global *global = find_global(x, inst);
  if (x->phase == UNINITIALIZED && global->def->root->result_count) run_initializers(x);
  if (!x->stopped) (inst->op == OP_GLOBAL_LOAD ? expand_load : expand_store)(x, inst, global);
}
