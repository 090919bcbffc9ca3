// stored.c: link index images, command images and vm:core artifacts, loaded and then used.
#include "base/table.h"
#include "loomc/target/cmd/program.h"
#include "trial.h"

enum { LENGTH_END = 12, IMAGE_HEAD_BYTES = 16 };
enum { MOST_ENTRIES = 4, MOST_ARGUMENTS = 12, MOST_RESULTS = 4 };

// ---- Link indexes ----

static void list_symbols(const loomc_link_index_t *index) {
  loomc_link_index_symbol_t symbol;
  loomc_link_index_symbol_t other;
  for (size_t i = 0; loomc_link_index_symbol_at(index, i, &symbol); i++) {
    loomc_link_index_module_t module;
    HOLDS(loomc_link_index_module_at(index, symbol.module_ordinal, &module));
    loomc_link_index_lookup_global(index, symbol.name, &other);
    loomc_link_index_lookup_private(index, &module, symbol.name, &other);
    loomc_link_index_next_global_duplicate(index, &symbol, &other);
  }
}

void link_and_compile(Trial *trial, loomc_string_view_t image, bool is_ours) {
  loomc_link_index_t *index;
  loomc_result_t *result;
  loomc_status_t status =
      loomc_link_index_load(kit.context, bytes_of(image), trial->allocator, &index, &result);
  HOLD(trial, link_index, index);
  if (!(is_ours ? must_succeed : succeeds)(trial, status, &result)) return;
  list_symbols(index);
  loomc_linker_t *linker;
  if (!is_done(trial, loomc_linker_create(kit.context, NULL, trial->allocator, &linker))) return;
  HOLD(trial, linker, linker);
  static const uint32_t flags[] = {
      LOOMC_LINK_FLAG_ALLOW_UNRESOLVED_SYMBOLS, LOOMC_LINK_FLAG_INCLUDE_ALL_INPUTS,
      LOOMC_LINK_FLAG_INCLUDE_INPUT_EXPORTS | LOOMC_LINK_FLAG_INCLUDE_INPUT_TESTS};
  for (size_t i = 0; i < LENGTH_OF(flags) && loomc_link_index_provider_count(index); i++) {
    loomc_link_options_t options = {.link_index = index,
                                    .mode = i ? LOOMC_LINK_MODE_LINK : LOOMC_LINK_MODE_MERGE,
                                    .flags = flags[i],
                                    .artifact_flags = LOOMC_LINK_ARTIFACT_FLAG_PLAN_TEXT};
    loomc_module_t *module;
    status = loomc_link_module(linker, kit.workspace, &options, &module, &result);
    HOLD(trial, module, module);
    if (succeeds(trial, status, &result) && i == 1) compile_and_use(trial, module, NULL, NULL);
  }
}

static void put_word(char *at, uint32_t word) {
  for (int i = 0; i < 4; i++) at[i] = (char)(word >> 8 * i);
}

// Gives each head the length and checksum of what follows, or no changed image would get past it.
// One that claims 16 MiB or more is left as it is.
static void repair(char *image, size_t size) {
  while (size > IMAGE_HEAD_BYTES && !image[LENGTH_END - 1]) {
    char *body = image + IMAGE_HEAD_BYTES;
    size -= IMAGE_HEAD_BYTES;
    size_t length = 0;
    while (length < size && (size - length < 4 || memcmp(body + length, image, 4) != 0)) length++;
    put_word(image + LENGTH_END - 4, (uint32_t)length);
    put_word(image + LENGTH_END, (uint32_t)hash_bytes(body, length));
    image = body + length;
    size -= length;
  }
}

void try_index(Trial *trial) {
  size_t size = trial->input.size;
  char *image = malloc(size + !size);
  hold(trial, image, free);
  if (size) memcpy(image, trial->input.data, size);
  repair(image, size);
  link_and_compile(trial, loomc_make_string_view(image, size), false);
}

// ---- Command programs ----

static void check_buffer(const loomc_cmd_program_layout_t *layout, loomc_cmd_buffer_ref_t buffer) {
  HOLDS(buffer.root_index < (buffer.role == LOOMC_CMD_BUFFER_ROLE_FIXED
                                 ? layout->fixed_buffer_count
                                 : layout->rebindable_binding_count));
}

static void check_command(const loomc_product_t *product, const loomc_cmd_program_layout_t *layout,
                          size_t position) {
  loomc_cmd_command_t command;
  loomc_cmd_entry_requirement_t entry;
  HOLDS(loomc_cmd_program_product_command_at(product, 0, position, &command));
  HOLDS(loomc_cmd_program_product_entry_requirement_at(
      product, command.payload.dispatch.requirement_ordinal, &entry));
  if (command.kind != LOOMC_CMD_COMMAND_KIND_DISPATCH_DIRECT)
    check_buffer(layout, command.payload.dispatch.workgroup_count_buffer);
  for (size_t i = 0; i < command.argument_count; i++) {
    loomc_cmd_argument_t argument;
    HOLDS(loomc_cmd_program_product_argument_at(product, 0, position, i, &argument));
    if (argument.kind == LOOMC_CMD_ARGUMENT_KIND_BUFFER)
      check_buffer(layout, argument.value.buffer);
  }
}

void read_commands(Trial *trial, loomc_string_view_t image, bool is_ours) {
  loomc_product_t *product;
  loomc_result_t *result;
  loomc_status_t status =
      loomc_cmd_program_product_load(bytes_of(image), trial->allocator, &product, &result);
  HOLD(trial, product, product);
  if (!(is_ours ? must_succeed : succeeds)(trial, status, &result)) return;
  loomc_cmd_program_t program;
  loomc_cmd_program_layout_t layout;
  HOLDS(loomc_cmd_program_product_program_at(product, 0, &program));
  HOLDS(loomc_cmd_program_product_layout(product, 0, &layout));
  for (size_t i = 0; i < layout.command_count; i++) check_command(product, &layout, i);
  loomc_cmd_launch_binding_t binding;
  for (size_t i = 0; i < layout.launch_binding_count; i++)
    HOLDS(loomc_cmd_program_product_launch_binding_at(product, 0, i, &binding));
  for (size_t i = 0; i < layout.parameter_count; i++) {
    loomc_cmd_parameter_t parameter;
    loomc_cmd_parameter_root_t root;
    HOLDS(loomc_cmd_program_product_parameter_at(product, 0, i, &parameter));
    HOLDS(loomc_cmd_program_product_parameter_root_at(product, 0, parameter.fixed_buffer_index,
                                                      &root));
    HOLDS(parameter.byte_offset + parameter.byte_length <= root.required_byte_length);
  }
}

void try_commands(Trial *trial) { read_commands(trial, trial->input, false); }

// ---- vm:core ----

// Each argument serves as a number or as a buffer. Their count is found by trying.
static void invoke(Trial *trial, loomc_vm_program_t *program, loomc_string_view_t entry) {
  uint64_t memory[8] = {0, 1, UINT64_MAX, 0x3F8000007FC00000};
  uint64_t results[MOST_RESULTS];
  loomc_vm_argument_t arguments[MOST_ARGUMENTS];
  for (size_t i = 0; i < MOST_ARGUMENTS; i++)
    arguments[i] = (loomc_vm_argument_t){sizeof memory, memory};
  loomc_vm_invocation_t call = {.entry = entry,
                                .arguments = arguments,
                                .results = results,
                                .workgroup_count = {1, 1, 1},
                                .range_length = 1};
  while (call.argument_count <= MOST_ARGUMENTS && call.result_count <= MOST_RESULTS) {
    loomc_result_t *result;
    loomc_status_t status = loomc_vm_program_invoke(program, &call, &result);
    trial->is_running = true;
    if (!status) succeeds(trial, status, &result);
    trial->is_running = false;
    bool lacks_results = contains(loomc_status_message(status), " results, ");
    if (loomc_status_consume_code(status) != LOOMC_STATUS_INVALID_ARGUMENT) return;
    *(lacks_results ? &call.result_count : &call.argument_count) += 1;
  }
}

void run_artifact(Trial *trial, loomc_string_view_t code, bool is_ours) {
  loomc_vm_program_t *program;
  loomc_result_t *result;
  loomc_status_t status =
      loomc_vm_program_load(bytes_of(code), trial->allocator, &program, &result);
  HOLD(trial, vm_program, program);
  if (!(is_ours ? must_succeed : succeeds)(trial, status, &result)) return;
  // A loop may rightly run for ever.
  if (contains(code, "scf.for") || contains(code, "scf.while")) return;
  for (size_t i = 0; i < MOST_ENTRIES; i++) {
    loomc_string_view_t entry = next_after(&code, "export = \"", "\"");
    if (entry.size) invoke(trial, program, entry);
  }
}

void try_vm(Trial *trial) { run_artifact(trial, trial->input, false); }
