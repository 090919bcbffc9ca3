// text.c: how values, types and symbols are spelled, and the lines that are made of them.
#include <string.h>

#include "base/unicode.h"
#include "ir/entry.h"
#include "ir/eval.h"
#include "ir/trace.h"
#include "llvm/emitter.h"
#include "loom/format.h"

// ---- Names ----

static bool is_alphanumeric(char c) { return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

bool llvm_is_identifier(const char *name) {
  const char *at = name;
  while (is_alphanumeric(*at) || *at == '_') at++;
  return !*at && at > name && !is_digit(*name);
}

// What is no identifier starts with a digit, and has all else than letters and digits escaped.
const char *llvm_name(Module *module, const char *name) {
  if (llvm_is_identifier(name)) return name;
  Text text = {.arena = &module->arena};
  text_byte(&text, '0');
  for (; *name; name++) text_format(&text, is_alphanumeric(*name) ? "%c" : "_%02X", (uint8_t)*name);
  return text_string(&text);
}

Name llvm_symbol(const Def *def) {
  const char *name = export_name(def);
  const char *role = "entry";
  size_t end = def_is_entry(def) ? 0 : strlen(name);
  while (end && name[end - 1] != '.') end--;
  if (end) {
    role = name + end;
    name = format_name(def->module, "%.*s", (int)end - 1, name);
  }
  return format_name(def->module, "loom_%s_%s", llvm_name(def->module, role),
                     llvm_name(def->module, name));
}

// ---- Types and values ----

uint32_t llvm_lanes(const LlvmEmitter *e, Value value) {
  return type_lanes(e->module, type_of(e->def, value));
}

Space llvm_space_of(const Def *def, Value buffer) {
  const Inst *allocation = inst_of(def, buffer);
  return allocation ? (Space)allocation->kind : SPACE_GLOBAL;
}

static const char *element_name(Type type) {
  if (type == TYPE_F16) return "half";
  if (type == TYPE_F32) return "float";
  return type == TYPE_F64 ? "double" : type_name(type);
}

// A float is written by its bits, which keeps those of a NaN.
static void put_bits(LlvmEmitter *e, Type element, uint32_t lanes, int64_t bits) {
  const char *name = element_name(element);
  if (lanes) text_format(e->out, "splat (%s ", name);
  if (type_is_float(element)) {
    text_format(e->out, "bitcast (i%u u0x%llX to %s)", type_bits(element), (unsigned long long)bits,
                name);
  } else {
    text_format(e->out, "%lld", (long long)bits);
  }
  if (lanes) text_byte(e->out, ')');
}

// The value that a field tells of.
static Value subject_of(const Inst *inst, char field, Value given) {
  if (strchr("vy", field)) return given;
  if (strchr("rtBK+-w", field) && inst->result_count) return inst->results[0];
  return inst->operands[field == 'w' ? 2 : is_digit(field) ? field - '0' : 0];
}

// A value's number keeps its name apart from all others, labels and temporaries included.
static void put_field_of(LlvmEmitter *e, char field, Value value) {
  Type element = type_element(e->module, type_of(e->def, value));
  uint32_t lanes = llvm_lanes(e, value);
  Name name = value_name(e->def, value);
  int64_t bits = field == '+' ? 1 : -1;
  if (field == 'B') bits = type_bits(element) - 1;
  if (field == 'K') bits = combiner_identity(OP_MAXSI, element);
  if (field == 'c') element = TYPE_I1;
  if (field == 'w' && e->inst->immediate) element = e->inst->immediate == 8 ? TYPE_I8 : TYPE_I16;
  if (field == 'm') {
    if (lanes) text_format(e->out, "v%u", lanes);
    text_put(e->out, type_name(element));
  } else if (strchr("tsycw", field)) {
    name = element == TYPE_BUFFER ? e->hooks->pointer_type(llvm_space_of(e->def, value))
                                  : element_name(element);
    if (lanes) text_format(e->out, "<%u x ", lanes);
    text_format(e->out, lanes ? "%s>" : "%s", name);
  } else if (strchr("BK+-", field) || match_constant(e->def, value, &bits)) {
    put_bits(e, element, lanes, bits);
  } else {
    text_format(e->out, "%%%.60s.%u", name && llvm_is_identifier(name) ? name : "v", value);
  }
}

// ---- Declarations ----

// Takes the values out of ` TYPE @name(TYPE value, ..)`. No constant has a comma.
static void declare(LlvmEmitter *e, const char *call) {
  const char *symbol = strchr(call, '@');
  const char *at = strchr(symbol, '(') + 1;
  Text line = {.arena = e->arena};
  text_append(&line, call, (size_t)(at - call));
  symbol = format_name(e->module, "%.*s", (int)(at - symbol), symbol);
  while (*at != ')') {
    text_append(&line, at, *at == '<' ? strcspn(at, ">") + 1 : strcspn(at, " "));
    if (!(at = strchr(at, ','))) break;
    text_put(&line, ", ");
    at += 2;
  }
  LlvmDeclaration made = {symbol, format_name(e->module, "declare%s)\n", text_string(&line))};
  for (uint32_t i = 0; i < e->declared.count; i++) {
    LlvmDeclaration known = e->declared.at[i];
    if (known.line == made.line) return;
    if (known.symbol == made.symbol) {
      report_error(&e->module->log, e->inst->span, "UNSUPPORTED/IMPORT",
                   "%.*s is imported with two different types", (int)strlen(symbol) - 1, symbol);
      return;
    }
    if (strcmp(made.symbol, known.symbol) > 0) continue;
    e->declared.at[i] = made;
    made = known;
  }
  list_push(e->arena, e->declared, made);
}

// ---- Lines ----

static void put_field(LlvmEmitter *e, char field, const char *word, uint32_t number) {
  if (field == 'd' || field == 'l') {
    text_format(e->out, "%llu", (unsigned long long)(field == 'd' ? number : e->lent_bytes));
  } else if (field == 'q' || field == 'o') {
    text_put(e->out, field == 'q' ? word : e->hooks->atomic_order);
  } else if (field == 'k') {
    Slice kind = kind_to_word(slice_of(word), e->inst->kind, false);
    text_append(e->out, kind.at, kind.count);
  } else {
    put_field_of(e, field, subject_of(e->inst, field, number));
  }
}

void llvm_put_with(LlvmEmitter *e, const char *form, const char *word, uint32_t number) {
  Text *out = e->out;
  for (const char *at = form; *at; at++) {
    if (out->count == 0 || out->at[out->count - 1] == '\n') {
      // A label has no blank in it.
      if (at[strcspn(at, " :")] != ':') text_put(out, "  ");
      trace_origin(e->module, out, e->inst->span);
    }
    if (!strncmp(at, "call ", 5)) e->call = out->count + 4;
    if (*at == '#') {
      put_field(e, 'd', NULL, e->serial);
    } else if (*at == '$') {
      put_field(e, *++at, word, number);
    } else {
      text_byte(out, *at);
    }
    if (*at == '\n' && e->call) {
      declare(e, text_string(out) + e->call);
      e->call = 0;
    }
  }
}

void llvm_put(LlvmEmitter *e, const char *form) { llvm_put_with(e, form, NULL, 0); }
