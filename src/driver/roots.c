// roots.c: finding roots by name, and choosing them when none is named.
#include "driver/roots.h"

// A message stops listing the possible roots at about this length.
enum { LONGEST_LIST = 200 };

int rank_as_root(const Def *def) {
  if (def_is_kernel(def)) return 3;
  if (!def_is_function(def)) return 0;
  return def_is_public(def) ? 2 : 1;
}

Def *find_target_decl(Module *module, Name name) {
  Def *def = module_find(module, name);
  if (def && def->root->op == OP_TARGET_DECL) return def;
  report_error(&module->log, def ? def->root->span : (Span){0}, "TARGET/BINDING",
               "only a target.decl can be bound, and @%s is %s", name,
               def ? "something else" : "not in the module");
  return NULL;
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
  for (uint32_t i = 0; i < module->defs.count && choices.count < LONGEST_LIST; i++) {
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
