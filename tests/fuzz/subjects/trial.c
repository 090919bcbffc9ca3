// trial.c: runs a subject on an input, and checks its memory, statuses and diagnostics.
#include "trial.h"

// Few inputs are "heavy". The others run out of memory early, so that they stay quick.
enum { LIGHT_BYTES = 12 << 20 };

static const Subject SUBJECTS[] = {
    {"loom", try_loom, true},       {"wgsl", try_wgsl, true},          {"config", try_config, true},
    {"profile", try_profile, true}, {"passes", try_passes, true},      {"vm", try_vm, true},
    {"index", try_index, false},    {"commands", try_commands, false},
};

Kit kit;

const Subject *find_subject(const char *name) {
  for (size_t i = 0; name && i < LENGTH_OF(SUBJECTS); i++) {
    if (!strcmp(SUBJECTS[i].name, name)) return &SUBJECTS[i];
  }
  return NULL;
}

void breach(const char *what, loomc_string_view_t detail) {
  fprintf(stderr, "BREACH: %s\n%.*s\n", what, (int)detail.size, detail.size ? detail.data : "");
  abort();
}

loomc_string_view_t next_after(loomc_string_view_t *text, const char *mark, const char *ends) {
  size_t length = strlen(mark);
  for (size_t at = 0; at + length <= text->size; at++) {
    if (text->data[at] != *mark || memcmp(text->data + at, mark, length) != 0) continue;
    size_t start = at + length;
    size_t end = start;
    while (end < text->size && !strchr(ends, text->data[end])) end++;
    loomc_string_view_t found = {text->data + start, end - start};
    *text = (loomc_string_view_t){text->data + end, text->size - end};
    return found;
  }
  return loomc_string_view_empty();
}

bool chooses(const Trial *trial, const char *word) { return contains(trial->choices, word); }

const char *chosen_target(const Trial *trial) {
  static const char *const targets[] = {TARGET_CHOICES};
  for (size_t i = 0; i < LENGTH_OF(targets); i++) {
    if (chooses(trial, targets[i])) return targets[i];
  }
  return NULL;
}

// ---- Memory ----

static loomc_status_t allocate(void *self, loomc_allocator_command_t command, const void *params,
                               void **inout_ptr) {
  Trial *trial = self;
  if (command == LOOMC_ALLOCATOR_COMMAND_FREE) {
    trial->live_blocks--;
    return SYSTEM.ctl(NULL, command, params, inout_ptr);
  }
  trial->total_bytes += ((const loomc_allocator_alloc_params_t *)params)->byte_length;
  trial->is_exhausted = trial->total_bytes > LIGHT_BYTES && !chooses(trial, "heavy");
  if (trial->is_exhausted) return loomc_status_from_code(LOOMC_STATUS_RESOURCE_EXHAUSTED);
  trial->live_blocks += command != LOOMC_ALLOCATOR_COMMAND_REALLOC || !*inout_ptr;
  return SYSTEM.ctl(NULL, command, params, inout_ptr);
}

#define DEFINE_RELEASE(kind) \
  void release_##kind(void *handle) { loomc_##kind##_release(handle); }
HELD_KINDS(DEFINE_RELEASE)

void hold(Trial *trial, void *handle, void (*release)(void *handle)) {
  HOLDS(trial->held_count < LENGTH_OF(trial->held));
  trial->held[trial->held_count].handle = handle;
  trial->held[trial->held_count++].release = release;
}

void run_trial(Trial *trial, const Subject *subject, loomc_string_view_t input) {
  if (!kit.compiler) EXPECT_OK(open_kit(&kit, SYSTEM));
  *trial = (Trial){.input = input, .rest = input, .allocator = {trial, allocate}};
  size_t mark = strlen(CHOICES_MARK);
  if (subject->is_text && input.size >= mark && !memcmp(input.data, CHOICES_MARK, mark))
    trial->choices = next_after(&trial->rest, CHOICES_MARK, "\n");
  subject->run(trial);
  while (trial->held_count--)
    trial->held[trial->held_count].release(trial->held[trial->held_count].handle);
  HOLDS(trial->live_blocks == 0);
}

// ---- Statuses and results ----

bool is_done(Trial *trial, loomc_status_t status) {
  if (!status) return true;
  if (!trial->is_exhausted) breach("a status", loomc_status_message(status));
  HOLDS(loomc_status_consume_code(status) == LOOMC_STATUS_RESOURCE_EXHAUSTED);
  return false;
}

static void check_range(loomc_source_range_t range) {
  if (!range.source) return;
  HOLDS(range.start <= range.end && range.end <= text_of_source(range.source).size);
  HOLDS(range.start_line && range.start_column && range.start_line <= range.end_line);
}

// These are about what the caller asked for, or about bytes that have no lines.
static bool may_lack_place(loomc_string_view_t code) {
  static const char *const codes[] = {"NAME/ENTRY", "SPIRV/PROFILE", "CONFIG/DUPLICATE",
                                      "LINK/IMAGE", "COMMAND/IMAGE", "COMMAND/NO_ROOTS"};
  for (size_t i = 0; i < LENGTH_OF(codes); i++) {
    if (is(code, codes[i])) return true;
  }
  return false;
}

// NULL if none of them is an error.
static const loomc_diagnostic_t *check_diagnostics(const Trial *trial,
                                                   const loomc_result_t *result) {
  const loomc_diagnostic_t *error = NULL;
  for (size_t i = 0; i < loomc_result_diagnostic_count(result); i++) {
    const loomc_diagnostic_t *diagnostic = loomc_result_diagnostic_at(result, i);
    HOLDS(contains(diagnostic->code, "/") && diagnostic->message.size);
    check_range(diagnostic->range);
    for (size_t k = 0; k < diagnostic->related_location_count; k++)
      check_range(diagnostic->related_locations[k].range);
    if (diagnostic->severity != LOOMC_DIAGNOSTIC_SEVERITY_ERROR) continue;
    if (!diagnostic->range.source && !trial->is_running && !may_lack_place(diagnostic->code))
      breach("an error without a place", diagnostic->formatted_text);
    if (!error) error = diagnostic;
  }
  HOLDS(!error == loomc_result_succeeded(result));
  return error;
}

bool succeeds(Trial *trial, loomc_status_t status, loomc_result_t *const *result) {
  if (!is_done(trial, status)) return false;
  HOLD(trial, result, *result);
  const loomc_diagnostic_t *error = check_diagnostics(trial, *result);
  if (error && !*trial->first_error) {
    snprintf(trial->first_error, sizeof trial->first_error, "%.*s", (int)error->code.size,
             error->code.data);
  }
  return !error;
}

bool must_succeed(Trial *trial, loomc_status_t status, loomc_result_t *const *result) {
  if (succeeds(trial, status, result)) return true;
  if (status) return false;
  // What is within a limit may be written out as something that is not.
  const loomc_diagnostic_t *error = check_diagnostics(trial, *result);
  if (!contains(error->code, "LIMIT/")) breach("our own output is refused", error->formatted_text);
  return false;
}

loomc_source_t *source_of(Trial *trial, const char *name, loomc_string_view_t text) {
  loomc_source_options_t options = {.identifier = VIEW(name), .contents = bytes_of(text)};
  loomc_source_t *source;
  if (!is_done(trial, loomc_source_create(&options, trial->allocator, &source))) return NULL;
  HOLD(trial, source, source);
  return source;
}

loomc_module_t *parse(Trial *trial, const char *name, loomc_string_view_t text, bool is_ours) {
  loomc_source_t *source = source_of(trial, name, text);
  if (!source) return NULL;
  loomc_module_t *module;
  loomc_result_t *result;
  loomc_status_t status = loomc_module_deserialize_from_source(
      kit.context, kit.workspace, source, NULL, trial->allocator, &module, &result);
  HOLD(trial, module, module);
  return (is_ours ? must_succeed : succeeds)(trial, status, &result) ? module : NULL;
}

void sow(const Trial *trial, const char *subject, loomc_string_view_t bytes) {
  static unsigned count;
  const char *folder = getenv("FUZZ_SEEDS");
  if (!folder || *trial->first_error) return;
  char path[4096];
  snprintf(path, sizeof path, "%s/%s/sown-%u", folder, subject, count++);
  FILE *file = fopen(path, "wb");
  HOLDS(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && !fclose(file));
}
