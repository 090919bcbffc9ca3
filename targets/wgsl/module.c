// module.c: writes entry points, their variables, and the directives and helpers that they need.
#include <string.h>

#include "ir/entry.h"
#include "wgsl/writer.h"

// For all of a function's variables together. Dawn allows more, and WebKit does not.
enum { PORTABLE_PRIVATE_BYTES = 8192 };

// By Need.
static const char *const PREAMBLES[] = {
    "enable f16;\n",
    // Loom defines subgroup ops under any control.
    "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n",
    // WGSL has no literal for an infinity or a NaN.
    "\nfn f32_from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }\n",
};

// Writes `head`, a name and `tail`, unless an earlier entry point has the same. `ordinal` tells
// apart the declarations of one entry point.
static const char *declare_global(Writer *w, uint32_t ordinal, const char *head, const char *wanted,
                                  const char *tail) {
  Name key = module_name(w->module, wgsl_format(w, "%u %s%s%s", ordinal, head, wanted, tail));
  uint32_t known = table_get(&w->declarations, (uintptr_t)key);
  const char *name = known ? w->declared.at[known - 1] : wgsl_claim_name(w, &w->globals, wanted);
  if (!known) {
    list_push(&w->arena, w->declared, name);
    table_set(&w->arena, &w->declarations, (uintptr_t)key, w->declared.count);
    text_format(&w->header, "%s%s%s\n", head, name, tail);
  }
  table_set(&w->arena, &w->locals, hash_bytes(name, strlen(name)), 1);
  return name;
}

static Sign sign_of(const Slot *slot) { return slot->lean > 0 ? SIGN_SIGNED : SIGN_UNSIGNED; }

static const char *name_of(const Writer *w, Value value, const char *otherwise) {
  Name name = value_name(w->def, value);
  return name ? name : otherwise;
}

static void declare_parameter_block(Writer *w, Values params) {
  Table names = {0};
  Text members = {.arena = &w->arena};
  for (uint32_t i = 0; i < params.count; i++) {
    Type type = type_of(w->def, params.at[i]);
    Slot *slot = &w->slots[params.at[i]];
    if (type == TYPE_BUFFER) continue;
    const char *name = wgsl_claim_name(w, &names, name_of(w, params.at[i], "unused"));
    wgsl_know_as(slot, name, sign_of(slot));
    text_format(&members, "  %s: %s,\n", name, wgsl_type(w, type, slot->expr.sign));
  }
  const char *type =
      declare_global(w, 0, "struct ", "Params", wgsl_format(w, " {\n%s}\n", text_string(&members)));
  const char *block = declare_global(w, 0, "@group(0) @binding(0) var<uniform> ", "params",
                                     wgsl_format(w, ": %s;", type));
  for (uint32_t i = 0; i < params.count; i++) {
    Expr *member = &w->slots[params.at[i]].expr;
    if (member->text) member->text = wgsl_format(w, "%s.%s", block, member->text);
  }
}

// The end of the declaration of an allocation or a binding.
static const char *array_type(Writer *w, Value array) {
  const Inst *allocation = inst_of(w->def, array);
  const ArrayUse *use = &w->arrays[array];
  w->slots[array].expr.sign = sign_of(&w->slots[array]);
  const char *element = wgsl_type(w, use->element, w->slots[array].expr.sign);
  if (use->is_atomic) element = wgsl_format(w, "atomic<%s>", element);
  if (!allocation) return wgsl_format(w, ": array<%s>;", element);
  return wgsl_format(w, ": array<%s, %u>;", element, array_length(allocation, use->element));
}

static const char *block_type(Writer *w, Value buffer) {
  const ArrayUse *use = &w->arrays[buffer];
  const char *word = wgsl_type(w, use->element, w->slots[buffer].expr.sign);
  Text members = {.arena = &w->arena};
  if (use->rows) {
    // A vector would round the variable's size up.
    const char *row = wgsl_format(w, " { x: %s, y: %s, z: %s, w: %s }", word, word, word, word);
    text_format(&members, " rows: array<%s, %u>,", declare_global(w, 0, "struct ", "Row", row),
                use->rows);
  }
  for (uint32_t i = 0; i < use->loose_words; i++) text_format(&members, " word%u: %s,", i, word);
  const char *body = wgsl_format(w, " {%s }", text_string(&members));
  return wgsl_format(w, ": %s;", declare_global(w, 0, "struct ", "Block", body));
}

static void declare_buffers(Writer *w, Values params) {
  uint32_t binding = 0;
  for (uint32_t i = 0; i < params.count; i++) {
    Value buffer = params.at[i];
    if (type_of(w->def, buffer) != TYPE_BUFFER) continue;
    binding++;
    const ArrayUse *use = &w->arrays[buffer];
    if (use->element == TYPE_NONE) continue;
    const char *space = use->is_written ? "storage, read_write" : "storage, read";
    const char *type = array_type(w, buffer);
    if (is_block(use)) {
      space = "uniform";
      type = block_type(w, buffer);
    }
    const char *head = wgsl_format(w, "@group(%u) @binding(%u) var<%s> ",
                                   (uint32_t)attr_int(use->variable, "group", 0),
                                   (uint32_t)attr_int(use->variable, "binding", binding), space);
    if (use->is_immediate) head = "var<immediate> ";
    const char *name = declare_global(w, 0, head, name_of(w, buffer, "data"), type);
    w->slots[buffer].expr.text = name;
    // An automatic layout has only the bindings that the entry point mentions.
    if (!w->slots[buffer].uses) wgsl_line(w, "_ = &%s;", name);
  }
}

// All module-scope names come first, so that no local can hide one.
static void declare_allocations(Writer *w, Space space) {
  uint32_t ordinal = 0;
  uint32_t private_bytes = 0;
  EACH_INST (inst, body_of(w->def)) {
    if (inst->op != OP_ALLOCATE || inst->kind != space) continue;
    Value array = inst->results[0];
    if (w->arrays[array].element == TYPE_NONE) continue;
    const char *type = array_type(w, array);
    const char **name = &w->slots[array].expr.text;
    if (space == SPACE_WORKGROUP) {
      *name = declare_global(w, ordinal++, "var<workgroup> ", name_of(w, array, "scratch"), type);
    } else {
      *name = wgsl_local_name(w, array, "items");
      wgsl_line(w, "var %s%s", *name, type);
      private_bytes += (uint32_t)inst->immediate;
    }
  }
  if (private_bytes < PORTABLE_PRIVATE_BYTES) return;
  report_warning(&w->module->log, w->def->root->span, "LIMIT/WGSL_PRIVATE",
                 "private arrays take %u bytes, and Safari allows %d for all variables",
                 private_bytes, PORTABLE_PRIVATE_BYTES);
}

static void write_signature(Writer *w, Text *out) {
  uint32_t size[3];
  workgroup_size(w->def, size);
  text_format(out, "\n@compute @workgroup_size(%u", size[0]);
  for (uint32_t axis = 1; axis < (size[2] > 1 ? 3U : size[1] > 1 ? 2U : 1U); axis++)
    text_format(out, ", %u", size[axis]);
  bool has_group = has_op(w->def->root, OP_WORKGROUP_ID);
  bool has_local = has_op(w->def->root, OP_WORKITEM_ID);
  bool has_count = has_op(w->def->root, OP_WORKGROUP_COUNT);
  text_format(out, ")\nfn %s(%s%s%s%s) {\n", entry_point_name(w->def),
              has_count ? "\n  @builtin(num_workgroups) group_count: vec3u," : "",
              has_group ? "\n  @builtin(workgroup_id) group_id: vec3u," : "",
              has_local ? "\n  @builtin(local_invocation_id) local_id: vec3u," : "",
              has_count || has_group || has_local ? "\n" : "");
}

static void write_entry_point(Writer *w, const Def *def, Text *out) {
  w->def = def;
  w->arrays = find_array_uses(def, &w->arena);
  w->locals = (Table){0};
  w->header.count = w->body.count = 0;
  w->depth = 1;
  wgsl_plan(w);
  if (!is_drop_in(def)) declare_parameter_block(w, params_of(body_of(def)));
  declare_buffers(w, params_of(body_of(def)));
  declare_allocations(w, SPACE_WORKGROUP);
  declare_allocations(w, SPACE_PRIVATE);
  wgsl_write_block(w, body_of(def));
  if (w->header.count) text_format(out, "\n%s", text_string(&w->header));
  write_signature(w, out);
  text_format(out, "%s}\n", text_string(&w->body));
}

void wgsl_emit_module(Module *module, const Profile *profile, Text *out) {
  (void)profile;
  Writer w = {.module = module, .arena = {.heap = &module->heap}};
  Text entries = w.header = w.body = (Text){.arena = &w.arena};
  wgsl_reserve_names(&w);
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    if (def_is_launcher(def)) continue;
    w.is_from_wgsl = is_drop_in(def);
    const char *name = wgsl_claim_name(&w, &w.globals, entry_point_name(def));
    w.is_from_wgsl = false;
    rename_entry_point(def, module_name(module, name));
  }
  for (uint32_t i = 0; i < module->defs.count && !module->log.error_count; i++) {
    if (!def_is_launcher(module->defs.at[i])) write_entry_point(&w, module->defs.at[i], &entries);
  }
  Text whole = {.arena = &w.arena};
  for (uint32_t i = 0; i < COUNT_OF(PREAMBLES); i++) {
    if (w.needs >> i & 1) text_put(&whole, PREAMBLES[i]);
  }
  text_put(&whole, text_string(&entries));
  const char *text = text_string(&whole);
  text_put(out, text + (*text == '\n'));
  arena_release(&w.arena);
}
