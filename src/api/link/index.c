// index.c: writing images of link indexes, and loading them.
#include "api/link/link.h"

DEFINE_HANDLE(link_index)

static void write_module_image(Call *call) {
  const loomc_link_index_provider_options_t *options = call->data;
  if (!ensure_verified(call)) return;
  const char *name = name_provider(call, options->provider_name, call->module);
  Text image = {.arena = &call->scratch};
  write_image(&image, call->module, name, options->role);
  add_artifact(call, LOOMC_ARTIFACT_KIND_MODULE, LOOMC_ARTIFACT_FORMAT_LINK_INDEX, name, &image);
}

loomc_status_t loomc_link_index_image_from_module(
    const loomc_module_t *module, const loomc_link_index_provider_options_t *options,
    loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  loomc_link_index_provider_options_t given = {0};
  if (options) given = *options;
  REQUIRE(module && !module->progress.edited && provider_is_valid(given.provider_name, given.role));
  return call_module(module, &(Call){.work = write_module_image, .data = &given}, allocator,
                     out_result);
}

static void finalize_index(void *handle) {
  heap_release(&((loomc_link_index_t *)handle)->store.heap);
}

void fill_link_index(Call *call, loomc_byte_span_t image) {
  loomc_link_index_t *self = link_index_of(call);
  index_image(&self->index, &self->store, image.data, image.data_length);
  freeze_index(&self->index);
  for (uint32_t i = 0; i < self->index.providers.count; i++) {
    LinkProvider *provider = self->index.providers.at[i];
    provider->file.owner = self;
    self->has_inputs |= !provider->is_library;
  }
}

loomc_status_t make_link_index(loomc_context_t *context, Call *call, loomc_allocator_t allocator,
                               loomc_link_index_t **out_index, loomc_result_t **out_result) {
  loomc_link_index_t *self;
  LOOMC_RETURN_IF_ERROR(handle_create(sizeof *self, context, allocator, (void *)&self));
  self->handle.finalize = finalize_index;
  Module *store = call->module = &self->store;
  share_allocator(store, &self->handle);
  store->arena.heap = &store->heap;
  store->log.arena = self->index.arena = self->image.arena = &store->arena;
  loomc_status_t status = run_call(call, allocator, out_result);
  *out_index = keep_on_success(self, *out_result);
  return status;
}

static void load(Call *call) { fill_link_index(call, *(const loomc_byte_span_t *)call->data); }

loomc_status_t loomc_link_index_load(loomc_context_t *context, loomc_byte_span_t image,
                                     loomc_allocator_t allocator, loomc_link_index_t **out_index,
                                     loomc_result_t **out_result) {
  CLEAR_OUT(out_index);
  CLEAR_OUT(out_result);
  REQUIRE(image.data || !image.data_length);
  return make_link_index(context, &(Call){.work = load, .data = &image}, allocator, out_index,
                         out_result);
}

loomc_byte_span_t loomc_link_index_image(const loomc_link_index_t *index) {
  return index ? loomc_make_byte_span(index->image.at, index->image.count)
               : loomc_byte_span_empty();
}
