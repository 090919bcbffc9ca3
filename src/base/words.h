// words.h: slices of text, and sets of words that are written as one string.
#ifndef LOOMC_BASE_WORDS_H
#define LOOMC_BASE_WORDS_H

#include "base/text.h"

// A run of characters within a longer text.
typedef struct Slice {
  const char *at;
  uint32_t count;
} Slice;

// For "%.*s".
#define SLICE_ARGUMENTS(slice) (int)(slice).count, (slice).at

Slice slice_of(const char *string);
bool slice_is(Slice slice, const char *string);

// A set has a space or a `|` between its words. It weighs far less than an array of pointers.

// False after the last.
bool next_word(const char **set, Slice *word);
// The position of a word in a set, or -1.
int find_word(const char *set, Slice word);
int find_string(const char *set, const char *word);
// Empty past the last.
Slice word_at(const char *set, uint32_t position);
// The words for a message, with commas between them but `last_joint` before the last.
const char *spell_words(Arena *arena, const char *set, const char *last_joint);

#endif
