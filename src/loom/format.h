// format.h: the pieces of a format string of forms.def, and the words that they choose from.
#ifndef LOOMC_LOOM_FORMAT_H
#define LOOMC_LOOM_FORMAT_H

#include "base/words.h"
#include "loom/forms.h"

// Those up to VALUE_DICT are one attribute each.
// clang-format off
#define DIRECTIVES(X) \
  X(INT) X(STRING) X(WORD) X(SYMBOL) X(ENCODING) X(VALUE) X(NUMBER) X(ATTR) X(LIST) X(INTS) \
  X(NUMBERS) X(VALUES) X(BYTES) X(PREDICATES) X(DICT) X(PAIRS) X(VALUE_DICT) \
  X(KIND) X(FLAGS) X(MODIFIERS) X(MASK) X(EXTENTS) X(LITERAL) X(LABEL) X(LABELS) X(PARAMS) \
  X(RESULT) X(RESULTS) X(DECLARED) X(REGION) X(NO_BODY) X(HEAD) X(GENERIC) X(RANGES) \
  X(COUNTER) X(BINDINGS) X(UNROLL) X(ELSE) X(CASES) X(ROWS) X(ARGUMENTS) X(OUTCOMES)

typedef enum PieceKind {
#define ENUMERATE(name) PIECE_##name,
  DIRECTIVES(ENUMERATE)
#undef ENUMERATE
  PIECE_END,  // of the format, or of an optional part
  PIECE_SPACE,
  PIECE_TEXT,
  PIECE_OPTIONAL,
  PIECE_OPERAND,
  PIECE_TYPE,
  PIECE_IMPLIED,
  PIECE_NAME,
  PIECE_ENTRIES,  // DICT with no key
} PieceKind;
// clang-format on

typedef struct Piece {
  PieceKind kind;
  Slice text;        // the text itself, a key, a set's name, operands' letters or a type's name
  bool is_list;      // has `*` or `#`
  bool has_indices;  // has `#`
  bool is_result;    // has `=`
} Piece;

static inline bool piece_is_attr(Piece piece) { return piece.kind <= PIECE_VALUE_DICT; }

const char *op_format(Op op);
Piece next_piece(const char **format);
// From just inside an optional part, the first piece that is not mere text.
Piece first_data(const char *format);
// From just inside an optional part to just after it.
const char *skip_optional(const char *format);
bool format_has_key(const char *format, const char *key);

// The operands that a letter of a format stands for.
typedef struct Group {
  uint32_t first, count;
  bool is_list;
} Group;

typedef struct Groups {
  Group of['z' - 'a' + 1];
} Groups;

static inline Group *group_of(Groups *groups, char letter) { return &groups->of[letter - 'a']; }

// What may be left out at the end of the op's regions, or OP_NONE.
Op implied_terminator(Op op);

// ---- words.c ----

// One of the sets that formats name.
const char *word_set(Slice name);
// The core op that is spelled `*.name`, or OP_NONE.
Op find_lanewise_op(Slice name);
// The name of the set from which a core op of the generic form takes its kind, or NULL.
const char *generic_kinds(Op op);
bool kind_from_word(Slice set_name, Slice word, uint32_t *kind);
// `is_float` chooses between xchgi and xchgf.
Slice kind_to_word(Slice set_name, uint32_t kind, bool is_float);
// 0 for an unknown word.
uint32_t flag_from_word(Slice word);
void print_flags(uint32_t flags, Text *out);

#endif
