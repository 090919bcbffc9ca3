// nvptx.c: the hooks of llvm:nvptx. Every function is a kernel of the device, and the reflection
// lists its parameters for a CUDA host.
#include <string.h>

#include "llvm/llvm.h"

// Past the first, a launch must ask for shared memory.
enum { MAX_STATIC_BYTES = 48 << 10, MAX_BLOCK_DEPTH = 64 };

// A stack slot is generic at first, and LLVM finds its space by itself.
static const char *pointer_type(Space space) {
  if (space == SPACE_PRIVATE) return "ptr";
  return space == SPACE_WORKGROUP ? "ptr addrspace(3)" : "ptr addrspace(1)";
}

#define SPECIAL(name) "$r = call i32 @llvm.nvvm.read.ptx.sreg." name ".$k()\n", "axis"
#define APPROXIMATE(x) "call float @llvm.nvvm.$q.approx.f(float " x ")\n"
#define CALL2 "$r = call $t @llvm.$q.$m($s $0, $s $1)\n"
#define FENCE "call void @llvm.nvvm.membar.$q()\n"
#define HALF "%a# = trunc i32 $0 to i16\n%b# = bitcast i16 %a# to half\n$r = $q half %b# to $t\n"

// clang-format off
static const LlvmSpelling SPELLINGS[OP_CORE_END] = {
    [OP_MINNUMF] = {CALL2, "minnum"},
    [OP_MAXNUMF] = {CALL2, "maxnum"},
    [OP_RSQRTF]  = {"$r = " APPROXIMATE("$0"), "rsqrt"},
    [OP_EXP2F]   = {"$r = " APPROXIMATE("$0"), "ex2"},
    [OP_LOG2F]   = {"$r = " APPROXIMATE("$0"), "lg2"},
    [OP_SINF]    = {"$r = " APPROXIMATE("$0"), "sin"},
    [OP_COSF]    = {"$r = " APPROXIMATE("$0"), "cos"},
    [OP_EXPF]    = {"%a# = fmul float $0, 0x3FF7154760000000\n$r = " APPROXIMATE("%a#"), "ex2"},
    [OP_LOGF]    = {"%a# = " APPROXIMATE("$0") "$r = fmul float %a#, 0x3FE62E4300000000\n", "lg2"},
    [OP_WORKITEM_ID]      = {SPECIAL("tid")},
    [OP_WORKGROUP_ID]     = {SPECIAL("ctaid")},
    [OP_WORKGROUP_COUNT]  = {SPECIAL("nctaid")},
    [OP_FENCE]            = {FENCE, "gl"},
    [OP_BARRIER]          = {"call void @llvm.nvvm.$q)\n", "barrier0("},
    [OP_SUBGROUP_SHUFFLE] = {"$r = call $t @llvm.nvvm.shfl.sync.idx.$m(i32 -1, $t $0, i32 $1, i32 31)\n", ""},
    [OP_HALF_TO_BITS]     = {"%a# = bitcast half $0 to i16\n$r = zext i16 %a# to i32\n", ""},
    [OP_HALF_FROM_BITS]   = {HALF, "fpext"},
    // The thread goes on, since others may wait for it at a barrier.
    [OP_ASSERT]           = {"%a# = cmpxchg ptr %status, i32 0, i32 $d $o $o\n", ""},
};
// clang-format on

static bool intrinsic(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  const char *form = SPELLINGS[inst->op].form;
  const char *word = SPELLINGS[inst->op].word;
  if (inst->op == OP_BARRIER && inst->kind == SCOPE_SUBGROUP) word = "bar.warp.sync(i32 -1";
  if (inst->op == OP_HALF_FROM_BITS && type_of(e->def, inst->results[0]) == TYPE_F16)
    word = "bitcast";
  if (inst->op >= OP_ATOMIC_LOAD && inst->op <= OP_ATOMIC_CMPXCHG) {
    // Before LLVM 20 the back end has no ordering of its own.
    form = FENCE;
    word = llvm_space_of(e->def, inst->operands[0]) == SPACE_GLOBAL ? "gl" : "cta";
    llvm_put_with(e, form, word, 0);
    llvm_put_inst(e);
  }
  if (form) llvm_put_with(e, form, word, (uint32_t)inst->immediate + 1);
  return form != NULL;
}

static const char *shared_block(const LlvmEmitter *e) {
  return format_name(e->module, "@loom_shared%s", e->symbol + strlen("loom"));
}

static bool slot(LlvmEmitter *e) {
  if (e->inst->kind != SPACE_WORKGROUP) return false;
  llvm_lend_slot(e, shared_block(e));
  return true;
}

// Adds to the signature, and to the list of the reflection.
static void add_parameter(LlvmEmitter *e, const char *form, Value value, const char *role,
                          Type type) {
  const char *comma = e->native->at[e->native->count - 1] == '[' ? "" : ", ";
  text_put(e->out, comma);
  llvm_put_with(e, form, NULL, value);
  text_format(e->native, "%s{\"role\":\"%s\",\"type\":\"%s\",\"position\":%u}", comma, role,
              type == TYPE_BUFFER ? "u64" : type_name(type), e->serial);
}

static void put_parameters(LlvmEmitter *e) {
  Values params = params_of(body_of(e->def));
  for (e->serial = 0; e->serial < params.count; e->serial++) {
    Value param = params.at[e->serial];
    Type type = type_of(e->def, param);
    add_parameter(e, type == TYPE_I1 ? "i32 $v.word" : "$y $v", param,
                  type == TYPE_BUFFER ? "address" : "value", type == TYPE_I1 ? TYPE_I32 : type);
    if (type == TYPE_BUFFER) add_parameter(e, "i32 $v.length", param, "length", TYPE_I32);
  }
  if (e->inst->result_count || attr_items(e->inst->attrs, "assertions"))
    add_parameter(e, "ptr %status", 0, "status", TYPE_BUFFER);
}

static void prologue(LlvmEmitter *e) {
  uint32_t size[3];
  workgroup_size(e->def, size);
  if (size[2] > MAX_BLOCK_DEPTH) {
    report_error(&e->module->log, e->inst->span, "LIMIT/WORKGROUP_SIZE",
                 "CUDA allows a workgroup size of 64 in z");
  }
  uint32_t bytes = (uint32_t)e->lent_bytes;
  bool is_dynamic = bytes > MAX_STATIC_BYTES;
  if (bytes) {
    text_format(e->out,
                is_dynamic ? "%s = external addrspace(3) global [0 x i8], align 16\n"
                           : "%s = internal addrspace(3) global [%u x i8] undef, align 16\n",
                shared_block(e), bytes);
  }
  // The size tells the assembler how many registers a thread may have.
  uint32_t node = e->next_node++;
  text_format(
      e->out,
      "!nvvm.annotations = !{!%u}\n"
      "!%u = !{ptr @%s, !\"maxntidx\", i32 %u, !\"maxntidy\", i32 %u, !\"maxntidz\", i32 %u}\n"
      "define ptx_kernel void @%s(",
      node, node, e->symbol, size[0], size[1], size[2], e->symbol);
  text_put(e->native, ",\"parameters\":[");
  put_parameters(e);
  text_format(e->native, "],\"dynamicSharedBytes\":%u", is_dynamic ? bytes : 0);
  text_format(e->out, ") convergent nounwind {\nentry:\n%s", text_string(&e->slots));
  if (e->inst->result_count) llvm_put(e, "%results = getelementptr i64, ptr %status, i32 1\n");
  llvm_put(e, "br label %body\nnext:\nret void\n");
}

const LlvmHooks llvm_nvptx_hooks = {
    .preamble = "target triple = \"nvptx64-nvidia-cuda\"\n",
    .pointer_type = pointer_type,
    .intrinsic = intrinsic,
    .slot = slot,
    .prologue = prologue,
    .atomic_order = "monotonic",
    .needs_alignment = true,
};
