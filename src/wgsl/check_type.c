// check_type.c: from the names of WGSL types to the types.
#include <string.h>

#include "wgsl/checker.h"

const char wgsl_texel_formats[] =
    "rgba8unorm rgba8snorm rgba8uint rgba8sint rgba16unorm rgba16snorm rgba16uint rgba16sint "
    "rgba16float rgba32uint rgba32sint rgba32float rg8unorm rg8snorm rg8uint rg8sint rg16unorm "
    "rg16snorm rg16uint rg16sint rg16float rg32uint rg32sint rg32float r8unorm r8snorm r8uint "
    "r8sint r16unorm r16snorm r16uint r16sint r16float r32uint r32sint r32float bgra8unorm "
    "rgb10a2unorm rgb10a2uint rg11b10ufloat ";

// Sets of scalars.
enum {
  INTEGERS = 1 << DATA_I32 | 1 << DATA_U32,
  FLOATS = 1 << DATA_F32 | 1 << DATA_F16,
};

Syntax *wgsl_template_list(Shader *s, const Syntax *name, uint32_t least, uint32_t most) {
  uint32_t count = wgsl_count(name->first);
  if (count < least || count > most) wgsl_miscount(s, name, count < least, "template arguments");
  return name->first;
}

Syntax *wgsl_resolve(Shader *s, Syntax *name) {
  if (!name->target) name->target = name->word->declaration;
  Syntax *declaration = name->target;
  if (declaration && declaration->ends != ENDS_NEXT) wgsl_abandon(s);
  if (declaration) wgsl_template_list(s, name, 0, 0);
  return declaration;
}

void wgsl_misnamed(Shader *s, const Syntax *node, const char *expected) {
  if (node->kind != SYNTAX_NAME) wgsl_fail(s, node, "NAME/KIND", "expected %s", expected);
  wgsl_fail(s, node, node->target ? "NAME/KIND" : "NAME/UNDEFINED",
            node->target ? "expected %s, but '%s' is declared as something else"
                         : "expected %s, but none is named '%s'",
            expected, node->word->text);
}

static uint32_t check_enumerant(Shader *s, Syntax *node, const char *list, const char *expected) {
  bool is_free = node->kind == SYNTAX_NAME && !wgsl_resolve(s, node) && !node->first;
  uint32_t place = is_free ? wgsl_find_word(list, node->word->text) : 0;
  if (!place) wgsl_misnamed(s, node, expected);
  return place;
}

static AccessMode check_access(Shader *s, Syntax *node) {
  return check_enumerant(s, node, WGSL_ACCESS_MODES(AS_WORD), "an access mode");
}

// What may not be stored in each address space.
static const uint8_t barred_from[] = {
    [IN_FUNCTION] = NOT_CONSTRUCTIBLE,
    [IN_PRIVATE] = NOT_CONSTRUCTIBLE,
    [IN_WORKGROUP] = HOLDS_RUNTIME_ARRAY | HOLDS_OPAQUE,
    [IN_UNIFORM] = NOT_CONSTRUCTIBLE | HOLDS_BOOL,
    [IN_STORAGE] = HOLDS_BOOL | HOLDS_OVERRIDE_ARRAY | HOLDS_OPAQUE,
    [IN_IMMEDIATE] = NOT_CONSTRUCTIBLE | HOLDS_BOOL | HOLDS_ARRAY,
};

DataType wgsl_check_view(Shader *s, const Syntax *at, Syntax *space_name, DataType type,
                         Syntax *access_name) {
  static const char spaces[] = WGSL_ADDRESS_SPACES(AS_WORD);
  AddressSpace space =
      space_name ? check_enumerant(s, space_name, spaces, "an address space") : IN_FUNCTION;
  AccessMode access = space >= IN_UNIFORM ? MAY_READ : MAY_READ_WRITE;
  if (access_name) {
    access = check_access(s, access_name);
    if (space != IN_STORAGE || access == MAY_WRITE || access_name->next) {
      wgsl_fail(s, access_name, "TYPE/ACCESS",
                "only storage takes an access mode, which is read or read_write");
    }
  }
  if (type->holds & (barred_from[space] | (access == MAY_READ ? HOLDS_ATOMIC : 0))) {
    wgsl_fail(s, at, "TYPE/ADDRESS_SPACE", "%s%s memory cannot hold %s",
              access == MAY_READ && space == IN_STORAGE ? "read-only " : "",
              wgsl_word_at(s, spaces, space), wgsl_type_text(s, type));
  }
  return wgsl_pointer(s, space, type, access);
}

// The only template argument, which must be in a set of scalars.
static DataType check_scalar(Shader *s, const Syntax *name, uint32_t kinds, const char *expected) {
  DataType type = wgsl_check_type(s, wgsl_template_list(s, name, 1, 1));
  if (!(kinds >> type->kind & 1)) wgsl_mismatch(s, name->first, expected);
  return type;
}

static DataType check_array(Shader *s, Syntax *name) {
  Syntax *first = wgsl_template_list(s, name, 1, 2);
  DataType element = wgsl_check_type(s, first);
  if (element->holds & NOT_CONSTRUCTIBLE & ~HOLDS_ATOMIC) {
    wgsl_mismatch(s, first, "a plain type of fixed size");
  }
  Syntax *size = first->next;
  uint32_t count = size ? wgsl_check_count(s, size, PHASE_OVERRIDE, 1) : 0;
  s->at = name;
  if (!size || size->phase == PHASE_CONST) return wgsl_composite(s, DATA_ARRAY, element, count);
  size->slot = s->slot_count++;
  return wgsl_repeat(s, DATA_ARRAY, element, size->value ? count : 0,
                     size->kind == SYNTAX_NAME ? size->target : size);
}

static DataType check_handle(Shader *s, const Syntax *name, Handle handle) {
  DataType texel = wgsl_scalar(s, DATA_F32);
  uint32_t format = 0;
  AccessMode access = NO_ACCESS;
  if (handle < HANDLE_STORAGE_1D) {
    texel = check_scalar(s, name, INTEGERS | 1 << DATA_F32, "f32, i32 or u32");
  } else if (handle <= HANDLE_STORAGE_3D) {
    Syntax *first = wgsl_template_list(s, name, 2, 2);
    format = check_enumerant(s, first, wgsl_texel_formats, "a texel format");
    access = check_access(s, first->next);
    // Only the formats that end in uint or sint have an `i`.
    const char *ending = strchr(first->word->text, 'i');
    if (ending) texel = wgsl_scalar(s, ending[-1] == 's' ? DATA_I32 : DATA_U32);
  } else {
    wgsl_template_list(s, name, 0, 0);
  }
  return wgsl_handle(s, handle, texel, format, access);
}

static DataType named_scalar(Shader *s, const Syntax *name, DataKind kind) {
  if (kind == DATA_F16) wgsl_need_extension(s, name, ENABLE_F16);
  wgsl_template_list(s, name, 0, 0);
  return wgsl_scalar(s, kind);
}

// vecN or matCxR, with a letter for the scalar, a template list or, in a call, neither.
static DataType find_shaped(Shader *s, const Syntax *name, Syntax *call) {
  const char *text = name->word->text;
  bool is_matrix = *text == 'm';
  const char *letter = text;
  for (const char *form = is_matrix ? "mat#x#" : "vec#"; *form; form++, letter++) {
    if (*form == '#' ? *letter < '2' || *letter > '4' : *letter != *form) return NULL;
  }
  uint32_t count = text[3] - '0';
  uint32_t rows = letter[-1] - '0';
  DataType type = NULL;
  if (*letter) {
    DataKind kind = wgsl_find_word("- - i u - f h ", letter);  // at its place among the kinds
    if (kind < (is_matrix ? DATA_F32 : DATA_I32)) return NULL;
    type = named_scalar(s, name, kind);
  } else if (call && !name->first) {
    call->op = is_matrix ? DATA_MATRIX : DATA_VECTOR;
    call->number = count + 16 * rows;
    return NULL;
  } else {
    type = is_matrix ? check_scalar(s, name, FLOATS, "f32 or f16")
                     : check_scalar(s, name, FLOATS | INTEGERS | 1 << DATA_BOOL, "a scalar type");
  }
  type = wgsl_composite(s, DATA_VECTOR, type, rows);
  return is_matrix ? wgsl_composite(s, DATA_MATRIX, type, count) : type;
}

static DataType find_predeclared(Shader *s, Syntax *name, Syntax *call) {
  DataType shaped = find_shaped(s, name, call);
  uint32_t kind = shaped ? 0 : wgsl_find_word(wgsl_kind_names, name->word->text);
  if (!kind) return shaped;
  if (kind == DATA_ARRAY) {
    if (!call || name->first) return check_array(s, name);
    call->op = DATA_ARRAY;
    return NULL;
  }
  if (kind == DATA_ATOMIC) {
    return wgsl_composite(s, DATA_ATOMIC, check_scalar(s, name, INTEGERS, "i32 or u32"), 0);
  }
  if (kind == DATA_POINTER) {
    Syntax *space = wgsl_template_list(s, name, 2, 3);
    Syntax *store = space->next;
    return wgsl_check_view(s, store, space, wgsl_check_type(s, store), store->next);
  }
  return kind > DATA_POINTER ? check_handle(s, name, kind - DATA_POINTER)
                             : named_scalar(s, name, kind);
}

DataType wgsl_find_type(Shader *s, Syntax *name, Syntax *call) {
  const Syntax *declaration = wgsl_resolve(s, name);
  if (declaration) {
    bool is_type = declaration->kind == SYNTAX_ALIAS || declaration->kind == SYNTAX_STRUCT;
    return is_type ? declaration->type : NULL;
  }
  if (name->first) return find_predeclared(s, name, call);
  if (!name->word->type) name->word->type = find_predeclared(s, name, call);
  return name->word->type;
}

DataType wgsl_check_type(Shader *s, Syntax *node) {
  node->type = node->kind == SYNTAX_NAME ? wgsl_find_type(s, node, NULL) : NULL;
  if (!node->type) wgsl_misnamed(s, node, "a type");
  return node->type;
}
