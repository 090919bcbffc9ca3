// counts.c: workgroup counts that depend on device data, and the kernels that compute them.
#include "command/scheduler.h"
#include "ir/rewrite.h"
#include "loom/loom.h"

enum { MAX_COUNT_DEPTH = 1024 };  // of instructions that wait for one another

// In a serial region the reads get a wave of their own, so that no later launch overtakes them.
void note_readings(Scheduler *s) {
  Expander *x = &s->x;
  bool has_read = false;
  const Inst *inst = s->last_noted ? s->last_noted->next : body_of(x->b.def)->first;
  for (; inst; s->last_noted = inst, inst = inst->next) {
    if (!has_trait(inst, READS)) continue;
    list_push(&x->arena, s->readings, (Reading){s->start, s->image->commands.count});
    table_set(&x->arena, &s->reading_numbers, (uintptr_t)inst, s->readings.count);
    has_read = true;
  }
  if (has_read && !s->concurrent) s->start = ++s->end;
}

// Copies what some values of the program's def depend on.
typedef struct Slicer {
  Rewriter r;
  Scheduler *s;
  uint32_t depth;
  bool failed;
  Reading first, last;
  const Inst *first_read;
  Attr **arguments;  // where the description of the next one goes
} Slicer;

static Value add_buffer_param(Slicer *c, Extent extent) {
  Module *module = c->r.b.module;
  Name name = format_name(module, "data%u", body_of(c->r.b.def)->param_count);
  Attr *item = *c->arguments = attr_new(module, ATTR_DICT, NULL);
  item->items = attr_new_string(module, "name", name);
  item->items->next = attr_new_string(module, "type", "buffer");
  c->arguments = &item->next;
  add_buffer_argument(c->s, extent);
  return build_param(&c->r.b, TYPE_BUFFER, name);
}

static void note_read(Slicer *c, const Inst *inst) {
  uint32_t number = table_get(&c->s->reading_numbers, (uintptr_t)inst);
  if (!number) return;
  Reading reading = c->s->readings.at[number - 1];
  if (!c->first_read || reading.commands < c->first.commands) {
    c->first = reading;
    c->first_read = inst;
  }
  if (reading.wave >= c->last.wave) c->last = reading;
}

static void copy_value(void *data, Value value) {
  Slicer *c = data;
  const ValueInfo *info = &c->r.from->values.at[value];
  if (c->failed || c->r.map[value] || info->depth) return;
  Extent extent;
  if (info->type == TYPE_BUFFER && (!info->inst || info->inst->op == OP_ALLOCATE)) {
    c->failed = !find_buffer_extent(c->s, value, &extent);
    if (!c->failed) c->r.map[value] = add_buffer_param(c, extent);
    return;
  }
  if (!info->inst || c->depth == MAX_COUNT_DEPTH) {
    report_unknown(c->s, "what decides these workgroup counts");
    c->failed = true;
    return;
  }
  c->depth++;
  each_operand(info->inst, copy_value, c);
  c->depth--;
  if (c->failed) return;
  note_read(c, info->inst);
  rewrite_inst(&c->r, info->inst);
}

// One kernel does all the reads, at the time of the last. Nothing may change the others' data
// first.
static void check_early_reads(Slicer *c, Field first_argument) {
  Scheduler *s = c->s;
  const ImageArgument *arguments = s->image->arguments.at;
  for (uint32_t i = c->first.commands; i < c->last.commands; i++) {
    const ImageCommand *between = &s->image->commands.at[i];
    if (between->wave <= c->first.wave) continue;
    const ImageArgument *given = &arguments[between->first_argument];
    for (Field left = between->argument_count; left--; given++) {
      for (Field k = first_argument; k < s->image->arguments.count && spend_work(&s->x, 1); k++) {
        if (given->kind != ARGUMENT_BUFFER ||
            given->value.extent.buffer != arguments[k].value.extent.buffer) {
          continue;
        }
        expand_error(&s->x, "COMMAND/COUNTS",
                     "these counts use reads from before and after a launch that gets their data");
        relate_error(&s->x, c->first_read->span, "move this read after that launch");
        return;
      }
    }
  }
}

void compute_counts(Scheduler *s, const Def *launched, const Value counts[3],
                    ImageCommand *command) {
  Expander *x = &s->x;
  Module *module = x->module;
  Attr *attrs = attr_new(module, ATTR_LIST, "arguments");
  attrs->next = describe_workgroup(module, (uint32_t[]){1, 1, 1}, 1);
  Slicer c = {.s = s, .arguments = &attrs->items};
  ImageCommand writer = {
      .kind = DISPATCH_DIRECT, .first_argument = s->image->arguments.count, .counts = {{1, 1, 1}}};
  spend_work(x, x->b.def->values.count);
  rewrite_start_bare(&c.r, x->b.def, attrs);
  for (int axis = 0; axis < 3; axis++) copy_value(&c, counts[axis]);
  if (c.first_read) check_early_reads(&c, writer.first_argument);

  Extent stored = {add_storage(s, NULL, ROLE_SCRATCH, COUNTS_BYTES, 4), 0, COUNTS_BYTES};
  Builder *b = &c.r.b;
  Value out = add_buffer_param(&c, stored);
  for (int64_t axis = 0; axis < 3 && !c.failed; axis++) {
    // A negative count would read as a huge one.
    Value count = build_with(b, OP_MAXSI, c.r.map[counts[axis]], 0);
    build_store(b, out, build_i32(b, 4 * axis), count);
  }
  Def *kernel = builder_finish(b, NO_VALUES);
  kernel->root->op = OP_CORE_KERNEL;

  // Without the source's names, kernels that compute alike have the same text.
  for (Value value = 1; value < kernel->values.count; value++) {
    if (inst_of(kernel, value)) kernel->values.at[value].name = NULL;
  }
  Text text = {.arena = s->build->scratch};
  print_def(kernel, &text);
  Requirement requirement = {
      .name = module_name(module, "counts"), .kernel = kernel, .follows = launched};
  s->build->find_profile(s->build, launched, &requirement.profile);
  uint64_t key = hash_word(hash_bytes(text.at, text.count), (uintptr_t)requirement.profile.name);
  writer.entry = require_entry(s, key, &requirement);
  writer.wave = c.first_read ? c.last.wave : s->start;
  add_command(s, &writer);
  command->kind = DISPATCH_DYNAMIC;
  command->counts.extent = stored;
  if (command->wave <= writer.wave) command->wave = writer.wave + 1;
}
