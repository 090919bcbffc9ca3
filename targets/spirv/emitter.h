// emitter.h: the state that the parts of the SPIR-V emitter share while they write one entry point.
#ifndef LOOMC_SPIRV_EMITTER_H
#define LOOMC_SPIRV_EMITTER_H

#include "gpu/gpu.h"
#include "spirv/binary.h"

typedef struct Emitter {
  Binary *b;
  const Def *def;
  const ArrayUse *arrays;
  Id *ids;  // by value; a buffer's is its variable or its address
  Id workitem_id, workgroup_id, workgroup_count;  // vectors
  Id label;                                       // of the current block
  WordList interface;
  Table matrices;     // from the number of a matrix variable to its id
  bool synchronizes;  // whether invocations may pass data through memory
} Emitter;

// How SPIR-V spells a core op: by itself, as an atomic and across a subgroup.
typedef struct Spelling {
  uint16_t plain, atomic, group;
  bool is_signed;
} Spelling;

// ---- arithmetic.c ----

const Spelling *spirv_spelling(Op op);
// Of an op without regions that does not touch memory.
Id spirv_compute(Emitter *e, const Inst *inst);

// ---- variables.c ----

// Declares the arrays, then loads the parameters and ids that are used.
void spirv_declare_variables(Emitter *e);
Id spirv_declare_variable(Emitter *e, StorageClass storage, Id type);
StorageClass spirv_storage_of(const Emitter *e, Value buffer);
Id spirv_buffer_type(Binary *b, Type element);
Id spirv_pointer_from_address(Binary *b, Id block, Id address);

// ---- access.c ----

// A load, store or atomic. 0 if it has no result.
Id spirv_access(Emitter *e, const Inst *inst);
Id spirv_element_pointer(Emitter *e, const Inst *inst);
// Writes the memory operands of a plain access, at most two, and gives their number.
uint32_t spirv_access_operands(const Emitter *e, const Inst *inst, uint32_t *words);
// A barrier or fence.
void spirv_synchronize(Emitter *e, const Inst *inst);

// ---- The rest, a file each ----

void spirv_matrix(Emitter *e, const Inst *inst);
// Leaves no division by 0 or of the least integer by -1, and no shift by the width or more.
PassFunction guard_integer_ops;
void spirv_emit_entry(Binary *b, const Def *def);

static inline void spirv_define(Emitter *e, Value value, Id id) {
  e->ids[value] = id;
  spirv_name(e->b, id, value_name(e->def, value));
}

#endif
