// mutate.h: edits by tokens and lines, after which much text still verifies.
#ifndef LOOMC_TESTS_MUTATE_H
#define LOOMC_TESTS_MUTATE_H

#include "loomc/base.h"

// A libFuzzer dictionary, in which words that can stand for each other are close together.
void load_words(const char *path);

// Each edits `text` in place, and gives its new size.
size_t mutate_text(char *text, size_t size, size_t capacity, unsigned seed, bool has_choices);
size_t splice_text(char *text, size_t size, size_t capacity, unsigned seed,
                   loomc_string_view_t other);

#endif
