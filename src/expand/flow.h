// flow.h: the dominators and loops of a region with branches, and where each block is to go.
#ifndef LOOMC_EXPAND_FLOW_H
#define LOOMC_EXPAND_FLOW_H

#include "expand/expander.h"

// A block that one edge reaches is expanded at that edge. Any other ends a scope: one that opens
// around its dominator's terminator, or, if it lies outside a loop that holds its dominator, around
// that loop. The second rule lets invocations that leave a loop at different times meet again.
typedef struct Node {
  const Block *block;
  LIST(struct Node *) successors, predecessors;
  uint32_t order;  // in reverse postorder, from 1; 0 if unreachable
  uint32_t size;   // how many blocks it dominates
  struct Node *dominator;
  struct Node *loop;        // the header of the innermost loop that holds it; a header's is itself
  struct Node *outer_loop;  // of a header
  bool ends_scope;
  LIST(struct Node *) merges, exits;  // those that end the scopes that open here, last first
  LIST(Value) carried;                // of an exit: the values from its loop that it may use

  Join arrival, repeat;
  const Premise *premises;
} Node;

// Gives the entry's node, or NULL after reporting flow that is irreducible.
Node *analyze_flow(Expander *x, const Block *entry);

#endif
