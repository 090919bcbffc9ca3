// module.h: reading, verifying, printing and listing a Loom module.
#ifndef LOOMC_MODULE_H
#define LOOMC_MODULE_H

#include "loomc/context.h"
#include "loomc/result.h"
#include "loomc/workspace.h"

#ifdef __cplusplus
extern "C" {
#endif

// Mutable. Once a call that edits it has failed, or any call on it has run out of memory, it can
// only be released: other calls give FAILED_PRECONDITION.
typedef struct loomc_module_t loomc_module_t;
void loomc_module_retain(loomc_module_t *handle);
void loomc_module_release(loomc_module_t *handle);

typedef struct loomc_module_deserialize_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_source_format_t format;
  loomc_string_view_t identifier;  // replaces the source's
  uint32_t max_errors;             // 0 picks the default
} loomc_module_deserialize_options_t;

// These parse but do not verify. The module is NULL when the result has failed.
loomc_status_t loomc_module_deserialize_from_source(
    loomc_context_t *context, loomc_workspace_t *workspace, const loomc_source_t *source,
    const loomc_module_deserialize_options_t *options, loomc_allocator_t allocator,
    loomc_module_t **out_module, loomc_result_t **out_result);
loomc_status_t loomc_module_deserialize_text_from_source(
    loomc_context_t *context, loomc_workspace_t *workspace, const loomc_source_t *source,
    const loomc_module_deserialize_options_t *options, loomc_allocator_t allocator,
    loomc_module_t **out_module, loomc_result_t **out_result);
loomc_status_t loomc_module_deserialize_from_file(loomc_context_t *context,
                                                  loomc_workspace_t *workspace, FILE *file,
                                                  const loomc_module_deserialize_options_t *options,
                                                  loomc_allocator_t allocator,
                                                  loomc_module_t **out_module,
                                                  loomc_result_t **out_result);
loomc_status_t loomc_module_deserialize_from_path(
    loomc_context_t *context, loomc_workspace_t *workspace, loomc_string_view_t path,
    const loomc_module_deserialize_options_t *options, loomc_allocator_t allocator,
    loomc_module_t **out_module, loomc_result_t **out_result);

typedef enum loomc_module_text_presentation_t {
  LOOMC_MODULE_TEXT_PRESENTATION_DEFAULT = 0,
  LOOMC_MODULE_TEXT_PRESENTATION_GENERIC = 1,
  LOOMC_MODULE_TEXT_PRESENTATION_LOW_ASM = 2,
  LOOMC_MODULE_TEXT_PRESENTATION_PRESERVE = 3,
} loomc_module_text_presentation_t;

// There is one text form. PRESERVE keeps each `loc(..)` of the source, and `print_locations` also
// gives every other op its own place. BYTECODE, GENERIC and LOW_ASM give UNIMPLEMENTED.
typedef struct loomc_module_serialize_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_source_format_t format;
  loomc_string_view_t identifier;
  loomc_module_text_presentation_t text_presentation;
  uint32_t reserved;
  bool print_locations;
} loomc_module_serialize_options_t;

loomc_status_t loomc_module_serialize_to_source(const loomc_module_t *module,
                                                const loomc_module_serialize_options_t *options,
                                                loomc_allocator_t allocator,
                                                loomc_source_t **out_source);
loomc_status_t loomc_module_serialize_text_to_source(
    const loomc_module_t *module, const loomc_module_serialize_options_t *options,
    loomc_allocator_t allocator, loomc_source_t **out_source);
loomc_status_t loomc_module_serialize_to_file(const loomc_module_t *module,
                                              const loomc_module_serialize_options_t *options,
                                              FILE *file);
loomc_status_t loomc_module_serialize_to_path(const loomc_module_t *module,
                                              const loomc_module_serialize_options_t *options,
                                              loomc_string_view_t path,
                                              loomc_allocator_t allocator);

// The copy of an edited module is made from its printed text, to which its diagnostics then refer.
loomc_status_t loomc_module_clone(const loomc_module_t *module, loomc_workspace_t *workspace,
                                  loomc_allocator_t allocator, loomc_module_t **out_module);

typedef enum loomc_module_verify_scope_t {
  LOOMC_MODULE_VERIFY_SCOPE_DEFAULT = 0,
  LOOMC_MODULE_VERIFY_SCOPE_STRUCTURAL = 1,  // the same, as verification never consults a target
} loomc_module_verify_scope_t;

typedef struct loomc_module_verify_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  uint32_t max_errors;
  uint32_t reserved;
  loomc_module_verify_scope_t scope;
} loomc_module_verify_options_t;

loomc_status_t loomc_module_verify(loomc_module_t *module,
                                   const loomc_module_verify_options_t *options,
                                   loomc_allocator_t allocator, loomc_result_t **out_result);

// Symbols may be asked for with or without `@`. The names that come back have none, and last as
// long as the module. Ordinals count in source order.

typedef enum loomc_module_function_kind_t {
  LOOMC_MODULE_FUNCTION_KIND_UNKNOWN = 0,
  LOOMC_MODULE_FUNCTION_KIND_FUNCTION = 1,
  LOOMC_MODULE_FUNCTION_KIND_KERNEL = 2,
  LOOMC_MODULE_FUNCTION_KIND_TARGET_FUNCTION = 3,  // after lowering
  LOOMC_MODULE_FUNCTION_KIND_TARGET_KERNEL = 4,
} loomc_module_function_kind_t;

static inline bool loomc_module_function_kind_is_kernel(loomc_module_function_kind_t kind) {
  return kind == LOOMC_MODULE_FUNCTION_KIND_KERNEL ||
         kind == LOOMC_MODULE_FUNCTION_KIND_TARGET_KERNEL;
}

enum {
  LOOMC_MODULE_FUNCTION_FLAG_PUBLIC = 1,
  LOOMC_MODULE_FUNCTION_FLAG_HAS_EXPORT_INFO = 2,
};

typedef struct loomc_module_function_t {
  loomc_host_size_t function_ordinal;
  loomc_string_view_t symbol_name;
  loomc_module_function_kind_t kind;
  uint32_t flags;
} loomc_module_function_t;

// An empty symbol and UNKNOWN match everything.
typedef struct loomc_module_function_query_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t function_symbol;
  loomc_module_function_kind_t kind;
} loomc_module_function_query_options_t;

// `out_count` gets the number of matches, which may exceed `capacity`. A symbol without a match
// fails the result.
loomc_status_t loomc_module_query_functions(const loomc_module_t *module,
                                            const loomc_module_function_query_options_t *options,
                                            loomc_allocator_t allocator, loomc_host_size_t capacity,
                                            loomc_module_function_t *out_functions,
                                            loomc_host_size_t *out_count,
                                            loomc_result_t **out_result);
// Where a `try` function gives false, its twin gives NOT_FOUND.
loomc_status_t loomc_module_get_function_at(const loomc_module_t *module, loomc_host_size_t ordinal,
                                            loomc_module_function_t *out_function);
bool loomc_module_try_get_function_at(const loomc_module_t *module, loomc_host_size_t ordinal,
                                      loomc_module_function_t *out_function);
loomc_status_t loomc_module_lookup_function(const loomc_module_t *module,
                                            loomc_string_view_t symbol,
                                            loomc_module_function_t *out_function);
bool loomc_module_try_lookup_function(const loomc_module_t *module, loomc_string_view_t symbol,
                                      loomc_module_function_t *out_function);

enum { LOOMC_MODULE_FUNCTION_EXPORT_FLAG_HAS_SYMBOL = 1 };

typedef struct loomc_module_function_export_info_t {
  uint32_t flags;
  loomc_string_view_t export_symbol;
} loomc_module_function_export_info_t;

loomc_status_t loomc_module_function_get_export_info(const loomc_module_t *module,
                                                     const loomc_module_function_t *function,
                                                     loomc_module_function_export_info_t *out_info);
bool loomc_module_function_try_get_export_info(const loomc_module_t *module,
                                               const loomc_module_function_t *function,
                                               loomc_module_function_export_info_t *out_info);
loomc_status_t loomc_module_function_get_export_info_at(
    const loomc_module_t *module, loomc_host_size_t ordinal,
    loomc_module_function_export_info_t *out_info);
bool loomc_module_function_try_get_export_info_at(const loomc_module_t *module,
                                                  loomc_host_size_t ordinal,
                                                  loomc_module_function_export_info_t *out_info);

typedef enum loomc_module_global_kind_t {
  LOOMC_MODULE_GLOBAL_KIND_UNKNOWN = 0,
  LOOMC_MODULE_GLOBAL_KIND_CONSTANT = 1,
  LOOMC_MODULE_GLOBAL_KIND_VARIABLE = 2,
} loomc_module_global_kind_t;

enum { LOOMC_MODULE_GLOBAL_FLAG_PUBLIC = 1 };

typedef struct loomc_module_global_t {
  loomc_host_size_t global_ordinal;
  loomc_string_view_t symbol_name;
  loomc_module_global_kind_t kind;
  uint32_t flags;
} loomc_module_global_t;

typedef struct loomc_module_global_query_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t global_symbol;
  loomc_module_global_kind_t kind;
} loomc_module_global_query_options_t;

loomc_status_t loomc_module_query_globals(const loomc_module_t *module,
                                          const loomc_module_global_query_options_t *options,
                                          loomc_allocator_t allocator, loomc_host_size_t capacity,
                                          loomc_module_global_t *out_globals,
                                          loomc_host_size_t *out_count,
                                          loomc_result_t **out_result);
loomc_status_t loomc_module_get_global_at(const loomc_module_t *module, loomc_host_size_t ordinal,
                                          loomc_module_global_t *out_global);
bool loomc_module_try_get_global_at(const loomc_module_t *module, loomc_host_size_t ordinal,
                                    loomc_module_global_t *out_global);
loomc_status_t loomc_module_lookup_global(const loomc_module_t *module, loomc_string_view_t symbol,
                                          loomc_module_global_t *out_global);
bool loomc_module_try_lookup_global(const loomc_module_t *module, loomc_string_view_t symbol,
                                    loomc_module_global_t *out_global);

// Verifies, then describes the check.* ops and what they call in one JSON artifact, for a runner.
loomc_status_t loomc_module_query_checks(loomc_module_t *module, loomc_allocator_t allocator,
                                         loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
