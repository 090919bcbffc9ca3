// refusals.h: an allocator that refuses a call's requests one after another, until the call is let
// through.
#ifndef LOOMC_TESTS_REFUSALS_H
#define LOOMC_TESTS_REFUSALS_H

#include <execinfo.h>

#include "base/table.h"
#include "support.h"

// An arena takes its memory in blocks, so most places that allocate never meet a refusal. With
// EACH_PLACE every allocation is a request, and one is refused if its callers are new.
typedef enum Mode { NO_REFUSALS, EACH_REQUEST, EACH_PLACE } Mode;

static Mode mode;

// This copy of the library's file is linked in its place, with the functions that allocate wrapped.
#define arena_allocate real_allocate
#define arena_copy real_copy
#define list_grow real_grow
#define list_lengthen real_lengthen
#include "base/memory.c"  // NOLINT(bugprone-suspicious-include)
#undef arena_allocate
#undef arena_copy
#undef list_grow
#undef list_lengthen

static Arena *emptied(Arena *arena) {
  if (mode == EACH_PLACE) arena->cursor = NULL, arena->next_size = 1;
  return arena;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
  return real_allocate(emptied(arena), count, size);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
  return real_copy(emptied(arena), items, count, size);
}

void list_grow(Arena *arena, void *list, size_t extra, size_t size) {
  real_grow(emptied(arena), list, extra, size);
}

void *list_lengthen(Arena *arena, void *list, size_t size) {
  return real_lengthen(emptied(arena), list, size);
}

enum {
  CALLERS = 14,  // up to twelve lie between a place and the allocator
  SLACK = 16,    // a handle may keep what it got in an earlier attempt, and ask for less
  PLACE_SLOTS = 1 << 18,
};

static struct Refusals {
  Ledger ledger;
  const char *call;  // its text, while it runs
  size_t last;       // the request that was refused in the attempt before
  size_t count;
  uint64_t places[PLACE_SLOTS];
  char functions[1 << 14];  // those that have met a refusal, each between spaces
} refusals = {.functions = " "};

static size_t name_length(const char *call) { return strcspn(call, "("); }

static bool was_refused(const char *call) {
  char name[200];
  snprintf(name, sizeof name, " %.*s ", (int)name_length(call), call);
  return strstr(refusals.functions, name);
}

static bool is_new_place(void) {
  void *callers[CALLERS] = {0};
  backtrace(callers, CALLERS);
  uint64_t key = hash_bytes((void *)callers, sizeof callers) ^
                 hash_bytes(refusals.call, name_length(refusals.call));
  size_t slot = key % PLACE_SLOTS;
  while (refusals.places[slot] && refusals.places[slot] != key) slot = (slot + 1) % PLACE_SLOTS;
  bool is_new = !refusals.places[slot];
  refusals.places[slot] = key;
  return is_new;
}

static loomc_status_t refusing_ctl(void *self, loomc_allocator_command_t command,
                                   const void *params, void **inout_ptr) {
  Ledger *ledger = self;
  size_t request = ledger->requests + 1;
  if (refusals.call && !ledger->failing && command != LOOMC_ALLOCATOR_COMMAND_FREE) {
    bool refuses = mode == EACH_PLACE ? request + SLACK > refusals.last && is_new_place()
                                      : mode == EACH_REQUEST && request > refusals.last;
    if (refuses) ledger->failing = request;
  }
  return ledger_ctl(self, command, params, inout_ptr);
}

#define SCARCE ((loomc_allocator_t){&refusals.ledger, refusing_ctl})

static void start_attempt(const char *call) {
  refusals.ledger.requests = 0;
  refusals.call = call;
}

// True if the call met a refusal, which it must have reported.
static bool end_attempt(const char *file, int line, loomc_status_t status) {
  const char *call = refusals.call;
  refusals.call = NULL;
  refusals.last = refusals.ledger.failing;
  refusals.ledger.failing = 0;
  expect_code(file, line, refusals.last ? LOOMC_STATUS_RESOURCE_EXHAUSTED : LOOMC_STATUS_OK,
              status);
  if (!refusals.last) return false;
  refusals.count++;
  if (!was_refused(call))
    sprintf(strchr(refusals.functions, '\0'), "%.*s ", (int)name_length(call), call);
  return true;
}

// Makes the call once, and says whether it must be made again.
#define IS_REFUSED(...) (start_attempt(#__VA_ARGS__), end_attempt(__FILE__, __LINE__, __VA_ARGS__))

#endif
