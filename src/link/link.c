// link.c: opens what the roots reach, resolves declarations, and gives every def its own name.
#include "link/link.h"

#include <string.h>

#include "base/sort.h"
#include "link/copy.h"
#include "link/merge.h"
#include "loom/lexer.h"
#include "loom/loom.h"

// Who may keep a name that several want. Two that are both CLAIM_FIXED are an error.
typedef enum Claim { CLAIM_FIXED, CLAIM_FAMILY, CLAIM_INPUT, CLAIM_LIBRARY, CLAIM_LOST } Claim;

// A def of the output.
typedef struct Entry {
  Def *def;
  const LinkSymbol *symbol;
  uint64_t order;
  Claim claim;
  bool is_visible;  // a library's def that keeps `public` and `export`
  Span first_use;
} Entry;

typedef struct Reference {
  Attr *attr;
  const LinkSymbol *symbol;
  Entry *entry;
} Reference;

// A provider that some def was taken from.
typedef struct Opened {
  SourceFile file;
  uint32_t shift;
  Table aliases;
  bool is_initialized;
} Opened;

typedef struct Linker {
  Module *module;
  Link *link;
  Arena arena;
  Parser *parser;  // NULL until there is text to read
  LIST(Entry *) entries;
  LIST(Reference) references;
  LIST(Opened *) opened;
  Table providers;  // to their place in `opened`, plus one
  Table symbols;    // to their place in `entries`, plus one
  Table shared;     // likewise, the Name of a config or open declaration; a family's plus one
} Linker;

static bool is_input(const LinkSymbol *symbol) { return !symbol->provider->is_library; }

// ---- Opening ----

static Opened *open_provider(Linker *l, const LinkProvider *provider) {
  uint32_t number = table_get(&l->providers, (uintptr_t)provider);
  if (number) return l->opened.at[number - 1];
  Opened *opened = arena_new(&l->arena, Opened);
  list_push(&l->arena, l->opened, opened);
  table_set(&l->arena, &l->providers, (uintptr_t)provider, l->opened.count);
  const Module *ir = provider->ir;
  opened->shift = borrow_files(&l->module->log, ir ? ir->log.files.at : &provider->file,
                               ir ? ir->log.files.count : 1);
  opened->file = provider->file;
  opened->file.start += opened->shift;
  if (!ir && !l->parser) l->parser = open_parser(l->module, &l->arena);
  for (uint32_t i = 0; i < provider->aliases.count; i++)
    parse_def_at(l->parser, &opened->file, &opened->aliases, provider->aliases.at[i], 0);
  return opened;
}

static Span span_of_symbol(Linker *l, const LinkSymbol *symbol) {
  const Opened *opened = open_provider(l, symbol->provider);
  if (symbol->def) {
    Span span = symbol->def->root->span;
    return (Span){span.start + opened->shift, span.end + opened->shift};
  }
  Slice first = lex(opened->file.text + symbol->start, false).text;
  uint32_t start = opened->file.start + (uint32_t)(first.at - opened->file.text);
  return (Span){start, start + first.count};
}

static void note_references(Linker *l, const LinkProvider *provider, const Attr *list) {
  EACH_ATTR (attr, list) {
    note_references(l, provider, attr->items);
    if (attr->kind != ATTR_SYMBOL) continue;
    bool is_family = attr->key && !strcmp(attr->key, "family");
    const LinkSymbol *symbol =
        (is_family ? find_local_family : find_local_symbol)(provider, attr->text);
    if (symbol) list_push(&l->arena, l->references, (Reference){(Attr *)attr, symbol, NULL});
  }
}

static void search(Linker *l, const LinkProvider *provider, const Inst *inst) {
  note_references(l, provider, inst->attrs);
  for (uint32_t i = 0; i < inst->region_count; i++) {
    for (const Block *block = inst->regions[i]; block; block = block->next) {
      EACH_INST (inner, block) search(l, provider, inner);
    }
  }
}

// Only a forged image fails here, and then an empty declaration lets the link run to its end.
static Def *open_def(Linker *l, const LinkSymbol *symbol) {
  Opened *opened = open_provider(l, symbol->provider);
  bool hollow = l->link->flags & LINK_NO_KERNEL_BODIES;
  Name name = module_name(l->module, symbol->name);
  Def *def = NULL;
  if (!(symbol->flags & SYMBOL_IMPLIED)) {
    def = symbol->def ? copy_def(l->module, symbol->def, opened->shift, hollow)
                      : parse_def_at(l->parser, &opened->file, &opened->aliases, symbol->start,
                                     hollow ? symbol->body : 0);
  }
  if (!def) def = overloaded_family(l->module, name, span_of_symbol(l, symbol));
  if (*name) def->name = name;
  search(l, symbol->provider, def->root);
  return def;
}

// ---- Resolving ----

static void report_duplicate(Linker *l, const char *name, Span first, Span second) {
  report_error(&l->module->log, second, "LINK/DUPLICATE", "@%s is defined twice", name);
  report_related(&l->module->log, first, "first defined here");
}

// Inputs come before libraries, and then any definition before one that is `linkonce`.
static int standing(const LinkSymbol *symbol) {
  return 2 * is_input(symbol) + !(symbol->flags & SYMBOL_LINKONCE);
}

typedef LIST(const LinkSymbol *) Symbols;

// What the indexes list under a name. A merge sees no library.
static Symbols listed(Linker *l, Listing listing, const char *name, bool only_inputs) {
  Symbols symbols = {0};
  only_inputs |= (l->link->flags & LINK_MERGE) != 0;
  for (size_t i = 0; i < COUNT_OF(l->link->indexes); i++) {
    const Chain *chain = index_find(l->link->indexes[i], listing, name);
    for (; chain && (!only_inputs || is_input(chain->symbol)); chain = chain->next)
      list_push(&l->arena, symbols, chain->symbol);
  }
  return symbols;
}

static const LinkSymbol *find_definition(Linker *l, const char *name) {
  const LinkSymbol *best = NULL;
  const LinkSymbol *rival = NULL;
  Symbols found = listed(l, LISTED_DEFINITION, name, false);
  for (uint32_t i = 0; i < found.count; i++) {
    const LinkSymbol *symbol = found.at[i];
    if (!best || standing(symbol) > standing(best)) {
      best = symbol;
      rival = NULL;
    } else if (!rival && standing(symbol) == standing(best)) {
      rival = symbol;
    }
  }
  if (rival && !(rival->flags & (SYMBOL_LINKONCE | SYMBOL_CONFIG)))
    report_duplicate(l, name, span_of_symbol(l, best), span_of_symbol(l, rival));
  return best;
}

static Entry *reach(Linker *l, const LinkSymbol *symbol);

// Gives the last, or NULL.
static Entry *reach_all(Linker *l, Symbols symbols) {
  Entry *entry = NULL;
  for (uint32_t i = 0; i < symbols.count; i++) entry = reach(l, symbols.at[i]);
  return entry;
}

// A provider that fits every use leaves those of lower priority no chance.
static void reach_providers(Linker *l, const char *family) {
  Symbols found = listed(l, LISTED_PROVIDER, family, false);
  int32_t floor = INT32_MIN;
  for (uint32_t i = 0; i < found.count && !(l->link->flags & (LINK_ALL_INPUTS | LINK_MERGE)); i++) {
    if (found.at[i]->flags & SYMBOL_CERTAIN && found.at[i]->priority > floor)
      floor = found.at[i]->priority;
  }
  for (uint32_t i = 0; i < found.count; i++) {
    if (found.at[i]->priority >= floor) reach(l, found.at[i]);
  }
}

static void reach_initializers(Linker *l, const LinkProvider *provider) {
  Opened *opened = open_provider(l, provider);
  if (opened->is_initialized) return;
  opened->is_initialized = true;
  for (const Chain *chain = find_initializers(provider); chain; chain = chain->next)
    reach(l, chain->symbol);
}

static void adopt(Linker *l, Entry *entry, const LinkSymbol *symbol, Def *def) {
  const LinkIndex *index = symbol->provider->index;
  uint32_t flags = symbol->flags;
  entry->def = def;
  entry->symbol = symbol;
  entry->order = (uint64_t)(2 * !is_input(symbol) + (index != l->link->indexes[0])) << 32 |
                 (uint32_t)(symbol - index->symbols.at);
  bool is_fixed =
      flags & (SYMBOL_DECLARATION | SYMBOL_CONFIG) ||
      (is_input(symbol) && (flags & SYMBOL_PUBLIC || attr_find(def->root->attrs, "export")));
  entry->claim = flags & SYMBOL_IMPLIED ? CLAIM_FAMILY
                 : is_fixed             ? CLAIM_FIXED
                 : is_input(symbol)     ? CLAIM_INPUT
                                        : CLAIM_LIBRARY;
}

// How a symbol is seen from outside is the inputs' to say.
static void join(Linker *l, Entry *entry, const LinkSymbol *symbol, Def *def) {
  const LinkSymbol *earlier = entry->symbol;
  bool says_more = symbol->flags & ~earlier->flags & SYMBOL_DEFINITION ||
                   earlier->flags & ~symbol->flags & SYMBOL_IMPLIED;
  if (says_more) {
    Def *spent = entry->def;
    adopt(l, entry, symbol, def);
    def = spent;
  } else if (!is_input(symbol) && earlier->flags & SYMBOL_DEFINITION) {
    drop_attr(def, "public");
    drop_attr(def, "export");
  } else if (!is_input(earlier) && !entry->is_visible && earlier->flags & SYMBOL_DEFINITION) {
    drop_attr(entry->def, "public");
    if (!(earlier->flags & SYMBOL_KERNEL) || symbol->flags & SYMBOL_EXPORT)
      drop_attr(entry->def, "export");
    entry->is_visible = true;
    entry->claim = CLAIM_FIXED;
  }
  if (entry->symbol->flags & SYMBOL_DEFINITION) drop_attr(def, "import");
  merge_defs(entry->def, def, &l->arena);
}

static Entry *assign(Linker *l, const LinkSymbol *symbol, uint32_t number) {
  table_set(&l->arena, &l->symbols, (uintptr_t)symbol, number);
  return l->entries.at[number - 1];
}

// The first config symbol, family or open declaration of a name makes the entry that the rest join.
static Entry *reach_own(Linker *l, const LinkSymbol *symbol) {
  uint32_t flags = symbol->flags;
  bool is_family = flags & SYMBOL_TEMPLATE && flags & SYMBOL_DECLARATION;
  bool is_shared = flags & (SYMBOL_DECLARATION | SYMBOL_CONFIG);
  uintptr_t key =
      (uintptr_t)module_name(l->module, is_family ? symbol->family : symbol->name) + is_family;
  uint32_t number = is_shared ? table_get(&l->shared, key) : 0;
  if (!number) {
    Entry *fresh = arena_new(&l->arena, Entry);
    list_push(&l->arena, l->entries, fresh);
  }
  Entry *entry = assign(l, symbol, number ? number : l->entries.count);
  (number ? join : adopt)(l, entry, symbol, open_def(l, symbol));
  if (number) return entry;
  if (is_shared) table_set(&l->arena, &l->shared, key, l->entries.count);
  if (flags & SYMBOL_GLOBAL) reach_initializers(l, symbol->provider);
  if (is_family) reach_providers(l, symbol->family);
  if (flags & SYMBOL_CONFIG) reach_all(l, listed(l, LISTED_GLOBAL, symbol->name, true));
  return entry;
}

static Entry *reach(Linker *l, const LinkSymbol *symbol) {
  uint32_t number = table_get(&l->symbols, (uintptr_t)symbol);
  if (number) return l->entries.at[number - 1];
  bool may_yield = symbol->flags & SYMBOL_DECLARATION
                       ? !(symbol->flags & (SYMBOL_TEMPLATE | SYMBOL_CONFIG | SYMBOL_IMPORT))
                       : symbol->flags & SYMBOL_LINKONCE;
  const LinkSymbol *definition = may_yield ? find_definition(l, symbol->name) : NULL;
  if (!definition || definition == symbol) return reach_own(l, symbol);
  reach(l, definition);
  Entry *entry = assign(l, symbol, table_get(&l->symbols, (uintptr_t)definition));
  if (symbol->flags & SYMBOL_DECLARATION) join(l, entry, symbol, open_def(l, symbol));
  return entry;
}

// ---- Roots ----

static void point_at_hidden(Linker *l, const char *name) {
  Symbols hidden = listed(l, LISTED_HIDDEN, name, false);
  if (hidden.count) {
    report_related(&l->module->log, span_of_symbol(l, hidden.at[0]),
                   "this one is not public, so its library keeps it to itself");
  }
}

static Entry *reach_root(Linker *l, const LinkRoot *root) {
  const LinkSymbol *symbol = root->symbol;
  Entry *entry = NULL;
  if (!symbol) {
    entry = reach_all(l, listed(l, LISTED_GLOBAL, root->name, true));
    symbol = find_definition(l, root->name);
  }
  if (symbol) entry = reach(l, symbol);
  if (!entry) {
    report_error(&l->module->log, (Span){0}, "LINK/UNRESOLVED",
                 "there is no @%s in an input, nor does a library export it", root->name);
    point_at_hidden(l, root->name);
  }
  return entry;
}

static void reach_inputs(Linker *l) {
  uint32_t flags = l->link->flags;
  uint32_t wanted = (flags & LINK_INPUT_EXPORTS ? SYMBOL_EXPORT : 0) |
                    (flags & LINK_INPUT_TESTS ? SYMBOL_TEST : 0) |
                    (flags & (LINK_ALL_INPUTS | LINK_MERGE) ? ~0U : 0);
  Symbols inputs = listed(l, wanted ? LISTED_INPUT : LISTED_RETAINED, "", true);
  for (uint32_t i = 0; i < inputs.count; i++) {
    uint32_t has = inputs.at[i]->flags;
    if (has & (wanted | SYMBOL_RETAIN) && !(has & SYMBOL_TEST && flags & LINK_STRIP_TESTS))
      reach(l, inputs.at[i]);
  }
}

// ---- Finishing ----

// Of config that no reached module defines, any library's definition is taken.
static void reach_default(Linker *l, const LinkSymbol *symbol) {
  if (!(symbol->flags & SYMBOL_DECLARATION && symbol->flags & SYMBOL_CONFIG)) return;
  Symbols found = listed(l, LISTED_DEFINITION, symbol->name, false);
  for (uint32_t i = 0; i < found.count; i++) {
    if (found.at[i]->flags & SYMBOL_CONFIG) reach(l, found.at[i]);
  }
}

static void reach_references(Linker *l) {
  for (uint32_t next = 0, settled = 0; next < l->references.count || settled < l->entries.count;) {
    if (next == l->references.count) {
      reach_default(l, l->entries.at[settled++]->symbol);
      continue;
    }
    Entry *entry = reach(l, l->references.at[next].symbol);
    Reference *reference = &l->references.at[next++];
    reference->entry = entry;
    if (!entry->first_use.start) entry->first_use = reference->attr->span;
  }
}

static void finish_entry(Linker *l, const Entry *entry) {
  const LinkSymbol *symbol = entry->symbol;
  entry->def->is_borrowed = !is_input(symbol) && entry->def->root->op == OP_FUNC_DEF;
  if (!is_input(symbol) && !entry->is_visible && symbol->flags & SYMBOL_DEFINITION) {
    drop_attr(entry->def, "public");
    if (!(symbol->flags & SYMBOL_KERNEL)) drop_attr(entry->def, "export");
  }
  if (!(symbol->flags & SYMBOL_DECLARATION) ||
      symbol->flags & (SYMBOL_CONFIG | SYMBOL_TEMPLATE | SYMBOL_TARGET | SYMBOL_IMPORT) ||
      l->link->flags & (LINK_ALLOW_UNRESOLVED | LINK_MERGE) ||
      (l->link->flags & LINK_ALL_INPUTS && !entry->first_use.start && !entry->is_visible)) {
    return;
  }
  report_error(&l->module->log, entry->def->root->span, "LINK/UNRESOLVED",
               "@%s is declared, but no input defines it and no library exports it", symbol->name);
  if (entry->first_use.start) report_related(&l->module->log, entry->first_use, "it is used here");
  point_at_hidden(l, symbol->name);
}

static int by_order(const void *left, const void *right) {
  uint64_t a = (*(Entry *const *)left)->order;
  uint64_t b = (*(Entry *const *)right)->order;
  return (a > b) - (a < b);
}

// Those that lose their name get it back with the first number that is free.
static void give_names(Linker *l) {
  Table owners = {0};
  Table numbers = {0};
  for (Claim claim = CLAIM_FIXED; claim <= CLAIM_LOST; claim++) {
    for (uint32_t i = 0; i < l->entries.count; i++) {
      Entry *entry = l->entries.at[i];
      Def *def = entry->def;
      Name wanted = def->name;
      if (entry->claim != claim || !wanted) continue;
      uint32_t owner = table_get(&owners, (uintptr_t)wanted);
      for (; owner && claim == CLAIM_LOST; owner = table_get(&owners, (uintptr_t)def->name)) {
        uint32_t number = table_get(&numbers, (uintptr_t)wanted) + 1;
        table_set(&l->arena, &numbers, (uintptr_t)wanted, number);
        def->name = format_name(l->module, "%s.%u", wanted, number);
      }
      if (!owner) {
        table_set(&l->arena, &owners, (uintptr_t)def->name, i + 1);
      } else if (claim == CLAIM_FIXED) {
        report_duplicate(l, wanted, l->entries.at[owner - 1]->def->root->span, def->root->span);
      } else {
        entry->claim = CLAIM_LOST;
      }
    }
  }
}

static void fill_module(Linker *l) {
  Module *module = l->module;
  list_sort(&l->arena, l->entries, by_order);
  give_names(l);
  for (uint32_t i = 0; i < l->references.count; i++)
    l->references.at[i].attr->text = l->references.at[i].entry->def->name;
  module_clear(module);
  l->link->origins = arena_array(&module->arena, const LinkSymbol *, l->entries.count);
  for (uint32_t i = 0; i < l->entries.count; i++) {
    module_add(module, l->entries.at[i]->def);
    l->link->origins[i] = l->entries.at[i]->symbol;
  }
}

void link_symbols(Module *module, Link *link) {
  Linker l = {.module = module, .link = link, .arena.heap = &module->heap};
  uint32_t errors = module->log.error_count;
  Entry **roots = arena_array(&l.arena, Entry *, link->root_count);
  for (uint32_t i = 0; i < link->root_count; i++) roots[i] = reach_root(&l, &link->roots[i]);
  if (!(link->flags & LINK_ONLY_ROOTS)) reach_inputs(&l);
  reach_references(&l);
  for (uint32_t i = 0; i < link->root_count; i++) {
    if (!roots[i]) continue;
    roots[i]->is_visible = true;
    if (!(roots[i]->symbol->flags & SYMBOL_TEST)) roots[i]->claim = CLAIM_FIXED;
  }
  for (uint32_t i = 0; i < l.entries.count; i++) finish_entry(&l, l.entries.at[i]);
  fill_module(&l);
  if (module->log.error_count == errors) verify_module(module);
  for (uint32_t i = 0; i < link->root_count; i++) {
    link->roots[i].def = module->log.error_count == errors ? roots[i]->def : NULL;
    if (roots[i]) roots[i]->def->is_borrowed = false;
  }
  if (l.parser) close_parser(l.parser);
  arena_release(&l.arena);
}
