// verify_dominators.c: which blocks of a body dominate which, as in Cooper, Harvey and Kennedy, "A
// Simple, Fast Dominance Algorithm".
#include "loom/verifier.h"

// Finding dominators takes more than linear time on contrived graphs.
// Passes unroll and guard what the source has, so the core may have more.
enum { MAX_SOURCE_BLOCKS = 1 << 12, MAX_CORE_BLOCKS = 1 << 15 };

typedef struct Vertex {
  const Attr *unvisited;  // the successors that the search has yet to follow
  uint32_t rank;          // in postorder, from 1; 0 when unreachable
  uint32_t parent;        // in the search, and later the immediate dominator
  uint32_t free_end;      // of the part of its interval that no block below it has taken
  bool is_seen;
} Vertex;

const Attr *block_successors(const Block *block) {
  bool branches = block->last && block->last->op >= OP_CFG_BR && block->last->op <= OP_CFG_SWITCH;
  return branches ? items_of(block->last, "targets") : NULL;
}

// Fills `order` with the reachable blocks in postorder, and counts them.
static uint32_t search(const Node *nodes, Vertex *vertices, uint32_t *order) {
  uint32_t count = 0;
  vertices[0] = (Vertex){.unvisited = block_successors(nodes[0].block), .is_seen = true};
  for (uint32_t at = 0; !vertices[0].rank;) {
    const Attr *edge = vertices[at].unvisited;
    if (!edge) {
      order[count++] = at;
      vertices[at].rank = count;
      at = vertices[at].parent;
      continue;
    }
    vertices[at].unvisited = edge->next;
    uint32_t next = (uint32_t)edge->integer;
    if (vertices[next].is_seen) continue;
    vertices[next] =
        (Vertex){.unvisited = block_successors(nodes[next].block), .parent = at, .is_seen = true};
    at = next;
  }
  return count;
}

static uint32_t common_dominator(const Vertex *vertices, uint32_t a, uint32_t b) {
  while (a != b) {
    if (vertices[a].rank < vertices[b].rank) {
      a = vertices[a].parent;
    } else {
      b = vertices[b].parent;
    }
  }
  return a;
}

// Starts from the tree of the search, and lifts each block until all its edges agree.
static void lift_parents(const Node *nodes, Vertex *vertices, const uint32_t *order,
                         uint32_t count) {
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = count; i-- > 0;) {
      EACH_ATTR (edge, block_successors(nodes[order[i]].block)) {
        Vertex *to = &vertices[edge->integer];
        uint32_t parent = common_dominator(vertices, order[i], to->parent);
        changed |= parent != to->parent;
        to->parent = parent;
      }
    }
  }
}

bool find_dominators(Verifier *v, const Block *entry) {
  uint32_t count = 0;
  for (const Block *block = entry; block; block = block->next) count++;
  Node *nodes = v->nodes = arena_array(v->scratch, Node, count);
  for (uint32_t i = 0; i < count; i++, entry = entry->next) nodes[i].block = entry;
  uint32_t limit = v->in_core ? MAX_CORE_BLOCKS : MAX_SOURCE_BLOCKS;
  if (count > limit) {
    return reject(v, "LIMIT/BLOCKS", "has %u blocks, and at most %u are allowed", count, limit);
  }
  Vertex *vertices = arena_array(v->scratch, Vertex, count);
  uint32_t *order = arena_array(v->scratch, uint32_t, count);
  count = search(nodes, vertices, order);
  lift_parents(nodes, vertices, order, count);

  // A block comes after those that it dominates, so sizes add up in postorder. Then, in reverse,
  // each block takes the last free part of its dominator's interval.
  for (uint32_t i = 0; i < count; i++) {
    nodes[order[i]].size++;
    if (order[i]) nodes[vertices[order[i]].parent].size += nodes[order[i]].size;
  }
  vertices[0].free_end = nodes[0].size;
  for (uint32_t i = count - 1; i-- > 0;) {
    Vertex *vertex = &vertices[order[i]];
    Vertex *parent = &vertices[vertex->parent];
    vertex->free_end = parent->free_end;
    parent->free_end -= nodes[order[i]].size;
    nodes[order[i]].first = parent->free_end;
  }
  return true;
}
