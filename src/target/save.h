// save.h: writing a device as JSON. Both calls write the members of an open object.
#ifndef LOOMC_TARGET_SAVE_H
#define LOOMC_TARGET_SAVE_H

#include "base/text.h"
#include "target/device.h"

// What import_profile reads back.
void write_saved_profile(Text *json, const Device *device);
// What follows from the facts: versions, capabilities, extensions and cooperative shapes.
void write_profile_summary(Text *json, const Device *device);

#endif
