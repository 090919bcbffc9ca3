// shapes.h: how each value differs between the lanes of a vector of invocations.
#ifndef LOOMC_VECTORIZE_SHAPES_H
#define LOOMC_VECTORIZE_SHAPES_H

#include "ir/ir.h"

enum { MAX_LANES = 8 };
enum { ALONG_X = 1, ALONG_Y = 2 };

// A value that does not vary is held as one scalar, that of lane 0, from which the other lanes are
// fixed steps away. Steps of zero make it uniform, and even steps affine. Only an i32 has steps.
typedef struct Shape {
  bool is_set, varies;
  // Not 0 if the value varies, but usually has the shape below: how many ops deep that guess goes.
  uint8_t guess_depth;
  bool is_assumed;  // the guess needs a test here, and does not just follow from its operands'
  uint8_t axes;     // the ids that it may depend on
  uint8_t known;    // how many low bits of lane 0 are known, namely `low`
  uint32_t low;
  int32_t steps[MAX_LANES];
} Shape;

typedef struct Shapes {
  const Def *def;
  uint32_t lanes;
  Shape *of;  // by value
  bool changed, has_loops;
  bool needs_scalar;  // something here has no vector form
} Shapes;

// Finds the shapes in a core.invocations whose vectors start at multiples of the lane count.
void find_shapes(Shapes *shapes, const Inst *invocations);
Shape shape_of(const Shapes *shapes, Value value);
bool has_steps(const Shape *shape);
bool steps_evenly(const Shapes *shapes, const Shape *shape, int64_t step);
bool is_uniform(const Shapes *shapes, Value value);
// Whether a construct runs for one lane after another, as loops around atomics do.
bool is_serial(const Inst *inst);
// guesses.c. `sure` is the shape that an op has if the guesses among its operands are right.
Shape guess_shape(const Shapes *shapes, const Inst *inst, Shape sure);

#endif
