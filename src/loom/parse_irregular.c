// parse_irregular.c: the pieces of formats that serve one op or a few.
#include <string.h>

#include "loom/parser.h"

static void add_list(Parser *p, const char *key, AttrList items, Token first) {
  Attr *list = new_attr(p, ATTR_LIST);
  list->items = items.first;
  list->span = span_from(p, first);
  add_attr(p, key, list);
}

// ---- The core ----

static void parse_generic_words(Parser *p) {
  const char *kinds = generic_kinds(p->draft->inst.op);
  parse_form(p, kinds ? format_string(&p->scratch, "<KIND:%s{, FLAGS}>", kinds) : "{<FLAGS>}");
}

// Takes an integer out of the op's dictionary.
static int64_t take_field(Parser *p, const char *key) {
  AttrList *attrs = &p->draft->attrs;
  Attr *first = attrs->first;
  if (!first || first->kind != ATTR_INT || strcmp(first->key, key) != 0) return 0;
  *attrs = first->next ? (AttrList){first->next, attrs->last} : (AttrList){0};
  return first->integer;
}

static void parse_generic(Parser *p) {
  Inst *inst = &p->draft->inst;
  parse_generic_words(p);
  parse_form(p, "{%a*}DICT{->($=*)}");
  if (!generic_kinds(inst->op)) inst->kind = (uint32_t)take_field(p, "kind");
  inst->immediate = take_field(p, "immediate");
  while (at(p, "(")) parse_form(p, "PARAMS REGION");
}

// ---- Loops ----

static void carry(Parser *p, Token name, Value initial) {
  list_push(&p->scratch, p->draft->carried, (Carried){name, initial});
}

// The lower bound, which is read next, gives the counter its type.
static void parse_counter(Parser *p) {
  carry(p, expect_kind(p, TOKEN_VALUE, "a counter, such as %i"), 0);
}

// Each binding has its type, or all the types follow the last.
static void parse_bindings(Parser *p) {
  Draft *draft = p->draft;
  uint32_t typed = draft->carried.count;
  if (typed) draft->carried.at[0].initial = draft->operands.at[0];
  if (!at(p, "(")) return;
  EACH_ITEM (i, p, "(", ")") {
    if (at_kind(p, TOKEN_VALUE) || typed == draft->carried.count) {
      Token name = expect_kind(p, TOKEN_VALUE, "a binding, such as %a = %x : f32");
      expect(p, "=");
      Value initial = parse_value(p);
      add_operand(p, initial);
      carry(p, name, initial);
      if (!accept(p, ":")) continue;
    }
    parse_annotation(p, draft->carried.at[typed++].initial);
  }
  if (typed == draft->carried.count) return;
  fail(p, span_of(p, draft->carried.at[typed].name.text), "SYNTAX/TYPE_COUNT",
       "this binding lacks its type, as in %%a = %%x : f32");
}

static void parse_unroll(Parser *p) {
  if (!accept(p, "unroll")) return;
  if (!accept(p, "(")) {
    p->draft->inst.immediate = UNROLL_FULLY;
    return;
  }
  if (p->in_core) {
    p->draft->inst.immediate = parse_attr_piece(p, PIECE_INT)->integer;
  } else {
    add_attr(p, "unroll", parse_attr_piece(p, PIECE_VALUE));
  }
  expect(p, ")");
}

// ---- Choices ----

static void parse_else(Parser *p) {
  if (accept(p, "else")) {
    parse_region(p);
    return;
  }
  if (p->draft->typed_results) {
    complain(p, span_of(p, p->draft->name.text), "STRUCTURE/MISSING_ELSE",
             "an scf.if with results needs an else region");
  }
  add_empty_region(p, OP_YIELD);
}

static void parse_cases(Parser *p) {
  Token first = p->token;
  AttrList keys = {0};
  expect(p, "{");
  while (accept(p, "case")) {
    attrs_push(&keys, parse_attr_piece(p, PIECE_INT));
    parse_region(p);
  }
  if (!accept(p, "default")) fail_expecting(p, "'case' or 'default'");
  parse_region(p);
  expect(p, "}");
  add_list(p, "keys", keys, first);
}

static void parse_row(Parser *p) {
  Draft *draft = p->draft;
  Token first = p->token;
  uint32_t start = draft->operands.count;
  EACH_ITEM (i, p, "(", ")") add_operand(p, parse_value(p));
  if (draft->operands.count - start == draft->results.count && draft->results.count) return;
  fail(p, span_from(p, first), "SYNTAX/RESULT_COUNT",
       "a row needs a value for each named result: expected %u, found %u", draft->results.count,
       draft->operands.count - start);
}

static void parse_rows(Parser *p) {
  Draft *draft = p->draft;
  Token first = p->token;
  AttrList keys = {0};
  EACH_ITEM (i, p, "{", "}") {
    attrs_push(&keys, parse_attr_piece(p, PIECE_INT));
    expect(p, "=");
    parse_row(p);
  }
  add_list(p, "keys", keys, first);
  expect(p, "default");
  parse_row(p);
  for (uint32_t column = 0; column < draft->results.count && !p->failed; column++) {
    expect(p, column ? "," : ":");
    first = p->token;
    Type type = parse_type(p);
    for (uint32_t i = 1 + column; i < draft->operands.count; i += draft->results.count) {
      check_annotation(p, draft->operands.at[i], type, span_from(p, first));
    }
    add_result(p, type);
  }
}

// ---- Branches ----

static void parse_target(Parser *p) {
  AttrList *targets = &p->draft->targets;
  Token first = p->token;
  attrs_push(targets, parse_label_use(p));
  if (targets->first == targets->last) add_list(p, "targets", *targets, first);
}

static void parse_targets(Parser *p) {
  if (at(p, "]")) return;
  do {
    parse_target(p);
  } while (accept(p, ","));
}

static void parse_arguments(Parser *p) {
  if (at(p, ")")) return;
  do {
    parse_form(p, "%a:$a");
  } while (accept(p, ","));
}

// ---- Others ----

static void parse_ranges(Parser *p) {
  Draft *draft = p->draft;
  Token first = p->token;
  AttrList alignments = {0};
  EACH_ITEM (i, p, "[", "]") {
    parse_form(p, "align(");
    attrs_push(&alignments, parse_attr_piece(p, PIECE_INT));
    parse_form(p, ")%n");
  }
  add_list(p, "align", alignments, first);
  expect(p, ":");
  first = p->token;
  Type type = parse_type(p);
  add_result(p, type);
  for (uint32_t i = 0; i < draft->operands.count; i++) {
    check_annotation(p, draft->operands.at[i], type, span_from(p, first));
    add_result(p, type);
  }
}

static void parse_outcomes(Parser *p) {
  if (at(p, "(")) {
    parse_form(p, "()");
    return;
  }
  Token first = p->token;
  parse_form(p, "[actual PARAMS,");
  uint32_t count = p->draft->params.count;
  parse_form(p, "expected PARAMS]");
  if (p->draft->params.count == 2 * count) return;
  fail(p, span_from(p, first), "SYNTAX/RESULT_COUNT",
       "there must be as many expected as actual results");
}

void parse_irregular(Parser *p, Piece piece) {
  switch (piece.kind) {
    case PIECE_GENERIC: parse_generic(p); break;
    case PIECE_COUNTER: parse_counter(p); break;
    case PIECE_BINDINGS: parse_bindings(p); break;
    case PIECE_UNROLL: parse_unroll(p); break;
    case PIECE_ELSE: parse_else(p); break;
    case PIECE_CASES: parse_cases(p); break;
    case PIECE_ROWS: parse_rows(p); break;
    case PIECE_LABEL: parse_target(p); break;
    case PIECE_LABELS: parse_targets(p); break;
    case PIECE_ARGUMENTS: parse_arguments(p); break;
    case PIECE_RANGES: parse_ranges(p); break;
    default: parse_outcomes(p); break;
  }
}
