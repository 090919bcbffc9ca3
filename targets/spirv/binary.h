// binary.h: a SPIR-V module under construction, whose sections grow side by side.
#ifndef LOOMC_SPIRV_BINARY_H
#define LOOMC_SPIRV_BINARY_H

#include "ir/ir.h"
#include "spirv/opcodes.h"
#include "target/target_env.h"

typedef uint32_t Id;
typedef Values Words;
typedef ValueList WordList;

#define WORDS VALUES
#define NO_WORDS NO_VALUES

// In the order of the file.
typedef enum Section {
  SECTION_CAPABILITIES,
  SECTION_IMPORTS,
  SECTION_ENTRY_POINTS,
  SECTION_MODES,
  SECTION_NAMES,
  SECTION_DECORATIONS,
  SECTION_GLOBALS,
  SECTION_CODE,
  SECTION_COUNT,
} Section;

// SPIR-V's universal limits.
enum { MAX_SPIRV_IDS = 4194303, MAX_SPIRV_MEMBERS = 16383, MAX_SPIRV_STRING = 65535 };

typedef struct Binary {
  Arena arena;
  Diagnostics *log;
  const Device *device;
  bool has_addresses;  // and with them the Vulkan memory model
  uint32_t version;
  Id last_id, glsl;
  Span span;                 // of what is being written
  Id scalars[TYPE_F64 + 1];  // by Type; 0 until it is declared
  WordList sections[SECTION_COUNT];
  Table declarations;  // from a hash to a position in SECTION_GLOBALS, plus one
  Device used;         // the features that the code has needed so far
} Binary;

static inline Id spirv_new_id(Binary *b) { return ++b->last_id; }

void spirv_start(Binary *b, Module *module, const Device *device);
// Declares what the feature brings, or reports that the device does not allow it.
void spirv_use(Binary *b, FactId feature);
// Notes that the type is computed with, which takes more than loading and converting it.
void spirv_compute_with(Binary *b, Type type);
void spirv_finish(Binary *b, Text *out);

void spirv_put(Binary *b, Section section, SpirvOp op, Words operands);
void spirv_put_string(Binary *b, Section section, SpirvOp op, Words before, const char *string,
                      Words after);
// `name` may be NULL.
void spirv_name(Binary *b, Id id, const char *name);
void spirv_name_member(Binary *b, Id block, uint32_t member, const char *name);
void spirv_decorate(Binary *b, Id id, Decoration decoration);
void spirv_decorate_with(Binary *b, Id id, Decoration decoration, uint32_t number);
// Appends an instruction with a result to the code.
Id spirv_op(Binary *b, SpirvOp op, Id type, Words operands);
Id spirv_unary(Binary *b, SpirvOp op, Id type, uint32_t x);
Id spirv_binary(Binary *b, SpirvOp op, Id type, uint32_t x, uint32_t y);
Id spirv_ternary(Binary *b, SpirvOp op, Id type, uint32_t x, uint32_t y, uint32_t z);

// A type, declared once.
Id spirv_declare_type(Binary *b, SpirvOp op, Words operands);
Id spirv_type_of(Binary *b, SpirvOp op, uint32_t x);
Id spirv_type_of_two(Binary *b, SpirvOp op, uint32_t x, uint32_t y);
// Integers are unsigned.
Id spirv_scalar(Binary *b, Type type);
Id spirv_vector(Binary *b, Type element, uint32_t count);
Id spirv_pointer(Binary *b, StorageClass storage, Id type);
Id spirv_constant(Binary *b, Type type, int64_t bits);
// The same, where `id` is the declaration of `type`.
Id spirv_constant_of(Binary *b, Id id, Type type, int64_t bits);
static inline Id spirv_word(Binary *b, uint32_t word) { return spirv_constant(b, TYPE_I32, word); }

#endif
