// host.c: the hooks of llvm:host. Each function takes an array of 8-byte slots, as docs/llvm.md
// lays it out, and a kernel's runs a range of workgroups.
#include "api/pipeline.h"
#include "llvm/llvm.h"

// Some C libraries give a thread only 128 KiB of stack. The rest comes from the runtime.
enum { MAX_STACK_BYTES = 32 << 10 };

static const char AXES[][2] = {"x", "y", "z"};

static bool intrinsic(LlvmEmitter *e) {
  const Inst *inst = e->inst;
  if (inst->op == OP_WORKGROUP_ID || inst->op == OP_WORKGROUP_COUNT) {
    llvm_put(e, "$r = add i32 %$q$q, 0\n", inst->op == OP_WORKGROUP_ID ? "" : "count_",
             AXES[inst->kind]);
  } else if (inst->op == OP_ASSERT) {
    llvm_put(e, "store i32 $d, ptr %status\nbr label %leave\nfailed#:\n",
             (uint32_t)inst->immediate + 1);
  } else {
    return false;
  }
  return true;
}

static bool slot(LlvmEmitter *e) {
  if (e->own_bytes + (uint64_t)e->inst->immediate > MAX_STACK_BYTES) {
    llvm_lend_slot(e, "%scratch");
    return true;
  }
  e->own_bytes += (uint64_t)e->inst->immediate;
  return false;
}

static uint32_t first_slot(const Def *def) { return def_is_kernel(def) ? KERNEL_SLOTS : 0; }

// Defines `%slotN`.
static void put_slot_address(LlvmEmitter *e, uint32_t slot) {
  llvm_put(e, "%slot$d = getelementptr i64, ptr %slots, i32 $d\n", slot, slot);
}

static void put_parameters(LlvmEmitter *e) {
  uint32_t slot = first_slot(e->def);
  Values params = params_of(body_of(e->def));
  for (uint32_t i = 0; i < params.count; i++, slot++) {
    Value param = params.at[i];
    Type type = type_of(e->def, param);
    put_slot_address(e, slot);
    if (type == TYPE_I1) {
      llvm_put(e, "$v.word = load i32, ptr %slot$d\n$v = trunc i32 $v.word to i1\n", param, slot,
               param, param);
    } else {
      llvm_put(e, "$v = load $y, ptr %slot$d\n", param, param, slot);
    }
    if (type != TYPE_BUFFER) continue;
    put_slot_address(e, ++slot);
    llvm_put(e,
             "$v.given = load i64, ptr %slot$d\n"
             "$v.held = call i64 @llvm.umin.i64(i64 $v.given, i64 2147483647)\n"
             "$v.length = trunc i64 $v.held to i32\n",
             param, slot, param, param, param, param);
  }
}

// Only the first workgroup's position takes a division.
static void open_workgroup_loop(LlvmEmitter *e) {
  for (uint32_t slot = SLOT_COUNT; slot < KERNEL_SLOTS; slot++) put_slot_address(e, slot);
  llvm_put(e,
           "%rest0 = load i64, ptr %slots\n%total = load i64, ptr %slot1\n"
           "%idle = icmp eq i64 %total, 0\nbr i1 %idle, label %leave, label %start\nstart:\n");
  for (e->serial = 0; e->serial < 3; e->serial++) {
    llvm_put(e,
             "%count_$q = load i32, ptr %slot$d\n"
             "%extent# = zext i32 %count_$q to i64\n"
             "%place# = urem i64 %rest#, %extent#\n"
             "%rest$d = udiv i64 %rest#, %extent#\n"
             "%first# = trunc i64 %place# to i32\n",
             AXES[e->serial], SLOT_GRID + e->serial, AXES[e->serial], e->serial + 1);
  }
  llvm_put(e,
           "br label %workgroup\nworkgroup:\n"
           "%left = phi i64 [ %total, %start ], [ %fewer, %next ]\n"
           "%x = phi i32 [ %first0, %start ], [ %next_x, %next ]\n"
           "%y = phi i32 [ %first1, %start ], [ %next_y, %next ]\n"
           "%z = phi i32 [ %first2, %start ], [ %next_z, %next ]\n");
}

static void close_workgroup_loop(LlvmEmitter *e) {
  llvm_put(e,
           "br label %next\nnext:\n"
           "%more_x = add i32 %x, 1\n"
           "%wraps_x = icmp eq i32 %more_x, %count_x\n"
           "%next_x = select i1 %wraps_x, i32 0, i32 %more_x\n"
           "%carry_x = zext i1 %wraps_x to i32\n"
           "%more_y = add i32 %y, %carry_x\n"
           "%wraps_y = icmp eq i32 %more_y, %count_y\n"
           "%next_y = select i1 %wraps_y, i32 0, i32 %more_y\n"
           "%carry_y = zext i1 %wraps_y to i32\n"
           "%next_z = add i32 %z, %carry_y\n"
           "%fewer = sub i64 %left, 1\n"
           "%done = icmp eq i64 %fewer, 0\n"
           "br i1 %done, label %leave, label %workgroup\n");
}

static void prologue(LlvmEmitter *e) {
  llvm_put(e,
           "define i32 @$q(ptr %slots) nounwind {\nentry:\n"
           "%window = alloca [64 x i8]\n%status = alloca i32\nstore i32 0, ptr %status\n",
           e->symbol);
  if (e->lent_bytes) {
    text_format(e->out, "  %%need = add i64 %llu, 63\n", (unsigned long long)e->lent_bytes);
    llvm_put(e,
             "%heap = call ptr @loom_rt_allocate(i64 %need)\n"
             "%beyond = getelementptr i8, ptr %heap, i32 63\n"
             "%scratch = call ptr @llvm.ptrmask.p0.i64(ptr %beyond, i64 -64)\n");
  }
  text_append(e->out, e->slots.at, e->slots.count);
  if (e->lent_bytes) {
    llvm_put(e,
             "%lacking = icmp eq ptr %heap, null\nbr i1 %lacking, label %refuse, label %accept\n"
             "refuse:\nret i32 -1\naccept:\n");
  }
  put_parameters(e);
  if (def_is_kernel(e->def)) open_workgroup_loop(e);
  llvm_reflect(e->def, attr_new_string(e->module, "symbol", e->symbol));
}

static void epilogue(LlvmEmitter *e) {
  uint32_t slot = first_slot(e->def);
  Values params = params_of(body_of(e->def));
  for (uint32_t i = 0; i < params.count; i++) {
    slot += 1 + (type_of(e->def, params.at[i]) == TYPE_BUFFER);
  }
  for (uint32_t i = 0; i < e->inst->operand_count; i++, slot++) {
    put_slot_address(e, slot);
    llvm_put_result(e, i, "ptr %slot", slot);
  }
  if (def_is_kernel(e->def)) {
    close_workgroup_loop(e);
  } else {
    llvm_put(e, "br label %leave\n");
  }
  llvm_put(e, "leave:\n");
  if (e->lent_bytes) llvm_put(e, "call void @loom_rt_release(ptr %heap)\n");
  llvm_put(e, "%outcome = load i32, ptr %status\nret i32 %outcome\n");
}

const LlvmHooks llvm_host_hooks = {
    .preamble = "",
    .intrinsic = intrinsic,
    .slot = slot,
    .prologue = prologue,
    .epilogue = epilogue,
    .atomic_order = "seq_cst",
};
