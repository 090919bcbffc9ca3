// trace.h: what the compiler notes about its own work, when a caller has asked for a report.
#ifndef LOOMC_IR_TRACE_H
#define LOOMC_IR_TRACE_H

#include "ir/ir.h"

// How an op runs on a CPU. One source op becomes several, and the last of these kinds among them
// speaks for it; the two after DECISION_SCALAR are reported beside that.
typedef enum Decision {
  DECISION_ONCE,
  DECISION_UNIFORM,
  DECISION_AFFINE,
  DECISION_VECTOR,
  DECISION_CONTIGUOUS,
  DECISION_SHUFFLED,
  DECISION_GATHERED,
  DECISION_SCATTERED,
  DECISION_SCALAR,
  DECISION_MASKED,
  DECISION_BOUNDED,
  DECISION_COUNT,
} Decision;

typedef struct Decided {
  uint32_t position;
  uint32_t decisions;  // a bit for each
} Decided;

struct Trace {
  Arena *arena;
  LIST(Decided) decided;
  Table numbers;  // a position, to its place in `decided` plus one
  bool marks_origins, has_marked;
};

// Both do nothing unless the module has a trace that wants it.
void trace_decision(const Module *module, Span span, Decision decision);
// Writes, into a line of text output, a mark that says where the line comes from. The report takes
// it out again. Marks survive the joining of texts, as a table of offsets would not.
void trace_origin(const Module *module, Text *out, Span span);

// A mark is a decimal position between two of these, which no output holds otherwise.
enum { ORIGIN_MARK = 1 };

// If a mark starts at `*at`, reads it and moves past it.
bool read_origin(const char **at, uint32_t *position);

#endif
