// command_test.c: command products through the C API: options, accessors, requests and images.
#include "loomc/target/cmd/compiler.h"
#include "support.h"

#define KERNELS_PATH "tests/command/inputs/kernels.loom"
#define PROGRAMS_PATH "tests/command/inputs/programs.loom"
#define CMD(name) loomc_cmd_program_product_##name

typedef struct Shop {
  Kit kit;
  loomc_link_index_t *library;
  loomc_module_t *module;
} Shop;

// With `inputs`, the index also holds the programs.
static loomc_link_index_t *make_index(const Kit *kit, bool inputs) {
  loomc_link_index_builder_t *builder;
  EXPECT_OK(loomc_link_index_builder_create(kit->context, NULL, SYSTEM, &builder));
  for (int i = 0; i <= inputs; i++) {
    loomc_module_t *module = load_module(kit, i ? PROGRAMS_PATH : KERNELS_PATH);
    loomc_link_index_provider_options_t options = {.role = !i};
    EXPECT_OK(loomc_link_index_builder_add_module(builder, module, &options, NULL));
    loomc_module_release(module);
  }
  loomc_link_index_t *index;
  loomc_result_t *result;
  EXPECT_OK(loomc_link_index_builder_finish(builder, &index, &result));
  EXPECT_SUCCESS(result);
  loomc_link_index_builder_release(builder);
  return index;
}

// Keeps the requests, and refuses number `failing`, counted from 1.
typedef struct Inbox {
  loomc_request_t *requests[8];
  size_t count, failing;
} Inbox;

static loomc_status_t receive(void *data, loomc_request_t *request) {
  Inbox *inbox = data;
  inbox->requests[inbox->count++] = request;
  if (inbox->count != inbox->failing) return loomc_ok_status();
  return loomc_make_status(LOOMC_STATUS_ABORTED, "the inbox is full");
}

static void empty_inbox(Inbox *inbox) {
  while (inbox->count) loomc_request_release(inbox->requests[--inbox->count]);
}

static loomc_cmd_program_module_options_t options_for(const Shop *shop,
                                                      const loomc_string_view_t *root) {
  return (loomc_cmd_program_module_options_t){
      .type = LOOMC_STRUCTURE_TYPE_CMD_PROGRAM_MODULE_OPTIONS,
      .library_index = shop->library,
      .root_symbols = root,
      .root_symbol_count = 1};
}

// `code` is that of the first error, or NULL if the build must succeed.
static loomc_product_t *build(const Shop *shop, const loomc_cmd_program_module_options_t *options,
                              const char *code) {
  loomc_product_t *product;
  loomc_result_t *result;
  EXPECT_OK(
      CMD(build_module)(shop->kit.workspace, shop->module, options, SYSTEM, &product, &result));
  EXPECT_ERROR(code, result);
  EXPECT(!product == !!code);
  return product;
}

static bool has_name(const loomc_product_t *product, size_t ordinal, const char *name) {
  loomc_cmd_program_t program;
  return CMD(program_at)(product, ordinal, &program) && is(program.symbol, name) &&
         is(program.artifact.identifier, name) && is(program.artifact.format, "loom-command");
}

static void expect_fork(const loomc_product_t *product, size_t at) {
  loomc_cmd_program_layout_t layout;
  EXPECT(CMD(layout)(product, at, &layout));
  EXPECT(layout.fixed_buffer_count == 1 && layout.rebindable_binding_count == 3);
  EXPECT(layout.entry_count == 2 && layout.command_count == 7 && layout.launch_binding_count == 3);
  EXPECT(layout.transient.binding_index == 2 && layout.transient.required_byte_length == 64 &&
         layout.transient.minimum_alignment == 16);
  EXPECT(layout.launch_counts.binding_index == UINT32_MAX && layout.parameter_count == 2);

  loomc_cmd_launch_binding_t binding;
  EXPECT(CMD(launch_binding_at)(product, at, 1, &binding));
  EXPECT(binding.role == LOOMC_CMD_BUFFER_ROLE_FIXED && binding.root_index == 0);
  EXPECT(CMD(launch_binding_at)(product, at, 2, &binding));
  EXPECT(binding.role == LOOMC_CMD_BUFFER_ROLE_REBINDABLE && binding.root_index == 1);
  EXPECT(!CMD(launch_binding_at)(product, at, 3, &binding));
  loomc_cmd_parameter_root_t root;
  EXPECT(CMD(parameter_root_at)(product, at, 0, &root) && root.required_byte_length == 288);
  EXPECT(!CMD(parameter_root_at)(product, at, 1, &root));
  loomc_cmd_parameter_t parameter;
  EXPECT(CMD(parameter_at)(product, at, 1, &parameter) && is(parameter.key, "layer1.w"));
  EXPECT(parameter.byte_offset == 256 && parameter.byte_length == 32);

  loomc_cmd_command_t command;
  for (size_t i = 0; i < 7; i++) {
    EXPECT(CMD(command_at)(product, at, i, &command));
    EXPECT(command.begins_barrier_wave == (i == 2 || i > 3));
  }
  EXPECT(!CMD(command_at)(product, at, 7, &command) && CMD(command_at)(product, at, 3, &command));
  EXPECT(command.kind == LOOMC_CMD_COMMAND_KIND_DISPATCH_DIRECT && command.argument_count == 5);
  EXPECT(command.payload.dispatch.workgroup_count[0] == 2);
  loomc_cmd_entry_requirement_t entry;
  EXPECT(CMD(entry_requirement_at)(product, command.payload.dispatch.requirement_ordinal, &entry));
  EXPECT(is(entry.symbol, "affine"));

  loomc_cmd_argument_t argument;
  EXPECT(CMD(argument_at)(product, at, 3, 0, &argument));
  EXPECT(argument.kind == LOOMC_CMD_ARGUMENT_KIND_INDEX && argument.value.scalar_bits == 8);
  EXPECT(CMD(argument_at)(product, at, 3, 3, &argument) && argument.value.buffer.root_index == 2);
  EXPECT(argument.value.buffer.byte_offset == 32 && argument.value.buffer.byte_length == 32);
  EXPECT(CMD(argument_at)(product, at, 3, 4, &argument) && argument.value.buffer.root_index == 1);
  EXPECT(argument.value.buffer.byte_length == UINT64_MAX);
  EXPECT(!CMD(argument_at)(product, at, 3, 5, &argument));
}

static void test_roots_and_accessors(const Shop *shop) {
  loomc_string_view_t roots[] = {VIEW("stored"), VIEW("@fork"), VIEW("fork")};
  loomc_cmd_program_module_options_t options = options_for(shop, roots);
  options.root_symbol_count = 3;
  options.flags = LOOMC_CMD_PROGRAM_PRODUCT_FLAG_INCLUDE_INPUT_EXPORTS;
  loomc_product_t *product = build(shop, &options, NULL);
  EXPECT(loomc_product_descriptor(product) == CMD(descriptor)());
  EXPECT(CMD(program_count)(product) == 4 && loomc_product_artifact_count(product) == 4);
  EXPECT(has_name(product, 0, "stored") && has_name(product, 2, "fork"));
  EXPECT(has_name(product, 3, "stack") && !has_name(product, 4, ""));
  EXPECT(loomc_product_requirement_count(product) == 4);
  expect_fork(product, 1);
  expect_fork(product, 2);
  loomc_cmd_command_t command;
  EXPECT(CMD(command_at)(product, 0, 0, &command));
  EXPECT(command.kind == LOOMC_CMD_COMMAND_KIND_DISPATCH_INDIRECT_STATIC);
  EXPECT(command.payload.dispatch.workgroup_count_buffer.role == LOOMC_CMD_BUFFER_ROLE_FIXED);
  loomc_product_release(product);
}

static void test_misuse(const Shop *shop) {
  loomc_string_view_t root = VIEW("stack");
  loomc_target_specialization_t row = {VIEW("@add"), shop->kit.vm};
  loomc_target_specialization_options_t rows = {
      .type = LOOMC_STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS};
  loomc_cmd_program_module_options_t options = options_for(shop, &root);
  options.next = &rows;
  options.target_profile = shop->kit.wasm;
  loomc_product_release(build(shop, &options, NULL));
  rows.specializations = &row;
  rows.specialization_count = 1;

  loomc_link_index_t *mixed = make_index(&shop->kit, true);
  loomc_cmd_program_module_options_t wrong[] = {options, options_for(shop, &root),
                                                options_for(shop, &root), options_for(shop, &root),
                                                options_for(shop, NULL)};
  wrong[1].library_index = mixed;
  wrong[2].flags = 2;
  wrong[3].type = LOOMC_STRUCTURE_TYPE_LINK_OPTIONS;
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
    loomc_product_t *product;
    loomc_result_t *result;
    EXPECT_CODE(INVALID_ARGUMENT, CMD(build_module)(shop->kit.workspace, shop->module, &wrong[i],
                                                    SYSTEM, &product, &result));
    EXPECT(!product && !result);
  }
  loomc_link_index_release(mixed);

  // Without a profile, the row gives one kernel a target and leaves the other as it is written.
  Inbox inbox = {0};
  options.target_profile = NULL;
  options.request_sink = (loomc_request_sink_t){receive, &inbox};
  loomc_product_release(build(shop, &options, NULL));
  EXPECT(contains(text_of_source(loomc_request_source(inbox.requests[0])), "vm.target<core>"));
  EXPECT(!contains(text_of_source(loomc_request_source(inbox.requests[1])), "target"));
  empty_inbox(&inbox);
  row.function_symbol = VIEW("nothing");
  build(shop, &options, "NAME/ENTRY");
}

static void test_provider_name(const Shop *shop) {
  loomc_string_view_t root = VIEW("stack");
  loomc_cmd_program_module_options_t options = options_for(shop, &root);
  options.library_index = NULL;
  for (int named = 0; named < 2; named++) {
    options.provider_name = VIEW(named ? "model" : "");
    loomc_product_t *product;
    loomc_result_t *result;
    EXPECT_OK(
        CMD(build_module)(shop->kit.workspace, shop->module, &options, SYSTEM, &product, &result));
    const loomc_source_t *source = loomc_result_diagnostic_at(result, 0)->range.source;
    EXPECT(is(loomc_source_identifier(source), named ? "model" : PROGRAMS_PATH));
    EXPECT_ERROR("LINK/UNRESOLVED", result);
  }
}

static void test_requests(const Shop *shop) {
  const Kit *kit = &shop->kit;
  Inbox inbox = {0};
  loomc_string_view_t root = VIEW("computed");
  loomc_cmd_program_module_options_t options = options_for(shop, &root);
  options.target_profile = kit->wasm;
  options.request_sink = (loomc_request_sink_t){receive, &inbox};
  loomc_product_t *product = build(shop, &options, NULL);
  EXPECT(inbox.count == 3 && loomc_product_requirement_count(product) == 3);
  for (uint32_t i = 0; i < inbox.count; i++) {
    loomc_request_binding_t binding;
    EXPECT(loomc_request_binding_at(inbox.requests[i], 0, &binding));
    loomc_cmd_entry_requirement_t entry;
    EXPECT(binding.requirement_ordinal == i && CMD(entry_requirement_at)(product, i, &entry));
    loomc_product_t *code;
    loomc_result_t *result;
    EXPECT_OK(loomc_compile_request(kit->compiler, kit->workspace, NULL, inbox.requests[i], NULL,
                                    SYSTEM, &code, &result));
    EXPECT(!memcmp(bytes_of_artifact(result, 0).data, "\0asm", 4));
    EXPECT(contains(text_of_artifact(result, 1), entry.symbol.data));
    EXPECT_SUCCESS(result);
    EXPECT(loomc_product_descriptor(code) == loomc_compiled_module_product_descriptor());
    EXPECT(loomc_product_artifact_count(code) == 2 && !CMD(program_count)(code));
    loomc_product_release(code);
  }
  loomc_product_release(product);
  empty_inbox(&inbox);
}

// First the sink refuses each request in turn, and then the allocator each allocation.
static void test_failures(const Shop *shop) {
  loomc_string_view_t root = VIEW("computed");
  for (size_t failing = 1;; failing++) {
    Ledger ledger = {.failing = failing > 3 ? failing - 3 : 0};
    Inbox inbox = {.failing = failing};
    loomc_cmd_program_module_options_t options = options_for(shop, &root);
    options.target_profile = shop->kit.wasm;
    options.request_sink = (loomc_request_sink_t){receive, &inbox};
    loomc_product_t *product;
    loomc_result_t *result;
    loomc_status_t status =
        CMD(build_module)(shop->kit.workspace, shop->module, &options,
                          (loomc_allocator_t){&ledger, ledger_ctl}, &product, &result);
    loomc_status_code_t code = loomc_status_consume_code(status);
    if (failing <= 3) EXPECT(code == LOOMC_STATUS_ABORTED && inbox.count == failing);
    if (failing > 3 && code) EXPECT(code == LOOMC_STATUS_RESOURCE_EXHAUSTED);
    EXPECT(!product == !!code && !result == !!code);
    loomc_product_release(product);
    loomc_result_release(result);
    empty_inbox(&inbox);
    EXPECT(ledger.live == 0);
    if (!code) break;
  }
}

static void read_everything(const loomc_product_t *product) {
  loomc_cmd_command_t command;
  loomc_cmd_argument_t argument;
  loomc_cmd_parameter_t parameter;
  for (size_t i = 0; CMD(command_at)(product, 0, i, &command); i++) {
    for (size_t k = 0; k < command.argument_count; k++)
      EXPECT(CMD(argument_at)(product, 0, i, k, &argument));
  }
  for (size_t i = 0; CMD(parameter_at)(product, 0, i, &parameter); i++) EXPECT(parameter.key.data);
}

// An image that is cut short is refused. One with a changed byte is refused, or safe to read.
static void test_images(const Shop *shop) {
  loomc_string_view_t root = VIEW("fork");
  loomc_cmd_program_module_options_t options = options_for(shop, &root);
  loomc_product_t *built = build(shop, &options, NULL);
  loomc_byte_span_t image;
  EXPECT_OK(
      loomc_byte_sequence_clone(loomc_product_artifact_at(built, 0)->contents, SYSTEM, &image));
  loomc_product_release(built);
  loomc_product_t *product;
  loomc_result_t *result;
  EXPECT_OK(CMD(load)(image, SYSTEM, &product, &result));
  EXPECT_SUCCESS(result);
  expect_fork(product, 0);
  loomc_product_release(product);

  uint8_t *bytes = (uint8_t *)image.data;
  for (size_t i = 0; i < image.data_length; i++) {
    EXPECT_OK(CMD(load)(loomc_make_byte_span(bytes, i), SYSTEM, &product, &result));
    EXPECT_ERROR("COMMAND/IMAGE", result);
    for (int bit = 1; bit < 256; bit <<= 1) {
      bytes[i] ^= (uint8_t)bit;
      EXPECT_OK(CMD(load)(image, SYSTEM, &product, &result));
      EXPECT(!product || i > 4);
      read_everything(product);
      loomc_product_release(product);
      loomc_result_release(result);
      bytes[i] ^= (uint8_t)bit;
    }
  }
  loomc_allocator_free(SYSTEM, bytes);
}

static void test_building_from_an_index(const Shop *shop) {
  loomc_link_index_t *index = make_index(&shop->kit, true);
  loomc_cmd_compiler_t *compiler;
  EXPECT_OK(loomc_cmd_compiler_create(index, NULL, SYSTEM, &compiler));
  loomc_link_index_symbol_t symbol;
  EXPECT(loomc_link_index_lookup_global(index, VIEW("fork"), &symbol));
  loomc_link_index_release(index);
  loomc_cmd_program_product_options_t options = {
      .compiler = compiler,
      .root_symbol_ordinals = &symbol.ordinal,
      .root_symbol_count = 1,
      .flags = LOOMC_CMD_PROGRAM_PRODUCT_FLAG_INCLUDE_INPUT_EXPORTS};
  loomc_product_t *product;
  loomc_result_t *result;
  EXPECT_OK(CMD(build)(shop->kit.workspace, &options, SYSTEM, &product, &result));
  EXPECT_SUCCESS(result);
  loomc_cmd_compiler_release(compiler);
  expect_fork(product, 0);
  EXPECT(CMD(program_count)(product) == 2 && has_name(product, 1, "stack"));
  loomc_product_release(product);
}

static void test_building_from_a_request(const Shop *shop) {
  enum { FORK = 8 };  // after five declarations, the config and two programs
  const Kit *kit = &shop->kit;
  loomc_source_t *source;
  EXPECT_OK(loomc_source_create_from_path(VIEW(PROGRAMS_PATH), NULL, SYSTEM, &source));
  loomc_request_t *open;
  EXPECT_OK(loomc_request_create(CMD(descriptor)(), source,
                                 &(loomc_request_root_t){.symbol_ordinal = FORK}, 1, NULL, 0,
                                 SYSTEM, &open));
  loomc_source_release(source);
  loomc_linker_t *linker;
  EXPECT_OK(loomc_linker_create(kit->context, NULL, SYSTEM, &linker));
  loomc_request_t *closed;
  loomc_result_t *result;
  loomc_link_request_options_t options = {.library_index = shop->library};
  EXPECT_OK(loomc_link_request(linker, kit->workspace, open, &options, SYSTEM, &closed, &result));
  EXPECT_SUCCESS(result);
  loomc_linker_release(linker);

  loomc_product_t *product;
  EXPECT_OK(
      CMD(build_request)(kit->context, kit->workspace, open, NULL, SYSTEM, &product, &result));
  EXPECT_ERROR("LINK/UNRESOLVED", result);
  EXPECT_OK(
      CMD(build_request)(kit->context, kit->workspace, closed, NULL, SYSTEM, &product, &result));
  EXPECT_SUCCESS(result);
  expect_fork(product, 0);
  loomc_product_release(product);
  loomc_request_release(open);
  loomc_request_release(closed);
}

int main(void) {
  Shop shop;
  EXPECT_OK(open_kit(&shop.kit, SYSTEM));
  shop.library = make_index(&shop.kit, false);
  shop.module = load_module(&shop.kit, PROGRAMS_PATH);
  test_roots_and_accessors(&shop);
  test_misuse(&shop);
  test_provider_name(&shop);
  test_requests(&shop);
  test_failures(&shop);
  test_images(&shop);
  test_building_from_an_index(&shop);
  test_building_from_a_request(&shop);
  loomc_module_release(shop.module);
  loomc_link_index_release(shop.library);
  close_kit(&shop.kit);
  return 0;
}
