// command.c: building a command product: links, schedules each root, and publishes the requests.
#include "api/link/link.h"
#include "api/product/product.h"
#include "loomc/target/cmd/compiler.h"
#include "target/survey.h"

typedef struct Job {
  CommandBuild build;
  Call *call;
  loomc_cmd_program_module_options_t options;
  loomc_target_specialization_options_t rows;
  loomc_lowering_options_t lowering;
  loomc_cmd_argument_options_t arguments;
  const Module *input;       // NULL if the roots are in the options' index
  const size_t *ordinals;    // of those roots
  loomc_product_t *product;  // NULL for JavaScript, which reads the images
  CommandProgram *programs;

  LinkIndex own;  // of the input
  LIST(LinkRoot) roots;
  Table origins;  // a linked def, to its place in `linked` plus one
  const LinkSymbol **linked;
} Job;

void add_command_artifact(Call *call, const CommandImage *image) {
  Text bytes = {.arena = &call->scratch};
  write_command_image(image, &bytes);
  add_artifact(call, LOOMC_ARTIFACT_KIND_EXECUTABLE, LOOMC_ARTIFACT_FORMAT_CMD_PROGRAM,
               image->strings.at, &bytes);
}

// ---- Targets ----

static bool is_symbol(loomc_string_view_t symbol, Name name) {
  return name && view_is(symbol_view(symbol), name);
}

static const loomc_target_profile_t *profile_of_row(const Job *job, const Def *def, Name name) {
  const loomc_target_profile_t *chosen = NULL;
  uint32_t count = 0;
  for (size_t i = 0; i < job->rows.specialization_count; i++) {
    const loomc_target_specialization_t *row = &job->rows.specializations[i];
    if (is_symbol(row->function_symbol, def->name) && !count++) chosen = row->target_profile;
  }
  for (size_t i = 0; i < job->rows.target_binding_count; i++) {
    const loomc_target_binding_t *row = &job->rows.target_bindings[i];
    if (is_symbol(row->target_symbol, name) && !count++) chosen = row->target_profile;
  }
  if (count > 1) {
    report_error(&def->module->log, def->root->span, "TARGET/COVERED_TWICE",
                 "two rows give a profile to @%s", def->name);
  }
  return chosen;
}

static const loomc_target_profile_t *choose_profile(const Job *job, const Def *def) {
  Name name = attr_text(def->root->attrs, "target");
  bool is_open = name && module_find(def->module, name)->root->op == OP_TARGET_DECL;
  const loomc_target_profile_t *chosen = SERVES_C ? profile_of_row(job, def, name) : NULL;
  if (chosen || (def->root->op == OP_COMMAND_DEF && !is_open)) return chosen;
  chosen = job->options.target_profile;
  return chosen || !SERVES_C ? chosen : job->lowering.default_profile;
}

static bool find_profile(CommandBuild *build, const Def *def, Profile *out) {
  const Job *job = (Job *)build;
  const loomc_target_profile_t *chosen = choose_profile(job, def);
  if (!chosen) return false;
  *out = profile_on_device(named_profile_of(chosen), chosen->device);
  if (job->lowering.subgroup_size) out->subgroup_size = job->lowering.subgroup_size;
  return true;
}

// A row may name what the roots do not reach, as long as the input has it.
static void check_row(Job *job, loomc_string_view_t symbol, bool is_binding) {
  Module *module = job->call->module;
  const char *name = symbol_name(job->call, symbol);
  const Def *def = module_find(module, name);
  const LinkSymbol *local = job->input ? find_local_symbol(job->own.providers.at[0], name) : NULL;
  if (!def && local) def = local->def;
  if (def && (def->root->op == OP_TARGET_DECL) == is_binding) return;
  report_error(&module->log, (Span){0}, is_binding ? "TARGET/BINDING" : "NAME/ENTRY",
               "a row names @%s, but there is no such %s", name,
               is_binding ? "target.decl" : "kernel or program");
}

// ---- Linking ----

static void add_root(Job *job, const LinkSymbol *symbol, const char *name) {
  if (symbol && symbol->flags & SYMBOL_COMMAND) {
    list_push(&job->call->scratch, job->roots, (LinkRoot){.symbol = symbol});
    table_set(&job->call->scratch, &job->origins, (uintptr_t)symbol, 1);
  } else {
    report_error(&job->call->module->log, (Span){0}, "NAME/ENTRY",
                 "there is no command program @%s", name);
  }
}

static void choose_roots(Job *job) {
  const loomc_cmd_program_module_options_t *options = &job->options;
  const LinkIndex *index = !SERVES_C || job->input ? &job->own : &options->library_index->index;
  for (size_t i = 0; i < options->root_symbol_count; i++) {
    if (!SERVES_C || job->input) {
      const char *name = symbol_name(job->call, options->root_symbols[i]);
      add_root(job, find_local_symbol(index->providers.at[0], name), name);
    } else {
      const LinkSymbol *symbol = &index->symbols.at[job->ordinals[i]];
      add_root(job, symbol, symbol->name);
    }
  }
  const Chain *inputs = options->flags ? index_find(index, LISTED_INPUT, "") : NULL;
  for (; inputs; inputs = inputs->next) {
    const LinkSymbol *symbol = inputs->symbol;
    if (!(~symbol->flags & (SYMBOL_COMMAND | SYMBOL_EXPORT)) &&
        !table_get(&job->origins, (uintptr_t)symbol)) {
      add_root(job, symbol, symbol->name);
    }
  }
  if (job->roots.count || call_failed(job->call)) return;
  report_error(&job->call->module->log, (Span){0}, "COMMAND/NO_ROOTS",
               "there is no command program to build; name one, or make one public");
}

// Gives where each def is from, or NULL after errors.
static const LinkSymbol **link_roots(Job *job, LinkRoot *roots, uint32_t count, uint32_t flags) {
  Call *call = job->call;
  const loomc_link_index_t *library = job->options.library_index;
  Link link = {
      {library ? &library->index : NULL, &job->own}, flags | LINK_ONLY_ROOTS, roots, count, NULL};
  link_symbols(call->module, &link);
  // Diagnostics call the input's file by the provider's name.
  Diagnostics *log = &call->module->log;
  for (uint32_t i = 0; SERVES_C && job->input && i < log->files.count; i++) {
    if (log->files.at[i].text == job->input->log.files.at[0].text)
      log->files.at[i].name = job->own.providers.at[0]->name;
  }
  if (!call_failed(call)) apply_config(call, &job->options.config, NULL);
  return call_failed(call) ? NULL : link.origins;
}

// ---- Requests ----

// JavaScript has no sink but its `user_data`, and finds each request's name and text in the result.
static bool wants_requests(const Job *job) {
  const loomc_request_sink_t *sink = &job->options.request_sink;
  return SERVES_C ? sink->publish != NULL : sink->user_data != NULL;
}

static loomc_status_t hand_over(Job *job, const Text *text, uint32_t symbol, uint32_t ordinal,
                                const loomc_target_profile_t *profile) {
  Text name = {.arena = &job->call->scratch};
  text_format(&name, "<request %s>", job->build.requirements.at[ordinal].name);
  if (!SERVES_C) {
    add_artifact(job->call, LOOMC_ARTIFACT_KIND_MODULE, "", "", &name);
    add_artifact(job->call, LOOMC_ARTIFACT_KIND_MODULE, "", "", text);
    return loomc_ok_status();
  }
  loomc_allocator_t allocator = job->product->handle.allocator;
  loomc_source_options_t options = {.format = LOOMC_SOURCE_FORMAT_TEXT,
                                    .identifier = loomc_make_string_view(name.at, name.count),
                                    .contents = loomc_make_byte_span(text->at, text->count),
                                    .storage = LOOMC_SOURCE_STORAGE_COPY};
  loomc_source_t *source;
  LOOMC_RETURN_IF_ERROR(loomc_source_create(&options, allocator, &source));
  loomc_request_t *request;
  loomc_status_t status = loomc_request_create(
      loomc_compiled_module_product_descriptor(), source, &(loomc_request_root_t){0, symbol, 0, 0},
      1, &(loomc_request_binding_t){ordinal, 0}, 1, allocator, &request);
  handle_release(source);
  LOOMC_RETURN_IF_ERROR(status);
  request->profile = handle_retain(profile);
  request->lowering_flags = job->lowering.flags;
  request->subgroup_size = job->lowering.subgroup_size;
  return job->options.request_sink.publish(job->options.request_sink.user_data, request);
}

static void publish(Job *job, uint32_t ordinal, const loomc_target_profile_t *profile) {
  Call *call = job->call;
  const Requirement *requirement = &job->build.requirements.at[ordinal];
  LinkRoot root = {.def = (Def *)requirement->kernel};
  uint32_t symbol = 0;
  if (root.def->root->op == OP_KERNEL_DEF) {
    // By name, a library's kernel takes on what the input's declaration adds.
    const LinkSymbol *origin = job->linked[table_get(&job->origins, (uintptr_t)root.def) - 1];
    root.name = root.def->name;
    if (!origin->provider->is_library || !(origin->flags & SYMBOL_EXPORT) ||
        strcmp(origin->name, root.name) != 0) {
      root.symbol = origin;
    }
    if (!link_roots(job, &root, 1, 0)) return;
    for (uint32_t i = 0; SERVES_C && call->module->defs.at[i] != root.def; i++)
      symbol += call->module->defs.at[i]->name != NULL;
  } else if (root.def->root->op != OP_CORE_KERNEL) {
    return;
  }
  Arena arena = {.heap = &call->module->heap};
  Text text = {.arena = &arena};
  write_kernel_request(root.def, requirement, &text);
  if (!call_failed(call)) call->status = hand_over(job, &text, symbol, ordinal, profile);
  arena_release(&arena);
}

// Each request is linked into the module in turn, so whatever looks at the first link comes first.
static void publish_all(Job *job) {
  Call *call = job->call;
  uint32_t count = job->build.requirements.count;
  for (uint32_t i = 0; i < call->module->defs.count; i++)
    table_set(&call->scratch, &job->origins, (uintptr_t)call->module->defs.at[i], i + 1);
  const loomc_target_profile_t **profiles =
      SERVES_C ? arena_array(&call->scratch, const loomc_target_profile_t *, count) : NULL;
  for (uint32_t i = 0; SERVES_C && i < count; i++)
    profiles[i] = choose_profile(job, job->build.requirements.at[i].follows);
  for (uint32_t i = 0; i < count && !call->status && !call_failed(call); i++)
    publish(job, i, SERVES_C ? profiles[i] : NULL);
}

// ---- Building ----

static void schedule_roots(Job *job) {
  Call *call = job->call;
  loomc_product_t *product = job->product;
  Arena *arena = SERVES_C ? &product->handle.arena : &call->scratch;
  size_t count = job->arguments.argument_count;
  ConfigBinding *values = arena_array(&call->scratch, ConfigBinding, count);
  for (size_t i = 0; i < count; i++) {
    values[i].key = view_string(&call->scratch, job->arguments.arguments[i].key);
    values[i].value = view_string(&call->scratch, job->arguments.arguments[i].value);
  }
  job->build = (CommandBuild){.module = call->module,
                              .scratch = &call->scratch,
                              .arena = arena,
                              .retarget = job->lowering.flags & LOOMC_LOWERING_FLAG_RETARGET,
                              .opens_kernels = wants_requests(job),
                              .values = values,
                              .value_count = (uint32_t)count,
                              .find_profile = find_profile};
  job->programs = arena_array(arena, CommandProgram, job->roots.count);
  for (uint32_t i = 0; i < job->roots.count; i++) {
    build_command_program(&job->build, job->roots.at[i].def, &job->programs[i]);
    // A strict link says what is missing, and where a library hides it.
    if (job->build.has_unresolved) {
      link_roots(job, job->roots.at, job->roots.count, LINK_NO_KERNEL_BODIES);
      return;
    }
  }
  if (!SERVES_C) return;
  product->export_count = job->roots.count;
  product->programs = job->programs;
  for (uint32_t i = 0; i < job->build.requirements.count; i++) {
    const char *name =
        view_string(arena, loomc_make_cstring_view(job->build.requirements.at[i].name));
    list_push(arena, product->requirements, name);
  }
}

static void build(Call *call) {
  Job *job = call->data;
  const loomc_cmd_program_module_options_t *options = &job->options;
  job->call = call;
  module_init(call->module);
  if (SERVES_C) share_guard(&job->product->handle, call);
  job->own.arena = &call->scratch;
  if (!SERVES_C || job->input)
    index_module(&job->own, job->input, name_provider(call, options->provider_name, job->input),
                 false);
  freeze_index(&job->own);
  choose_roots(job);
  if (call_failed(call)) return;
  // Config and providers may yet rule out what is unresolved.
  job->linked =
      link_roots(job, job->roots.at, job->roots.count,
                 LINK_ALLOW_UNRESOLVED | (wants_requests(job) ? 0 : LINK_NO_KERNEL_BODIES));
  if (!job->linked) return;
  for (size_t i = 0; SERVES_C && i < job->rows.specialization_count; i++)
    check_row(job, job->rows.specializations[i].function_symbol, false);
  for (size_t i = 0; SERVES_C && i < job->rows.target_binding_count; i++)
    check_row(job, job->rows.target_bindings[i].target_symbol, true);
  schedule_roots(job);
  if (call_failed(call)) return;
  if (wants_requests(job)) publish_all(job);
  for (uint32_t i = 0; i < job->roots.count; i++)
    add_command_artifact(call, &job->programs[i].image);
}

static loomc_status_t check_job(const Job *job, const loomc_context_t *context) {
  const loomc_cmd_program_module_options_t *options = &job->options;
  const loomc_target_environment_t *environment = environment_in(context);
  const loomc_link_index_t *index = options->library_index;
  REQUIRE(!index || !index->handle.parent || index->handle.parent == context);
  REQUIRE(options->flags <= LOOMC_CMD_PROGRAM_PRODUCT_FLAG_INCLUDE_INPUT_EXPORTS);
  LOOMC_RETURN_IF_ERROR(check_link_targets(options->target_profile, &job->rows, environment));
  if (SERVES_C && job->lowering.default_profile)
    LOOMC_RETURN_IF_ERROR(check_domain(job->lowering.default_profile, environment));
  LOOMC_RETURN_IF_ERROR(check_config(&(loomc_config_options_t){
      .bindings = job->arguments.arguments, .binding_count = job->arguments.argument_count}));
  return check_config(&options->config);
}

static loomc_status_t run_job(Job *job, loomc_context_t *context, loomc_workspace_t *workspace,
                              loomc_allocator_t allocator, loomc_product_t **out_product,
                              loomc_result_t **out_result) {
  if (SERVES_C) {
    LOOMC_RETURN_IF_ERROR(
        handle_create(sizeof *job->product, NULL, allocator, (void *)&job->product));
    job->product->descriptor = loomc_cmd_program_product_descriptor();
  }
  loomc_module_t *linked = NULL;
  loomc_status_t status = make_module(context, workspace, &(Call){.work = build, .data = job},
                                      allocator, &linked, out_result);
  handle_release(linked);
  return SERVES_C ? finish_product(status, job->product, *out_result, out_product) : status;
}

#define EXTENSIONS(job)                                                                    \
  SLOT(TARGET_SPECIALIZATION_OPTIONS, (job).rows), SLOT(LOWERING_OPTIONS, (job).lowering), \
      SLOT(CMD_ARGUMENT_OPTIONS, (job).arguments)

loomc_status_t loomc_cmd_program_product_build_module(
    loomc_workspace_t *workspace, const loomc_module_t *module,
    const loomc_cmd_program_module_options_t *options, loomc_allocator_t allocator,
    loomc_product_t **out_product, loomc_result_t **out_result) {
  CLEAR_OUT(out_product);
  CLEAR_OUT(out_result);
  LOOMC_RETURN_IF_ERROR(check_usable(module));
  Job job = {.input = &module->ir};
  READ_OPTIONS(options, SLOT(CMD_PROGRAM_MODULE_OPTIONS, job.options), EXTENSIONS(job));
  const loomc_cmd_program_module_options_t *given = &job.options;
  REQUIRE(workspace && !module->progress.plan && view_is_valid(given->provider_name));
  LOOMC_RETURN_IF_ERROR(check_library(given->library_index));
  for (size_t i = 0; i < given->root_symbol_count; i++)
    REQUIRE(given->root_symbols && view_is_valid(given->root_symbols[i]));
  LOOMC_RETURN_IF_ERROR(check_job(&job, module->handle.parent));
  LOOMC_RETURN_IF_ERROR(verify_input(module, allocator, out_result));
  if (*out_result) return loomc_ok_status();
  return run_job(&job, module->handle.parent, workspace, allocator, out_product, out_result);
}

loomc_status_t loomc_cmd_program_product_build_request(
    loomc_context_t *context, loomc_workspace_t *workspace, const loomc_request_t *request,
    const loomc_cmd_program_request_options_t *options, loomc_allocator_t allocator,
    loomc_product_t **out_product, loomc_result_t **out_result) {
  CLEAR_OUT(out_product);
  CLEAR_OUT(out_result);
  REQUIRE(loomc_request_product_descriptor(request) == loomc_cmd_program_product_descriptor());
  loomc_cmd_program_request_options_t given = {0};
  Job unused = {0};
  READ_OPTIONS(options, SLOT(CMD_PROGRAM_REQUEST_OPTIONS, given), EXTENSIONS(unused));
  REQUIRE(!given.artifact_flags);
  OpenRequest open;
  LOOMC_RETURN_IF_ERROR(open_request(context, workspace, request, allocator, &open, out_result));
  if (!open.module) return loomc_ok_status();
  loomc_cmd_program_module_options_t converted = {.next = options ? options->next : NULL,
                                                  .library_index = given.library_index,
                                                  .root_symbols = open.roots,
                                                  .root_symbol_count = request->root_count,
                                                  .config = given.config,
                                                  .target_profile = given.target_profile,
                                                  .request_sink = given.request_sink};
  loomc_status_t status = loomc_cmd_program_product_build_module(
      workspace, open.module, &converted, allocator, out_product, out_result);
  handle_release(open.module);
  return status;
}

// ---- Building from an index ----

struct loomc_cmd_compiler_t {
  Handle handle;  // its parent is the index
};

DEFINE_HANDLE(cmd_compiler)

loomc_status_t loomc_cmd_compiler_create(loomc_link_index_t *link_index,
                                         const loomc_cmd_compiler_options_t *options,
                                         loomc_allocator_t allocator,
                                         loomc_cmd_compiler_t **out_compiler) {
  CLEAR_OUT(out_compiler);
  REQUIRE(link_index && link_index->handle.parent);
  loomc_cmd_compiler_options_t given = {0};
  READ_OPTIONS(options, SLOT(CMD_COMPILER_OPTIONS, given));
  return handle_create(sizeof **out_compiler, link_index, allocator, (void *)out_compiler);
}

loomc_status_t loomc_cmd_program_product_build(loomc_workspace_t *workspace,
                                               const loomc_cmd_program_product_options_t *options,
                                               loomc_allocator_t allocator,
                                               loomc_product_t **out_product,
                                               loomc_result_t **out_result) {
  CLEAR_OUT(out_product);
  CLEAR_OUT(out_result);
  loomc_cmd_program_product_options_t given = {0};
  Job job = {0};
  READ_OPTIONS(options, SLOT(CMD_PROGRAM_PRODUCT_OPTIONS, given), EXTENSIONS(job));
  REQUIRE(workspace && given.compiler && !given.artifact_flags);
  const loomc_link_index_t *index = given.compiler->handle.parent;
  job.ordinals = given.root_symbol_ordinals;
  for (size_t i = 0; i < given.root_symbol_count; i++)
    REQUIRE(job.ordinals && job.ordinals[i] < index->index.symbols.count);
  job.options = (loomc_cmd_program_module_options_t){.library_index = index,
                                                     .root_symbol_count = given.root_symbol_count,
                                                     .flags = given.flags,
                                                     .config = given.config,
                                                     .target_profile = given.target_profile,
                                                     .request_sink = given.request_sink};
  LOOMC_RETURN_IF_ERROR(check_job(&job, index->handle.parent));
  return run_job(&job, index->handle.parent, workspace, allocator, out_product, out_result);
}
