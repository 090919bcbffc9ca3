// environment_test.c: composing environments and selecting named profiles.
#include "api/environment.h"

#include "support.h"

static loomc_status_t try_select(loomc_target_environment_t *environment, const char *name) {
  loomc_target_profile_t *profile;
  loomc_status_t status = loomc_target_profile_select(environment, VIEW(name), SYSTEM, &profile);
  EXPECT(!status == !!profile);
  loomc_target_profile_release(profile);
  return status;
}

static void test_names(const Kit *kit) {
  static const char *const MALFORMED[] = {"", "wasm", "wasm:", ":simd128", "amdgpu:gfx1151"};
  for (size_t i = 0; i < COUNT_OF(MALFORMED); i++) {
    EXPECT_CODE(INVALID_ARGUMENT, try_select(kit->environment, MALFORMED[i]));
  }
  EXPECT_CODE(INVALID_ARGUMENT, try_select(kit->families[0], "wasm:simd128"));
  loomc_status_t status = try_select(kit->environment, "wasm:simd512");
  EXPECT(contains(loomc_status_message(status), "vm:core, wasm:simd128"));
  EXPECT_CODE(NOT_FOUND, status);

  loomc_target_profile_t *profile;
  EXPECT_OK(loomc_target_profile_select(kit->environment, loomc_make_string_view("vm:cores", 7),
                                        SYSTEM, &profile));
  loomc_target_profile_release(profile);
}

// Gives the status of composing, and then of selecting "other:any".
static loomc_status_t compose_with(const Kit *kit, const Target *target) {
  loomc_target_environment_t *parts[2] = {kit->environment};
  loomc_target_environment_t *all;
  EXPECT_OK(environment_of(target, SYSTEM, &parts[1]));
  loomc_status_t status = loomc_target_environment_create(2, parts, SYSTEM, &all);
  loomc_target_environment_release(parts[1]);
  if (!status) status = try_select(all, "other:any");
  loomc_target_environment_release(all);
  return status;
}

static void test_composition(const Kit *kit) {
  loomc_target_environment_t *parts[] = {kit->families[1], kit->environment, kit->families[1],
                                         NULL};
  loomc_target_environment_t *all;
  EXPECT_OK(loomc_target_environment_create(3, parts, SYSTEM, &all));
  EXPECT(all->count == 5 && !strcmp(all->targets[0]->family, "wasm"));
  loomc_target_environment_release(all);
  EXPECT_CODE(INVALID_ARGUMENT, loomc_target_environment_create(4, parts, SYSTEM, &all));
  EXPECT_OK(loomc_target_environment_create(0, NULL, SYSTEM, &all));
  EXPECT_CODE(INVALID_ARGUMENT, try_select(all, "vm:core"));
  loomc_target_environment_release(all);

  EXPECT_CODE(UNIMPLEMENTED, compose_with(kit, &(Target){.family = "other", .format = "other"}));
  loomc_status_t status = compose_with(kit, &(Target){.family = "wasm", .format = "other"});
  EXPECT(contains(loomc_status_message(status), "family 'wasm'"));
  EXPECT_CODE(INVALID_ARGUMENT, status);
  EXPECT_CODE(INVALID_ARGUMENT, compose_with(kit, &(Target){.family = "other",
                                                            .format = LOOMC_ARTIFACT_FORMAT_WASM}));
}

// What holds a reference keeps its object allocated, and nothing is left at the end.
static void test_lifetimes(void) {
  Ledger ledger = {0};
  loomc_target_environment_t *input;
  loomc_target_environment_t *all;
  loomc_target_profile_t *profile;
  EXPECT_OK(loomc_target_environment_create_vm((loomc_allocator_t){&ledger, ledger_ctl}, &input));
  EXPECT_OK(loomc_target_environment_create(1, &input, SYSTEM, &all));
  EXPECT_OK(loomc_target_profile_select(all, VIEW("vm:core"), SYSTEM, &profile));
  loomc_target_environment_retain(input);
  loomc_target_environment_release(input);
  loomc_target_environment_release(input);
  loomc_target_environment_release(all);
  loomc_target_profile_retain(profile);
  loomc_target_profile_release(profile);
  EXPECT(ledger.live == 1);
  loomc_target_profile_release(profile);
  EXPECT(ledger.live == 0);
  loomc_target_profile_release(NULL);
  loomc_target_environment_release(NULL);
}

int main(void) {
  Kit kit;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  test_lifetimes();
  test_names(&kit);
  test_composition(&kit);
  close_kit(&kit);
}
