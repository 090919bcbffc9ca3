// wide.c: keeps each i64 as two i32, the low word first wherever values form a list.
#include "gpu/wide.h"

#include "gpu/gpu.h"
#include "ir/rewrite.h"

typedef struct Splitter {
  Rewriter r;   // its map has the low words
  Value *high;  // by value of the old def
} Splitter;

static bool is_wide(const Splitter *s, Value old) { return type_of(s->r.from, old) == TYPE_I64; }

static bool any_wide(const Splitter *s, Values old) {
  for (uint32_t i = 0; i < old.count; i++) {
    if (is_wide(s, old.at[i])) return true;
  }
  return false;
}

static Name high_name(const Splitter *s, Value old) {
  return suffixed_name(s->r.b.module, value_name(s->r.from, old), "_high");
}

static Values words_of(Splitter *s, Values old) {
  Value *words = arena_array(&s->r.b.scratch, Value, 2 * (size_t)old.count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < old.count; i++) {
    words[count++] = s->r.map[old.at[i]];
    if (is_wide(s, old.at[i])) words[count++] = s->high[old.at[i]];
  }
  return (Values){words, count};
}

// Where the range shows that one word holds the value, the work on the other becomes dead.
static void bind_words(Splitter *s, Values old, Values words) {
  Builder *b = &s->r.b;
  for (uint32_t i = 0, at = 0; at < words.count; i++) {
    Value low = words.at[at++];
    rewrite_bind_one(&s->r, old.at[i], low);
    if (at == words.count || !is_wide(s, old.at[i])) continue;
    Value high = words.at[at++];
    Facts facts = facts_of(s->r.from, old.at[i]);
    if (facts.min >= 0 && facts.max <= UINT32_MAX) {
      high = build_i32(b, 0);
    } else if (facts.min >= INT32_MIN && facts.max <= INT32_MAX) {
      high = build_with(b, OP_SHRSI, low, 31);
    }
    s->high[old.at[i]] = high;
    builder_name(b, high, high_name(s, old.at[i]));
  }
}

static Values split_construct(Splitter *s, const Inst *inst) {
  Values words = words_of(s, operands_of(inst));
  for (uint32_t i = 0; i < inst->region_count; i++) {
    const Block *block = inst->regions[i];
    bind_words(s, params_of(block), build_region(&s->r.b, inst->op, i, words));
    rewrite_block(&s->r, block, NO_VALUES);
    words = words_of(s, operands_of(block->last));
  }
  return build_end(&s->r.b, words);
}

static bool visit(Rewriter *r, const Inst *inst) {
  Splitter *s = (Splitter *)r;
  if (!any_wide(s, operands_of(inst)) && !any_wide(s, results_of(inst))) return false;
  if (inst->region_count) {
    bind_words(s, results_of(inst), split_construct(s, inst));
    return true;
  }
  Wide result = {0};
  if (inst->op == OP_CONSTANT) {
    result.low = build_i32(&r->b, inst->immediate);
    result.high = build_i32(&r->b, (int64_t)((uint64_t)inst->immediate >> 32));
  } else {
    Wide operands[3] = {0};
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      operands[i] = (Wide){r->map[inst->operands[i]], s->high[inst->operands[i]]};
    }
    result = build_wide_op(&r->b, inst, operands);
  }
  bind_words(s, results_of(inst),
             (Values){(Value[]){result.low, result.high}, result.high ? 2 : 1});
  return true;
}

Def *lower_wide_integers(const Def *def, const Profile *profile) {
  if (gpu_has(profile, FEATURE_INT64) || !has_type(def, TYPE_I64)) return NULL;
  Splitter s = {.r.visit = visit};
  Builder *b = &s.r.b;
  rewrite_start_bare(&s.r, def, def->root->attrs);
  s.high = per_value(&s.r, Value);
  const Block *body = body_of(def);
  for (uint32_t i = 0; i < body->param_count; i++) {
    Value old = body->params[i];
    Type type = is_wide(&s, old) ? TYPE_I32 : type_of(def, old);
    s.r.map[old] = build_param(b, type, value_name(def, old));
    if (is_wide(&s, old)) s.high[old] = build_param(b, type, high_name(&s, old));
  }
  return rewrite_finish(&s.r);
}
