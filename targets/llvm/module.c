// module.c: functions from blocks and branches, and the module around them.
#include <string.h>

#include "cfg/cfg.h"
#include "ir/entry.h"
#include "legalize/legalize.h"
#include "llvm/llvm.h"

// Nodes of metadata are numbered from here, or from past those of the runtime.
enum { FIRST_NODE = 1000 };
enum { SLOT_ALIGNMENT = 16 };

static void write_to(LlvmEmitter *e, Text *text) {
  text->arena = e->arena;
  e->out = text;
}

// ---- Slots and results ----

void llvm_lend_slot(LlvmEmitter *e, const char *block) {
  llvm_put_with(e, "$r = getelementptr i8, $t $q, i64 $l\n", block, 0);
  uint32_t bytes = (uint32_t)e->inst->immediate;
  // Even an empty slot has an address of its own.
  e->lent_bytes += ((bytes ? bytes - 1 : 0) | (SLOT_ALIGNMENT - 1)) + 1;
}

static void put_slot(LlvmEmitter *e) {
  uint32_t bytes = (uint32_t)e->inst->immediate;
  llvm_put_with(e, "$r.length = add i32 $d, 0\n", NULL, bytes);
  if (e->hooks->slot(e)) return;
  e->stack_bytes += bytes;
  write_to(e, &e->slots);
  llvm_put_with(e, "$r = alloca [$d x i8], align 64\n", NULL, bytes);
}

static void put_results(LlvmEmitter *e) {
  for (uint32_t i = 0; i < e->inst->operand_count; i++, e->serial++) {
    Value value = e->inst->operands[i];
    llvm_put_with(e, "%p# = getelementptr i64, ptr %results, i32 $d\n", NULL, i);
    llvm_put_with(e,
                  type_of(e->def, value) == TYPE_I1
                      ? "%x# = zext i1 $v to i32\nstore i32 %x#, ptr %p#\n"
                      : "store $y $v, ptr %p#\n",
                  NULL, value);
  }
  llvm_put(e, "br label %next\n");
}

// ---- Branches ----

// Tells LLVM's vectorizer to leave alone what is in vectors already, and offers it a straight loop
// that only maps memory to memory. A width lets it regroup floats, so no loop that carries one gets
// that.
static void put_loop_node(LlvmEmitter *e, const Block *header, const Block *latch) {
  bool is_map = header->next == latch && header->param_count == 1 && e->lanes > 1 &&
                block_has_trait(latch, WRITES) && !block_has_trait(latch, ATOMIC | CONVERGENT);
  bool is_wide = false;
  EACH_INST (inst, latch) {
    if (inst->operand_count) is_wide |= llvm_lanes(e, inst->operands[inst->operand_count - 1]);
  }
  if (!is_wide && !is_map) return;
  uint32_t node = e->next_node++;
  llvm_put_with(e, ", !llvm.loop !$d", NULL, node);
  text_format(&e->metadata, "!%u = distinct !{!%u, !{!\"llvm.loop.%s\", i32 %u}}\n", node, node,
              is_wide ? "isvectorized" : "vectorize.width", is_wide ? 1 : e->lanes);
}

// Adds what the branch passes to the phis of its target.
static void put_branch(LlvmEmitter *e, const Block *from, const Block *to, bool is_back,
                       Text *phis) {
  llvm_put_with(e, "br label %$q", to->label, 0);
  if (is_back) put_loop_node(e, to, from);
  llvm_put(e, "\n");
  for (uint32_t i = 0; i < to->param_count; i++) {
    write_to(e, &phis[to->params[i]]);
    llvm_put_with(e, e->out->count ? "," : "$v = phi $y", NULL, to->params[i]);
    llvm_put_with(e, " [ $v, %$q ]", e->label, e->inst->operands[i]);
  }
}

// ---- Functions ----

static void put_blocks(LlvmEmitter *e, Text *out) {
  LIST(const Block *) blocks = {0};
  for (const Block *block = body_of(e->def); block; block = block->next) {
    list_push(e->arena, blocks, block);
  }
  Text *phis = arena_array(e->arena, Text, e->def->values.count);
  Text *code = arena_array(e->arena, Text, blocks.count);
  for (uint32_t i = 0; i < blocks.count; i++) {
    e->label = i ? blocks.at[i]->label : "body";
    EACH_INST (inst, blocks.at[i]) {
      int64_t bits;
      e->inst = inst;
      e->serial++;
      write_to(e, &code[i]);
      if (inst->op == OP_YIELD) {
        put_results(e);
      } else if (inst->op == OP_CFG_COND_BR) {
        llvm_put_with(e, "br i1 $0, label %$q", branch_targets(inst)->text, 0);
        llvm_put_with(e, ", label %$q\n", branch_targets(inst)->next->text, 0);
      } else if (inst->op == OP_CFG_BR) {
        uint32_t target = (uint32_t)branch_targets(inst)->integer;
        put_branch(e, blocks.at[i], blocks.at[target], target <= i, phis);
      } else if (inst->op == OP_ALLOCATE) {
        put_slot(e);
      } else if (!(inst->result_count && match_constant(e->def, inst->results[0], &bits)) &&
                 !e->hooks->intrinsic(e)) {
        llvm_put_inst(e);
      }
    }
  }
  e->inst = e->def->root;
  write_to(e, out);
  e->hooks->prologue(e);
  for (uint32_t i = 0; i < blocks.count; i++) {
    text_format(out, "%s:\n", i ? blocks.at[i]->label : "body");
    for (uint32_t k = 0; k < blocks.at[i]->param_count; k++) {
      Value param = blocks.at[i]->params[k];
      if (i) {
        text_format(out, "%s\n", text_string(&phis[param]));
      } else if (type_of(e->def, param) == TYPE_I1) {
        llvm_put_with(e, "$v = trunc i32 $v.word to i1\n", NULL, param);
      }
    }
    text_put(out, text_string(&code[i]));
  }
  text_put(out, "}\n\n");
}

// Another target writes the launch functions too, so no pass has run on them.
static void put_function(LlvmEmitter *e, const Def *given, const Profile *profile, Text *out) {
  static PassFunction *const passes[] = {lower_launch_function, convert_to_cfg};
  bool is_lowered = !def_is_launcher(given);
  Def *copy = run_in_turn(given, profile, passes + is_lowered, COUNT_OF(passes) - is_lowered);
  e->def = copy ? copy : given;
  e->symbol = llvm_symbol(given);
  e->slots = (Text){.arena = e->arena};
  e->stack_bytes = e->lent_bytes = e->serial = 0;
  text_format(e->native, "\"symbol\":\"%s\"", e->symbol);
  if (is_lowered || !e->module->log.error_count) put_blocks(e, out);
  if (copy) def_release(copy);
}

// ---- The module ----

static uint32_t first_free_node(const char *runtime) {
  uint32_t node = FIRST_NODE;
  while (runtime && (runtime = strchr(runtime, '!'))) {
    uint32_t number = 0;
    while (*++runtime >= '0' && *runtime <= '9') number = number * 10 + (uint32_t)(*runtime - '0');
    if (number >= node) node = number + 1;
  }
  return node;
}

// The caller's runtime is one piece, and ours has one for each function.
static void add_runtime(const LlvmEmitter *e, Linkage *linkage, Text *embedded) {
  const char *own[] = {linkage->own_runtime, NULL};
  for (const char *const *piece = *own ? own : llvm_runtime; *piece; piece++) {
    bool is_called = false;
    for (uint32_t i = 0; i < e->declared.count; i++) {
      Name symbol = e->declared.at[i].symbol;
      is_called |= !strchr(symbol, '.') && find_text(*piece, symbol);
    }
    text_put(&linkage->runtime, *piece);
    if (is_called && !linkage->is_external) text_format(embedded, "%s\n", *piece);
  }
}

void llvm_emit_module(Module *module, const Profile *profile, const LlvmHooks *hooks,
                      Linkage *linkage, Text *out) {
  Text functions = {.arena = out->arena};
  Text runtime = functions;
  LlvmEmitter e = {.hooks = hooks,
                   .module = module,
                   .arena = out->arena,
                   .lanes = profile->lanes,
                   .metadata = functions,
                   .next_node = first_free_node(linkage->own_runtime)};
  linkage->natives = arena_array(e.arena, Text, module->defs.count);
  for (uint32_t i = 0; i < module->defs.count; i++) {
    Def *def = module->defs.at[i];
    bool is_nested = i && def_is_launcher(def);
    if (is_nested) {
      text_format(e.native, ",\"%s\":{", def->root->result_count == 3 ? "grid" : "where");
    } else {
      e.native = &linkage->natives[i];
      e.native->arena = e.arena;
    }
    put_function(&e, def, profile, &functions);
    if (is_nested) text_byte(e.native, '}');
  }
  add_runtime(&e, linkage, &runtime);
  // The runtime comes first, since it may state a triple.
  text_format(out, "; loomc, llvm:%s\n%s\n%s", profile->name, hooks->preamble,
              text_string(&runtime));
  for (uint32_t i = 0; i < e.declared.count; i++) {
    if (!find_text(runtime.at, e.declared.at[i].symbol)) text_put(out, e.declared.at[i].line);
  }
  text_format(out, "\n%s%s", text_string(&functions), text_string(&e.metadata));
}
