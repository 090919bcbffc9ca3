// pass_program.h: pass programs from the inside, and running a target's passes by them.
#ifndef LOOMC_API_COMPILE_PASS_PROGRAM_H
#define LOOMC_API_COMPILE_PASS_PROGRAM_H

#include "api/module.h"
#include "driver/passes.h"
#include "loomc/target.h"

struct loomc_pass_program_t {
  Handle handle;  // its parent is the context
  Stage goal;
  bool is_cfg;
  uint32_t max_errors;
  loomc_sanitizer_options_t sanitizer;
  PassList list;  // zeroed unless it was made from text
};

loomc_status_t check_sanitizer(const loomc_sanitizer_options_t *options);
// Both take an expanded module. The second runs whatever its targets' pipelines have left.
void run_named_passes(Call *call, const PassList *list);
void finish_pipeline(Call *call);

#endif
