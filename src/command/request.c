// request.c: the self-contained source from which one kernel of a product is compiled.
#include <string.h>

#include "command/scheduler.h"
#include "ir/trace.h"
#include "link/targets.h"
#include "loom/loom.h"

// The workgroup size may have followed from the workload, and becomes what it has come to.
static void settle_workgroup_size(Def *kernel, const uint32_t size[3]) {
  Block *config = body_of(kernel);
  for (int axis = 3; axis--;) {
    Inst *inst = def_new_inst(kernel, OP_INDEX_CONSTANT, 0, 1, 0);
    config->last->operands[3 + axis] = inst->results[0] = def_add_value(kernel, TYPE_INDEX);
    inst->immediate = size[axis];
    inst->attrs = attr_new_int(kernel->module, "value", size[axis]);
    inst->next = config->first;
    config->first = inst;
  }
}

// A record that the source has written stays as it is.
static void settle_targets(Def *kernel, const Requirement *requirement) {
  Module *module = kernel->module;
  Name name = attr_text(kernel->root->attrs, "target");
  if (!name || module_find(module, name)->root->op == OP_TARGET_DECL) {
    write_target(kernel, &requirement->profile);
    Attr *overrides = attr_new(module, ATTR_DICT, "overrides");
    overrides->items = attr_new_int(module, "subgroup_size", requirement->subgroup_size);
    const Def *record = module_find(module, attr_text(kernel->root->attrs, "target"));
    if (requirement->subgroup_size) prepend_attr(record->root, overrides);
  }
  for (uint32_t i = 0; i < module->defs.count; i++) {
    Def *def = module->defs.at[i];
    if (def->root->op == OP_TARGET_DECL) write_target(def, &requirement->profile);
  }
}

// Replaces the mark on each line by a comment at its end.
static void cite_origins(const Module *module, const char *marked, Text *out) {
  uint32_t position = 0;
  for (const char *at = marked; *at;) {
    bool starts_word = at == marked || at[-1] == ' ' || at[-1] == '\n';
    if (starts_word && read_origin(&at, &position)) continue;
    Location origin = locate(&module->log, *at == '\n' ? position : 0);
    if (origin.file) {
      text_put(out, " // from ");
      text_quote(out, origin.file->name, strlen(origin.file->name));
      text_format(out, ":%u:%u", origin.line, origin.column);
      position = 0;
    }
    text_byte(out, *at++);
  }
}

void write_kernel_request(Def *kernel, const Requirement *requirement, Text *out) {
  Module *module = kernel->module;
  if (kernel->root->op == OP_CORE_KERNEL) {
    kernel->name = requirement->name;
    print_def(kernel, out);
    return;
  }
  prepend_attr(kernel->root, attr_new_string(module, "export", requirement->name));
  settle_workgroup_size(kernel, requirement->size);
  if (requirement->known) promise_arguments(kernel, requirement->known);
  if (requirement->profile.family) settle_targets(kernel, requirement);
  Text marked = {.arena = out->arena};
  module->trace = &(Trace){.marks_origins = true};
  print_module(module, &marked);
  module->trace = NULL;
  cite_origins(module, text_string(&marked), out);
}
