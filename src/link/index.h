// index.h: a frozen table of the symbols of some modules, which many links may read at once.
//
// A provider is either text, of which a link parses only the slices that it reaches, or a module
// in memory, of which it copies those defs. Only the first kind can be written to an image.
#ifndef LOOMC_LINK_INDEX_INTERNAL_H
#define LOOMC_LINK_INDEX_INTERNAL_H

#include "ir/ir.h"

typedef struct LinkIndex LinkIndex;

typedef struct LinkProvider {
  const LinkIndex *index;
  const char *name;
  bool is_library;
  uint32_t ordinal;
  uint32_t first, count;  // its symbols
  const Module *ir;       // NULL for text
  SourceFile file;
  LIST(uint32_t) aliases;  // where each starts in the text
} LinkProvider;

// Images hold these numbers. The first eight are the public loomc_link_symbol_flags.
typedef enum SymbolFlag {
  SYMBOL_PUBLIC = 1 << 0,
  SYMBOL_IMPORT = 1 << 1,  // the host supplies it, so it may stay open
  SYMBOL_EXPORT = 1 << 2,
  SYMBOL_DECLARATION = 1 << 3,
  SYMBOL_DEFINITION = 1 << 4,
  SYMBOL_CONFIG = 1 << 5,
  SYMBOL_TEST = 1 << 6,
  SYMBOL_RETAIN = 1 << 7,
  SYMBOL_LINKONCE = 1 << 8,
  SYMBOL_KERNEL = 1 << 9,
  SYMBOL_COMMAND = 1 << 10,
  SYMBOL_GLOBAL = 1 << 11,
  SYMBOL_TARGET = 1 << 12,
  SYMBOL_TEMPLATE = 1 << 13,  // a family if it is a declaration, else a provider
  SYMBOL_BODILESS = 1 << 14,
  SYMBOL_IMPLIED = 1 << 15,  // a family of the old spelling, whose declaration has no text
  SYMBOL_CERTAIN = 1 << 16,  // a provider that fits every use of its family
  SYMBOL_INITIALIZER = 1 << 17,
} SymbolFlag;

typedef struct LinkSymbol {
  const LinkProvider *provider;
  const char *name;    // empty if it has none
  const char *family;  // of a template, the key that all modules know it by; else empty
  const Def *def;      // in a provider that is a module
  uint32_t flags;
  uint32_t start, body;  // in the text: the def with its comment, and the `{` of a kernel's body
  int32_t priority;      // a provider is dropped beside a certain one that has more
} LinkSymbol;

// Start one as `LinkIndex index = {.arena = arena}`, add providers, and then freeze it.
struct LinkIndex {
  Arena *arena;
  LIST(LinkProvider *) providers;
  LIST(LinkSymbol) symbols;
  LIST(struct Chain *) chains;
  Table heads;
};

// `module` has been verified, and must not change while the index is in use.
void index_module(LinkIndex *index, const Module *module, const char *name, bool is_library);
// Adds the providers of an image, or of several laid end to end. Errors go to the log of `store`,
// which keeps the text.
void index_image(LinkIndex *index, Module *store, const uint8_t *image, size_t count);
void freeze_index(LinkIndex *index);

// Appends the image of a module that is verified, and still is what its last file says. WGSL
// and core text are refused, in its log.
void write_image(Text *image, Module *module, const char *name, bool is_library);

// What a name can be looked up among, besides the symbols of one provider.
typedef enum Listing {
  LISTED_GLOBAL,      // whatever is matched by name across modules
  LISTED_DEFINITION,  // what can resolve a declaration
  LISTED_HIDDEN,      // what would, if its library exported it
  LISTED_PROVIDER,    // by family
  LISTED_INPUT,       // all symbols of the inputs, under the empty name
  LISTED_RETAINED,    // those of them that are marked `retain`
} Listing;

// The symbols of one name: the inputs' and then the libraries', in the order of their providers.
typedef struct Chain {
  const LinkSymbol *symbol;
  const struct Chain *next;
  uintptr_t scope;
  const char *name;
} Chain;

// NULL if there are none, or if `index` is NULL.
const Chain *index_find(const LinkIndex *index, Listing listing, const char *name);
// The same, where `scope` may also be the address of a provider, for all its symbols.
const Chain *index_chain(const LinkIndex *index, uintptr_t scope, const char *name, size_t length);
// NULL if the provider has none of that name.
const LinkSymbol *find_local_symbol(const LinkProvider *provider, const char *name);
// The declaration that a provider's text means by `name` in the place of a family.
const LinkSymbol *find_local_family(const LinkProvider *provider, const char *name);
// The functions that give a provider's globals their values, and that nothing calls by name.
const Chain *find_initializers(const LinkProvider *provider);
bool symbol_is_global(const LinkSymbol *symbol);

// For image.c. Symbols that are added next are the new provider's.
LinkProvider *add_link_provider(LinkIndex *index, const char *name, bool is_library);
// All but the provider and the offsets. An alias is no symbol.
LinkSymbol describe_symbol(const Def *def, Arena *arena);

#endif
