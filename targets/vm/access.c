// access.c: the interpreter's loads, stores and atomics. Every access to a buffer is made here.
#include "ir/eval.h"
#include "vm/machine.h"

static uint64_t read_bytes(const uint8_t *at, uint32_t bytes) {
  if (bytes == 4)
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
  uint64_t bits = 0;
  while (bytes--) bits = bits << 8 | at[bytes];
  return bits;
}

// What an access leaves in memory where it found `old`.
static int64_t updated(const Machine *m, const Inst *inst, Type type, int64_t old, uint32_t id) {
  int64_t operand = column(m, inst->operands[2])[id];
  if (!op_has(inst->op, READS)) return operand;
  int64_t pair[] = {bits_wrap(type, old), bits_wrap(type, operand)};
  if (inst->op == OP_ATOMIC_CMPXCHG)
    return pair[0] == pair[1] ? column(m, inst->operands[3])[id] : old;
  return inst->kind == COMBINE_EXCHANGE ? operand : eval_op((Op)inst->kind, 0, type, type, pair);
}

void step_access(Machine *m, const Inst *inst, const Active *active) {
  Type type = accessed_type(m->plan->def, inst);
  bool extends = type != TYPE_I1 && type_is_integer(type);
  if (inst->immediate) {
    type = inst->immediate == 8 ? TYPE_I8 : TYPE_I16;
    extends = inst->op == OP_LOAD && inst->flags & FLAG_SIGNED;
  }
  uint32_t traits = op_traits(inst->op);
  uint32_t size = (type_bits(type) + 7) / 8;
  uint64_t mask = bits_unsigned(type, -1);
  uint64_t sign = extends ? mask / 2 + 1 : 0;  // `(bits ^ sign) - sign` extends this bit
  const int64_t *buffers = column(m, inst->operands[0]);
  const int64_t *offsets = column(m, inst->operands[1]);
  int64_t *results = inst->result_count ? column(m, inst->results[0]) : NULL;
  EACH_ACTIVE(id, active) {
    const Buffer *buffer = buffer_named(m, buffers[id]);
    uint32_t offset = (uint32_t)offsets[id];
    // Only a load may lie partly outside, and those bytes read as zeros.
    uint32_t bytes = offset < buffer->length ? buffer->length - offset : 0;
    if (bytes > size) bytes = size;
    if ((bytes < size && inst->op != OP_LOAD) || (traits & ATOMIC && offset & (size - 1)))
      bytes = 0;
    uint8_t *at = bytes ? buffer->data + (size_t)id * buffer->stride + offset : NULL;
    if (bytes && m->races) {
      m->touch = (Touch){inst, id, (uint32_t)buffers[id], offset / size};
      watch_access(m, at, bytes);
      if (m->log->error_count) return;
    }
    uint64_t old = read_bytes(at, bytes);
    if (traits & WRITES) {
      uint64_t bits = (uint64_t)updated(m, inst, type, (int64_t)old, id);
      for (; bytes--; bits >>= 8) *at++ = (uint8_t)bits;
    }
    if (results) results[id] = (int64_t)(((old & mask) ^ sign) - sign);
  }
}
