// parse_scope.c: what the names of values mean. Bindings form a stack, with a table of the top
// one for each name.
#include "loom/parser.h"

APART Type parsed_type(const Parser *p, Value value) { return type_of(p->def, value); }

Value new_value(Parser *p, Name name, Type type) {
  Value value = def_add_value(p->def, type);
  p->def->values.at[value].name = name;
  return value;
}

void bind(Parser *p, Name name, Value value, Span span) {
  Binding binding = {name, value, span, table_get(&p->visible, (uintptr_t)name), false};
  list_push(&p->arena, p->bindings, binding);
  table_set(&p->arena, &p->visible, (uintptr_t)name, p->bindings.count);
}

void unbind_from(Parser *p, uint32_t first) {
  while (p->bindings.count > first) {
    Binding binding = p->bindings.at[--p->bindings.count];
    table_set(&p->arena, &p->visible, (uintptr_t)binding.name, binding.shadowed);
  }
}

Value define(Parser *p, Value value, Span span) {
  ValueInfo info = p->def->values.at[value];
  uint32_t found = table_get(&p->visible, (uintptr_t)info.name);
  Binding *earlier = found > p->scope ? &p->bindings.at[found - 1] : NULL;
  if (earlier && earlier->is_forward) {
    earlier->is_forward = false;
    earlier->span = span;
    p->def->values.at[earlier->value] = info;
    return earlier->value;
  }
  if (earlier && !p->failed && parsed_type(p, earlier->value)) {
    complain(p, span, "NAME/DUPLICATE_VALUE", "%%%s is already defined in this region", info.name);
    report_related(&p->module->log, earlier->span, "it was first defined here");
  }
  bind(p, info.name, value, span);
  return value;
}

static void report_unknown(Parser *p, Name name, Span span) {
  complain(p, span, "NAME/UNKNOWN_VALUE", "%%%s is not defined here", name);
}

void check_forward_uses(Parser *p, uint32_t first) {
  p->allow_forward = false;
  for (uint32_t i = first; i < p->bindings.count; i++) {
    Binding *binding = &p->bindings.at[i];
    if (binding->is_forward) report_unknown(p, binding->name, binding->span);
    binding->is_forward = false;
  }
}

// An unknown name is bound to a value of no type, so that it is reported once.
Value parse_value(Parser *p) {
  Token token = expect_kind(p, TOKEN_VALUE, "a value, such as %x");
  if (p->failed) return 0;
  Name name = token_name(p, token);
  uint32_t found = table_get(&p->visible, (uintptr_t)name);
  if (found) return p->bindings.at[found - 1].value;
  if (token.newlines && at(p, "=")) {
    fail(p, span_of(p, (Slice){token.gap, 0}), "SYNTAX/EXPECTED",
         "expected a value, such as %%x, found the end of the line");
    return 0;
  }
  Value value = new_value(p, name, TYPE_NONE);
  bind(p, name, value, span_of(p, token.text));
  p->bindings.at[p->bindings.count - 1].is_forward = p->allow_forward;
  if (!p->allow_forward) report_unknown(p, name, span_of(p, token.text));
  return value;
}

Value parse_index(Parser *p) {
  if (!at_kind(p, TOKEN_INTEGER)) return parse_value(p);
  int64_t integer = parse_attr(p)->integer;
  Value value = def_add_value(p->def, TYPE_INDEX);
  ValueInfo *info = &p->def->values.at[value];
  info->is_literal = true;
  info->facts.min = info->facts.max = integer;
  return value;
}
