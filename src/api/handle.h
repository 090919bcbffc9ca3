// handle.h: what all objects of the public API share, and the checks that all its calls make.
#ifndef LOOMC_API_HANDLE_H
#define LOOMC_API_HANDLE_H

#include <stdatomic.h>

#include "base/text.h"
#include "loomc/status.h"

// The wasm build has one caller, web/wasm_entry.c, whose options TypeScript has checked. What only
// a program in C can get wrong, ask for or read stands behind this constant.
#ifdef __wasm__
#define SERVES_C false
#else
#define SERVES_C true
#endif

// The first member of each object.
typedef struct Handle {
  atomic_uint references;
  loomc_allocator_t allocator;
  Heap heap;  // draws on `allocator`, and is released with the handle
  Arena arena;
  void *parent;                    // a handle that is released after this one; may be NULL
  void (*finalize)(void *handle);  // may be NULL
} Handle;

// Makes a zeroed object of `size` bytes that retains `parent`. `out` points to the pointer that
// gets it, which is NULL after a failure.
loomc_status_t handle_create(size_t size, void *parent, loomc_allocator_t allocator, void *out);
// Both accept NULL.
void *handle_retain(const void *handle);
void handle_release(const void *handle);
// heap_guard() on the handle's heap, as a status.
loomc_status_t handle_guard(void *handle, void (*work)(void *data), void *data);

#define DEFINE_HANDLE(name)                                                       \
  void loomc_##name##_retain(loomc_##name##_t *handle) { handle_retain(handle); } \
  void loomc_##name##_release(loomc_##name##_t *handle) { handle_release(handle); }

PRINTF_LIKE(2) loomc_status_t status_of(loomc_status_code_t code, const char *format, ...);

// Returns INVALID_ARGUMENT, quoting the condition, unless a C caller has met it.
#define REQUIRE(condition)                                             \
  do {                                                                 \
    if (SERVES_C && !(condition)) return status_of_misuse(#condition); \
  } while (0)
loomc_status_t status_of_misuse(const char *condition);

// Sets an out parameter to NULL, as the first step of a call.
#define CLEAR_OUT(out) \
  do {                 \
    REQUIRE(out);      \
    *(out) = NULL;     \
  } while (0)

// A struct that a call accepts. `copy` receives it, and must start zeroed.
typedef struct OptionSlot {
  loomc_structure_type_t type;
  size_t size;
  void *copy;
} OptionSlot;

#define SLOT(type, copy) \
  { LOOMC_STRUCTURE_TYPE_##type, sizeof(copy), &(copy) }

// Checks `options` and its chain. The first slot is for `options` itself.
loomc_status_t read_options(const void *options, const OptionSlot *slots, size_t count);
#define READ_OPTIONS(options, ...)                                                        \
  LOOMC_RETURN_IF_ERROR((options) ? read_options(options, (OptionSlot[]){__VA_ARGS__},    \
                                                 COUNT_OF(((OptionSlot[]){__VA_ARGS__}))) \
                                  : loomc_ok_status())

static inline bool view_is_valid(loomc_string_view_t view) { return view.data || !view.size; }
bool view_is(loomc_string_view_t view, const char *string);
// A copy that is terminated by NUL.
const char *view_string(Arena *arena, loomc_string_view_t view);
// For "%.*s" in a message.
#define VIEW_ARGUMENTS(view) \
  (int)((view).size < 200 ? (view).size : 200), (view).size ? (view).data : ""

#endif
