// neighbours.h: accesses of one invocation to adjacent words, as the fields of a vec4 or a struct.
#ifndef LOOMC_VECTORIZE_NEIGHBOURS_H
#define LOOMC_VECTORIZE_NEIGHBOURS_H
#include "ir/build.h"

// A row is as many words as fill a vector of four lanes.
enum { ROW_WORDS = 4, ROW_BYTES = WORD * ROW_WORDS };

// Stores to rising words, all of which may wait for the last.
typedef struct Run {
  const Inst *stores[ROW_WORDS];
  uint32_t count;  // at least 2
} Run;

typedef struct Neighbours {
  const Def *def;
  Arena *arena;
  Table loads;   // by buffer, base and row: a bit for each word that is loaded
  Table run_of;  // by store: its position in `runs`, plus one
  LIST(Run) runs;
} Neighbours;

void find_neighbours(Neighbours *n, const Def *def, Arena *arena);
// Whether both are plain loads or stores of a word, and `second` is `words` past `first`.
bool lies_past(const Def *def, const Inst *first, const Inst *second, uint32_t words);
// Whether another word of the load's row is loaded too. Rows start where the constant part of an
// offset is a multiple of ROW_BYTES.
bool shares_row(const Neighbours *n, const Inst *load);
// NULL if it is in none.
const Run *run_of(const Neighbours *n, const Inst *store);
// The first store of a run, but in bounds only if all are.
Inst store_of_run(const Run *run);

#endif
