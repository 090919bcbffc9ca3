// memory.c: heap blocks and the arenas carved from them.
#include "base/memory.h"

#include <string.h>

// Under AddressSanitizer only what was asked for may be touched, and a gap follows each request.
#ifdef __has_feature
#define HAS_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#endif
#if defined(__SANITIZE_ADDRESS__) || HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define GAP 32
#define FORBID(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#define ALLOW(memory, size) ASAN_UNPOISON_MEMORY_REGION(memory, size)
#else
#define GAP 0
#define FORBID(memory, size) (void)0
#define ALLOW(memory, size) (void)0
#endif

enum { ALIGNMENT = 8, FIRST_BLOCK = 2048, LARGEST_SHARED_BLOCK = 64 * 1024 };

// No single request may pass this, which keeps every size and count within 32 bits.
#define LARGEST_REQUEST ((size_t)1 << 31)

struct HeapBlock {
  HeapBlock *previous, *next;  // in the heap
  HeapBlock *sibling;          // in the arena
#if GAP
  size_t size;
#endif
  _Alignas(ALIGNMENT) char bytes[];
};

bool run_guarded(jmp_buf **innermost, void (*work)(void *data), void *data) {
  jmp_buf escape;
  jmp_buf *outer = *innermost;
  *innermost = &escape;
  if (setjmp(escape)) {
    *innermost = outer;
    return false;
  }
  work(data);
  *innermost = outer;
  return true;
}

bool heap_guard(Heap *heap, void (*work)(void *data), void *data) {
  return run_guarded(&heap->escape, work, data);
}

static _Noreturn void out_of_memory(const Heap *heap) { longjmp(*heap->escape, 1); }

static void release_block(Heap *heap, HeapBlock *block) {
  if (block->next) block->next->previous = block->previous;
  if (block->previous) {
    block->previous->next = block->next;
  } else {
    heap->blocks = block->next;
  }
  ALLOW(block->bytes, block->size);
  heap->release(heap->host, block);
}

void heap_release(Heap *heap) {
  for (HeapBlock *block = heap->blocks, *next; block; block = next) {
    next = block->next;
    ALLOW(block->bytes, block->size);
    heap->release(heap->host, block);
  }
  heap->blocks = NULL;
}

// Zeroed at once, because in WebAssembly each memset costs as much as hundreds of its bytes.
static char *add_block(Arena *arena, size_t size) {
  Heap *heap = arena->heap;
  HeapBlock *block = heap->allocate(heap->host, sizeof(HeapBlock) + size);
  if (!block) out_of_memory(heap);
  block->previous = NULL;
  block->next = heap->blocks;
  block->sibling = arena->blocks;
  if (heap->blocks) heap->blocks->previous = block;
  heap->blocks = arena->blocks = block;
#if GAP
  block->size = size;
#endif
  return memset(block->bytes, 0, size);
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
  if (count > LARGEST_REQUEST || (uint64_t)count * size > LARGEST_REQUEST) {
    out_of_memory(arena->heap);
  }
  size_t bytes = (count * size + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (bytes > arena->left || !arena->cursor) {
    size_t block = arena->next_size ? arena->next_size : FIRST_BLOCK;
    if (bytes > block / 2) return add_block(arena, GAP ? count * size : bytes);
    arena->cursor = add_block(arena, block);
    FORBID(arena->cursor, block);
    arena->left = block;
    arena->next_size = block < LARGEST_SHARED_BLOCK ? block * 2 : block;
  }
  void *memory = arena->cursor;
  ALLOW(memory, count * size);
  arena->cursor += bytes;
  arena->left -= bytes;
  return memory;
}

APART void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
  void *copy = arena_allocate(arena, count, size);
  return count ? memcpy(copy, items, count * size) : copy;
}

void arena_release(Arena *arena) {
  // The arena itself may live in one of its blocks.
  Heap *heap = arena->heap;
  HeapBlock *block = arena->blocks;
  *arena = (Arena){.heap = heap};
  for (HeapBlock *sibling; block; block = sibling) {
    sibling = block->sibling;
    release_block(heap, block);
  }
}

typedef LIST(void) AnyList;

APART static void move_list(Arena *arena, void *list, size_t extra, size_t size) {
  AnyList l;
  memcpy(&l, list, sizeof l);
  if (extra > LARGEST_REQUEST - l.count) out_of_memory(arena->heap);
  size_t wanted = l.count + (extra > l.count ? extra : l.count);
  if (wanted < 8) wanted = 8;
  void *grown = arena_allocate(arena, wanted, size);
  if (l.at) memcpy(grown, l.at, l.count * size);
  l.at = grown;
  l.capacity = (uint32_t)wanted;
  memcpy(list, &l, sizeof l);
}

void list_grow(Arena *arena, void *list, size_t extra, size_t size) {
  AnyList l;
  memcpy(&l, list, sizeof l);
  if (!l.at || extra > l.capacity - l.count) move_list(arena, list, extra, size);
}

void *list_lengthen(Arena *arena, void *list, size_t size) {
  AnyList l;
  memcpy(&l, list, sizeof l);
  if (l.count >= l.capacity) {
    move_list(arena, list, 1, size);
    memcpy(&l, list, sizeof l);
  }
  void *item = (char *)l.at + l.count++ * size;
  memcpy((char *)list + sizeof l.at, &l.count, sizeof l.count);
  return item;
}
