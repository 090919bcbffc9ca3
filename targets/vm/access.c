// access.c: the interpreter's loads, stores and atomics. Every access to a buffer is made here.
#include "ir/eval.h"
#include "vm/machine.h"

typedef struct Access {
  const Machine *m;
  const int64_t *buffers, *offsets;
  Type stored;  // the type in memory
  uint32_t bytes;
} Access;

static Access access_of(const Machine *m, const Inst *inst) {
  Type type = type_of(m->plan->def, inst->result_count > 0 ? inst->results[0] : inst->operands[2]);
  if (inst->immediate != 0) type = inst->immediate == 8 ? TYPE_I8 : TYPE_I16;
  return (Access){m, column(m, inst->operands[0]), column(m, inst->operands[1]), type,
                  (type_bits(type) + 7) / 8};
}

// The part of an access that lies inside its buffer.
typedef struct Place {
  uint8_t *at;
  uint32_t bytes;
} Place;

static inline Place place_of(Access access, uint32_t id) {
  const Buffer *buffer = buffer_named(access.m, access.buffers[id]);
  uint32_t offset = (uint32_t)access.offsets[id];
  if (offset >= buffer->length) return (Place){NULL, 0};
  uint32_t left = buffer->length - offset;
  return (Place){buffer->data + (size_t)id * buffer->stride + offset,
                 left < access.bytes ? left : access.bytes};
}

// Bytes outside the buffer read as zeros.
static inline uint64_t read_bytes(Place place) {
  const uint8_t *at = place.at;
  if (place.bytes == 4) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
  }
  uint64_t bits = 0;
  for (uint32_t i = place.bytes; i-- > 0;) bits = bits << 8 | at[i];
  return bits;
}

static inline void write_bytes(Place place, int64_t bits) {
  for (uint32_t i = 0; i < place.bytes; i++) place.at[i] = (uint8_t)((uint64_t)bits >> 8 * i);
}

// What turns bytes from memory into the result: `(bits ^ sign) - sign` extends this bit.
static uint64_t sign_to_extend(const Inst *inst, Access access) {
  bool extends = inst->immediate != 0 ? inst->op == OP_LOAD && (inst->flags & FLAG_SIGNED)
                                      : access.stored != TYPE_I1 && type_is_integer(access.stored);
  return extends ? UINT64_C(1) << (8 * access.bytes - 1) : 0;
}

void step_load(const Machine *m, const Inst *inst, Active active) {
  Access access = access_of(m, inst);
  uint64_t mask = bits_unsigned(access.stored, -1);
  uint64_t sign = sign_to_extend(inst, access);
  int64_t *result = column(m, inst->results[0]);
  EACH_ACTIVE(id, active) {
    result[id] = (int64_t)(((read_bytes(place_of(access, id)) & mask) ^ sign) - sign);
  }
}

void step_store(const Machine *m, const Inst *inst, Active active) {
  Access access = access_of(m, inst);
  const int64_t *value = column(m, inst->operands[2]);
  EACH_ACTIVE(id, active) {
    Place place = place_of(access, id);
    if (place.bytes == access.bytes) write_bytes(place, value[id]);
  }
}

// What an atomic leaves in memory where it found `old`.
static int64_t updated(const Machine *m, const Inst *inst, Type type, int64_t old, uint32_t id) {
  if (inst->op == OP_ATOMIC_LOAD) return old;
  int64_t operand = bits_wrap(type, column(m, inst->operands[2])[id]);
  if (inst->op == OP_ATOMIC_CMPXCHG) return old == operand ? column(m, inst->operands[3])[id] : old;
  if (inst->op == OP_ATOMIC_STORE || inst->kind == COMBINE_EXCHANGE) return operand;
  return eval_op((Op)inst->kind, 0, type, type, (int64_t[]){old, operand});
}

void step_atomic(const Machine *m, const Inst *inst, Active active) {
  Access access = access_of(m, inst);
  uint64_t sign = sign_to_extend(inst, access);
  EACH_ACTIVE(id, active) {
    Place place = place_of(access, id);
    if (place.bytes < access.bytes || (access.offsets[id] & (access.bytes - 1))) place.bytes = 0;
    uint64_t old = read_bytes(place);
    int64_t next = updated(m, inst, access.stored, bits_wrap(access.stored, (int64_t)old), id);
    if (op_has(inst->op, WRITES)) write_bytes(place, next);
    if (inst->result_count > 0) column(m, inst->results[0])[id] = (int64_t)((old ^ sign) - sign);
  }
}

void watch_accesses(Machine *m, const Inst *inst, Active active) {
  Access access = access_of(m, inst);
  EACH_ACTIVE(id, active) {
    Place place = place_of(access, id);
    Touch touch = {inst, id, (uint32_t)access.buffers[id],
                   (uint32_t)access.offsets[id] / access.bytes};
    if (place.bytes == access.bytes || inst->op == OP_LOAD)
      watch_access(m, &touch, place.at, place.bytes);
  }
}
