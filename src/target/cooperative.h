// cooperative.h: the shapes of cooperative matrix and vector operations that a device has.
#ifndef LOOMC_TARGET_COOPERATIVE_H
#define LOOMC_TARGET_COOPERATIVE_H

#include "target/device.h"

typedef enum RowKind { MATRIX_ROW, VECTOR_ROW, ROW_KIND_COUNT } RowKind;

enum { MAX_ROW_FIELDS = 11, MAX_ROWS = 1024 };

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
  const char *words;  // each ends in a space
  bool is_set;
} RowField;

extern const RowField ROW_FIELDS[ROW_KIND_COUNT][MAX_ROW_FIELDS];
// What saved profiles call the two lists.
extern const char *const ROW_LIST_KEYS[ROW_KIND_COUNT];

// The word at that position, up to its space, or NULL.
const char *word_at(const char *words, uint32_t position);
bool field_accepts(const RowField *field, uint64_t value);
// Whether the two describe one operation, whatever they call it and say of it.
bool rows_match(const CooperativeRow *a, const CooperativeRow *b);
// Whether the flags for signed components of a matrix row agree with its types.
bool signs_agree(const CooperativeRow *row);

// Steps through the rows that are usable or denied: the built-in ones first, then the stated ones.
// Start `cursor` at 0. NULL comes after the last.
const CooperativeRow *next_row(const Device *device, RowKind kind, uint32_t *cursor);

#endif
