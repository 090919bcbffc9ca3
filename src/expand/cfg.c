// cfg.c: turns blocks and branches into scopes, breaks and loops, along the dominator tree (after
// Ramsey, "Beyond Relooper", 2022).
//
// Each function here gives the block that is to follow in the same core region, if any, so that a
// long chain of blocks neither nests nor recurses.
#include "expand/flow.h"

static void expand_chain(Expander *x, Node *node);

static Node *follow_edge(Expander *x, const Node *from, Node *to, Values arguments) {
  Bundles bundles = bundles_of(x, arguments);
  if (to->order <= from->order) {
    jump_to_join(x, &to->repeat, build_bool(&x->b, true), bundles);
    return NULL;
  }
  if (!to->ends_scope) {
    bind_bundles(x, params_of(to->block), bundles);
    return to;
  }
  uint32_t count = bundles.count + to->carried.count;
  Bundles all = {NEW_ARRAY(x, const Bundle *, count), count};
  for (uint32_t i = 0; i < count; i++) {
    all.at[i] = i < bundles.count ? bundles.at[i] : bundle_of(x, to->carried.at[i - bundles.count]);
  }
  jump_to_join(x, &to->arrival, build_bool(&x->b, true), all);
  return NULL;
}

// Takes the edge if `condition` is `truth`. Every path from there ends in a break.
static void branch_if(Expander *x, const Node *from, Node *to, Value condition, bool truth) {
  const Premise *premises = x->premises;
  Value taken = or_false(x, condition);
  build_if(&x->b, truth ? taken : build_not(&x->b, taken));
  if (condition) assume_condition(x, condition, truth);
  x->doubts += !condition;
  expand_chain(x, follow_edge(x, from, to, NO_VALUES));
  x->doubts -= !condition;
  build_end(&x->b, NO_VALUES);
  x->premises = premises;
  if (condition) assume_condition(x, condition, !truth);
}

// How much is expanded at the edge itself.
static uint32_t edge_size(const Node *from, const Node *to) {
  return to->order <= from->order || to->ends_scope ? 0 : to->size;
}

static Node *expand_conditional(Expander *x, const Node *node) {
  Node *const *targets = node->successors.at;
  Value condition = condition_part(x, bundle_of(x, node->block->last->operands[0]));
  int64_t truth = 0;
  if (!condition || !match_constant(x->b.def, condition, &truth)) {
    // The smaller side is the one to nest.
    truth = edge_size(node, targets[0]) > edge_size(node, targets[1]);
    branch_if(x, node, targets[truth ? 1 : 0], condition, !truth);
  }
  return follow_edge(x, node, targets[truth ? 0 : 1], NO_VALUES);
}

static Node *expand_cases(Expander *x, const Node *node) {
  const Inst *inst = node->block->last;
  const Bundle *index = bundle_of(x, inst->operands[0]);
  uint32_t position = 0;
  if (!known_case(x, inst, index, &position)) {
    EACH_ATTR (key, attr_items(inst->attrs, "keys")) {
      Value matches = index ? equals_key(x, index, key->integer) : 0;
      branch_if(x, node, node->successors.at[position++], matches, true);
    }
  }
  return follow_edge(x, node, node->successors.at[position], NO_VALUES);
}

static Node *expand_terminator(Expander *x, const Node *node) {
  const Inst *inst = node->block->last;
  switch (inst->op) {
    case OP_CFG_BR: return follow_edge(x, node, node->successors.at[0], operands_of(inst));
    case OP_CFG_COND_BR: return expand_conditional(x, node);
    case OP_CFG_SWITCH: return expand_cases(x, node);
    case OP_FUNC_UNREACHABLE: check_unreachable(x); return NULL;
    default:
      jump_to_join(x, &x->frame->exit, build_bool(&x->b, true), bundles_of(x, operands_of(inst)));
      return NULL;
  }
}

static void open_scopes(Expander *x, Node *const *ends, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    ends[i]->premises = x->premises;
    open_join_scope(x, &ends[i]->arrival);
  }
}

// Expands `next` in the innermost scope, and then each block after the scope that it ends.
static Node *close_scopes(Expander *x, Node *const *ends, uint32_t count, Node *next) {
  while (count--) {
    expand_chain(x, next);
    Node *end = ends[count];
    Bundles bundles = join_leave(x, &end->arrival, close_join_scope(x, &end->arrival));
    x->premises = end->premises;
    next = end->arrival.reached ? end : NULL;
    if (!next) continue;
    uint32_t params = end->block->param_count;
    bind_bundles(x, params_of(end->block), bundles);
    bind_bundles(x, (Values){end->carried.at, end->carried.count},
                 (Bundles){bundles.at + params, bundles.count - params});
  }
  return next;
}

static Node *expand_block(Expander *x, Node *node) {
  if (!expand_insts(x, node->block)) return NULL;
  open_scopes(x, node->merges.at, node->merges.count);
  return close_scopes(x, node->merges.at, node->merges.count, expand_terminator(x, node));
}

// An endless loop, which only breaks leave.
static Node *expand_loop(Expander *x, Node *header) {
  Values params = params_of(header->block);
  Join *repeat = &header->repeat;
  repeat->is_loop = true;
  open_scopes(x, header->exits.at, header->exits.count);
  Values parts = build_while(&x->b, join_arrive(x, repeat, bundles_of(x, params)));
  parts = build_do(&x->b, build_bool(&x->b, true), parts);
  bind_bundles(x, params, join_leave(x, repeat, parts));
  open_join_scope(x, repeat);
  expand_chain(x, expand_block(x, header));
  build_end(&x->b, close_join_scope(x, repeat));
  return close_scopes(x, header->exits.at, header->exits.count, NULL);
}

static void expand_chain(Expander *x, Node *node) {
  while (node && !x->stopped) {
    node = node->loop == node ? expand_loop(x, node) : expand_block(x, node);
  }
}

void expand_cfg(Expander *x, const Block *entry) { expand_chain(x, analyze_flow(x, entry)); }
