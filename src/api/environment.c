// environment.c: composing targets, and finding their named profiles.
#include "api/environment.h"

DEFINE_HANDLE(target_environment)
DEFINE_HANDLE(target_profile)

static loomc_status_t create_empty(size_t capacity, loomc_allocator_t allocator,
                                   loomc_target_environment_t **out) {
  return handle_create(sizeof **out + capacity * sizeof(Target *), NULL, allocator, (void *)out);
}

static loomc_status_t add_target(loomc_target_environment_t *environment, const Target *target) {
  for (size_t i = 0; SERVES_C && i < environment->count; i++) {
    const Target *other = environment->targets[i];
    if (other == target) return loomc_ok_status();
    bool same_family = !strcmp(other->family, target->family);
    if (same_family || !strcmp(other->format, target->format)) {
      return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "two targets claim the %s '%s'",
                       same_family ? "family" : "artifact format",
                       same_family ? target->family : target->format);
    }
  }
  environment->targets[environment->count++] = target;
  return loomc_ok_status();
}

loomc_status_t environment_of(const Target *target, loomc_allocator_t allocator,
                              loomc_target_environment_t **out_environment) {
  REQUIRE(out_environment);
  LOOMC_RETURN_IF_ERROR(create_empty(1, allocator, out_environment));
  return add_target(*out_environment, target);
}

static void release_inputs(void *handle) {
  loomc_target_environment_t *environment = handle;
  for (size_t i = 0; environment->inputs[i]; i++) handle_release(environment->inputs[i]);
  loomc_allocator_free(environment->handle.allocator, (void *)environment->inputs);
}

static loomc_status_t retain_inputs(loomc_target_environment_t *all, size_t count,
                                    loomc_target_environment_t *const *inputs) {
  void *list;
  LOOMC_RETURN_IF_ERROR(
      loomc_allocator_malloc(all->handle.allocator, (count + 1) * sizeof(void *), &list));
  all->inputs = (loomc_target_environment_t **)list;
  all->handle.finalize = release_inputs;
  for (size_t i = 0; i < count; i++) all->inputs[i] = handle_retain(inputs[i]);
  return loomc_ok_status();
}

loomc_status_t loomc_target_environment_create(
    loomc_host_size_t environment_count, loomc_target_environment_t *const *environments,
    loomc_allocator_t allocator, loomc_target_environment_t **out_target_environment) {
  CLEAR_OUT(out_target_environment);
  size_t capacity = 0;
  for (size_t i = 0; i < environment_count; i++) {
    REQUIRE(environments && environments[i]);
    capacity += environments[i]->count;
  }
  loomc_target_environment_t *all;
  loomc_status_t status = create_empty(capacity, allocator, &all);
  if (SERVES_C && !status) status = retain_inputs(all, environment_count, environments);
  for (size_t i = 0; i < environment_count; i++) {
    for (size_t j = 0; !status && j < environments[i]->count; j++) {
      status = add_target(all, environments[i]->targets[j]);
    }
  }
  if (status) {
    handle_release(all);
  } else {
    *out_target_environment = all;
  }
  return status;
}

static loomc_status_t unknown_profile(const loomc_target_environment_t *environment,
                                      loomc_status_code_t code, loomc_string_view_t specification) {
  char known[256] = "none";
  size_t used = 0;
  for (size_t i = 0; i < environment->count; i++) {
    const Target *target = environment->targets[i];
    for (uint32_t j = 0; j < target->profile_count && used < sizeof known; j++) {
      used += format_into(known + used, sizeof known - used, "%s%s:%s", used ? ", " : "",
                          target->family, target->profiles[j].name);
    }
  }
  return status_of(code, "unknown target '%.*s'; the targets are %s", VIEW_ARGUMENTS(specification),
                   known);
}

loomc_status_t find_named_profile(const loomc_target_environment_t *environment,
                                  loomc_string_view_t specification, loomc_target_profile_t *out) {
  REQUIRE(environment && view_is_valid(specification));
  size_t colon = 0;
  while (colon < specification.size && specification.data[colon] != ':') colon++;
  const Target *target = NULL;
  for (size_t i = 0; i < environment->count; i++) {
    if (view_is(loomc_make_string_view(specification.data, colon), environment->targets[i]->family))
      target = environment->targets[i];
  }
  if (!target || colon + 1 >= specification.size) {
    return unknown_profile(environment, LOOMC_STATUS_INVALID_ARGUMENT, specification);
  }
  loomc_string_view_t selector = {specification.data + colon + 1, specification.size - colon - 1};
  for (uint32_t i = 0; i < target->profile_count; i++) {
    if (!view_is(selector, target->profiles[i].name)) continue;
    out->target = target;
    out->named = &target->profiles[i];
    out->device = out->named->device;
    return loomc_ok_status();
  }
  loomc_status_code_t code =
      target->profile_count ? LOOMC_STATUS_NOT_FOUND : LOOMC_STATUS_UNIMPLEMENTED;
  return unknown_profile(environment, code, specification);
}

loomc_status_t loomc_target_profile_select(loomc_target_environment_t *target_environment,
                                           loomc_string_view_t specification,
                                           loomc_allocator_t allocator,
                                           loomc_target_profile_t **out_profile) {
  CLEAR_OUT(out_profile);
  loomc_target_profile_t found;
  LOOMC_RETURN_IF_ERROR(find_named_profile(target_environment, specification, &found));
  LOOMC_RETURN_IF_ERROR(
      handle_create(sizeof found, target_environment, allocator, (void *)out_profile));
  return find_named_profile(target_environment, specification, *out_profile);
}

loomc_status_t check_domain(const loomc_target_profile_t *profile,
                            const loomc_target_environment_t *environment) {
  REQUIRE(profile);
  if (!SERVES_C || profile->handle.parent == environment) return loomc_ok_status();
  return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "the profile belongs to another environment");
}

const Target *spirv_target_in(const loomc_target_environment_t *environment) {
  for (size_t i = 0; i < environment->count; i++) {
    if (!strcmp(environment->targets[i]->format, LOOMC_ARTIFACT_FORMAT_SPIRV))
      return environment->targets[i];
  }
  return NULL;
}

const Profile *named_profile_of(const loomc_target_profile_t *profile) {
  return profile->named ? profile->named : spirv_target_in(profile->handle.parent)->profiles;
}
