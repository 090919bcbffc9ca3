// module_test.c: reading, verifying, printing, listing and configuring modules.
#include "support.h"

static loomc_result_t *parse_faulty(const Kit *kit, loomc_source_t *source,
                                    const loomc_module_deserialize_options_t *options) {
  loomc_module_t *module;
  loomc_result_t *result;
  EXPECT_OK(loomc_module_deserialize_from_source(kit->context, kit->workspace, source, options,
                                                 SYSTEM, &module, &result));
  EXPECT(!module && loomc_result_state(result) == LOOMC_RESULT_STATE_FAILED);
  return result;
}

static bool covers(loomc_source_range_t range, const char *text) {
  const char *start = text_of_source(range.source).data + range.start;
  return is(loomc_make_string_view(start, range.end - range.start), text);
}

static void test_diagnostics(const Kit *kit) {
  loomc_source_t *source;
  EXPECT_OK(loomc_source_create_from_path(VIEW(FAULTY_PATH), NULL, SYSTEM, &source));
  loomc_result_t *result = parse_faulty(kit, source, NULL);
  const loomc_diagnostic_t *first = loomc_result_diagnostic_at(result, 0);
  EXPECT(loomc_result_diagnostic_count(result) == 2 && !loomc_result_diagnostic_at(result, 2));
  EXPECT(first->severity == LOOMC_DIAGNOSTIC_SEVERITY_ERROR && first->range.source == source);
  EXPECT(first->range.start_line == 2 && first->range.start_column == 24);
  EXPECT(first->range.end_line == 2 && first->range.end_column == 32);
  EXPECT(contains(first->formatted_text, FAULTY_PATH ":2:24: error: "));
  EXPECT(contains(first->formatted_json, "\"line\":2,\"column\":24"));

  loomc_result_t *limited = parse_faulty(
      kit, source,
      &(loomc_module_deserialize_options_t){.identifier = VIEW("other"), .max_errors = 1});
  const loomc_diagnostic_t *second = loomc_result_diagnostic_at(limited, 1);
  EXPECT(!second || second->severity != LOOMC_DIAGNOSTIC_SEVERITY_ERROR);
  EXPECT(
      is(loomc_source_identifier(loomc_result_diagnostic_at(limited, 0)->range.source), "other"));
  loomc_result_release(limited);
  loomc_source_release(source);
  EXPECT(covers(first->range, "%missing"));
  loomc_result_release(result);
}

static void test_ranges_after_decoding(const Kit *kit) {
  loomc_source_t *source = make_source("a.loom",
                                       "\xEF\xBB\xBF"
                                       "func.def @f() {\r\n  func.return %x : i32\r\n}");
  loomc_result_t *result = parse_faulty(kit, source, NULL);
  EXPECT(covers(loomc_result_diagnostic_at(result, 0)->range, "%x"));
  loomc_result_release(result);
  loomc_source_release(source);
}

static void test_bytecode(const Kit *kit) {
  loomc_source_t *source = make_source("model.loombc", "");
  EXPECT_ERROR("UNSUPPORTED/BYTECODE", parse_faulty(kit, source, NULL));
  loomc_module_t *module;
  loomc_result_t *result;
  EXPECT_OK(loomc_module_deserialize_text_from_source(kit->context, kit->workspace, source, NULL,
                                                      SYSTEM, &module, &result));
  EXPECT_SUCCESS(result);
  loomc_source_release(source);
  loomc_module_serialize_options_t options = {.format = LOOMC_SOURCE_FORMAT_BYTECODE};
  EXPECT_CODE(UNIMPLEMENTED, loomc_module_serialize_to_source(module, &options, SYSTEM, &source));
  loomc_module_release(module);
}

static bool serializes(const loomc_module_t *module, loomc_module_serialize_options_t options,
                       const char *part) {
  loomc_source_t *source;
  EXPECT_OK(loomc_module_serialize_to_source(module, &options, SYSTEM, &source));
  bool found = contains(text_of_source(source), part);
  loomc_source_release(source);
  return found;
}

static void test_locations(const Kit *kit) {
  typedef loomc_module_serialize_options_t Options;
  loomc_module_t *module = parse_text(kit, "func.def @f() {\n  func.return\n} loc(\"a.c\":3:1)\n");
  Options kept = {.text_presentation = LOOMC_MODULE_TEXT_PRESENTATION_PRESERVE};
  Options all = {.print_locations = true};
  EXPECT(!serializes(module, (Options){0}, "loc("));
  EXPECT(serializes(module, kept, "func.return\n} loc(\"a.c\":3:1)\n"));
  EXPECT(serializes(module, all, "\":2:3 to 2:14)\n} loc(\"a.c\":3:1)\n"));
  loomc_module_release(module);
}

static void test_verify(const Kit *kit) {
  loomc_module_t *module =
      parse_text(kit, "func.def @f() {\n  func.call @absent() : () -> ()\n  func.return\n}\n");
  for (int round = 0; round < 2; round++) {
    loomc_result_t *result;
    EXPECT_OK(loomc_module_verify(module, NULL, SYSTEM, &result));
    EXPECT(!loomc_result_succeeded(result) && loomc_result_diagnostic_count(result) == 1);
    EXPECT(loomc_result_diagnostic_at(result, 0)->range.start_line == 2);
    loomc_result_release(result);
  }
  loomc_module_release(module);
}

static bool prints(const loomc_module_t *module, const char *part) {
  loomc_source_t *source;
  EXPECT_OK(loomc_module_serialize_text_to_source(module, NULL, SYSTEM, &source));
  bool found = contains(text_of_source(source), part);
  loomc_source_release(source);
  return found;
}

static loomc_result_t *configure(const Kit *kit, loomc_module_t *module,
                                 loomc_config_options_t config) {
  loomc_result_t *result;
  EXPECT_OK(loomc_module_apply_config(
      module, kit->workspace, &(loomc_module_config_options_t){.config = config}, SYSTEM, &result));
  return result;
}

static void test_config_and_clone(const Kit *kit) {
  loomc_module_t *module = load_module(kit, SCALE_PATH);
  loomc_module_t *before;
  loomc_module_t *after;
  loomc_result_t *result;
  EXPECT_OK(loomc_module_query_config_schema(module, SYSTEM, &result));
  EXPECT(is(text_of_artifact(result, 0),
            "{\"configs\":[{\"name\":\"scale.factor\",\"type\":\"i32\",\"where\":[\"range(%factor, "
            "1, 100)\"]},"
            "{\"name\":\"scale.width\",\"type\":\"index\",\"value\":\"8\",\"where\":[]}]}"));
  EXPECT_SUCCESS(result);
  loomc_config_options_t config = {.flags = LOOMC_CONFIG_POLICY_FLAG_REQUIRE_RESOLVED};
  EXPECT_ERROR("CONFIG/UNBOUND", configure(kit, module, config));

  EXPECT_OK(loomc_module_clone(module, kit->workspace, SYSTEM, &before));
  config = FACTOR_3;
  config.json_object =
      VIEW("{\"scale\": {\"factor\": 5, \"width\": 16} /* a comment */, \"x\": 1}");
  EXPECT_SUCCESS(configure(kit, module, config));
  EXPECT_OK(loomc_module_clone(module, kit->workspace, SYSTEM, &after));
  loomc_module_release(module);
  EXPECT(prints(before, "config.decl @scale.factor") && prints(before, "// Multiplies each"));
  EXPECT(prints(after, "config.def @scale.factor = 3") && prints(after, "@scale.width = 16"));

  result = configure(kit, before,
                     (loomc_config_options_t){.json_object = VIEW("{\"scale.factor\": 101}")});
  EXPECT(!loomc_result_succeeded(result));
  loomc_result_release(result);
  EXPECT_CODE(FAILED_PRECONDITION, loomc_module_verify(before, NULL, SYSTEM, &result));
  loomc_module_release(before);
  loomc_module_release(after);
}

static void test_functions(const Kit *kit) {
  loomc_module_t *module = load_module(kit, SCALE_PATH);
  loomc_module_function_t found[2];
  loomc_result_t *result;
  size_t count;
  EXPECT_OK(loomc_module_query_functions(module, NULL, SYSTEM, 2, found, &count, &result));
  EXPECT_SUCCESS(result);
  EXPECT(count == 3 && is(found[0].symbol_name, "scale") && is(found[1].symbol_name, "times"));
  EXPECT(loomc_module_function_kind_is_kernel(found[0].kind) && found[1].flags == 0);

  loomc_module_function_export_info_t info;
  EXPECT_OK(loomc_module_function_get_export_info(module, &found[0], &info));
  EXPECT(info.flags == LOOMC_MODULE_FUNCTION_EXPORT_FLAG_HAS_SYMBOL &&
         is(info.export_symbol, "scale_i32"));
  EXPECT_CODE(NOT_FOUND, loomc_module_function_get_export_info_at(module, 1, &info));
  EXPECT_OK(loomc_module_lookup_function(module, VIEW("@add"), found));
  EXPECT(found->function_ordinal == 2 && found->flags == LOOMC_MODULE_FUNCTION_FLAG_PUBLIC);
  EXPECT_CODE(NOT_FOUND, loomc_module_get_function_at(module, 3, found));
  EXPECT(!loomc_module_try_lookup_function(module, VIEW("triples"), found));

  loomc_module_function_query_options_t query = {.function_symbol = VIEW("add"),
                                                 .kind = LOOMC_MODULE_FUNCTION_KIND_KERNEL};
  EXPECT_OK(loomc_module_query_functions(module, &query, SYSTEM, 0, NULL, &count, &result));
  EXPECT_ERROR("NAME/UNDEFINED", result);
  loomc_module_release(module);
}

static void test_globals(const Kit *kit) {
  loomc_module_t *module =
      parse_text(kit, "global.constant @k : i32 = 1\nglobal.variable @v : f32\n");
  loomc_module_global_t global;
  loomc_result_t *result;
  size_t count;
  loomc_module_global_query_options_t query = {.kind = LOOMC_MODULE_GLOBAL_KIND_VARIABLE};
  EXPECT_OK(loomc_module_query_globals(module, &query, SYSTEM, 1, &global, &count, &result));
  EXPECT_SUCCESS(result);
  EXPECT(count == 1 && global.global_ordinal == 1 && is(global.symbol_name, "v"));
  EXPECT_OK(loomc_module_get_global_at(module, 0, &global));
  EXPECT(global.kind == LOOMC_MODULE_GLOBAL_KIND_CONSTANT);
  EXPECT_CODE(NOT_FOUND, loomc_module_lookup_global(module, VIEW("w"), &global));
  loomc_module_release(module);
}

static void test_module_outlives_its_bytes(const Kit *kit) {
  char text[] = "func.def @f() -> (i32) {\n  func.return\n}\n";
  loomc_module_t *module = parse_text(kit, text);
  memset(text, '?', sizeof text - 1);
  loomc_module_t *clone;
  loomc_result_t *result;
  EXPECT_OK(loomc_module_clone(module, kit->workspace, SYSTEM, &clone));
  EXPECT_OK(loomc_module_verify(clone, NULL, SYSTEM, &result));
  EXPECT(contains(loomc_result_diagnostic_at(result, 0)->formatted_text, "func.return"));
  loomc_result_release(result);
  loomc_module_release(clone);
  loomc_module_release(module);
}

int main(void) {
  Kit kit;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  test_diagnostics(&kit);
  test_ranges_after_decoding(&kit);
  test_bytecode(&kit);
  test_locations(&kit);
  test_verify(&kit);
  test_config_and_clone(&kit);
  test_module_outlives_its_bytes(&kit);
  test_functions(&kit);
  test_globals(&kit);
  close_kit(&kit);
}
