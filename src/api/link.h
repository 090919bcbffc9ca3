// link.h: link indexes from the inside.
#ifndef LOOMC_API_LINK_H
#define LOOMC_API_LINK_H

#include "api/module.h"
#include "link/link.h"
#include "loomc/link.h"

struct loomc_link_index_t {
  Handle handle;  // its parent is the context
  Module store;   // holds the text and the names, and no defs
  LinkIndex index;
  Text image;  // empty unless a builder made it
  bool has_inputs;
};

#endif
