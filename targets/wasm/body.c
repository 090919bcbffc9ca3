// body.c: encodes instructions, and packs variables into locals by a linear scan.
//
// Time is counted in mentions of variables. Control is structured, so a variable is live from its
// first mention to its last, or to the end of a loop that it entered from outside.
#include "wasm/body.h"

typedef struct VariableInfo {
  WasmType type;
  uint32_t first, last;  // times, from 1
  uint32_t loop;         // the latest that it entered, plus one
  uint32_t slot;         // among the locals of its type
  uint32_t next;         // in a list of those that die together or are dead, plus one
} VariableInfo;

typedef struct Mention {
  uint32_t position;  // in the code
  Variable variable;
} Mention;

// The time that had passed at each end.
typedef struct LoopExtent {
  uint32_t start, end;
} LoopExtent;

enum { EMPTY_BLOCK_TYPE = 0x40 };

void put_unsigned(Text *out, uint32_t number) {
  for (; number >= 0x80; number >>= 7) text_byte(out, (int)(number & 0x7F) | 0x80);
  text_byte(out, (int)number);
}

static void put_signed(Text *out, int64_t number) {
  for (; number < -0x40 || number >= 0x40; number >>= 7) {
    text_byte(out, (int)(number & 0x7F) | 0x80);
  }
  text_byte(out, (int)(number & 0x7F));
}

static void put_bytes(Text *out, uint64_t bits, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) text_byte(out, (int)(bits >> (8 * i) & 0xFF));
}

APART void put_op(Body *body, Opcode opcode) {
  if (opcode >> 12) {
    text_byte(&body->code, 0xFB + (opcode >> 12));
    put_unsigned(&body->code, opcode & 0xFFF);
  } else if (opcode) {
    text_byte(&body->code, opcode);
  }
}

void put_indexed(Body *body, Opcode opcode, uint32_t index) {
  put_op(body, opcode);
  put_unsigned(&body->code, index);
}

void put_access(Body *body, Opcode opcode, uint32_t alignment, uint32_t offset) {
  put_indexed(body, opcode, alignment);
  put_unsigned(&body->code, offset);
}

void put_constant(Body *body, WasmType type, int64_t bits) {
  put_op(body, W_I32_CONST + type);
  if (type == WASM_F32 || type == WASM_F64) {
    put_bytes(&body->code, (uint64_t)bits, type == WASM_F32 ? 4 : 8);
  } else {
    put_signed(&body->code, type == WASM_I32 ? (int32_t)bits : bits);
  }
}

void put_i32(Body *body, int64_t integer) { put_constant(body, WASM_I32, integer); }

void put_with_i32(Body *body, Opcode opcode, int64_t integer) {
  put_i32(body, integer);
  put_op(body, opcode);
}

void put_vector(Body *body, uint64_t low, uint64_t high) {
  put_op(body, W_V128_CONST);
  put_bytes(&body->code, low, 8);
  put_bytes(&body->code, high, 8);
}

void put_shuffle(Body *body, uint32_t lanes) {
  put_op(body, W_SHUFFLE);
  for (int shift = 12; shift >= 0; shift -= 4) {
    put_bytes(&body->code, 0x03020100 + (0x04040404 * (lanes >> shift & 7)), 4);
  }
}

void put_if(Body *body) { put_indexed(body, W_IF, EMPTY_BLOCK_TYPE); }

void put_loop(Body *body) {
  put_indexed(body, W_LOOP, EMPTY_BLOCK_TYPE);
  list_push(body->code.arena, body->open_loops, body->loops.count);
  list_push(body->code.arena, body->loops, (LoopExtent){.start = body->mentions.count});
}

void put_loop_end(Body *body) {
  put_op(body, W_END);
  body->loops.at[body->open_loops.at[--body->open_loops.count]].end = body->mentions.count;
}

Variable new_variable(Body *body, WasmType type) {
  list_push(body->code.arena, body->variables, (VariableInfo){.type = type});
  return body->variables.count - 1;
}

void put_variable(Body *body, Opcode opcode, Variable variable) {
  put_op(body, opcode);
  list_push(body->code.arena, body->mentions, (Mention){body->code.count, variable});
  VariableInfo *info = &body->variables.at[variable];
  info->last = body->mentions.count;
  if (!info->first) info->first = info->last;
  for (uint32_t depth = body->open_loops.count; depth-- > 0;) {
    uint32_t loop = body->open_loops.at[depth];
    if (body->loops.at[loop].start < info->first) break;
    info->loop = loop + 1;
  }
}

static void link_variable(Body *body, uint32_t *list, Variable variable) {
  body->variables.at[variable].next = *list;
  *list = variable + 1;
}

static Variable unlink_variable(const Body *body, uint32_t *list) {
  Variable variable = *list - 1;
  *list = body->variables.at[variable].next;
  return variable;
}

static void assign_slots(Body *body, uint32_t slots[WASM_TYPES]) {
  VariableInfo *variables = body->variables.at;
  uint32_t *dying = arena_array(body->code.arena, uint32_t, body->mentions.count + 1);
  uint32_t dead[WASM_TYPES] = {0};
  for (uint32_t time = 1; time <= body->mentions.count; time++) {
    Variable variable = body->mentions.at[time - 1].variable;
    VariableInfo *info = &variables[variable];
    if (info->first == time) {
      uint32_t *spare = &dead[info->type];
      info->slot = *spare ? variables[unlink_variable(body, spare)].slot : slots[info->type]++;
      uint32_t end = info->loop ? body->loops.at[info->loop - 1].end : 0;
      link_variable(body, &dying[end > info->last ? end : info->last], variable);
    }
    while (dying[time]) {
      Variable done = unlink_variable(body, &dying[time]);
      link_variable(body, &dead[variables[done].type], done);
    }
  }
}

uint32_t finish_body(Body *body, uint32_t parameters, Text *out) {
  uint32_t slots[WASM_TYPES] = {0};
  assign_slots(body, slots);
  put_op(body, W_END);

  uint32_t groups = 0;
  for (WasmType type = 0; type < WASM_TYPES; type++) groups += slots[type] != 0;
  put_unsigned(out, groups);
  uint32_t first[WASM_TYPES];
  uint32_t locals = parameters;
  for (WasmType type = 0; type < WASM_TYPES; type++) {
    first[type] = locals;
    locals += slots[type];
    if (!slots[type]) continue;
    put_unsigned(out, slots[type]);
    text_byte(out, type_code(type));
  }

  uint32_t copied = 0;
  for (uint32_t i = 0; i < body->mentions.count; i++) {
    Mention mention = body->mentions.at[i];
    const VariableInfo *info = &body->variables.at[mention.variable];
    text_append(out, body->code.at + copied, mention.position - copied);
    put_unsigned(out, first[info->type] + info->slot);
    copied = mention.position;
  }
  text_append(out, body->code.at + copied, body->code.count - copied);
  return locals;
}
