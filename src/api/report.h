// report.h: the compile report: time by pass, the IR after chosen stages, and the vectorizer's
// decisions. Each call does nothing when `report` is NULL.
#ifndef LOOMC_API_REPORT_H
#define LOOMC_API_REPORT_H

#include "api/call.h"
#include "ir/trace.h"
#include "loomc/compile.h"

typedef struct Report Report;

loomc_status_t check_report_options(const loomc_compile_report_options_t *options);
// NULL if none is asked for. It lives in the call's scratch memory, and the module points to it
// until the call ends.
Report *start_report(Call *call, const loomc_compile_report_options_t *options);
// Charges the time since the previous stage to this one. `is_new` says that it made new IR.
void report_stage(Report *report, const char *name, bool is_new);
// Emitters mark the origin of each line between these two, and the second takes the marks out.
void report_before_code(Report *report);
void report_code(Report *report, Text *code);
// Adds the artifact, or an error if a stage that was asked for does not exist.
void finish_report(Report *report);

#endif
