// describe.c: the attributes that tell the host about an entry. docs/architecture.md lists them.
#include <string.h>

#include "expand/expander.h"
#include "loom/loom.h"

// Appends in constant time.
typedef struct ListWriter {
  Attr *list, **end;
} ListWriter;

APART static ListWriter start_list(Module *module, const char *key) {
  Attr *list = attr_new(module, ATTR_LIST, key);
  return (ListWriter){list, &list->items};
}

static void add_item(ListWriter *list, Attr *item) {
  *list->end = item;
  list->end = &item->next;
}

Attr *describe_values(Expander *x, const char *key, Values values, Bundles bundles) {
  Module *module = x->module;
  ListWriter list = start_list(module, key);
  for (uint32_t i = 0; i < values.count && i < bundles.count; i++) {
    const Bundle *bundle = bundles.at[i];
    if (!bundle) continue;
    TypeKind kind = info_of(x, bundle)->kind;
    Name name = x->frame->def->values.at[values.at[i]].name;
    Attr *item = attr_new(module, ATTR_DICT, NULL);
    // In the order of their keys, as the printer has them.
    if (kind == TYPE_VECTOR) attr_append_int(module, &item->items, "lanes", bundle->count);
    attr_append_string(module, &item->items, "name", name ? name : "");
    Type type = kind == TYPE_VIEW ? TYPE_BUFFER : bundle_element(x, bundle);
    attr_append_string(module, &item->items, "type", type_name(type));
    add_item(&list, item);
  }
  return list.list;
}

Attr *describe_arguments(Expander *x, const Block *block, Bundles bundles) {
  Attr *list = describe_values(x, "arguments", params_of(block), bundles);
  for (uint32_t i = 0; i < x->states.count; i++) {
    const Global *global = x->states.at[i];
    Attr *item = attr_new(x->module, ATTR_DICT, NULL);
    item->items = attr_new_int(x->module, "globalBytes", global->bytes);
    attr_append_string(x->module, &item->items, "name",
                       suffixed_name(x->module, "@", global->def->name));
    attr_append_string(x->module, &item->items, "type", "buffer");
    attr_append(&list->items, item);
  }
  return list;
}

static Attr *describe_predicates(Expander *x, const Attr *predicates) {
  ListWriter list = start_list(x->module, "where");
  EACH_ATTR (predicate, predicates ? predicates->items : NULL) {
    add_item(&list,
             attr_new_string(x->module, NULL, spell_attr(&x->arena, x->frame->def, predicate)));
  }
  return list.list;
}

void add_assertion(Expander *x, Value condition, const char *message) {
  Location at = locate(&x->module->log, x->b.span.start);
  spend_work(x, at.column + 4ULL * strlen(message));
  Attr *item = attr_new(x->module, ATTR_DICT, NULL);
  attr_append_string(x->module, &item->items, "location", spell_location(&x->arena, at));
  attr_append_string(x->module, &item->items, "message", message);
  build(&x->b, LIKE(OP_ASSERT, .immediate = x->assertions.count), TYPE_NONE, VALUES(condition));
  list_push(&x->arena, x->assertions, item);
}

static Attr *describe_assertions(Expander *x) {
  ListWriter list = start_list(x->module, "assertions");
  for (uint32_t i = 0; i < x->assertions.count; i++) add_item(&list, x->assertions.at[i]);
  return list.list;
}

static Attr *describe_noalias(Expander *x, const Def *entry) {
  ListWriter list = start_list(x->module, "noalias");
  const Block *body = body_of(entry);
  for (uint32_t i = 0; i < body->param_count; i++) {
    if (table_get(&x->noalias, body->params[i])) add_item(&list, attr_new_int(x->module, NULL, i));
  }
  return list.list;
}

Attr *describe_workgroup(Module *module, const uint32_t size[3], uint32_t subgroup_size) {
  Attr *list = attr_new(module, ATTR_LIST, "workgroup_size");
  for (int axis = 0; axis < 3; axis++) attr_append_int(module, &list->items, NULL, size[axis]);
  list->next = attr_new_int(module, "subgroup_size", subgroup_size);
  return list;
}

void describe_entry(Expander *x, const Def *entry, Attr **attrs) {
  attr_append(attrs, describe_predicates(x, attr_find(x->frame->def->root->attrs, "where")));
  attr_append(attrs, describe_assertions(x));
  attr_append(attrs, describe_noalias(x, entry));
}
