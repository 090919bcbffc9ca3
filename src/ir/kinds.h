// kinds.h: what `kind` holds in the source ops whose choice of word the core never sees.
#ifndef LOOMC_IR_KINDS_H
#define LOOMC_IR_KINDS_H

typedef enum ClampMode { CLAMP_NUMBER, CLAMP_IEEE, CLAMP_ORDERED } ClampMode;
typedef enum GeluVariant { GELU_ERF, GELU_TANH, GELU_LOGISTIC } GeluVariant;
typedef enum ShuffleMode { SHUFFLE_INDEX, SHUFFLE_XOR, SHUFFLE_UP, SHUFFLE_DOWN } ShuffleMode;
typedef enum FragmentRole { ROLE_LHS, ROLE_RHS, ROLE_INIT, ROLE_RESULT } FragmentRole;
typedef enum RangeKind { RANGE_LINEAR, RANGE_POWERS_OF_TWO } RangeKind;

// Bits that mark a side of a packed dot product as unsigned, or in vector.dot4f8 as E5M2.
enum { DOT_LEFT = 1, DOT_RIGHT = 2 };

// The kinds `xchgi` and `xchgf` are both COMBINE_EXCHANGE, and the parser has checked that the
// word suits the value's type.

#endif
