// index.c: describing the symbols of modules, and finding them by name.
#include "link/index.h"

#include <string.h>

#include "base/bits.h"
#include "loom/loom.h"

// ---- Symbols ----

// By the start of an op's spelling, or by the key of an attribute.
typedef struct Mark {
  const char *word;
  uint32_t flags;
} Mark;

static uint32_t flags_of(const Def *def) {
  static const Mark BY_OP[] = {
      {"config", SYMBOL_CONFIG},   {"check", SYMBOL_TEST},        {"kernel", SYMBOL_KERNEL},
      {"command", SYMBOL_COMMAND}, {"global", SYMBOL_GLOBAL},     {"target", SYMBOL_TARGET},
      {"kernel.e", SYMBOL_IMPORT}, {"template", SYMBOL_TEMPLATE}, {"template.u", SYMBOL_BODILESS}};
  static const Mark BY_ATTR[] = {
      {"public", SYMBOL_PUBLIC},     {"import", SYMBOL_IMPORT},
      {"export", SYMBOL_EXPORT},     {"retain", SYMBOL_RETAIN},
      {"linkonce", SYMBOL_LINKONCE}, {"initializer", SYMBOL_INITIALIZER}};
  const char *spelling = op_spelling(def->root->op);
  uint32_t flags = find_text(spelling, ".decl") ? SYMBOL_DECLARATION : SYMBOL_DEFINITION;
  for (const Mark *mark = BY_OP; mark < BY_OP + COUNT_OF(BY_OP); mark++) {
    if (!strncmp(spelling, mark->word, strlen(mark->word))) flags |= mark->flags;
  }
  for (const Mark *mark = BY_ATTR; mark < BY_ATTR + COUNT_OF(BY_ATTR); mark++) {
    if (attr_find(def->root->attrs, mark->word)) flags |= mark->flags;
  }
  // A kernel cannot be marked public, and is always an entry.
  bool is_offered = flags & SYMBOL_DEFINITION && flags & (SYMBOL_PUBLIC | SYMBOL_KERNEL);
  if (is_offered && !(flags & SYMBOL_TEST)) flags |= SYMBOL_EXPORT;
  return is_implied_family(def) ? flags | SYMBOL_IMPLIED : flags;
}

static bool has_conditions(const Def *def) {
  const Attr *attrs = def->root->attrs;
  return attr_find(attrs, "target") || attr_find(attrs, "requires") || attr_find(attrs, "where");
}

// The parser adds a suffix to an old family's key if a symbol of the file has that name.
static const char *family_key(Arena *arena, const char *name) {
  static const char SUFFIX[] = ".family";
  size_t length = strlen(name);
  size_t cut = sizeof SUFFIX - 1;
  while (length > cut && !memcmp(name + length - cut, SUFFIX, cut)) length -= cut;
  return format_string(arena, "%.*s", (int)length, name);
}

LinkSymbol describe_symbol(const Def *def, Arena *arena) {
  LinkSymbol symbol = {.name = def->name ? def->name : "", .family = "", .flags = flags_of(def)};
  if (!(symbol.flags & SYMBOL_TEMPLATE)) return symbol;
  Name family = attr_text(def->root->attrs, "family");
  symbol.family = family_key(arena, family ? family : symbol.name);
  symbol.priority = INT32_MAX;
  if (!family) return symbol;
  // A provider whose signature the family does not bind may be the only one to fit some use.
  const Def *decl = module_find(def->module, family);
  if (is_implied_family(decl) || attr_find(decl->root->attrs, "overloaded")) return symbol;
  int64_t priority = attr_int(def->root->attrs, "priority", 0);
  symbol.priority = (int32_t)most(INT32_MIN, least(priority, INT32_MAX));
  if (def->root->op == OP_TEMPLATE_DEF && !has_conditions(def) && !has_conditions(decl))
    symbol.flags |= SYMBOL_CERTAIN;
  return symbol;
}

bool symbol_is_global(const LinkSymbol *symbol) {
  return symbol->flags &
         (SYMBOL_PUBLIC | SYMBOL_EXPORT | SYMBOL_DECLARATION | SYMBOL_CONFIG | SYMBOL_LINKONCE);
}

LinkProvider *add_link_provider(LinkIndex *index, const char *name, bool is_library) {
  LinkProvider *provider = arena_new(index->arena, LinkProvider);
  provider->index = index;
  provider->name = name;
  provider->is_library = is_library;
  provider->ordinal = index->providers.count;
  provider->first = index->symbols.count;
  list_push(index->arena, index->providers, provider);
  return provider;
}

void index_module(LinkIndex *index, const Module *module, const char *name, bool is_library) {
  LinkProvider *provider = add_link_provider(index, name, is_library);
  provider->ir = module;
  for (uint32_t i = 0; i < module->defs.count; i++) {
    const Def *def = module->defs.at[i];
    if (def->root->op == OP_ALIAS) continue;
    LinkSymbol symbol = describe_symbol(def, index->arena);
    symbol.provider = provider;
    symbol.def = def;
    list_push(index->arena, index->symbols, symbol);
    provider->count++;
  }
}

// ---- Chains ----

// A scope is a Listing, or a provider's address plus one of these.
enum { OWN_NAMES, OWN_FAMILIES, OWN_INITIALIZERS };

// Names whose hashes collide take the next key, as in names_intern.
static Chain *find_chain(const LinkIndex *index, uintptr_t scope, const char *name, size_t length,
                         uint64_t *key) {
  *key = hash_word(hash_bytes(name, length), scope);
  for (uint32_t found; (found = table_get(&index->heads, *key)) != 0; ++*key) {
    Chain *chain = index->chains.at[found - 1];
    if (chain->scope == scope && strlen(chain->name) == length &&
        !memcmp(chain->name, name, length))
      return chain;
  }
  return NULL;
}

static void enlist(LinkIndex *index, uintptr_t scope, const char *name, const LinkSymbol *symbol) {
  uint64_t key = 0;
  Chain *chain = arena_new(index->arena, Chain);
  *chain = (Chain){symbol, find_chain(index, scope, name, strlen(name), &key), scope, name};
  list_push(index->arena, index->chains, chain);
  table_set(index->arena, &index->heads, key, index->chains.count);
}

static void enlist_symbol(LinkIndex *index, const LinkSymbol *symbol) {
  uintptr_t provider = (uintptr_t)symbol->provider;
  bool is_input = !symbol->provider->is_library;
  uint32_t flags = symbol->flags;
  if (is_input) enlist(index, LISTED_INPUT, "", symbol);
  if (is_input && flags & SYMBOL_RETAIN) enlist(index, LISTED_RETAINED, "", symbol);
  if (!*symbol->name) return;
  enlist(index, provider, symbol->name, symbol);
  if (symbol_is_global(symbol)) enlist(index, LISTED_GLOBAL, symbol->name, symbol);
  if (flags & SYMBOL_IMPLIED) enlist(index, provider + OWN_FAMILIES, symbol->family, symbol);
  if (flags & SYMBOL_INITIALIZER) enlist(index, provider + OWN_INITIALIZERS, "", symbol);
  if (flags & SYMBOL_DECLARATION) return;
  if (flags & SYMBOL_TEMPLATE) enlist(index, LISTED_PROVIDER, symbol->family, symbol);
  // A global cannot be marked public either.
  bool is_offered = is_input || symbol_is_global(symbol) || flags & SYMBOL_GLOBAL;
  enlist(index, is_offered ? LISTED_DEFINITION : LISTED_HIDDEN, symbol->name, symbol);
}

// Each goes to the front of its chains, so the last goes first.
void freeze_index(LinkIndex *index) {
  for (int libraries = 1; libraries >= 0; libraries--) {
    for (uint32_t i = index->symbols.count; i-- > 0;) {
      const LinkSymbol *symbol = &index->symbols.at[i];
      if (symbol->provider->is_library == libraries) enlist_symbol(index, symbol);
    }
  }
}

const Chain *index_chain(const LinkIndex *index, uintptr_t scope, const char *name, size_t length) {
  return index ? find_chain(index, scope, name, length, &(uint64_t){0}) : NULL;
}

const Chain *index_find(const LinkIndex *index, Listing listing, const char *name) {
  return index_chain(index, listing, name, strlen(name));
}

static const Chain *find_own(const LinkProvider *provider, int scope, const char *name) {
  return index_chain(provider->index, (uintptr_t)provider + scope, name, strlen(name));
}

const LinkSymbol *find_local_symbol(const LinkProvider *provider, const char *name) {
  const Chain *chain = find_own(provider, OWN_NAMES, name);
  return chain ? chain->symbol : NULL;
}

const LinkSymbol *find_local_family(const LinkProvider *provider, const char *name) {
  const Chain *chain = find_own(provider, OWN_FAMILIES, name);
  return chain ? chain->symbol : find_local_symbol(provider, name);
}

const Chain *find_initializers(const LinkProvider *provider) {
  return find_own(provider, OWN_INITIALIZERS, "");
}
