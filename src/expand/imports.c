// imports.c: calls of functions that the program which links the code supplies.
#include "expand/expander.h"

// These are passed alike in C on every machine.
static bool check_passed(Expander *x, const Def *callee, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    Type type = core_type(source_type(x, values.at[i]));
    if (type_is_scalar(type) && type_bits(type) >= 32) continue;
    expand_error(x, "UNSUPPORTED/IMPORT",
                 "the imported @%s may take and give only i32, i64, index, offset, f32 and f64",
                 callee->name);
    return false;
  }
  return true;
}

void expand_import(Expander *x, const Inst *call, const Def *callee, Bundles arguments) {
  if (call->result_count > 1 || x->place == IN_LAUNCH_CONFIG) {
    expand_error(x, "UNSUPPORTED/IMPORT",
                 "the imported @%s may give only one result, and none for the launch",
                 callee->name);
    return;
  }
  if (!check_passed(x, callee, operands_of(call)) || !check_passed(x, callee, results_of(call)))
    return;
  Value *operands = NEW_ARRAY(x, Value, arguments.count);
  for (uint32_t i = 0; i < arguments.count; i++) {
    const Bundle *argument = arguments.at[i];
    if (!argument) return;
    operands[i] = type_is_address(argument->type) ? narrow_part(x, argument) : argument->parts[0];
  }
  const char *name = attr_text(callee->root->attrs, "import_name");
  Attr *symbol = attr_new_string(x->module, "symbol", name ? name : callee->name);
  Type type = call->result_count ? source_type(x, call->results[0]) : TYPE_NONE;
  Value result = build(&x->b, LIKE(OP_CALL, .attrs = symbol), core_type(type),
                       (Values){operands, arguments.count});
  if (!type) return;
  Bundle *bundle = new_bundle(x, type);
  bundle->parts[0] = result;
  bind_bundle(x, call->results[0], bundle);
}
