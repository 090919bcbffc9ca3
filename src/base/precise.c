// precise.c: each operation rounds to a double, and then works out what that rounding lost.
#include "base/precise.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

Precise precise_sum(double x, double y) {
  double sum = x + y;
  double part = sum - x;
  return (Precise){sum, (x - (sum - part)) + (y - part)};
}

Precise precise_add(Precise x, Precise y) {
  Precise sum = precise_sum(x.high, y.high);
  return precise_sum(sum.high, sum.low + (x.low + y.low));
}

Precise precise_plus(Precise x, double y) { return precise_add(x, precise(y)); }

// The first 26 bits, so that the product of two is exact.
static double upper_half(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  bits &= UINT64_MAX << 27;
  memcpy(&x, &bits, sizeof x);
  return x;
}

Precise precise_multiply(Precise x, Precise y) {
  double product = x.high * y.high;
  double x1 = upper_half(x.high), x2 = x.high - x1;
  double y1 = upper_half(y.high), y2 = y.high - y1;
  double lost = x1 * y1 - product + x1 * y2 + x2 * y1 + x2 * y2;
  return precise_sum(product, lost + (x.high * y.low + x.low * y.high));
}

Precise precise_times(Precise x, double y) { return precise_multiply(x, precise(y)); }

Precise precise_divide(Precise x, Precise y) {
  double quotient = x.high / y.high;
  return precise_sum(quotient, precise_add(x, precise_times(y, -quotient)).high / y.high);
}

Precise precise_sqrt(Precise x) {
  if (x.high == 0) return x;
  double root = sqrt(x.high);
  return precise_sum(root, precise_add(x, precise_times(precise(root), -root)).high / (2 * root));
}
