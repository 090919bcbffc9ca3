// expand.c: makes a core entry of each root, with its launch functions.
#include "expand/expander.h"
#include "ir/entry.h"

// ---- Parameters and results ----

static bool is_memory_type(const Expander *x, Type type) {
  return type == TYPE_BUFFER || type_info(x->module, type)->kind == TYPE_VIEW;
}

static void declare_param(Expander *x, Value param, bool with_buffers) {
  const ValueInfo *info = &x->frame->def->values.at[param];
  bool is_memory = is_memory_type(x, info->type);
  if (is_memory && !with_buffers) return;
  if (!is_plain_data(x, info->type) && !is_memory) {
    expand_error(x, "UNSUPPORTED/TYPE", "the host cannot pass %%%s, of type %s, to an entry",
                 info->name, describe_type(x, info->type));
    return;
  }
  Type type = resolve_type(x, info->type);
  if (!type) return;
  Bundle *bundle = new_bundle(x, type);
  Type part = is_memory ? TYPE_BUFFER : lane_type(x, bundle);
  for (uint32_t k = 0; k < (is_memory ? 1 : bundle->count); k++) {
    bundle->parts[k] = build_param(&x->b, part, info->name);
  }
  if (type == TYPE_BUFFER) start_buffer(x, bundle, bundle->parts[0]);
  x->frame->bundles[param] = bundle;
}

// A view's type may name a later parameter, so views are completed last.
static void declare_params(Expander *x, const Block *block, bool with_buffers) {
  uint32_t errors = x->errors;
  for (uint32_t i = 0; i < block->param_count && !x->stopped; i++) {
    declare_param(x, block->params[i], with_buffers);
    const Bundle *bundle = bundle_of(x, block->params[i]);
    if (!bundle && with_buffers && x->errors == errors) {
      expand_error(x, "TYPE/DYNAMIC_VECTOR", "the vectors that an entry takes need fixed extents");
    }
  }
  for (uint32_t i = 0; i < block->param_count; i++) {
    const Bundle *bundle = bundle_of(x, block->params[i]);
    if (!bundle || info_of(x, bundle)->kind != TYPE_VIEW) continue;
    Bundle *view = copy_bundle(x, bundle);
    view->parts[VIEW_OFFSET] = build_i32(&x->b, 0);
    x->frame->bundles[block->params[i]] = set_view_strides(x, view) ? view : NULL;
  }
}

static Values flatten_results(Expander *x, Bundles results) {
  LIST(Value) parts = {0};
  for (uint32_t i = 0; i < results.count; i++) {
    const Bundle *result = results.at[i];
    if (!result) continue;
    if (result->is_poison) expand_error(x, "TYPE/POISON", "this returns a poison value");
    if (!is_plain_data(x, result->type)) {
      expand_error(x, "UNSUPPORTED/TYPE", "an entry can return only scalars and vectors");
      continue;
    }
    for (uint32_t k = 0; k < result->count; k++) {
      Value part = lane_of(x, result, k);
      list_push(&x->arena, parts, part);
    }
  }
  return (Values){parts.at, parts.count};
}

// ---- Defs ----

// Gives the new def's attributes, which may still be added to.
static Attr *start_def(Expander *x, const Def *root, Place place, const char *suffix) {
  Attr *attrs =
      attr_new_string(x->module, "export", suffixed_name(x->module, export_name(root), suffix));
  if (*suffix) attrs->next = attr_new_mark(x->module, "launcher");
  if (place == IN_KERNEL) attrs->next = describe_workgroup(x->module, x->size, x->subgroup_size);
  builder_start(&x->b, x->module, place == IN_KERNEL ? OP_CORE_KERNEL : OP_CORE_FUNC,
                suffixed_name(x->module, root->name, suffix), attrs, root->root->span);
  x->b.span = root->root->span;
  x->place = place;
  x->base_depth = x->b.open.count;
  x->premises = NULL;
  x->globals = NULL;
  x->phase = UNINITIALIZED;
  x->frame = NULL;
  x->frame = new_frame(x, root);
  return attrs;
}

// A launch function has no memory. So where the workload has some, the counts come from a plain
// function, `counts`, and the launch function only hands them on.
static Def *expand_grid(Expander *x, const Def *root, Attr **workload, Def **counts) {
  const Block *block = root->root->regions[0];
  bool has_memory = false;
  for (uint32_t i = 0; i < block->param_count; i++)
    has_memory |= is_memory_type(x, type_of(root, block->params[i]));
  Attr *attrs = start_def(x, root, IN_LAUNCH_CONFIG, has_memory ? ".counts" : ".grid");
  declare_params(x, block, has_memory);
  Bundles given = bundles_of(x, params_of(block));
  *workload = describe_values(x, "workload", params_of(block), given);
  Def *def = builder_finish(&x->b, expand_launch_config(x, block));
  if (!has_memory) return def;
  *counts = def;
  Values axes = {block->last->operands, 3};
  attrs->next = attr_new_int(x->module, "is_counts", 1);
  attr_append(&attrs, describe_arguments(x, block, given));
  attr_append(&attrs, describe_values(x, "results", axes, bundles_of(x, axes)));
  start_def(x, root, IN_LAUNCH_CONFIG, ".grid");
  for (uint32_t axis = 0; axis < 3; axis++) build_param(&x->b, TYPE_I32, NULL);
  return builder_finish(&x->b, params_of(body_of(x->b.def)));
}

static Def *expand_where(Expander *x, const Def *root, const Block *body, const Attr *predicates) {
  start_def(x, root, IN_FUNCTION, ".where");
  declare_params(x, body, false);
  return builder_finish(&x->b, VALUES(build_first_failure(x, predicates)));
}

static Def *expand_entry(Expander *x, const Def *root, const Block *body, Attr *workload) {
  Attr *attrs = start_def(x, root, workload ? IN_KERNEL : IN_FUNCTION, "");
  declare_params(x, body, true);
  Bundles arguments = bundles_of(x, params_of(body));
  Bundles results = expand_body(x, body);
  Def *entry = builder_finish(&x->b, flatten_results(x, results));
  attr_append(&attrs, describe_arguments(x, body, arguments));
  attr_append(&attrs, describe_values(x, "results", results_of(root->root), results));
  describe_entry(x, entry, &attrs);
  if (workload) {
    attr_append(&attrs, workload);
    attr_append_int(x->module, &attrs, "workgroup_bytes", x->workgroup_bytes);
  }
  entry->root->attrs = attrs;
  return entry;
}

void release_expander(Expander *x) {
  def_release(x->probe);
  arena_release(&x->arena);
}

uint32_t try_kernel(Expander *outer, const Def *kernel) {
  enum { DISCOUNT = 32 };  // a program may have thousands of launches, each with a trial
  uint64_t work = outer->module->work;
  Expander x = {.module = outer->module,
                .options = outer->options,
                .providers = outer->providers,
                .arena = {.heap = &outer->module->heap},
                .size = {outer->size[0], outer->size[1], outer->size[2]},
                .subgroup_size = outer->subgroup_size ? outer->subgroup_size : USUAL_SUBGROUP_SIZE,
                .emulates_fragments = true};
  Diagnostics *log = &x.module->log;
  Diagnostics kept = *log;
  *log = (Diagnostics){.arena = kept.arena, .files = kept.files};
  start_probe(&x);
  adopt_target(&x, kernel);
  def_release(expand_entry(&x, kernel, kernel->root->regions[1],
                           attr_new(x.module, ATTR_LIST, "workload")));
  *log = kept;
  release_expander(&x);
  x.module->work = work + (x.module->work - work) / DISCOUNT;
  x.module->subject = outer->b.def->root->span;
  uint32_t hash = (uint32_t)hash_word(x.choices, x.errors) << 1 | 1;
  return hash << 1 | (x.is_open || x.errors ? OUTCOME_OPEN : 0);
}

// The defs that a root may become, in the order in which the module gets them.
enum { ENTRY, GRID, WHERE, COUNTS, DEFS_OF_ROOT };

static void expand_root(Expander *x, const Def *root, Arena *arena, Defs *out) {
  bool is_kernel = root->root->op == OP_KERNEL_DEF;
  const Block *body = root->root->regions[is_kernel];
  const Attr *predicates = attr_find(root->root->attrs, "where");
  start_probe(x);
  x->b.span = root->root->span;
  adopt_target(x, root);

  Attr *workload = NULL;
  Def *defs[DEFS_OF_ROOT] = {NULL};
  if (is_kernel) defs[GRID] = expand_grid(x, root, &workload, &defs[COUNTS]);
  defs[ENTRY] = expand_entry(x, root, body, workload);
  x->b.span = root->root->span;
  if (is_kernel) check_target_limits(x);
  if (predicates && predicates->items && !x->errors) {
    defs[WHERE] = expand_where(x, root, body, predicates);
  }
  for (size_t i = 0; i < COUNT_OF(defs); i++) {
    if (defs[i] && (x->errors || x->stopped)) {
      def_release(defs[i]);
    } else if (defs[i]) {
      list_push(arena, *out, defs[i]);
    }
  }
  release_expander(x);
}

// The host finds entries and launch functions by their exported names, and passes by their symbols.
static void check_exports(Module *module, Arena *arena) {
  Table seen = {0};
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    Name name = module_name(module, export_name(def));
    uint32_t earlier = table_get(&seen, (uintptr_t)name);
    table_set(arena, &seen, (uintptr_t)name, i + 1);
    const Def *other = earlier ? module->defs.at[earlier - 1] : module_find(module, def->name);
    if (other == def) continue;
    report_error(&module->log, def->root->span, "NAME/DUPLICATE_EXPORT",
                 "two entries or their launch functions would be named \"%s\"",
                 earlier ? name : def->name);
    report_related(&module->log, other->root->span, "the other");
    return;
  }
}

// An entry that is core already stays as it is, with the functions that were made beside it.
static void keep_core_entry(Module *module, const Def *entry, Arena *arena, Defs *entries,
                            Table *kept) {
  static const struct {
    const char *suffix, *mark;
  } parts[] = {{"", NULL}, {".grid", "launcher"}, {".where", "launcher"}, {".counts", "is_counts"}};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    Def *def = module_find(module, suffixed_name(module, entry->name, parts[i].suffix));
    if (!def || (parts[i].mark && !attr_int(def->root->attrs, parts[i].mark, 0))) continue;
    list_push(arena, *entries, def);
    table_set(arena, kept, (uintptr_t)def, 1);
  }
}

// Expansion may find midway that the code needs another subgroup size, or emulated fragments. It
// then starts again with that settled, which can happen once for each.
static void expand_until_settled(Module *module, const ExpandOptions *options, Providers *providers,
                                 Def *root, Arena *arena, Defs *entries) {
  Expander fresh = {.module = module,
                    .options = options,
                    .providers = providers,
                    .arena = {.heap = &module->heap},
                    .size = {1, 1, 1},
                    .subgroup_size = options->profile->subgroup_size};
  for (bool again = true; again;) {
    Expander x = fresh;
    expand_root(&x, root, arena, entries);
    again = x.restart;
    if (x.emulates_fragments == fresh.emulates_fragments) {
      fresh.subgroup_size = x.subgroup_size;
      fresh.subgroup_size_fixed = true;
    }
    fresh.emulates_fragments = x.emulates_fragments;
  }
}

void expand_module(Module *module, Def *const *roots, uint32_t root_count,
                   const ExpandOptions *options) {
  Arena arena = {.heap = &module->heap};
  Providers providers = {0};
  Defs entries = {0};
  Table kept = {0};
  index_providers(module, &arena, &providers);
  for (uint32_t i = 0; i < root_count; i++) {
    ExpandOptions own = *options;
    if (own.root_profiles) own.profile = own.root_profiles[i];
    if (op_is_core(roots[i]->root->op)) {
      keep_core_entry(module, roots[i], &arena, &entries, &kept);
    } else {
      expand_until_settled(module, &own, &providers, roots[i], &arena, &entries);
    }
  }
  for (uint32_t i = 0; i < module->defs.count; i++) {
    if (!table_get(&kept, (uintptr_t)module->defs.at[i])) def_release(module->defs.at[i]);
  }
  module_clear(module);
  module->comment = NULL;
  for (uint32_t i = 0; i < entries.count; i++) module_add(module, entries.at[i]);
  check_exports(module, &arena);
  arena_release(&arena);
}
