// matrix.c: the core's matrix variables and their ops, as SPV_KHR_cooperative_matrix.
#include "spirv/emitter.h"

enum { ALL_SIGNED = 0xF, SATURATING = 0x10 };

typedef struct Variable {
  Type element;
  Id scalar, type, pointer;
} Variable;

static Id component_type(Binary *b, Type element) {
  spirv_compute_with(b, element);
  if (element != TYPE_BF16) return spirv_scalar(b, element);
  spirv_use(b, FEATURE_BFLOAT16_TYPE_KHR);
  spirv_use(b, FEATURE_BFLOAT16_COOPERATIVE_MATRIX_KHR);
  return spirv_type_of_two(b, S_TYPE_FLOAT, 16, ENCODING_BFLOAT16);
}

// Reads the five numbers of one variable, and declares it if it is new.
static Variable next_variable(Emitter *e, const Attr **item) {
  Binary *b = e->b;
  uint32_t fields[5];
  for (size_t i = 0; i < COUNT_OF(fields); i++, *item = (*item)->next)
    fields[i] = (uint32_t)(*item)->integer;
  uint32_t number = fields[0];
  Variable v = {.element = fields[1], .scalar = component_type(b, fields[1])};
  fields[0] = v.scalar;
  fields[1] = ACROSS_SUBGROUP;
  for (size_t i = 1; i < COUNT_OF(fields); i++) fields[i] = spirv_word(b, fields[i]);
  v.type = spirv_declare_type(b, S_TYPE_MATRIX, (Words){fields, COUNT_OF(fields)});
  v.pointer = table_get(&e->matrices, number);
  if (!v.pointer) v.pointer = spirv_declare_variable(e, IN_PRIVATE, v.type);
  table_set(&b->arena, &e->matrices, number, v.pointer);
  return v;
}

void spirv_matrix(Emitter *e, const Inst *inst) {
  Binary *b = e->b;
  spirv_use(b, FEATURE_COOPERATIVE_MATRIX_KHR);
  const Attr *item = inst->attrs->items;
  Variable v = next_variable(e, &item);
  uint32_t words[6];
  uint32_t count = 0;
  while (item) {
    Variable source = next_variable(e, &item);
    words[count++] = spirv_unary(b, S_LOAD, source.type, source.pointer);
  }
  SpirvOp op = S_COPY_OBJECT;
  if (inst->op == OP_MATRIX_FILL) {
    op = S_COMPOSITE_CONSTRUCT;
    words[count++] = spirv_constant_of(b, v.scalar, v.element, inst->immediate);
  } else if (inst->op == OP_MATRIX_MULTIPLY) {
    op = S_MATRIX_MULTIPLY_ADD;
    if (type_is_integer(v.element)) words[count++] = ALL_SIGNED | (inst->flags ? SATURATING : 0);
  } else if (inst->op != OP_MATRIX_COPY) {
    op = S_MATRIX_LOAD;
    words[count++] = spirv_element_pointer(e, inst);
    if (inst->op == OP_MATRIX_STORE) words[count++] = spirv_unary(b, S_LOAD, v.type, v.pointer);
    words[count++] = spirv_word(b, inst->kind);
    words[count++] = e->ids[inst->operands[3]];
    count += spirv_access_operands(e, inst, words + count);
  }
  if (inst->op == OP_MATRIX_STORE) {
    spirv_put(b, SECTION_CODE, S_MATRIX_STORE, (Words){words, count});
  } else {
    spirv_put(b, SECTION_CODE, S_STORE,
              WORDS(v.pointer, spirv_op(b, op, v.type, (Words){words, count})));
  }
}
