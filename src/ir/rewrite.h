// rewrite.h: the shape of a pass. It copies a core def through an optimizing builder, and
// `visit` replaces what the pass cares about.
#ifndef LOOMC_IR_REWRITE_H
#define LOOMC_IR_REWRITE_H

#include "ir/build.h"

// A pass makes this the first member of its own state.
typedef struct Rewriter {
  Builder b;
  const Def *from;
  const struct Profile *profile;  // for a `visit` that asks it
  Value *map;                     // by value of `from`: what it became
  // True if it built the replacement and mapped the results. Never sees a terminator. May be NULL.
  bool (*visit)(struct Rewriter *r, const Inst *inst);
  // For parameters of the def, and results of copied ops without regions. May be NULL.
  Type (*retype)(struct Rewriter *r, Type type);
  // Set it if `visit` may write memory in a loop whose original had no write to that buffer, no
  // atomic and nothing convergent.
  bool adds_writes;
} Rewriter;

// Starts the new def and maps its parameters. The caller has zeroed `r` and set its hooks.
void rewrite_start(Rewriter *r, const Def *from);
// The same with these attributes, for a pass that makes the parameters itself.
void rewrite_start_bare(Rewriter *r, const Def *from, const Attr *attrs);
// Rewrites the body and finishes the def.
Def *rewrite_finish(Rewriter *r);

// Both steps at once.
Def *rewrite_whole(Rewriter *r, const Def *from);
// A zeroed array with an item for each value of `from`, which lasts until the def is finished.
void *rewrite_side_array(Rewriter *r, size_t size);
#define per_value(r, T) ((T *)rewrite_side_array(r, sizeof(T)))

// As rewrite_whole, for a pass with no state of its own.
Def *rewrite_with(const Def *from, const struct Profile *profile,
                  bool (*visit)(Rewriter *r, const Inst *inst));

// Builds what stands for `inst`, given its new operands, and gives the result. 0 in place of a
// result leaves `inst` as it is.
typedef Value Replacer(Rewriter *r, const Inst *inst, Values operands);
// A whole pass, which replaces the ops that pass a test. NULL if there are none.
Def *replace_ops(const Def *from, const struct Profile *profile, InstTest *test, Replacer *replace);

const Value *rewrite_block_from(Rewriter *r, const Block *block, const Value *arguments,
                                uint32_t count);
// Rewrites a block, whose parameters become `arguments`, and gives its terminator's operands.
// A block may be rewritten many times.
static inline Values rewrite_block(Rewriter *r, const Block *block, Values arguments) {
  return (Values){rewrite_block_from(r, block, arguments.at, arguments.count),
                  block->last->operand_count};
}
// The same for a loop's region and its new parameters, which inherit what held of the old ones.
Values rewrite_loop_region(Rewriter *r, const Block *block, Values params);
// One trip of an scf.for, which gives what it yields.
Values rewrite_trip(Rewriter *r, const Inst *loop, Value counter, Values carried);
// Offers `inst` to `visit`, and otherwise copies it.
void rewrite_inst(Rewriter *r, const Inst *inst);
// Copies `inst`, rewriting its regions.
void rewrite_copy(Rewriter *r, const Inst *inst);
// Replaces `inst`, which has no regions, by one `like` another with these new operands.
void rewrite_as(Rewriter *r, const Inst *inst, const Inst *like, Values operands);
// Copies an scf.for with these new operands, and gives its results.
Values rewrite_for(Rewriter *r, const Inst *loop, Values operands);

Value *rewrite_array(Rewriter *r, const Value *old, uint32_t count);
static inline Values rewrite_values(Rewriter *r, Values old) {
  return (Values){rewrite_array(r, old.at, old.count), old.count};
}
Value *rewrite_operand_array(Rewriter *r, const Inst *inst);
static inline Values rewrite_operands(Rewriter *r, const Inst *inst) {
  return (Values){rewrite_operand_array(r, inst), inst->operand_count};
}

// These map old values, whose replacements also get their names.
void rewrite_bind(Rewriter *r, Values old, Values replacements);
void rewrite_bind_one(Rewriter *r, Value old, Value replacement);
void rewrite_results(Rewriter *r, const Inst *inst, Values replacements);
// Does nothing if `inst` has no result.
void rewrite_result(Rewriter *r, const Inst *inst, Value replacement);

// Tells the builder that the loop just opened, a copy of `loop`, writes only what that did.
void rewrite_limit_writes(Rewriter *r, const Inst *loop);

#endif
