// formula.c: builds the formulas of ir/composed_ops.def, which explains their notation.
#include "expand/expander.h"
#include "loom/lexer.h"

static const char *const FORMULAS[] = {
#define COMPOSED(id, spelling, form, traits, meaning, formula) formula,
#include "ir/composed_ops.def"
#undef COMPOSED
};

typedef struct Formula {
  Builder *b;
  Type type;       // of its numbers
  const char *at;  // what is still to be read
  Value named['z' - 'a' + 1];
} Formula;

// They come first among the source ops.
static size_t position_of(Op op) { return (size_t)op - (OP_CORE_END + 1); }

bool is_composed(Op op) { return position_of(op) < COUNT_OF(FORMULAS); }

static bool accept(Formula *f, char mark) {
  while (*f->at == ' ') f->at++;
  return *f->at == mark && f->at++;
}

static Value build_call(const Formula *f, Slice name, const Value in[3]) {
  bool is_float = type_is_float(f->type);
  uint32_t kind = 0;
  if (kind_from_word(slice_of(is_float ? "float_predicate" : "predicate"), name, &kind))
    return is_float ? build_cmpf(f->b, kind, in[0], in[1]) : build_cmpi(f->b, kind, in[0], in[1]);
  if (slice_is(name, "select")) return build_select(f->b, in[0], in[1], in[2]);
  Op op = find_lanewise_op(name);
  if (in[2]) return build_ternary(f->b, op, in[0], in[1], in[2]);
  return in[1] ? build_binary(f->b, op, in[0], in[1]) : build_unary(f->b, op, in[0]);
}

// Gives 0 for an item that only names a value.
static Value read_item(Formula *f) {
  Token token = lex(f->at, false);
  f->at = token_end(token);
  Attr number = {0};
  if (read_number(token, &number, &(bool){false}))
    return build_constant(f->b, f->type, literal_bits(f->type, &number));
  if (accept(f, '(')) {
    Value in[3] = {0};
    for (Value *next = in; !accept(f, ')'); accept(f, ',')) *next++ = read_item(f);
    return build_call(f, token.text, in);
  }
  Value *variable = &f->named[*token.text.at - 'a'];
  if (!accept(f, '=')) return *variable;
  *variable = read_item(f);
  return 0;
}

void build_formula(Builder *b, Op op, const Value in[3], Value out[]) {
  Formula f = {b, type_of(b->def, in[0]), FORMULAS[position_of(op)], {in[0], in[1], in[2]}};
  do {
    Value result = read_item(&f);
    if (result) *out++ = result;
  } while (accept(&f, ','));
}
