// loomc.h: the whole C API but for the headers under target/. docs/c-api.md is its guide.
//
// What holds throughout:
// - A status says that the call was misused or ran out of something. A result says what became of
//   the program. After an OK status, ask loomc_result_succeeded, and release the result either way.
// - A handle that comes through an `out_` parameter has one reference, which is the caller's. It is
//   NULL if the call made none, and `release` accepts NULL.
// - Strings and arrays are only borrowed for a call.
// - Options may be NULL unless they carry something essential, and a zeroed field is its default.
//   `next` chains further option structs, each of which must have its `type`.
#ifndef LOOMC_LOOMC_H
#define LOOMC_LOOMC_H

#include "loomc/compile.h"
#include "loomc/link.h"
#include "loomc/module_config.h"
#include "loomc/product.h"

#endif
