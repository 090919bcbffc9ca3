// pass_program.c: making pass programs, from a target pipeline or from text.
#include "api/pass_program.h"

#include <string.h>

#include "sanitize/sanitize.h"

DEFINE_HANDLE(pass_program)

loomc_status_t check_sanitizer(const loomc_sanitizer_options_t *options) {
  REQUIRE(options->checks <= ALL_CHECKS && !options->flags);
  REQUIRE((unsigned)options->reporting_mode <= REPORT_ONLY);
  return loomc_ok_status();
}

static loomc_status_t create(loomc_context_t *context, const loomc_sanitizer_options_t *sanitizer,
                             loomc_allocator_t allocator, loomc_pass_program_t **out) {
  LOOMC_RETURN_IF_ERROR(check_sanitizer(sanitizer));
  LOOMC_RETURN_IF_ERROR(handle_create(sizeof **out, context, allocator, (void *)out));
  (*out)->sanitizer = *sanitizer;
  return loomc_ok_status();
}

// Only a result that has succeeded comes with a program.
static loomc_status_t hand_over(loomc_status_t status, loomc_pass_program_t **program,
                                loomc_result_t *const *result) {
  if (loomc_result_succeeded(*result)) return status;
  handle_release(*program);
  *program = NULL;
  return status;
}

loomc_status_t loomc_pass_program_create_empty(loomc_context_t *context,
                                               const loomc_pass_program_options_t *options,
                                               loomc_allocator_t allocator,
                                               loomc_pass_program_t **out_pass_program) {
  CLEAR_OUT(out_pass_program);
  REQUIRE(context);
  loomc_pass_program_options_t given = {0};
  READ_OPTIONS(options, SLOT(PASS_PROGRAM_OPTIONS, given));
  return create(context, &(loomc_sanitizer_options_t){0}, allocator, out_pass_program);
}

loomc_status_t loomc_pass_program_create_from_target_pipeline(
    loomc_context_t *context, const loomc_target_pipeline_options_t *options,
    loomc_allocator_t allocator, loomc_pass_program_t **out_pass_program,
    loomc_result_t **out_result) {
  CLEAR_OUT(out_pass_program);
  CLEAR_OUT(out_result);
  REQUIRE(context);
  loomc_target_pipeline_options_t given = {0};
  loomc_sanitizer_options_t sanitizer = {0};
  READ_OPTIONS(options, SLOT(TARGET_PIPELINE_OPTIONS, given), SLOT(SANITIZER_OPTIONS, sanitizer));
  REQUIRE(given.kind <= LOOMC_TARGET_PIPELINE_KIND_SOURCE_LOW);
  REQUIRE(given.control_flow_lowering <= LOOMC_TARGET_CONTROL_FLOW_LOWERING_STRUCTURED_LOW);
  if (SERVES_C && !environment_in(context)) {
    return status_of(LOOMC_STATUS_FAILED_PRECONDITION, "the context has no target environment");
  }
  LOOMC_RETURN_IF_ERROR(create(context, &sanitizer, allocator, out_pass_program));
  loomc_pass_program_t *program = *out_pass_program;
  program->goal =
      given.kind == LOOMC_TARGET_PIPELINE_KIND_SOURCE_LOW ? STAGE_EXPANDED : STAGE_LOWERED;
  program->is_cfg = given.control_flow_lowering == LOOMC_TARGET_CONTROL_FLOW_LOWERING_CFG;
  program->max_errors = given.source_to_low_max_errors;
  return hand_over(empty_result(allocator, out_result), out_pass_program, out_result);
}

// ---- Text ----

typedef struct Reading {
  loomc_pass_program_t *program;
  loomc_string_view_t text, identifier;
} Reading;

static bool is_known(const loomc_pass_program_t *program, const char *name) {
  const loomc_target_environment_t *environment = environment_in(program->handle.parent);
  for (size_t i = 0; environment && i < environment->count; i++) {
    if (find_target_pass(environment->targets[i], name)) return true;
  }
  return find_generic_pass(name) != NULL;
}

static const char *skip_blanks(const char *at) {
  while (at += strspn(at, " \t\r\n,"), at[0] == '/' && at[1] == '/') at += strcspn(at, "\n");
  return at;
}

// One round of simplify reaches what canonicalize would, so any limit is met.
static bool are_valid_options(const char *name, const char *at, size_t length) {
  static const char key[] = "{max-iterations=";
  size_t start = sizeof key - 1;
  return !strcmp(name, "canonicalize") && !strncmp(at, key, start) && length > start + 1 &&
         start + strspn(at + start, "0123456789") + 1 == length && at[length - 1] == '}';
}

// Gives the end of the pass that starts at `at`.
static const char *read_pass(loomc_pass_program_t *program, Diagnostics *log, const char *at) {
  Arena *arena = &program->handle.arena;
  size_t length = 1 + strcspn(at + 1, " \t\r\n,{/");
  char *name = (char *)view_string(arena, loomc_make_string_view(at, length));
  for (char *dash = name; (dash = strchr(dash, '-'));) *dash = '_';
  uint32_t start = (uint32_t)(at - program->text);
  NamedPass pass = {name, {start, start + (uint32_t)length}};
  Span span = {start + 1, pass.span.end + 1};
  bool is_expand = !strcmp(name, "expand");
  if (program->is_cfg || (is_expand && program->goal)) {
    report_error(log, span, "PIPELINE/ORDER",
                 "expand can only come first, and convert_to_cfg last");
  } else if (!strcmp(name, "convert_to_cfg")) {
    program->is_cfg = true;
  } else if (is_known(program, name)) {
    list_push(arena, program->passes, pass);
  } else if (!is_expand) {
    report_error(log, span, "PIPELINE/UNKNOWN", "no target has a pass named '%.60s'", name);
  }
  program->goal = STAGE_EXPANDED;
  at += length;
  if (*at != '{') return at;
  length = strcspn(at, "}");
  length += at[length] == '}';
  if (!are_valid_options(name, at, length)) {
    report_error(log, ((Span){span.end, span.end + (uint32_t)length}), "PIPELINE/OPTION",
                 "the only option is that of canonicalize{max-iterations=N}");
  }
  return at + length;
}

static void read_text(Call *call) {
  const Reading *reading = call->data;
  loomc_pass_program_t *program = reading->program;
  Arena *arena = &program->handle.arena;
  Diagnostics *log = &call->module->log;
  share_guard(&program->handle, call);
  program->identifier =
      reading->identifier.size ? view_string(arena, reading->identifier) : "<pipeline>";
  SourceFile file;
  if (!add_source_file(log, program->identifier, reading->text.data ? reading->text.data : "",
                       reading->text.size, &file)) {
    return;
  }
  program->text = view_string(arena, loomc_make_string_view(file.text, file.length));
  for (const char *at = program->text; *(at = skip_blanks(at));) at = read_pass(program, log, at);
  if (program->sanitizer.checks) program->goal = STAGE_EXPANDED;
}

loomc_status_t loomc_pass_program_create_from_pipeline_text(
    loomc_context_t *context, loomc_string_view_t text, const loomc_pass_program_options_t *options,
    loomc_allocator_t allocator, loomc_pass_program_t **out_pass_program,
    loomc_result_t **out_result) {
  CLEAR_OUT(out_pass_program);
  CLEAR_OUT(out_result);
  loomc_pass_program_options_t given = {0};
  loomc_sanitizer_options_t sanitizer = {0};
  READ_OPTIONS(options, SLOT(PASS_PROGRAM_OPTIONS, given), SLOT(SANITIZER_OPTIONS, sanitizer));
  REQUIRE(context && view_is_valid(text) && view_is_valid(given.identifier));
  LOOMC_RETURN_IF_ERROR(create(context, &sanitizer, allocator, out_pass_program));
  Call call = {.work = read_text, .data = &(Reading){*out_pass_program, text, given.identifier}};
  return hand_over(run_call_alone(&call, allocator, out_result), out_pass_program, out_result);
}
