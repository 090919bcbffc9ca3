// merge.c: holding a declaration against its definition, or against another declaration.
#include "link/merge.h"

#include <string.h>

#include "base/words.h"
#include "loom/loom.h"

typedef struct Merger {
  Def *def, *other;
  Arena *scratch;
  Value *twins;  // by value of `other`
} Merger;

static void differ(const Merger *m, const char *what, const char *here, const char *there) {
  Diagnostics *log = &m->def->module->log;
  report_error(log, m->other->root->span, "LINK/MISMATCH", "@%s has %s %s here, but %s elsewhere",
               m->other->name, what, here, there);
  report_related(log, m->def->root->span, "the other is here");
}

void drop_attr(Def *def, const char *key) { attr_take((Attr **)&def->root->attrs, key); }

static void add_attr(Def *def, Attr *attr) {
  attr->next = NULL;
  attr_append((Attr **)&def->root->attrs, attr);
}

// ---- Signatures ----

// The parameters of each region, and then the results.
static Values part_of(const Def *def, uint32_t part) {
  const Inst *root = def->root;
  return part < root->region_count ? params_of(root->regions[part]) : results_of(root);
}

static const char *signature_text(const Merger *m, const Def *def) {
  Text text = {.arena = m->scratch};
  for (uint32_t part = 0; part <= def->root->region_count; part++) {
    Values values = part_of(def, part);
    bool is_last = part == def->root->region_count;
    if (is_last && !values.count) break;
    text_put(&text, !part ? "(" : is_last ? " -> (" : " launch(");
    for (uint32_t i = 0; i < values.count; i++) {
      if (i) text_put(&text, ", ");
      print_type(def, type_of(def, values.at[i]), &text);
    }
    text_byte(&text, ')');
  }
  return text_string(&text);
}

static Value twin_of(void *data, Value value) { return ((const Merger *)data)->twins[value]; }

// A type may name a later value, so the first round only pairs them.
static bool signatures_match(Merger *m) {
  for (int round = 0; round < 2; round++) {
    for (uint32_t part = 0; part <= m->def->root->region_count; part++) {
      Values ours = part_of(m->def, part);
      Values theirs = part_of(m->other, part);
      if (ours.count != theirs.count) return false;
      for (uint32_t i = 0; i < ours.count; i++) {
        m->twins[theirs.at[i]] = ours.at[i];
        Type type = type_substitute(m->def->module, type_of(m->other, theirs.at[i]), twin_of, m);
        if (round && type != type_of(m->def, ours.at[i])) return false;
      }
    }
  }
  return true;
}

// ---- Attributes ----

static void rebind(const Merger *m, Attr *attr) {
  if (attr->kind == ATTR_VALUE) attr->value = m->twins[attr->value];
  for (Attr *item = attr->items; item; item = item->next) rebind(m, item);
}

static const char *attr_shown(const Merger *m, const Attr *attr) {
  if (!attr) return "none";
  if (attr->kind == ATTR_BOOL) return attr->key;
  return spell_attr(m->scratch, m->def, attr);
}

// The def's attribute of the same key, or a modifier that excludes this one.
static Attr *counterpart(const Merger *m, const Attr *attr) {
  static const char *const RIVALS[] = {"host device initializer deinitializer", "pure readonly",
                                       "hot cold", "inline noinline"};
  for (Attr *own = (Attr *)m->def->root->attrs; own; own = own->next) {
    if (own->key == attr->key) return own;
    for (size_t i = 0; i < COUNT_OF(RIVALS); i++) {
      if (find_string(RIVALS[i], own->key) >= 0 && find_string(RIVALS[i], attr->key) >= 0)
        return own;
    }
  }
  return NULL;
}

// Values that differ are no error yet, because a binding replaces both.
static void merge_attr(const Merger *m, Attr *attr) {
  bool is_config = m->def->root->op == OP_CONFIG_DECL || m->def->root->op == OP_CONFIG_DEF;
  Attr *own = counterpart(m, attr);
  rebind(m, attr);
  if (!own) {
    add_attr(m->def, attr);
  } else if (attr_equal(own, attr)) {
    return;
  } else if (!is_config) {
    differ(m, attr->kind == ATTR_BOOL ? "the modifier" : attr->key, attr_shown(m, attr),
           attr_shown(m, own));
  } else if (attr->kind == ATTR_LIST) {
    attr_append(&attr->items, own->items);
    own->items = attr->items;
  } else {
    attr->key = module_name(m->def->module, "rival");
    add_attr(m->def, attr);
  }
}

void merge_defs(Def *def, Def *other, Arena *scratch) {
  Merger m = {def, other, scratch, arena_array(scratch, Value, other->values.count)};
  const Inst *ours = def->root;
  const Inst *theirs = other->root;
  // An old check declares a kernel as a function of tensors. The verifier judges its calls.
  if (theirs->op == OP_FUNC_DECL && ours->op == OP_KERNEL_DEF) return;
  const char *kind = op_spelling(ours->op);
  if (strncmp(kind, op_spelling(theirs->op), strcspn(kind, ".")) != 0 ||
      ours->region_count != theirs->region_count) {
    differ(&m, "the kind", op_spelling(theirs->op), kind);
    return;
  }
  const Attr *tied = attr_find(theirs->attrs, "tied");
  if (!signatures_match(&m)) {
    if (attr_find(theirs->attrs, "overloaded") || attr_find(ours->attrs, "overloaded")) {
      merge_attr(&m, attr_new_mark(def->module, "overloaded"));
    } else {
      differ(&m, "the type", signature_text(&m, other), signature_text(&m, def));
    }
  } else if (!attr_equal(tied, attr_find(ours->attrs, "tied"))) {
    differ(&m, "results tied to", attr_shown(&m, tied),
           attr_shown(&m, attr_find(ours->attrs, "tied")));
  } else {
    if (ours->op == OP_CONFIG_DEF) merge_attr(&m, attr_new(def->module, ATTR_BOOL, "merged"));
    for (Attr *attr = (Attr *)theirs->attrs, *next; attr; attr = next) {
      next = attr->next;
      merge_attr(&m, attr);
    }
  }
}
