// request.c: the calls that consume a request: compiling it, and linking it with libraries.
#include "api/product/product.h"

typedef struct Naming {
  const loomc_request_t *request;
  OpenRequest *out;
} Naming;

// Aliases define no symbol, and so have no ordinal.
static void name_roots(Call *call) {
  const Naming *naming = call->data;
  Module *module = call->module;
  LIST(Name) names = {0};
  for (uint32_t i = 0; i < module->defs.count; i++) {
    if (module->defs.at[i]->name) list_push(&call->scratch, names, module->defs.at[i]->name);
  }
  size_t count = naming->request->root_count;
  loomc_string_view_t *roots = arena_array(&module->arena, loomc_string_view_t, count);
  naming->out->roots = roots;
  for (size_t i = 0; i < count; i++) {
    loomc_request_root_t root = naming->request->roots[i];
    if (!root.module_ordinal && root.symbol_ordinal < names.count && !root.goal) {
      roots[i] = loomc_make_cstring_view(names.at[root.symbol_ordinal]);
    } else {
      report_error(&module->log, (Span){0}, "NAME/ENTRY",
                   "root %zu of the request names no symbol of its source", i);
    }
  }
}

loomc_status_t open_request(loomc_context_t *context, loomc_workspace_t *workspace,
                            const loomc_request_t *request, loomc_allocator_t allocator,
                            OpenRequest *out, loomc_result_t **out_result) {
  LOOMC_RETURN_IF_ERROR(loomc_module_deserialize_from_source(context, workspace,
                                                             loomc_request_source(request), NULL,
                                                             allocator, &out->module, out_result));
  if (!out->module) return loomc_ok_status();
  loomc_result_release(*out_result);
  Call call = {.work = name_roots, .data = &(Naming){request, out}};
  loomc_status_t status = call_module(out->module, &call, allocator, out_result);
  if (loomc_result_succeeded(*out_result)) {
    loomc_result_release(*out_result);
    *out_result = NULL;
  } else {
    handle_release(out->module);
    out->module = NULL;
  }
  return status;
}

loomc_status_t loomc_compile_request(loomc_compiler_t *compiler, loomc_workspace_t *workspace,
                                     const loomc_pass_program_t *pass_program,
                                     const loomc_request_t *request,
                                     const loomc_compile_options_t *options,
                                     loomc_allocator_t allocator, loomc_product_t **out_product,
                                     loomc_result_t **out_result) {
  CLEAR_OUT(out_product);
  CLEAR_OUT(out_result);
  REQUIRE(compiler &&
          loomc_request_product_descriptor(request) == loomc_compiled_module_product_descriptor());
  OpenRequest open;
  LOOMC_RETURN_IF_ERROR(open_request(((const Handle *)compiler)->parent, workspace, request,
                                     allocator, &open, out_result));
  if (!open.module) return loomc_ok_status();
  loomc_product_t *product;
  loomc_status_t status = handle_create(sizeof *product, NULL, allocator, (void *)&product);
  if (!status) {
    product->descriptor = request->descriptor;
    product->export_count = (uint32_t)request->root_count;
    status = compile_open_request(compiler, pass_program, request, &open, options, allocator,
                                  out_result);
  }
  handle_release(open.module);
  return finish_product(status, product, *out_result, out_product);
}

// ---- Linking ----

typedef struct Relinking {
  const loomc_request_t *request;
  const loomc_string_view_t *names;
  loomc_request_t **out;
} Relinking;

// Roots keep their names through a link, but not their places.
static void write_request(Call *call) {
  const Relinking *job = call->data;
  const loomc_request_t *from = job->request;
  Module *module = call->module;
  Table ordinals = {0};
  for (uint32_t i = 0; i < module->defs.count; i++) {
    Name name = module->defs.at[i]->name;
    if (name) table_set(&call->scratch, &ordinals, (uintptr_t)name, ordinals.count + 1);
  }
  loomc_request_root_t *roots = arena_array(&call->scratch, loomc_request_root_t, from->root_count);
  for (size_t i = 0; i < from->root_count; i++) {
    Name name = module_name(module, job->names[i].data);
    roots[i].symbol_ordinal = table_get(&ordinals, (uintptr_t)name) - 1;
  }
  add_module_text(call, LOOMC_ARTIFACT_KIND_MODULE, module->log.files.at[0].name);
  if (call->status) return;
  loomc_allocator_t allocator = ((const Handle *)call->result)->allocator;
  loomc_source_t *source;
  call->status = loomc_artifact_create_source(loomc_result_artifact_at(call->result, 0),
                                              LOOMC_SOURCE_FORMAT_TEXT, allocator, &source);
  if (call->status) return;
  call->status = loomc_request_create(from->descriptor, source, roots, from->root_count,
                                      from->bindings, from->binding_count, allocator, job->out);
  handle_release(source);
  if (call->status) return;
  (*job->out)->profile = handle_retain(from->profile);
  (*job->out)->lowering_flags = from->lowering_flags;
  (*job->out)->subgroup_size = from->subgroup_size;
}

loomc_status_t loomc_link_request(loomc_linker_t *linker, loomc_workspace_t *workspace,
                                  const loomc_request_t *request,
                                  const loomc_link_request_options_t *options,
                                  loomc_allocator_t allocator, loomc_request_t **out_request,
                                  loomc_result_t **out_result) {
  CLEAR_OUT(out_request);
  CLEAR_OUT(out_result);
  REQUIRE(linker && request);
  loomc_link_request_options_t given = {0};
  READ_OPTIONS(options, SLOT(LINK_REQUEST_OPTIONS, given));
  OpenRequest open;
  LOOMC_RETURN_IF_ERROR(open_request(((const Handle *)linker)->parent, workspace, request,
                                     allocator, &open, out_result));
  if (!open.module) return loomc_ok_status();
  loomc_link_options_t link = {
      .link_index = (loomc_link_index_t *)given.library_index,
      .module_name = given.module_name,
      .mode = LOOMC_LINK_MODE_LINK,
      .root_symbols = open.roots,
      .root_symbol_count = request->root_count,
      .config = given.config,
      .module_providers = &(loomc_link_module_provider_t){.module = open.module},
      .module_provider_count = 1};
  loomc_module_t *linked;
  loomc_status_t status = loomc_link_module(linker, workspace, &link, &linked, out_result);
  if (linked) {
    loomc_result_release(*out_result);
    Call call = {.work = write_request, .data = &(Relinking){request, open.roots, out_request}};
    status = call_module(linked, &call, allocator, out_result);
  }
  handle_release(linked);
  handle_release(open.module);
  return status;
}
