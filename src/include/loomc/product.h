// product.h: the immutable output of a build, and requests for what it leaves to be compiled.
#ifndef LOOMC_PRODUCT_H
#define LOOMC_PRODUCT_H

#include "loomc/compile.h"
#include "loomc/link.h"

#ifdef __cplusplus
extern "C" {
#endif

// Says what kind of product one is, or a request asks for. Compare descriptors by address.
typedef struct loomc_product_descriptor_t loomc_product_descriptor_t;

typedef struct loomc_product_t loomc_product_t;
void loomc_product_retain(loomc_product_t *handle);
void loomc_product_release(loomc_product_t *handle);

// Each gives NULL or 0 for NULL, and past the end.
const loomc_product_descriptor_t *loomc_product_descriptor(const loomc_product_t *product);
loomc_host_size_t loomc_product_artifact_count(const loomc_product_t *product);
const loomc_artifact_t *loomc_product_artifact_at(const loomc_product_t *product,
                                                  loomc_host_size_t ordinal);
loomc_host_size_t loomc_product_export_count(const loomc_product_t *product);
loomc_host_size_t loomc_product_requirement_count(const loomc_product_t *product);

// ---- Requests ----

typedef uint32_t loomc_requirement_ordinal_t;
typedef uint32_t loomc_request_root_ordinal_t;
typedef uint32_t loomc_request_root_goal_t;

#define LOOMC_REQUIREMENT_ORDINAL_INVALID UINT32_MAX
#define LOOMC_REQUEST_ROOT_ORDINAL_INVALID UINT32_MAX
#define LOOMC_REQUEST_ROOT_GOAL_DEFAULT 0

// The source is Loom text with one module. A symbol's ordinal is its position there.
typedef struct loomc_request_root_t {
  uint32_t module_ordinal, symbol_ordinal;
  loomc_request_root_goal_t goal;
  uint32_t reserved;  // 0
} loomc_request_root_t;

// Says which root of the request fills a requirement of the product that published it.
typedef struct loomc_request_binding_t {
  loomc_requirement_ordinal_t requirement_ordinal;
  loomc_request_root_ordinal_t root_ordinal;
} loomc_request_binding_t;

// Immutable and self-contained, so that any thread may compile it at any time.
typedef struct loomc_request_t loomc_request_t;
void loomc_request_retain(loomc_request_t *handle);
void loomc_request_release(loomc_request_t *handle);

// There must be a root, and the bindings' requirements must increase.
loomc_status_t loomc_request_create(const loomc_product_descriptor_t *descriptor,
                                    loomc_source_t *source, const loomc_request_root_t *roots,
                                    loomc_host_size_t root_count,
                                    const loomc_request_binding_t *bindings,
                                    loomc_host_size_t binding_count, loomc_allocator_t allocator,
                                    loomc_request_t **out_request);
const loomc_product_descriptor_t *loomc_request_product_descriptor(const loomc_request_t *request);
// Borrowed.
loomc_source_t *loomc_request_source(const loomc_request_t *request);
loomc_host_size_t loomc_request_root_count(const loomc_request_t *request);
bool loomc_request_root_at(const loomc_request_t *request, loomc_request_root_ordinal_t ordinal,
                           loomc_request_root_t *out_root);
loomc_host_size_t loomc_request_binding_count(const loomc_request_t *request);
bool loomc_request_binding_at(const loomc_request_t *request, loomc_host_size_t ordinal,
                              loomc_request_binding_t *out_binding);

// The callback owns one reference, even if it fails. Its failure stops the build, and is the
// build's status. A request's bindings count only if the build then succeeds.
typedef struct loomc_request_sink_t {
  loomc_status_t (*publish)(void *user_data, loomc_request_t *request);
  void *user_data;
} loomc_request_sink_t;

// ---- Compiling and linking requests ----

const loomc_product_descriptor_t *loomc_compiled_module_product_descriptor(void);

// Compiles the request's roots as loomc_compile_module does. With a NULL pass program it acts as
// loomc_compile_artifact instead, and the product holds the target's code and its reflection.
// Unless the options choose profiles, a request that a build published is compiled for the build's.
loomc_status_t loomc_compile_request(loomc_compiler_t *compiler, loomc_workspace_t *workspace,
                                     const loomc_pass_program_t *pass_program,
                                     const loomc_request_t *request,
                                     const loomc_compile_options_t *options,
                                     loomc_allocator_t allocator, loomc_product_t **out_product,
                                     loomc_result_t **out_result);

typedef struct loomc_link_request_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  const loomc_link_index_t *library_index;
  loomc_string_view_t module_name;
  loomc_config_options_t config;
} loomc_link_request_options_t;

// Gives a self-contained request with the same descriptor, order of roots and bindings.
loomc_status_t loomc_link_request(loomc_linker_t *linker, loomc_workspace_t *workspace,
                                  const loomc_request_t *request,
                                  const loomc_link_request_options_t *options,
                                  loomc_allocator_t allocator, loomc_request_t **out_request,
                                  loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
