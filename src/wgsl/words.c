// words.c: interned identifiers, and the lists of words that stand in for tables of names.
// Those of base/words.h would not do, since `|` is a word here.
#include <string.h>

#include "wgsl/shader.h"

uint32_t wgsl_find_word(const char *list, const char *word) {
  for (uint32_t place = 1; *list; place++) {
    const char *letter = word;
    while (*letter == *list) letter++, list++;
    if (!*letter && *list == ' ') return place;
    while (*list++ != ' ') continue;
  }
  return 0;
}

const char *wgsl_word_at(Shader *s, const char *list, uint32_t place) {
  while (place > 1) place -= *list++ == ' ';
  return wgsl_word(s, list, strcspn(list, " "))->text;
}

const char *wgsl_sign_text(Shader *s, Sign sign) {
  return wgsl_word_at(s, WGSL_SIGNS(AS_WORD), sign);
}

Word *wgsl_word(Shader *s, const char *text, size_t length) {
  s->words.header = offsetof(Word, text);
  Word *word = (Word *)(names_intern(s->arena, &s->words, text, length) - offsetof(Word, text));
  if (!word->id) word->id = s->words.list.count;
  return word;
}
