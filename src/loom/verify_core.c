// verify_core.c: what core_ops.def and docs/architecture.md ask of core entries beyond op rules.
#include <inttypes.h>
#include <string.h>

#include "ir/eval.h"
#include "loom/verifier.h"
#include "loom/verify.h"
#include "target/profile.h"

enum { MAX_CORE_LANES = 64, MAX_CORE_WORKGROUP_SIZE = 1 << 16 };

static bool is_number(Type type) { return type_is_integer(type) || type_is_float(type); }

static bool check_core_values(Verifier *v, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    Type type = value_type(v, values.at[i]);
    const TypeInfo *info = checked_type(v, type);
    int64_t lanes = element_count(info);
    bool is_vector = info->kind == TYPE_VECTOR && info->rank == 1 && is_number(info->element) &&
                     lanes >= 1 && lanes <= MAX_CORE_LANES;
    if (!is_vector && !is_number(type) && type != TYPE_BUFFER) {
      return reject(v, "TYPE/INVALID", "has the type %s, which the core does not have",
                    show_type(v, type));
    }
  }
  return true;
}

static bool expect_field(Verifier *v, const char *field, int64_t value, int64_t min, int64_t max) {
  return (value >= min && value <= max) ||
         reject(v, "TYPE/ATTRIBUTE",
                "expects its %s to be from %" PRId64 " to %" PRId64 ", found %" PRId64, field, min,
                max, value);
}

static bool expect_immediate(Verifier *v, int64_t min, int64_t max) {
  return expect_field(v, "immediate", v->inst->immediate, min, max);
}

static bool expect_kind(Verifier *v, uint32_t min, uint32_t max) {
  return expect_field(v, "kind", v->inst->kind, min, max);
}

static bool refuse_i1(Verifier *v, Type type) {
  return element_of(v, type) != TYPE_I1 ||
         reject(v, "TYPE/MISMATCH", "cannot work on i1 in the core");
}

static bool check_core_combiner(Verifier *v, bool is_atomic) {
  Op op = (Op)v->inst->kind;
  bool is_shared = op == OP_ADDI || op == OP_ADDF || (op >= OP_MINSI && op <= OP_XORI) ||
                   (op >= OP_MINNUMF && op <= OP_MAXIMUMF);
  bool is_special =
      is_atomic ? op == COMBINE_EXCHANGE || op == OP_SUBI : op == OP_MULI || op == OP_MULF;
  if (!is_shared && !is_special) return reject(v, "TYPE/ATTRIBUTE", "cannot combine by this kind");
  return op_is_logic(op) || refuse_i1(v, v->results[0]);
}

static bool check_access_width(Verifier *v) {
  const Inst *inst = v->inst;
  Type type = inst->result_count ? v->results[0] : v->operands[2];
  bool is_narrow =
      (inst->immediate == 8 || inst->immediate == 16) && element_of(v, type) == TYPE_I32;
  if (inst->immediate && !is_narrow) {
    return reject(v, "TYPE/ATTRIBUTE", "can only narrow i32, and only to 8 or 16 bits");
  }
  return refuse_i1(v, type) && (inst->op != OP_ATOMIC_RMW || check_core_combiner(v, true));
}

static bool check_lane_shuffle(Verifier *v) {
  int64_t lanes = element_count(checked_type(v, v->results[0]));
  int64_t sources = 2 * element_count(checked_type(v, v->operands[0]));
  if (!expect_field(v, "lane count", lanes, 1, 8)) return false;
  for (int64_t i = 0; i < lanes; i++) {
    int64_t lane = (uint8_t)((uint64_t)v->inst->immediate >> (8 * i));
    if (!expect_field(v, "source lane", lane, 0, sources - 1)) return false;
  }
  return true;
}

static bool check_lanewise(Verifier *v) {
  Op op = v->inst->op;
  if (op_is_logic(op) || op == OP_SELECT || op == OP_VECTOR_SELECT) return true;
  if (!refuse_i1(v, v->operands[0])) return false;
  if (op == OP_CMPI) return expect_kind(v, CMP_EQ, CMP_UGE);
  if (op == OP_CMPF) return expect_kind(v, FCMP_OEQ, FCMP_UNE);
  bool keeps_lanes = element_count(checked_type(v, v->operands[0])) ==
                     element_count(checked_type(v, v->results[0]));
  return refuse_i1(v, v->results[0]) &&
         (keeps_lanes || reject(v, "TYPE/SHAPE", "cannot change the number of lanes in the core"));
}

static bool check_integers(Verifier *v, const char *key, int64_t min, int64_t max) {
  const Attr *list = attr_of(v, key);
  if (list && list->kind != ATTR_LIST) return reject_attr(v, list, "a list");
  EACH_ATTR (item, items_of(v->inst, key)) {
    if (!check_range(v, item, min, max)) return false;
  }
  return true;
}

static bool check_size(Verifier *v, const char *key) {
  return !attr_of(v, key) || check_range(v, attr_of(v, key), 0, INT32_MAX);
}

static bool check_entry(Verifier *v) {
  const Attr *size = attr_of(v, "workgroup_size");
  const Attr *subgroup = attr_of(v, "subgroup_size");
  if (!check_integers(v, "workgroup_size", 1, MAX_CORE_WORKGROUP_SIZE) ||
      !check_integers(v, "noalias", 0, (int64_t)body_of(v->def)->param_count - 1) ||
      !check_size(v, "workgroup_bytes") || !check_size(v, "scratch_bytes")) {
    return false;
  }
  int64_t invocations = 1;
  if (size && attr_count(size->items) != 3) return reject_attr(v, size, "three integers");
  EACH_ATTR (item, size ? size->items : NULL) invocations *= item->integer;
  return expect_field(v, "workgroup size", invocations, 1, MAX_CORE_WORKGROUP_SIZE) &&
         (!subgroup ||
          (check_range(v, subgroup, 1, MAX_SUBGROUP_SIZE) &&
           (is_power_of_two(subgroup->integer) || reject_attr(v, subgroup, "a power of two"))));
}

bool check_core(Verifier *v) {
  const Inst *inst = v->inst;
  if (!check_core_values(v, results_of(inst))) return false;
  // A label is only ever a scope's parameter, so each scf.break knows its scope.
  for (uint32_t i = 0; i < inst->region_count && inst->op != OP_SCOPE; i++) {
    if (!check_core_values(v, params_of(inst->regions[i]))) return false;
  }
  if (op_has(inst->op, LANEWISE)) return check_lanewise(v);
  if (op_has(inst->op, READS | WRITES)) return check_access_width(v);
  switch (inst->op) {
    case OP_CORE_KERNEL:
    case OP_CORE_FUNC: return check_entry(v);
    case OP_CONSTANT: {
      int64_t bits = bits_wrap(v->results[0], inst->immediate);
      return expect_immediate(v, bits, bits);
    }
    case OP_LANE: return expect_immediate(v, 0, element_count(checked_type(v, v->operands[0])) - 1);
    case OP_SHUFFLE: return check_lane_shuffle(v);
    case OP_ALLOCATE: return expect_immediate(v, 0, INT32_MAX);
    case OP_ASSERT: return expect_immediate(v, 0, INT32_MAX - 1);
    case OP_CHECK:
      return attr_text(inst->attrs, "message") ||
             reject(v, "TYPE/ATTRIBUTE", "needs the attribute '%s'", "message");
    case OP_WORKITEM_ID:
    case OP_WORKGROUP_ID:
    case OP_WORKGROUP_COUNT: return expect_kind(v, 0, 2);
    case OP_BARRIER: return expect_kind(v, SCOPE_WORKGROUP, SCOPE_SUBGROUP);
    case OP_WORKGROUP_REDUCE:
    case OP_WORKGROUP_SCAN: return check_core_combiner(v, false);
    case OP_SUBGROUP_REDUCE:
    case OP_SUBGROUP_SCAN:
      // Once lowered, it may span a subgroup of the device, which can exceed the kernel's.
      return check_core_combiner(v, false) && expect_immediate(v, 0, MAX_DEVICE_SUBGROUP_SIZE - 1);
    case OP_FOR: return expect_immediate(v, UNROLL_FULLY, INT32_MAX);
    default: return true;
  }
}

// ---- Entries as expansion leaves them ----

static bool has_vectors(const Verifier *v, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    if (value_type(v, values.at[i]) > TYPE_LABEL) return true;
  }
  return false;
}

static bool has_target_attribute(const Inst *inst) {
  return attr_find(inst->attrs, "layout") || attr_find(inst->attrs, "general") ||
         attr_find(inst->attrs, "is_general") || attr_find(inst->attrs, "lowered") ||
         attr_find(inst->attrs, "checks") || attr_find(inst->attrs, "scratch_bytes");
}

static bool check_unlowered(Verifier *v, const Inst *inst) {
  v->inst = inst;
  const Inst *root = v->def->root;
  bool is_lowered = (inst->op >= OP_INVOCATIONS && op_is_core(inst->op)) ||
                    has_target_attribute(inst) ||
                    (inst->flags & (FLAG_IN_BOUNDS | FLAG_RELAXED | FLAG_UNIFORM | FLAG_HALF)) ||
                    has_vectors(v, results_of(inst)) ||
                    (inst == root && has_vectors(v, params_of(body_of(v->def))));
  if (is_lowered) {
    return reject(
        v, "UNSUPPORTED/LOWERED",
        "is lowered for a target, and can be compiled only in the sealed text of a whole module");
  }
  if (op_has(inst->op, KERNEL_ONLY) && root->op != OP_CORE_KERNEL) {
    return reject(v, "KERNEL/OUTSIDE", "can only stand in a kernel");
  }
  if ((inst->op == OP_SUBGROUP_REDUCE || inst->op == OP_SUBGROUP_SCAN) &&
      !expect_immediate(v, 0, attr_int(root->attrs, "subgroup_size", MAX_SUBGROUP_SIZE) - 1)) {
    return false;
  }
  bool touches_machine = op_has(inst->op, READS | WRITES | EFFECT) || inst->op == OP_ALLOCATE;
  if (touches_machine && inst->op != OP_BREAK && attr_int(root->attrs, "launcher", 0)) {
    return reject(v, "KERNEL/PLACEMENT", "cannot stand in a launch function");
  }
  for (uint32_t i = 0; i < inst->region_count; i++) {
    for (const Block *block = inst->regions[i]; block; block = block->next) {
      EACH_INST (inner, block) {
        if (!check_unlowered(v, inner)) return false;
      }
    }
  }
  return true;
}

// The host lays out a launch by this list, so a wrong one would pass a number off as a buffer.
static bool check_reflected(Verifier *v, const char *key, Values values) {
  if (!attr_of(v, key)) return true;
  uint32_t at = 0;
  EACH_ATTR (item, items_of(v->inst, key)) {
    const char *name = attr_text(item->items, "type");
    int64_t lanes = attr_int(item->items, "lanes", 1);
    if (!name || lanes < 0 || lanes > values.count - at) {
      return reject_attr(v, item, "a type that the signature has");
    }
    if (strcmp(name, "index") == 0 || strcmp(name, "offset") == 0) name = "i32";
    for (; lanes > 0; lanes--, at++) {
      const char *declared = type_name(value_type(v, values.at[at]));
      if (strcmp(name, declared) != 0)
        return reject_attr(v, item, show(v, "the type %s", declared));
    }
  }
  return at == values.count || reject_attr(v, attr_of(v, key), "as long as the signature");
}

bool verify_unlowered(const Def *def) {
  Arena scratch = {.heap = &def->module->heap};
  Verifier v = {.module = def->module, .scratch = &scratch, .def = def, .inst = def->root};
  bool ok = check_unlowered(&v, def->root);
  v.inst = def->root;
  ok = ok && check_reflected(&v, "arguments", params_of(body_of(def))) &&
       check_reflected(&v, "results", results_of(def->root));
  arena_release(&scratch);
  return ok;
}
