// sort.c: merge sort, from the bottom up.
#include "base/sort.h"

#include <string.h>

void sort_items(Arena *scratch, void *items, size_t count, size_t size,
                int (*compare)(const void *left, const void *right)) {
  if (count < 2) return;
  char *from = items, *to = arena_allocate(scratch, count, size);
  size_t total = count * size;
  for (size_t run = size; run < total; run *= 2) {
    for (size_t out = 0; out < total;) {
      size_t left = out, middle = total - left > run ? left + run : total;
      size_t right = middle, end = total - middle > run ? middle + run : total;
      for (; out < end; out += size) {
        bool is_left = right == end || (left < middle && compare(from + left, from + right) <= 0);
        size_t *next = is_left ? &left : &right;
        memcpy(to + out, from + *next, size);
        *next += size;
      }
    }
    memcpy(from, to, total);
  }
}
