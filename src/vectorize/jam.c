// jam.c: chooses how many vectors of invocations run together, and how many trips of a loop.
#include "base/bits.h"
#include "ir/linear.h"
#include "vectorize/widen.h"

enum {
  // V8 has 15 vector registers on x86, and a loop needs about half for its passing values.
  CARRIED_REGISTERS = 8,
  MAX_VECTORS = 4,
  MAX_JAMMED_SIZE = 700,
  // A body without loops is jammed only to spread the cost of its own loop, or of testing guesses.
  MAX_STRAIGHT_SIZE = 96,
  MAX_TINY_SIZE = 16,
  MAX_ROW_LOOP_SIZE = 48,
  // A masked loop is slower than scalar code when it has fewer ops than this for each gather.
  MIN_OPS_PER_GATHER = 7,
  // More rows at once than a cache has ways would evict one another.
  MAX_ROW_STRANDS = 2,
};

typedef struct Survey {
  const Shapes *shapes;
  uint32_t carried;  // the most vectors that one strand carries round a loop
  bool shares_rows;  // a loop loads a vector that is the same in every row
  bool works_by_lane, takes_rows, guesses;
  uint32_t masked_size, masked_gathers;  // in innermost loops that lanes leave one by one
} Survey;

bool walks_rows(const Shapes *shapes, const Inst *loop, const Inst *load) {
  const Shape *shape = &shapes->of[load->operands[1]];
  Linear offset = linear_of(shapes->def, load->operands[1]);
  return linear_take(&offset, loop->regions[0]->params[0]) == WORD && !load->immediate &&
         access_bytes(shapes->def, load) == WORD && !shape->guess_depth &&
         (shape->varies || shape->steps[1] >= ROW_BYTES);
}

bool takes_rows(const Shapes *shapes, const Inst *loop) {
  int64_t step = 0;
  if (loop->op != OP_FOR || !match_constant(shapes->def, loop->operands[2], &step) || step != 1 ||
      shapes->lanes != ROW_WORDS || loop_height(loop) > 1 || inst_size(loop) > MAX_ROW_LOOP_SIZE) {
    return false;
  }
  uint64_t written = roots_written(shapes->def, loop);
  EACH_INST (inst, loop->regions[0]) {
    if (inst->op == OP_LOAD && inst->flags & FLAG_IN_BOUNDS && walks_rows(shapes, loop, inst) &&
        !(facts_of(shapes->def, inst->operands[0]).roots & written)) {
      return true;
    }
  }
  return false;
}

static uint32_t count_vectors(const Shapes *shapes, Values values) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < values.count; i++) {
    Value value = values.at[i];
    if (shapes->of[value].varies) count += type_bits(type_of(shapes->def, value)) > 32 ? 2 : 1;
  }
  return count;
}

static uint32_t count_gathers(const Shapes *shapes, const Inst *inst) {
  uint32_t count = op_has(inst->op, READS | WRITES) && shapes->of[inst->operands[1]].varies;
  for (uint32_t i = 0; i < inst->region_count; i++) {
    EACH_INST (inner, inst->regions[i]) count += count_gathers(shapes, inner);
  }
  return count;
}

static void survey(Survey *s, const Block *block, bool in_loop) {
  const Shapes *shapes = s->shapes;
  EACH_INST (inst, block) {
    if (op_has(inst->op, LOOPS)) {
      uint32_t carried = count_vectors(shapes, params_of(inst->regions[0]));
      bool is_masked =
          inst->op == OP_WHILE && !is_uniform(shapes, inst->regions[0]->last->operands[0]);
      if (is_masked && loop_height(inst) == 1) {
        s->masked_size += inst_size(inst);
        s->masked_gathers += count_gathers(shapes, inst);
      }
      s->carried = (uint32_t)most(s->carried, most(1, is_masked ? carried + 2 : carried));
    }
    if (inst->op == OP_LOAD && in_loop) {
      const Shape *shape = &shapes->of[inst->results[0]];
      s->shares_rows |= shape->varies && shape->axes == ALONG_X;
    }
    s->takes_rows |= takes_rows(shapes, inst);
    bool is_access = op_has(inst->op, READS | WRITES);
    s->guesses |=
        (is_access || inst->op == OP_IF) && shapes->of[inst->operands[is_access]].guess_depth;
    s->works_by_lane |= op_has(inst->op, ATOMIC);
    for (uint32_t i = 0; i < inst->region_count; i++) {
      survey(s, inst->regions[i], in_loop || op_has(inst->op, LOOPS));
    }
  }
}

Jam choose_jam(const Shapes *shapes, const Inst *invocations) {
  const Def *def = shapes->def;
  Survey s = {.shapes = shapes};
  survey(&s, invocations->regions[0], false);
  Facts columns = facts_of(def, invocations->operands[1]);
  uint32_t size = inst_size(invocations);
  // Any CPU may run the code, and its registers may have only four lanes.
  uint32_t vectors = CARRIED_REGISTERS * ROW_WORDS / (uint32_t)most(shapes->lanes, ROW_WORDS);
  uint32_t strands = s.carried ? (uint32_t)least(vectors / s.carried, MAX_JAMMED_SIZE / size)
                               : (s.guesses ? MAX_JAMMED_SIZE : MAX_STRAIGHT_SIZE) / size;
  if (s.takes_rows) strands = (uint32_t)least(strands, MAX_ROW_STRANDS);
  // Uneven widths need a second loop for what is left, which inner loops, guesses and tiny bodies
  // repay.
  int64_t width = s.carried || s.guesses || size <= MAX_TINY_SIZE
                      ? columns.max
                      : INT64_C(1) << least(columns.zeros, 30);
  Jam jam = {1, 1};
  if (s.masked_gathers * MIN_OPS_PER_GATHER > s.masked_size && s.masked_size * 2 > size)
    return (Jam){0, 1};
  if (s.works_by_lane) return jam;
  while (jam.vectors < MAX_VECTORS && jam.vectors * 2 <= strands &&
         (int64_t)jam.vectors * 2 * shapes->lanes <= width) {
    jam.vectors *= 2;
  }
  uint32_t row_zeros = (uint32_t)least(facts_of(def, invocations->operands[2]).zeros,
                                       facts_of(def, invocations->operands[3]).zeros);
  while (s.shares_rows && jam.vectors * jam.rows * 2 <= strands && row_zeros--) jam.rows *= 2;
  return jam;
}
