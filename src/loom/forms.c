// forms.c: the form of each op, and reading its format piece by piece.

#include "loom/format.h"

static const uint8_t forms[OP_COUNT] = {
#define OP(id, spelling, form, traits) [OP_##id] = FORM_##form,
#include "ir/core_ops.def"
#include "ir/source_ops.def"
#undef OP
};

// One run of text and small offsets into it weigh less than a table of pointers.
static const struct Formats {
#define FORM(id, format) char id##_TEXT[sizeof(format)];
#include "loom/forms.def"
#undef FORM
} formats = {
#define FORM(id, format) format,
#include "loom/forms.def"
#undef FORM
};

static const uint16_t starts[] = {
#define FORM(id, format) offsetof(struct Formats, id##_TEXT),
#include "loom/forms.def"
#undef FORM
};

static const char directives[][12] = {
#define SPELL(name) #name,
    DIRECTIVES(SPELL)
#undef SPELL
};

APART Form op_form(Op op) { return (Form)forms[op]; }
const char *op_format(Op op) { return (const char *)&formats + starts[forms[op]]; }

static bool skip(const char **format, char mark) {
  bool found = **format == mark;
  *format += found;
  return found;
}

// `a` is the letter 'a' in the case that the word has.
static Slice read_word(const char **format, char a) {
  const char *start = *format;
  const char *at = start;
  while ((*at >= a && *at <= a + 25) || (*at >= '0' && *at <= '9') || *at == '_') at++;
  *format = at;
  return (Slice){start, (uint32_t)(at - start)};
}

static Piece read_directive(const char **format) {
  Slice name = read_word(format, 'A');
  Piece piece = {0};
  while (piece.kind < PIECE_END && !slice_is(name, directives[piece.kind])) piece.kind++;
  if (skip(format, ':')) piece.text = read_word(format, 'a');
  if (piece.kind == PIECE_DICT && !piece.text.count) piece.kind = PIECE_ENTRIES;
  return piece;
}

static Piece read_reference(const char **format, PieceKind kind) {
  Piece piece = {.kind = kind, .text = read_word(format, 'a')};
  piece.is_result = skip(format, '=');
  piece.has_indices = skip(format, '#');
  piece.is_list = piece.has_indices || skip(format, '*');
  return piece;
}

Piece next_piece(const char **format) {
  const char *start = *format;
  if (!*start) return (Piece){.kind = PIECE_END};
  if (*start >= 'A' && *start <= 'Z') return read_directive(format);
  if (*start >= 'a' && *start <= 'z') {
    return (Piece){.kind = PIECE_TEXT, .text = read_word(format, 'a')};
  }
  switch (*(*format)++) {
    case ' ': return (Piece){.kind = PIECE_SPACE};
    case '{': return (Piece){.kind = PIECE_OPTIONAL};
    case '}': return (Piece){.kind = PIECE_END};
    case '@': return (Piece){.kind = PIECE_NAME};
    case '%': return read_reference(format, PIECE_OPERAND);
    case '$': return read_reference(format, PIECE_TYPE);
    case '!': return read_reference(format, PIECE_IMPLIED);
    case '-': skip(format, '>'); break;
    default: break;
  }
  return (Piece){.kind = PIECE_TEXT, .text = {start, (uint32_t)(*format - start)}};
}

Piece first_data(const char *format) {
  for (;;) {
    Piece piece = next_piece(&format);
    if (piece.kind != PIECE_SPACE && piece.kind != PIECE_TEXT) return piece;
  }
}

const char *skip_optional(const char *format) {
  for (int depth = 1; depth; format++) depth += (*format == '{') - (*format == '}');
  return format;
}

bool format_has_key(const char *format, const char *key) {
  while (*format) {
    Piece piece = next_piece(&format);
    if (piece_is_attr(piece) && slice_is(piece.text, key)) return true;
  }
  return false;
}

Op implied_terminator(Op op) {
  switch (op_form(op)) {
    case FORM_CORE:
    case FORM_CORE_ENTRY:
    case FORM_IF:
    case FORM_FOR:
    case FORM_WHILE:
    case FORM_SWITCH: return OP_YIELD;
    case FORM_SCHEDULE: return op >= OP_COMMAND_SERIAL ? OP_COMMAND_YIELD : OP_KERNEL_LAUNCH_YIELD;
    default: return OP_NONE;
  }
}

const AccessForm *access_form(Op op) {
  static const AccessForm ROWS[] = {
      {FORM_LOAD, OP_LOAD, 0, false, false},
      {FORM_LOAD_MASK, OP_LOAD, 0, false, true},
      {FORM_GATHER, OP_LOAD, 0, true, false},
      {FORM_GATHER_MASK, OP_LOAD, 0, true, true},
      {FORM_STORE, OP_STORE, 1, false, false},
      {FORM_STORE_MASK, OP_STORE, 1, false, true},
      {FORM_SCATTER, OP_STORE, 1, true, false},
      {FORM_SCATTER_MASK, OP_STORE, 1, true, true},
      {FORM_ATOMIC_RMW, OP_ATOMIC_RMW, 1, false, false},
      {FORM_ATOMIC_REDUCE, OP_ATOMIC_RMW, 1, false, false},
      {FORM_LANES_RMW, OP_ATOMIC_RMW, 1, true, false},
      {FORM_LANES_REDUCE, OP_ATOMIC_RMW, 1, true, false},
      {FORM_LANES_RMW_MASK, OP_ATOMIC_RMW, 1, true, true},
      {FORM_LANES_REDUCE_MASK, OP_ATOMIC_RMW, 1, true, true},
      {FORM_ATOMIC_CMPXCHG, OP_ATOMIC_CMPXCHG, 2, false, false},
      {FORM_LANES_CMPXCHG, OP_ATOMIC_CMPXCHG, 2, true, false},
  };
  if (op < OP_VIEW_LOAD || op > OP_VECTOR_ATOMIC_CMPXCHG) return NULL;
  const AccessForm *row = ROWS;
  while (row->form != forms[op]) row++;
  return row;
}
