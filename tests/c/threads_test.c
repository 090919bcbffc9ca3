// threads_test.c: many threads compile, refine and query with one environment, one profile and
// the same pass programs.
// `npm test` also runs it under ThreadSanitizer.
#include <pthread.h>

#include "profile_support.h"

enum { THREADS = 12, TARGETS = 5 };

typedef struct Shared {
  Kit kit;
  loomc_target_profile_t *device, *profiles[TARGETS];
  loomc_pass_program_t *program, *from_text;
  loomc_result_t *expected[TARGETS];
} Shared;

static loomc_result_t *compile(const Shared *shared, loomc_target_profile_t *profile) {
  Kit own = shared->kit;
  EXPECT_OK(loomc_workspace_create(NULL, SYSTEM, &own.workspace));
  loomc_module_t *module = load_module(&own, "examples/reduce.loom");
  loomc_result_t *result;
  loomc_lowering_options_t lowering = {.type = LOOMC_STRUCTURE_TYPE_LOWERING_OPTIONS,
                                       .default_profile = profile};
  loomc_pass_program_retain(shared->from_text);
  EXPECT_OK(loomc_pass_program_run(shared->from_text, own.workspace, module,
                                   &(loomc_pass_run_options_t){.next = &lowering}, SYSTEM,
                                   &result));
  loomc_pass_program_release(shared->from_text);
  EXPECT_SUCCESS(result);
  EXPECT_OK(loomc_compile_artifact(own.compiler, own.workspace, shared->program, module,
                                   &(loomc_compile_artifact_options_t){.target_profile = profile},
                                   SYSTEM, &result));
  loomc_module_release(module);
  loomc_workspace_release(own.workspace);
  return result;
}

static void *work(void *data) {
  const Shared *shared = data;
  for (int i = 0; i < TARGETS; i++) {
    loomc_target_environment_retain(shared->kit.environment);
    loomc_target_profile_t *refined = refine(shared->device, (Facts){FEATURES(HAS(INT8))});
    EXPECT(state_of(refined, LOOMC_SPIRV_FEATURE_INT8) == YES);
    EXPECT(state_of(shared->device, LOOMC_SPIRV_FEATURE_INT8) == UNKNOWN);
    loomc_result_t *result = compile(shared, shared->profiles[i]);
    EXPECT(loomc_string_view_equal(text_of_artifact(result, 0),
                                   text_of_artifact(shared->expected[i], 0)));
    EXPECT_SUCCESS(result);
    loomc_target_profile_release(refined);
    loomc_target_environment_release(shared->kit.environment);
  }
  return NULL;
}

int main(void) {
  // The empty name leaves the device's profile as it is.
  static const char *const NAMES[TARGETS] = {"", "spirv:webgpu", "wgsl:webgpu", "wasm:simd128",
                                             "vm:core"};
  Shared shared = {0};
  loomc_result_t *result;
  EXPECT_OK(open_kit(&shared.kit, SYSTEM));
  EXPECT_OK(loomc_pass_program_create_from_target_pipeline(shared.kit.context, NULL, SYSTEM,
                                                           &shared.program, &result));
  EXPECT_SUCCESS(result);
  EXPECT_OK(loomc_pass_program_create_from_pipeline_text(
      shared.kit.context, VIEW("cse, unroll_loops"), NULL, SYSTEM, &shared.from_text, &result));
  EXPECT_SUCCESS(result);
  shared.device = create(&shared.kit, (Facts){.preset = BDA,
                                              FEATURES(HAS(FLOAT16)),
                                              LIMITS(LIMIT(SUBGROUP_SIZE, YES, 16, "test"))});
  for (int i = 0; i < TARGETS; i++) {
    loomc_target_profile_options_t options = {.base_profile = shared.device,
                                              .target = VIEW(NAMES[i])};
    EXPECT_OK(loomc_target_profile_create(shared.kit.environment, &options, SYSTEM,
                                          &shared.profiles[i], &result));
    EXPECT_SUCCESS(result);
    shared.expected[i] = compile(&shared, shared.profiles[i]);
  }
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) EXPECT(!pthread_create(&threads[i], NULL, work, &shared));
  for (int i = 0; i < THREADS; i++) EXPECT(!pthread_join(threads[i], NULL));
  for (int i = 0; i < TARGETS; i++) {
    EXPECT_SUCCESS(shared.expected[i]);
    loomc_target_profile_release(shared.profiles[i]);
  }
  loomc_pass_program_release(shared.program);
  loomc_pass_program_release(shared.from_text);
  loomc_target_profile_release(shared.device);
  close_kit(&shared.kit);
}
