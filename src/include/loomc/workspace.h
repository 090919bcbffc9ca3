// workspace.h: one thread's working memory.
#ifndef LOOMC_WORKSPACE_H
#define LOOMC_WORKSPACE_H

#include "loomc/status.h"

#ifdef __cplusplus
extern "C" {
#endif

// Modules take their memory through the workspace that they were made in, which keeps freed blocks
// for the next module. So a workspace and its modules belong to one thread at a time.
typedef struct loomc_workspace_t loomc_workspace_t;
void loomc_workspace_retain(loomc_workspace_t *workspace);
void loomc_workspace_release(loomc_workspace_t *workspace);

typedef struct loomc_workspace_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_host_size_t block_size;  // larger blocks are never kept; 0 picks the default
} loomc_workspace_options_t;

loomc_status_t loomc_workspace_create(const loomc_workspace_options_t *options,
                                      loomc_allocator_t allocator,
                                      loomc_workspace_t **out_workspace);
// Frees the blocks that are not in use.
void loomc_workspace_trim(loomc_workspace_t *workspace);

#ifdef __cplusplus
}
#endif

#endif
