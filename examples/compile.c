// compile.c: compiles a Loom file to WebAssembly through the C API. Usage: compile IN.loom OUT.wasm
#include "loomc/loomc.h"
#include "loomc/target/wasm.h"

typedef struct Handles {
  loomc_target_environment_t *environment;
  loomc_context_t *context;
  loomc_compiler_t *compiler;
  loomc_workspace_t *workspace;
  loomc_module_t *module;
  loomc_result_t *parsed, *compiled;
} Handles;

static bool report(const loomc_result_t *result) {
  for (size_t i = 0; i < loomc_result_diagnostic_count(result); i++) {
    loomc_string_view_t text = loomc_result_diagnostic_at(result, i)->formatted_text;
    fwrite(text.data, 1, text.size, stderr);
  }
  return loomc_result_succeeded(result);
}

static loomc_status_t compile(Handles *h, const char *input, const char *output) {
  loomc_allocator_t system = loomc_allocator_system();
  LOOMC_RETURN_IF_ERROR(loomc_target_environment_create_wasm(system, &h->environment));
  loomc_context_target_options_t targets = {.type = LOOMC_STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS,
                                            .target_environment = h->environment};
  loomc_context_options_t options = {.next = &targets};
  LOOMC_RETURN_IF_ERROR(loomc_context_create(&options, system, &h->context));
  LOOMC_RETURN_IF_ERROR(loomc_compiler_create(h->context, NULL, system, &h->compiler));
  LOOMC_RETURN_IF_ERROR(loomc_workspace_create(NULL, system, &h->workspace));

  LOOMC_RETURN_IF_ERROR(loomc_module_deserialize_from_path(h->context, h->workspace,
                                                           loomc_make_cstring_view(input), NULL,
                                                           system, &h->module, &h->parsed));
  if (!report(h->parsed)) return loomc_ok_status();
  // With one target in the environment, no profile needs to be named.
  LOOMC_RETURN_IF_ERROR(loomc_compile_artifact(h->compiler, h->workspace, NULL, h->module, NULL,
                                               system, &h->compiled));
  if (!report(h->compiled)) return loomc_ok_status();
  return loomc_artifact_write_to_path(loomc_result_artifact_at(h->compiled, 0),
                                      loomc_make_cstring_view(output), system);
}

int main(int count, char **arguments) {
  if (count != 3) {
    fputs("usage: compile IN.loom OUT.wasm\n", stderr);
    return 2;
  }
  Handles h = {0};
  loomc_status_t status = compile(&h, arguments[1], arguments[2]);
  bool succeeded = loomc_status_is_ok(status) && loomc_result_succeeded(h.compiled);
  if (!loomc_status_is_ok(status)) {
    char message[256];
    loomc_status_format(status, sizeof message, message, NULL);
    fprintf(stderr, "%s\n", message);
    loomc_status_free(status);
  }
  loomc_result_release(h.compiled);
  loomc_result_release(h.parsed);
  loomc_module_release(h.module);
  loomc_workspace_release(h.workspace);
  loomc_compiler_release(h.compiler);
  loomc_context_release(h.context);
  loomc_target_environment_release(h.environment);
  return succeeded ? 0 : 1;
}
