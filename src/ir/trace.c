// trace.c: gathering notes for a report.
#include "ir/trace.h"

void trace_decision(const Module *module, Span span, Decision decision) {
  Trace *trace = module->trace;
  if (!trace || !span.start) return;
  uint32_t number = table_get(&trace->numbers, span.start);
  if (!number) {
    list_push(trace->arena, trace->decided, (Decided){.position = span.start});
    number = trace->decided.count;
    table_set(trace->arena, &trace->numbers, span.start, number);
  }
  trace->decided.at[number - 1].decisions |= 1U << decision;
}

void trace_origin(const Module *module, Text *out, Span span) {
  if (module->trace && module->trace->marks_origins) {
    text_format(out, "%c%u%c", ORIGIN_MARK, (unsigned)span.start, ORIGIN_MARK);
    module->trace->has_marked = true;
  }
}
