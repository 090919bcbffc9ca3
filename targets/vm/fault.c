// fault.c: carry source places into the artifact, and turn a fault into a diagnostic there.
#include "vm/fault.h"

#include "sanitize/sanitize.h"

// Places beyond this are not believed.
enum { MAX_POSITION = 1 << 22 };

static void record_site(void *module, const Inst *inst) {
  if (!inst->attrs && (inst->op == OP_ASSERT || needs_whole_workgroup(inst)))
    ((Inst *)inst)->attrs = describe_site(module, inst->span);
}

Def *record_fault_sites(const Def *def, const Profile *profile) {
  (void)profile;
  each_inst(def->root, record_site, def->module);
  return NULL;
}

// Adds to `log` a stand-in for the source file, blank but for the recorded line.
static Span restore_site(const Attr *attrs, Diagnostics *log) {
  const char *name = attr_text(attrs, "file");
  const char *quoted = attr_text(attrs, "text");
  uint64_t line = (uint64_t)attr_int(attrs, "line", 0);
  uint64_t column = (uint64_t)attr_int(attrs, "column", 0);
  if (!name || !quoted || line > MAX_POSITION || column > MAX_POSITION) return (Span){0, 0};
  Text text = {.arena = log->arena};
  while (line-- > 1) text_byte(&text, '\n');
  while (column-- > 1) {
    text_byte(&text, *quoted ? *quoted++ : ' ');
    while ((*quoted & 0xC0) == 0x80) text_byte(&text, *quoted++);
  }
  uint32_t start = text.count;
  text_put(&text, quoted);
  SourceFile file;
  if (!add_source_file(log, name, text_string(&text), text.count, &file)) return (Span){0, 0};
  return (Span){file.start + start, file.start + file.length};
}

static const char *assertion_message(const Def *def, uint64_t number) {
  EACH_ATTR (assertion, attr_items(def->root->attrs, "assertions")) {
    const char *message = attr_text(assertion->items, "message");
    if (number-- == 0 && message) return message;
  }
  return "";
}

static void fail_assertion(Machine *m, Span span, const char *message) {
  report_error(m->log, span, "KERNEL/ASSERTION", "assertion failed in %s: %s",
               export_name(m->plan->def), message);
}

void report_assertion(Machine *m, const Inst *inst) {
  fail_assertion(m, restore_site(inst->attrs, m->log),
                 assertion_message(m->plan->def, (uint64_t)inst->immediate));
}

// Fills in a message's numbers, as for invocation `who` of the run.
static const char *describe(Machine *m, const char *message, int32_t first, int32_t second,
                            uint32_t id_in_run) {
  int32_t words[RECORD_COUNT] = {first, second};
  uint64_t who = m->call->range_first * m->plan->invocations + id_in_run;
  for (int i = 0; i < 6; i++) {
    uint32_t extent = i < 3 ? m->plan->size[i] : m->grid[i - 3];
    words[i < 3 ? RECORD_INVOCATION + i : RECORD_WORKGROUP + i - 3] = (int32_t)(who % extent);
    who /= extent;
  }
  Text text = {.arena = m->log->arena};
  for (const char *at = suffixed_name(m->host, message, CHECK_ORIGIN); *at; at++) {
    if (at[0] == '{' && (uint8_t)(at[1] - '0') < RECORD_COUNT && at[2] == '}') {
      text_format(&text, "%d", words[at[1] - '0']);
      at += 2;
    } else {
      text_byte(&text, *at);
    }
  }
  return text_string(&text);
}

void report_divergence(Machine *m, const Inst *inst, const Active *arrived) {
  const uint32_t *group = m->workgroup;
  Span span = restore_site(inst->attrs, m->log);
  report_error(m->log, span, "KERNEL/DIVERGENT_BARRIER",
               "only %u of the %u invocations of workgroup (%u, %u, %u) reached this %s",
               arrived->count, m->plan->invocations, group[0], group[1], group[2],
               inst->op == OP_BARRIER ? "barrier" : "workgroup collective");
  uint32_t absent = 0;
  while (absent < arrived->count && arrived->ids[absent] == absent) absent++;
  report_related(m->log, (Span){0}, "%s", describe(m, "it is missed", 0, 0, m->base + absent));
}

// Whether a finding is still to be put into words.
static bool is_news(Machine *m, uint64_t identity) {
  if (m->log->error_count || m->reported.count >= DEFAULT_MAX_ERRORS ||
      table_get(&m->reported, identity)) {
    return false;
  }
  table_set(m->arena, &m->reported, identity, 1);
  if (m->reporting == STOP_ONLY) fail_assertion(m, (Span){0}, SILENT_CHECK_MESSAGE);
  return m->reporting != STOP_ONLY;
}

static void report_finding(Machine *m, const Inst *inst, const char *code, const char *message) {
  log_any(m->log, m->reporting == REPORT_ONLY ? SEVERITY_WARNING : SEVERITY_ERROR,
          pack_span(restore_site(inst->attrs, m->log)), code, "%s", message);
}

void report_check(Machine *m, const Inst *inst, uint32_t id) {
  if (!is_news(m, check_identity(inst))) return;
  report_finding(
      m, inst, check_code(inst->kind),
      describe(m, attr_text(inst->attrs, "message"), (int32_t)column(m, inst->operands[1])[id],
               (int32_t)column(m, inst->operands[2])[id], m->base + id));
}

static const char *access_noun(const Inst *inst) {
  return inst->op == OP_LOAD ? "load" : inst->op == OP_STORE ? "store" : "atomic";
}

void report_race(Machine *m, const Inst *earlier, uint32_t who) {
  const Touch *touch = &m->touch;
  const Inst *inst = touch->inst;
  const Plan *plan = m->plan;
  // A race is the same whichever of its accesses came first.
  if (!is_news(m, check_identity(inst) + (earlier ? check_identity(earlier) : 0))) return;
  uint32_t slot = touch->buffer - 1;
  Value buffer = slot < plan->allocations.count
                     ? plan->allocations.at[slot]->results[0]
                     : body_of(plan->def)->params[slot - plan->allocations.count];
  Name message = format_name(m->host, "this %s of element {0} of '%s' %s", access_noun(inst),
                             buffer_label(plan->def, buffer),
                             earlier ? "is in a race" : "reads what nothing has written");
  report_finding(m, inst, earlier ? "SANITIZER/RACE" : "SANITIZER/UNWRITTEN",
                 describe(m, message, (int32_t)touch->element, 0, m->base + touch->id));
  if (!earlier) return;
  Span span = restore_site(earlier->attrs, m->log);
  report_related(m->log, span, "nothing orders it with this %s",
                 describe(m, access_noun(earlier), 0, 0, who));
}
