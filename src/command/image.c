// image.c: writes the bytes of a command program, and checks them as it reads them back.
#include "command/image.h"

#include <string.h>

static const char MAGIC[] = {'L', 'C', 'M', 'D'};

static void write_field(Text *out, Field field) {
  for (; field >= 0x80; field >>= 7) text_byte(out, (int)(field & 0x7F) | 0x80);
  text_byte(out, (int)field);
}

static void write_rows(Text *out, const void *rows, uint32_t count, size_t size) {
  write_field(out, count);
  for (size_t i = 0; i < count * (size / sizeof(Field)); i++)
    write_field(out, ((const Field *)rows)[i]);
}

void write_command_image(const CommandImage *image, Text *out) {
  text_append(out, MAGIC, sizeof MAGIC);
  write_field(out, COMMAND_IMAGE_VERSION);
  write_field(out, image->strings.count);
  text_append(out, image->strings.at, image->strings.count);
#define WRITE(table) write_rows(out, image->table.at, image->table.count, sizeof *image->table.at)
  WRITE(buffers);
  WRITE(parameters);
  WRITE(entries);
  WRITE(arguments);
  WRITE(commands);
#undef WRITE
}

// ---- Reading ----

typedef struct Reader {
  Arena *arena;
  const uint8_t *at;
  size_t left;
  bool failed;
} Reader;

static Field read_field(Reader *r) {
  Field field = 0;
  for (int shift = 0; shift < 64 && r->left; shift += 7) {
    uint8_t byte = *r->at++;
    r->left--;
    field |= (Field)(byte & 0x7F) << shift;
    if (byte < 0x80) return field;
  }
  r->failed = true;
  return 0;
}

// No item takes less than `least` bytes, so a count cannot ask for more memory than the input has.
static uint32_t read_count(Reader *r, size_t least) {
  Field count = read_field(r);
  r->failed |= count > r->left / least || count > UINT32_MAX;
  return r->failed ? 0 : (uint32_t)count;
}

static void *read_rows(Reader *r, uint32_t *count, size_t size) {
  size_t width = size / sizeof(Field);
  *count = read_count(r, width);
  Field *fields = arena_array(r->arena, Field, *count * width);
  for (size_t i = 0; i < *count * width; i++) fields[i] = read_field(r);
  return fields;
}

static bool is_extent(const CommandImage *image, Extent extent) {
  if (extent.buffer >= image->buffers.count) return false;
  Field length = image->buffers.at[extent.buffer].length;
  return extent.offset <= length &&
         (extent.length == TO_THE_END || extent.length <= length - extent.offset);
}

static bool are_buffers_sound(const CommandImage *image) {
  Field slab = 0;
  bool in_slab = false;
  for (uint32_t i = 0; i < image->buffers.count; i++) {
    ImageBuffer buffer = image->buffers.at[i];
    in_slab |= buffer.role == ROLE_SCRATCH;
    bool has_place = in_slab ? buffer.role == ROLE_SCRATCH && buffer.offset >= slab
                             : buffer.role == ROLE_FIXED || buffer.role == ROLE_REBINDABLE;
    if (!has_place || buffer.name >= image->strings.count || !buffer.alignment ||
        buffer.alignment & (buffer.alignment - 1) || buffer.offset % buffer.alignment ||
        buffer.length > (buffer.role == ROLE_FIXED ? INT64_MAX : INT32_MAX) ||
        buffer.offset > INT64_MAX) {
      return false;
    }
    if (in_slab) slab = buffer.offset + buffer.length;
  }
  return true;
}

static bool is_command(const CommandImage *image, const ImageCommand *command) {
  const Field *counts = command->counts.numbers;
  Extent extent = command->counts.extent;
  bool has_counts = command->kind == DISPATCH_DIRECT
                        ? (counts[0] | counts[1] | counts[2]) <= UINT32_MAX
                        : (command->kind == DISPATCH_STATIC || command->kind == DISPATCH_DYNAMIC) &&
                              is_extent(image, extent) && extent.length == COUNTS_BYTES &&
                              extent.offset % 4 == 0;
  return has_counts && command->entry < image->entries.count &&
         command->first_argument <= image->arguments.count &&
         command->argument_count <= image->arguments.count - command->first_argument &&
         (command == image->commands.at || command[-1].wave <= command->wave);
}

static bool are_rows_sound(const CommandImage *image) {
  uint32_t names = image->strings.count;
  bool sound = names && !image->strings.at[names - 1] && are_buffers_sound(image);
  for (uint32_t i = 0; sound && i < image->parameters.count; i++) {
    ImageParameter parameter = image->parameters.at[i];
    sound = parameter.key < names && is_extent(image, parameter.extent) &&
            parameter.extent.length != TO_THE_END &&
            image->buffers.at[parameter.extent.buffer].role == ROLE_FIXED;
  }
  for (uint32_t i = 0; sound && i < image->entries.count; i++) sound = image->entries.at[i] < names;
  for (uint32_t i = 0; sound && i < image->arguments.count; i++) {
    ImageArgument argument = image->arguments.at[i];
    sound = argument.kind == ARGUMENT_BUFFER
                ? is_extent(image, argument.value.extent)
                : argument.kind >= ARGUMENT_B8 && argument.kind <= ARGUMENT_OFFSET;
  }
  for (uint32_t i = 0; sound && i < image->commands.count; i++)
    sound = is_command(image, &image->commands.at[i]);
  return sound;
}

const char *read_command_image(Arena *arena, const uint8_t *bytes, size_t count,
                               CommandImage *image) {
  if (count < sizeof MAGIC || memcmp(bytes, MAGIC, sizeof MAGIC) != 0) return "it is no such image";
  Reader r = {arena, bytes + sizeof MAGIC, count - sizeof MAGIC, false};
  if (read_field(&r) != COMMAND_IMAGE_VERSION) return "it has another version, so build it again";
  *image = (CommandImage){.strings.arena = arena};
  uint32_t length = read_count(&r, 1);
  text_append(&image->strings, r.at, length);
  r.at += length;
  r.left -= length;
#define READ(table) image->table.at = read_rows(&r, &image->table.count, sizeof *image->table.at)
  READ(buffers);
  READ(parameters);
  READ(entries);
  READ(arguments);
  READ(commands);
#undef READ
  return r.failed || r.left || !are_rows_sound(image) ? "it is damaged" : NULL;
}
