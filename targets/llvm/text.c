// text.c: how values, types and symbols are spelled, and the lines that are made of them.
#include <string.h>

#include "api/pipeline.h"
#include "ir/eval.h"
#include "ir/trace.h"
#include "llvm/emitter.h"

// ---- Names ----

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_alphanumeric(char c) { return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

bool llvm_is_identifier(const char *name) {
  const char *at = name;
  while (is_alphanumeric(*at) || *at == '_') at++;
  return !*at && at > name && !is_digit(*name);
}

// What is no identifier starts with a digit, and has all else than letters and digits escaped.
void llvm_put_name(Text *out, const char *prefix, const char *name) {
  bool is_plain = llvm_is_identifier(name);
  text_format(out, "%s%s", prefix, is_plain ? "" : "0");
  for (; *name; name++) {
    text_format(out, is_plain || is_alphanumeric(*name) ? "%c" : "_%02X", (uint8_t)*name);
  }
}

const char *llvm_symbol(Arena *arena, const Def *def) {
  const char *export = attr_text(def->root->attrs, "export");
  Text name = {.arena = arena};
  Text symbol = name;
  text_put(&name, export ? export : def->name);
  const char *role = "entry";
  if (def_is_launcher(def) || attr_int(def->root->attrs, "is_counts", 0)) {
    uint32_t end = (uint32_t)strlen(text_string(&name));
    while (end && name.at[end - 1] != '.') end--;
    if (end) role = name.at + end;
    if (end) name.count = end - 1;
  }
  llvm_put_name(&symbol, "loom_", role);
  llvm_put_name(&symbol, "_", text_string(&name));
  return text_string(&symbol);
}

// ---- Types and values ----

uint32_t llvm_lanes(const LlvmEmitter *e, Type type) {
  const TypeInfo *info = type_info(e->module, type);
  return info->rank ? (uint32_t)info->dims[0].extent : 0;
}

static const char *element_name(Type type) {
  if (type == TYPE_F16) return "half";
  if (type == TYPE_F32) return "float";
  return type == TYPE_F64 ? "double" : type_name(type);
}

const char *llvm_shaped(const LlvmEmitter *e, Value shape, Type element) {
  uint32_t lanes = llvm_lanes(e, type_of(e->def, shape));
  Text text = {.arena = e->arena};
  if (!lanes) return element_name(element);
  text_format(&text, "<%u x %s>", lanes, element_name(element));
  return text_string(&text);
}

Space llvm_space_of(const Def *def, Value buffer) {
  const Inst *allocation = inst_of(def, buffer);
  return allocation ? (Space)allocation->kind : SPACE_GLOBAL;
}

const char *llvm_type_of(const LlvmEmitter *e, Value value) {
  Type type = type_of(e->def, value);
  if (type != TYPE_BUFFER) return llvm_shaped(e, value, type_element(e->module, type));
  return e->hooks->pointer_type ? e->hooks->pointer_type(llvm_space_of(e->def, value)) : "ptr";
}

static void put_type_of(LlvmEmitter *e, Value value) { text_put(e->out, llvm_type_of(e, value)); }

// A float is written by its bits, which keeps those of a NaN.
static void put_bits(LlvmEmitter *e, Type type, int64_t bits) {
  Type element = type_element(e->module, type);
  if (type != element) {
    text_format(e->out, "splat (%s ", element_name(element));
  }
  if (type_is_float(element)) {
    text_format(e->out, "bitcast (i%u u0x%llX to %s)", type_bits(element), (unsigned long long)bits,
                element_name(element));
  } else {
    text_format(e->out, "%lld", (long long)bits);
  }
  if (type != element) text_byte(e->out, ')');
}

// The number keeps a name apart from all others, labels and temporaries included.
static void put_value(LlvmEmitter *e, Value value) {
  int64_t bits = 0;
  Name name = e->def->values.at[value].name;
  if (match_constant(e->def, value, &bits)) {
    put_bits(e, type_of(e->def, value), bits);
  } else {
    text_format(e->out, "%%%.60s.%u", name && llvm_is_identifier(name) ? name : "v", value);
  }
}

// ---- Declarations ----

// Takes the types out of `call TYPE @name(TYPE value, ..)`. No constant has a comma.
static void declare(LlvmEmitter *e, const char *call) {
  Text line = {.arena = e->arena};
  const char *at = strchr(strchr(call, '@'), '(');
  text_put(&line, "declare");
  text_append(&line, call, (size_t)(++at - call));
  for (int depth = 1; depth;) {
    size_t length = *at == '<' ? strcspn(at, ">") + 1 : strcspn(at, " )");
    text_append(&line, at, length);
    for (at += length; depth && (depth > 1 || *at != ','); at++)
      depth += (*at == '(') - (*at == ')');
    text_put(&line, depth ? ", " : ")\n");
    if (depth) at += 2;
  }
  const char *symbol = strchr(text_string(&line), '@');
  uint32_t position = 0;
  for (; position < e->declared.count; position++) {
    const char *known = e->declared.at[position];
    int order = strncmp(symbol, strchr(known, '@'), strcspn(symbol, "(") + 1);
    if (order == 0 && strcmp(line.at, known) != 0) {
      report_error(&e->module->log, e->inst->span, "UNSUPPORTED/IMPORT",
                   "%.*s is imported with two different types", (int)strcspn(symbol, "("), symbol);
    }
    if (order == 0) return;
    if (order < 0) break;
  }
  list_push(e->arena, e->declared, NULL);
  const char **place = e->declared.at + position;
  memmove(place + 1, place, (e->declared.count - 1 - position) * sizeof *place);
  *place = line.at;
}

// ---- Lines ----

// Of those that take no argument.
static void put_field(LlvmEmitter *e, char field) {
  const Inst *inst = e->inst;
  Value result = inst->result_count ? inst->results[0] : 0;
  Type type = type_of(e->def, result);
  Type element = type_element(e->module, type);
  Type first = inst->operand_count ? type_of(e->def, inst->operands[0]) : TYPE_NONE;
  switch (field) {
    case 'r': put_value(e, result); break;
    case 't': put_type_of(e, result); break;
    case 's': put_type_of(e, inst->operands[0]); break;
    case 'u': put_type_of(e, inst->operands[inst->operand_count - 1]); break;
    case 'c': text_put(e->out, llvm_shaped(e, inst->operands[0], TYPE_I1)); break;
    case 'B': put_bits(e, type, type_bits(element) - 1); break;
    case 'K': put_bits(e, type, combiner_identity(OP_MAXSI, element)); break;
    case 'm':
      if (llvm_lanes(e, first)) text_format(e->out, "v%u", llvm_lanes(e, first));
      text_put(e->out, type_name(type_element(e->module, first)));
      break;
    case '+':
    case '-': put_bits(e, type, field == '+' ? 1 : -1); break;
    default: put_value(e, inst->operands[field - '0']); break;
  }
}

void llvm_put(LlvmEmitter *e, const char *form, ...) {
  Text *out = e->out;
  uint32_t call = 0;
  va_list arguments;
  va_start(arguments, form);
  for (const char *at = form; *at; at++) {
    if (out->count == 0 || out->at[out->count - 1] == '\n') {
      size_t length = strcspn(at, "\n");
      bool is_flush =
          !length || at[length - 1] == ':' || strchr("@!}", *at) || !strncmp(at, "def", 3);
      if (!is_flush) text_put(out, "  ");
      trace_origin(e->module, out, e->inst->span);
    }
    if (!strncmp(at, "call ", 5)) call = out->count + 4;
    if (*at == '#') {
      text_format(out, "%u", e->serial);
    } else if (*at != '$') {
      text_byte(out, *at);
    } else if (*++at == 'd') {
      text_format(out, "%u", va_arg(arguments, uint32_t));
    } else if (*at == 'q') {
      text_put(out, va_arg(arguments, const char *));
    } else if (*at == 'v' || *at == 'y') {
      (*at == 'v' ? put_value : put_type_of)(e, va_arg(arguments, Value));
    } else {
      put_field(e, *at);
    }
    if (*at == '\n' && call) {
      declare(e, text_string(out) + call);
      call = 0;
    }
  }
  va_end(arguments);
}
