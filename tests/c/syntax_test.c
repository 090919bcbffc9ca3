// syntax_test.c: seeded tests of the parser and the printer. Mutated sources must be refused or
// print to a fixed point with all their comments, and numbers must survive being printed.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loom/lexer.h"
#include "loom/loom.h"

enum { MUTANTS_PER_FILE = 400, RANDOM_NUMBERS = 5000 };

static const char *const paths[] = {
    "canonical/arithmetic",    "canonical/comments",      "canonical/control",
    "canonical/core",          "canonical/kernels",       "canonical/memory",
    "canonical/programs",      "rewritten/layout",        "errors/syntax",
    "rewritten/old_spellings", "rewritten/old_templates",
};

typedef struct Test {
  Heap heap;
  Arena arena;
  uint64_t seed;
  uint32_t failures, accepted;
} Test;

static void *allocate(void *host, size_t size) {
  (void)host;
  return malloc(size);
}

static void release(void *host, void *memory) {
  (void)host;
  free(memory);
}

static uint64_t random_bits(Test *test) { return hash_word(hash_word(0, ++test->seed), 1); }
static uint32_t random_below(Test *test, uint32_t limit) { return random_bits(test) % limit; }

static void check(Test *test, bool holds, const char *claim, const char *input) {
  if (!holds && test->failures++ < 3) printf("FAILED: %s\n%s\n", claim, input);
}

// ---- Mutants ----

typedef struct Job {
  Module module;
  const char *source;
  Text *out;
} Job;

static void run_job(void *data) {
  Job *job = data;
  Module *module = &job->module;
  SourceFile file;
  module_init(module);
  if (add_source_file(&module->log, "mutant", job->source, strlen(job->source), &file)) {
    parse_module(module, &file);
  }
  for (uint32_t i = 0; i < module->log.list.count; i++) {
    render_diagnostic(&module->log, &module->log.list.at[i], job->out);
  }
  if (!module->log.error_count) print_module(module, job->out);
}

// NULL if the source is refused.
static const char *format(Test *test, const char *source) {
  Text out = {.arena = &test->arena};
  Job job = {
      .module.heap = {.allocate = allocate, .release = release}, .source = source, .out = &out};
  check(test, heap_guard(&job.module.heap, run_job, &job), "memory suffices", source);
  heap_release(&job.module.heap);
  return job.module.log.error_count ? NULL : text_string(&out);
}

static uint32_t count_comments(const char *text) {
  uint32_t count = 0;
  for (; (text = strstr(text, "// ")) != NULL; text++) count++;
  return count;
}

typedef LIST(Token) Tokens;

// A few tokens are dropped, or get another token of the file or a comment before or in their place.
static const char *mutate(Test *test, Tokens tokens) {
  Text text = {.arena = &test->arena};
  uint32_t spacing = tokens.count / (1 + random_below(test, 2));
  for (uint32_t i = 0; i < tokens.count; i++) {
    Token token = tokens.at[i];
    text_append(&text, token.gap, (size_t)(token.text.at - token.gap));
    uint32_t change = random_below(test, spacing) ? 0 : 1 + random_below(test, 5);
    Token other = tokens.at[random_below(test, tokens.count)];
    while (change == 1 && other.kind != token.kind) {
      other = tokens.at[random_below(test, tokens.count)];
    }
    if (change >= 1 && change <= 3) text_format(&text, "%.*s ", SLICE_ARGUMENTS(other.text));
    if (change == 4) text_put(&text, random_below(test, 2) ? "// new\n" : "\n\n// new\n\n");
    if (!change || change == 3 || change == 4) text_append(&text, token.text.at, token.text.count);
  }
  return text_string(&text);
}

static void test_mutants(Test *test, const char *source) {
  Arena arena = {.heap = &test->heap};
  Tokens tokens = {0};
  for (Token token = lex(source, false); token.kind; token = lex(token_end(token), false)) {
    list_push(&arena, tokens, token);
  }
  for (int i = 0; i < MUTANTS_PER_FILE && tokens.count > 1; i++) {
    const char *mutant = mutate(test, tokens);
    const char *once = format(test, mutant);
    if (once) {
      const char *twice = format(test, once);
      check(test, twice && strcmp(once, twice) == 0, "printing reaches a fixed point", mutant);
      check(test, count_comments(once) == count_comments(mutant), "comments are kept", mutant);
      test->accepted++;
    }
    arena_release(&test->arena);
  }
  arena_release(&arena);
}

static void test_file(Test *test, const char *name) {
  char path[80];
  char source[1 << 14] = {0};
  (void)snprintf(path, sizeof path, "tests/loom/%s.loom", name);
  FILE *file = fopen(path, "rb");
  check(test, file && fread(source, 1, sizeof source - 1, file) && feof(file), "it is read", path);
  if (file) (void)fclose(file);
  test_mutants(test, source);
}

// ---- Numbers ----

static void test_floats(Test *test) {
  for (int i = 0; i < RANDOM_NUMBERS; i++) {
    uint64_t bits = random_bits(test);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    if (i % 2) real = ldexp((double)(bits >> (bits & 63)), (int)random_below(test, 80) - 60);
    if (isnan(real)) continue;
    Text text = {.arena = &test->arena};
    print_float(real, TYPE_F64, &text);
    check(test, strtod(text_string(&text), NULL) == real, "C reads the same float", text.at);
    check(test, read_float(slice_of(text.at)) == real, "Loom reads the same float", text.at);
    check(test, strpbrk(text.at, ".e") != NULL, "it is no integer", text.at);
  }
  // 2^53 + 1 is a tie, which only a digit far beyond any buffer breaks.
  Text text = {.arena = &test->arena};
  text_format(&text, "9007199254740993.%02000d", 0);
  check(test, read_float(slice_of(text_string(&text))) == 0x1p53, "a tie goes to even", text.at);
  text_byte(&text, '1');
  check(test, read_float(slice_of(text_string(&text))) == 0x1p53 + 2, "the tie is broken", text.at);
}

static void test_scalars(Test *test) {
  static const struct {
    const char *text;
    Type type;
    bool is_valid;
    int64_t bits;
  } cases[] = {
      {"true", TYPE_I1, true, 1},
      {"2", TYPE_I1, false, 0},
      {" -128 ", TYPE_I8, true, -128},
      {"128", TYPE_I8, false, 0},
      {"0x7f", TYPE_I8, true, 127},
      {"1.0", TYPE_I32, false, 0},
      {"4 4", TYPE_I32, false, 0},
      {"", TYPE_I32, false, 0},
      {"-9223372036854775808", TYPE_I64, true, INT64_MIN},
      {"9223372036854775808", TYPE_I64, false, 0},
      {"0xffffffffffffffff", TYPE_I64, true, -1},
      {"-1", TYPE_OFFSET, false, 0},
      {"2", TYPE_F32, true, 0x40000000},
      {"1,5", TYPE_F32, false, 0},
      {"-inf", TYPE_F16, true, 0xFC00},
      {"1e-99999999999", TYPE_F64, true, 0},
      {"1", TYPE_BUFFER, false, 0},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    int64_t bits = 0;
    bool is_valid = parse_scalar(cases[i].text, cases[i].type, &bits);
    check(test, is_valid == cases[i].is_valid && (!is_valid || bits == cases[i].bits),
          "the scalar is read as expected", cases[i].text);
  }
}

static void run_tests(void *data) {
  Test *test = data;
  for (size_t i = 0; i < COUNT_OF(paths); i++) test_file(test, paths[i]);
  check(test, test->accepted > MUTANTS_PER_FILE, "many mutants reach the printer", "");
  test_floats(test);
  test_scalars(test);
}

// An argument chooses another seed.
int main(int count, char **arguments) {
  Test test = {.heap = {.allocate = allocate, .release = release}};
  test.arena.heap = &test.heap;
  test.seed = count > 1 ? strtoull(arguments[1], NULL, 10) << 32 : 0;
  bool finished = heap_guard(&test.heap, run_tests, &test);
  heap_release(&test.heap);
  return !finished || test.failures;
}
