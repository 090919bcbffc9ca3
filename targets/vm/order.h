// order.h: which earlier accesses happen before what an invocation does now.
#ifndef LOOMC_VM_ORDER_H
#define LOOMC_VM_ORDER_H

#include "vm/machine.h"

// An invocation of the run, and the time, which each barrier and fence advances.
typedef struct Moment {
  uint32_t who, time;
} Moment;

// Whoever knows an event is ordered after all that `count` invocations from `first` did before its
// time, and knows its parents too. Events are named by their positions, and 0 is none.
typedef struct Event {
  uint32_t first, count, time;
  uint32_t parents[2];
  uint32_t visit;
} Event;

// The events of one invocation.
typedef struct Awareness {
  uint32_t known;
  uint32_t released;  // as of its latest fence: what its atomic writes pass on
  uint32_t pending;   // what its atomic reads have found, and its next fence makes known
} Awareness;

// Workgroup memory and storage each have one, since a barrier orders only the space that it names.
typedef struct Order {
  Arena *arena;
  uint32_t base;  // the first invocation of this workgroup
  uint32_t time, start_time, barrier_time;
  Awareness *awareness;  // by id
  LIST(Event) events;
  uint32_t published;  // the events from here on are of no use to later workgroups
  Table passed_on;     // by the address of an atomic
  LIST(uint32_t) stack;
  uint32_t visit;
  uint32_t subgroup_size;  // 0 until a subgroup barrier
  bool has_fences;
} Order;

void order_start_workgroup(Order *order, uint32_t invocations, Arena *arena);
// Orders the active invocations within each aligned group of `size` ids.
void order_barrier(Order *order, const Active *active, uint32_t size, bool is_whole_workgroup);
void order_fence(Order *order, const Active *active);
void order_atomic(Order *order, Op op, uint32_t id, const void *address);
bool happens_before(Order *order, Moment earlier, uint32_t id);

#endif
