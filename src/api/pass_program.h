// pass_program.h: pass programs from the inside, and running a target's passes by them.
#ifndef LOOMC_API_PASS_PROGRAM_H
#define LOOMC_API_PASS_PROGRAM_H

#include "api/module.h"
#include "loomc/target.h"

// A pass that the text of a program names, and where: `span` counts from the text's first byte.
typedef struct NamedPass {
  const char *name;
  Span span;
} NamedPass;

struct loomc_pass_program_t {
  Handle handle;  // its parent is the context
  Stage goal;
  bool is_cfg;
  uint32_t max_errors;
  loomc_sanitizer_options_t sanitizer;
  const char *text, *identifier;  // NULL unless it was made from text
  LIST(NamedPass) passes;
};

loomc_status_t check_sanitizer(const loomc_sanitizer_options_t *options);
// One of the passes that suit every target, or NULL.
const Pass *find_generic_pass(const char *name);
// Its position among the target's passes, plus one, or 0.
uint32_t find_target_pass(const Target *target, const char *name);

// Both take an expanded module. The second runs whatever its targets' pipelines have left.
void run_named_passes(Call *call, const loomc_pass_program_t *program);
void finish_pipeline(Call *call);

#endif
