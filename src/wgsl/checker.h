// checker.h: what the files that check a WGSL module share.
#ifndef LOOMC_WGSL_CHECKER_H
#define LOOMC_WGSL_CHECKER_H

#include "ir/budget.h"
#include "wgsl/shader.h"

enum {
  MAX_EXPRESSION_DEPTH = 512,
  MAX_STATEMENT_DEPTH = 256,
  MAX_TYPE_DEPTH = 255,
  MAX_PARAMETERS = 255,
};

#define EACH_SYNTAX(node, list) for (Syntax *node = (list); node; node = node->next)

// A diagnostic filter is an attribute with a Rule as its `slot` and a Level as its `number`.
typedef enum Rule { RULE_OTHER, RULE_DERIVATIVE, RULE_SUBGROUP } Rule;
// Each is one more than its Severity.
typedef enum Level { LEVEL_OFF, LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR } Level;

// The interpolation types, as the `number` of their attribute.
enum { INTERPOLATE_PERSPECTIVE = 1, INTERPOLATE_LINEAR, INTERPOLATE_FLAT };

// Builtin functions, by where they may be called and what they do to uniformity.
typedef enum Family {
  FAMILY_PLAIN = 1,
  FAMILY_ATOMIC,
  FAMILY_BARRIER,
  FAMILY_UNIFORM_LOAD,
  FAMILY_DERIVATIVE,
  FAMILY_SUBGROUP,
  FAMILY_SUBGROUP_SHARED,    // the whole subgroup gets one result
  FAMILY_SUBGROUP_RELATIVE,  // the second argument must be uniform
} Family;

// Shader stages, as bits.
enum { FOR_VERTEX = 1, FOR_FRAGMENT = 2, FOR_COMPUTE = 4, STAGE_COUNT = 3 };

// What only a declaration at module scope has.
typedef struct Global {
  SyntaxList uses;         // the names in it that no local declares
  SyntaxList leads;        // fewer declarations, which lead to the same variables and overrides
  uint32_t visit, cursor;  // for the walk over uses
  Syntax *user;            // likewise
  const Syntax *barred[STAGE_COUNT];  // what it or a callee does that this stage may not
  struct Summary *summary;            // of a function's uniformity
  bool is_checked;
} Global;

// ---- check.c ----

// As wgsl_fail, for a format whose one argument is the node's word.
_Noreturn void wgsl_refuse(Shader *s, const Syntax *at, const char *code, const char *format);
// Fails without a report, because the cause has had one.
_Noreturn void wgsl_abandon(Shader *s);
// "expected …, found" and the node's type.
_Noreturn void wgsl_mismatch(Shader *s, const Syntax *node, const char *expected);
// Fails because what is named at the node has too few or too many of `what`.
_Noreturn void wgsl_miscount(Shader *s, const Syntax *at, bool too_few, const char *what);
_Noreturn void wgsl_too_deep(Shader *s, const Syntax *at, const char *what, int limit);
void wgsl_need_extension(Shader *s, const Syntax *at, Extension extension);
// Fails if the table has seen this key, which is of an attribute, a resource or a case.
void wgsl_claim(Shader *s, Table *seen, uint64_t key, const Syntax *at);
uint32_t wgsl_count(const Syntax *list);

static inline uint64_t wgsl_pair(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

// ---- parse.c ----

void wgsl_parse(Shader *s, const SourceFile *file);

// ---- types.c ----

// A word for each DataKind below DATA_HANDLE, and then for each Handle.
extern const char wgsl_kind_names[];

DataType wgsl_handle(Shader *s, Handle handle, DataType texel, uint32_t format, AccessMode access);
// A vector, or for a count of 1 the scalar.
DataType wgsl_lanes_of(Shader *s, DataKind scalar, uint32_t count);
// As wgsl_composite. An array whose count depends on overrides has an `origin` to tell it by.
DataType wgsl_repeat(Shader *s, DataKind kind, DataType element, uint32_t count,
                     const Syntax *origin);
DataInfo *wgsl_start_struct(Shader *s, const Syntax *declaration);
// Places a member after those before it.
Member *wgsl_add_member(Shader *s, DataInfo *type, const Word *name, DataType member, uint32_t size,
                        uint32_t align);
// The member's place, from 1; or 0.
uint32_t wgsl_find_member(const Shader *s, DataType type, const Word *name);

static inline bool wgsl_is_integer(uint32_t kind) {
  return kind >= DATA_ABSTRACT_INT && kind <= DATA_U32;
}

// ---- check_type.c ----

extern const char wgsl_texel_formats[];

// A name's template list, which must be of such a length.
Syntax *wgsl_template_list(Shader *s, const Syntax *name, uint32_t least, uint32_t most);
// The declaration that a name means; NULL if it is predeclared or unknown.
Syntax *wgsl_resolve(Shader *s, Syntax *name);
// NULL if the name is no type's. With `call`, the call's `op` and `number` describe a generator
// that lacks its template list.
DataType wgsl_find_type(Shader *s, Syntax *name, Syntax *call);
DataType wgsl_check_type(Shader *s, Syntax *node);
// The pointer to a store type in the given space and access mode, which may be NULL.
DataType wgsl_check_view(Shader *s, const Syntax *at, Syntax *space, DataType type, Syntax *access);
// Fails because a name is unknown, or is not what was expected.
_Noreturn void wgsl_misnamed(Shader *s, const Syntax *node, const char *expected);

// ---- check_expression.c ----

// A reference stays one.
DataType wgsl_check_expression(Shader *s, Syntax *node);
// Also applies the load rule.
DataType wgsl_check_value(Shader *s, Syntax *node);
// Converts to `type`, or if that is NULL makes the value concrete. It must be known by `phase`.
DataType wgsl_check_as(Shader *s, Syntax *node, DataType type, Phase phase);
void wgsl_need_phase(Shader *s, const Syntax *node, Phase phase);
int64_t wgsl_need_range(Shader *s, const Syntax *at, int64_t number, int64_t least, int64_t most);
// The number in a checked integer scalar, which must lie in a range; `least` while unknown.
int64_t wgsl_integer(Shader *s, const Syntax *node, int64_t least, int64_t most);
// Checks an integer from `least` up that is known by `phase`.
uint32_t wgsl_check_count(Shader *s, Syntax *node, Phase phase, int64_t least);
// The variable or parameter through which a reference or pointer reaches memory. The node's `op`
// is 0 if it covers all of that.
Syntax *wgsl_root(const Syntax *node);

// ---- check_call.c ----

void wgsl_check_call(Shader *s, Syntax *call);
// Records that the current function reads or writes through a reference or pointer.
void wgsl_note_access(Shader *s, const Syntax *node, AccessMode mode);
// Records that only these stages may reach a node of the current function.
void wgsl_limit_stages(Shader *s, const Syntax *node, uint32_t stages);

// ---- The rest, a file each ----

// False if the call is to no texture builtin.
bool wgsl_check_texture_call(Shader *s, Syntax *call);
// Gives its `ends`, which for NULL and for a declaration that has passed is ENDS_NEXT. A loop gets
// the range of Shader.written that it made, from `number` to `slot`.
uint32_t wgsl_check_statement(Shader *s, Syntax *node);
// Fails if a `continue` may skip the declaration of this local on its way here.
void wgsl_check_bypass(Shader *s, const Syntax *name);
void wgsl_check_declaration(Shader *s, Syntax *node);
// The attributes of a member, parameter or result, whose type is set.
void wgsl_check_io(Shader *s, const Syntax *node);
void wgsl_check_locations(Shader *s, const Syntax *members);
void wgsl_check_entry(Shader *s, Syntax *function);
// `order` has each function after those that it calls.
void wgsl_check_uniformity(Shader *s, const SyntaxList *order);

#endif
