// handle.c: allocators, reference counts and extensible structs.
#include "api/handle.h"

#include <stdlib.h>

// Longer chains are taken for cycles.
enum { MAX_CHAIN = 64 };

static loomc_status_t system_ctl(void *self, loomc_allocator_command_t command, const void *params,
                                 void **inout_ptr) {
  (void)self;
  if (command == LOOMC_ALLOCATOR_COMMAND_FREE) {
    free(*inout_ptr);
    *inout_ptr = NULL;
    return loomc_ok_status();
  }
  REQUIRE(command < LOOMC_ALLOCATOR_COMMAND_FREE && params);
  size_t size = ((const loomc_allocator_alloc_params_t *)params)->byte_length;
  bool resizes = SERVES_C && command == LOOMC_ALLOCATOR_COMMAND_REALLOC;
  void *memory = resizes ? realloc(*inout_ptr, size ? size : 1) : malloc(size ? size : 1);
  if (!memory) return loomc_status_from_code(LOOMC_STATUS_RESOURCE_EXHAUSTED);
  *inout_ptr = command == LOOMC_ALLOCATOR_COMMAND_CALLOC ? memset(memory, 0, size) : memory;
  return loomc_ok_status();
}

loomc_allocator_t loomc_allocator_system(void) { return (loomc_allocator_t){.ctl = system_ctl}; }

static loomc_status_t allocate(loomc_allocator_t allocator, loomc_allocator_command_t command,
                               size_t size, void **out_ptr) {
  CLEAR_OUT(out_ptr);
  if (!SERVES_C) allocator = loomc_allocator_system();
  loomc_allocator_alloc_params_t params = {size};
  loomc_status_t status = allocator.ctl ? allocator.ctl(allocator.self, command, &params, out_ptr)
                                        : status_of_misuse("allocator.ctl");
  // An allocator may refuse without saying so.
  return status || *out_ptr ? status : loomc_status_from_code(LOOMC_STATUS_RESOURCE_EXHAUSTED);
}

loomc_status_t loomc_allocator_malloc(loomc_allocator_t allocator, loomc_host_size_t byte_length,
                                      void **out_ptr) {
  return allocate(allocator, LOOMC_ALLOCATOR_COMMAND_CALLOC, byte_length, out_ptr);
}

loomc_status_t loomc_allocator_malloc_uninitialized(loomc_allocator_t allocator,
                                                    loomc_host_size_t byte_length, void **out_ptr) {
  return allocate(allocator, LOOMC_ALLOCATOR_COMMAND_MALLOC, byte_length, out_ptr);
}

void loomc_allocator_free(loomc_allocator_t allocator, void *ptr) {
  if (!SERVES_C) allocator = loomc_allocator_system();
  if (!ptr || !allocator.ctl) return;
  loomc_status_free(allocator.ctl(allocator.self, LOOMC_ALLOCATOR_COMMAND_FREE, NULL, &ptr));
}

loomc_status_t loomc_string_view_clone(loomc_string_view_t view, loomc_allocator_t allocator,
                                       loomc_string_view_t *out_view) {
  REQUIRE(out_view);
  *out_view = loomc_string_view_empty();
  REQUIRE(view_is_valid(view) && view.size < SIZE_MAX);
  void *copy;
  loomc_status_t status = loomc_allocator_malloc(allocator, view.size + 1, &copy);
  if (status || !copy) return status;
  if (view.size) memcpy(copy, view.data, view.size);
  *out_view = loomc_make_string_view(copy, view.size);
  return loomc_ok_status();
}

bool view_is(loomc_string_view_t view, const char *string) {
  return loomc_string_view_equal(view, loomc_make_cstring_view(string));
}

const char *view_string(Arena *arena, loomc_string_view_t view) {
  char *string = arena_array(arena, char, view.size + 1);
  return view.size ? memcpy(string, view.data, view.size) : string;
}

static void *heap_allocate(void *host, size_t size) {
  void *memory;
  loomc_status_t status =
      loomc_allocator_malloc_uninitialized(((Handle *)host)->allocator, size, &memory);
  return loomc_status_consume_code(status) == LOOMC_STATUS_OK ? memory : NULL;
}

static void heap_free(void *host, void *memory) {
  loomc_allocator_free(((Handle *)host)->allocator, memory);
}

loomc_status_t handle_create(size_t size, void *parent, loomc_allocator_t allocator, void *out) {
  void *memory;
  loomc_status_t status = loomc_allocator_malloc(allocator, size, &memory);
  Handle *handle = status ? NULL : memory;
  memcpy(out, (void *)&handle, sizeof memory);
  if (!handle) return status;
  atomic_init(&handle->references, 1);
  if (SERVES_C) handle->allocator = allocator;
  handle->heap = (Heap){.host = handle, .allocate = heap_allocate, .release = heap_free};
  handle->arena.heap = &handle->heap;
  handle->parent = handle_retain(parent);
  return loomc_ok_status();
}

void *handle_retain(const void *handle) {
  Handle *self = (Handle *)handle;
  if (self) atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed);
  return self;
}

void handle_release(const void *handle) {
  Handle *self = (Handle *)handle;
  if (!self || atomic_fetch_sub_explicit(&self->references, 1, memory_order_acq_rel) != 1) return;
  void *parent = self->parent;
  if (self->finalize) self->finalize(self);
  heap_release(&self->heap);
  loomc_allocator_free(self->allocator, self);
  handle_release(parent);
}

loomc_status_t handle_guard(void *handle, void (*work)(void *data), void *data) {
  bool finished = heap_guard(&((Handle *)handle)->heap, work, data);
  return loomc_status_from_code(finished ? LOOMC_STATUS_OK : LOOMC_STATUS_RESOURCE_EXHAUSTED);
}

// The start of every extensible struct.
typedef struct Head {
  loomc_structure_type_t type;
  size_t structure_size;
  const void *next;
} Head;

// No struct has grown yet, so each has one valid size, and later ones that are larger.
static loomc_status_t read_slot(const void *options, const OptionSlot *slot, Head head) {
  if (SERVES_C && head.structure_size && head.structure_size < slot->size) {
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT,
                     "structure_size is %zu, but a structure of type %d has %zu bytes",
                     head.structure_size, (int)slot->type, slot->size);
  }
  memcpy(slot->copy, options, slot->size);
  return loomc_ok_status();
}

// `position` is that of its slot, or `count`.
static loomc_status_t check_chained(Head head, size_t position, size_t count, bool repeats) {
  if (!head.type)
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "a chained structure has no type");
  if (position == count) {
    return status_of(LOOMC_STATUS_UNIMPLEMENTED, "this call takes no structure of type %d",
                     (int)head.type);
  }
  if (!repeats) return loomc_ok_status();
  return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "structure type %d repeats in the chain",
                   (int)head.type);
}

loomc_status_t read_options(const void *options, const OptionSlot *slots, size_t count) {
  Head head;
  memcpy(&head, options, sizeof head);
  if (SERVES_C && head.type && head.type != slots->type) {
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "expected structure type %d, found %d",
                     (int)slots->type, (int)head.type);
  }
  LOOMC_RETURN_IF_ERROR(read_slot(options, slots, head));
  uint32_t seen = 1;
  for (int length = 0; (options = head.next); length++) {
    memcpy(&head, options, sizeof head);
    size_t i = 0;
    while (i < count && slots[i].type != head.type) i++;
    bool repeats =
        head.type == LOOMC_STRUCTURE_TYPE_OPTION_DICT ? length > MAX_CHAIN : seen >> i & 1;
    if (SERVES_C) LOOMC_RETURN_IF_ERROR(check_chained(head, i, count, repeats));
    seen |= 1U << i;
    LOOMC_RETURN_IF_ERROR(read_slot(options, &slots[i], head));
  }
  return loomc_ok_status();
}
