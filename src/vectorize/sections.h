// sections.h: how a kernel's body divides into sections, each a loop over invocations.
//
// The spine is the body, and the regions of each construct that must stay outside those loops,
// as one with a barrier must. An instruction of the spine runs either once for the workgroup, or in
// a section.
#ifndef LOOMC_VECTORIZE_SECTIONS_H
#define LOOMC_VECTORIZE_SECTIONS_H

#include "ir/rewrite.h"

// An scf.if without results that has work in one arm only.
typedef struct Guarded {
  Span span;
  const Block *arm;
  bool truth;        // that each part of the condition has in the arm
  Values limits;     // the parts that only say which ids run
  Values remaining;  // the others
} Guarded;

typedef struct Section {
  LIST(const Inst *) once;  // these run first
  LIST(const Inst *) each;
  uint64_t reads, writes;  // the roots that `each` touches
  Guarded guarded;         // if it has an arm, that runs in place of `each`
  const Inst *end;         // a barrier, a construct of the spine or a terminator; may be NULL
  struct Section *regions[2], *next;
} Section;

typedef enum Home {
  HOME_WORKGROUP,   // one scalar; also what is nested in an instruction, which needs no care
  HOME_RECOMPUTED,  // from ids and such scalars, in each section that wants it
  HOME_SECTION,
  HOME_MEMORY,  // in an array indexed by invocation, for other sections
} Home;

typedef struct Placement {
  Home home;
  uint32_t cost;  // of recomputing it
  const Section *section;
} Placement;

typedef struct Plan {
  const Def *def;
  Arena *arena;
  const bool *varying;
  Placement *places;  // by value
  ValueList kept;     // those at HOME_MEMORY
  uint32_t size[3];
  bool is_flat;  // one loop counts all invocations, since rows along x would not fill vectors
  Section *first, *current;
} Plan;

void plan_sections(Plan *plan, const Def *def, uint32_t lanes, Arena *arena);

// True if `inst` is a Guarded with limits.
bool match_guard(const Plan *plan, const Inst *inst, Guarded *guarded);
// Narrows the operands of a core.invocations.
void apply_limits(const Plan *plan, Rewriter *r, const Guarded *guarded, Value bounds[6]);

#endif
