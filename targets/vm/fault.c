// fault.c: carry source places into the artifact, and turn a fault into a diagnostic there.
#include "vm/fault.h"

#include <string.h>

// Longer lines are not quoted, and places beyond these are not believed.
enum { MAX_QUOTED_LINE = 400, MAX_POSITION = 1 << 22 };

static const char *quote_line(Module *module, Location place) {
  const char *text = place.file->text;
  uint32_t start = place.offset;
  uint32_t end = place.offset;
  while (end - start <= MAX_QUOTED_LINE && start > 0 && text[start - 1] != '\n') start--;
  while (end - start <= MAX_QUOTED_LINE && !strchr("\r\n", text[end])) end++;
  if (end - start > MAX_QUOTED_LINE) return "";
  return names_intern(&module->arena, &module->names, text + start, end - start);
}

static void record_site(Module *module, Inst *inst) {
  Location place = locate(&module->log, inst->span.start);
  if (!place.file) return;
  Attr *attrs = NULL;
  attr_append(&attrs, attr_new_int(module, "column", place.column));
  attr_append(&attrs, attr_new_string(module, "file", place.file->name));
  attr_append(&attrs, attr_new_int(module, "line", place.line));
  attr_append(&attrs, attr_new_string(module, "text", quote_line(module, place)));
  inst->attrs = attrs;
}

void record_fault_sites(Module *module, Inst *inst) {
  if (!inst->attrs && (inst->op == OP_ASSERT || needs_whole_workgroup(inst))) {
    record_site(module, inst);
  }
  for (uint32_t i = 0; i < inst->region_count; i++) {
    for (Inst *inner = inst->regions[i]->first; inner; inner = inner->next) {
      record_fault_sites(module, inner);
    }
  }
}

// Adds to `log` a stand-in for the source file, blank but for the recorded line.
static Span restore_site(const Attr *attrs, Diagnostics *log) {
  const char *name = attr_text(attrs, "file");
  const char *quoted = attr_text(attrs, "text");
  int64_t line = attr_int(attrs, "line", 0);
  int64_t column = attr_int(attrs, "column", 0);
  if (!name || !quoted || line > MAX_POSITION || column > MAX_POSITION) return (Span){0, 0};
  Text text = {.arena = log->arena};
  while (line-- > 1) text_byte(&text, '\n');
  while (column-- > 1) {
    text_byte(&text, *quoted ? *quoted++ : ' ');
    while ((*quoted & 0xC0) == 0x80) text_byte(&text, *quoted++);
  }
  uint32_t start = text.count;
  text_put(&text, quoted);
  SourceFile file;
  if (!add_source_file(log, name, text_string(&text), text.count, &file)) return (Span){0, 0};
  return (Span){file.start + start, file.start + file.length};
}

static const char *assertion_message(const Def *def, int64_t number) {
  const Attr *assertions = attr_find(def->root->attrs, "assertions");
  EACH_ATTR (assertion, assertions ? assertions->items : NULL) {
    const char *message = attr_text(assertion->items, "message");
    if (number-- == 0 && message) return message;
  }
  return "";
}

void report_fault(const Plan *plan, const Fault *fault, Diagnostics *log) {
  const Inst *inst = fault->inst;
  const uint32_t *group = fault->workgroup;
  Span span = restore_site(inst->attrs, log);
  if (inst->op == OP_ASSERT) {
    report_error(log, span, "KERNEL/ASSERTION", "assertion failed in %s: %s",
                 export_name(plan->def), assertion_message(plan->def, inst->immediate));
    return;
  }
  report_error(log, span, "KERNEL/DIVERGENT_BARRIER",
               "only %u of the %u invocations of workgroup (%u, %u, %u) reached this %s",
               fault->arrived, plan->invocations, group[0], group[1], group[2],
               inst->op == OP_BARRIER ? "barrier" : "workgroup collective");
}
