// command_queries.c: reading a command product, and making one of a stored image.
#include "api/product/product.h"

static bool is_command_product(const loomc_product_t *product) {
  return loomc_product_descriptor(product) == loomc_cmd_program_product_descriptor();
}

loomc_host_size_t loomc_cmd_program_product_program_count(const loomc_product_t *product) {
  return is_command_product(product) ? product->export_count : 0;
}

loomc_host_size_t loomc_cmd_program_product_entry_requirement_count(
    const loomc_product_t *product) {
  return is_command_product(product) ? product->requirements.count : 0;
}

// NULL if there is none, or nowhere to put the answer.
static const CommandImage *image_at(const loomc_product_t *product, size_t program,
                                    const void *out) {
  bool exists = out && program < loomc_cmd_program_product_program_count(product);
  return exists ? &product->programs[program].image : NULL;
}

static loomc_string_view_t string_at(const CommandImage *image, Field offset) {
  return loomc_make_cstring_view(image->strings.at + offset);
}

static uint32_t count_role(const CommandImage *image, Field role, Field end) {
  uint32_t count = 0;
  for (Field i = 0; i < end; i++) count += image->buffers.at[i].role == role;
  return count;
}

// All slots of scratch are one root, which follows the caller's.
static loomc_cmd_buffer_ref_t refer_to(const CommandImage *image, Extent extent) {
  const ImageBuffer *buffer = &image->buffers.at[extent.buffer];
  Field role = buffer->role == ROLE_FIXED ? ROLE_FIXED : ROLE_REBINDABLE;
  return (loomc_cmd_buffer_ref_t){(loomc_cmd_buffer_role_t)role,
                                  count_role(image, role, extent.buffer),
                                  buffer->offset + extent.offset, extent.length};
}

bool loomc_cmd_program_product_program_at(const loomc_product_t *product, loomc_host_size_t program,
                                          loomc_cmd_program_t *out_program) {
  const CommandImage *image = image_at(product, program, out_program);
  if (!image) return false;
  *out_program =
      (loomc_cmd_program_t){string_at(image, 0), *loomc_product_artifact_at(product, program),
                            product->programs[program].requirements.at, image->entries.count};
  return true;
}

bool loomc_cmd_program_product_entry_requirement_at(
    const loomc_product_t *product, loomc_host_size_t ordinal,
    loomc_cmd_entry_requirement_t *out_requirement) {
  if (!out_requirement || ordinal >= loomc_cmd_program_product_entry_requirement_count(product))
    return false;
  out_requirement->symbol = loomc_make_cstring_view(product->requirements.at[ordinal]);
  return true;
}

bool loomc_cmd_program_product_layout(const loomc_product_t *product, loomc_host_size_t program,
                                      loomc_cmd_program_layout_t *out_layout) {
  const CommandImage *image = image_at(product, program, out_layout);
  if (!image) return false;
  uint32_t fixed = count_role(image, ROLE_FIXED, image->buffers.count);
  uint32_t rebindable = count_role(image, ROLE_REBINDABLE, image->buffers.count);
  loomc_cmd_storage_requirement_t slab = {UINT32_MAX, 0, 0};
  for (uint32_t i = fixed + rebindable; i < image->buffers.count; i++) {
    const ImageBuffer *slot = &image->buffers.at[i];
    slab.binding_index = rebindable;
    slab.required_byte_length = slot->offset + slot->length;
    if (slab.minimum_alignment < slot->alignment) slab.minimum_alignment = slot->alignment;
  }
  *out_layout = (loomc_cmd_program_layout_t){
      .fixed_buffer_count = fixed,
      .rebindable_binding_count = rebindable + (slab.binding_index != UINT32_MAX),
      .executable_count = image->entries.count,
      .entry_count = image->entries.count,
      .transient = slab,
      .launch_counts = {UINT32_MAX, 0, 0},
      .command_count = image->commands.count,
      .launch_binding_count = fixed + rebindable,
      .parameter_root_count = fixed,
      .parameter_count = image->parameters.count};
  return true;
}

bool loomc_cmd_program_product_command_at(const loomc_product_t *product, loomc_host_size_t program,
                                          loomc_host_size_t command,
                                          loomc_cmd_command_t *out_command) {
  const CommandImage *image = image_at(product, program, out_command);
  if (!image || command >= image->commands.count) return false;
  const ImageCommand *row = &image->commands.at[command];
  uint32_t entry = (uint32_t)row->entry;
  *out_command = (loomc_cmd_command_t){
      .kind = (loomc_cmd_command_kind_t)row->kind,
      .begins_barrier_wave = command && row[-1].wave != row->wave,
      .argument_count = (uint32_t)row->argument_count,
      .payload.dispatch = {
          .executable_ordinal = entry,
          .entry_ordinal = entry,
          .requirement_ordinal = product->programs[program].requirements.at[entry]}};
  if (row->kind != DISPATCH_DIRECT) {
    out_command->payload.dispatch.workgroup_count_buffer = refer_to(image, row->counts.extent);
    return true;
  }
  for (int axis = 0; axis < 3; axis++)
    out_command->payload.dispatch.workgroup_count[axis] = (uint32_t)row->counts.numbers[axis];
  return true;
}

bool loomc_cmd_program_product_argument_at(const loomc_product_t *product,
                                           loomc_host_size_t program, loomc_host_size_t command,
                                           loomc_host_size_t argument,
                                           loomc_cmd_argument_t *out_argument) {
  const CommandImage *image = image_at(product, program, out_argument);
  if (!image || command >= image->commands.count) return false;
  const ImageCommand *owner = &image->commands.at[command];
  if (argument >= owner->argument_count) return false;
  const ImageArgument *row = &image->arguments.at[owner->first_argument + argument];
  *out_argument = (loomc_cmd_argument_t){(loomc_cmd_argument_kind_t)row->kind,
                                         {.scalar_bits = row->value.numbers[0]}};
  if (row->kind == ARGUMENT_BUFFER) out_argument->value.buffer = refer_to(image, row->value.extent);
  return true;
}

bool loomc_cmd_program_product_launch_binding_at(const loomc_product_t *product,
                                                 loomc_host_size_t program,
                                                 loomc_host_size_t ordinal,
                                                 loomc_cmd_launch_binding_t *out_binding) {
  const CommandImage *image = image_at(product, program, out_binding);
  if (!image || ordinal >= image->buffers.count || image->buffers.at[ordinal].role == ROLE_SCRATCH)
    return false;
  loomc_cmd_buffer_ref_t ref = refer_to(image, (Extent){.buffer = ordinal});
  *out_binding = (loomc_cmd_launch_binding_t){ref.role, ref.root_index};
  return true;
}

bool loomc_cmd_program_product_parameter_root_at(const loomc_product_t *product,
                                                 loomc_host_size_t program,
                                                 loomc_host_size_t ordinal,
                                                 loomc_cmd_parameter_root_t *out_root) {
  const CommandImage *image = image_at(product, program, out_root);
  for (uint32_t i = 0, fixed = 0; image && i < image->buffers.count; i++) {
    const ImageBuffer *buffer = &image->buffers.at[i];
    if (buffer->role != ROLE_FIXED || fixed++ != ordinal) continue;
    *out_root = (loomc_cmd_parameter_root_t){fixed - 1, buffer->length, buffer->alignment};
    return true;
  }
  return false;
}

bool loomc_cmd_program_product_parameter_at(const loomc_product_t *product,
                                            loomc_host_size_t program, loomc_host_size_t ordinal,
                                            loomc_cmd_parameter_t *out_parameter) {
  const CommandImage *image = image_at(product, program, out_parameter);
  if (!image || ordinal >= image->parameters.count) return false;
  const ImageParameter *row = &image->parameters.at[ordinal];
  *out_parameter =
      (loomc_cmd_parameter_t){string_at(image, row->key), refer_to(image, row->extent).root_index,
                              row->extent.offset, row->extent.length, PARAMETER_ALIGNMENT};
  return true;
}

// ---- Loading ----

typedef struct Loading {
  loomc_byte_span_t bytes;
  loomc_product_t *product;
} Loading;

static void load(Call *call) {
  const Loading *loading = call->data;
  loomc_product_t *product = loading->product;
  Arena *arena = &product->handle.arena;
  share_guard(&product->handle, call);
  CommandProgram *program = product->programs = arena_new(arena, CommandProgram);
  const CommandImage *image = &program->image;
  const char *problem =
      read_command_image(arena, loading->bytes.data, loading->bytes.data_length, &program->image);
  if (problem) {
    report_error(&call->module->log, (Span){0}, "COMMAND/IMAGE",
                 "the image of a command program cannot be read: %s", problem);
    return;
  }
  for (uint32_t i = 0; i < image->entries.count; i++) {
    list_push(arena, program->requirements, i);
    list_push(arena, product->requirements, image->strings.at + image->entries.at[i]);
  }
  add_command_artifact(call, image);
}

loomc_status_t loomc_cmd_program_product_load(loomc_byte_span_t image, loomc_allocator_t allocator,
                                              loomc_product_t **out_product,
                                              loomc_result_t **out_result) {
  CLEAR_OUT(out_product);
  CLEAR_OUT(out_result);
  REQUIRE(image.data || !image.data_length);
  Loading loading = {image, NULL};
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof *loading.product, NULL, allocator, (void *)&loading.product));
  loading.product->descriptor = loomc_cmd_program_product_descriptor();
  loading.product->export_count = 1;
  loomc_status_t status =
      run_call_alone(&(Call){.work = load, .data = &loading}, allocator, out_result);
  return finish_product(status, loading.product, *out_result, out_product);
}
