// launch_config.c: the public calls of loomc/launch_config.h, which interpret `.grid` functions.
#include "loomc/launch_config.h"

#include "ir/entry.h"
#include "vm/program.h"

// A function token is the position of a kernel among the defs.
struct loomc_launch_config_program_t {
  Handle handle;  // its parent is the vm program
};

DEFINE_HANDLE(launch_config_program)

// These calls give no result, so a failed one becomes a status. Releases `result`.
static loomc_status_t status_of_result(loomc_result_t *result) {
  loomc_status_t status = loomc_ok_status();
  if (!loomc_result_succeeded(result)) {
    status = status_of(LOOMC_STATUS_INVALID_ARGUMENT, "%.*s",
                       VIEW_ARGUMENTS(loomc_result_diagnostic_at(result, 0)->message));
  }
  loomc_result_release(result);
  return status;
}

loomc_status_t loomc_launch_config_program_load(const loomc_artifact_t *artifact,
                                                loomc_allocator_t allocator,
                                                loomc_launch_config_program_t **out_program) {
  CLEAR_OUT(out_program);
  REQUIRE(artifact && artifact->kind == LOOMC_ARTIFACT_KIND_LAUNCH_CONFIG && artifact->contents);
  loomc_byte_span_t code;
  loomc_byte_sequence_try_get_contiguous_span(artifact->contents, &code);
  loomc_vm_program_t *loaded;
  loomc_result_t *result;
  LOOMC_RETURN_IF_ERROR(load_program(code, true, allocator, &loaded, &result));
  LOOMC_RETURN_IF_ERROR(status_of_result(result));
  loomc_status_t status =
      handle_create(sizeof **out_program, loaded, allocator, (void *)out_program);
  handle_release(loaded);
  return status;
}

loomc_status_t loomc_launch_config_program_lookup_function(
    loomc_launch_config_program_t *program, loomc_string_view_t export_name,
    loomc_launch_config_function_t *out_function) {
  REQUIRE(out_function);
  *out_function = loomc_launch_config_function_invalid();
  REQUIRE(program && view_is_valid(export_name));
  const loomc_vm_program_t *loaded = program->handle.parent;
  const Plan *kernel = find_entry(loaded, export_name, "");
  if (!kernel || !find_entry(loaded, export_name, ".grid")) {
    return status_of(LOOMC_STATUS_NOT_FOUND, "no kernel is named '%.*s'",
                     VIEW_ARGUMENTS(export_name));
  }
  out_function->value = (uint64_t)(kernel - loaded->plans);
  return loomc_ok_status();
}

static loomc_status_t compute_grid(const loomc_vm_program_t *loaded, const Plan *grid,
                                   const uint64_t *bits, size_t count, uint64_t counts[3]) {
  REQUIRE(count < SIZE_MAX / sizeof(loomc_vm_argument_t));
  loomc_vm_argument_t *arguments;
  LOOMC_RETURN_IF_ERROR(loomc_allocator_malloc(
      loaded->handle.allocator, (count + 1) * sizeof *arguments, (void **)&arguments));
  for (size_t i = 0; i < count; i++) arguments[i].bits = bits[i];
  loomc_vm_invocation_t invocation = {
      .arguments = arguments, .argument_count = count, .result_count = 3};
  invocation.results = counts;
  loomc_result_t *result;
  loomc_status_t status = invoke_entry(loaded, grid, &invocation, &result);
  loomc_allocator_free(loaded->handle.allocator, arguments);
  return status ? status : status_of_result(result);
}

loomc_status_t loomc_launch_config_program_invoke(loomc_launch_config_program_t *program,
                                                  loomc_launch_config_function_t function,
                                                  const uint64_t *workload_argument_bits,
                                                  loomc_host_size_t count,
                                                  loomc_launch_config_t *out_config) {
  REQUIRE(program && out_config && (workload_argument_bits || !count));
  loomc_launch_config_t given = {0};
  READ_OPTIONS(out_config, SLOT(LAUNCH_CONFIG, given));
  const loomc_vm_program_t *loaded = program->handle.parent;
  REQUIRE(function.value < loaded->module.defs.count);
  const Plan *kernel = &loaded->plans[function.value];
  const Plan *grid = find_entry(loaded, loomc_make_cstring_view(export_name(kernel->def)), ".grid");
  REQUIRE(grid && def_is_launcher(grid->def));
  uint64_t counts[3] = {0};
  LOOMC_RETURN_IF_ERROR(compute_grid(loaded, grid, workload_argument_bits, count, counts));
  if ((counts[0] | counts[1] | counts[2]) > INT32_MAX) {
    return status_of(LOOMC_STATUS_OUT_OF_RANGE, "the workload gives a negative workgroup count");
  }
  out_config->workgroup_count =
      (loomc_dimension3_t){(uint32_t)counts[0], (uint32_t)counts[1], (uint32_t)counts[2]};
  out_config->workgroup_size =
      (loomc_dimension3_t){kernel->size[0], kernel->size[1], kernel->size[2]};
  out_config->workgroup_cluster_size = (loomc_dimension3_t){1, 1, 1};
  out_config->subgroup_size = kernel->subgroup_size;
  out_config->workgroup_storage_bytes =
      (uint64_t)attr_int(kernel->def->root->attrs, "workgroup_bytes", 0);
  return loomc_ok_status();
}
