// context.h: what modules and compilers that work together share.
#ifndef LOOMC_CONTEXT_H
#define LOOMC_CONTEXT_H

#include "loomc/status.h"

#ifdef __cplusplus
extern "C" {
#endif

// Immutable.
typedef struct loomc_context_t loomc_context_t;
void loomc_context_retain(loomc_context_t *handle);
void loomc_context_release(loomc_context_t *handle);

// May chain loomc_context_target_options_t.
typedef struct loomc_context_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
} loomc_context_options_t;

loomc_status_t loomc_context_create(const loomc_context_options_t *options,
                                    loomc_allocator_t allocator, loomc_context_t **out_context);

#ifdef __cplusplus
}
#endif

#endif
