// statement.c: writes the instructions of a block, and all that touches memory or other lanes.
#include <string.h>

#include "base/bits.h"
#include "ir/trace.h"
#include "wgsl/writer.h"

// A longer expression gets a line of its own. The limit is lower where the source gave it a name,
// and higher where it is most of a statement anyway.
enum { INLINE_COLUMNS = 48, NAMED_INLINE_COLUMNS = 28, STATEMENT_INLINE_COLUMNS = 72 };

void wgsl_line(Writer *w, const char *format, ...) {
  text_format(&w->body, "%*s", (int)(2 * w->depth), "");
  trace_origin(w->def->module, &w->body, w->span);
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&w->body, format, arguments);
  va_end(arguments);
  text_byte(&w->body, '\n');
}

const char *wgsl_local_name(Writer *w, Value value, const char *otherwise) {
  Name name = value_name(w->def, value);
  return wgsl_claim_name(w, &w->locals, name ? name : otherwise);
}

void wgsl_assign(Writer *w, const char *target, Expr expr) {
  if (expr.updated && strcmp(expr.updated, target) == 0)
    wgsl_line(w, "%s%s;", target, expr.update);
  else
    wgsl_line(w, "%s = %s;", target, expr.text);
}

// A name for a value that the source did not name.
static const char *invent_name(Writer *w, Value value) {
  const Inst *inst = inst_of(w->def, value);
  const Inst *holder = w->slots[value].holder;
  if (inst && op_has(inst->op, READS))
    return wgsl_format(w, "%s_item", w->slots[inst->operands[0]].expr.text);
  if (holder && op_has(holder->op, READS | WRITES) && holder->operands[1] == value)
    return wgsl_format(w, "%s_index", w->slots[holder->operands[0]].expr.text);
  return type_of(w->def, value) == TYPE_I1 ? "c" : "t";
}

APART void wgsl_know_as(Slot *slot, const char *name, Sign sign) {
  slot->expr = (Expr){.text = name, .sign = sign};
}

void wgsl_bind(Writer *w, Value value, Expr expr) {
  const char *name = wgsl_local_name(w, value, invent_name(w, value));
  wgsl_line(w, "let %s = %s;", name, expr.text);
  wgsl_know_as(&w->slots[value], name, expr.sign);
}

static void define(Writer *w, const Inst *inst, Expr expr) {
  Value value = inst->results[0];
  Slot *slot = &w->slots[value];
  bool is_named = value_name(w->def, value) != NULL;
  size_t columns = is_named ? NAMED_INLINE_COLUMNS : INLINE_COLUMNS;
  if (slot->holder && !op_has(slot->holder->op, PURE | WRITES)) columns = STATEMENT_INLINE_COLUMNS;
  slot->is_inlined =
      (slot->holder && strlen(expr.text) <= columns) || (!is_named && !inst->operand_count);
  if (slot->is_inlined)
    slot->expr = expr;
  else
    wgsl_bind(w, value, expr);
}

// WGSL evaluates an op on literals when it creates the shader, and refuses one that overflows. It
// does not look through a `let`.
static void write_pure(Writer *w, const Inst *inst) {
  bool is_constant = inst->operand_count > 0;
  for (uint32_t i = 0; i < inst->operand_count; i++)
    is_constant &= wgsl_is_constant(w, inst->operands[i]);
  Value first = is_constant ? inst->operands[0] : 0;
  if (first) wgsl_bind(w, first, wgsl_operand(w, first, SIGN_EITHER, false));
  define(w, inst, wgsl_expression(w, inst));
  w->slots[first].expr = (Expr){0};
}

// What follows "atomic" or "subgroup" in the name of a builtin.
static const char *combiner_name(Combiner combiner) {
  switch (combiner) {
    case OP_ADDI:
    case OP_ADDF: return "Add";
    case OP_SUBI: return "Sub";
    case OP_MULI:
    case OP_MULF: return "Mul";
    case OP_ANDI: return "And";
    case OP_ORI: return "Or";
    case OP_XORI: return "Xor";
    case OP_MINSI:
    case OP_MINUI:
    case OP_MINNUMF: return "Min";
    case OP_MAXSI:
    case OP_MAXUI:
    case OP_MAXNUMF: return "Max";
    default: return "Exchange";
  }
}

// ---- Memory ----

// A literal index outside the array would be an error even in code that never runs.
static const char *element_of(Writer *w, const Inst *access) {
  Value array = access->operands[0];
  const char *name = w->slots[array].expr.text;
  int64_t index = 0;
  bool is_constant = match_constant(w->def, access->operands[1], &index);
  if (is_block(&w->arrays[array])) {
    if (access->kind >= LOOSE_WORD) return wgsl_format(w, "%s.word%u", name, (uint32_t)index);
    return wgsl_format(w, "%s.rows[%s].%c", name,
                       wgsl_operand(w, access->operands[1], SIGN_EITHER, true).text,
                       "xyzw"[access->kind]);
  }
  if (!is_constant) return wgsl_format(w, "%s[%s]", name, w->slots[access->operands[1]].expr.text);
  const Inst *allocation = inst_of(w->def, array);
  Type element = w->arrays[array].element;
  uint32_t last =
      allocation ? array_length(allocation, element) - 1 : (INT32_MAX - 1) / type_bytes(element);
  return wgsl_format(w, "%s[%u]", name, (uint32_t)least((uint32_t)index, last));
}

static void write_effect(Writer *w, const Inst *inst, const char *text, Sign sign) {
  if (inst->result_count && w->slots[inst->results[0]].uses)
    wgsl_bind(w, inst->results[0], (Expr){.text = text, .sign = sign});
  else
    wgsl_line(w, op_has(inst->op, WRITES) ? "%s;" : "_ = %s;", text);
}

// WGSL's exchange may fail for no reason. It also serves for an unsigned minimum or maximum in an
// array of i32.
static void write_exchange_loop(Writer *w, const Inst *inst, const char *element, Sign sign) {
  bool is_exchange = inst->op == OP_ATOMIC_CMPXCHG;
  const char *old = wgsl_local_name(w, inst->result_count ? inst->results[0] : 0, "old");
  const char *attempt = wgsl_claim_name(w, &w->locals, "attempt");
  const char *given = wgsl_text(w, inst->operands[2], is_exchange ? sign : SIGN_UNSIGNED, true);
  const char *extreme = inst->kind == OP_MINUI ? "min" : "max";
  const char *stored = is_exchange ? wgsl_text(w, inst->operands[3], sign, true)
                                   : wgsl_format(w, "i32(%s(u32(%s), %s))", extreme, old, given);
  wgsl_line(w, "var %s: %s;", old, wgsl_type(w, TYPE_I32, sign));
  wgsl_line(w, "loop {");
  wgsl_line(w, "  let %s = atomicCompareExchangeWeak(&%s, %s, %s);", attempt, element,
            is_exchange ? given : old, stored);
  wgsl_line(w, "  %s = %s.old_value;", old, attempt);
  const char *differs = is_exchange ? wgsl_format(w, " || %s != %s", old, given) : "";
  wgsl_line(w, "  if %s.exchanged%s { break; }", attempt, differs);
  wgsl_line(w, "}");
  if (inst->result_count) wgsl_know_as(&w->slots[inst->results[0]], old, sign);
}

static void write_access(Writer *w, const Inst *inst) {
  const char *element = element_of(w, inst);
  Sign sign = w->slots[inst->operands[0]].expr.sign;
  bool is_unsigned =
      inst->op == OP_ATOMIC_RMW && wgsl_combiner_sign((Op)inst->kind) == SIGN_UNSIGNED;
  if (inst->op == OP_ATOMIC_CMPXCHG || (is_unsigned && sign == SIGN_SIGNED)) {
    write_exchange_loop(w, inst, element, sign);
  } else if (op_has(inst->op, WRITES)) {
    Expr value = wgsl_operand(w, inst->operands[2], sign, true);
    const char *verb = inst->op == OP_ATOMIC_RMW ? combiner_name((Op)inst->kind) : "Store";
    if (inst->op == OP_STORE)
      wgsl_assign(w, element, value);
    else
      write_effect(w, inst, wgsl_format(w, "atomic%s(&%s, %s)", verb, element, value.text), sign);
  } else if (inst->op == OP_ATOMIC_LOAD || (inst->flags & FLAG_UNIFORM)) {
    const char *function = inst->op == OP_LOAD ? "workgroupUniformLoad" : "atomicLoad";
    write_effect(w, inst, wgsl_format(w, "%s(&%s)", function, element), sign);
  } else {
    define(w, inst, (Expr){.text = element, .sign = sign});
  }
}

// ---- Other lanes ----

static void write_subgroup_op(Writer *w, const Inst *inst) {
  w->needs |= NEED_SUBGROUPS;
  bool is_shuffle = inst->op == OP_SUBGROUP_SHUFFLE;
  Sign sign = is_shuffle ? SIGN_EITHER : wgsl_combiner_sign((Op)inst->kind);
  Expr x = wgsl_operand(w, inst->operands[0], sign, false);
  const char *text = NULL;
  if (is_shuffle) {
    const char *lane = wgsl_text(w, inst->operands[1], SIGN_EITHER, false);
    text = wgsl_format(w, "subgroupShuffle(%s, %s)", x.text, lane);
  } else {
    const char *scan = inst->flags & FLAG_EXCLUSIVE ? "Exclusive" : "Inclusive";
    text = wgsl_format(w, "subgroup%s%s(%s)", inst->op == OP_SUBGROUP_SCAN ? scan : "",
                       combiner_name((Op)inst->kind), x.text);
  }
  write_effect(w, inst, text, x.sign);
}

static void write_inst(Writer *w, const Inst *inst) {
  if (inst->region_count) {
    wgsl_write_construct(w, inst);
  } else if (inst->op == OP_BARRIER) {
    if (!(inst->flags & FLAG_RELAXED)) wgsl_line(w, "storageBarrier();");
    wgsl_line(w, "workgroupBarrier();");
  } else if (op_has(inst->op, CONVERGENT)) {
    write_subgroup_op(w, inst);
  } else if (op_has(inst->op, READS | WRITES)) {
    write_access(w, inst);
  } else if (op_has(inst->op, PURE) && inst->op != OP_CONSTANT) {
    write_pure(w, inst);
  }
}

void wgsl_write_block(Writer *w, const Block *block) {
  Span outer = w->span;
  EACH_INST (inst, block) {
    w->span = inst->span;
    write_inst(w, inst);
  }
  w->span = outer;
}
