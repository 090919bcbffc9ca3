// builder.c: gathering providers, and freezing them into a link index.
#include "api/link/link.h"
#include "loom/loom.h"

typedef struct Slot {
  const char *name;  // may be empty
  bool is_library, was_module;
  loomc_source_t *source;  // retained; NULL until the slot is filled
} Slot;

struct loomc_link_index_builder_t {
  Handle handle;  // its parent is the context
  LIST(Slot) slots;
  const loomc_link_index_provider_options_t *wanted;  // while a slot is reserved
  Module parsed;  // each provider in turn, while the index is made
};

static void finalize_builder(void *handle) {
  loomc_link_index_builder_t *builder = handle;
  for (uint32_t i = 0; i < builder->slots.count; i++) handle_release(builder->slots.at[i].source);
}

loomc_status_t loomc_link_index_builder_create(loomc_context_t *context,
                                               const loomc_link_index_builder_options_t *options,
                                               loomc_allocator_t allocator,
                                               loomc_link_index_builder_t **out_builder) {
  CLEAR_OUT(out_builder);
  REQUIRE(context);
  loomc_link_index_builder_options_t given = {0};
  READ_OPTIONS(options, SLOT(LINK_INDEX_BUILDER_OPTIONS, given));
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof **out_builder, context, allocator, (void *)out_builder));
  (*out_builder)->handle.finalize = finalize_builder;
  return loomc_ok_status();
}

void loomc_link_index_builder_release(loomc_link_index_builder_t *builder) {
  handle_release(builder);
}

// ---- Slots ----

static void push_slot(void *data) {
  loomc_link_index_builder_t *builder = data;
  Arena *arena = &builder->handle.arena;
  Slot slot = {.name = view_string(arena, builder->wanted->provider_name),
               .is_library = builder->wanted->role};
  list_push(arena, builder->slots, slot);
}

loomc_status_t loomc_link_index_builder_reserve_provider_slot(
    loomc_link_index_builder_t *builder, const loomc_link_index_provider_options_t *options,
    loomc_link_index_provider_slot_t *out_slot) {
  static const loomc_link_index_provider_options_t DEFAULTS = {0};
  REQUIRE(builder && out_slot);
  REQUIRE(!options || provider_is_valid(options->provider_name, options->role));
  builder->wanted = options ? options : &DEFAULTS;
  out_slot->ordinal = builder->slots.count;
  return handle_guard(builder, push_slot, builder);
}

static loomc_status_t check_vacant(const loomc_link_index_builder_t *builder,
                                   loomc_link_index_provider_slot_t slot) {
  REQUIRE(builder && slot.ordinal < builder->slots.count);
  if (!builder->slots.at[slot.ordinal].source) return loomc_ok_status();
  return status_of(LOOMC_STATUS_ALREADY_EXISTS, "slot %zu is already filled", slot.ordinal);
}

loomc_status_t loomc_link_index_builder_fill_source_slot(loomc_link_index_builder_t *builder,
                                                         loomc_link_index_provider_slot_t slot,
                                                         const loomc_source_t *source) {
  LOOMC_RETURN_IF_ERROR(check_vacant(builder, slot));
  REQUIRE(source);
  builder->slots.at[slot.ordinal].source = handle_retain(source);
  return loomc_ok_status();
}

loomc_status_t loomc_link_index_builder_fill_module_slot(loomc_link_index_builder_t *builder,
                                                         loomc_link_index_provider_slot_t slot,
                                                         const loomc_module_t *module) {
  LOOMC_RETURN_IF_ERROR(check_vacant(builder, slot));
  LOOMC_RETURN_IF_ERROR(check_usable(module));
  Slot *filled = &builder->slots.at[slot.ordinal];
  filled->was_module = true;
  return module_text(module, builder->handle.allocator, &filled->source);
}

// Without a slot to hand back, a failure must not leave one behind.
static loomc_status_t add(loomc_link_index_builder_t *builder, const loomc_source_t *source,
                          const loomc_module_t *module,
                          const loomc_link_index_provider_options_t *options,
                          loomc_link_index_provider_slot_t *out_slot) {
  loomc_link_index_provider_slot_t slot = {0};
  LOOMC_RETURN_IF_ERROR(loomc_link_index_builder_reserve_provider_slot(builder, options, &slot));
  loomc_status_t status = module ? loomc_link_index_builder_fill_module_slot(builder, slot, module)
                                 : loomc_link_index_builder_fill_source_slot(builder, slot, source);
  if (status) builder->slots.count--;
  if (!status && out_slot) *out_slot = slot;
  return status;
}

loomc_status_t loomc_link_index_builder_add_source(
    loomc_link_index_builder_t *builder, const loomc_source_t *source,
    const loomc_link_index_provider_options_t *options,
    loomc_link_index_provider_slot_t *out_slot) {
  return add(builder, source, NULL, options, out_slot);
}

loomc_status_t loomc_link_index_builder_add_module(
    loomc_link_index_builder_t *builder, const loomc_module_t *module,
    const loomc_link_index_provider_options_t *options,
    loomc_link_index_provider_slot_t *out_slot) {
  return add(builder, NULL, module, options, out_slot);
}

// ---- Freezing ----

typedef struct Reading {
  Module *module;
  const loomc_source_t *source;
  const char *name;
} Reading;

static void read_source(void *reading) {
  const Reading *r = reading;
  parse_source(r->module, r->source, r->name, loomc_source_format(r->source));
}

// The provider is parsed in a module of its own, which is then released. Its text and what is
// reported about it go to the call's log.
static void write_slot(Call *call, Module *parsed, const Slot *slot, Text *image) {
  Diagnostics *log = &call->module->log;
  uint32_t errors = log->error_count;
  const char *name = view_string(&call->scratch, loomc_source_identifier(slot->source));
  if (!*name) name = *slot->name ? slot->name : "<source>";
  const loomc_link_index_builder_t *builder = call->data;
  *parsed = (Module){.heap = builder->handle.heap};
  parsed->heap.blocks = NULL;
  parsed->heap.escape = call->module->heap.escape;
  module_init(parsed);
  parsed->log = *log;
  run_guarded(&parsed->escape, read_source, &(Reading){parsed, slot->source, name});
  if (parsed->log.error_count == errors) verify_module(parsed);
  if (!parsed->log.error_count)
    write_image(image, parsed, *slot->name ? slot->name : name, slot->is_library);
  *log = parsed->log;
  heap_release(&parsed->heap);
}

static void freeze(Call *call) {
  loomc_link_index_builder_t *builder = call->data;
  loomc_link_index_t *self = link_index_of(call);
  for (uint32_t i = 0; i < builder->slots.count; i++) {
    const Slot *slot = &builder->slots.at[i];
    list_push(&self->store.arena, self->was_module, slot->was_module);
    if (slot->source) {
      write_slot(call, &builder->parsed, slot, &self->image);
    } else {
      report_error(&self->store.log, (Span){0}, "LINK/EMPTY_SLOT",
                   "slot %u%s%s was reserved and never filled", i, *slot->name ? " for " : "",
                   slot->name);
    }
  }
  if (!call_failed(call)) fill_link_index(call, loomc_link_index_image(self));
}

loomc_status_t loomc_link_index_builder_finish(loomc_link_index_builder_t *builder,
                                               loomc_link_index_t **out_index,
                                               loomc_result_t **out_result) {
  CLEAR_OUT(out_index);
  CLEAR_OUT(out_result);
  REQUIRE(builder);
  loomc_status_t status =
      make_link_index(builder->handle.parent, &(Call){.work = freeze, .data = builder},
                      builder->handle.allocator, out_index, out_result);
  heap_release(&builder->parsed.heap);
  return status;
}
