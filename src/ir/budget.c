// budget.c: counting work and values, and ending a call that needs too many.
#include "ir/budget.h"

enum {
  MAX_WORK = 1 << 28,
  WORK_PER_BYTE = 128,
  MAX_DEF_VALUES = 1 << 19,
  MAX_MODULE_VALUES = 1 << 20,
  VALUES_PER_BYTE = 8,
};

void abandon_module(const Module *module) { longjmp(*module->escape, 1); }

static uint64_t source_bytes(const Module *module) {
  const SourceFile *last = &module->log.files.at[module->log.files.count - 1];
  return last->start + last->length;
}

void budget_work(Module *module, uint64_t work) {
  module->work += work;
  if (module->work <= MAX_WORK || module->work <= MAX_WORK + WORK_PER_BYTE * source_bytes(module))
    return;
  report_error(&module->log, module->subject, "LIMIT/EXPANSION",
               "the module grows too large here, as calls are inlined and constants and vectors "
               "are spelled out");
  abandon_module(module);
}

void budget_value(Def *def) {
  Module *module = def->module;
  def->built_values++;
  bool is_crowded =
      ++module->built_values > MAX_MODULE_VALUES &&
      module->built_values > MAX_MODULE_VALUES + VALUES_PER_BYTE * source_bytes(module);
  if (def->built_values <= MAX_DEF_VALUES && !is_crowded) return;
  report_error(&module->log, module->subject, "LIMIT/GROWTH",
               "%s past %d values when it is inlined, unrolled and lowered",
               is_crowded ? "with this entry the module grows" : "this grows",
               is_crowded ? MAX_MODULE_VALUES : MAX_DEF_VALUES);
  abandon_module(module);
}
