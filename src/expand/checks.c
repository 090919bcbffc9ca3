// checks.c: the sanitizer's checks that only the source can tell: extents of views, promises, and
// what Loom leaves undefined although the core defines it.
#include <string.h>
#include "expand/expander.h"
#include "loom/loom.h"
#include "sanitize/sanitize.h"

static bool wants(const Expander *x, Check check) {
  return x->options->profile->checks & check && x->place != IN_LAUNCH_CONFIG;
}

// ---- Accesses ----

// No buffer reaches 2^31 bytes, so a larger extent is as good as that.
static Value extent_part(Expander *x, Dim dim) {
  const Bundle *extent = dim.value ? bundle_of(x, dim.value) : NULL;
  if (!extent)
    return build_i32(&x->b, dim.value || dim.extent > INT32_MAX ? INT32_MAX : dim.extent);
  Value part = extent->parts[0];
  if (part_type(x, part) == TYPE_I64) part = build_with(&x->b, OP_MINSI, part, INT32_MAX);
  return resize_integer(x, part, TYPE_I32, true);
}

void check_view_access(Expander *x, const Step *s, uint32_t position, const Bundle *shape,
                       uint32_t lane, Value shift) {
  if (!wants(x, CHECK_ACCESS)) return;
  const ValueInfo *source = &x->frame->def->values.at[s->inst->operands[position]];
  const TypeInfo *view = type_info(x->module, source->type);
  const TypeInfo *block = info_of(x, shape);
  const char *buffer = buffer_label(x->b.def, s->in[position]->parts[VIEW_BUFFER]);
  for (uint32_t axis = 0, left = view->rank; left; axis++, left--) {
    Value index = narrow_part(x, s->in[position + 1 + axis]);
    if (shift && left == 1) {
      // A gather may run on into other rows.
      if (axis) break;
      index = add_parts(x, index, shift);
    } else if (!shift && left <= block->rank) {
      index =
          add_parts(x, index, build_i32(&x->b, lane_coordinate(block, lane, block->rank - left)));
    }
    Value extent = extent_part(x, view->dims[axis]);
    build_check(&x->b, CHECK_ACCESS, build_cmpi(&x->b, CMP_ULT, index, extent),
                VALUES(index, extent), buffer,
                "index {0} is outside the extent {1} of axis %u of %%%s, a view of '%s'", axis,
                source->name ? source->name : "", buffer);
  }
}

// ---- Values ----

void check_promises(Expander *x, const Attr *predicates) {
  if (!predicates || !wants(x, CHECK_VALUE)) return;
  EACH_ATTR (predicate, predicates->items) {
    Text text = {.arena = &x->arena};
    print_attr(x->frame->def, predicate, &text);
    text_put(&text, " is false");
    Value shown[2];
    uint32_t count = 0;
    EACH_ATTR (item, predicate->items) {
      const Bundle *term = item->kind == ATTR_VALUE ? bundle_of(x, item->value) : NULL;
      if (!term || count == 2 || part_type(x, term->parts[0]) > TYPE_I32) continue;
      text_put(&text, count ? " and " : " for ");
      print_attr(x->frame->def, item, &text);
      text_format(&text, " = {%u}", count);
      shown[count++] = resize_integer(x, term->parts[0], TYPE_I32, term->type != TYPE_I1);
    }
    build_check(&x->b, CHECK_VALUE, test_predicate(x, predicate), (Values){shown, count}, NULL,
                "%s", text_string(&text));
  }
}

// ---- Operations ----

static void check_below(Expander *x, Value part, int64_t limit, const char *noun) {
  Value wide = resize_integer(x, part, TYPE_I64, false);
  Value holds = build_cmpi(&x->b, CMP_ULT, wide, build_constant(&x->b, TYPE_I64, limit));
  build_check(&x->b, CHECK_OPERATION, holds, VALUES(resize_integer(x, part, TYPE_I32, true)), NULL,
              "the %s {0} is not from 0 to %d", noun, (int)limit - 1);
}

static void check_conversion(Expander *x, Value real, uint32_t bits, bool is_signed) {
  Builder *b = &x->b;
  double half = (double)(UINT64_C(1) << (bits - 1));
  Value whole = build_unary(b, OP_TRUNCF, resize_float(x, real, TYPE_F64));
  Value above = build_cmpf(b, FCMP_OGE, whole, build_float(b, TYPE_F64, is_signed ? -half : 0));
  Value below =
      build_cmpf(b, FCMP_OLT, whole, build_float(b, TYPE_F64, is_signed ? half : 2 * half));
  build_check(b, CHECK_OPERATION, build_binary(b, OP_ANDI, above, below), NO_VALUES, NULL,
              "the float is NaN or out of range for %s %u bits", is_signed ? "signed" : "unsigned",
              bits);
}

static void check_lane(Expander *x, const Step *s, uint32_t lane) {
  Op op = s->inst->op;
  uint32_t bits = type_bits(lane_type(x, s->out[0]));
  switch (op) {
    case OP_INDEX_SHLI:
    case OP_INDEX_SHRSI:
      // These two are exact on a value that is held in 64 bits.
      if (match_op(x->b.def, s->in[1]->parts[0], OP_CONSTANT)) bits = 64;
      // fall through
    case OP_INDEX_SHRUI:
    case OP_SHLI:
    case OP_SHRSI:
    case OP_SHRUI: check_below(x, s->in[1]->parts[lane], bits, "shift count"); break;
    case OP_FPTOSI:
    case OP_FPTOUI: check_conversion(x, s->in[0]->parts[lane], bits, op == OP_FPTOSI); break;
    case OP_VECTOR_TABLE_LOOKUP:
      check_below(x, s->in[1]->parts[lane], s->in[0]->count, "lane");
      break;
    case OP_INDEX_DIV:
    case OP_INDEX_REM:
    case OP_INDEX_DIVREM: {
      Value left = wide_part(x, s->in[0]);
      Value signs = build_binary(&x->b, OP_ORI, left, wide_part(x, s->in[1]));
      build_check(&x->b, CHECK_OPERATION,
                  build_cmpi(&x->b, CMP_SGE, signs, build_zero(&x->b, TYPE_I64)), NO_VALUES, NULL,
                  "an operand of an index division is negative");
      break;
    }
    default: break;
  }
}

void check_operation(Expander *x, const Step *s) {
  const Inst *inst = s->inst;
  if (!wants(x, CHECK_OPERATION) || !inst->result_count || inst->flags & FLAG_SATURATE) return;
  for (uint32_t lane = 0; lane < s->out[0]->count; lane++) check_lane(x, s, lane);
  if (inst->op != OP_VECTOR_EXTRACT && inst->op != OP_VECTOR_INSERT) return;
  uint32_t first = inst->op == OP_VECTOR_EXTRACT ? 1 : 2;
  const Dim *dims = info_of(x, s->in[first - 1])->dims;
  for (uint32_t i = first; i < inst->operand_count; i++)
    check_below(x, s->in[i]->parts[0], dims[i - first].extent, "lane");
}

void check_unreachable(Expander *x) {
  if (!wants(x, CHECK_OPERATION)) return;
  build_check(&x->b, CHECK_OPERATION, build_bool(&x->b, false), NO_VALUES, NULL,
              "func.unreachable is reached");
}

// ---- Races ----

// The race check takes every core atomic for relaxed, and learns of an ordering from a fence.
void mark_ordering(Expander *x, const Inst *inst, const char *weaker) {
  const char *ordering = attr_text(inst->attrs, "ordering");
  if (!ordering) ordering = attr_text(inst->attrs, "success_ordering");
  if (!wants(x, CHECK_RACE) || !op_has(inst->op, ATOMIC) || !ordering) return;
  if (strcmp(ordering, "relaxed") != 0 && strcmp(ordering, weaker) != 0)
    build(&x->b, LIKE(OP_FENCE), TYPE_NONE, NO_VALUES);
}
