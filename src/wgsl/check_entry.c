// check_entry.c: the inputs, outputs and resources of WGSL entry points.
#include "wgsl/checker.h"

enum {
  MAX_CLIP_DISTANCES = 8,
  OUT_OF_VERTEX = FOR_VERTEX << STAGE_COUNT,
  OUT_OF_FRAGMENT = FOR_FRAGMENT << STAGE_COUNT,
  OUT_OF_COMPUTE = FOR_COMPUTE << STAGE_COUNT,
};

// `uses` has the stages that take the value, and above them those that give it.
static const struct BuiltinRule {
  uint8_t scalar, lanes, uses, extension;
} builtin_rules[] = {
    [IO_WORKGROUP_ID] = {DATA_U32, 3, FOR_COMPUTE, NO_EXTENSION},
    [IO_NUM_WORKGROUPS] = {DATA_U32, 3, FOR_COMPUTE, NO_EXTENSION},
    [IO_WORKGROUP_INDEX] = {DATA_U32, 1, FOR_COMPUTE, NO_EXTENSION},
    [IO_NUM_SUBGROUPS] = {DATA_U32, 1, FOR_COMPUTE, ENABLE_SUBGROUPS},
    [IO_SUBGROUP_SIZE] = {DATA_U32, 1, FOR_COMPUTE | FOR_FRAGMENT, ENABLE_SUBGROUPS},
    [IO_SUBGROUP_ID] = {DATA_U32, 1, FOR_COMPUTE, ENABLE_SUBGROUPS},
    [IO_SUBGROUP_INVOCATION_ID] = {DATA_U32, 1, FOR_COMPUTE | FOR_FRAGMENT, ENABLE_SUBGROUPS},
    [IO_LOCAL_INVOCATION_ID] = {DATA_U32, 3, FOR_COMPUTE, NO_EXTENSION},
    [IO_LOCAL_INVOCATION_INDEX] = {DATA_U32, 1, FOR_COMPUTE, NO_EXTENSION},
    [IO_GLOBAL_INVOCATION_ID] = {DATA_U32, 3, FOR_COMPUTE, NO_EXTENSION},
    [IO_GLOBAL_INVOCATION_INDEX] = {DATA_U32, 1, FOR_COMPUTE, NO_EXTENSION},
    [IO_VERTEX_INDEX] = {DATA_U32, 1, FOR_VERTEX, NO_EXTENSION},
    [IO_INSTANCE_INDEX] = {DATA_U32, 1, FOR_VERTEX, NO_EXTENSION},
    [IO_POSITION] = {DATA_F32, 4, OUT_OF_VERTEX | FOR_FRAGMENT, NO_EXTENSION},
    [IO_CLIP_DISTANCES] = {DATA_F32, 1, OUT_OF_VERTEX, ENABLE_CLIP_DISTANCES},
    [IO_FRONT_FACING] = {DATA_BOOL, 1, FOR_FRAGMENT, NO_EXTENSION},
    [IO_FRAG_DEPTH] = {DATA_F32, 1, OUT_OF_FRAGMENT, NO_EXTENSION},
    [IO_SAMPLE_INDEX] = {DATA_U32, 1, FOR_FRAGMENT, NO_EXTENSION},
    [IO_SAMPLE_MASK] = {DATA_U32, 1, FOR_FRAGMENT | OUT_OF_FRAGMENT, NO_EXTENSION},
    [IO_PRIMITIVE_INDEX] = {DATA_U32, 1, FOR_FRAGMENT, ENABLE_PRIMITIVE_INDEX},
};

static void demand(Shader *s, bool holds, const Syntax *at, const char *what) {
  if (!holds) wgsl_fail(s, at, "KERNEL/INTERFACE", "this needs %s", what);
}

static void check_builtin_type(Shader *s, const Syntax *node, const Syntax *builtin) {
  const struct BuiltinRule *rule = &builtin_rules[builtin->number];
  if (rule->extension) wgsl_need_extension(s, builtin, rule->extension);
  DataType type = wgsl_lanes_of(s, rule->scalar, rule->lanes);
  if (builtin->number == IO_CLIP_DISTANCES) {
    uint32_t count = node->type->count;
    type = wgsl_composite(s, DATA_ARRAY, type,
                          count && count < MAX_CLIP_DISTANCES ? count : MAX_CLIP_DISTANCES);
  }
  if (node->type != type) wgsl_mismatch(s, node->second, wgsl_type_text(s, type));
}

void wgsl_check_io(Shader *s, const Syntax *node) {
  const Syntax *builtin = wgsl_attribute(node, AT_BUILTIN);
  const Syntax *location = wgsl_attribute(node, AT_LOCATION);
  if (builtin) check_builtin_type(s, node, builtin);
  if (location && (node->type->kind > DATA_VECTOR || node->type->holds)) {
    wgsl_mismatch(s, node->second, "a numeric scalar or vector");
  }
  EACH_SYNTAX (attribute, node->attributes) {
    if (attribute->op == AT_BLEND_SRC) {
      wgsl_need_extension(s, attribute, ENABLE_DUAL_SOURCE_BLENDING);
      wgsl_integer(s, attribute->first, 0, 1);
    }
    demand(s, location || (attribute->op != AT_INTERPOLATE && attribute->op != AT_BLEND_SRC),
           attribute, "@location");
    demand(s, attribute->op != AT_INVARIANT || (builtin && builtin->number == IO_POSITION),
           attribute, "@builtin(position)");
  }
}

static void claim_location(Shader *s, Table *seen, const Syntax *node, const Syntax *location) {
  const Syntax *source = wgsl_attribute(node, AT_BLEND_SRC);
  wgsl_claim(s, seen, wgsl_pair(source ? source->number : 0, location->number), location);
}

void wgsl_check_locations(Shader *s, const Syntax *members) {
  Table seen = {0};
  const Syntax *blended = NULL;
  uint32_t pairs = 0;
  for (const Syntax *member = members; member; member = member->next) {
    const Syntax *location = wgsl_attribute(member, AT_LOCATION);
    if (!location) continue;
    claim_location(s, &seen, member, location);
    if (!wgsl_attribute(member, AT_BLEND_SRC)) continue;
    if (!blended) blended = member;
    pairs += !location->number && member->type == blended->type;
  }
  demand(s, !blended || (pairs == 2 && seen.count == 2), blended,
         "just one partner, of its type and at @location(0)");
}

// The inputs or the outputs of an entry point.
typedef struct Interface {
  uint32_t use;  // one bit of BuiltinRule.uses
  Table seen;
} Interface;

static uint64_t builtin_key(BuiltinValue builtin) { return wgsl_pair(2, builtin); }

static void check_datum(Shader *s, Interface *io, const Syntax *node) {
  const Syntax *builtin = wgsl_attribute(node, AT_BUILTIN);
  const Syntax *location = wgsl_attribute(node, AT_LOCATION);
  const Syntax *interpolate = wgsl_attribute(node, AT_INTERPOLATE);
  demand(s, !builtin != !location, node, "either @builtin or @location");
  bool suits = builtin                              ? builtin_rules[builtin->number].uses & io->use
               : wgsl_attribute(node, AT_BLEND_SRC) ? io->use == OUT_OF_FRAGMENT
                                                    : !(io->use & (FOR_COMPUTE | OUT_OF_COMPUTE));
  demand(s, suits, builtin ? builtin : location, "another stage or direction");
  if (builtin) {
    wgsl_claim(s, &io->seen, builtin_key(builtin->number), builtin);
    return;
  }
  claim_location(s, &io->seen, node, location);
  demand(s,
         !wgsl_is_integer(node->type->scalar) || !(io->use & (OUT_OF_VERTEX | FOR_FRAGMENT)) ||
             (interpolate && interpolate->number == INTERPOLATE_FLAT),
         node, "@interpolate(flat)");
}

static void check_interface(Shader *s, Syntax *list, uint32_t use, const Syntax *function) {
  Interface io = {.use = use};
  EACH_SYNTAX (node, list) {
    if (node->type->kind != DATA_STRUCT) {
      check_datum(s, &io, node);
      continue;
    }
    EACH_SYNTAX (member, node->type->origin->first) check_datum(s, &io, member);
  }
  demand(s, use != OUT_OF_VERTEX || table_get(&io.seen, builtin_key(IO_POSITION)), function,
         "a result with @builtin(position)");
}

static void check_workgroup_size(Shader *s, const Syntax *function) {
  const Syntax *size = wgsl_attribute(function, AT_WORKGROUP_SIZE);
  demand(s, size, function, "@workgroup_size");
  DataType type = wgsl_scalar(s, DATA_I32);
  EACH_SYNTAX (extent, size->first) {
    wgsl_check_count(s, extent, PHASE_OVERRIDE, 1);
    if (extent->type->kind == DATA_U32) type = extent->type;
  }
  EACH_SYNTAX (extent, size->first) wgsl_convert(s, extent, type);
}

// Immediate data has no group and binding, and a key of its own.
static void check_bindings(Shader *s, Syntax *function) {
  Table seen = {0};
  s->reached.count = 0;
  wgsl_reach(s, function, &s->reached);
  for (uint32_t i = 0; i < s->reached.count; i++) {
    const Syntax *node = s->reached.at[i];
    if (node->ends != ENDS_NEXT || !node->view || node->view->space < IN_UNIFORM) continue;
    uint64_t key = 0;
    EACH_SYNTAX (part, node->attributes)
      key += (part->number + 1ULL) << 32 * (part->op == AT_GROUP);
    wgsl_claim(s, &seen, key, node);
  }
}

void wgsl_check_entry(Shader *s, Syntax *function) {
  uint32_t stage = function->op - AT_VERTEX;
  if (function->op == AT_COMPUTE) check_workgroup_size(s, function);
  check_interface(s, function->first, 1U << stage, function);
  check_interface(s, function->second, 1U << (stage + STAGE_COUNT), function);
  const Syntax *barred = function->global->barred[stage];
  if (barred) {
    wgsl_fail(s, barred, "KERNEL/STAGE", "the %s shader '%s' cannot use '%s'",
              wgsl_word_at(s, WGSL_ATTRIBUTES(AS_WORD), function->op), function->word->text,
              barred->word->text);
  }
  check_bindings(s, function);
}
