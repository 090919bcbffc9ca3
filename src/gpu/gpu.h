// gpu.h: the passes that GPU targets share, and the small core that they leave for an emitter.
//
// Each def that is not a launch function becomes one entry point, with variables of its own. A
// core.func runs as a kernel of one invocation. No def has results. See docs/gpu-hosts.md.
//
// Types      i1, i32 and f32, and as facts allow f16, i64 and f64. With uses_addresses() there
//            may be i8 and i16 too, but only between an access and TRUNCI, EXTSI or EXTUI.
// Parameters The scalars (i32, f32, i64, f64) are the members of the parameter block, in order and
//            naturally aligned. The nth buffer, counted from 1, is binding n of group 0, and the
//            block is binding 0. With uses_addresses() a buffer is instead a member too, a 64-bit
//            address, and the block is the push constants, unless the layout is `indirect`.
// Drop-ins   An entry from WGSL has no block, unless uses_addresses(). Its buffers are the source's
//            variables, and it keeps WORKGROUP_COUNT, and BUFFER_LENGTH of a storage variable. The
//            `kind` of a LOAD from a uniform or immediate variable is the word to take from row
//            operand 1, or LOOSE_WORD for one after the rows, whose number is a constant.
// Memory     Operand 0 of an access is a parameter or an ALLOCATE of the outermost block. Operand 1
//            is an index in units of the accessed type, and needs no check. All accesses to one
//            array have one type and are all atomic or all plain, except through addresses.
//            LOAD, STORE and ATOMIC_*, of which RMW adds, subtracts, exchanges, or is AND, OR, XOR
//            or an integer MIN or MAX. Only through addresses is one on i64, or an ADDF on f32.
//            CMPXCHG never fails spuriously. FLAG_RELAXED asks for no ordering. A LOAD with
//            FLAG_UNIFORM is workgroupUniformLoad. FENCE may be dropped where there is none.
// Integers   All ops but MULHUI, though CTLZI, CTTZI and CTPOPI only on i32. A constant divisor is
//            not 0, and a constant shift count is below the width.
// Floats     ADDF, SUBF, MULF, DIVF, FMAF, NEGF, ABSF and CMPF, which is OEQ, OGT, OGE, OLT or OLE.
//            On f32 and f64 also MINNUMF, MAXNUMF, SQRTF, CEILF, FLOORF, TRUNCF and ROUNDEVENF. On
//            f32 also RSQRTF, EXPF, EXP2F, LOGF, LOG2F, SINF and COSF. A constant may be infinite
//            or NaN. FPTOSI and FPTOUI have their operand in range; these and SITOFP and UITOFP
//            never see f16, nor does BITCAST: HALF_FROM_BITS and HALF_TO_BITS serve.
// Ids        WORKITEM_ID and WORKGROUP_ID, as the API gives them.
// Together   BARRIER, which with FLAG_RELAXED orders only workgroup memory, and is SCOPE_SUBGROUP
//            only with uses_addresses(). On i32 and f32, over the device's whole subgroup and
//            under any control: SUBGROUP_REDUCE with ADDI, MULI, AND, OR, XOR, an integer MIN or
//            MAX, ADDF, MULF, MINNUMF or MAXNUMF; SUBGROUP_SCAN forward with ADDI, MULI, ADDF or
//            MULF; SUBGROUP_SHUFFLE from a lane below the size, which gives any value if that is
//            inactive.
// Matrices   With uses_addresses(), the MATRIX ops. Their accesses take the array, an index, a
//            zero of the accessed type, and a stride in units of that.
// Control    SELECT of scalars, IF, FOR and WHILE.
#ifndef LOOMC_GPU_GPU_H
#define LOOMC_GPU_GPU_H

#include "legalize/legalize.h"
#include "optimize/optimize.h"

// Refuses what no lowering can supply, such as f64.
PassFunction check_features;
// Keeps the subgroup ops that the device has, and builds others, and workgroup collectives, from
// them.
PassFunction use_subgroups;
// Leaves the integer and float ops that are listed above.
PassFunction lower_gpu_arithmetic;
// Leaves operand 0 of each access a parameter, or an ALLOCATE of the outermost block.
PassFunction resolve_roots;
// Adds the entry's general variant to the module, if it needs one.
PassFunction add_general_variant;
// Leaves the parameters and memory that are described above, and no result or assertion.
PassFunction bind_arguments;
// Turns each i64 into two i32, unless the device has i64.
PassFunction lower_wide_integers;
// Checks the entry against the profile's limits, and completes its `layout` attribute.
PassFunction describe_layout;

// The pass list of a GPU target, with a pass of its own near the end.
#define GPU_PASSES(own)                                                                      \
  OPTIMIZING_PASSES, PASS(check_convergence), PASS(check_features), PASS(use_subgroups),     \
      LEGALIZING_PASSES, PASS(lower_gpu_arithmetic), PASS(resolve_roots),                    \
      PASS(add_general_variant), PASS(bind_arguments), PASS(lower_wide_integers), PASS(own), \
      PASS(describe_layout)

// ---- For emitters ----

// How a lowered def uses a buffer parameter or an ALLOCATE, whose `immediate` is still in bytes.
typedef struct ArrayUse {
  Type element;  // TYPE_NONE if nothing reaches it, and then it must not be declared
  bool is_atomic, is_written;
  // The rest is for a drop-in's parameter, which is declared even if nothing reaches it.
  const Attr *variable;  // the fields of its argument
  uint32_t least_bytes;
  // WGSL's uniform arrays have strides of 16 bytes, and the host's binding may end within one. So a
  // uniform or immediate variable is rows of four words, and then single ones.
  uint32_t rows, loose_words;
  bool is_immediate;
} ArrayUse;

enum { LOOSE_WORD = 4 };

static inline bool is_block(const ArrayUse *use) { return use->rows || use->loose_words; }

// Whether the entry keeps the interface of its WGSL source.
bool is_drop_in(const Def *def);

// By value.
const ArrayUse *find_array_uses(const Def *def, Arena *arena);
// The elements of an ALLOCATE's array, which has at least one.
uint32_t array_length(const Inst *allocation, Type element);
// The name of the def's entry point: its export, or `<symbol>.general` for a general variant.
const char *entry_point_name(const Def *def);
// For an emitter whose language does not allow that name. The reflection follows.
void rename_entry_point(const Def *def, const char *name);
// Whether the push constants hold only the address of the parameter block, which is too large for
// them.
bool has_indirect_parameters(const Def *def);

#endif
