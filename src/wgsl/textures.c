// textures.c: the signatures of WGSL's texture builtins. They are checked, and never compiled.
#include "wgsl/checker.h"

// Sets of handles.
enum {
  PLAIN_2D = 1 << HANDLE_2D | 1 << HANDLE_2D_ARRAY | 1 << HANDLE_CUBE | 1 << HANDLE_CUBE_ARRAY,
  DEPTH = 15 << HANDLE_DEPTH_2D,
  MIPMAPPED = PLAIN_2D | DEPTH | 1 << HANDLE_1D | 1 << HANDLE_3D,
  MULTISAMPLED = 1 << HANDLE_MULTISAMPLED | 1 << HANDLE_DEPTH_MULTISAMPLED,
  STORAGE = 15 << HANDLE_STORAGE_1D,
  ALL_TEXTURES = MIPMAPPED | MULTISAMPLED | STORAGE | 1 << HANDLE_EXTERNAL,
  CUBES = 3 << HANDLE_CUBE | 3 << HANDLE_DEPTH_CUBE,
  LINES = 1 << HANDLE_1D | 1 << HANDLE_STORAGE_1D,
  VOLUMES = 1 << HANDLE_3D | 1 << HANDLE_STORAGE_3D,
  ARRAYS = 1 << HANDLE_2D_ARRAY | 1 << HANDLE_CUBE_ARRAY | 1 << HANDLE_STORAGE_2D_ARRAY |
           1 << HANDLE_DEPTH_2D_ARRAY | 1 << HANDLE_DEPTH_CUBE_ARRAY,
};

// The first letter is the result: `d` the dimensions, `u` a u32, `4` four channels, `x` a texel, or
// `-`. The others are the parameters, of which some apply only to some textures.
//
//   t the texture     T one of f32       s a sampler     S a comparison sampler
//   c f32 coordinates C integer ones     a a layer       k a channel
//   f an f32          v a texel
//   l a level to sample                  L a level or sample to load
//   m an optional level                  o an optional offset
#define TEXTURE_BUILTINS(X)                                                        \
  X("textureDimensions", ALL_TEXTURES, "dtm")                                      \
  X("textureGather", PLAIN_2D | DEPTH, "4ktscao")                                  \
  X("textureGatherCompare", DEPTH, "4tScafo")                                      \
  X("textureLoad", ALL_TEXTURES & ~CUBES, "xtCaL")                                 \
  X("textureNumLayers", ARRAYS, "ut")                                              \
  X("textureNumLevels", MIPMAPPED, "ut")                                           \
  X("textureNumSamples", MULTISAMPLED, "ut")                                       \
  X("textureSample", MIPMAPPED, "xTscao")                                          \
  X("textureSampleBias", PLAIN_2D | 1 << HANDLE_3D, "xTscafo")                     \
  X("textureSampleCompare", DEPTH, "xtScafo")                                      \
  X("textureSampleCompareLevel", DEPTH, "xtScafo")                                 \
  X("textureSampleGrad", PLAIN_2D | 1 << HANDLE_3D, "xTscacco")                    \
  X("textureSampleLevel", MIPMAPPED, "xTscalo")                                    \
  X("textureSampleBaseClampToEdge", 1 << HANDLE_2D | 1 << HANDLE_EXTERNAL, "xTsc") \
  X("textureStore", STORAGE, "-tCav")

#define AS_NAME(name, textures, letters) name " "
#define AS_SIGNATURE(name, textures, letters) {textures, letters},

static const struct Signature {
  uint32_t textures;
  char letters[12];
} signatures[] = {TEXTURE_BUILTINS(AS_SIGNATURE)};

static uint32_t axes_of(uint32_t bit) { return bit & LINES ? 1 : bit & VOLUMES ? 3 : 2; }

static bool applies(char letter, uint32_t bit, const Syntax *argument) {
  switch (letter) {
    case 'a': return bit & ARRAYS;
    case 'k': return !(bit & DEPTH);
    case 'L': return bit & (MIPMAPPED | MULTISAMPLED);
    case 'm': return argument && bit & MIPMAPPED;
    case 'o': return argument && !(bit & (CUBES | LINES));
    default: return true;
  }
}

static DataType parameter_type(Shader *s, char letter, DataType texture, const Syntax *argument) {
  if (letter == 't') return texture;
  if (letter == 'T' || letter == 's' || letter == 'S') {
    Handle handle = letter == 'T' ? texture->count : HANDLE_SAMPLER + (letter == 'S');
    return wgsl_handle(s, handle, wgsl_scalar(s, DATA_F32), 0, NO_ACCESS);
  }
  uint32_t bit = 1U << texture->count;
  DataKind scalar = argument->type->scalar == DATA_U32 && letter != 'o' ? DATA_U32 : DATA_I32;
  if (letter == 'c' || letter == 'f' || (letter == 'l' && !(bit & DEPTH))) scalar = DATA_F32;
  if (letter == 'v') return wgsl_lanes_of(s, texture->element->kind, 4);
  bool is_position = letter == 'c' || letter == 'C' || letter == 'o';
  return wgsl_lanes_of(s, scalar, !is_position ? 1 : bit & CUBES ? 3 : axes_of(bit));
}

static void check_constant_lanes(Shader *s, const Syntax *argument, int least, int most) {
  wgsl_need_phase(s, argument, PHASE_CONST);
  for (uint32_t i = 0; argument->value && i < argument->type->lanes; i++)
    wgsl_need_range(s, argument, argument->value[i], least, most);
}

static DataType check_texture(Shader *s, const Syntax *call, const struct Signature *signature) {
  const Syntax *argument = call->first;
  const char *letters = signature->letters;
  if (argument && letters[1] == 'k' && argument->type->kind != DATA_HANDLE)
    argument = argument->next;
  if (!argument) wgsl_miscount(s, call, true, "arguments");
  DataType type = argument->type;
  AccessMode needed = letters[0] == '-' ? MAY_WRITE : letters[0] == 'x' ? MAY_READ : MAY_READ_WRITE;
  if (type->kind != DATA_HANDLE || !(signature->textures >> type->count & 1) ||
      (type->access && !(type->access & needed))) {
    wgsl_mismatch(s, argument, "a texture that this function takes");
  }
  return type;
}

bool wgsl_check_texture_call(Shader *s, Syntax *call) {
  uint32_t place = wgsl_find_word(TEXTURE_BUILTINS(AS_NAME), call->word->text);
  if (!place) return false;
  const char *letters = signatures[place - 1].letters;
  DataType texture = check_texture(s, call, &signatures[place - 1]);
  uint32_t bit = 1U << texture->count;
  Syntax *argument = call->first;
  for (const char *letter = letters + 1; *letter; letter++) {
    if (!applies(*letter, bit, argument)) continue;
    if (!argument) wgsl_miscount(s, call, true, "arguments");
    wgsl_convert(s, argument, parameter_type(s, *letter, texture, argument));
    if (*letter == 'k') check_constant_lanes(s, argument, 0, 3);
    if (*letter == 'o') check_constant_lanes(s, argument, -8, 7);
    argument = argument->next;
  }
  if (argument) wgsl_miscount(s, call, false, "arguments");

  bool is_depth = bit & (DEPTH | 1 << HANDLE_DEPTH_MULTISAMPLED);
  if (*letters == 'd' || *letters == 'u') {
    call->type = wgsl_lanes_of(s, DATA_U32, *letters == 'd' ? axes_of(bit) : 1);
  } else if (*letters != '-') {
    call->type = wgsl_lanes_of(s, texture->element->kind, *letters == 'x' && is_depth ? 1 : 4);
  }
  call->phase = PHASE_RUNTIME;
  return true;
}
