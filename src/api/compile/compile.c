// compile.c: compilers, and the calls that lower a module.
#include "loomc/compile.h"

#include "api/compile/emit.h"
#include "api/compile/low_text.h"
#include "api/compile/pass_program.h"
#include "api/product/product.h"
#include "driver/report.h"
#include "loom/verify.h"
#include "sanitize/sanitize.h"
#include "wgsl/wgsl.h"

// Its parent is its context.
struct loomc_compiler_t {
  Handle handle;
};

DEFINE_HANDLE(compiler)

loomc_status_t loomc_compiler_create(loomc_context_t *context,
                                     const loomc_compiler_options_t *options,
                                     loomc_allocator_t allocator, loomc_compiler_t **out_compiler) {
  CLEAR_OUT(out_compiler);
  REQUIRE(context);
  loomc_compiler_options_t given = {0};
  READ_OPTIONS(options, SLOT(COMPILER_OPTIONS, given));
  return handle_create(sizeof **out_compiler, context, allocator, (void *)out_compiler);
}

// What either call asks for.
typedef struct Job {
  const loomc_target_environment_t *environment;
  const loomc_pass_program_t *program;  // may be NULL
  Stage goal;
  loomc_sanitizer_options_t sanitizer;
  const loomc_target_profile_t *profile;  // may be NULL
  loomc_lowering_options_t lowering;
  loomc_target_specialization_options_t rows;
  loomc_compile_report_options_t report;
  const loomc_string_view_t *roots;
  size_t root_count;
  bool roots_excluded;
  loomc_config_options_t config;
  const Module *config_module;
  uint32_t artifact_flags;
  Plan *plan;  // empty at first
  bool emits;
  Emission emission;  // its identifier names the artifacts even when nothing is emitted
} Job;

static RootNames root_names(Call *call, const Job *job) {
  Name *names = arena_array(&call->scratch, Name, job->root_count);
  for (size_t i = 0; i < job->root_count; i++) names[i] = symbol_name(call, job->roots[i]);
  return (RootNames){names, (uint32_t)job->root_count, job->roots_excluded};
}

static Wishes wishes_of(Call *call, const Job *job) {
  Wishes wishes = {.roots = root_names(call, job),
                   .rows = job->rows,
                   .profile = job->profile,
                   .target = job->emission.target,
                   .flags = job->lowering.flags,
                   .subgroup_size = job->lowering.subgroup_size,
                   .sanitizer = job->sanitizer};
  if (SERVES_C && !wishes.target && job->environment && job->environment->count == 1)
    wishes.target = job->environment->targets[0];
  return wishes;
}

static void make_plan(Call *call, const Job *job) {
  // Without a seal, only what expansion could have made can go on.
  for (uint32_t i = 0; i < call->module->defs.count; i++) {
    const Def *def = call->module->defs.at[i];
    if (op_is_core(def->root->op)) verify_unlowered(def);
  }
  if (call_failed(call)) return;
  Wishes wishes = wishes_of(call, job);
  if (call->module->shader) wgsl_show_entries(call->module);
  fill_plan(call, job->plan, &wishes);
  if (call->module->shader) wgsl_hide_entries(call->module);
}

static void check_part(Call *call, const Part *part, const void *unused) {
  (void)unused;
  run_pass(call->module, &(Pass){.run = insert_checks}, &part->profile);
}

static void expand(Call *call, const Job *job) {
  Progress *progress = &module_of(call)->progress;
  rebuild_entries(call, false);
  if (call_failed(call)) return;
  start_edit(call);
  expand_plan(call, job->plan, job->lowering.flags & LOOMC_LOWERING_FLAG_RETARGET);
  each_part(call, job->plan, check_part, NULL);
  progress->plan = handle_retain(job->plan);
  progress->stage = STAGE_EXPANDED;
  progress->is_built = true;
  report_stage(call->report, "expand", true);
}

// Checks need the source, so a module that is past that must have them already.
static void expect_checks(Call *call, const Job *job) {
  const Def *entry = call->module->defs.at[0];
  if (job->sanitizer.checks & ~(uint64_t)attr_int(entry->root->attrs, "sanitizers", 0))
    refuse_late_checks(entry);
}

static void add_text_artifact(Call *call, const Job *job, loomc_artifact_kind_t kind,
                              const char *suffix) {
  loomc_string_view_t identifier = job->emission.identifier;
  Text name = {.arena = &call->scratch};
  text_append(&name, identifier.data, identifier.size);
  text_format(&name, "%s%s", identifier.size ? "" : "module", suffix);
  add_module_text(call, kind, text_string(&name));
}

// NULL if none is asked for.
static Report *open_report(Call *call, const loomc_compile_report_options_t *options) {
  if (!options->mode && !options->dump_count) return NULL;
  const char **stages = arena_array(&call->scratch, const char *, options->dump_count);
  for (size_t i = 0; i < options->dump_count; i++)
    stages[i] = view_string(&call->scratch, options->dump_ir_after[i]);
  return start_report(call->module, &call->scratch, stages, (uint32_t)options->dump_count,
                      options->mode == LOOMC_COMPILE_REPORT_MODE_DETAILS);
}

static void add_report(Call *call, loomc_string_view_t identifier) {
  Text json = {.arena = &call->scratch};
  write_report(call->report, &json);
  add_artifact(
      call, LOOMC_ARTIFACT_KIND_REPORT, LOOMC_ARTIFACT_FORMAT_COMPILE_REPORT_JSON,
      SERVES_C && identifier.size ? view_string(&call->scratch, identifier) : "compile-report.json",
      &json);
}

static void compile(Call *call) {
  const Job *job = call->data;
  const loomc_pass_program_t *program = job->program;
  Progress *progress = &module_of(call)->progress;
  call->report = open_report(call, &job->report);
  if (job->goal) take_up_low_text(call, job->plan, wishes_of(call, job), job->environment);
  if (call_failed(call)) return;
  bool expands = job->goal >= STAGE_EXPANDED && progress->stage < STAGE_EXPANDED;
  bool has_rows = job->rows.specialization_count || job->rows.target_binding_count;
  if (ensure_verified(call) && (expands || (has_rows && !progress->plan))) make_plan(call, job);
  if (!call_failed(call)) apply_config(call, &job->config, SERVES_C ? job->config_module : NULL);
  if (!call_failed(call) && expands) expand(call, job);
  if (!call_failed(call) && !expands && job->sanitizer.checks) expect_checks(call, job);
  if (!call_failed(call) && program && program->list.passes.count)
    run_named_passes(call, &program->list);
  if (!call_failed(call) && job->goal == STAGE_LOWERED && progress->stage < STAGE_LOWERED)
    finish_pipeline(call);
  if (job->goal) progress->is_cfg = program && program->is_cfg;
  if (!call_failed(call) && job->emits) emit_artifacts(call, &job->emission);
  if (call_failed(call)) return;
  if (job->artifact_flags & LOOMC_COMPILE_ARTIFACT_FLAG_MODULE_TEXT)
    add_text_artifact(call, job, LOOMC_ARTIFACT_KIND_MODULE, ".loom");
  if (SERVES_C && job->artifact_flags & LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG)
    add_text_artifact(call, job, LOOMC_ARTIFACT_KIND_LAUNCH_CONFIG, ".launch.loom");
  if (call->report && !call_failed(call)) add_report(call, job->report.identifier);
}

static loomc_status_t already_compiled(const Plan *plan) {
  const Profile *first = &plan->parts.at->profile;
  return status_of(LOOMC_STATUS_FAILED_PRECONDITION,
                   "the module is already compiled for %s:%s; clone a module before compiling it",
                   first->family, first->name);
}

// What an earlier compile has settled, in `plan`, cannot be asked for in another way.
static loomc_status_t check_profile(const Job *job, const Plan *plan,
                                    const loomc_target_profile_t *profile) {
  LOOMC_RETURN_IF_ERROR(check_domain(profile, job->environment));
  return !plan || plan_has(plan, profile) ? loomc_ok_status() : already_compiled(plan);
}

static loomc_status_t check_profiles(Job *job, const Plan *plan) {
  const loomc_target_specialization_options_t *rows = &job->rows;
  REQUIRE(rows->specializations || !rows->specialization_count);
  REQUIRE(rows->target_bindings || !rows->target_binding_count);
  REQUIRE(!job->profile || !(rows->specialization_count || rows->target_binding_count));
  for (size_t i = 0; i < rows->specialization_count; i++) {
    loomc_target_specialization_t row = rows->specializations[i];
    REQUIRE(row.function_symbol.data && row.function_symbol.size);
    LOOMC_RETURN_IF_ERROR(check_profile(job, plan, row.target_profile));
  }
  for (size_t i = 0; i < rows->target_binding_count; i++) {
    loomc_target_binding_t row = rows->target_bindings[i];
    REQUIRE(row.target_symbol.data && row.target_symbol.size);
    LOOMC_RETURN_IF_ERROR(check_profile(job, plan, row.target_profile));
  }
  if (plan && (job->root_count || job->lowering.flags || job->lowering.subgroup_size))
    return already_compiled(plan);
  if (!job->profile) job->profile = job->lowering.default_profile;
  return job->profile ? check_profile(job, plan, job->profile) : loomc_ok_status();
}

static loomc_status_t check_report_options(const loomc_compile_report_options_t *options) {
  REQUIRE(options->mode <= LOOMC_COMPILE_REPORT_MODE_DETAILS && view_is_valid(options->identifier));
  for (size_t i = 0; i < options->dump_count; i++) {
    REQUIRE(options->dump_ir_after && view_is_valid(options->dump_ir_after[i]));
  }
  return loomc_ok_status();
}

static loomc_status_t run_job(Job *job, const loomc_context_t *context,
                              const loomc_pass_program_t *program, loomc_module_t *module,
                              loomc_allocator_t allocator, loomc_result_t **out_result) {
  if (SERVES_C &&
      (module->handle.parent != context || (program && program->handle.parent != context))) {
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT,
                     "the compiler, the pass program and the module must share a context");
  }
  REQUIRE(!program || !job->sanitizer.checks);
  LOOMC_RETURN_IF_ERROR(check_sanitizer(&job->sanitizer));
  job->program = program;
  if (program) job->sanitizer = program->sanitizer;
  if (job->lowering.flags & LOOMC_LOWERING_FLAG_MODULE_TEXT) {
    job->lowering.flags &= ~(uint32_t)LOOMC_LOWERING_FLAG_MODULE_TEXT;
    job->artifact_flags |= LOOMC_COMPILE_ARTIFACT_FLAG_MODULE_TEXT;
    job->emits = false;
  }
  job->goal = program && !(program->list.text && job->emits) ? program->goal : STAGE_LOWERED;
  REQUIRE(job->lowering.flags < LOOMC_LOWERING_FLAG_MODULE_TEXT);
  uint32_t subgroup_size = job->lowering.subgroup_size;
  REQUIRE(!(subgroup_size & (subgroup_size - 1)) && subgroup_size % 4 == 0 && subgroup_size <= 64);
  REQUIRE(job->goal || !(job->artifact_flags & LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG));
  LOOMC_RETURN_IF_ERROR(check_usable(module));
  LOOMC_RETURN_IF_ERROR(check_config(&job->config));
  LOOMC_RETURN_IF_ERROR(check_report_options(&job->report));
  LOOMC_RETURN_IF_ERROR(check_profiles(job, SERVES_C ? module->progress.plan : NULL));
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof(Plan), NULL, module->handle.allocator, (void *)&job->plan));
  Call call = {.work = compile, .data = job, .max_errors = program ? program->max_errors : 0};
  loomc_status_t status = call_module(module, &call, allocator, out_result);
  if (SERVES_C && status && call.result) module->spoiled = true;
  module->ir.trace = NULL;
  handle_release(job->plan);
  return status;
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

static loomc_status_t read_module_job(Job *job, const loomc_compile_options_t *options,
                                      const loomc_module_t *module) {
  loomc_compile_options_t given = {0};
  READ_OPTIONS(options, SLOT(COMPILE_OPTIONS, given), SLOT(LOWERING_OPTIONS, job->lowering),
               SLOT(TARGET_SPECIALIZATION_OPTIONS, job->rows),
               SLOT(COMPILE_REPORT_OPTIONS, job->report));
  REQUIRE(view_is_valid(given.module_name));
  if (given.artifact_flags &
      ~(LOOMC_COMPILE_ARTIFACT_FLAG_MODULE_TEXT | LOOMC_COMPILE_ARTIFACT_FLAG_REPORT_JSON |
        LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG)) {
    return status_of(LOOMC_STATUS_UNIMPLEMENTED,
                     "a compile gives only MODULE_TEXT, REPORT_JSON and LAUNCH_CONFIG");
  }
  if (given.artifact_flags & LOOMC_COMPILE_ARTIFACT_FLAG_REPORT_JSON && !job->report.mode)
    job->report.mode = LOOMC_COMPILE_REPORT_MODE_SUMMARY;
  job->artifact_flags = given.artifact_flags;
  job->emission.identifier = given.module_name;
  job->config.flags = given.config_flags;
  return read_config_module(job, given.config_module, module);
}

loomc_status_t loomc_compile_module(loomc_compiler_t *compiler, loomc_workspace_t *workspace,
                                    const loomc_pass_program_t *pass_program,
                                    loomc_module_t *module, const loomc_compile_options_t *options,
                                    loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  REQUIRE(compiler && workspace && pass_program && module);
  Job job = {.environment = environment_in(compiler->handle.parent)};
  LOOMC_RETURN_IF_ERROR(read_module_job(&job, options, module));
  return run_job(&job, compiler->handle.parent, pass_program, module, allocator, out_result);
}

loomc_status_t compile_open_request(const loomc_compiler_t *compiler,
                                    const loomc_pass_program_t *pass_program,
                                    const loomc_request_t *request, const OpenRequest *open,
                                    const loomc_compile_options_t *options,
                                    loomc_allocator_t allocator, loomc_result_t **out_result) {
  Job job = {.environment = environment_in(compiler->handle.parent),
             .roots = open->roots,
             .root_count = request->root_count,
             .emits = !pass_program};
  LOOMC_RETURN_IF_ERROR(read_emission(job.environment, NULL, &job.emission));
  LOOMC_RETURN_IF_ERROR(read_module_job(&job, options, open->module));
  job.lowering.flags |= request->lowering_flags;
  if (!job.lowering.subgroup_size) job.lowering.subgroup_size = request->subgroup_size;
  if (!job.lowering.default_profile)
    job.lowering.default_profile = (loomc_target_profile_t *)request->profile;
  return run_job(&job, compiler->handle.parent, pass_program, open->module, allocator, out_result);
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
               SLOT(TARGET_SPECIALIZATION_OPTIONS, job.rows),
               SLOT(COMPILE_REPORT_OPTIONS, job.report), SLOT(SANITIZER_OPTIONS, job.sanitizer));
  REQUIRE(!(given.artifact_flags & ~LOOMC_COMPILE_ARTIFACT_FLAG_LAUNCH_CONFIG));
  REQUIRE(!given.root_count || !given.excluded_root_count);
  job.roots_excluded = SERVES_C && given.excluded_root_count != 0;
  job.roots = job.roots_excluded ? given.excluded_roots : given.roots;
  job.root_count = given.root_count + given.excluded_root_count;
  for (size_t i = 0; i < job.root_count; i++) REQUIRE(job.roots && view_is_valid(job.roots[i]));
  job.profile = given.target_profile;
  job.artifact_flags = given.artifact_flags;
  if (given.config) job.config = *given.config;
  LOOMC_RETURN_IF_ERROR(read_emission(job.environment, given.emit_options, &job.emission));
  return run_job(&job, compiler->handle.parent, pass_program, module, allocator, out_result);
}

loomc_status_t loomc_pass_program_run(const loomc_pass_program_t *pass_program,
                                      loomc_workspace_t *workspace, loomc_module_t *module,
                                      const loomc_pass_run_options_t *options,
                                      loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  REQUIRE(pass_program && workspace && module);
  Job job = {.environment = environment_in(pass_program->handle.parent)};
  loomc_pass_run_options_t given = {0};
  READ_OPTIONS(options, SLOT(PASS_RUN_OPTIONS, given), SLOT(LOWERING_OPTIONS, job.lowering),
               SLOT(TARGET_SPECIALIZATION_OPTIONS, job.rows));
  return run_job(&job, pass_program->handle.parent, pass_program, module, allocator, out_result);
}
