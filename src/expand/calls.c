// calls.c: inlines calls, and expands the body of a function, template or kernel.
#include "expand/expander.h"

Frame *new_frame(Expander *x, const Def *def) {
  Frame *frame = NEW_ARRAY(x, Frame, 1);
  *frame = (Frame){.def = def,
                   .bundles = NEW_ARRAY(x, const Bundle *, def->values.count),
                   .call = x->b.span,
                   .caller = x->frame};
  return frame;
}

bool always_reached(const Expander *x) {
  uint32_t depth = x->base_depth;
  for (const Frame *frame = x->frame; frame; frame = frame->caller) {
    if (frame->exit.reached) return false;
    depth += frame->exit.label != 0;
  }
  return x->b.open.count == depth;
}

// What a body that never returns gives to the dead code after it.
static Bundles zero_results(Expander *x) {
  const Def *def = x->frame->def;
  Bundles results = {NEW_ARRAY(x, const Bundle *, def->root->result_count),
                     def->root->result_count};
  for (uint32_t i = 0; i < results.count; i++) {
    Type type = resolve_type(x, type_of(def, def->root->results[i]));
    if (!type) continue;
    TypeKind kind = type_info(x->module, type)->kind;
    if (kind == TYPE_TENSOR || kind == TYPE_TILE || kind == TYPE_OPAQUE) {
      expand_error(x, "UNSUPPORTED/TYPE", "%s is not supported", describe_type(x, type));
      continue;
    }
    Bundle *bundle = new_bundle(x, type);
    for (uint32_t k = 0; k < bundle->count; k++) {
      Type part = is_plain_data(x, type)       ? lane_type(x, bundle)
                  : k || kind == TYPE_ENCODING ? TYPE_I32
                                               : TYPE_BUFFER;
      bundle->parts[k] = build_zero(&x->b, part);
    }
    results.at[i] = x->frame->bundles[def->root->results[i]] = bundle;
  }
  return results;
}

static bool runs_straight_through(const Block *entry) {
  EACH_INST (inst, entry) {
    if (has_trait(inst, EXITS)) return false;
  }
  return !entry->next && entry->last->op != OP_FUNC_UNREACHABLE;
}

Bundles expand_body(Expander *x, const Block *entry) {
  const Attr *predicates = attr_find(x->frame->def->root->attrs, "where");
  // The host tests those of an entry.
  if (x->frame->caller) check_promises(x, predicates);
  for (uint32_t i = 0; i < entry->param_count; i++) {
    bind_bundle(x, entry->params[i], assume_predicates(x, entry->params[i], predicates));
  }
  if (runs_straight_through(entry)) {
    return expand_insts(x, entry) ? bundles_of(x, operands_of(entry->last)) : (Bundles){0};
  }
  const Premise *premises = x->premises;
  Join *exit = &x->frame->exit;
  uint32_t errors = x->errors;
  open_join_scope(x, exit);
  expand_cfg(x, entry);
  x->premises = premises;
  Bundles results = join_leave(x, exit, close_join_scope(x, exit));
  return exit->reached || x->errors != errors ? results : zero_results(x);
}

static bool can_inline(Expander *x, const Def *callee) {
  if (callee->root->op != OP_FUNC_DEF && callee->root->op != OP_TEMPLATE_DEF) {
    expand_error(x, "UNSUPPORTED/IMPORT", "@%s is a %s, which has no body to inline", callee->name,
                 op_spelling(callee->root->op));
    return false;
  }
  for (const Frame *frame = x->frame; frame; frame = frame->caller) {
    if (frame->def != callee) continue;
    expand_error(x, "UNSUPPORTED/RECURSION", "@%s calls itself, and every call must be inlined",
                 callee->name);
    return false;
  }
  return true;
}

// A signature's `where` may also speak of its named results.
static void assume_of_results(Expander *x, Bundles results) {
  const Inst *root = x->frame->def->root;
  bind_bundles(x, results_of(root), results);
  Span end = x->b.span;
  x->b.span = x->frame->call;
  if (results.count) check_promises(x, attr_find(root->attrs, "where"));
  x->b.span = end;
  for (uint32_t i = 0; i < results.count; i++) {
    results.at[i] = assume_predicates(x, root->results[i], attr_find(root->attrs, "where"));
  }
}

void expand_call(Expander *x, const Inst *inst) {
  Bundles arguments = bundles_of(x, operands_of(inst));
  const Def *callee = inst->op == OP_FUNC_CALL
                          ? module_find(x->module, attr_text(inst->attrs, "callee"))
                          : choose_provider(x, inst, arguments);
  if (callee && x->options->profile->links_imports && attr_find(callee->root->attrs, "import")) {
    expand_import(x, inst, callee, arguments);
    return;
  }
  if (!callee || !can_inline(x, callee)) return;
  adopt_target(x, callee);
  x->frame = new_frame(x, callee);
  bind_bundles(x, params_of(body_of(callee)), arguments);
  Bundles results = expand_body(x, body_of(callee));
  assume_of_results(x, results);
  x->frame = x->frame->caller;
  bind_bundles(x, results_of(inst), results);
}
