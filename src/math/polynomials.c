// polynomials.c: evaluates the lists of terms.def.
#include "math/polynomials.h"

#include "math/reals.h"

typedef struct Numbers {
  const double *at;
  uint32_t count;
} Numbers;

#define NUMBERS(...) \
  { (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double) }

static const Numbers lists[][2] = {
#define TERMS(name, for_f32, for_f64) {NUMBERS for_f32, NUMBERS for_f64},
#include "math/terms.def"
#undef TERMS
};

static Numbers numbers_for(const Builder *b, Terms terms, Value x) {
  return lists[terms][is_single(b, x) ? 0 : 1];
}

static Value evaluate(Builder *b, Numbers numbers, Value x) {
  Value sum = real_like(b, x, numbers.at[numbers.count - 1]);
  uint32_t flags = b->float_flags;
  b->float_flags |= FLAG_CONTRACT;  // fusing only makes these steps more exact
  for (uint32_t i = numbers.count - 1; i-- > 0;) sum = plus(b, mul(b, sum, x), numbers.at[i]);
  b->float_flags = flags;
  return sum;
}

Value polynomial(Builder *b, Terms terms, Value x) {
  return evaluate(b, numbers_for(b, terms, x), x);
}

Value long_polynomial(Builder *b, Terms terms, Value x) { return evaluate(b, lists[terms][1], x); }

Value odd_polynomial(Builder *b, Terms terms, Value x) {
  Value square = mul(b, x, x);
  Value cube = mul(b, square, x);
  return add(b, x, mul(b, cube, polynomial(b, terms, square)));
}

Value subtract_multiple(Builder *b, Value x, Value n, Terms pieces, uint32_t exact) {
  Numbers numbers = numbers_for(b, pieces, x);
  double rest = 0;
  for (uint32_t i = 0; i < numbers.count; i++) {
    if (i < exact && i + 1 < numbers.count) {
      x = sub(b, x, times(b, n, numbers.at[i]));
    } else {
      rest += numbers.at[i];
    }
  }
  return sub(b, x, times(b, n, rest));
}
