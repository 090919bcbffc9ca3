// profile.c: making profile handles from a base, a file, facts and a target, and saving them.
#include "api/profile/profile.h"

#include "api/call.h"
#include "target/import.h"
#include "target/save.h"

typedef struct Making {
  const Recipe *recipe;
  loomc_target_profile_t *profile;
} Making;

loomc_status_t check_device(const loomc_target_profile_t *profile) {
  REQUIRE(profile);
  if (profile->device) return loomc_ok_status();
  return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "%s:%s is not the profile of a GPU",
                   profile->named->family, profile->named->name);
}

static void import_source(Call *call, const Recipe *recipe, Survey *survey) {
  loomc_string_view_t name = loomc_source_identifier(call->source);
  loomc_byte_span_t bytes = loomc_source_contents(call->source);
  ImportChoice choice = {view_string(&call->scratch, recipe->options.profile_name),
                         recipe->options.device_index, recipe->only_vulkan};
  SourceFile file;
  if (add_source_file(survey->log, name.size ? view_string(&call->scratch, name) : "<profile>",
                      bytes.data, bytes.data_length, &file)) {
    import_profile(survey, &file, choice);
    if (!survey->device.identifier) state_identifier(survey, file.name);
  }
}

static void survey_device(Call *call) {
  const Making *making = call->data;
  const Recipe *recipe = making->recipe;
  const loomc_target_profile_t *base = recipe->options.base_profile;
  loomc_target_profile_t *profile = making->profile;
  share_guard(&profile->handle, call);
  Survey survey = {.arena = &profile->handle.arena, .log = &call->module->log};
  if (base && base->device) {
    state_identifier(&survey, base->device->identifier);
    state_device(&survey, base->device);
  }
  if (call->source) import_source(call, recipe, &survey);
  if (SERVES_C && recipe->state_more) recipe->state_more(&survey, recipe->data);
  state_identifier(&survey, view_string(&call->scratch, recipe->options.identifier));
  if (profile->named) {
    if (!survey.device.identifier) state_identifier(&survey, profile->named->name);
    if (profile->named->device) {
      confine_to_preset(&survey, profile->named->device);
    } else {
      // A CPU uses no feature, so it does not miss the prerequisite that a GPU target supplies.
      memset(survey.device.facts, 0, FIRST_LIMIT * sizeof(DeviceFact));
    }
  }
  profile->device = finish_survey(&survey);
}

loomc_status_t make_profile(const Recipe *recipe, loomc_allocator_t allocator,
                            loomc_target_profile_t **out_profile, loomc_result_t **out_result) {
  const loomc_target_profile_options_t *options = &recipe->options;
  const loomc_target_profile_t *base = options->base_profile;
  REQUIRE(recipe->environment && view_is_valid(options->identifier));
  REQUIRE(view_is_valid(options->profile_name));
  if (base) LOOMC_RETURN_IF_ERROR(check_domain(base, recipe->environment));
  loomc_target_profile_t *profile;
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof *profile, recipe->environment, allocator, (void *)&profile));
  loomc_status_t status = loomc_ok_status();
  if (options->target.size) {
    status = find_named_profile(recipe->environment, options->target, profile);
  } else if (base) {
    profile->target = base->target;
    profile->named = base->named;
  }
  Call call = {
      .work = survey_device, .data = &(Making){recipe, profile}, .source = options->source};
  if (!status) status = run_call_alone(&call, allocator, out_result);
  *out_profile = keep_on_success(profile, *out_result);
  return status;
}

loomc_status_t loomc_target_profile_create(loomc_target_environment_t *target_environment,
                                           const loomc_target_profile_options_t *options,
                                           loomc_allocator_t allocator,
                                           loomc_target_profile_t **out_profile,
                                           loomc_result_t **out_result) {
  CLEAR_OUT(out_profile);
  CLEAR_OUT(out_result);
  Recipe recipe = {.environment = target_environment};
  READ_OPTIONS(options, SLOT(TARGET_PROFILE_OPTIONS, recipe.options));
  return make_profile(&recipe, allocator, out_profile, out_result);
}

// ---- Saving ----

static void add_json(Call *call, const char *name, void (*write)(Text *, const Device *)) {
  Text json = {.arena = &call->scratch};
  text_byte(&json, '{');
  write(&json, call->data);
  text_put(&json, "}\n");
  add_json_artifact(call, name, &json);
}

static void save(Call *call) {
  add_json(call, "profile.json", write_saved_profile);
  add_json(call, "summary.json", write_profile_summary);
}

loomc_status_t loomc_target_profile_save(const loomc_target_profile_t *profile,
                                         loomc_allocator_t allocator, loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  LOOMC_RETURN_IF_ERROR(check_device(profile));
  return run_call_alone(&(Call){.work = save, .data = (void *)profile->device}, allocator,
                        out_result);
}
