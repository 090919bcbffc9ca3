// numbers.c: numbers to and from text.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/decimal.h"
#include "base/unicode.h"
#include "ir/eval.h"
#include "loom/lexer.h"
#include "loom/loom.h"

bool read_integer(Slice text, int64_t *integer) {
  bool negative = text.at[0] == '-';
  bool is_hex = text.count > 2U + negative && (text.at[negative + 1] | 32) == 'x';
  uint64_t base = is_hex ? 16 : 10;
  uint64_t limit = is_hex && !negative ? UINT64_MAX : (uint64_t)INT64_MAX + negative;
  uint64_t magnitude = 0;
  for (uint32_t i = negative + (is_hex ? 2U : 0); i < text.count; i++) {
    uint64_t digit = (uint64_t)hex_digit(text.at[i]);
    if (magnitude > (limit - digit) / base) return false;
    magnitude = magnitude * base + digit;
  }
  *integer = (int64_t)(negative ? 0 - magnitude : magnitude);
  return true;
}

double read_float(Slice text) {
  bool negative = text.at[0] == '-';
  const char *at = text.at + negative;
  double magnitude = *at == 'i'   ? INFINITY
                     : *at == 'n' ? NAN
                                  : read_decimal(at, text.at + text.count);
  return copysign(magnitude, negative ? -1 : 1);
}

bool read_number(Token token, Attr *number, bool *too_large) {
  *too_large = false;
  if (token.kind == TOKEN_INTEGER) {
    number->kind = ATTR_INT;
    *too_large = !read_integer(token.text, &number->integer);
    if (token.text.count > 2 && token.text.at[1] == 'x') number->length = token.text.count - 2;
  } else if (token.kind == TOKEN_FLOAT || find_word("inf nan", token.text) >= 0) {
    number->kind = ATTR_FLOAT;
    number->real = read_float(token.text);
  } else {
    int truth = find_word("false true", token.text);
    if (truth < 0) return false;
    number->kind = ATTR_BOOL;
    number->integer = truth;
  }
  return true;
}

bool number_bits(const Attr *number, Type type, int64_t *bits) {
  if (type_is_float(type)) {
    if (number->kind == ATTR_FLOAT) *bits = bits_from_double(type, number->real);
    return number->kind == ATTR_FLOAT;
  }
  if (number->kind != ATTR_INT && (number->kind != ATTR_BOOL || type != TYPE_I1)) return false;
  *bits = number->integer;
  if (type_is_integer(type)) return bits_wrap(type, *bits) == *bits;
  return type == TYPE_INDEX || (type == TYPE_OFFSET && *bits >= 0);
}

// Unlike a literal in source, a binding from a command line or JSON may write 2.0 as `2`.
bool parse_scalar(const char *text, Type type, int64_t *bits) {
  Token token = lex(text, false);
  Token rest = lex(token_end(token), false);
  if (rest.kind != TOKEN_END || token.has_comment || rest.has_comment) return false;
  if (type_is_float(type) && token.kind == TOKEN_INTEGER && !strchr(text, 'x')) {
    token.kind = TOKEN_FLOAT;
  }
  Attr number = {0};
  bool too_large = false;
  return read_number(token, &number, &too_large) && !too_large && number_bits(&number, type, bits);
}

// Gives the exponent of the first digit.
static int shortest_digits(double magnitude, Type type, char digits[static 18]) {
  for (int count = 1;; count++) {
    int exponent = decimal_digits(magnitude, count, digits);
    char text[32];
    size_t length = format_into(text, sizeof text, "%se%d", digits, exponent + 1 - count);
    double again = read_decimal(text, text + length);
    if (count == 17 || bits_from_double(type, again) == bits_from_double(type, magnitude))
      return exponent;
  }
}

void print_float(double real, Type type, Text *out) {
  if (signbit(real)) text_byte(out, '-');
  if (!isfinite(real)) {
    text_put(out, isnan(real) ? "nan" : "inf");
    return;
  }
  char digits[18] = "";
  int exponent = shortest_digits(fabs(real), type, digits);
  int count = (int)strlen(digits);
  if (exponent < -4 || exponent >= 16) {
    text_format(out, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1, exponent);
    return;
  }
  // Position 0 is the first digit, and the point follows position `exponent`.
  for (int i = exponent < 0 ? exponent : 0; i < count || i <= exponent + 1; i++) {
    text_byte(out, i >= 0 && i < count ? digits[i] : '0');
    if (i == exponent) text_byte(out, '.');
  }
}

void print_bits(int64_t bits, Type type, Text *out) {
  if (type == TYPE_I1) {
    text_put(out, bits ? "true" : "false");
  } else if (!type_is_float(type)) {
    text_format(out, "%" PRId64, bits);
  } else if (!isnan(bits_to_double(type, bits))) {
    print_float(bits_to_double(type, bits), type == TYPE_F64 ? TYPE_F64 : TYPE_F32, out);
  } else if (bits == bits_from_double(type, NAN)) {
    text_put(out, "nan");
  } else {
    text_format(out, "nan(0x%" PRIx64 ")", (uint64_t)bits);
  }
}
