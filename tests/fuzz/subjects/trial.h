// trial.h: one input, taken through the public API as far as it gets. What must hold for any input
// is checked on the way, and a breach aborts.
#ifndef LOOMC_TESTS_TRIAL_H
#define LOOMC_TESTS_TRIAL_H

#include "../../c/support.h"

// An input may start with a line such as `// fuzz: wasm:simd128 scalar`, which chooses among these.
#define CHOICES_MARK "// fuzz:"
#define TARGET_CHOICES                                                           \
  "vm:core", "wasm:simd128", "wasm:relaxed-simd", "wgsl:webgpu", "spirv:webgpu", \
      "spirv:vulkan1.3+bda", "llvm:host", "llvm:nvptx"
#define OTHER_CHOICES                                                                           \
  "retarget", "unchecked", "scalar", "explain", "narrow", "checks", "trap", "report", "device", \
      "link", "source-low", "prepared-low", "cfg", "heavy"

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

typedef struct Trial {
  loomc_string_view_t input, choices, rest;  // the whole, its first line, and what follows that
  loomc_allocator_t allocator;
  size_t live_blocks, total_bytes;
  bool is_exhausted;
  bool is_running;       // code, whose faults have a place only if it records one
  char first_error[64];  // its code, or empty
  struct {
    void *handle;
    void (*release)(void *handle);
  } held[256];
  size_t held_count;
} Trial;

typedef struct Subject {
  const char *name;
  void (*run)(Trial *trial);
  bool is_text;
} Subject;

// NULL if there is none of that name.
const Subject *find_subject(const char *name);
// Leaves the outcome in `trial`.
void run_trial(Trial *trial, const Subject *subject, loomc_string_view_t input);

// ---- For subjects ----

// All trials share it.
extern Kit kit;

#define HOLDS(condition) ((condition) ? (void)0 : breach(#condition, VIEW("")))
_Noreturn void breach(const char *what, loomc_string_view_t detail);

bool chooses(const Trial *trial, const char *word);
// NULL if the input chooses none.
const char *chosen_target(const Trial *trial);

// Releases `handle` when the trial ends. `kind` is as in loomc_KIND_release.
#define HOLD(trial, kind, handle) hold(trial, handle, release_##kind)
void hold(Trial *trial, void *handle, void (*release)(void *handle));
#define HELD_KINDS(X) \
  X(result)           \
  X(source)           \
  X(module)           \
  X(target_profile) X(pass_program) X(linker) X(link_index) X(product) X(request) X(vm_program)
#define DECLARE_RELEASE(kind) void release_##kind(void *handle);
HELD_KINDS(DECLARE_RELEASE)

// Only running out of memory may give a status.
bool is_done(Trial *trial, loomc_status_t status);
// Checks and holds the result of the call that gave `status`. True if it succeeded.
bool succeeds(Trial *trial, loomc_status_t status, loomc_result_t *const *result);
// The same for a call on our own output, which must not be refused.
bool must_succeed(Trial *trial, loomc_status_t status, loomc_result_t *const *result);

// These give NULL on failure. Text of our own must parse.
loomc_source_t *source_of(Trial *trial, const char *name, loomc_string_view_t text);
loomc_module_t *parse(Trial *trial, const char *name, loomc_string_view_t text, bool is_ours);

// Where FUZZ_SEEDS names a folder, saves an output there as a seed for another subject.
void sow(const Trial *trial, const char *subject, loomc_string_view_t bytes);

// programs.c. `profile` and `program` may be NULL, to leave them to the input's choices.
void compile_and_use(Trial *trial, loomc_module_t *module, loomc_target_profile_t *profile,
                     const loomc_pass_program_t *program);
void try_loom(Trial *trial);
void try_wgsl(Trial *trial);

// settings.c
void try_config(Trial *trial);
void try_profile(Trial *trial);
void try_passes(Trial *trial);

// stored.c
void link_and_compile(Trial *trial, loomc_string_view_t image, bool is_ours);
void read_commands(Trial *trial, loomc_string_view_t image, bool is_ours);
void run_artifact(Trial *trial, loomc_string_view_t code, bool is_ours);
void try_index(Trial *trial);
void try_commands(Trial *trial);
void try_vm(Trial *trial);

static inline loomc_byte_span_t bytes_of(loomc_string_view_t view) {
  return loomc_make_byte_span(view.data, view.size);
}

// Moves `text` past the next `mark`, and gives what follows up to one of `ends`. Empty if none.
loomc_string_view_t next_after(loomc_string_view_t *text, const char *mark, const char *ends);

#endif
