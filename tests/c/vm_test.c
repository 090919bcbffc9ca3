// vm_test.c: the interpreter's and the launch-config program's C calls, used well and badly.
#include "loomc/launch_config.h"
#include "support.h"

static void test_calls(loomc_vm_program_t *program) {
  loomc_result_t *result;
  uint64_t grid[3];
  loomc_vm_invocation_t call = {.entry = VIEW("places.grid"),
                                .arguments = (loomc_vm_argument_t[]){{.bits = 7}, {.bits = -1U}},
                                .argument_count = 2,
                                .results = grid,
                                .result_count = 3};
  EXPECT_OK(loomc_vm_program_invoke(program, &call, &result));
  EXPECT_SUCCESS(result);
  EXPECT(grid[0] == 7 && grid[1] == UINT32_MAX && grid[2] == 1);
  call.result_count = 2;
  EXPECT_CODE(INVALID_ARGUMENT, loomc_vm_program_invoke(program, &call, &result));
  call.entry = VIEW("places");
  EXPECT_CODE(INVALID_ARGUMENT, loomc_vm_program_invoke(program, &call, &result));
  call.entry = VIEW("place");
  EXPECT_CODE(NOT_FOUND, loomc_vm_program_invoke(program, &call, &result));
  EXPECT(!result);
}

static void test_fault(loomc_vm_program_t *program) {
  loomc_result_t *result;
  int32_t data[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  loomc_vm_argument_t arguments[] = {{.bits = 7}, {sizeof data, data}};
  loomc_vm_invocation_t launch = {.entry = VIEW("reverse"),
                                  .arguments = arguments,
                                  .argument_count = 2,
                                  .workgroup_count = {1, 1, 1},
                                  .range_length = UINT64_MAX};
  EXPECT_OK(loomc_vm_program_invoke(program, &launch, &result));
  const loomc_diagnostic_t *fault = loomc_result_diagnostic_at(result, 0);
  EXPECT(fault && fault->range.start_column == 5);
  EXPECT(contains(fault->formatted_text, "    kernel.barrier<workgroup> scope(workgroup)"));
  EXPECT_ERROR("KERNEL/DIVERGENT_BARRIER", result);

  arguments[0].bits = 8;
  launch.workgroup_count.y = 0;
  EXPECT_OK(loomc_vm_program_invoke(program, &launch, &result));
  EXPECT_SUCCESS(result);
  EXPECT(data[0] == 1);
  launch.workgroup_count.y = 1;
  EXPECT_OK(loomc_vm_program_invoke(program, &launch, &result));
  EXPECT_SUCCESS(result);
  for (int i = 0; i < 8; i++) EXPECT(data[i] == 8 - i);
}

static void test_launch_config(const loomc_artifact_t *artifact) {
  loomc_launch_config_program_t *program;
  loomc_launch_config_function_t function;
  loomc_launch_config_t config = {0};
  EXPECT_OK(loomc_launch_config_program_load(artifact, SYSTEM, &program));
  EXPECT_CODE(NOT_FOUND,
              loomc_launch_config_program_lookup_function(program, VIEW("places.grid"), &function));
  EXPECT(!loomc_launch_config_function_is_valid(function));
  EXPECT_CODE(INVALID_ARGUMENT,
              loomc_launch_config_program_invoke(program, function, NULL, 0, &config));

  EXPECT_OK(loomc_launch_config_program_lookup_function(program, VIEW("places"), &function));
  uint64_t workload[] = {4, 9, UINT32_MAX};
  EXPECT_OK(loomc_launch_config_program_invoke(program, function, workload, 2, &config));
  EXPECT(config.workgroup_count.x == 4 && config.workgroup_count.y == 9);
  EXPECT(config.workgroup_size.x == 5 && config.workgroup_size.y == 3);
  EXPECT(config.subgroup_size == 32 && config.workgroup_cluster_size.z == 1);
  EXPECT_CODE(INVALID_ARGUMENT,
              loomc_launch_config_program_invoke(program, function, workload, 3, &config));
  EXPECT_CODE(OUT_OF_RANGE,
              loomc_launch_config_program_invoke(program, function, workload + 1, 2, &config));

  EXPECT_OK(loomc_launch_config_program_lookup_function(program, VIEW("reverse"), &function));
  EXPECT_OK(loomc_launch_config_program_invoke(program, function, NULL, 0, &config));
  EXPECT(config.workgroup_storage_bytes == 32);
  loomc_launch_config_program_release(program);
}

int main(void) {
  Kit kit;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  loomc_module_t *module = load_module(&kit, "tests/targets/vm/machine.loom");
  loomc_compile_artifact_options_t options = {
      .target_profile = kit.vm, .artifact_flags = LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG};
  loomc_result_t *compiled;
  EXPECT_OK(loomc_compile_artifact(kit.compiler, kit.workspace, NULL, module, &options, SYSTEM,
                                   &compiled));
  loomc_vm_program_t *program;
  loomc_result_t *result;
  EXPECT_OK(loomc_vm_program_load(bytes_of_artifact(compiled, 0), SYSTEM, &program, &result));
  EXPECT_SUCCESS(result);
  test_calls(program);
  test_fault(program);
  test_launch_config(loomc_result_artifact_at(compiled, 2));

  loomc_vm_program_release(program);
  loomc_result_release(compiled);
  loomc_module_release(module);
  close_kit(&kit);
  return 0;
}
