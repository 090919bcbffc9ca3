// precise.h: arithmetic on the sum of two doubles, which has about 100 bits.
#ifndef LOOMC_BASE_PRECISE_H
#define LOOMC_BASE_PRECISE_H

// `high` is the value rounded to a double. Operands and results must be finite.
typedef struct Precise {
  double high, low;
} Precise;

Precise precise_sum(double x, double y);
Precise precise_add(Precise x, Precise y);
Precise precise_plus(Precise x, double y);
Precise precise_multiply(Precise x, Precise y);
Precise precise_times(Precise x, double y);
Precise precise_divide(Precise x, Precise y);
Precise precise_sqrt(Precise x);

static inline Precise precise(double x) { return (Precise){x, 0}; }

#endif
