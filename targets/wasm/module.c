// module.c: the sections of a wasm module.
#include <string.h>

#include "ir/entry.h"
#include "legalize/legalize.h"
#include "wasm/emitter.h"
#include "wasm/wasm.h"

// What the WebAssembly JavaScript interface lets engines refuse.
enum { MAX_LOCALS = 50000, MAX_BODY_BYTES = 7654321, MAX_SIGNATURE = 1000 };

enum {
  SECTION_CUSTOM,
  SECTION_TYPE,
  SECTION_IMPORT,
  SECTION_FUNCTION,
  SECTION_EXPORT = 7,
  SECTION_CODE = 10
};
enum { FUNCTION_TYPE = 0x60, KIND_FUNCTION = 0, KIND_MEMORY = 2, FUNCTION_NAMES = 1 };
enum { LIMITS_SHARED = 3, MAX_PAGES = 65536 };

typedef struct Section {
  Text items;
  uint32_t count;
} Section;

// Function i has type i.
typedef struct Sections {
  Section types, imports, functions, exports, code, names;
} Sections;

static Text *add_item(Section *section) {
  section->count++;
  return &section->items;
}

static void put_sized(Text *out, const char *bytes, size_t count) {
  put_unsigned(out, (uint32_t)count);
  text_append(out, bytes, count);
}

static void put_name(Text *out, const char *name) { put_sized(out, name, strlen(name)); }

static void put_section(Text *out, int id, const Section *section) {
  if (!section->count) return;
  Text count = {.arena = section->items.arena};
  put_unsigned(&count, section->count);
  text_byte(out, id);
  put_unsigned(out, count.count + section->items.count);
  text_append(out, count.at, count.count);
  text_append(out, section->items.at, section->items.count);
}

static void put_types(Text *out, const Def *def, Values values) {
  put_unsigned(out, values.count);
  for (uint32_t i = 0; i < values.count; i++) {
    text_byte(out, type_code(scalar_type(type_of(def, values.at[i]))));
  }
}

// Of a function that takes i32s and gives nothing.
static void add_entry_type(Sections *s, uint32_t parameters) {
  Text *type = add_item(&s->types);
  text_byte(type, FUNCTION_TYPE);
  put_unsigned(type, parameters);
  for (uint32_t i = 0; i < parameters; i++) text_byte(type, type_code(WASM_I32));
  put_unsigned(type, 0);
}

static void check_limit(const Def *def, uint32_t count, uint32_t limit, const char *what) {
  if (count <= limit) return;
  report_error(&def->module->log, def->root->span, "LIMIT/WASM_FUNCTION",
               "@%s needs %u %s, and a WebAssembly function may have %u", def->name, count, what,
               limit);
}

// Follows the function's type. A function that is not exported is named after `def` and `suffix`.
static void add_function(Sections *s, const Def *def, Body *body, uint32_t parameters,
                         const char *suffix) {
  uint32_t index = s->functions.count;
  put_unsigned(add_item(&s->functions), index);

  Text code = {.arena = body->code.arena};
  check_limit(def, finish_body(body, parameters, &code), MAX_LOCALS, "locals");
  check_limit(def, code.count, MAX_BODY_BYTES, "bytes of code");
  put_sized(add_item(&s->code), code.at, code.count);

  Text name = {.arena = body->code.arena};
  text_put(&name, export_name(def));
  if (suffix) {
    text_put(&name, suffix);
  } else {
    put_sized(add_item(&s->exports), name.at, name.count);
    text_byte(&s->exports.items, KIND_FUNCTION);
    put_unsigned(&s->exports.items, index);
  }
  put_unsigned(add_item(&s->names), index);
  put_sized(&s->names.items, name.at, name.count);
}

static void add_entry(Sections *s, const Def *def, const Profile *profile, Arena *scratch) {
  bool is_kernel = def->root->op == OP_CORE_KERNEL;
  uint32_t parameters = is_kernel ? PARAM_COUNT : PARAM_X;
  Body body = {.code.arena = scratch};
  wasm_emit_function(def, profile, &body);
  add_entry_type(s, parameters);
  add_function(s, def, &body, parameters, is_kernel ? ".workgroup" : NULL);
  if (!is_kernel) return;
  Body dispatch = {.code.arena = scratch};
  wasm_emit_dispatch(s->functions.count - 1, &dispatch);
  add_entry_type(s, PARAM_COUNT + 1);
  add_function(s, def, &dispatch, PARAM_COUNT + 1, NULL);
}

// Lowers a copy, since the target that the entries are for may want the launch function too.
static void add_launch_function(Sections *s, const Def *given, const Profile *profile,
                                Arena *scratch) {
  Def *copy = lower_launch_function(given, profile);
  const Def *def = copy ? copy : given;
  const Block *block = body_of(def);
  check_limit(def, block->param_count, MAX_SIGNATURE, "parameters");
  Text *type = add_item(&s->types);
  text_byte(type, FUNCTION_TYPE);
  put_types(type, def, params_of(block));
  put_types(type, def, operands_of(block->last));
  Body body = {.code.arena = scratch};
  if (!def->module->log.error_count) wasm_emit_function(def, NULL, &body);
  add_function(s, def, &body, block->param_count, NULL);
  if (copy) def_release(copy);
}

static void import_memory(Sections *s) {
  Text *import = add_item(&s->imports);
  put_name(import, "env");
  put_name(import, "memory");
  text_byte(import, KIND_MEMORY);
  text_byte(import, LIMITS_SHARED);
  put_unsigned(import, 1);
  put_unsigned(import, MAX_PAGES);
}

static void put_module(const Sections *s, Text *out) {
  text_append(out, "\0asm\1\0\0\0", 8);
  put_section(out, SECTION_TYPE, &s->types);
  put_section(out, SECTION_IMPORT, &s->imports);
  put_section(out, SECTION_FUNCTION, &s->functions);
  put_section(out, SECTION_EXPORT, &s->exports);
  put_section(out, SECTION_CODE, &s->code);
}

// For profilers and stack traces.
static void put_names(const Sections *s, Text *out) {
  Text names = {.arena = s->names.items.arena};
  put_name(&names, "name");
  put_section(&names, FUNCTION_NAMES, &s->names);
  text_byte(out, SECTION_CUSTOM);
  put_sized(out, names.at, names.count);
}

void wasm_emit_module(Module *module, const Profile *profile, bool is_launcher, Text *out) {
  Arena arena = {.heap = &module->heap};
  Arena scratch = arena;
  Section empty = {.items.arena = &arena};
  Sections s = {empty, empty, empty, empty, empty, empty};
  if (!is_launcher) import_memory(&s);
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    if (def_is_launcher(def) != is_launcher) continue;
    (is_launcher ? add_launch_function : add_entry)(&s, def, profile, &scratch);
    arena_release(&scratch);
  }
  if (s.functions.count || !is_launcher) put_module(&s, out);
  if (!is_launcher) put_names(&s, out);
  arena_release(&arena);
}
