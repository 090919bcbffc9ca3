// wasm_entry.c: the exports of loomc.wasm, each a whole job over the public API.
// web/compiler/binding.ts is the other side. No state outlives a call but what the host holds.
#include <stdlib.h>

#include "loomc/loomc.h"
#include "loomc/target/cmd/program.h"
#include "loomc/target/vm.h"

#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(#name)))
#define IMPORT(name) __attribute__((import_module("host"), import_name(#name)))
#else
#define EXPORT(name)
#define IMPORT(name)
#endif

typedef enum Delivery { DIAGNOSTIC, OUTPUT, STATUS_MESSAGE } Delivery;

// The host copies the bytes before it returns.
IMPORT(deliver) void deliver(Delivery kind, const void *bytes, size_t count);

EXPORT(allocate) void *allocate(size_t size) { return calloc(size ? size : 1, 1); }
EXPORT(release) void release(void *memory) { free(memory); }

// Delivers and releases a result, which may be NULL. True if it had succeeded.
static bool deliver_result(loomc_result_t *result) {
  for (size_t i = 0; i < loomc_result_diagnostic_count(result); i++) {
    loomc_string_view_t json = loomc_result_diagnostic_at(result, i)->formatted_json;
    deliver(DIAGNOSTIC, json.data, json.size);
  }
  for (size_t i = 0; i < loomc_result_artifact_count(result); i++) {
    loomc_byte_span_t bytes;
    loomc_byte_sequence_try_get_contiguous_span(loomc_result_artifact_at(result, i)->contents,
                                                &bytes);
    deliver(OUTPUT, bytes.data, bytes.data_length);
  }
  bool succeeded = loomc_result_succeeded(result);
  loomc_result_release(result);
  return succeeded;
}

static loomc_status_code_t deliver_status(loomc_status_t status) {
  loomc_string_view_t message = loomc_status_message(status);
  if (message.size) deliver(STATUS_MESSAGE, message.data, message.size);
  return loomc_status_consume_code(status);
}

typedef enum Action {
  CHECK,
  COMPILE,
  FORMAT,
  QUERY_CHECKS,
  PROFILE,
  DESCRIBE,
  INDEX,
  LINK,
  BUILD
} Action;

// A target, and perhaps the profile file of a device.
typedef struct Choice {
  loomc_string_view_t target, filename;
  loomc_byte_span_t file;        // `data` is NULL if there is none
  loomc_target_profile_t *made;  // NULL from the host
} Choice;

// A specialization or a binding. The host gives the position of a choice, for us to replace.
typedef struct Row {
  loomc_string_view_t symbol;
  union {
    size_t choice;
    loomc_target_profile_t *profile;
  };
} Row;

// Every field is one 32-bit word, or a pair of them.
typedef struct Request {
  Action action;
  uint32_t lowering_flags, subgroup_size;
  loomc_source_format_t format;
  loomc_byte_span_t source;
  loomc_string_view_t filename;
  const loomc_string_view_t *entries;
  size_t entry_count;
  Choice *choices;  // the first serves what no row covers, if it names a target
  size_t choice_count;
  Row *rows;  // the specializations come first
  size_t specialization_count, binding_count;
  loomc_string_view_t profile_name;
  uint32_t device_index;
  loomc_compile_report_mode_t report_mode;
  const loomc_string_view_t *dumps;
  size_t dump_count;
  uint32_t checks, reporting, pipeline_kind, control_flow;
  loomc_string_view_t passes;  // `data` is NULL for the target's pipeline
  const loomc_option_entry_t *emit_options;
  size_t emit_option_count;
  loomc_config_options_t config;
  loomc_link_index_t *library_index;  // NULL if there are no libraries
  uint32_t link_mode, link_flags;     // for INDEX, the mode is the provider's role
  const size_t *root_providers;
  size_t root_provider_count;
  const loomc_config_binding_t *arguments;  // from here on, for BUILD
  size_t argument_count;
  uint32_t product_flags, wants_requests;
} Request;

// The build defines LOOMC_FAMILIES, with a FAMILY for each folder of targets/.
typedef loomc_status_t CreateFamily(loomc_allocator_t, loomc_target_environment_t **);
// clang-format off
#define FAMILY(name) CreateFamily loomc_target_environment_create_##name;
LOOMC_FAMILIES  // NOLINT(readability-redundant-declaration): vm.h has one of them too
#undef FAMILY
#define FAMILY(name) loomc_target_environment_create_##name,
static CreateFamily *const FAMILIES[] = {LOOMC_FAMILIES};
// clang-format on
enum { FAMILY_COUNT = sizeof FAMILIES / sizeof *FAMILIES };

typedef struct Session {
  loomc_target_environment_t *families[FAMILY_COUNT], *environment;
  loomc_target_profile_t *imported;
  loomc_context_t *context;
  loomc_workspace_t *workspace;
  loomc_source_t *source, *printed;
  loomc_module_t *module;
  loomc_compiler_t *compiler;
  loomc_linker_t *linker;
  loomc_pass_program_t *program;
} Session;

static loomc_status_t open_session(Session *session, const Request *request) {
  loomc_allocator_t system = loomc_allocator_system();
  for (size_t i = 0; i < FAMILY_COUNT; i++)
    LOOMC_RETURN_IF_ERROR(FAMILIES[i](system, &session->families[i]));
  LOOMC_RETURN_IF_ERROR(loomc_target_environment_create(FAMILY_COUNT, session->families, system,
                                                        &session->environment));
  loomc_context_target_options_t targets = {.type = LOOMC_STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS,
                                            .target_environment = session->environment};
  LOOMC_RETURN_IF_ERROR(loomc_context_create(&(loomc_context_options_t){.next = &targets}, system,
                                             &session->context));
  LOOMC_RETURN_IF_ERROR(loomc_workspace_create(NULL, system, &session->workspace));
  LOOMC_RETURN_IF_ERROR(loomc_compiler_create(session->context, NULL, system, &session->compiler));
  loomc_source_options_t source = {
      .format = request->format, .identifier = request->filename, .contents = request->source};
  return loomc_source_create(&source, system, &session->source);
}

static void close_session(Session *session) {
  loomc_pass_program_release(session->program);
  loomc_compiler_release(session->compiler);
  loomc_linker_release(session->linker);
  loomc_module_release(session->module);
  loomc_source_release(session->printed);
  loomc_source_release(session->source);
  loomc_workspace_release(session->workspace);
  loomc_context_release(session->context);
  loomc_target_profile_release(session->imported);
  loomc_target_environment_release(session->environment);
  for (size_t i = 0; i < FAMILY_COUNT; i++) loomc_target_environment_release(session->families[i]);
}

// Leaves `made` NULL after diagnostics.
static loomc_status_t make_choice(Session *session, Choice *choice) {
  loomc_allocator_t system = loomc_allocator_system();
  bool is_blank = choice->target.data && !choice->target.size;
  if (!choice->file.data || is_blank)
    return loomc_target_profile_select(session->environment, choice->target, system, &choice->made);
  loomc_source_t *source;
  LOOMC_RETURN_IF_ERROR(loomc_source_create(
      &(loomc_source_options_t){.identifier = choice->filename, .contents = choice->file}, system,
      &source));
  loomc_result_t *result;
  loomc_status_t status = loomc_target_profile_create(
      session->environment,
      &(loomc_target_profile_options_t){.source = source, .target = choice->target}, system,
      &choice->made, &result);
  loomc_source_release(source);
  deliver_result(result);
  return status;
}

// The source is a profile file, and the first choice its base.
static loomc_status_t import_profile(Session *session, const Request *request) {
  loomc_target_profile_options_t options = {
      .base_profile = request->choices->file.data ? request->choices->made : NULL,
      .source = session->source,
      .profile_name = request->profile_name,
      .device_index = request->device_index,
      .target = request->choices->target};
  loomc_result_t *result;
  LOOMC_RETURN_IF_ERROR(loomc_target_profile_create(
      session->environment, &options, loomc_allocator_system(), &session->imported, &result));
  if (!deliver_result(result)) return loomc_ok_status();
  LOOMC_RETURN_IF_ERROR(
      loomc_target_profile_save(session->imported, loomc_allocator_system(), &result));
  deliver_result(result);
  return loomc_ok_status();
}

static loomc_status_t make_program(Session *session, const Request *request,
                                   loomc_result_t **result) {
  loomc_allocator_t system = loomc_allocator_system();
  loomc_sanitizer_options_t sanitizer = {.type = LOOMC_STRUCTURE_TYPE_SANITIZER_OPTIONS,
                                         .checks = request->checks,
                                         .reporting_mode = request->reporting};
  if (request->passes.data) {
    return loomc_pass_program_create_from_pipeline_text(
        session->context, request->passes, &(loomc_pass_program_options_t){.next = &sanitizer},
        system, &session->program, result);
  }
  loomc_target_pipeline_options_t options = {.next = &sanitizer,
                                             .kind = request->pipeline_kind,
                                             .control_flow_lowering = request->control_flow};
  return loomc_pass_program_create_from_target_pipeline(session->context, &options, system,
                                                        &session->program, result);
}

static loomc_status_t compile(Session *session, const Request *request, loomc_result_t **result) {
  LOOMC_RETURN_IF_ERROR(make_program(session, request, result));
  if (!session->program) return loomc_ok_status();
  loomc_result_release(*result);
  for (size_t i = 0; i < request->specialization_count + request->binding_count; i++)
    request->rows[i].profile = request->choices[request->rows[i].choice].made;
  loomc_target_specialization_options_t rows = {
      .type = LOOMC_STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS,
      .specializations = (const void *)request->rows,
      .specialization_count = request->specialization_count,
      .target_bindings = (const void *)(request->rows + request->specialization_count),
      .target_binding_count = request->binding_count};
  loomc_lowering_options_t lowering = {.type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS,
                                       .next = &rows,
                                       .flags = request->lowering_flags,
                                       .subgroup_size = request->subgroup_size,
                                       .default_profile = request->choices->made};
  loomc_compile_report_options_t report = {.type = LOOMC_STRUCTURE_TYPE_COMPILE_REPORT_OPTIONS,
                                           .next = &lowering,
                                           .mode = request->report_mode,
                                           .dump_ir_after = request->dumps,
                                           .dump_count = request->dump_count};
  loomc_option_dict_t dict = {.type = LOOMC_STRUCTURE_TYPE_OPTION_DICT,
                              .entries = request->emit_options,
                              .entry_count = request->emit_option_count};
  loomc_emit_options_t emit = {.next = &dict};
  loomc_compile_artifact_options_t options = {.next = &report,
                                              .emit_options = &emit,
                                              .roots = request->entries,
                                              .root_count = request->entry_count,
                                              .config = &request->config};
  return loomc_compile_artifact(session->compiler, session->workspace, session->program,
                                session->module, &options, loomc_allocator_system(), result);
}

static loomc_status_t format(Session *session) {
  loomc_module_serialize_options_t options = {.text_presentation =
                                                  LOOMC_MODULE_TEXT_PRESENTATION_PRESERVE};
  LOOMC_RETURN_IF_ERROR(loomc_module_serialize_to_source(
      session->module, &options, loomc_allocator_system(), &session->printed));
  loomc_byte_span_t text = loomc_source_contents(session->printed);
  deliver(OUTPUT, text.data, text.data_length);
  return loomc_ok_status();
}

// Replaces the session's module, which is the input if there is one. It is NULL after diagnostics.
static loomc_status_t link(Session *session, const Request *request) {
  bool is_whole = request->action == LINK;
  loomc_link_module_provider_t input = {.module = session->module};
  loomc_link_options_t options = {.link_index = request->library_index,
                                  .mode = request->link_mode,
                                  .root_symbols = request->entries,
                                  .root_symbol_count = request->entry_count,
                                  .flags = request->link_flags,
                                  .config = request->config,
                                  .root_provider_ordinals = request->root_providers,
                                  .root_provider_count = request->root_provider_count,
                                  .module_providers = &input,
                                  .module_provider_count = !is_whole,
                                  .target_profile = is_whole ? request->choices->made : NULL,
                                  .artifact_flags = is_whole};
  LOOMC_RETURN_IF_ERROR(
      loomc_linker_create(session->context, NULL, loomc_allocator_system(), &session->linker));
  loomc_result_t *result;
  loomc_status_t status =
      loomc_link_module(session->linker, session->workspace, &options, &session->module, &result);
  loomc_module_release((loomc_module_t *)input.module);
  deliver_result(result);
  return status || !is_whole || !session->module ? status : format(session);
}

EXPORT(load_index)
loomc_status_code_t load_index(const void *image, size_t count, loomc_link_index_t **out_index) {
  loomc_result_t *result;
  loomc_status_t status = loomc_link_index_load(NULL, loomc_make_byte_span(image, count),
                                                loomc_allocator_system(), out_index, &result);
  deliver_result(result);
  return deliver_status(status);
}

EXPORT(unload_index) void unload_index(loomc_link_index_t *index) {
  loomc_link_index_release(index);
}

// The result holds the requests and then the images, which hold all else.
static loomc_status_t build(Session *session, const Request *request) {
  loomc_cmd_argument_options_t arguments = {.type = LOOMC_STRUCTURE_TYPE_CMD_ARGUMENT_OPTIONS,
                                            .arguments = request->arguments,
                                            .argument_count = request->argument_count};
  loomc_lowering_options_t lowering = {.type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS,
                                       .next = &arguments,
                                       .subgroup_size = request->subgroup_size,
                                       .flags = request->lowering_flags};
  loomc_cmd_program_module_options_t options = {
      .next = &lowering,
      .library_index = request->library_index,
      .root_symbols = request->entries,
      .root_symbol_count = request->entry_count,
      .flags = request->product_flags,
      .config = request->config,
      .target_profile = request->choices->made,
      .request_sink.user_data = request->wants_requests ? session : NULL};
  loomc_product_t *product;
  loomc_result_t *result;
  loomc_status_t status = loomc_cmd_program_product_build_module(
      session->workspace, session->module, &options, loomc_allocator_system(), &product, &result);
  deliver_result(result);
  return status;
}

static loomc_status_t act(Session *session, const Request *request) {
  loomc_allocator_t system = loomc_allocator_system();
  loomc_result_t *result;
  LOOMC_RETURN_IF_ERROR(open_session(session, request));
  for (size_t i = 0; i < request->choice_count; i++) {
    Choice *choice = &request->choices[i];
    if (!choice->target.data && !choice->file.data) continue;
    LOOMC_RETURN_IF_ERROR(make_choice(session, choice));
    if (!choice->made) return loomc_ok_status();
  }
  if (request->action == PROFILE) return import_profile(session, request);
  if (request->action == LINK) return link(session, request);
  LOOMC_RETURN_IF_ERROR(loomc_module_deserialize_from_source(session->context, session->workspace,
                                                             session->source, NULL, system,
                                                             &session->module, &result));
  if (!deliver_result(result)) return loomc_ok_status();
  if (request->action == FORMAT) return format(session);
  if (request->action == BUILD) return build(session, request);
  if (request->action == INDEX) {
    loomc_link_index_provider_options_t provider = {.role = request->link_mode};
    loomc_status_t status =
        loomc_link_index_image_from_module(session->module, &provider, system, &result);
    deliver_result(result);
    return status;
  }
  if (request->library_index && request->link_mode) LOOMC_RETURN_IF_ERROR(link(session, request));
  if (!session->module) return loomc_ok_status();

  loomc_module_config_options_t config = {.config = request->config};
  LOOMC_RETURN_IF_ERROR(request->action == COMPILE
                            ? compile(session, request, &result)
                            : loomc_module_apply_config(session->module, session->workspace,
                                                        &config, system, &result));
  bool is_query = request->action == QUERY_CHECKS || request->action == DESCRIBE;
  if (deliver_result(result) && is_query) {
    LOOMC_RETURN_IF_ERROR(request->action == DESCRIBE
                              ? loomc_module_query_config_schema(session->module, system, &result)
                              : loomc_module_query_checks(session->module, system, &result));
    deliver_result(result);
  }
  return loomc_ok_status();
}

EXPORT(perform) loomc_status_code_t perform(const Request *request) {
  Session session = {0};
  loomc_status_t status = act(&session, request);
  for (size_t i = 0; i < request->choice_count; i++)
    loomc_target_profile_release(request->choices[i].made);
  close_session(&session);
  return deliver_status(status);
}

EXPORT(load)
loomc_status_code_t load(const void *code, size_t count, loomc_vm_program_t **out_program) {
  loomc_result_t *result = NULL;
  loomc_status_t status = loomc_vm_program_load(loomc_make_byte_span(code, count),
                                                loomc_allocator_system(), out_program, &result);
  deliver_result(result);
  return deliver_status(status);
}

EXPORT(invoke)
loomc_status_code_t invoke(loomc_vm_program_t *program, const loomc_vm_invocation_t *invocation) {
  loomc_result_t *result = NULL;
  loomc_status_t status = loomc_vm_program_invoke(program, invocation, &result);
  deliver_result(result);
  return deliver_status(status);
}

EXPORT(unload) void unload(loomc_vm_program_t *program) { loomc_vm_program_release(program); }
