// names.c: turns the source's names into WGSL identifiers that clash with nothing.
#include <string.h>

#include "base/unicode.h"
#include "wgsl/wgsl.h"
#include "wgsl/writer.h"

enum { MAX_NAME_BYTES = 64 };

// What older versions of WGSL reserve, and then each name that the emitter itself writes. Hiding
// any other builtin is legal and harmless.
static const char RESERVED[] =
    "binding_array "
    "array atomic bool f16 f32 i32 u32 vec2f vec3u read read_write storage uniform workgroup "
    "immediate "
    "abs arrayLength bitcast ceil cos countLeadingZeros countOneBits countTrailingZeros exp exp2 "
    "floor fma "
    "inverseSqrt log log2 max min pack2x16float round select sin sqrt trunc unpack2x16float "
    "atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin "
    "atomicOr atomicStore atomicSub atomicXor storageBarrier workgroupBarrier workgroupUniformLoad "
    "subgroupAdd subgroupAnd subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd "
    "subgroupInclusiveMul subgroupMax subgroupMin subgroupMul subgroupOr subgroupShuffle "
    "subgroupXor f32_from_bits group_count group_id local_id ";

static void reserve(Writer *w, const char *words) {
  for (const char *word = words; *word; word = strchr(word, ' ') + 1) {
    table_set(&w->arena, &w->reserved, hash_bytes(word, (size_t)(strchr(word, ' ') - word)), 1);
  }
}

void wgsl_reserve_names(Writer *w) {
  reserve(w, wgsl_special_words);
  reserve(w, RESERVED);
}

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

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
