// verify_flow.c: regions, what ends them, and branches.
#include "loom/format.h"
#include "loom/verifier.h"

// ---- Ops with regions or successors ----

static bool expect_params(Verifier *v, const Block *block, uint32_t count, Type type) {
  if (block->param_count != count) {
    return reject_count(v, "region parameter", count, block->param_count);
  }
  for (uint32_t i = 0; i < count; i++) {
    Type found = value_type(v, block->params[i]);
    if (found != type) {
      return reject(v, "TYPE/MISMATCH", "expects its region to take %s, found %s",
                    show_type(v, type), show_type(v, found));
    }
  }
  return true;
}

static bool check_keys(Verifier *v) {
  EACH_ATTR (key, items_of(v->inst, "keys")) {
    if (key->next && key->next->integer <= key->integer) {
      return reject_attr(v, key->next, show(v, "a key greater than %s", show_attr(v, key)));
    }
  }
  return true;
}

static bool check_for(Verifier *v) {
  const Inst *inst = v->inst;
  const Block *body = inst->regions[0];
  Type counter = v->operands[0];
  if (v->in_core ? counter != TYPE_I32 : !type_is_address(counter)) {
    return reject(v, "TYPE/MISMATCH", "expects bounds of type %s, found %s",
                  v->in_core ? "i32" : "index or offset", show_type(v, counter));
  }
  if (body->param_count == 0 || value_type(v, body->params[0]) != counter) {
    return expect_params(v, body, 1, counter);
  }
  return match_values(v, "initial value", results_of(inst), values_after(operands_of(inst), 3)) &&
         match_values(v, "carried value", results_of(inst), values_after(params_of(body), 1));
}

static bool check_lookup_rows(Verifier *v) {
  const Inst *inst = v->inst;
  for (uint32_t at = 1; at < inst->operand_count; at += inst->result_count) {
    Values row = {inst->operands + at, inst->result_count};
    if (!match_values(v, "value", results_of(inst), row)) return false;
  }
  return true;
}

static bool check_branch(Verifier *v) {
  const Inst *inst = v->inst;
  Values arguments = inst->op == OP_CFG_BR ? operands_of(inst) : NO_VALUES;
  const Attr *targets = items_of(inst, "targets");
  if (v->depth > 1) return true;  // check_ending refuses it
  uint32_t labels = attr_count(items_of(inst, "keys")) + 1;
  if (inst->op == OP_CFG_SWITCH && attr_count(targets) != labels) {
    return reject_count(v, "case label", labels - 1, attr_count(targets) - 1);
  }
  EACH_ATTR (target, targets) {
    const Block *block = v->nodes[target->integer].block;
    if (target->integer == 0)
      return reject(v, "STRUCTURE/BLOCKS", "cannot jump to the entry block");
    if (!match_values(v, "block argument", params_of(block), arguments)) {
      report_related(&v->module->log, block->span, "the block");
      return false;
    }
  }
  return check_keys(v);
}

static uint32_t region_count(const Inst *inst) {
  switch (inst->op) {
    case OP_IF:
    case OP_WHILE: return 2;
    case OP_CORE_KERNEL:
    case OP_CORE_FUNC:
    case OP_FOR:
    case OP_SCOPE:
    case OP_INVOCATIONS: return 1;
    default: return op_is_core(inst->op) ? 0 : inst->region_count;
  }
}

bool check_control(Verifier *v) {
  const Inst *inst = v->inst;
  if (inst->region_count != region_count(inst)) {
    return reject_count(v, "region", region_count(inst), inst->region_count);
  }
  if (op_has(inst->op, TERMINATOR) && inst->next) {
    reject(v, "STRUCTURE/TERMINATOR", "must be the last op of its block");
    report_related(&v->module->log, inst->next->span, "this follows it");
    return false;
  }
  switch (inst->op) {
    case OP_FOR: return check_for(v);
    case OP_WHILE:
      return match_values(v, "initial value", params_of(inst->regions[0]), operands_of(inst)) &&
             match_values(v, "`do` parameter", results_of(inst), params_of(inst->regions[1]));
    case OP_IF:
    case OP_SWITCH:
    case OP_FUNC_EXIT:
    case OP_KERNEL_LAUNCH_SERIAL:
    case OP_KERNEL_LAUNCH_CONCURRENT:
    case OP_COMMAND_SERIAL:
    case OP_COMMAND_CONCURRENT:
      for (uint32_t i = 0; i < inst->region_count; i++) {
        if (!expect_params(v, inst->regions[i], 0, TYPE_NONE)) return false;
      }
      return check_keys(v);
    case OP_LOOKUP: return check_keys(v) && check_lookup_rows(v);
    case OP_SCOPE: return expect_params(v, inst->regions[0], 1, TYPE_LABEL);
    case OP_INVOCATIONS: return expect_params(v, inst->regions[0], 3, TYPE_I32);
    case OP_BREAK:
      return match_values(v, "value", results_of(v->definitions[inst->operands[0]].owner),
                          values_after(operands_of(inst), 2));
    case OP_CFG_BR:
    case OP_CFG_COND_BR:
    case OP_CFG_SWITCH: return check_branch(v);
    default: return true;
  }
}

// ---- Endings ----

// OP_NONE for a region that has no terminator.
static Op terminator_of(const Verifier *v, const Inst *owner, uint32_t region) {
  switch (owner->op) {
    case OP_FUNC_DEF: return OP_FUNC_RETURN;
    case OP_TEMPLATE_DEF: return OP_TEMPLATE_RETURN;
    case OP_KERNEL_DEF: return region == 0 ? OP_KERNEL_LAUNCH_CONFIG : OP_KERNEL_RETURN;
    case OP_FUNC_EXIT: return terminator_of(v, v->def->root, 1);
    case OP_WHILE: return region == 0 ? OP_CONDITION : OP_YIELD;

    case OP_COMMAND_DEF: return region == 0 ? OP_NONE : OP_COMMAND_RETURN;

    case OP_CHECK_CASE:
    case OP_CHECK_SCENARIO: return OP_CHECK_RETURN;
    default: return implied_terminator(owner->op);
  }
}

static bool operands_exist(const Verifier *v, const Inst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (inst->operands[i] == 0 || inst->operands[i] >= v->def->values.count) return false;
  }
  return true;
}

static void check_given_values(Verifier *v, const Inst *owner) {
  const Inst *last = v->inst;
  Values given = operands_of(last);
  if (last->op == OP_KERNEL_LAUNCH_CONFIG || !operands_exist(v, last)) return;
  if (last->op == OP_CONDITION && given.count) given = values_after(given, 1);
  if (owner->op == OP_FUNC_EXIT) owner = v->def->root;
  bool restarts = owner->op == OP_WHILE && last->op == OP_YIELD;
  if (!match_values(v, "value", restarts ? params_of(owner->regions[0]) : results_of(owner),
                    given)) {
    report_related(&v->module->log, owner->span, "for this %s", op_spelling(owner->op));
  }
}

void check_ending(Verifier *v, const Inst *owner, uint32_t region, const Block *block) {
  Op expected = terminator_of(v, owner, region);
  const Inst *last = block->last;
  Op found = last && op_has(last->op, TERMINATOR) ? last->op : OP_NONE;
  bool is_body = owner == v->def->root && !v->in_check && !v->in_launch_config;
  if (is_body && (block_successors(block) || found == OP_FUNC_UNREACHABLE)) return;
  v->inst = found ? last : owner;
  if (found == expected) {
    if (found) check_given_values(v, owner);
  } else if (found) {
    reject(v, "STRUCTURE/TERMINATOR", "cannot end this region of %s%s%s", op_spelling(owner->op),
           expected ? "; expected " : "", expected ? op_spelling(expected) : "");
  } else {
    reject(v, "STRUCTURE/TERMINATOR", "has a block that does not end in %s", op_spelling(expected));
    report_related(&v->module->log, last ? last->span : block->span, "the block ends here");
  }
}
