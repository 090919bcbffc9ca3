// variants.c: which launches of a kernel can share its code, and what that code may take as known.
//
// Arguments stay arguments. Only where their values decide a template's provider, or whether the
// kernel expands at all, does a variant get a `where`, which is as wide as all its launches.
#include "command/scheduler.h"

static Values arguments_of(const Def *kernel) { return params_of(kernel->root->regions[1]); }

// Gives its last term.
static Attr *add_predicate(Module *module, Attr *where, const char *relation, Value subject,
                           int64_t number) {
  Attr *predicate = attr_new_word(module, ATTR_CALL, NULL, relation);
  predicate->items = attr_new(module, ATTR_VALUE, NULL);
  predicate->items->value = subject;
  predicate->next = where->items;
  where->items = predicate;
  return predicate->items->next = attr_new_int(module, NULL, number);
}

void promise_arguments(Def *kernel, const Range *known) {
  Module *module = kernel->module;
  Values arguments = arguments_of(kernel);
  Attr *where = attr_new(module, ATTR_LIST, "where");
  where->items = (Attr *)attr_items(kernel->root->attrs, "where");
  for (uint32_t i = arguments.count; i--;) {
    if (known[i].min == INT64_MIN) continue;
    if (known[i].multiple > 1)
      add_predicate(module, where, "multiple_of", arguments.at[i], (int64_t)known[i].multiple);
    add_predicate(module, where, "range", arguments.at[i], known[i].min)->next =
        attr_new_int(module, NULL, known[i].max);
  }
  prepend_attr(kernel->root, where);
}

// The outcome of try_kernel. With no `known`, it is for any arguments.
static uint32_t try_variant(Scheduler *s, uint64_t key, const Range *known) {
  Def *kernel = (Def *)s->x.frame->def;
  key = hash_word(key, hash_bytes(known, known ? arguments_of(kernel).count * sizeof *known : 0));
  uint32_t outcome = table_get(&s->build->trials, key);
  if (outcome) return outcome;
  const Attr *attrs = kernel->root->attrs;
  if (known) promise_arguments(kernel, known);
  outcome = try_kernel(&s->x, kernel);
  kernel->root->attrs = attrs;
  table_set(s->build->scratch, &s->build->trials, key, outcome);
  return outcome;
}

static bool are_alike(uint32_t left, uint32_t right) { return (left ^ right) <= OUTCOME_OPEN; }

uint64_t choose_variant(Scheduler *s, Requirement *requirement) {
  CommandBuild *build = s->build;
  const Def *kernel = requirement->kernel;
  uint64_t base =
      hash_word(hash_bytes(requirement->size, sizeof requirement->size), (uintptr_t)kernel);
  if (!build->opens_kernels) return base;
  uint32_t general = try_variant(s, base, NULL);
  if (!(general & OUTCOME_OPEN)) return base;

  Values arguments = arguments_of(kernel);
  Range *known = arena_array(build->scratch, Range, 2 * (size_t)arguments.count);
  for (uint32_t i = 0; i < arguments.count; i++)
    known[i] = range_of(&s->x, bundle_of(&s->x, arguments.at[i]));
  uint32_t outcome = try_variant(s, base, known);
  if (are_alike(outcome, general)) return base;
  requirement->known = known;
  Range *wider = known + arguments.count;
  for (uint64_t key = hash_word(base, outcome | OUTCOME_OPEN);; key++) {
    uint32_t number = table_get(&build->variants, key);
    if (!number) return key;
    Requirement *other = &build->requirements.at[number - 1];
    for (uint32_t i = 0; i < arguments.count; i++)
      wider[i] = range_either(known[i], other->known[i]);
    if (s->x.stopped || are_alike(outcome, try_variant(s, base, wider))) {
      other->known = wider;
      return key;
    }
  }
}
