// symbols.c: listing and finding a module's functions, globals and checks.
#include "api/module.h"
#include "driver/describe.h"
#include "ir/entry.h"

// The public kind of a def, or 0 for one that is not of the sort in question.
typedef int KindOf(const Def *def);

static int function_kind(const Def *def) {
  if (def_is_variant(def)) return 0;
  bool in_core = op_is_core(def->root->op);
  if (def_is_kernel(def)) {
    return in_core ? LOOMC_MODULE_FUNCTION_KIND_TARGET_KERNEL : LOOMC_MODULE_FUNCTION_KIND_KERNEL;
  }
  if (!def_is_function(def)) return 0;
  return in_core ? LOOMC_MODULE_FUNCTION_KIND_TARGET_FUNCTION : LOOMC_MODULE_FUNCTION_KIND_FUNCTION;
}

static int global_kind(const Def *def) {
  switch (def->root->op) {
    case OP_GLOBAL_CONSTANT:
    case OP_GLOBAL_RODATA_DEF: return LOOMC_MODULE_GLOBAL_KIND_CONSTANT;
    case OP_GLOBAL_VARIABLE: return LOOMC_MODULE_GLOBAL_KIND_VARIABLE;
    default: return 0;
  }
}

// A walk over the defs of one sort, and the one that it stands at.
typedef struct Search {
  KindOf *kind_of;
  int kind;                    // 0 matches all
  loomc_string_view_t symbol;  // and so does an empty one
  uint32_t position;
  size_t passed;  // defs of the sort, this one included
  const Def *def;
} Search;

static bool find_next(const loomc_module_t *module, Search *search) {
  if (!module || module->spoiled || !view_is_valid(search->symbol)) return false;
  while (search->position < module->ir.defs.count) {
    search->def = module->ir.defs.at[search->position++];
    int kind = search->kind_of(search->def);
    if (!kind) continue;
    search->passed++;
    if (search->kind && search->kind != kind) continue;
    if (!search->symbol.size || view_is(symbol_view(search->symbol), search->def->name)) {
      return true;
    }
  }
  return false;
}

static bool find_at(const loomc_module_t *module, Search *search, size_t ordinal) {
  while (find_next(module, search)) {
    if (search->passed > ordinal) return true;
  }
  return false;
}

// Stores what a search found in item `index` of an array of the public struct.
typedef bool Store(const Search *search, void *array, size_t index);

static bool store_function(const Search *search, void *array, size_t index) {
  const Def *def = search->def;
  uint32_t flags = def_is_public(def) ? LOOMC_MODULE_FUNCTION_FLAG_PUBLIC : 0;
  if (def_is_kernel(def) || attr_find(def->root->attrs, "export"))
    flags |= LOOMC_MODULE_FUNCTION_FLAG_HAS_EXPORT_INFO;
  ((loomc_module_function_t *)array)[index] =
      (loomc_module_function_t){search->passed - 1, loomc_make_cstring_view(def->name),
                                (loomc_module_function_kind_t)function_kind(def), flags};
  return true;
}

static bool store_global(const Search *search, void *array, size_t index) {
  const Def *def = search->def;
  ((loomc_module_global_t *)array)[index] =
      (loomc_module_global_t){search->passed - 1, loomc_make_cstring_view(def->name),
                              (loomc_module_global_kind_t)global_kind(def),
                              def_is_public(def) ? LOOMC_MODULE_GLOBAL_FLAG_PUBLIC : 0};
  return true;
}

typedef struct Query {
  Search search;
  Store *store;
  void *array;
  size_t capacity, count;
} Query;

static void list_matches(Call *call) {
  Query *query = call->data;
  for (; find_next(module_of(call), &query->search); ++query->count) {
    if (query->count < query->capacity) query->store(&query->search, query->array, query->count);
  }
  if (!query->count && query->search.symbol.size) {
    report_error(&call->module->log, (Span){0}, "NAME/UNDEFINED",
                 "nothing of that kind is named @%.*s",
                 VIEW_ARGUMENTS(symbol_view(query->search.symbol)));
  }
}

static loomc_status_t run_query(const loomc_module_t *module, Query query, size_t *out_count,
                                loomc_allocator_t allocator, loomc_result_t **out_result) {
  REQUIRE(out_count && (query.array || !query.capacity) && view_is_valid(query.search.symbol));
  loomc_status_t status =
      call_module(module, &(Call){.work = list_matches, .data = &query}, allocator, out_result);
  *out_count = query.count;
  return status;
}

static loomc_status_t status_of_search(const loomc_module_t *module, const void *out, bool found) {
  REQUIRE(out);
  LOOMC_RETURN_IF_ERROR(check_usable(module));
  return found ? loomc_ok_status()
               : status_of(LOOMC_STATUS_NOT_FOUND, "the module has no such item");
}

// Functions and globals have the same five calls.
#define DEFINE_QUERIES(sort, SORT)                                                                \
  loomc_status_t loomc_module_query_##sort##s(                                                    \
      const loomc_module_t *module, const loomc_module_##sort##_query_options_t *options,         \
      loomc_allocator_t allocator, loomc_host_size_t capacity,                                    \
      loomc_module_##sort##_t *out_##sort##s, loomc_host_size_t *out_count,                       \
      loomc_result_t **out_result) {                                                              \
    CLEAR_OUT(out_result);                                                                        \
    loomc_module_##sort##_query_options_t given = {0};                                            \
    READ_OPTIONS(options, SLOT(MODULE_##SORT##_QUERY_OPTIONS, given));                            \
    Search search = {.kind_of = sort##_kind, .kind = given.kind, .symbol = given.sort##_symbol};  \
    Query query = {search, store_##sort, out_##sort##s, capacity, 0};                             \
    return run_query(module, query, out_count, allocator, out_result);                            \
  }                                                                                               \
  bool loomc_module_try_get_##sort##_at(const loomc_module_t *module, loomc_host_size_t ordinal,  \
                                        loomc_module_##sort##_t *out) {                           \
    Search search = {.kind_of = sort##_kind};                                                     \
    return out && find_at(module, &search, ordinal) && store_##sort(&search, out, 0);             \
  }                                                                                               \
  bool loomc_module_try_lookup_##sort(const loomc_module_t *module, loomc_string_view_t symbol,   \
                                      loomc_module_##sort##_t *out) {                             \
    Search search = {.kind_of = sort##_kind, .symbol = symbol};                                   \
    return out && symbol.size && find_next(module, &search) && store_##sort(&search, out, 0);     \
  }                                                                                               \
  loomc_status_t loomc_module_get_##sort##_at(                                                    \
      const loomc_module_t *module, loomc_host_size_t ordinal, loomc_module_##sort##_t *out) {    \
    return status_of_search(module, out, loomc_module_try_get_##sort##_at(module, ordinal, out)); \
  }                                                                                               \
  loomc_status_t loomc_module_lookup_##sort(                                                      \
      const loomc_module_t *module, loomc_string_view_t symbol, loomc_module_##sort##_t *out) {   \
    return status_of_search(module, out, loomc_module_try_lookup_##sort(module, symbol, out));    \
  }

DEFINE_QUERIES(function, FUNCTION)
DEFINE_QUERIES(global, GLOBAL)

bool loomc_module_function_try_get_export_info_at(const loomc_module_t *module,
                                                  loomc_host_size_t ordinal,
                                                  loomc_module_function_export_info_t *out_info) {
  Search search = {.kind_of = function_kind};
  if (!out_info || !find_at(module, &search, ordinal)) return false;
  const char *export = attr_text(search.def->root->attrs, "export");
  *out_info = (loomc_module_function_export_info_t){
      export ? LOOMC_MODULE_FUNCTION_EXPORT_FLAG_HAS_SYMBOL : 0, loomc_make_cstring_view(export)};
  return export || def_is_kernel(search.def);
}

bool loomc_module_function_try_get_export_info(const loomc_module_t *module,
                                               const loomc_module_function_t *function,
                                               loomc_module_function_export_info_t *out_info) {
  return function &&
         loomc_module_function_try_get_export_info_at(module, function->function_ordinal, out_info);
}

loomc_status_t loomc_module_function_get_export_info_at(
    const loomc_module_t *module, loomc_host_size_t ordinal,
    loomc_module_function_export_info_t *out_info) {
  return status_of_search(module, out_info,
                          loomc_module_function_try_get_export_info_at(module, ordinal, out_info));
}

loomc_status_t loomc_module_function_get_export_info(
    const loomc_module_t *module, const loomc_module_function_t *function,
    loomc_module_function_export_info_t *out_info) {
  REQUIRE(function);
  return loomc_module_function_get_export_info_at(module, function->function_ordinal, out_info);
}

static void describe_checks(Call *call) {
  if (!ensure_verified(call)) return;
  Text json = {.arena = &call->scratch};
  write_checks(call->module, &json);
  add_json_artifact(call, "checks.json", &json);
}

loomc_status_t loomc_module_query_checks(loomc_module_t *module, loomc_allocator_t allocator,
                                         loomc_result_t **out_result) {
  return call_module(module, &(Call){.work = describe_checks}, allocator, out_result);
}
