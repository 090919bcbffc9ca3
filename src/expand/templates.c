// templates.c: chooses the provider of a template.
#include <string.h>

#include "expand/targets.h"
#include "loom/loom.h"

enum { MAX_REJECTIONS_SHOWN = 8 };

// ---- Candidates ----

typedef struct Candidate {
  const Def *def;
  Verdict verdict;
  Fit fit;
  int64_t priority;
  const char *obstacle;  // why it is not proven
} Candidate;

void index_providers(Module *module, Arena *arena, Providers *providers) {
  providers->next = arena_array(arena, uint32_t, module->defs.count + 1);
  for (uint32_t number = module->defs.count; number > 0; number--) {
    const Inst *root = module->defs.at[number - 1]->root;
    if (root->op != OP_TEMPLATE_DEF && root->op != OP_TEMPLATE_UKERNEL) continue;
    uintptr_t family = (uintptr_t)attr_text(root->attrs, "family");
    providers->next[number] = table_get(&providers->first, family);
    table_set(arena, &providers->first, family, number);
  }
}

// An extent that is not known on both sides matches anything.
static bool extents_match(Expander *x, Dim wanted, Dim given) {
  const Bundle *bound = wanted.value ? bundle_of(x, wanted.value) : NULL;
  if (wanted.value && !known_constant(x, bound, &wanted.extent)) return true;
  return given.value || wanted.extent == given.extent;
}

// `wanted` is a type of the provider, whose frame is the current one.
static bool types_match(Expander *x, Type wanted, Type given) {
  const TypeInfo *a = type_info(x->module, wanted);
  const TypeInfo *b = type_info(x->module, given);
  if (a->kind != b->kind || a->element != b->element || a->rank != b->rank || a->name != b->name) {
    return false;
  }
  for (uint32_t i = 0; i < a->rank; i++) {
    if (!extents_match(x, a->dims[i], b->dims[i])) return false;
  }
  return layout_value(a) || layout_value(b) || attrs_equal(a->attrs, b->attrs);
}

static bool signature_matches(Expander *x, const Inst *use, Bundles arguments) {
  const Def *def = x->frame->def;
  const Def *user = x->frame->caller->def;
  const Block *body = body_of(def);
  if (body->param_count != use->operand_count || def->root->result_count != use->result_count) {
    return false;
  }
  for (uint32_t i = 0; i < arguments.count; i++)
    x->frame->bundles[body->params[i]] = arguments.at[i];
  for (uint32_t i = 0; i < arguments.count; i++) {
    Type given = type_of(user, use->operands[i]);
    if (arguments.at[i] && info_of(x, arguments.at[i])->kind == TYPE_VECTOR) {
      given = arguments.at[i]->type;
    }
    if (!types_match(x, type_of(def, body->params[i]), given)) return false;
  }
  for (uint32_t i = 0; i < use->result_count; i++) {
    Type wanted = type_of(def, def->root->results[i]);
    if (!types_match(x, wanted, type_of(user, use->results[i]))) return false;
  }
  return true;
}

static void weaken(Candidate *candidate, Verdict verdict, const char *obstacle) {
  if (verdict >= candidate->verdict) return;
  candidate->verdict = verdict;
  candidate->obstacle = obstacle;
}

static void weigh(Expander *x, Candidate *candidate, const Attr *condition, Verdict verdict) {
  if (verdict >= candidate->verdict) return;
  const char *why =
      format_string(&x->arena, "%s is %s here", spell_attr(&x->arena, x->frame->def, condition),
                    verdict == REFUTED ? "false" : "not known to hold");
  spend_work(x, 4 * strlen(why));
  weaken(candidate, verdict, why);
}

static Verdict judge_requirement(const Expander *x, const Attr *item) {
  if (item->kind != ATTR_ENCODING || strcmp(item->text, "target.subgroup.size") != 0 ||
      !item->items || item->items->kind != ATTR_INT) {
    return UNDECIDED;
  }
  return item->items->integer == x->subgroup_size ? PROVEN : REFUTED;
}

// A predicate that names a result is a promise, not a condition.
static bool names_result(const Def *def, const Attr *predicate) {
  EACH_ATTR (item, predicate->items) {
    if (item->kind == ATTR_VALUE && inst_of(def, item->value) == def->root) return true;
  }
  return false;
}

// Holds the candidate to the conditions of `def`, which is itself or its family's declaration.
static void apply_conditions(Expander *x, Candidate *candidate, const Def *def) {
  const Def *target = named_target(x, def);
  Fit fit = target_fit(x, target);
  if (fit < candidate->fit) candidate->fit = fit;
  int64_t size = 0;
  if (names_subgroup_size(target, &size) && x->subgroup_size_fixed && size != x->subgroup_size) {
    weaken(candidate, REFUTED, "its target has another subgroup size");
  }
  EACH_ATTR (item, attr_items(def->root->attrs, "requires")) {
    weigh(x, candidate, item, judge_requirement(x, item));
  }
  EACH_ATTR (predicate, attr_items(def->root->attrs, "where")) {
    if (!names_result(def, predicate))
      weigh(x, candidate, predicate, judge_predicate(x, predicate));
  }
}

static void judge_against(Expander *x, Candidate *candidate, const Def *def, const Inst *use,
                          Bundles arguments) {
  x->frame = new_frame(x, def);
  if (signature_matches(x, use, arguments)) {
    apply_conditions(x, candidate, def);
  } else if (!attr_find(def->root->attrs, "overloaded")) {
    weaken(candidate, REFUTED, "its signature is another");
  }
  x->frame = x->frame->caller;
}

static Candidate judge_candidate(Expander *x, const Def *def, const Inst *use, Bundles arguments) {
  const Attr *attrs = def->root->attrs;
  Candidate candidate = {def, PROVEN, FIT_NATIVE, attr_int(attrs, "priority", 0), NULL};
  const Def *family = module_find(x->module, attr_text(attrs, "family"));
  if (def->root->op == OP_TEMPLATE_UKERNEL) weaken(&candidate, REFUTED, "it has no body");
  judge_against(x, &candidate, def, use, arguments);
  if (family) judge_against(x, &candidate, family, use, arguments);
  return candidate;
}

// ---- Choosing ----

typedef LIST(Candidate) Candidates;

static Candidates list_candidates(Expander *x, const Inst *use, Bundles arguments) {
  Candidates list = {0};
  if (use->op == OP_TEMPLATE_CALL) {
    const Def *def = module_find(x->module, attr_text(use->attrs, "callee"));
    list_push(&x->arena, list, judge_candidate(x, def, use, arguments));
    return list;
  }
  uint32_t number = table_get(&x->providers->first, (uintptr_t)attr_text(use->attrs, "family"));
  for (; number && !x->stopped; number = x->providers->next[number]) {
    list_push(&x->arena, list, judge_candidate(x, x->module->defs.at[number - 1], use, arguments));
  }
  return list;
}

static bool outranks(const Candidate *left, const Candidate *right) {
  return left->fit != right->fit ? left->fit > right->fit : left->priority > right->priority;
}

static void report_no_provider(Expander *x, const Inst *use, Candidates list) {
  if (use->op == OP_TEMPLATE_CALL) {
    expand_error(x, "TEMPLATE/NO_PROVIDER", "@%s cannot be used", list.at[0].def->name);
  } else {
    expand_error(x, "TEMPLATE/NO_PROVIDER", "@%s has no provider%s",
                 attr_text(use->attrs, "family"), list.count ? " that can be used here" : "");
  }
  for (uint32_t i = 0; i < list.count && i < MAX_REJECTIONS_SHOWN; i++) {
    relate_error(x, list.at[i].def->root->span, list.at[i].obstacle);
  }
}

// A use that is inlined many times gets one note for each entry and winner.
static void explain_choice(Expander *x, const Candidate *best, Candidates list) {
  Diagnostics *log = &x->module->log;
  const Frame *entry = x->frame;
  while (entry->caller) entry = entry->caller;
  report_note(log, x->b.span, "TEMPLATE/CHOICE", "in @%s, @%s provides @%s", entry->def->name,
              best->def->name, attr_text(best->def->root->attrs, "family"));
  for (const Candidate *each = list.at; each < list.at + list.count; each++) {
    const char *why =
        each == best ? "won: it applies, with priority " : "lost: it applies, but its priority is ";
    if (each->verdict == PROVEN && each->fit == best->fit) {
      report_related(log, each->def->root->span, "@%s %s%lld", each->def->name, why,
                     (long long)each->priority);
    } else {
      report_related(log, each->def->root->span, "@%s lost: %s", each->def->name,
                     each->verdict == PROVEN ? "it is written for another target" : each->obstacle);
    }
  }
}

// With an argument missing nothing can be ruled out, but a sole provider is still searched for
// errors of its own.
static bool has_failed_argument(Bundles arguments) {
  for (uint32_t i = 0; i < arguments.count; i++) {
    if (!arguments.at[i]) return true;
  }
  return false;
}

const Def *choose_provider(Expander *x, const Inst *inst, Bundles arguments) {
  Candidates list = list_candidates(x, inst, arguments);
  if (has_failed_argument(arguments)) {
    return list.count == 1 && list.at[0].verdict != REFUTED ? list.at[0].def : NULL;
  }
  const Candidate *best = NULL;
  const Candidate *rival = NULL;
  for (uint32_t i = 0; i < list.count; i++) {
    const Candidate *candidate = &list.at[i];
    x->is_open |= candidate->verdict == UNDECIDED;
    if (candidate->verdict != PROVEN || (best && outranks(best, candidate))) continue;
    rival = best && !outranks(candidate, best) ? candidate : NULL;
    if (!rival) best = candidate;
  }
  if (!best) {
    report_no_provider(x, inst, list);
    return NULL;
  }
  if (best->fit != FIT_NATIVE && !x->options->retarget) {
    const Def *family = module_find(x->module, attr_text(best->def->root->attrs, "family"));
    const Def *author =
        target_fit(x, named_target(x, best->def)) != FIT_NATIVE ? best->def : family;
    report_foreign_target(x, author, named_target(x, author));
    return NULL;
  }
  if (rival) {
    expand_error(x, "TEMPLATE/TIE", "@%s and @%s both apply here, and both have priority %lld",
                 best->def->name, rival->def->name, (long long)best->priority);
    relate_error(x, best->def->root->span, "one provider");
    relate_error(x, rival->def->root->span, "the other");
    return NULL;
  }
  x->choices = hash_word(x->choices, best->def->root->span.start);
  if (x->options->profile->explains_templates) explain_choice(x, best, list);
  return best->def;
}
