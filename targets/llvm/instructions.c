// instructions.c: the LLVM instructions of each core op.
//
// The core has no undefined behaviour, and bounds checks rely on that. So nothing here may give
// poison: no `nnan`, no unmasked shift, and no conversion that is out of range.
#include <string.h>

#include "base/bits.h"
#include "ir/linear.h"
#include "legalize/features.h"
#include "legalize/formulas.h"
#include "llvm/emitter.h"

// A form's first `$q` is the op's word, and its second the flags.
#define BINARY "$r = $q$q $s $0, $1\n"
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

typedef struct Spelling {
  const char *form, *word;
} Spelling;

// clang-format off
static const Spelling SPELLINGS[OP_CORE_END] = {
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
    [OP_BUFFER_LENGTH] = {"$r = add i32 $0.length, 0\n", ""},
};
// clang-format on

static const char INTEGER_TESTS[][4] = {"eq",  "ne",  "slt", "sle", "sgt",
                                        "sge", "ult", "ule", "ugt", "uge"};
static const char FLOAT_TESTS[][4] = {"",    "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                      "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};

static uint32_t lane_count(const LlvmEmitter *e, Value value) {
  return llvm_lanes(e, type_of(e->def, value));
}

// ---- Memory ----

// The sum is below 2^31, so the variable part cannot have wrapped as it is read here. Apart, the
// displacement fits into a machine's addressing modes.
static void put_address(LlvmEmitter *e) {
  int64_t displacement = 0;
  Value offset = split_displacement(e->def, e->inst->operands[1], &displacement);
  llvm_put(e,
           "%o# = $q i32 $v to i64\n"
           "%b# = getelementptr i8, $s $0, i64 %o#\n"
           "%p# = getelementptr i8, $s %b#, i32 $d\n",
           displacement > 0 ? "sext" : "zext", offset, (uint32_t)displacement);
}

static const char *atomic_word(Combiner combiner) {
  if (combiner == COMBINE_EXCHANGE) return "xchg";
  // LLVM's words are those of its intrinsics, but for the signed ones.
  return SPELLINGS[combiner].word + (combiner == OP_MINSI || combiner == OP_MAXSI);
}

// `type` is the type in memory. The values to write are `%x#` and `%y#`; the result is `%r#`.
static void put_transfer(LlvmEmitter *e, const char *type) {
  const Inst *inst = e->inst;
  uint32_t bytes = access_bytes(e->def, inst);
  const char *order = e->hooks->atomic_order;
  if (!(inst->flags & FLAG_IN_BOUNDS)) {
    bool is_load = inst->op == OP_LOAD;
    if (!is_load) llvm_put(e, "store $q %x#, ptr %window, align 1\n", type);
    llvm_put(
        e,
        is_load
            ? "call void @loom_rt_read(ptr %window, ptr $0, i32 $0.length, i32 $1, i32 $d) cold\n"
            : "call void @loom_rt_write(ptr %window, ptr $0, i32 $0.length, i32 $1, i32 $d, i32 "
              "$d) cold\n",
        bytes, is_load ? 0 : bytes / lane_count(e, inst->operands[2]));
    if (is_load) llvm_put(e, "%r# = load $q, ptr %window, align 1\n", type);
    return;
  }
  put_address(e);
  switch (inst->op) {
    case OP_LOAD: llvm_put(e, "%r# = load $q, $s %p#", type); break;
    case OP_STORE: llvm_put(e, "store $q %x#, $s %p#", type); break;
    case OP_ATOMIC_LOAD: llvm_put(e, "%r# = load atomic $q, $s %p# $q", type, order); break;
    case OP_ATOMIC_STORE: llvm_put(e, "store atomic $q %x#, $s %p# $q", type, order); break;
    case OP_ATOMIC_RMW:
      llvm_put(e, "%r# = atomicrmw $q $s %p#, $q %x# $q", atomic_word(inst->kind), type, order);
      break;
    default: llvm_put(e, "%c# = cmpxchg $s %p#, $q %x#, $q %y# $q $q", type, type, order, order);
  }
  if (!op_has(inst->op, ATOMIC)) {
    uint32_t proved = 1U << least(facts_of(e->def, inst->operands[1]).zeros, 3);
    bytes = e->hooks->needs_alignment ? (uint32_t)least(bytes, proved) : 1;
  }
  llvm_put(e, ", align $d\n", bytes);
  if (inst->op == OP_ATOMIC_CMPXCHG) llvm_put(e, "%r# = extractvalue { $q, i1 } %c#, 0\n", type);
}

static void put_access(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  Value moved = inst->result_count ? inst->results[0] : inst->operands[2];
  bool is_narrow = inst->immediate != 0;
  const char *stored = is_narrow ? llvm_shaped(e, moved, inst->immediate == 8 ? TYPE_I8 : TYPE_I16)
                                 : llvm_type_of(e, moved);
  for (uint32_t i = 2; i < inst->operand_count; i++) {
    llvm_put(e, "%$q# = $q $u $v to $q\n", i == 2 ? "x" : "y", is_narrow ? "trunc" : "bitcast",
             inst->operands[i], stored);
  }
  put_transfer(e, stored);
  if (!inst->result_count) return;
  // Memory that was never written must still give one value to all its users.
  llvm_put(e, is_narrow ? "%f# = freeze $q %r#\n$r = $q $q %f# to $t\n" : "$r = freeze $q %r#\n",
           stored, inst->flags & FLAG_SIGNED ? "sext" : "zext", stored);
}

// ---- Lanes ----

// LLVM finds a splat among these by itself.
static void put_elements(LlvmEmitter *e) {
  uint32_t count = lane_count(e, e->inst->results[0]);
  llvm_put(e, "%e#_0 = freeze $t poison\n");
  for (uint32_t i = 0; i < count; i++) {
    llvm_put(e, i + 1 < count ? "%e#_$d" : "$r", i + 1);
    llvm_put(e, " = insertelement $t %e#_$d, $s $v, i32 $d\n", i,
             e->inst->operands[i % e->inst->operand_count], i);
  }
}

// ---- Any instruction ----

// The name is the linker's, so it stays as it is.
static void put_call(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  const char *symbol = attr_text(inst->attrs, "symbol");
  if (!llvm_is_identifier(symbol) || strncmp(symbol, "loom_", 5) == 0) {
    report_error(
        &e->module->log, inst->span, "UNSUPPORTED/IMPORT",
        "an import's name must be a C identifier that does not start with loom_, unlike '%.60s'",
        symbol);
    return;
  }
  Text rest = {.arena = e->arena};
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    text_format(&rest, "%s%s %%a%u_%u", i ? ", " : "", llvm_type_of(e, inst->operands[i]),
                e->serial, i);
    llvm_put(e, "%a#_$d = freeze $y $v\n", i, inst->operands[i], inst->operands[i]);
  }
  llvm_put(e, inst->result_count ? "$r = call $t @$q($q)\n" : "call void @$q($q)\n", symbol,
           text_string(&rest));
}

// With this promise LLVM can keep a loop's addresses in 64 bits.
static bool cannot_wrap(const Def *def, const Inst *inst) {
  if (type_element(def->module, type_of(def, inst->results[0])) != TYPE_I32) return false;
  Facts x = facts_of(def, inst->operands[0]);
  Facts y = facts_of(def, inst->operands[1]);
  if (inst->op == OP_ADDI) return x.min + y.min >= INT32_MIN && x.max + y.max <= INT32_MAX;
  return most(-x.min, x.max) * most(-y.min, y.max) <= INT32_MAX;
}

static const char *flags_of(const Def *def, const Inst *inst) {
  if (inst->op == OP_ADDI || inst->op == OP_MULI) return cannot_wrap(def, inst) ? " nsw" : "";
  return inst->flags & FLAG_CONTRACT ? " contract" : "";
}

void llvm_put_inst(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  if (op_has(inst->op, READS | WRITES)) {
    put_access(e);
  } else if (inst->op == OP_CMPI) {
    llvm_put(e, "$r = icmp $q $s $0, $1\n", INTEGER_TESTS[inst->kind]);
  } else if (inst->op == OP_CMPF) {
    llvm_put(e, "$r = fcmp $q $s $0, $1\n", FLOAT_TESTS[inst->kind]);
  } else if (inst->op == OP_LANE) {
    llvm_put(e, "$r = extractelement $s $0, i32 $d\n", (uint32_t)inst->immediate);
  } else if (inst->op == OP_FROM_ELEMENTS || inst->op == OP_SPLAT) {
    put_elements(e);
  } else if (inst->op == OP_CALL) {
    put_call(e);
  } else if (SPELLINGS[inst->op].form) {
    bool may_split = inst->op == OP_FMAF && inst->flags & UNFUSED_FLAGS;
    llvm_put(e, SPELLINGS[inst->op].form, may_split ? "fmuladd" : SPELLINGS[inst->op].word,
             flags_of(e->def, inst));
  } else {
    report_error(&e->module->log, inst->span, "TARGET/NOT_LOWERED",
                 "%s is left, which the passes of an LLVM target replace", op_spelling(inst->op));
  }
}
