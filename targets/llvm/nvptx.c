// nvptx.c: the hooks of llvm:nvptx. Every function is a kernel of the device, and the reflection
// lists its parameters for a CUDA host.
#include "api/pipeline.h"
#include "llvm/llvm.h"

// Past the first, a launch must ask for shared memory.
enum { MAX_STATIC_BYTES = 48 << 10, MAX_BLOCK_DEPTH = 64 };

#define NO_POSITION UINT32_MAX

static const char AXES[][2] = {"x", "y", "z"};

// A stack slot is generic at first, and LLVM finds its space by itself.
static const char *pointer_type(Space space) {
  if (space == SPACE_PRIVATE) return "ptr";
  return space == SPACE_WORKGROUP ? "ptr addrspace(3)" : "ptr addrspace(1)";
}

#define SPECIAL(name) "$r = call i32 @llvm.nvvm.read.ptx.sreg." name ".$q()\n"
#define APPROXIMATE(name, x) "call float @llvm.nvvm." name ".approx.f(float " x ")\n"
#define FENCE "call void @llvm.nvvm.membar.gl()\n"

static const char *form_of(const Inst *inst, Type type) {
  switch (inst->op) {
    case OP_WORKITEM_ID: return SPECIAL("tid");
    case OP_WORKGROUP_ID: return SPECIAL("ctaid");
    case OP_WORKGROUP_COUNT: return SPECIAL("nctaid");
    case OP_FENCE: return FENCE;
    case OP_BARRIER:
      return inst->kind == SCOPE_WORKGROUP ? "call void @llvm.nvvm.barrier0()\n"
                                           : "call void @llvm.nvvm.bar.warp.sync(i32 -1)\n";
    case OP_SUBGROUP_SHUFFLE:
      return "$r = call $t @llvm.nvvm.shfl.sync.idx.$m(i32 -1, $t $0, i32 $1, i32 31)\n";
    case OP_MINNUMF: return "$r = call $t @llvm.minnum.$m($t $0, $t $1)\n";
    case OP_MAXNUMF: return "$r = call $t @llvm.maxnum.$m($t $0, $t $1)\n";
    case OP_RSQRTF: return "$r = " APPROXIMATE("rsqrt", "$0");
    case OP_EXP2F: return "$r = " APPROXIMATE("ex2", "$0");
    case OP_LOG2F: return "$r = " APPROXIMATE("lg2", "$0");
    case OP_SINF: return "$r = " APPROXIMATE("sin", "$0");
    case OP_COSF: return "$r = " APPROXIMATE("cos", "$0");
    case OP_EXPF: return "%a# = fmul float $0, 0x3FF7154760000000\n$r = " APPROXIMATE("ex2", "%a#");
    case OP_LOGF:
      return "%a# = " APPROXIMATE("lg2", "$0") "$r = fmul float %a#, 0x3FE62E4300000000\n";
    case OP_HALF_TO_BITS: return "%a# = bitcast half $0 to i16\n$r = zext i16 %a# to i32\n";
    case OP_HALF_FROM_BITS:
      return type == TYPE_F16 ? "%a# = trunc i32 $0 to i16\n$r = bitcast i16 %a# to half\n"
                              : "%a# = trunc i32 $0 to i16\n%b# = bitcast i16 %a# to half\n"
                                "$r = fpext half %b# to float\n";
    default: return NULL;
  }
}

static bool intrinsic(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  const char *form = form_of(inst, inst->result_count ? type_of(e->def, inst->results[0]) : 0);
  if (form) {
    llvm_put(e, form, AXES[inst->kind % 3]);
  } else if (inst->op == OP_ASSERT) {
    // The thread goes on, since others may wait for it at a barrier.
    llvm_put(e, "%a# = cmpxchg ptr addrspace(1) %status, i32 0, i32 $d monotonic monotonic\n",
             (uint32_t)inst->immediate + 1);
  } else if (op_has(inst->op, ATOMIC) && inst->op != OP_CALL) {
    // Before LLVM 20 the back end has no ordering of its own.
    const char *scope = llvm_space_of(e->def, inst->operands[0]) == SPACE_GLOBAL ? "gl" : "cta";
    llvm_put(e, "call void @llvm.nvvm.membar.$q()\n", scope);
    llvm_put_inst(e);
    llvm_put(e, "call void @llvm.nvvm.membar.$q()\n", scope);
  } else {
    return false;
  }
  return true;
}

static bool slot(LlvmEmitter *e) {
  if (e->inst->kind != SPACE_WORKGROUP) return false;
  uint32_t bytes = ((uint32_t)e->inst->immediate + 15) & ~15U;
  if (e->own_bytes + bytes > MAX_STATIC_BYTES) {
    if (!e->has_lent)
      text_put(&e->globals, "@loom_shared = external addrspace(3) global [0 x i8], align 16\n");
    e->has_lent = true;
    llvm_lend_slot(e, "@loom_shared");
    return true;
  }
  e->own_bytes += bytes;
  uint32_t number = e->next_node++;
  text_format(&e->globals,
              "@loom_shared%u = internal addrspace(3) global [%u x i8] undef, align 16\n", number,
              bytes);
  llvm_put(e, "$r = getelementptr i8, $t @loom_shared$d, i32 0\n", number);
  return true;
}

static bool has_status(const Def *def) {
  return def->root->result_count || attr_count(llvm_items(def, "assertions"));
}

// Adds to the signature, and to the list of the reflection.
static void add_parameter(LlvmEmitter *e, Attr *list, const char *role, const char *type,
                          uint32_t position) {
  Attr *item = attr_new(e->module, ATTR_DICT, NULL);
  item->items = attr_new_string(e->module, "role", role);
  attr_append(&item->items, attr_new_string(e->module, "type", type));
  if (position != NO_POSITION)
    attr_append(&item->items, attr_new_int(e->module, "position", position));
  if (list->items) llvm_put(e, ", ");
  attr_append(&list->items, item);
}

static Attr *put_signature(LlvmEmitter *e) {
  Attr *list = attr_new(e->module, ATTR_LIST, "parameters");
  Values params = params_of(body_of(e->def));
  llvm_put(e, "define ptx_kernel void @$q(", e->symbol);
  for (uint32_t i = 0; i < params.count; i++) {
    Value param = params.at[i];
    Type type = type_of(e->def, param);
    if (type == TYPE_BUFFER) {
      add_parameter(e, list, "address", "u64", i);
      llvm_put(e, "$y $v", param, param);
      add_parameter(e, list, "length", "i32", i);
      llvm_put(e, "i32 $v.length", param);
    } else {
      add_parameter(e, list, "value", type_name(type == TYPE_I1 ? TYPE_I32 : type), i);
      llvm_put(e, type == TYPE_I1 ? "i32 $v.word" : "$y $v", param, param);
    }
  }
  if (has_status(e->def)) {
    add_parameter(e, list, "status", "u64", NO_POSITION);
    llvm_put(e, "ptr addrspace(1) %status");
  }
  llvm_put(e, ") convergent nounwind {\nentry:\n");
  for (uint32_t i = 0; i < params.count; i++) {
    if (type_of(e->def, params.at[i]) != TYPE_I1) continue;
    llvm_put(e, "$v = trunc i32 $v.word to i1\n", params.at[i], params.at[i]);
  }
  return list;
}

// The size tells the assembler how many registers a thread may have.
static void annotate(LlvmEmitter *e) {
  uint32_t size[3];
  workgroup_size(e->def, size);
  if (size[2] > MAX_BLOCK_DEPTH) {
    report_error(&e->module->log, e->def->root->span, "LIMIT/WORKGROUP_SIZE",
                 "a workgroup is %u deep in z, and CUDA allows %d", size[2], MAX_BLOCK_DEPTH);
  }
  uint32_t node = e->next_node++;
  text_format(&e->metadata,
              "!nvvm.annotations = !{!%u}\n!%u = !{ptr @%s, !\"maxntidx\", i32 %u, "
              "!\"maxntidy\", i32 %u, !\"maxntidz\", i32 %u}\n",
              node, node, e->symbol, size[0], size[1], size[2]);
}

static void prologue(LlvmEmitter *e) {
  Attr *fields = attr_new_string(e->module, "symbol", e->symbol);
  attr_append(&fields, put_signature(e));
  attr_append(&fields, attr_new_int(e->module, "dynamicSharedBytes", (int64_t)e->lent_bytes));
  llvm_reflect(e->def, fields);
  text_append(e->out, e->slots.at, e->slots.count);
  annotate(e);
}

static void epilogue(LlvmEmitter *e) {
  for (uint32_t i = 0; i < e->inst->operand_count; i++) {
    llvm_put(e, "%slot$d = getelementptr i64, ptr addrspace(1) %status, i32 $d\n", i, i + 1);
    llvm_put_result(e, i, "ptr addrspace(1) %slot", i);
  }
  llvm_put(e, "ret void\n");
}

const LlvmHooks llvm_nvptx_hooks = {
    .preamble = "target triple = \"nvptx64-nvidia-cuda\"\n",
    .pointer_type = pointer_type,
    .intrinsic = intrinsic,
    .slot = slot,
    .prologue = prologue,
    .epilogue = epilogue,
    .atomic_order = "monotonic",
    .needs_alignment = true,
};
