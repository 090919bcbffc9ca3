// old_spellings.c: what earlier revisions of Loom wrote, turned into what it means today.
#include <string.h>

#include "loom/parser.h"

// Without a format, the op's own serves.
static const struct {
  char name[24];
  Op op;
  const char *format;
} renamed_ops[] = {
    {"vector.constant", OP_VECTOR_SPLATI, NULL},
    {"func.template", OP_TEMPLATE_DEF, NULL},
    {"func.ukernel", OP_TEMPLATE_UKERNEL, NULL},
    {"func.apply", OP_TEMPLATE_APPLY, NULL},
    {"command.program.def", OP_COMMAND_DEF, NULL},
    {"command.program.decl", OP_COMMAND_DECL, NULL},
    {"command.program.launch", OP_COMMAND_LAUNCH, NULL},
    {"global.rodata", OP_GLOBAL_RODATA_DEF, "@ = BYTES:data{, align INT:align}"},
    {"kernel.exit", OP_FUNC_EXIT, "%c : $c{ REGION}"},
};

// Pairs of an old word and its new one.
static const char encoding_names[] =
    "dense encoding.layout.dense strided encoding.layout.strided "
    "matrix_operand encoding.operand physical_storage encoding.storage";
static const char predicate_names[] = "mul multiple_of pow2 power_of_two min ge max le";
static const char cache_scopes[] = "cu workgroup se cluster";

static const struct {
  const char *name;
  int64_t elements, bytes;
} ggml_blocks[] = {{"q4_0", 32, 18},   {"q8_0", 32, 34},   {"q4_k", 256, 144},
                   {"q5_k", 256, 176}, {"q6_k", 256, 210}, {"q8_1_x4", 128, 144}};

static Name renew_word(Parser *p, const char *pairs, Name word) {
  for (Slice old, new; next_word(&pairs, &old) && next_word(&pairs, &new);) {
    if (slice_is(old, word)) return slice_name(p, new);
  }
  return word;
}

// ---- Attributes ----

void renew_predicate(Parser *p, Attr *predicate) {
  predicate->text = renew_word(p, predicate_names, predicate->text);
}

void renew_entry(Parser *p, Attr *entry) {
  if (entry->kind != ATTR_WORD || strcmp(entry->key, "cache_scope") != 0) return;
  entry->text = renew_word(p, cache_scopes, entry->text);
}

// Parameters that only repeat what the new name implies are dropped.
static void renew_ggml(Parser *p, Attr *encoding) {
  const char *name = encoding->text + (strncmp(encoding->text, "ggml_", 5) == 0 ? 5 : 0);
  for (size_t i = 0; i < COUNT_OF(ggml_blocks); i++) {
    if (strcmp(name, ggml_blocks[i].name) != 0) continue;
    encoding->text = format_name(p->module, "ggml.%s", name);
    const char *keys = "block block_elems storage_bytes";
    for (Slice word; next_word(&keys, &word);) {
      Name key = slice_name(p, word);
      int64_t implied = *keys ? ggml_blocks[i].elements : ggml_blocks[i].bytes;
      if (attr_int(encoding->items, key, 0) == implied) attr_take(&encoding->items, key);
    }
  }
}

void renew_encoding(Parser *p, Attr *encoding) {
  Attr *only = encoding->items && !encoding->items->next ? encoding->items : NULL;
  if (strcmp(encoding->text, "strided") == 0 && attr_find(only, "stride")) {
    encoding->items = attr_new(p->module, ATTR_LIST, "strides");
    encoding->items->items = attr_take(&only, "stride");
    encoding->items->span = encoding->items->items->span;
    encoding->items->items->key = NULL;
  } else if (strcmp(encoding->text, "numeric_transform") == 0 &&
             attr_is(encoding->items, "family", "hadamard")) {
    encoding->text = module_name(p->module, "transform.hadamard");
    attr_take(&encoding->items, "family");
  }
  encoding->text = renew_word(p, encoding_names, encoding->text);
  renew_ggml(p, encoding);
}

// ---- Ops ----

static size_t find_renamed(Slice name) {
  size_t i = 0;
  while (i < COUNT_OF(renamed_ops) && !slice_is(name, renamed_ops[i].name)) i++;
  return i;
}

Op renamed_op(Slice name) {
  size_t found = find_renamed(name);
  return found < COUNT_OF(renamed_ops) ? renamed_ops[found].op : OP_NONE;
}

// Of an op that kept its name, or NULL if what follows is new.
static const char *old_format(Parser *p, Op op) {
  bool has_kind = at(p, "<");
  if (op == OP_BUFFER_ALLOCA && !has_kind) return "%n DICT : $=";
  if (op == OP_BUFFER_ASSUME_MEMORY_SPACE && !has_kind) return "%b DICT : $b=";
  if (op != OP_KERNEL_BARRIER || !has_kind) return NULL;
  Token after_kind = peek_after(peek_after(peek_after(p->token)));
  return slice_is(after_kind.text, "{") ? "<KIND:space> DICT" : NULL;
}

void choose_old_form(Parser *p) {
  Draft *draft = p->draft;
  Op *op = &draft->inst.op;
  if (*op == OP_FUNC_RETURN && p->in_template) *op = OP_TEMPLATE_RETURN;
  if (*op == OP_ENCODING_ISA && !at(p, "<")) {
    *op = OP_ENCODING_CATEGORY;
    draft->format = op_format(*op);
  }
  size_t found = find_renamed(draft->name.text);
  bool is_renamed = found < COUNT_OF(renamed_ops);
  const char *format = is_renamed ? renamed_ops[found].format : old_format(p, *op);
  draft->is_old = is_renamed || format;
  if (format) draft->format = format;
}

// Moves a required entry of an old dictionary to the draft, unless `key` is NULL.
static const Attr *move_entry(Parser *p, Attr **entries, const char *old_key, AttrKind kind,
                              const char *key) {
  Attr *entry = attr_take(entries, old_key);
  if (!entry || entry->kind != kind) {
    fail(p, entry ? entry->span : p->draft->inst.span, "SYNTAX/KEY", "%.*s needs %s as its '%s'",
         SLICE_ARGUMENTS(p->draft->name.text), kind == ATTR_INT ? "an integer" : "a word", old_key);
    return NULL;
  }
  if (key) add_attr(p, key, entry);
  return entry;
}

static void move_space(Parser *p, Attr **entries) {
  const Attr *space = move_entry(p, entries, "memory_space", ATTR_WORD, NULL);
  Slice set_name = slice_of("space");
  if (!space || kind_from_word(set_name, slice_of(space->text), &p->draft->inst.kind)) return;
  fail(p, space->span, "SYNTAX/EXPECTED", "expected %s, found '%s'",
       words_text(p, word_set(set_name)), space->text);
}

static void spread_dictionary(Parser *p) {
  Draft *draft = p->draft;
  Attr *entries = draft->attrs.first;
  draft->attrs = (AttrList){0};
  if (draft->inst.op == OP_KERNEL_BARRIER) {
    move_entry(p, &entries, "scope", ATTR_WORD, "scope");
    move_entry(p, &entries, "ordering", ATTR_WORD, "ordering");
  } else {
    move_space(p, &entries);
  }
  if (draft->inst.op == OP_BUFFER_ALLOCA) {
    move_entry(p, &entries, "base_alignment", ATTR_INT, "align");
  }
  if (!entries) return;
  fail(p, entries->span, "SYNTAX/KEY", "%.*s takes no '%s'", SLICE_ARGUMENTS(draft->name.text),
       entries->key);
}

void finish_old_form(Parser *p) {
  Draft *draft = p->draft;
  switch (draft->inst.op) {
    case OP_VECTOR_SPLATI:
      if (draft->literal->kind == ATTR_FLOAT) draft->inst.op = OP_VECTOR_SPLATF;
      break;
    case OP_FUNC_EXIT:
      if (!draft->regions.count) add_empty_region(p, OP_NONE);
      end_block_with(p, draft->regions.at[0], OP_KERNEL_RETURN);
      break;
    case OP_BUFFER_ALLOCA:
    case OP_BUFFER_ASSUME_MEMORY_SPACE:
    case OP_KERNEL_BARRIER: spread_dictionary(p); break;
    default: break;
  }
}
