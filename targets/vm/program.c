// program.c: the public calls of loomc/target/vm.h.
#include "vm/program.h"

#include <string.h>

#include "api/call.h"
#include "api/environment.h"
#include "ir/entry.h"
#include "loom/loom.h"
#include "loom/verify.h"
#include "vm/interpret.h"
#include "vm/vm.h"

DEFINE_HANDLE(vm_program)

loomc_status_t loomc_target_environment_create_vm(loomc_allocator_t allocator,
                                                  loomc_target_environment_t **out_environment) {
  return environment_of(&vm_target, allocator, out_environment);
}

// ---- Loading ----

typedef struct Loading {
  loomc_vm_program_t *program;
  loomc_byte_span_t code;
  bool launchers_only;
} Loading;

static Plan load_entry(Def *def, bool will_run) {
  Diagnostics *log = &def->module->log;
  if (!op_is_core(def->root->op) || body_of(def)->next) {
    report_error(log, def->root->span, "TARGET/ARTIFACT",
                 "this is source that has not been compiled for vm:core");
    return (Plan){0};
  }
  Plan plan = plan_entry(def);
  if (will_run && verify_unlowered(def) && plan.invocations > VM_MAX_INVOCATIONS) {
    report_error(log, def->root->span, "LIMIT/WORKGROUP_SIZE",
                 "the workgroup size is above vm:core's %d invocations", VM_MAX_INVOCATIONS);
  }
  return plan;
}

static void load(Call *call) {
  const Loading *loading = call->data;
  Module *module = call->module;
  module_init(module);
  SourceFile file;
  if (!add_source_file(&module->log, "vm:core artifact", loading->code.data,
                       loading->code.data_length, &file)) {
    return;
  }
  parse_module(module, &file);
  if (!call_failed(call)) verify_module(module);
  Plan *plans = arena_array(&module->arena, Plan, module->defs.count);
  for (uint32_t i = 0; i < module->defs.count && !call_failed(call); i++) {
    Def *def = module->defs.at[i];
    plans[i] = load_entry(def, !loading->launchers_only || def_is_launcher(def));
  }
  loading->program->plans = plans;
}

static void finalize_program(void *handle) {
  heap_release(&((loomc_vm_program_t *)handle)->module.heap);
}

loomc_status_t load_program(loomc_byte_span_t code, bool launchers_only,
                            loomc_allocator_t allocator, loomc_vm_program_t **out_program,
                            loomc_result_t **out_result) {
  CLEAR_OUT(out_program);
  CLEAR_OUT(out_result);
  REQUIRE(code.data || !code.data_length);
  loomc_vm_program_t *program;
  LOOMC_RETURN_IF_ERROR(handle_create(sizeof *program, NULL, allocator, (void *)&program));
  program->handle.finalize = finalize_program;
  share_allocator(&program->module, &program->handle);
  Call call = {
      .work = load, .data = &(Loading){program, code, launchers_only}, .module = &program->module};
  loomc_status_t status = run_call(&call, allocator, out_result);
  if (loomc_result_succeeded(*out_result)) {
    *out_program = program;
  } else {
    handle_release(program);
  }
  return status;
}

loomc_status_t loomc_vm_program_load(loomc_byte_span_t code, loomc_allocator_t allocator,
                                     loomc_vm_program_t **out_program,
                                     loomc_result_t **out_result) {
  return load_program(code, false, allocator, out_program, out_result);
}

// ---- Running ----

const Plan *find_entry(const loomc_vm_program_t *program, loomc_string_view_t name,
                       const char *suffix) {
  for (uint32_t i = 0; i < program->module.defs.count; i++) {
    const char *exported = export_name(program->plans[i].def);
    if (strlen(exported) >= name.size &&
        loomc_string_view_equal(name, loomc_make_string_view(exported, name.size)) &&
        strcmp(exported + name.size, suffix) == 0) {
      return &program->plans[i];
    }
  }
  return NULL;
}

typedef struct Running {
  const Plan *plan;
  loomc_vm_invocation_t invocation;
} Running;

static void run(Call *call) {
  const Running *running = call->data;
  module_init(call->module);
  interpret(running->plan, &running->invocation, call->module, &call->scratch);
}

static loomc_status_t check_count(const Def *def, const char *noun, uint32_t wanted, size_t given) {
  if (given == wanted) return loomc_ok_status();
  return status_of(LOOMC_STATUS_INVALID_ARGUMENT, "%s has %u %s, but the call has %zu",
                   export_name(def), wanted, noun, given);
}

loomc_status_t invoke_entry(const loomc_vm_program_t *program, const Plan *plan,
                            const loomc_vm_invocation_t *invocation, loomc_result_t **out_result) {
  const Def *def = plan->def;
  const Block *body = body_of(def);
  LOOMC_RETURN_IF_ERROR(
      check_count(def, "arguments", body->param_count, invocation->argument_count));
  LOOMC_RETURN_IF_ERROR(
      check_count(def, "results", body->last->operand_count, invocation->result_count));
  Running running = {plan, *invocation};
  if (def->root->op == OP_CORE_FUNC) {
    running.invocation.workgroup_count = (loomc_dimension3_t){1, 1, 1};
    running.invocation.range_first = 0;
    running.invocation.range_length = 1;
  }
  // An empty module lends the run its memory and its log, so the program never changes.
  Module host = {0};
  share_allocator(&host, &program->handle);
  Call call = {.work = run, .data = &running, .module = &host};
  loomc_status_t status = run_call(&call, program->handle.allocator, out_result);
  heap_release(&host.heap);
  return status;
}

loomc_status_t loomc_vm_program_invoke(loomc_vm_program_t *program,
                                       const loomc_vm_invocation_t *invocation,
                                       loomc_result_t **out_result) {
  CLEAR_OUT(out_result);
  REQUIRE(program && invocation && view_is_valid(invocation->entry));
  REQUIRE(invocation->arguments || !invocation->argument_count);
  REQUIRE(invocation->results || !invocation->result_count);
  const Plan *plan = find_entry(program, invocation->entry, "");
  if (plan) return invoke_entry(program, plan, invocation, out_result);
  return status_of(LOOMC_STATUS_NOT_FOUND, "no entry is named '%.*s'",
                   VIEW_ARGUMENTS(invocation->entry));
}
