// product.c: the handles of products and requests.
#include "api/product/product.h"

struct loomc_product_descriptor_t {
  const char *name;
};

DEFINE_HANDLE(product)
DEFINE_HANDLE(request)

const loomc_product_descriptor_t *loomc_compiled_module_product_descriptor(void) {
  static const loomc_product_descriptor_t DESCRIPTOR = {"module"};
  return &DESCRIPTOR;
}

const loomc_product_descriptor_t *loomc_cmd_program_product_descriptor(void) {
  static const loomc_product_descriptor_t DESCRIPTOR = {"command"};
  return &DESCRIPTOR;
}

loomc_status_t finish_product(loomc_status_t status, loomc_product_t *product,
                              loomc_result_t *result, loomc_product_t **out_product) {
  if (status || !loomc_result_succeeded(result)) {
    handle_release(product);
  } else {
    product->handle.parent = handle_retain(result);
    *out_product = product;
  }
  return status;
}

const loomc_product_descriptor_t *loomc_product_descriptor(const loomc_product_t *product) {
  return product ? product->descriptor : NULL;
}

loomc_host_size_t loomc_product_artifact_count(const loomc_product_t *product) {
  return product ? loomc_result_artifact_count(product->handle.parent) : 0;
}

const loomc_artifact_t *loomc_product_artifact_at(const loomc_product_t *product,
                                                  loomc_host_size_t ordinal) {
  return product ? loomc_result_artifact_at(product->handle.parent, ordinal) : NULL;
}

loomc_host_size_t loomc_product_export_count(const loomc_product_t *product) {
  return product ? product->export_count : 0;
}

loomc_host_size_t loomc_product_requirement_count(const loomc_product_t *product) {
  return product ? product->requirements.count : 0;
}

// ---- Requests ----

static void finalize_request(void *handle) { handle_release(((loomc_request_t *)handle)->profile); }

loomc_status_t loomc_request_create(const loomc_product_descriptor_t *descriptor,
                                    loomc_source_t *source, const loomc_request_root_t *roots,
                                    loomc_host_size_t root_count,
                                    const loomc_request_binding_t *bindings,
                                    loomc_host_size_t binding_count, loomc_allocator_t allocator,
                                    loomc_request_t **out_request) {
  CLEAR_OUT(out_request);
  bool is_valid = descriptor && source && roots && root_count && root_count <= UINT32_MAX / 64 &&
                  (bindings || !binding_count) && binding_count <= UINT32_MAX / 64;
  for (size_t i = 0; is_valid && i < root_count; i++) is_valid = !roots[i].reserved;
  for (size_t i = 0; is_valid && i < binding_count; i++) {
    uint32_t ordinal = bindings[i].requirement_ordinal;
    is_valid = bindings[i].root_ordinal < root_count &&
               ordinal != LOOMC_REQUIREMENT_ORDINAL_INVALID &&
               (!i || bindings[i - 1].requirement_ordinal < ordinal);
  }
  if (SERVES_C && !is_valid)
    return status_of_misuse("a source, roots, and bindings of them in order");
  loomc_request_t *request;
  size_t size = sizeof *request + root_count * sizeof *roots + binding_count * sizeof *bindings;
  LOOMC_RETURN_IF_ERROR(handle_create(size, source, allocator, (void *)&request));
  request->handle.finalize = finalize_request;
  request->descriptor = descriptor;
  request->root_count = root_count;
  request->binding_count = binding_count;
  request->bindings = (loomc_request_binding_t *)(request->roots + root_count);
  memcpy(request->roots, roots, root_count * sizeof *roots);
  if (binding_count) memcpy(request->bindings, bindings, binding_count * sizeof *bindings);
  *out_request = request;
  return loomc_ok_status();
}

const loomc_product_descriptor_t *loomc_request_product_descriptor(const loomc_request_t *request) {
  return request ? request->descriptor : NULL;
}

loomc_source_t *loomc_request_source(const loomc_request_t *request) {
  return request ? request->handle.parent : NULL;
}

loomc_host_size_t loomc_request_root_count(const loomc_request_t *request) {
  return request ? request->root_count : 0;
}

bool loomc_request_root_at(const loomc_request_t *request, loomc_request_root_ordinal_t ordinal,
                           loomc_request_root_t *out_root) {
  if (!out_root || ordinal >= loomc_request_root_count(request)) return false;
  *out_root = request->roots[ordinal];
  return true;
}

loomc_host_size_t loomc_request_binding_count(const loomc_request_t *request) {
  return request ? request->binding_count : 0;
}

bool loomc_request_binding_at(const loomc_request_t *request, loomc_host_size_t ordinal,
                              loomc_request_binding_t *out_binding) {
  if (!out_binding || ordinal >= loomc_request_binding_count(request)) return false;
  *out_binding = request->bindings[ordinal];
  return true;
}
