// parse_region.c: regions, their blocks, and the labels that name those.
#include "loom/parser.h"

// Passes may double the depth of the source. More would overflow the stack of a browser's worker.
enum { MAX_SOURCE_NESTING = 256, MAX_CORE_NESTING = 640 };

struct OpenBlocks {
  Table positions;  // label to position, counted from 1
  uint32_t count;
  LIST(Attr *) uses;
};

static void take_params(Parser *p, Block *block) {
  ValueList *params = &p->draft->params;
  block->param_count = params->count;
  block->params = arena_copy(&p->def->arena, params->at, params->count, sizeof(Value));
  params->count = 0;
}

static Block *new_block(Parser *p) {
  Block *block = arena_new(&p->def->arena, Block);
  block->span = span_of(p, p->token.text);
  return block;
}

// A loop's results, and the parameters that stand for them in its region.
typedef struct Twins {
  Values results;
  const Value *params;
} Twins;

// The results of one op are numbered in a row.
static Value twin_of(void *data, Value value) {
  const Twins *twins = data;
  uint32_t position = value - twins->results.at[0];
  return position < twins->results.count ? twins->params[position] : value;
}

// A parameter has the type of its initial value, unless its result's type names other results.
static void add_carried(Parser *p) {
  Draft *draft = p->draft;
  uint32_t count = draft->carried.count;
  for (uint32_t i = 0; i < count; i++) {
    add_param(p, draft->carried.at[i].name, parsed_type(p, draft->carried.at[i].initial));
  }
  draft->carried.count = 0;
  uint32_t counters = draft->inst.op == OP_FOR;
  if (count <= counters || count - counters != draft->results.count) return;
  Twins twins = {{draft->results.at, draft->results.count}, draft->params.at + counters};
  for (uint32_t i = 0; i < twins.results.count; i++) {
    Type outside = parsed_type(p, twins.results.at[i]);
    Type inside = type_substitute(p->module, outside, twin_of, &twins);
    if (inside != outside) p->def->values.at[twins.params[i]].type = inside;
  }
}

static Block *open_region(Parser *p) {
  Draft *draft = p->draft;
  open_scope(p);
  if (draft->signature_end) unbind_from(p, draft->signature_end - 1);
  draft->signature_end = 0;
  add_carried(p);
  Block *block = new_block(p);
  take_params(p, block);
  list_push(&p->scratch, draft->regions, block);
  return block;
}

void end_block_with(Parser *p, Block *block, Op terminator) {
  if (!terminator || (block->last && op_has(block->last->op, TERMINATOR))) return;
  block_append(block, def_new_inst(p->def, terminator, 0, 0, 0));
  block->last->span = span_of(p, (Slice){p->previous_end - 1, 1});
}

Block *add_head_region(Parser *p) {
  Block *block = open_region(p);
  block->span = span_of(p, p->draft->name.text);
  return block;
}

void add_empty_region(Parser *p, Op terminator) {
  end_block_with(p, add_head_region(p), terminator);
  close_scope(p);
}

Attr *parse_label_use(Parser *p) {
  Attr *use = new_attr(p, ATTR_INT);
  use->text = token_name(p, expect_kind(p, TOKEN_LABEL, "a label, such as ^next"));
  if (!p->failed) list_push(&p->scratch, p->blocks->uses, use);
  return use;
}

static void resolve_labels(Parser *p) {
  for (uint32_t i = 0; i < p->blocks->uses.count; i++) {
    Attr *use = p->blocks->uses.at[i];
    use->integer = (int64_t)table_get(&p->blocks->positions, (uintptr_t)use->text) - 1;
    if (use->integer >= 0) continue;
    complain(p, use->span, "NAME/UNKNOWN_LABEL", "this region has no block ^%s", use->text);
  }
}

static void parse_label(Parser *p, Block *block) {
  OpenBlocks *blocks = p->blocks;
  block->span = span_of(p, p->token.text);
  block->label = token_name(p, take_token(p));
  if (table_get(&blocks->positions, (uintptr_t)block->label)) {
    complain(p, block->span, "NAME/DUPLICATE_LABEL", "this region already has a block ^%s",
             block->label);
  }
  table_set(&p->scratch, &blocks->positions, (uintptr_t)block->label, blocks->count);
  if (blocks->count > 1 && at(p, "(")) {
    parse_params(p);
    take_params(p, block);
  }
  expect(p, ":");
}

static void parse_ops(Parser *p, Block *block, Span opening) {
  while (!p->failed && !at(p, "}") && !at_kind(p, TOKEN_LABEL)) {
    if (has_given_up(p)) {
      p->failed = p->unclosed = true;
    } else if (at_kind(p, TOKEN_END) || starts_def(p, p->token)) {
      complain(p, span_at_end(p), "SYNTAX/UNCLOSED", "expected '}' before %s",
               at_kind(p, TOKEN_END) ? "the end of the file" : "the next top-level op");
      report_related(&p->module->log, p->misclosed.start ? p->misclosed : opening,
                     "this region seems to lack it");
      p->failed = p->unclosed = true;
    } else {
      Inst *inst = parse_op(p);
      if (inst) block_append(block, inst);
    }
  }
  block->comment = take_comments(p);
}

// Gives the last block.
static Block *parse_blocks(Parser *p, Block *block) {
  Span opening = block->span;
  OpenBlocks *outer = p->blocks;
  OpenBlocks blocks = {.count = 1};
  p->blocks = &blocks;
  if (at_kind(p, TOKEN_LABEL)) parse_label(p, block);
  for (parse_ops(p, block, opening); at_kind(p, TOKEN_LABEL); parse_ops(p, block, opening)) {
    block = block->next = new_block(p);
    blocks.count++;
    parse_label(p, block);
  }
  resolve_labels(p);
  p->blocks = outer;
  return block;
}

// 0 unless the token starts its line.
static uint32_t indentation(Token token) {
  const char *at = token.text.at;
  while (token.newlines && at[-1] != '\n') at--;
  return (uint32_t)(token.text.at - at);
}

// A region without its brace takes that of the next one out, which shows only at the def's end.
static void note_misclosed(Parser *p, Span opening) {
  if (p->misclosed.start || !p->token.newlines) return;
  if (indentation(p->token) < indentation(p->draft->first)) p->misclosed = opening;
}

void parse_region(Parser *p) {
  if (p->token.text.at == p->skipped_body) {
    add_empty_region(p, OP_KERNEL_RETURN);
    return;
  }
  Block *block = open_region(p);
  expect(p, "{");
  uint32_t limit = p->in_core ? MAX_CORE_NESTING : MAX_SOURCE_NESTING;
  if (p->region_depth++ > limit) {
    fail(p, block->span, "LIMIT/NESTING", "regions nest at most %u deep", limit);
    p->unclosed = true;
  }
  Span opening = block->span;
  block = parse_blocks(p, block);
  note_misclosed(p, opening);
  p->region_depth--;
  expect(p, "}");
  end_block_with(p, block, implied_terminator(p->draft->inst.op));
  close_scope(p);
}
