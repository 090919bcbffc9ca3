// cooperative.h: the shapes of cooperative matrix and vector operations that a device has.
#ifndef LOOMC_TARGET_COOPERATIVE_H
#define LOOMC_TARGET_COOPERATIVE_H

#include "base/words.h"
#include "target/device.h"

typedef enum RowKind { MATRIX_ROW, VECTOR_ROW, ROW_KIND_COUNT } RowKind;

enum { MAX_ROW_FIELDS = 11, MAX_ROWS = 1024 };

// The fields of a matrix row, and the values that they take.
// clang-format off
enum { ROW_M, ROW_N, ROW_K, ROW_LHS, ROW_RHS, ROW_ACCUMULATOR, ROW_RESULT, ROW_SCOPE, ROW_LAYOUTS,
       ROW_STORAGE, ROW_OPERANDS };
enum { ROW_F16 = 1, ROW_F32, ROW_F64, ROW_BF16, ROW_S8, ROW_S16, ROW_S32, ROW_S64, ROW_U8, ROW_U16,
       ROW_U32, ROW_U64 };
enum { ROW_SUBGROUP = 3, ROW_BOTH_MAJORS = 3, ROW_IN_WORKGROUP = 1, ROW_BY_ADDRESS = 4,
       ROW_ANYWHERE = 7, ROW_SATURATING = 16 };
// clang-format on

typedef struct CooperativeRow {
  RowKind kind;
  Knowledge state;
  const char *name, *provenance;
  uint64_t features;
  uint32_t fields[MAX_ROW_FIELDS];  // in the order of ROW_FIELDS, and of the public structs
} CooperativeRow;

// A size if it has no words. Otherwise it holds the position of a word, or a bit for each.
typedef struct RowField {
  const char *key;    // NULL past the last field
  const char *words;  // a set, as in base/words.h
  bool is_set;
} RowField;

extern const RowField ROW_FIELDS[ROW_KIND_COUNT][MAX_ROW_FIELDS];
// What saved profiles call the two lists.
extern const char *const ROW_LIST_KEYS[ROW_KIND_COUNT];

bool field_accepts(const RowField *field, uint64_t value);
// Whether the two describe one operation, whatever they call it and say of it.
bool rows_match(const CooperativeRow *a, const CooperativeRow *b);
// Whether the flags for signed components of a matrix row agree with its types.
bool signs_agree(const CooperativeRow *row);

// Steps through the rows that are usable or denied: the built-in ones first, then the stated ones.
// Start `cursor` at 0. NULL comes after the last.
const CooperativeRow *next_row(const Device *device, RowKind kind, uint32_t *cursor);
// Whether a usable row of subgroup scope has these fields, of which 0 asks for nothing. Saturation
// must agree once all three sizes are given.
bool has_matrix_row(const Device *device, const uint32_t wanted[MAX_ROW_FIELDS]);
// The built-in matrix row at that position, or NULL past the last.
const CooperativeRow *built_in_matrix_row(uint32_t position);

#endif
