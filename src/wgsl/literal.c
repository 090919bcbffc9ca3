// literal.c: the extent and the value of a number in WGSL.
#include <math.h>

#include "base/decimal.h"
#include "base/unicode.h"
#include "ir/eval.h"
#include "loom/lexer.h"
#include "wgsl/calculate.h"
#include "wgsl/parser.h"

enum { MAX_EXPONENT = 1 << 27 };

typedef struct Numeral {
  const char *exponent;  // where it is or would be
  const char *suffix;    // likewise
  bool is_hex, is_float;
  DataKind kind;
} Numeral;

static const char *skip_digits(const char *at, int base) {
  while ((unsigned)hex_digit(*at) < (unsigned)base) at++;
  return at;
}

static const char *scan(const char *at, Numeral *n) {
  n->is_hex = at[0] == '0' && (at[1] | 32) == 'x' && hex_digit(at[2 + (at[2] == '.')]) >= 0;
  int base = n->is_hex ? 16 : 10;
  at = skip_digits(at + 2 * n->is_hex, base);
  n->is_float = *at == '.';
  n->exponent = at = skip_digits(at + n->is_float, base);
  if ((*at | 32) == (n->is_hex ? 'p' : 'e')) {
    const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
    const char *end = skip_digits(digits, 10);
    if (end > digits) at = end, n->is_float = true;
  }
  n->suffix = at;
  if ((*at == 'f' || *at == 'h') && (!n->is_hex || at > n->exponent)) {
    n->kind = *at++ == 'f' ? DATA_F32 : DATA_F16;
  } else if ((*at == 'i' || *at == 'u') && !n->is_float) {
    n->kind = *at++ == 'i' ? DATA_I32 : DATA_U32;
  } else {
    n->kind = n->is_float ? DATA_ABSTRACT_FLOAT : DATA_ABSTRACT_INT;
  }
  return at;
}

const char *wgsl_skip_number(const char *at) { return scan(at, &(Numeral){0}); }

static double read_hex_float(const char *at, const Numeral *n, bool *is_exact) {
  int exponent = 0;
  if (n->exponent < n->suffix) {
    char sign = n->exponent[1];
    double size = read_decimal(n->exponent + 1 + (sign < '0'), n->suffix);
    exponent = (size < MAX_EXPONENT ? (int)size : MAX_EXPONENT) * (sign == '-' ? -1 : 1);
  }
  uint64_t mantissa = 0;
  for (bool in_fraction = false; at < n->exponent; at++) {
    if (*at == '.') {
      in_fraction = true;
    } else if (mantissa >> 58) {
      mantissa |= *at != '0';  // far below the last bit, and enough to round as all digits would
      exponent += in_fraction ? 0 : 4;
    } else {
      mantissa = mantissa * 16 + (uint64_t)hex_digit(*at);
      exponent -= in_fraction ? 4 : 0;
    }
  }
  double real = ldexp((double)mantissa, exponent);
  *is_exact = (uint64_t)(double)mantissa == mantissa && (real != 0 || !mantissa);
  return real;
}

static bool read_real(const char *text, const Numeral *n, int64_t *bits) {
  bool is_exact = true;
  double real = n->is_hex ? read_hex_float(text + 2, n, &is_exact) : read_decimal(text, n->suffix);
  Type type = wgsl_core_type(n->kind);
  *bits = bits_from_double(type, real);
  double rounded = bits_to_double(type, *bits);
  return rounded < INFINITY && (!n->is_hex || type == TYPE_F64 || (is_exact && rounded == real));
}

void wgsl_read_number(Shader *s, Syntax *literal, const char *text) {
  Numeral n;
  scan(text, &n);
  if (text[0] == '0' && !n.is_hex && !n.is_float && n.suffix > text + 1) {
    wgsl_fail(s, literal, "SYNTAX/NUMBER", "a whole number cannot start with 0");
  }
  if (n.kind == DATA_F16) wgsl_need_extension(s, literal, ENABLE_F16);
  int64_t *value = arena_new(s->arena, int64_t);
  uint64_t most = n.kind == DATA_I32 ? INT32_MAX : n.kind == DATA_U32 ? UINT32_MAX : INT64_MAX;
  literal->type = wgsl_scalar(s, n.kind);
  literal->value = value;
  if (wgsl_is_integer(n.kind) ? !read_integer((Slice){text, (uint32_t)(n.suffix - text)}, value) ||
                                    (uint64_t)*value > most
                              : !read_real(text, &n, value)) {
    wgsl_fail(s, literal, "SYNTAX/NUMBER", "%s cannot hold this number",
              wgsl_type_text(s, literal->type));
  }
  if (n.kind == DATA_U32) *value = (int32_t)*value;
}
