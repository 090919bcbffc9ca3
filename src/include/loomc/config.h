// config.h: values for a module's config symbols.
#ifndef LOOMC_CONFIG_H
#define LOOMC_CONFIG_H

#include "loomc/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// The value is read according to the symbol's type.
typedef struct loomc_config_binding_t {
  loomc_string_view_t key;
  loomc_string_view_t value;
} loomc_config_binding_t;

// Fail if any config.decl is left without a value, even one that nothing reads.
enum { LOOMC_CONFIG_POLICY_FLAG_REQUIRE_RESOLVED = 1 };

// Keys that name no symbol are ignored.
typedef struct loomc_config_options_t {
  const loomc_config_binding_t *bindings;  // these win over the JSON
  loomc_host_size_t binding_count;
  loomc_string_view_t json_object;  // may have comments; nested keys join with dots
  uint32_t flags;
} loomc_config_options_t;

#ifdef __cplusplus
}
#endif

#endif
