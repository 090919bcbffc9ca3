// elementwise.c: ops that act on each lane by itself.
#include "expand/expander.h"
#include "loom/forms.h"

Type integer_type(uint32_t bits) {
  return bits <= 1    ? TYPE_I1
         : bits <= 8  ? TYPE_I8
         : bits <= 16 ? TYPE_I16
         : bits <= 32 ? TYPE_I32
                      : TYPE_I64;
}

Value resize_integer(Expander *x, Value value, Type to, bool is_signed) {
  Builder *b = &x->b;
  Type from = part_type(x, value);
  if (from == to) return value;
  if (from == TYPE_I1) {
    return build_select(b, value, build_constant(b, to, is_signed ? -1 : 1), build_zero(b, to));
  }
  if (to == TYPE_I1) {
    return build_cmpi(b, CMP_NE, build_with(b, OP_ANDI, value, 1), build_zero(b, from));
  }
  return build_cast(b, from > to ? OP_TRUNCI : is_signed ? OP_EXTSI : OP_EXTUI, to, value);
}

// By way of f32 between two types of one width.
Value resize_float(Expander *x, Value value, Type to) {
  Type from = part_type(x, value);
  if (from != to && type_bits(from) == type_bits(to)) {
    return resize_float(x, resize_float(x, value, TYPE_F32), to);
  }
  return build_cast(&x->b, type_bits(from) < type_bits(to) ? OP_EXTF : OP_FPTRUNC, to, value);
}

// True is -1 when read as signed, and all ones is also the larger when read as unsigned.
Value combine_parts(Expander *x, Op op, Value left, Value right) {
  if (part_type(x, left) != TYPE_I1 || op_is_logic(op)) return build_binary(&x->b, op, left, right);
  left = resize_integer(x, left, TYPE_I32, true);
  right = resize_integer(x, right, TYPE_I32, true);
  return resize_integer(x, build_binary(&x->b, op, left, right), TYPE_I1, false);
}

static void expand_lane(Expander *x, const Inst *inst, Type to, Value in[], Value out[]) {
  Op op = inst->op;
  if (op == OP_EXTSI || op == OP_EXTUI || op == OP_TRUNCI) {
    out[0] = resize_integer(x, in[0], to, op == OP_EXTSI);
    return;
  }
  if (op == OP_VECTOR_SELECT) {
    out[0] = build_select(&x->b, in[0], in[1], in[2]);
    return;
  }
  // The core has only logic on i1.
  bool widen = part_type(x, in[0]) == TYPE_I1 && !op_is_logic(op);
  for (uint32_t i = 0; widen && i < inst->operand_count; i++) {
    in[i] = resize_integer(x, in[i], TYPE_I32, op != OP_UITOFP && op != OP_CTPOPI);
  }
  if (widen && (op == OP_CTLZI || op == OP_CTTZI)) {
    out[0] = build_cmpi_with(&x->b, CMP_EQ, in[0], 0);
  } else if (op_is_core(op)) {
    Type type = to == TYPE_I1 && op != OP_CMPI && op != OP_CMPF && !op_is_logic(op) ? TYPE_I32 : to;
    Inst like = {.op = op, .flags = widen ? 0 : inst->flags, .kind = inst->kind};
    out[0] = build(&x->b, &like, type, (Values){in, inst->operand_count});
  } else if (type_is_float(part_type(x, in[0]))) {
    expand_float_lane(x, inst, in, out);
  } else {
    build_formula(&x->b, op, in, out);
  }
}

// What assumes have said of the operands carries over to the result.
static void derive_range(Expander *x, const Step *s) {
  Op op = s->inst->op;
  Type type = s->out[0]->type;
  if (!type_is_integer(type) || type == TYPE_I1 || s->in[0]->type == TYPE_I1) return;
  Form form = op_form(op);
  if (op_is_core(op) && (form == FORM_INT_BINARY || form == FORM_INT_WRAPPING)) {
    s->out[0]->range = range_derive(x, op, type, range_of(x, s->in[0]), range_of(x, s->in[1]));
  } else if (op == OP_EXTSI || op == OP_TRUNCI || op == OP_EXTUI) {
    Range range = range_of(x, s->in[0]);
    if (op != OP_EXTUI || range.min >= 0)
      s->out[0]->range = range_derive(x, op, type, range, range);
  }
}

bool expand_elementwise(Expander *x, const Step *s) {
  const Inst *inst = s->inst;
  if (!op_has(inst->op, LANEWISE)) return false;
  for (uint32_t lane = 0; lane < s->out[0]->count && spend_work(x, 1); lane++) {
    Value in[3] = {0};
    Value out[2] = {0};
    for (uint32_t i = 0; i < inst->operand_count; i++) in[i] = s->in[i]->parts[lane];
    expand_lane(x, inst, lane_type(x, s->out[0]), in, out);
    for (uint32_t i = 0; i < inst->result_count && i < COUNT_OF(out); i++) {
      bool is_bit = bundle_element(x, s->out[i]) == TYPE_I1;
      s->out[i]->parts[lane] = is_bit ? resize_integer(x, out[i], TYPE_I1, false) : out[i];
    }
  }
  derive_range(x, s);
  return true;
}
