// copy.c: a def made anew with the names and types of another module.
#include "link/copy.h"

uint32_t borrow_files(Diagnostics *log, const SourceFile *files, uint32_t count) {
  uint32_t start = 1;
  for (uint32_t i = 0; i < log->files.count; i++) {
    const SourceFile *have = &log->files.at[i];
    uint32_t same = 0;
    while (same < count && i + same < log->files.count && have[same].text == files[same].text)
      same++;
    if (same == count) return have->start - files->start;
    start = have->start + have->length + 1;
  }
  if (start > INT32_MAX) {
    report_error(log, (Span){0}, "LIMIT/SOURCE_SIZE", "the files of a link may have 2 GiB in all");
    return 0;
  }
  uint32_t shift = start - files->start;
  for (uint32_t i = 0; i < count; i++) {
    list_push(log->arena, log->files, files[i]);
    log->files.at[log->files.count - 1].start += shift;
  }
  return shift;
}

typedef struct Copier {
  Module *module;
  const Module *from;
  Def *def;
  uint32_t shift;
  const Block *hollow;
} Copier;

static void move_span(const Copier *c, Span *span) {
  if (span->start) *span = (Span){span->start + c->shift, span->end + c->shift};
}

static Name copy_name(const Copier *c, Name name) {
  return name ? module_name(c->module, name) : NULL;
}

static Type copy_type(const Copier *c, Type type);

static Attr *copy_attrs(const Copier *c, const Attr *list) {
  Attr *first = NULL;
  for (Attr **end = &first; list; list = list->next, end = &(*end)->next) {
    Attr *attr = *end = arena_copy(&c->module->arena, list, 1, sizeof *list);
    move_span(c, &attr->span);
    attr->key = copy_name(c, attr->key);
    if (attr->kind != ATTR_STRING) attr->text = copy_name(c, attr->text);
    if (attr->kind == ATTR_TYPE) attr->type = copy_type(c, attr->type);
    attr->items = copy_attrs(c, attr->items);
  }
  return first;
}

static Type copy_type(const Copier *c, Type type) {
  if (type <= TYPE_LABEL) return type;
  TypeInfo info = *type_info(c->from, type);
  info.element = copy_type(c, info.element);
  info.name = copy_name(c, info.name);
  info.attrs = copy_attrs(c, info.attrs);
  return type_intern(c->module, &info);
}

static void *copy_words(const Copier *c, const Value *values, uint32_t count) {
  return arena_copy(&c->def->arena, values, count, sizeof(Value));
}

static Inst *copy_inst(const Copier *c, const Inst *from);

static Block *copy_region(const Copier *c, const Block *from) {
  Block *first = NULL;
  for (Block **end = &first; from; from = from->next, end = &(*end)->next) {
    Block *block = *end = arena_copy(&c->def->arena, from, 1, sizeof *from);
    move_span(c, &block->span);
    block->params = copy_words(c, from->params, from->param_count);
    block->label = copy_name(c, from->label);
    block->first = block->last = NULL;
    block->next = NULL;
    if (from == c->hollow) {
      block_append(block, def_new_inst(c->def, OP_KERNEL_RETURN, 0, 0, 0));
      break;
    }
    EACH_INST (inst, from) block_append(block, copy_inst(c, inst));
  }
  return first;
}

static Inst *copy_inst(const Copier *c, const Inst *from) {
  Inst *inst = arena_copy(&c->def->arena, from, 1, sizeof *from);
  move_span(c, &inst->span);
  inst->next = NULL;
  inst->attrs = copy_attrs(c, from->attrs);
  inst->operands = copy_words(c, from->operands, from->operand_count);
  inst->results = copy_words(c, from->results, from->result_count);
  inst->regions = arena_array(&c->def->arena, Block *, from->region_count);
  for (uint32_t i = 0; i < inst->result_count; i++) c->def->values.at[inst->results[i]].inst = inst;
  for (uint32_t i = 0; i < inst->region_count; i++)
    inst->regions[i] = copy_region(c, from->regions[i]);
  return inst;
}

Def *copy_def(Module *module, const Def *def, uint32_t shift, bool hollow) {
  Copier c = {module, def->module, NULL, shift, NULL};
  if (hollow && def->root->op == OP_KERNEL_DEF) c.hollow = def->root->regions[1];
  c.def = def_new(module, copy_name(&c, def->name));
  c.def->is_borrowed = def->is_borrowed;
  for (Value value = 1; value < def->values.count; value++) {
    ValueInfo info = def->values.at[value];
    info.type = copy_type(&c, info.type);
    info.name = copy_name(&c, info.name);
    info.inst = NULL;
    list_push(&c.def->arena, c.def->values, info);
  }
  c.def->root = copy_inst(&c, def->root);
  return c.def;
}
