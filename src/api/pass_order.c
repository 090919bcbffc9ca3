// pass_order.c: running passes only in orders that meet their needs.
//
// Each of a target's own passes counts on what those before it leave, so they keep their order, and
// only the ones that merely gain speed may be left out. The generic passes may run in any order,
// until the first of the others.
#include <string.h>

#include "api/low_text.h"
#include "api/pass_program.h"
#include "api/report.h"
#include "loom/format.h"
#include "optimize/optimize.h"
#include "sanitize/sanitize.h"

enum { REMOVE_EXITS };

static const Pass generic_passes[] = {{"remove_exits", remove_exits},
                                      {"simplify", simplify},
                                      {"unroll_loops", unroll_loops},
                                      {"promote_private", promote_private}};

const Pass *find_generic_pass(const char *name) {
  // What other compilers call its parts.
  if (find_word("canonicalize cse dce licm", slice_of(name)) >= 0) name = "simplify";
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

static void run_on(Call *call, const Part *part, const Pass *pass, uint32_t first, uint32_t end) {
  if (call_failed(call)) return;
  report_stage(call->report, pass->name,
               run_pass_on(call->module, pass, &part->profile, first, end));
}

static void run(Call *call, const Part *part, const Pass *pass) {
  run_on(call, part, pass, 0, UINT32_MAX);
}

// A few defs at a time stay in the cache from pass to pass. But a report shows each stage whole,
// and a pass for a GPU may add defs.
static void finish_part(Call *call, const Part *part, const void *latest) {
  enum { BATCH = 16 };
  const Target *target = part->target;
  uint32_t count = call->module->defs.count;
  uint32_t batch = call->report || part->profile.device ? UINT32_MAX : BATCH;
  for (uint32_t first = 0; first == 0 || first < count; first += batch) {
    for (uint32_t i = find_target_pass(target, latest); i < target->pass_count; i++)
      run_on(call, part, &target->passes[i], first, first + batch);
  }
}

void finish_pipeline(Call *call) {
  Progress *progress = &module_of(call)->progress;
  start_edit(call);
  each_part(call, progress->plan, finish_part, progress->latest_pass);
  progress->stage = STAGE_LOWERED;
}

// ---- Passes by name ----

typedef struct Walk {
  Call *call;
  const loomc_pass_program_t *program;
  const Part *part;
  uint32_t done;  // how many of the target's passes are behind
  bool is_simplified;
} Walk;

static void refuse(Walk *w, const NamedPass *pass, const char *why, const char *what) {
  Diagnostics *log = &w->call->module->log;
  const char *text = w->program->text;
  SourceFile file;
  if (!add_source_file(log, w->program->identifier, text, strlen(text), &file)) return;
  report_error(log, ((Span){file.start + pass->span.start, file.start + pass->span.end}),
               "PIPELINE/ORDER", "on %s:%s, %s %s%s", w->part->profile.family,
               w->part->profile.name, pass->name, why, what);
}

static bool has_exits(const Module *module) {
  for (uint32_t i = 0; i < module->defs.count; i++) {
    if (!def_is_launcher(module->defs.at[i]) && has_op(module->defs.at[i]->root, OP_SCOPE))
      return true;
  }
  return false;
}

static bool may_skip(const Walk *w, const Pass *pass) {
  static const char optional[] =
      "unroll_loops promote_private unroll_rounds hoist_bounds_checks pack_within_invocations "
      "align_loops";
  if (find_word(optional, slice_of(pass->name)) >= 0) return true;
  if (pass->run == remove_exits) return !has_exits(w->call->module);
  return pass->run == simplify && w->is_simplified;
}

static void run_own(Walk *w, const NamedPass *named) {
  const Pass *passes = w->part->target->passes;
  uint32_t position = find_target_pass(w->part->target, named->name);
  if (!position || position <= w->done) {
    refuse(w, named, position ? "cannot come after " : "does not exist",
           position ? passes[w->done - 1].name : "");
    return;
  }
  for (; w->done + 1 < position; w->done++) {
    const Pass *pass = &passes[w->done];
    // So that a program serves with sanitizers and without.
    if (pass->run == lower_checks) {
      run(w->call, w->part, pass);
    } else if (!may_skip(w, pass)) {
      refuse(w, named, "must come after ", pass->name);
      return;
    }
  }
  run(w->call, w->part, &passes[w->done++]);
}

static void run_named(Walk *w, const NamedPass *named) {
  const Pass *passes = w->part->target->passes;
  const Pass *pass = find_generic_pass(named->name);
  if (!pass) {
    run_own(w, named);
  } else if (w->done && passes[w->done - 1].run != lower_checks) {
    refuse(w, named, "cannot come after ", passes[w->done - 1].name);
  } else {
    if (pass->run != remove_exits && has_exits(w->call->module))
      run(w->call, w->part, &generic_passes[REMOVE_EXITS]);
    run(w->call, w->part, pass);
    w->is_simplified |= pass->run == simplify;
  }
}

static void run_part(Call *call, const Part *part, const void *data) {
  const Progress *progress = &module_of(call)->progress;
  Walk w = {call, data, part, find_target_pass(part->target, progress->latest_pass), false};
  if (progress->stage == STAGE_LOWERED) w.done = part->target->pass_count;
  for (uint32_t i = 0; i < w.program->passes.count && !call_failed(call); i++)
    run_named(&w, &w.program->passes.at[i]);
}

void run_named_passes(Call *call, const loomc_pass_program_t *program) {
  Progress *progress = &module_of(call)->progress;
  const Plan *plan = progress->plan;
  start_edit(call);
  each_part(call, plan, run_part, program);
  for (uint32_t i = 0; i < program->passes.count && !call_failed(call); i++) {
    const char *name = program->passes.at[i].name;
    if (!find_generic_pass(name)) set_latest_pass(progress, name);
  }
}
