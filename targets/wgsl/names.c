// names.c: turns the source's names into WGSL identifiers that clash with nothing.
#include <string.h>

#include "wgsl/writer.h"

enum { MAX_NAME_BYTES = 64 };

// Keywords, reserved words, and then each name that the emitter itself writes. Hiding any other
// builtin is legal and harmless.
static const char RESERVED[] =
    "alias break case const const_assert continue continuing default diagnostic discard else "
    "enable false fn for if let loop override requires return struct switch true var while "

    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become binding_array cast catch class co_await co_return co_yield coherent column_major "
    "common compile compile_fragment concept const_cast consteval constexpr constinit crate "
    "debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends "
    "extern external fallthrough filter final finally friend from fxgroup get goto groupshared "
    "highp impl implements import inline instanceof interface layout lowp macro macro_rules match "
    "mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation "
    "non_coherent noncoherent noperspective null nullptr of operator package packoffset partition "
    "pass patch pixelfragment precise precision premerge priv protected pub public readonly ref "
    "regardless register reinterpret_cast require resource restrict self set shared sizeof smooth "
    "snorm static static_assert static_cast std subroutine super target template this thread_local "
    "throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use "
    "using varying virtual volatile wgsl where with writeonly yield "

    "array atomic bool f16 f32 i32 u32 vec2f vec3u read read_write storage uniform workgroup "
    "abs arrayLength bitcast ceil cos countLeadingZeros countOneBits countTrailingZeros exp exp2 "
    "floor fma "
    "inverseSqrt log log2 max min pack2x16float round select sin sqrt trunc unpack2x16float "
    "atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin "
    "atomicOr atomicStore atomicSub atomicXor storageBarrier workgroupBarrier workgroupUniformLoad "
    "subgroupAdd subgroupAnd subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd "
    "subgroupInclusiveMul subgroupMax subgroupMin subgroupMul subgroupOr subgroupShuffle "
    "subgroupXor f32_from_bits group_count group_id local_id ";

const char *wgsl_format(Writer *w, const char *format, ...) {
  Text text = {.arena = &w->arena};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&text, format, arguments);
  va_end(arguments);
  return text_string(&text);
}

void wgsl_reserve_names(Writer *w) {
  for (const char *word = RESERVED; *word; word = strchr(word, ' ') + 1) {
    table_set(&w->arena, &w->reserved, hash_bytes(word, (size_t)(strchr(word, ' ') - word)), 1);
  }
}

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *make_identifier(Writer *w, const char *wanted) {
  if (w->is_from_wgsl) return wanted;
  Text name = {.arena = &w->arena};
  if (!is_letter(wanted[0]) && !(wanted[0] == '_' && is_letter(wanted[1]))) text_byte(&name, 'v');
  for (; *wanted && name.count < MAX_NAME_BYTES; wanted++) {
    text_byte(&name, is_letter(*wanted) || is_digit(*wanted) ? *wanted : '_');
  }
  return text_string(&name);
}

// A scope holds, by the hash of each name, the suffix to try next. Two names with one hash only
// cost the second a suffix.
const char *wgsl_claim_name(Writer *w, Table *scope, const char *wanted) {
  const char *stem = make_identifier(w, wanted);
  const char *name = stem;
  uint64_t stem_key = hash_bytes(stem, strlen(stem));
  uint64_t key = stem_key;
  uint32_t suffix = table_get(scope, stem_key);
  if (!suffix) suffix = 1;
  while (table_get(scope, key) || table_get(&w->reserved, key)) {
    name = wgsl_format(w, "%s%s%u", stem, stem[1] ? "_" : "", suffix++);
    key = hash_bytes(name, strlen(name));
  }
  table_set(&w->arena, scope, key, 1);
  table_set(&w->arena, scope, stem_key, suffix);
  return name;
}
