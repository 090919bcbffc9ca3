// report.c: gathering a compile report as JSON.
#include "api/report.h"

#include <string.h>
#include <time.h>

#include "api/json.h"
#include "base/bits.h"
#include "base/sort.h"
#include "loom/loom.h"

struct Report {
  Call *call;
  const loomc_compile_report_options_t *options;
  Trace trace;
  int64_t clock;   // in microseconds, when the current stage began
  bool *is_found;  // by stage that was asked for
  Text passes, stages, code_lines, dumpable;
};

static int64_t microseconds(void) {
  struct timespec now = {0};
  timespec_get(&now, TIME_UTC);
  return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

loomc_status_t check_report_options(const loomc_compile_report_options_t *options) {
  REQUIRE(options->mode <= LOOMC_COMPILE_REPORT_MODE_DETAILS && view_is_valid(options->identifier));
  for (size_t i = 0; i < options->dump_count; i++) {
    REQUIRE(options->dump_ir_after && view_is_valid(options->dump_ir_after[i]));
  }
  return loomc_ok_status();
}

static Text json_list(Arena *arena) {
  Text list = {.arena = arena};
  text_byte(&list, '[');
  return list;
}

Report *start_report(Call *call, const loomc_compile_report_options_t *options) {
  if (!options->mode && !options->dump_count) return NULL;
  Arena *arena = &call->scratch;
  Report *report = arena_new(arena, Report);
  *report =
      (Report){.call = call, .options = options, .trace.arena = arena, .dumpable.arena = arena};
  report->is_found = arena_array(arena, bool, options->dump_count);
  report->passes = json_list(arena);
  report->stages = json_list(arena);
  report->code_lines = json_list(arena);
  report->clock = microseconds();
  if (options->mode == LOOMC_COMPILE_REPORT_MODE_DETAILS) call->module->trace = &report->trace;
  return report;
}

// Removes the marks from `text`, and appends to `lines` the source line of each of its lines.
static void take_origins(Report *report, Text *text, Text *lines) {
  const char *from = text_string(text);
  uint32_t position = 0;
  report->trace.marks_origins = false;
  for (text->count = 0; *from; from++) {
    const char *end = from + 1;
    uint32_t marked = 0;
    while (*from == ORIGIN_MARK && *end >= '0' && *end <= '9')
      marked = marked * 10 + (uint32_t)(*end++ - '0');
    if (*from == ORIGIN_MARK && *end == ORIGIN_MARK) {
      position = marked;
      from = end;
      continue;
    }
    text->at[text->count++] = *from;
    if (*from != '\n') continue;
    Location place = locate(&report->call->module->log, position);
    json_integer(lines, NULL, place.file && place.file->owner ? 0 : place.line);
    position = 0;
  }
}

static bool is_dumped(Report *report, const char *name, bool is_new) {
  bool is_wanted = false;
  for (size_t i = 0; i < report->options->dump_count; i++) {
    loomc_string_view_t asked = report->options->dump_ir_after[i];
    bool is_all = loomc_string_view_equal(asked, loomc_make_cstring_view("all"));
    bool is_named = loomc_string_view_equal(asked, loomc_make_cstring_view(name));
    report->is_found[i] |= is_all || is_named;
    is_wanted |= is_named || (is_all && is_new);
  }
  return is_wanted;
}

static void dump(Report *report, const char *name) {
  Module *module = report->call->module;
  Trace *trace = module->trace;
  Text text = {.arena = &report->call->scratch};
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
  if (!report || call_failed(report->call)) return;
  charge(report, name);
  if (report->dumpable.count < 1000) text_format(&report->dumpable, "%s, ", name);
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
    Location place = locate(&report->call->module->log, decided.position);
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

void finish_report(Report *report) {
  if (!report || call_failed(report->call)) return;
  const loomc_compile_report_options_t *options = report->options;
  Call *call = report->call;
  for (size_t i = 0; i < options->dump_count; i++) {
    if (report->is_found[i]) continue;
    report_error(&call->module->log, (Span){0}, "TARGET/OPTION",
                 "there is no stage '%.*s' to dump; there are %sand all",
                 VIEW_ARGUMENTS(options->dump_ir_after[i]), text_string(&report->dumpable));
  }
  Text json = {.arena = &call->scratch};
  text_format(&json, "{\"version\":1,\"passes\":%s],\"stages\":%s],\"sourceLines\":%s]",
              text_string(&report->passes), text_string(&report->stages),
              text_string(&report->code_lines));
  write_decisions(report, &json);
  text_byte(&json, '}');
  const char *name = options->identifier.size ? view_string(&call->scratch, options->identifier)
                                              : "compile-report.json";
  add_artifact(call, LOOMC_ARTIFACT_KIND_REPORT, LOOMC_ARTIFACT_FORMAT_COMPILE_REPORT_JSON, name,
               &json);
}
