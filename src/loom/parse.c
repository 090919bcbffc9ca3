// parse.c: a file as a list of ops: finding each op, making its Inst, and resuming after an error.
#include <string.h>

#include "loom/parser.h"

// ---- Op names ----

static uint64_t hash_spelling(Slice dialect, Slice rest) {
  return hash_word(hash_bytes(dialect.at, dialect.count), hash_bytes(rest.at, rest.count));
}

// `rest` starts at the first dot, and is empty without one.
static void split_name(Slice name, Slice *dialect, Slice *rest) {
  const char *dot = memchr(name.at, '.', name.count);
  *dialect = (Slice){name.at, dot ? (uint32_t)(dot - name.at) : name.count};
  *rest = (Slice){name.at + dialect->count, name.count - dialect->count};
}

// Of two ops with one spelling, the first is found.
static void index_ops(Parser *p) {
  for (Op op = OP_COUNT - 1; op > OP_NONE; op--) {
    if (op == OP_CORE_END) continue;
    Slice dialect;
    Slice rest;
    split_name(slice_of(op_spelling(op)), &dialect, &rest);
    if (rest.count) table_set(&p->arena, &p->ops, hash_spelling(dialect, rest), op);
  }
}

static Op look_up(const Parser *p, Slice dialect, Slice rest) {
  Op op = table_get(&p->ops, hash_spelling(dialect, rest));
  return op && slice_is(rest, strchr(op_spelling(op), '.')) ? op : OP_NONE;
}

static Op find_op(const Parser *p, Token token) {
  if (token.kind == TOKEN_HASH) return OP_ALIAS;
  if (token.kind != TOKEN_WORD) return OP_NONE;
  Slice dialect;
  Slice rest;
  split_name(token.text, &dialect, &rest);
  Op op = look_up(p, dialect, rest);
  if (!op && find_word("scalar vector", dialect) >= 0) op = look_up(p, slice_of("*"), rest);
  if (!op && (slice_is(rest, ".target") || slice_is(token.text, "target.generic"))) op = OP_TARGET;
  return op ? op : renamed_op(token.text);
}

bool starts_def(Parser *p, Token token) {
  if (token.kind == TOKEN_HASH) return is_followed_by(token, "=");
  return op_has(find_op(p, token), SYMBOL);
}

bool starts_op(Parser *p, Token token) {
  if (token.kind != TOKEN_VALUE) return token.kind == TOKEN_WORD && find_op(p, token);
  while (token.kind == TOKEN_VALUE) {
    Token mark = peek_after(token);
    token = peek_after(mark);
    if (slice_is(mark.text, "=")) return token.kind == TOKEN_WORD;
    if (!slice_is(mark.text, ",")) break;
  }
  return false;
}

static void fail_unknown_op(Parser *p, Slice name) {
  Slice dialect;
  Slice rest;
  split_name(name, &dialect, &rest);
  if (!p->region_depth && find_word("@group @compute const enable fn override struct", name) >= 0) {
    fail_expecting(p, "Loom (for WGSL, set the language or a .wgsl file name)");
  } else if (!at_kind(p, TOKEN_WORD) || !rest.count) {
    fail_expecting(p, p->region_depth ? "an op" : "a top-level op, such as kernel.def or func.def");
  } else if (find_word("pipeline low", dialect) >= 0) {
    fail(p, span_of(p, name), "UNSUPPORTED/OP", "the %.*s ops are not supported",
         SLICE_ARGUMENTS(dialect));
  } else {
    fail(p, span_of(p, name), "NAME/UNKNOWN_OP", "there is no op %.*s", SLICE_ARGUMENTS(name));
  }
}

static void parse_op_name(Parser *p) {
  Draft *draft = p->draft;
  draft->name = p->token;
  Op op = find_op(p, p->token);
  if (op == OP_ALIAS && !starts_def(p, p->token)) op = OP_NONE;
  if (!p->region_depth) {
    p->in_core = op_form(op) == FORM_CORE_ENTRY && op;
    p->in_template = op == OP_TEMPLATE_DEF;
  }
  bool is_core_only = op_form(op) == FORM_CORE || op == OP_MULHUI;
  if (!op || (is_core_only && !p->in_core)) {
    fail_unknown_op(p, p->token.text);
  } else if (op_has(op, SYMBOL) ? p->region_depth || draft->results.count : !p->region_depth) {
    fail(p, span_of(p, p->token.text), "STRUCTURE/PLACEMENT", "%.*s %s",
         SLICE_ARGUMENTS(p->token.text),
         op_has(op, SYMBOL) ? "stands at the top level, and has no results"
                            : "must be inside a function or kernel");
  }
  if (p->failed) return;
  advance(p);
  draft->inst.op = op;
  draft->format = op_format(op);
  choose_old_form(p);
}

// ---- Ops ----

const char *take_comments(Parser *p) {
  if (!p->token.has_comment && p->token.newlines < 2) return NULL;
  Text text = {.arena = &p->module->arena};
  read_comments(p->token, p->token.gap != p->file->text, &text);
  p->token.has_comment = false;
  return text_string(&text);
}

// Blank lines among the comments from inside an op mean nothing above it.
static const char *join_comments(Parser *p, const char *before, Text inside) {
  if (!inside.count) return before;
  Text text = {.arena = &p->module->arena};
  text_put(&text, before ? before : "");
  for (uint32_t i = 0; i < inside.count; i++) {
    if (inside.at[i] != '\n' || (i && inside.at[i - 1] != '\n')) text_byte(&text, inside.at[i]);
  }
  return text_string(&text);
}

static void parse_result_names(Parser *p) {
  Draft *draft = p->draft;
  if (!at_kind(p, TOKEN_VALUE)) return;
  do {
    Token name = expect_kind(p, TOKEN_VALUE, "the name of a result");
    if (p->failed) return;
    Value result = new_value(p, token_name(p, name), TYPE_NONE);
    list_push(&p->scratch, draft->results, result);
    list_push(&p->scratch, draft->result_spans, span_of(p, name.text));
  } while (accept(p, ","));
  expect(p, "=");
}

// The op's place is always its own text, so a location is only checked for balance and kept.
static void keep_location(Parser *p) {
  if (!accept(p, "loc")) return;
  expect(p, "(");
  Text text = {.arena = &p->scratch};
  while (!p->failed && !at(p, ")") && !at(p, "(") && !at(p, "}") && !at_kind(p, TOKEN_END) &&
         !at_kind(p, TOKEN_INVALID) && !at_kind(p, TOKEN_VALUE)) {
    Token token = take_token(p);
    if (text.count && token.gap != token.text.at) text_byte(&text, ' ');
    text_append(&text, token.text.at, token.text.count);
  }
  expect(p, ")");
  p->draft->inst.location = format_name(p->module, "loc(%s)", text_string(&text));
}

static void add_word(Parser *p, const char *key, Slice word) {
  Attr *attr = new_attr(p, ATTR_WORD);
  attr->span = span_of(p, word);
  attr->text = slice_name(p, word);
  add_attr(p, key, attr);
}

// Two ops carry data in their name.
static void finish_named_ops(Parser *p) {
  Draft *draft = p->draft;
  Slice name = draft->name.text;
  if (draft->inst.op == OP_ALIAS) {
    define_alias(p, draft->name, draft->attrs.first);
    add_word(p, "alias", (Slice){name.at + 1, name.count - 1});
  } else if (draft->inst.op == OP_TARGET) {
    Slice dialect;
    Slice rest;
    split_name(name, &dialect, &rest);
    add_word(p, "family",
             slice_is(rest, ".target") ? dialect : (Slice){rest.at + 1, rest.count - 1});
  }
}

static Inst *make_inst(Parser *p) {
  const Draft *draft = p->draft;
  Inst *inst = def_new_inst(p->def, draft->inst.op, draft->operands.count, draft->results.count,
                            draft->regions.count);
  inst->flags = draft->inst.flags;
  inst->kind = draft->inst.kind;
  inst->immediate = draft->inst.immediate;
  inst->span = draft->inst.span;
  inst->location = draft->inst.location;
  inst->attrs = draft->attrs.first;
  inst->comment = join_comments(p, draft->inst.comment, draft->comment);
  for (uint32_t i = 0; i < inst->operand_count; i++) inst->operands[i] = draft->operands.at[i];
  for (uint32_t i = 0; i < inst->region_count; i++) inst->regions[i] = draft->regions.at[i];
  for (uint32_t i = 0; i < inst->result_count; i++) {
    inst->results[i] = draft->results.at[i];
    p->def->values.at[inst->results[i]].inst = inst;
  }
  if (draft->is_old && format_has_key(draft->format, "family")) {
    list_push(&p->arena, p->old_uses, (OldUse){p->def, inst, draft->attrs.first, p->defs.count});
  }
  return inst;
}

// The results of a faulty op have no type, so that their uses are not blamed too.
static void define_results(Parser *p, bool is_faulty) {
  const Draft *draft = p->draft;
  for (uint32_t i = 0; i < draft->result_spans.count; i++) {
    if (is_faulty) p->def->values.at[draft->results.at[i]].type = TYPE_NONE;
    define(p, draft->results.at[i], draft->result_spans.at[i]);
  }
}

// ---- Recovery ----

static void resume_at(Parser *p, Token token) {
  p->token = token;
  p->previous_end = token.gap;
  p->failed = p->unclosed = p->in_dimensions = p->allow_forward = false;
}

// After a comma, only `%name =` is tried: looking along a list from each of its lines is quadratic.
static bool may_resume_at(Parser *p, Token token, bool follows_comma) {
  if (token.kind == TOKEN_LABEL) return !follows_comma;
  return (!follows_comma || is_followed_by(token, "=")) && starts_op(p, token);
}

// Reads a faulty op again, up to the next line that starts an op or the end of its region. A brace
// is taken to open a region if it ends its line, so that an unclosed dictionary does no harm.
static void skip_op(Parser *p, Token token) {
  uint32_t regions = 0;
  uint32_t dictionaries = 0;
  for (;;) {
    Token next = peek_after(token);
    if (slice_is(token.text, "{")) ++*(next.newlines ? &regions : &dictionaries);
    bool follows_comma = slice_is(token.text, ",");
    token = next;
    if (token.kind == TOKEN_END || (token.newlines && starts_def(p, token))) break;
    if (token.newlines) dictionaries = 0;
    if (slice_is(token.text, "}")) {
      if (!regions && !dictionaries) break;
      --*(dictionaries ? &dictionaries : &regions);
    } else if (token.newlines && !regions && may_resume_at(p, token, follows_comma)) {
      break;
    }
  }
  resume_at(p, token);
}

static void skip_def(Parser *p, Token first) {
  Token token = p->token.text.at > first.text.at ? p->token : peek_after(first);
  while (token.kind != TOKEN_END && !(token.newlines && starts_def(p, token))) {
    token = peek_after(token);
  }
  resume_at(p, token);
}

// Drafts are kept off the stack, which is small in wasm.
Inst *parse_op(Parser *p) {
  Draft *outer = p->draft;
  Draft *draft = p->draft = p->spare ? p->spare : arena_new(&p->scratch, Draft);
  p->spare = draft->next_spare;
  *draft =
      (Draft){.comment.arena = &p->scratch, .inst.comment = take_comments(p), .name = p->token};
  uint32_t errors = p->module->log.error_count;
  Token first = draft->first = p->token;
  draft->inst.span = span_of(p, first.text);
  parse_result_names(p);
  parse_op_name(p);
  if (!p->failed) parse_form(p, draft->format);
  draft->inst.span = span_from(p, first);
  close_scope(p);
  keep_location(p);
  if (!p->failed && draft->is_old) finish_old_form(p);
  if (!p->failed) finish_named_ops(p);
  if (!p->failed) check_draft(p);
  Inst *inst = p->failed ? NULL : make_inst(p);
  define_results(p, p->module->log.error_count != errors);
  draft->next_spare = p->spare;
  p->spare = draft;
  p->draft = outer;
  if (p->failed && !outer) skip_def(p, first);
  if (p->failed && !p->unclosed) skip_op(p, first);
  return inst;
}

bool has_given_up(const Parser *p) {
  const Diagnostics *log = &p->module->log;
  uint32_t limit = log->max_errors ? log->max_errors : DEFAULT_MAX_ERRORS;
  return log->error_count - p->earlier_errors >= limit;
}

static void parse_def(Parser *p) {
  p->def = def_new(p->module, NULL);
  p->def->root = parse_op(p);
  if (p->def->root) list_push(&p->arena, p->defs, p->def);
  unbind_from(p, 0);
  p->spare = NULL;
  p->misclosed = (Span){0};
  arena_release(&p->scratch);
}

static void start_parser(Parser *p, Module *module) {
  p->module = module;
  p->arena.heap = p->scratch.heap = &module->heap;
  p->earlier_errors = module->log.error_count;
  index_ops(p);
}

void close_parser(Parser *p) {
  arena_release(&p->scratch);
  arena_release(&p->arena);
}

void parse_module(Module *module, const SourceFile *file) {
  Parser p = {.file = file};
  start_parser(&p, module);
  resume_at(&p, lex(file->text, false));
  while (!at_kind(&p, TOKEN_END) && !has_given_up(&p)) parse_def(&p);
  module->comment = take_comments(&p);
  if (module->log.error_count == p.earlier_errors) add_defs_with_families(&p);
  close_parser(&p);
}

Parser *open_parser(Module *module, Arena *arena) {
  Parser *p = arena_new(arena, Parser);
  start_parser(p, module);
  return p;
}

Def *parse_def_at(Parser *p, const SourceFile *file, Table *aliases, uint32_t start,
                  uint32_t body) {
  p->file = file;
  p->alias_names = *aliases;
  p->skipped_body = body ? file->text + body : NULL;
  p->earlier_errors = p->module->log.error_count;
  resume_at(p, lex(file->text + start, false));
  parse_def(p);
  *aliases = p->alias_names;
  return p->def->root && p->module->log.error_count == p->earlier_errors ? p->def : NULL;
}
