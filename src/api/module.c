// module.c: making, copying, verifying and printing modules.
#include "api/module.h"

#include "api/compile/low_text.h"
#include "link/copy.h"
#include "loom/loom.h"
#include "wgsl/wgsl.h"

enum { SMALLEST_BLOCK = 256, LARGEST_BLOCK = 1 << 26 };

DEFINE_HANDLE(context)
DEFINE_HANDLE(workspace)
DEFINE_HANDLE(module)

loomc_status_t loomc_context_create(const loomc_context_options_t *options,
                                    loomc_allocator_t allocator, loomc_context_t **out_context) {
  CLEAR_OUT(out_context);
  loomc_context_options_t given = {0};
  loomc_context_target_options_t targets = {0};
  READ_OPTIONS(options, SLOT(CONTEXT_OPTIONS, given), SLOT(CONTEXT_TARGET_OPTIONS, targets));
  return handle_create(sizeof **out_context, targets.target_environment, allocator,
                       (void *)out_context);
}

loomc_status_t loomc_workspace_create(const loomc_workspace_options_t *options,
                                      loomc_allocator_t allocator,
                                      loomc_workspace_t **out_workspace) {
  CLEAR_OUT(out_workspace);
  loomc_workspace_options_t given = {0};
  READ_OPTIONS(options, SLOT(WORKSPACE_OPTIONS, given));
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof **out_workspace, NULL, allocator, (void *)out_workspace));
  size_t size = given.block_size < LARGEST_BLOCK ? given.block_size : LARGEST_BLOCK;
  (*out_workspace)->block_size = size - size % SMALLEST_BLOCK;
  return loomc_ok_status();
}

void loomc_workspace_trim(loomc_workspace_t *workspace) { (void)workspace; }

loomc_module_t *module_of(const Call *call) {
  return (loomc_module_t *)(void *)((char *)call->module - offsetof(loomc_module_t, ir));
}

loomc_status_t check_usable(const loomc_module_t *module) {
  REQUIRE(module);
  if (!SERVES_C || !module->spoiled) return loomc_ok_status();
  return status_of(LOOMC_STATUS_FAILED_PRECONDITION,
                   "an earlier call failed and left this module half edited");
}

// Even a query writes to the module's log, which is why one thread at a time may use a module.
APART loomc_status_t call_module(const loomc_module_t *module, Call *call,
                                 loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  LOOMC_RETURN_IF_ERROR(check_usable(module));
  loomc_module_t *self = (loomc_module_t *)module;
  call->module = &self->ir;
  loomc_status_t status = run_call(call, allocator, out_result);
  if (!status) self->spoiled &= call_failed(call);
  // Even to print a compiled module is to rearrange it for a while.
  if (SERVES_C && call->result && (status || !call->has_finished) && self->progress.plan)
    self->spoiled = true;
  return status;
}

void start_edit(Call *call) {
  module_of(call)->spoiled = true;
  module_of(call)->progress.edited = true;
}

void borrow_handle(Call *call, const void *handle) {
  loomc_module_t *self = module_of(call);
  list_push(&self->ir.arena, self->lenders, NULL);
  self->lenders.at[self->lenders.count - 1] = handle_retain(handle);
}

APART loomc_string_view_t symbol_view(loomc_string_view_t symbol) {
  if (!symbol.size || *symbol.data != '@') return symbol;
  return loomc_make_string_view(symbol.data + 1, symbol.size - 1);
}

Name symbol_name(Call *call, loomc_string_view_t symbol) {
  return module_name(call->module, view_string(&call->scratch, symbol_view(symbol)));
}

static bool ends_with(const char *string, const char *suffix) {
  size_t length = strlen(string);
  return length >= strlen(suffix) && !strcmp(string + length - strlen(suffix), suffix);
}

void parse_source(Module *module, const loomc_source_t *source, const char *name,
                  loomc_source_format_t format) {
  if (format == LOOMC_SOURCE_FORMAT_BYTECODE || (!format && ends_with(name, ".loombc"))) {
    report_error(&module->log, (Span){0}, "UNSUPPORTED/BYTECODE",
                 "%s is Loom bytecode (.loombc), and only text is supported; use its .loom source",
                 name);
    return;
  }
  loomc_byte_span_t bytes = loomc_source_contents(source);
  SourceFile file;
  if (add_source_file(&module->log, name, bytes.data, bytes.data_length, &file)) {
    bool is_wgsl = format == LOOMC_SOURCE_FORMAT_WGSL || (!format && ends_with(name, ".wgsl"));
    (is_wgsl ? wgsl_parse_module : parse_module)(module, &file);
  }
}

static void parse(Call *call) {
  const loomc_module_deserialize_options_t *options = call->data;
  module_init(call->module);
  const char *name =
      options->identifier.size ? view_string(&call->scratch, options->identifier) : "<source>";
  parse_source(call->module, call->source, name, options->format);
}

static void finalize_module(void *handle) {
  loomc_module_t *module = handle;
  for (uint32_t i = 0; i < module->lenders.count; i++) handle_release(module->lenders.at[i]);
  heap_release(&module->ir.heap);
  handle_release(module->progress.plan);
  handle_release(module->workspace);
}

loomc_status_t make_module(loomc_context_t *context, loomc_workspace_t *workspace, Call *call,
                           loomc_allocator_t allocator, loomc_module_t **out_module,
                           loomc_result_t **out_result) {
  loomc_module_t *module;
  LOOMC_RETURN_IF_ERROR(handle_create(sizeof *module, context, allocator, (void *)&module));
  module->handle.finalize = finalize_module;
  module->workspace = handle_retain(workspace);
  share_allocator(&module->ir, &module->handle);
  module->ir.arena.next_size = workspace->block_size;
  loomc_status_t status = call_module(module, call, allocator, out_result);
  *out_module = keep_on_success(module, *out_result);
  return status;
}

// `format` applies unless the options give one.
static loomc_status_t deserialize(loomc_context_t *context, loomc_workspace_t *workspace,
                                  const loomc_source_t *source,
                                  const loomc_module_deserialize_options_t *options,
                                  loomc_source_format_t format, loomc_allocator_t allocator,
                                  loomc_module_t **out_module, loomc_result_t **out_result) {
  CLEAR_OUT(out_module);
  CLEAR_OUT(out_result);
  REQUIRE(context && workspace && source);
  loomc_module_deserialize_options_t given = {0};
  READ_OPTIONS(options, SLOT(MODULE_DESERIALIZE_OPTIONS, given));
  REQUIRE(view_is_valid(given.identifier) && given.format <= LOOMC_SOURCE_FORMAT_WGSL);
  if (!given.format) given.format = format;
  if (!given.identifier.size) given.identifier = loomc_source_identifier(source);

  Call call = {.work = parse, .data = &given, .source = source, .max_errors = given.max_errors};
  return make_module(context, workspace, &call, allocator, out_module, out_result);
}

loomc_status_t loomc_module_deserialize_from_source(
    loomc_context_t *context, loomc_workspace_t *workspace, const loomc_source_t *source,
    const loomc_module_deserialize_options_t *options, loomc_allocator_t allocator,
    loomc_module_t **out_module, loomc_result_t **out_result) {
  return deserialize(context, workspace, source, options, loomc_source_format(source), allocator,
                     out_module, out_result);
}

loomc_status_t loomc_module_deserialize_text_from_source(
    loomc_context_t *context, loomc_workspace_t *workspace, const loomc_source_t *source,
    const loomc_module_deserialize_options_t *options, loomc_allocator_t allocator,
    loomc_module_t **out_module, loomc_result_t **out_result) {
  return deserialize(context, workspace, source, options, LOOMC_SOURCE_FORMAT_TEXT, allocator,
                     out_module, out_result);
}

bool ensure_verified(Call *call) {
  Progress *progress = &module_of(call)->progress;
  if (progress->stage == STAGE_PARSED) {
    verify_module(call->module);
    if (!call_failed(call)) progress->stage = STAGE_VERIFIED;
  }
  return !call_failed(call);
}

static void verify(Call *call) {
  if (module_of(call)->progress.stage != STAGE_PARSED) verify_module(call->module);
  ensure_verified(call);
}

loomc_status_t loomc_module_verify(loomc_module_t *module,
                                   const loomc_module_verify_options_t *options,
                                   loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  loomc_module_verify_options_t given = {0};
  READ_OPTIONS(options, SLOT(MODULE_VERIFY_OPTIONS, given));
  REQUIRE(!given.reserved && given.scope <= LOOMC_MODULE_VERIFY_SCOPE_STRUCTURAL);
  return call_module(module, &(Call){.work = verify, .max_errors = given.max_errors}, allocator,
                     out_result);
}

void add_module_text(Call *call, loomc_artifact_kind_t kind, const char *identifier) {
  Text text = {.arena = &call->scratch};
  if (kind == LOOMC_ARTIFACT_KIND_MODULE) {
    print_progress(call, NO_LOCATIONS, &text);
  } else {
    print_module(call->module, &text);
  }
  add_artifact(call, kind, LOOMC_ARTIFACT_FORMAT_LOOM_TEXT, identifier, &text);
}

static void print(Call *call) {
  const loomc_module_serialize_options_t *options = call->data;
  Text text = {.arena = &call->scratch};
  Locations usual = options->text_presentation ? WRITTEN_LOCATIONS : NO_LOCATIONS;
  print_progress(call, options->print_locations ? ALL_LOCATIONS : usual, &text);
  add_artifact(call, LOOMC_ARTIFACT_KIND_MODULE, LOOMC_ARTIFACT_FORMAT_LOOM_TEXT,
               options->identifier.size ? view_string(&call->scratch, options->identifier)
                                        : call->module->log.files.at[0].name,
               &text);
}

loomc_status_t loomc_module_serialize_to_source(const loomc_module_t *module,
                                                const loomc_module_serialize_options_t *options,
                                                loomc_allocator_t allocator,
                                                loomc_source_t **out_source) {
  CLEAR_OUT(out_source);
  loomc_module_serialize_options_t given = {0};
  READ_OPTIONS(options, SLOT(MODULE_SERIALIZE_OPTIONS, given));
  REQUIRE(view_is_valid(given.identifier) && !given.reserved);
  bool is_plain = !given.text_presentation ||
                  given.text_presentation == LOOMC_MODULE_TEXT_PRESENTATION_PRESERVE;
  if (SERVES_C && (given.format > LOOMC_SOURCE_FORMAT_TEXT || !is_plain)) {
    return status_of(LOOMC_STATUS_UNIMPLEMENTED, "a module is written only as plain Loom text");
  }
  if (module && module->ir.shader)
    return status_of(LOOMC_STATUS_UNIMPLEMENTED, "WGSL cannot be formatted or written as Loom");
  loomc_result_t *result;
  LOOMC_RETURN_IF_ERROR(
      call_module(module, &(Call){.work = print, .data = &given}, allocator, &result));
  loomc_status_t status = loomc_artifact_create_source(
      loomc_result_artifact_at(result, 0), LOOMC_SOURCE_FORMAT_TEXT, allocator, out_source);
  loomc_result_release(result);
  return status;
}

loomc_status_t loomc_module_serialize_text_to_source(
    const loomc_module_t *module, const loomc_module_serialize_options_t *options,
    loomc_allocator_t allocator, loomc_source_t **out_source) {
  return loomc_module_serialize_to_source(module, options, allocator, out_source);
}

loomc_status_t module_text(const loomc_module_t *module, loomc_allocator_t allocator,
                           loomc_source_t **out_source) {
  if (module->progress.edited && !module->ir.shader)
    return loomc_module_serialize_to_source(module, NULL, allocator, out_source);
  const SourceFile *file = &module->ir.log.files.at[0];
  loomc_source_options_t original = {.format = LOOMC_SOURCE_FORMAT_TEXT,
                                     .identifier = loomc_make_cstring_view(file->name),
                                     .contents = loomc_make_byte_span(file->text, file->length),
                                     .storage = LOOMC_SOURCE_STORAGE_COPY};
  if (module->ir.shader) original.format = LOOMC_SOURCE_FORMAT_WGSL;
  return loomc_source_create(&original, allocator, out_source);
}

// Its text would not say which file each def is from.
static void copy_linked(Call *call) {
  const loomc_module_t *from = call->data;
  Module *module = call->module;
  module_init(module);
  borrow_handle(call, from);
  module_of(call)->progress.edited = true;
  uint32_t shift = borrow_files(&module->log, from->ir.log.files.at, from->ir.log.files.count);
  for (uint32_t i = 0; i < from->ir.defs.count; i++)
    module_add(module, copy_def(module, from->ir.defs.at[i], shift, false));
}

// The latest binding of a key stands first, and stays there.
static void copy_overrides(Call *call) {
  const Attr **end = &call->module->overrides;
  EACH_ATTR (binding, (const Attr *)call->data) {
    Attr *copy =
        attr_new_string(call->module, module_name(call->module, binding->key), binding->text);
    *end = copy;
    end = (const Attr **)&copy->next;
  }
}

loomc_status_t loomc_module_clone(const loomc_module_t *module, loomc_workspace_t *workspace,
                                  loomc_allocator_t allocator, loomc_module_t **out_module) {
  CLEAR_OUT(out_module);
  LOOMC_RETURN_IF_ERROR(check_usable(module));
  loomc_result_t *result = NULL;
  if (module->lenders.count && !module->progress.plan) {
    REQUIRE(workspace);
    Call call = {.work = copy_linked, .data = (void *)module};
    loomc_status_t status =
        make_module(module->handle.parent, workspace, &call, allocator, out_module, &result);
    loomc_result_release(result);
    return status;
  }
  const SourceFile *file = &module->ir.log.files.at[0];
  loomc_source_t *text = NULL;
  LOOMC_RETURN_IF_ERROR(module_text(module, allocator, &text));
  loomc_module_deserialize_options_t options = {.format = loomc_source_format(text),
                                                .identifier = loomc_make_cstring_view(file->name)};
  loomc_status_t status = loomc_module_deserialize_text_from_source(
      module->handle.parent, workspace, text, &options, allocator, out_module, &result);
  if (*out_module && module->ir.overrides) {
    loomc_result_release(result);
    Call call = {.work = copy_overrides, .data = (void *)module->ir.overrides};
    status = call_module(*out_module, &call, allocator, &result);
    if (status) {
      handle_release(*out_module);
      *out_module = NULL;
    }
  }
  if (*out_module) {
    (*out_module)->progress = module->progress;
    (*out_module)->progress.is_built = false;
    handle_retain((*out_module)->progress.plan);
    // Later stages may rely on what the verifier notes, so the copy is verified anew.
    if (module->progress.stage == STAGE_VERIFIED) (*out_module)->progress.stage = STAGE_PARSED;
  } else if (!status) {
    status = status_of(LOOMC_STATUS_INTERNAL, "the module's text no longer parses");
  }
  loomc_result_release(result);
  loomc_source_release(text);
  return status;
}
