// order.c: the happens-before relation, as a graph of events.
//
// Vector clocks would need an entry for each invocation of the grid. The graph grows only with the
// synchronization that a kernel really has.
#include "vm/order.h"

#include <string.h>

static uint32_t add_event(Order *order, uint32_t id, uint32_t count, uint32_t left,
                          uint32_t right) {
  list_push(order->arena, order->events,
            (Event){order->base + id, count, order->time, {left, right}, 0});
  return order->events.count - 1;
}

static uint32_t join(Order *order, uint32_t left, uint32_t right) {
  if (!right || left == right) return left;
  if (!left) return right;
  return order->events.at[left].parents[1] == right ? left : add_event(order, 0, 0, left, right);
}

void order_start_workgroup(Order *order, uint32_t invocations, Arena *arena) {
  if (order->arena) {
    order->base += invocations;
    order->events.count = order->published;
    memset(order->awareness, 0, invocations * sizeof(Awareness));
  } else {
    order->arena = arena;
    order->awareness = arena_array(arena, Awareness, invocations);
    order->published = add_event(order, 0, 0, 0, 0) + 1;
  }
  order->start_time = order->barrier_time = ++order->time;
}

void order_barrier(Order *order, const Active *active, uint32_t size, bool is_whole_workgroup) {
  order->time++;
  if (is_whole_workgroup) order->barrier_time = order->time;
  if (!is_whole_workgroup) order->subgroup_size = size;
  for (uint32_t start = 0, end = 0; start < active->count; start = end) {
    uint32_t met = 0;
    for (; end < active->count && active->ids[end] / size == active->ids[start] / size; end++)
      met = join(order, met, order->awareness[active->ids[end]].known);
    // An event for each run of neighbours.
    for (uint32_t i = start; i < end; i++) {
      if (i == start || active->ids[i] != active->ids[i - 1] + 1)
        met = add_event(order, active->ids[i], 0, met, 0);
      order->events.at[met].count++;
    }
    for (uint32_t i = start; i < end; i++) order->awareness[active->ids[i]].known = met;
  }
}

void order_fence(Order *order, const Active *active) {
  order->time++;
  order->has_fences = true;
  EACH_ACTIVE(id, active) {
    Awareness *own = &order->awareness[id];
    uint32_t event = add_event(order, id, 1, own->known, own->pending);
    *own = (Awareness){event, event, 0};
  }
}

// An update passes on what it found as well, but a store replaces it.
void order_atomic(Order *order, Op op, uint32_t id, const void *address) {
  Awareness *own = &order->awareness[id];
  uint32_t old = table_get(&order->passed_on, (uintptr_t)address);
  uint32_t found = op_has(op, READS) ? old : 0;
  own->pending = join(order, own->pending, found);
  uint32_t left = op_has(op, WRITES) ? join(order, found, own->released) : old;
  if (left == old) return;
  table_set(order->arena, &order->passed_on, (uintptr_t)address, left);
  order->published = order->events.count;
}

bool happens_before(Order *order, Moment earlier, uint32_t id) {
  if (earlier.who == order->base + id) return true;
  if (earlier.who >= order->base && earlier.time < order->barrier_time) return true;
  // Without fences, nothing else reaches past a subgroup.
  if (!order->has_fences && ((earlier.who - order->base) ^ id) >= order->subgroup_size)
    return false;
  order->visit++;
  order->stack.count = 0;
  list_push(order->arena, order->stack, order->awareness[id].known);
  while (order->stack.count) {
    Event *event = &order->events.at[order->stack.at[--order->stack.count]];
    // Parents are never later than their event.
    if (event->time <= earlier.time || event->visit == order->visit) continue;
    if (earlier.who - event->first < event->count) return true;
    event->visit = order->visit;
    for (int i = 0; i < 2; i++) list_push(order->arena, order->stack, event->parents[i]);
  }
  return false;
}
