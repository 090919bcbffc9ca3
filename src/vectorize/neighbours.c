// neighbours.c: two offsets are neighbours when they add constants to the same base.
#include "vectorize/neighbours.h"

#include "ir/linear.h"

// How many instructions may come between two stores of a run.
enum { MAX_GAP = 64 };

static bool is_word_access(const Def *def, const Inst *inst) {
  return (inst->op == OP_LOAD || inst->op == OP_STORE) && !(inst->flags & FLAG_VOLATILE) &&
         !inst->immediate && access_bytes(def, inst) == WORD;
}

// 0 for a constant offset.
static Value base_of(const Def *def, const Inst *access, int64_t *displacement) {
  Value offset = access->operands[1];
  if (match_constant(def, offset, displacement)) return 0;
  return split_displacement(def, offset, displacement);
}

bool lies_past(const Def *def, const Inst *first, const Inst *second, uint32_t words) {
  int64_t from = 0, to = 0;
  return is_word_access(def, first) && is_word_access(def, second) && first->op == second->op &&
         first->operands[0] == second->operands[0] &&
         base_of(def, first, &from) == base_of(def, second, &to) && to - from == words * WORD;
}

static uint64_t row_key(const Def *def, const Inst *load, uint32_t *word_bit) {
  int64_t displacement = 0;
  uint64_t base = base_of(def, load, &displacement);
  *word_bit = 1U << (displacement & (ROW_BYTES - 1)) / WORD;
  return hash_word(base << 32 | load->operands[0], (uint64_t)(displacement & -ROW_BYTES));
}

bool shares_row(const Neighbours *n, const Inst *load) {
  uint32_t own = 0;
  uint64_t key = row_key(n->def, load, &own);
  return (table_get(&n->loads, key) & ~own) != 0;
}

const Run *run_of(const Neighbours *n, const Inst *store) {
  uint32_t found = table_get(&n->run_of, (uintptr_t)store);
  return found ? &n->runs.at[found - 1] : NULL;
}

Inst store_of_run(const Run *run) {
  Inst store = *run->stores[0];
  for (uint32_t i = 1; i < run->count; i++) store.flags &= run->stores[i]->flags;
  return store;
}

// Whether a store to the row that starts at `first` may wait until after `later`.
static bool may_pass(const Def *def, const Inst *first, const Inst *later) {
  if (later->op != OP_LOAD && later->op != OP_STORE) return op_has(later->op, PURE);
  if (!(facts_of(def, later->operands[0]).roots & facts_of(def, first->operands[0]).roots))
    return true;
  int64_t from = 0, to = 0;
  return is_word_access(def, later) && later->operands[0] == first->operands[0] &&
         base_of(def, first, &from) == base_of(def, later, &to) &&
         (to - from >= ROW_BYTES || from - to >= WORD);
}

static void start_run(Neighbours *n, const Inst *first) {
  const Def *def = n->def;
  Run run = {{first}, 1};
  uint32_t gap = 0;
  for (const Inst *inst = first->next; inst && run.count < ROW_WORDS; inst = inst->next) {
    if (lies_past(def, first, inst, run.count) && !run_of(n, inst) &&
        type_of(def, inst->operands[2]) == type_of(def, first->operands[2])) {
      run.stores[run.count++] = inst;
      gap = 0;
    } else if (!may_pass(def, first, inst) || ++gap > MAX_GAP) {
      break;
    }
  }
  if (run.count < 2) return;
  list_push(n->arena, n->runs, run);
  for (uint32_t i = 0; i < run.count; i++)
    table_set(n->arena, &n->run_of, (uintptr_t)run.stores[i], n->runs.count);
}

static void survey(void *neighbours, const Inst *inst) {
  Neighbours *n = neighbours;
  if (!is_word_access(n->def, inst)) return;
  if (inst->op == OP_LOAD) {
    uint32_t own = 0;
    uint64_t key = row_key(n->def, inst, &own);
    table_set(n->arena, &n->loads, key, table_get(&n->loads, key) | own);
  } else if (!run_of(n, inst)) {
    start_run(n, inst);
  }
}

void find_neighbours(Neighbours *n, const Def *def, Arena *arena) {
  *n = (Neighbours){.def = def, .arena = arena};
  each_inst(def->root, survey, n);
}
