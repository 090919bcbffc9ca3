// host.c: calls one function of a shared library that clang has made from our LLVM IR.
//
// Usage: host LIBRARY SYMBOL [RUNTIME]. Standard input has 64-bit words: a Job, each slot, which
// buffer each slot points into, and each buffer's length; then the buffers' bytes. The status, the
// slots and the bytes go back. Each buffer touches a page that cannot be read.
//
// For a device module it also plays the GPU: each thread of a block is a coroutine.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { MAX_THREADS = 1024, WARP = 32, STACK_BYTES = 1 << 18, MAX_SLOTS = 4096 };

typedef struct Job {
  uint64_t slot_count, buffer_count, guards_start;
  uint64_t block[3], grid[3], first, count;  // `block` is zeros for llvm:host
} Job;

typedef struct Barrier {
  uint32_t waiting, round;
} Barrier;

static Job job;
static uint64_t slots[MAX_SLOTS];
static int32_t (*function)(uint64_t *slots);

static _Noreturn void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

// ---- The GPU ----

static ucontext_t scheduler, threads[MAX_THREADS];
static char has_ended[MAX_THREADS];
static uint32_t thread, thread_count, progress, offered[MAX_THREADS];
static uint64_t block;
static Barrier block_barrier, warp_barriers[MAX_THREADS / WARP];

// Stricter than hardware, where threads that have ended count as arrived.
static void meet(Barrier *barrier, uint32_t count) {
  uint32_t round = barrier->round;
  progress++;
  if (++barrier->waiting == count) *barrier = (Barrier){0, round + 1};
  while (barrier->round == round) swapcontext(&threads[thread], &scheduler);
}

void nvvm_barrier0(void) { meet(&block_barrier, thread_count); }

void nvvm_bar_warp_sync(int32_t mask) {
  uint32_t left = thread_count - thread / WARP * WARP;
  if (mask != -1) fail("a partial mask");
  meet(&warp_barriers[thread / WARP], left < WARP ? left : WARP);
}

uint32_t nvvm_shfl_sync_idx_i32(int32_t mask, uint32_t value, uint32_t lane, int32_t clamp) {
  uint32_t source = thread / WARP * WARP + lane % WARP;
  if (clamp != WARP - 1) fail("a shuffle within part of a warp");
  offered[thread] = value;
  nvvm_bar_warp_sync(mask);
  value = source < thread_count ? offered[source] : 0xDEADBEEF;
  nvvm_bar_warp_sync(mask);
  return value;
}

float nvvm_shfl_sync_idx_f32(int32_t mask, float value, uint32_t lane, int32_t clamp) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits = nvvm_shfl_sync_idx_i32(mask, bits, lane, clamp);
  memcpy(&value, &bits, sizeof bits);
  return value;
}

#define REGISTER(name, value) \
  uint32_t nvvm_read_ptx_sreg_##name(void) { return (uint32_t)(value); }
REGISTER(tid_x, thread % job.block[0])
REGISTER(tid_y, thread / job.block[0] % job.block[1])
REGISTER(tid_z, thread / job.block[0] / job.block[1])
REGISTER(ctaid_x, block % job.grid[0])
REGISTER(ctaid_y, block / job.grid[0] % job.grid[1])
REGISTER(ctaid_z, block / job.grid[0] / job.grid[1])
REGISTER(nctaid_x, job.grid[0])
REGISTER(nctaid_y, job.grid[1])
REGISTER(nctaid_z, job.grid[2])

void nvvm_membar_gl(void) {}
void nvvm_membar_cta(void) {}
float nvvm_rsqrt_approx_f(float x) { return 1 / sqrtf(x); }
float nvvm_ex2_approx_f(float x) { return exp2f(x); }
float nvvm_lg2_approx_f(float x) { return log2f(x); }
float nvvm_sin_approx_f(float x) { return sinf(x); }
float nvvm_cos_approx_f(float x) { return cosf(x); }

static void run_thread(void) {
  function(slots);
  has_ended[thread] = 1;
  progress++;
}

// Threads take turns upwards or downwards, so that a missing barrier shows either way.
static void run_block(char *stacks) {
  for (thread = 0; thread < thread_count; thread++) {
    getcontext(&threads[thread]);
    threads[thread].uc_stack.ss_sp = stacks + (size_t)thread * STACK_BYTES;
    threads[thread].uc_stack.ss_size = STACK_BYTES;
    threads[thread].uc_link = &scheduler;
    makecontext(&threads[thread], run_thread, 0);
    has_ended[thread] = 0;
  }
  while (memchr(has_ended, 0, thread_count)) {
    progress = 0;
    for (uint32_t turn = 0; turn < thread_count; turn++) {
      thread = block % 2 ? turn : thread_count - 1 - turn;
      if (!has_ended[thread]) swapcontext(&scheduler, &threads[thread]);
    }
    if (!progress) fail("threads wait for one another for ever");
  }
}

static void run_grid(void) {
  thread_count = (uint32_t)(job.block[0] * job.block[1] * job.block[2]);
  char *stacks = malloc((size_t)thread_count * STACK_BYTES);
  for (block = job.first; block < job.first + job.count; block++) run_block(stacks);
  free(stacks);
}

// ---- The call ----

static void receive(void *into, size_t bytes) {
  if (fread(into, 1, bytes, stdin) != bytes) fail("the input is cut short");
}

static char *allocate_guarded(size_t bytes) {
  size_t page = (size_t)getpagesize();
  size_t room = (bytes + page - 1) / page * page;
  char *all = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED || mprotect(all + page, room, PROT_READ | PROT_WRITE)) fail("no memory");
  return all + page + (job.guards_start ? 0 : room - bytes);
}

int main(int count, char **arguments) {
  static uint64_t targets[MAX_SLOTS], lengths[MAX_SLOTS];
  static char *buffers[MAX_SLOTS];
  if (count > 3 && !dlopen(arguments[3], RTLD_NOW | RTLD_GLOBAL)) fail(dlerror());
  void *library = dlopen(arguments[1], RTLD_NOW);
  if (!library || !(function = dlsym(library, arguments[2]))) fail(dlerror());
  receive(&job, sizeof job);
  if (job.slot_count > MAX_SLOTS) fail("too many slots");
  receive(slots, 8 * job.slot_count);
  receive(targets, 8 * job.slot_count);
  receive(lengths, 8 * job.buffer_count);
  for (uint64_t i = 0; i < job.buffer_count; i++) {
    receive(buffers[i] = allocate_guarded(lengths[i]), lengths[i]);
  }
  for (uint64_t i = 0; i < job.slot_count; i++) {
    if (targets[i]) slots[i] += (uintptr_t)buffers[targets[i] - 1];
  }
  int64_t status = job.block[0] ? (run_grid(), 0) : function(slots);
  fwrite(&status, 8, 1, stdout);
  fwrite(slots, 8, job.slot_count, stdout);
  for (uint64_t i = 0; i < job.buffer_count; i++) fwrite(buffers[i], 1, lengths[i], stdout);
  return 0;
}
