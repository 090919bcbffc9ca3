// report.h: the compile report: time by pass, the IR after chosen stages, and the vectorizer's
// decisions. Each call does nothing when `report` is NULL.
#ifndef LOOMC_DRIVER_REPORT_H
#define LOOMC_DRIVER_REPORT_H

#include "ir/trace.h"

typedef struct Report Report;

// Dumps the IR after each of the `stages`, which may include "all". The report lives in `arena`.
// With `has_decisions` it sets `module->trace`, which the caller clears.
Report *start_report(Module *module, Arena *arena, const char *const *stages, uint32_t stage_count,
                     bool has_decisions);
// Charges the time since the previous stage to this one. `is_new` says that it made new IR.
void report_stage(Report *report, const char *name, bool is_new);
// Emitters mark the origin of each line between these two, and the second takes the marks out.
void report_before_code(Report *report);
void report_code(Report *report, Text *code);
// Reports an error for each stage that was asked for and does not exist. Takes no NULL.
void write_report(Report *report, Text *json);

#endif
