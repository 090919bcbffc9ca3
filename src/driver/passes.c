// passes.c: running passes only in orders that meet their needs.
//
// Each of a target's own passes counts on what those before it leave, so they keep their order, and
// only the ones that merely gain speed may be left out. The generic passes may run in any order,
// until the first of the others.
#include "driver/passes.h"

#include <string.h>

#include "base/words.h"
#include "ir/entry.h"
#include "optimize/optimize.h"
#include "sanitize/sanitize.h"

enum { REMOVE_EXITS };

static const Pass generic_passes[] = {{"remove_exits", remove_exits},
                                      {"simplify", simplify},
                                      {"unroll_loops", unroll_loops},
                                      {"promote_private", promote_private}};

const Pass *find_generic_pass(const char *name) {
  // What other compilers call its parts.
  if (find_string("canonicalize cse dce licm", name) >= 0) name = "simplify";
  for (size_t i = 0; i < COUNT_OF(generic_passes); i++) {
    if (!strcmp(name, generic_passes[i].name)) return &generic_passes[i];
  }
  return NULL;
}

uint32_t find_target_pass(const Target *target, const char *name) {
  for (uint32_t i = 0; name && i < target->pass_count; i++) {
    if (!strcmp(name, target->passes[i].name)) return i + 1;
  }
  return 0;
}

// Of the defs from `first` to `end`. False if it changed none.
static bool run_on_defs(Module *module, const Pass *pass, const Profile *profile, uint32_t first,
                        uint32_t end) {
  bool changed = false;
  for (uint32_t i = first; i < end && i < module->defs.count; i++) {
    Def *old = module->defs.at[i];
    Def *replacement = def_is_launcher(old) ? NULL : pass->run(old, profile);
    if (!replacement) continue;
    module->defs.at[i] = replacement;
    def_release(old);
    changed = true;
  }
  return changed;
}

void run_pass(Module *module, const Pass *pass, const Profile *profile) {
  run_on_defs(module, pass, profile, 0, UINT32_MAX);
}

static void run_stage(PassRun *run, const Pass *pass, uint32_t first, uint32_t end) {
  if (run->module->log.error_count) return;
  report_stage(run->report, pass->name, run_on_defs(run->module, pass, run->profile, first, end));
}

// A few defs at a time stay in the cache from pass to pass. But a report shows each stage whole,
// and a pass for a GPU may add defs.
void run_remaining_passes(PassRun *run) {
  enum { BATCH = 16 };
  uint32_t count = run->module->defs.count;
  uint32_t batch = run->report || run->profile->device ? UINT32_MAX : BATCH;
  for (uint32_t first = 0; first == 0 || first < count; first += batch) {
    for (uint32_t i = run->done; i < run->target->pass_count; i++)
      run_stage(run, &run->target->passes[i], first, first + batch);
  }
}

// ---- Passes by name ----

static void run_whole(PassRun *run, const Pass *pass) { run_stage(run, pass, 0, UINT32_MAX); }

static void refuse(PassRun *run, const NamedPass *pass, const char *why, const char *what) {
  Diagnostics *log = &run->module->log;
  const char *text = run->list->text;
  SourceFile file;
  if (!add_source_file(log, run->list->identifier, text, strlen(text), &file)) return;
  report_error(log, ((Span){file.start + pass->span.start, file.start + pass->span.end}),
               "PIPELINE/ORDER", "on %s:%s, %s %s%s", run->profile->family, run->profile->name,
               pass->name, why, what);
}

static bool has_exits(const Module *module) {
  for (uint32_t i = 0; i < module->defs.count; i++) {
    if (!def_is_launcher(module->defs.at[i]) && has_op(module->defs.at[i]->root, OP_SCOPE))
      return true;
  }
  return false;
}

static bool may_skip(const PassRun *run, const Pass *pass) {
  static const char optional[] =
      "unroll_loops promote_private unroll_rounds hoist_bounds_checks pack_within_invocations "
      "align_loops";
  if (find_string(optional, pass->name) >= 0) return true;
  if (pass->run == remove_exits) return !has_exits(run->module);
  return pass->run == simplify && run->is_simplified;
}

static void run_own(PassRun *run, const NamedPass *named) {
  const Pass *passes = run->target->passes;
  uint32_t position = find_target_pass(run->target, named->name);
  if (!position || position <= run->done) {
    refuse(run, named, position ? "cannot come after " : "does not exist",
           position ? passes[run->done - 1].name : "");
    return;
  }
  for (; run->done + 1 < position; run->done++) {
    const Pass *pass = &passes[run->done];
    // So that a program serves with sanitizers and without.
    if (pass->run == lower_checks) {
      run_whole(run, pass);
    } else if (!may_skip(run, pass)) {
      refuse(run, named, "must come after ", pass->name);
      return;
    }
  }
  run_whole(run, &passes[run->done++]);
}

static void run_named(PassRun *run, const NamedPass *named) {
  const Pass *passes = run->target->passes;
  const Pass *pass = find_generic_pass(named->name);
  if (!pass) {
    run_own(run, named);
  } else if (run->done && passes[run->done - 1].run != lower_checks) {
    refuse(run, named, "cannot come after ", passes[run->done - 1].name);
  } else {
    if (pass->run != remove_exits && has_exits(run->module))
      run_whole(run, &generic_passes[REMOVE_EXITS]);
    run_whole(run, pass);
    run->is_simplified |= pass->run == simplify;
  }
}

void run_listed_passes(PassRun *run, const PassList *list) {
  run->list = list;
  for (uint32_t i = 0; i < list->passes.count && !run->module->log.error_count; i++)
    run_named(run, &list->passes.at[i]);
}
