// fuzz.c: libFuzzer's entry points. FUZZ_SUBJECT names the subject, and FUZZ_WORDS a dictionary.
#include "mutate.h"
#include "subjects/trial.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const Subject *subject;

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
  (void)count;
  (void)arguments;
  subject = find_subject(getenv("FUZZ_SUBJECT"));
  if (!subject) breach("FUZZ_SUBJECT names no subject", VIEW(""));
  if (getenv("FUZZ_WORDS")) load_words(getenv("FUZZ_WORDS"));
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Trial trial;
  run_trial(&trial, subject, loomc_make_string_view((const char *)data, size));
  if (getenv("FUZZ_OUTCOMES")) printf("%s\n", trial.is_exhausted ? "exhausted" : trial.first_error);
  return trial.is_exhausted ? -1 : 0;  // -1 keeps it from breeding
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  bool by_bytes = seed % 8 < (subject->is_text ? 1U : 6U);
  return by_bytes ? LLVMFuzzerMutate(data, size, capacity)
                  : mutate_text((char *)data, size, capacity, seed, subject->is_text);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t capacity, unsigned seed) {
  // libFuzzer would cross as often as it mutates, and few crosses verify. It takes 0 as a refusal.
  if (size > capacity || seed % 3) return 0;
  memcpy(out, data, size);
  return splice_text((char *)out, size, capacity, seed,
                     loomc_make_string_view((const char *)other, other_size));
}
