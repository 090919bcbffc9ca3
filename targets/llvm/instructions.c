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

// Where a form has `$q`, the op's word goes. A float's word is followed by its flags.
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
    [OP_SPLAT] = {"%a# = insertelement $t poison, $s $0, i32 0\n"
                  "$r = shufflevector $t %a#, $t poison, <$qi32> zeroinitializer\n", ""},
};
// clang-format on

static const char INTEGER_TESTS[][4] = {"eq",  "ne",  "slt", "sle", "sgt",
                                        "sge", "ult", "ule", "ugt", "uge"};
static const char FLOAT_TESTS[][4] = {"",    "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                      "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};

static const char *format(LlvmEmitter *e, const char *form, const char *word, uint32_t number) {
  Text text = {.arena = e->arena};
  text_format(&text, form, word, number);
  return text_string(&text);
}

static uint32_t lane_count(const LlvmEmitter *e, Value value) {
  return llvm_lanes(e, type_of(e->def, value));
}

// Integers of this width, in the shape of `value`.
static const char *integers_like(LlvmEmitter *e, Value value, uint32_t bits) {
  Text text = {.arena = e->arena};
  if (lane_count(e, value)) text_format(&text, "<%u x ", lane_count(e, value));
  text_format(&text, lane_count(e, value) ? "i%u>" : "i%u", bits);
  return text_string(&text);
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
    uint32_t lanes = (uint32_t)most(1, lane_count(e, inst->operands[inst->operand_count - 1]));
    llvm_put(
        e,
        inst->op == OP_LOAD
            ? "call void @loom_rt_read(ptr %window, ptr $0, i32 $0.length, i32 $1, i32 $d) cold\n"
              "%r# = load $q, ptr %window, align 1\n"
            : "call void @loom_rt_write(ptr %window, ptr $0, i32 $0.length, i32 $1, i32 $d, "
              "i32 $q) cold\n",
        bytes, inst->op == OP_LOAD ? type : format(e, "%s%u", "", bytes / lanes));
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
  const char *stored =
      is_narrow ? integers_like(e, moved, (uint32_t)inst->immediate) : llvm_type_of(e, moved);
  for (uint32_t i = 2; i < inst->operand_count; i++) {
    llvm_put(e, "%$q# = $q $u $v to $q\n", i == 2 ? "x" : "y", is_narrow ? "trunc" : "bitcast",
             inst->operands[i], stored);
  }
  if (inst->op == OP_STORE && !(inst->flags & FLAG_IN_BOUNDS)) {
    llvm_put(e, "store $q %x#, ptr %window, align 1\n", stored);
  }
  put_transfer(e, stored);
  if (!inst->result_count) return;
  // Memory that was never written must still give one value to all its users.
  llvm_put(e, is_narrow ? "%f# = freeze $q %r#\n$r = $q $q %f# to $t\n" : "$r = freeze $q %r#\n",
           stored, inst->flags & FLAG_SIGNED ? "sext" : "zext", stored);
}

// ---- Lanes ----

static void put_elements(LlvmEmitter *e) {
  uint32_t count = e->inst->operand_count;
  llvm_put(e, "%e#_0 = freeze $t poison\n");
  for (uint32_t i = 0; i < count; i++) {
    llvm_put(e, i + 1 < count ? "%e#_$d" : "$r", i + 1);
    llvm_put(e, " = insertelement $t %e#_$d, $s $v, i32 $d\n", i, e->inst->operands[i], i);
  }
}

static void put_shuffle(LlvmEmitter *e) {
  uint32_t lanes = lane_count(e, e->inst->results[0]);
  llvm_put(e, "$r = shufflevector $s $0, $s $1, <$d x i32> <", lanes);
  for (uint32_t i = 0; i < lanes; i++) {
    llvm_put(e, i + 1 < lanes ? "i32 $d, " : "i32 $d>\n",
             (uint32_t)((uint64_t)e->inst->immediate >> (8 * i) & 0xFF));
  }
}

static void put_high_product(LlvmEmitter *e) {
  const char *wide = integers_like(e, e->inst->results[0], 64);
  llvm_put(e,
           "%a# = zext $t $0 to $q\n%b# = zext $t $1 to $q\n%c# = mul $q %a#, %b#\n"
           "%d# = zext $t $B to $q\n%e# = lshr $q %c#, %d#\n%f# = zext $t $+ to $q\n"
           "%g# = lshr $q %e#, %f#\n$r = trunc $q %g# to $t\n",
           wide, wide, wide, wide, wide, wide, wide, wide);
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

// A shift or a division whose second operand is proved to be in range.
static bool needs_no_guard(const Def *def, const Inst *inst) {
  if (inst->op < OP_SHLI || inst->op > OP_REMUI) return false;
  Facts y = facts_of(def, inst->operands[1]);
  return y.min > 0 && (y.max < 32 || inst->op >= OP_DIVSI);
}

static const char *word_of(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  const char *word = SPELLINGS[inst->op].word;
  switch (inst->op) {
    case OP_ADDI:
    case OP_MULI: return cannot_wrap(e->def, inst) ? format(e, "%s nsw", word, 0) : word;
    case OP_ADDF:
    case OP_SUBF:
    case OP_MULF: return inst->flags & FLAG_CONTRACT ? format(e, "%s contract", word, 0) : word;
    case OP_FMAF: return inst->flags & UNFUSED_FLAGS ? "fmuladd" : word;
    case OP_SPLAT: return format(e, "%s%u x ", "", lane_count(e, inst->results[0]));
    default: return word;
  }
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
  } else if (inst->op == OP_FROM_ELEMENTS) {
    put_elements(e);
  } else if (inst->op == OP_SHUFFLE) {
    put_shuffle(e);
  } else if (inst->op == OP_CALL) {
    put_call(e);
  } else if (inst->op == OP_MULHUI) {
    put_high_product(e);
  } else if (needs_no_guard(e->def, inst)) {
    llvm_put(e, BINARY, word_of(e));
  } else if (SPELLINGS[inst->op].form) {
    llvm_put(e, SPELLINGS[inst->op].form, word_of(e));
  } else {
    report_error(&e->module->log, inst->span, "TARGET/NOT_LOWERED",
                 "%s is left, which the passes of an LLVM target replace", op_spelling(inst->op));
  }
}
