// parse_form.c: parsing what follows an op's name, as its format in forms.def directs.

#include <string.h>

#include "ir/facts.h"
#include "loom/parser.h"

// Longer than any word of a format.
enum { MAX_PIECE_TEXT = 24 };

typedef struct PieceText {
  char at[MAX_PIECE_TEXT];
} PieceText;

static PieceText text_of(Piece piece) {
  PieceText text = {{0}};
  memcpy(text.at, piece.text.at, piece.text.count);
  return text;
}

void add_attr(Parser *p, const char *key, Attr *attr) {
  attr->key = module_name(p->module, key);
  attrs_push(&p->draft->attrs, attr);
}

void add_operand(Parser *p, Value value) { list_push(&p->scratch, p->draft->operands, value); }

// The value was made when its name was read, before its type was known.
void add_result(Parser *p, Type type) {
  Draft *draft = p->draft;
  uint32_t index = draft->typed_results++;
  if (index >= draft->results.count) return;
  ValueInfo *info = &p->def->values.at[draft->results.at[index]];
  info->type = type;
  info->facts = facts_unknown(type_element(p->module, type));
}

// ---- Operands and their types ----

static bool has_operand_list(const char *format) {
  for (; (format = strchr(format, '%')) != NULL; format++) {
    if (format[2] == '*') return true;
  }
  return false;
}

static void parse_operands(Parser *p, Piece piece, const char *rest) {
  Draft *draft = p->draft;
  Group *group = group_of(&draft->groups, piece.text.at[0]);
  *group = (Group){.first = draft->operands.count, .is_list = piece.is_list};
  bool is_empty = (*rest == ')' && at(p, ")")) || (*rest == ']' && at(p, "]"));
  if (piece.is_list && is_empty) return;
  do {
    add_operand(p, piece.has_indices ? parse_index(p) : parse_value(p));
    group->count++;
  } while (piece.is_list && accept(p, ","));
  if (piece.is_list && has_operand_list(rest)) draft->inst.immediate = group->count;
}

static void fail_type_count(Parser *p, uint32_t count) {
  fail(p, span_at_end(p), "SYNTAX/TYPE_COUNT", "expected %u type%s, one for each operand", count,
       count == 1 ? "" : "s");
}

static void parse_list_types(Parser *p, Piece piece, Group group, const char *rest) {
  for (uint32_t i = 0; i < group.count && !p->failed; i++) {
    if (i ? !accept(p, ",") : at(p, ")") || at(p, "]")) fail_type_count(p, group.count);
    Type type = parse_annotation(p, p->draft->operands.at[group.first + i]);
    if (piece.is_result) add_result(p, type);
  }
  bool has_more = group.count ? at(p, ",") && *rest != '{' : !at(p, ")") && !at(p, "]");
  if (has_more) fail_type_count(p, group.count);
}

static void parse_operand_type(Parser *p, Piece piece, const char *rest) {
  Draft *draft = p->draft;
  Group group = *group_of(&draft->groups, piece.text.at[0]);
  if (group.is_list || !group.count) {
    parse_list_types(p, piece, group, rest);
    return;
  }
  Token first = p->token;
  Type type = parse_type(p);
  for (uint32_t i = 0; i < piece.text.count; i++) {
    Value operand = draft->operands.at[group_of(&draft->groups, piece.text.at[i])->first];
    check_annotation(p, operand, type, span_from(p, first));
  }
  if (piece.is_result) add_result(p, type);
}

static void parse_type_piece(Parser *p, Piece piece, const char *rest) {
  if (piece.text.count) {
    parse_operand_type(p, piece, rest);
  } else if (piece.is_list) {
    parse_result_types(p);
  } else {
    parse_result_type(p);
  }
}

static Type first_result_type(const Parser *p) {
  return p->draft->results.count ? parsed_type(p, p->draft->results.at[0]) : TYPE_NONE;
}

static void add_implied_result(Parser *p, Piece piece) {
  Type type = TYPE_F64;
  while (type && !slice_is(piece.text, type_name(type))) type--;
  add_result(p, piece.is_result ? first_result_type(p) : type);
}

static void parse_mask(Parser *p) {
  if (p->draft->name.text.at[0] == 's') {
    add_result(p, TYPE_I1);
    return;
  }
  expect(p, "->");
  parse_result_type(p);
}

// ---- Words ----

static void parse_kind(Parser *p, Slice set_name) {
  p->draft->kind_word = p->token;
  if (at_kind(p, TOKEN_WORD) && kind_from_word(set_name, p->token.text, &p->draft->inst.kind)) {
    advance(p);
  } else {
    fail_expecting(p, words_text(p, word_set(set_name)));
  }
}

static void parse_flags(Parser *p, Slice set_name) {
  do {
    Token word = expect_kind(p, TOKEN_WORD, "a flag");
    uint32_t flag = flag_from_word(word.text);
    p->draft->inst.flags |= flag;
    if (p->in_core ? flag != 0 : find_word(word_set(set_name), word.text) >= 0) continue;
    complain(p, span_of(p, word.text), "SYNTAX/FLAG", "%.*s has no flag '%.*s'%s%s",
             SLICE_ARGUMENTS(p->draft->name.text), SLICE_ARGUMENTS(word.text),
             p->in_core ? "" : "; it takes ", words_text(p, word_set(set_name)));
  } while (accept(p, "|"));
}

static void parse_modifiers(Parser *p, Slice set_name) {
  const char *set = word_set(set_name);
  bool is_taken = false;
  for (Slice word; at_kind(p, TOKEN_WORD) && next_word(&set, &word);) {
    PieceText key = text_of((Piece){.text = word});
    if (!is_taken && at(p, key.at)) {
      Attr *attr = new_attr(p, ATTR_BOOL);
      attr->integer = is_taken = true;
      add_attr(p, key.at, attr);
      advance(p);
    }
    if (word.at[word.count] != '|') is_taken = false;
  }
}

// ---- Attributes ----

static void parse_entries(Parser *p) {
  if (!at(p, "{")) return;
  Attr *next = NULL;
  for (Attr *entry = parse_attr(p)->items; entry; entry = next) {
    next = entry->next;
    entry->next = NULL;
    renew_entry(p, entry);
    if (format_has_key(p->draft->format, entry->key)) {
      complain(p, entry->span, "SYNTAX/KEY", "'%s' cannot be given in the dictionary", entry->key);
    }
    attrs_push(&p->draft->attrs, entry);
  }
}

static void parse_keyed_attr(Parser *p, Piece piece) {
  bool is_old_family = p->draft->is_old && slice_is(piece.text, "family");
  Attr *attr = parse_attr_piece(p, is_old_family ? PIECE_WORD : piece.kind);
  if (is_old_family) attr->kind = ATTR_SYMBOL;
  add_attr(p, text_of(piece).at, attr);
}

static void parse_literal(Parser *p) {
  Draft *draft = p->draft;
  draft->literal_is_bits = at(p, "nan") && is_followed_by(p->token, "(");
  if (!draft->literal_is_bits) {
    draft->literal = parse_attr_piece(p, PIECE_NUMBER);
    if (!p->in_core) add_attr(p, "value", draft->literal);
    return;
  }
  advance(p);
  advance(p);
  draft->literal = parse_attr_piece(p, PIECE_INT);
  expect(p, ")");
}

// ---- The walk ----

static bool starts_optional(Parser *p, const char *format) {
  Piece data = first_data(format);
  if (data.kind == PIECE_TYPE && data.text.count &&
      group_of(&p->draft->groups, data.text.at[0])->count) {
    return true;
  }
  Piece piece = next_piece(&format);
  if (piece.kind == PIECE_SPACE) piece = next_piece(&format);
  switch (piece.kind) {
    case PIECE_TEXT: return at(p, text_of(piece).at);
    case PIECE_OPERAND: return at_kind(p, TOKEN_VALUE) && !starts_op(p, p->token);
    case PIECE_NAME: return at_kind(p, TOKEN_SYMBOL);
    case PIECE_STRING: return at_kind(p, TOKEN_STRING);
    case PIECE_PARAMS: return at(p, "(");
    default: return at(p, "{");
  }
}

static void parse_piece(Parser *p, Piece piece, const char *rest) {
  switch (piece.kind) {
    case PIECE_SPACE: break;
    case PIECE_TEXT: expect(p, text_of(piece).at); break;
    case PIECE_OPERAND: parse_operands(p, piece, rest); break;
    case PIECE_TYPE: parse_type_piece(p, piece, rest); break;
    case PIECE_IMPLIED: add_implied_result(p, piece); break;
    case PIECE_MASK: parse_mask(p); break;
    case PIECE_EXTENTS: infer_extent_results(p); break;
    case PIECE_KIND: parse_kind(p, piece.text); break;
    case PIECE_FLAGS: parse_flags(p, piece.text); break;
    case PIECE_MODIFIERS: parse_modifiers(p, piece.text); break;
    case PIECE_ENTRIES: parse_entries(p); break;
    case PIECE_LITERAL: parse_literal(p); break;
    case PIECE_NAME: p->def->name = parse_attr_piece(p, PIECE_SYMBOL)->text; break;
    case PIECE_PARAMS: parse_params(p); break;
    case PIECE_RESULT: parse_signature_result(p); break;
    case PIECE_RESULTS: parse_signature_results(p); break;
    case PIECE_DECLARED: parse_declared_type(p); break;
    case PIECE_REGION: parse_region(p); break;
    case PIECE_HEAD: add_head_region(p); break;
    case PIECE_NO_BODY: add_empty_region(p, OP_NONE); break;
    default: (piece_is_attr(piece) ? parse_keyed_attr : parse_irregular)(p, piece); break;
  }
}

// The end of an optional part that was taken needs no action.
void parse_form(Parser *p, const char *format) {
  while (*format && !p->failed) {
    Piece piece = next_piece(&format);
    if (piece.kind == PIECE_OPTIONAL) {
      if (!starts_optional(p, format)) format = skip_optional(format);
    } else if (piece.kind != PIECE_END) {
      parse_piece(p, piece, format);
    }
  }
}
