// verify_attrs.c: the keys and values of attributes, and predicates.
#include <inttypes.h>
#include <string.h>

#include "base/words.h"
#include "loom/predicate.h"
#include "loom/verifier.h"

// Each key belongs to a set, and an op takes some of the sets.
typedef enum KeySet {
  KEYS_CACHE = 1 << 0,
  KEYS_SCOPE = 1 << 1,
  KEYS_ORDER = 1 << 2,
  KEYS_LOAD_ORDER = 1 << 3,
  KEYS_STORE_ORDER = 1 << 4,
  KEYS_EXCHANGE_ORDER = 1 << 5,
  KEYS_FENCE_ORDER = 1 << 6,
  KEYS_BARRIER = 1 << 7,
  KEYS_FIELD = 1 << 8,
  KEYS_SCALE = 1 << 9,
  KEYS_QUANTIZE = 1 << 10,
  KEYS_MINIMUM_ALIGNMENT = 1 << 11,
  KEYS_PREFETCH = 1 << 12,
  KEYS_CLUSTER = 1 << 13,
  KEYS_SCAN = 1 << 14,
  KEYS_RANK = 1 << 15,
  KEYS_FRAGMENT = 1 << 16,
  KEYS_DIRECTION = 1 << 17,
  KEYS_WAIT = 1 << 18,
  KEYS_PARAMETER = 1 << 19,
  KEYS_TARGET = 1 << 20,
  // Of an op that has no dictionary, so that the parser has chosen the keys.
  KEYS_WRITTEN = 1 << 21,
} KeySet;

typedef enum Domain {
  ONE_OF,  // `words`
  NATURAL,
  POSITIVE,
  POWER_OF_TWO,
  REAL,
  TOLERANCE,
  STRING,
  WORD,
  INDEX_VALUES,  // a value, or a list of them
  VALUE_DICT,
} Domain;

typedef struct Key {
  KeySet set;
  const char *names;  // a set of words, as `words` is
  Domain domain;
  bool is_required;
  const char *words;
} Key;

enum { OPTIONAL, REQUIRED };

#define LOAD_ORDERS "relaxed acquire seq_cst"
#define ORDERS "relaxed acquire release acq_rel seq_cst"

static const Key keys[] = {
    {KEYS_CACHE, "cache_scope", ONE_OF, OPTIONAL, "workgroup cluster device system cu se"},
    {KEYS_CACHE, "cache_temporal", WORD, OPTIONAL, NULL},
    {KEYS_SCOPE, "scope", ONE_OF, REQUIRED, "thread subgroup workgroup device system"},
    {KEYS_ORDER, "ordering", ONE_OF, REQUIRED, ORDERS},
    {KEYS_LOAD_ORDER, "ordering", ONE_OF, REQUIRED, LOAD_ORDERS},
    {KEYS_STORE_ORDER, "ordering", ONE_OF, REQUIRED, "relaxed release seq_cst"},
    {KEYS_EXCHANGE_ORDER, "success_ordering", ONE_OF, REQUIRED, ORDERS},
    {KEYS_EXCHANGE_ORDER, "failure_ordering", ONE_OF, REQUIRED, LOAD_ORDERS},
    {KEYS_FENCE_ORDER, "ordering", ONE_OF, REQUIRED, "acquire release acq_rel seq_cst"},
    {KEYS_BARRIER, "scope", ONE_OF, REQUIRED, "subgroup workgroup"},
    {KEYS_BARRIER, "ordering", ONE_OF, REQUIRED, "acquire release acq_rel"},
    {KEYS_FIELD, "offset", NATURAL, REQUIRED, NULL},
    {KEYS_FIELD, "width", POSITIVE, REQUIRED, NULL},
    {KEYS_SCALE, "scale", REAL, REQUIRED, NULL},
    {KEYS_QUANTIZE, "nan", ONE_OF, REQUIRED, "zero max"},
    {KEYS_QUANTIZE, "tie", ONE_OF, REQUIRED, "lower upper"},
    {KEYS_MINIMUM_ALIGNMENT, "minimum_alignment", POWER_OF_TWO, REQUIRED, NULL},
    {KEYS_PREFETCH, "intent", ONE_OF, REQUIRED, "read write"},
    {KEYS_PREFETCH, "locality", ONE_OF, REQUIRED, "none l1 l2 l3"},
    {KEYS_CLUSTER, "cluster_size cluster_stride", POWER_OF_TWO, OPTIONAL, NULL},
    {KEYS_SCAN, "mode", ONE_OF, REQUIRED, "inclusive exclusive"},
    {KEYS_SCAN, "direction", ONE_OF, REQUIRED, "forward reverse"},
    {KEYS_RANK, "rank", NATURAL, REQUIRED, NULL},
    {KEYS_FRAGMENT | KEYS_WRITTEN, "shape blocks", INDEX_VALUES, OPTIONAL, NULL},
    {KEYS_FRAGMENT, "using", VALUE_DICT, OPTIONAL, NULL},
    {KEYS_DIRECTION, "direction", ONE_OF, REQUIRED, "global_to_workgroup workgroup_to_global"},
    {KEYS_WAIT, "newer_groups", NATURAL, REQUIRED, NULL},
    {KEYS_PARAMETER, "access", ONE_OF, OPTIONAL, "none read write read_write"},
    {KEYS_TARGET,
     "subgroup_size max_workgroup_size_x max_workgroup_size_y max_workgroup_size_z "
     "max_flat_workgroup_size max_workgroup_storage_bytes max_workgroup_count_x "
     "max_workgroup_count_y max_workgroup_count_z max_grid_size_x max_grid_size_y "
     "max_grid_size_z max_flat_grid_size default_pointer_bitwidth index_bitwidth "
     "offset_bitwidth contract_feature_bits memory_space_generic memory_space_global "
     "memory_space_workgroup memory_space_constant memory_space_private memory_space_host "
     "memory_space_descriptor",
     NATURAL, OPTIONAL, NULL},
    {KEYS_TARGET, "export_symbol contract_set_key processor triple data_layout", STRING, OPTIONAL,
     NULL},
    {KEYS_TARGET, "codegen_format artifact_format linkage abi", WORD, OPTIONAL, NULL},
    {KEYS_WRITTEN, "align", POWER_OF_TWO, OPTIONAL, NULL},
    {KEYS_WRITTEN, "unroll pipeline cluster_size workgroup_size", INDEX_VALUES, OPTIONAL, NULL},
    {KEYS_WRITTEN, "schedule", ONE_OF, OPTIONAL, "linear interleaved recurrence"},
    {KEYS_WRITTEN, "linkage", ONE_OF, OPTIONAL, "default dso_local"},
    {KEYS_WRITTEN, "count period", POSITIVE, OPTIONAL, NULL},
    {KEYS_WRITTEN, "max_distance", NATURAL, OPTIONAL, NULL},
    {KEYS_WRITTEN, "atol rtol", TOLERANCE, OPTIONAL, NULL},
    {KEYS_WRITTEN, "nan", ONE_OF, OPTIONAL, "same different"},
    {KEYS_WRITTEN, "subnormal", ONE_OF, OPTIONAL, "flush preserve"},
    {KEYS_WRITTEN, "mode", ONE_OF, OPTIONAL, "always on_failure"},
};

static uint32_t access_keys(Op op) {
  if (!op_has(op, ATOMIC)) return KEYS_CACHE;
  bool exchanges = op == OP_VIEW_ATOMIC_CMPXCHG || op == OP_VECTOR_ATOMIC_CMPXCHG;
  KeySet order = exchanges             ? KEYS_EXCHANGE_ORDER
                 : !op_has(op, WRITES) ? KEYS_LOAD_ORDER
                 : !op_has(op, READS)  ? KEYS_STORE_ORDER
                                       : KEYS_ORDER;
  return KEYS_CACHE | KEYS_SCOPE | order;
}

static uint32_t keys_of(const Inst *inst) {
  Op op = inst->op;
  if (access_form(op)) return access_keys(op);
  switch (op_form(op)) {
    case FORM_BITFIELD_EXTRACT:
    case FORM_BITFIELD_INSERT: return KEYS_FIELD;
    case FORM_FLOAT_GELU: return inst->kind == GELU_LOGISTIC ? KEYS_SCALE : 0;
    case FORM_TABLE_QUANTIZE: return KEYS_QUANTIZE;
    case FORM_ASSUME_ALIGNMENT: return KEYS_MINIMUM_ALIGNMENT;
    case FORM_FENCE: return KEYS_SCOPE | KEYS_FENCE_ORDER;
    case FORM_PREFETCH: return KEYS_PREFETCH;
    case FORM_BARRIER:
    case FORM_BARRIER_ARRIVE: return KEYS_BARRIER;
    case FORM_WAIT: return op == OP_KERNEL_ASYNC_WAIT ? KEYS_WAIT : 0;
    case FORM_COLLECTIVE:
      return (op == OP_KERNEL_SUBGROUP_REDUCE ? 0 : KEYS_SCAN) |
             (op == OP_KERNEL_WORKGROUP_SCAN ? 0 : KEYS_CLUSTER);
    case FORM_ASSUME_LAYOUT: return op == OP_ENCODING_LAYOUT_ASSUME_STRIDED ? KEYS_RANK : 0;
    case FORM_FRAGMENT_LOAD:
    case FORM_FRAGMENT_STORE: return KEYS_FRAGMENT | KEYS_CACHE;
    case FORM_ASYNC_COPY:
    case FORM_ASYNC_COPY_MASK:
    case FORM_ASYNC_USING:
    case FORM_ASYNC_USING_MASK:
      return KEYS_CACHE |
             (op == OP_KERNEL_ASYNC_COPY || op == OP_KERNEL_ASYNC_COPY_MASK ? KEYS_DIRECTION : 0);
    default: return KEYS_WRITTEN;
  }
}

bool check_range(Verifier *v, const Attr *attr, int64_t min, int64_t max) {
  if (attr->kind == ATTR_INT && attr->integer >= min && attr->integer <= max) return true;
  return reject_attr(v, attr,
                     max == INT64_MAX
                         ? show(v, "an integer of at least %" PRId64, min)
                         : show(v, "an integer from %" PRId64 " to %" PRId64, min, max));
}

bool check_number(Verifier *v, const Attr *attr, Type type) {
  if (type_is_float(type)) {
    return attr->kind == ATTR_FLOAT || attr->kind == ATTR_INT || reject_attr(v, attr, "a number");
  }
  if (type == TYPE_I1) return attr->kind == ATTR_BOOL || check_range(v, attr, 0, 1);
  int64_t max = INT64_MAX >> (64 - type_bits(type));
  if (max == INT64_MAX && type != TYPE_OFFSET) {
    return attr->kind == ATTR_INT || reject_attr(v, attr, "an integer");
  }
  return check_range(v, attr, type == TYPE_OFFSET ? 0 : -max - 1, max);
}

static bool check_domain(Verifier *v, const Key *key, const Attr *attr) {
  switch (key->domain) {
    case ONE_OF:
      return (attr->kind == ATTR_WORD && find_string(key->words, attr->text) >= 0) ||
             reject_attr(v, attr, show(v, "one of %s", spell_words(v->scratch, key->words, ", ")));
    case NATURAL: return check_range(v, attr, 0, INT64_MAX);
    case POSITIVE: return check_range(v, attr, 1, INT64_MAX);
    case POWER_OF_TWO:
      return (attr->kind == ATTR_INT && is_power_of_two(attr->integer)) ||
             reject_attr(v, attr, "a power of two");
    case REAL: return attr->kind == ATTR_FLOAT || reject_attr(v, attr, "a float");
    case TOLERANCE:
      return (attr->kind == ATTR_FLOAT ? attr->real >= 0 : attr->integer >= 0) ||
             reject_attr(v, attr, "at least 0");
    case STRING: return attr->kind == ATTR_STRING || reject_attr(v, attr, "a string");
    case WORD: return attr->kind == ATTR_WORD || reject_attr(v, attr, "a word");
    case INDEX_VALUES:
      return (attr->kind == ATTR_VALUE && value_type(v, attr->value) == TYPE_INDEX) ||
             reject_attr(v, attr, "a value of type index");
    default: return attr->kind == ATTR_DICT || reject_attr(v, attr, "a dictionary of values");
  }
}

static bool check_entry(Verifier *v, uint32_t sets, const Attr *attr) {
  for (const Key *key = keys; key < keys + COUNT_OF(keys); key++) {
    if (!(key->set & sets) || find_string(key->names, attr->key) < 0) continue;
    bool takes_list = key->domain == INDEX_VALUES || v->inst->op == OP_BUFFER_PACK;
    if (!takes_list || attr->kind != ATTR_LIST) return check_domain(v, key, attr);
    EACH_ATTR (item, attr->items) {
      if (!check_domain(v, key, item)) return false;
    }
    return true;
  }
  if (sets == KEYS_WRITTEN) return true;
  report_error(&v->module->log, span_of_attr(v, attr), "TYPE/ATTRIBUTE", "%s has no attribute '%s'",
               show_op(v), attr->key);
  return false;
}

static bool check_dict(Verifier *v, uint32_t sets, const Attr *dict) {
  EACH_ATTR (attr, dict) {
    if (!check_entry(v, sets, attr)) return false;
  }
  for (const Key *key = keys; sets != KEYS_WRITTEN && key < keys + COUNT_OF(keys); key++) {
    if ((key->set & sets) && key->is_required && !attr_find(dict, key->names)) {
      return reject(v, "TYPE/ATTRIBUTE", "needs the attribute '%s'", key->names);
    }
  }
  return true;
}

static bool check_predicate(Verifier *v, const Attr *predicate) {
  Relation relation = relation_of(predicate);
  const Attr *subject = predicate->items;
  if (subject->kind != ATTR_VALUE)
    return reject_attr(v, predicate, "a value as the first argument");
  bool wants_float = relation >= RELATION_NOT_NAN;
  EACH_ATTR (argument, subject) {
    if (argument->kind != ATTR_VALUE) continue;
    Type type = value_type(v, argument->value);
    if (!type_is_scalar(type) || type_is_float(type) != wants_float) {
      return reject(v, "TYPE/PREDICATE", "expects %s in %s to be %s, found %s",
                    show_value(v, argument->value), show_attr(v, predicate),
                    wants_float ? "a float" : "an integer, index or offset", show_type(v, type));
    }
  }
  const Attr *low = subject->next;
  if (!low || low->kind != ATTR_INT) return true;
  if (relation == RELATION_MULTIPLE_OF) return check_range(v, low, 1, INT64_MAX);
  if (relation == RELATION_RANGE && low->next->kind == ATTR_INT &&
      low->next->integer < low->integer) {
    return reject(v, "TYPE/PREDICATE", "has %s, which no value meets", show_attr(v, predicate));
  }
  return true;
}

static bool check_space(Verifier *v) {
  Space space = (Space)v->inst->kind;
  switch (v->inst->op) {
    case OP_ALLOCATE:
    case OP_BUFFER_ALLOCA:
    case OP_BUFFER_ALLOCA_INIT:
      if (space == SPACE_GLOBAL && v->inst->op == OP_BUFFER_ALLOCA &&
          (v->def->root->op == OP_COMMAND_DEF || v->def->root->op == OP_TEMPLATE_DEF))
        return true;
      return space == SPACE_WORKGROUP || space == SPACE_PRIVATE ||
             reject(v, "TYPE/ATTRIBUTE", "expects the memory space workgroup or private");
    case OP_KERNEL_BARRIER:
    case OP_KERNEL_BARRIER_ARRIVE:
      if (space == SPACE_GLOBAL) return true;
      if (space != SPACE_WORKGROUP) {
        return reject(v, "TYPE/ATTRIBUTE", "expects the memory space workgroup or global");
      }
      return attr_is(v->inst->attrs, "ordering", "acq_rel") ||
             reject_attr(v, attr_of(v, "ordering"), "acq_rel for workgroup memory");
    default: return true;
  }
}

static bool check_requirement(Verifier *v, const Attr *item) {
  if (item->kind != ATTR_ENCODING) {
    return reject_attr(v, item, "a requirement such as #target.subgroup.size<32>");
  }
  if (strcmp(item->text, "target.subgroup.size") != 0) return true;
  return attr_count(item->items) == 1 ? check_range(v, item->items, 1, INT64_MAX)
                                      : reject_attr(v, item, "one subgroup size");
}

bool check_attrs(Verifier *v) {
  const Inst *inst = v->inst;
  if (v->in_core) return check_space(v);
  if (!check_dict(v, keys_of(inst), inst->attrs) || !check_space(v)) return false;
  if (!check_dict(v, KEYS_TARGET, items_of(inst, "overrides"))) return false;
  EACH_ATTR (dict, items_of(inst, "params")) {
    if (!check_dict(v, KEYS_PARAMETER, dict->items)) return false;
  }
  EACH_ATTR (item, items_of(inst, "requires")) {
    if (!check_requirement(v, item)) return false;
  }
  EACH_ATTR (predicate, items_of(inst, "where")) {
    if (!check_predicate(v, predicate)) return false;
  }
  return true;
}
