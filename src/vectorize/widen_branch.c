// widen_branch.c: an scf.if for vectors of invocations, with masks where the lanes disagree.
#include "vectorize/vectorize.h"
#include "vectorize/widen_control.h"

// A masked arm up to this size runs without first asking whether any lane wants it.
enum { MAX_UNTESTED_SIZE = 24 };
// Of a branch that gets a copy without masks because of a guess.
enum { MAX_COPIED_SIZE = 400 };
// Each branch of a nest that is copied adds one more copy of all that is inside it.
enum { MAX_NESTED_COPIES = 6 };

// Stores to this thread's own memory need no branch.
static bool is_light(const Def *def, const Block *block) {
  uint32_t size = 0;
  EACH_INST (inst, block) {
    size += inst_size(inst);
    bool is_own = inst->op == OP_STORE && !(facts_of(def, inst->operands[0]).roots & ROOTS_GLOBAL);
    if (size > MAX_UNTESTED_SIZE || (!is_own && has_trait(inst, LOOPS | EFFECT))) return false;
  }
  return true;
}

static Values widen_masked_arm(Widener *w, Strands one, const Inst *branch, int arm, Value wanted) {
  Builder *b = &w->r.b;
  Value outer = one.at->mask;
  bool is_tested = !is_light(w->r.from, branch->regions[arm]);
  one.at->mask = active_lanes(w, one.at, wanted);
  if (is_tested) build_if(b, vote(w, OP_ANY_LANE, one.at->mask));
  Values results = widen_region(w, one, branch->regions[arm], results_of(branch));
  one.at->mask = outer;
  return is_tested ? build_else_zeros(b, results) : results;
}

static void widen_masked_if(Widener *w, Strands one, const Inst *branch) {
  Builder *b = &w->r.b;
  Value condition = as_vector(w, one.at, branch->operands[0]);
  Values if_true = widen_masked_arm(w, one, branch, 0, condition);
  Values if_false = widen_masked_arm(w, one, branch, 1, build_not(b, condition));
  for (uint32_t i = 0; i < branch->result_count; i++) {
    one.at->map[branch->results[i]] = build_select(b, condition, if_true.at[i], if_false.at[i]);
  }
}

// Whether all lanes of all strands take the arm.
static Value all_take(Widener *w, Strands strands, Value condition, int arm) {
  Builder *b = &w->r.b;
  bool is_guess = w->shapes.of[condition].guess_depth;
  Value all = build_constant(b, is_guess ? TYPE_I1 : vector_of(w, TYPE_I1), 1);
  for (uint32_t s = 0; s < strands.count; s++) {
    const Strand *strand = &strands.at[s];
    Value truth = is_guess ? strand->guesses[condition].first : as_vector(w, strand, condition);
    all = build_binary(b, OP_ANDI, all, arm ? build_not(b, truth) : truth);
    if (is_guess) all = build_binary(b, OP_ANDI, all, strand->guesses[condition].holds);
  }
  return is_guess ? all : vote(w, OP_ALL_LANES, all);
}

// An arm gets a copy without masks if it has a loop, or touches memory and is probably taken by
// all lanes or none.
static bool deserves_copy(const Widener *w, const Inst *branch, int arm) {
  const Block *block = branch->regions[arm];
  if (block_has_trait(block, LOOPS)) return loop_height(branch) <= MAX_COPIED_HEIGHT;
  return w->shapes.of[branch->operands[0]].guess_depth && block_has_trait(block, READS | WRITES) &&
         inst_size(branch) <= MAX_COPIED_SIZE;
}

static uint32_t block_size(const Block *block) {
  uint32_t size = 0;
  EACH_INST (inst, block) size += inst_size(inst);
  return size;
}

void widen_varying_if(Widener *w, Strands strands, const Inst *branch) {
  Builder *b = &w->r.b;
  Values results = results_of(branch);
  int arm = block_size(branch->regions[1]) > block_size(branch->regions[0]);
  if (!deserves_copy(w, branch, arm)) arm = !arm;
  bool is_copied =
      !strands.at->mask && w->copies < MAX_NESTED_COPIES && deserves_copy(w, branch, arm);
  if (is_copied) {
    build_if(b, all_take(w, strands, branch->operands[0], arm));
    w->copies++;
    build_else(b, widen_region(w, strands, branch->regions[arm], results));
    w->copies--;
  }
  for (uint32_t s = 0; s < strands.count; s++) widen_masked_if(w, one_strand(strands, s), branch);
  if (is_copied)
    receive_handed(w, strands, results, build_end(b, handed_to(w, strands, results, results)));
}

void widen_uniform_if(Widener *w, Strands strands, const Inst *branch) {
  Builder *b = &w->r.b;
  Values results = results_of(branch);
  build_if(b, held(w, strands.at, branch->operands[0]));
  build_else(b, widen_region(w, strands, branch->regions[0], results));
  receive_handed(w, strands, results,
                 build_end(b, widen_region(w, strands, branch->regions[1], results)));
}
