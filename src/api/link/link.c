// link.c: linkers, and the call that makes one module from an index and from other modules.
#include "api/link/link.h"

#include "link/targets.h"

struct loomc_linker_t {
  Handle handle;  // its parent is the context
  loomc_string_view_t module_name;
};

DEFINE_HANDLE(linker)

loomc_status_t loomc_linker_create(loomc_context_t *context, const loomc_linker_options_t *options,
                                   loomc_allocator_t allocator, loomc_linker_t **out_linker) {
  CLEAR_OUT(out_linker);
  loomc_linker_options_t given = {0};
  READ_OPTIONS(options, SLOT(LINKER_OPTIONS, given));
  REQUIRE(context && view_is_valid(given.module_name));
  size_t size = given.module_name.size;
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof **out_linker + size, context, allocator, (void *)out_linker));
  (*out_linker)->module_name = loomc_make_string_view((char *)(*out_linker + 1), size);
  if (size) memcpy(*out_linker + 1, given.module_name.data, size);
  return loomc_ok_status();
}

typedef struct Job {
  loomc_link_options_t options;
  loomc_target_specialization_options_t rows;
  size_t indexed;  // how many providers the index has
  LinkIndex modules;
  LIST(LinkRoot) roots;
} Job;

const char *name_provider(Call *call, loomc_string_view_t given, const Module *module) {
  return SERVES_C && given.size ? view_string(&call->scratch, given) : module->log.files.at[0].name;
}

static void index_modules(Call *call, Job *job) {
  job->modules.arena = &call->scratch;
  for (size_t i = 0; i < job->options.module_provider_count; i++) {
    const loomc_link_module_provider_t *given = &job->options.module_providers[i];
    const Module *ir = &given->module->ir;
    borrow_handle(call, given->module);
    index_module(&job->modules, ir, name_provider(call, given->provider_name, ir), given->role);
  }
  freeze_index(&job->modules);
}

static void add_provider_roots(Call *call, Job *job, const size_t *ordinals, size_t count,
                               uint32_t wanted) {
  for (size_t i = 0; i < count; i++) {
    const LinkProvider *provider = ordinals[i] < job->indexed
                                       ? job->options.link_index->index.providers.at[ordinals[i]]
                                       : job->modules.providers.at[ordinals[i] - job->indexed];
    for (uint32_t k = provider->first; k < provider->first + provider->count; k++) {
      const LinkSymbol *symbol = &provider->index->symbols.at[k];
      if (symbol->flags & wanted)
        list_push(&call->scratch, job->roots, (LinkRoot){.symbol = symbol});
    }
  }
}

static void add_roots(Call *call, Job *job) {
  const loomc_link_options_t *options = &job->options;
  for (size_t i = 0; i < options->root_symbol_count; i++) {
    const char *name = symbol_name(call, options->root_symbols[i]);
    list_push(&call->scratch, job->roots, (LinkRoot){.name = name});
  }
  add_provider_roots(call, job, options->root_provider_ordinals, options->root_provider_count,
                     SYMBOL_EXPORT);
  if (!SERVES_C) return;
  add_provider_roots(call, job, options->test_provider_ordinals, options->test_provider_count,
                     options->flags & LINK_STRIP_TESTS ? 0 : SYMBOL_TEST);
}

// ---- Targets ----

static void aim(Def *def, const loomc_target_profile_t *profile) {
  if (def) write_target(def, named_profile_of(profile));
}

static void write_targets(Call *call, const Job *job) {
  const loomc_target_profile_t *profile = job->options.target_profile;
  for (uint32_t i = 0; profile && i < call->module->defs.count; i++) {
    Def *def = call->module->defs.at[i];
    if (def->root->op == OP_KERNEL_DEF || def->root->op == OP_TARGET_DECL) aim(def, profile);
  }
  if (!SERVES_C) return;
  for (size_t i = 0; i < job->rows.target_binding_count; i++) {
    const loomc_target_binding_t *row = &job->rows.target_bindings[i];
    aim(find_target_decl(call->module, symbol_name(call, row->target_symbol)), row->target_profile);
  }
  for (size_t i = 0; i < job->rows.specialization_count; i++) {
    const loomc_target_specialization_t *row = &job->rows.specializations[i];
    aim(find_root(call->module, symbol_name(call, row->function_symbol)), row->target_profile);
  }
}

// ---- Linking ----

static void add_plan(Call *call, const Link *link, uint32_t count) {
  Text plan = {.arena = &call->scratch};
  for (uint32_t i = 0; i < count; i++) {
    const Def *def = call->module->defs.at[i];
    const LinkSymbol *from = link->origins[i];
    if (!def->name) continue;
    text_format(&plan, "%s @%s from %s", op_spelling(def->root->op), def->name,
                from->provider->name);
    if (strcmp(def->name, from->name) != 0) text_format(&plan, ", where it is @%s", from->name);
    text_byte(&plan, '\n');
  }
  add_artifact(call, LOOMC_ARTIFACT_KIND_REPORT, LOOMC_ARTIFACT_FORMAT_LINK_PLAN_TEXT,
               "link-plan.txt", &plan);
}

// The module's first file is empty, and holds its name.
static void link_job(Call *call) {
  Job *job = call->data;
  const loomc_link_options_t *options = &job->options;
  Module *module = call->module;
  module_init(module);
  module_of(call)->progress = (Progress){.stage = STAGE_VERIFIED, .edited = true};
  add_source_file(&module->log,
                  SERVES_C && options->module_name.size
                      ? view_string(&call->scratch, options->module_name)
                      : "<linked>",
                  "", 0, &(SourceFile){0});
  borrow_handle(call, options->link_index);
  index_modules(call, job);
  add_roots(call, job);
  Link link = {{options->link_index ? &options->link_index->index : NULL, &job->modules},
               options->flags | (options->mode ? 0 : LINK_MERGE),
               job->roots.at,
               job->roots.count,
               NULL};
  link_symbols(module, &link);
  uint32_t count = module->defs.count;
  if (!call_failed(call)) apply_config(call, &options->config, NULL);
  if (!call_failed(call)) write_targets(call, job);
  if (options->artifact_flags) add_plan(call, &link, count);
}

static bool ordinals_are_valid(const size_t *ordinals, size_t count, size_t limit) {
  for (size_t i = 0; i < count; i++) {
    if (!ordinals || ordinals[i] >= limit) return false;
  }
  return true;
}

loomc_status_t verify_input(const loomc_module_t *module, loomc_allocator_t allocator,
                            loomc_result_t **out_result) {
  if (module->progress.stage != STAGE_PARSED) return loomc_ok_status();
  LOOMC_RETURN_IF_ERROR(loomc_module_verify((loomc_module_t *)module, NULL, allocator, out_result));
  if (!loomc_result_succeeded(*out_result)) return loomc_ok_status();
  loomc_result_release(*out_result);
  *out_result = NULL;
  return loomc_ok_status();
}

loomc_status_t check_library(const loomc_link_index_t *index) {
  if (!index || !index->has_inputs) return loomc_ok_status();
  return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "the index must hold only libraries");
}

loomc_status_t check_link_targets(const loomc_target_profile_t *profile,
                                  const loomc_target_specialization_options_t *rows,
                                  const loomc_target_environment_t *environment) {
  if (!SERVES_C) return loomc_ok_status();
  REQUIRE(!profile || !(rows->specialization_count || rows->target_binding_count));
  for (size_t i = 0; i < rows->specialization_count; i++) {
    REQUIRE(rows->specializations && view_is_valid(rows->specializations[i].function_symbol));
    LOOMC_RETURN_IF_ERROR(check_domain(rows->specializations[i].target_profile, environment));
  }
  for (size_t i = 0; i < rows->target_binding_count; i++) {
    REQUIRE(rows->target_bindings && view_is_valid(rows->target_bindings[i].target_symbol));
    LOOMC_RETURN_IF_ERROR(check_domain(rows->target_bindings[i].target_profile, environment));
  }
  return profile ? check_domain(profile, environment) : loomc_ok_status();
}

static loomc_status_t check_link(const Job *job, const loomc_context_t *context) {
  const loomc_link_options_t *options = &job->options;
  const loomc_link_index_t *index = options->link_index;
  size_t modules = options->module_provider_count;
  size_t providers = job->indexed + modules;
  size_t roots =
      options->root_symbol_count + options->root_provider_count + options->test_provider_count;
  uint32_t root_flags = LINK_INPUT_EXPORTS | LINK_INPUT_TESTS | LINK_ALL_INPUTS;
  REQUIRE(index ? !index->handle.parent || index->handle.parent == context : modules != 0);
  if (modules) LOOMC_RETURN_IF_ERROR(check_library(index));
  REQUIRE(options->mode <= LOOMC_LINK_MODE_LINK && options->flags < 2 * LINK_ALL_INPUTS &&
          options->artifact_flags <= 1 && view_is_valid(options->module_name));
  if (options->mode ? !roots && !(options->flags & root_flags) : roots != 0) {
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT,
                     options->mode ? "a link needs roots" : "a merge takes no roots");
  }
  REQUIRE(
      ordinals_are_valid(options->root_provider_ordinals, options->root_provider_count, providers));
  REQUIRE(
      ordinals_are_valid(options->test_provider_ordinals, options->test_provider_count, providers));
  for (size_t i = 0; i < options->root_symbol_count; i++)
    REQUIRE(options->root_symbols && view_is_valid(options->root_symbols[i]));
  for (size_t i = 0; i < modules; i++) {
    REQUIRE(options->module_providers);
    const loomc_link_module_provider_t *given = &options->module_providers[i];
    LOOMC_RETURN_IF_ERROR(check_usable(given->module));
    REQUIRE(given->module->handle.parent == context && !given->module->progress.plan &&
            !given->module->ir.shader && provider_is_valid(given->provider_name, given->role));
  }
  LOOMC_RETURN_IF_ERROR(
      check_link_targets(options->target_profile, &job->rows, environment_in(context)));
  return check_config(&options->config);
}

loomc_status_t loomc_link_module(loomc_linker_t *linker, loomc_workspace_t *workspace,
                                 const loomc_link_options_t *options, loomc_module_t **out_module,
                                 loomc_result_t **out_result) {
  CLEAR_OUT(out_module);
  CLEAR_OUT(out_result);
  REQUIRE(linker && workspace);
  loomc_allocator_t allocator = linker->handle.allocator;
  Job job = {0};
  READ_OPTIONS(options, SLOT(LINK_OPTIONS, job.options),
               SLOT(TARGET_SPECIALIZATION_OPTIONS, job.rows));
  job.indexed = loomc_link_index_provider_count(job.options.link_index);
  if (!job.options.module_name.size) job.options.module_name = linker->module_name;
  LOOMC_RETURN_IF_ERROR(check_link(&job, linker->handle.parent));
  for (size_t i = 0; i < job.options.module_provider_count; i++) {
    LOOMC_RETURN_IF_ERROR(
        verify_input(job.options.module_providers[i].module, allocator, out_result));
    if (*out_result) return loomc_ok_status();
  }
  return make_module(linker->handle.parent, workspace, &(Call){.work = link_job, .data = &job},
                     allocator, out_module, out_result);
}
