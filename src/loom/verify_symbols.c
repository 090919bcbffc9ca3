// verify_symbols.c: top-level names, references to them, and values matched against signatures.
#include <string.h>

#include "loom/verifier.h"

#define OPS(...) ((const Op[]){__VA_ARGS__, OP_NONE})

// ---- Names ----

static bool check_c_string(Verifier *v, const Attr *attr) {
  return (attr->kind == ATTR_STRING && attr->length && strlen(attr->text) == attr->length) ||
         reject_attr(v, attr, "a string that is not empty and holds no NUL");
}

static void check_export(Verifier *v, Table *exports, uint32_t position) {
  const Attr *export = attr_of(v, "export");
  Op op = v->inst->op;
  bool is_entry = op == OP_KERNEL_DEF || op_is_core(op) ||
                  (op == OP_FUNC_DEF && (export || attr_of(v, "public")));
  if (!is_entry || (export && !check_c_string(v, export))) return;
  Name name = export ? module_name(v->module, export->text) : v->def->name;
  // Launch functions go to a module of their own.
  uint64_t key = (uint64_t)(uintptr_t)name << 1 | (attr_of(v, "launcher") != NULL);
  uint32_t earlier = table_get(exports, key);
  if (!earlier) {
    table_set(v->scratch, exports, key, position + 1);
    return;
  }
  reject(v, "NAME/DUPLICATE_EXPORT", "exports \"%s\", which is exported already", name);
  report_related(&v->module->log, v->module->defs.at[earlier - 1]->root->span, "exported here");
}

void check_names(Verifier *v) {
  Table exports = {0};
  for (uint32_t i = 0; i < v->module->defs.count; i++) {
    v->def = v->module->defs.at[i];
    v->inst = v->def->root;
    const Def *first = v->def->name ? module_find(v->module, v->def->name) : NULL;
    if (first && first != v->def) {
      report_error(&v->module->log, v->inst->span, "NAME/DUPLICATE", "@%s is defined twice",
                   first->name);
      report_related(&v->module->log, first->root->span, "first defined here");
    } else {
      check_export(v, &exports, i);
    }
  }
}

static bool point_at(Verifier *v, const Def *def) {
  report_related(&v->module->log, def->root->span, "@%s is declared here", def->name);
  return false;
}

const Def *find_symbol(Verifier *v, const char *key, const Op ops[]) {
  const Attr *symbol = attr_of(v, key);
  Span span = span_of_attr(v, symbol);
  const Def *def = module_find(v->module, symbol->text);
  if (!def) {
    report_error(&v->module->log, span, "NAME/UNDEFINED", "no %s in this file is named @%s",
                 op_spelling(ops[0]), symbol->text);
    return NULL;
  }
  for (const Op *op = ops; *op; op++) {
    if (def->root->op == *op) return def;
  }
  report_error(&v->module->log, span, "NAME/KIND", "%s expects @%s to be a %s, found a %s",
               show_op(v), def->name, op_spelling(ops[0]), op_spelling(def->root->op));
  point_at(v, def);
  return NULL;
}

// ---- Signatures ----

static Value bound_value(void *data, Value formal) {
  const Verifier *v = data;
  Value actual = table_get(&v->bound, v->binding << 32 | formal);
  return actual ? actual : formal;
}

// A check's data is bytes, which any parameter that refers to memory can take.
static bool binds_bytes(const Verifier *v, Type formal, Type actual) {
  TypeKind to = checked_type(v, formal)->kind;
  TypeKind from = checked_type(v, actual)->kind;
  return v->in_check && (to == TYPE_BUFFER || to == TYPE_VIEW) &&
         (from == TYPE_TENSOR || from == TYPE_VIEW);
}

// `formal` belongs to `owner`. Adds to the current binding.
static bool match_list(Verifier *v, const char *noun, const Def *owner, Values formal,
                       Values actual) {
  if (formal.count != actual.count) return reject_count(v, noun, formal.count, actual.count);
  for (uint32_t i = 0; i < formal.count && !v->in_core; i++) {
    table_set(v->scratch, &v->bound, v->binding << 32 | formal.at[i], actual.at[i]);
  }
  for (uint32_t i = 0; i < formal.count; i++) {
    Type expected = type_substitute(v->module, type_of(owner, formal.at[i]), bound_value, v);
    Type found = value_type(v, actual.at[i]);
    if (expected != found && !binds_bytes(v, expected, found)) {
      return reject(v, "TYPE/MISMATCH", "expects %s %u to be %s, found %s", noun, i + 1,
                    show_type(v, expected), show_type(v, found));
    }
  }
  return true;
}

bool match_values(Verifier *v, const char *noun, Values formal, Values actual) {
  v->binding++;
  return match_list(v, noun, v->def, formal, actual);
}

// A kernel's arguments are those of its last region.
static Values arguments_of(const Def *def) {
  return params_of(def->root->regions[def->root->region_count - 1]);
}

// Adds to the current binding.
static bool match_call(Verifier *v, const Def *callee, Values arguments, Values results) {
  return (match_list(v, "argument", callee, arguments_of(callee), arguments) &&
          match_list(v, "result", callee, results_of(callee->root), results)) ||
         point_at(v, callee);
}

static bool check_call(Verifier *v, const char *key, const Op ops[], Values arguments) {
  const Def *callee = find_symbol(v, key, ops);
  v->binding++;
  return callee && (attr_find(callee->root->attrs, "overloaded") ||
                    match_call(v, callee, arguments, results_of(v->inst)));
}

static Values arguments_after_workload(const Inst *inst) {
  return values_after(operands_of(inst), (uint32_t)inst->immediate);
}

// A command program's specializations stand where a kernel has its workload.
static bool has_workload(const Def *def) { return def->root->region_count == 2; }

// A check may leave the workload out, and then takes it from the arguments of the same names.
static bool match_workload(Verifier *v, const Def *callee) {
  Values given = {v->inst->operands, (uint32_t)v->inst->immediate};
  v->binding++;
  if (v->in_check && given.count == 0) return true;
  Values formal = has_workload(callee) ? params_of(body_of(callee)) : NO_VALUES;
  return match_list(v, "workload value", callee, formal, given) || point_at(v, callee);
}

static bool check_launch(Verifier *v, const Op ops[], Values results) {
  const Def *callee = find_symbol(v, "callee", ops);
  return callee && match_workload(v, callee) &&
         match_call(v, callee, arguments_after_workload(v->inst), results);
}

static bool check_dispatch(Verifier *v) {
  uint32_t counts = (uint32_t)v->inst->immediate;
  const TypeInfo *first = counts == 1 ? checked_type(v, v->operands[0]) : NULL;
  bool fits = counts >= 1 && counts <= 3;
  for (uint32_t i = 0; i < counts; i++) fits &= v->operands[i] == TYPE_INDEX;
  if (!fits && !(first && first->kind == TYPE_VIEW && first->element == TYPE_I32 &&
                 element_count(first) == 3)) {
    return reject(v, "TYPE/MISMATCH",
                  "expects 1 to 3 index values or one view<3xi32> as its counts");
  }
  return check_call(v, "callee", OPS(OP_KERNEL_ENTRY_DECL, OP_KERNEL_DEF, OP_KERNEL_DECL),
                    arguments_after_workload(v->inst));
}

static bool check_comparison(Verifier *v, const Op subjects[]) {
  Values outcomes = params_of(v->inst->regions[0]);
  Values actual = {outcomes.at, outcomes.count / 2};
  if (!check_launch(v, subjects, actual)) return false;
  const Def *oracle = find_symbol(v, attr_of(v, "oracle") ? "oracle" : "callee", subjects);
  return oracle && match_call(v, oracle, arguments_after_workload(v->inst),
                              values_after(outcomes, actual.count));
}

// ---- Config, globals and kernels ----

static bool check_access(Verifier *v, const Op ops[], Type found) {
  const Def *def = find_symbol(v, "symbol", ops);
  if (!def) return false;
  const Inst *root = def->root;
  if (v->inst->op == OP_GLOBAL_STORE && root->op == OP_GLOBAL_CONSTANT &&
      !attr_find(v->def->root->attrs, "initializer")) {
    reject(v, "NAME/KIND", "can set the constant @%s only in an initializer", def->name);
    return point_at(v, def);
  }
  // The names that a global's type declares stand for whatever the access has in their places.
  Type declared = root->result_count ? type_of(def, root->results[0]) : TYPE_BUFFER;
  TypeInfo info = *checked_type(v, declared);
  const TypeInfo *given = checked_type(v, found);
  Dim *dims = arena_copy(v->scratch, info.dims, info.rank, sizeof(Dim));
  for (uint32_t i = 0; i < info.rank && i < given->rank; i++) {
    if (dims[i].value) dims[i] = given->dims[i];
  }
  info.dims = dims;
  if (layout_value(&info)) info.attrs = given->attrs;
  if (type_intern(v->module, &info) == found) return true;

  Verifier there = *v;
  there.def = def;
  reject(v, "TYPE/MISMATCH", "expects %s, the type of @%s, found %s", show_type(&there, declared),
         def->name, show_type(v, found));
  return point_at(v, def);
}

static bool check_initial_value(Verifier *v) {
  Type type = v->results[0];
  const Attr *value = attr_of(v, "value");
  if (op_form(v->inst->op) != FORM_GLOBAL && checked_type(v, type)->kind == TYPE_ENCODING) {
    return !value || value->kind == ATTR_ENCODING || reject_attr(v, value, "an encoding");
  }
  if (op_form(v->inst->op) == FORM_GLOBAL && !value) return true;
  if (!type_is_scalar(type)) {
    return reject(v, "TYPE/MISMATCH", "expects a scalar type, found %s", show_type(v, type));
  }
  return !value || check_number(v, value, type);
}

static bool check_kernel_params(Verifier *v) {
  for (uint32_t region = 0; region < v->inst->region_count; region++) {
    const Block *block = v->inst->regions[region];
    for (uint32_t i = 0; i < block->param_count; i++) {
      Type type = value_type(v, block->params[i]);
      TypeKind kind = checked_type(v, type)->kind;
      if (type > TYPE_BUFFER && kind != TYPE_VIEW && kind != TYPE_VECTOR) {
        return reject(v, "KERNEL/ARGUMENT",
                      "expects %s to be a scalar, vector, buffer or view, found %s",
                      show_value(v, block->params[i]), show_type(v, type));
      }
    }
  }
  return true;
}

static bool check_command_params(Verifier *v) {
  for (uint32_t region = 0; region < 2; region++) {
    const Block *block = v->inst->regions[region];
    for (uint32_t i = 0; i < block->param_count; i++) {
      Type type = value_type(v, block->params[i]);
      if (region ? type == TYPE_BUFFER || checked_type(v, type)->kind == TYPE_VIEW
                 : type_is_scalar(type) || checked_type(v, type)->kind == TYPE_ENCODING)
        continue;
      return reject(v, "COMMAND/ARGUMENT", "expects %s to be a %s, found %s",
                    show_value(v, block->params[i]), region ? "buffer or view" : "scalar",
                    show_type(v, type));
    }
  }
  return true;
}

static bool check_parameter_key(Verifier *v) {
  const Attr *key = attr_of(v, "key");
  if (!check_c_string(v, key)) return false;
  uint32_t holes = 0;
  for (const char *at = key->text; *at; at++) holes += at[0] == '{' && at[1] == '}';
  return holes + 1 == v->inst->operand_count ||
         reject_count(v, "key substitution", holes, v->inst->operand_count - 1);
}

bool check_symbols(Verifier *v) {
  static const Op functions[] = {OP_FUNC_DEF, OP_FUNC_DECL, OP_NONE};
  static const Op subjects[] = {OP_FUNC_DEF,    OP_FUNC_DECL,    OP_KERNEL_DEF, OP_KERNEL_DECL,
                                OP_COMMAND_DEF, OP_COMMAND_DECL, OP_NONE};
  static const Op globals[] = {OP_GLOBAL_VARIABLE, OP_GLOBAL_CONSTANT, OP_GLOBAL_RODATA_DEF,
                               OP_GLOBAL_RODATA_DECL, OP_NONE};
  const Inst *inst = v->inst;
  Values operands = operands_of(inst);
  if (attr_of(v, "target") && !find_symbol(v, "target", OPS(OP_TARGET, OP_TARGET_DECL))) {
    return false;
  }
  switch (inst->op) {
    case OP_FUNC_CALL: return check_call(v, "callee", v->in_check ? subjects : functions, operands);
    case OP_CHECK_GENERATE: return check_call(v, "callee", functions, operands);
    case OP_TEMPLATE_CALL:
      return check_call(v, "callee", OPS(OP_TEMPLATE_DEF, OP_TEMPLATE_UKERNEL), operands);
    case OP_TEMPLATE_APPLY: return check_call(v, "family", OPS(OP_TEMPLATE_DECL), operands);
    case OP_TEMPLATE_DEF:
    case OP_TEMPLATE_UKERNEL:
      return check_call(v, "family", OPS(OP_TEMPLATE_DECL), arguments_of(v->def));
    case OP_KERNEL_LAUNCH: return check_launch(v, OPS(OP_KERNEL_DEF, OP_KERNEL_DECL), NO_VALUES);
    case OP_KERNEL_DISPATCH: return check_dispatch(v);
    case OP_COMMAND_LAUNCH: return check_launch(v, OPS(OP_COMMAND_DEF, OP_COMMAND_DECL), NO_VALUES);
    case OP_COMMAND_PARAMETER: return check_parameter_key(v);
    case OP_COMMAND_DEF:
    case OP_COMMAND_DECL: return check_command_params(v);
    case OP_CHECK_INVOKE: return check_launch(v, subjects, results_of(inst));
    case OP_CHECK_COMPARE: return check_comparison(v, subjects);
    case OP_CHECK_ORACLE_CALL: return find_symbol(v, "callee", subjects);
    case OP_CONFIG_GET: return check_access(v, OPS(OP_CONFIG_DECL, OP_CONFIG_DEF), v->results[0]);
    case OP_GLOBAL_LOAD: return check_access(v, globals, v->results[0]);
    case OP_GLOBAL_STORE:
      return check_access(v, OPS(OP_GLOBAL_VARIABLE, OP_GLOBAL_CONSTANT), v->operands[0]);
    case OP_CONFIG_DECL:
    case OP_CONFIG_DEF:
    case OP_GLOBAL_CONSTANT:
    case OP_GLOBAL_VARIABLE: return check_initial_value(v);
    case OP_KERNEL_DEF:
    case OP_KERNEL_DECL:
    case OP_KERNEL_ENTRY_DECL: return check_kernel_params(v);
    default: return true;
  }
}
