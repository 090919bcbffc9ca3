// instructions.c: the LLVM instructions of each core op.
//
// The core has no undefined behaviour, and bounds checks rely on that. So nothing here may give
// poison: no `nnan`, no unmasked shift, and no conversion that is out of range.
#include <string.h>

#include "base/bits.h"
#include "ir/linear.h"
#include "llvm/emitter.h"
#include "math/formulas.h"

#define BINARY "$r = $q $s $0, $1\n"
#define CAST "$r = $q $s $0 to $t\n"
#define CALL1 "$r = call $t @llvm.$q.$m($s $0)\n"
#define CALL2 "$r = call $t @llvm.$q.$m($s $0, $s $1)\n"
#define CALL3 "$r = call $t @llvm.$q.$m($s $0, $s $1, $s $2)\n"
#define COUNT_ZEROS "$r = call $t @llvm.$q.$m($s $0, i1 false)\n"
#define SHIFT "%a# = and $t $1, $B\n$r = $q $t $0, %a#\n"
#define VOTE "$r = call i1 @llvm.vector.reduce.$q.$m($s $0)\n"
#define CHOOSE "$r = select $s $0, $t $1, $t $2\n"

// Dividing by 1 instead gives what the core asks for.
#define DIVIDE_UNSIGNED "%a# = call $t @llvm.umax.$m($t $1, $t $+)\n$r = $q $t $0, %a#\n"
#define DIVIDE_SIGNED                      \
  "%a# = icmp eq $t $0, $K\n"              \
  "%b# = icmp eq $t $1, $-\n"              \
  "%c# = and $c %a#, %b#\n"                \
  "%d# = icmp eq $t $1, zeroinitializer\n" \
  "%e# = or $c %c#, %d#\n"                 \
  "%f# = select $c %e#, $t $+, $t $1\n"    \
  "$r = $q $t $0, %f#\n"

// LLVM's own leave open which of two zeros they give.
#define PICK_NUMBER                     \
  "%a# = fcmp $q $t $1, $0\n"           \
  "%b# = select $c %a#, $t $1, $t $0\n" \
  "%c# = fcmp uno $t $0, $0\n"          \
  "$r = select $c %c#, $t $1, $t %b#\n"

// LLVM's saturating conversions take a vector apart.
#define TO_SIGNED                         \
  "%a# = sitofp $t $K to $s\n"            \
  "%b# = fcmp ogt $s $0, %a#\n"           \
  "%c# = fptosi $s $0 to $t\n"            \
  "%d# = select $c %b#, $t %c#, $t $K\n"  \
  "%e# = fneg $s %a#\n"                   \
  "%f# = fcmp oge $s $0, %e#\n"           \
  "%g# = xor $t $K, $-\n"                 \
  "%h# = select $c %f#, $t %g#, $t %d#\n" \
  "%i# = fcmp ord $s $0, $0\n"            \
  "$r = select $c %i#, $t %h#, $t zeroinitializer\n"
#define TO_UNSIGNED                                   \
  "%a# = uitofp $t $K to $s\n"                        \
  "%b# = fcmp ogt $s $0, zeroinitializer\n"           \
  "%c# = fptoui $s $0 to $t\n"                        \
  "%d# = select $c %b#, $t %c#, $t zeroinitializer\n" \
  "%e# = fadd $s %a#, %a#\n"                          \
  "%f# = fcmp oge $s $0, %e#\n"                       \
  "$r = select $c %f#, $t $-, $t %d#\n"

// clang-format off
static const LlvmSpelling SPELLINGS[OP_CORE_END] = {
    [OP_ADDI]       = {BINARY, "add"},            [OP_SUBI]     = {BINARY, "sub"},
    [OP_MULI]       = {BINARY, "mul"},            [OP_SHLI]     = {SHIFT, "shl"},
    [OP_SHRSI]      = {SHIFT, "ashr"},            [OP_SHRUI]    = {SHIFT, "lshr"},
    [OP_DIVSI]      = {DIVIDE_SIGNED, "sdiv"},    [OP_DIVUI]    = {DIVIDE_UNSIGNED, "udiv"},
    [OP_REMSI]      = {DIVIDE_SIGNED, "srem"},    [OP_REMUI]    = {DIVIDE_UNSIGNED, "urem"},
    [OP_MINSI]      = {CALL2, "smin"},            [OP_MAXSI]    = {CALL2, "smax"},
    [OP_MINUI]      = {CALL2, "umin"},            [OP_MAXUI]    = {CALL2, "umax"},
    [OP_ANDI]       = {BINARY, "and"},            [OP_ORI]      = {BINARY, "or"},
    [OP_XORI]       = {BINARY, "xor"},            [OP_CTPOPI]   = {CALL1, "ctpop"},
    [OP_CTLZI]      = {COUNT_ZEROS, "ctlz"},      [OP_CTTZI]    = {COUNT_ZEROS, "cttz"},
    [OP_ADDF]       = {BINARY, "fadd"},           [OP_SUBF]     = {BINARY, "fsub"},
    [OP_MULF]       = {BINARY, "fmul"},           [OP_DIVF]     = {BINARY, "fdiv"},
    [OP_FMAF]       = {CALL3, "fma"},             [OP_COPYSIGNF] = {CALL2, "copysign"},
    [OP_MINNUMF]    = {PICK_NUMBER, "olt"},       [OP_MAXNUMF]  = {PICK_NUMBER, "ogt"},
    [OP_MINIMUMF]   = {CALL2, "minimum"},         [OP_MAXIMUMF] = {CALL2, "maximum"},
    [OP_NEGF]       = {"$r = fneg $t $0\n", ""},  [OP_ABSF]     = {CALL1, "fabs"},
    [OP_SQRTF]      = {CALL1, "sqrt"},            [OP_CEILF]    = {CALL1, "ceil"},
    [OP_FLOORF]     = {CALL1, "floor"},           [OP_TRUNCF]   = {CALL1, "trunc"},
    [OP_ROUNDEVENF] = {CALL1, "rint"},            [OP_BITCAST]  = {CAST, "bitcast"},
    [OP_EXTSI]      = {CAST, "sext"},             [OP_EXTUI]    = {CAST, "zext"},
    [OP_TRUNCI]     = {CAST, "trunc"},            [OP_EXTF]     = {CAST, "fpext"},
    [OP_FPTRUNC]    = {CAST, "fptrunc"},          [OP_SITOFP]   = {CAST, "sitofp"},
    [OP_UITOFP]     = {CAST, "uitofp"},           [OP_FPTOSI]   = {TO_SIGNED, ""},
    [OP_FPTOUI]     = {TO_UNSIGNED, ""},          [OP_SELECT]   = {CHOOSE, ""},
    [OP_VECTOR_SELECT] = {CHOOSE, ""},            [OP_ANY_LANE] = {VOTE, "or"},
    [OP_ALL_LANES]  = {VOTE, "and"},              [OP_FENCE]    = {"fence seq_cst\n", ""},
    [OP_MULHUI]         = {"%a# = zext i32 $0 to i64\n%b# = zext i32 $1 to i64\n%c# = mul i64 %a#, %b#\n"
                           "%d# = lshr i64 %c#, 32\n$r = trunc i64 %d# to i32\n", ""},
    [OP_CMPI]           = {"$r = icmp $k $s $0, $1\n", "predicate"},
    [OP_CMPF]           = {"$r = fcmp $k $s $0, $1\n", "float_predicate"},
    [OP_LANE]           = {"$r = extractelement $s $0, i32 $d\n", ""},
    [OP_BUFFER_LENGTH]  = {"$r = add i32 $0.length, 0\n", ""},
    // These write `%x#_2` and `%x#_3` at the address `%p#`, and read `%r#`.
    [OP_LOAD]           = {"%r# = load $q$w, $s %p#, align $d\n", ""},
    [OP_STORE]          = {"store $q$w %x#_2, $s %p#, align $d\n", ""},
    [OP_ATOMIC_LOAD]    = {"%r# = load atomic $w, $s %p# $o, align $d\n", ""},
    [OP_ATOMIC_STORE]   = {"store atomic $w %x#_2, $s %p# $o, align $d\n", ""},
    [OP_ATOMIC_RMW]     = {"%r# = atomicrmw $q $s %p#, $w %x#_2 $o, align $d\n", ""},
    [OP_ATOMIC_CMPXCHG] = {"%c# = cmpxchg $s %p#, $w %x#_2, $w %x#_3 $o $o, align $d\n"
                           "%r# = extractvalue { $w, i1 } %c#, 0\n", ""},
    [COMBINE_EXCHANGE]  = {NULL, "xchg"},
};
// clang-format on

// ---- Memory ----

static void put_inside(LlvmEmitter *e, uint32_t bytes) {
  const Inst *inst = e->inst;
  // The sum is below 2^31, so the variable part cannot have wrapped as it is read here. Apart, the
  // displacement fits into a machine's addressing modes.
  int64_t displacement = 0;
  Value offset = split_displacement(e->def, inst->operands[1], &displacement);
  llvm_put_with(e, "%o# = $q i32 $v to i64\n", displacement > 0 ? "sext" : "zext", offset);
  llvm_put_with(e,
                "%b# = getelementptr i8, $s $0, i64 %o#\n"
                "%p# = getelementptr i8, $s %b#, i32 $d\n",
                NULL, (uint32_t)displacement);
  // The alignment is what is left of `bytes`.
  uint32_t zeros = e->hooks->needs_alignment ? facts_of(e->def, inst->operands[1]).zeros : 0;
  while (!op_has(inst->op, ATOMIC) && trailing_zeros(bytes) > zeros) bytes /= 2;
  // The words of atomics are those of the intrinsics, but for the signed ones.
  const char *word = SPELLINGS[inst->kind].word;
  word += inst->kind == OP_MINSI || inst->kind == OP_MAXSI;
  if (!op_has(inst->op, ATOMIC)) word = inst->flags & FLAG_VOLATILE ? "volatile " : "";
  llvm_put_with(e, SPELLINGS[inst->op].form, word, bytes);
}

static void put_access(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  uint32_t bytes = access_bytes(e->def, inst);
  const char *cast = inst->immediate ? "trunc" : "bitcast";
  for (uint32_t i = 2; i < inst->operand_count; i++) {
    llvm_put_with(e, "%x#_$d", NULL, i);
    llvm_put_with(e, " = $q $y $v to $w\n", cast, inst->operands[i]);
  }
  if (inst->flags & FLAG_IN_BOUNDS) {
    put_inside(e, bytes);
  } else if (inst->op == OP_LOAD) {
    llvm_put_with(
        e,
        "call void @loom_rt_read(ptr %window, ptr $0, i32 $0.length, i32 $1, i32 $d) cold\n"
        "%r# = load $w, ptr %window, align 1\n",
        NULL, bytes);
  } else {
    llvm_put_with(e,
                  "store $w %x#_2, ptr %window, align 1\n"
                  "call void @loom_rt_write(ptr %window, ptr $0, i32 $0.length, i32 $1, i32 $d",
                  NULL, bytes);
    llvm_put_with(e, ", i32 $d) cold\n", NULL, bytes / llvm_lanes(e, inst->operands[2]));
  }
  if (!inst->result_count) return;
  if (inst->immediate) cast = inst->flags & FLAG_SIGNED ? "sext" : "zext";
  // Memory that was never written must still give one value to all its users.
  llvm_put_with(e, "%f# = freeze $w %r#\n$r = $q $w %f# to $t\n", cast, 0);
}

// ---- Any instruction ----

// LLVM finds a splat among these by itself.
static void put_elements(LlvmEmitter *e) {
  for (uint32_t i = 0; i < llvm_lanes(e, e->inst->results[0]); i++) {
    uint32_t earlier = e->serial++;
    llvm_put_with(e, i ? "%e# = insertelement $t %e$d" : "%e# = insertelement $t poison", NULL,
                  earlier);
    llvm_put_with(e, ", $y $v", NULL, e->inst->operands[i % e->inst->operand_count]);
    llvm_put_with(e, ", i32 $d\n", NULL, i);
  }
  llvm_put(e, "$r = bitcast $t %e# to $t\n");
}

// The name is the linker's, so it stays as it is.
static void put_call(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  const char *symbol = attr_text(inst->attrs, "symbol");
  if (!llvm_is_identifier(symbol) || strncmp(symbol, "loom_", 5) == 0) {
    report_error(&e->module->log, inst->span, "UNSUPPORTED/IMPORT",
                 "'%.60s' must be a C identifier that does not start with loom_", symbol);
    return;
  }
  llvm_put_with(e, inst->result_count ? "$r = call $t @$q(" : "call void @$q(", symbol, 0);
  for (uint32_t i = 0; i < inst->operand_count; i++)
    llvm_put_with(e, "$q$y $v", i ? ", " : "", inst->operands[i]);
  llvm_put(e, ")\n");
}

// With this promise LLVM can keep a loop's addresses in 64 bits.
static bool cannot_wrap(const Def *def, const Inst *inst) {
  if (type_element(def->module, type_of(def, inst->results[0])) != TYPE_I32) return false;
  Facts x = facts_of(def, inst->operands[0]);
  Facts y = facts_of(def, inst->operands[1]);
  if (inst->op == OP_ADDI) return x.min + y.min >= INT32_MIN && x.max + y.max <= INT32_MAX;
  return most(-x.min, x.max) * most(-y.min, y.max) <= INT32_MAX;
}

// With its flags.
static const char *word_of(const Def *def, const Inst *inst) {
  Op op = inst->op;
  const char *flags = "";
  if (op == OP_FMAF && inst->flags & UNFUSED_FLAGS) return "fmuladd";
  if ((op == OP_ADDI || op == OP_MULI) && cannot_wrap(def, inst)) flags = " nsw";
  if (op >= OP_ADDF && op <= OP_DIVF && inst->flags & FLAG_CONTRACT) flags = " contract";
  return suffixed_name(def->module, SPELLINGS[op].word, flags);
}

void llvm_put_inst(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  if (op_has(inst->op, READS | WRITES)) {
    put_access(e);
  } else if (inst->op == OP_FROM_ELEMENTS || inst->op == OP_SPLAT) {
    put_elements(e);
  } else if (inst->op == OP_CALL) {
    put_call(e);
  } else if (SPELLINGS[inst->op].form) {
    llvm_put_with(e, SPELLINGS[inst->op].form, word_of(e->def, inst), (uint32_t)inst->immediate);
  } else {
    report_error(&e->module->log, inst->span, "TARGET/NOT_LOWERED", "%s is not lowered",
                 op_spelling(inst->op));
  }
}
