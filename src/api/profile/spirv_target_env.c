// spirv_target_env.c: the public form of the questions that the SPIR-V emitter asks of a profile.
#include "api/profile/profile.h"
#include "loomc/target/spirv/target_env.h"
#include "target/target_env.h"

// No extension that a profile can allow has a longer name.
enum { LONGEST_EXTENSION = 63 };

static uint32_t small_limit(const Device *device, FactId id) {
  return (uint32_t)device_limit(device, id, 0);
}

loomc_status_t loomc_spirv_target_profile_query_target_env(const loomc_target_profile_t *profile,
                                                           loomc_spirv_target_env_t *out_env) {
  REQUIRE(out_env);
  LOOMC_RETURN_IF_ERROR(check_device(profile));
  const Device *device = profile->device;
  *out_env = (loomc_spirv_target_env_t){
      .version = device_spirv_version(device),
      .vendor_id = small_limit(device, FACT_VENDOR_ID),
      .device_id = small_limit(device, FACT_DEVICE_ID),
      .device_type = small_limit(device, FACT_DEVICE_TYPE) + device_has(device, FACT_DEVICE_TYPE),
  };
  out_env->resource_limits = (loomc_spirv_resource_limits_t){
      .max_workgroup_storage_bytes = device_limit(device, LIMIT_MAX_WORKGROUP_STORAGE_BYTES, 0),
      .max_workgroup_invocations = small_limit(device, LIMIT_MAX_FLAT_WORKGROUP_SIZE),
      .max_workgroup_size = {small_limit(device, LIMIT_MAX_WORKGROUP_SIZE_X),
                             small_limit(device, LIMIT_MAX_WORKGROUP_SIZE_Y),
                             small_limit(device, LIMIT_MAX_WORKGROUP_SIZE_Z)},
      .subgroup_size = device_subgroup_size(device),
      .min_subgroup_size = small_limit(device, LIMIT_MIN_SUBGROUP_SIZE),
      .max_subgroup_size = small_limit(device, LIMIT_MAX_SUBGROUP_SIZE),
  };
  return loomc_ok_status();
}

loomc_status_t loomc_spirv_target_profile_first_allowed_capability(
    const loomc_target_profile_t *profile, const uint32_t *capabilities, loomc_host_size_t count,
    loomc_host_size_t *out_index) {
  REQUIRE(out_index && (capabilities || !count));
  LOOMC_RETURN_IF_ERROR(check_device(profile));
  for (*out_index = 0; *out_index < count; ++*out_index) {
    if (device_allows_capability(profile->device, capabilities[*out_index])) break;
  }
  return loomc_ok_status();
}

loomc_status_t loomc_spirv_target_profile_first_allowed_extension(
    const loomc_target_profile_t *profile, const loomc_string_view_t *extensions,
    loomc_host_size_t count, loomc_host_size_t *out_index) {
  REQUIRE(out_index && (extensions || !count));
  LOOMC_RETURN_IF_ERROR(check_device(profile));
  for (*out_index = 0; *out_index < count; ++*out_index) {
    loomc_string_view_t view = extensions[*out_index];
    REQUIRE(view_is_valid(view));
    char name[LONGEST_EXTENSION + 1] = "";
    if (view.size && view.size <= LONGEST_EXTENSION) memcpy(name, view.data, view.size);
    if (strlen(name) == view.size && device_allows_extension(profile->device, name)) break;
  }
  return loomc_ok_status();
}

loomc_status_t loomc_spirv_target_profile_allows_capability(const loomc_target_profile_t *profile,
                                                            uint32_t capability,
                                                            bool *out_allowed) {
  REQUIRE(out_allowed);
  size_t index = 1;
  loomc_status_t status =
      loomc_spirv_target_profile_first_allowed_capability(profile, &capability, 1, &index);
  *out_allowed = !status && index == 0;
  return status;
}

loomc_status_t loomc_spirv_target_profile_allows_extension(const loomc_target_profile_t *profile,
                                                           loomc_string_view_t extension,
                                                           bool *out_allowed) {
  REQUIRE(out_allowed);
  size_t index = 1;
  loomc_status_t status =
      loomc_spirv_target_profile_first_allowed_extension(profile, &extension, 1, &index);
  *out_allowed = !status && index == 0;
  return status;
}
