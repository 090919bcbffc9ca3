// print_form.c: printing what follows an op's name, as its format in forms.def directs.
#include <inttypes.h>

#include "loom/printer.h"

static const Attr *find_attr(const Inst *inst, Slice key) {
  EACH_ATTR (attr, inst->attrs) {
    if (attr->key && slice_is(key, attr->key)) return attr;
  }
  return NULL;
}

static Values next_params(const Cursor *cursor) {
  const Inst *inst = cursor->inst;
  return cursor->region < inst->region_count ? params_of(inst->regions[cursor->region]) : NO_VALUES;
}

static void print_next_region(Printer *p, Cursor *cursor) {
  const Inst *inst = cursor->inst;
  if (cursor->region < inst->region_count) print_region(p, inst, inst->regions[cursor->region++]);
}

// ---- Operands and results ----

// Counts are clipped, so that even an Inst that a faulty pass made can be looked at.
void group_operands(Cursor *cursor, const char *format) {
  uint32_t singles = 0;
  uint32_t lists = 0;
  for (const char *at = format; *at; at++) {
    if (*at == '%') ++*(at[2] == '*' || at[2] == '#' ? &lists : &singles);
  }
  uint32_t total = cursor->inst->operand_count;
  uint32_t listed = total > singles ? total - singles : 0;
  for (uint32_t first = 0; *format; format++) {
    if (*format != '%') continue;
    Group group = {first, 1, format[2] == '*' || format[2] == '#'};
    if (group.is_list) group.count = --lists ? (uint32_t)cursor->inst->immediate : listed;
    if (group.count > total - first) group.count = total - first;
    if (group.is_list) listed -= group.count;
    first += group.count;
    *group_of(&cursor->groups, format[1]) = group;
  }
}

static Values operands_in(Cursor *cursor, Piece piece) {
  Group group = *group_of(&cursor->groups, piece.text.at[0]);
  return (Values){cursor->inst->operands + group.first, group.count};
}

static void print_types(Printer *p, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    put_comma(p, i);
    put_type_of(p, values.at[i]);
  }
}

static void print_next_result(Printer *p, Cursor *cursor) {
  const Inst *inst = cursor->inst;
  if (cursor->result < inst->result_count) put_type_of(p, inst->results[cursor->result++]);
}

static void print_results(Printer *p, const Inst *inst, Values targets, bool with_names) {
  const Attr *tie = attr_items(inst->attrs, "tied");
  for (uint32_t i = 0; i < inst->result_count; i++, tie = tie ? tie->next : NULL) {
    Value result = inst->results[i];
    put_comma(p, i);
    if (tie && tie->integer >= 0 && tie->integer < targets.count) {
      put_value(p, targets.at[tie->integer]);
      put(p, " as ");
    } else if (with_names && p->def->values.at[result].name) {
      put_value(p, result);
      put(p, ": ");
    }
    put_type_of(p, result);
  }
}

static void print_type_piece(Printer *p, Cursor *cursor, Piece piece) {
  if (piece.text.count) {
    Values operands = operands_in(cursor, piece);
    print_types(p, operands);
    if (piece.is_result) cursor->result += operands.count;
  } else if (piece.is_list) {
    print_results(p, cursor->inst, operands_of(cursor->inst), false);
  } else {
    print_next_result(p, cursor);
  }
}

static void print_mask(Printer *p, Cursor *cursor) {
  if (!cursor->inst->result_count || type_of(p->def, cursor->inst->results[0]) == TYPE_I1) return;
  put(p, "-> ");
  print_next_result(p, cursor);
}

// ---- Words and attributes ----

static void print_kind(Printer *p, const Inst *inst, Slice set_name) {
  uint32_t value = op_is_core(inst->op) ? inst->operand_count - 1 : 0;
  Type type = inst->operand_count ? type_of(p->def, inst->operands[value]) : TYPE_NONE;
  bool is_float = type_is_float(type_element(p->def->module, type));
  Slice word = kind_to_word(set_name, inst->kind, is_float);
  text_append(output(p), word.at, word.count);
}

static void print_modifiers(Printer *p, const Inst *inst, Slice set_name) {
  const char *set = word_set(set_name);
  for (Slice word; next_word(&set, &word);) {
    if (!find_attr(inst, word)) continue;
    text_append(output(p), word.at, word.count);
    p->wants_space = true;
  }
}

// `count` entries have been printed already.
static void print_entries(Printer *p, const Inst *inst, uint32_t count) {
  EACH_ATTR (attr, inst->attrs) {
    if (format_has_key(op_format(inst->op), attr->key)) continue;
    text_format(output(p), "%s%s = ", count++ ? ", " : "{", attr->key);
    put_attr(p, attr);
  }
  if (count) put(p, "}");
}

static void print_value_dict(Printer *p, const Attr *dict) {
  put(p, "{");
  EACH_ATTR (entry, dict->items) {
    text_format(p->out, "%s = ", entry->key);
    put_value(p, entry->value);
    put(p, " : ");
    put_type_of(p, entry->value);
    if (entry->next) put(p, ", ");
  }
  put(p, "}");
}

static void print_keyed_attr(Printer *p, const Inst *inst, Piece piece) {
  const Attr *attr = find_attr(inst, piece.text);
  if (!attr) return;
  if (piece.kind == PIECE_VALUES || piece.kind == PIECE_PAIRS) {
    put_items(p, attr->items);
  } else if (piece.kind == PIECE_VALUE_DICT) {
    print_value_dict(p, attr);
  } else {
    put_attr(p, attr);
  }
}

static void print_literal(Printer *p, const Inst *inst) {
  const Attr *written = attr_find(inst->attrs, "value");
  if (written) {
    put_attr(p, written);
  } else if (inst->result_count) {
    Type type = type_element(p->def->module, type_of(p->def, inst->results[0]));
    print_bits(inst->immediate, type, output(p));
  }
}

// ---- Irregular pieces ----

static void print_generic(Printer *p, Cursor *cursor) {
  const Inst *inst = cursor->inst;
  const char *kinds = generic_kinds(inst->op);
  if (kinds) {
    put(p, "<");
    print_kind(p, inst, slice_of(kinds));
  }
  print_form(p, cursor, kinds ? "{, FLAGS}>" : "{<FLAGS>}");
  group_operands(cursor, "%a*");
  print_form(p, cursor, " %a* ");
  uint32_t count = 0;
  if (!kinds && inst->kind) text_format(output(p), "%skind = %u", count++ ? ", " : "{", inst->kind);
  if (inst->immediate) {
    put(p, count++ ? ", immediate = " : "{immediate = ");
    put_integer(p, inst->immediate);
  }
  print_entries(p, inst, count);
  print_form(p, cursor, "{ -> ($=*)}");
  while (cursor->region < inst->region_count) print_form(p, cursor, " PARAMS REGION");
}

static void print_bindings(Printer *p, const Cursor *cursor) {
  const Inst *inst = cursor->inst;
  bool has_counter = inst->op == OP_FOR;
  Values params = next_params(cursor);
  uint32_t first = has_counter ? 3 : 0;
  for (uint32_t i = 0; first + i < inst->operand_count && has_counter + i < params.count; i++) {
    put(p, i ? ", " : "(");
    put_value(p, params.at[has_counter + i]);
    put(p, " = ");
    put_value(p, inst->operands[first + i]);
    put(p, " : ");
    put_type_of(p, inst->operands[first + i]);
  }
  if (inst->operand_count > first) put(p, ")");
}

static void print_unroll(Printer *p, Cursor *cursor) {
  int64_t factor = cursor->inst->immediate;
  if (factor) put(p, "unroll");
  if (factor && factor != UNROLL_FULLY) text_format(p->out, "(%" PRId64 ")", factor);
  print_form(p, cursor, "{unroll(VALUE:unroll)}");
}

static void print_else(Printer *p, Cursor *cursor) {
  const Inst *inst = cursor->inst;
  if (inst->region_count < 2) return;
  if (!inst->result_count && is_implied_region(inst, inst->regions[1])) return;
  print_form(p, cursor, "else REGION");
}

static void print_cases(Printer *p, Cursor *cursor) {
  put(p, "{");
  p->indent++;
  EACH_ATTR (key, attr_items(cursor->inst->attrs, "keys")) {
    start_line(p);
    text_format(p->out, "case %" PRId64, key->integer);
    print_form(p, cursor, " REGION");
  }
  start_line(p);
  print_form(p, cursor, "default REGION");
  p->indent--;
  start_line(p);
  put(p, "}");
}

static void print_rows(Printer *p, const Inst *inst) {
  Values row = {inst->operands + 1, inst->result_count};
  put(p, "{");
  p->indent++;
  EACH_ATTR (key, attr_items(inst->attrs, "keys")) {
    start_line(p);
    text_format(p->out, "%" PRId64 " = (", key->integer);
    put_values(p, row);
    put(p, key->next ? ")," : ")");
    row.at += row.count;
  }
  p->indent--;
  start_line(p);
  put(p, "} default(");
  put_values(p, row);
  put(p, ") : ");
  print_types(p, row);
}

// With `all_but_last`, those before the default of a cfg.switch.
static void print_targets(Printer *p, Cursor *cursor, bool all_but_last) {
  if (!cursor->target) cursor->target = attr_items(cursor->inst->attrs, "targets");
  for (uint32_t i = 0; all_but_last ? cursor->target->next != NULL : i == 0; i++) {
    put_comma(p, i);
    text_format(output(p), "^%s", cursor->target->text);
    cursor->target = cursor->target->next;
  }
}

static void print_ranges(Printer *p, Cursor *cursor) {
  const Value *length = cursor->inst->operands;
  put(p, "[");
  EACH_ATTR (alignment, attr_items(cursor->inst->attrs, "align")) {
    text_format(p->out, "align(%" PRId64 ") ", alignment->integer);
    put_value(p, *length++);
    if (alignment->next) put(p, ", ");
  }
  print_form(p, cursor, "] : $=");
}

static void print_outcomes(Printer *p, Values params) {
  if (!params.count) {
    put(p, "()");
    return;
  }
  put(p, "[actual(");
  print_params(p, (Values){params.at, params.count / 2}, NULL);
  put(p, "), expected(");
  print_params(p, values_after(params, params.count / 2), NULL);
  put(p, ")]");
}

// ---- The walk ----

static bool has_data(const Printer *p, Cursor *cursor, Piece piece) {
  const Inst *inst = cursor->inst;
  switch (piece.kind) {
    case PIECE_OPERAND:
    case PIECE_TYPE:
      return (piece.text.count ? operands_in(cursor, piece) : results_of(inst)).count;
    case PIECE_RESULTS: return inst->result_count;
    case PIECE_ARGUMENTS: return inst->operand_count;
    case PIECE_PARAMS: return next_params(cursor).count;
    case PIECE_FLAGS: return inst->flags;
    case PIECE_NAME: return p->def->name;
    case PIECE_ENTRIES: return inst->attrs;
    default: return find_attr(inst, piece.text);
  }
}

static void print_piece(Printer *p, Cursor *cursor, Piece piece) {
  const Inst *inst = cursor->inst;
  Values params = next_params(cursor);
  switch (piece.kind) {
    case PIECE_END:
    case PIECE_IMPLIED:
    case PIECE_EXTENTS: break;
    case PIECE_SPACE: p->wants_space = true; break;
    case PIECE_TEXT: text_append(output(p), piece.text.at, piece.text.count); break;
    case PIECE_OPERAND: put_values(p, operands_in(cursor, piece)); break;
    case PIECE_TYPE: print_type_piece(p, cursor, piece); break;
    case PIECE_MASK: print_mask(p, cursor); break;
    case PIECE_KIND: print_kind(p, inst, piece.text); break;
    case PIECE_FLAGS: print_flags(inst->flags, output(p)); break;
    case PIECE_MODIFIERS: print_modifiers(p, inst, piece.text); break;
    case PIECE_ENTRIES: print_entries(p, inst, 0); break;
    case PIECE_LITERAL: print_literal(p, inst); break;
    case PIECE_NAME: text_format(output(p), "@%s", p->def->name ? p->def->name : "_"); break;
    case PIECE_PARAMS:
      put(p, "(");
      print_params(p, params, op_is_core(inst->op) ? NULL : attr_items(inst->attrs, "params"));
      put(p, ")");
      break;
    case PIECE_RESULT:
    case PIECE_RESULTS: print_results(p, inst, params, true); break;
    case PIECE_DECLARED: print_next_result(p, cursor); break;
    case PIECE_REGION: print_next_region(p, cursor); break;
    case PIECE_HEAD:
    case PIECE_NO_BODY: cursor->region++; break;
    case PIECE_GENERIC: print_generic(p, cursor); break;
    case PIECE_COUNTER: put_value(p, params.count ? params.at[0] : 0); break;
    case PIECE_BINDINGS: print_bindings(p, cursor); break;
    case PIECE_UNROLL: print_unroll(p, cursor); break;
    case PIECE_ELSE: print_else(p, cursor); break;
    case PIECE_CASES: print_cases(p, cursor); break;
    case PIECE_ROWS: print_rows(p, inst); break;
    case PIECE_LABEL:
    case PIECE_LABELS: print_targets(p, cursor, piece.kind == PIECE_LABELS); break;
    case PIECE_ARGUMENTS: print_params(p, operands_of(inst), NULL); break;
    case PIECE_RANGES: print_ranges(p, cursor); break;
    case PIECE_OUTCOMES: print_outcomes(p, params); break;
    default: print_keyed_attr(p, inst, piece); break;
  }
}

void print_form(Printer *p, Cursor *cursor, const char *format) {
  while (*format) {
    Piece piece = next_piece(&format);
    if (piece.kind != PIECE_OPTIONAL) {
      print_piece(p, cursor, piece);
    } else if (!has_data(p, cursor, first_data(format))) {
      format = skip_optional(format);
    }
  }
}
