// check.c: building a check, and what its report needs to know of the source.
#include <string.h>

#include "sanitize/sanitize.h"

// Longer lines are not quoted.
enum { MAX_QUOTED_LINE = 400 };

static const char *quote_line(Module *module, Location place) {
  const char *line = place.file->text + place.file->lines.at[place.line - 1];
  int length = 0;
  while (length <= MAX_QUOTED_LINE && !strchr("\r\n", line[length])) length++;
  return format_name(module, "%.*s", length > MAX_QUOTED_LINE ? 0 : length, line);
}

Attr *describe_site(Module *module, Span span) {
  Location place = locate(&module->log, span.start);
  if (!place.file) return NULL;
  Attr *attrs = attr_new_int(module, "column", place.column);
  attr_append_string(module, &attrs, "file", place.file->name);
  attr_append_int(module, &attrs, "line", place.line);
  attr_append_string(module, &attrs, "text", quote_line(module, place));
  return attrs;
}

const char *buffer_label(const Def *def, Value buffer) {
  Name name = def->values.at[buffer].name;
  return name ? name : "buffer";
}

uint64_t check_identity(const Inst *inst) {
  uint64_t key = 0;
  EACH_ATTR (attr, inst->attrs) {
    key =
        hash_word(key, attr->text ? hash_bytes(attr->text, attr->length) : (uint64_t)attr->integer);
  }
  return key;
}

const char *check_code(Check kind) {
  return kind == CHECK_ACCESS  ? "SANITIZER/ACCESS"
         : kind == CHECK_VALUE ? "SANITIZER/VALUE"
                               : "SANITIZER/OPERATION";
}

void build_check(Builder *b, Check kind, Value holds, Values shown, const char *buffer,
                 const char *format, ...) {
  if (facts_of(b->def, holds).min) return;
  va_list arguments;
  va_start(arguments, format);
  const char *message = vformat_string(&b->scratch, format, arguments);
  va_end(arguments);
  Attr *attrs = attr_new_string(b->module, "message", message);
  attrs->next = describe_site(b->module, b->span);
  if (buffer) attr_append_string(b->module, &attrs, "buffer", buffer);
  Value operands[3] = {holds};
  for (uint32_t i = 0; i < 2; i++)
    operands[1 + i] = i < shown.count ? shown.at[i] : build_i32(b, 0);
  build(b, LIKE(OP_CHECK, .kind = kind, .attrs = attrs), TYPE_NONE, (Values){operands, 3});
}

void check_index(Builder *b, const char *array, Value index, Value extent) {
  build_check(b, CHECK_ACCESS, build_cmpi(b, CMP_ULT, index, extent), VALUES(index, extent), array,
              "index {0} is outside '%s', whose extent is {1}", array ? array : "array");
}

void build_barrier_of(Builder *b, const Profile *profile, Scope scope, Space space) {
  int64_t meant = profile->checks & CHECK_RACE ? space : 0;
  build(b, LIKE(OP_BARRIER, .kind = scope, .immediate = meant), TYPE_NONE, NO_VALUES);
}
