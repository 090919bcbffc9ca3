// encoding.h: reading the static part of an encoding.
#ifndef LOOMC_EXPAND_ENCODING_H
#define LOOMC_EXPAND_ENCODING_H

#include <string.h>

#include "expand/expander.h"

static inline bool is_word(const char *text, const char *word) {
  return text && strcmp(text, word) == 0;
}
static inline bool is_family(const Attr *spec, const char *family) {
  return spec && is_word(spec->text, family);
}

// A parameter of a schema, in the words of #encoding.operand. NULL if the schema does not say.
const char *schema_word(const Attr *spec, const char *key);

void expand_decode(Expander *x, const Step *s);
void expand_hadamard(Expander *x, const Step *s);

#endif
