// verify_checks.c: the parameters, generators and nesting of check cases and scenarios.
#include <string.h>

#include "loom/verifier.h"

static bool is_ordered(const Attr *low, const Attr *high) {
  bool is_exact = low->kind != ATTR_FLOAT && high->kind != ATTR_FLOAT;
  return is_exact ? low->integer <= high->integer : attr_real(low) <= attr_real(high);
}

static bool check_bounds(Verifier *v, Type type) {
  const Attr *lower = attr_of(v, "lower");
  const Attr *upper = attr_of(v, "upper");
  return check_number(v, lower, type) && check_number(v, upper, type) &&
         (is_ordered(lower, upper) ||
          reject_attr(v, upper, show(v, "at least %s", show_attr(v, lower))));
}

static bool check_range_param(Verifier *v, Type type) {
  if (!check_bounds(v, type)) return false;
  const Attr *step = attr_of(v, "step");
  if (v->inst->kind == RANGE_POWERS_OF_TWO) {
    if (step || type_is_float(type)) {
      return reject(v, "TYPE/ATTRIBUTE", "takes po2 only with integers and without a step");
    }
    int64_t lower = attr_of(v, "lower")->integer;
    uint64_t power = 1;
    while (lower > 0 && power < (uint64_t)lower) power *= 2;
    int64_t upper = attr_of(v, "upper")->integer;
    return (upper > 0 && power <= (uint64_t)upper) ||
           reject(v, "TYPE/ATTRIBUTE", "has no power of two within its bounds");
  }
  if (!step) return !type_is_float(type) || reject(v, "TYPE/ATTRIBUTE", "needs a step for floats");
  return check_number(v, step, type) && (attr_real(step) > 0 || reject_attr(v, step, "positive"));
}

static bool check_choices(Verifier *v, Type type) {
  const Attr *values = attr_of(v, "values");
  if (!values->items) return reject_attr(v, values, "at least one integer");
  EACH_ATTR (value, values->items) {
    if (!check_number(v, value, type)) return false;
  }
  return true;
}

static int64_t byte_count(const Verifier *v, Type type) {
  int64_t count = element_count(checked_type(v, type));
  return count < 0 ? UNKNOWN : count * ((type_bits(element_of(v, type)) + 7) / 8);
}

static bool check_tensor_view(Verifier *v) {
  int64_t whole = byte_count(v, v->operands[0]);
  int64_t part = byte_count(v, v->results[0]);
  if (whole >= 0 && part > whole) {
    return reject(v, "TYPE/BOUNDS", "cannot fit %s into %s", show_type(v, v->results[0]),
                  show_type(v, v->operands[0]));
  }
  return check_range(v, attr_of(v, "offset"), 0, whole < 0 || part < 0 ? INT64_MAX : whole - part);
}

static bool is_action(const Inst *inst) {
  return inst && (inst->op == OP_CHECK_COMPARE || inst->op == OP_CHECK_INVOKE);
}

static bool check_entropy_params(Verifier *v) {
  const Block *block = v->inst->regions[0];
  if (v->inst->op == OP_CHECK_SCENARIO && block->param_count == 0) return true;
  if (block->param_count == 2 && value_type(v, block->params[0]) == TYPE_INDEX &&
      strcmp(show_type(v, value_type(v, block->params[1])), "check.entropy") == 0) {
    return true;
  }
  return reject(v, "TYPE/MISMATCH", "expects the parameters (index, check.entropy)");
}

static bool check_trial(Verifier *v) {
  if (v->def->root->op != OP_CHECK_SCENARIO || v->depth != 1) {
    return reject(v, "STRUCTURE/PLACEMENT", "can only stand directly in a check.scenario");
  }
  return check_entropy_params(v) &&
         (is_action(v->inst->regions[0]->last) ||
          reject(v, "STRUCTURE/TERMINATOR", "must end in check.compare or check.invoke"));
}

static uint64_t key_of(const void *owner, uint64_t part) {
  return hash_word(hash_word(0, (uintptr_t)owner), part);
}

// Enters a case's parameters by name, and the values of each choice, once.
static void index_parameters(Verifier *v, const Def *def) {
  Arena *arena = &v->module->arena;
  if (table_get(v->parameters, key_of(def, 0))) return;
  table_set(arena, v->parameters, key_of(def, 0), 1);
  EACH_INST (inst, body_of(def)) {
    if (inst->op < OP_CHECK_PARAM_CHOICE || inst->op > OP_CHECK_PARAM_SEED) continue;
    const char *written = attr_text(inst->attrs, "name");
    Name name = written ? module_name(v->module, written) : def->values.at[inst->results[0]].name;
    table_set(arena, v->parameters, key_of(def, (uintptr_t)name), inst->results[0]);
    EACH_ATTR (value, items_of(inst, "values")) {
      table_set(arena, v->parameters, key_of(inst, (uint64_t)value->integer), 1);
    }
  }
}

static bool check_pin(Verifier *v, const Def *def, const Attr *pin) {
  const Inst *parameter = inst_of(def, table_get(v->parameters, key_of(def, (uintptr_t)pin->key)));
  if (!parameter) {
    return reject(v, "NAME/UNDEFINED", "pins '%s', which is no parameter of @%s", pin->key,
                  def->name);
  }
  Type type = type_of(def, parameter->results[0]);
  if (!type_is_scalar(type)) return true;  // reported at the parameter
  if (!check_number(v, pin, type)) return false;
  const Attr *lower = attr_find(parameter->attrs, "lower");
  if (lower) {
    return (is_ordered(lower, pin) && is_ordered(pin, attr_find(parameter->attrs, "upper"))) ||
           reject_attr(v, pin, "within the parameter's bounds");
  }
  return parameter->op == OP_CHECK_PARAM_SEED ||
         table_get(v->parameters, key_of(parameter, (uint64_t)pin->integer)) ||
         reject_attr(v, pin, "one of the parameter's values");
}

static bool check_benchmark(Verifier *v) {
  const Def *def = find_symbol(v, "case", (const Op[]){OP_CHECK_CASE, OP_CHECK_SCENARIO, OP_NONE});
  if (!def) return false;
  index_parameters(v, def);
  EACH_ATTR (pin, items_of(v->inst, "pins")) {
    if (!check_pin(v, def, pin)) return false;
  }
  return true;
}

bool check_test_op(Verifier *v) {
  Type type = v->inst->result_count ? element_of(v, v->results[0]) : TYPE_NONE;
  switch (op_form(v->inst->op)) {
    case FORM_CHECK_SCENARIO: return check_entropy_params(v);
    case FORM_CHECK_BENCHMARK: return check_benchmark(v);
    case FORM_CHECK_CHOICE: return check_choices(v, type);
    case FORM_CHECK_RANGE: return check_range_param(v, type);
    case FORM_CHECK_VALUE: return check_number(v, attr_of(v, "value"), type);
    case FORM_CHECK_IOTA:
      return check_number(v, attr_of(v, "offset"), type) &&
             check_number(v, attr_of(v, "step"), type_is_float(type) ? type : TYPE_I64);
    case FORM_CHECK_UNIFORM: return check_bounds(v, type);
    case FORM_CHECK_VIEW: return check_tensor_view(v);
    case FORM_CHECK_TRIAL: return check_trial(v);
    case FORM_CHECK_COMPARE:
    case FORM_CHECK_INVOKE:
      return (v->def->root->op == OP_CHECK_SCENARIO && v->depth == 2 && !v->inst->next) ||
             reject(v, "STRUCTURE/PLACEMENT", "can only be the last op of a check.trial");
    default: return true;
  }
}
