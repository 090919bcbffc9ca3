// encoding.h: reading the static part of an encoding.
#ifndef LOOMC_EXPAND_ENCODING_H
#define LOOMC_EXPAND_ENCODING_H

#include <string.h>

#include "base/words.h"
#include "expand/expander.h"

static inline bool is_word(const char *text, const char *word) {
  return text && strcmp(text, word) == 0;
}
static inline bool is_family(const Attr *spec, const char *family) {
  return spec && is_word(spec->text, family);
}

// A family that fixes its parameters.
typedef struct GgmlSchema {
  const char *family;
  const char *words[4];   // its element and secondary scale formats, its packing and `affine`
  uint16_t block, group;  // the elements of one record, and for each `scale`
  uint16_t run;  // so many elements lie in the low nibbles of bytes, and the next in the high
} GgmlSchema;

const GgmlSchema *find_ggml_schema(const Attr *spec);
// A parameter of a schema, in the words of #encoding.operand. NULL if the schema does not say.
const char *schema_word(const Attr *spec, const char *key);

// A vector.decode or vector.encode.
void expand_codec(Expander *x, const Step *s);
void expand_hadamard(Expander *x, const Step *s);

#endif
