// scheduler.h: the state that the files of this folder share.
//
// The expander walks a program as it would a function, and so folds, inlines and picks providers.
// The scheduler takes the ops that launch or name memory away from it. The core def that is built
// on the way never runs: it holds constants, and how counts follow from device data.
#ifndef LOOMC_COMMAND_SCHEDULER_H
#define LOOMC_COMMAND_SCHEDULER_H

#include "command/command.h"
#include "expand/expander.h"

// A binding or an allocation. Until scratch is planned, an extent's `buffer` counts these.
typedef struct Storage {
  ImageBuffer buffer;
  Field parameter_end;
  uint32_t first, last;  // the waves that use it, plus one
  uint32_t slot;
} Storage;

// When an instruction read the device's memory.
typedef struct Reading {
  uint32_t wave;
  uint32_t commands;  // how many came before it
} Reading;

typedef struct Scheduler {
  Expander x;
  ExpandOptions options;
  Profile profile;
  CommandBuild *build;
  CommandProgram *program;
  CommandImage *image;

  uint32_t start, end;  // the wave in which the next command may run, and the first that is empty
  bool concurrent;
  bool has_read_subgroup_size;
  Table entries;  // a requirement, to its place among the image's entries plus one

  LIST(Storage) storage;  // the bindings come first
  LIST(Extent) extents;
  Table extent_numbers;  // a core buffer, to its place in `extents` plus one
  Table keys;            // a storage and a key, to the parameter's place plus one
  LIST(Span) parameter_spans;

  const Inst *last_noted;
  LIST(Reading) readings;
  Table reading_numbers;  // an instruction, to its place in `readings` plus one
} Scheduler;

// ---- schedule.c ----

Field add_image_string(Scheduler *s, const char *string);
// Reports that `what` is not known when the program is built.
void report_unknown(Scheduler *s, const char *what);
// Gives the place among the image's entries of the requirement with this key, which may be new.
Field require_entry(Scheduler *s, uint64_t key, const Requirement *requirement);
void add_buffer_argument(Scheduler *s, Extent extent);
// The command takes the arguments that were added since `first_argument`.
void add_command(Scheduler *s, ImageCommand *command);

// ---- variants.c ----

// The key of the requirement for the launch whose kernel has the current frame. Sets `known`, or
// widens that of the requirement that has the key already.
uint64_t choose_variant(Scheduler *s, Requirement *requirement);
// Adds what is known to the kernel's `where`.
void promise_arguments(Def *kernel, const Range *known);

// ---- storage.c ----

// Gives the place of the new storage.
Field add_storage(Scheduler *s, const char *name, Field role, Field length, Field alignment);
// Binds a source value of the current frame to all of a root's binding.
void declare_binding(Scheduler *s, Value param);
// For buffer.alloca, command.parameter and command.parameter.base. False for any other op.
bool name_memory(Scheduler *s, const Inst *inst);
// Of a core buffer. False after reporting.
bool find_buffer_extent(Scheduler *s, Value buffer, Extent *extent);
// Of a buffer or view of the current frame. False after an error.
bool find_extent(Scheduler *s, Value value, Extent *extent);
// Gives the allocations their slots, and the image its buffers.
void plan_scratch(Scheduler *s);

// ---- counts.c ----

// Gives a wave to the reads of device memory since the last call.
void note_readings(Scheduler *s);
// Adds the kernel that writes three core values to scratch, and makes `command` wait for them.
void compute_counts(Scheduler *s, const Def *launched, const Value counts[3],
                    ImageCommand *command);

#endif
