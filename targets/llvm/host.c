// host.c: the hooks of llvm:host. Each function takes an array of 8-byte slots, as docs/llvm.md
// lays it out, and a kernel's runs a range of workgroups.
#include "ir/entry.h"
#include "llvm/llvm.h"

// Some C libraries give a thread only 128 KiB of stack. The rest comes from the runtime.
enum { MAX_STACK_BYTES = 32 << 10 };

static const char *pointer_type(Space space) {
  (void)space;
  return "ptr";
}

static bool intrinsic(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  if (inst->op == OP_WORKGROUP_ID || inst->op == OP_WORKGROUP_COUNT) {
    llvm_put_with(e, "$r = trunc i64 %$q$d to i32\n", inst->op == OP_WORKGROUP_ID ? "id" : "count",
                  SLOT_GRID + inst->kind);
  } else if (inst->op == OP_ASSERT) {
    e->label = format_name(e->module, "failed%u", e->serial);
    llvm_put_with(e, "store i32 $d, ptr %status\nbr label %leave\n$q:\n", e->label,
                  (uint32_t)inst->immediate + 1);
  } else {
    return false;
  }
  return true;
}

static bool slot(LlvmEmitter *e) {
  if (e->stack_bytes + (uint64_t)e->inst->immediate <= MAX_STACK_BYTES) return false;
  llvm_lend_slot(e, "%scratch");
  return true;
}

// In `form`, the next slot is at `%slot#`.
static void take_slot(LlvmEmitter *e, const char *form, uint32_t number) {
  llvm_put(e, "%slot# = getelementptr i64, ptr %slots, i32 #\n");
  llvm_put_with(e, form, NULL, number);
  e->serial++;
}

// `#` counts slots here. So the workgroup's number starts as %rest2, at SLOT_GRID, and each axis
// takes its id out of that and leaves the next %rest.
static void open_workgroup_loop(LlvmEmitter *e) {
  take_slot(e, "%first = load i64, ptr %slot#\n", 0);
  take_slot(e,
            "%total = load i64, ptr %slot#\n"
            "%end = add i64 %first, %total\n"
            "br label %test\ntest:\n"
            "%rest2 = phi i64 [ %first, %start ], [ %following, %next ]\n"
            "%following = add i64 %rest2, 1\n"
            "%done = icmp eq i64 %rest2, %end\n"
            "br i1 %done, label %leave, label %workgroup\nworkgroup:\n",
            0);
  while (e->serial < KERNEL_SLOTS) {
    take_slot(e,
              "%given# = load i32, ptr %slot#\n"
              "%count# = zext i32 %given# to i64\n"
              "%id# = urem i64 %rest#, %count#\n"
              "%rest$d = udiv i64 %rest#, %count#\n",
              e->serial + 1);
  }
}

static void put_parameters(LlvmEmitter *e) {
  Values params = params_of(body_of(e->def));
  for (uint32_t i = 0; i < params.count; i++) {
    Value param = params.at[i];
    Type type = type_of(e->def, param);
    take_slot(e,
              type == TYPE_I1 ? "$v.word = load i32, ptr %slot#\n" : "$v = load $y, ptr %slot#\n",
              param);
    if (type != TYPE_BUFFER) continue;
    take_slot(e,
              "%given# = load i64, ptr %slot#\n"
              "%held# = call i64 @llvm.umin.i64(i64 %given#, i64 2147483647)\n"
              "$v.length = trunc i64 %held# to i32\n",
              param);
  }
}

static void prologue(LlvmEmitter *e) {
  bool is_kernel = def_is_kernel(e->def);
  text_format(e->out, "define i32 @%s(ptr noalias %%slots) nounwind {\nentry:\n%s", e->symbol,
              text_string(&e->slots));
  llvm_put(e, "%window = alloca [64 x i8]\n%status = alloca i32\nstore i32 0, ptr %status\n");
  llvm_put(e, e->lent_bytes ? "%scratch = call ptr @loom_rt_allocate(i64 $l)\n"
                              "%lacking = icmp eq ptr %scratch, null\n"
                              "br i1 %lacking, label %refuse, label %start\nrefuse:\nret i32 -1\n"
                              "leave:\ncall void @loom_rt_release(ptr %scratch)\n"
                            : "br label %start\nleave:\n");
  llvm_put(e, "%outcome = load i32, ptr %status\nret i32 %outcome\nstart:\n");
  e->serial = 0;
  if (is_kernel) open_workgroup_loop(e);
  put_parameters(e);
  llvm_put_with(e,
                "%results = getelementptr i64, ptr %slots, i32 #\n"
                "br label %body\nnext:\nbr label %$q\n",
                is_kernel ? "test" : "leave", 0);
}

const LlvmHooks llvm_host_hooks = {
    .preamble = "",
    .pointer_type = pointer_type,
    .intrinsic = intrinsic,
    .slot = slot,
    .prologue = prologue,
    .atomic_order = "seq_cst",
};
