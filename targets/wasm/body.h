// body.h: the code of one wasm function, written with as many locals as is convenient.
#ifndef LOOMC_WASM_BODY_H
#define LOOMC_WASM_BODY_H

#include "base/text.h"
#include "wasm/opcodes.h"

// A variable, which is set before it is read. Those that are never live together share one local.
typedef uint32_t Variable;

// Start one as `Body body = {.code.arena = arena}`.
typedef struct Body {
  Text code;  // less the indices of variables
  LIST(struct VariableInfo) variables;
  LIST(struct Mention) mentions;
  LIST(struct LoopExtent) loops;
  LIST(uint32_t) open_loops;
} Body;

void put_unsigned(Text *out, uint32_t number);

void put_op(Body *body, Opcode opcode);
// With one immediate: a parameter, label, function or lane.
void put_indexed(Body *body, Opcode opcode, uint32_t index);
// `alignment` is a power of two's exponent.
void put_access(Body *body, Opcode opcode, uint32_t alignment, uint32_t offset);
void put_constant(Body *body, WasmType type, int64_t bits);
void put_i32(Body *body, int64_t integer);
// A binary op whose second operand is this constant.
void put_with_i32(Body *body, Opcode opcode, int64_t integer);
void put_vector(Body *body, uint64_t low, uint64_t high);
// Digit i of `lanes`, read in hexadecimal from the left, is the 32-bit lane that becomes lane i.
void put_shuffle(Body *body, uint32_t lanes);

// W_END closes it.
void put_if(Body *body);
void put_loop(Body *body);
void put_loop_end(Body *body);

// Numbers are consecutive from 0.
Variable new_variable(Body *body, WasmType type);
// `opcode` gets, sets or tees.
void put_variable(Body *body, Opcode opcode, Variable variable);

// Appends the locals and the code, and gives the number of locals with the parameters.
uint32_t finish_body(Body *body, uint32_t parameters, Text *out);

#endif
