// mutate.c: edits by tokens and lines, after which much text still verifies.
#include "mutate.h"

#include <ctype.h>

#include "subjects/trial.h"

enum { MOST_WORDS = 8192, WORD_BYTES = 64, PIECE_BYTES = 1024, TRIES = 40 };

static char words[MOST_WORDS][WORD_BYTES];
static size_t word_count;

// Sets of alternatives, which are separated by blanks.
static const char NUMBERS[] =
    "0 1 2 3 4 5 7 8 9 15 16 17 31 32 33 63 64 65 127 128 255 256 257 1024 1025 4096 65535 65536 "
    "1048576 1073741824 2147483647 2147483648 4294967295 4294967296 9223372036854775807 "
    "9223372036854775808 18446744073709551615 -1 -2 -8 -128 -2147483648 -9223372036854775808";
static const char REALS[] =
    "0.0 -0.0 0.5 1.0 -1.0 2.0 65504.0 65520.0 1e-8 1e-45 3.4e38 1e39 1e308 1e999 5e-324 "
    "2147483648.0 0x1p-149 0x1.fffffep127 nan inf -inf";
static const char *const KINDS[] = {"i1 i8 i16 i32 i64 index offset",
                                    "f16 bf16 f32 f64 f8E4M3 f8E5M2",
                                    "i32 u32 f32 f16 bool",
                                    "i8 i16 i32 i64 f16 bf16 f32 f64",
                                    "vec2 vec3 vec4",
                                    "mat2x2 mat2x3 mat3x3 mat4x2 mat4x4",
                                    "private workgroup function",
                                    "scalar. vector. index.",
                                    "<x> <y> <z>",
                                    "true false null"};
static const char OPERATORS[] = "+ - * / % & | ^ << >> < > <= >= == != && || = += *= /= %= <<= >>=";

void load_words(const char *path) {
  FILE *file = fopen(path, "r");
  HOLDS(file);
  while (word_count < MOST_WORDS && fscanf(file, " \"%63[^\"]\"", words[word_count]) == 1)
    word_count++;
  fclose(file);
}

typedef loomc_string_view_t View;

typedef struct Editor {
  char *text;
  size_t size, capacity;
  uint64_t random;
} Editor;

static size_t below(Editor *e, size_t bound) {
  e->random = e->random * 6364136223846793005U + 1442695040888963407U;
  return bound ? (e->random >> 33) % bound : 0;
}

static View whole(const Editor *e) { return (View){e->text, e->size}; }

// `old` is a part of the text, as `fresh` may be. False if there is no room.
static bool replace(Editor *e, View old, View fresh) {
  char copy[PIECE_BYTES];
  if (fresh.size > sizeof copy || e->size - old.size + fresh.size > e->capacity) return false;
  if (fresh.size) memcpy(copy, fresh.data, fresh.size);
  size_t at = (size_t)(old.data - e->text);
  memmove(e->text + at + fresh.size, old.data + old.size, e->size - at - old.size);
  memcpy(e->text + at, copy, fresh.size);
  e->size += fresh.size - old.size;
  return true;
}

// `old` and `fresh` lie outside the text. False if nothing was replaced.
static bool replace_all(Editor *e, size_t from, View old, View fresh) {
  bool changed = false;
  for (size_t at = from; old.size && at + old.size <= e->size; at++) {
    if (e->text[at] != *old.data || memcmp(e->text + at, old.data, old.size) != 0) continue;
    size_t end = at + old.size;
    bool is_in_number = isdigit((unsigned char)*old.data) &&
                        ((at && isalnum((unsigned char)e->text[at - 1])) ||
                         (end < e->size && isdigit((unsigned char)e->text[end])));
    if (is_in_number || !replace(e, (View){e->text + at, old.size}, fresh)) continue;
    at += fresh.size - 1;
    changed = true;
  }
  return changed;
}

static View pick(Editor *e, const char *set) {
  const char *at = set + below(e, strlen(set));
  // Going forward makes the choice independent of its own length.
  at = strchr(at, ' ') ? strchr(at, ' ') + 1 : set;
  return (View){at, strcspn(at, " ")};
}

// ---- Tokens ----

typedef enum Class { BLANK, NUMBER, WORD, VALUE, SYMBOL, OPERATOR, OTHER } Class;

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_' || c == '.'; }

static Class class_of(View token) {
  unsigned char c = token.size ? *token.data : ' ';
  if (c == '%' && token.size > 1 && is_in_word(token.data[1])) return VALUE;
  if (c == '@') return SYMBOL;
  if (isspace(c)) return BLANK;
  if (isdigit(c)) return NUMBER;
  return is_in_word((char)c) ? WORD : c && strchr(OPERATORS, c) ? OPERATOR : OTHER;
}

static View token_at(View text, size_t at) {
  if (at >= text.size) return (View){text.data + text.size, 0};
  const char *s = text.data;
  size_t end = at + 1;
  if (!is_in_word(s[at])) {
    while (strchr("<>=&|", s[at]) && end < text.size && strchr("<>=&|", s[end])) end++;
    return (View){s + at, end - at};
  }
  while (at && is_in_word(s[at - 1])) at--;
  at -= at && (s[at - 1] == '%' || s[at - 1] == '@');
  bool is_number = isdigit((unsigned char)s[at]);
  for (end = at + 1; end < text.size && is_in_word(s[end]); end++) {
    if (is_number && !isdigit((unsigned char)s[end]) && s[end] != '.') break;
  }
  return (View){s + at, end - at};
}

// Empty if none was found.
static View find_token(Editor *e, View text, Class class) {
  for (int i = 0; i < TRIES; i++) {
    View token = token_at(text, below(e, text.size));
    if (class_of(token) == class) return token;
  }
  return (View){text.data, 0};
}

// What is defined a little earlier is most likely in scope.
static View text_before(const Editor *e, const char *end) {
  size_t size = (size_t)(end - e->text) < 400 ? (size_t)(end - e->text) : 400;
  return (View){end - size, size};
}

static bool change_number(Editor *e) {
  View token = find_token(e, whole(e), NUMBER);
  if (!token.size || token.size > WORD_BYTES) return false;
  View fresh = pick(e, memchr(token.data, '.', token.size) ? REALS : NUMBERS);
  if (below(e, 2)) return replace(e, token, fresh);
  char old[WORD_BYTES];
  return replace_all(e, 0, (View){memcpy(old, token.data, token.size), token.size}, fresh);
}

static bool change_name(Editor *e) {
  static const Class classes[] = {VALUE, VALUE, VALUE, WORD, SYMBOL};
  Class class = classes[below(e, LENGTH_OF(classes))];
  View token = find_token(e, whole(e), class);
  View fresh = find_token(e, class == SYMBOL ? whole(e) : text_before(e, token.data), class);
  return token.size && fresh.size && replace(e, token, fresh);
}

static bool change_word(Editor *e) {
  View token = find_token(e, whole(e), WORD);
  size_t first = below(e, word_count);
  for (size_t i = 0; token.size && i < word_count; i++) {
    size_t at = (first + i) % word_count;
    if (*words[at] != *token.data || !is(token, words[at])) continue;
    size_t reach = (size_t)2 << below(e, 6);
    at = (at + word_count + below(e, 2 * reach) - reach) % word_count;
    return replace(e, token, VIEW(words[at]));
  }
  return false;
}

static bool insert_word(Editor *e) {
  View token = token_at(whole(e), below(e, e->size));
  if (below(e, 2)) token.size = 0;
  return replace(e, token, VIEW(" ")) &&
         replace(e, (View){token.data, 0}, VIEW(words[below(e, word_count)]));
}

static bool change_kind(Editor *e) {
  const char *kinds = KINDS[below(e, LENGTH_OF(KINDS))];
  View old = pick(e, kinds);
  return replace_all(e, below(e, 4) ? 0 : below(e, e->size), old, pick(e, kinds));
}

static bool change_operator(Editor *e) {
  View token = find_token(e, whole(e), OPERATOR);
  bool is_infix = token.size && token.data > e->text && token.data[-1] == ' ';
  return is_infix && !(is(token, "=") && contains(whole(e), " %")) &&
         replace(e, token, pick(e, OPERATORS));
}

// ---- Pieces ----

// From the start of a line, or of what is in brackets or a list, to where that ends.
static View find_piece(Editor *e, View text, bool is_line) {
  const char *s = text.data;
  size_t at = below(e, text.size);
  while (at && !strchr(is_line ? "\n" : "([{<,;=", s[at - 1])) at--;
  size_t end = at;
  for (int depth = 0; end < text.size; end++) {
    depth += (s[end] && strchr("([{", s[end])) - (s[end] && strchr(")]}", s[end]));
    if (depth < 0 || (!is_line && !depth && strchr(",;\n", s[end]))) break;
    if (!depth && s[end] == '\n') return (View){s + at, end + 1 - at};
  }
  return (View){s + at, end - at};
}

// Gives a line of Loom a result of its own, which a later op may use, and operands from nearby.
static void rewire(Editor *e, size_t at, size_t size) {
  char name[16];
  snprintf(name, sizeof name, "%%n%zu", below(e, 1000));
  size_t after = e->size - at - size;
  bool has_result = false;
  for (size_t i = at; i + 1 + after < e->size && e->text[i] != '\n'; i++) {
    View token = token_at(whole(e), i + 1);
    if (e->text[i] != '%' || class_of(token) != VALUE || token.size >= WORD_BYTES) continue;
    char old[WORD_BYTES] = {0};
    memcpy(old, token.data, token.size);
    View before = text_before(e, e->text + at);
    bool is_result = i <= at + strspn(e->text + at, " ");
    has_result |= is_result;
    View fresh = is_result ? VIEW(name) : find_token(e, before, VALUE);
    if (fresh.size && (is_result || !contains((View){e->text, at}, old))) replace(e, token, fresh);
  }
  // A name that reached past the line may have been replaced by a shorter one.
  if (after > e->size) return;
  View use = find_token(e, (View){e->text + e->size - after, after < 200 ? after : 200}, VALUE);
  if (has_result && use.size && below(e, 4)) replace(e, use, VIEW(name));
}

static bool take_piece(Editor *e, View from) {
  bool is_line = below(e, 3);
  View piece = find_piece(e, from, is_line);
  View place = find_piece(e, whole(e), is_line);
  if (is_line && below(e, 4)) place.size = 0;
  if (!piece.size || !replace(e, place, piece)) return false;
  if (is_line) rewire(e, (size_t)(place.data - e->text), piece.size);
  return true;
}

static bool repeat_piece(Editor *e) { return take_piece(e, whole(e)); }

static bool drop_piece(Editor *e) {
  View piece = find_piece(e, whole(e), below(e, 4));
  return piece.size && replace(e, piece, VIEW(""));
}

static bool change_choices(Editor *e) {
  static const char *const targets[] = {TARGET_CHOICES};
  static const char *const others[] = {OTHER_CHOICES};
  char line[256];
  int size = snprintf(line, sizeof line, CHOICES_MARK " %s", targets[below(e, LENGTH_OF(targets))]);
  for (size_t i = 0; i < LENGTH_OF(others); i++) {
    if (!below(e, 9)) size += snprintf(line + size, sizeof line - size, " %s", others[i]);
  }
  line[size++] = '\n';
  const char *end = memchr(e->text, '\n', e->size);
  View first = {e->text, end ? (size_t)(end + 1 - e->text) : 0};
  if (!contains(first, CHOICES_MARK)) first.size = 0;
  return replace(e, first, (View){line, (size_t)size});
}

size_t mutate_text(char *text, size_t size, size_t capacity, unsigned seed, bool has_choices) {
  static bool (*const edits[])(Editor *) = {
      change_number, change_number, change_number,   change_name,  change_name, change_word,
      change_word,   change_word,   change_kind,     change_kind,  change_kind, change_kind,
      insert_word,   repeat_piece,  change_operator, repeat_piece, drop_piece};
  Editor e = {.size = size, .capacity = capacity, .random = seed};
  e.text = text;
  if (has_choices && !below(&e, 8) && change_choices(&e)) return e.size;
  for (int i = 0; i < TRIES && !edits[below(&e, LENGTH_OF(edits))](&e);) i++;
  return e.size;
}

size_t splice_text(char *text, size_t size, size_t capacity, unsigned seed, View other) {
  Editor e = {.size = size, .capacity = capacity, .random = seed};
  e.text = text;
  return take_piece(&e, other) ? e.size : 0;
}
