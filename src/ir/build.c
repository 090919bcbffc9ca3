// build.c: placing instructions, which is also value numbering and loop-invariant motion.
#include "ir/build.h"

#include <string.h>

#include "base/sort.h"
#include "ir/budget.h"
#include "ir/eval.h"
#include "ir/facts.h"
#include "ir/fold.h"
#include "ir/open_region.h"

// An earlier instruction that an equal one may reuse while its region is open.
typedef struct Numbered {
  const Inst *inst;  // a store stands for a load of what it wrote
  const Block *block;
  uint32_t depth;
  uint64_t clock;
} Numbered;

typedef struct ConstantKey {
  int64_t lanes;
  Type element;
  int64_t bits;
  Inst *inst;
} ConstantKey;

struct History {
  LIST(Numbered) numbered;
  Table numbers;
  LIST(ConstantKey) constants;
  LIST(Value) params;
  uint32_t allocations, buffer_params;
  Inst constant;  // kept, like Builder.arithmetic
  uint64_t clock;
  Value small[33];       // the commonest constants: each i32 from 0
  uint64_t written[64];  // by root bit: the `clock` of the latest write
};

void builder_start(Builder *b, Module *module, Op op, Name name, const Attr *attrs, Span span) {
  *b = (Builder){.module = module, .scratch.heap = &module->heap, .span = span};
  module->subject = span;
  b->history = arena_new(&b->scratch, History);
  b->arithmetic = arena_new(&b->scratch, Inst);
  b->history->constant.op = OP_CONSTANT;
  b->def = def_new(module, name);
  Inst *root = b->def->root = def_new_inst(b->def, op, 0, 0, 1);
  root->attrs = attrs;
  root->span = span;
  root->regions[0] = arena_new(&b->def->arena, Block);
  list_push(&b->scratch, b->open, (OpenRegion){.construct = root, .block = root->regions[0]});
}

void builder_reserve(Builder *b, uint32_t values) {
  list_reserve(&b->def->arena, b->def->values, values);
  list_reserve(&b->scratch, b->history->numbered, values);
  table_reserve(&b->scratch, &b->history->numbers, values);
}

// The nth of a family of root bits, which are shared once they run out.
static uint64_t root_bit(uint64_t family, uint32_t nth) {
  uint32_t first = trailing_zeros(family);
  return UINT64_C(1) << (first + nth % (bit_length(family) - first));
}

// Far more buffers than there are root bits gain nothing, and the search would be quadratic.
static bool is_noalias(const Def *def, uint32_t position) {
  enum { MAX_SEARCHED = 256 };
  uint32_t searched = 0;
  EACH_ATTR (item, attr_items(def->root->attrs, "noalias")) {
    if (item->integer == position) return true;
    if (++searched == MAX_SEARCHED) break;
  }
  return false;
}

Value build_param(Builder *b, Type type, Name name) {
  Block *body = body_of(b->def);
  uint32_t position = body->param_count;
  Value param = def_add_value(b->def, type);
  list_push(&b->def->arena, b->history->params, param);
  body->params = b->history->params.at;
  body->param_count = b->history->params.count;
  ValueInfo *info = &b->def->values.at[param];
  info->name = name;
  if (type == TYPE_BUFFER) {
    info->facts.roots = is_noalias(b->def, position)
                            ? root_bit(ROOTS_GLOBAL, b->history->buffer_params++)
                            : ROOTS_GLOBAL;
  }
  return param;
}

static int compare_keys(const void *left, const void *right) {
  const ConstantKey *a = left;
  const ConstantKey *b = right;
  if (a->lanes != b->lanes) return a->lanes < b->lanes ? -1 : 1;
  if (a->element != b->element) return a->element < b->element ? -1 : 1;
  return (a->bits > b->bits) - (a->bits < b->bits);
}

Def *builder_finish(Builder *b, Values results) {
  builder_terminate(b, OP_YIELD, 0, results);
  Inst *root = b->def->root;
  root->result_count = results.count;
  root->results = arena_array(&b->def->arena, Value, results.count);
  for (uint32_t i = 0; i < results.count; i++) {
    root->results[i] = def_add_value(b->def, type_of(b->def, results.at[i]));
    b->def->values.at[root->results[i]].inst = root;
  }
  Block *body = body_of(b->def);
  list_sort(&b->scratch, b->history->constants, compare_keys);
  for (uint32_t i = b->history->constants.count; i--;) {
    b->history->constants.at[i].inst->next = body->first;
    body->first = b->history->constants.at[i].inst;
  }
  b->def->is_folded = b->optimize;
  if (b->optimize) remove_dead_code(b->def, &b->scratch);
  arena_release(&b->scratch);
  return b->def;
}

void builder_name(Builder *b, Value value, Name name) {
  if (value && !b->def->values.at[value].name) b->def->values.at[value].name = name;
}

Value builder_add_value(Builder *b, Type type, Inst *inst, uint32_t depth, const Facts *facts) {
  Value value = b->def->values.count;
  list_push(&b->def->arena, b->def->values,
            (ValueInfo){.type = type, .depth = (uint16_t)depth, .inst = inst, .facts = *facts});
  budget_value(b->def);
  return value;
}

// ---- Value numbering ----

static Value numbered_value(const Inst *inst) {
  return inst->op == OP_STORE ? inst->operands[2] : inst->results[0];
}

static uint64_t key_of(const Inst *inst, Type type) {
  bool is_access = op_has(inst->op, READS | WRITES);
  uint64_t key = hash_word(is_access ? OP_LOAD : inst->op, (uint64_t)type << 32 | inst->kind << 12);
  key = hash_word(key, (uint64_t)inst->immediate);
  uint32_t count = is_access && inst->operand_count > 2 ? 2 : inst->operand_count;
  if (count == 2 && op_has(inst->op, COMMUTES)) {
    Value x = inst->operands[0];
    Value y = inst->operands[1];
    return hash_word(hash_word(key, (uint64_t)least(x, y)), (uint64_t)most(x, y));
  }
  for (uint32_t i = 0; i < count; i++) key = hash_word(key, inst->operands[i]);
  return key;
}

static bool computes_same(const Inst *old, const Inst *inst) {
  const Value *a = old->operands;
  const Value *b = inst->operands;
  if (old->kind != inst->kind || old->immediate != inst->immediate) return false;
  if (!inst->operand_count) return old->op == inst->op;
  if (inst->op == OP_LOAD) {
    return op_has(old->op, READS | WRITES) && a[0] == b[0] && a[1] == b[1] &&
           !((old->flags ^ inst->flags) & FLAG_SIGNED);
  }
  if (old->op != inst->op || old->flags != inst->flags) return false;
  bool is_swapped = inst->operand_count == 2 && a[0] == b[1] && a[1] == b[0];
  return (is_swapped && op_has(inst->op, COMMUTES)) ||
         memcmp(a, b, inst->operand_count * sizeof(Value)) == 0;
}

static bool is_overwritten(const Builder *b, const Numbered *access) {
  uint64_t roots = facts_of(b->def, access->inst->operands[0]).roots;
  for (uint32_t depth = access->depth + 1; depth < b->open.count; depth++) {
    if (b->open.at[depth].writes & roots) return true;
  }
  for (; roots; roots &= roots - 1) {
    if (b->history->written[trailing_zeros(roots)] > access->clock) return true;
  }
  return false;
}

static Value find_equal(const Builder *b, const Inst *inst, Type type, uint64_t key) {
  uint32_t found = table_get(&b->history->numbers, key);
  if (!found) return 0;
  const Numbered *old = &b->history->numbered.at[found - 1];
  if (old->depth >= b->open.count || b->open.at[old->depth].block != old->block) return 0;
  Value value = numbered_value(old->inst);
  if (type_of(b->def, value) != type || !computes_same(old->inst, inst)) return 0;
  return inst->op == OP_LOAD && is_overwritten(b, old) ? 0 : value;
}

static void remember(Builder *b, const Inst *inst, uint32_t depth, uint64_t key) {
  list_push(&b->scratch, b->history->numbered,
            (Numbered){inst, b->open.at[depth].block, depth, b->history->clock});
  table_set(&b->scratch, &b->history->numbers, key, b->history->numbered.count);
}

uint64_t roots_accessed(const Def *def, const Inst *inst, uint32_t traits) {
  uint64_t roots = op_has(inst->op, traits) ? facts_of(def, inst->operands[0]).roots : 0;
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) roots |= roots_accessed(def, inner, traits);
  }
  return roots;
}

uint64_t roots_written(const Def *def, const Inst *inst) {
  uint64_t roots = 0;
  if (op_has(inst->op, WRITES)) roots |= facts_of(def, inst->operands[0]).roots;
  if (op_has(inst->op, ATOMIC) || inst->op == OP_BARRIER) roots |= ~ROOTS_PRIVATE;
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) roots |= roots_written(def, inner);
  }
  return roots;
}

static void note_writes(Builder *b, const Inst *inst) {
  uint64_t roots = roots_written(b->def, inst);
  b->history->clock++;
  for (; roots; roots &= roots - 1) b->history->written[trailing_zeros(roots)] = b->history->clock;
  if (inst->op == OP_STORE && !inst->immediate && !(inst->flags & FLAG_VOLATILE)) {
    remember(b, inst, b->open.count - 1, key_of(inst, type_of(b->def, inst->operands[2])));
  }
}

// ---- Placement ----

static uint32_t deepest_operand(const Builder *b, const Inst *inst) {
  uint32_t depth = 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    depth = (uint32_t)most(depth, b->def->values.at[inst->operands[i]].depth);
  }
  return depth;
}

// Just outside the outermost loop that it does not depend on. Work that may be long is not taken
// out of a branch.
static uint32_t place_pure(const Builder *b, const Inst *inst) {
  bool is_costly = op_has(inst->op, MATH) || inst->op == OP_REMF;
  uint32_t place = b->open.count - 1;
  for (uint32_t depth = place, floor = deepest_operand(b, inst); depth > floor; depth--) {
    if (op_has(b->open.at[depth].construct->op, LOOPS)) {
      place = depth - 1;
    } else if (is_costly) {
      break;
    }
  }
  return place;
}

static uint32_t place_load(const Builder *b, Inst *load) {
  uint64_t roots = facts_of(b->def, load->operands[0]).roots;
  uint32_t place = b->open.count - 1;
  for (uint32_t floor = deepest_operand(b, load); place > floor; place--) {
    const OpenRegion *region = &b->open.at[place];
    if (!op_has(region->construct->op, LOOPS) || region->writes & roots) break;
    if (!region->always_runs) {
      if (!b->loads_never_fault) break;
      load->flags &= ~(uint32_t)FLAG_IN_BOUNDS;
    }
  }
  return place;
}

static Inst *copy_inst(Builder *b, const Inst *like, Type type) {
  Inst *inst = def_new_inst(b->def, like->op, like->operand_count, type != TYPE_NONE, 0);
  inst->flags = like->flags;
  inst->kind = like->kind;
  inst->immediate = like->immediate;
  inst->attrs = like->attrs;
  inst->span = b->span;
  for (uint32_t i = 0; i < like->operand_count; i++) inst->operands[i] = like->operands[i];
  return inst;
}

// Constants stand once, at the top of the body.
static Value add_constant(Builder *b, const Inst *like, Type type, int64_t bits) {
  uint64_t key = key_of(like, type);
  Value value = find_equal(b, like, type, key);
  if (value) return value;
  const TypeInfo *info = type_info(b->module, type);
  Type element = type_element(b->module, type);
  Inst *inst = copy_inst(b, like, type);
  Facts facts = facts_derive(b->def, inst, element);
  inst->results[0] = builder_add_value(b, type, inst, 0, &facts);
  ConstantKey order = {info->rank ? info->dims[0].extent : 0, element, bits, inst};
  list_push(&b->scratch, b->history->constants, order);
  remember(b, inst, 0, key);
  return inst->results[0];
}

APART static Value find_constant(Builder *b, Type type, int64_t bits) {
  Type element = type_element(b->module, type);
  bits = bits_wrap(element, bits);
  b->history->constant.immediate = bits;
  Value scalar = add_constant(b, &b->history->constant, element, bits);
  if (element == type) return scalar;
  return add_constant(b, LIKE(OP_SPLAT, .operands = &scalar, .operand_count = 1), type, bits);
}

Value build_constant(Builder *b, Type type, int64_t bits) {
  if (type != TYPE_I32 || (uint64_t)bits >= COUNT_OF(b->history->small))
    return find_constant(b, type, bits);
  Value *known = &b->history->small[bits];
  if (!*known) *known = find_constant(b, type, bits);
  return *known;
}

// `key` is that of an instruction that may move.
static Value append(Builder *b, const Inst *like, Type type, Facts facts, bool may_move,
                    uint64_t key) {
  Inst *inst = copy_inst(b, like, type);
  uint32_t depth = b->open.count - 1;
  if (may_move) depth = inst->op == OP_LOAD ? place_load(b, inst) : place_pure(b, inst);
  block_append(b->open.at[depth].block, inst);
  if (type) inst->results[0] = builder_add_value(b, type, inst, depth, &facts);
  if (may_move) remember(b, inst, depth, key);
  if (b->optimize && op_has(inst->op, EFFECT)) note_writes(b, inst);
  return type ? inst->results[0] : 0;
}

Value build_from(Builder *b, const Inst *like, Type type, const Value *operands, uint32_t count) {
  Inst inst = {.op = like->op,
               .flags = like->flags,
               .kind = like->kind,
               .immediate = like->immediate,
               .attrs = op_has(like->op, PURE) ? NULL : like->attrs,
               .operands = (Value *)operands,
               .operand_count = count};
  int64_t bits = like->immediate;
  if (inst.op == OP_CONSTANT ||
      (inst.op == OP_SPLAT && match_constant(b->def, operands[0], &bits))) {
    return build_constant(b, type, bits);
  }
  Value value = type ? fold_constants(b, &inst, type) : 0;
  if (value) return value;

  Type element = type_element(b->module, type);
  Facts facts = facts_derive(b->def, &inst, element);
  if (inst.op == OP_ALLOCATE) {
    uint64_t family = inst.kind == SPACE_PRIVATE ? ROOTS_PRIVATE : ROOTS_WORKGROUP;
    facts.roots = root_bit(family, b->history->allocations++);
  }
  bool may_move = b->optimize &&
                  (op_has(inst.op, PURE) || (inst.op == OP_LOAD && !(inst.flags & FLAG_VOLATILE)));
  uint64_t key = 0;
  if (may_move) {
    if (type_is_integer(element) && facts.min == facts.max)
      return build_constant(b, type, facts.min);
    inst.flags &= ~(uint32_t)(FLAG_NSW | FLAG_NUW);
    key = key_of(&inst, type);
    value = find_equal(b, &inst, type, key);
    if (!value) value = fold_identities(b, &inst, type);
    if (value) return value;
  }
  return append(b, &inst, type, facts, may_move, key);
}
