// parse_signature.c: parameters and results, whose types may name one another.
#include "loom/parser.h"

void open_scope(Parser *p) {
  Draft *draft = p->draft;
  if (draft->scope_is_open) return;
  draft->scope_is_open = true;
  draft->outer_scope = p->scope;
  p->scope = p->bindings.count;
}

void close_scope(Parser *p) {
  Draft *draft = p->draft;
  if (!draft->scope_is_open) return;
  draft->scope_is_open = false;
  unbind_from(p, p->scope);
  p->scope = draft->outer_scope;
}

static Value define_named(Parser *p, Token name, Type type) {
  return define(p, new_value(p, token_name(p, name), type), span_of(p, name.text));
}

APART void add_param(Parser *p, Token name, Type type) {
  open_scope(p);
  Value param = define_named(p, name, type);
  list_push(&p->scratch, p->draft->params, param);
}

// Adds the list `key` when its first item is worth keeping, filled up to `index` with defaults.
static AttrList start_sparse_list(Parser *p, const char *key, uint32_t index, const Attr *absent,
                                  Attr *item) {
  AttrList items = {0};
  while (index--) attrs_push(&items, attr_copy(p->module, absent));
  attrs_push(&items, item);
  Attr *list = new_attr(p, ATTR_LIST);
  list->items = items.first;
  add_attr(p, key, list);
  return items;
}

// Keeps a list with an item for each position, or no list while all are `absent`.
static void add_sparse(Parser *p, AttrList *items, const char *key, uint32_t index,
                       const Attr *absent, Attr *item) {
  if (items->first) {
    attrs_push(items, item ? item : attr_copy(p->module, absent));
  } else if (item) {
    *items = start_sparse_list(p, key, index, absent, item);
  }
}

void parse_params(Parser *p) {
  Op op = p->draft->inst.op;
  bool takes_dicts = p->region_depth == 0 && op != OP_KERNEL_DEF && op != OP_KERNEL_DECL &&
                     op != OP_COMMAND_DEF && op != OP_COMMAND_DECL && op_has(op, SYMBOL) &&
                     !p->in_core;
  open_scope(p);
  uint32_t first = p->bindings.count;
  AttrList dicts = {0};
  p->allow_forward = true;
  EACH_ITEM (i, p, "(", ")") {
    Token name = expect_kind(p, TOKEN_VALUE, "a parameter, such as %x: f32");
    expect(p, ":");
    add_param(p, name, parse_type(p));
    Attr *dict = takes_dicts && at(p, "{") ? parse_attr(p) : NULL;
    add_sparse(p, &dicts, "params", i, &(Attr){.kind = ATTR_DICT}, dict);
  }
  check_forward_uses(p, first);
}

// ---- Results ----

// Gives where the bindings start. A lone result has no other to name, and may shadow its extent.
static uint32_t bind_own_results(Parser *p) {
  uint32_t first = p->bindings.count;
  ValueList results = p->draft->results;
  for (uint32_t i = 0; results.count > 1 && i < results.count; i++) {
    bind(p, p->def->values.at[results.at[i]].name, results.at[i], p->draft->inst.span);
  }
  return first;
}

void parse_result_type(Parser *p) {
  uint32_t first = bind_own_results(p);
  add_result(p, parse_type(p));
  unbind_from(p, first);
}

typedef struct Ties {
  const ValueList *targets;
  Table positions;  // Name to position in `targets`, counted from 1
  AttrList items;
} Ties;

// Reads `%a as`, if it is next.
static void parse_tie(Parser *p, Ties *ties, uint32_t index) {
  Attr *tie = NULL;
  if (at_kind(p, TOKEN_VALUE) && is_followed_by(p->token, "as")) {
    for (uint32_t i = ties->positions.count ? 0 : ties->targets->count; i > 0; i--) {
      Name name = p->def->values.at[ties->targets->at[i - 1]].name;
      table_set(&p->scratch, &ties->positions, (uintptr_t)name, i);
    }
    tie = new_attr(p, ATTR_INT);
    Name name = token_name(p, take_token(p));
    tie->integer = (int64_t)table_get(&ties->positions, (uintptr_t)name) - 1;
    if (tie->integer < 0) {
      complain(p, tie->span, "NAME/UNKNOWN_VALUE", "%%%s is no argument to tie a result to", name);
    }
    advance(p);
  }
  add_sparse(p, &ties->items, "tied", index, &(Attr){.kind = ATTR_INT, .integer = -1}, tie);
}

void parse_result_types(Parser *p) {
  if (at(p, ")")) return;
  Ties ties = {.targets = &p->draft->operands};
  uint32_t first = bind_own_results(p);
  uint32_t index = 0;
  do {
    if (!p->in_core) parse_tie(p, &ties, index++);
    add_result(p, parse_type(p));
  } while (accept(p, ","));
  unbind_from(p, first);
}

static void add_root_result(Parser *p, Value value) {
  list_push(&p->scratch, p->draft->results, value);
  p->draft->typed_results++;
}

void parse_signature_result(Parser *p) {
  open_scope(p);
  if (!at_kind(p, TOKEN_VALUE)) {
    add_root_result(p, new_value(p, NULL, parse_type(p)));
    return;
  }
  Token name = take_token(p);
  expect(p, ":");
  add_root_result(p, define_named(p, name, parse_type(p)));
}

void parse_signature_results(Parser *p) {
  if (at(p, ")")) return;
  Ties ties = {.targets = &p->draft->params};
  uint32_t first = p->bindings.count;
  uint32_t index = 0;
  p->draft->signature_end = first + 1;
  p->allow_forward = true;
  do {
    parse_tie(p, &ties, index++);
    if (ties.items.last && ties.items.last->integer >= 0 && at_kind(p, TOKEN_VALUE)) {
      fail_expecting(p, "a type");
    }
    parse_signature_result(p);
  } while (accept(p, ","));
  check_forward_uses(p, first);
}

// The type that `value` must have for `shaped` to name it, or none if it does not.
static Type role_in(Parser *p, Type shaped, Value value) {
  const TypeInfo *info = type_info(p->module, shaped);
  for (uint32_t i = 0; i < info->rank; i++) {
    if (info->dims[i].value == value) return TYPE_INDEX;
  }
  if (layout_value(info) != value) return TYPE_NONE;
  Name role = p->draft->inst.op == OP_VIEW_SUBVIEW ? module_name(p->module, "layout") : NULL;
  return type_intern(p->module, &(TypeInfo){.kind = TYPE_ENCODING, .name = role});
}

void parse_declared_type(Parser *p) {
  open_scope(p);
  uint32_t first = p->bindings.count;
  p->allow_forward = true;
  Type type = parse_type(p);
  add_root_result(p, new_value(p, NULL, type));
  for (uint32_t i = first; i < p->bindings.count; i++) {
    Binding binding = p->bindings.at[i];
    Type role = role_in(p, type, binding.value);
    if (role) add_root_result(p, define(p, new_value(p, binding.name, role), binding.span));
  }
  check_forward_uses(p, first);
}

void infer_extent_results(Parser *p) {
  Draft *draft = p->draft;
  while (draft->typed_results < draft->results.count) {
    Type shaped = parsed_type(p, draft->results.at[0]);
    Type role = role_in(p, shaped, draft->results.at[draft->typed_results]);
    if (!role) return;
    add_result(p, role);
  }
}
