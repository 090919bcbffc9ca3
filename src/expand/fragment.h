// fragment.h: what the two lowerings of matrix fragments share.
#ifndef LOOMC_EXPAND_FRAGMENT_H
#define LOOMC_EXPAND_FRAGMENT_H

#include "expand/expander.h"
#include "ir/kinds.h"

// The matrices, `blocks` of them, of which a vector is one invocation's share.
struct Matrix {
  uint32_t blocks, rows, columns;
  FragmentRole role;  // ROLE_INIT for a result too
  Type element;
  uint32_t variable;  // the core's matrix variable that holds it, or 0 if the vector's parts do
};

// ---- cooperative.c ----

// Expands a fragment op on the device's own matrices, or gives false if it has none to try.
// `matrix` describes the op's result, or what it stores.
bool expand_cooperatively(Expander *x, const Step *s, const Matrix *matrix);

#endif
