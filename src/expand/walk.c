// walk.c: expanding a block op by op, and the ops that only hand bundles on.
#include "expand/expander.h"
#include "loom/forms.h"
#include "loom/loom.h"
#include "loom/verify.h"

void report_unsupported(Expander *x, const Inst *inst, const char *what) {
  const char *name = op_spelling(inst->op);
  expand_error(x, "UNSUPPORTED/OP", "%s%s%s is not supported", name[0] == '*' ? "scalar" : "",
               name + (name[0] == '*'), what);
}

// ---- Configuration ----

static const Bundle *config_value(Expander *x, Type type, const Attr *value) {
  if (type_info(x->module, type)->kind == TYPE_ENCODING) {
    return define_encoding(x, type, value, NULL);
  }
  if (!type_is_scalar(type)) {
    expand_error(x, "UNSUPPORTED/TYPE", "config of type %s is not supported",
                 describe_type(x, type));
    return NULL;
  }
  return constant_bundle(x, type, literal_bits(type, value));
}

static void expand_config(Expander *x, const Inst *inst) {
  Name name = attr_text(inst->attrs, "symbol");
  const Inst *symbol = module_find(x->module, name)->root;
  Type type = source_type(x, inst->results[0]);
  if (symbol->op == OP_CONFIG_DEF) {
    bind_bundle(x, inst->results[0], config_value(x, type, attr_find(symbol->attrs, "value")));
    return;
  }
  // At the declaration, so that all reads make one report; and even in doubtful code, since one
  // missing value often guards the read of another.
  x->errors++;
  report_error(&x->module->log, symbol->span, "CONFIG/UNBOUND",
               "@%s has no value; bind it with --config %s=VALUE, or the `config` option", name,
               name);
  report_related(&x->module->log, inst->span, "it is read here");
}

// ---- Copies ----

static void warn_of_false_promises(Expander *x, const Attr *predicates) {
  if (x->doubts || x->stopped || !always_reached(x)) return;
  EACH_ATTR (predicate, predicates->items) {
    if (judge_predicate(x, predicate) != REFUTED) continue;
    report_warning(&x->module->log, x->b.span, "CONFIG/FALSE_ASSUME",
                   "%s is false, so what this code does is undefined",
                   spell_attr(&x->arena, x->frame->def, predicate));
  }
}

// A promise such as `subgroup.id < 16` tells for what size of subgroup the kernel is written.
static void heed_subgroup_promise(Expander *x, Value value, const Attr *predicates) {
  const Inst *query = inst_of(x->frame->def, value);
  const Bundle *bundle = bundle_of(x, value);
  if (!query || !bundle || !always_reached(x)) return;
  if (query->op != OP_KERNEL_SUBGROUP_ID && query->op != OP_KERNEL_SUBGROUP_COUNT &&
      query->op != OP_KERNEL_SUBGROUP_SIZE) {
    return;
  }
  bool is_broken = assume_predicates(x, value, predicates)->range.max < range_of(x, bundle).max;
  EACH_ATTR (predicate, predicates->items) is_broken |= judge_predicate(x, predicate) == REFUTED;
  if (is_broken) widen_subgroups(x);
}

static void expand_copies(Expander *x, const Inst *inst) {
  const Attr *predicates = attr_find(inst->attrs, "where");
  for (uint32_t i = 0; predicates && i < inst->result_count; i++)
    heed_subgroup_promise(x, inst->operands[i], predicates);
  if (predicates) warn_of_false_promises(x, predicates);
  check_promises(x, predicates);
  for (uint32_t i = 0; i < inst->result_count; i++) {
    const Bundle *bundle = assume_predicates(x, inst->operands[i], predicates);
    bind_bundle(x, inst->results[i], bundle);
    // A promise holds only where it is made, and the attribute speaks for the whole entry.
    if (bundle && inst->op == OP_BUFFER_ASSUME_NOALIAS && always_reached(x)) {
      table_set(&x->arena, &x->noalias, bundle->parts[0], 1);
    }
  }
}

static void expand_constexpr(Expander *x, const Inst *inst) {
  const Bundle *bundle = bundle_of(x, inst->operands[0]);
  int64_t bits = 0;
  if (!bundle) return;
  if (known_constant(x, bundle, &bits) || match_constant(x->b.def, bundle->parts[0], &bits)) {
    bind_bundle(x, inst->results[0], constant_bundle(x, bundle->type, bits));
  } else {
    expand_error(x, "TYPE/NOT_CONSTANT", "the operand of %s is not a constant after inlining",
                 op_spelling(inst->op));
  }
}

// ---- Ops that compute ----

// Nothing is analyzed this early, so the test.fact ops know only that constants are uniform.
static bool expand_inert(Expander *x, const Step *s) {
  switch (s->inst->op) {
    case OP_TEST_USE:
    case OP_SCHEDULE_FENCE:
    case OP_VIEW_PREFETCH: return true;
    case OP_TEST_FACT_UNIFORM:
    case OP_TEST_FACT_LANE_VARYING:
    case OP_TEST_FACT_LANE_PREDICATE: {
      bool uniform = s->inst->op == OP_TEST_FACT_UNIFORM;
      for (uint32_t i = 0; i < s->in[0]->count; i++) {
        uniform = uniform && match_op(x->b.def, s->in[0]->parts[i], OP_CONSTANT);
      }
      s->out[0]->parts[0] = build_bool(&x->b, uniform);
      return true;
    }
    default: return false;
  }
}

static bool (*const families[])(Expander *x, const Step *s) = {
    expand_index,      expand_bits,     expand_elementwise, expand_vector,
    expand_reduction,  expand_encoding, expand_memory,      expand_buffer,
    expand_collective, expand_async,    expand_fragment,    expand_inert,
};

// Resolves the types of `values`, and notes whether that changed any. NULL after an error.
static Type *resolve_types(Expander *x, Values values, bool *changed) {
  Type *types = NEW_ARRAY(x, Type, values.count);
  for (uint32_t i = 0; i < values.count; i++) {
    Type written = source_type(x, values.at[i]);
    types[i] = resolve_type(x, written);
    if (!types[i]) return NULL;
    *changed = *changed || types[i] != written;
  }
  return types;
}

static bool check_operand(Expander *x, const Bundle *bundle, Type type) {
  if (info_of(x, bundle)->kind != TYPE_VECTOR || bundle->type == type) return true;
  expand_error(x, "TYPE/DYNAMIC_VECTOR", "an operand is %s, but its type resolves to %s",
               describe_type(x, bundle->type), describe_type(x, type));
  return false;
}

static bool is_usable(Expander *x, const Inst *user, const Bundle *operand) {
  if (is_cooperative(operand) && !is_fragment_op(user->op)) emulate_fragments(x);
  return operand && !x->stopped;
}

// False if the op cannot be expanded, for a reason that has been reported.
static bool prepare_step(Expander *x, Step *s) {
  const Inst *inst = s->inst;
  s->in = bundles_of(x, operands_of(inst)).at;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (!is_usable(x, inst, s->in[i])) return false;
  }
  EACH_ATTR (item, attr_items(inst->attrs, "using")) {
    if (!is_usable(x, inst, bundle_of(x, item->value))) return false;
  }
  bool dynamic = false;
  const Type *operands = resolve_types(x, operands_of(inst), &dynamic);
  const Type *results = operands ? resolve_types(x, results_of(inst), &dynamic) : NULL;
  if (!results) return false;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (!check_operand(x, s->in[i], operands[i])) return false;
  }
  if (dynamic && !verify_shapes(x->frame->def, inst, operands, results)) {
    x->errors++;
    return false;
  }
  s->out = NEW_ARRAY(x, Bundle *, inst->result_count);
  for (uint32_t i = 0; i < inst->result_count; i++) s->out[i] = new_bundle(x, results[i]);
  return true;
}

// Poison spreads through lanewise ops, and may not be stored.
static void spread_poison(Expander *x, const Step *s) {
  const Inst *inst = s->inst;
  bool poison = inst->op == OP_POISON;
  for (uint32_t i = 0; i < inst->operand_count; i++) poison = poison || s->in[i]->is_poison;
  if (!poison || inst->op == OP_VECTOR_SELECT) return;
  if (op_has(inst->op, WRITES) && s->in[0]->is_poison) {
    expand_error(x, "TYPE/POISON", "this stores a poison value");
  }
  for (uint32_t i = 0; i < inst->result_count; i++) {
    s->out[i]->is_poison = op_has(inst->op, LANEWISE) || inst->op == OP_POISON;
  }
}

static bool is_allowed_here(Expander *x, const Inst *inst) {
  if (!op_has(inst->op, KERNEL_ONLY) || x->place == IN_KERNEL) return true;
  if (x->place == IN_LAUNCH_CONFIG && inst->op == OP_KERNEL_SUBGROUP_SIZE) return true;
  expand_error(x, "KERNEL/OUTSIDE", "%s is legal only in the body of a kernel",
               op_spelling(inst->op));
  return false;
}

static void expand_step(Expander *x, const Inst *inst) {
  Step s = {.inst = inst};
  uint32_t errors = x->errors;
  if (!is_allowed_here(x, inst) || !prepare_step(x, &s)) return;
  spread_poison(x, &s);
  check_operation(x, &s);
  size_t family = 0;
  while (family < COUNT_OF(families) && !families[family](x, &s)) family++;
  x->b.float_flags = 0;
  if (family == COUNT_OF(families)) report_unsupported(x, inst, "");
  if (x->errors != errors || !spend_work(x, 0)) return;
  for (uint32_t i = 0; i < inst->result_count; i++) bind_bundle(x, inst->results[i], s.out[i]);
}

static void expand_inst(Expander *x, const Inst *inst) {
  switch (op_form(inst->op)) {
    case FORM_CONFIG_GET: expand_config(x, inst); break;
    case FORM_GLOBAL_LOAD:
    case FORM_GLOBAL_STORE: expand_global(x, inst); break;
    case FORM_CONSTEXPR: expand_constexpr(x, inst); break;
    case FORM_CALL:
    case FORM_APPLY: expand_call(x, inst); break;
    case FORM_COPIES:
    case FORM_ASSUME:
    case FORM_ASSUME_ALIGNMENT:
    case FORM_ASSUME_SPACE:
    case FORM_ASSUME_LAYOUT:
    case FORM_ASSUME_SPEC:
    case FORM_ASSUME_MATCH:
    case FORM_SAME_ROOT:
    case FORM_RESTRICT: expand_copies(x, inst); break;
    default:
      if (!expand_control(x, inst)) expand_step(x, inst);
  }
}

bool expand_insts(Expander *x, const Block *block) {
  if (x->depth >= MAX_EXPANDED_DEPTH || x->b.open.count >= MAX_EXPANDED_DEPTH) {
    expand_error(x, "LIMIT/NESTING", "regions and calls nest more than %d deep here",
                 MAX_EXPANDED_DEPTH);
    x->stopped = true;
  }
  x->depth++;
  for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
    if (x->left || !spend_work(x, 16)) break;
    x->b.span = inst->span;
    if (!x->intercept || !x->intercept(x, inst)) expand_inst(x, inst);
  }
  x->depth--;
  x->b.span = block->last->span;
  return !x->left && !x->stopped;
}
