// insert.c: the checks that need only the core: bounds of buffers, division and overflow.
//
// Nothing is optimized, so that the race check sees every access that the source makes.
#include "base/bits.h"
#include "ir/rewrite.h"
#include "sanitize/sanitize.h"

typedef struct Inserter {
  Rewriter r;
  // Whether an index of the coming access is outside its view, so that one fault is one report.
  Value reported;
} Inserter;

static void check_bounds(Inserter *s, const Inst *inst, const Value *operands) {
  Builder *b = &s->r.b;
  const char *name = buffer_label(s->r.from, inst->operands[0]);
  uint32_t bytes = access_bytes(s->r.from, inst);
  Value offset = operands[1];
  Value length = build_length(b, operands[0]);
  Value last = build_with(b, OP_ADDI, offset, bytes - 1);
  Value fits = build_fits(b, offset, bytes, length);
  if (s->reported) fits = build_binary(b, OP_ORI, fits, s->reported);
  Value index = build_with(b, OP_SHRSI, last, trailing_zeros(bytes));
  Value count = build_with(b, OP_SHRUI, length, trailing_zeros(bytes));
  build_check(b, CHECK_ACCESS, fits, VALUES(index, count), name,
              "element {0} is outside '%s', which has room for {1} of %u bytes", name, bytes);
  if (!op_has(inst->op, ATOMIC)) return;
  build_check(b, CHECK_ACCESS, build_is_aligned(b, offset, bytes), VALUES(offset), name,
              "an atomic of %u bytes is misaligned at byte {0} of '%s'", bytes, name);
}

static Value differs_from(Builder *b, Value value, int64_t bits) {
  return build_cmpi(b, CMP_NE, value, build_constant(b, type_of(b->def, value), bits));
}

static void check_division(Builder *b, Op op, Value left, Value right) {
  build_check(b, CHECK_OPERATION, differs_from(b, right, 0), NO_VALUES, NULL, "division by zero");
  if (op != OP_DIVSI) return;
  Value above = differs_from(b, left, INT64_MIN >> (64 - type_bits(type_of(b->def, left))));
  build_check(b, CHECK_OPERATION, build_binary(b, OP_ORI, above, differs_from(b, right, -1)),
              NO_VALUES, NULL, "the lowest integer divided by -1 overflows");
}

// An operation has not wrapped if its inverse gives the left operand back, the right way round.
static void check_overflow(Builder *b, Op op, bool is_signed, Value left, Value right) {
  Type type = type_of(b->def, left);
  Value result = build_binary(b, op, left, right);
  Value holds;
  if (op == OP_SHLI) {
    holds = build_cmpi(b, CMP_EQ, build_binary(b, is_signed ? OP_SHRSI : OP_SHRUI, result, right),
                       left);
  } else if (op == OP_MULI) {
    // Division gives MIN for MIN / -1, so each operand is tried as the divisor.
    holds = build_bool(b, true);
    for (int turn = 0; turn <= is_signed; turn++) {
      Value divisor = turn ? left : right;
      Value back = build_binary(b, is_signed ? OP_DIVSI : OP_DIVUI, result, divisor);
      Value undone = build_cmpi(b, CMP_EQ, back, turn ? right : left);
      undone = build_binary(b, OP_ORI, undone, build_not(b, differs_from(b, divisor, 0)));
      holds = build_binary(b, OP_ANDI, holds, undone);
    }
  } else {
    Value before = op == OP_ADDI ? left : result;
    Value after = op == OP_ADDI ? result : left;
    holds = build_cmpi(b, is_signed ? CMP_SGE : CMP_UGE, after, before);
    if (is_signed)
      holds = build_binary(b, OP_XORI, holds, build_cmpi(b, CMP_SLT, right, build_zero(b, type)));
  }
  build_check(b, CHECK_OPERATION, holds, NO_VALUES, NULL, "the result overflows %s %u bits",
              is_signed ? "signed" : "unsigned", type_bits(type));
}

static void check_arithmetic(Builder *b, const Inst *inst, const Value *in) {
  if (inst->op >= OP_DIVSI && inst->op <= OP_REMUI) check_division(b, inst->op, in[0], in[1]);
  if (inst->op < OP_ADDI || inst->op > OP_SHLI) return;
  if (inst->flags & FLAG_NSW) check_overflow(b, inst->op, true, in[0], in[1]);
  if (inst->flags & FLAG_NUW) check_overflow(b, inst->op, false, in[0], in[1]);
}

static bool visit(Rewriter *r, const Inst *inst) {
  Inserter *s = (Inserter *)r;
  Builder *b = &r->b;
  uint32_t checks = r->profile->checks;
  if (inst->region_count) {
    s->reported = 0;
    return false;
  }
  Values in = rewrite_values(r, operands_of(inst));
  Inst like = *inst;
  if (checks & CHECK_OPERATION) check_arithmetic(b, inst, in.at);
  if (inst->op == OP_CHECK && inst->kind == CHECK_ACCESS) {
    Value failed = build_not(b, in.at[0]);
    s->reported = s->reported ? build_binary(b, OP_ORI, s->reported, failed) : failed;
  } else if (op_has(inst->op, READS | WRITES)) {
    if (checks & CHECK_ACCESS) check_bounds(s, inst, in.at);
    if (checks & CHECK_RACE) like.attrs = describe_site(b->module, inst->span);
    s->reported = 0;
  }
  rewrite_as(r, inst, &like, in);
  if (!inst->next->next) s->reported = 0;
  return true;
}

static bool can_make(const Def *def, const Profile *profile, uint32_t checks) {
  uint32_t missing = checks & ~profile->can_check;
  if (missing) {
    report_error(&def->module->log, def->root->span, "TARGET/SANITIZER",
                 "%s:%s cannot make %s checks; vm:core makes them all", profile->family,
                 profile->name, missing == CHECK_RACE ? "race" : "sanitizer");
  }
  return !missing;
}

void refuse_late_checks(const Def *def) {
  report_error(&def->module->log, def->root->span, "TARGET/SANITIZER",
               "@%s is already lowered without these checks; add them to its source", def->name);
}

Def *insert_checks(const Def *def, const Profile *profile) {
  const Attr *attrs = def->root->attrs;
  // Low IR that was printed with its checks keeps those.
  uint32_t present = (uint32_t)attr_int(attrs, "sanitizers", 0);
  uint32_t written = has_op(def->root, OP_CHECK) ? CHECK_VALUE : 0;
  if (!can_make(def, profile, profile->checks | present | written)) return NULL;
  if (present && profile->checks & ~present) refuse_late_checks(def);
  if (present || !profile->checks) return NULL;
  Attr *own = attr_new_int(def->module, "sanitizers", profile->checks);
  own->next = attr_new_int(def->module, "reporting", profile->reporting);
  own->next->next = (Attr *)attrs;
  Inserter s = {.r = {.visit = visit, .profile = profile}};
  rewrite_start(&s.r, def);
  s.r.b.optimize = false;
  s.r.b.def->root->attrs = own;
  return rewrite_finish(&s.r);
}
