// pass_program.c: making pass programs, from a target pipeline or from text, and running them.
#include "api/compile/pass_program.h"

#include "api/compile/low_text.h"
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
  loomc_status_t status = empty_result(allocator, out_result);
  *out_pass_program = keep_on_success(*out_pass_program, *out_result);
  return status;
}

// ---- Text ----

typedef struct Reading {
  loomc_pass_program_t *program;
  loomc_string_view_t text, identifier;
} Reading;

static void read_text(Call *call) {
  const Reading *reading = call->data;
  loomc_pass_program_t *program = reading->program;
  Arena *arena = &program->handle.arena;
  Diagnostics *log = &call->module->log;
  share_guard(&program->handle, call);
  PassList *list = &program->list;
  list->identifier =
      reading->identifier.size ? view_string(arena, reading->identifier) : "<pipeline>";
  SourceFile file;
  if (!add_source_file(log, list->identifier, reading->text.data, reading->text.size, &file))
    return;
  const loomc_target_environment_t *environment = environment_in(program->handle.parent);
  read_pass_list(list, arena, log, &file, environment ? environment->targets : NULL,
                 environment ? environment->count : 0);
  program->is_cfg = list->ends_in_cfg;
  if (list->expands || program->sanitizer.checks) program->goal = STAGE_EXPANDED;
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
  loomc_status_t status = run_call_alone(&call, allocator, out_result);
  *out_pass_program = keep_on_success(*out_pass_program, *out_result);
  return status;
}

// ---- Running ----

// `list` is NULL for whatever the target's pipeline has left.
static void run_part(Call *call, const Part *part, const void *list) {
  const Progress *progress = &module_of(call)->progress;
  PassRun run = {call->module, part->target, &part->profile, call->report,
                 .done = find_target_pass(part->target, progress->latest_pass)};
  if (progress->stage == STAGE_LOWERED) run.done = part->target->pass_count;
  if (list) {
    run_listed_passes(&run, list);
  } else {
    run_remaining_passes(&run);
  }
}

void run_named_passes(Call *call, const PassList *list) {
  Progress *progress = &module_of(call)->progress;
  start_edit(call);
  each_part(call, progress->plan, run_part, list);
  for (uint32_t i = 0; i < list->passes.count && !call_failed(call); i++) {
    const char *name = list->passes.at[i].name;
    if (!find_generic_pass(name)) set_latest_pass(progress, name);
  }
}

void finish_pipeline(Call *call) {
  Progress *progress = &module_of(call)->progress;
  start_edit(call);
  each_part(call, progress->plan, run_part, NULL);
  progress->stage = STAGE_LOWERED;
}
