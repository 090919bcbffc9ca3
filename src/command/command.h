// command.h: from the command programs of a linked module to schedules, and the kernels they need.
#ifndef LOOMC_COMMAND_COMMAND_H
#define LOOMC_COMMAND_COMMAND_H

#include "command/image.h"
#include "link/config.h"
#include "target/profile.h"

// An entry that the host must supply. Launches share one unless its code would differ.
typedef struct Requirement {
  Name name;
  const Def *kernel;          // a kernel.def, a declaration, or a core.kernel that computes counts
  const Def *follows;         // whose target it has: itself, or the kernel whose counts it computes
  Profile profile;            // `family` is NULL if it was given none
  uint32_t size[3];           // of a kernel.def's workgroups
  const struct Range *known;  // of each argument, if its code rests on that
  uint32_t subgroup_size;     // if its launch configuration has read that
} Requirement;

typedef struct CommandProgram {
  CommandImage image;
  LIST(uint32_t) requirements;  // for each of the image's entries
} CommandProgram;

// What the programs of one product share. The caller sets the first group, and zeroes the rest.
typedef struct CommandBuild {
  Module *module;
  Arena *scratch;
  Arena *arena;  // for the programs
  bool retarget;
  bool opens_kernels;           // they have their bodies, so that arguments can choose providers
  const ConfigBinding *values;  // for the specializations of roots, by name
  uint32_t value_count;
  // What the caller has chosen for a kernel or a command program. False for nothing.
  bool (*find_profile)(struct CommandBuild *build, const Def *def, Profile *out);

  LIST(Requirement) requirements;
  Table variants;       // to their place in `requirements`, plus one
  Table names;          // to the number of requirements that have wanted each
  Table trials;         // a kernel and what is known of its arguments, to the outcome of try_kernel
  bool has_unresolved;  // a program launches a declaration. That is the caller's to report.
} CommandBuild;

// `root` is a command.def of a module whose config is bound. Errors go to the module's log.
void build_command_program(CommandBuild *build, const Def *root, CommandProgram *out);

// The source of a request: all of the module, which was linked from `kernel` alone and is changed.
// Each line says in a comment where it comes from.
void write_kernel_request(Def *kernel, const Requirement *requirement, Text *out);

#endif
