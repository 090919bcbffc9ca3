// plan.h: which entries of a compile go to which profile.
#ifndef LOOMC_API_COMPILE_PLAN_H
#define LOOMC_API_COMPILE_PLAN_H

#include "api/call.h"
#include "api/environment.h"
#include "driver/roots.h"
#include "target/target.h"

// The entries of one profile, which make one artifact.
typedef struct Part {
  const Target *target;
  Profile profile;
  const loomc_target_profile_t *origin;  // retained; NULL if the environment's only target stood in
  LIST(Name) roots;                      // only until expansion
  uint32_t entry_count;
} Part;

// An expanded module holds its entries in the order of the parts. Its clones share the plan.
typedef struct Plan {
  Handle handle;
  LIST(Part) parts;
} Plan;

typedef struct Wishes {
  RootNames roots;
  loomc_target_specialization_options_t rows;
  const loomc_target_profile_t *profile;  // for roots that no row covers; may be NULL
  const Target *target;                   // whose first profile stands in for that; may be NULL
  const Profile *named;                   // or this one of its profiles; may be NULL
  uint32_t flags;                         // of loomc_lowering_options_t
  loomc_sanitizer_options_t sanitizer;
  uint32_t subgroup_size;  // 0 leaves each profile's
} Wishes;

// Checks all rows against the module, which it does not change. Errors go to the module's log.
void fill_plan(Call *call, Plan *plan, const Wishes *wishes);
// Whether some part is for this profile.
bool plan_has(const Plan *plan, const loomc_target_profile_t *profile);
void expand_plan(Call *call, const Plan *plan, bool retarget);
// Calls `work` for each part, while the module shows only that part's defs.
void each_part(Call *call, const Plan *plan,
               void (*work)(Call *call, const Part *part, const void *data), const void *data);

#endif
