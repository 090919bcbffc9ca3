// to_regions.c: reads the blocks of cfg.h back into nested regions.
//
// The text may have been edited, so labels only suggest a construct, and every edge is checked.
#include <string.h>

#include "cfg/cfg.h"
#include "ir/rewrite.h"

// As deep as regions may nest in core text.
enum { MAX_CONSTRUCT_DEPTH = 640 };

typedef struct OpenScope {
  Value label;
  const char *number;
  uint32_t end;  // where its breaks go, or 0
  struct OpenScope *outer;
} OpenScope;

typedef struct Reader {
  Rewriter r;
  LIST(const Block *) blocks;
  uint32_t at;
  ValueList visible;  // of the old def, in the open regions
  Table skipped;      // the instructions that step a counter
  LIST(const Inst *) unguarded;
  OpenScope *scope;
  bool is_trusted, failed;
} Reader;

static bool expect(Reader *s, bool holds, Span span) {
  if (!holds && !s->failed) {
    report_error(
        &s->r.b.module->log, span, "STRUCTURE/CFG",
        "this does not fit the if, for, while and scope shapes in which low IR is written");
  }
  s->failed |= !holds;
  return !s->failed;
}

// Past the last block, that one stands in.
APART static const Block *block_at(const Reader *s, uint32_t position) {
  return s->blocks.at[position < s->blocks.count ? position : s->blocks.count - 1];
}

// 0, the entry block, if `inst` has no such edge.
APART static uint32_t goal_of(const Inst *inst, Op op, bool is_second) {
  if (inst->op != op) return 0;
  return (uint32_t)(is_second ? branch_targets(inst)->next : branch_targets(inst))->integer;
}

static bool goes_to(Reader *s, const Inst *inst, uint32_t position) {
  return expect(s, goal_of(inst, OP_CFG_BR, false) == position, inst->span);
}

// What follows `role` in a block's label, or NULL.
static const char *after_role(const Block *block, const char *role) {
  const char *label = block->label;
  return label && !strncmp(label, role, strlen(role)) ? label + strlen(role) : NULL;
}

// A definition may dominate a use that its region does not enclose.
static Values use(Reader *s, Values old, Span span) {
  for (uint32_t i = 0; i < old.count; i++) expect(s, s->r.map[old.at[i]] != 0, span);
  return rewrite_values(&s->r, old);
}

static Values passed_by(Reader *s, const Inst *inst) {
  return use(s, operands_of(inst), inst->span);
}

static void define(Reader *s, Values old, Values values) {
  if (s->failed) return;
  rewrite_bind(&s->r, old, values);
  for (uint32_t i = 0; i < old.count; i++) values_push(&s->r.b.scratch, &s->visible, old.at[i]);
}

// Moves to the next block, which must hold nothing but a branch.
static const Inst *read_edge(Reader *s) {
  const Block *block = block_at(s, ++s->at);
  expect(s, is_empty_block(block) && block->last->op == OP_CFG_BR, block->first->span);
  return block->last;
}

static bool same_values(Values a, Values b) {
  return a.count == b.count && (!a.count || !memcmp(a.at, b.at, a.count * sizeof(Value)));
}

static const Inst *read_region(Reader *s, Values arguments);

static void hide_from(Reader *s, uint32_t count) {
  while (s->visible.count > count) s->r.map[s->visible.at[--s->visible.count]] = 0;
}

// Each of these starts at the branch that enters a construct, and gives what its last region
// yields.

static Values read_if(Reader *s, const Inst *entry, Values in) {
  uint32_t outside = s->visible.count;
  build_if(&s->r.b, in.at[0]);
  const Inst *first = read_region(s, NO_VALUES);
  Values yielded = passed_by(s, first);
  if (!expect(s, goal_of(entry, OP_CFG_COND_BR, true) == s->at + 1, entry->span)) return yielded;
  build_else(&s->r.b, yielded);
  hide_from(s, outside);
  const Inst *second = read_region(s, NO_VALUES);
  goes_to(s, first, s->at + 1);
  goes_to(s, second, s->at + 1);
  return passed_by(s, second);
}

// The second operand of `value`, if that is `first op second`. Otherwise 0.
static Value match_step(Reader *s, Value value, Op op, Value first) {
  const Inst *inst = match_op(s->r.from, value, op);
  if (!inst || inst->kind != (op == OP_CMPI ? CMP_SLT : 0) || inst->operands[0] != first) return 0;
  table_set(&s->r.b.scratch, &s->skipped, (uintptr_t)inst, 1);
  return inst->operands[1];
}

// Any label gives some modest number, since a hint cannot make code wrong.
static int64_t unroll_hint(const char *label) {
  const char *hint = strchr(label, '_');
  uint32_t factor = 0;
  while (hint && *++hint) factor = (factor * 10 + (*hint & 15)) & 0xFFFFF;
  return hint && !factor ? UNROLL_FULLY : (int64_t)factor;
}

static Values read_for(Reader *s, const Inst *entry, Values in) {
  Builder *b = &s->r.b;
  uint32_t start = ++s->at;
  const Block *header = block_at(s, start);
  const Inst *test = header->last;
  uint32_t exit = goal_of(test, OP_CFG_COND_BR, true);
  const Inst *latch = block_at(s, exit - 1)->last;
  if (!expect(s,
              in.count && type_of(b->def, in.at[0]) == TYPE_I32 && header->first->next == test &&
                  goal_of(test, OP_CFG_COND_BR, false) == start + 1,
              entry->span) ||
      !goes_to(s, latch, start)) {
    return in;
  }
  Value counter = header->params[0];
  Value upper = match_step(s, test->operands[0], OP_CMPI, counter);
  Value step = match_step(s, latch->operands[0], OP_ADDI, counter);
  const Inst *least = match_op(s->r.from, step, OP_MINUI);
  const Inst *left = least ? match_op(s->r.from, least->operands[0], OP_SUBI) : NULL;
  bool is_guarded =
      left && left->operands[1] == counter && match_step(s, left->results[0], OP_SUBI, upper);
  if (is_guarded) step = match_step(s, step, OP_MINUI, left->results[0]);
  Values bounds = use(s, VALUES(upper, step), upper ? latch->span : test->span);
  if (!expect(s, inst_of(s->r.from, test->operands[0]) == header->first, test->span)) return in;
  define(s, params_of(header),
         build_for(b, in.at[0], bounds.at[0], bounds.at[1], values_after(in, 1)));
  Inst *loop = builder_construct(b);
  loop->immediate = unroll_hint(header->label);
  if (!is_guarded) list_push(&b->scratch, s->unguarded, loop);
  expect(s, read_region(s, NO_VALUES) == latch, latch->span);
  Values yielded = use(s, values_after(operands_of(latch), 1), latch->span);
  const Inst *leave = read_edge(s);
  expect(s, same_values(operands_of(leave), values_after(params_of(header), 1)), leave->span);
  goes_to(s, leave, exit + 1);
  return yielded;
}

static Values read_while(Reader *s, const Inst *entry, Values in) {
  Builder *b = &s->r.b;
  uint32_t start = s->at + 1;
  uint32_t outside = s->visible.count;
  const Inst *test = read_region(s, build_while(b, in));
  const Inst *onward = read_edge(s);
  Values condition = passed_by(s, test);
  Values forwarded = passed_by(s, onward);
  expect(s, goal_of(test, OP_CFG_COND_BR, false) == s->at, test->span);
  if (!goes_to(s, onward, s->at + 1)) return in;
  hide_from(s, outside);
  const Inst *latch = read_region(s, build_do(b, condition.at[0], forwarded));
  goes_to(s, latch, start);
  const Inst *leave = read_edge(s);
  expect(s,
         goal_of(test, OP_CFG_COND_BR, true) == s->at &&
             same_values(operands_of(leave), operands_of(onward)),
         entry->span);
  goes_to(s, leave, s->at + 1);
  return passed_by(s, latch);
}

static Values read_scope(Reader *s, const Inst *entry, Values in) {
  (void)in;
  OpenScope scope = {build_scope(&s->r.b), after_role(block_at(s, s->at + 1), "scope"), 0,
                     s->scope};
  s->scope = &scope;
  const Inst *last = read_region(s, NO_VALUES);
  s->scope = scope.outer;
  expect(s, !scope.end || scope.end == s->at + 1, entry->span);
  goes_to(s, last, s->at + 1);
  return passed_by(s, last);
}

static void read_break(Reader *s, const Inst *entry, Values in) {
  const Inst *leave = read_edge(s);
  uint32_t end = goal_of(leave, OP_CFG_BR, false);
  const char *number = after_role(block_at(s, end), "end");
  OpenScope *scope = number ? s->scope : NULL;
  while (scope && strcmp(scope->number, number) != 0) scope = scope->outer;
  Values results = passed_by(s, leave);
  bool fits = goal_of(entry, OP_CFG_COND_BR, true) == s->at + 1;
  if (!expect(s, fits && scope && (!scope->end || scope->end == end), leave->span) || !scope)
    return;
  scope->end = end;
  build_break(&s->r.b, scope->label, in.at[0], results);
}

static const struct {
  const char *role;
  Op branch;
  Values (*read)(Reader *s, const Inst *entry, Values in);
} constructs[] = {
    {"then", OP_CFG_COND_BR, read_if}, {"for", OP_CFG_BR, read_for},
    {"while", OP_CFG_BR, read_while},  {"scope", OP_CFG_BR, read_scope},
    {"break", OP_CFG_COND_BR, NULL},
};

// False if the branch that ends this block enters no construct.
static bool read_construct(Reader *s, const Inst *entry, Values *results) {
  for (size_t i = 0; i < COUNT_OF(constructs); i++) {
    if (goal_of(entry, constructs[i].branch, false) != s->at + 1 ||
        !after_role(block_at(s, s->at + 1), constructs[i].role)) {
      continue;
    }
    uint32_t outside = s->visible.count;
    Values in = passed_by(s, entry);
    if (!expect(s, s->r.b.open.count <= MAX_CONSTRUCT_DEPTH, entry->span)) return false;
    s->r.b.span = entry->span;
    *results = NO_VALUES;
    if (constructs[i].read) {
      Values yielded = constructs[i].read(s, entry, in);
      if (!s->failed) *results = build_end(&s->r.b, yielded);
    } else {
      read_break(s, entry, in);
    }
    hide_from(s, outside);
    return true;
  }
  return false;
}

// From the next block on. Gives the terminator that leaves the region.
static const Inst *read_region(Reader *s, Values arguments) {
  const Block *block;
  do {
    block = block_at(s, ++s->at);
    expect(s, s->at < s->blocks.count && block->param_count == arguments.count, block->span);
    define(s, params_of(block), arguments);
    for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
      if (table_get(&s->skipped, (uintptr_t)inst)) continue;
      passed_by(s, inst);
      if (!expect(s, !inst->region_count, inst->span)) break;
      rewrite_inst(&s->r, inst);
      define(s, results_of(inst), NO_VALUES);
    }
  } while (!s->failed && read_construct(s, block->last, &arguments));
  return block->last;
}

static Def *read_body(Reader *s) {
  Builder *b = &s->r.b;
  for (const Block *block = body_of(s->r.from); block; block = block->next)
    list_push(&b->scratch, s->blocks, block);
  s->at = UINT32_MAX;
  const Inst *last = read_region(s, params_of(body_of(b->def)));
  expect(s, last->op == OP_YIELD && s->at + 1 == s->blocks.count, last->span);
  Values results = passed_by(s, last);
  // A bare `i + step` is the counter of an scf.for only if it cannot wrap. Lowering proves more
  // than can be seen here, and its text is sealed.
  for (uint32_t i = 0; i < s->unguarded.count && !s->is_trusted; i++) {
    const Inst *loop = s->unguarded.at[i];
    expect(s, !step_may_wrap(b->def, loop->operands), loop->span);
  }
  if (!s->failed) return builder_finish(b, results);
  arena_release(&b->scratch);
  def_release(b->def);
  return NULL;
}

Def *convert_to_structured(const Def *from, bool is_trusted) {
  Reader s = {.is_trusted = is_trusted};
  rewrite_start(&s.r, from);
  s.r.b.optimize = false;
  Def *def = body_of(from)->next ? read_body(&s) : rewrite_finish(&s.r);
  // The printer numbers the values that have no name.
  for (uint32_t i = 0; def && i < def->values.count; i++) {
    Name *name = &def->values.at[i].name;
    if (*name && **name >= '0' && **name <= '9') *name = NULL;
  }
  return def;
}
