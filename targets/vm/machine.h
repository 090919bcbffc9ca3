// machine.h: the state of a running workgroup, and the steps that work on it.
#ifndef LOOMC_VM_MACHINE_H
#define LOOMC_VM_MACHINE_H

#include "sanitize/sanitize.h"
#include "vm/interpret.h"
#include "vm/vm.h"

// Invocation `id` sees the `length` bytes from `data + id * stride`.
typedef struct Buffer {
  uint8_t *data;
  uint32_t length, stride;
} Buffer;

// The invocations that run an op together: their flat ids, in rising order.
typedef struct Active {
  uint32_t count;
  uint16_t ids[VM_MAX_INVOCATIONS];
} Active;

#define EACH_ACTIVE(id, active) \
  for (uint32_t at = 0, id; at < (active)->count && (id = (active)->ids[at], true); at++)

typedef struct Races Races;

// One invocation's access.
typedef struct Touch {
  const Inst *inst;
  uint32_t id, buffer, element;
} Touch;

typedef struct Machine {
  const Plan *plan;
  const loomc_vm_invocation_t *call;
  uint32_t grid[3], workgroup[3];
  int64_t *columns;
  // A buffer value is a position here: the empty buffer, the allocations, then the arguments.
  Buffer *buffers;
  uint32_t buffer_count;
  Value *leaving;   // by invocation: the label of the scope that it is breaking out of, or 0
  int64_t *totals;  // scratch. For collectives: a running total by cluster,
  bool *started;    // and whether it has begun
  Arena *arena;

  Module *host;
  Diagnostics *log;  // the host's. An error there stops the run.
  uint32_t base;     // how many invocations the run had before this workgroup
  Reporting reporting;
  Table reported;
  Races *races;  // NULL unless they are looked for
  Touch touch;   // the one that is being watched
} Machine;

static inline int64_t *column(const Machine *m, Value value) {
  return m->columns + (size_t)m->plan->columns[value] * m->plan->invocations;
}

static inline const Buffer *buffer_named(const Machine *m, int64_t value) {
  return &m->buffers[(uint64_t)value < m->buffer_count ? value : 0];
}

// access.c
void step_access(Machine *m, const Inst *inst, const Active *active);
// race.c
Races *start_races(const Machine *m);
void watch_workgroup(const Machine *m);
// A barrier or a fence.
void watch_barrier(const Machine *m, const Inst *inst, const Active *active);
// Of `m->touch`.
void watch_access(Machine *m, const uint8_t *at, uint32_t bytes);
// collective.c
void step_combine(const Machine *m, const Inst *inst, const Active *active);
void step_shuffle(const Machine *m, const Inst *inst, const Active *active);

#endif
