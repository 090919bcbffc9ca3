// result.c: turning a module's log and a call's outputs into a result that stands on its own.
#include "api/call.h"
#include "base/json.h"

struct loomc_result_t {
  Handle handle;
  bool failed;
  LIST(loomc_diagnostic_t) diagnostics;
  LIST(loomc_artifact_t) artifacts;
  LIST(loomc_source_t *) sources;  // by position among the log's files; NULL until needed
};

DEFINE_HANDLE(result)

static void drop_artifacts(loomc_result_t *result) {
  while (result->artifacts.count) {
    handle_release(result->artifacts.at[--result->artifacts.count].contents);
  }
}

static void finalize_result(void *handle) {
  loomc_result_t *result = handle;
  drop_artifacts(result);
  for (uint32_t i = 0; SERVES_C && i < result->sources.count; i++)
    handle_release(result->sources.at[i]);
}

static loomc_string_view_t keep(Call *call, const char *string) {
  loomc_string_view_t view = loomc_make_cstring_view(string);
  view.data = view_string(&call->result->handle.arena, view);
  return view;
}

APART bool call_failed(const Call *call) { return call->module->log.error_count != 0; }

void add_artifact(Call *call, loomc_artifact_kind_t kind, const char *format,
                  const char *identifier, const Text *contents) {
  loomc_result_t *result = call->result;
  loomc_artifact_t artifact = {.kind = kind};
  if (SERVES_C) {
    artifact.format = loomc_make_cstring_view(format);
    artifact.identifier = keep(call, identifier);
  }
  list_push(&result->handle.arena, result->artifacts, artifact);
  loomc_status_t status = loomc_byte_sequence_create_copy(
      loomc_make_byte_span(contents->at, contents->count), result->handle.allocator,
      &result->artifacts.at[result->artifacts.count - 1].contents);
  call->status = loomc_status_join(call->status, status);
}

// Offsets count in the decoded text, so the caller's own source serves only if it is the same.
static const loomc_source_t *source_of(Call *call, const SourceFile *file) {
  loomc_result_t *result = call->result;
  loomc_source_t **source = &result->sources.at[file - call->module->log.files.at];
  if (*source) return *source;
  loomc_source_options_t options = {
      .format = LOOMC_SOURCE_FORMAT_TEXT,
      .identifier = loomc_make_cstring_view(file->name),
      .contents = loomc_make_byte_span(file->text, file->length),
      .storage = file->owner ? LOOMC_SOURCE_STORAGE_BORROWED : LOOMC_SOURCE_STORAGE_COPY};
  loomc_byte_span_t given = loomc_source_contents(call->source);
  if (call->source && given.data_length == file->length &&
      loomc_string_view_equal(loomc_source_identifier(call->source), options.identifier) &&
      (!file->length || !memcmp(given.data, file->text, file->length))) {
    *source = handle_retain(call->source);
  } else {
    loomc_status_t status = loomc_source_create(&options, result->handle.allocator, source);
    call->status = loomc_status_join(call->status, status);
    if (*source) ((Handle *)*source)->parent = handle_retain(file->owner);
  }
  return *source;
}

// Without its source. The file is NULL for a span that is nowhere.
static loomc_source_range_t range_of(Call *call, Span span, const SourceFile **out_file) {
  Location start = locate(&call->module->log, span.start);
  Location end = locate(&call->module->log, span.end);
  if (end.file != start.file || span.end < span.start) end = start;
  *out_file = start.file;
  return (loomc_source_range_t){NULL,         start.offset, end.offset, start.line,
                                start.column, end.line,     end.column};
}

static loomc_source_range_t convert_span(Call *call, Span span) {
  const SourceFile *file;
  loomc_source_range_t range = range_of(call, span, &file);
  if (!file) return (loomc_source_range_t){0};
  range.source = source_of(call, file);
  return range;
}

static void write_message(Call *call, Text *json, const char *message, Span span) {
  const SourceFile *file;
  loomc_source_range_t range = range_of(call, span, &file);
  json_string(json, "message", message);
  if (!file) return;
  json_string(json, "file", file->name);
  text_format(json, ",\"line\":%u,\"column\":%u,\"endLine\":%u,\"endColumn\":%u", range.start_line,
              range.start_column, range.end_line, range.end_column);
}

static const char *diagnostic_json(Call *call, const Diagnostic *from, const char *rendered) {
  Text json = {.arena = &call->scratch};
  text_format(&json, "{\"severity\":\"%s\",\"code\":\"%s\"", severity_name(from->severity),
              from->code);
  write_message(call, &json, from->message, from->span);
  json_string(&json, "rendered", rendered);
  json_open(&json, "related", '[');
  for (uint32_t i = 0; i < from->related.count; i++) {
    json_open(&json, NULL, '{');
    write_message(call, &json, from->related.at[i].label, from->related.at[i].span);
    text_byte(&json, '}');
  }
  text_put(&json, "]}");
  return text_string(&json);
}

static void convert_fields(Call *call, const Diagnostic *from, const char *rendered,
                           loomc_diagnostic_t *to) {
  loomc_diagnostic_related_location_t *related = arena_array(
      &call->result->handle.arena, loomc_diagnostic_related_location_t, from->related.count);
  to->severity = (loomc_diagnostic_severity_t)from->severity;
  to->code = keep(call, from->code);
  to->message = keep(call, from->message);
  to->range = convert_span(call, from->span);
  to->formatted_text = keep(call, rendered);
  for (uint32_t i = 0; i < from->related.count; i++) {
    related[i].label = keep(call, from->related.at[i].label);
    related[i].range = convert_span(call, from->related.at[i].span);
  }
  to->related_locations = related;
  to->related_location_count = from->related.count;
}

static void add_diagnostic(Call *call, const Diagnostic *from) {
  Text text = {.arena = &call->scratch};
  render_diagnostic(&call->module->log, from, &text);
  const char *rendered = text_string(&text);
  loomc_diagnostic_t to = {.formatted_json = keep(call, diagnostic_json(call, from, rendered))};
  if (SERVES_C) convert_fields(call, from, rendered, &to);
  list_push(&call->result->handle.arena, call->result->diagnostics, to);
}

static void do_work(void *call) { ((Call *)call)->work(call); }

static void work_and_gather(void *data) {
  Call *call = data;
  loomc_result_t *result = call->result;
  Diagnostics *log = &call->module->log;
  share_guard(&result->handle, call);
  *log = (Diagnostics){.arena = log->arena, .files = log->files, .max_errors = call->max_errors};
  call->module->work = 0;
  call->has_finished = run_guarded(&call->module->escape, do_work, call);

  result->failed = call_failed(call);
  if (result->failed) drop_artifacts(result);
  if (SERVES_C && log->list.count) {
    result->sources.at = arena_array(&result->handle.arena, loomc_source_t *, log->files.count);
    result->sources.count = log->files.count;
  }
  for (uint32_t i = 0; i < log->list.count; i++) add_diagnostic(call, &log->list.at[i]);
}

loomc_status_t empty_result(loomc_allocator_t allocator, loomc_result_t **out_result) {
  return handle_create(sizeof **out_result, NULL, allocator, (void *)out_result);
}

loomc_status_t run_call(Call *call, loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  LOOMC_RETURN_IF_ERROR(empty_result(allocator, &call->result));
  call->result->handle.finalize = finalize_result;
  call->scratch = (Arena){.heap = &call->module->heap};
  loomc_status_t status = loomc_status_from_code(LOOMC_STATUS_RESOURCE_EXHAUSTED);
  if (heap_guard(&call->module->heap, work_and_gather, call)) status = loomc_ok_status();
  status = loomc_status_join(status, call->status);
  arena_release(&call->scratch);
  if (status) {
    handle_release(call->result);
  } else {
    *out_result = call->result;
  }
  return status;
}

loomc_status_t run_call_alone(Call *call, loomc_allocator_t allocator,
                              loomc_result_t **out_result) {
  Handle *owner;
  LOOMC_RETURN_IF_ERROR(handle_create(sizeof *owner, NULL, allocator, (void *)&owner));
  Module module = {.arena.heap = &module.heap, .log.arena = &module.arena};
  share_allocator(&module, owner);
  call->module = &module;
  loomc_status_t status = run_call(call, allocator, out_result);
  heap_release(&module.heap);
  handle_release(owner);
  return status;
}

void *keep_on_success(void *handle, const loomc_result_t *result) {
  if (loomc_result_succeeded(result)) return handle;
  handle_release(handle);
  return NULL;
}

bool loomc_result_succeeded(const loomc_result_t *result) { return result && !result->failed; }

loomc_result_state_t loomc_result_state(const loomc_result_t *result) {
  return loomc_result_succeeded(result) ? LOOMC_RESULT_STATE_SUCCEEDED : LOOMC_RESULT_STATE_FAILED;
}

loomc_host_size_t loomc_result_diagnostic_count(const loomc_result_t *result) {
  return result ? result->diagnostics.count : 0;
}

loomc_host_size_t loomc_result_artifact_count(const loomc_result_t *result) {
  return result ? result->artifacts.count : 0;
}

const loomc_diagnostic_t *loomc_result_diagnostic_at(const loomc_result_t *result,
                                                     loomc_host_size_t index) {
  return index < loomc_result_diagnostic_count(result) ? &result->diagnostics.at[index] : NULL;
}

const loomc_artifact_t *loomc_result_artifact_at(const loomc_result_t *result,
                                                 loomc_host_size_t index) {
  return index < loomc_result_artifact_count(result) ? &result->artifacts.at[index] : NULL;
}
