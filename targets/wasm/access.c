// access.c: memory accesses, and moves between scalars and lanes, which often fuse with them.
#include "ir/linear.h"
#include "vectorize/vectorize.h"
#include "wasm/emitter.h"

// Wasm adds an access's offset without wrapping, so the rest of the address must not be negative.
// No access goes lower than this.
enum { LOWEST_ADDRESS = 65536 - BUFFER_PADDING };

// Sizes are exponents of two, as wasm counts them.
enum { SIZE_8, SIZE_16, SIZE_32, SIZE_64 };

// Of one element in memory.
static uint32_t size_of(const Emitter *e, const Inst *access) {
  if (access->immediate == 8) return SIZE_8;
  if (access->immediate == 16) return SIZE_16;
  return is_wide(type_element(e->def->module, accessed_type(e->def, access))) ? SIZE_64 : SIZE_32;
}

// Gives the part of the address that goes in the instruction.
static uint32_t push_address(Emitter *e, const Inst *access) {
  int64_t offset;
  Value base = split_displacement(e->def, access->operands[1], &offset);
  bool fits = offset >= 0 && offset <= LOWEST_ADDRESS;
  push_value(e, fits ? base : access->operands[1]);
  return fits ? (uint32_t)offset : 0;
}

static void put_lane_access(Emitter *e, Opcode opcode, uint32_t offset, uint32_t lane) {
  put_access(e->body, opcode, 0, offset);
  put_unsigned(&e->body->code, lane);
}

// A 32-bit lane starts with its narrow part.
static uint32_t lane_in_units(uint32_t lane, uint32_t size) {
  return size == SIZE_64 ? lane % 2 : lane << (SIZE_32 - size);
}

static void emit_load(Emitter *e, const Inst *inst, uint32_t half) {
  static const Opcode narrow[][2] = {[SIZE_8] = {0x2D, 0x2C}, [SIZE_16] = {0x2F, 0x2E}};
  uint32_t offset = push_address(e, inst) + (16 * half);
  uint32_t size = size_of(e, inst);
  bool is_signed = inst->flags & FLAG_SIGNED;
  if (!is_vector(e, inst->results[0])) {
    Opcode whole = W_I32_LOAD + scalar_type(element_of(e, inst->results[0]));
    put_access(e->body, size < SIZE_32 ? narrow[size][is_signed] : whole, 0, offset);
  } else if (size == SIZE_8) {
    put_access(e->body, W_V128_LOAD32_ZERO, 0, offset);
    put_op(e->body, is_signed ? W_I16X8_EXTEND_LOW_S : W_I16X8_EXTEND_LOW_U);
    put_op(e->body, is_signed ? W_I32X4_EXTEND_LOW_S : W_I32X4_EXTEND_LOW_U);
  } else if (size == SIZE_16) {
    put_access(e->body, is_signed ? W_V128_LOAD16X4_S : W_V128_LOAD16X4_U, 0, offset);
  } else {
    put_access(e->body, W_V128_LOAD, 0, offset);
  }
}

static void emit_store(Emitter *e, const Inst *inst, uint32_t half) {
  static const Opcode narrow[] = {[SIZE_8] = 0x3A, [SIZE_16] = 0x3B};
  static const uint8_t packings[][16] = {
      [SIZE_8] = {0, 4, 8, 12}, [SIZE_16] = {0, 1, 4, 5, 8, 9, 12, 13}};
  uint32_t offset = push_address(e, inst) + (16 * half);
  uint32_t size = size_of(e, inst);
  Value value = inst->operands[2];
  const Inst *extract = match_op(e->def, value, OP_LANE);
  if (extract) {
    uint32_t lane = (uint32_t)extract->immediate;
    push_half(e, extract->operands[0], lane / 2);
    put_lane_access(e, W_V128_STORE8_LANE + size, offset, lane_in_units(lane, size));
    return;
  }
  push_half(e, value, half);
  if (!is_vector(e, value)) {
    Opcode whole = W_I32_STORE + scalar_type(element_of(e, value));
    put_access(e->body, size < SIZE_32 ? narrow[size] : whole, 0, offset);
  } else if (size < SIZE_32) {
    push_value(e, value);
    put_op(e->body, W_SHUFFLE);
    text_append(&e->body->code, packings[size], sizeof packings[size]);
    put_lane_access(e, W_V128_STORE8_LANE + size + 2, offset, 0);
  } else {
    put_access(e->body, W_V128_STORE, 0, offset);
  }
}

static Opcode atomic_opcode(const Inst *inst) {
  static const uint8_t updates[] = {[OP_ADDI] = 0x1E, [OP_SUBI] = 0x25, [OP_ANDI] = 0x2C,
                                    [OP_ORI] = 0x33,  [OP_XORI] = 0x3A, [COMBINE_EXCHANGE] = 0x41};
  switch (inst->op) {
    case OP_ATOMIC_LOAD: return W_ATOMIC_LOAD;
    case OP_ATOMIC_STORE: return W_ATOMIC_STORE;
    case OP_ATOMIC_CMPXCHG: return W_ATOMIC_CMPXCHG;
    default: return THREADS(updates[inst->kind]);
  }
}

static void emit_atomic(Emitter *e, const Inst *inst) {
  static const uint8_t variants[] = {[SIZE_32] = 0, [SIZE_64] = 1, [SIZE_8] = 2, [SIZE_16] = 3};
  uint32_t offset = push_address(e, inst);
  uint32_t size = size_of(e, inst);
  for (uint32_t i = 2; i < inst->operand_count; i++) push_value(e, inst->operands[i]);
  put_access(e->body, atomic_opcode(inst) + variants[size], size, offset);
}

void emit_access(Emitter *e, const Inst *inst, uint32_t half) {
  switch (inst->op) {
    case OP_LOAD: emit_load(e, inst, half); break;
    case OP_STORE: emit_store(e, inst, half); break;
    default: emit_atomic(e, inst); break;
  }
}

// ---- Lanes ----

// The scalars that make up one v128.
typedef struct Elements {
  Type type;
  Value at[LANES];
  uint32_t count;
  uint64_t constants[2];  // its bits, with zero for the other lanes
  uint32_t constant_count;
} Elements;

static Elements elements_of(const Emitter *e, const Inst *inst, uint32_t half) {
  Elements elements = {.type = element_of(e, inst->results[0])};
  bool wide = is_wide(elements.type);
  elements.count = wide ? LANES / 2 : LANES;
  for (uint32_t i = 0; i < elements.count; i++) {
    elements.at[i] = inst->operands[inst->op == OP_SPLAT ? 0 : (wide ? 2 * half : 0) + i];
    int64_t bits;
    if (!match_constant(e->def, elements.at[i], &bits)) continue;
    if (elements.type == TYPE_I1) bits = -bits;
    if (wide) {
      elements.constants[i] = (uint64_t)bits;
    } else {
      elements.constants[i / 2] |= (uint64_t)(uint32_t)bits << (32 * (i % 2));
    }
    elements.constant_count++;
  }
  return elements;
}

static void push_as_lane(Emitter *e, Value scalar) {
  bool is_mask = element_of(e, scalar) == TYPE_I1;
  if (is_mask) put_i32(e->body, 0);
  push_value(e, scalar);
  if (is_mask) put_op(e->body, W_I32_SUB);
}

static void emit_splat(Emitter *e, Value scalar) {
  const Inst *load = deferred_load(e, scalar);
  if (load && size_of(e, load) >= SIZE_32) {
    // V8 would keep a register for each distinct offset in this instruction.
    uint32_t offset = push_address(e, load);
    if (offset) put_with_i32(e->body, W_I32_ADD, offset);
    put_access(e->body, W_V128_LOAD8_SPLAT + size_of(e, load), 0, 0);
  } else {
    push_as_lane(e, scalar);
    put_op(e->body, W_I32X4_SPLAT + scalar_type(element_of(e, scalar)));
  }
}

// Leaves a vector whose first `count` lanes, and constant lanes, are right. The others are zero, so
// that a narrow load needs no extension, unless `may_splat`.
static void emit_elements(Emitter *e, const Elements *elements, uint32_t count, bool may_splat) {
  if (count == 0) {
    put_vector(e->body, elements->constants[0], elements->constants[1]);
    return;
  }
  uint32_t lane = count - 1;
  Value scalar = elements->at[lane];
  const Inst *load = deferred_load(e, scalar);
  bool starts = lane == 0 && !elements->constant_count;
  if (match_op(e->def, scalar, OP_CONSTANT)) {
    emit_elements(e, elements, lane, may_splat);
  } else if (load && !(load->flags & FLAG_SIGNED)) {
    uint32_t offset = push_address(e, load);
    uint32_t size = size_of(e, load);
    if (starts && size >= SIZE_32) {
      put_access(e->body, size == SIZE_32 ? W_V128_LOAD32_ZERO : W_V128_LOAD64_ZERO, 0, offset);
      return;
    }
    emit_elements(e, elements, lane, may_splat && size >= SIZE_32);
    put_lane_access(e, W_V128_LOAD8_LANE + size, offset, lane_in_units(lane, size));
  } else if (starts && may_splat) {
    emit_splat(e, scalar);
  } else {
    emit_elements(e, elements, lane, may_splat);
    push_as_lane(e, scalar);
    put_indexed(e->body, W_I32X4_EXTRACT + (2 * scalar_type(elements->type)) + 1, lane);
  }
}

static void emit_vector(Emitter *e, const Inst *inst, uint32_t half) {
  Elements elements = elements_of(e, inst, half);
  if (inst->op == OP_SPLAT && !elements.constant_count) {
    emit_splat(e, inst->operands[0]);
  } else {
    emit_elements(e, &elements, elements.count, true);
  }
}

static void emit_extract(Emitter *e, const Inst *inst) {
  Type type = element_of(e, inst->results[0]);
  uint32_t lane = (uint32_t)inst->immediate;
  push_half(e, inst->operands[0], lane / 2);
  put_indexed(e->body, W_I32X4_EXTRACT + (2 * scalar_type(type)), is_wide(type) ? lane % 2 : lane);
  if (type == TYPE_I1) put_with_i32(e->body, W_I32_AND, 1);
}

static void emit_shuffle(Emitter *e, const Inst *inst) {
  uint32_t lanes = 0;
  for (uint32_t i = 0; i < LANES; i++) lanes = lanes << 4 | (inst->immediate >> (8 * i) & 7);
  push_value(e, inst->operands[0]);
  push_value(e, inst->operands[1]);
  put_shuffle(e->body, lanes);
}

void emit_lanes(Emitter *e, const Inst *inst, uint32_t half) {
  switch (inst->op) {
    case OP_LANE: emit_extract(e, inst); break;
    case OP_SHUFFLE: emit_shuffle(e, inst); break;
    case OP_ANY_LANE:
    case OP_ALL_LANES:
      push_value(e, inst->operands[0]);
      put_op(e->body, inst->op == OP_ANY_LANE ? W_V128_ANY_TRUE : W_I32X4_ALL_TRUE);
      break;
    default: emit_vector(e, inst, half); break;
  }
}
