// settings.c: config, device profiles and lists of passes, each applied to a fixed program.
#include "loomc/target/spirv/target_env.h"
#include "trial.h"

static const char CONFIGURED_LOOM[] =
    "config.decl @tile.width : %v: index where [range(%v, 1, 64), pow2(%v)]\n"
    "config.def @tile.start = 0 : offset\n"
    "config.def @flag = true : i1\n"
    "config.def @byte = 1 : i8\n"
    "config.def @long = 1 : i64\n"
    "config.def @half = 1.0 : f16\n"
    "config.def @real = 1.0 : f64\n"
    "config.def @layout = #encoding.layout.dense : encoding<layout>\n"
    "func.def public @get(%b: buffer) -> (i1, i8, i64, f16, f64, f32) {\n"
    "  %width = config.get @tile.width : index\n"
    "  %start = config.get @tile.start : offset\n"
    "  %layout = config.get @layout : encoding<layout>\n"
    "  %view = buffer.view %b[%start] : buffer -> view<[%width]xf32, %layout>\n"
    "  %0 = config.get @flag : i1\n"
    "  %1 = config.get @byte : i8\n"
    "  %2 = config.get @long : i64\n"
    "  %3 = config.get @half : f16\n"
    "  %4 = config.get @real : f64\n"
    "  %5 = view.load %view[0] : view<[%width]xf32, %layout> -> f32\n"
    "  func.return %0, %1, %2, %3, %4, %5 : i1, i8, i64, f16, f64, f32\n"
    "}\n";

static const char CONFIGURED_WGSL[] =
    "enable f16;\n"
    "@id(7) override long = 4u; override flag = true; override byte = 1; override half = 1h;\n"
    "override real = 1f;\n"
    "var<workgroup> tile: array<f32, long>;\n"
    "@compute @workgroup_size(long) fn main() {\n"
    "  if flag { tile[1] = real * f32(half) * f32(7 / byte); }\n"
    "}\n";

// It has something for most passes to do, and for a device to lack.
static const char KERNEL[] =
    "enable f16, subgroups;\n"
    "@group(0) @binding(0) var<storage, read_write> data: array<f16>;\n"
    "var<workgroup> tile: array<f32, 16>;\n"
    "@compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {\n"
    "  var own = array(1f, 2, 3, 4, 5, 6, 7, 8, 9);\n"
    "  tile[i] = subgroupAdd(own[i]);\n"
    "  for (var k = 2u; k > 0; k /= 2) { workgroupBarrier(); if i < k { tile[i] += tile[i + k]; } "
    "}\n"
    "  if i > 9 { return; }\n"
    "  data[i] = f16(tile[0]);\n"
    "}\n";

static void configure(Trial *trial, const char *name, const char *text,
                      loomc_config_options_t config) {
  loomc_module_t *module = parse(trial, name, VIEW(text), true);
  if (!module) return;
  loomc_compile_artifact_options_t options = {.target_profile = kit.vm, .config = &config};
  loomc_result_t *result;
  loomc_status_t status = loomc_compile_artifact(kit.compiler, kit.workspace, NULL, module,
                                                 &options, trial->allocator, &result);
  succeeds(trial, status, &result);
}

// The input is a JSON object, or else KEY=VALUE.
void try_config(Trial *trial) {
  loomc_string_view_t rest = trial->rest;
  loomc_config_options_t config = {.json_object = rest};
  loomc_config_binding_t binding = {.key = next_after(&rest, "@", "=")};
  if (binding.key.size && rest.size && !contains(trial->rest, "{")) {
    binding.value = loomc_make_string_view(rest.data + 1, rest.size - 1);
    // The API refuses a NUL there as a misuse.
    if (memchr(rest.data, 0, rest.size)) return;
    config = (loomc_config_options_t){.bindings = &binding, .binding_count = 1};
  }
  if (chooses(trial, "wgsl:") || chooses(trial, "spirv:")) {
    configure(trial, "fixed.wgsl", CONFIGURED_WGSL, config);
  } else {
    configure(trial, "fixed.loom", CONFIGURED_LOOM, config);
  }
}

// NULL on failure.
static loomc_target_profile_t *import(Trial *trial, loomc_string_view_t text,
                                      loomc_target_profile_options_t options, bool is_ours) {
  options.source = source_of(trial, "profile.json", text);
  if (!options.source) return NULL;
  loomc_target_profile_t *profile;
  loomc_result_t *result;
  loomc_status_t status =
      loomc_target_profile_create(kit.environment, &options, trial->allocator, &profile, &result);
  HOLD(trial, target_profile, profile);
  return (is_ours ? must_succeed : succeeds)(trial, status, &result) ? profile : NULL;
}

// Empty if memory ran out.
static loomc_string_view_t save(Trial *trial, const loomc_target_profile_t *profile) {
  loomc_result_t *result;
  return must_succeed(trial, loomc_target_profile_save(profile, trial->allocator, &result), &result)
             ? text_of_artifact(result, 0)
             : loomc_string_view_empty();
}

void try_profile(Trial *trial) {
  loomc_target_profile_options_t options = {
      .target = VIEW(chooses(trial, "device") ? NULL : chosen_target(trial)),
      .profile_name = VIEW(chooses(trial, "narrow") ? "VP_TEST_high" : NULL),
      .device_index = chooses(trial, "scalar")};
  loomc_target_profile_t *profile = import(trial, trial->rest, options, false);
  if (!profile) return;
  loomc_string_view_t saved = save(trial, profile);
  const loomc_target_profile_t *again =
      import(trial, saved, (loomc_target_profile_options_t){0}, true);
  if (again && !loomc_string_view_equal(saved, save(trial, again)) && !trial->is_exhausted)
    breach("a saved profile opens as another", saved);
  loomc_spirv_target_env_t env;
  loomc_status_free(loomc_spirv_target_profile_query_target_env(profile, &env));
  loomc_module_t *module = parse(trial, "fixed.wgsl", VIEW(KERNEL), true);
  if (module) compile_and_use(trial, module, profile, NULL);
}

void try_passes(Trial *trial) {
  loomc_pass_program_t *program;
  loomc_result_t *result;
  loomc_status_t status = loomc_pass_program_create_from_pipeline_text(
      kit.context, trial->input, NULL, trial->allocator, &program, &result);
  HOLD(trial, pass_program, program);
  if (!succeeds(trial, status, &result)) return;
  loomc_module_t *module = parse(trial, "fixed.wgsl", VIEW(KERNEL), true);
  if (module) compile_and_use(trial, module, NULL, program);
}
