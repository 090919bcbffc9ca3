// program.h: building command programs, and reading the product. See docs/command-programs.md.
#ifndef LOOMC_TARGET_CMD_PROGRAM_H
#define LOOMC_TARGET_CMD_PROGRAM_H

#include "loomc/product.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LOOMC_ARTIFACT_FORMAT_CMD_PROGRAM "loom-command"

// ---- Building ----

typedef uint32_t loomc_cmd_program_product_flags_t;

// After the given roots come the input's public programs that they do not name.
enum { LOOMC_CMD_PROGRAM_PRODUCT_FLAG_INCLUDE_INPUT_EXPORTS = 1 };

// May be chained on the options of any build. It gives values to the roots' specializations, by
// name. Names that no root has are ignored.
typedef struct loomc_cmd_argument_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  const loomc_config_binding_t *arguments;
  loomc_host_size_t argument_count;
} loomc_cmd_argument_options_t;

// May also chain loomc_target_specialization_options_t and loomc_lowering_options_t.
typedef struct loomc_cmd_program_module_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  const loomc_link_index_t *library_index;  // holds only libraries; may be NULL
  loomc_string_view_t provider_name;        // what the module is called; empty keeps its own name
  // With or without `@`. They may be private, and their order and repeats are kept.
  const loomc_string_view_t *root_symbols;
  loomc_host_size_t root_symbol_count;
  loomc_cmd_program_product_flags_t flags;
  loomc_config_options_t config;
  // For every kernel, and for programs whose target is a target.decl. It excludes specializations
  // and target bindings. NULL leaves the targets as the source and those rows have them.
  const loomc_target_profile_t *target_profile;
  // Gets a request for each requirement that has a body. Without one, no kernel's body is linked.
  loomc_request_sink_t request_sink;
} loomc_cmd_program_module_options_t;

// The module is verified, and otherwise left as it is.
loomc_status_t loomc_cmd_program_product_build_module(
    loomc_workspace_t *workspace, const loomc_module_t *module,
    const loomc_cmd_program_module_options_t *options, loomc_allocator_t allocator,
    loomc_product_t **out_product, loomc_result_t **out_result);

typedef struct loomc_cmd_program_request_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  const loomc_link_index_t *library_index;
  uint32_t artifact_flags;  // 0
  loomc_config_options_t config;
  const loomc_target_profile_t *target_profile;
  loomc_request_sink_t request_sink;
} loomc_cmd_program_request_options_t;

// The request's descriptor must be that of command products.
loomc_status_t loomc_cmd_program_product_build_request(
    loomc_context_t *context, loomc_workspace_t *workspace, const loomc_request_t *request,
    const loomc_cmd_program_request_options_t *options, loomc_allocator_t allocator,
    loomc_product_t **out_product, loomc_result_t **out_result);

// A product of the one program in an image, with a requirement for each of its entries. A damaged
// image fails the result.
loomc_status_t loomc_cmd_program_product_load(loomc_byte_span_t image, loomc_allocator_t allocator,
                                              loomc_product_t **out_product,
                                              loomc_result_t **out_result);

// ---- Records ----

typedef struct loomc_cmd_program_t {
  loomc_string_view_t symbol;
  loomc_artifact_t artifact;                   // the image
  const uint32_t *entry_requirement_ordinals;  // for each of the program's entries
  loomc_host_size_t entry_requirement_count;
} loomc_cmd_program_t;

// The name under which the kernel is exported. Further variants add .1, .2 and so on.
typedef struct loomc_cmd_entry_requirement_t {
  loomc_string_view_t symbol;
} loomc_cmd_entry_requirement_t;

typedef struct loomc_cmd_storage_requirement_t {
  uint32_t binding_index;  // among the rebindable roots; UINT32_MAX if there is no such storage
  uint64_t required_byte_length, minimum_alignment;
} loomc_cmd_storage_requirement_t;

typedef struct loomc_cmd_program_layout_t {
  uint32_t fixed_buffer_count, rebindable_binding_count;  // the latter counts the scratch slab
  uint32_t executable_count, entry_count;                 // each entry has an executable of its own
  loomc_cmd_storage_requirement_t transient;              // the scratch slab
  loomc_cmd_storage_requirement_t launch_counts;          // none: computed counts are in scratch
  uint32_t command_count, launch_binding_count, parameter_root_count, parameter_count;
} loomc_cmd_program_layout_t;

// Each role numbers its roots from 0.
typedef enum loomc_cmd_buffer_role_t {
  LOOMC_CMD_BUFFER_ROLE_FIXED = 1,       // holds parameters, and is bound once
  LOOMC_CMD_BUFFER_ROLE_REBINDABLE = 2,  // is bound for each run
} loomc_cmd_buffer_role_t;

typedef struct loomc_cmd_buffer_ref_t {
  loomc_cmd_buffer_role_t role;
  uint32_t root_index;
  uint64_t byte_offset;
  uint64_t byte_length;  // UINT64_MAX reaches to the end of the root
} loomc_cmd_buffer_ref_t;

// A build gives only dispatches: no op of the language makes the others.
typedef enum loomc_cmd_command_kind_t {
  LOOMC_CMD_COMMAND_KIND_FILL = 1,
  LOOMC_CMD_COMMAND_KIND_COPY = 2,
  LOOMC_CMD_COMMAND_KIND_DISPATCH_DIRECT = 3,
  LOOMC_CMD_COMMAND_KIND_DISPATCH_INDIRECT_STATIC = 4,   // the counts are in a parameter
  LOOMC_CMD_COMMAND_KIND_DISPATCH_INDIRECT_DYNAMIC = 5,  // an earlier command may write them
  LOOMC_CMD_COMMAND_KIND_BARRIER_EXECUTION = 6,
  LOOMC_CMD_COMMAND_KIND_TIMESTAMP = 7,
} loomc_cmd_command_kind_t;

typedef struct loomc_cmd_command_t {
  loomc_cmd_command_kind_t kind;
  bool begins_barrier_wave;  // it waits for all commands before it
  uint32_t argument_count;
  union {
    struct {
      uint32_t executable_ordinal, entry_ordinal, requirement_ordinal;
      uint32_t workgroup_count[3];                    // of a direct dispatch
      loomc_cmd_buffer_ref_t workgroup_count_buffer;  // else three little-endian uint32_t
    } dispatch;
    struct {
      loomc_cmd_buffer_ref_t target;
      uint32_t pattern, pattern_length;
    } fill;
    struct {
      loomc_cmd_buffer_ref_t source, target;
    } copy;
    struct {
      loomc_cmd_buffer_ref_t target;
    } timestamp;
  } payload;
} loomc_cmd_command_t;

typedef enum loomc_cmd_argument_kind_t {
  LOOMC_CMD_ARGUMENT_KIND_BUFFER = 1,
  LOOMC_CMD_ARGUMENT_KIND_B8 = 2,  // also an i1
  LOOMC_CMD_ARGUMENT_KIND_B16 = 3,
  LOOMC_CMD_ARGUMENT_KIND_B32 = 4,
  LOOMC_CMD_ARGUMENT_KIND_B64 = 5,
  LOOMC_CMD_ARGUMENT_KIND_INDEX = 6,  // its sign is extended; the others are padded with zeros
  LOOMC_CMD_ARGUMENT_KIND_OFFSET = 7,
} loomc_cmd_argument_kind_t;

typedef struct loomc_cmd_argument_t {
  loomc_cmd_argument_kind_t kind;
  union {
    uint64_t scalar_bits;
    loomc_cmd_buffer_ref_t buffer;
  } value;
} loomc_cmd_argument_t;

// Where one buffer of the source's `launch(...)` has gone.
typedef struct loomc_cmd_launch_binding_t {
  loomc_cmd_buffer_role_t role;
  uint32_t root_index;
} loomc_cmd_launch_binding_t;

typedef struct loomc_cmd_parameter_root_t {
  uint32_t fixed_buffer_index;
  uint64_t required_byte_length, minimum_alignment;
} loomc_cmd_parameter_root_t;

typedef struct loomc_cmd_parameter_t {
  loomc_string_view_t key;
  uint32_t fixed_buffer_index;
  uint64_t byte_offset, byte_length, minimum_alignment;
} loomc_cmd_parameter_t;

// ---- Accessors ----
// What they give lasts as long as the product. Another kind of product, or an ordinal past the
// end, gives false or 0.

const loomc_product_descriptor_t *loomc_cmd_program_product_descriptor(void);
loomc_host_size_t loomc_cmd_program_product_program_count(const loomc_product_t *product);
bool loomc_cmd_program_product_program_at(const loomc_product_t *product, loomc_host_size_t program,
                                          loomc_cmd_program_t *out_program);
loomc_host_size_t loomc_cmd_program_product_entry_requirement_count(const loomc_product_t *product);
bool loomc_cmd_program_product_entry_requirement_at(const loomc_product_t *product,
                                                    loomc_host_size_t ordinal,
                                                    loomc_cmd_entry_requirement_t *out_requirement);
bool loomc_cmd_program_product_layout(const loomc_product_t *product, loomc_host_size_t program,
                                      loomc_cmd_program_layout_t *out_layout);
bool loomc_cmd_program_product_command_at(const loomc_product_t *product, loomc_host_size_t program,
                                          loomc_host_size_t command,
                                          loomc_cmd_command_t *out_command);
bool loomc_cmd_program_product_argument_at(const loomc_product_t *product,
                                           loomc_host_size_t program, loomc_host_size_t command,
                                           loomc_host_size_t argument,
                                           loomc_cmd_argument_t *out_argument);
bool loomc_cmd_program_product_launch_binding_at(const loomc_product_t *product,
                                                 loomc_host_size_t program,
                                                 loomc_host_size_t ordinal,
                                                 loomc_cmd_launch_binding_t *out_binding);
bool loomc_cmd_program_product_parameter_root_at(const loomc_product_t *product,
                                                 loomc_host_size_t program,
                                                 loomc_host_size_t ordinal,
                                                 loomc_cmd_parameter_root_t *out_root);
bool loomc_cmd_program_product_parameter_at(const loomc_product_t *product,
                                            loomc_host_size_t program, loomc_host_size_t ordinal,
                                            loomc_cmd_parameter_t *out_parameter);

#ifdef __cplusplus
}
#endif

#endif
