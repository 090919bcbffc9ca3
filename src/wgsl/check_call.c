// check_call.c: calls in WGSL, and the rule that their pointers must not alias.
#include <string.h>

#include "wgsl/checker.h"

// ---- Aliasing ----

// What a function does to a root by itself, and for its parameters through its callees too.
static AccessMode access_of(const Shader *s, const Syntax *function, const Syntax *root) {
  return table_get(&s->access_table, wgsl_pair(function->slot, root->slot));
}

static void add_access(Shader *s, const Syntax *function, const Syntax *root, uint32_t mode) {
  table_set(s->arena, &s->access_table, wgsl_pair(function->slot, root->slot),
            mode | access_of(s, function, root));
}

void wgsl_note_access(Shader *s, const Syntax *node, AccessMode mode) {
  Syntax *root = wgsl_root(node);
  // For uniformity, a callee may change whatever it gets a pointer to.
  if (!root->global && (mode & MAY_WRITE || !node->view)) list_push(s->arena, s->written, root);
  if (!s->function || (root->kind == SYNTAX_VAR && !root->global)) return;
  add_access(s, s->function, root, mode);
}

// What a function and all its callees do to a module-scope variable. Each answer is kept, under the
// two in reverse order, and a function waits on the stack until its callees have theirs.
static AccessMode deep_access(Shader *s, Syntax *function, const Syntax *variable) {
  enum { KNOWN = 4 };
  SyntaxList *stack = &s->reached;
  stack->count = 0;
  list_push(s->arena, *stack, function);
  uint32_t mode = 0;
  for (uint32_t height = 0; (height = stack->count) != 0;) {
    const Syntax *top = stack->at[height - 1];
    mode = access_of(s, variable, top);
    uint32_t uses = mode ? 0 : top->global->uses.count;
    budget_work(s->module, 32 * (uses + 1ULL));
    for (uint32_t i = 0; i < uses; i++) {
      Syntax *used = top->global->uses.at[i]->word->declaration;
      if (!used || used->kind != SYNTAX_FUNCTION) continue;
      uint32_t inner = access_of(s, variable, used);
      if (!inner) list_push(s->arena, *stack, used);
      mode |= inner;
    }
    if (stack->count > height) continue;
    mode |= KNOWN | access_of(s, top, variable);
    add_access(s, variable, top, mode);
    stack->count--;
  }
  return mode & MAY_READ_WRITE;
}

static bool conflict(AccessMode a, AccessMode b) { return a && b && (a | b) & MAY_WRITE; }

// `modes` has what the callee does through the earlier arguments, by their roots.
static void check_aliasing(Shader *s, const Syntax *call, const Syntax *argument,
                           const Syntax *parameter, Table *modes) {
  const Syntax *root = wgsl_root(argument);
  AccessMode mode = access_of(s, call->target, parameter);
  AccessMode other = table_get(modes, root->slot);
  if (conflict(mode, other | (mode && root->global ? deep_access(s, call->target, root) : 0))) {
    wgsl_fail(s, argument, "TYPE/ALIAS", "'%s' reaches '%s' in a second way, and writes to it",
              call->word->text, root->word->text);
  }
  table_set(s->arena, modes, root->slot, mode | other);
  wgsl_note_access(s, argument, mode);
}

// ---- Calls ----

void wgsl_limit_stages(Shader *s, const Syntax *node, uint32_t stages) {
  for (uint32_t stage = 0; s->function && stage < STAGE_COUNT; stage++) {
    const Syntax **barred = &s->function->global->barred[stage];
    if (!(stages >> stage & 1) && !*barred) *barred = node;
  }
}

static void check_user_call(Shader *s, Syntax *call, Syntax *callee) {
  if (callee->op) wgsl_refuse(s, call, "NAME/KIND", "the entry point '%s' cannot be called");
  call->target = callee;
  call->type = callee->type;
  call->phase = PHASE_RUNTIME;
  Table modes = {0};
  Syntax *argument = call->first;
  EACH_SYNTAX (parameter, callee->first) {
    if (!argument) wgsl_miscount(s, call, true, "arguments");
    wgsl_convert(s, argument, parameter->type);
    if (argument->type->kind == DATA_POINTER) check_aliasing(s, call, argument, parameter, &modes);
    argument = argument->next;
  }
  if (argument) wgsl_miscount(s, call, false, "arguments");
  for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
    wgsl_limit_stages(s, callee->global->barred[stage], ~(1U << stage));
  }
}

// The first prefix that a builtin's name has tells its family. A full stop is the name's end.
// clang-format off
#define FAMILY_PREFIXES(X) \
  X(FAMILY_ATOMIC, "atomic") X(FAMILY_UNIFORM_LOAD, "workgroupU") \
  X(FAMILY_BARRIER, "workgroup") X(FAMILY_BARRIER, "storage") \
  X(FAMILY_BARRIER, "textureB") X(FAMILY_DERIVATIVE, "dpd") \
  X(FAMILY_DERIVATIVE, "fwidth") X(FAMILY_DERIVATIVE, "textureSample.") \
  X(FAMILY_DERIVATIVE, "textureSampleBi") X(FAMILY_DERIVATIVE, "textureSampleCompare.") \
  X(FAMILY_SUBGROUP, "quad") X(FAMILY_SUBGROUP, "subgroupE") \
  X(FAMILY_SUBGROUP, "subgroupI") X(FAMILY_SUBGROUP, "subgroupShuffle.") \
  X(FAMILY_SUBGROUP_RELATIVE, "subgroupS") X(FAMILY_SUBGROUP_SHARED, "subgroup") \
  X(FAMILY_PLAIN, "")
// clang-format on

static Family family_of(const char *name) {
  static const uint8_t families[] = {FAMILY_PREFIXES(AS_ENUMERATOR)};
  const char *prefix = FAMILY_PREFIXES(AS_WORD);
  for (const uint8_t *family = families;; family++) {
    const char *letter = name;
    while (*prefix == (*letter ? *letter : '.')) prefix++, letter += *letter != 0;
    if (*prefix == ' ') return *family;
    while (*prefix++ != ' ') continue;
  }
}

static const uint8_t family_stages[] = {
    [FAMILY_PLAIN] = FOR_VERTEX | FOR_FRAGMENT | FOR_COMPUTE,
    [FAMILY_ATOMIC] = FOR_FRAGMENT | FOR_COMPUTE,
    [FAMILY_BARRIER] = FOR_COMPUTE,
    [FAMILY_UNIFORM_LOAD] = FOR_COMPUTE,
    [FAMILY_DERIVATIVE] = FOR_FRAGMENT,
    [FAMILY_SUBGROUP] = FOR_FRAGMENT | FOR_COMPUTE,
    [FAMILY_SUBGROUP_SHARED] = FOR_FRAGMENT | FOR_COMPUTE,
    [FAMILY_SUBGROUP_RELATIVE] = FOR_FRAGMENT | FOR_COMPUTE,
};

static void note_builtin(Shader *s, const Syntax *call) {
  Word *word = call->word;
  if (!word->family) word->family = family_of(word->text);
  Family family = word->family;
  s->families |= 1U << family;
  wgsl_limit_stages(s, call, family_stages[family]);
  if (family == FAMILY_UNIFORM_LOAD || family == FAMILY_ATOMIC) {
    // Those that take a value write it.
    wgsl_note_access(s, call->first, call->first->next ? MAY_READ_WRITE : MAY_READ);
  }
}

static void check_builtin_call(Shader *s, Syntax *call, Syntax *name) {
  call->kind = SYNTAX_BUILTIN;
  if (!name->target && wgsl_is_builtin(call->word)) {
    if (wgsl_template_list(s, name, 0, !strcmp(call->word->text, "bitcast")))
      call->named = wgsl_check_type(s, name->first);
    wgsl_apply(s, call);
  } else if (name->target || name->first || !wgsl_check_texture_call(s, call)) {
    wgsl_misnamed(s, name, "a function");
  }
  note_builtin(s, call);
}

void wgsl_check_call(Shader *s, Syntax *call) {
  Syntax *name = call->second;
  call->second = NULL;
  call->named = wgsl_find_type(s, name, call);
  Syntax *callee = name->target;
  EACH_SYNTAX (argument, call->first) wgsl_check_value(s, argument);
  s->at = call;
  if (call->named || call->op) {
    call->kind = SYNTAX_CONSTRUCT;
    wgsl_apply(s, call);
  } else if (callee && callee->kind == SYNTAX_FUNCTION) {
    check_user_call(s, call, callee);
  } else {
    check_builtin_call(s, call, name);
  }
}
