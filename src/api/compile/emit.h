// emit.h: the last step of a compile, which loomc_compile_artifact shares with loomc_emit_module.
#ifndef LOOMC_API_COMPILE_EMIT_H
#define LOOMC_API_COMPILE_EMIT_H

#include "api/module.h"
#include "loomc/emit.h"

typedef struct Emission {
  const loomc_target_environment_t *environment;
  const Target *target;  // the one that writes the format asked for, or NULL if none was
  loomc_string_view_t identifier;
  loomc_string_view_t own_runtime;  // `data` is NULL if there is none
  bool runtime_is_external;
  loomc_string_view_t unknown_key;  // of an option dictionary; `data` is NULL if there is none
} Emission;

loomc_status_t read_emission(const loomc_target_environment_t *environment,
                             const loomc_emit_options_t *options, Emission *out);
// Adds code and its reflection to the result, for each profile that writes the format asked for.
void emit_artifacts(Call *call, const Emission *emission);

#endif
