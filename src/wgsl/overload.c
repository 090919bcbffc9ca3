// overload.c: picks the row of builtins.def for an operator or a call, and evaluates it if it can.
#include <string.h>

#include "wgsl/calculate.h"
#include "wgsl/checker.h"

const Builtin wgsl_builtins[] = {
#define RUNS(op, names, signatures, formula, faults) \
  {op, names " \0" signatures "\0" formula "\0" faults},
#define ROW(...) RUNS(OP_NONE, __VA_ARGS__)
#include "wgsl/builtins.def"
    {0},
};

const Builtin *wgsl_find_builtin(const Builtin *row, const char *name) {
  while (row->text && !wgsl_find_word(row->text, name)) row++;
  return row->text ? row : NULL;
}

const char *wgsl_column(const Builtin *row, BuiltinColumn column) {
  const char *text = row->text;
  for (; column; column--) text += strlen(text) + 1;
  return text;
}

// A row with neither signatures nor an op only serves other formulas.
bool wgsl_is_builtin(Word *word) {
  if (word->builtin) return true;
  const Builtin *row = wgsl_find_builtin(wgsl_builtins, word->text);
  if (row && (row->op || *wgsl_column(row, BUILTIN_SIGNATURES)))
    word->builtin = (uint16_t)(row - wgsl_builtins);
  return word->builtin != 0;
}

Syntax *wgsl_next_operand(const Syntax *node, const Syntax *operand) {
  if (!operand) return node->first;
  if (node->kind == SYNTAX_BUILTIN || node->kind == SYNTAX_CONSTRUCT) return operand->next;
  return operand == node->first && node->kind != SYNTAX_UNARY ? node->second : NULL;
}

void wgsl_refuse_operands(Shader *s, const Syntax *node, const char *name) {
  enum { MAX_LISTED_BYTES = 200 };
  Text list = {.arena = s->arena};
  for (Syntax *x = NULL; (x = wgsl_next_operand(node, x)) && list.count < MAX_LISTED_BYTES;)
    text_format(&list, "%s%s", list.count ? ", " : "", wgsl_type_text(s, x->type));
  wgsl_fail(s, node, "TYPE/OVERLOAD", "no form of '%s' takes (%s)", name, text_string(&list));
}

// ---- Signatures ----

// By DataKind.
static const char SCALAR_LETTERS[] = " bIiuFfh";

typedef struct Match {
  Shader *s;
  Syntax *node;
  const char *at;     // in the signature
  DataKind scalar;    // T
  uint32_t sizes[3];  // N, C and K; 0 until they are bound
} Match;

// A pattern's sizes, and its scalar, after which `m->at` is left.
static const char *read_pattern(Match *m, size_t *rank) {
  const char *sizes = m->at + strspn(m->at, " &!{");
  *rank = strspn(sizes, "nNCK234");
  m->at = sizes + *rank + 1;
  return sizes;
}

// Binds a variable to `size`, if it is free, and gives what the letter stands for.
static uint32_t size_of(Match *m, char letter, uint32_t size) {
  if (letter <= '4') return (uint32_t)(letter - '0');
  uint32_t *bound = &m->sizes[letter == 'C' ? 1 : letter == 'K' ? 2 : 0];
  if (!*bound && (size > 1 || letter == 'n')) *bound = size;
  return *bound;
}

static DataKind scalar_of(const Match *m, char letter, DataKind given) {
  if (letter == 'T') return m->scalar;
  if (letter == 'j') return given == DATA_U32 ? DATA_U32 : DATA_I32;
  if (letter == 'R') {
    DataKind named = m->node->named ? m->node->named->scalar : DATA_NONE;
    return named == DATA_I32 || named == DATA_F32 ? named : DATA_U32;
  }
  return (DataKind)(strchr(SCALAR_LETTERS, letter) - SCALAR_LETTERS);
}

// Checks the shape, and raises T to what this operand needs.
static bool match_operand(Match *m, DataType type) {
  m->at += *m->at == ' ';
  if (*m->at == ':') return false;
  if (*m->at == '&') {
    if (type->kind != DATA_POINTER || type->element->kind != DATA_ATOMIC) return false;
    type = type->element->element;
  }
  size_t rank = 0;
  const char *sizes = read_pattern(m, &rank);
  if (type->kind > DATA_MATRIX || (type->kind == DATA_MATRIX) != (rank == 2)) return false;
  if (!rank && type->kind == DATA_VECTOR) return false;
  DataKind given = type->scalar;
  for (size_t i = 0; i < rank; i++, type = type->element) {
    uint32_t size = type->kind < DATA_VECTOR ? 1 : type->count;
    if (size_of(m, sizes[i], size) != size) return false;
  }
  if (sizes[rank] == 'T' && (!m->scalar || wgsl_scalar_converts(m->scalar, given)))
    m->scalar = given;
  return wgsl_scalar_converts(given, scalar_of(m, sizes[rank], given));
}

static DataType read_type(Match *m, DataKind given) {
  size_t rank = 0;
  const char *sizes = read_pattern(m, &rank);
  DataType type = wgsl_scalar(m->s, scalar_of(m, sizes[rank], given));
  for (DataKind kind = DATA_VECTOR; rank--; kind = DATA_MATRIX) {
    uint32_t size = size_of(m, sizes[rank], 0);
    if (size > 1) type = wgsl_composite(m->s, kind, type, size);
  }
  return type;
}

static DataType read_result(Match *m) {
  m->at = strchr(m->at, ':') + 1;
  if (!*m->at) return NULL;
  bool is_struct = *m->at == '{';
  DataType type = read_type(m, DATA_NONE);
  return is_struct ? wgsl_builtin_struct(m->s, m->node->word->text, type, read_type(m, DATA_NONE))
                   : type;
}

// The first of `scalars` that T converts to. Only constants may stay abstract.
static bool settle_scalar(Match *m, const char *scalars) {
  for (; *scalars != ' '; scalars++) {
    DataKind kind = scalar_of(m, *scalars, DATA_NONE);
    if (wgsl_is_abstract(kind) && m->node->phase != PHASE_CONST) continue;
    if (m->scalar && !wgsl_scalar_converts(m->scalar, kind)) continue;
    m->scalar = kind;
    return true;
  }
  return false;
}

static void convert_operands(Match *m) {
  for (Syntax *x = NULL; (x = wgsl_next_operand(m->node, x));) {
    char mark = m->at[*m->at == ' '];
    DataType type = read_type(m, x->type->scalar);
    if (mark != '&') wgsl_convert(m->s, x, type);
    if (mark == '!') wgsl_need_phase(m->s, x, PHASE_CONST);
  }
}

static bool is_bitcast(const Syntax *node) {
  return node->kind == SYNTAX_BUILTIN && !strcmp(node->word->text, "bitcast");
}

static bool try_signature(Shader *s, Syntax *node, const char *scalars, const char *form) {
  Match m = {s, node, .at = form};
  for (Syntax *x = NULL; (x = wgsl_next_operand(node, x));) {
    if (!match_operand(&m, x->type)) return false;
  }
  if (*m.at != ':' || !settle_scalar(&m, scalars)) return false;
  node->type = read_result(&m);
  if (is_bitcast(node) && node->named != node->type) return false;
  m.at = form;
  convert_operands(&m);
  return true;
}

static bool try_pointer(Shader *s, Syntax *node, Op op) {
  DataType pointer = node->first && !node->first->next ? node->first->type : NULL;
  if (!pointer || pointer->kind != DATA_POINTER) return false;
  DataType type = pointer->element;
  if (op == OP_BUFFER_LENGTH) {
    node->type = wgsl_scalar(s, DATA_U32);
    return type->kind == DATA_ARRAY && type->holds & HOLDS_RUNTIME_ARRAY;
  }
  node->type = type->kind == DATA_ATOMIC ? type->element : type;
  return pointer->space == IN_WORKGROUP && !(node->type->holds & NOT_CONSTRUCTIBLE);
}

static bool try_row(Shader *s, Syntax *node, const Builtin *row) {
  const char *signatures = wgsl_column(row, BUILTIN_SIGNATURES);
  if (!*signatures) return try_pointer(s, node, row->op);
  for (const char *form = strchr(signatures, ' '); form; form = strchr(form + 1, '|')) {
    if (try_signature(s, node, signatures, form + 1)) return true;
  }
  return false;
}

// ---- Applying ----

static void evaluate(Shader *s, Syntax *node) {
  Calculator c = {.s = s, .node = node, .arena = s->arena};
  const Lanes *arguments[MAX_BUILTIN_ARGUMENTS] = {0};
  const Lanes **next = arguments;
  bool is_known = node->phase != PHASE_RUNTIME;
  for (Syntax *x = NULL; (x = wgsl_next_operand(node, x));) {
    if (x->type->kind == DATA_POINTER) return;
    *next++ = wgsl_lanes(&c, x->type->scalar, x->type->lanes, x->value);
    is_known &= x->value != NULL;
  }
  wgsl_check_faults(&c, arguments);
  if (is_known) node->value = wgsl_calculate(&c, arguments)->at;
  // The left operand may decide `&&` or `||` even where the right one has no value.
  bool is_logical = node->kind == SYNTAX_BINARY && node->op >= SIGN_AND_AND;
  const int64_t *left = is_logical && node->phase != PHASE_RUNTIME ? node->first->value : NULL;
  if (left && *left == (node->op == SIGN_OR_OR)) node->value = left;
}

void wgsl_apply(Shader *s, Syntax *node) {
  node->phase = PHASE_CONST;
  for (Syntax *x = NULL; (x = wgsl_next_operand(node, x));) {
    if (x->phase > node->phase) node->phase = x->phase;
  }
  if (node->kind == SYNTAX_CONSTRUCT) {
    wgsl_construct(s, node);
    return;
  }
  bool is_call = node->kind == SYNTAX_BUILTIN;
  const char *name = is_call ? node->word->text : wgsl_sign_text(s, node->op);
  const Builtin *row = wgsl_builtins + (is_call ? node->word->builtin : 0);
  while ((row = wgsl_find_builtin(row, name)) && !try_row(s, node, row)) row++;
  if (!row) wgsl_refuse_operands(s, node, name);
  if (row->op == OP_SUBGROUP_SHUFFLE) wgsl_need_extension(s, node, ENABLE_SUBGROUPS);
  node->number = (uint32_t)(row - wgsl_builtins);
  if (row->op) node->phase = PHASE_RUNTIME;
  if (!s->unevaluated) evaluate(s, node);
}
