// findings_test.c: replays what fuzzing once found. The file tests/fuzz/findings/SUBJECT/NAME.ok
// must succeed, and NAME.AREA-CAUSE must first fail with that code.
#define _POSIX_C_SOURCE 200809L  // NOLINT(*-reserved-identifier)
#include <glob.h>

#include "../fuzz/subjects/trial.h"

#define FOLDER "tests/fuzz/findings/"

static bool replay(const char *path) {
  char name[32];
  char expected[64];
  EXPECT(sscanf(path, FOLDER "%31[^/]/%*[^.].%63s", name, expected) == 2 && find_subject(name));
  if (strchr(expected, '-')) *strchr(expected, '-') = '/';
  loomc_source_t *file;
  EXPECT_OK(loomc_source_create_from_path(VIEW(path), NULL, SYSTEM, &file));
  printf("%s\n", path);
  fflush(stdout);
  Trial trial;
  run_trial(&trial, find_subject(name), text_of_source(file));
  loomc_source_release(file);
  const char *outcome = *trial.first_error ? trial.first_error : "ok";
  if (trial.is_exhausted) outcome = "no memory";
  if (strcmp(outcome, expected) != 0) printf("  FAILED: it gave %s\n", outcome);
  return !strcmp(outcome, expected);
}

int main(void) {
  glob_t found;
  EXPECT(glob(FOLDER "*/*", 0, NULL, &found) == 0);
  bool passed = true;
  for (size_t i = 0; i < found.gl_pathc; i++) passed &= replay(found.gl_pathv[i]);
  globfree(&found);
  return !passed;
}
