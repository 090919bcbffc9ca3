// types.c: WGSL's types, their layout in memory and their names.
#include <string.h>

#include "wgsl/checker.h"

// The one type of this kind, element and detail. The caller sets its other fields.
static DataInfo *intern(Shader *s, DataKind kind, DataType element, uint32_t detail) {
  uint64_t key = wgsl_pair((element ? element->id : 0) * 16 + kind, detail);
  uint32_t id = table_get(&s->type_table, key);
  if (id) return s->types.at[id - 1];
  DataInfo *type = arena_new(s->arena, DataInfo);
  list_push(s->arena, s->types, type);
  type->kind = kind;
  type->element = element;
  type->id = s->types.count;
  table_set(s->arena, &s->type_table, key, type->id);
  return type;
}

DataType wgsl_scalar(Shader *s, DataKind kind) {
  static const uint8_t holds[DATA_VECTOR] = {[DATA_BOOL] = HOLDS_BOOL,
                                             [DATA_ABSTRACT_INT] = HOLDS_ABSTRACT,
                                             [DATA_ABSTRACT_FLOAT] = HOLDS_ABSTRACT};
  DataInfo *type = intern(s, kind, NULL, 0);
  type->scalar = kind;
  type->size = type->align = kind == DATA_F16 ? 2 : 4;
  type->lanes = 1;
  type->holds = holds[kind];
  return type;
}

static uint64_t round_up(uint64_t size, uint32_t align) {
  return (size + align - 1) & ~(align - 1ULL);
}

// Makes a type hold `part`, and end at `size`.
static void include(Shader *s, DataInfo *type, DataType part, uint64_t size) {
  if (part->depth >= MAX_TYPE_DEPTH) wgsl_too_deep(s, s->at, "types", MAX_TYPE_DEPTH);
  if (size > UINT32_MAX) wgsl_fail(s, s->at, "LIMIT/MEMORY", "a type must be smaller than 4 GiB");
  type->size = (uint32_t)size;
  type->holds |= part->holds;
  if (type->depth <= part->depth) type->depth = part->depth + 1;
}

DataType wgsl_repeat(Shader *s, DataKind kind, DataType element, uint32_t count,
                     const Syntax *origin) {
  DataInfo *type = intern(s, origin ? DATA_NONE : kind, element, origin ? origin->slot : count);
  type->kind = kind;
  type->count = count;
  type->origin = origin;
  type->scalar = kind == DATA_ATOMIC ? DATA_NONE : element->scalar;
  type->align = element->align * (kind == DATA_VECTOR ? count + count % 2 : 1);
  type->stride = (uint32_t)round_up(element->size, element->align);
  if (kind == DATA_ATOMIC) type->holds = HOLDS_ATOMIC;
  if (kind == DATA_ARRAY) {
    type->holds = HOLDS_ARRAY | (origin ? HOLDS_OVERRIDE_ARRAY : count ? 0 : HOLDS_RUNTIME_ARRAY);
  }
  count += !count;
  type->lanes = element->lanes * count;
  include(s, type, element, (uint64_t)type->stride * count);
  return type;
}

DataType wgsl_composite(Shader *s, DataKind kind, DataType element, uint32_t count) {
  return wgsl_repeat(s, kind, element, count, NULL);
}

DataType wgsl_lanes_of(Shader *s, DataKind scalar, uint32_t count) {
  DataType type = wgsl_scalar(s, scalar);
  return count > 1 ? wgsl_composite(s, DATA_VECTOR, type, count) : type;
}

DataType wgsl_pointer(Shader *s, AddressSpace space, DataType element, AccessMode access) {
  DataInfo *type = intern(s, DATA_POINTER, element, access | space << 8);
  type->holds = HOLDS_OPAQUE;
  type->access = access;
  type->space = space;
  return type;
}

DataType wgsl_handle(Shader *s, Handle handle, DataType texel, uint32_t format, AccessMode access) {
  DataInfo *type = intern(s, DATA_HANDLE, texel, access | format << 8 | handle << 16);
  type->holds = HOLDS_OPAQUE;
  type->access = access;
  type->format = format;
  type->count = handle;
  return type;
}

// ---- Structs ----

DataInfo *wgsl_start_struct(Shader *s, const Syntax *declaration) {
  DataInfo *type = intern(s, DATA_STRUCT, NULL, declaration->slot);
  type->origin = declaration;
  type->name = declaration->word->text;
  type->members = arena_array(s->arena, Member, wgsl_count(declaration->first));
  return type;
}

Member *wgsl_add_member(Shader *s, DataInfo *type, const Word *name, DataType member, uint32_t size,
                        uint32_t align) {
  Member *added = &type->members[type->count];
  if (type->align < align) type->align = align;
  uint64_t offset = type->count ? round_up(added[-1].offset + added[-1].size, align) : 0;
  *added = (Member){name, member, (uint32_t)offset, size, type->lanes, NULL};
  type->lanes += member->lanes;
  include(s, type, member, round_up(offset + size, type->align));
  table_set(s->arena, &s->member_table, wgsl_pair(type->id, name->id), ++type->count);
  return added;
}

uint32_t wgsl_find_member(const Shader *s, DataType type, const Word *name) {
  return table_get(&s->member_table, wgsl_pair(type->id, name->id));
}

DataType wgsl_builtin_struct(Shader *s, const char *builtin, DataType first, DataType second) {
  static const char names[] =
      "__frexp_result fract exp __modf_result fract whole __atomic_compare_exchange_result "
      "old_value exchanged ";
  uint32_t place = *builtin == 'f' ? 1 : *builtin == 'm' ? 4 : 7;
  DataInfo *type = intern(s, DATA_STRUCT, first, second->id);
  type->name = wgsl_word_at(s, names, place);
  if (!type->count) type->members = arena_array(s->arena, Member, 2);
  for (DataType part = first; type->count < 2; part = second) {
    const char *member = wgsl_word_at(s, names, ++place);
    wgsl_add_member(s, type, wgsl_word(s, member, strlen(member)), part, part->size, part->align);
  }
  return type;
}

// ---- Names ----

const char wgsl_kind_names[] =
    "bool abstract-int i32 u32 abstract-float f32 f16 vec%u mat%ux%u array - atomic "
    "ptr " WGSL_HANDLES(AS_WORD);

const char *wgsl_type_text(Shader *s, DataType type) {
  if (!type) return "no value";
  if (type->kind == DATA_STRUCT) return type->name;
  const char *name = wgsl_word_at(
      s, wgsl_kind_names, type->kind == DATA_HANDLE ? DATA_POINTER + type->count : type->kind);
  if (type->kind < DATA_VECTOR || (type->kind == DATA_HANDLE && type->count > HANDLE_STORAGE_3D))
    return name;
  Text text = {.arena = s->arena};
  DataType element = type->element;
  text_format(&text, name, type->count, element->count);
  text_byte(&text, '<');
  if (type->space)
    text_format(&text, "%s, ", wgsl_word_at(s, WGSL_ADDRESS_SPACES(AS_WORD), type->space));
  text_put(&text, type->format
                      ? wgsl_word_at(s, wgsl_texel_formats, type->format)
                      : wgsl_type_text(s, type->kind == DATA_MATRIX ? element->element : element));
  if (type->origin) {
    text_format(&text, ", %s",
                type->origin->kind == SYNTAX_OVERRIDE ? type->origin->word->text : "...");
  } else if (type->kind == DATA_ARRAY && type->count) {
    text_format(&text, ", %u", type->count);
  } else if (type->format || type->space == IN_STORAGE) {
    text_format(&text, ", %s", wgsl_word_at(s, WGSL_ACCESS_MODES(AS_WORD), type->access));
  }
  text_byte(&text, '>');
  return text_string(&text);
}
