// compile.c: compilers, pass programs, and the two calls that lower a module with them.
#include "loomc/compile.h"

#include "api/emit.h"
#include "api/pipeline.h"
#include "loom/verify.h"

// The parent of each is its context.
struct loomc_compiler_t {
  Handle handle;
};

struct loomc_pass_program_t {
  Handle handle;
  Stage goal;
  uint32_t max_errors;
};

DEFINE_HANDLE(compiler)
DEFINE_HANDLE(pass_program)

loomc_status_t loomc_compiler_create(loomc_context_t *context,
                                     const loomc_compiler_options_t *options,
                                     loomc_allocator_t allocator, loomc_compiler_t **out_compiler) {
  CLEAR_OUT(out_compiler);
  REQUIRE(context);
  loomc_compiler_options_t given = {0};
  READ_OPTIONS(options, SLOT(COMPILER_OPTIONS, given));
  return handle_create(sizeof **out_compiler, context, allocator, (void *)out_compiler);
}

loomc_status_t loomc_pass_program_create_empty(loomc_context_t *context,
                                               const loomc_pass_program_options_t *options,
                                               loomc_allocator_t allocator,
                                               loomc_pass_program_t **out_pass_program) {
  CLEAR_OUT(out_pass_program);
  REQUIRE(context);
  loomc_pass_program_options_t given = {0};
  READ_OPTIONS(options, SLOT(PASS_PROGRAM_OPTIONS, given));
  return handle_create(sizeof **out_pass_program, context, allocator, (void *)out_pass_program);
}

loomc_status_t loomc_pass_program_create_from_target_pipeline(
    loomc_context_t *context, const loomc_target_pipeline_options_t *options,
    loomc_allocator_t allocator, loomc_pass_program_t **out_pass_program,
    loomc_result_t **out_result) {
  CLEAR_OUT(out_pass_program);
  CLEAR_OUT(out_result);
  REQUIRE(context);
  loomc_target_pipeline_options_t given = {0};
  READ_OPTIONS(options, SLOT(TARGET_PIPELINE_OPTIONS, given));
  REQUIRE(given.kind <= LOOMC_TARGET_PIPELINE_KIND_SOURCE_LOW);
  REQUIRE(given.control_flow_lowering <= LOOMC_TARGET_CONTROL_FLOW_LOWERING_STRUCTURED_LOW);
  if (!environment_in(context)) {
    return status_of(LOOMC_STATUS_FAILED_PRECONDITION, "the context has no target environment");
  }
  loomc_pass_program_t *program;
  LOOMC_RETURN_IF_ERROR(loomc_pass_program_create_empty(context, NULL, allocator, &program));
  program->goal =
      given.kind == LOOMC_TARGET_PIPELINE_KIND_SOURCE_LOW ? STAGE_EXPANDED : STAGE_LOWERED;
  program->max_errors = given.source_to_low_max_errors;
  loomc_status_t status = empty_result(allocator, out_result);
  if (status) {
    handle_release(program);
  } else {
    *out_pass_program = program;
  }
  return status;
}

// What either call asks for.
typedef struct Job {
  const loomc_target_environment_t *environment;
  Stage goal;
  const loomc_target_profile_t *profile;  // may be NULL
  loomc_lowering_options_t lowering;
  loomc_target_specialization_options_t rows;
  const loomc_string_view_t *roots;
  size_t root_count;
  bool roots_excluded;
  loomc_config_options_t config;
  const Module *config_module;
  uint32_t artifact_flags;
  bool emits;
  Emission emission;  // its identifier names the artifacts even when nothing is emitted
} Job;

static bool choose_profile(Call *call, const Job *job) {
  Progress *progress = &module_of(call)->progress;
  const Target *target = job->profile ? job->profile->target : job->emission.target;
  if (!target && job->environment && job->environment->count == 1)
    target = job->environment->targets[0];
  if (!job->profile && (!target || !target->profile_count)) {
    report_error(&call->module->log, (Span){0}, "TARGET/MISSING",
                 "no target profile is given, and the environment has no single one to take");
    return false;
  }
  progress->target = target;
  progress->profile = job->profile ? *job->profile->profile : target->profiles[0];
  return true;
}

static RootNames root_names(Call *call, const Job *job) {
  size_t count = job->root_count ? job->root_count : job->rows.specialization_count;
  Name *names = arena_array(&call->scratch, Name, count);
  for (size_t i = 0; i < count; i++) {
    loomc_string_view_t symbol =
        job->root_count ? job->roots[i] : job->rows.specializations[i].function_symbol;
    names[i] = module_name(call->module, view_string(&call->scratch, symbol_view(symbol)));
  }
  return (RootNames){names, (uint32_t)count, job->roots_excluded};
}

static void expand(Call *call, const Job *job) {
  Progress *progress = &module_of(call)->progress;
  uint32_t flags = job->lowering.flags;
  // Core text may come from any stage, but only what expansion could have made can go on.
  for (uint32_t i = 0; i < call->module->defs.count; i++) {
    const Def *def = call->module->defs.at[i];
    if (op_is_core(def->root->op)) verify_unlowered(def);
  }
  if (call_failed(call) || !choose_profile(call, job)) return;
  if (flags & LOOMC_LOWERING_FLAG_UNCHECKED) progress->profile.unchecked = true;
  if (flags & LOOMC_LOWERING_FLAG_SCALAR) progress->profile.lanes = 1;
  ExpandOptions options = {.profile = &progress->profile,
                           .retarget = flags & LOOMC_LOWERING_FLAG_RETARGET};
  start_edit(call);
  expand_roots(call->module, root_names(call, job), &options);
  progress->stage = STAGE_EXPANDED;
}

static void lower(Call *call) {
  Progress *progress = &module_of(call)->progress;
  start_edit(call);
  for (uint32_t i = 0; i < progress->target->pass_count && !call_failed(call); i++) {
    run_pass(call->module, &progress->target->passes[i], &progress->profile);
  }
  progress->stage = STAGE_LOWERED;
}

static void add_text_artifact(Call *call, const Job *job, loomc_artifact_kind_t kind,
                              const char *suffix) {
  loomc_string_view_t identifier = job->emission.identifier;
  Text name = {.arena = &call->scratch};
  text_append(&name, identifier.data, identifier.size);
  text_format(&name, "%s%s", identifier.size ? "" : "module", suffix);
  add_module_text(call, kind, text_string(&name));
}

static void compile(Call *call) {
  const Job *job = call->data;
  const Progress *progress = &module_of(call)->progress;
  if (ensure_verified(call)) apply_config(call, &job->config, job->config_module);
  if (!call_failed(call) && job->goal >= STAGE_EXPANDED && progress->stage < STAGE_EXPANDED)
    expand(call, job);
  if (!call_failed(call) && job->goal == STAGE_LOWERED && progress->stage < STAGE_LOWERED)
    lower(call);
  if (!call_failed(call) && job->emits) emit_artifacts(call, &job->emission);
  if (call_failed(call)) return;
  if (job->artifact_flags & LOOMC_COMPILE_ARTIFACT_FLAG_MODULE_TEXT)
    add_text_artifact(call, job, LOOMC_ARTIFACT_KIND_MODULE, ".loom");
  if (job->artifact_flags & LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG)
    add_text_artifact(call, job, LOOMC_ARTIFACT_KIND_LAUNCH_CONFIG, ".launch.loom");
}

static loomc_status_t read_rows(Job *job) {
  const loomc_target_specialization_options_t *rows = &job->rows;
  REQUIRE(rows->specializations || !rows->specialization_count);
  REQUIRE(!job->profile || !(rows->specialization_count || rows->target_binding_count));
  if (rows->target_binding_count) {
    return status_of(LOOMC_STATUS_UNIMPLEMENTED, "target bindings are not supported");
  }
  for (size_t i = 0; i < rows->specialization_count; i++) {
    loomc_target_specialization_t row = rows->specializations[i];
    REQUIRE(row.target_profile && row.function_symbol.data && row.function_symbol.size);
    if (job->profile && job->profile->profile != row.target_profile->profile) {
      return status_of(LOOMC_STATUS_UNIMPLEMENTED, "one compile lowers for one profile");
    }
    if (!job->profile || job->profile->handle.parent == job->environment)
      job->profile = row.target_profile;
  }
  return loomc_ok_status();
}

// What an earlier compile has settled cannot be asked for again.
static loomc_status_t check_continuation(const Job *job, const Progress *progress) {
  if (progress->stage < STAGE_EXPANDED) return loomc_ok_status();
  bool same_profile = !job->profile || (job->profile->target == progress->target &&
                                        job->profile->profile->name == progress->profile.name);
  if (same_profile && !job->root_count && !job->lowering.flags) return loomc_ok_status();
  return status_of(LOOMC_STATUS_FAILED_PRECONDITION,
                   "the module is already compiled for %s:%s; clone a module before compiling it",
                   progress->profile.family, progress->profile.name);
}

static loomc_status_t run_job(Job *job, const loomc_compiler_t *compiler,
                              const loomc_pass_program_t *program, loomc_module_t *module,
                              loomc_allocator_t allocator, loomc_result_t **out_result) {
  const void *context = compiler->handle.parent;
  if (module->handle.parent != context || (program && program->handle.parent != context)) {
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT,
                     "the compiler, the pass program and the module must share a context");
  }
  job->goal = program ? program->goal : STAGE_LOWERED;
  REQUIRE(job->lowering.flags < 2 * LOOMC_LOWERING_FLAG_SCALAR);
  REQUIRE(job->goal || !(job->artifact_flags & LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG));
  LOOMC_RETURN_IF_ERROR(check_usable(module));
  LOOMC_RETURN_IF_ERROR(check_config(&job->config));
  LOOMC_RETURN_IF_ERROR(read_rows(job));
  if (job->profile && job->profile->handle.parent != job->environment) {
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT,
                     "the profile belongs to another environment than the context's");
  }
  LOOMC_RETURN_IF_ERROR(check_continuation(job, &module->progress));
  Call call = {.work = compile, .data = job, .max_errors = program ? program->max_errors : 0};
  return call_module(module, call, allocator, out_result);
}

static loomc_status_t read_config_module(Job *job, const loomc_module_t *values,
                                         const loomc_module_t *module) {
  if (!values) return loomc_ok_status();
  LOOMC_RETURN_IF_ERROR(check_usable(values));
  REQUIRE(values != module && values->handle.parent == module->handle.parent);
  for (uint32_t i = 0; i < values->ir.defs.count; i++) {
    if (values->ir.defs.at[i]->root->op == OP_CONFIG_DEF) continue;
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "a config module may hold only config.def ops");
  }
  job->config_module = &values->ir;
  return loomc_ok_status();
}

loomc_status_t loomc_compile_module(loomc_compiler_t *compiler, loomc_workspace_t *workspace,
                                    const loomc_pass_program_t *pass_program,
                                    loomc_module_t *module, const loomc_compile_options_t *options,
                                    loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  REQUIRE(compiler && workspace && pass_program && module);
  Job job = {.environment = environment_in(compiler->handle.parent)};
  loomc_compile_options_t given = {0};
  READ_OPTIONS(options, SLOT(COMPILE_OPTIONS, given), SLOT(LOWERING_OPTIONS, job.lowering),
               SLOT(TARGET_SPECIALIZATION_OPTIONS, job.rows));
  REQUIRE(view_is_valid(given.module_name));
  if (given.artifact_flags &
      ~(LOOMC_COMPILE_ARTIFACT_FLAG_MODULE_TEXT | LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG)) {
    return status_of(LOOMC_STATUS_UNIMPLEMENTED,
                     "a compile gives only MODULE_TEXT and LAUNCH_CONFIG");
  }
  job.artifact_flags = given.artifact_flags;
  job.emission.identifier = given.module_name;
  job.config.flags = given.config_flags;
  LOOMC_RETURN_IF_ERROR(read_config_module(&job, given.config_module, module));
  return run_job(&job, compiler, pass_program, module, allocator, out_result);
}

loomc_status_t loomc_compile_artifact(loomc_compiler_t *compiler, loomc_workspace_t *workspace,
                                      const loomc_pass_program_t *pass_program,
                                      loomc_module_t *module,
                                      const loomc_compile_artifact_options_t *options,
                                      loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  REQUIRE(compiler && workspace && module);
  Job job = {.environment = environment_in(compiler->handle.parent), .emits = true};
  loomc_compile_artifact_options_t given = {0};
  READ_OPTIONS(options, SLOT(COMPILE_ARTIFACT_OPTIONS, given), SLOT(LOWERING_OPTIONS, job.lowering),
               SLOT(TARGET_SPECIALIZATION_OPTIONS, job.rows));
  REQUIRE(!(given.artifact_flags & ~LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG));
  REQUIRE(!given.root_count || !given.excluded_root_count);
  job.roots_excluded = given.excluded_root_count != 0;
  job.roots = job.roots_excluded ? given.excluded_roots : given.roots;
  job.root_count = given.root_count + given.excluded_root_count;
  for (size_t i = 0; i < job.root_count; i++) REQUIRE(job.roots && view_is_valid(job.roots[i]));
  job.profile = given.target_profile;
  job.artifact_flags = given.artifact_flags;
  if (given.config) job.config = *given.config;
  LOOMC_RETURN_IF_ERROR(read_emission(job.environment, given.emit_options, &job.emission));
  return run_job(&job, compiler, pass_program, module, allocator, out_result);
}
