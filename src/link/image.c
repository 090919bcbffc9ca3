// image.c: a link index as bytes to store or send. docs/stored-formats.md has the layout.
#include <string.h>

#include "link/index.h"
#include "loom/lexer.h"

enum { MAGIC = 0x58494C89, VERSION = 1 };

static uint32_t checksum(const void *bytes, size_t count) {
  return (uint32_t)hash_bytes(bytes, count);
}

// ---- Writing ----

static void put_word(Text *out, uint32_t word) {
  for (int shift = 0; shift < 32; shift += 8) text_byte(out, (uint8_t)(word >> shift));
}

static void put_string(Text *out, const char *string) {
  put_word(out, (uint32_t)strlen(string));
  text_put(out, string);
}

// Goes back over the lines of comment that stand right above a def.
static uint32_t start_with_comment(const SourceFile *file, uint32_t start) {
  const char *text = file->text;
  while (start && text[start - 1] == '\n') {
    uint32_t line = start - 1;
    while (line && text[line - 1] != '\n') line--;
    if (text[line] != '/') return start - 1;
    start = line;
  }
  return start;
}

void write_image(Text *image, Module *module, const char *name, bool is_library) {
  const SourceFile *file = &module->log.files.at[module->log.files.count - 1];
  Arena scratch = {.heap = module->arena.heap};
  Text out = {.arena = &scratch};
  bool is_source = !module->shader;
  put_word(&out, is_library);
  put_string(&out, name);
  put_string(&out, file->name);
  put_string(&out, file->text);
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Inst *root = module->defs.at[i]->root;
    is_source &= !op_is_core(root->op);
    LinkSymbol symbol = describe_symbol(module->defs.at[i], out.arena);
    put_word(&out, root->op == OP_ALIAS ? 0 : symbol.flags);
    put_word(&out, start_with_comment(file, root->span.start - file->start));
    put_word(&out, root->op == OP_KERNEL_DEF ? root->regions[1]->span.start - file->start : 0);
    put_word(&out, (uint32_t)symbol.priority);
    put_string(&out, symbol.name);
    put_string(&out, symbol.family);
  }
  if (!is_source) {
    report_error(&module->log, ((Span){file->start, file->start}), "UNSUPPORTED/LINK",
                 "only Loom source can be linked, and this is WGSL or lowered text");
  }
  put_word(image, MAGIC);
  put_word(image, VERSION);
  put_word(image, out.count);
  put_word(image, checksum(out.at, out.count));
  text_append(image, out.at, out.count);
  arena_release(&scratch);
}

// ---- Reading ----

// Past its end it gives zeros, and is broken.
typedef struct Reader {
  const uint8_t *at;
  size_t left;
  bool is_broken;
} Reader;

static const uint8_t *take(Reader *in, uint32_t *count) {
  if (*count > in->left) {
    in->is_broken = true;
    *count = 0;
  }
  in->left -= *count;
  return (in->at += *count) - *count;
}

static uint32_t take_word(Reader *in) {
  uint32_t count = 4;
  uint32_t word = 0;
  const uint8_t *bytes = take(in, &count);
  while (count--) word = word << 8 | bytes[count];
  return word;
}

static const char *take_string(Reader *in, Arena *arena) {
  uint32_t count = take_word(in);
  const uint8_t *bytes = take(in, &count);
  return memcpy(arena_array(arena, char, (size_t)count + 1), bytes, count);
}

static void read_provider(Reader *in, LinkIndex *index, Diagnostics *log) {
  Arena *arena = index->arena;
  bool is_library = take_word(in);
  LinkProvider *provider = add_link_provider(index, take_string(in, arena), is_library);
  const char *filename = take_string(in, arena);
  uint32_t length = take_word(in);
  const uint8_t *text = take(in, &length);
  in->is_broken |= !add_source_file(log, filename, text, length, &provider->file);
  while (in->left && !in->is_broken) {
    LinkSymbol symbol = {.provider = provider, .flags = take_word(in)};
    symbol.start = take_word(in);
    symbol.body = take_word(in);
    symbol.priority = (int32_t)take_word(in);
    symbol.name = take_string(in, arena);
    symbol.family = take_string(in, arena);
    in->is_broken |= symbol.start > provider->file.length || symbol.body > provider->file.length ||
                     !is_symbol_name(symbol.name);
    if (symbol.flags) {
      list_push(arena, index->symbols, symbol);
      provider->count++;
    } else {
      list_push(arena, provider->aliases, symbol.start);
    }
  }
}

// NULL if all is well.
static const char *read_image(Reader *all, LinkIndex *index, Diagnostics *log) {
  if (take_word(all) != MAGIC) return "is not one";
  if (take_word(all) != VERSION) return "is of another version; build it again";
  uint32_t count = take_word(all);
  uint32_t sum = take_word(all);
  Reader in = {.at = take(all, &count)};
  in.left = count;
  in.is_broken = all->is_broken || sum != checksum(in.at, count);
  if (!in.is_broken) read_provider(&in, index, log);
  return in.is_broken ? "is damaged" : NULL;
}

void index_image(LinkIndex *index, Module *store, const uint8_t *image, size_t count) {
  const char *fault = NULL;
  for (Reader all = {image, count, false}; all.left && !fault;) {
    fault = read_image(&all, index, &store->log);
  }
  if (fault) report_error(&store->log, (Span){0}, "LINK/IMAGE", "the link index image %s", fault);
}
