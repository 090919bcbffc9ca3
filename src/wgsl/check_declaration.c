// check_declaration.c: WGSL's values, variables, structs and functions.
#include "base/bits.h"
#include "wgsl/checker.h"

enum { MAX_OVERRIDE_ID = 65535 };

// Sets the number of each attribute that takes one.
static void check_attributes(Shader *s, const Syntax *node) {
  EACH_SYNTAX (attribute, node->attributes) {
    if (attribute->op >= AT_WORKGROUP_SIZE) continue;
    Syntax *argument = attribute->first;
    attribute->number = wgsl_check_count(s, argument, PHASE_CONST, attribute->op <= AT_SIZE);
    wgsl_convert(s, argument, wgsl_concrete(s, argument->type));
  }
}

// Sets a declaration's type from what is written, or else from its initializer.
static DataType check_initializer(Shader *s, Syntax *node, Phase phase) {
  if (node->first) node->type = wgsl_check_as(s, node->first, node->type, phase);
  return node->type;
}

static void check_const(Shader *s, Syntax *node) {
  DataType type = wgsl_check_value(s, node->first);
  wgsl_need_phase(s, node->first, PHASE_CONST);
  if (!node->type) node->type = type;
  wgsl_convert(s, node->first, node->type);
  node->value = node->first->value;
}

static void check_override(Shader *s, Syntax *node) {
  const Syntax *id = wgsl_attribute(node, AT_ID);
  if (id) {
    wgsl_integer(s, id->first, 0, MAX_OVERRIDE_ID);
    wgsl_claim(s, &s->ids, id->number, id);
  }
  bool is_given = s->entry && wgsl_is_overridden(s, node);
  s->unevaluated = is_given;
  if (check_initializer(s, node, PHASE_OVERRIDE)->kind >= DATA_VECTOR) {
    wgsl_mismatch(s, node, "a scalar type");
  }
  s->unevaluated = 0;
  node->phase = PHASE_OVERRIDE;
  if (!s->entry) return;
  if (!is_given && !node->first) {
    wgsl_refuse(s, node, "CONFIG/UNBOUND", "the override '%s' needs a value");
  }
  node->value = is_given ? wgsl_override_value(s, node) : node->first->value;
}

static void check_let(Shader *s, Syntax *node) {
  if (check_initializer(s, node, PHASE_RUNTIME)->kind == DATA_POINTER) {
    node->third = wgsl_root(node->first);
    node->op = node->first->op;
  }
}

static void check_var(Shader *s, Syntax *node) {
  DataType type = check_initializer(s, node, node->global ? PHASE_OVERRIDE : PHASE_RUNTIME);
  Syntax *space_name = node->third;
  node->view =
      node->global && !space_name
          ? wgsl_pointer(s, type->kind == DATA_HANDLE ? IN_HANDLE : IN_FUNCTION, type, MAY_READ)
          : wgsl_check_view(s, node, space_name, type, space_name ? space_name->next : NULL);
  AddressSpace space = node->view->space;
  if ((space == IN_FUNCTION) == (node->global != NULL)) {
    wgsl_refuse(s, node, "TYPE/ADDRESS_SPACE",
                node->global ? "'%s' needs an address space other than function"
                             : "'%s' needs the address space function");
  }
  if (node->first && space > IN_PRIVATE)
    wgsl_refuse(s, node, "TYPE/ADDRESS_SPACE", "'%s' takes no initializer in this address space");
  bool is_bound = space >= IN_UNIFORM && space != IN_IMMEDIATE;
  if (wgsl_count(node->attributes) != (is_bound ? 2 : 0)) {
    wgsl_refuse(s, node, "TYPE/ATTRIBUTE",
                is_bound ? "'%s' needs @group and @binding" : "'%s' takes no @group or @binding");
  }
}

// A member or a parameter, or a result, which has no name. Its type must not hold what is `barred`.
static DataType check_field(Shader *s, Syntax *node, uint32_t barred) {
  DataType type = node->type = wgsl_check_type(s, node->second);
  if (type->kind != DATA_ARRAY || node->next || wgsl_attribute(node, AT_SIZE))
    barred |= HOLDS_RUNTIME_ARRAY;
  if (type->holds & (barred | HOLDS_OVERRIDE_ARRAY))
    wgsl_mismatch(
        s, node->second,
        barred & HOLDS_ATOMIC ? "a type that can be passed" : "a plain type of fixed size");
  check_attributes(s, node);
  wgsl_check_io(s, node);
  node->phase = PHASE_RUNTIME;
  node->ends = ENDS_NEXT;
  return type;
}

// The number in @size or @align, which must be at least the type's own.
static uint32_t widened(Shader *s, const Syntax *attribute, uint32_t own) {
  return attribute ? (uint32_t)wgsl_integer(s, attribute->first, own, UINT32_MAX) : own;
}

static void check_member(Shader *s, DataInfo *owner, Syntax *member) {
  DataType type = check_field(s, member, HOLDS_OPAQUE);
  if (wgsl_find_member(s, owner, member->word))
    wgsl_refuse(s, member, "NAME/DUPLICATE", "'%s' is declared twice");
  const Syntax *align = wgsl_attribute(member, AT_ALIGN);
  if (align && !is_power_of_two(align->number))
    wgsl_fail(s, align, "TYPE/ALIGNMENT", "expected a power of two");
  uint32_t size = widened(s, wgsl_attribute(member, AT_SIZE), type->size);
  s->at = member;
  wgsl_add_member(s, owner, member->word, type, size, widened(s, align, type->align))->syntax =
      member;
}

static void check_struct(Shader *s, Syntax *node) {
  DataInfo *type = wgsl_start_struct(s, node);
  node->type = type;
  EACH_SYNTAX (member, node->first) check_member(s, type, member);
  wgsl_check_locations(s, node->first);
}

static void check_function(Shader *s, Syntax *node) {
  if (wgsl_count(node->first) > MAX_PARAMETERS) {
    wgsl_refuse(s, node, "LIMIT/PARAMETERS", "'%s' has more than 255 parameters");
  }
  EACH_SYNTAX (parameter, node->first)
    check_field(s, parameter, HOLDS_ATOMIC | HOLDS_RUNTIME_ARRAY);
  if (node->second) node->type = check_field(s, node->second, NOT_CONSTRUCTIBLE);
  // Calls can be checked from here on, whatever is wrong with the body.
  node->ends = ENDS_NEXT;
  s->function = node;
  wgsl_check_statement(s, node->third);
  s->function = NULL;
  if (node->type && node->third->ends & ENDS_NEXT) {
    wgsl_refuse(s, node, "STRUCTURE/TERMINATOR", "'%s' may end without returning a value");
  }
  if (node->op) wgsl_check_entry(s, node);
}

static void check_assertion(Shader *s, const Syntax *node) {
  wgsl_check_as(s, node->first, wgsl_scalar(s, DATA_BOOL), PHASE_CONST);
  if (!node->first->value || !*node->first->value) {
    wgsl_fail(s, node, "TYPE/ASSERTION", "this assertion is false");
  }
}

void wgsl_check_declaration(Shader *s, Syntax *node) {
  if (node->kind == SYNTAX_FUNCTION) {
    check_function(s, node);
    return;
  }
  if (node->second) node->type = wgsl_check_type(s, node->second);
  check_attributes(s, node);
  if (node->kind == SYNTAX_LET || node->kind == SYNTAX_VAR) node->phase = PHASE_RUNTIME;
  switch (node->kind) {
    case SYNTAX_ASSERT: check_assertion(s, node); break;
    case SYNTAX_CONST: check_const(s, node); break;
    case SYNTAX_OVERRIDE: check_override(s, node); break;
    case SYNTAX_LET: check_let(s, node); break;
    case SYNTAX_VAR: check_var(s, node); break;
    case SYNTAX_STRUCT: check_struct(s, node); break;
    default: break;
  }
}
