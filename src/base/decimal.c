// decimal.c: a number is held as all its decimal digits, and scaled by powers of two.
#include "base/decimal.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/bits.h"

// No halfway point between two doubles has more than 768 significant digits.
enum { MAX_DIGITS = 800, MAX_SHIFT = 59, SHIFT_DIGITS = 18, MAX_EXPONENT = 1 << 27 };

// 0.digits times ten to the `point`. The first digit is not 0.
typedef struct Decimal {
  int count, point;
  bool has_more;  // a digit other than 0 did not fit
  uint8_t digits[MAX_DIGITS + SHIFT_DIGITS];
} Decimal;

static void push_digit(Decimal *d, uint64_t digit) {
  if (d->count == 0 && digit == 0) {
    d->point--;
  } else if (d->count < MAX_DIGITS) {
    d->digits[d->count++] = (uint8_t)digit;
  } else {
    d->has_more |= digit != 0;
  }
}

// Multiplies by 2^twos. Each step multiplies or divides, by at most MAX_SHIFT of them.
static void scale(Decimal *d, int twos) {
  while (twos != 0) {
    int step = (int)most(-MAX_SHIFT, least(twos, MAX_SHIFT));
    int count = d->count;
    uint64_t carry = 0;
    twos -= step;
    if (step > 0) {
      for (int i = count - 1; i >= -SHIFT_DIGITS; i--) {
        if (i >= 0) carry += (uint64_t)d->digits[i] << step;
        d->digits[i + SHIFT_DIGITS] = (uint8_t)(carry % 10);
        carry /= 10;
      }
      count += SHIFT_DIGITS;
      d->point += SHIFT_DIGITS;
      step = 0;  // the division below then only drops the leading zeros
    }
    d->count = 0;
    for (int i = 0; i < count || carry; i++) {
      carry = carry * 10 + (i < count ? d->digits[i] : 0);
      push_digit(d, carry >> -step);
      carry &= (UINT64_C(1) << -step) - 1;
    }
  }
}

// The first `count` digits as an integer, rounded to nearest even.
static uint64_t leading(const Decimal *d, int count) {
  uint64_t integer = 0;
  for (int i = 0; i < count; i++) integer = integer * 10 + (i < d->count ? d->digits[i] : 0);
  if (count < 0 || count >= d->count) return integer;
  bool breaks_tie = d->has_more || integer % 2;
  for (int i = count + 1; i < d->count; i++) breaks_tie |= d->digits[i] != 0;
  return integer + (d->digits[count] + breaks_tie > 5);
}

static double nearest_double(Decimal *d) {
  if (d->count == 0 || d->point < -330) return 0;
  if (d->point > 310) return INFINITY;
  int tens = d->point - d->count;
  if (d->count <= 15 && tens >= -22 && tens <= 22) {  // both factors are exact
    double power = 1, integer = (double)leading(d, d->count);
    for (int i = tens < 0 ? -tens : tens; i > 0; i--) power *= 10;
    return tens < 0 ? integer / power : integer * power;
  }
  int twos = 0;
  while (d->point != 0 || d->digits[0] < 5) {  // until it lies in [1/2, 1)
    int step = d->point ? -3 * d->point : 1;
    scale(d, step);
    twos -= step;
  }
  int bits = (int)least(53, twos + 1074);
  scale(d, bits);
  return ldexp((double)leading(d, d->point), twos - bits);
}

double read_decimal(const char *at, const char *end) {
  Decimal d = {0};
  bool in_fraction = false;
  for (; at < end && (*at | ' ') != 'e'; at++) {
    if (*at == '.') {
      in_fraction = true;
    } else {
      d.point += !in_fraction;
      push_digit(&d, (uint64_t)(*at - '0'));
    }
  }
  int exponent = 0, sign = 1;
  for (; at < end && exponent < MAX_EXPONENT; at++) {
    if (*at == '-') sign = -1;
    if (*at >= '0' && *at <= '9') exponent = exponent * 10 + (*at - '0');
  }
  d.point += sign * exponent;
  return nearest_double(&d);
}

int decimal_digits(double magnitude, int count, char *digits) {
  enum { WIDTH = 16 };  // 2^53 has this many digits
  int twos;
  uint64_t integer = (uint64_t)ldexp(frexp(magnitude, &twos), 53);
  Decimal d = {.point = WIDTH};
  for (uint64_t unit = 1000000000000000; unit; unit /= 10) push_digit(&d, integer / unit % 10);
  scale(&d, twos - 53);
  uint64_t rest = leading(&d, count);
  digits[count] = '\0';
  for (int i = count; i-- > 0; rest /= 10) digits[i] = (char)('0' + rest % 10);
  if (rest) digits[0] = '1';  // it rounded up to a power of ten
  return magnitude == 0 ? 0 : d.point - 1 + (int)rest;
}
