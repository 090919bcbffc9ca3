// flow.c: finds the structure of a region with branches.
#include "expand/flow.h"

typedef struct Flow {
  Expander *x;
  Node *nodes;
  uint32_t count;
  Node **ordered;  // the reachable ones, in reverse postorder
  uint32_t reachable;
  const Node **homes;  // by source value: the block that defines it at its top level
  bool *escapes;       // by source value: another block uses it
} Flow;

static void link_nodes(Flow *f, const Block *entry) {
  for (const Block *block = entry; block; block = block->next) f->count++;
  f->nodes = NEW_ARRAY(f->x, Node, f->count);
  spend_work(f->x, (uint64_t)f->count * 256);
  Node *node = f->nodes;
  for (const Block *block = entry; block; block = block->next, node++) {
    node->block = block;
    EACH_ATTR (target, attr_items(block->last->attrs, "targets")) {
      list_push(&f->x->arena, node->successors, &f->nodes[target->integer]);
    }
  }
}

// Depth first, with a stack of its own, since a chain of blocks may be long.
static void order_nodes(Flow *f) {
  Node **stack = NEW_ARRAY(f->x, Node *, f->count);
  uint32_t *visited = NEW_ARRAY(f->x, uint32_t, f->count);  // by depth: successors so far
  Node **first = NEW_ARRAY(f->x, Node *, f->count) + f->count;
  uint32_t depth = 1;
  stack[0] = f->nodes;
  stack[0]->order = 1;
  while (depth) {
    Node *node = stack[depth - 1];
    if (visited[depth - 1] == node->successors.count) {
      *--first = node;
      f->reachable++;
      visited[--depth] = 0;
      continue;
    }
    Node *next = node->successors.at[visited[depth - 1]++];
    if (!next->order) stack[depth++] = next;
    next->order = 1;
  }
  f->ordered = first;
  for (uint32_t i = 0; i < f->reachable; i++) {
    Node *node = f->ordered[i];
    node->order = i + 1;
    for (uint32_t k = 0; k < node->successors.count; k++) {
      list_push(&f->x->arena, node->successors.at[k]->predecessors, node);
    }
  }
}

static Node *common_dominator(Flow *f, Node *left, Node *right) {
  while (left != right && spend_work(f->x, 1)) {
    if (left->order > right->order) {
      left = left->dominator;
    } else {
      right = right->dominator;
    }
  }
  return left;
}

// One sweep over the forward edges finds the dominators, if the flow is reducible.
static void find_dominators(Flow *f) {
  for (uint32_t i = 1; i < f->reachable; i++) {
    Node *node = f->ordered[i];
    for (uint32_t k = node->predecessors.count; k-- > 0;) {
      Node *from = node->predecessors.at[k];
      if (from->order >= node->order) continue;
      node->ends_scope = node->dominator != NULL;
      node->dominator = node->dominator ? common_dominator(f, node->dominator, from) : from;
    }
  }
}

// Walks back from the edges that return to `header`. Inner loops have been found already.
static bool find_loop(Flow *f, Node *header) {
  LIST(Node *) pending = {0};
  for (uint32_t k = 0; k < header->predecessors.count; k++) {
    Node *from = header->predecessors.at[k];
    if (from->order < header->order) continue;
    if (common_dominator(f, from, header) != header) {
      f->x->b.span = from->block->last->span;
      expand_error(f->x, "UNSUPPORTED/IRREDUCIBLE",
                   "this branch closes a loop that can be entered at more than one block");
      return false;
    }
    header->loop = header;
    list_push(&f->x->arena, pending, from);
  }
  while (pending.count && spend_work(f->x, 1)) {
    Node *node = pending.at[--pending.count];
    if (node->loop) node = node->loop;
    while (node->outer_loop && spend_work(f->x, 1)) node = node->outer_loop;
    if (node == header) continue;
    *(node->loop ? &node->outer_loop : &node->loop) = header;
    for (uint32_t k = 0; k < node->predecessors.count; k++) {
      list_push(&f->x->arena, pending, node->predecessors.at[k]);
    }
  }
  return true;
}

// ---- Values that leave their block ----

static void note_use(Flow *f, const Node *node, Value value) {
  if (f->homes[value] && f->homes[value] != node) f->escapes[value] = true;
}

static void note_attr_uses(Flow *f, const Node *node, const Attr *list) {
  EACH_ATTR (attr, list) {
    if (attr->kind == ATTR_VALUE) note_use(f, node, attr->value);
    note_attr_uses(f, node, attr->items);
  }
}

static void note_value_uses(Flow *f, const Node *node, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    const TypeInfo *info = type_info(f->x->module, type_of(f->x->frame->def, values.at[i]));
    note_use(f, node, values.at[i]);
    note_attr_uses(f, node, info->attrs);
    for (uint32_t k = 0; k < info->rank; k++) note_use(f, node, info->dims[k].value);
  }
}

static void note_block_uses(Flow *f, const Node *node, const Block *block) {
  EACH_INST (inst, block) {
    note_value_uses(f, node, operands_of(inst));
    note_value_uses(f, node, results_of(inst));
    note_attr_uses(f, node, inst->attrs);
    for (uint32_t i = 0; i < inst->region_count; i++) note_block_uses(f, node, inst->regions[i]);
  }
}

// A block comes after those that define what it uses, so one sweep does.
static void find_escapes(Flow *f) {
  uint32_t count = f->x->frame->def->values.count;
  f->homes = NEW_ARRAY(f->x, const Node *, count);
  f->escapes = NEW_ARRAY(f->x, bool, count);
  for (uint32_t i = 0; i < f->reachable; i++) {
    const Node *node = f->ordered[i];
    for (uint32_t k = 0; k < node->block->param_count; k++) f->homes[node->block->params[k]] = node;
    EACH_INST (inst, node->block) {
      for (uint32_t k = 0; k < inst->result_count; k++) f->homes[inst->results[k]] = node;
    }
    note_block_uses(f, node, node->block);
  }
}

static void carry(Flow *f, Node *exit, Values values) {
  for (uint32_t i = 0; i < values.count && spend_work(f->x, 8); i++) {
    if (f->escapes[values.at[i]]) list_push(&f->x->arena, exit->carried, values.at[i]);
  }
}

// ---- Placement ----

static bool loop_holds(Flow *f, const Node *header, const Node *node) {
  const Node *loop = node->loop;
  while (loop && loop != header && spend_work(f->x, 1)) loop = loop->outer_loop;
  return loop == header;
}

static void place_node(Flow *f, Node *node) {
  node->dominator->size += ++node->size;
  Node *left = NULL;  // the outermost loop that is left on the way here
  for (Node *loop = node->dominator->loop; loop && !loop_holds(f, loop, node);
       loop = loop->outer_loop) {
    left = loop;
  }
  if (!left) {
    if (node->ends_scope) list_push(&f->x->arena, node->dominator->merges, node);
    return;
  }
  node->ends_scope = true;
  list_push(&f->x->arena, left->exits, node);
  for (const Node *from = node; from != left && spend_work(f->x, 1);) {
    from = from->dominator;
    carry(f, node, params_of(from->block));
    EACH_INST (inst, from->block) carry(f, node, results_of(inst));
  }
}

Node *analyze_flow(Expander *x, const Block *entry) {
  Flow f = {.x = x};
  link_nodes(&f, entry);
  order_nodes(&f);
  find_dominators(&f);
  for (uint32_t i = f.reachable; i-- > 0;) {
    if (x->stopped || !find_loop(&f, f.ordered[i])) return NULL;
  }
  find_escapes(&f);
  for (uint32_t i = f.reachable; i-- > 1 && !x->stopped;) place_node(&f, f.ordered[i]);
  return x->stopped ? NULL : f.nodes;
}
