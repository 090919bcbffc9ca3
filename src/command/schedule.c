// schedule.c: walks a command program, and turns its launches into waves of dispatches.
#include <string.h>

#include "base/sort.h"
#include "command/scheduler.h"
#include "loom/loom.h"

enum { MAX_COMMANDS = 1 << 17 };  // of one program

// For code that no profile covers. No subgroup size is known, and so no provider can rest on one.
static const Profile NEUTRAL = {
    .family = "generic", .name = "reference", .max_invocations = 1 << 16};

Field add_image_string(Scheduler *s, const char *string) {
  Field offset = s->image->strings.count;
  text_append(&s->image->strings, string, strlen(string) + 1);
  return offset;
}

void report_unknown(Scheduler *s, const char *what) {
  expand_error(&s->x, "COMMAND/NOT_CONSTANT", "%s must be known when the program is built", what);
}

// ---- Entries and commands ----

static Name unique_entry_name(CommandBuild *build, Name wanted) {
  for (;;) {
    uint32_t earlier = table_get(&build->names, (uintptr_t)wanted);
    table_set(build->scratch, &build->names, (uintptr_t)wanted, earlier + 1);
    if (!earlier) return wanted;
    wanted = format_name(build->module, "%s.%u", wanted, earlier);
  }
}

Field require_entry(Scheduler *s, uint64_t key, const Requirement *requirement) {
  CommandBuild *build = s->build;
  uint32_t number = table_get(&build->variants, key);
  if (!number) {
    list_push(build->scratch, build->requirements, *requirement);
    number = build->requirements.count;
    build->requirements.at[number - 1].name = unique_entry_name(build, requirement->name);
    table_set(build->scratch, &build->variants, key, number);
  }
  if (!table_get(&s->entries, number)) {
    Field name = add_image_string(s, build->requirements.at[number - 1].name);
    list_push(build->arena, s->image->entries, name);
    list_push(build->arena, s->program->requirements, number - 1);
    table_set(&s->x.arena, &s->entries, number, s->image->entries.count);
  }
  return table_get(&s->entries, number) - 1;
}

void add_buffer_argument(Scheduler *s, Extent extent) {
  list_push(s->build->arena, s->image->arguments,
            (ImageArgument){ARGUMENT_BUFFER, {.extent = extent}});
}

// A kernel that the host supplies may have offsets of 64 bits.
static void add_argument(Scheduler *s, Value value, bool has_body) {
  Expander *x = &s->x;
  const Bundle *bundle = bundle_of(x, value);
  Type type = bundle->type;
  Extent extent;
  if (info_of(x, bundle)->kind == TYPE_VECTOR) {
    expand_error(x, "UNSUPPORTED/TYPE", "a command program cannot pass a vector");
    return;
  }
  if (!type_is_scalar(type)) {
    if (find_extent(s, value, &extent)) add_buffer_argument(s, extent);
    return;
  }
  int64_t bits = 0;
  Value part = has_body ? narrow_part(x, bundle) : bundle->parts[0];
  if (!known_constant(x, bundle, &bits) && !match_constant(x->b.def, part, &bits))
    report_unknown(s, "a kernel's scalar arguments");
  uint32_t width = type_bits(type);
  Field kind = ARGUMENT_B8 + (width > 8) + (width > 16) + (width > 32);
  if (type_is_address(type)) {
    kind = type == TYPE_INDEX ? ARGUMENT_INDEX : ARGUMENT_OFFSET;
    width = 64;
  }
  list_push(s->build->arena, s->image->arguments,
            (ImageArgument){kind, {{(Field)bits & UINT64_MAX >> (64 - width)}}});
}

static void note_use(Scheduler *s, Field buffer, uint32_t wave) {
  Storage *storage = &s->storage.at[buffer];
  if (!storage->first || wave < storage->first) storage->first = wave + 1;
  if (wave >= storage->last) storage->last = wave + 1;
}

void add_command(Scheduler *s, ImageCommand *command) {
  CommandImage *image = s->image;
  uint32_t wave = (uint32_t)command->wave;
  command->argument_count = image->arguments.count - command->first_argument;
  for (Field i = command->first_argument; i < image->arguments.count; i++) {
    const ImageArgument *argument = &image->arguments.at[i];
    if (argument->kind == ARGUMENT_BUFFER) note_use(s, argument->value.extent.buffer, wave);
  }
  if (command->kind != DISPATCH_DIRECT) note_use(s, command->counts.extent.buffer, wave);
  list_push(s->build->arena, image->commands, *command);
  if (wave >= s->end) s->end = wave + 1;
  if (image->commands.count <= MAX_COMMANDS) return;
  expand_error(&s->x, "LIMIT/COMMANDS", "a program has at most %d commands", MAX_COMMANDS);
  s->x.stopped = true;
}

// ---- Targets ----

typedef struct Context {
  Profile profile;
  bool retarget;
  const Def *target;
  uint32_t subgroup_size;
} Context;

// Without a profile, a target that the source names stands as it is written.
static void enter_target(Scheduler *s, const Def *def) {
  Expander *x = &s->x;
  bool has_profile = s->build->find_profile(s->build, def, &s->profile);
  if (!has_profile) s->profile = NEUTRAL;
  s->options.retarget = !has_profile || s->build->retarget;
  x->subgroup_size = s->profile.subgroup_size;
  Frame *frame = x->frame;
  x->frame = NULL;
  x->subgroup_size_fixed = false;
  adopt_target(x, def);
  if (x->target && !x->subgroup_size) x->subgroup_size = USUAL_SUBGROUP_SIZE;
  x->subgroup_size_fixed = true;
  x->frame = frame;
}

static Context enter_def(Scheduler *s, const Def *def) {
  Expander *x = &s->x;
  Context outer = {s->profile, s->options.retarget, x->target, x->subgroup_size};
  // A program without a target runs under its caller's.
  if (def->root->op != OP_COMMAND_DEF || !x->frame || attr_find(def->root->attrs, "target"))
    enter_target(s, def);
  x->frame = new_frame(x, def);
  return outer;
}

static void leave_def(Scheduler *s, const Context *outer) {
  Expander *x = &s->x;
  s->profile = outer->profile;
  s->options.retarget = outer->retarget;
  x->target = outer->target;
  x->subgroup_size = outer->subgroup_size;
  x->b.span = x->frame->call;
  x->frame = x->frame->caller;
}

// ---- Launches ----

// Holds the current frame to its `where`, and blames `caller`, which has given the values.
static void check_predicates(Expander *x, Frame *caller) {
  Frame *frame = x->frame;
  EACH_ATTR (predicate, attr_items(frame->def->root->attrs, "where")) {
    if (judge_predicate(x, predicate) != REFUTED) continue;
    x->frame = caller;
    expand_error(x, "COMMAND/PREDICATE", "@%s requires %s, which is false here", frame->def->name,
                 spell_attr(&x->arena, frame->def, predicate));
    relate_error(x, predicate->span, "it is required here");
    x->frame = frame;
  }
}

// Binds both lists of the current frame's signature.
static void pass_operands(Expander *x, const Inst *launch, Bundles in) {
  const Inst *root = x->frame->def->root;
  uint32_t count = (uint32_t)launch->immediate;
  if (launch->op != OP_KERNEL_DISPATCH) bind_bundles(x, params_of(root->regions[0]), in);
  bind_bundles(x, params_of(root->regions[root->region_count - 1]),
               (Bundles){in.at + count, in.count - count});
  check_predicates(x, x->frame->caller);
}

// Runs the launch configuration of the current frame. A dispatch has no workload to give it, and
// wants only the workgroup size. NULL if it gives no counts.
static const Block *configure_kernel(Scheduler *s, Requirement *requirement) {
  Expander *x = &s->x;
  const Def *kernel = x->frame->def;
  if (kernel->root->op != OP_KERNEL_DEF) return NULL;
  x->size[0] = x->size[1] = x->size[2] = 0;
  s->has_read_subgroup_size = false;
  bool has_counts = expand_launch_config(x, body_of(kernel)).count;
  if (s->has_read_subgroup_size) requirement->subgroup_size = x->subgroup_size;
  return has_counts ? body_of(kernel) : NULL;
}

// The kernel's frame is the current one.
static void take_workgroup_size(Scheduler *s, const Inst *dispatch) {
  Expander *x = &s->x;
  uint32_t *size = x->size;
  const Attr *item = attr_items(dispatch->attrs, "workgroup_size");
  for (int axis = 0; axis < 3; axis++, item = item ? item->next : NULL) {
    Frame *frame = x->frame;
    x->frame = frame->caller;
    const Bundle *bundle = item ? bundle_of(x, item->value) : NULL;
    x->frame = frame;
    int64_t number = size[axis];
    if ((bundle && !known_constant(x, bundle, &number)) || number < 1 || number > INT32_MAX) {
      report_unknown(s, "a positive workgroup size");
    } else if (size[axis] && size[axis] != number) {
      expand_error(x, "KERNEL/WORKGROUP_SIZE", "the kernel's workgroup size in %c is %u, not %lld",
                   'x' + axis, size[axis], (long long)number);
    }
    size[axis] = (uint32_t)number;
  }
}

static void set_counts(Scheduler *s, const Def *kernel, Bundles counts, ImageCommand *command) {
  Expander *x = &s->x;
  Value parts[3];
  bool is_direct = true;
  for (uint32_t axis = 0; axis < 3; axis++) {
    int64_t number = 1;
    bool is_known = axis >= counts.count || known_constant(x, counts.at[axis], &number);
    if (is_known && (number < 0 || number > UINT32_MAX)) {
      expand_error(x, "COMMAND/COUNTS", "this asks for %lld workgroups in %c", (long long)number,
                   'x' + axis);
    }
    parts[axis] = is_known ? build_i32(&x->b, (int32_t)number) : narrow_part(x, counts.at[axis]);
    command->counts.numbers[axis] = (Field)number;
    is_direct &= is_known;
  }
  if (!is_direct) compute_counts(s, kernel, parts, command);
}

static void set_stored_counts(Scheduler *s, Value view, ImageCommand *command) {
  Extent *extent = &command->counts.extent;
  if (!find_extent(s, view, extent)) return;
  Storage *storage = &s->storage.at[extent->buffer];
  command->kind = extent->offset < storage->parameter_end ? DISPATCH_STATIC : DISPATCH_DYNAMIC;
  if (storage->buffer.alignment < 4) storage->buffer.alignment = 4;
  if (extent->offset % 4 || extent->length != COUNTS_BYTES) {
    expand_error(&s->x, "COMMAND/COUNTS", "stored counts must be dense, and aligned to 4 bytes");
  } else if (storage->buffer.role == ROLE_SCRATCH && storage->first - 1 >= s->start) {
    expand_error(&s->x, "COMMAND/COUNTS", "nothing that runs before this writes its counts");
  }
}

static void launch_kernel(Scheduler *s, const Inst *inst, const Def *kernel, Bundles in) {
  Expander *x = &s->x;
  uint32_t errors = x->errors;
  const char *export = attr_text(kernel->root->attrs, "export");
  Requirement requirement = {.name = export ? module_name(x->module, export) : kernel->name,
                             .kernel = kernel,
                             .follows = kernel};
  s->build->find_profile(s->build, kernel, &requirement.profile);
  Bundles counts = {in.at, (uint32_t)inst->immediate};
  Context outer = enter_def(s, kernel);
  pass_operands(x, inst, in);
  const Block *config = configure_kernel(s, &requirement);
  if (config && inst->op == OP_KERNEL_LAUNCH) counts = bundles_of(x, operands_of(config->last));
  uint64_t key = (uintptr_t)kernel;
  bool has_body = kernel->root->op == OP_KERNEL_DEF;
  if (has_body && x->errors == errors) {
    take_workgroup_size(s, inst);
    memcpy(requirement.size, x->size, sizeof x->size);
    key = choose_variant(s, &requirement);
  }
  leave_def(s, &outer);
  x->errors += inst->op == OP_KERNEL_LAUNCH && !config;
  if (x->errors != errors) return;

  note_readings(s);
  ImageCommand command = {.kind = DISPATCH_DIRECT, .wave = s->start};
  if (type_is_scalar(counts.at[0]->type)) {
    set_counts(s, kernel, counts, &command);
  } else {
    set_stored_counts(s, inst->operands[0], &command);
  }
  if (x->errors != errors) return;
  command.entry = require_entry(s, key, &requirement);
  command.first_argument = s->image->arguments.count;
  for (uint32_t i = (uint32_t)inst->immediate; i < in.count; i++)
    add_argument(s, inst->operands[i], has_body);
  add_command(s, &command);
  if (!s->concurrent) s->start = s->end;
}

// Each child of a concurrent region starts with the region, and the last to end ends it.
static void walk_region(Scheduler *s, const Block *block, bool concurrent) {
  note_readings(s);
  uint32_t start = s->start;
  uint32_t end = s->end;
  bool was_concurrent = s->concurrent;
  s->end = start;
  s->concurrent = concurrent;
  if (block->next || block->last->op == OP_FUNC_UNREACHABLE) {
    report_unknown(s, "the way through a program's blocks");
  } else {
    expand_insts(&s->x, block);
  }
  s->concurrent = was_concurrent;
  if (s->end < end) s->end = end;
  s->start = was_concurrent ? start : s->end;
}

static void walk_program(Scheduler *s) {
  const Inst *root = s->x.frame->def->root;
  Values params = params_of(root->regions[0]);
  for (uint32_t i = 0; i < params.count; i++) {
    bind_bundle(&s->x, params.at[i],
                assume_predicates(&s->x, params.at[i], attr_find(root->attrs, "where")));
  }
  walk_region(s, root->regions[1], false);
}

static void launch_program(Scheduler *s, const Inst *inst, const Def *callee, Bundles in) {
  Expander *x = &s->x;
  for (const Frame *frame = x->frame; frame; frame = frame->caller) {
    if (frame->def != callee) continue;
    expand_error(x, "COMMAND/RECURSION", "@%s launches itself", callee->name);
    relate_error(x, callee->root->span, "it is defined here");
    return;
  }
  Context outer = enter_def(s, callee);
  pass_operands(x, inst, in);
  walk_program(s);
  leave_def(s, &outer);
}

static bool is_unresolved(CommandBuild *build, const Def *def) {
  return build->has_unresolved |=
         def->root->op == OP_COMMAND_DECL || def->root->op == OP_KERNEL_DECL;
}

static void schedule(Scheduler *s, const Inst *inst) {
  Expander *x = &s->x;
  if (x->b.open.count != x->base_depth) {
    report_unknown(s, "whether and how often this runs");
    return;
  }
  if (inst->region_count) {
    walk_region(s, inst->regions[0],
                inst->op == OP_COMMAND_CONCURRENT || inst->op == OP_KERNEL_LAUNCH_CONCURRENT);
    return;
  }
  Bundles in = bundles_of(x, operands_of(inst));
  for (uint32_t i = 0; i < in.count; i++) {
    if (!in.at[i]) return;
  }
  const Def *callee = module_find(x->module, attr_text(inst->attrs, "callee"));
  if (is_unresolved(s->build, callee)) return;
  (inst->op == OP_COMMAND_LAUNCH ? launch_program : launch_kernel)(s, inst, callee, in);
}

// ---- The walk ----

// False for a loop that stays one: it has unknown bounds, or only works on device data.
static bool unroll_loop(Expander *x, const Inst *loop) {
  Bundles in = bundles_of(x, operands_of(loop));
  int64_t bounds[3];
  for (int i = 0; i < 3; i++) {
    if (!known_constant(x, in.at[i], &bounds[i])) return false;
  }
  if (bounds[2] < 1 || (has_trait(loop, READS) && !has_trait(loop, EFFECT))) return false;
  const Block *body = loop->regions[0];
  Bundles carried = {in.at + 3, in.count - 3};
  uint32_t errors = x->errors;
  for (int64_t at = bounds[0]; at < bounds[1] && x->errors == errors; at += bounds[2]) {
    bind_bundle(x, body->params[0], constant_bundle(x, in.at[0]->type, at));
    bind_bundles(x, values_after(params_of(body), 1), carried);
    if (!expand_insts(x, body)) return true;
    carried = bundles_of(x, operands_of(body->last));
    if (at > INT64_MAX - bounds[2]) break;
  }
  bind_bundles(x, results_of(loop), carried);
  return true;
}

static void read_subgroup_size(Scheduler *s, const Inst *inst) {
  Expander *x = &s->x;
  s->has_read_subgroup_size = true;
  if (x->subgroup_size) {
    bind_bundle(x, inst->results[0], constant_bundle(x, TYPE_INDEX, x->subgroup_size));
  } else {
    expand_error(x, "TARGET/MISSING", "this code has no target to give it a subgroup size");
  }
}

static bool intercept(Expander *x, const Inst *inst) {
  Scheduler *s = (Scheduler *)x;
  switch (inst->op) {
    case OP_FOR: return unroll_loop(x, inst);
    case OP_KERNEL_SUBGROUP_SIZE:
    case OP_TARGET_SUBGROUP_SIZE: read_subgroup_size(s, inst); return true;
    case OP_KERNEL_LAUNCH:
    case OP_KERNEL_DISPATCH:
    case OP_KERNEL_LAUNCH_SERIAL:
    case OP_KERNEL_LAUNCH_CONCURRENT:
    case OP_COMMAND_LAUNCH:
    case OP_COMMAND_SERIAL:
    case OP_COMMAND_CONCURRENT: schedule(s, inst); return true;
    default:
      if (!op_has(inst->op, WRITES | ATOMIC | CONVERGENT)) return name_memory(s, inst);
      expand_error(x, "COMMAND/EFFECT", "a command program only launches, and cannot reach %s",
                   op_spelling(inst->op));
      return true;
  }
}

// One that is given no value stays unknown, which is an error only where it is needed.
static void declare_specialization(Scheduler *s, Value param) {
  Expander *x = &s->x;
  const ValueInfo *info = &x->frame->def->values.at[param];
  if (!type_is_scalar(info->type)) {
    report_unknown(s, "an encoding");
    return;
  }
  Bundle *bundle = new_bundle(x, info->type);
  bundle->parts[0] = build_param(&x->b, core_type(info->type), info->name);
  for (uint32_t i = 0; i < s->build->value_count; i++) {
    ConfigBinding given = s->build->values[i];
    int64_t bits = 0;
    if (strcmp(given.key, info->name) != 0) continue;
    if (!parse_scalar(given.value, info->type, &bits)) {
      expand_error(x, "COMMAND/ARGUMENT", "%%%s is of type %s, which cannot be '%s'", info->name,
                   type_name(info->type), given.value);
    }
    bundle = constant_bundle(x, info->type, bits);
  }
  x->frame->bundles[param] = bundle;
}

static int compare_waves(const void *left, const void *right) {
  return (int)(((const ImageCommand *)left)->wave - ((const ImageCommand *)right)->wave);
}

void build_command_program(CommandBuild *build, const Def *root, CommandProgram *out) {
  Module *module = build->module;
  if (is_unresolved(build, root)) return;
  Scheduler s = {.build = build, .program = out, .image = &out->image};
  Expander *x = &s.x;
  s.options.profile = &s.profile;
  Providers providers = {0};
  *x = (Expander){.module = module,
                  .options = &s.options,
                  .providers = &providers,
                  .arena = {.heap = &module->heap},
                  .intercept = intercept};
  index_providers(module, &x->arena, &providers);
  start_probe(x);
  builder_start(&x->b, module, OP_CORE_FUNC, NULL, NULL, root->root->span);
  x->b.folds_math = true;
  x->base_depth = x->b.open.count;
  out->image.strings.arena = build->arena;
  add_image_string(&s, root->name);

  enter_def(&s, root);
  Values specializations = params_of(root->root->regions[0]);
  Values bindings = params_of(root->root->regions[1]);
  for (uint32_t i = 0; i < specializations.count; i++)
    declare_specialization(&s, specializations.at[i]);
  for (uint32_t i = 0; i < bindings.count; i++) declare_binding(&s, bindings.at[i]);
  check_predicates(x, x->frame);
  walk_program(&s);
  list_sort(&x->arena, out->image.commands, compare_waves);
  if (!x->errors) plan_scratch(&s);
  // The expander may give up without a word, to start a kernel again or in code that it doubts.
  if ((x->errors || x->stopped) && !module->log.error_count) {
    report_error(&module->log, x->b.span, "COMMAND/NOT_CONSTANT",
                 "the build cannot work out what this program launches");
  }

  def_release(builder_finish(&x->b, NO_VALUES));
  release_expander(x);
}
