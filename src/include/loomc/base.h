// base.h: views, allocators and the head of every extensible struct.
#ifndef LOOMC_BASE_H
#define LOOMC_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef size_t loomc_host_size_t;

// NULL is success; see status.h.
typedef struct loomc_status_handle_t *loomc_status_t;

// Need not be terminated by NUL.
typedef struct loomc_string_view_t {
  const char *data;
  loomc_host_size_t size;
} loomc_string_view_t;

static inline loomc_string_view_t loomc_make_string_view(const char *data, loomc_host_size_t size) {
  loomc_string_view_t view = {data, size};
  return view;
}
static inline loomc_string_view_t loomc_make_cstring_view(const char *string) {
  return loomc_make_string_view(string, string ? strlen(string) : 0);
}
static inline loomc_string_view_t loomc_string_view_empty(void) {
  return loomc_make_string_view(NULL, 0);
}
static inline bool loomc_string_view_is_empty(loomc_string_view_t view) { return view.size == 0; }
static inline bool loomc_string_view_equal(loomc_string_view_t left, loomc_string_view_t right) {
  return left.size == right.size && (!left.size || !memcmp(left.data, right.data, left.size));
}

typedef struct loomc_byte_span_t {
  const uint8_t *data;
  loomc_host_size_t data_length;
} loomc_byte_span_t;

static inline loomc_byte_span_t loomc_make_byte_span(const void *data, loomc_host_size_t length) {
  loomc_byte_span_t span = {(const uint8_t *)data, length};
  return span;
}
static inline loomc_byte_span_t loomc_byte_span_empty(void) {
  return loomc_make_byte_span(NULL, 0);
}
static inline bool loomc_byte_span_is_empty(loomc_byte_span_t span) {
  return span.data_length == 0;
}

typedef struct loomc_dimension3_t {
  uint32_t x, y, z;
} loomc_dimension3_t;

typedef uint32_t loomc_allocator_command_t;
enum {
  LOOMC_ALLOCATOR_COMMAND_MALLOC = 0,
  LOOMC_ALLOCATOR_COMMAND_CALLOC = 1,
  LOOMC_ALLOCATOR_COMMAND_REALLOC = 2,
  LOOMC_ALLOCATOR_COMMAND_FREE = 3,
};

// What `params` points to, except for FREE.
typedef struct loomc_allocator_alloc_params_t {
  loomc_host_size_t byte_length;
} loomc_allocator_alloc_params_t;

typedef loomc_status_t (*loomc_allocator_ctl_fn_t)(void *self, loomc_allocator_command_t command,
                                                   const void *params, void **inout_ptr);

// Must outlive what is made with it. A NULL `ctl` is refused.
typedef struct loomc_allocator_t {
  void *self;
  loomc_allocator_ctl_fn_t ctl;
} loomc_allocator_t;

static inline bool loomc_allocator_is_valid(loomc_allocator_t allocator) {
  return allocator.ctl != NULL;
}
// malloc and free.
loomc_allocator_t loomc_allocator_system(void);
// The memory is zeroed.
loomc_status_t loomc_allocator_malloc(loomc_allocator_t allocator, loomc_host_size_t byte_length,
                                      void **out_ptr);
loomc_status_t loomc_allocator_malloc_uninitialized(loomc_allocator_t allocator,
                                                    loomc_host_size_t byte_length, void **out_ptr);
void loomc_allocator_free(loomc_allocator_t allocator, void *ptr);
// The caller frees `data`, which is also terminated by NUL.
loomc_status_t loomc_string_view_clone(loomc_string_view_t view, loomc_allocator_t allocator,
                                       loomc_string_view_t *out_view);

// An extensible struct starts with `type`, `structure_size` and `next`. Zero it, then set what you
// need. Only a struct that hangs on another's `next` has to give its type.
typedef enum loomc_structure_type_t {
  LOOMC_STRUCTURE_TYPE_NONE = 0,
  LOOMC_STRUCTURE_TYPE_SOURCE_OPTIONS = 1,
  LOOMC_STRUCTURE_TYPE_WORKSPACE_OPTIONS = 2,
  LOOMC_STRUCTURE_TYPE_CONTEXT_OPTIONS = 3,
  LOOMC_STRUCTURE_TYPE_LINK_INDEX_BUILDER_OPTIONS = 4,
  LOOMC_STRUCTURE_TYPE_LINKER_OPTIONS = 5,
  LOOMC_STRUCTURE_TYPE_LINK_OPTIONS = 6,
  LOOMC_STRUCTURE_TYPE_MODULE_SERIALIZE_OPTIONS = 7,
  LOOMC_STRUCTURE_TYPE_MODULE_DESERIALIZE_OPTIONS = 8,
  LOOMC_STRUCTURE_TYPE_COMPILER_OPTIONS = 9,
  LOOMC_STRUCTURE_TYPE_COMPILE_OPTIONS = 10,
  LOOMC_STRUCTURE_TYPE_PASS_PROGRAM_OPTIONS = 11,
  LOOMC_STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS = 12,
  LOOMC_STRUCTURE_TYPE_TARGET_PIPELINE_OPTIONS = 13,
  LOOMC_STRUCTURE_TYPE_SPIRV_EMIT_OPTIONS = 14,
  LOOMC_STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS = 16,
  LOOMC_STRUCTURE_TYPE_SPIRV_PROFILE_OPTIONS = 17,
  LOOMC_STRUCTURE_TYPE_EMIT_OPTIONS = 18,
  LOOMC_STRUCTURE_TYPE_OPTION_DICT = 19,
  LOOMC_STRUCTURE_TYPE_SPIRV_VULKANINFO_PROFILE_OPTIONS = 20,
  LOOMC_STRUCTURE_TYPE_SOURCE_LOAD_OPTIONS = 21,
  LOOMC_STRUCTURE_TYPE_MODULE_FUNCTION_QUERY_OPTIONS = 26,
  LOOMC_STRUCTURE_TYPE_MODULE_GLOBAL_QUERY_OPTIONS = 27,
  LOOMC_STRUCTURE_TYPE_COMPILE_REPORT_OPTIONS = 31,
  LOOMC_STRUCTURE_TYPE_SANITIZER_OPTIONS = 32,
  LOOMC_STRUCTURE_TYPE_LAUNCH_CONFIG = 34,
  LOOMC_STRUCTURE_TYPE_COMPILE_ARTIFACT_OPTIONS = 42,
  LOOMC_STRUCTURE_TYPE_PASS_RUN_OPTIONS = 44,
  LOOMC_STRUCTURE_TYPE_MODULE_VERIFY_OPTIONS = 45,
  LOOMC_STRUCTURE_TYPE_MODULE_CONFIG_OPTIONS = 48,
  LOOMC_STRUCTURE_TYPE_LINK_REQUEST_OPTIONS = 60,
  LOOMC_STRUCTURE_TYPE_CMD_PROGRAM_PRODUCT_OPTIONS = 61,
  LOOMC_STRUCTURE_TYPE_CMD_PROGRAM_REQUEST_OPTIONS = 62,
  LOOMC_STRUCTURE_TYPE_CMD_PROGRAM_MODULE_OPTIONS = 63,
  LOOMC_STRUCTURE_TYPE_CMD_COMPILER_OPTIONS = 64,
  // Structs that upstream Loom lacks are numbered from here.
  LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS = 1000,
  LOOMC_STRUCTURE_TYPE_TARGET_PROFILE_OPTIONS = 1001,
  LOOMC_STRUCTURE_TYPE_CMD_ARGUMENT_OPTIONS = 1020,
} loomc_structure_type_t;

typedef struct loomc_option_entry_t {
  loomc_string_view_t key;
  loomc_string_view_t value;
} loomc_option_entry_t;

// Options by name. A chain may hold several; the last value of a key wins, and an unknown key
// fails the result.
typedef struct loomc_option_dict_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  const loomc_option_entry_t *entries;
  loomc_host_size_t entry_count;
} loomc_option_dict_t;

#ifdef __cplusplus
}
#endif

#endif
