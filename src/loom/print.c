// print.c: the lines of a module: defs, regions, ops and the comments between them.
//
// `Inst.comment` is what stands before an op and `Block.comment` what follows a block's last op;
// lexer.h gives their shape. A line is ended only when the next begins, so that a comment can
// still trail it.
#include <string.h>

#include "ir/trace.h"
#include "loom/printer.h"

static void start_line_at(Printer *p, uint32_t indent) {
  if (p->has_lines) text_byte(p->out, '\n');
  if (p->wants_blank_line && !p->at_top) text_byte(p->out, '\n');
  for (uint32_t i = 0; i < indent; i++) text_put(p->out, "  ");
  p->has_lines = true;
  p->wants_space = p->wants_blank_line = p->line_has_comment = p->at_top = false;
}

void start_line(Printer *p) { start_line_at(p, p->indent); }

static void print_comments(Printer *p, const char *comments) {
  for (const char *line = comments; line && *line;) {
    size_t length = strcspn(line, "\n");
    if (!length) {
      p->wants_blank_line = true;
    } else {
      size_t skipped = *line == ' ' && (!p->has_lines || p->line_has_comment);
      if (*line != ' ' || skipped) start_line(p);
      text_append(p->out, line + skipped, length - skipped);
      p->line_has_comment = true;
    }
    line += length + (line[length] != '\0');
  }
}

static void print_op_name(Printer *p, const Inst *inst) {
  const char *spelling = op_spelling(inst->op);
  if (inst->op == OP_TARGET) {
    const char *family = attr_text(inst->attrs, "family");
    text_format(p->out, strcmp(family, "generic") == 0 ? "target.%s" : "%s.target", family);
  } else if (*spelling == '*') {
    put(p, is_vector_op(p->def, inst) ? "vector" : "scalar");
    put(p, spelling + 1);
  } else {
    put(p, spelling);
  }
}

static void print_location(Printer *p, const Inst *inst) {
  if (inst->location && p->locations != NO_LOCATIONS) text_format(p->out, " %s", inst->location);
  if (inst->location || p->locations != ALL_LOCATIONS) return;
  Location start = locate(&p->def->module->log, inst->span.start);
  Location end = locate(&p->def->module->log, inst->span.end);
  if (!start.file) return;
  text_put(p->out, " loc(");
  p->wants_space = false;
  text_quote(p->out, start.file->name, strlen(start.file->name));
  text_format(p->out, ":%u:%u to %u:%u)", start.line, start.column, end.line, end.column);
}

static void print_op(Printer *p, const Inst *inst) {
  start_line(p);
  trace_origin(p->def->module, p->out, inst->span);
  if (inst->result_count && !op_has(inst->op, SYMBOL)) {
    put_values(p, results_of(inst));
    put(p, " = ");
  }
  print_op_name(p, inst);
  Cursor cursor = {.inst = inst};
  group_operands(&cursor, op_format(inst->op));
  print_form(p, &cursor, op_format(inst->op));
  print_location(p, inst);
}

void print_params(Printer *p, Values params, const Attr *dicts) {
  for (uint32_t i = 0; i < params.count; i++, dicts = dicts ? dicts->next : NULL) {
    put_comma(p, i);
    put_value(p, params.at[i]);
    put(p, ": ");
    put_type_of(p, params.at[i]);
    p->wants_space = dicts && dicts->items;
    if (p->wants_space) put_attr(p, dicts);
  }
}

// After another terminator it would not come back when the text is read.
static bool is_implied(const Inst *parent, const Block *block, const Inst *previous,
                       const Inst *inst) {
  return inst->op == implied_terminator(parent->op) && !inst->operand_count && !inst->next &&
         !inst->location && !block->next && !(previous && op_has(previous->op, TERMINATOR));
}

static bool has_text(const char *comments) { return comments && strchr(comments, '/'); }

bool is_implied_region(const Inst *inst, const Block *block) {
  return block->first && is_implied(inst, block, NULL, block->first) && !block->label &&
         !has_text(block->first->comment) && !has_text(block->comment);
}

static void print_label(Printer *p, const Block *block, bool is_entry) {
  start_line_at(p, p->indent - 1);
  text_format(p->out, "^%s", block->label);
  if (!is_entry && block->param_count) {
    put(p, "(");
    print_params(p, params_of(block), NULL);
    put(p, ")");
  }
  put(p, ":");
}

void print_region(Printer *p, const Inst *inst, const Block *block) {
  put(p, "{");
  p->indent++;
  p->at_top = true;
  for (const Block *entry = block; block; block = block->next) {
    if (block->label) print_label(p, block, block == entry);
    const Inst *previous = NULL;
    EACH_INST (inner, block) {
      print_comments(p, inner->comment);
      if (!is_implied(inst, block, previous, inner)) print_op(p, inner);
      previous = inner;
    }
    print_comments(p, block->comment);
  }
  p->indent--;
  p->wants_blank_line = false;
  start_line(p);
  put(p, "}");
}

static bool has_body(const Def *def) {
  const Inst *root = def->root;
  return root->region_count && root->regions[root->region_count - 1]->first;
}

static void print_root(Printer *p, const Def *def) {
  const Inst *root = def->root;
  p->def = def;
  p->wants_blank_line |= has_body(def);
  print_comments(p, root->comment);
  start_naming(p);
  if (root->op == OP_ALIAS) {
    print_alias(p, attr_text(root->attrs, "alias"), attr_find(root->attrs, "spec"));
  } else {
    print_op(p, root);
  }
  p->wants_blank_line = has_body(def);
  arena_release(&p->scratch);
}

static Printer start_printer(const Module *module, Text *out) {
  Arena arena = {.heap = module->arena.heap};
  return (Printer){.out = out, .arena = arena, .scratch = arena, .at_top = true};
}

static void finish_printer(Printer *p) {
  if (p->has_lines) text_byte(p->out, '\n');
  arena_release(&p->arena);
}

void print_def(const Def *def, Text *out) {
  Printer p = start_printer(def->module, out);
  print_root(&p, def);
  finish_printer(&p);
}

void print_module(const Module *module, Text *out) {
  print_module_with(module, WRITTEN_LOCATIONS, out);
}

void print_module_with(const Module *module, Locations locations, Text *out) {
  Printer p = start_printer(module, out);
  p.locations = locations;
  for (uint32_t i = 0; i < module->defs.count; i++) print_root(&p, module->defs.at[i]);
  print_comments(&p, module->comment);
  finish_printer(&p);
}
