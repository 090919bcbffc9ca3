// words.c: stepping through a set of words.
#include "base/words.h"

#include <string.h>

Slice slice_of(const char *string) { return (Slice){string, (uint32_t)strlen(string)}; }

bool slice_is(Slice slice, const char *string) {
  for (uint32_t i = 0; i < slice.count; i++) {
    if (slice.at[i] != string[i]) return false;
  }
  return !string[slice.count];
}

bool next_word(const char **set, Slice *word) {
  const char *at = *set;
  while (*at && *at != ' ' && *at != '|') at++;
  *word = (Slice){*set, (uint32_t)(at - *set)};
  *set = at + (*at != '\0');
  return word->count != 0;
}

int find_word(const char *set, Slice word) {
  Slice each;
  for (int position = 0; next_word(&set, &each); position++) {
    if (each.count == word.count && memcmp(each.at, word.at, word.count) == 0) return position;
  }
  return -1;
}

APART int find_string(const char *set, const char *word) { return find_word(set, slice_of(word)); }

Slice word_at(const char *set, uint32_t position) {
  Slice word;
  while (next_word(&set, &word) && position) position--;
  return word;
}

const char *spell_words(Arena *arena, const char *set, const char *last_joint) {
  Text text = {.arena = arena};
  for (Slice word; next_word(&set, &word);) {
    if (text.count) text_put(&text, *set ? ", " : last_joint);
    text_append(&text, word.at, word.count);
  }
  return text_string(&text);
}
