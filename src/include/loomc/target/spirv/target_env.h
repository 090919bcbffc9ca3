// target_env.h: what a module for a profile may use, as MLIR's spirv::TargetEnv answers it.
#ifndef LOOMC_TARGET_SPIRV_TARGET_ENV_H
#define LOOMC_TARGET_SPIRV_TARGET_ENV_H

#include "loomc/target/spirv/profile.h"

#ifdef __cplusplus
extern "C" {
#endif

// Some of the values of Vulkan's vendorID.
typedef enum loomc_spirv_vendor_t {
  LOOMC_SPIRV_VENDOR_UNKNOWN = 0,
  LOOMC_SPIRV_VENDOR_AMD = 0x1002,
  LOOMC_SPIRV_VENDOR_IMAGINATION = 0x1010,
  LOOMC_SPIRV_VENDOR_APPLE = 0x106B,
  LOOMC_SPIRV_VENDOR_NVIDIA = 0x10DE,
  LOOMC_SPIRV_VENDOR_ARM = 0x13B5,
  LOOMC_SPIRV_VENDOR_SWIFTSHADER = 0x1AE0,
  LOOMC_SPIRV_VENDOR_QUALCOMM = 0x5143,
  LOOMC_SPIRV_VENDOR_INTEL = 0x8086,
  LOOMC_SPIRV_VENDOR_MESA = 0x10005,
} loomc_spirv_vendor_t;

typedef enum loomc_spirv_device_type_t {
  LOOMC_SPIRV_DEVICE_TYPE_UNKNOWN = 0,
  LOOMC_SPIRV_DEVICE_TYPE_OTHER = 1,
  LOOMC_SPIRV_DEVICE_TYPE_INTEGRATED_GPU = 2,
  LOOMC_SPIRV_DEVICE_TYPE_DISCRETE_GPU = 3,
  LOOMC_SPIRV_DEVICE_TYPE_VIRTUAL_GPU = 4,
  LOOMC_SPIRV_DEVICE_TYPE_CPU = 5,
} loomc_spirv_device_type_t;

// 0 stands for a limit that is not known.
typedef struct loomc_spirv_resource_limits_t {
  uint64_t max_workgroup_storage_bytes;
  uint32_t max_workgroup_invocations;
  loomc_dimension3_t max_workgroup_size;
  uint32_t subgroup_size, min_subgroup_size, max_subgroup_size;
} loomc_spirv_resource_limits_t;

typedef struct loomc_spirv_target_env_t {
  uint32_t version;               // the profile's cap, or else the least that its features need
  uint32_t vendor_id, device_id;  // 0 if unknown
  loomc_spirv_device_type_t device_type;
  loomc_spirv_resource_limits_t resource_limits;
} loomc_spirv_target_env_t;

loomc_status_t loomc_spirv_target_profile_query_target_env(const loomc_target_profile_t *profile,
                                                           loomc_spirv_target_env_t *out_env);

// These count what another capability implies, and the extensions that the version includes.
loomc_status_t loomc_spirv_target_profile_allows_capability(const loomc_target_profile_t *profile,
                                                            uint32_t capability, bool *out_allowed);
loomc_status_t loomc_spirv_target_profile_allows_extension(const loomc_target_profile_t *profile,
                                                           loomc_string_view_t extension,
                                                           bool *out_allowed);

// Gives the index of the first that is allowed, or `count` if none is.
loomc_status_t loomc_spirv_target_profile_first_allowed_capability(
    const loomc_target_profile_t *profile, const uint32_t *capabilities, loomc_host_size_t count,
    loomc_host_size_t *out_index);
loomc_status_t loomc_spirv_target_profile_first_allowed_extension(
    const loomc_target_profile_t *profile, const loomc_string_view_t *extensions,
    loomc_host_size_t count, loomc_host_size_t *out_index);

#ifdef __cplusplus
}
#endif

#endif
