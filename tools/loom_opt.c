// loom_opt.c: a developer's tool that prints the IR at any stage, verifying it after each pass.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/passes.h"
#include "driver/roots.h"
#include "expand/expand.h"
#include "link/config.h"
#include "loom/loom.h"
#include "target/import.h"
#include "wgsl/wgsl.h"

#define FAMILY(name) extern const Target name##_target;
LOOMC_FAMILIES
#undef FAMILY

#define FAMILY(name) &name##_target,
static const Target *const TARGETS[] = {LOOMC_FAMILIES NULL};

static const char USAGE[] =
    "usage: loom-opt FILE [--target T] [--config NAME=VALUE]... [--entry NAME]... [--retarget]\n"
    "         [--profile FILE] [--unchecked] [--lanes N] [--no-verify] [--stop-after STAGE] [-o "
    "OUT]\n"
    "STAGE is parse, verify, expand or a pass; PASS:2 is its second run. Without a STAGE the\n"
    "target's code goes to OUT, or the final IR to standard output. T defaults to wasm:simd128.\n";

// Stands in until a target is chosen, so that the early stages work in a build without any.
static const Profile NO_PROFILE = {.family = "none",
                                   .name = "none",
                                   .subgroup_size = 32,
                                   .max_invocations = 1024,
                                   .max_workgroup_bytes = 1 << 20,
                                   .max_private_bytes = 1 << 20,
                                   .lanes = 1};

typedef struct Tool {
  Module module;
  Text out;
  char **arguments;
  const char *path, *output, *target, *profile, *stop;
  LIST(char *) config;
  LIST(Name) entries;
  uint32_t lanes, stop_run;
  bool retarget, unchecked, no_verify;
} Tool;

static _Noreturn void fail(const char *message, const char *subject) {
  fprintf(stderr, "loom-opt: %s%s\n%s", message, subject, USAGE);
  exit(2);
}

static void read_valued_option(Tool *tool, const char *option, char *value) {
  Module *module = &tool->module;
  if (!value) fail("no value for ", option);
  if (!strcmp(option, "--target")) {
    tool->target = value;
  } else if (!strcmp(option, "--profile")) {
    tool->profile = value;
  } else if (!strcmp(option, "--config")) {
    list_push(&module->arena, tool->config, value);
  } else if (!strcmp(option, "--entry")) {
    list_push(&module->arena, tool->entries, module_name(module, value + (*value == '@')));
  } else if (!strcmp(option, "--lanes")) {
    tool->lanes = (uint32_t)strtoul(value, NULL, 10);
  } else if (!strcmp(option, "--stop-after")) {
    char *run = strchr(value, ':');
    if (run) *run++ = '\0';
    tool->stop = value;
    tool->stop_run = run ? (uint32_t)strtoul(run, NULL, 10) : 1;
  } else if (!strcmp(option, "-o")) {
    tool->output = value;
  } else {
    fail("unknown option ", option);
  }
}

static void read_options(Tool *tool) {
  for (char **at = tool->arguments; *at; at++) {
    if (**at != '-') {
      tool->path = *at;
    } else if (!strcmp(*at, "--retarget")) {
      tool->retarget = true;
    } else if (!strcmp(*at, "--unchecked")) {
      tool->unchecked = true;
    } else if (!strcmp(*at, "--no-verify")) {
      tool->no_verify = true;
    } else {
      read_valued_option(tool, at[0], at[1]);
      at++;
    }
  }
  if (!tool->path) fail("no input", "");
}

static const Target *find_target(const Tool *tool, Profile *profile) {
  const char *wanted = tool->target ? tool->target : "wasm:simd128";
  for (const Target *const *target = TARGETS; *target; target++) {
    for (uint32_t i = 0; i < (*target)->profile_count; i++) {
      char name[64];
      *profile = (*target)->profiles[i];
      snprintf(name, sizeof name, "%s:%s", profile->family, profile->name);
      if (!strcmp(name, wanted)) return *target;
    }
  }
  if (tool->target) fail("unknown target ", wanted);
  *profile = NO_PROFILE;
  return NULL;
}

static bool read_file(Module *module, const char *path, SourceFile *out) {
  FILE *stream = fopen(path, "rb");
  if (!stream) fail("cannot read ", path);
  Text bytes = {.arena = &module->arena};
  for (int byte; (byte = fgetc(stream)) != EOF;) text_byte(&bytes, byte);
  fclose(stream);
  return add_source_file(&module->log, path, text_string(&bytes), bytes.count, out);
}

static void read_profile(Module *module, const char *path, Profile *profile) {
  Survey survey = {.arena = &module->arena, .log = &module->log};
  SourceFile file;
  if (read_file(module, path, &file)) import_profile(&survey, &file, (ImportChoice){0});
  if (profile->device) confine_to_preset(&survey, profile->device);
  *profile = profile_on_device(profile, finish_survey(&survey));
}

static bool stops_after(Tool *tool, const char *stage) {
  return tool->module.log.error_count ||
         (tool->stop && !strcmp(tool->stop, stage) && --tool->stop_run == 0);
}

static bool verify_and_stop(Tool *tool, const char *stage) {
  if (!tool->no_verify && !tool->module.log.error_count) {
    verify_module(&tool->module);
    if (tool->module.log.error_count) fprintf(stderr, "loom-opt: invalid IR after %s\n", stage);
  }
  return stops_after(tool, stage);
}

static void expand_wgsl(Module *module, Defs roots, const Profile *profile) {
  Name *names = arena_array(&module->arena, Name, roots.count);
  for (uint32_t i = 0; i < roots.count; i++) names[i] = roots.at[i]->name;
  wgsl_hide_entries(module);
  for (uint32_t i = 0; i < roots.count; i++) wgsl_expand_entry(module, names[i], profile);
}

// True if every stage ran.
static bool run_stages(Tool *tool, const Target *target, const Profile *profile) {
  Module *module = &tool->module;
  SourceFile file;
  const char *extension = strrchr(tool->path, '.');
  bool is_wgsl = extension && !strcmp(extension, ".wgsl");
  if (read_file(module, tool->path, &file))
    (is_wgsl ? wgsl_parse_module : parse_module)(module, &file);
  if (stops_after(tool, "parse") || verify_and_stop(tool, "verify")) return false;
  for (uint32_t i = 0; i < tool->config.count; i++) {
    char *value = strchr(tool->config.at[i], '=');
    if (!value) fail("expected NAME=VALUE, found ", tool->config.at[i]);
    *value++ = '\0';
    bind_config(module, tool->config.at[i], value);
  }
  if (module->log.error_count) return false;
  if (is_wgsl) wgsl_show_entries(module);
  Defs roots =
      select_roots(module, (RootNames){.at = tool->entries.at, .count = tool->entries.count});
  if (module->log.error_count) return false;
  if (is_wgsl)
    expand_wgsl(module, roots, profile);
  else
    expand_module(module, roots.at, roots.count,
                  &(ExpandOptions){.profile = profile, .retarget = tool->retarget});
  if (verify_and_stop(tool, "expand")) return false;
  for (uint32_t i = 0; target && i < target->pass_count; i++) {
    run_pass(module, &target->passes[i], profile);
    if (verify_and_stop(tool, target->passes[i].name)) return false;
  }
  if (tool->stop) fail("no such stage: ", tool->stop);
  return true;
}

static void compile(void *data) {
  Tool *tool = data;
  Module *module = &tool->module;
  module_init(module);
  read_options(tool);
  Profile profile;
  const Target *target = find_target(tool, &profile);
  if (tool->profile) read_profile(module, tool->profile, &profile);
  if (tool->lanes) profile.lanes = tool->lanes;
  profile.unchecked = tool->unchecked;

  Text *out = &tool->out;
  out->arena = &module->arena;
  if (run_stages(tool, target, &profile) && target && tool->output) {
    if (target->emit) {
      target->emit(module, &profile, out);
    } else {
      target->emit_linked(module, &profile, &(Linkage){.header = *out, .runtime = *out}, out);
    }
  } else if (!module->log.error_count) {
    print_module(module, out);
  }
}

static void run(void *data) {
  Tool *tool = data;
  Module *module = &tool->module;
  run_guarded(&module->escape, compile, tool);
  Text messages = {.arena = &module->arena};
  for (uint32_t i = 0; i < module->log.list.count; i++) {
    render_diagnostic(&module->log, &module->log.list.at[i], &messages);
  }
  fputs(text_string(&messages), stderr);
  if (module->log.error_count) return;

  FILE *stream = tool->output ? fopen(tool->output, "wb") : stdout;
  if (!stream) fail("cannot write ", tool->output);
  fwrite(text_string(&tool->out), 1, tool->out.count, stream);
  fclose(stream);
}

static void *allocate(void *host, size_t size) {
  (void)host;
  return malloc(size);
}

static void release(void *host, void *memory) {
  (void)host;
  free(memory);
}

int main(int count, char **arguments) {
  Tool tool = {.module.heap = {.allocate = allocate, .release = release},
               .arguments = arguments + (count > 0)};
  bool finished = heap_guard(&tool.module.heap, run, &tool);
  if (!finished) fputs("loom-opt: out of memory\n", stderr);
  heap_release(&tool.module.heap);
  return !finished || tool.module.log.error_count;
}
