// words.c: the words that ops take as kinds, flags and modifiers.
#include <string.h>

#include "loom/format.h"

#define FAST_FLAGS "reassoc nnan ninf nsz arcp contract afn"
#define MEMORY_FLAGS "volatile root_in_bounds type_disjoint"
#define SHARED_COMBINERS \
  "minsi maxsi minui maxui andi ori xori addf minimumf maximumf minnumf maxnumf"

// In the order of their bits.
static const char all_flags[] = "nsw nuw " FAST_FLAGS " preserve daz ftz " MEMORY_FLAGS
                                " noftz saturate signed in_bounds exclusive reverse"
                                " relaxed uniform half";

static const struct {
  char name[16];
  const char *words;
} sets[] = {
    // Flags.
    {"wrap", "nsw nuw"},
    {"fast", "fast " FAST_FLAGS},
    {"unary", "fast " FAST_FLAGS " preserve"},
    {"convert", "daz ftz"},
    {"memory", MEMORY_FLAGS},
    {"rmw", MEMORY_FLAGS " noftz"},
    {"preserve", "preserve"},
    {"saturate", "saturate"},
    // Kinds, in the order of their enums.
    {"predicate", "eq ne slt sle sgt sge ult ule ugt uge"},
    {"equality", "eq ne"},
    {"float_predicate", "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une"},
    {"axis", "x y z"},
    {"space", "unknown global workgroup private constant host descriptor generic"},
    {"scope", "workgroup subgroup"},
    {"clamp", "number ieee ordered"},
    {"gelu", "erf tanh logistic"},
    {"shuffle", "index xor up down"},
    {"role", "lhs rhs init result"},
    {"range", "linear po2"},
    {"dot4i", "s8s8 u8s8 s8u8 u8u8"},
    {"dot8i4", "s4s4 u4s4 s4u4 u4u4"},
    {"dot4f8", "fp8fp8 bf8fp8 fp8bf8 bf8bf8"},
    // Kinds that name an op.
    {"combiner", "addi muli mulf " SHARED_COMBINERS},
    {"atomic", "xchgi xchgf addi subi " SHARED_COMBINERS},
    // Modifiers. Those joined by `|` exclude one another.
    {"linkage", "public linkonce retain"},
    {"function", "host|device|initializer|deinitializer pure|readonly hot|cold inline|noinline"},
    {"call", "pure|readonly hot|cold inline|noinline"},
    {"kernel", "linkonce retain"},
    {"family", "overloaded"},
};

const char *word_set(Slice name) {
  for (size_t i = 0; i < COUNT_OF(sets); i++) {
    if (slice_is(name, sets[i].name)) return sets[i].words;
  }
  return "";
}

const char *generic_kinds(Op op) {
  switch (op) {
    case OP_ALLOCATE: return "space";
    case OP_ATOMIC_RMW: return "atomic";
    case OP_BARRIER: return "scope";
    case OP_WORKITEM_ID:
    case OP_WORKGROUP_ID:
    case OP_WORKGROUP_COUNT: return "axis";
    case OP_WORKGROUP_REDUCE:
    case OP_WORKGROUP_SCAN:
    case OP_SUBGROUP_REDUCE:
    case OP_SUBGROUP_SCAN: return "combiner";
    default: return NULL;
  }
}

static bool names_ops(Slice set_name) {
  return slice_is(set_name, "combiner") || slice_is(set_name, "atomic");
}

static uint32_t first_kind(Slice set_name) {
  return slice_is(set_name, "float_predicate") ? FCMP_OEQ : 0;
}

static const char *short_spelling(Op op) { return op_spelling(op) + strlen("*."); }

Op find_lanewise_op(Slice name) {
  for (Op op = OP_ADDI; op <= OP_BITCAST; op++) {
    if (slice_is(name, short_spelling(op))) return op;
  }
  return OP_NONE;
}

bool kind_from_word(Slice set_name, Slice word, uint32_t *kind) {
  int position = find_word(word_set(set_name), word);
  if (position < 0) return false;
  *kind = first_kind(set_name) + (uint32_t)position;
  // An exchange is no op, and so comes out as COMBINE_EXCHANGE.
  if (names_ops(set_name)) *kind = find_lanewise_op(word);
  return true;
}

Slice kind_to_word(Slice set_name, uint32_t kind, bool is_float) {
  if (names_ops(set_name)) {
    if (kind != COMBINE_EXCHANGE) return slice_of(short_spelling(kind));
    return slice_of(is_float ? "xchgf" : "xchgi");
  }
  return word_at(word_set(set_name), kind - first_kind(set_name));
}

uint32_t flag_from_word(Slice word) {
  if (slice_is(word, "fast")) return FLAG_FAST;
  int position = find_word(all_flags, word);
  return position < 0 ? 0 : 1U << position;
}

void print_flags(uint32_t flags, Text *out) {
  const char *separator = "";
  if ((flags & FLAG_FAST) == FLAG_FAST) {
    text_put(out, "fast");
    flags &= ~(uint32_t)FLAG_FAST;
    separator = "|";
  }
  const char *set = all_flags;
  for (Slice word; next_word(&set, &word); flags >>= 1) {
    if (!(flags & 1)) continue;
    text_format(out, "%s%.*s", separator, SLICE_ARGUMENTS(word));
    separator = "|";
  }
}
