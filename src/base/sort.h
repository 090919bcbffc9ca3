// sort.h: a stable sort, so that the order of equal items does not depend on the C library.
#ifndef LOOMC_BASE_SORT_H
#define LOOMC_BASE_SORT_H

#include "base/memory.h"

// Takes a copy of the items from `scratch`. `compare` is as for qsort.
void sort_items(Arena *scratch, void *items, size_t count, size_t size,
                int (*compare)(const void *left, const void *right));

#define list_sort(scratch, list, compare) \
  sort_items(scratch, (void *)(list).at, (list).count, sizeof *(list).at, compare)

#endif
