// lower_expression.c: expressions, from left to right.
#include "sanitize/sanitize.h"
#include "wgsl/checker.h"
#include "wgsl/lower.h"

Value wgsl_lower_scalar(Lowerer *l, const Syntax *node) {
  return wgsl_load(l, wgsl_lower(l, node), node->type).at[0];
}

static Place *place_scalar(Lowerer *l, Value value) {
  return wgsl_place_values(l, arena_copy(&l->b.scratch, &value, 1, sizeof value));
}

static const Lanes *load_lanes(Lowerer *l, const Place *place, DataType type) {
  Values values = wgsl_load(l, place, type);
  Lanes *lanes = wgsl_lanes(&l->c, type->scalar, values.count, NULL);
  for (uint32_t i = 0; i < values.count; i++) lanes->at[i] = values.at[i];
  return lanes;
}

static Value *put_lanes(Lowerer *l, const Lanes *lanes, Value *out) {
  for (uint32_t i = 0; i < lanes->count; i++) *out++ = wgsl_lane(&l->c, lanes, i);
  return out;
}

// Applies a row's formula. `first` is where the first operand is, if that is lowered already.
static Place *calculate(Lowerer *l, const Syntax *node, const Place *first) {
  const Lanes *arguments[MAX_BUILTIN_ARGUMENTS] = {0};
  const Lanes **next = arguments;
  for (Syntax *x = NULL; (x = wgsl_next_operand(node, x)); first = NULL)
    *next++ = load_lanes(l, first ? first : wgsl_lower(l, x), x->type);
  l->c.node = node;
  l->b.span = node->span;
  Value *values = arena_array(&l->b.scratch, Value, node->type->lanes);
  put_lanes(l, wgsl_calculate(&l->c, arguments), values);
  return wgsl_place_values(l, values);
}

bool wgsl_is_steady(const Lowerer *l, const Syntax *node) {
  for (; node->kind == SYNTAX_BINARY && !node->value; node = node->first) {
    if (!wgsl_is_steady(l, node->second)) return false;
  }
  if (node->value) return true;
  if (node->kind == SYNTAX_NAME) {
    const Place *place = l->places[node->target->slot];
    return place && (place->home == HOME_VARIABLES ? place->stamp != l->stamp : place->is_fixed);
  }
  if (node->kind == SYNTAX_CALL || (node->kind == SYNTAX_INDEX && !node->second->value))
    return false;
  if (node->kind != SYNTAX_BUILTIN && node->kind != SYNTAX_CONSTRUCT)
    return wgsl_is_steady(l, node->first);
  Op op = node->kind == SYNTAX_BUILTIN ? wgsl_builtins[node->number].op : OP_NONE;
  for (const Syntax *x = node->first; x; x = x->next) {
    // A length is steady whatever is stored, if the pointer is in scope.
    bool is_length = op == OP_BUFFER_LENGTH && x->kind == SYNTAX_ADDRESS;
    if (is_length && x->first->kind == SYNTAX_NAME) return true;
    if (!wgsl_is_steady(l, x)) return false;
  }
  return !op || op == OP_BUFFER_LENGTH;
}

// Without a branch where that is harmless, since the vectorizer then sees through the condition.
Place *wgsl_lower_binary(Lowerer *l, const Syntax *node, const Place *left) {
  Builder *b = &l->b;
  if (node->op < SIGN_AND_AND) return calculate(l, node, left);
  Value decided = wgsl_load(l, left, node->type).at[0];
  bool is_or = node->op == SIGN_OR_OR;
  if (node->first->value)
    return *node->first->value == is_or ? place_scalar(l, decided) : wgsl_lower(l, node->second);
  l->stamp++;
  if (!l->profile->checks && wgsl_is_steady(l, node->second))
    return calculate(l, node, place_scalar(l, decided));
  build_if(b, is_or ? build_not(b, decided) : decided);
  build_else(b, VALUES(wgsl_lower_scalar(l, node->second)));
  return wgsl_place_values(l, build_end(b, VALUES(build_bool(b, is_or))).at);
}

static Place *lower_chain(Lowerer *l, const Syntax *node) {
  const Syntax *part = wgsl_chain_start(node);
  Place *result = wgsl_lower(l, part);
  do {
    part = part->next;
    result = wgsl_lower_binary(l, part, result);
  } while (part != node);
  return result;
}

static Place *construct(Lowerer *l, const Syntax *node) {
  DataType type = node->type;
  if (!node->first) return wgsl_place_zero(l, type);
  if (!wgsl_is_small(type)) {
    Place *whole = wgsl_allocate(l, SPACE_PRIVATE, type, NULL);
    uint32_t position = 0;
    for (const Syntax *x = node->first; x; x = x->next)
      wgsl_copy(l, wgsl_place_part(l, whole, type, position++), wgsl_lower(l, x), x->type);
    whole->is_fixed = true;
    return whole;
  }
  Value *values = arena_array(&l->b.scratch, Value, type->lanes);
  Value *end = values;
  for (const Syntax *x = node->first; x; x = x->next) {
    const Lanes *part = load_lanes(l, wgsl_lower(l, x), x->type);
    end =
        put_lanes(l, type->kind <= DATA_MATRIX ? wgsl_cast(&l->c, part, type->scalar) : part, end);
  }
  while (end < values + type->lanes) *end++ = *values;
  return wgsl_place_values(l, values);
}

void wgsl_barrier(Lowerer *l, Space space) {
  build_barrier_of(&l->b, l->profile, SCOPE_WORKGROUP, space);
}

static Place *lower_atomic(Lowerer *l, const Syntax *node, Op op, const Place *target) {
  Builder *b = &l->b;
  Value operands[4] = {target->buffer, wgsl_offset(l, target)};
  uint32_t count = 2;
  for (const Syntax *x = node->first->next; x; x = x->next)
    operands[count++] = wgsl_lower_scalar(l, x);
  Inst like = {.op = op};
  if (op == OP_ATOMIC_RMW) like.kind = wgsl_combiner(node, node->type->kind, COMBINE_EXCHANGE);
  b->span = node->span;
  Value *results = arena_array(&b->scratch, Value, 2);
  results[0] = build(b, &like, node->type ? TYPE_I32 : TYPE_NONE, (Values){operands, count});
  if (op == OP_ATOMIC_CMPXCHG) results[1] = build_cmpi(b, CMP_EQ, results[0], operands[2]);
  return wgsl_place_values(l, results);
}

static Place *lower_builtin(Lowerer *l, const Syntax *node) {
  Builder *b = &l->b;
  Op op = wgsl_builtins[node->number].op;
  if (!op || op == OP_SUBGROUP_SHUFFLE) return calculate(l, node, NULL);
  if (op == OP_BARRIER) {
    bool is_workgroup_barrier = node->word->text[0] == 'w';
    wgsl_barrier(l, is_workgroup_barrier ? SPACE_WORKGROUP : SPACE_GLOBAL);
    return NULL;
  }
  Place *target = wgsl_lower(l, node->first);
  b->span = node->span;
  if (op == OP_BUFFER_LENGTH)
    return place_scalar(l, wgsl_length(l, target, node->first->type->element));
  if (op != OP_LOAD) return lower_atomic(l, node, op, target);
  // This is workgroupUniformLoad.
  wgsl_barrier(l, SPACE_WORKGROUP);
  target = wgsl_keep(l, target, node->type);
  wgsl_barrier(l, SPACE_WORKGROUP);
  return target;
}

// An argument may call the same function, so no parameter is bound before all are known.
static Place *lower_call(Lowerer *l, const Syntax *node) {
  Place **arguments = arena_array(&l->b.scratch, Place *, wgsl_count(node->first));
  Place **next = arguments;
  EACH_SYNTAX (x, node->first) *next++ = wgsl_keep(l, wgsl_lower(l, x), x->type);
  EACH_SYNTAX (x, node->target->first) l->places[x->slot] = *arguments++;
  return wgsl_inline(l, node->target);
}

static Place *lower_access(Lowerer *l, const Syntax *node) {
  Place *whole = wgsl_lower(l, node->first);
  DataType type = node->first->type;
  if (type->kind == DATA_POINTER) type = type->element;
  if (!whole->name && node->first->kind == SYNTAX_NAME) whole->name = node->first->word->text;
  if (node->kind == SYNTAX_INDEX) {
    const int64_t *known = node->second->value;
    if (known && type->count) return wgsl_place_part(l, whole, type, (uint32_t)*known);
    Value index = wgsl_lower_scalar(l, node->second);
    l->b.span = node->span;
    return wgsl_place_index(l, whole, type, index);
  }
  if (node->kind == SYNTAX_MEMBER || node->type->kind < DATA_VECTOR)
    return wgsl_place_part(l, whole, type, node->number);
  if (whole->swizzle) whole = wgsl_keep(l, whole, type);
  whole = arena_copy(&l->b.scratch, whole, 1, sizeof *whole);
  whole->swizzle = node->number | IS_SWIZZLED;
  whole->clamps = true;
  return whole;
}

static Place *dispatch(Lowerer *l, const Syntax *node) {
  switch (node->kind) {
    case SYNTAX_NAME:
      // A constant may be too large to have been evaluated.
      if (node->target->kind == SYNTAX_CONST) return wgsl_lower(l, node->target->first);
      return l->places[node->target->slot];
    case SYNTAX_UNARY: return calculate(l, node, NULL);
    case SYNTAX_BINARY: return lower_chain(l, node);
    case SYNTAX_ADDRESS:
    case SYNTAX_DEREF: return wgsl_lower(l, node->first);
    case SYNTAX_CALL: return lower_call(l, node);
    case SYNTAX_BUILTIN: return lower_builtin(l, node);
    case SYNTAX_CONSTRUCT: return construct(l, node);
    default: return lower_access(l, node);
  }
}

Place *wgsl_lower(Lowerer *l, const Syntax *node) {
  l->b.span = node->span;
  if (node->value) {
    Place *place = wgsl_new_place(l, HOME_KNOWN);
    place->known = node->value;
    return place;
  }
  wgsl_step(l);
  l->depth++;
  Place *place = dispatch(l, node);
  l->depth--;
  l->b.span = node->span;
  return place;
}
