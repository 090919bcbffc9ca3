// loomc.h: the whole C API but for the headers under target/. docs/c-api.md is its guide.
//
// A handle starts with one reference, and its `release` accepts NULL. Strings and arrays are only
// borrowed for a call. Options may be NULL unless they carry something essential.
#ifndef LOOMC_LOOMC_H
#define LOOMC_LOOMC_H

#include "loomc/compile.h"
#include "loomc/link.h"
#include "loomc/module_config.h"
#include "loomc/product.h"

#endif
