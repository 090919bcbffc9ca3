// header.c: the C header of llvm:host, which packs typed arguments into slots.
//
// Users' names stand only behind a prefix, and their texts only in string literals.
#include <string.h>

#include "api/pipeline.h"
#include "llvm/llvm.h"

static const char OPENING[] =
    "// Made by loomc. loom_run_NAME runs an entry, and gives NULL or why it failed. Threads may "
    "each\n"
    "// run one of `parts` shares of a kernel with loom_part_NAME.\n"
    "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n\n"
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
    "#ifndef LOOM_HOST_1\n#define LOOM_HOST_1\n"
    "typedef union loom_slot_t {\n"
    "  int64_t i64;\n  int32_t i32;\n  float f32;\n  double f64;\n  const void *buffer;\n"
    "} loom_slot_t;\n\n"
    "typedef struct loom_finding_t {\n"
    "  int32_t words[8], count;\n"
    "} loom_finding_t;\n\n"
    "static inline int loom_print(FILE *file, const loom_finding_t *found, const char *text) {\n"
    "  for (; found->count && *text; text++) {\n"
    "    if (text[0] == '{' && (text[1] | 7) == '7' && text[2] == '}') {\n"
    "      fprintf(file, \"%d\", found->words[text[1] & 7]);\n"
    "      text += 2;\n"
    "    } else {\n"
    "      fputc(*text, file);\n"
    "    }\n"
    "  }\n"
    "  return found->count && fputc('\\n', file);\n"
    "}\n\n"
    "static inline const char *loom_share(loom_slot_t *slots, const loom_slot_t *grid,\n"
    "                                     uint32_t part, uint32_t parts) {\n"
    "  int64_t total = 1;\n"
    "  if (part >= parts) return \"part must be below parts\";\n"
    "  for (int axis = 0; axis < 3; axis++) {\n"
    "    int32_t count = slots[2 + axis].i32 = grid[axis].i32;\n"
    "    if (count < 0 || (count && total > INT64_MAX / count))\n"
    "      return \"the grid is negative or too large\";\n"
    "    total *= count;\n"
    "  }\n"
    "  slots[0].i64 = total / parts * part + (part < total % parts ? part : total % parts);\n"
    "  slots[1].i64 = total / parts + (part < total % parts);\n"
    "  return NULL;\n"
    "}\n"
    "#endif\n";

// One parameter of the C function: a scalar, one lane of a vector, or a buffer.
typedef struct Field {
  const char *name, *type, *member;
  const char *length;  // the name of a buffer's second parameter
} Field;

typedef LIST(Field) Fields;

typedef struct Writer {
  Arena arena;
  Text *out;
  const Def *def;
  const char *name;  // the entry's, as it ends each symbol
  Fields arguments, workload, results;
  Text signature, call;
} Writer;

static bool is_counts(const Def *def) { return attr_int(def->root->attrs, "is_counts", 0) != 0; }

// Escapes all that could end the literal, and `?` for the sake of trigraphs.
static void put_literal(Text *out, const char *first, const char *second) {
  text_byte(out, '"');
  for (const char *at = first; at; at = at == first ? second : NULL) {
    for (const uint8_t *byte = (const uint8_t *)at; *byte; byte++) {
      bool is_plain = *byte >= ' ' && *byte < 0x7F && !strchr("\"\\?", *byte);
      text_format(out, is_plain ? "%c" : "\\%u%u%u", is_plain ? *byte : *byte >> 6, *byte >> 3 & 7,
                  *byte & 7);
    }
    if (at == first) text_put(out, ": ");
  }
  text_byte(out, '"');
}

// A lane has its number before its name, and what has no name has its position instead.
static const char *name_field(Writer *w, const char *role, const Attr *item, uint32_t lane,
                              uint32_t position) {
  Text name = {.arena = &w->arena};
  const char *given = attr_text(item->items, "name");
  bool is_named = given && *given;
  text_format(&name, !is_named || attr_find(item->items, "lanes") ? "%s%u" : "%s", role,
              is_named ? lane : position);
  if (is_named) llvm_put_name(&name, "_", given);
  return text_string(&name);
}

// Floats that C lacks are their bits.
static Field field_of(const char *type) {
  static const struct {
    char start[4], type[13], member[7];
  } TYPES[] = {
      {"i16", "int16_t ", "i32"},       {"i1", "int ", "i32"},      {"i8", "int8_t ", "i32"},
      {"i6", "int64_t ", "i64"},        {"f1", "uint16_t ", "i32"}, {"bf", "uint16_t ", "i32"},
      {"f8", "uint8_t ", "i32"},        {"f3", "float ", "f32"},    {"f6", "double ", "f64"},
      {"bu", "const void *", "buffer"}, {"", "int32_t ", "i32"},
  };
  size_t row = 0;
  while (strncmp(TYPES[row].start, type, strlen(TYPES[row].start)) != 0) row++;
  return (Field){.type = TYPES[row].type, .member = TYPES[row].member};
}

static Fields read_fields(Writer *w, const char *key, const char *role) {
  Fields fields = {0};
  EACH_ATTR (item, llvm_items(w->def, key)) {
    for (uint32_t lane = 0; lane < attr_int(item->items, "lanes", 1); lane++) {
      Field field = field_of(attr_text(item->items, "type"));
      field.name = name_field(w, role, item, lane, fields.count);
      if (*field.member == 'b') field.length = name_field(w, "bytes", item, lane, fields.count);
      list_push(&w->arena, fields, field);
    }
  }
  return fields;
}

static bool writes(const Block *block, Value buffer) {
  EACH_INST (inst, block) {
    if (op_has(inst->op, WRITES) && inst->operands[0] == buffer) return true;
    for (uint32_t i = 0; i < inst->region_count; i++) {
      if (writes(inst->regions[i], buffer)) return true;
    }
  }
  return block->next && writes(block->next, buffer);
}

static void add_parameter(Writer *w, const char *type, const char *star, const char *name) {
  const char *comma = w->call.count ? ", " : "";
  text_format(&w->signature, "%s\n    %s%s%s", w->call.count ? "," : "", type, star, name);
  text_format(&w->call, "%s%s", comma, name);
}

// A size of the workload that is named like an argument is that argument.
static void list_parameters(Writer *w) {
  for (Field *size = w->workload.at; size < w->workload.at + w->workload.count; size++) {
    bool is_argument = false;
    for (uint32_t i = 0; i < w->arguments.count; i++) {
      is_argument |= strcmp(size->name, w->arguments.at[i].name) == 0;
    }
    if (is_argument) continue;
    add_parameter(w, size->type, "", size->name);
    if (size->length) add_parameter(w, "size_t ", "", size->length);
  }
  for (uint32_t i = 0; i < w->arguments.count; i++) {
    const Field *field = &w->arguments.at[i];
    bool is_written = field->length && writes(body_of(w->def), body_of(w->def)->params[i]);
    add_parameter(w, is_written ? "void *" : field->type, "", field->name);
    if (field->length) add_parameter(w, "size_t ", "", field->length);
  }
  for (uint32_t i = 0; i < w->results.count; i++) {
    add_parameter(w, w->results.at[i].type, "*", w->results.at[i].name);
  }
  if (!llvm_items(w->def, "checks")) return;
  add_parameter(w, "loom_finding_t ", "*", "findings");
}

// Gives the next slot.
static uint32_t put_fields(Writer *w, const char *array, uint32_t slot, const Fields *fields,
                           bool with_buffers) {
  for (const Field *field = fields->at; field < fields->at + fields->count; field++) {
    if (field->length && !with_buffers) continue;
    text_format(w->out, "  %s[%u].%s = %s%s;\n", array, slot++, field->member,
                strcmp(field->type, "int ") ? "" : "!!", field->name);
    if (!field->length) continue;
    text_format(w->out,
                "  if (%s > INT32_MAX) return \"%s is 2 GiB or more\";\n"
                "  %s[%u].i64 = (int64_t)%s;\n",
                field->length, field->length, array, slot++, field->length);
  }
  return slot;
}

// Each case returns the text of an item.
static void put_cases(Writer *w, const char *key) {
  uint32_t number = 0;
  EACH_ATTR (item, llvm_items(w->def, key)) {
    text_format(w->out, "    case %u: return ", ++number);
    if (item->items) {
      put_literal(w->out, attr_text(item->items, "location"), attr_text(item->items, "message"));
    } else {
      put_literal(w->out, "the arguments break a predicate", item->text);
    }
    text_put(w->out, ";\n");
  }
  text_put(w->out, "  }\n");
}

// Where the workload has buffers, a plain function reads the counts from them. It gets no log.
static void put_grid(Writer *w) {
  const Def *counts =
      module_find(w->def->module, suffixed_name(w->def->module, w->def->name, ".counts"));
  if (counts && !is_counts(counts)) counts = NULL;
  text_format(w->out, "  loom_slot_t grid[%u] = {{0}};\n", 2 * w->workload.count + 5);
  uint32_t slot = put_fields(w, "grid", 0, &w->workload, true);
  text_format(w->out,
              "  loom_%s%s(grid);\n"
              "  const char *problem = loom_share(slots, grid + %u, part, parts);\n"
              "  if (problem) return problem;\n",
              counts ? "counts" : "grid", w->name,
              counts && llvm_items(counts, "checks") ? slot + 2 : slot);
}

static void put_body(Writer *w, uint32_t checks) {
  Text *out = w->out;
  bool is_kernel = def_is_kernel(w->def);
  uint32_t room = KERNEL_SLOTS + 2 * (w->arguments.count + 1) + w->results.count;
  text_format(out, ") {\n  loom_slot_t slots[%u];\n", room);
  if (llvm_items(w->def, "where")) {
    uint32_t slot = put_fields(w, "slots", 0, &w->arguments, false);
    text_format(out, "  loom_where%s(slots);\n  switch (slots[%u].i32) {\n", w->name, slot);
    put_cases(w, "where");
  }
  if (is_kernel) put_grid(w);
  uint32_t slot = put_fields(w, "slots", is_kernel ? KERNEL_SLOTS : 0, &w->arguments, true);
  if (checks) {
    text_format(out, "  slots[%u].buffer = findings;\n  slots[%u].i64 = %u * sizeof *findings;\n",
                slot, slot + 1, checks);
    slot += 2;
  }
  text_format(out, "  switch (loom_entry%s(slots)) {\n    case -1: return \"out of memory\";\n",
              w->name);
  put_cases(w, "assertions");
  for (const Field *field = w->results.at; field < w->results.at + w->results.count; field++) {
    text_format(out, "  *%s = (%.*s)slots[%u].%s;\n", field->name, (int)strlen(field->type) - 1,
                field->type, slot++, field->member);
  }
  text_put(out, "  return NULL;\n}\n");
}

static void put_report(Writer *w, uint32_t checks) {
  text_format(w->out,
              "\nenum { loom_checks%s = %u };\n\n"
              "static inline int loom_report%s(FILE *file, const loom_finding_t *findings) {\n"
              "  int count = 0;\n",
              w->name, checks, w->name);
  EACH_ATTR (check, llvm_items(w->def, "checks")) {
    text_put(w->out, "  count += loom_print(file, findings++, ");
    put_literal(w->out, attr_text(check->items, "location"), attr_text(check->items, "message"));
    text_put(w->out, ");\n");
  }
  text_put(w->out, "  return count;\n}\n");
}

static void put_entry(Writer *w) {
  Text *out = w->out;
  uint32_t checks = attr_count(llvm_items(w->def, "checks"));
  w->name = llvm_symbol(&w->arena, w->def) + strlen("loom_entry");
  w->arguments = read_fields(w, "arguments", "arg");
  w->workload = read_fields(w, "workload", "arg");
  w->results = read_fields(w, "results", "result");
  w->signature = w->call = (Text){.arena = &w->arena};
  list_parameters(w);
  const char *signature = w->call.count ? text_string(&w->signature) : "void";
  if (def_is_kernel(w->def)) {
    const char *comma = w->call.count ? "," : "";
    text_format(out,
                "\nstatic inline const char *loom_part%s(\n    uint32_t part, uint32_t parts%s%s",
                w->name, comma, text_string(&w->signature));
    put_body(w, checks);
    text_format(
        out, "\nstatic inline const char *loom_run%s(%s) {\n  return loom_part%s(0, 1%s%s%s);\n}\n",
        w->name, signature, w->name, comma, *comma ? " " : "", text_string(&w->call));
  } else {
    text_format(out, "\nstatic inline const char *loom_run%s(%s", w->name, signature);
    put_body(w, checks);
  }
  if (checks) put_report(w, checks);
}

void llvm_write_header(const Module *module, Text *out) {
  Writer w = {.arena.heap = module->arena.heap, .out = out};
  const char *first = llvm_symbol(&w.arena, module->defs.at[0]);
  text_format(out, "#ifndef loom_has_%s\n#define loom_has_%s\n%s\n", first, first, OPENING);
  for (uint32_t i = 0; i < module->defs.count; i++) {
    text_format(out, "int32_t %s(loom_slot_t *slots);\n",
                llvm_symbol(&w.arena, module->defs.at[i]));
  }
  for (uint32_t i = 0; i < module->defs.count; i++) {
    w.def = module->defs.at[i];
    if (!def_is_launcher(w.def) && !is_counts(w.def)) put_entry(&w);
  }
  text_put(out, "\n#ifdef __cplusplus\n}\n#endif\n#endif\n");
  arena_release(&w.arena);
}
