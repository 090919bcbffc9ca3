// verifier.h: what the parts of the verifier share.
//
// Each check looks at `v->inst`, and gives false once it has reported a fault. An op's first fault
// ends its checks, so each may rely on those before it.
#ifndef LOOMC_LOOM_VERIFIER_H
#define LOOMC_LOOM_VERIFIER_H

#include "base/bits.h"
#include "ir/ir.h"
#include "loom/forms.h"

// Where a value is defined, while it is in scope.
typedef struct Definition {
  const Inst *owner;  // what has it as a result or as a region's parameter; NULL when out of scope
  uint32_t block;     // the position of the enclosing block in the def's body
} Definition;

// A block of a body. It dominates the blocks whose `first` lies in [first, first + size).
typedef struct Node {
  const Block *block;
  uint32_t first, size;  // the size of an unreachable block is 0
} Node;

typedef struct Verifier {
  Module *module;
  Arena *scratch;
  const Def *def;
  const Inst *inst;
  const Type *operands, *results;  // the types of those of `inst`

  bool in_core, in_check, in_launch_config;
  Definition *definitions;  // by value
  Node *nodes;
  uint32_t node;   // the one being walked
  uint32_t depth;  // of regions; the body is 1

  Table bound;  // the values that stand for those of a signature, under the key `binding`
  uint64_t binding;
  Table *parameters;  // of the cases that benchmarks name; shared by all defs
} Verifier;

// ---- verify_report.c ----

// Reports "<op> <message>" at the op.
PRINTF_LIKE(3) bool reject(Verifier *v, const char *code, const char *format, ...);
bool reject_attr(Verifier *v, const Attr *attr, const char *expected);
// Where a message about the attribute points: at it, or if a pass made it, at the op.
Span span_of_attr(const Verifier *v, const Attr *attr);
bool reject_count(Verifier *v, const char *noun, int64_t expected, int64_t found);
#define show(v, ...) format_string((v)->scratch, __VA_ARGS__)
const char *show_op(Verifier *v);
const char *show_type(Verifier *v, Type type);
const char *show_attr(Verifier *v, const Attr *attr);
const char *show_value(Verifier *v, Value value);

// ---- verify_rules.c ----

// The number and the classes of the operands and results.
bool check_rule(Verifier *v);

// ---- verify_shapes.c ----

enum { UNKNOWN = -1 };

// UNKNOWN if an extent is dynamic, and capped where it could overflow.
int64_t element_count(const TypeInfo *type);
bool check_shapes(Verifier *v);
bool check_type(Verifier *v, Type type);

// ---- verify_attrs.c ----

bool check_attrs(Verifier *v);
bool check_range(Verifier *v, const Attr *attr, int64_t min, int64_t max);
bool check_number(Verifier *v, const Attr *attr, Type type);

// ---- verify_symbols.c ----

void check_names(Verifier *v);
bool check_symbols(Verifier *v);
// That `actual` has the types of `formal`, a list of the same def whose types may name its members.
bool match_values(Verifier *v, const char *noun, Values formal, Values actual);
// The def that the attribute `key` names, if it is one of the ops before OP_NONE in `ops`.
const Def *find_symbol(Verifier *v, const char *key, const Op ops[]);

// ---- verify_dominators.c and verify_flow.c ----

// The positions of the blocks that it branches to, as ATTR_INT.
const Attr *block_successors(const Block *block);

// Fills `nodes` for the blocks from `entry` on.
bool find_dominators(Verifier *v, const Block *entry);
bool check_control(Verifier *v);
// That `block`, of region `region` of `owner`, ends as it must.
void check_ending(Verifier *v, const Inst *owner, uint32_t region, const Block *block);

// ---- verify_core.c and verify_checks.c ----

bool check_core(Verifier *v);
bool check_test_op(Verifier *v);

static inline bool is_test_op(Op op) { return op >= OP_CHECK_CASE && op <= OP_CHECK_ENTROPY_READ; }

const TypeInfo *checked_type(const Verifier *v, Type type);
Type value_type(const Verifier *v, Value value);
static inline Type element_of(const Verifier *v, Type type) {
  return type_element(v->module, type);
}
static inline const Attr *attr_of(const Verifier *v, const char *key) {
  return attr_find(v->inst->attrs, key);
}
// The items of a list or dictionary attribute, which may be absent.
static inline const Attr *items_of(const Inst *inst, const char *key) {
  return attr_items(inst->attrs, key);
}

#endif
