// link_index.h: a frozen table of sources and their symbols, built once and shared by many links.
//
// A link pays only for the symbols that it reaches, however large the index is.
#ifndef LOOMC_LINK_INDEX_H
#define LOOMC_LINK_INDEX_H

#include "loomc/module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loomc_link_index_t loomc_link_index_t;
typedef struct loomc_link_index_builder_t loomc_link_index_builder_t;

typedef enum loomc_link_provider_role_t {
  LOOMC_LINK_PROVIDER_ROLE_INPUT = 0,
  LOOMC_LINK_PROVIDER_ROLE_LIBRARY = 1,
} loomc_link_provider_role_t;

typedef enum loomc_link_provider_kind_t {
  LOOMC_LINK_PROVIDER_KIND_UNKNOWN = 0,
  LOOMC_LINK_PROVIDER_KIND_TEXT = 1,
  LOOMC_LINK_PROVIDER_KIND_BYTECODE = 2,
  LOOMC_LINK_PROVIDER_KIND_MATERIALIZED = 3,
} loomc_link_provider_kind_t;

typedef enum loomc_link_symbol_identity_t {
  LOOMC_LINK_SYMBOL_IDENTITY_PRIVATE = 0,
  LOOMC_LINK_SYMBOL_IDENTITY_GLOBAL = 1,
} loomc_link_symbol_identity_t;

typedef enum loomc_link_symbol_kind_t {
  LOOMC_LINK_SYMBOL_KIND_UNKNOWN = 0,
  LOOMC_LINK_SYMBOL_KIND_FUNCTION_DEFINITION = 1,  // also kernels and command programs
  LOOMC_LINK_SYMBOL_KIND_FUNCTION_DECLARATION = 2,
  LOOMC_LINK_SYMBOL_KIND_FUNCTION_TEMPLATE = 3,
  LOOMC_LINK_SYMBOL_KIND_FUNCTION_UKERNEL = 4,
  LOOMC_LINK_SYMBOL_KIND_GLOBAL = 5,
  LOOMC_LINK_SYMBOL_KIND_EXECUTABLE = 6,
  LOOMC_LINK_SYMBOL_KIND_RECORD = 7,  // targets, config and checks
} loomc_link_symbol_kind_t;

enum loomc_link_symbol_flags {
  LOOMC_LINK_SYMBOL_FLAG_PUBLIC = 1,
  LOOMC_LINK_SYMBOL_FLAG_IMPORT = 2,
  LOOMC_LINK_SYMBOL_FLAG_EXPORT = 4,
  LOOMC_LINK_SYMBOL_FLAG_DECLARATION = 8,
  LOOMC_LINK_SYMBOL_FLAG_CONCRETE_DEFINITION = 16,
  LOOMC_LINK_SYMBOL_FLAG_CONFIG = 32,
  LOOMC_LINK_SYMBOL_FLAG_TEST_ONLY = 64,
  LOOMC_LINK_SYMBOL_FLAG_RETAIN = 128,
};

// ---- Building ----

typedef struct loomc_link_index_builder_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_host_size_t block_size;  // ignored
} loomc_link_index_builder_options_t;

// NULL options make an input that is named as its source is.
typedef struct loomc_link_index_provider_options_t {
  loomc_string_view_t provider_name;
  loomc_link_provider_role_t role;
} loomc_link_index_provider_options_t;

typedef struct loomc_link_index_provider_slot_t {
  loomc_host_size_t ordinal;
} loomc_link_index_provider_slot_t;

loomc_status_t loomc_link_index_builder_create(loomc_context_t *context,
                                               const loomc_link_index_builder_options_t *options,
                                               loomc_allocator_t allocator,
                                               loomc_link_index_builder_t **out_builder);
void loomc_link_index_builder_release(loomc_link_index_builder_t *builder);

// The order of slots is the order of providers, whenever they are filled.
loomc_status_t loomc_link_index_builder_reserve_provider_slot(
    loomc_link_index_builder_t *builder, const loomc_link_index_provider_options_t *options,
    loomc_link_index_provider_slot_t *out_slot);
loomc_status_t loomc_link_index_builder_fill_source_slot(loomc_link_index_builder_t *builder,
                                                         loomc_link_index_provider_slot_t slot,
                                                         const loomc_source_t *source);
// Takes the module as it is now.
loomc_status_t loomc_link_index_builder_fill_module_slot(loomc_link_index_builder_t *builder,
                                                         loomc_link_index_provider_slot_t slot,
                                                         const loomc_module_t *module);
// Each reserves a slot and fills it. `out_slot` may be NULL.
loomc_status_t loomc_link_index_builder_add_source(
    loomc_link_index_builder_t *builder, const loomc_source_t *source,
    const loomc_link_index_provider_options_t *options, loomc_link_index_provider_slot_t *out_slot);
loomc_status_t loomc_link_index_builder_add_module(
    loomc_link_index_builder_t *builder, const loomc_module_t *module,
    const loomc_link_index_provider_options_t *options, loomc_link_index_provider_slot_t *out_slot);

// Parses and verifies every provider. The builder is still the caller's to release.
loomc_status_t loomc_link_index_builder_finish(loomc_link_index_builder_t *builder,
                                               loomc_link_index_t **out_index,
                                               loomc_result_t **out_result);

void loomc_link_index_retain(loomc_link_index_t *handle);
void loomc_link_index_release(loomc_link_index_t *handle);

// ---- Images ----

#define LOOMC_ARTIFACT_FORMAT_LINK_INDEX "loom-link-index"

// Verifies a module that has not been edited, and gives one artifact: the versioned image of an
// index with that one provider. Images laid end to end are the image of an index with them all.
loomc_status_t loomc_link_index_image_from_module(
    const loomc_module_t *module, const loomc_link_index_provider_options_t *options,
    loomc_allocator_t allocator, loomc_result_t **out_result);
// Checks an image and copies it, without parsing its text. A damaged one fails the result.
// With a NULL context, the index serves the linkers of any.
loomc_status_t loomc_link_index_load(loomc_context_t *context, loomc_byte_span_t image,
                                     loomc_allocator_t allocator, loomc_link_index_t **out_index,
                                     loomc_result_t **out_result);
// The image of an index that a builder made, which lasts as long as the index. Else it is empty.
loomc_byte_span_t loomc_link_index_image(const loomc_link_index_t *index);

// ---- Queries ----

typedef struct loomc_link_index_provider_t {
  loomc_host_size_t ordinal;
  loomc_link_provider_kind_t kind;
  loomc_link_provider_role_t role;
  loomc_string_view_t name;
  loomc_host_size_t module_start_ordinal, module_count;  // each has one module
} loomc_link_index_provider_t;

typedef struct loomc_link_index_module_t {
  loomc_host_size_t ordinal, provider_ordinal, provider_module_ordinal;
  loomc_string_view_t name;
  loomc_host_size_t symbol_start_ordinal, symbol_count;
} loomc_link_index_module_t;

typedef struct loomc_link_index_symbol_t {
  loomc_host_size_t ordinal, provider_ordinal, module_ordinal;
  loomc_host_size_t provider_module_ordinal, module_symbol_ordinal;
  loomc_string_view_t name;
  loomc_link_symbol_kind_t kind;
  loomc_link_symbol_identity_t identity;
  uint32_t flags;  // loomc_link_symbol_flags
} loomc_link_index_symbol_t;

// Ordinals count from 0 across the whole index. A query is false if there is no such item, and the
// names that it gives last as long as the index.
loomc_host_size_t loomc_link_index_provider_count(const loomc_link_index_t *index);
loomc_host_size_t loomc_link_index_module_count(const loomc_link_index_t *index);
loomc_host_size_t loomc_link_index_symbol_count(const loomc_link_index_t *index);
bool loomc_link_index_provider_at(const loomc_link_index_t *index, loomc_host_size_t ordinal,
                                  loomc_link_index_provider_t *out_provider);
bool loomc_link_index_module_at(const loomc_link_index_t *index, loomc_host_size_t ordinal,
                                loomc_link_index_module_t *out_module);
bool loomc_link_index_symbol_at(const loomc_link_index_t *index, loomc_host_size_t ordinal,
                                loomc_link_index_symbol_t *out_symbol);
// Searches the inputs and then the libraries, each in order. It does not settle duplicates.
bool loomc_link_index_lookup_global(const loomc_link_index_t *index, loomc_string_view_t name,
                                    loomc_link_index_symbol_t *out_symbol);
// The global after `symbol` that has the same name, in the order of that search.
bool loomc_link_index_next_global_duplicate(const loomc_link_index_t *index,
                                            const loomc_link_index_symbol_t *symbol,
                                            loomc_link_index_symbol_t *out_symbol);
// Searches only the private symbols of `module`.
bool loomc_link_index_lookup_private(const loomc_link_index_t *index,
                                     const loomc_link_index_module_t *module,
                                     loomc_string_view_t name,
                                     loomc_link_index_symbol_t *out_symbol);

#ifdef __cplusplus
}
#endif

#endif
