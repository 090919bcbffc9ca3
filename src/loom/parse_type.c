// parse_type.c: types, and the annotations that repeat them.
#include <string.h>

#include "loom/parser.h"

static Type accept_plain_type(Parser *p, Type last) {
  for (Type type = TYPE_I1; type <= last; type++) {
    if (accept(p, type_name(type))) return type;
  }
  return TYPE_NONE;
}

static Dim parse_dim(Parser *p) {
  Dim dim = {0};
  if (accept(p, "[")) {
    dim.value = parse_value(p);
    expect(p, "]");
    return dim;
  }
  const Attr *extent = parse_attr_piece(p, PIECE_INT);
  if (extent->integer < 0) fail(p, extent->span, "TYPE/SHAPE", "an extent cannot be negative");
  dim.extent = extent->integer;
  return dim;
}

// From `<` to the element type.
static void parse_shape(Parser *p, TypeInfo *info, Dim dims[MAX_RANK]) {
  p->in_dimensions = true;
  expect(p, "<");
  while (at_kind(p, TOKEN_INTEGER) || at(p, "[")) {
    if (info->rank == MAX_RANK) {
      fail(p, span_of(p, p->token.text), "TYPE/SHAPE", "a type has at most %d axes", MAX_RANK);
      break;
    }
    dims[info->rank++] = parse_dim(p);
    expect(p, "x");
  }
  p->in_dimensions = false;
  if (info->kind == TYPE_VECTOR && !info->rank) fail_expecting(p, "a number of lanes");
  info->element = accept_plain_type(p, TYPE_F64);
  if (!info->element) fail_expecting(p, "an extent, or an element type such as f32");
}

static void parse_layout(Parser *p, TypeInfo *info) {
  const Attr *layout = parse_attr_piece(p, at_kind(p, TOKEN_VALUE) ? PIECE_VALUE : PIECE_ENCODING);
  if (!layout->text || strcmp(layout->text, "encoding.layout.dense") != 0) info->attrs = layout;
}

static void parse_alignment(Parser *p, TypeInfo *info) {
  expect(p, "align");
  expect(p, "(");
  const Attr *number = parse_attr_piece(p, PIECE_INT);
  expect(p, ")");
  int64_t bytes = number->integer;
  uint32_t natural = (type_bits(info->element) + 7) / 8;
  if (bytes < 1 || bytes > natural || (bytes & (bytes - 1))) {
    complain(p, number->span, "TYPE/ALIGNMENT",
             "an alignment is a power of two, at most the element's size of %u", natural);
  } else if (bytes < natural) {
    info->alignment = (uint32_t)bytes;
  }
}

static void parse_attachments(Parser *p, TypeInfo *info) {
  if (info->kind == TYPE_VECTOR || !accept(p, ",")) return;
  if (info->kind != TYPE_VIEW || !at(p, "align")) {
    parse_layout(p, info);
    if (info->kind != TYPE_VIEW || !accept(p, ",")) return;
  }
  parse_alignment(p, info);
}

static Type finish(Parser *p, const TypeInfo *info) {
  return p->failed ? TYPE_NONE : type_intern(p->module, info);
}

static Type parse_shaped(Parser *p, TypeKind kind) {
  Dim dims[MAX_RANK];
  TypeInfo info = {.kind = kind, .dims = dims};
  parse_shape(p, &info, dims);
  parse_attachments(p, &info);
  expect(p, ">");
  return finish(p, &info);
}

// Reads `<word>`.
static Attr *parse_choice(Parser *p, const char *set) {
  expect(p, "<");
  if (find_word(set, p->token.text) < 0) fail_expecting(p, words_text(p, set));
  Attr *word = parse_attr_piece(p, PIECE_WORD);
  expect(p, ">");
  return word;
}

static Attr *parse_type_list(Parser *p, const char *open, const char *close) {
  Attr *list = new_attr(p, ATTR_LIST);
  AttrList items = {0};
  enter_nested(p);
  EACH_ITEM (i, p, open, close) {
    attrs_push(&items, new_attr(p, ATTR_TYPE));
    items.last->type = parse_type(p);
  }
  p->attr_depth--;
  list->items = items.first;
  return list;
}

// It has no name, and two lists as its attributes.
static Type parse_function_type(Parser *p) {
  Attr *params = parse_type_list(p, "(", ")");
  expect(p, "->");
  params->next = parse_type_list(p, "(", ")");
  return finish(p, &(TypeInfo){.kind = TYPE_OPAQUE, .attrs = params});
}

static Type parse_opaque(Parser *p) {
  Dim dim = {0};
  TypeInfo info = {.kind = TYPE_OPAQUE, .dims = &dim};
  Token name = take_token(p);
  info.name = token_name(p, name);
  if (slice_is(name.text, "group")) {
    info.attrs = parse_choice(p, "workgroup subgroup");
  } else if (slice_is(name.text, "pool") && accept(p, "<")) {
    dim = parse_dim(p);
    info.rank = 1;
    expect(p, ">");
  } else if (at(p, "<")) {
    info.attrs = parse_type_list(p, "<", ">")->items;
  }
  return finish(p, &info);
}

// A dotted name that starts a line is more likely the next op.
static bool at_opaque(Parser *p) {
  if (at(p, "pool") || at(p, "group")) return true;
  return at_kind(p, TOKEN_WORD) && memchr(p->token.text.at, '.', p->token.text.count) &&
         !(p->token.newlines && !at(p, "kernel.async.group") &&
           !at(p, "kernel.tensor.lds.descriptor") && starts_op(p, p->token));
}

Type parse_type(Parser *p) {
  Type plain = accept_plain_type(p, p->in_core ? TYPE_LABEL : TYPE_BUFFER);
  if (plain) return plain;
  for (TypeKind kind = TYPE_VECTOR; kind <= TYPE_TILE; kind++) {
    if (accept(p, type_kind_name(kind))) return parse_shaped(p, kind);
  }
  if (accept(p, "encoding")) {
    Name role = at(p, "<") ? parse_choice(p, "layout schema storage transform")->text : NULL;
    return finish(p, &(TypeInfo){.kind = TYPE_ENCODING, .name = role});
  }
  if (at(p, "(")) return parse_function_type(p);
  if (at_opaque(p)) return parse_opaque(p);
  fail_expecting(p, "a type");
  return TYPE_NONE;
}

// Whether a type rests on something that has been reported already.
static bool is_broken(const Parser *p, Type type) {
  const TypeInfo *info = type_info(p->module, type);
  for (uint32_t i = 0; i < info->rank; i++) {
    if (info->dims[i].value && !parsed_type(p, info->dims[i].value)) return true;
  }
  return !type || (layout_value(info) && !parsed_type(p, layout_value(info)));
}

void check_annotation(Parser *p, Value value, Type type, Span span) {
  ValueInfo info = p->def->values.at[value];
  if (info.type == type || is_broken(p, info.type) || is_broken(p, type) || p->failed) return;
  if (info.is_literal) return;
  complain(p, span, "TYPE/MISMATCH", "expected %s, but %%%s is %s", type_text(p, type), info.name,
           type_text(p, info.type));
  uint32_t found = table_get(&p->visible, (uintptr_t)info.name);
  if (!found) return;
  report_related(&p->module->log, p->bindings.at[found - 1].span, "%%%s is defined here",
                 info.name);
}

Type parse_annotation(Parser *p, Value value) {
  Token first = p->token;
  Type type = parse_type(p);
  check_annotation(p, value, type, span_from(p, first));
  return type;
}
