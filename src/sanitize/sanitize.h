// sanitize.h: checks that a kernel makes as it runs. Front ends add those that need the source's
// types, and insert_checks those that the core shows. docs/debugging.md lists them.
#ifndef LOOMC_SANITIZE_SANITIZE_H
#define LOOMC_SANITIZE_SANITIZE_H

#include "ir/build.h"
#include "target/profile.h"

// The numbers of both enums are those of loomc/sanitizer.h.
typedef enum Check {
  CHECK_ACCESS = 1,
  CHECK_VALUE = 2,
  CHECK_OPERATION = 4,
  CHECK_RACE = 8,
  CPU_CHECKS = CHECK_ACCESS | CHECK_VALUE | CHECK_OPERATION,
  ALL_CHECKS = CPU_CHECKS | CHECK_RACE,
} Check;

typedef enum Reporting { REPORT_AND_STOP, STOP_ONLY, REPORT_ONLY } Reporting;

// What is kept of a check that has failed. In its message, `{n}` stands for word n.
enum {
  RECORD_VALUES = 0,  // two
  RECORD_WORKGROUP = 2,
  RECORD_INVOCATION = 5,
  RECORD_COUNT = 8,
  CHECK_RECORD_WORDS = 9,
};
#define CHECK_ORIGIN ", in invocation ({5}, {6}, {7}) of workgroup ({2}, {3}, {4})"
#define SILENT_CHECK_MESSAGE "a sanitizer check failed"

// A core.check at the builder's span. Up to two i32 `shown` are the message's {0} and {1}.
// `buffer` names the memory that it is about, and may be NULL.
PRINTF_LIKE(6)
void build_check(Builder *b, Check kind, Value holds, Values shown, const char *buffer,
                 const char *format, ...);
// That an i32 `index` is below `extent`, both unsigned.
void check_index(Builder *b, const char *array, Value index, Value extent);
// Every target orders all memory at a barrier. Only the race check asks which `space` was meant.
void build_barrier_of(Builder *b, const Profile *profile, Scope scope, Space space);

// The file, line, column and text at `span`, for a report made when the source is no longer at
// hand. NULL for nowhere.
Attr *describe_site(Module *module, Span span);
// What a report calls a buffer of the core.
const char *buffer_label(const Def *def, Value buffer);
// Equal for the lanes of a vector and the copies of an inlined function, which report as one.
uint64_t check_identity(const Inst *inst);
const char *check_code(Check kind);

// Runs on each entry after expansion. Adds the checks that the profile asks for, with the
// attributes `sanitizers` and `reporting`, and refuses those that the target cannot make.
PassFunction insert_checks;
void refuse_late_checks(const Def *def);
// Leaves no core.check. Unless they only stop the launch, adds the attribute `checks` and a last
// parameter, the log, which has a record for each.
PassFunction lower_checks;

#endif
