// programs.c: Loom and WGSL text, through to the code of a target, which must then be readable.
#include "loomc/target/cmd/program.h"
#include "trial.h"

#define DEVICE_PATH "tests/fuzz/inputs/device.json"

enum { MOST_CONFIGS = 16, MOST_REQUESTS = 4 };

typedef struct Settings {
  loomc_config_binding_t bindings[MOST_CONFIGS];
  loomc_config_options_t config;
  loomc_lowering_options_t lowering;
  loomc_sanitizer_options_t sanitizer;
} Settings;

static void choose_settings(const Trial *trial, Settings *out) {
  *out = (Settings){.config.bindings = out->bindings,
                    .lowering.type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS,
                    .sanitizer.type = LOOMC_STRUCTURE_TYPE_SANITIZER_OPTIONS};
  static const char *const flags[] = {"retarget", "unchecked", "scalar", "explain"};
  for (size_t i = 0; i < LENGTH_OF(flags); i++)
    out->lowering.flags |= (uint32_t)chooses(trial, flags[i]) << i;
  if (chooses(trial, "narrow")) out->lowering.subgroup_size = 4;
  if (chooses(trial, "checks")) out->sanitizer.checks = chooses(trial, "vm:core") ? 15 : 7;
  if (chooses(trial, "trap")) out->sanitizer.reporting_mode = LOOMC_SANITIZER_REPORTING_MODE_TRAP;
  // Without a value, open config would end the compile early.
  loomc_string_view_t rest = trial->input;
  const char *mark = contains(rest, "override ") ? "override " : "\nconfig.decl @";
  for (size_t *count = &out->config.binding_count; *count < MOST_CONFIGS;) {
    loomc_string_view_t key = next_after(&rest, mark, " :=;\n");
    if (!key.size) break;
    size_t at = 0;
    while (at < *count && !loomc_string_view_equal(out->bindings[at].key, key)) at++;
    out->bindings[at] = (loomc_config_binding_t){key, VIEW("4")};
    *count += at == *count;
  }
}

static loomc_target_profile_t *choose_profile(Trial *trial) {
  static loomc_source_t *device;
  if (!device) EXPECT_OK(loomc_source_create_from_path(VIEW(DEVICE_PATH), NULL, SYSTEM, &device));
  const char *target = chosen_target(trial);
  loomc_target_profile_options_t options = {.source = chooses(trial, "device") ? device : NULL,
                                            .target = VIEW(target ? target : "vm:core")};
  loomc_target_profile_t *profile;
  loomc_result_t *result;
  loomc_status_t status =
      loomc_target_profile_create(kit.environment, &options, trial->allocator, &profile, &result);
  HOLD(trial, target_profile, profile);
  return must_succeed(trial, status, &result) ? profile : NULL;
}

static bool verifies(Trial *trial, loomc_module_t *module, bool is_ours) {
  loomc_result_t *result;
  return module &&
         (is_ours ? must_succeed : succeeds)(
             trial, loomc_module_verify(module, NULL, trial->allocator, &result), &result);
}

// Empty if memory ran out.
static loomc_string_view_t print(Trial *trial, const loomc_module_t *module) {
  loomc_module_serialize_options_t options = {.text_presentation =
                                                  LOOMC_MODULE_TEXT_PRESENTATION_PRESERVE};
  loomc_source_t *text;
  if (!is_done(trial, loomc_module_serialize_to_source(module, &options, trial->allocator, &text)))
    return loomc_string_view_empty();
  HOLD(trial, source, text);
  return text_of_source(text);
}

static void check_formatting(Trial *trial, const loomc_module_t *module) {
  loomc_string_view_t once = print(trial, module);
  const loomc_module_t *again = parse(trial, "formatted.loom", once, true);
  if (!again) return;
  loomc_string_view_t twice = print(trial, again);
  if (!trial->is_exhausted && !loomc_string_view_equal(once, twice))
    breach("formatting is not stable", once);
}

// ---- Compiling ----

static loomc_pass_program_t *choose_program(Trial *trial, const Settings *settings, bool is_early) {
  loomc_target_pipeline_options_t options = {
      .next = &settings->sanitizer,
      .kind = is_early ? LOOMC_TARGET_PIPELINE_KIND_SOURCE_LOW
                       : LOOMC_TARGET_PIPELINE_KIND_PREPARED_LOW,
      .control_flow_lowering = chooses(trial, "cfg")
                                   ? LOOMC_TARGET_CONTROL_FLOW_LOWERING_CFG
                                   : LOOMC_TARGET_CONTROL_FLOW_LOWERING_STRUCTURED_LOW};
  loomc_pass_program_t *program;
  loomc_result_t *result;
  loomc_status_t status = loomc_pass_program_create_from_target_pipeline(
      kit.context, &options, trial->allocator, &program, &result);
  HOLD(trial, pass_program, program);
  return must_succeed(trial, status, &result) ? program : NULL;
}

// NULL on failure.
static loomc_result_t *compile(Trial *trial, loomc_module_t *module, const Settings *settings,
                               loomc_target_profile_t *profile,
                               const loomc_pass_program_t *program) {
  loomc_compile_report_options_t report = {
      .type = LOOMC_STRUCTURE_TYPE_COMPILE_REPORT_OPTIONS,
      .next = &settings->lowering,
      .mode = chooses(trial, "report") ? LOOMC_COMPILE_REPORT_MODE_DETAILS : 0};
  loomc_compile_artifact_options_t options = {
      .next = &report, .target_profile = profile, .config = &settings->config};
  loomc_result_t *result;
  loomc_status_t status = loomc_compile_artifact(kit.compiler, kit.workspace, program, module,
                                                 &options, trial->allocator, &result);
  return succeeds(trial, status, &result) ? result : NULL;
}

// The module that its own low IR text gives, or NULL.
static loomc_module_t *through_low_text(Trial *trial, loomc_module_t *module, Settings settings,
                                        loomc_target_profile_t *profile) {
  const loomc_pass_program_t *program =
      choose_program(trial, &settings, chooses(trial, "source-low"));
  settings.lowering.flags |= LOOMC_LOWERING_FLAG_MODULE_TEXT;
  const loomc_result_t *result =
      program ? compile(trial, module, &settings, profile, program) : NULL;
  if (!result) return NULL;
  loomc_string_view_t text = text_of_artifact(result, 0);
  if (chooses(trial, "source-low")) sow(trial, "loom", text);
  module = parse(trial, "low.loom", text, true);
  return verifies(trial, module, true) ? module : NULL;
}

void compile_and_use(Trial *trial, loomc_module_t *module, loomc_target_profile_t *profile,
                     const loomc_pass_program_t *program) {
  Settings settings;
  choose_settings(trial, &settings);
  if (!profile) profile = choose_profile(trial);
  if (profile && !program && chooses(trial, "-low"))
    module = through_low_text(trial, module, settings, profile);
  if (!program) program = choose_program(trial, &settings, false);
  if (!profile || !module || !program) return;
  const loomc_result_t *result = compile(trial, module, &settings, profile, program);
  if (!result) return;
  loomc_string_view_t format = loomc_result_artifact_at(result, 0)->format;
  loomc_string_view_t code = text_of_artifact(result, 0);
  if (is(format, LOOMC_ARTIFACT_FORMAT_WGSL)) {
    verifies(trial, parse(trial, "emitted.wgsl", code, true), true);
  } else if (is(format, LOOMC_ARTIFACT_FORMAT_LOOM_TEXT)) {
    sow(trial, "vm", code);
    run_artifact(trial, code, true);
  }
}

// ---- Command programs ----

typedef struct Requests {
  loomc_request_t *at[MOST_REQUESTS];
  size_t count;
} Requests;

static loomc_status_t keep_request(void *user_data, loomc_request_t *request) {
  Requests *requests = user_data;
  if (requests->count < MOST_REQUESTS) {
    requests->at[requests->count++] = request;
  } else {
    loomc_request_release(request);
  }
  return loomc_ok_status();
}

static void build_commands(Trial *trial, const loomc_module_t *module) {
  Settings settings;
  choose_settings(trial, &settings);
  Requests requests = {0};
  loomc_config_binding_t values[] = {{VIEW("n"), VIEW("8")}, {VIEW("i"), VIEW("1")}};
  loomc_cmd_argument_options_t arguments = {.type = LOOMC_STRUCTURE_TYPE_CMD_ARGUMENT_OPTIONS,
                                            .next = &settings.lowering,
                                            .arguments = values,
                                            .argument_count = LENGTH_OF(values)};
  loomc_string_view_t rest = trial->input;
  loomc_string_view_t root = next_after(&rest, "command.def @", "(");
  loomc_cmd_program_module_options_t options = {
      .next = &arguments,
      .root_symbols = &root,
      .root_symbol_count = root.size != 0,
      .flags = LOOMC_CMD_PROGRAM_PRODUCT_FLAG_INCLUDE_INPUT_EXPORTS,
      .config = settings.config,
      .target_profile = choose_profile(trial),
      .request_sink = {keep_request, &requests}};
  loomc_product_t *product;
  loomc_result_t *result;
  loomc_status_t status = loomc_cmd_program_product_build_module(
      kit.workspace, module, &options, trial->allocator, &product, &result);
  HOLD(trial, product, product);
  for (size_t i = 0; i < requests.count; i++) HOLD(trial, request, requests.at[i]);
  if (!succeeds(trial, status, &result)) return;
  loomc_cmd_program_t program;
  loomc_byte_span_t bytes;
  if (loomc_cmd_program_product_program_at(product, 0, &program) &&
      loomc_byte_sequence_try_get_contiguous_span(program.artifact.contents, &bytes)) {
    loomc_string_view_t image = {(const char *)bytes.data, bytes.data_length};
    sow(trial, "commands", image);
    read_commands(trial, image, true);
  }
  for (size_t i = 0; i < requests.count; i++) {
    status = loomc_compile_request(kit.compiler, kit.workspace, NULL, requests.at[i], NULL,
                                   trial->allocator, &product, &result);
    HOLD(trial, product, product);
    succeeds(trial, status, &result);
  }
}

// ---- Subjects ----

static void query(Trial *trial, loomc_module_t *module) {
  loomc_result_t *result;
  if (succeeds(trial, loomc_module_query_config_schema(module, trial->allocator, &result), &result))
    succeeds(trial, loomc_module_query_checks(module, trial->allocator, &result), &result);
}

// Empty on failure.
static loomc_string_view_t image_of(Trial *trial, loomc_string_view_t text, bool is_library) {
  const loomc_module_t *module =
      parse(trial, is_library ? "library.loom" : "input.loom", text, false);
  loomc_link_index_provider_options_t options = {.role = is_library};
  loomc_result_t *result;
  return module && succeeds(trial,
                            loomc_link_index_image_from_module(module, &options, trial->allocator,
                                                               &result),
                            &result)
             ? text_of_artifact(result, 0)
             : loomc_string_view_empty();
}

// What follows a line `// library` is one.
static void link_parts(Trial *trial) {
  loomc_string_view_t input = trial->input;
  loomc_string_view_t library = input;
  bool has_library = next_after(&library, "\n// librar", "\n").size;
  if (has_library) input.size -= library.size;
  loomc_string_view_t first = image_of(trial, input, false);
  if (!first.size) return;
  loomc_string_view_t second = has_library ? image_of(trial, library, true) : VIEW("");
  if (!second.data) return;
  char *both = malloc(first.size + second.size);
  hold(trial, both, free);
  memcpy(both, first.data, first.size);
  memcpy(both + first.size, second.data, second.size);
  loomc_string_view_t image = {both, first.size + second.size};
  sow(trial, "index", image);
  link_and_compile(trial, image, true);
}

void try_loom(Trial *trial) {
  if (chooses(trial, "link")) {
    link_parts(trial);
    return;
  }
  loomc_module_t *module = parse(trial, "input.loom", trial->input, false);
  if (module) check_formatting(trial, module);
  if (trial->is_exhausted || !verifies(trial, module, false)) return;
  query(trial, module);
  if (!trial->is_exhausted && contains(trial->input, "command.")) build_commands(trial, module);
  if (trial->is_exhausted) return;
  compile_and_use(trial, module, NULL, NULL);
}

void try_wgsl(Trial *trial) {
  loomc_module_t *module = parse(trial, "input.wgsl", trial->input, false);
  if (!verifies(trial, module, false)) return;
  query(trial, module);
  if (!trial->is_exhausted) compile_and_use(trial, module, NULL, NULL);
}
