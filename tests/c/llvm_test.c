// llvm_test.c: the artifacts of the LLVM target, and its emit options.
#include "loomc/target/llvm.h"

#include "support.h"

static loomc_status_t compile(const Kit *kit, const char *target, const char *runtime,
                              loomc_result_t **result) {
  loomc_target_profile_t *profile;
  EXPECT_OK(loomc_target_profile_select(kit->environment, VIEW(target), SYSTEM, &profile));
  loomc_option_entry_t entry = {VIEW(LOOMC_LLVM_OPTION_RUNTIME), VIEW(runtime)};
  loomc_option_dict_t dict = {
      .type = LOOMC_STRUCTURE_TYPE_OPTION_DICT, .entries = &entry, .entry_count = 1};
  loomc_emit_options_t emit = {.next = &dict, .identifier = VIEW("k")};
  loomc_compile_artifact_options_t options = {.target_profile = profile, .emit_options = &emit};
  loomc_module_t *module = load_module(kit, "tests/targets/llvm/kernels.loom");
  loomc_status_t status =
      loomc_compile_artifact(kit->compiler, kit->workspace, NULL, module, &options, SYSTEM, result);
  loomc_module_release(module);
  loomc_target_profile_release(profile);
  return status;
}

int main(void) {
  Kit kit;
  loomc_result_t *result;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  EXPECT_OK(compile(&kit, "llvm:host", "ext", &result));
  EXPECT(loomc_result_artifact_count(result) == 4);
  EXPECT(contains(text_of_artifact(result, 0), "declare ptr @loom_rt_allocate(i64)"));
  EXPECT(contains(text_of_artifact(result, 1), "\"symbol\":\"loom_entry_roomy\""));
  EXPECT(contains(text_of_artifact(result, 2), "loom_run_roomy("));
  EXPECT(contains(loomc_result_artifact_at(result, 2)->identifier, "k.h"));
  EXPECT(contains(text_of_artifact(result, 3), "define weak ptr @loom_rt_allocate("));
  EXPECT_SUCCESS(result);

  EXPECT_OK(compile(&kit, "llvm:nvptx", "embed", &result));
  EXPECT(loomc_result_artifact_count(result) == 2);
  EXPECT(contains(loomc_result_artifact_at(result, 0)->format, LOOMC_ARTIFACT_FORMAT_LLVM_IR));
  EXPECT_SUCCESS(result);

  EXPECT(loomc_status_consume_code(compile(&kit, "llvm:host", "both", &result)) ==
         LOOMC_STATUS_INVALID_ARGUMENT);
  close_kit(&kit);
  return 0;
}
