// convergence.c: refuses a workgroup barrier or collective that only some invocations may reach.
#include "ir/uniformity.h"
#include "legalize/legalize.h"

// NULL unless `inst` needs the whole workgroup.
static const char *workgroup_op_name(const Inst *inst) {
  if (inst->op == OP_WORKGROUP_REDUCE) return "reduction";
  if (inst->op == OP_WORKGROUP_SCAN) return "scan";
  return inst->op == OP_BARRIER && inst->kind == SCOPE_WORKGROUP ? "barrier" : NULL;
}

static const char *source_name(const Inst *source) {
  if (source->op == OP_LOAD) return "a load of private memory";
  if (source->op == OP_WORKGROUP_SCAN) return "the result of a scan";
  if (op_has(source->op, ATOMIC)) return "the result of an atomic op";
  return op_has(source->op, CONVERGENT) ? "the result of a subgroup op" : "the invocation's id";
}

static void report_divergence(const Def *def, const Variation *v, const Inst *inst,
                              const Inst *construct) {
  Diagnostics *log = &def->module->log;
  const char *kind = construct->op == OP_IF ? "branch" : "loop";
  const Inst *source = v->sources[varying_control(construct, v->varying)];
  report_error(log, inst->span, "KERNEL/DIVERGENT_BARRIER",
               "every invocation must reach a workgroup %s, but this one is under a %s that is "
               "not uniform: it depends on %s",
               workgroup_op_name(inst), kind, source_name(source));
  report_related(log, construct->span, "invocations may part ways at this %s", kind);
  if (source->span.start) report_related(log, source->span, "this differs between invocations");
}

// `diverging` is the outermost enclosing construct that diverges, or NULL.
static void check_block(const Def *def, const Variation *v, const Block *block,
                        const Inst *diverging) {
  EACH_INST (inst, block) {
    if (diverging && workgroup_op_name(inst)) report_divergence(def, v, inst, diverging);
    const Inst *inner = !diverging && diverges(inst, v->varying) ? inst : diverging;
    for (uint32_t i = 0; i < inst->region_count; i++) check_block(def, v, inst->regions[i], inner);
  }
}

Def *check_convergence(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_trait(def->root, CONVERGENT)) return NULL;
  Arena arena = {.heap = &def->module->heap};
  Variation v = trace_variation(def, NULL, &arena);
  // WGSL's own analysis has passed such an entry, and knows more about private memory.
  Def *trusted = is_robust(def) ? share_control(def, v.varying, false) : NULL;
  if (!trusted) check_block(def, &v, body_of(def), NULL);
  arena_release(&arena);
  return trusted;
}
