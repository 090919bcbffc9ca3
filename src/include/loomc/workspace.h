// workspace.h: one thread's working memory.
#ifndef LOOMC_WORKSPACE_H
#define LOOMC_WORKSPACE_H

#include "loomc/status.h"

#ifdef __cplusplus
extern "C" {
#endif

// It and its modules belong to one thread at a time. Each module keeps it alive.
typedef struct loomc_workspace_t loomc_workspace_t;
void loomc_workspace_retain(loomc_workspace_t *handle);
void loomc_workspace_release(loomc_workspace_t *handle);

typedef struct loomc_workspace_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_host_size_t block_size;  // of a module's first block; 0 picks the default
} loomc_workspace_options_t;

loomc_status_t loomc_workspace_create(const loomc_workspace_options_t *options,
                                      loomc_allocator_t allocator,
                                      loomc_workspace_t **out_workspace);
// Leaves no idle memory, which always holds: blocks go back to their allocator as they fall free.
void loomc_workspace_trim(loomc_workspace_t *workspace);

#ifdef __cplusplus
}
#endif

#endif
