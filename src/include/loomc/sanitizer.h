// sanitizer.h: checks that a kernel makes as it runs. docs/debugging.md describes each.
#ifndef LOOMC_SANITIZER_H
#define LOOMC_SANITIZER_H

#include "loomc/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  LOOMC_SANITIZER_CHECK_ACCESS = 1,     // an index outside its view, array or buffer
  LOOMC_SANITIZER_CHECK_VALUE = 2,      // a false assume or `where`
  LOOMC_SANITIZER_CHECK_OPERATION = 4,  // division by zero, overflow and the like
  LOOMC_SANITIZER_CHECK_RACE = 8,       // races and unwritten workgroup memory; vm:core only
  LOOMC_SANITIZER_CHECKS_ASAN_LIKE = 1,
  LOOMC_SANITIZER_CHECKS_UBSAN_LIKE = 6,
  LOOMC_SANITIZER_CHECKS_TSAN_LIKE = 8,
};
typedef uint64_t loomc_sanitizer_checks_t;

enum { LOOMC_SANITIZER_FLAG_NONE = 0 };
typedef uint32_t loomc_sanitizer_flags_t;

typedef enum loomc_sanitizer_reporting_mode_t {
  LOOMC_SANITIZER_REPORTING_MODE_DEFAULT = 0,  // the first failure is reported, and stops the run
  LOOMC_SANITIZER_REPORTING_MODE_TRAP = 1,     // it stops the run as an assertion, unexplained
  LOOMC_SANITIZER_REPORTING_MODE_REPORT_ONLY = 2,  // the run goes on, and each check reports once
} loomc_sanitizer_reporting_mode_t;

// Chained on the options of a pass program, or on those of loomc_compile_artifact when it is given
// none. A check that the target cannot make fails the compile.
typedef struct loomc_sanitizer_options_t {
  loomc_structure_type_t type;
  loomc_host_size_t structure_size;
  const void *next;
  loomc_sanitizer_checks_t checks;  // 0 turns them off
  loomc_sanitizer_flags_t flags;
  loomc_sanitizer_reporting_mode_t reporting_mode;
} loomc_sanitizer_options_t;

#ifdef __cplusplus
}
#endif

#endif
