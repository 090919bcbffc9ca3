// old_templates.c: declaring the template families that old text names by a mere key.
#include <string.h>

#include "loom/parser.h"

typedef struct Family {
  Name name;
  Def *decl;
  uint32_t position;  // of the first def that mentions it
  bool has_provider, is_overloaded;
} Family;

// Copies the signature of a provider or an apply, with its values numbered by position.
typedef struct Copier {
  Def *to;
  Table values;
  bool is_partial;  // some type names what the signature does not have
} Copier;

static Value copy_value(void *data, Value value) {
  Copier *copier = data;
  Value copy = table_get(&copier->values, value);
  copier->is_partial |= !copy;
  return copy;
}

static Type copy_type(Copier *copier, Type type) {
  const TypeInfo *info = type_info(copier->to->module, type);
  copier->is_partial |= info->kind == TYPE_OPAQUE && info->attrs && info->attrs->kind != ATTR_WORD;
  return type_substitute(copier->to->module, type, copy_value, copier);
}

static Def *new_decl(Module *module, Name name, Span span, uint32_t params, uint32_t results) {
  Def *def = def_new(module, name);
  def->root = def_new_inst(def, OP_TEMPLATE_DECL, 0, results, 1);
  def->root->immediate = 1;  // for is_implied_family
  Block *block = def->root->regions[0] = arena_new(&def->arena, Block);
  block->span = def->root->span = span;
  block->param_count = params;
  block->params = arena_array(&def->arena, Value, params);
  for (uint32_t i = 0; i < params; i++) block->params[i] = def_add_value(def, TYPE_NONE);
  for (uint32_t i = 0; i < results; i++) {
    def->root->results[i] = def_add_value(def, TYPE_NONE);
    def->values.at[def->root->results[i]].inst = def->root;
  }
  return def;
}

static Value value_at(Values params, Values results, uint32_t position) {
  return position < params.count ? params.at[position] : results.at[position - params.count];
}

// NULL if a declaration cannot say it. An apply's names are not copied, since they may repeat.
static Def *copy_signature(Parser *p, OldUse use, Name name) {
  bool is_provider = use.inst->region_count != 0;
  Values params = is_provider ? params_of(use.inst->regions[0]) : operands_of(use.inst);
  Values results = results_of(use.inst);
  uint32_t count = params.count + results.count;
  Copier copier = {.to = new_decl(p->module, name, use.family->span, params.count, results.count)};
  for (uint32_t i = count; i > 0; i--) {
    table_set(&copier.to->arena, &copier.values, value_at(params, results, i - 1), i);
  }
  for (uint32_t i = 0; i < count; i++) {
    ValueInfo info = use.def->values.at[value_at(params, results, i)];
    copier.to->values.at[i + 1].type = copy_type(&copier, info.type);
    copier.to->values.at[i + 1].name = is_provider ? info.name : NULL;
  }
  const Attr *tied = attr_find(use.inst->attrs, "tied");
  if (tied) {
    Attr *copy = attr_new(p->module, ATTR_LIST, "tied");
    copy->items = tied->items;
    copier.to->root->attrs = copy;
  }
  if (!copier.is_partial) return copier.to;
  def_release(copier.to);
  return NULL;
}

static bool same_signature(const Def *left, const Def *right) {
  if (left->values.count != right->values.count) return false;
  for (Value value = 1; value < left->values.count; value++) {
    if (type_of(left, value) != type_of(right, value)) return false;
  }
  return left->root->result_count == right->root->result_count;
}

// A provider says more than an apply, so its signature replaces an equal one.
static void add_use(Parser *p, Family *family, OldUse use) {
  Def *decl = copy_signature(p, use, family->name);
  Def *earlier = family->decl;
  if (!decl || (earlier && !same_signature(decl, earlier))) family->is_overloaded = true;
  bool is_better = decl && (!earlier || (use.inst->region_count && !family->has_provider));
  if (is_better) {
    family->decl = decl;
    family->has_provider = use.inst->region_count != 0;
  }
  Def *spare = is_better ? earlier : decl;
  if (spare) def_release(spare);
}

// Keys had a namespace of their own, so one may need another name as a symbol.
static Name family_name(Parser *p, const Table *symbols, Name key) {
  for (uint32_t op; (op = table_get(symbols, (uintptr_t)key)) != 0 && op != OP_TEMPLATE_DECL;) {
    key = suffixed_name(p->module, key, ".family");
  }
  return key;
}

// What stands above a def's own comment, such as the head of the file, stays above the new decl.
static void share_comment(Parser *p, Inst *decl, Inst *next) {
  const char *comment = next->comment ? next->comment : "";
  const char *split = *comment == ' ' || *comment == '\n' ? strchr(comment, '\n') + 1 : comment;
  for (const char *at = comment; (at = find_text(at, "\n\n")) != NULL;) split = at += 2;
  decl->comment = slice_name(p, (Slice){comment, (uint32_t)(split - comment)});
  next->comment = split;
}

static void mark_overloaded(Def *decl) {
  prepend_attr(decl->root, attr_new_mark(decl->module, "overloaded"));
}

Def *overloaded_family(Module *module, Name name, Span span) {
  Def *decl = new_decl(module, name, span, 0, 0);
  mark_overloaded(decl);
  return decl;
}

static void add_decl(Parser *p, const Family *family, Def *next) {
  Def *decl = family->decl;
  if (decl && family->is_overloaded) mark_overloaded(decl);
  if (!decl) decl = overloaded_family(p->module, family->name, next->root->span);
  share_comment(p, decl->root, next->root);
  module_add(p->module, decl);
}

void add_defs_with_families(Parser *p) {
  Table symbols = {0};
  Table numbers = {0};
  LIST(Family) families = {0};
  for (uint32_t i = 0; i < p->defs.count; i++) {
    table_set(&p->scratch, &symbols, (uintptr_t)p->defs.at[i]->name, p->defs.at[i]->root->op);
  }
  for (uint32_t i = 0; i < p->old_uses.count; i++) {
    OldUse use = p->old_uses.at[i];
    Name name = use.family->text = family_name(p, &symbols, use.family->text);
    if (table_get(&symbols, (uintptr_t)name)) continue;
    if (!families.count || !table_get(&numbers, (uintptr_t)name)) {
      list_push(&p->scratch, families, (Family){.name = name, .position = use.position});
      table_set(&p->scratch, &numbers, (uintptr_t)name, families.count);
    }
    add_use(p, &families.at[table_get(&numbers, (uintptr_t)name) - 1], use);
  }
  for (uint32_t i = 0, next = 0; i < p->defs.count; i++) {
    for (; next < families.count && families.at[next].position == i; next++) {
      add_decl(p, &families.at[next], p->defs.at[i]);
    }
    module_add(p->module, p->defs.at[i]);
  }
}
