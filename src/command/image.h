// image.h: a built command program, and its bytes. docs/stored-formats.md gives the format.
#ifndef LOOMC_COMMAND_IMAGE_H
#define LOOMC_COMMAND_IMAGE_H

#include "base/text.h"

enum { COMMAND_IMAGE_VERSION = 1 };

// Every row consists of these, so that one loop reads or writes any table. A name is an offset
// into the program's strings.
typedef uint64_t Field;

#define TO_THE_END UINT64_MAX

// These three are numbered as in loomc/target/cmd/program.h, which has no role for scratch.
enum { ROLE_FIXED = 1, ROLE_REBINDABLE, ROLE_SCRATCH };
enum { DISPATCH_DIRECT = 3, DISPATCH_STATIC, DISPATCH_DYNAMIC };
enum {
  ARGUMENT_BUFFER = 1,
  ARGUMENT_B8,
  ARGUMENT_B16,
  ARGUMENT_B32,
  ARGUMENT_B64,
  ARGUMENT_INDEX,
  ARGUMENT_OFFSET,
};

enum { COUNTS_BYTES = 12, PARAMETER_ALIGNMENT = 256 };

// A binding, or a slot of the scratch slab that allocations take in turn. The bindings come first.
typedef struct ImageBuffer {
  Field name, role;
  Field offset;             // of a slot in the slab
  Field length, alignment;  // the least that will do
} ImageBuffer;

typedef struct Extent {
  Field buffer, offset, length;
} Extent;

typedef struct ImageParameter {
  Field key;
  Extent extent;
} ImageParameter;

// What its row's `kind` says: a scalar's bits in the first number, three counts, or an extent.
typedef union Payload {
  Field numbers[3];
  Extent extent;
} Payload;

typedef struct ImageArgument {
  Field kind;
  Payload value;
} ImageArgument;

// Commands are in the order of their waves. Those of one wave may run together.
typedef struct ImageCommand {
  Field kind, wave, entry;
  Field first_argument, argument_count;
  Payload counts;
} ImageCommand;

typedef struct CommandImage {
  Text strings;  // each ends in NUL, and the first is the program's name
  LIST(ImageBuffer) buffers;
  LIST(ImageParameter) parameters;
  LIST(Field) entries;  // their names
  LIST(ImageArgument) arguments;
  LIST(ImageCommand) commands;
} CommandImage;

void write_command_image(const CommandImage *image, Text *out);
// Fills `image` from `arena`. Gives what is wrong with the bytes, or NULL if they can be trusted.
const char *read_command_image(Arena *arena, const uint8_t *bytes, size_t count,
                               CommandImage *image);

#endif
