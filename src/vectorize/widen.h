// widen.h: building the body of a loop over invocations for whole vectors of them.
//
// Several vectors, called strands, may go through the body together. Their copies of an inner loop
// then become one loop, which shares loads and hides the latency of each strand's chain.
#ifndef LOOMC_VECTORIZE_WIDEN_H
#define LOOMC_VECTORIZE_WIDEN_H

#include "ir/rewrite.h"
#include "ir/trace.h"
#include "target/profile.h"
#include "vectorize/neighbours.h"
#include "vectorize/shapes.h"

enum { MAX_STRANDS = 8 };

// If `holds` is true at run time, a value has its guessed shape, and `first` is its lane 0.
typedef struct Guess {
  Value first, holds;
} Guess;

typedef struct Strand {
  Value *map;      // by value of the region: a vector if it varies, else the scalar of lane 0
  Guess *guesses;  // likewise; the vector of a guess is built only where it is wanted
  Value mask;      // of the lanes that run, or 0 when all do
  int64_t column;  // of its first invocation, among those that go together
} Strand;

typedef struct Strands {
  Strand *at;
  uint32_t count;
} Strands;

typedef struct Widener {
  Rewriter r;

  Shapes shapes;
  uint32_t depth;   // of the region's own values; those further out are in r.map
  uint8_t axes;     // along which the strands lie
  int64_t columns;  // the invocations along x that go together
  Neighbours neighbours;
  uint32_t *rebuilt, rebuilding;  // by value: the `rebuilding` that last made a guess's vector
  bool is_rebuilding;
  const Block *testing;  // whose guesses the branch around it has tested
  const Block *block;    // that is being widened
  bool guesses_hold;     // in this arm of that branch
  const Block **late;    // by value: its block, if it cannot be had ahead of that
  const Inst *unrolled;  // the loop whose trips are being built a row at a time
  uint32_t copies;       // how many arms around this place are copies without masks
  Strand strands[MAX_STRANDS];
} Widener;

// How many invocations a loop should take at once, in vectors along x and rows along y. With no
// vectors, it takes one at a time.
typedef struct Jam {
  uint32_t vectors, rows;
} Jam;

Jam choose_jam(const Shapes *shapes, const Inst *invocations);
// Whether the lanes of `load` are far apart, and each moves on by a word with each trip of `loop`.
bool walks_rows(const Shapes *shapes, const Inst *loop, const Inst *load);
// Whether a loop does so, and had better make four trips at a time, which load whole rows.
bool takes_rows(const Shapes *shapes, const Inst *loop);

// Gives what the terminator hands to `receivers`, each as its shape holds it.
Values widen_region(Widener *w, Strands strands, const Block *block, Values receivers);
// Whether an access is one vector or one scalar if its guess holds, and whether it does.
bool uses_guess(const Widener *w, const Inst *access);
Value guess_holds(Widener *w, const Strand *strand, const Inst *access);
// Whether all those guesses of a block's accesses hold that can be tested ahead of it. 0 if they
// are too few to repay a second copy of the block.
Value test_guesses(Widener *w, Strands strands, const Block *block);
// These take an instruction without regions.
void widen_inst(Widener *w, const Strand *strand, const Inst *inst);
void widen_guess(Widener *w, const Strand *strand, const Inst *inst);
Decision widen_load(Widener *w, const Strand *strand, const Inst *load);
Decision widen_store(Widener *w, const Strand *strand, const Inst *store);
// Runs any instruction as scalar code for each lane in turn.
void widen_by_lane(Widener *w, const Strand *strand, const Inst *inst);

// A value as its shape holds it, and as a vector.
Value held(Widener *w, const Strand *strand, Value value);
Value as_vector(Widener *w, const Strand *strand, Value value);
// The vector whose lanes are these steps from an i32.
Value build_steps(Builder *b, Value first, const int32_t steps[], uint32_t lanes);
Type vector_of(const Widener *w, Type element);
// OP_ANY_LANE or OP_ALL_LANES.
Value vote(Widener *w, Op op, Value mask);

#endif
