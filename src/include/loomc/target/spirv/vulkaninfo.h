// vulkaninfo.h: a profile from the saved description of a Vulkan device.
#ifndef LOOMC_TARGET_SPIRV_VULKANINFO_H
#define LOOMC_TARGET_SPIRV_VULKANINFO_H

#include "loomc/target/spirv/profile.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loomc_spirv_vulkaninfo_profile_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_string_view_t identifier;
  loomc_string_view_t profile_name;  // may be empty if the file has only one
  uint32_t device_index;             // among the file's "devices", if it has such a list
} loomc_spirv_vulkaninfo_profile_options_t;

// Reads the output of `vulkaninfo --json`, or Vulkan Profiles JSON. A malformed file fails the
// result, with the field and its place.
loomc_status_t loomc_target_profile_create_spirv_vulkaninfo(
    loomc_target_environment_t *target_environment, const loomc_source_t *source,
    const loomc_spirv_vulkaninfo_profile_options_t *options, loomc_allocator_t allocator,
    loomc_target_profile_t **out_profile, loomc_result_t **out_result);

#ifdef __cplusplus
}
#endif

#endif
