// small_floats.h: conversions between f32 and the floats narrower than it.
//
// A small float travels as its bits, in the low end of an i32 whose other bits do not count.
#ifndef LOOMC_MATH_SMALL_FLOATS_H
#define LOOMC_MATH_SMALL_FLOATS_H

#include "ir/build.h"

// Exact. It is cheapest when the bits are known to be sign-extended.
Value decode_float(Builder *b, Type type, Value bits);
// The same for a GPU, which may take subnormal f32 values for 0.
Value decode_float_by_half(Builder *b, Type type, Value bits);
// Rounds an f32 to nearest even.
Value encode_float(Builder *b, Type type, Value x);
// The same as decoding what encode_float gives, in fewer instructions.
Value round_float(Builder *b, Type type, Value x);

// Whether an i32 is known to equal the sign extension of its low `width` bits.
bool is_sign_extended(const Builder *b, Value x, uint32_t width);

#endif
