// decimal.h: exact conversions between f64 and decimal digits, whatever the locale.
#ifndef LOOMC_BASE_DECIMAL_H
#define LOOMC_BASE_DECIMAL_H

// The nearest double to digits with an optional point and exponent, such as `1.5e-3`, unsigned.
double read_decimal(const char *at, const char *end);
// Writes the first `count` digits of a finite `magnitude`, rounded, and a NUL. Gives the power of
// ten of the first.
int decimal_digits(double magnitude, int count, char *digits);

#endif
