// pipeline.c: choosing roots, and running passes over the entries that they become.
#include "api/pipeline.h"

bool def_is_launcher(const Def *def) { return attr_int(def->root->attrs, "launcher", 0) != 0; }

bool def_is_variant(const Def *def) { return attr_int(def->root->attrs, "is_general", 0) != 0; }

bool def_is_entry(const Def *def) {
  return !def_is_launcher(def) && !def_is_variant(def) && !attr_find(def->root->attrs, "is_counts");
}

bool def_is_kernel(const Def *def) {
  return def->root->op == OP_CORE_KERNEL || def->root->op == OP_KERNEL_DEF;
}

bool def_is_function(const Def *def) {
  return def->root->op == OP_CORE_FUNC ? !def_is_launcher(def) : def->root->op == OP_FUNC_DEF;
}

bool def_is_public(const Def *def) {
  const Attr *attrs = def->root->attrs;
  return attr_find(attrs, "public") || attr_find(attrs, "export");
}

int rank_as_root(const Def *def) {
  if (def_is_kernel(def)) return 3;
  if (!def_is_function(def)) return 0;
  return def_is_public(def) ? 2 : 1;
}

Def *find_root(Module *module, Name name) {
  Def *def = module_find(module, name);
  if (def && rank_as_root(def)) return def;
  if (def) {
    report_error(&module->log, def->root->span, "NAME/ENTRY",
                 "@%s is a %s, and only a kernel or a function with a body can be compiled", name,
                 op_spelling(def->root->op));
    return NULL;
  }
  Text choices = {.arena = &module->arena};
  for (uint32_t i = 0; i < module->defs.count && choices.count < 200; i++) {
    def = module->defs.at[i];
    if (rank_as_root(def))
      text_format(&choices, "%s @%s", choices.count ? "," : "; try", def->name);
  }
  report_error(&module->log, (Span){0}, "NAME/ENTRY", "there is no kernel or function @%s%s", name,
               text_string(&choices));
  return NULL;
}

Defs select_roots(Module *module, RootNames names) {
  Defs roots = {0};
  Table named = {0};
  for (uint32_t i = 0; i < names.count; i++) {
    Def *def = find_root(module, names.at[i]);
    if (!def || table_get(&named, (uintptr_t)def)) continue;
    table_set(&module->arena, &named, (uintptr_t)def, 1);
    if (!names.excluded) list_push(&module->arena, roots, def);
  }
  if (names.count && !names.excluded) return roots;

  int best = 1;
  for (uint32_t i = 0; i < module->defs.count; i++) {
    int rank = rank_as_root(module->defs.at[i]);
    if (rank > best) best = rank;
  }
  for (uint32_t i = 0; i < module->defs.count; i++) {
    Def *def = module->defs.at[i];
    if (rank_as_root(def) == best && (best > 1 || !def->is_borrowed) &&
        !table_get(&named, (uintptr_t)def)) {
      list_push(&module->arena, roots, def);
    }
  }
  if (!roots.count) {
    report_error(&module->log, (Span){0}, "NAME/ENTRY",
                 "there is no kernel or function to compile");
  }
  return roots;
}

bool run_pass_on(Module *module, const Pass *pass, const Profile *profile, uint32_t first,
                 uint32_t end) {
  bool changed = false;
  for (uint32_t i = first; i < end && i < module->defs.count; i++) {
    Def *old = module->defs.at[i];
    Def *replacement = def_is_launcher(old) ? NULL : pass->run(old, profile);
    if (!replacement) continue;
    module->defs.at[i] = replacement;
    def_release(old);
    changed = true;
  }
  return changed;
}
