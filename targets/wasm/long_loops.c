// long_loops.c: cuts innermost loops that might run for long into stretches. The emitter polls the
// stop flag only in loops around other loops, where it costs next to nothing.
#include "ir/rewrite.h"
#include "wasm/wasm.h"

enum { STRETCH_TRIPS = 1 << 12, MAX_UNCUT_TRIPS = 1 << 20 };

static bool is_long(const Def *def, const Inst *inst) {
  return inst->op == OP_FOR && facts_of(def, inst->operands[2]).min > 0 &&
         most_trips(def, inst->operands) > MAX_UNCUT_TRIPS && loop_height(inst) == 1;
}

static bool visit(Rewriter *r, const Inst *loop) {
  if (!is_long(r->from, loop)) return false;
  Builder *b = &r->b;
  Values operands = rewrite_operands(r, loop);
  Value upper = operands.at[1];
  Value step = operands.at[2];
  // A step too large to multiply makes few trips, and all ones then covers them in one stretch.
  Value fits = build_cmpi_with(b, CMP_SLE, step, INT32_MAX / STRETCH_TRIPS);
  Value stretch =
      build_select(b, fits, build_with(b, OP_MULI, step, STRETCH_TRIPS), build_i32(b, -1));

  Values params = build_for(b, operands.at[0], upper, stretch, values_after(operands, 3));
  rewrite_limit_writes(r, loop);
  Value first = params.at[0];
  Value length = build_binary(b, OP_MINUI, build_binary(b, OP_SUBI, upper, first), stretch);
  // The minimum changes nothing, but proves the counter's range.
  Value end = build_binary(b, OP_MINSI, build_binary(b, OP_ADDI, first, length), upper);
  Values inner = values_join(&b->scratch, VALUES(first, end, step), values_after(params, 1));
  rewrite_results(r, loop, build_end(b, rewrite_for(r, loop, inner)));
  return true;
}

Def *cut_long_loops(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_op(def->root, OP_FOR)) return NULL;
  return rewrite_with(def, NULL, visit);
}
