// lower.c: turns each core.check into a branch that fills its record in the log, and an assertion.
#include "ir/rewrite.h"
#include "sanitize/sanitize.h"

typedef struct Lowerer {
  Rewriter r;
  Reporting reporting;
  uint32_t assertion;  // the one that all checks share
  Value log;
  Table records;  // a check's identity, to its position plus one
  uint32_t count;
  Attr **end;  // of the list `checks`
} Lowerer;

static Attr *new_item(Module *module, const Attr *site, const char *message) {
  Name location = format_name(module, "%s:%d:%d", attr_text_or_blank(site, "file"),
                              (int)attr_int(site, "line", 0), (int)attr_int(site, "column", 0));
  Attr *item = attr_new(module, ATTR_DICT, NULL);
  item->items = attr_new_string(module, "location", location);
  item->items->next = attr_new_string(module, "message", message);
  return item;
}

static uint32_t record_of(Lowerer *l, const Inst *check) {
  Module *module = l->r.b.module;
  const Attr *attrs = check->attrs;
  uint64_t key = check_identity(check);
  if (!table_get(&l->records, key)) {
    table_set(&l->r.b.scratch, &l->records, key, ++l->count);
    Attr *item = *l->end =
        new_item(module, attrs, suffixed_name(module, attr_text(attrs, "message"), CHECK_ORIGIN));
    l->end = &item->next;
    attr_append_string(module, &item->items, "code", check_code(check->kind));
    const char *buffer = attr_text(attrs, "buffer");
    if (buffer) attr_append_string(module, &item->items, "buffer", buffer);
  }
  return table_get(&l->records, key) - 1;
}

// Whoever counts the first failure describes it. Gives how many failed before.
static Value log_failure(Lowerer *l, const Inst *check) {
  Builder *b = &l->r.b;
  uint32_t start = record_of(l, check) * CHECK_RECORD_WORDS;
  Value at = build_i32(b, 4 * (start + RECORD_COUNT));
  Value earlier =
      build(b, LIKE(OP_ATOMIC_RMW, .kind = OP_ADDI), TYPE_I32, VALUES(l->log, at, build_i32(b, 1)));
  build_if(b, build_cmpi_with(b, CMP_EQ, earlier, 0));
  uint32_t words = b->def->root->op == OP_CORE_KERNEL ? RECORD_COUNT : RECORD_WORKGROUP;
  for (uint32_t i = 0; i < words; i++) {
    Op id = i < RECORD_INVOCATION ? OP_WORKGROUP_ID : OP_WORKITEM_ID;
    Value word =
        i < RECORD_WORKGROUP ? l->r.map[check->operands[1 + i]] : build_query(b, id, (i + 1) % 3);
    build_store(b, l->log, build_i32(b, 4 * (start + i)), word);
  }
  build_end(b, NO_VALUES);
  return earlier;
}

static void stop_unless(Lowerer *l, Value holds) {
  if (l->reporting != REPORT_ONLY)
    build(&l->r.b, LIKE(OP_ASSERT, .immediate = l->assertion), TYPE_NONE, VALUES(holds));
}

static bool visit(Rewriter *r, const Inst *inst) {
  Lowerer *l = (Lowerer *)r;
  if (inst->op != OP_CHECK) return false;
  Value holds = r->map[inst->operands[0]];
  if (facts_of(r->b.def, holds).min) return true;
  if (!l->log) {
    stop_unless(l, holds);
    return true;
  }
  build_if(&r->b, build_not(&r->b, holds));
  // This is false too, but no pass can move it ahead of the record, as it might a uniform test.
  stop_unless(l, build_cmpi_with(&r->b, CMP_EQ, log_failure(l, inst), -1));
  build_end(&r->b, NO_VALUES);
  return true;
}

// Gives the entry a copy of this list, and gives the end of that copy.
static Attr **extend_list(Def *def, const char *key) {
  Attr *list = attr_new(def->module, ATTR_LIST, key);
  Attr **end = &list->items;
  EACH_ATTR (item, attr_items(def->root->attrs, key)) {
    *end = attr_copy(def->module, item);
    end = &(*end)->next;
  }
  def->root->attrs = attrs_with(def->module, def->root->attrs, key, list);
  return end;
}

Def *lower_checks(const Def *def, const Profile *profile) {
  (void)profile;
  if (!has_op(def->root, OP_CHECK)) return NULL;
  const Attr *attrs = def->root->attrs;

  Lowerer l = {.r = {.visit = visit, .adds_writes = true},
               .reporting = (Reporting)attr_int(attrs, "reporting", 0),
               .assertion = attr_count(attr_items(attrs, "assertions"))};
  rewrite_start(&l.r, def);
  Def *lowered = l.r.b.def;
  *extend_list(lowered, "assertions") =
      new_item(def->module, describe_site(def->module, def->root->span), SILENT_CHECK_MESSAGE);
  if (l.reporting != STOP_ONLY) {
    l.log = build_param(&l.r.b, TYPE_BUFFER, module_name(def->module, "sanitizer_log"));
    l.end = extend_list(lowered, "checks");
  }
  return rewrite_finish(&l.r);
}
