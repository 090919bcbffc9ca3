// verify_report.c: the words of the verifier's messages.
#include <inttypes.h>

#include "loom/loom.h"
#include "loom/verifier.h"

const char *show_op(Verifier *v) {
  const char *spelling = op_spelling(v->inst->op);
  if (spelling[0] != '*') return spelling;
  return show(v, "%s%s", is_vector_op(v->def, v->inst) ? "vector" : "scalar", spelling + 1);
}

APART const char *show_type(Verifier *v, Type type) { return spell_type(v->scratch, v->def, type); }

const char *show_attr(Verifier *v, const Attr *attr) {
  return spell_attr(v->scratch, v->def, attr);
}

const char *show_value(Verifier *v, Value value) {
  return show_attr(v, &(Attr){.kind = ATTR_VALUE, .value = value});
}

bool reject(Verifier *v, const char *code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = vformat_string(v->scratch, format, arguments);
  va_end(arguments);
  report_error(&v->module->log, v->inst->span, code, "%s %s", show_op(v), text);
  return false;
}

Span span_of_attr(const Verifier *v, const Attr *attr) {
  return attr->span.start ? attr->span : v->inst->span;
}

bool reject_attr(Verifier *v, const Attr *attr, const char *expected) {
  report_error(&v->module->log, span_of_attr(v, attr), "TYPE/ATTRIBUTE",
               "%s expects %s%s%s, found %s", show_op(v), attr->key ? attr->key : "",
               attr->key ? " to be " : "", expected, show_attr(v, attr));
  return false;
}

bool reject_count(Verifier *v, const char *noun, int64_t expected, int64_t found) {
  return reject(v, "TYPE/COUNT", "expects %" PRId64 " %s%s, found %" PRId64, expected, noun,
                expected == 1 ? "" : "s", found);
}
