// module.c: functions from blocks and branches, and the module around them.
#include <string.h>

#include "base/bits.h"
#include "legalize/cfg_form.h"
#include "llvm/llvm.h"

// Nodes of metadata are numbered from here, or from past those of the runtime.
enum { FIRST_NODE = 1000, SLOT_ALIGNMENT = 64 };

// A cfg.br, as its target sees it.
typedef struct Arrival {
  const Block *from;
  struct Arrival *next;
} Arrival;

static const char *label_of(const Block *block) { return block->label ? block->label : "body"; }

// ---- Loops ----

static uint32_t widest_value(const LlvmEmitter *e, const Block *block) {
  int64_t lanes = 0;
  EACH_INST (inst, block) {
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      lanes = most(lanes, llvm_lanes(e, type_of(e->def, inst->operands[i])));
    }
  }
  return (uint32_t)lanes;
}

// Tells LLVM's vectorizer to leave alone what is in vectors already, and offers it a straight loop
// that only maps memory to memory. A width lets it regroup floats, so no loop that carries one gets
// that.
static void put_loop_node(LlvmEmitter *e, const Block *header, const Block *latch) {
  bool is_map = header->next == latch && header->param_count == 1 &&
                block_has_trait(latch, WRITES) && !block_has_trait(latch, ATOMIC | CONVERGENT);
  bool is_wide = widest_value(e, latch) != 0;
  if (!is_wide && !(is_map && e->lanes > 1)) return;
  uint32_t node = e->next_node;
  e->next_node += 2;
  llvm_put(e, ", !llvm.loop !$d", node);
  text_format(&e->metadata, "!%u = distinct !{!%u, !%u}\n!%u = !{!\"llvm.loop.%s\", i32 %u}\n",
              node, node, node + 1, node + 1, is_wide ? "isvectorized" : "vectorize.width",
              is_wide ? 1 : e->lanes);
}

// ---- Functions ----

void llvm_lend_slot(LlvmEmitter *e, const char *block) {
  text_format(e->out, "  %%o%u = add i64 %llu, 0\n", e->serial, (unsigned long long)e->lent_bytes);
  llvm_put(e, "$r = getelementptr i8, $t $q, i64 %o#\n", block);
  e->lent_bytes += (uint64_t)(e->inst->immediate + SLOT_ALIGNMENT - 1) & -(uint64_t)SLOT_ALIGNMENT;
}

void llvm_put_result(LlvmEmitter *e, uint32_t position, const char *pointer, uint32_t number) {
  Value value = e->inst->operands[position];
  if (type_of(e->def, value) == TYPE_I1) {
    llvm_put(e, "%truth$d = zext i1 $v to i32\nstore i32 %truth$d", number, value, number);
  } else {
    llvm_put(e, "store $y $v", value, value);
  }
  llvm_put(e, ", $q$d\n", pointer, number);
}

static void put_slot(LlvmEmitter *e) {
  Text *body = e->out;
  uint32_t bytes = (uint32_t)e->inst->immediate;
  e->out = &e->slots;
  if (!e->hooks->slot(e)) llvm_put(e, "$r = alloca [$d x i8], align $d\n", bytes, SLOT_ALIGNMENT);
  llvm_put(e, "$r.length = add i32 $d, 0\n", bytes);
  e->out = body;
}

static void put_phis(LlvmEmitter *e, const Block *block, const Arrival *arrivals) {
  for (uint32_t i = 0; i < block->param_count; i++) {
    llvm_put(e, "$v = phi $y ", block->params[i], block->params[i]);
    for (const Arrival *arrival = arrivals; arrival; arrival = arrival->next) {
      llvm_put(e, "[ $v, %$q ]$q", arrival->from->last->operands[i], label_of(arrival->from),
               arrival->next ? ", " : "\n");
    }
  }
}

static void put_body(LlvmEmitter *e) {
  LIST(const Block *) blocks = {0};
  for (const Block *block = body_of(e->def); block; block = block->next) {
    list_push(e->arena, blocks, block);
  }
  Arrival **arrivals = arena_array(e->arena, Arrival *, blocks.count);
  for (uint32_t i = blocks.count; i--;) {
    if (blocks.at[i]->last->op != OP_CFG_BR) continue;
    Arrival **list = &arrivals[branch_targets(blocks.at[i]->last)->integer];
    *list = arena_copy(e->arena, &(Arrival){blocks.at[i], *list}, 1, sizeof(Arrival));
  }
  for (uint32_t i = 0; i < blocks.count; i++) {
    const Block *block = blocks.at[i];
    llvm_put(e, "$q:\n", label_of(block));
    if (i) put_phis(e, block, arrivals[i]);
    EACH_INST (inst, block) {
      int64_t bits = 0;
      e->inst = inst;
      e->serial++;
      if (inst->op == OP_YIELD) {
        e->hooks->epilogue(e);
      } else if (inst->op == OP_CFG_COND_BR) {
        const Attr *targets = branch_targets(inst);
        llvm_put(e, "br i1 $0, label %$q, label %$q\n", targets->text, targets->next->text);
      } else if (inst->op == OP_CFG_BR) {
        const Attr *target = branch_targets(inst);
        llvm_put(e, "br label %$q", target->text);
        if (target->integer <= i) put_loop_node(e, blocks.at[target->integer], block);
        llvm_put(e, "\n");
      } else if (inst->op == OP_ALLOCATE) {
        put_slot(e);
      } else if (!(inst->result_count && match_constant(e->def, inst->results[0], &bits)) &&
                 !e->hooks->intrinsic(e)) {
        llvm_put_inst(e);
      }
    }
  }
}

static void put_function(LlvmEmitter *e, const Def *structured, Text *out) {
  Def *converted = convert_to_cfg(structured, NULL);
  Text body = {.arena = e->arena};
  e->def = converted ? converted : structured;
  e->inst = e->def->root;
  e->symbol = llvm_symbol(e->arena, e->def);
  e->slots = body;
  e->own_bytes = e->lent_bytes = e->serial = 0;
  e->out = &body;
  put_body(e);
  e->def = structured;
  e->inst = structured->root;
  e->out = out;
  e->hooks->prologue(e);
  llvm_put(e, "br label %body\n");
  text_append(out, body.at, body.count);
  text_put(out, "}\n\n");
  if (converted) def_release(converted);
}

const Attr *llvm_items(const Def *def, const char *key) {
  return attr_items(def->root->attrs, key);
}

void llvm_reflect(const Def *def, Attr *fields) {
  const Attr *others = def->root->attrs;
  Attr *native = attr_new(def->module, ATTR_DICT, "native");
  native->items = fields;
  native->next = (Attr *)(others && others->key == native->key ? others->next : others);
  def->root->attrs = native;
}

// ---- The module ----

// Whether `text` names the function that a declaration does.
static bool mentions(const char *text, const char *declaration) {
  const char *symbol = strchr(declaration, '@');
  size_t length = strcspn(symbol, "(") + 1;
  while ((text = strchr(text, '@')) && strncmp(text, symbol, length) != 0) text++;
  return text != NULL;
}

static uint32_t first_free_node(const char *runtime) {
  int64_t node = FIRST_NODE;
  while (runtime && (runtime = strchr(runtime, '!'))) {
    uint32_t number = 0;
    while (*++runtime >= '0' && *runtime <= '9') number = number * 10 + (uint32_t)(*runtime - '0');
    node = most(node, number + 1);
  }
  return (uint32_t)node;
}

// All of the caller's runtime if any of it is called, or else just those of our functions that are.
static void embed_runtime(const LlvmEmitter *e, const char *own, Text *out) {
  for (uint32_t i = 0; i < e->declared.count; i++) {
    if (own && mentions(own, e->declared.at[i]) &&
        strncmp(strchr(e->declared.at[i], '@'), "@llvm.", 6) != 0) {
      text_format(out, "%s\n", own);
      return;
    }
    for (const char *const *function = llvm_runtime; !own && *function; function++) {
      if (mentions(*function, e->declared.at[i])) text_put(out, *function);
    }
  }
}

void llvm_emit_module(Module *module, Def *const *defs, uint32_t count, const Profile *profile,
                      const LlvmHooks *hooks, const Linkage *linkage, Text *out) {
  Arena arena = {.heap = &module->heap};
  Text functions = {.arena = &arena};
  Text runtime = functions;
  LlvmEmitter e = {.hooks = hooks,
                   .module = module,
                   .arena = &arena,
                   .lanes = profile->lanes,
                   .globals = functions,
                   .metadata = functions,
                   .next_node = first_free_node(linkage->own_runtime)};
  for (uint32_t i = 0; i < count; i++) put_function(&e, defs[i], &functions);
  if (!linkage->is_external) embed_runtime(&e, linkage->own_runtime, &runtime);
  // The runtime comes first, since it may state a triple.
  text_format(out, "; loomc, %s:%s\n%s\n%s%s", profile->family, profile->name, hooks->preamble,
              text_string(&runtime), text_string(&e.globals));
  for (uint32_t i = 0; i < e.declared.count; i++) {
    if (!mentions(runtime.at, e.declared.at[i])) text_put(out, e.declared.at[i]);
  }
  text_format(out, "\n%s%s", text_string(&functions), text_string(&e.metadata));
  arena_release(&arena);
}
