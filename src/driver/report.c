// report.c: gathering a compile report as JSON.
#include "driver/report.h"

#include <string.h>
#include <time.h>

#include "base/bits.h"
#include "base/json.h"
#include "base/sort.h"
#include "loom/loom.h"

// A message stops listing the stages at about this length.
enum { LONGEST_LIST = 1000 };

struct Report {
  Module *module;
  Trace trace;  // its arena holds all of the report
  const char *const *wanted;
  uint32_t wanted_count;
  int64_t clock;   // in microseconds, when the current stage began
  bool *is_found;  // by stage that was asked for
  Text passes, stages, code_lines, dumpable;
};

static int64_t microseconds(void) {
  struct timespec now = {0};
  timespec_get(&now, TIME_UTC);
  return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static Text json_list(Arena *arena) {
  Text list = {.arena = arena};
  text_byte(&list, '[');
  return list;
}

Report *start_report(Module *module, Arena *arena, const char *const *stages, uint32_t stage_count,
                     bool has_decisions) {
  Report *report = arena_new(arena, Report);
  report->module = module;
  report->trace.arena = report->dumpable.arena = arena;
  report->wanted = stages;
  report->wanted_count = stage_count;
  report->is_found = arena_array(arena, bool, stage_count);
  report->passes = json_list(arena);
  report->stages = json_list(arena);
  report->code_lines = json_list(arena);
  report->clock = microseconds();
  if (has_decisions) module->trace = &report->trace;
  return report;
}

// Removes the marks from `text`, and appends to `lines` the source line of each of its lines.
static void take_origins(Report *report, Text *text, Text *lines) {
  const char *from = text_string(text);
  uint32_t position = 0;
  report->trace.marks_origins = false;
  for (text->count = 0; *from;) {
    if (read_origin(&from, &position)) continue;
    text->at[text->count++] = *from;
    if (*from++ != '\n') continue;
    Location place = locate(&report->module->log, position);
    json_integer(lines, NULL, place.file && place.file->owner ? 0 : place.line);
    position = 0;
  }
}

static bool is_dumped(Report *report, const char *name, bool is_new) {
  bool is_wanted = false;
  for (uint32_t i = 0; i < report->wanted_count; i++) {
    bool is_all = !strcmp(report->wanted[i], "all");
    bool is_named = !strcmp(report->wanted[i], name);
    report->is_found[i] |= is_all || is_named;
    is_wanted |= is_named || (is_all && is_new);
  }
  return is_wanted;
}

static void dump(Report *report, const char *name) {
  Module *module = report->module;
  Trace *trace = module->trace;
  Text text = {.arena = report->trace.arena};
  Text lines = json_list(text.arena);
  module->trace = &report->trace;
  report->trace.marks_origins = true;
  print_module(module, &text);
  module->trace = trace;
  take_origins(report, &text, &lines);

  json_open(&report->stages, NULL, '{');
  json_string(&report->stages, "name", name);
  json_string(&report->stages, "text", text_string(&text));
  json_key(&report->stages, "sourceLines");
  text_format(&report->stages, "%s]}", text_string(&lines));
}

static void charge(Report *report, const char *name) {
  int64_t spent = most(0, microseconds() - report->clock);
  json_open(&report->passes, NULL, '{');
  json_string(&report->passes, "name", name);
  json_key(&report->passes, "milliseconds");
  text_format(&report->passes, "%d.%03d}", (int)(spent / 1000), (int)(spent % 1000));
}

void report_stage(Report *report, const char *name, bool is_new) {
  if (!report || report->module->log.error_count) return;
  charge(report, name);
  if (report->dumpable.count < LONGEST_LIST) text_format(&report->dumpable, "%s, ", name);
  if (is_dumped(report, name, is_new)) dump(report, name);
  report->clock = microseconds();
}

void report_before_code(Report *report) {
  if (!report) return;
  report->trace.marks_origins = true;
  report->trace.has_marked = false;
}

void report_code(Report *report, Text *code) {
  if (!report) return;
  charge(report, "emit");
  // Binary code has no marks, and the lines are those of the first artifact.
  Text others = json_list(code->arena);
  if (report->trace.has_marked) {
    take_origins(report, code, report->code_lines.count > 1 ? &others : &report->code_lines);
  }
  report->trace.marks_origins = false;
  report->clock = microseconds();
}

static int by_position(const void *left, const void *right) {
  uint32_t a = ((const Decided *)left)->position;
  uint32_t b = ((const Decided *)right)->position;
  return (a > b) - (a < b);
}

static void write_decisions(Report *report, Text *json) {
  static const char kinds[DECISION_COUNT][12] = {
      [DECISION_ONCE] = "once",
      [DECISION_UNIFORM] = "uniform",
      [DECISION_AFFINE] = "affine",
      [DECISION_VECTOR] = "vector",
      [DECISION_CONTIGUOUS] = "contiguous",
      [DECISION_SHUFFLED] = "shuffled",
      [DECISION_GATHERED] = "gathered",
      [DECISION_SCATTERED] = "scattered",
      [DECISION_SCALAR] = "scalar",
      [DECISION_MASKED] = "masked",
      [DECISION_BOUNDED] = "bounded",
  };
  Trace *trace = &report->trace;
  list_sort(json->arena, trace->decided, by_position);
  json_open(json, "decisions", '[');
  for (uint32_t i = 0; i < trace->decided.count; i++) {
    Decided decided = trace->decided.at[i];
    Location place = locate(&report->module->log, decided.position);
    uint32_t ranked = decided.decisions & ((2U << DECISION_SCALAR) - 1);
    for (uint32_t kind = bit_length(ranked >> 1); kind < DECISION_COUNT; kind++) {
      if (!(decided.decisions >> kind & 1)) continue;
      json_open(json, NULL, '{');
      if (place.file && place.file->owner) json_string(json, "file", place.file->name);
      json_integer(json, "line", place.line);
      json_integer(json, "column", place.column);
      json_string(json, "kind", kinds[kind]);
      text_byte(json, '}');
    }
  }
  text_byte(json, ']');
}

void write_report(Report *report, Text *json) {
  for (uint32_t i = 0; i < report->wanted_count; i++) {
    if (report->is_found[i]) continue;
    report_error(&report->module->log, (Span){0}, "TARGET/OPTION",
                 "there is no stage '%.200s' to dump; there are %sand all", report->wanted[i],
                 text_string(&report->dumpable));
  }
  text_format(json, "{\"version\":1,\"passes\":%s],\"stages\":%s],\"sourceLines\":%s]",
              text_string(&report->passes), text_string(&report->stages),
              text_string(&report->code_lines));
  write_decisions(report, json);
  text_byte(json, '}');
}
