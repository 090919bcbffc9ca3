// parse_check.c: the rules that concern how an op is written, which the verifier can no longer see.
#include <inttypes.h>
#include <math.h>

#include "ir/eval.h"
#include "loom/parser.h"

static void explain_literal(const Attr *number, Type type, Text *out) {
  if (type_is_float(type)) {
    text_put(out, "a float, such as 1.0");
  } else if (type == TYPE_I1) {
    text_put(out, "true, false, 0 or 1");
  } else if (number->kind != ATTR_INT) {
    text_put(out, "an integer");
  } else if (type == TYPE_OFFSET) {
    text_put(out, "a number that is not negative");
  } else {
    int64_t max = (int64_t)(bits_unsigned(type, -1) >> 1);
    text_format(out, "%" PRId64 " to %" PRId64, -max - 1, max);
    if (number->integer > 0 && number->integer / 2 <= max) {
      text_format(out, "; these bits are written %" PRId64, bits_wrap(type, number->integer));
    }
  }
}

static int64_t check_literal(Parser *p, const Attr *number, Type type) {
  int64_t bits = 0;
  if (number_bits(number, type, &bits)) return bits;
  Text wanted = {.arena = &p->scratch};
  explain_literal(number, type, &wanted);
  complain(p, number->span, "TYPE/LITERAL", "a literal of type %s is %s", type_name(type),
           text_string(&wanted));
  return 0;
}

static int64_t check_nan(Parser *p, const Attr *number, Type type) {
  int64_t bits = number->integer;
  if (!type_is_float(type) || bits_wrap(type, bits) != bits || !isnan(bits_to_double(type, bits))) {
    complain(p, number->span, "TYPE/LITERAL", "these are not the bits of a NaN of type %s",
             type_name(type));
  }
  return bits;
}

// Types that have no literals at all are the verifier's to refuse.
static void check_literals(Parser *p) {
  Draft *draft = p->draft;
  Type type = draft->results.count ? parsed_type(p, draft->results.at[0]) : TYPE_NONE;
  Type element = type_element(p->module, type);
  if (!type_is_scalar(element)) return;
  Form form = op_form(draft->inst.op);
  if (form == FORM_CONSTANT) {
    draft->inst.immediate =
        (draft->literal_is_bits ? check_nan : check_literal)(p, draft->literal, element);
  } else if (form == FORM_CONSTANT_LIST) {
    EACH_ATTR (item, draft->attrs.first->items) check_literal(p, item, element);
  } else if ((form == FORM_CONFIG_DEF || form == FORM_GLOBAL) && type == element) {
    const Attr *value = attr_find(draft->attrs.first, "value");
    if (value) check_literal(p, value, type);
  }
}

static Type leading_type(const Parser *p) {
  const ValueList *values = p->draft->operands.count ? &p->draft->operands : &p->draft->results;
  return values->count ? parsed_type(p, values->at[0]) : TYPE_NONE;
}

static void check_dialect(Parser *p, Type type) {
  const char *spelling = op_spelling(p->draft->inst.op);
  bool is_vector = type_info(p->module, type)->kind == TYPE_VECTOR;
  if (*spelling != '*' || is_vector == (p->draft->name.text.at[0] == 'v')) return;
  complain(p, span_of(p, p->draft->name.text), "TYPE/MISMATCH", "%.*s takes %s, not %s%s%s",
           SLICE_ARGUMENTS(p->draft->name.text), is_vector ? "scalars" : "vectors",
           type_text(p, type), is_vector ? "; use vector" : "", is_vector ? spelling + 1 : "");
}

static void check_exchange(Parser *p, Type type) {
  Slice word = p->draft->kind_word.text;
  bool is_float = type_is_float(type_element(p->module, type));
  if (p->in_core || !slice_is(word, is_float ? "xchgi" : "xchgf")) return;
  complain(p, span_of(p, word), "TYPE/MISMATCH", "%s is exchanged by %s", type_text(p, type),
           is_float ? "xchgf" : "xchgi");
}

void check_draft(Parser *p) {
  const Draft *draft = p->draft;
  if (draft->typed_results != draft->results.count) {
    complain(p, draft->inst.span, "SYNTAX/RESULT_COUNT",
             "%.*s gives %u result%s here, but %u %s named", SLICE_ARGUMENTS(draft->name.text),
             draft->typed_results, draft->typed_results == 1 ? "" : "s", draft->results.count,
             draft->results.count == 1 ? "is" : "are");
    return;
  }
  check_literals(p);
  Type type = leading_type(p);
  if (!type) return;
  check_dialect(p, type);
  check_exchange(p, type);
}
