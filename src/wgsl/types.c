// types.c: WGSL's types, their layout in memory and their names.
#include <string.h>

#include "wgsl/checker.h"

static DataInfo *new_type(Shader *s, DataKind kind) {
  DataInfo *type = arena_new(s->arena, DataInfo);
  list_push(s->arena, s->types, type);
  type->kind = kind;
  type->id = s->types.count;
  return type;
}

// Finds the type with this key, or else sets `*fresh` too, which the caller must complete.
static DataType intern(Shader *s, DataKind kind, DataType element, uint32_t detail, bool variant,
                       DataInfo **fresh) {
  uint64_t key = wgsl_pair(((element ? element->id : 0) * 16 + kind) * 2 + variant, detail);
  uint32_t found = table_get(&s->type_table, key);
  if (found) return s->types.at[found - 1];
  *fresh = new_type(s, kind);
  (*fresh)->element = element;
  table_set(s->arena, &s->type_table, key, s->types.count);
  return *fresh;
}

DataType wgsl_scalar(Shader *s, DataKind kind) {
  if (!s->scalars[kind]) {
    DataInfo *type = new_type(s, kind);
    type->scalar = kind;
    type->size = type->align = kind == DATA_F16 ? 2 : 4;
    type->lanes = 1;
    type->holds = kind == DATA_BOOL ? HOLDS_BOOL : 0;
    if (kind == DATA_ABSTRACT_INT || kind == DATA_ABSTRACT_FLOAT) type->holds = HOLDS_ABSTRACT;
    s->scalars[kind] = type;
  }
  return s->scalars[kind];
}

static uint64_t round_up(uint64_t size, uint32_t align) {
  return (size + align - 1) & ~(align - 1ULL);
}

// Makes a type hold `count` more of `part`, and end at `size`.
static void include(Shader *s, DataInfo *type, DataType part, uint32_t count, uint64_t size) {
  const Syntax here = {.span = s->span};
  if (part->depth >= MAX_TYPE_DEPTH) wgsl_too_deep(s, &here, "types", MAX_TYPE_DEPTH);
  if (size > UINT32_MAX) wgsl_fail(s, &here, "LIMIT/MEMORY", "a type must be smaller than 4 GiB");
  type->size = (uint32_t)size;
  type->lanes += part->lanes * count;
  type->holds |= part->holds;
  if (type->depth <= part->depth) type->depth = part->depth + 1;
}

// Lays a type out before it is interned, so that one that is too large is never found.
static DataType repeat(Shader *s, DataKind kind, DataType element, uint32_t count,
                       const Syntax *origin) {
  DataInfo info = {.kind = kind, .element = element, .count = count, .origin = origin};
  info.scalar = kind == DATA_ATOMIC ? DATA_NONE : element->scalar;
  info.align = element->align * (kind == DATA_VECTOR ? count + count % 2 : 1);
  info.stride = (uint32_t)round_up(element->size, element->align);
  if (kind == DATA_ATOMIC) info.holds = HOLDS_ATOMIC;
  if (kind == DATA_ARRAY) {
    info.holds = HOLDS_ARRAY | (origin ? HOLDS_OVERRIDE_ARRAY : count ? 0 : HOLDS_RUNTIME_ARRAY);
  }
  count += !count;
  include(s, &info, element, count, (uint64_t)info.stride * count);

  DataInfo *fresh = NULL;
  DataType type = intern(s, kind, element, origin ? origin->slot : info.count, origin, &fresh);
  info.id = type->id;
  if (fresh) *fresh = info;
  return type;
}

DataType wgsl_composite(Shader *s, DataKind kind, DataType element, uint32_t count) {
  return repeat(s, kind, element, count, NULL);
}

DataType wgsl_override_array(Shader *s, DataType element, uint32_t count, const Syntax *origin) {
  return repeat(s, DATA_ARRAY, element, count, origin);
}

static DataType opaque(Shader *s, DataKind kind, DataType element, uint32_t detail) {
  DataInfo *fresh = NULL;
  DataType type = intern(s, kind, element, detail, false, &fresh);
  if (fresh) {
    fresh->holds = HOLDS_OPAQUE;
    fresh->access = (uint8_t)detail;
    fresh->space = (uint8_t)(detail >> 8);
    fresh->format = (uint8_t)(detail >> 16);
    fresh->count = detail >> 24;
  }
  return type;
}

DataType wgsl_pointer(Shader *s, AddressSpace space, DataType element, AccessMode access) {
  return opaque(s, DATA_POINTER, element, access | space << 8);
}

DataType wgsl_handle(Shader *s, Handle handle, DataType texel, uint32_t format, AccessMode access) {
  return opaque(s, DATA_HANDLE, texel, access | format << 16 | handle << 24);
}

// ---- Structs ----

DataInfo *wgsl_start_struct(Shader *s, const char *name, uint32_t count) {
  DataInfo *type = new_type(s, DATA_STRUCT);
  type->name = name;
  type->members = arena_array(s->arena, Member, count);
  return type;
}

void wgsl_add_member(Shader *s, DataInfo *type, const Word *name, DataType member, uint32_t size,
                     uint32_t align) {
  Member *added = &type->members[type->count];
  if (!size) size = member->size;
  if (!align) align = member->align;
  if (type->align < align) type->align = align;
  uint64_t offset = type->count ? round_up(added[-1].offset + added[-1].size, align) : 0;
  *added = (Member){name, member, (uint32_t)offset, size, type->lanes, NULL};
  include(s, type, member, 1, round_up(offset + size, type->align));
  table_set(s->arena, &s->member_table, wgsl_pair(type->id, name->id), ++type->count);
}

uint32_t wgsl_find_member(const Shader *s, DataType type, const Word *name) {
  return table_get(&s->member_table, wgsl_pair(type->id, name->id));
}

DataType wgsl_result_struct(Shader *s, const char *name, const char *names, DataType first,
                            DataType second) {
  Word *word = wgsl_word(s, name, strlen(name));
  uint64_t key = wgsl_pair((first->id * 16 + DATA_STRUCT) * 2, second->id);
  uint32_t found = table_get(&s->type_table, key);
  if (found) return s->types.at[found - 1];
  DataInfo *type = wgsl_start_struct(s, word->text, 2);
  table_set(s->arena, &s->type_table, key, type->id);
  for (uint32_t i = 1; i <= 2; i++) {
    const char *member = wgsl_word_at(s, names, i);
    wgsl_add_member(s, type, wgsl_word(s, member, strlen(member)), i == 1 ? first : second, 0, 0);
  }
  return type;
}

// ---- Names ----

const char *wgsl_type_text(Shader *s, DataType type) {
  if (!type) return "no value";
  if (type->kind == DATA_STRUCT) return type->name;
  if (type->kind < DATA_VECTOR) {
    return wgsl_word_at(s, "bool abstract-int i32 u32 abstract-float f32 f16 ", type->kind);
  }
  Text text = {.arena = s->arena};
  DataType element = type->kind == DATA_MATRIX ? type->element->element : type->element;
  const char *inner = wgsl_type_text(s, element);
  switch (type->kind) {
    case DATA_VECTOR: text_format(&text, "vec%u<%s", type->count, inner); break;
    case DATA_MATRIX:
      text_format(&text, "mat%ux%u<%s", type->count, type->element->count, inner);
      break;
    case DATA_ATOMIC: text_format(&text, "atomic<%s", inner); break;
    case DATA_ARRAY:
      text_format(&text, "array<%s", inner);
      if (type->origin) {
        text_format(&text, ", %s",
                    type->origin->kind == SYNTAX_OVERRIDE ? type->origin->word->text : "...");
      } else if (type->count) {
        text_format(&text, ", %u", type->count);
      }
      break;
    case DATA_POINTER:
      text_format(&text, "ptr<%s, %s",
                  wgsl_word_at(s, WGSL_ADDRESS_SPACES(AS_WORD) "handle ", type->space), inner);
      break;
    default: {
      const char *name = wgsl_word_at(s, WGSL_HANDLES(AS_WORD), type->count);
      if (type->count > HANDLE_STORAGE_3D) return name;
      text_format(&text, "%s<%s", name,
                  type->format ? wgsl_word_at(s, wgsl_texel_formats, type->format) : inner);
    }
  }
  if (type->format || type->space == IN_STORAGE) {
    text_format(&text, ", %s", wgsl_word_at(s, WGSL_ACCESS_MODES(AS_WORD), type->access));
  }
  text_byte(&text, '>');
  return text_string(&text);
}
