// parse_attr.c: attributes, encodings and predicates.
#include <string.h>

#include "base/sort.h"
#include "base/unicode.h"
#include "loom/parser.h"
#include "loom/predicate.h"

// An alias is limited once the aliases in it are expanded, which could double it at each step.
enum { MAX_ATTR_DEPTH = 32, MAX_ALIAS_ATTRS = 256 };

typedef Attr *ParseAttr(Parser *p);

APART void attrs_push(AttrList *list, Attr *attr) {
  *(list->last ? &list->last->next : &list->first) = attr;
  list->last = attr;
}

Attr *new_attr(Parser *p, AttrKind kind) {
  Attr *attr = attr_new(p->module, kind, NULL);
  attr->span = span_of(p, p->token.text);
  return attr;
}

APART static Attr *end_attr(Parser *p, Attr *attr) {
  uint32_t end = span_at_end(p).end;
  if (end > attr->span.end) attr->span.end = end;
  return attr;
}

void enter_nested(Parser *p) {
  if (++p->attr_depth <= MAX_ATTR_DEPTH) return;
  fail(p, span_of(p, p->token.text), "LIMIT/NESTING", "attributes and types nest at most %d deep",
       MAX_ATTR_DEPTH);
}

// ---- Leaves ----

static Attr *parse_named(Parser *p, AttrKind kind, TokenKind token, const char *what) {
  Attr *attr = new_attr(p, kind);
  attr->text = token_name(p, expect_kind(p, token, what));
  return attr;
}

static Attr *parse_word(Parser *p) { return parse_named(p, ATTR_WORD, TOKEN_WORD, "a word"); }

static Attr *parse_symbol(Parser *p) {
  return parse_named(p, ATTR_SYMBOL, TOKEN_SYMBOL, "a symbol, such as @name");
}

// NULL if no number is next.
static Attr *accept_number(Parser *p) {
  Attr number = {.span = span_of(p, p->token.text)};
  bool too_large = false;
  if (p->failed || !read_number(p->token, &number, &too_large)) return NULL;
  if (too_large) fail(p, number.span, "SYNTAX/NUMBER", "this integer does not fit in 64 bits");
  advance(p);
  return attr_copy(p->module, &number);
}

static Attr *parse_number(Parser *p) {
  Attr *number = accept_number(p);
  if (!number) fail_expecting(p, "a number");
  return number ? number : new_attr(p, ATTR_INT);
}

static Attr *parse_int(Parser *p) {
  if (!at_kind(p, TOKEN_INTEGER)) fail_expecting(p, "an integer");
  return parse_number(p);
}

static const char *string_fault(const char *at) {
  if (*at != '\\') return "a control character in a string must be escaped";
  return at[1] == 'u' ? "\\u takes four hexadecimal digits, and surrogates come in pairs"
                      : "this is not an escape of JSON, such as \\n or \\u00e9";
}

static Attr *parse_string(Parser *p) {
  Attr *attr = new_attr(p, ATTR_STRING);
  Token token = expect_kind(p, TOKEN_STRING, "a string");
  Text text = {.arena = &p->module->arena};
  const char *end = token.text.at;
  const char *fault = p->failed || read_quoted(&end, &text) ? NULL : end;
  if (fault == token_end(token)) {
    fail(p, attr->span, "SYNTAX/STRING", "this string is not closed on its line");
  } else if (fault) {
    fail(p, span_of(p, (Slice){fault, 1}), "SYNTAX/STRING", "%s", string_fault(fault));
  }
  attr->length = text.count;
  attr->text = text_string(&text);
  return attr;
}

static void decode_hex(Parser *p, Attr *string) {
  char *bytes = arena_array(&p->module->arena, char, string->length / 2 + 1);
  for (uint32_t i = 0; i < string->length; i += 2) {
    int high = hex_digit(string->text[i]);
    int low = hex_digit(string->text[i + 1]);
    if (high < 0 || low < 0) {
      fail(p, string->span, "SYNTAX/STRING", "bytes takes pairs of hexadecimal digits");
      break;
    }
    bytes[i / 2] = (char)(high * 16 + low);
  }
  string->text = bytes;
  string->length /= 2;
}

static bool at_bytes(const Parser *p) { return at(p, "bytes") || at(p, "utf8"); }

static Attr *parse_bytes(Parser *p) {
  bool is_hex = at(p, "bytes");
  if (!at_bytes(p)) fail_expecting(p, "bytes(\"..\") or utf8(\"..\")");
  Attr *attr = parse_named(p, ATTR_CALL, TOKEN_WORD, "");
  expect(p, "(");
  attr->items = parse_string(p);
  if (is_hex) decode_hex(p, attr->items);
  expect(p, ")");
  return end_attr(p, attr);
}

static Attr *parse_value_attr(Parser *p) {
  Attr *attr = new_attr(p, ATTR_VALUE);
  attr->value = parse_value(p);
  return attr;
}

static Attr *parse_typed_value(Parser *p) {
  Attr *attr = parse_value_attr(p);
  expect(p, ":");
  parse_annotation(p, attr->value);
  return attr;
}

// ---- Lists and dictionaries ----

static Attr *parse_items(Parser *p, ParseAttr *parse_item) {
  Attr *list = new_attr(p, ATTR_LIST);
  AttrList items = {0};
  EACH_ITEM (i, p, "[", "]") attrs_push(&items, parse_item(p));
  list->items = items.first;
  return end_attr(p, list);
}

static Attr *parse_list(Parser *p) { return parse_items(p, parse_attr); }
static Attr *parse_ints(Parser *p) { return parse_items(p, parse_int); }
static Attr *parse_numbers(Parser *p) { return parse_items(p, parse_number); }

static Attr *parse_values(Parser *p) {
  Attr *list = new_attr(p, ATTR_LIST);
  AttrList items = {0};
  do {
    attrs_push(&items, parse_value_attr(p));
  } while (accept(p, ","));
  list->items = items.first;
  return end_attr(p, list);
}

static Attr *parse_entry(Parser *p, ParseAttr *parse_item) {
  Token key = expect_kind(p, TOKEN_WORD, "a key");
  expect(p, "=");
  Attr *entry = parse_item(p);
  entry->key = token_name(p, key);
  entry->span = span_from(p, key);
  return entry;
}

static int compare_entries(const void *left, const void *right) {
  const Attr *a = *(const Attr *const *)left;
  const Attr *b = *(const Attr *const *)right;
  return strcmp(a->key, b->key);
}

// In source, entries are held sorted. The core keeps the order that a pass gave them.
static Attr *parse_entries(Parser *p, ParseAttr *parse_item) {
  LIST(Attr *) entries = {0};
  AttrList list = {0};
  do {
    Attr *entry = parse_entry(p, parse_item);
    list_push(&p->scratch, entries, entry);
    if (p->in_core) attrs_push(&list, entry);
  } while (accept(p, ","));
  list_sort(&p->scratch, entries, compare_entries);
  for (uint32_t i = 0; i < entries.count; i++) {
    Attr *entry = entries.at[i];
    if (i && entry->key == entries.at[i - 1]->key) {
      complain(p, entry->span, "NAME/DUPLICATE_KEY", "'%s' is given twice", entry->key);
    }
    if (!p->in_core) attrs_push(&list, entry);
  }
  return list.first;
}

static Attr *parse_braced(Parser *p, ParseAttr *parse_item) {
  Attr *dict = new_attr(p, ATTR_DICT);
  expect(p, "{");
  if (!at(p, "}")) dict->items = parse_entries(p, parse_item);
  expect(p, "}");
  return end_attr(p, dict);
}

static Attr *parse_dict(Parser *p) { return parse_braced(p, parse_attr); }
static Attr *parse_value_dict(Parser *p) { return parse_braced(p, parse_typed_value); }

static Attr *parse_pairs(Parser *p) {
  Attr *dict = new_attr(p, ATTR_DICT);
  if (!at(p, ">")) dict->items = parse_entries(p, parse_attr);
  return end_attr(p, dict);
}

// ---- Encodings ----

// The first may lack a key.
static Attr *parse_encoding_params(Parser *p) {
  if (at(p, ">")) return NULL;
  if (is_followed_by(p->token, "=")) return parse_entries(p, parse_attr);
  Attr *first = parse_attr(p);
  if (accept(p, ",")) first->next = parse_entries(p, parse_attr);
  return first;
}

static Attr *parse_encoding(Parser *p) {
  Attr *attr = parse_named(p, ATTR_ENCODING, TOKEN_HASH, "an encoding, such as #ggml.q8_0");
  uint32_t alias = table_get(&p->alias_names, (uintptr_t)attr->text);
  if (alias) {
    attr->text = p->aliases.at[alias - 1]->text;
    attr->items = p->aliases.at[alias - 1]->items;
    return attr;
  }
  if (accept(p, "<")) {
    attr->items = parse_encoding_params(p);
    expect(p, ">");
  }
  renew_encoding(p, attr);
  return end_attr(p, attr);
}

// What is left of `budget` after counting the attributes, or 0.
static uint32_t spend_on(const Attr *list, uint32_t budget) {
  for (; list && budget; list = list->next) budget = spend_on(list->items, budget - 1);
  return budget;
}

void define_alias(Parser *p, Token name, const Attr *spec) {
  Attr probe = {.text = token_name(p, name)};
  Name alias = probe.text;
  Span span = span_of(p, name.text);
  renew_encoding(p, &probe);
  if (table_get(&p->alias_names, (uintptr_t)alias)) {
    complain(p, span, "NAME/DUPLICATE_ALIAS", "#%s is already an alias", alias);
  } else if (strchr(probe.text, '.') || alias == spec->text) {
    complain(p, span, "NAME/DUPLICATE_ALIAS", "#%s is the name of a family of encodings", alias);
  } else if (!spend_on(spec->items, MAX_ALIAS_ATTRS + 1)) {
    complain(p, span, "LIMIT/ALIAS_SIZE", "an alias may stand for at most %d attributes",
             MAX_ALIAS_ATTRS);
  } else {
    list_push(&p->arena, p->aliases, spec);
    table_set(&p->arena, &p->alias_names, (uintptr_t)alias, p->aliases.count);
  }
}

// ---- Predicates ----

static Attr *parse_predicate(Parser *p) {
  Attr *call = parse_named(p, ATTR_CALL, TOKEN_WORD, "a predicate, such as range(%n, 1, 64)");
  renew_predicate(p, call);
  Relation relation = relation_of(call);
  uint32_t arity = relation == RELATION_UNKNOWN ? 0 : relation_arity(relation);
  if (!arity) complain(p, call->span, "NAME/UNKNOWN_PREDICATE", "'%s' is no predicate", call->text);
  AttrList arguments = {0};
  EACH_ITEM (i, p, "(", ")") {
    attrs_push(&arguments, at_kind(p, TOKEN_INTEGER) ? parse_int(p) : parse_value_attr(p));
  }
  call->items = arguments.first;
  end_attr(p, call);
  if (arity && attr_count(call->items) != arity) {
    complain(p, call->span, "SYNTAX/ARGUMENT_COUNT", "%s takes %u argument%s, but has %u",
             call->text, arity, arity == 1 ? "" : "s", attr_count(call->items));
  }
  return call;
}

static Attr *parse_predicates(Parser *p) { return parse_items(p, parse_predicate); }

// ---- Any attribute ----

static Attr *parse_by_first_token(Parser *p) {
  Attr *number = accept_number(p);
  if (number) return number;
  if (at(p, "[")) return parse_list(p);
  if (at(p, "{")) return parse_dict(p);
  if (at_kind(p, TOKEN_STRING)) return parse_string(p);
  if (at_kind(p, TOKEN_SYMBOL)) return parse_symbol(p);
  if (at_kind(p, TOKEN_HASH)) return parse_encoding(p);
  if (at_bytes(p) && is_followed_by(p->token, "(")) return parse_bytes(p);
  return parse_named(p, ATTR_WORD, TOKEN_WORD, "an attribute, such as a number, word or string");
}

Attr *parse_attr(Parser *p) {
  enter_nested(p);
  Attr *attr = parse_by_first_token(p);
  p->attr_depth--;
  return attr;
}

Attr *parse_attr_piece(Parser *p, PieceKind kind) {
  static ParseAttr *const parsers[] = {
      [PIECE_INT] = parse_int,
      [PIECE_STRING] = parse_string,
      [PIECE_WORD] = parse_word,
      [PIECE_SYMBOL] = parse_symbol,
      [PIECE_ENCODING] = parse_encoding,
      [PIECE_VALUE] = parse_value_attr,
      [PIECE_NUMBER] = parse_number,
      [PIECE_ATTR] = parse_attr,
      [PIECE_LIST] = parse_list,
      [PIECE_INTS] = parse_ints,
      [PIECE_NUMBERS] = parse_numbers,
      [PIECE_VALUES] = parse_values,
      [PIECE_BYTES] = parse_bytes,
      [PIECE_PREDICATES] = parse_predicates,
      [PIECE_DICT] = parse_dict,
      [PIECE_PAIRS] = parse_pairs,
      [PIECE_VALUE_DICT] = parse_value_dict,
  };
  return parsers[kind](p);
}
