// arrays.h: how the bytes of each root are laid out as a GPU's typed array, and reached there.
#ifndef LOOMC_GPU_ARRAYS_H
#define LOOMC_GPU_ARRAYS_H

#include "gpu/gpu.h"
#include "ir/build.h"

enum { MATRIX_ALIGNMENT = 16 };  // bytes

// A buffer parameter or an allocation. Its array holds it, and may hold other arguments too.
typedef struct Root {
  Space space;
  ArrayUse source;  // of a drop-in's parameter
  bool is_reached, is_written, holds_matrices;
  uint32_t smallest;   // the bytes of its smallest access
  uint32_t alignment;  // that its offset is sure to have
  // Of its array.
  Type element;  // TYPE_I32 also stands for plain words, which hold any access
  bool is_packed, is_atomic;
  // In the new def. The last three are the argument's words in the parameter block.
  Value array, offset, length, binding;
} Root;

typedef struct Arrays {
  const Def *from;
  const Profile *profile;
  Arena *arena;
  Root **roots;  // by value
  LIST(const Inst *) accesses;
  LIST(Root *) arguments;  // so binding n is item n - 1
  bool is_general;
} Arrays;

static inline bool is_addressed(const Arrays *arrays, const Root *root) {
  return root->space == SPACE_GLOBAL && uses_addresses(arrays->profile);
}

// Needs: resolve_roots. Fills in all but the new def's values.
Arrays plan_arrays(const Def *def, const Profile *profile, bool is_general, Arena *arena);
// Whether the host may put `root` in the array of `host` instead of its own.
bool may_share_array(const Arrays *arrays, const Root *root, const Root *host);
// The element type through which `access` reaches the array of `host`, or TYPE_NONE if it must be
// cut out of words.
Type direct_type(const Arrays *arrays, const Inst *access, const Root *host);

// Gives the result, if any. `operands` are the new values of those after the buffer.
Value build_array_access(Builder *b, const Arrays *arrays, const Inst *access, Values operands);

#endif
