// opcodes.h: numbers of the WebAssembly binary format. Ops that translate one to one have theirs
// in the tables of arithmetic.c and access.c.
#ifndef LOOMC_WASM_OPCODES_H
#define LOOMC_WASM_OPCODES_H

#include <stdint.h>

// In the order of their encodings, which count down from 0x7F.
typedef enum WasmType { WASM_I32, WASM_I64, WASM_F32, WASM_F64, WASM_V128, WASM_TYPES } WasmType;

static inline int type_code(WasmType type) { return 0x7F - (int)type; }

// The top four bits pick a prefix byte. 0 stands for no instruction.
typedef uint16_t Opcode;

#define MISC(number) (0x1000 | (number))
#define SIMD(number) (0x2000 | (number))
#define THREADS(number) (0x3000 | (number))

enum {
  W_LOOP = 0x03,
  W_IF = 0x04,
  W_ELSE = 0x05,
  W_END = 0x0B,
  W_BR = 0x0C,
  W_BR_IF = 0x0D,
  W_RETURN = 0x0F,
  W_CALL = 0x10,
  W_DROP = 0x1A,
  W_SELECT = 0x1B,
  W_LOCAL_GET = 0x20,
  W_LOCAL_SET = 0x21,
  W_LOCAL_TEE = 0x22,

  // Each of these is followed by the other scalar types, as WasmType orders them.
  W_I32_LOAD = 0x28,
  W_I32_STORE = 0x36,
  W_I32_CONST = 0x41,

  W_I32_EQZ = 0x45,
  W_I32_EQ = 0x46,
  W_I32_LT_S = 0x48,
  W_I32_LT_U = 0x49,
  W_I32_GT_U = 0x4B,
  W_I32_ADD = 0x6A,
  W_I32_SUB = 0x6B,
  W_I32_AND = 0x71,
  W_I32_OR = 0x72,
  W_I64_MUL = 0x7E,
  W_I64_SHR_U = 0x88,
  W_I32_WRAP = 0xA7,
  W_I64_EXTEND_U = 0xAD,

  W_V128_LOAD = SIMD(0x00),
  W_V128_LOAD16X4_S = SIMD(0x03),
  W_V128_LOAD16X4_U = SIMD(0x04),
  W_V128_LOAD8_SPLAT = SIMD(0x07),  // then 16, 32 and 64, as after the two lane accesses
  W_V128_STORE = SIMD(0x0B),
  W_V128_CONST = SIMD(0x0C),
  W_SHUFFLE = SIMD(0x0D),
  W_I32X4_SPLAT = SIMD(0x11),    // then the other types
  W_I32X4_EXTRACT = SIMD(0x1B),  // then its replace, then the same two of the other types
  W_V128_NOT = SIMD(0x4D),
  W_V128_AND = SIMD(0x4E),
  W_V128_ANDNOT = SIMD(0x4F),
  W_V128_OR = SIMD(0x50),
  W_V128_XOR = SIMD(0x51),
  W_V128_BITSELECT = SIMD(0x52),
  W_V128_ANY_TRUE = SIMD(0x53),
  W_V128_LOAD8_LANE = SIMD(0x54),
  W_V128_STORE8_LANE = SIMD(0x58),
  W_V128_LOAD32_ZERO = SIMD(0x5C),
  W_V128_LOAD64_ZERO = SIMD(0x5D),
  W_I8X16_POPCNT = SIMD(0x62),
  W_I16X8_ADD_PAIRS_U = SIMD(0x7D),
  W_I32X4_ADD_PAIRS_U = SIMD(0x7F),
  W_I16X8_EXTEND_LOW_S = SIMD(0x87),
  W_I16X8_EXTEND_LOW_U = SIMD(0x89),
  W_I32X4_ALL_TRUE = SIMD(0xA3),
  W_I32X4_EXTEND_LOW_S = SIMD(0xA7),
  W_I32X4_EXTEND_LOW_U = SIMD(0xA9),
  W_I32X4_SUB = SIMD(0xB1),
  W_I64X2_EXTEND_LOW_S = SIMD(0xC7),  // then the high half
  W_I64X2_SHR_S = SIMD(0xCC),
  W_I64X2_EXTMUL_LOW_U = SIMD(0xDE),
  W_I64X2_EXTMUL_HIGH_U = SIMD(0xDF),
  W_F32X4_RELAXED_MADD = SIMD(0x105),  // then nmadd, then the two on f64
  W_I32X4_RELAXED_LANESELECT = SIMD(0x10B),

  W_FENCE = THREADS(0x03),
  W_ATOMIC_LOAD = THREADS(0x10),  // each of these on i32, then on i64, 8 bits and 16 bits
  W_ATOMIC_STORE = THREADS(0x17),
  W_ATOMIC_CMPXCHG = THREADS(0x48),
};

#endif
