// product.h: products and requests from the inside.
#ifndef LOOMC_API_PRODUCT_PRODUCT_H
#define LOOMC_API_PRODUCT_PRODUCT_H

#include "api/module.h"
#include "command/command.h"
#include "loomc/target/cmd/program.h"

struct loomc_product_t {
  Handle handle;  // its parent is the result that holds its artifacts
  const loomc_product_descriptor_t *descriptor;
  uint32_t export_count;
  CommandProgram *programs;  // of a command product, one for each export
  LIST(const char *) requirements;
};

struct loomc_request_t {
  Handle handle;  // its parent is the source
  const loomc_product_descriptor_t *descriptor;
  const loomc_target_profile_t *profile;   // retained; may be NULL
  uint32_t lowering_flags, subgroup_size;  // of the build that published it
  size_t root_count, binding_count;
  loomc_request_binding_t *bindings;  // they follow the roots
  loomc_request_root_t roots[];
};

// The last step of a call that has made `product`, which may be NULL. Hands that out, with the
// artifacts of `result`, if all went well, and otherwise releases it.
loomc_status_t finish_product(loomc_status_t status, loomc_product_t *product,
                              loomc_result_t *result, loomc_product_t **out_product);

// The image as the result's next artifact.
void add_command_artifact(Call *call, const CommandImage *image);

// A request's source as a module, with the name of each root. The caller releases `module`, which
// is NULL after errors, and the names go with it.
typedef struct OpenRequest {
  loomc_module_t *module;
  const loomc_string_view_t *roots;
} OpenRequest;

loomc_status_t open_request(loomc_context_t *context, loomc_workspace_t *workspace,
                            const loomc_request_t *request, loomc_allocator_t allocator,
                            OpenRequest *out, loomc_result_t **out_result);
// In compile.c, with the other compiles. A NULL pass program is the target's, and emits too.
loomc_status_t compile_open_request(const loomc_compiler_t *compiler,
                                    const loomc_pass_program_t *pass_program,
                                    const loomc_request_t *request, const OpenRequest *open,
                                    const loomc_compile_options_t *options,
                                    loomc_allocator_t allocator, loomc_result_t **out_result);

#endif
