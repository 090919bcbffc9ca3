// header.c: the C header of llvm:host, which packs typed arguments into slots.
//
// Users' names stand only behind a prefix, and their texts only in string literals.
#include <string.h>

#include "gpu/gpu.h"
#include "ir/entry.h"
#include "llvm/llvm.h"

// In these forms `$n` is the end of the entry's symbols, and `$d` a number. `@X..@` is written for
// each item of the list X, whose `$t`, `$f` and `$m` are its type, its name and its member of a
// slot, and where `$,` is a comma between items. The lists are
//   P  parameters   A  arguments   S  scalars among them   W  the workload   L  buffers' lengths
//   R  results      V  `void`      G  the grid's function
//   B, F, C  predicates, assertions and checks, with their place as `$t` and their text as `$f`.
static const char OPENING[] =
    "#ifndef loom_has$n\n#define loom_has$n\n"
    "#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n\n"
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
    "#ifndef LOOM_HOST_1\n#define LOOM_HOST_1\n"
    "typedef union {\n"
    "  int64_t i64;\n  int32_t i32;\n  float f32;\n  double f64;\n  const void *buffer;\n"
    "} loom_slot_t;\n\n"
    "typedef struct {\n  int32_t words[8], count;\n} loom_finding_t;\n\n"
    "static inline int loom_print(FILE *file, const loom_finding_t *findings, const char *text) {\n"
    "  for (; findings->count && *text; text++) {\n"
    "    if (text[0] == '{' && (text[1] | 7) == '7' && text[2] == '}') {\n"
    "      fprintf(file, \"%d\", findings->words[text[1] & 7]);\n"
    "      text += 2;\n"
    "    } else {\n"
    "      fprintf(file, text[1] ? \"%c\" : \"%c\\n\", text[0]);\n"
    "    }\n"
    "  }\n"
    "  return findings->count != 0;\n"
    "}\n"
    "#endif\n\n";

static const char REPORT[] =
    "\nenum { loom_checks$n = $d };\n"
    "\nstatic inline int loom_report$n(FILE *file, const loom_finding_t *findings) {\n"
    "  int count = 0;\n"
    "@C  if (findings->count) fputs($t, file);\n  count += loom_print(file, findings++, $f);\n@"
    "  return count;\n"
    "}\n";

static const char START[] =
    "\nstatic inline const char *loom_part$n(uint32_t part, uint32_t parts@P,\n    $t$f@) {\n"
    "  loom_slot_t slots[$d] = {{0}}, *next = slots;\n"
    "  if (part >= parts) return \"part must be below parts\";\n"
    "@L  if ($f > INT32_MAX) return \"$f is 2 GiB or more\";\n@";

static const char WHERE[] =
    "@S  next++->$m = $f;\n@"
    "  loom_where$n(slots);\n"
    "@B  if (!--next->i32) return $t$f;\n@"
    "  next = slots;\n";

static const char GRID[] =
    "  next = slots + 5;\n"
    "@W  next++->$m = $f;\n@"
    "  loom_@G$f@$n(slots + 5);\n"
    "  uint64_t total = 1;\n"
    "  for (int i = 0; i < 3; i++) {\n"
    "    slots[2 + i] = next[i];\n"
    "    total *= (uint32_t)next[i].i32;\n"
    "    if (next[i].i32 < 0 || total >> 32) return \"the grid is negative or too large\";\n"
    "  }\n"
    "  slots[0].i64 = total * part / parts;\n"
    "  slots[1].i64 = total * (part + 1) / parts - slots[0].i64;\n"
    "  next = slots + 5;\n";

static const char RUN[] =
    "@A  next++->$m = $f;\n@"
    "  int32_t status = loom_entry$n(slots);\n"
    "  if (status < 0) return \"out of memory\";\n"
    "@F  if (!--status) return $t$f;\n@"
    "@R  *$f = next++->$m;\n@"
    "  (void)next;\n"
    "  return NULL;\n"
    "}\n"
    "\nstatic inline const char *loom_run$n(@P$,\n    $t$f@@V$f@) {\n"
    "  return loom_part$n(0, 1@P, $f@);\n"
    "}\n";

typedef struct Item {
  const char *lists, *name, *type, *member;
} Item;

typedef struct Writer {
  Module *module;
  Text *out;
  const Def *def;
  LIST(Item) items;
  const Item *item;
  const char *comma;
} Writer;

// Up to the end of the form, or of the item's part of it.
static void put(Writer *w, const char *form, uint32_t number) {
  for (const char *at = form; *at && !(w->item && *at == '@'); at++) {
    if (*at == '@') {
      w->comma = "";
      for (w->item = w->items.at; w->item < w->items.at + w->items.count; w->item++) {
        if (!strchr(w->item->lists, at[1])) continue;
        put(w, at + 2, 0);
        w->comma = ",";
      }
      w->item = NULL;
      at = strchr(at + 1, '@');
    } else if (*at != '$') {
      text_byte(w->out, *at);
    } else if (*++at == 'd') {
      text_format(w->out, "%u", number);
    } else {
      text_put(w->out, *at == 'n'   ? strchr(llvm_symbol(w->def) + strlen("loom_"), '_')
                       : *at == 'f' ? w->item->name
                       : *at == 't' ? w->item->type
                       : *at == 'm' ? w->item->member
                                    : w->comma);
    }
  }
}

static void add(Writer *w, const char *lists, const char *name, const char *type,
                const char *member) {
  list_push(w->out->arena, w->items, (Item){lists, name, type, member});
}

// Escapes all that could end a literal, and `?` for the sake of trigraphs.
static Name literal(Writer *w, const char *at) {
  Text text = {.arena = w->out->arena};
  for (; *at; at++) {
    bool is_plain = *at >= ' ' && *at < 0x7F && !strchr("\"\\?", *at);
    text_format(&text, is_plain ? "%c" : "\\x%02X\"\"", (uint8_t)*at);
  }
  return format_name(w->module, "\"%s\"", text_string(&text));
}

// The place stays apart from the message, since a file's name may look like a `{0}` to fill in.
static bool add_texts(Writer *w, const char *key, const char *list) {
  const Attr *items = attr_items(w->def->root->attrs, key);
  EACH_ATTR (item, items) {
    const char *place = item->text ? "the arguments break a predicate"
                                   : attr_text_or_blank(item->items, "location");
    const char *text = item->text ? item->text : attr_text_or_blank(item->items, "message");
    add(w, list, literal(w, text), literal(w, suffixed_name(w->module, place, ": ")), NULL);
  }
  return items != NULL;
}

// Floats that C lacks are their bits.
static const struct CType {
  char start[4], type[13], member[7];
} C_TYPES[] = {
    {"bu", "const void *", "buffer"}, {"i16", "int16_t ", "i32"}, {"i1", "bool ", "i32"},
    {"i8", "int8_t ", "i32"},         {"i6", "int64_t ", "i64"},  {"f1", "uint16_t ", "i32"},
    {"bf", "uint16_t ", "i32"},       {"f8", "uint8_t ", "i32"},  {"f3", "float ", "f32"},
    {"f6", "double ", "f64"},         {"", "int32_t ", "i32"},
};

// A size of the workload with the name and the type of an argument is that argument.
static void add_parameter(Writer *w, const char *lists, Name name, const char *type,
                          const char *member) {
  for (Item *item = w->items.at; item < w->items.at + w->items.count && *item->lists == 'W';
       item++) {
    if (item->member == member && !strcmp(item->name + strlen("dim"), name + strlen("arg")))
      *item = (Item){"W", name, type, member};
  }
  add(w, lists, name, type, member);
}

// A lane has its number before its name, and what has no name has its position instead.
static void add_values(Writer *w, const char *key, const char *role, const char *list) {
  const ArrayUse *uses = find_array_uses(w->def, w->out->arena);
  const Block *body = body_of(w->def);
  uint32_t position = 0;
  EACH_ATTR (item, attr_items(w->def->root->attrs, key)) {
    const char *given = attr_text_or_blank(item->items, "name");
    uint16_t lanes = (uint16_t)attr_int(item->items, "lanes", 1);
    const struct CType *c = C_TYPES;
    while (strncmp(c->start, attr_text_or_blank(item->items, "type"), strlen(c->start)) != 0) c++;
    for (uint32_t lane = 0; lane < lanes; lane++, position++) {
      Name end = format_name(w->module, "%u", *given ? lane : position);
      if (*given)
        end = format_name(w->module, "%s_%s", lanes > 1 ? end : "", llvm_name(w->module, given));
      const char *type = *list == 'R' ? suffixed_name(w->module, c->type, "*") : c->type;
      bool is_buffer = c == C_TYPES;
      if (is_buffer && *list == 'A' && uses[body->params[position]].is_written) type = "void *";
      add_parameter(w, suffixed_name(w->module, list, is_buffer || *list != 'A' ? "P" : "PS"),
                    suffixed_name(w->module, role, end), type, c->member);
      if (!is_buffer) continue;
      add_parameter(w, suffixed_name(w->module, list, "PL"), suffixed_name(w->module, "bytes", end),
                    "size_t ", "i64");
    }
  }
}

// Where the workload has buffers, a plain function reads the counts from them. It gets no log.
static void add_grid(Writer *w) {
  const Def *counts = module_find(w->module, suffixed_name(w->module, w->def->name, ".counts"));
  bool has_counts = counts && !def_is_entry(counts);
  add(w, "G", has_counts ? "counts" : "grid", NULL, NULL);
  for (int i = 0; i < 2 && has_counts && attr_items(counts->root->attrs, "checks"); i++)
    add(w, "W", "0", NULL, "i64");
}

static void put_entry(Writer *w) {
  w->items.count = 0;
  add_values(w, "workload", "dim", "W");
  add_values(w, "arguments", "arg", "A");
  add_values(w, "results", "result", "R");
  if (add_texts(w, "checks", "C")) {
    add(w, "AP", "findings", "loom_finding_t *", "buffer");
    add(w, "A", "INT32_MAX", NULL, "i64");
    put(w, REPORT, attr_count(attr_items(w->def->root->attrs, "checks")));
  }
  if (!w->items.count) add(w, "V", "void", NULL, NULL);
  add_grid(w);
  put(w, START, w->items.count + KERNEL_SLOTS + 3);
  if (add_texts(w, "where", "B")) put(w, WHERE, 0);
  if (def_is_kernel(w->def)) put(w, GRID, 0);
  add_texts(w, "assertions", "F");
  put(w, RUN, 0);
}

void llvm_write_header(Module *module, Text *out) {
  Writer w = {.module = module, .out = out, .def = module->defs.at[0]};
  put(&w, OPENING, 0);
  for (uint32_t i = 0; i < module->defs.count; i++)
    text_format(out, "int32_t %s(loom_slot_t *slots);\n", llvm_symbol(module->defs.at[i]));
  for (uint32_t i = 0; i < module->defs.count; i++) {
    w.def = module->defs.at[i];
    if (def_is_entry(w.def)) put_entry(&w);
  }
  text_put(out, "\n#ifdef __cplusplus\n}\n#endif\n#endif\n");
}
