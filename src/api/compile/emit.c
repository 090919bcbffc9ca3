// emit.c: asking a module's target for its code, and describing that code.
#include "api/compile/emit.h"

#include "api/compile/low_text.h"
#include "driver/describe.h"
#include "driver/report.h"

// read_options has checked the chain.
static loomc_status_t read_dictionaries(const loomc_option_dict_t *dict, Emission *out) {
  for (; dict; dict = dict->next) {
    if (dict->type != LOOMC_STRUCTURE_TYPE_OPTION_DICT) continue;
    REQUIRE(dict->entries || !dict->entry_count);
    for (size_t i = 0; i < dict->entry_count; i++) {
      loomc_option_entry_t entry = dict->entries[i];
      REQUIRE(entry.key.data && view_is_valid(entry.value));
      if (SERVES_C && view_is(entry.key, "emit.identifier")) {
        out->identifier = entry.value;
      } else if (view_is(entry.key, LINKAGE_OPTION_RUNTIME_MODULE)) {
        out->own_runtime = entry.value;
      } else if (view_is(entry.key, LINKAGE_OPTION_RUNTIME)) {
        out->runtime_is_external = view_is(entry.value, "ext");
        if (out->runtime_is_external || view_is(entry.value, "embed")) continue;
        return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "the runtime is embed or ext, not '%.*s'",
                         VIEW_ARGUMENTS(entry.value));
      } else {
        out->unknown_key = entry.key;
      }
    }
  }
  return loomc_ok_status();
}

static loomc_status_t choose_format(const loomc_emit_options_t *given, Emission *out) {
  if (given->artifact_flags > LOOMC_EMIT_ARTIFACT_FLAG_PRIMARY) {
    return status_of(LOOMC_STATUS_UNIMPLEMENTED, "only the primary artifact can be emitted");
  }
  for (size_t i = 0; out->environment && i < out->environment->count; i++) {
    const Target *target = out->environment->targets[i];
    if (view_is(given->artifact_format, target->format)) out->target = target;
  }
  if (!given->artifact_format.size || out->target) return loomc_ok_status();
  return status_of(LOOMC_STATUS_NOT_FOUND, "no target of the environment writes '%.*s'",
                   VIEW_ARGUMENTS(given->artifact_format));
}

loomc_status_t read_emission(const loomc_target_environment_t *environment,
                             const loomc_emit_options_t *options, Emission *out) {
  loomc_emit_options_t given = {0};
  loomc_option_dict_t dict = {0};
  loomc_spirv_emit_options_t spirv = {0};
  READ_OPTIONS(options, SLOT(EMIT_OPTIONS, given), SLOT(OPTION_DICT, dict),
               SLOT(SPIRV_EMIT_OPTIONS, spirv));
  REQUIRE(view_is_valid(given.artifact_format) && view_is_valid(given.identifier));
  *out = (Emission){.environment = environment, .identifier = given.identifier};
  if (SERVES_C) LOOMC_RETURN_IF_ERROR(choose_format(&given, out));
  return read_dictionaries(given.next, out);
}

static bool has_target(const Plan *plan, const Target *target) {
  for (uint32_t i = 0; i < plan->parts.count; i++) {
    if (plan->parts.at[i].target == target) return true;
  }
  return false;
}

static bool can_emit(Call *call, const Emission *emission) {
  Diagnostics *log = &call->module->log;
  const Progress *progress = &module_of(call)->progress;
  if (emission->unknown_key.data) {
    report_error(log, (Span){0}, "TARGET/OPTION", "unknown option '%.*s'",
                 VIEW_ARGUMENTS(emission->unknown_key));
  } else if (progress->stage != STAGE_LOWERED) {
    report_error(log, (Span){0}, "TARGET/NOT_LOWERED",
                 "the module must first be compiled with a target's whole pipeline");
  } else if (emission->target && !has_target(progress->plan, emission->target)) {
    const Target *first = progress->plan->parts.at->target;
    report_error(log, (Span){0}, "TARGET/FORMAT",
                 "the module is lowered for %s, which writes '%s', not '%s'", first->family,
                 first->format, emission->target->format);
  }
  return !call_failed(call);
}

static void emit_launcher(Module *module, const loomc_target_environment_t *environment,
                          Text *out) {
  for (size_t i = 0; i < environment->count; i++) {
    if (!environment->targets[i]->emit_launcher) continue;
    environment->targets[i]->emit_launcher(module, out);
    return;
  }
}

// With several parts, each is named after its first entry.
static const char *part_name(Call *call, const Emission *emission, const char *suffix) {
  if (!SERVES_C) return NULL;
  Text name = {.arena = &call->scratch};
  text_append(&name, emission->identifier.data, emission->identifier.size);
  if (!name.count) text_put(&name, "module");
  if (module_of(call)->progress.plan->parts.count > 1)
    text_format(&name, ".%s", call->module->defs.at[0]->name);
  text_put(&name, suffix);
  return text_string(&name);
}

static void emit_part(Call *call, const Part *part, const void *data) {
  const Emission *emission = data;
  if (emission->target && emission->target != part->target) return;
  Text code = {.arena = &call->scratch};
  Text launcher = code;
  Text reflection = code;
  report_before_code(call->report);
  Linkage linkage = {emission->runtime_is_external, NULL, code, code, NULL};
  if (emission->own_runtime.data)
    linkage.own_runtime = view_string(&call->scratch, emission->own_runtime);
  if (part->target->emit_linked) {
    part->target->emit_linked(call->module, &part->profile, &linkage, &code);
  } else {
    part->target->emit(call->module, &part->profile, &code);
  }
  report_code(call->report, &code);
  if (!call_failed(call)) emit_launcher(call->module, emission->environment, &launcher);
  if (call_failed(call)) return;
  write_reflection(call->module, &part->profile, &launcher, linkage.natives, &reflection);

  add_artifact(call, LOOMC_ARTIFACT_KIND_EXECUTABLE, part->target->format,
               part_name(call, emission, ""), &code);
  add_json_artifact(call, part_name(call, emission, ".json"), &reflection);
  if (!linkage.header.count) return;
  add_artifact(call, LOOMC_ARTIFACT_KIND_TEXT, LOOMC_ARTIFACT_FORMAT_C_HEADER,
               part_name(call, emission, ".h"), &linkage.header);
  add_artifact(call, LOOMC_ARTIFACT_KIND_TEXT, part->target->format,
               part_name(call, emission, ".rt.ll"), &linkage.runtime);
}

void emit_artifacts(Call *call, const Emission *emission) {
  if (!SERVES_C || can_emit(call, emission))
    each_part(call, module_of(call)->progress.plan, emit_part, emission);
}

typedef struct Emitting {
  Emission emission;
  Plan *plan;  // for a module that is parsed from low text
} Emitting;

static void emit(Call *call) {
  const Emitting *emitting = call->data;
  take_up_low_text(call, emitting->plan, (Wishes){0}, emitting->emission.environment);
  if (!call_failed(call)) emit_artifacts(call, &emitting->emission);
}

loomc_status_t loomc_emit_module(loomc_target_environment_t *target_environment,
                                 loomc_workspace_t *workspace, loomc_module_t *module,
                                 const loomc_emit_options_t *options, loomc_allocator_t allocator,
                                 loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  REQUIRE(target_environment && workspace && module);
  if (environment_in(module->handle.parent) != target_environment) {
    return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "the module's context has another environment");
  }
  Emitting emitting;
  LOOMC_RETURN_IF_ERROR(read_emission(target_environment, options, &emitting.emission));
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof(Plan), NULL, module->handle.allocator, (void *)&emitting.plan));
  loomc_status_t status =
      call_module(module, &(Call){.work = emit, .data = &emitting}, allocator, out_result);
  handle_release(emitting.plan);
  return status;
}
