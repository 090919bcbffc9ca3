// support.h: expectations, an allocator that counts and fails, and a compiler ready for use.
#ifndef LOOMC_TESTS_SUPPORT_H
#define LOOMC_TESTS_SUPPORT_H

#include <stdlib.h>

#include "loomc/loomc.h"
#include "loomc/target/llvm.h"
#include "loomc/target/spirv/base.h"
#include "loomc/target/vm.h"
#include "loomc/target/wasm.h"
#include "loomc/target/wgsl.h"

#define SCALE_PATH "tests/compiler/inputs/scale.loom"
#define PAIR_PATH "tests/profile/inputs/pair.loom"
#define SAVED_PATH "tests/profile/inputs/saved-v1.json"
#define FAULTY_PATH "tests/compiler/inputs/faulty.loom"

#define VIEW loomc_make_cstring_view
#define SYSTEM loomc_allocator_system()

#define EXPECT(condition) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, #condition))
#define EXPECT_CODE(code, call) expect_code(__FILE__, __LINE__, LOOMC_STATUS_##code, call)
#define EXPECT_OK(call) EXPECT_CODE(OK, call)
// These two release the result.
#define EXPECT_SUCCESS(result) expect_result(__FILE__, __LINE__, result, NULL)
#define EXPECT_ERROR(code, result) expect_result(__FILE__, __LINE__, result, code)

static inline _Noreturn void fail_test(const char *file, int line, const char *what) {
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
  _Exit(1);
}

static inline void expect_code(const char *file, int line, loomc_status_code_t code,
                               loomc_status_t status) {
  char text[600];
  loomc_status_format(status, sizeof text, text, NULL);
  if (loomc_status_consume_code(status) != code) fail_test(file, line, text);
}

static inline bool is(loomc_string_view_t view, const char *string) {
  return loomc_string_view_equal(view, VIEW(string));
}

static inline void expect_result(const char *file, int line, loomc_result_t *result,
                                 const char *code) {
  const loomc_diagnostic_t *first = loomc_result_diagnostic_at(result, 0);
  bool succeeded = loomc_result_succeeded(result);
  if (code ? succeeded || !first || !is(first->code, code) : !succeeded) {
    fail_test(file, line, first ? first->formatted_text.data : "a result without diagnostics");
  }
  loomc_result_release(result);
}

static inline loomc_string_view_t text_of_source(const loomc_source_t *source) {
  loomc_byte_span_t bytes = loomc_source_contents(source);
  return loomc_make_string_view((const char *)bytes.data, bytes.data_length);
}

static inline loomc_byte_span_t bytes_of_artifact(const loomc_result_t *result, size_t index) {
  const loomc_artifact_t *artifact = loomc_result_artifact_at(result, index);
  loomc_byte_span_t bytes;
  EXPECT(artifact && loomc_byte_sequence_try_get_contiguous_span(artifact->contents, &bytes));
  return bytes;
}

static inline loomc_string_view_t text_of_artifact(const loomc_result_t *result, size_t index) {
  loomc_byte_span_t bytes = bytes_of_artifact(result, index);
  return loomc_make_string_view((const char *)bytes.data, bytes.data_length);
}

static inline bool contains(loomc_string_view_t view, const char *part) {
  for (size_t at = 0; at + strlen(part) <= view.size; at++) {
    if (!memcmp(view.data + at, part, strlen(part))) return true;
  }
  return false;
}

// Request number `failing`, counted from 1, is refused.
typedef struct Ledger {
  size_t requests, live, failing;
} Ledger;

static inline loomc_status_t ledger_ctl(void *self, loomc_allocator_command_t command,
                                        const void *params, void **inout_ptr) {
  Ledger *ledger = self;
  if (command == LOOMC_ALLOCATOR_COMMAND_FREE) {
    ledger->live--;
  } else if (++ledger->requests == ledger->failing) {
    return loomc_make_status(LOOMC_STATUS_RESOURCE_EXHAUSTED, "refused by the test");
  } else if (command != LOOMC_ALLOCATOR_COMMAND_REALLOC || !*inout_ptr) {
    ledger->live++;
  }
  return SYSTEM.ctl(NULL, command, params, inout_ptr);
}

// Everything that a compile needs but the module.
typedef struct Kit {
  loomc_allocator_t allocator;
  loomc_target_environment_t *families[5], *environment;
  loomc_target_profile_t *vm, *wasm;
  loomc_context_t *context;
  loomc_workspace_t *workspace;
  loomc_compiler_t *compiler;
} Kit;

static inline loomc_status_t open_kit(Kit *kit, loomc_allocator_t allocator) {
  *kit = (Kit){.allocator = allocator};
  LOOMC_RETURN_IF_ERROR(loomc_target_environment_create_vm(allocator, &kit->families[0]));
  LOOMC_RETURN_IF_ERROR(loomc_target_environment_create_wasm(allocator, &kit->families[1]));
  LOOMC_RETURN_IF_ERROR(loomc_target_environment_create_spirv(allocator, &kit->families[2]));
  LOOMC_RETURN_IF_ERROR(loomc_target_environment_create_wgsl(allocator, &kit->families[3]));
  LOOMC_RETURN_IF_ERROR(loomc_target_environment_create_llvm(allocator, &kit->families[4]));
  LOOMC_RETURN_IF_ERROR(
      loomc_target_environment_create(5, kit->families, allocator, &kit->environment));
  LOOMC_RETURN_IF_ERROR(
      loomc_target_profile_select(kit->environment, VIEW("vm:core"), allocator, &kit->vm));
  LOOMC_RETURN_IF_ERROR(
      loomc_target_profile_select(kit->environment, VIEW("wasm:simd128"), allocator, &kit->wasm));
  loomc_context_target_options_t targets = {.type = LOOMC_STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS,
                                            .target_environment = kit->environment};
  LOOMC_RETURN_IF_ERROR(
      loomc_context_create(&(loomc_context_options_t){.next = &targets}, allocator, &kit->context));
  LOOMC_RETURN_IF_ERROR(loomc_workspace_create(NULL, allocator, &kit->workspace));
  return loomc_compiler_create(kit->context, NULL, allocator, &kit->compiler);
}

// In the order of creation, so that each handle must have been retained by those that need it.
static inline void close_kit(Kit *kit) {
  for (int i = 0; i < 5; i++) loomc_target_environment_release(kit->families[i]);
  loomc_target_environment_release(kit->environment);
  loomc_target_profile_release(kit->vm);
  loomc_target_profile_release(kit->wasm);
  loomc_context_release(kit->context);
  loomc_workspace_release(kit->workspace);
  loomc_compiler_release(kit->compiler);
}

static inline loomc_module_t *load_module(const Kit *kit, const char *path) {
  loomc_module_t *module;
  loomc_result_t *result;
  EXPECT_OK(loomc_module_deserialize_from_path(kit->context, kit->workspace, VIEW(path), NULL,
                                               kit->allocator, &module, &result));
  EXPECT_SUCCESS(result);
  return module;
}

static inline loomc_source_t *make_source(const char *name, const char *text) {
  loomc_source_options_t options = {.identifier = VIEW(name),
                                    .contents = loomc_make_byte_span(text, strlen(text))};
  loomc_source_t *source;
  EXPECT_OK(loomc_source_create(&options, SYSTEM, &source));
  return source;
}

static inline loomc_module_t *parse_text(const Kit *kit, const char *text) {
  loomc_source_t *source = make_source("text.loom", text);
  loomc_module_t *module;
  loomc_result_t *result;
  EXPECT_OK(loomc_module_deserialize_from_source(kit->context, kit->workspace, source, NULL,
                                                 kit->allocator, &module, &result));
  EXPECT_SUCCESS(result);
  loomc_source_release(source);
  return module;
}

// The config that scale.loom's checks expect.
static const loomc_config_binding_t FACTOR_BINDING = {{"scale.factor", 12}, {"3", 1}};
static const loomc_config_options_t FACTOR_3 = {.bindings = &FACTOR_BINDING, .binding_count = 1};

#endif
