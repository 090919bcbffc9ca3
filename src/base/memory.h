// memory.h: a heap that can be released whole, arenas on top of it, and growing lists.
//
// Allocation never returns NULL. When the host's allocator fails, control leaves for the
// innermost heap_guard(), and since the heap knows every block, nothing leaks.
#ifndef LOOMC_BASE_MEMORY_H
#define LOOMC_BASE_MEMORY_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Never inlined. For the rare part of a hot function, which would make every call save more
// registers, and for a small function whose many copies would outweigh the calls.
#ifdef __GNUC__
#define APART __attribute__((noinline))
#else
#define APART
#endif

typedef struct HeapBlock HeapBlock;

typedef struct Heap {
  void *host;
  void *(*allocate)(void *host, size_t size);  // NULL on failure
  void (*release)(void *host, void *memory);
  HeapBlock *blocks;
  jmp_buf *escape;
} Heap;

// Calls `work`. False if it left by a longjmp to `**innermost`.
bool run_guarded(jmp_buf **innermost, void (*work)(void *data), void *data);
// Calls `work`. False if memory ran out; what `work` was changing may then only be released.
bool heap_guard(Heap *heap, void (*work)(void *data), void *data);
void heap_release(Heap *heap);

// Start one as `Arena arena = {.heap = heap}`.
typedef struct Arena {
  Heap *heap;
  HeapBlock *blocks;
  char *cursor;
  size_t left, next_size;
} Arena;

// Zeroed, and aligned to 8 bytes.
void *arena_allocate(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
// Gives all memory back. The arena stays usable.
void arena_release(Arena *arena);

#define arena_array(arena, T, count) ((T *)arena_allocate(arena, count, sizeof(T)))
#define arena_new(arena, T) arena_array(arena, T, 1)

// A growing array, empty when zeroed. Growth moves `at`.
#define LIST(T)               \
  struct {                    \
    T *at;                    \
    uint32_t count, capacity; \
  }

// `list` points at the fields of a LIST.
void list_grow(Arena *arena, void *list, size_t extra, size_t size);

// Makes room for `extra` more items.
#define list_reserve(arena, list, extra) \
  list_grow(arena, (void *)&(list).at, extra, sizeof *(list).at)

// Gives the new last item.
void *list_lengthen(Arena *arena, void *list, size_t size);

// The item's expression may run before the list grows, which can fail. So it must neither touch the
// list nor retain a handle. The first form is the smaller code.
#ifdef __GNUC__
#define list_push(arena, list, ...)                                                             \
  ((void)(*(__typeof__((list).at))list_lengthen(arena, (void *)&(list).at, sizeof *(list).at) = \
              (__VA_ARGS__)))
#else
#define list_push(arena, list, ...)                             \
  (list_lengthen(arena, (void *)&(list).at, sizeof *(list).at), \
   (void)((list).at[(list).count - 1] = (__VA_ARGS__)))
#endif

#endif
