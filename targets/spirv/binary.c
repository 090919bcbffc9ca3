// binary.c: SPIR-V's words, its types and constants, and the header that says what a module needs.
#include "spirv/binary.h"

#include <string.h>

#include "base/bits.h"

enum { MAX_DEBUG_NAME = 255 };

void spirv_start(Binary *b, Module *module, const Device *device) {
  *b = (Binary){.arena = {.heap = &module->heap}, .log = &module->log, .device = device};
  b->has_addresses = device_has(device, FEATURE_PHYSICAL_STORAGE_BUFFER);
  // 1.6 has nothing that we use, and lets the driver vary the subgroup size.
  b->version = (uint32_t)least(device_spirv_version(device), SPIRV_VERSION_1(5));
  if (b->has_addresses) spirv_use(b, FEATURE_VULKAN_SHADER);
}

void spirv_use(Binary *b, FactId feature) {
  if (device_has(&b->used, feature)) return;
  b->used.facts[feature].state = KNOWN_TRUE;
  Grants needs;
  list_grants(&b->used, &needs);
  bool is_allowed = true;
  for (uint32_t i = 0; i < needs.counts[GRANT_CAPABILITY]; i++)
    is_allowed &= device_allows_capability(b->device, needs.numbers[GRANT_CAPABILITY][i]);
  for (uint32_t i = 0; i < needs.extension_count; i++)
    is_allowed &= device_allows_extension(b->device, needs.extensions[i]);
  if (!is_allowed) require_feature(b->log, b->span, b->device, feature, "this op");
}

void spirv_compute_with(Binary *b, Type type) {
  if (type == TYPE_I8) spirv_use(b, FEATURE_INT8);
  if (type == TYPE_I16) spirv_use(b, FEATURE_INT16);
  if (type == TYPE_F16) spirv_use(b, FEATURE_FLOAT16);
}

// ---- Instructions ----

static void put_parts(Binary *b, Section section, SpirvOp op, Words first, Words rest) {
  WordList *list = &b->sections[section];
  uint32_t count = 1 + first.count + rest.count;
  list_reserve(&b->arena, *list, count);
  uint32_t *word = list->at + list->count;
  list->count += count;
  *word++ = count << 16 | op;
  for (uint32_t i = 0; i < first.count; i++) *word++ = first.at[i];
  for (uint32_t i = 0; i < rest.count; i++) *word++ = rest.at[i];
}

void spirv_put(Binary *b, Section section, SpirvOp op, Words operands) {
  put_parts(b, section, op, operands, NO_WORDS);
}

void spirv_put_string(Binary *b, Section section, SpirvOp op, Words before, const char *string,
                      Words after) {
  uint32_t length = (uint32_t)strlen(string);
  uint32_t count = (length / 4) + 1;
  uint32_t *packed = arena_array(&b->arena, uint32_t, count);
  for (uint32_t i = 0; i < length; i++) packed[i / 4] |= (uint32_t)(uint8_t)string[i] << i % 4 * 8;
  put_parts(b, section, op, values_join(&b->arena, before, (Words){packed, count}), after);
}

static void put_name(Binary *b, SpirvOp op, Words named, const char *name) {
  if (name && strlen(name) <= MAX_DEBUG_NAME)
    spirv_put_string(b, SECTION_NAMES, op, named, name, NO_WORDS);
}

void spirv_name(Binary *b, Id id, const char *name) { put_name(b, S_NAME, WORDS(id), name); }

void spirv_name_member(Binary *b, Id block, uint32_t member, const char *name) {
  put_name(b, S_MEMBER_NAME, WORDS(block, member), name);
}

void spirv_decorate(Binary *b, Id id, Decoration decoration) {
  spirv_put(b, SECTION_DECORATIONS, S_DECORATE, WORDS(id, decoration));
}

void spirv_decorate_with(Binary *b, Id id, Decoration decoration, uint32_t number) {
  spirv_put(b, SECTION_DECORATIONS, S_DECORATE, WORDS(id, decoration, number));
}

Id spirv_op(Binary *b, SpirvOp op, Id type, Words operands) {
  if (op > S_GLSL && !b->glsl) {
    b->glsl = spirv_new_id(b);
    spirv_put_string(b, SECTION_IMPORTS, S_EXT_INST_IMPORT, WORDS(b->glsl), "GLSL.std.450",
                     NO_WORDS);
  }
  Id id = spirv_new_id(b);
  if (op > S_GLSL) {
    put_parts(b, SECTION_CODE, S_EXT_INST, WORDS(type, id, b->glsl, op - S_GLSL), operands);
  } else {
    put_parts(b, SECTION_CODE, op, WORDS(type, id), operands);
  }
  return id;
}

Id spirv_unary(Binary *b, SpirvOp op, Id type, uint32_t x) {
  return spirv_op(b, op, type, WORDS(x));
}

Id spirv_binary(Binary *b, SpirvOp op, Id type, uint32_t x, uint32_t y) {
  return spirv_op(b, op, type, WORDS(x, y));
}

Id spirv_ternary(Binary *b, SpirvOp op, Id type, uint32_t x, uint32_t y, uint32_t z) {
  return spirv_op(b, op, type, WORDS(x, y, z));
}

// ---- Types and constants ----

// Writes the declaration, and takes it back if it has a twin. `type` is 0 when it declares one.
static Id declare(Binary *b, SpirvOp op, Id type, Words operands) {
  WordList *globals = &b->sections[SECTION_GLOBALS];
  uint32_t start = globals->count;
  uint32_t id_at = type ? 2 : 1;
  put_parts(b, SECTION_GLOBALS, op, type ? WORDS(type, 0) : WORDS(0), operands);
  uint32_t *words = globals->at + start;
  size_t size = (globals->count - start) * sizeof *words;
  uint64_t key = 0;
  for (uint32_t i = start; i < globals->count; i++) key = hash_word(key, globals->at[i]);
  for (uint32_t found; (found = table_get(&b->declarations, key)) != 0; key++) {
    const uint32_t *twin = globals->at + found - 1;
    if (twin[0] != words[0]) continue;
    words[id_at] = twin[id_at];
    if (memcmp(twin, words, size) != 0) continue;
    globals->count = start;
    return twin[id_at];
  }
  table_set(&b->arena, &b->declarations, key, start + 1);
  words[id_at] = spirv_new_id(b);
  return words[id_at];
}

Id spirv_declare_type(Binary *b, SpirvOp op, Words operands) { return declare(b, op, 0, operands); }

Id spirv_type_of(Binary *b, SpirvOp op, uint32_t x) { return declare(b, op, 0, WORDS(x)); }

Id spirv_type_of_two(Binary *b, SpirvOp op, uint32_t x, uint32_t y) {
  return declare(b, op, 0, WORDS(x, y));
}

static Id declare_scalar(Binary *b, Type type) {
  if (type == TYPE_I1) return declare(b, S_TYPE_BOOL, 0, NO_WORDS);
  if (type == TYPE_I64) spirv_use(b, FEATURE_INT64);
  if (type == TYPE_F64) spirv_use(b, FEATURE_FLOAT64);
  if (type_is_float(type)) return spirv_type_of(b, S_TYPE_FLOAT, type_bits(type));
  return spirv_type_of_two(b, S_TYPE_INT, type_bits(type), 0);
}

Id spirv_scalar(Binary *b, Type type) {
  if (!b->scalars[type]) b->scalars[type] = declare_scalar(b, type);
  return b->scalars[type];
}

Id spirv_vector(Binary *b, Type element, uint32_t count) {
  return spirv_type_of_two(b, S_TYPE_VECTOR, spirv_scalar(b, element), count);
}

Id spirv_pointer(Binary *b, StorageClass storage, Id type) {
  return spirv_type_of_two(b, S_TYPE_POINTER, storage, type);
}

Id spirv_constant(Binary *b, Type type, int64_t bits) {
  return spirv_constant_of(b, spirv_scalar(b, type), type, bits);
}

Id spirv_constant_of(Binary *b, Id id, Type type, int64_t bits) {
  if (type_bits(type) < 32) bits &= (1 << type_bits(type)) - 1;
  if (type == TYPE_I1) return declare(b, bits ? S_CONSTANT_TRUE : S_CONSTANT_FALSE, id, NO_WORDS);
  const uint32_t halves[] = {(uint32_t)bits, (uint32_t)((uint64_t)bits >> 32)};
  return declare(b, S_CONSTANT, id, (Words){halves, type_bits(type) == 64 ? 2 : 1});
}

// ---- The file ----

// Narrow storage allows the types that it stores, as long as nothing computes with them.
static void allow_narrow_type(Binary *b, Type type, FactId storage) {
  if (b->scalars[type] && !device_has(&b->used, storage)) spirv_compute_with(b, type);
}

static void declare_needs(Binary *b) {
  allow_narrow_type(b, TYPE_I8, FEATURE_STORAGE_BUFFER_8BIT_ACCESS);
  allow_narrow_type(b, TYPE_I16, FEATURE_STORAGE_BUFFER_16BIT_ACCESS);
  allow_narrow_type(b, TYPE_F16, FEATURE_STORAGE_BUFFER_16BIT_ACCESS);
  Grants needs;
  list_grants(&b->used, &needs);
  spirv_put(b, SECTION_CAPABILITIES, S_CAPABILITY, WORDS(CAPABILITY_SHADER));
  for (uint32_t i = 0; i < needs.counts[GRANT_CAPABILITY]; i++) {
    uint32_t number = needs.numbers[GRANT_CAPABILITY][i];
    if (number != CAPABILITY_SHADER)
      spirv_put(b, SECTION_CAPABILITIES, S_CAPABILITY, WORDS(number));
  }
  for (uint32_t i = 0; i < needs.extension_count; i++) {
    if (spirv_version_implies(b->version, needs.extensions[i])) continue;
    spirv_put_string(b, SECTION_CAPABILITIES, S_EXTENSION, NO_WORDS, needs.extensions[i], NO_WORDS);
  }
  bool is_physical = device_has(&b->used, FEATURE_PHYSICAL_STORAGE_BUFFER);
  spirv_put(b, SECTION_IMPORTS, S_MEMORY_MODEL,
            WORDS(is_physical ? ADDRESSING_PHYSICAL_BUFFER : ADDRESSING_LOGICAL,
                  b->has_addresses ? MEMORY_MODEL_VULKAN : MEMORY_MODEL_GLSL));
}

static void write_words(Text *out, Words words) {
  list_reserve(out->arena, *out, 4 * (size_t)words.count);
  char *bytes = out->at + out->count;
  out->count += 4 * words.count;
  for (uint32_t i = 0; i < words.count; i++, bytes += 4) {
    uint32_t word = words.at[i];
    memcpy(bytes, (uint8_t[]){word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24}, 4);
  }
}

void spirv_finish(Binary *b, Text *out) {
  declare_needs(b);
  write_words(out, WORDS(SPIRV_MAGIC, b->version, 0, b->last_id + 1, 0));
  for (Section i = 0; i < SECTION_COUNT; i++)
    write_words(out, (Words){b->sections[i].at, b->sections[i].count});
  arena_release(&b->arena);
}
