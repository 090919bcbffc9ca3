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

bool read_origin(const char **at, uint32_t *position) {
  const char *end = *at;
  if (*end++ != ORIGIN_MARK) return false;
  uint32_t marked = 0;
  while (*end >= '0' && *end <= '9') marked = marked * 10 + (uint32_t)(*end++ - '0');
  if (*end != ORIGIN_MARK) return false;
  *at = end + 1;
  *position = marked;
  return true;
}
