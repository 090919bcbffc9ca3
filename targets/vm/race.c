// race.c: finds accesses that conflict and are not ordered, and reads of unwritten workgroup
// memory.
//
// Shadow memory remembers a few accesses to each place. It goes by the host's addresses, so
// arguments that overlap are seen as they are.
#include "vm/fault.h"
#include "vm/order.h"

typedef struct Stamp {
  Moment moment;
  const Inst *inst;  // NULL if there was none
} Stamp;

// The latest plain write, then two plain reads and two atomics. Of accesses that are not ordered
// among themselves, the first and the latest are kept.
enum { PLAIN_WRITE = 0, PLAIN_READS = 1, ATOMICS = 3, STAMP_COUNT = 5 };
typedef struct Cell {
  Stamp stamps[STAMP_COUNT];
} Cell;

// A cell stands for a word, until some access to the page takes only part of one.
enum { PAGE_BYTES = 64, WORD_BYTES = 4 };
typedef struct Page {
  Cell *cells;
  uint32_t cell_bytes;
} Page;

struct Races {
  Order orders[2];  // storage, then workgroup memory
  bool *watched;    // by buffer
  Table page_numbers;
  LIST(Page) pages;
};

// ---- What to watch ----

// A write through a buffer that is chosen at run time may go to any.
static void mark_written(const Machine *m, const Inst *inst, bool *written) {
  const Block *body = body_of(m->plan->def);
  if (op_has(inst->op, WRITES) && !match_op(m->plan->def, inst->operands[0], OP_ALLOCATE)) {
    uint32_t i = 0;
    while (i < body->param_count && body->params[i] != inst->operands[0]) i++;
    written[i] = true;
  }
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) mark_written(m, inner, written);
  }
}

static bool overlap(const Buffer *a, const Buffer *b) {
  return (uintptr_t)a->data < (uintptr_t)b->data + b->length &&
         (uintptr_t)b->data < (uintptr_t)a->data + a->length;
}

// Arguments that are only read, which are often the large ones, need no shadow.
Races *start_races(const Machine *m) {
  Races *races = arena_new(m->arena, Races);
  uint32_t first = 1 + m->plan->allocations.count;
  uint32_t count = m->buffer_count - first;
  bool *written = arena_array(m->arena, bool, count + 1);
  mark_written(m, m->plan->def->root, written);
  races->watched = arena_array(m->arena, bool, m->buffer_count);
  for (uint32_t i = 1; i < m->buffer_count; i++) {
    races->watched[i] = i < first ? !m->buffers[i].stride : written[count];
    for (uint32_t k = 0; k < count; k++)
      races->watched[i] |= written[k] && overlap(&m->buffers[i], &m->buffers[first + k]);
  }
  return races;
}

// ---- Synchronization ----

void watch_workgroup(const Machine *m) {
  for (int i = 0; i < 2; i++)
    order_start_workgroup(&m->races->orders[i], m->plan->invocations, m->arena);
}

void watch_barrier(const Machine *m, const Inst *inst, const Active *active) {
  bool is_whole = needs_whole_workgroup(inst);
  for (int i = 0; i < 2; i++) {
    Order *order = &m->races->orders[i];
    if (inst->op == OP_FENCE) {
      order_fence(order, active);
    } else if (inst->immediate != (i ? SPACE_GLOBAL : SPACE_WORKGROUP)) {
      order_barrier(order, active, is_whole ? UINT32_MAX : m->plan->subgroup_size, is_whole);
    }
  }
}

// ---- Accesses ----

static Page *page_at(const Machine *m, uintptr_t address, uint32_t cell_bytes) {
  Races *races = m->races;
  uint32_t number = table_get(&races->page_numbers, address / PAGE_BYTES);
  if (!number) {
    list_push(m->arena, races->pages, (Page){NULL, PAGE_BYTES});
    number = races->pages.count;
    table_set(m->arena, &races->page_numbers, address / PAGE_BYTES, number);
  }
  Page *page = &races->pages.at[number - 1];
  if (page->cell_bytes > cell_bytes) {
    Cell *cells = arena_array(m->arena, Cell, PAGE_BYTES / cell_bytes);
    for (uint32_t i = 0; page->cells && i < PAGE_BYTES / cell_bytes; i++)
      cells[i] = page->cells[i * cell_bytes / page->cell_bytes];
    *page = (Page){cells, cell_bytes};
  }
  return page;
}

static bool conflict(Op a, Op b) {
  return (op_has(a, WRITES) || op_has(b, WRITES)) && !(op_has(a, ATOMIC) && op_has(b, ATOMIC));
}

// An atomic load must not push out the record of an atomic write.
static bool replaces(Order *order, const Inst *inst, uint32_t id, const Stamp *old) {
  return !old->inst || (op_has(inst->op, WRITES) >= op_has(old->inst->op, WRITES) &&
                        happens_before(order, old->moment, id));
}

static void watch_cell(Machine *m, Cell *cell, bool is_shared) {
  Order *order = &m->races->orders[is_shared];
  const Inst *inst = m->touch.inst;
  bool is_written = false;
  for (Stamp *old = cell->stamps; old < cell->stamps + STAMP_COUNT; old++) {
    // Each workgroup has memory of its own.
    if (is_shared && old->moment.time < order->start_time) old->inst = NULL;
    if (!old->inst) continue;
    is_written |= op_has(old->inst->op, WRITES);
    if (conflict(old->inst->op, inst->op) && !happens_before(order, old->moment, m->touch.id))
      report_race(m, old->inst, old->moment.who);
  }
  if (is_shared && !is_written && op_has(inst->op, READS)) report_race(m, NULL, 0);

  Stamp *slot = &cell->stamps[PLAIN_WRITE];
  if (inst->op != OP_STORE) {
    slot += inst->op == OP_LOAD ? PLAIN_READS : ATOMICS;
    slot += !replaces(order, inst, m->touch.id, slot);
    if (inst->op == OP_ATOMIC_LOAD && slot->inst && op_has(slot->inst->op, WRITES)) return;
  }
  *slot = (Stamp){{order->base + m->touch.id, order->time}, inst};
}

void watch_access(Machine *m, const uint8_t *at, uint32_t bytes) {
  if (!m->races->watched[m->touch.buffer]) return;
  bool is_shared = m->touch.buffer <= m->plan->allocations.count;
  uintptr_t start = (uintptr_t)at;
  uint32_t sizes = (uint32_t)start | bytes | WORD_BYTES;
  for (uintptr_t address = start; address < start + bytes;) {
    Page *page = page_at(m, address, sizes & -sizes);
    watch_cell(m, &page->cells[address % PAGE_BYTES / page->cell_bytes], is_shared);
    address += page->cell_bytes;
  }
  if (op_has(m->touch.inst->op, ATOMIC)) {
    for (int i = 0; i < 2; i++)
      order_atomic(&m->races->orders[i], m->touch.inst->op, m->touch.id, at);
  }
}
