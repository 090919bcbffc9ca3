// check_expression.c: names, references and accesses in WGSL expressions.
#include <string.h>

#include "wgsl/checker.h"

// A `let` of a pointer keeps its initializer's root as `third`.
APART Syntax *wgsl_root(const Syntax *node) {
  return node->target->kind == SYNTAX_LET ? node->target->third : node->target;
}

void wgsl_need_phase(Shader *s, const Syntax *node, Phase phase) {
  if (node->phase <= phase) return;
  wgsl_fail(s, node, "TYPE/NOT_CONSTANT",
            node->phase == PHASE_OVERRIDE ? "expected a constant, found an override"
                                          : "expected a constant, found a run-time value");
}

int64_t wgsl_need_range(Shader *s, const Syntax *at, int64_t number, int64_t least, int64_t most) {
  if (number >= least && number <= most) return number;
  wgsl_fail(s, at, "TYPE/BOUNDS", "expected a number from %lld to %lld, found %lld",
            (long long)least, (long long)most, (long long)number);
}

int64_t wgsl_integer(Shader *s, const Syntax *node, int64_t least, int64_t most) {
  if (!wgsl_is_integer(node->type->kind)) wgsl_mismatch(s, node, "an integer");
  if (!node->value) return least;
  int64_t number = node->type->kind == DATA_U32 ? (uint32_t)*node->value : *node->value;
  return wgsl_need_range(s, node, number, least, most);
}

// It is computed even in an operand that is skipped, since types depend on it.
uint32_t wgsl_check_count(Shader *s, Syntax *node, Phase phase, int64_t least) {
  uint32_t unevaluated = s->unevaluated;
  s->unevaluated = 0;
  wgsl_check_value(s, node);
  s->unevaluated = unevaluated;
  wgsl_need_phase(s, node, phase);
  if (node->phase == PHASE_CONST && !node->value) wgsl_mismatch(s, node, "a constant");
  return (uint32_t)wgsl_integer(s, node, least, UINT32_MAX);
}

static void check_name(Shader *s, Syntax *node) {
  const Syntax *declaration = wgsl_resolve(s, node);
  if (!declaration || declaration->kind > SYNTAX_PARAMETER) wgsl_misnamed(s, node, "a value");
  node->type = declaration->type;
  node->view = declaration->view;
  node->value = declaration->value;
  node->phase = declaration->phase;
  node->op = declaration->op;
  if (!declaration->global) {
    wgsl_check_bypass(s, node);
  } else if (node->view) {
    bool is_written = node->view->space == IN_STORAGE ? node->view->access & MAY_WRITE
                                                      : node->type->access & MAY_WRITE;
    if (is_written) wgsl_limit_stages(s, node, FOR_FRAGMENT | FOR_COMPUTE);
    if (node->view->space == IN_WORKGROUP) wgsl_limit_stages(s, node, FOR_COMPUTE);
  }
}

static bool is_component(const Syntax *node) {
  if (node->kind != SYNTAX_INDEX) return node->kind == SYNTAX_SWIZZLE;
  const Syntax *base = node->first;
  return (base->view ? base->type : base->type->element)->kind == DATA_VECTOR;
}

static void check_pointer_op(Shader *s, Syntax *node) {
  Syntax *operand = node->first;
  DataType type = wgsl_check_expression(s, operand);
  if (node->kind == SYNTAX_DEREF) {
    if (type->kind != DATA_POINTER) wgsl_mismatch(s, operand, "a pointer");
    node->view = type;
    node->type = type->element;
  } else if (!operand->view || operand->view->space == IN_HANDLE || is_component(operand)) {
    wgsl_fail(s, node, "TYPE/REFERENCE",
              "a value, a vector's component or a texture has no address");
  } else {
    node->type = operand->view;
    wgsl_root(operand)->is_addressed = true;
  }
  node->target = operand->target;
  node->op = operand->op;
  node->phase = PHASE_RUNTIME;
}

// Checks what is accessed, and gives its type. The access starts with the same view.
static DataType check_base(Shader *s, Syntax *node) {
  Syntax *base = node->first;
  wgsl_check_expression(s, base);
  node->view = base->type->kind == DATA_POINTER ? base->type : base->view;
  node->phase = base->phase;
  node->target = base->target;
  node->op = true;  // it covers only a part
  return node->view ? node->view->element : base->type;
}

// Makes an access give `type`, whose scalars start at `lane` of its base.
static void select_part(Shader *s, Syntax *node, DataType type, uint32_t lane) {
  node->type = type;
  if (node->view) node->view = wgsl_pointer(s, node->view->space, type, node->view->access);
  if (node->first->value) node->value = node->first->value + lane;
}

static uint32_t lane_of(uint32_t swizzle, uint32_t place) { return swizzle >> 2 * place & 3; }

// `lanes` are in the form of a swizzle's number. A swizzle of a swizzle becomes one.
static void select_lanes(Shader *s, Syntax *node, DataType vector, uint32_t lanes, uint32_t count) {
  const Syntax *base = node->first;
  bool is_nested = base->kind == SYNTAX_SWIZZLE && node->view;
  int64_t *value = base->value ? arena_array(s->arena, int64_t, count) : NULL;
  uint32_t seen = 0;
  bool repeats = false;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t lane = lane_of(lanes, i);
    if (value) value[i] = base->value[lane];
    repeats |= seen >> lane & 1;
    seen |= 1U << lane;
    node->number |= (is_nested ? lane_of(base->number, lane) : lane) << 2 * i;
  }
  if (is_nested) node->first = base->first;
  if (node->view && repeats) node->view = wgsl_pointer(s, node->view->space, vector, MAY_READ);
  node->kind = SYNTAX_SWIZZLE;
  node->op = base->op || count < vector->count;
  select_part(s, node, wgsl_lanes_of(s, vector->scalar, count), 0);
  node->value = value;
}

static bool check_swizzle(Shader *s, Syntax *node, DataType vector) {
  const char *text = node->word->text;
  const char *letters = *text >= 'w' ? "xyzw" : "rgba";
  uint32_t lanes = 0;
  uint32_t count = 0;
  for (; text[count]; count++) {
    const char *letter = memchr(letters, text[count], vector->count);
    if (!letter || count == 4) return false;
    lanes |= (uint32_t)(letter - letters) << 2 * count;
  }
  select_lanes(s, node, vector, lanes, count);
  return true;
}

static void check_member(Shader *s, Syntax *node) {
  DataType type = check_base(s, node);
  if (type->kind == DATA_VECTOR && check_swizzle(s, node, type)) return;
  uint32_t place = wgsl_find_member(s, type, node->word);
  if (!place) {
    wgsl_fail(s, node, "NAME/UNKNOWN_MEMBER", "%s has no member '%s'", wgsl_type_text(s, type),
              node->word->text);
  }
  node->number = place - 1;
  select_part(s, node, type->members[place - 1].type, type->members[place - 1].lane);
}

static void check_index(Shader *s, Syntax *node) {
  DataType type = check_base(s, node);
  Syntax *index = node->second;
  if (type->kind < DATA_VECTOR || type->kind > DATA_ARRAY) {
    wgsl_mismatch(s, node->first, "a vector, matrix or array");
  }
  wgsl_check_value(s, index);
  if (s->unevaluated) index->value = NULL;
  uint32_t place = (uint32_t)wgsl_integer(s, index, 0, type->count - 1U);
  wgsl_convert(s, index,
               place > INT32_MAX ? wgsl_scalar(s, DATA_U32) : wgsl_concrete(s, index->type));
  if (index->phase > node->phase) node->phase = index->phase;
  if (index->phase != PHASE_CONST && type->holds & HOLDS_ABSTRACT) {
    type = wgsl_concrete(s, type);
    wgsl_convert(s, node->first, type);
  }
  if (node->view && node->first->kind == SYNTAX_SWIZZLE && index->value) {
    select_lanes(s, node, type, place, 1);
    return;
  }
  select_part(s, node, type->element, place * type->element->lanes);
  if (!index->value) node->value = NULL;
}

static void check_chain(Shader *s, const Syntax *whole) {
  Syntax *node = wgsl_chain_start(whole);
  wgsl_check_value(s, node);
  while (node != whole) {
    const Syntax *left = node;
    node = node->next;
    bool is_skipped = node->op >= SIGN_AND_AND && left->value && left->type->kind == DATA_BOOL &&
                      *left->value == (node->op == SIGN_OR_OR);
    s->unevaluated += is_skipped;
    wgsl_check_value(s, node->second);
    s->unevaluated -= is_skipped;
    s->at = node;
    wgsl_apply(s, node);
  }
}

// The parser limits its own recursion, but a[i][j]… nests without any.
DataType wgsl_check_expression(Shader *s, Syntax *node) {
  if (++s->expression_depth > MAX_EXPRESSION_DEPTH) {
    wgsl_too_deep(s, node, "expressions", MAX_EXPRESSION_DEPTH);
  }
  switch (node->kind) {
    case SYNTAX_NAME: check_name(s, node); break;
    case SYNTAX_UNARY:
      wgsl_check_value(s, node->first);
      wgsl_apply(s, node);
      break;
    case SYNTAX_BINARY: check_chain(s, node); break;
    case SYNTAX_ADDRESS:
    case SYNTAX_DEREF: check_pointer_op(s, node); break;
    case SYNTAX_INDEX: check_index(s, node); break;
    case SYNTAX_MEMBER: check_member(s, node); break;
    case SYNTAX_CALL: wgsl_check_call(s, node); break;
    default: break;
  }
  s->expression_depth--;
  if (!node->type) wgsl_mismatch(s, node, "a value");
  return node->type;
}

DataType wgsl_check_value(Shader *s, Syntax *node) {
  DataType type = wgsl_check_expression(s, node);
  if (!node->view || node->view->space == IN_HANDLE) return type;
  if (type->holds & NOT_CONSTRUCTIBLE) wgsl_mismatch(s, node, "a type that can be loaded");
  wgsl_note_access(s, node, MAY_READ);
  return type;
}

DataType wgsl_check_as(Shader *s, Syntax *node, DataType type, Phase phase) {
  wgsl_check_value(s, node);
  wgsl_need_phase(s, node, phase);
  wgsl_convert(s, node, type ? type : wgsl_concrete(s, node->type));
  return node->type;
}
