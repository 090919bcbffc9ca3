// uniformity.c: WGSL's proof that all invocations reach a barrier, derivative or subgroup op
// together. It follows the specification's section on uniformity.
//
// Each function becomes a graph, in which an edge says that one thing is uniform only if another
// is. What callers need of it is kept as a summary. This runs once for the workgroup's scope and
// once for the subgroup's.
#include "wgsl/checker.h"

// A node of the graph. 0 is always uniform. Next come a function's inputs: the control flow at its
// start, then for each parameter its value and what it points to.
typedef uint32_t Fact;

enum { START = 1, FIRST_PARAMETER = 2 };

typedef struct FactInfo {
  Fact edges[2];
  const Syntax *cause;  // set if it may differ between invocations
  uint32_t visit;
} FactInfo;

// Something must be uniform for the sake of a builtin.
typedef struct Need {
  Level level;
  Fact fact;
  const Syntax *at, *builtin;
  bool is_argument;  // and not the control flow
} Need;

// Which inputs something depends on, indexed by Fact; or at 0, that it may differ in any case.
typedef bool *Sources;

typedef struct Summary {
  Need *needs;       // of each input
  Sources *outputs;  // the result, then what each pointer to function memory is left with
} Summary;

// What is known of a local.
typedef struct Local {
  Fact value;     // or its address
  Fact contents;  // what a variable holds now
  uint32_t stamp;
} Local;

// A variable got a new fact.
typedef struct Change {
  Local *local;
  Fact old;
} Change;

// A place where paths meet. It has a new fact for each variable that one of them has changed.
typedef struct Meeting {
  uint32_t cursor;  // the changes before this one are accounted for
  bool is_reached;
  Table facts;
  LIST(Local *) locals;
} Meeting;

typedef struct Analysis {
  Arena *arena;
  Fact control;
  uint32_t stamp;
  uint32_t relaxed;  // two bits for each Rule: by how much its level is below LEVEL_ERROR
  bool in_subgroup;
  LIST(FactInfo) facts;
  LIST(Need) needs;
  LIST(Change) changes;
  LIST(Fact) pending;
  Local *locals;  // by slot
  Fact *outputs;
  Meeting *breaks, *continues;
  const Syntax *function;
  const Shader *s;
} Analysis;

// ---- The graph ----

static Fact new_fact(Analysis *a, Fact first, Fact second, const Syntax *cause) {
  list_push(a->arena, a->facts, (FactInfo){{first, second}, cause, 0});
  return a->facts.count - 1;
}

static Fact both(Analysis *a, Fact first, Fact second) {
  if (!first || first == second) return second;
  return second ? new_fact(a, first, second, NULL) : first;
}

static Fact varying(Analysis *a, const Syntax *cause) { return new_fact(a, 0, 0, cause); }

static void add_edge(Analysis *a, Fact from, Fact to) {
  Fact joined = both(a, a->facts.at[from].edges[0], to);
  a->facts.at[from].edges[0] = joined;
}

// Marks the inputs that `start` reaches through facts that this visit has not seen. Gives a cause
// that it reaches, if there is one.
static const Syntax *explore(Analysis *a, Fact start, Sources sources, uint32_t input_count) {
  const Syntax *cause = NULL;
  list_push(a->arena, a->pending, start);
  while (a->pending.count) {
    Fact fact = a->pending.at[--a->pending.count];
    FactInfo *info = &a->facts.at[fact];
    if (!fact || info->visit == a->stamp) continue;
    info->visit = a->stamp;
    if (fact < input_count) sources[fact] = true;
    if (!cause) cause = info->cause;
    for (int i = 0; i < 2; i++) list_push(a->arena, a->pending, info->edges[i]);
  }
  return cause;
}

// ---- Variables ----

static Local *local_of(const Analysis *a, const Syntax *declaration) {
  return &a->locals[declaration->slot];
}

static void set_contents(Analysis *a, Local *local, Fact fact) {
  if (local->contents == fact) return;
  list_push(a->arena, a->changes, (Change){local, local->contents});
  local->contents = fact;
}

// Whether a variable comes up for the first time under this stamp.
static bool is_first(const Analysis *a, Local *local) {
  bool is_new = local->stamp != a->stamp;
  local->stamp = a->stamp;
  return is_new;
}

// Gives all variables the facts that they had when there were `mark` changes.
static void restore(Analysis *a, uint32_t mark) {
  a->stamp++;
  for (uint32_t end = a->changes.count; mark < end; mark++) {
    Change change = a->changes.at[mark];
    if (is_first(a, change.local)) set_contents(a, change.local, change.old);
  }
}

// Keeps only each variable's first change since `mark`. Without this, every statement would go
// through the changes of all the levels within it.
static void condense(Analysis *a, uint32_t mark) {
  uint32_t end = a->changes.count;
  a->stamp++;
  a->changes.count = mark;
  for (uint32_t i = mark; i < end; i++) {
    Change change = a->changes.at[i];
    if (is_first(a, change.local)) a->changes.at[a->changes.count++] = change;
  }
  if (a->breaks && a->breaks->cursor > mark) a->breaks->cursor = mark;
  if (a->continues && a->continues->cursor > mark) a->continues->cursor = mark;
}

static Meeting *new_meeting(const Analysis *a) {
  Meeting *meeting = arena_new(a->arena, Meeting);
  meeting->cursor = a->changes.count;
  return meeting;
}

static void arrive(Analysis *a, Meeting *meeting) {
  while (meeting->cursor < a->changes.count) {
    Change change = a->changes.at[meeting->cursor++];
    Fact fact = table_get(&meeting->facts, (uintptr_t)change.local);
    if (!fact) {
      fact = new_fact(a, meeting->is_reached ? change.old : 0, 0, NULL);
      table_set(a->arena, &meeting->facts, (uintptr_t)change.local, fact);
      list_push(a->arena, meeting->locals, change.local);
    }
    add_edge(a, fact, change.local->contents);
  }
  meeting->is_reached = true;
}

static void go_on_from(Analysis *a, const Meeting *meeting) {
  restore(a, meeting->cursor);
  for (uint32_t i = 0; i < meeting->locals.count; i++) {
    Local *local = meeting->locals.at[i];
    set_contents(a, local, table_get(&meeting->facts, (uintptr_t)local));
  }
}

static DataType view_of(const Syntax *node) { return node->view ? node->view : node->type; }

// What a reference or pointer gives when it is read.
static Fact contents_of(Analysis *a, const Syntax *node) {
  DataType view = view_of(node);
  const Syntax *root = wgsl_root(node);
  if (view->space == IN_FUNCTION) return local_of(a, root)->contents;
  // A view of some lanes may be read-only where its variable is not.
  return view_of(root)->access & MAY_WRITE ? varying(a, node) : 0;
}

static void store(Analysis *a, const Syntax *node, Fact fact, bool is_partial) {
  if (view_of(node)->space != IN_FUNCTION) return;
  Local *local = local_of(a, wgsl_root(node));
  set_contents(a, local, both(a, both(a, fact, a->control), is_partial ? local->contents : 0));
}

// ---- Expressions ----

static Fact visit(Analysis *a, const Syntax *node);

static Fact value_of(Analysis *a, const Syntax *node) {
  Fact fact = visit(a, node);
  return node->view ? both(a, fact, contents_of(a, node)) : fact;
}

static void need(Analysis *a, Level level, Fact fact, const Syntax *at, const Syntax *builtin,
                 bool is_argument) {
  if (level) list_push(a->arena, a->needs, (Need){level, fact, at, builtin, is_argument});
}

static Fact visit_builtin(Analysis *a, const Syntax *call) {
  Family family = call->kind == SYNTAX_BUILTIN ? call->word->family : FAMILY_PLAIN;
  Level level = LEVEL_OFF;
  if (family >= FAMILY_BARRIER && (family >= FAMILY_SUBGROUP) == a->in_subgroup) {
    Rule rule = a->in_subgroup                ? RULE_SUBGROUP
                : family == FAMILY_DERIVATIVE ? RULE_DERIVATIVE
                                              : RULE_OTHER;
    level = ~a->relaxed >> 2 * rule & 3;
  }
  Fact result = 0;
  need(a, level, a->control, call, call, false);
  EACH_SYNTAX (argument, call->first) {
    Fact fact = value_of(a, argument);
    if (family == FAMILY_UNIFORM_LOAD || (family == FAMILY_SUBGROUP_RELATIVE && !argument->next)) {
      need(a, level, fact, argument, call, true);
    }
    // textureLoad, from a texture that others may write
    if (argument->type->format && argument->type->access == MAY_READ_WRITE && argument->next) {
      fact = varying(a, call);
    }
    result = both(a, result, fact);
  }
  bool is_shared = family == FAMILY_PLAIN || family == FAMILY_UNIFORM_LOAD ||
                   (family == FAMILY_SUBGROUP_SHARED && a->in_subgroup);
  return is_shared ? result : varying(a, call);
}

static uint32_t count_inputs(const Syntax *function) {
  return FIRST_PARAMETER + 2 * wgsl_count(function->first);
}

static Fact combine(Analysis *a, const Syntax *call, const bool *sources, const Fact *inputs,
                    uint32_t count) {
  Fact fact = sources[0] ? varying(a, call) : 0;
  for (Fact i = START; i < count; i++) fact = both(a, fact, sources[i] ? inputs[i] : 0);
  return fact;
}

static Fact visit_call(Analysis *a, const Syntax *call) {
  const Summary *summary = call->target->global->summary;
  uint32_t count = count_inputs(call->target);
  Fact *inputs = arena_array(a->arena, Fact, count);
  Fact *input = inputs + FIRST_PARAMETER;
  inputs[START] = a->control;
  need(a, summary->needs[START].level, a->control, call, summary->needs[START].builtin, false);
  EACH_SYNTAX (argument, call->first) {
    *input = value_of(a, argument);
    if (argument->type->space == IN_FUNCTION) input[1] = both(a, *input, contents_of(a, argument));
    for (int i = 0; i < 2; i++, input++) {
      const Need *wanted = &summary->needs[input - inputs];
      need(a, wanted->level, both(a, *input, a->control), argument, wanted->builtin, true);
    }
  }
  const Sources *output = summary->outputs;
  input = inputs;
  EACH_SYNTAX (argument, call->first) {
    output++;
    input += 2;
    if (argument->type->space != IN_FUNCTION) continue;
    store(a, argument, both(a, *input, combine(a, call, *output, inputs, count)), argument->op);
  }
  return combine(a, call, summary->outputs[0], inputs, count);
}

// The right operand of `&&` and `||` runs under the control of the left.
static Fact visit_chain(Analysis *a, const Syntax *whole) {
  const Syntax *node = wgsl_chain_start(whole);
  Fact control = a->control;
  Fact fact = value_of(a, node);
  while (node != whole) {
    node = node->next;
    if (node->op >= SIGN_AND_AND) a->control = both(a, control, fact);
    Fact right = value_of(a, node->second);
    fact = both(a, fact, right);
    a->control = control;
  }
  return fact;
}

// A value, or the address of a reference. Whoever keeps it adds the current control flow.
static Fact visit(Analysis *a, const Syntax *node) {
  if (node->phase != PHASE_RUNTIME) return 0;
  switch (node->kind) {
    case SYNTAX_NAME: return local_of(a, node->target)->value;
    case SYNTAX_UNARY: return value_of(a, node->first);
    case SYNTAX_BINARY: return visit_chain(a, node);
    case SYNTAX_CALL: return visit_call(a, node);
    case SYNTAX_BUILTIN:
    case SYNTAX_CONSTRUCT: return visit_builtin(a, node);
    case SYNTAX_INDEX: {
      Fact base = visit(a, node->first);
      return both(a, base, value_of(a, node->second));
    }
    default: return visit(a, node->first);
  }
}

// ---- Statements ----

static void walk(Analysis *a, const Syntax *node);

static void apply_filters(Analysis *a, const Syntax *filter) {
  for (; filter; filter = filter->next) {
    uint32_t shift = 2 * filter->slot;
    if (shift) a->relaxed = (a->relaxed | 3U << shift) ^ filter->number << shift;
  }
}

static Fact controlled_value(Analysis *a, const Syntax *node) {
  Fact fact = node ? value_of(a, node) : 0;
  return both(a, fact, a->control);
}

// One arm of an `if` or `switch`, which may be missing. Gives the control flow at its end.
static Fact walk_arm(Analysis *a, const Syntax *block, Meeting *after) {
  Fact control = a->control;
  uint32_t mark = a->changes.count;
  if (block) walk(a, block);
  if (!block || block->ends & ENDS_NEXT) arrive(a, after);
  restore(a, mark);
  Fact end = a->control;
  a->control = control;
  return end;
}

// Invocations come together again after those arms at the end of the chain that all go on.
static void walk_if(Analysis *a, const Syntax *node) {
  Meeting *after = new_meeting(a);
  Fact result = a->control;
  Fact ends = 0;
  for (;; node = node->third) {
    bool is_last = !node || node->kind != SYNTAX_IF;
    const Syntax *block = is_last ? node : node->second;
    if (!is_last) a->control = controlled_value(a, node->first);
    ends = both(a, ends, walk_arm(a, block, after));
    if (block && block->ends != ENDS_NEXT) result = ends;
    if (is_last) break;
  }
  go_on_from(a, after);
  a->control = result;
}

static void walk_switch(Analysis *a, const Syntax *node) {
  Fact start = a->control;
  Fact ends = 0;
  a->control = controlled_value(a, node->first);
  apply_filters(a, node->second->attributes);
  EACH_SYNTAX (clause, node->second) ends = both(a, ends, walk_arm(a, clause->second, a->breaks));
  a->control = node->ends == ENDS_NEXT ? start : ends;
}

static void break_if(Analysis *a, const Syntax *condition) {
  a->control = controlled_value(a, condition);
  arrive(a, a->breaks);
}

static void walk_loop(Analysis *a, const Syntax *node) {
  Fact start = a->control;
  Fact head = a->control = new_fact(a, start, 0, NULL);
  // Each variable that the loop writes starts a round with a fact of its own, in order after
  // `head`.
  uint32_t first = a->changes.count;
  for (uint32_t i = node->number; i < node->slot; i++) {
    Local *local = local_of(a, a->s->written.at[i]);
    if (local->contents < head) set_contents(a, local, new_fact(a, local->contents, 0, NULL));
  }
  uint32_t count = a->changes.count - first;
  Meeting *outer = a->continues;
  Meeting *continues = a->continues = new_meeting(a);
  if (node->first) break_if(a, node->first);
  walk(a, node->second);
  if (node->second->ends & ENDS_NEXT) arrive(a, continues);
  a->continues = outer;
  if (continues->is_reached) {
    go_on_from(a, continues);
    if (node->op) apply_filters(a, node->second->attributes);
    if (node->third) walk(a, node->third);
    add_edge(a, head, a->control);
    for (uint32_t i = 0; i < count; i++) {
      add_edge(a, head + 1 + i, a->changes.at[first + i].local->contents);
    }
  }
  if (!(node->ends & ENDS_RETURN)) a->control = start;
}

static void walk_breakable(Analysis *a, const Syntax *node) {
  Meeting *outer = a->breaks;
  a->breaks = new_meeting(a);
  if (node->kind == SYNTAX_LOOP) {
    walk_loop(a, node);
  } else {
    walk_switch(a, node);
  }
  go_on_from(a, a->breaks);
  a->breaks = outer;
}

static void walk_return(Analysis *a, const Syntax *result) {
  Fact *output = a->outputs;
  Fact fact = controlled_value(a, result);
  *output = both(a, *output, fact);
  EACH_SYNTAX (parameter, a->function->first) {
    output++;
    *output = both(a, *output, local_of(a, parameter)->contents);
  }
}

static void walk_assignment(Analysis *a, const Syntax *node) {
  const Syntax *target = node->first;
  Fact fact = !target ? 0 : node->kind == SYNTAX_UPDATE ? value_of(a, target) : visit(a, target);
  fact = both(a, fact, value_of(a, node->second));
  if (target) store(a, target, fact, target->op);
}

static void walk(Analysis *a, const Syntax *node) {
  uint32_t relaxed = a->relaxed;
  uint32_t mark = a->changes.count;
  apply_filters(a, node->attributes);
  switch (node->kind) {
    case SYNTAX_BLOCK:
      EACH_SYNTAX (statement, node->first) {
        walk(a, statement);
        if (!(statement->ends & ENDS_NEXT)) break;
      }
      break;
    case SYNTAX_IF: walk_if(a, node); break;
    case SYNTAX_SWITCH:
    case SYNTAX_LOOP: walk_breakable(a, node); break;
    case SYNTAX_BREAK_IF: break_if(a, node->first); break;
    case SYNTAX_BREAK: arrive(a, a->breaks); break;
    case SYNTAX_CONTINUE: arrive(a, a->continues); break;
    case SYNTAX_RETURN: walk_return(a, node->first); break;
    case SYNTAX_ASSIGN:
    case SYNTAX_UPDATE: walk_assignment(a, node); break;
    case SYNTAX_LET: local_of(a, node)->value = controlled_value(a, node->first); break;
    case SYNTAX_VAR: set_contents(a, local_of(a, node), controlled_value(a, node->first)); break;
    case SYNTAX_CALL:
    case SYNTAX_BUILTIN: visit(a, node); break;
    default: break;
  }
  a->relaxed = relaxed;
  condense(a, mark);
}

// ---- Functions ----

static bool is_shared_input(const Analysis *a, const Syntax *node) {
  if (node->type->kind == DATA_STRUCT) {
    EACH_SYNTAX (member, node->type->origin->first) {
      if (!is_shared_input(a, member)) return false;
    }
    return true;
  }
  const Syntax *builtin = wgsl_attribute(node, AT_BUILTIN);
  return a->function->op == AT_COMPUTE &&
         builtin->number <= (a->in_subgroup ? IO_SUBGROUP_ID : IO_SUBGROUP_SIZE);
}

static void report(Diagnostics *log, const Need *need, const Syntax *cause) {
  const Syntax *builtin = need->builtin;
  log_any(log, (Severity)(need->level - 1), pack_span(need->at->span), "KERNEL/UNIFORMITY",
          need->is_argument ? "this argument must be the same for all invocations, because of '%s'"
                            : "all invocations must reach this call together, because of '%s'",
          builtin->word->text);
  if (builtin != need->at) report_related(log, builtin->span, "called here");
  report_related(log, cause->span, "that depends on this, which may differ between invocations");
}

static void summarize(Analysis *a, Summary *summary, uint32_t count) {
  Sources sources = arena_array(a->arena, bool, count);
  summary->needs = arena_array(a->arena, Need, count);
  a->stamp++;
  for (Level level = LEVEL_ERROR; level; level--) {
    for (uint32_t i = 0; i < a->needs.count; i++) {
      const Need *need = &a->needs.at[i];
      if (need->level != level) continue;
      const Syntax *cause = explore(a, need->fact, sources, count);
      if (cause) report(a->s->log, need, cause);
      for (Fact input = START; input < count; input++) {
        if (sources[input] && !summary->needs[input].level) summary->needs[input] = *need;
      }
    }
  }
  summary->outputs = arena_array(a->arena, Sources, count / 2);
  for (uint32_t i = 0; i < count / 2; i++) {
    a->stamp++;
    sources = summary->outputs[i] = arena_array(a->arena, bool, count);
    sources[0] = explore(a, a->outputs[i], sources, count) != NULL;
  }
}

static void analyze(Analysis *a, const Syntax *function) {
  uint32_t count = count_inputs(function);
  a->function = function;
  a->facts.count = a->needs.count = a->changes.count = 0;
  a->outputs = arena_array(a->arena, Fact, count / 2);
  new_fact(a, 0, 0, NULL);
  a->control = new_fact(a, 0, 0, NULL);
  EACH_SYNTAX (parameter, function->first) {
    bool varies = function->op && !is_shared_input(a, parameter);
    local_of(a, parameter)->value = new_fact(a, 0, 0, varies ? parameter : NULL);
    Fact contents = new_fact(a, 0, 0, NULL);
    if (parameter->type->space == IN_FUNCTION) local_of(a, parameter)->contents = contents;
  }
  uint32_t relaxed = a->relaxed;
  apply_filters(a, function->attributes);
  walk(a, function->third);
  a->relaxed = relaxed;
  if (function->third->ends & ENDS_NEXT) walk_return(a, NULL);
  summarize(a, function->global->summary = arena_new(a->arena, Summary), count);
}

void wgsl_check_uniformity(Shader *s, const SyntaxList *order) {
  for (int in_subgroup = 0; in_subgroup < 2; in_subgroup++) {
    // Three families from each of these on ask for uniformity in its scope.
    if (!(s->families >> (in_subgroup ? FAMILY_SUBGROUP : FAMILY_BARRIER) & 7)) continue;
    Analysis *a = arena_new(s->arena, Analysis);
    a->arena = s->arena;
    a->s = s;
    a->in_subgroup = in_subgroup;
    a->locals = arena_array(s->arena, Local, s->slot_count);
    apply_filters(a, s->filters);
    for (uint32_t i = 0; i < order->count; i++) {
      if (order->at[i]->kind == SYNTAX_FUNCTION) analyze(a, order->at[i]);
    }
  }
}
