// module.c: a WGSL module from its source to its kernels, and the values of its overrides.
#include <math.h>
#include <string.h>

#include "base/sort.h"
#include "ir/eval.h"
#include "loom/loom.h"
#include "wgsl/lower.h"
#include "wgsl/wgsl.h"

static Shader *new_shader(Module *module) {
  Shader *s = arena_new(&module->arena, Shader);
  *s = (Shader){.arena = &module->arena, .log = &module->log, .module = module};
  return s;
}

void wgsl_parse_module(Module *module, const SourceFile *file) {
  module->shader = new_shader(module);
  wgsl_check(module->shader, file);
}

// ---- Overrides ----

static Word *word_of(Shader *s, const char *text) { return wgsl_word(s, text, strlen(text)); }

// The latest binding of a key stands first.
static void note_bindings(Shader *s) {
  EACH_ATTR (binding, s->module->overrides) word_of(s, binding->key)->bound = NULL;
  EACH_ATTR (binding, s->module->overrides) {
    Word *key = word_of(s, binding->key);
    if (!key->bound) key->bound = binding->text;
  }
}

static const char *bound_text(Shader *s, const Syntax *declaration) {
  const Syntax *id = wgsl_attribute(declaration, AT_ID);
  const char *text = id ? word_of(s, format_string(s->arena, "%u", id->number))->bound : NULL;
  return text ? text : declaration->word->bound;
}

bool wgsl_is_overridden(Shader *s, const Syntax *declaration) {
  return bound_text(s, declaration) != NULL;
}

// As WebGPU converts a JavaScript number.
static bool read_override(const char *text, DataKind kind, int64_t *bits) {
  bool is_true = !strcmp(text, "true");
  double real = is_true;
  if (parse_scalar(text, TYPE_F64, bits)) {
    real = bits_to_double(TYPE_F64, *bits);
  } else if (!is_true && strcmp(text, "false") != 0) {
    return false;
  }
  Type type = wgsl_core_type(kind);
  *bits = real != 0;
  if (kind == DATA_BOOL || !isfinite(real)) return isfinite(real);
  if (type == TYPE_I32) real = trunc(real);
  if (!wgsl_is_in_range(kind, real)) return false;
  *bits = type == TYPE_I32 ? bits_wrap(type, (int64_t)real) : bits_from_double(type, real);
  return true;
}

const int64_t *wgsl_override_value(Shader *s, const Syntax *declaration) {
  const char *text = bound_text(s, declaration);
  if (!text) return NULL;
  int64_t *bits = arena_new(s->arena, int64_t);
  if (!read_override(text, declaration->type->kind, bits)) {
    report_error(s->log, declaration->span, "CONFIG/VALUE",
                 "the override '%s' has the type %s, which cannot hold %.60s",
                 declaration->word->text, wgsl_type_text(s, declaration->type), text);
  }
  return bits;
}

void wgsl_check_overrides(Module *module) {
  note_bindings(module->shader);
  for (const Syntax *node = module->shader->declarations; node; node = node->next) {
    if (node->kind == SYNTAX_OVERRIDE) wgsl_override_value(module->shader, node);
  }
}

// ---- Entry points ----

void wgsl_show_entries(Module *module) {
  for (const Syntax *node = module->shader->declarations; node; node = node->next) {
    if (node->kind != SYNTAX_FUNCTION || node->op != AT_COMPUTE) continue;
    Def *def = def_new(module, module_name(module, node->word->text));
    def->root = def_new_inst(def, OP_KERNEL_DEF, 0, 0, 0);
    def->root->span = node->span;
    module_add(module, def);
  }
}

void wgsl_hide_entries(Module *module) {
  while (module->defs.count) def_release(module->defs.at[--module->defs.count]);
  module->symbols = (Table){0};
}

static int compare_places(const void *left, const void *right) {
  return (*(Syntax *const *)left)->span.start < (*(Syntax *const *)right)->span.start ? -1 : 1;
}

SyntaxList wgsl_used_by(Shader *s, Syntax *entry) {
  SyntaxList used = {0};
  wgsl_reach(s, entry, &used);
  list_sort(s->arena, used, compare_places);
  return used;
}

// Overrides are constants to a pipeline, so the entry is checked again with their values.
void wgsl_expand_entry(Module *module, const char *name, const Profile *profile) {
  Shader *s = module->shader;
  SyntaxList used = wgsl_used_by(s, wgsl_find_global(s, name));
  bool has_overrides = false;
  for (uint32_t i = 0; i < used.count; i++) has_overrides |= used.at[i]->kind == SYNTAX_OVERRIDE;
  if (has_overrides) {
    if (!s->overridden) note_bindings(s->overridden = new_shader(module));
    s = s->overridden;
    s->entry = name;
    wgsl_check(s, module->log.files.at);
    // The fault may be in what an earlier entry shares with this one.
    if (module->log.error_count) return;
  }
  wgsl_lower_entry(module, s, wgsl_find_global(s, name), profile);
}
