// out_of_memory_test.c: refuses each allocation of a whole session in turn. Every refusal must come
// back as RESOURCE_EXHAUSTED, and leave nothing allocated.
#include "support.h"

typedef struct Session {
  Kit kit;
  loomc_module_t *module, *copy;
  loomc_source_t *text;
  loomc_vm_program_t *program;
  loomc_target_profile_t *profile;
  loomc_result_t *results[8];
} Session;

static loomc_status_t compile(const Kit *kit, loomc_module_t *module,
                              loomc_target_profile_t *profile, loomc_result_t **result) {
  loomc_compile_artifact_options_t options = {
      .target_profile = profile,
      .config = &FACTOR_3,
      .artifact_flags = LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG};
  return loomc_compile_artifact(kit->compiler, kit->workspace, NULL, module, &options,
                                kit->allocator, result);
}

static loomc_status_t run(Session *session, loomc_allocator_t allocator) {
  Kit *kit = &session->kit;
  loomc_result_t **results = session->results;
  loomc_module_deserialize_options_t renamed = {.identifier = VIEW("renamed.loom")};
  LOOMC_RETURN_IF_ERROR(open_kit(kit, allocator));
  LOOMC_RETURN_IF_ERROR(loomc_module_deserialize_from_path(kit->context, kit->workspace,
                                                           VIEW(FAULTY_PATH), &renamed, allocator,
                                                           &session->module, &results[0]));
  LOOMC_RETURN_IF_ERROR(loomc_module_deserialize_from_path(kit->context, kit->workspace,
                                                           VIEW(SCALE_PATH), NULL, allocator,
                                                           &session->module, &results[1]));
  LOOMC_RETURN_IF_ERROR(loomc_module_query_config_schema(session->module, allocator, &results[2]));
  LOOMC_RETURN_IF_ERROR(loomc_module_query_checks(session->module, allocator, &results[3]));
  LOOMC_RETURN_IF_ERROR(
      loomc_module_serialize_to_source(session->module, NULL, allocator, &session->text));
  LOOMC_RETURN_IF_ERROR(
      loomc_module_clone(session->module, kit->workspace, allocator, &session->copy));
  LOOMC_RETURN_IF_ERROR(compile(kit, session->module, kit->wasm, &results[4]));
  LOOMC_RETURN_IF_ERROR(compile(kit, session->copy, kit->vm, &results[5]));
  LOOMC_RETURN_IF_ERROR(loomc_vm_program_load(bytes_of_artifact(results[5], 0), allocator,
                                              &session->program, &results[6]));
  int32_t element = 5;
  loomc_vm_argument_t arguments[] = {{.bits = 1}, {.bits = sizeof element, .data = &element}};
  loomc_vm_invocation_t launch = {.entry = VIEW("scale_i32"),
                                  .arguments = arguments,
                                  .argument_count = 2,
                                  .workgroup_count = {1, 1, 1},
                                  .range_length = 1};
  LOOMC_RETURN_IF_ERROR(loomc_vm_program_invoke(session->program, &launch, &results[7]));
  for (int i = 0; i < 8; i++) EXPECT(loomc_result_succeeded(results[i]) == (i > 0));
  EXPECT(element == 15);
  return loomc_ok_status();
}

static loomc_status_t run_on_device(Session *session, loomc_allocator_t allocator) {
  Kit *kit = &session->kit;
  loomc_result_t **results = session->results;
  LOOMC_RETURN_IF_ERROR(open_kit(kit, allocator));
  LOOMC_RETURN_IF_ERROR(
      loomc_source_create_from_path(VIEW(SAVED_PATH), NULL, allocator, &session->text));
  LOOMC_RETURN_IF_ERROR(loomc_target_profile_create(
      kit->environment, &(loomc_target_profile_options_t){.source = session->text}, allocator,
      &session->profile, &results[0]));
  LOOMC_RETURN_IF_ERROR(loomc_target_profile_save(session->profile, allocator, &results[1]));
  LOOMC_RETURN_IF_ERROR(loomc_module_deserialize_from_path(kit->context, kit->workspace,
                                                           VIEW(PAIR_PATH), NULL, allocator,
                                                           &session->module, &results[2]));
  LOOMC_RETURN_IF_ERROR(compile(kit, session->module, session->profile, &results[3]));
  for (int i = 0; i < 4; i++) EXPECT(loomc_result_succeeded(results[i]));
  return loomc_ok_status();
}

static const char SHADER[] =
    "enable subgroups;\n"
    "@id(4) override factor = 2;\n"
    "const TABLE = array(1, 2, 3, 4, 5, 6, 7, 8, 9);\n"
    "@group(0) @binding(0) var<storage, read_write> data: vec2i;\n"
    "@compute @workgroup_size(1) fn main(@builtin(subgroup_size) lanes: u32) {\n"
    "  data = vec2(TABLE[data.x] * factor, i32(lanes));\n"
    "}\n";

// The clone keeps the value that the original's override was given.
static loomc_status_t run_wgsl(Session *session, loomc_allocator_t allocator) {
  Kit *kit = &session->kit;
  loomc_result_t **results = session->results;
  LOOMC_RETURN_IF_ERROR(open_kit(kit, allocator));
  session->text = make_source("shader", SHADER);
  loomc_module_deserialize_options_t format = {.format = LOOMC_SOURCE_FORMAT_WGSL};
  LOOMC_RETURN_IF_ERROR(loomc_module_deserialize_from_source(kit->context, kit->workspace,
                                                             session->text, &format, allocator,
                                                             &session->module, &results[0]));
  LOOMC_RETURN_IF_ERROR(loomc_module_query_config_schema(session->module, allocator, &results[1]));
  EXPECT(contains(text_of_artifact(results[1], 0), "\"id\":4"));
  loomc_module_config_options_t config = {.config.json_object = VIEW("{\"4\": 10}")};
  LOOMC_RETURN_IF_ERROR(
      loomc_module_apply_config(session->module, kit->workspace, &config, allocator, &results[2]));
  LOOMC_RETURN_IF_ERROR(
      loomc_module_clone(session->module, kit->workspace, allocator, &session->copy));
  loomc_lowering_options_t lowering = {.type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS,
                                       .subgroup_size = 8};
  loomc_compile_artifact_options_t options = {.next = &lowering, .target_profile = kit->vm};
  LOOMC_RETURN_IF_ERROR(loomc_compile_artifact(kit->compiler, kit->workspace, NULL, session->copy,
                                               &options, allocator, &results[3]));
  LOOMC_RETURN_IF_ERROR(loomc_vm_program_load(bytes_of_artifact(results[3], 0), allocator,
                                              &session->program, &results[4]));
  int32_t data[] = {6, 0};
  loomc_vm_invocation_t launch = {.entry = VIEW("main"),
                                  .arguments = &(loomc_vm_argument_t){sizeof data, data},
                                  .argument_count = 1,
                                  .workgroup_count = {1, 1, 1},
                                  .range_length = 1};
  LOOMC_RETURN_IF_ERROR(loomc_vm_program_invoke(session->program, &launch, &results[5]));
  EXPECT(data[0] == 70 && data[1] == 8);
  return loomc_ok_status();
}

typedef loomc_status_t Script(Session *session, loomc_allocator_t allocator);

// True if the session was over before it came to that request.
static bool survives_refusal(Script *script, size_t request) {
  Ledger ledger = {.failing = request};
  Session session = {0};
  loomc_status_t status = script(&session, (loomc_allocator_t){&ledger, ledger_ctl});
  bool finished = ledger.requests < request;
  if (finished) {
    EXPECT_OK(status);
  } else {
    EXPECT_CODE(RESOURCE_EXHAUSTED, status);
  }
  close_kit(&session.kit);
  loomc_module_release(session.module);
  loomc_module_release(session.copy);
  loomc_source_release(session.text);
  loomc_target_profile_release(session.profile);
  loomc_vm_program_release(session.program);
  for (int i = 0; i < 8; i++) loomc_result_release(session.results[i]);
  EXPECT(ledger.live == 0);
  return finished;
}

static void refuse_each(Script *script) {
  size_t request = 1;
  while (!survives_refusal(script, request)) request++;
  EXPECT(request > 50);
  printf("%zu allocations were refused in turn\n", request - 1);
}

int main(void) {
  refuse_each(run);
  refuse_each(run_on_device);
  refuse_each(run_wgsl);
}
