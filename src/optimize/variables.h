// variables.h: assignable variables for a pass, which become values as they are built.
//
// Branches are merged here. For a loop, the client says which variables it sets.
#ifndef LOOMC_OPTIMIZE_VARIABLES_H
#define LOOMC_OPTIMIZE_VARIABLES_H

#include "ir/build.h"

// Consecutive from 0. One lives until the end of the region that it was made in.
typedef uint32_t Var;
typedef ValueList VarList;

typedef struct Change {
  Var var;
  Value value;
} Change;

typedef LIST(Change) Changes;

// Start one as `Variables variables = {.b = b}`.
typedef struct Variables {
  Builder *b;
  LIST(struct VarInfo) all;
  Changes undo;
  uint32_t stamp;
} Variables;

// It starts out unset, and reading it then gives any value.
Var variable_new(Variables *v, Type type);
// One for each of these values of `def`. Gives the first.
Var variables_like(Variables *v, const Def *def, Values values);
Value variable_get(const Variables *v, Var var);
// 0 unsets it.
void variable_set(Variables *v, Var var, Value value);
Values variables_get(const Variables *v, Var first, uint32_t count);
void variables_set(Variables *v, Var first, Values values);

// As build_region and build_end, for a construct that also carries `vars`. They come last in its
// lists of values, and are left out of what is given here and returned.
Values carry_region(Variables *v, Op op, uint32_t position, Values given, const VarList *vars);
Values carry_end(Variables *v, Values yielded, const VarList *vars);
// Their two halves. The first gives `values`, and after them what is in `vars`. The second sets
// `vars` to the last of `values`, and gives the others.
Values variables_append(const Variables *v, Values values, const VarList *vars);
Values variables_take(Variables *v, Values values, const VarList *vars);

typedef struct Fork {
  uint32_t variables, changes;  // how many there were before it
  Changes if_true;
} Fork;

// An scf.if, whose results are the variables that its arms leave different.
Fork fork_start(Variables *v, Value condition);
void fork_else(Variables *v, Fork *fork);  // may be left out
void fork_end(Variables *v, Fork *fork);

#endif
