// check.c: checks a WGSL module's declarations, each after those that it uses.
#include <string.h>

#include "wgsl/checker.h"

// ---- Failure ----

void wgsl_abandon(Shader *s) {
  s->unevaluated = s->expression_depth = 0;
  longjmp(*s->escape, 1);
}

void wgsl_fail(Shader *s, const Syntax *at, const char *code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  log_list(s->log, SEVERITY_ERROR, pack_span(at->span), code, format, arguments);
  va_end(arguments);
  wgsl_abandon(s);
}

void wgsl_refuse(Shader *s, const Syntax *at, const char *code, const char *format) {
  wgsl_fail(s, at, code, format, at->word->text);
}

void wgsl_mismatch(Shader *s, const Syntax *node, const char *expected) {
  wgsl_fail(s, node, "TYPE/MISMATCH", "expected %s, found %s", expected,
            wgsl_type_text(s, node->type));
}

void wgsl_miscount(Shader *s, const Syntax *at, bool too_few, const char *what) {
  wgsl_fail(s, at, "TYPE/COUNT", "'%s' has too %s %s", at->word->text, too_few ? "few" : "many",
            what);
}

void wgsl_too_deep(Shader *s, const Syntax *at, const char *what, int limit) {
  wgsl_fail(s, at, "LIMIT/NESTING", "%s nest more than %d deep", what, limit);
}

void wgsl_need_extension(Shader *s, const Syntax *at, Extension extension) {
  if (s->enabled >> extension & 1) return;
  wgsl_fail(s, at, "TYPE/EXTENSION", "this needs 'enable %s;'",
            wgsl_word_at(s, WGSL_EXTENSIONS(AS_WORD), extension));
}

void wgsl_claim(Shader *s, Table *seen, uint64_t key, const Syntax *at) {
  if (table_get(seen, key)) {
    wgsl_fail(s, at, "NAME/DUPLICATE", "this %s is given twice",
              at->kind == SYNTAX_ATTRIBUTE ? at->word->text
              : at->kind == SYNTAX_VAR     ? "binding"
                                           : "case");
  }
  table_set(s->arena, seen, key, 1);
}

uint32_t wgsl_count(const Syntax *list) {
  uint32_t count = 0;
  for (; list; list = list->next) count++;
  return count;
}

// ---- Order ----

Syntax *wgsl_find_global(Shader *s, const char *name) {
  return wgsl_word(s, name, strlen(name))->declaration;
}

// Appends what the current visit has not seen. A declaration's `visit` is that of the shader while
// it is on the path, and one more afterwards.
static void append_reached(Shader *s, Syntax *root, SyntaxList *out) {
  Syntax *node = root;
  if (root->global->visit >= s->visit) return;
  root->global->user = NULL;
  while (node) {
    Global *global = node->global;
    if (global->visit < s->visit) global->visit = s->visit, global->cursor = 0;
    const SyntaxList *uses = global->is_checked ? &global->leads : &global->uses;
    budget_work(s->module, 8);
    if (global->cursor == uses->count) {
      global->visit++;
      list_push(s->arena, *out, node);
      node = global->user;
      continue;
    }
    const Syntax *name = uses->at[global->cursor++];
    Syntax *used = name->word->declaration;
    if (used && used->global->visit == s->visit) {
      report_error(s->log, name->span, "NAME/CYCLE", "'%s' depends on itself", name->word->text);
    } else if (used && used->global->visit < s->visit) {
      used->global->user = node;
      node = used;
    }
  }
}

void wgsl_reach(Shader *s, Syntax *root, SyntaxList *out) {
  s->visit += 2;
  append_reached(s, root, out);
}

static void add_lead(Shader *s, Global *global, Syntax *lead) {
  if (lead->global->visit > s->visit) return;
  lead->global->visit = s->visit + 1;
  list_push(s->arena, global->leads, lead);
}

// So that many entry points over one deep graph of calls do not each walk all of it.
static void find_leads(Shader *s, Global *global) {
  enum { MAX_INHERITED = 64 };
  s->visit += 2;
  for (uint32_t i = 0; i < global->uses.count; i++) {
    Syntax *used = global->uses.at[i]->word->declaration;
    if (!used) continue;
    const SyntaxList *leads = &used->global->leads;
    if (used->kind == SYNTAX_VAR || used->kind == SYNTAX_OVERRIDE || leads->count > MAX_INHERITED) {
      add_lead(s, global, used);
    } else {
      for (uint32_t k = 0; k < leads->count; k++) add_lead(s, global, leads->at[k]);
    }
  }
}

bool wgsl_check(Shader *s, const SourceFile *file) {
  uint32_t errors = s->log->error_count;
  if (!s->declarations) wgsl_parse(s, file);
  if (s->log->error_count > errors) return false;
  SyntaxList order = {0};
  s->visit += 2;
  if (s->entry) append_reached(s, wgsl_find_global(s, s->entry), &order);
  EACH_SYNTAX (node, s->entry ? NULL : s->declarations) append_reached(s, node, &order);
  if (s->log->error_count > errors) return false;
  for (uint32_t i = 0; i < order.count; i++) {
    Syntax *node = order.at[i];
    if (node->global->is_checked) continue;
    node->global->is_checked = true;
    s->module->subject = node->span;
    find_leads(s, node->global);
    wgsl_check_statement(s, node);
  }
  if (s->log->error_count == errors && !s->entry) wgsl_check_uniformity(s, &order);
  return s->log->error_count == errors;
}
