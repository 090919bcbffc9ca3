// queries.c: what a link index says about its providers and symbols.
#include "api/link/link.h"

enum { PUBLIC_SYMBOL_FLAGS = 2 * LOOMC_LINK_SYMBOL_FLAG_RETAIN - 1 };

loomc_host_size_t loomc_link_index_provider_count(const loomc_link_index_t *index) {
  return index ? index->index.providers.count : 0;
}

loomc_host_size_t loomc_link_index_module_count(const loomc_link_index_t *index) {
  return loomc_link_index_provider_count(index);
}

loomc_host_size_t loomc_link_index_symbol_count(const loomc_link_index_t *index) {
  return index ? index->index.symbols.count : 0;
}

bool loomc_link_index_provider_at(const loomc_link_index_t *index, loomc_host_size_t ordinal,
                                  loomc_link_index_provider_t *out_provider) {
  if (!out_provider || ordinal >= loomc_link_index_provider_count(index)) return false;
  const LinkProvider *provider = index->index.providers.at[ordinal];
  bool was_module = ordinal < index->was_module.count && index->was_module.at[ordinal];
  *out_provider = (loomc_link_index_provider_t){
      ordinal,
      was_module ? LOOMC_LINK_PROVIDER_KIND_MATERIALIZED : LOOMC_LINK_PROVIDER_KIND_TEXT,
      provider->is_library ? LOOMC_LINK_PROVIDER_ROLE_LIBRARY : LOOMC_LINK_PROVIDER_ROLE_INPUT,
      loomc_make_cstring_view(provider->name),
      ordinal,
      1};
  return true;
}

bool loomc_link_index_module_at(const loomc_link_index_t *index, loomc_host_size_t ordinal,
                                loomc_link_index_module_t *out_module) {
  if (!out_module || ordinal >= loomc_link_index_module_count(index)) return false;
  const LinkProvider *provider = index->index.providers.at[ordinal];
  *out_module = (loomc_link_index_module_t){
      ordinal,         ordinal,        0, loomc_make_cstring_view(provider->name),
      provider->first, provider->count};
  return true;
}

static loomc_link_symbol_kind_t kind_of(uint32_t flags) {
  if (flags & SYMBOL_GLOBAL) return LOOMC_LINK_SYMBOL_KIND_GLOBAL;
  if (flags & (SYMBOL_CONFIG | SYMBOL_TARGET | SYMBOL_TEST)) return LOOMC_LINK_SYMBOL_KIND_RECORD;
  if (flags & SYMBOL_DECLARATION) return LOOMC_LINK_SYMBOL_KIND_FUNCTION_DECLARATION;
  if (flags & SYMBOL_BODILESS) return LOOMC_LINK_SYMBOL_KIND_FUNCTION_UKERNEL;
  return flags & SYMBOL_TEMPLATE ? LOOMC_LINK_SYMBOL_KIND_FUNCTION_TEMPLATE
                                 : LOOMC_LINK_SYMBOL_KIND_FUNCTION_DEFINITION;
}

// False for no symbol.
static bool describe(const LinkSymbol *symbol, loomc_link_index_symbol_t *out) {
  if (!symbol || !out) return false;
  const LinkProvider *provider = symbol->provider;
  size_t ordinal = (size_t)(symbol - provider->index->symbols.at);
  *out = (loomc_link_index_symbol_t){.ordinal = ordinal,
                                     .provider_ordinal = provider->ordinal,
                                     .module_ordinal = provider->ordinal,
                                     .module_symbol_ordinal = ordinal - provider->first,
                                     .name = loomc_make_cstring_view(symbol->name),
                                     .kind = kind_of(symbol->flags),
                                     .identity = symbol_is_global(symbol)
                                                     ? LOOMC_LINK_SYMBOL_IDENTITY_GLOBAL
                                                     : LOOMC_LINK_SYMBOL_IDENTITY_PRIVATE,
                                     .flags = symbol->flags & PUBLIC_SYMBOL_FLAGS};
  return true;
}

bool loomc_link_index_symbol_at(const loomc_link_index_t *index, loomc_host_size_t ordinal,
                                loomc_link_index_symbol_t *out_symbol) {
  return ordinal < loomc_link_index_symbol_count(index) &&
         describe(&index->index.symbols.at[ordinal], out_symbol);
}

static const Chain *find(const loomc_link_index_t *index, uintptr_t scope,
                         loomc_string_view_t name) {
  if (!index || !name.size || !name.data) return NULL;
  name = symbol_view(name);
  return index_chain(&index->index, scope, name.data, name.size);
}

bool loomc_link_index_lookup_global(const loomc_link_index_t *index, loomc_string_view_t name,
                                    loomc_link_index_symbol_t *out_symbol) {
  const Chain *chain = find(index, LISTED_GLOBAL, name);
  return chain && describe(chain->symbol, out_symbol);
}

bool loomc_link_index_next_global_duplicate(const loomc_link_index_t *index,
                                            const loomc_link_index_symbol_t *symbol,
                                            loomc_link_index_symbol_t *out_symbol) {
  if (!symbol || symbol->ordinal >= loomc_link_index_symbol_count(index)) return false;
  const LinkSymbol *previous = &index->index.symbols.at[symbol->ordinal];
  const Chain *chain = index_find(&index->index, LISTED_GLOBAL, previous->name);
  while (chain && chain->symbol != previous) chain = chain->next;
  return chain && chain->next && describe(chain->next->symbol, out_symbol);
}

bool loomc_link_index_lookup_private(const loomc_link_index_t *index,
                                     const loomc_link_index_module_t *module,
                                     loomc_string_view_t name,
                                     loomc_link_index_symbol_t *out_symbol) {
  if (!module || module->ordinal >= loomc_link_index_module_count(index)) return false;
  const Chain *chain = find(index, (uintptr_t)index->index.providers.at[module->ordinal], name);
  return chain && !symbol_is_global(chain->symbol) && describe(chain->symbol, out_symbol);
}
