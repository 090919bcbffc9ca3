// encodings_test.c: sources, config and pass programs in every encoding, through the C API.
#include "support.h"

typedef struct Form {
  const char *line_end;
  bool has_mark, is_wide, is_big_endian;
} Form;

typedef struct Saved {
  char bytes[1000];
  size_t count;
} Saved;

static void put_unit(Saved *saved, Form form, unsigned unit) {
  if (form.is_wide && form.is_big_endian) saved->bytes[saved->count++] = (char)(unit >> 8);
  saved->bytes[saved->count++] = (char)unit;
  if (form.is_wide && !form.is_big_endian) saved->bytes[saved->count++] = (char)(unit >> 8);
}

// `text` is ASCII.
static loomc_string_view_t save(Saved *saved, Form form, const char *text) {
  if (form.has_mark && form.is_wide) put_unit(saved, form, 0xFEFF);
  if (form.has_mark && !form.is_wide) saved->count = (size_t)sprintf(saved->bytes, "\xEF\xBB\xBF");
  for (; *text; text++) {
    for (const char *at = form.line_end; *text == '\n' && *at; at++) put_unit(saved, form, *at);
    if (*text != '\n') put_unit(saved, form, *text);
  }
  return loomc_make_string_view(saved->bytes, saved->count);
}

static loomc_result_t *parse(const Kit *kit, Form form, const char *text, loomc_module_t **module) {
  Saved saved = {0};
  save(&saved, form, text);
  loomc_source_options_t options = {.contents = loomc_make_byte_span(saved.bytes, saved.count),
                                    .storage = LOOMC_SOURCE_STORAGE_COPY};
  loomc_source_t *source;
  loomc_result_t *result;
  EXPECT_OK(loomc_source_create(&options, SYSTEM, &source));
  EXPECT_OK(loomc_module_deserialize_from_source(kit->context, kit->workspace, source, NULL, SYSTEM,
                                                 module, &result));
  loomc_source_release(source);
  return result;
}

static loomc_result_t *read_passes(const Kit *kit, Form form, const char *text,
                                   loomc_pass_program_t **program) {
  loomc_result_t *result;
  EXPECT_OK(loomc_pass_program_create_from_pipeline_text(
      kit->context, save(&(Saved){0}, form, text), NULL, SYSTEM, program, &result));
  return result;
}

static loomc_result_t *compile(const Kit *kit, Form form) {
  loomc_module_t *module;
  loomc_pass_program_t *program;
  loomc_result_t *result;
  EXPECT_SUCCESS(parse(kit, form,
                       "// a comment\nconfig.decl @n : i32\nfunc.def @f() -> (i32) {\n"
                       "\t%n = config.get @n : i32\n\tfunc.return %n : i32\n}",
                       &module));
  EXPECT_SUCCESS(read_passes(kit, form, "// first\ncse,\n\tunroll_loops", &program));
  Saved json = {0};
  loomc_config_options_t config = {.json_object = save(&json, form, "{\n\t\"n\": 77 // x\n}")};
  loomc_compile_artifact_options_t options = {.target_profile = kit->vm, .config = &config};
  EXPECT_OK(loomc_compile_artifact(kit->compiler, kit->workspace, program, module, &options, SYSTEM,
                                   &result));
  EXPECT(contains(text_of_artifact(result, 0), "scalar.constant 77"));
  loomc_pass_program_release(program);
  loomc_module_release(module);
  return result;
}

static void expect_third_line(loomc_result_t *result, const char *code) {
  loomc_source_range_t range = loomc_result_diagnostic_at(result, 0)->range;
  EXPECT(range.start_line == 3 && range.start_column == 2);
  EXPECT_ERROR(code, result);
}

int main(void) {
  static const char *const line_ends[] = {"\n", "\r\n", "\r"};
  Kit kit;
  EXPECT_OK(open_kit(&kit, SYSTEM));
  loomc_result_t *clean = compile(&kit, (Form){.line_end = "\n"});
  for (int i = 0; i < 3 * 8; i++) {
    Form form = {line_ends[i / 8], i & 1, i & 2, i & 4};
    loomc_result_t *result = compile(&kit, form);
    EXPECT(loomc_string_view_equal(text_of_artifact(result, 0), text_of_artifact(clean, 0)));
    EXPECT_SUCCESS(result);
    loomc_module_t *module;
    loomc_pass_program_t *program;
    expect_third_line(parse(&kit, form, "// one\n\n\tno.such_op\n", &module), "NAME/UNKNOWN_OP");
    expect_third_line(read_passes(&kit, form, "cse\n\n\tnonsense", &program), "PIPELINE/UNKNOWN");
  }
  EXPECT_SUCCESS(clean);
  close_kit(&kit);
}
