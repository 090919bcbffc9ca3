// targets.h: writing the choice of a profile into a module, as ordinary target records.
#ifndef LOOMC_LINK_TARGETS_H
#define LOOMC_LINK_TARGETS_H

#include "target/profile.h"

// A target.decl becomes the profile's record, and so does the one that a def names. A def without a
// target gets one, and one with a record of another family is reported.
void write_target(Def *def, const Profile *profile);

#endif
